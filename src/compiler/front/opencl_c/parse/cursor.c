// Moves through the tokens, reports syntax errors and recovers from them, and limits nesting.
#include <string.h>

#include "compiler/front/opencl_c/parse/parser.h"

static const Token end_token = {.kind = TOKEN_END, .text = ""};

static const Token *past_pragma(const Token *token)
{
    while (token->kind != TOKEN_PRAGMA_END && token->kind != TOKEN_END) {
        token++;
    }
    return token->kind == TOKEN_END ? token : token + 1;
}

void parser_start(Parser *parser, const Token *tokens)
{
    while (tokens->kind == TOKEN_PRAGMA) {
        ARRAY_PUSH(parser->arena, &parser->reading.pragmas, tokens);
        tokens = past_pragma(tokens);
    }
    parser->reading.token = tokens;
}

const Token *parser_advance(Parser *parser)
{
    const Token *token = parser->reading.token;
    if (token->kind != TOKEN_END && token->kind != TOKEN_PRAGMA_END) {
        parser->reading.previous = token;
        parser_start(parser, token + 1);
    }
    return token;
}

const Token *parser_peek_next(const Parser *parser)
{
    const Token *token = parser->reading.token;
    if (token->kind == TOKEN_END) {
        return token;
    }
    token++;
    while (token->kind == TOKEN_PRAGMA) {
        token = past_pragma(token);
    }
    return token;
}

void parser_syntax_error(Parser *parser, const char *expected)
{
    const Token *token = parser->reading.token;
    if (parser->reading.error_token) {
        return;
    }
    if (token->kind == TOKEN_END || token->kind == TOKEN_PRAGMA_END) {
        const Token *last = parser->reading.previous ? parser->reading.previous : token;
        check_error(parser->checker, last->location, "expected %s at the end of the %s", expected,
                    token->kind == TOKEN_END ? "source" : "pragma");
    } else {
        check_error(parser->checker, token->location, "expected %s before '%.*s'", expected,
                    (int)MIN(token->length, 64), token->text);
    }
    parser->reading.error_token = token;
    parser->reading.token = &end_token;
    parser->checker->is_muted = true;
}

// A semicolon missing at the end of a line is simply supplied.
static bool supply_semicolon(Parser *parser)
{
    const Token *previous = parser->reading.previous;
    if (parser->reading.error_token || !previous) {
        return false;
    }
    Sources *sources = parser->checker->sources;
    uint32_t line = sources_place(sources, previous->location).line;
    if (!parser_at(parser, '}') && sources_place(sources, parser_location(parser)).line == line) {
        return false;
    }
    check_error(parser->checker, previous->location, "expected ';' after '%.*s'",
                (int)MIN(previous->length, 64), previous->text);
    return true;
}

void parser_expect(Parser *parser, unsigned kind)
{
    if (!parser_accept(parser, kind) && !(kind == ';' && supply_semicolon(parser))) {
        parser_syntax_error(parser, (char[]){'\'', (char)kind, '\'', '\0'});
    }
}

Name *parser_expect_name(Parser *parser)
{
    if (!token_is_name(parser->reading.token)) {
        parser_syntax_error(parser, "a name");
        return NULL;
    }
    return parser_advance(parser)->name;
}

void parser_skip_parentheses(Parser *parser)
{
    size_t depth = 0;
    while (parser_at(parser, '(') ||
           (depth > 0 && !parser_at(parser, TOKEN_END) && !parser_at(parser, TOKEN_PRAGMA_END))) {
        unsigned kind = parser_advance(parser)->kind;
        depth += kind == '(';
        depth -= kind == ')';
        if (depth == 0) {
            return;
        }
    }
}

static const Token *statement_end(const Token *start, const Token *error)
{
    size_t braces = 0;
    size_t parentheses = 0;
    bool is_for = token_keyword(start) == KEYWORD_FOR;
    const Token *token = start;
    for (; token->kind != TOKEN_END; token++) {
        if (token->kind == '}' && braces == 0 && token >= error) {
            return token;
        }
        braces += token->kind == '{';
        braces -= token->kind == '}' && braces > 0;
        parentheses += token->kind == '(';
        parentheses -= token->kind == ')' && parentheses > 0;
        bool ends = token->kind == '}' || (token->kind == ';' && !(is_for && parentheses > 0));
        if (ends && braces == 0 && token >= error && token_keyword(token + 1) != KEYWORD_ELSE) {
            return token + 1;
        }
    }
    return token;
}

void parser_recover(Parser *parser, const Token *start)
{
    const Token *error = parser->reading.error_token;
    if (!error || start == &end_token) {
        return;
    }
    const Token *end = statement_end(start, error);
    // At the end of the source, enclosing rules would only repeat the complaint.
    if (end->kind != TOKEN_END) {
        parser->reading.error_token = NULL;
        parser->checker->is_muted = false;
        parser_start(parser, end == start ? end + 1 : end);
    }
}

bool parser_is_gnu_keyword(const Parser *parser, const Token *token, const char *word)
{
    return token_is_name(token) &&
           (token[1].kind == '(' || token_keyword(token + 1) == KEYWORD_VOLATILE) &&
           strcmp(token->name->text, word) == 0 && !scope_binding(parser, token->name, false);
}

void parser_enter(Parser *parser)
{
    if (++parser->nesting > NESTING_LIMIT) {
        report_error(parser->checker->sources, parser_location(parser),
                     "this is nested more than %d levels deep", NESTING_LIMIT);
        arena_fail(parser->arena, "the source is nested too deeply");
    }
}

void parser_leave(Parser *parser)
{
    parser->nesting--;
}
