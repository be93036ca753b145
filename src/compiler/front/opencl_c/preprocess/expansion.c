// Macro expansion. A macro's replacement is pushed on a stack and read again ahead of the file.
//
// A token's hide set is the macros whose replacements are on that stack when it is read, so one
// flag on each macro holds every set. A name that is found in its own hide set is marked, and
// stays unexpanded wherever it is copied.
#include "compiler/front/opencl_c/preprocess/preprocessor.h"

#include <string.h>

enum {
    INVOCATION_DEPTH_LIMIT = 256, // macros within the arguments of macros
    USE_WORK_LIMIT = 4 << 20,     // for one use in a file, with all that it leads to
    TOTAL_WORK_LIMIT = 24 << 20,
};

typedef struct TokenRange {
    size_t start;
    size_t end;
} TokenRange;

typedef struct MacroArgument {
    TokenRange written;
    TokenRange expanded;
    bool is_expanded;
} MacroArgument;

typedef struct Invocation {
    Macro *macro;
    Token use;
    ARRAY(MacroArgument) arguments;
    TokenBuffer written;
    TokenBuffer expanded;
} Invocation;

static void count_work(Preprocessor *preprocessor, size_t amount)
{
    preprocessor->work += amount;
    if (preprocessor->work - preprocessor->work_before_use > USE_WORK_LIMIT) {
        report_fatal(preprocessor->sources, preprocessor->outermost_use,
                     "expanding this macro takes more than %d tokens", USE_WORK_LIMIT);
    }
    if (preprocessor->work > TOTAL_WORK_LIMIT) {
        report_fatal(preprocessor->sources, preprocessor->outermost_use,
                     "expanding the program's macros takes more than %d tokens", TOTAL_WORK_LIMIT);
    }
}

// The stack of expansions

void push_expansion(Preprocessor *preprocessor, TokenBuffer *tokens, Macro *macro)
{
    Expansion expansion = {.rest = span_of(tokens), .buffer = tokens, .macro = macro};
    ARRAY_PUSH(preprocessor->arena, &preprocessor->expansions, expansion);
    if (macro) {
        macro->is_expanding = true;
    }
}

static Expansion pop_expansion(Preprocessor *preprocessor)
{
    Expansion expansion = preprocessor->expansions.items[--preprocessor->expansions.count];
    if (expansion.macro) {
        expansion.macro->is_expanding = false;
    }
    if (expansion.buffer) {
        give_back_token_buffer(preprocessor, expansion.buffer);
    }
    return expansion;
}

void begin_isolated_input(Preprocessor *preprocessor, TokenSpan tokens)
{
    Expansion expansion = {.rest = tokens, .is_isolated = true};
    ARRAY_PUSH(preprocessor->arena, &preprocessor->expansions, expansion);
}

void end_isolated_input(Preprocessor *preprocessor)
{
    while (!pop_expansion(preprocessor).is_isolated) {
    }
}

// Where the next token comes from; NULL for the file.
static Expansion *next_expansion(Preprocessor *preprocessor)
{
    while (preprocessor->expansions.count > 0) {
        Expansion *top = &preprocessor->expansions.items[preprocessor->expansions.count - 1];
        if (top->rest.count > 0 || top->is_isolated) {
            return top;
        }
        pop_expansion(preprocessor);
    }
    return NULL;
}

void next_unexpanded_token(Preprocessor *preprocessor, Token *token)
{
    Expansion *expansion = next_expansion(preprocessor);
    for (; !expansion; expansion = next_expansion(preprocessor)) {
        if (read_file_token(preprocessor, token)) {
            return;
        }
    }
    if (expansion->rest.count == 0) {
        *token = (Token){.kind = TOKEN_END, .text = ""};
        return;
    }
    *token = *expansion->rest.items++;
    expansion->rest.count--;
    const Macro *macro = macro_named_by(preprocessor, token);
    if (macro && macro->is_expanding) {
        token->flags |= TOKEN_HIDDEN;
    }
}

