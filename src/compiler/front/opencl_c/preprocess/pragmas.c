// #pragma and _Pragma. Those about preprocessing act here, and the rest go to the parser.
#include "compiler/front/opencl_c/preprocess/preprocessor.h"

typedef struct PushedMacro {
    Macro *macro;
    struct PushedMacro *below;
} PushedMacro;

// push_macro("NAME") or pop_macro("NAME").
static void run_macro_stack_pragma(Preprocessor *preprocessor, TokenSpan line, bool is_push)
{
    if (line.count != 4 || line.items[1].kind != '(' || line.items[2].kind != TOKEN_STRING ||
        line.items[3].kind != ')') {
        report_error(preprocessor->sources, line.items[0].location,
                     "expected a macro's name in quotes and parentheses");
        return;
    }
    const Token *string = &line.items[2];
    Name *name = name_intern(&preprocessor->names, string->text + 1, string->length - 2);
    PushedMacro *top = map_get(&preprocessor->pushed_macros, &name, sizeof name);
    if (is_push) {
        PushedMacro *pushed = ARENA_NEW(preprocessor->arena, PushedMacro);
        *pushed = (PushedMacro){name->macros[preprocessor->scope], top};
        top = pushed;
    } else if (top) {
        name->macros[preprocessor->scope] = top->macro;
        top = top->below;
    }
    map_put(preprocessor->arena, &preprocessor->pushed_macros, &name, sizeof name, top);
}

static void pass_to_parser(Preprocessor *preprocessor, Location location, TokenSpan line,
                           TokenBuffer *result)
{
    TokenBuffer *words = take_token_buffer(preprocessor);
    // These may use macros. `cl_khr_fp64` in an OPENCL pragma must not be taken for one.
    bool is_expanded = text_has_word("unroll clang pack options align ms_struct",
                                     line.items[0].text, line.items[0].length);
    append_token(preprocessor, words, line.items[0]);
    if (is_expanded) {
        expand_tokens(preprocessor, span_after(line, 1), words);
        line = span_of(words);
    }
    Token mark = {.kind = TOKEN_PRAGMA, .location = location, .text = ""};
    append_token(preprocessor, result, mark);
    for (size_t i = 0; i < line.count; i++) {
        Token token = line.items[i];
        token.flags |= TOKEN_HIDDEN;
        if (token.kind != TOKEN_STRAY && token.kind != TOKEN_PRAGMA &&
            token.kind != TOKEN_PRAGMA_END) {
            append_token(preprocessor, result, token);
        }
    }
    mark.kind = TOKEN_PRAGMA_END;
    append_token(preprocessor, result, mark);
    give_back_token_buffer(preprocessor, words);
}

void run_pragma(Preprocessor *preprocessor, Location location, TokenSpan line, TokenBuffer *result)
{
    if (line.count == 0) {
        return;
    }
    const Token *first = &line.items[0];
    if (token_spells(first, "once")) {
        map_put_string(preprocessor->arena, &preprocessor->once_only_files,
                       current_file(preprocessor)->identity, preprocessor);
    } else if (token_spells(first, "push_macro") || token_spells(first, "pop_macro")) {
        run_macro_stack_pragma(preprocessor, line, token_spells(first, "push_macro"));
    } else {
        pass_to_parser(preprocessor, location, line, result);
    }
}

// The contents of a string with only \" and \\ undone, as a text to be lexed.
static SourceSpan destringize(Preprocessor *preprocessor, const Token *string)
{
    Text text = {.arena = preprocessor->arena};
    for (const char *at = string->text + 1 + token_is_wide(string);
         at < string->text + string->length - 1; at++) {
        at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
        text_append_bytes(&text, at, 1);
    }
    return sources_add(preprocessor->sources, "<_Pragma>", text.data, text.length, false);
}

void expand_pragma_operator(Preprocessor *preprocessor, const Token *use, TokenSpan argument,
                            TokenBuffer *result)
{
    TokenBuffer *tokens = take_token_buffer(preprocessor);
    expand_tokens(preprocessor, argument, tokens);
    if (tokens->count != 1 || tokens->items[0].kind != TOKEN_STRING) {
        report_error(preprocessor->sources, use->location, "_Pragma takes one string literal");
    } else {
        SourceSpan text = destringize(preprocessor, &tokens->items[0]);
        tokens->count = 0;
        lex_all(preprocessor, text, tokens);
        for (size_t i = 0; i < tokens->count; i++) {
            tokens->items[i].location = use->location;
        }
        run_pragma(preprocessor, use->location, span_of(tokens), result);
    }
    give_back_token_buffer(preprocessor, tokens);
}
