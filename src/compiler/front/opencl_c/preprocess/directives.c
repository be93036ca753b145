// Reads a directive's line and acts on it. Conditional groups and #line are handled here.
#include "compiler/front/opencl_c/preprocess/preprocessor.h"

#include "compiler/front/opencl_c/literal.h"

enum {
    LINE_TOKEN_LIMIT = 1 << 20,
};

// `name` is the token after '#', and `line` what follows it.
typedef void Directive(Preprocessor *preprocessor, const Token *name, TokenSpan line);

static void read_rest_of_line(Preprocessor *preprocessor, TokenBuffer *line)
{
    OpenFile *file = current_file(preprocessor);
    line->count = 0;
    while (!(file->next.flags & TOKEN_STARTS_LINE)) {
        if (line->count == LINE_TOKEN_LIMIT) {
            report_fatal(preprocessor->sources, line->items[0].location,
                         "the directive has more than %d tokens", LINE_TOKEN_LIMIT);
        }
        append_token(preprocessor, line, file->next);
        lexer_next(&file->lexer, &file->next);
    }
}

static void ignore_extra_tokens(Preprocessor *preprocessor, const Token *name, TokenSpan extra)
{
    if (extra.count > 0) {
        report_warning(preprocessor->sources, extra.items[0].location,
                       "extra tokens at the end of #%.*s", (int)name->length, name->text);
    }
}

static bool opens_conditional(const Token *name)
{
    return token_spells(name, "if") || token_spells(name, "ifdef") || token_spells(name, "ifndef");
}

// Stops at the end of the file, or before the next #elif, #else or #endif of this level.
static void skip_group(OpenFile *file)
{
    size_t depth = 0;
    while (file->next.kind != TOKEN_END) {
        bool is_directive = file->next.kind == '#' && (file->next.flags & TOKEN_STARTS_LINE);
        Lexer before_name = file->lexer;
        Token hash = file->next;
        lexer_next(&file->lexer, &file->next);
        const Token *name = &file->next;
        if (!is_directive || (name->flags & TOKEN_STARTS_LINE)) {
            continue;
        }
        bool is_end = token_spells(name, "endif");
        if (depth == 0 && (is_end || token_spells(name, "else") || token_spells(name, "elif"))) {
            file->lexer = before_name;
            file->next = hash;
            return;
        }
        depth += opens_conditional(name);
        depth -= is_end;
    }
}

static void begin_conditional(Preprocessor *preprocessor, const Token *name, bool is_taken)
{
    OpenFile *file = current_file(preprocessor);
    Conditional conditional = {.location = name->location, .was_taken = is_taken};
    ARRAY_PUSH(preprocessor->arena, &file->conditionals, conditional);
    if (!is_taken) {
        skip_group(file);
    }
}

static void run_if(Preprocessor *preprocessor, const Token *name, TokenSpan line)
{
    begin_conditional(preprocessor, name, evaluate_condition(preprocessor, name->location, line));
}

static void run_ifdef(Preprocessor *preprocessor, const Token *name, TokenSpan line)
{
    bool is_taken = false;
    if (expect_macro_name(preprocessor, name->location, line)) {
        bool is_defined = macro_named_by(preprocessor, &line.items[0]) != NULL;
        is_taken = is_defined == token_spells(name, "ifdef");
        ignore_extra_tokens(preprocessor, name, span_after(line, 1));
    }
    begin_conditional(preprocessor, name, is_taken);
}

static Conditional *innermost_conditional(Preprocessor *preprocessor, const Token *name)
{
    OpenFile *file = current_file(preprocessor);
    if (file->conditionals.count == 0) {
        report_error(preprocessor->sources, name->location, "#%s without #if", name->name->text);
        return NULL;
    }
    return &file->conditionals.items[file->conditionals.count - 1];
}

// #elif or #else.
static void run_alternative(Preprocessor *preprocessor, const Token *name, TokenSpan line)
{
    Conditional *conditional = innermost_conditional(preprocessor, name);
    if (!conditional) {
        return;
    }
    if (conditional->has_else) {
        report_error(preprocessor->sources, name->location, "#%s after #else", name->name->text);
    }
    if (token_spells(name, "else")) {
        conditional->has_else = true;
        ignore_extra_tokens(preprocessor, name, line);
    }
    if (!conditional->was_taken &&
        (conditional->has_else || evaluate_condition(preprocessor, name->location, line))) {
        conditional->was_taken = true;
    } else {
        skip_group(current_file(preprocessor));
    }
}