static bool parenthesis_is_next(Preprocessor *preprocessor)
{
    const Expansion *expansion = next_expansion(preprocessor);
    if (!expansion) {
        return current_file(preprocessor)->next.kind == '(';
    }
    return expansion->rest.count > 0 && expansion->rest.items[0].kind == '(';
}

// Arguments

static void end_argument(Preprocessor *preprocessor, Invocation *invocation)
{
    size_t count = invocation->arguments.count;
    size_t start = count ? invocation->arguments.items[count - 1].written.end : 0;
    MacroArgument argument = {.written = {start, invocation->written.count}};
    ARRAY_PUSH(preprocessor->arena, &invocation->arguments, argument);
}

static bool check_argument_count(Preprocessor *preprocessor, Invocation *invocation)
{
    const Macro *macro = invocation->macro;
    size_t wanted = macro->parameters.count;
    if (macro->is_variadic && invocation->arguments.count + 1 == wanted) {
        end_argument(preprocessor, invocation);
    }
    size_t given = invocation->arguments.count;
    if (given == wanted || (wanted == 0 && given == 1 && invocation->written.count == 0)) {
        return true;
    }
    report_error(preprocessor->sources, invocation->use.location,
                 "too %s arguments for macro '%s': it takes %s%zu, not %zu",
                 given < wanted ? "few" : "many", invocation->use.name->text,
                 macro->is_variadic ? "at least " : "", wanted - macro->is_variadic, given);
    return false;
}

static bool read_arguments(Preprocessor *preprocessor, Invocation *invocation)
{
    const Macro *macro = invocation->macro;
    Token token;
    next_unexpanded_token(preprocessor, &token); // the opening parenthesis
    for (size_t depth = 0;;) {
        next_unexpanded_token(preprocessor, &token);
        count_work(preprocessor, 1);
        if (token.kind == TOKEN_END) {
            report_error(preprocessor->sources, invocation->use.location,
                         "unterminated arguments of macro '%s'", invocation->use.name->text);
            return false;
        }
        if (depth == 0 && token.kind == ')') {
            end_argument(preprocessor, invocation);
            return check_argument_count(preprocessor, invocation);
        }
        bool takes_commas =
            macro->is_variadic && invocation->arguments.count + 1 == macro->parameters.count;
        if (depth == 0 && token.kind == ',' && !takes_commas) {
            end_argument(preprocessor, invocation);
            continue;
        }
        depth += token.kind == '(' || token.kind == TOKEN_PRAGMA;
        depth -= depth > 0 && (token.kind == ')' || token.kind == TOKEN_PRAGMA_END);
        append_token(preprocessor, &invocation->written, token);
    }
}

static TokenSpan span_of_range(const TokenBuffer *buffer, TokenRange range)
{
    return span_after((TokenSpan){buffer->items, range.end}, range.start);
}

static TokenSpan written_argument(const Invocation *invocation, int parameter)
{
    return span_of_range(&invocation->written, invocation->arguments.items[parameter].written);
}

static TokenSpan expanded_argument(Preprocessor *preprocessor, Invocation *invocation,
                                   int parameter)
{
    MacroArgument *argument = &invocation->arguments.items[parameter];
    if (!argument->is_expanded) {
        argument->expanded.start = invocation->expanded.count;
        expand_tokens(preprocessor, written_argument(invocation, parameter), &invocation->expanded);
        argument->expanded.end = invocation->expanded.count;
        argument->is_expanded = true;
    }
    return span_of_range(&invocation->expanded, argument->expanded);
}

// The operators # and ##

static void append_escaped(Text *text, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '"' || bytes[i] == '\\') {
            text_append(text, "\\");
        }
        text_append_bytes(text, &bytes[i], 1);
    }
}

static Token string_token(const Text *quoted, Location location)
{
    return (Token){.kind = TOKEN_STRING,
                   .location = location,
                   .length = (uint32_t)quoted->length,
                   .text = text_string(quoted)};
}

