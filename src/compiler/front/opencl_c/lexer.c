// The lexer. Its text has no line splices and ends in NUL, so looking ahead needs no bounds check.
#include "compiler/front/opencl_c/lexer.h"

#include <string.h>

Name *name_intern(NameTable *names, const char *text, size_t length)
{
    Name *name = map_get(&names->map, text, length);
    if (!name) {
        name = ARENA_NEW(names->arena, Name);
        name->text = arena_copy_text(names->arena, text, length);
        name->length = (uint32_t)length;
        map_put(names->arena, &names->map, text, length, name);
    }
    return name;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

// Code pasted from a web page often has these in place of spaces.
static bool is_no_break_space(const char *at)
{
    return at[0] == '\xC2' && at[1] == '\xA0';
}

static bool is_name_character(const char *at)
{
    unsigned char c = (unsigned char)*at;
    return (unsigned)((c | 0x20) - 'a') < 26 || c == '_' || is_digit(*at) || c == '$' ||
           (c >= 0x80 && !is_no_break_space(at));
}

static const char *skip_number(const char *at)
{
    for (at++;; at++) {
        char previous = (char)(at[-1] | 0x20);
        bool is_sign = (*at == '+' || *at == '-') && (previous == 'e' || previous == 'p');
        if (!is_name_character(at) && *at != '.' && !is_sign) {
            return at;
        }
    }
}

// A quote that is not closed makes the rest of its line one stray token.
static const char *skip_quoted(const char *at, const char *end, uint16_t *kind)
{
    char quote = *at++;
    for (; at < end && *at != '\n'; at++) {
        if (*at == quote) {
            *kind = quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
            return at + 1;
        }
        if (*at == '\\' && at + 1 < end && at[1] != '\n') {
            at++;
        }
    }
    *kind = TOKEN_STRAY;
    return at;
}

typedef struct Punctuator {
    char spelling[5];
    uint16_t kind;
} Punctuator;

// By their first character, longest first. The last of each row is that character alone.
static const Punctuator *const punctuators[128] = {
#define ROW(first, ...)                                                                            \
    [first] = (const Punctuator[])                                                                 \
    {                                                                                              \
        __VA_ARGS__,                                                                               \
        {                                                                                          \
            {first}, first                                                                         \
        }                                                                                          \
    }
#define ALONE(first)                                                                               \
    [first] = (const Punctuator[])                                                                 \
    {                                                                                              \
        {                                                                                          \
            {first}, first                                                                         \
        }                                                                                          \
    }
    ALONE('('),
    ALONE(')'),
    ALONE('['),
    ALONE(']'),
    ALONE('{'),
    ALONE('}'),
    ALONE(','),
    ALONE(';'),
    ALONE('?'),
    ALONE('~'),
    ROW('.', {"...", TOKEN_ELLIPSIS}),
    ROW(':', {":>", ']'}),
    ROW('#', {"##", TOKEN_PASTE}),
    ROW('=', {"==", TOKEN_EQUAL}),
    ROW('!', {"!=", TOKEN_NOT_EQUAL}),
    ROW('*', {"*=", TOKEN_MUL_ASSIGN}),
    ROW('/', {"/=", TOKEN_DIV_ASSIGN}),
    ROW('^', {"^=", TOKEN_XOR_ASSIGN}),
    ROW('+', {"++", TOKEN_INCREMENT}, {"+=", TOKEN_ADD_ASSIGN}),
    ROW('-', {"--", TOKEN_DECREMENT}, {"-=", TOKEN_SUB_ASSIGN}, {"->", TOKEN_ARROW}),
    ROW('&', {"&&", TOKEN_AND_AND}, {"&=", TOKEN_AND_ASSIGN}),
    ROW('|', {"||", TOKEN_OR_OR}, {"|=", TOKEN_OR_ASSIGN}),
    ROW('%', {"%:%:", TOKEN_PASTE}, {"%:", '#'}, {"%>", '}'}, {"%=", TOKEN_REM_ASSIGN}),
    ROW('<', {"<<=", TOKEN_SHIFT_LEFT_ASSIGN}, {"<<", TOKEN_SHIFT_LEFT}, {"<=", TOKEN_LESS_EQUAL},
        {"<:", '['}, {"<%", '{'}),
    ROW('>', {">>=", TOKEN_SHIFT_RIGHT_ASSIGN}, {">>", TOKEN_SHIFT_RIGHT},
        {">=", TOKEN_GREATER_EQUAL}),
#undef ALONE
#undef ROW
};

static const char *skip_punctuator(const char *at, uint16_t *kind)
{
    unsigned char first = (unsigned char)*at;
    const Punctuator *candidate = first < COUNT_OF(punctuators) ? punctuators[first] : NULL;
    if (!candidate) {
        *kind = TOKEN_STRAY;
        return at + 1;
    }
    for (;; candidate++) {
        size_t length = 1;
        while (candidate->spelling[length] != '\0' && candidate->spelling[length] == at[length]) {
            length++;
        }
        if (candidate->spelling[length] == '\0') {
            *kind = candidate->kind;
            return at + length;
        }
    }
}

// Fills in all but the flags and the location.
static void scan_token(NameTable *names, const char *start, const char *end, Token *token)
{
    const char *at = start;
    token->name = NULL;
    if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) {
        token->kind = TOKEN_NUMBER;
        at = skip_number(at);
    } else if (at[0] == 'L' && (at[1] == '"' || at[1] == '\'')) {
        at = skip_quoted(at + 1, end, &token->kind);
    } else if (is_name_character(at)) {
        while (is_name_character(at)) {
            at++;
        }
        token->kind = TOKEN_IDENTIFIER;
        token->name = name_intern(names, start, (size_t)(at - start));
    } else if (*at == '"' || *at == '\'') {
        at = skip_quoted(at, end, &token->kind);
    } else {
        at = skip_punctuator(at, &token->kind);
    }
    token->text = start;
    token->length = (uint32_t)(at - start);
}

