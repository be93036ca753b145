// Reads and checks macro definitions, from #define, from -D, and from the predefined table.
#include "compiler/front/opencl_c/preprocess/preprocessor.h"

#include <string.h>

enum {
    PARAMETER_LIMIT = 1024,
};

bool expect_macro_name(Preprocessor *preprocessor, Location location, TokenSpan line)
{
    if (line.count == 0) {
        report_error(preprocessor->sources, location, "macro name missing");
        return false;
    }
    if (line.items[0].kind != TOKEN_IDENTIFIER) {
        report_error(preprocessor->sources, line.items[0].location,
                     "macro name must be an identifier");
        return false;
    }
    return true;
}

static int find_parameter(const Macro *macro, const Name *name)
{
    for (size_t i = 0; name && i < macro->parameters.count; i++) {
        if (macro->parameters.items[i] == name) {
            return (int)i;
        }
    }
    return NOT_A_PARAMETER;
}

static bool accept_token(TokenSpan *line, unsigned kind)
{
    if (line->count == 0 || line->items[0].kind != kind) {
        return false;
    }
    *line = span_after(*line, 1);
    return true;
}

static bool reject_parameters(Preprocessor *preprocessor, const Macro *macro, TokenSpan rest,
                              const char *problem)
{
    report_error(preprocessor->sources, rest.count ? rest.items[0].location : macro->location,
                 "%s in the macro's parameter list", problem);
    return false;
}

static bool read_parameters(Preprocessor *preprocessor, Macro *macro, TokenSpan *line)
{
    if (accept_token(line, ')')) {
        return true;
    }
    do {
        Name *name = line->count ? line->items[0].name : NULL;
        if (find_parameter(macro, name) != NOT_A_PARAMETER) {
            return reject_parameters(preprocessor, macro, *line, "duplicate name");
        }
        if (macro->parameters.count == PARAMETER_LIMIT) {
            report_fatal(preprocessor->sources, macro->location,
                         "the macro has more than %d parameters", PARAMETER_LIMIT);
        }
        accept_token(line, TOKEN_IDENTIFIER);
        macro->is_variadic = accept_token(line, TOKEN_ELLIPSIS);
        if (!name && !macro->is_variadic) {
            return reject_parameters(preprocessor, macro, *line, "expected a name");
        }
        name = name ? name : preprocessor_name(preprocessor, "__VA_ARGS__");
        ARRAY_PUSH(preprocessor->arena, &macro->parameters, name);
    } while (!macro->is_variadic && accept_token(line, ','));
    return accept_token(line, ')') || reject_parameters(preprocessor, macro, *line, "expected ')'");
}

static bool check_operators(Preprocessor *preprocessor, const Macro *macro)
{
    for (size_t i = 0; i < macro->body.count; i++) {
        const Token *token = &macro->body.items[i].token;
        bool is_last = i + 1 == macro->body.count;
        if (token->kind == TOKEN_PASTE && (i == 0 || is_last)) {
            report_error(preprocessor->sources, token->location,
                         "'##' cannot stand at either end of a macro");
            return false;
        }
        if (token->kind == '#' && macro->takes_arguments &&
            (is_last || macro->body.items[i + 1].parameter == NOT_A_PARAMETER)) {
            report_error(preprocessor->sources, token->location,
                         "'#' is not followed by a macro parameter");
            return false;
        }
    }
    return true;
}

// `line` is what follows the macro's name.
static bool read_definition(Preprocessor *preprocessor, Macro *macro, TokenSpan line)
{
    macro->takes_arguments =
        line.count > 0 && !(line.items[0].flags & TOKEN_FOLLOWS_SPACE) && accept_token(&line, '(');
    if (macro->takes_arguments && !read_parameters(preprocessor, macro, &line)) {
        return false;
    }
    macro->body.items = ARENA_ARRAY(preprocessor->arena, BodyToken, line.count);
    macro->body.count = line.count;
    macro->body.capacity = line.count;
    for (size_t i = 0; i < line.count; i++) {
        Token token = line.items[i];
        token.flags &= i > 0 ? TOKEN_FOLLOWS_SPACE : 0;
        macro->body.items[i] = (BodyToken){token, find_parameter(macro, token.name)};
    }
    return check_operators(preprocessor, macro);
}

static bool same_definition(const Macro *a, const Macro *b)
{
    if (a->takes_arguments != b->takes_arguments || a->is_variadic != b->is_variadic ||
        a->parameters.count != b->parameters.count || a->body.count != b->body.count) {
        return false;
    }
    for (size_t i = 0; i < a->body.count; i++) {
        const BodyToken *x = &a->body.items[i];
        const BodyToken *y = &b->body.items[i];
        if (x->parameter != y->parameter || x->token.length != y->token.length ||
            memcmp(x->token.text, y->token.text, x->token.length) != 0) {
            return false;
        }
    }
    return true;
}

void define_macro(Preprocessor *preprocessor, Location location, TokenSpan line)
{
    if (!expect_macro_name(preprocessor, location, line)) {
        return;
    }
    const Token *name = &line.items[0];
    if (token_spells(name, "defined")) {
        report_error(preprocessor->sources, name->location, "'defined' cannot name a macro");
        return;
    }
    Macro *macro = ARENA_NEW(preprocessor->arena, Macro);
    macro->location = name->location;
    if (!read_definition(preprocessor, macro, span_after(line, 1))) {
        return;
    }
    // Programs define M_PI and the like for themselves, and mean no harm by it.
    const Macro *previous = macro_named_by(preprocessor, name);
    if (previous && !previous->is_predefined && !same_definition(previous, macro)) {
        report_warning(preprocessor->sources, name->location, "'%s' macro redefined",
                       name->name->text);
        report_note(preprocessor->sources, previous->location, "the previous definition is here");
    }
    name->name->macros[preprocessor->scope] = macro;
}

void undefine_macro(Preprocessor *preprocessor, Location location, TokenSpan line)
{
    if (expect_macro_name(preprocessor, location, line)) {
        line.items[0].name->macros[preprocessor->scope] = NULL;
    }
}

void define_option_macro(Preprocessor *preprocessor, const MacroOption *option)
{
    size_t head_length = strcspn(option->text, "=");
    Text text = {.arena = preprocessor->arena};
    text_append_bytes(&text, option->text, head_length);
    text_append(&text, " ");
    text_append(&text, option->text[head_length] ? option->text + head_length + 1 : "1");

    SourceSpan span =
        sources_add(preprocessor->sources, "<options>", text.data, text.length, false);
    TokenBuffer *line = take_token_buffer(preprocessor);
    lex_all(preprocessor, span, line);
    if (option->is_undefine) {
        undefine_macro(preprocessor, span.start, span_of(line));
    } else {
        define_macro(preprocessor, span.start, span_of(line));
    }
    give_back_token_buffer(preprocessor, line);
}

void read_predefined_macro(Preprocessor *preprocessor, Macro *macro)
{
    // The tokens take the location of each use, so they need none of their own.
    SourceSpan span = {macro->unread_definition, (uint32_t)strlen(macro->unread_definition), 0};
    TokenBuffer *line = take_token_buffer(preprocessor);
    lex_all(preprocessor, span, line);
    read_definition(preprocessor, macro, span_of(line));
    give_back_token_buffer(preprocessor, line);
    macro->unread_definition = NULL;
}