Token make_string_token(Preprocessor *preprocessor, const char *contents, Location location)
{
    Text text = {.arena = preprocessor->arena};
    text_append(&text, "\"");
    append_escaped(&text, contents, strlen(contents));
    text_append(&text, "\"");
    return string_token(&text, location);
}

static Token stringize(Preprocessor *preprocessor, TokenSpan tokens, Location location)
{
    Text text = {.arena = preprocessor->arena};
    text_append(&text, "\"");
    for (size_t i = 0; i < tokens.count; i++) {
        const Token *token = &tokens.items[i];
        count_work(preprocessor, token->length);
        if (i > 0 && (token->flags & TOKEN_FOLLOWS_SPACE)) {
            text_append(&text, " ");
        }
        // A backslash outside quotes starts an escape, unless that would take the closing quote.
        bool is_escape = token_spells(token, "\\") && i + 1 < tokens.count &&
                         tokens.items[i + 1].kind == TOKEN_IDENTIFIER;
        if (is_escape) {
            text_append(&text, "\\");
        } else {
            append_escaped(&text, token->text, token->length);
        }
    }
    text_append(&text, "\"");
    return string_token(&text, location);
}

// Makes `left` the two joined, if they form a token.
static bool paste(Preprocessor *preprocessor, Token *left, const Token *right, Location location)
{
    size_t length = (size_t)left->length + right->length;
    count_work(preprocessor, length / sizeof(Token));
    char *text = arena_alloc(preprocessor->arena, length + 1);
    memcpy(text, left->text, left->length);
    memcpy(text + left->length, right->text, right->length);
    Token joined = {.flags = left->flags & TOKEN_FOLLOWS_SPACE, .location = location};
    if (length == 0 || !lex_single_token(&preprocessor->names, text, length, &joined)) {
        report_error(preprocessor->sources, location, "pasting forms '%s', which is not a token",
                     text);
        return false;
    }
    *left = joined;
    return true;
}

// Substitution

// What the body's token at `*index` stands for. It may be written to `single`.
static TokenSpan read_operand(Preprocessor *preprocessor, Invocation *invocation, size_t *index,
                              Token *single)
{
    const Macro *macro = invocation->macro;
    const BodyToken *item = &macro->body.items[*index];
    if (item->parameter != NOT_A_PARAMETER) {
        bool is_pasted = (*index > 0 && item[-1].token.kind == TOKEN_PASTE) ||
                         (*index + 1 < macro->body.count && item[1].token.kind == TOKEN_PASTE);
        return is_pasted ? written_argument(invocation, item->parameter)
                         : expanded_argument(preprocessor, invocation, item->parameter);
    }
    if (item->token.kind == '#' && macro->takes_arguments) {
        *single = stringize(preprocessor, written_argument(invocation, item[1].parameter), 0);
        ++*index;
    } else {
        *single = item->token;
    }
    single->location = invocation->use.location;
    return (TokenSpan){single, 1};
}

// GNU C's `, ## __VA_ARGS__` pastes nothing, and drops the comma if there are no such arguments.
static bool follows_optional_comma(const Macro *macro, size_t index)
{
    const BodyToken *item = &macro->body.items[index];
    return macro->is_variadic && item->parameter == (int)macro->parameters.count - 1 &&
           index >= 2 && item[-1].token.kind == TOKEN_PASTE && item[-2].token.kind == ',';
}

static void set_space(Token *token, const Token *model)
{
    token->flags = (token->flags & ~TOKEN_FOLLOWS_SPACE) | (model->flags & TOKEN_FOLLOWS_SPACE);
}