bool lex_single_token(NameTable *names, const char *text, size_t length, Token *token)
{
    scan_token(names, text, text + length, token);
    return token->length == length && token->kind != TOKEN_STRAY;
}

Lexer lexer_create(NameTable *names, Sources *sources, SourceSpan span)
{
    return (Lexer){.names = names, .sources = sources, .span = span, .cursor = span.text};
}

static Location location_of(const Lexer *lexer, const char *at)
{
    return lexer->span.start + (Location)(at - lexer->span.text);
}

static const char *skip_comment(const Lexer *lexer, const char *at, const char *end)
{
    size_t room = (size_t)(end - at) - 2;
    if (at[1] == '/') {
        const char *line_end = memchr(at + 2, '\n', room);
        return line_end ? line_end : end;
    }
    const char *close = memmem(at + 2, room, "*/", 2);
    if (!close) {
        report_error(lexer->sources, location_of(lexer, at), "unterminated /* comment");
        return end;
    }
    return close + 2;
}

void lexer_next(Lexer *lexer, Token *token)
{
    const char *end = lexer->span.text + lexer->span.length;
    const char *at = lexer->cursor;
    uint16_t flags = at == lexer->span.text ? TOKEN_STARTS_LINE : 0;
    for (; at < end; flags |= TOKEN_FOLLOWS_SPACE) {
        if (*at == ' ' || (*at >= '\t' && *at <= '\f') || *at == '\0') {
            flags |= *at == '\n' ? TOKEN_STARTS_LINE : 0;
            at++;
        } else if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            at = skip_comment(lexer, at, end);
        } else if (is_no_break_space(at)) {
            at += 2;
        } else {
            break;
        }
    }
    if (at == end) {
        *token = (Token){.kind = TOKEN_END, .text = end};
        flags |= TOKEN_STARTS_LINE;
    } else {
        scan_token(lexer->names, at, end, token);
    }
    token->flags = flags;
    token->location = location_of(lexer, at);
    lexer->cursor = at + token->length;
}