static void run_endif(Preprocessor *preprocessor, const Token *name, TokenSpan line)
{
    if (innermost_conditional(preprocessor, name)) {
        current_file(preprocessor)->conditionals.count--;
        ignore_extra_tokens(preprocessor, name, line);
    }
}

static void run_define(Preprocessor *preprocessor, const Token *name, TokenSpan line)
{
    define_macro(preprocessor, name->location, line);
}

static void run_undef(Preprocessor *preprocessor, const Token *name, TokenSpan line)
{
    undefine_macro(preprocessor, name->location, line);
    ignore_extra_tokens(preprocessor, name, span_after(line, 1));
}

static void run_include(Preprocessor *preprocessor, const Token *name, TokenSpan line)
{
    include_header(preprocessor, name->location, line);
}

static bool read_line_number(const Token *token, uint32_t *number)
{
    uint64_t value = 0;
    for (uint32_t i = 0; i < token->length; i++) {
        unsigned digit = (unsigned)(token->text[i] - '0');
        value = value * 10 + digit;
        if (digit > 9 || value > INT32_MAX) {
            return false;
        }
    }
    *number = (uint32_t)value;
    return true;
}

// Also takes the markers that other preprocessors write, `# 12 "file" 1`, and ignores their flags.
static void run_line(Preprocessor *preprocessor, const Token *name, TokenSpan line)
{
    Sources *sources = preprocessor->sources;
    TokenBuffer *words = take_token_buffer(preprocessor);
    expand_tokens(preprocessor, line, words);
    uint32_t number = 0;
    if (words->count == 0 || !read_line_number(&words->items[0], &number)) {
        report_error(sources, name->location, "#line needs a line number below 2147483648");
    } else if (words->count > 1 && words->items[1].kind != TOKEN_STRING) {
        report_error(sources, words->items[1].location, "#line needs a file name in quotes");
    } else {
        Text file = {.arena = preprocessor->arena};
        if (words->count > 1) {
            literal_append_string(sources, &words->items[1], &file);
        }
        sources_renumber(sources, line.items[line.count - 1].location, number,
                         words->count > 1 ? text_string(&file) : NULL);
    }
    give_back_token_buffer(preprocessor, words);
}

// #error or #warning.
static void run_message(Preprocessor *preprocessor, const Token *name, TokenSpan line)
{
    Text text = {.arena = preprocessor->arena};
    spell_tokens(line, &text);
    if (token_spells(name, "error")) {
        report_error(preprocessor->sources, name->location, "#error %s", text_string(&text));
    } else {
        report_warning(preprocessor->sources, name->location, "#warning %s", text_string(&text));
    }
}

static void run_pragma_directive(Preprocessor *preprocessor, const Token *name, TokenSpan line)
{
    TokenBuffer *tokens = take_token_buffer(preprocessor);
    run_pragma(preprocessor, name->location, line, tokens);
    push_expansion(preprocessor, tokens, NULL);
}

static const struct {
    const char *name;
    Directive *run;
} directives[] = {
    {"define", run_define},    {"if", run_if},        {"endif", run_endif},
    {"ifdef", run_ifdef},      {"ifndef", run_ifdef}, {"else", run_alternative},
    {"elif", run_alternative}, {"undef", run_undef},  {"pragma", run_pragma_directive},
    {"include", run_include},  {"line", run_line},    {"error", run_message},
    {"warning", run_message},
};

static void dispatch_directive(Preprocessor *preprocessor, TokenSpan line)
{
    const Token *name = &line.items[0];
    if (name->kind == TOKEN_NUMBER) {
        run_line(preprocessor, name, line);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (token_spells(name, directives[i].name)) {
            directives[i].run(preprocessor, name, span_after(line, 1));
            return;
        }
    }
    report_error(preprocessor->sources, name->location, "invalid preprocessing directive '#%.*s'",
                 (int)name->length, name->text);
}

void run_directive(Preprocessor *preprocessor)
{
    TokenBuffer *line = take_token_buffer(preprocessor);
    read_rest_of_line(preprocessor, line);
    if (line->count > 0) {
        dispatch_directive(preprocessor, span_of(line));
    }
    give_back_token_buffer(preprocessor, line);
}