static void substitute(Preprocessor *preprocessor, Invocation *invocation, TokenBuffer *result)
{
    const Macro *macro = invocation->macro;
    size_t chain_start = 0; // in the result, of the operands that ## joins
    size_t chain_head = 0;  // the first of them, in the body
    for (size_t i = 0; i < macro->body.count; i++) {
        const BodyToken *item = &macro->body.items[i];
        if (item->token.kind == TOKEN_PASTE) {
            continue;
        }
        bool has_optional_comma = follows_optional_comma(macro, i);
        if (i == 0 || item[-1].token.kind != TOKEN_PASTE || has_optional_comma) {
            chain_start = result->count;
            chain_head = i;
        }
        Token single;
        TokenSpan operand = read_operand(preprocessor, invocation, &i, &single);
        count_work(preprocessor, operand.count + 1);
        if (operand.count == 0) {
            result->count -= has_optional_comma;
            chain_start = MIN(chain_start, result->count);
            continue;
        }
        if (result->count > chain_start && paste(preprocessor, &result->items[result->count - 1],
                                                 &operand.items[0], invocation->use.location)) {
            operand = span_after(operand, 1);
        }
        for (size_t k = 0; k < operand.count; k++) {
            append_token(preprocessor, result, operand.items[k]);
        }
        set_space(&result->items[chain_start], &macro->body.items[chain_head].token);
    }
}

static Invocation *begin_invocation(Preprocessor *preprocessor, Macro *macro, const Token *use)
{
    if (preprocessor->invocation_depth == INVOCATION_DEPTH_LIMIT) {
        report_fatal(preprocessor->sources, use->location,
                     "macro arguments are nested more than %d deep", INVOCATION_DEPTH_LIMIT);
    }
    if (preprocessor->invocation_depth == preprocessor->invocations.count) {
        ARRAY_PUSH(preprocessor->arena, &preprocessor->invocations,
                   ARENA_NEW(preprocessor->arena, Invocation));
    }
    Invocation *invocation = preprocessor->invocations.items[preprocessor->invocation_depth++];
    invocation->macro = macro;
    invocation->use = *use;
    invocation->arguments.count = 0;
    invocation->written.count = 0;
    invocation->expanded.count = 0;
    return invocation;
}

static void replace_macro(Preprocessor *preprocessor, Macro *macro, const Token *use)
{
    Invocation *invocation = begin_invocation(preprocessor, macro, use);
    if (!macro->takes_arguments || read_arguments(preprocessor, invocation)) {
        TokenBuffer *result = take_token_buffer(preprocessor);
        if (macro->function) {
            macro->function(preprocessor, use, span_of(&invocation->written), result);
        } else {
            substitute(preprocessor, invocation, result);
        }
        if (result->count > 0) {
            set_space(&result->items[0], use);
        }
        push_expansion(preprocessor, result, macro);
    }
    preprocessor->invocation_depth--;
}

static bool is_used_in_file(const Preprocessor *preprocessor)
{
    size_t count = preprocessor->expansions.count;
    return preprocessor->invocation_depth == 0 &&
           (count == 0 || (count == 1 && preprocessor->expansions.items[0].is_isolated));
}

void next_expanded_token(Preprocessor *preprocessor, Token *token)
{
    // A macro that leaves nothing passes the space before it on to the next token.
    for (uint16_t space = 0;; space = token->flags & TOKEN_FOLLOWS_SPACE) {
        next_unexpanded_token(preprocessor, token);
        token->flags |= space;
        Macro *macro = macro_named_by(preprocessor, token);
        if (!macro || (token->flags & TOKEN_HIDDEN)) {
            return;
        }
        if (macro->unread_definition) {
            read_predefined_macro(preprocessor, macro);
        }
        if (is_used_in_file(preprocessor)) {
            preprocessor->work_before_use = preprocessor->work;
            preprocessor->outermost_use = token->location;
        }
        if (macro->takes_arguments && !parenthesis_is_next(preprocessor)) {
            return;
        }
        replace_macro(preprocessor, macro, token);
    }
}

void expand_tokens(Preprocessor *preprocessor, TokenSpan tokens, TokenBuffer *result)
{
    begin_isolated_input(preprocessor, tokens);
    Token token;
    for (next_expanded_token(preprocessor, &token); token.kind != TOKEN_END;
         next_expanded_token(preprocessor, &token)) {
        append_token(preprocessor, result, token);
    }
    end_isolated_input(preprocessor);
}
