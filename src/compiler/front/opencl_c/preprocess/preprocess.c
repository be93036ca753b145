// The preprocessor's two ends: the stack of open files, and the array of tokens for the parser.
#include "compiler/front/opencl_c/preprocess/preprocessor.h"

#include <string.h>

enum {
    PROGRAM_TOKEN_LIMIT = 8 << 20,
};

Preprocessor *preprocessor_create(Arena *arena, Sources *sources, const CompileRequest *request)
{
    Preprocessor *preprocessor = ARENA_NEW(arena, Preprocessor);
    preprocessor->arena = arena;
    preprocessor->sources = sources;
    preprocessor->request = request;
    preprocessor->names.arena = arena;
    predefine_macros(preprocessor);
    return preprocessor;
}

Name *preprocessor_name(Preprocessor *preprocessor, const char *text)
{
    return name_intern(&preprocessor->names, text, strlen(text));
}

TokenBuffer *take_token_buffer(Preprocessor *preprocessor)
{
    if (preprocessor->spare_buffers.count == 0) {
        return ARENA_NEW(preprocessor->arena, TokenBuffer);
    }
    return preprocessor->spare_buffers.items[--preprocessor->spare_buffers.count];
}

void give_back_token_buffer(Preprocessor *preprocessor, TokenBuffer *buffer)
{
    buffer->count = 0;
    ARRAY_PUSH(preprocessor->arena, &preprocessor->spare_buffers, buffer);
}

void lex_all(Preprocessor *preprocessor, SourceSpan span, TokenBuffer *tokens)
{
    Lexer lexer = lexer_create(&preprocessor->names, preprocessor->sources, span);
    Token token;
    for (lexer_next(&lexer, &token); token.kind != TOKEN_END; lexer_next(&lexer, &token)) {
        append_token(preprocessor, tokens, token);
    }
}

bool token_spells(const Token *token, const char *spelling)
{
    return token->length == strlen(spelling) && memcmp(token->text, spelling, token->length) == 0;
}

void spell_tokens(TokenSpan tokens, Text *text)
{
    for (size_t i = 0; i < tokens.count; i++) {
        if (i > 0 && (tokens.items[i].flags & TOKEN_FOLLOWS_SPACE)) {
            text_append(text, " ");
        }
        text_append_bytes(text, tokens.items[i].text, tokens.items[i].length);
    }
}

void open_source_file(Preprocessor *preprocessor, SourceSpan span, const char *path,
                      const char *identity)
{
    OpenFile file = {
        .lexer = lexer_create(&preprocessor->names, preprocessor->sources, span),
        .path = path,
        .identity = identity,
    };
    lexer_next(&file.lexer, &file.next);
    ARRAY_PUSH(preprocessor->arena, &preprocessor->files, file);
}

bool read_file_token(Preprocessor *preprocessor, Token *token)
{
    OpenFile *file = current_file(preprocessor);
    *token = file->next;
    if (token->kind == TOKEN_END) {
        if (file->conditionals.count > 0) {
            report_error(preprocessor->sources,
                         file->conditionals.items[file->conditionals.count - 1].location,
                         "unterminated conditional directive");
            file->conditionals.count = 0;
        }
        bool is_outermost = preprocessor->files.count == 1;
        preprocessor->files.count -= !is_outermost;
        return is_outermost;
    }
    lexer_next(&file->lexer, &file->next);
    if (token->kind == '#' && (token->flags & TOKEN_STARTS_LINE)) {
        run_directive(preprocessor);
        return false;
    }
    return true;
}

static void report_stray(Preprocessor *preprocessor, const Token *token)
{
    char first = token->text[token_is_wide(token)];
    if (first == '"' || first == '\'') {
        report_error(preprocessor->sources, token->location, "missing terminating %c character",
                     first);
    } else if (first > ' ' && first <= '~') {
        report_error(preprocessor->sources, token->location, "stray '%c' in the program", first);
    } else {
        report_error(preprocessor->sources, token->location, "stray byte 0x%02x in the program",
                     (unsigned char)first);
    }
}

static void preprocess_text(Preprocessor *preprocessor, const SourceText *source,
                            TokenBuffer *tokens)
{
    SourceSpan span = sources_add(preprocessor->sources, source->name, source->text, source->length,
                                  preprocessor->scope == MACROS_OF_LIBRARY);
    // Room for as many tokens as such a text usually has saves copying them as the array grows.
    size_t expected = MIN(span.length / 2 + 1, PROGRAM_TOKEN_LIMIT / 2);
    if (tokens->capacity < expected) {
        tokens->items = ARENA_ARRAY(preprocessor->arena, Token, expected);
        tokens->capacity = expected;
    }
    open_source_file(preprocessor, span, source->name, source->name);
    Token token;
    do {
        next_expanded_token(preprocessor, &token);
        if (token.kind == TOKEN_STRAY) {
            report_stray(preprocessor, &token);
            continue;
        }
        if (tokens->count == PROGRAM_TOKEN_LIMIT) {
            report_fatal(preprocessor->sources, token.location,
                         "the program has more than %d tokens", PROGRAM_TOKEN_LIMIT);
        }
        append_token(preprocessor, tokens, token);
    } while (token.kind != TOKEN_END);
    preprocessor->files.count = 0;
}

Token *preprocess_program(Preprocessor *preprocessor)
{
    preprocessor->scope = MACROS_OF_PROGRAM;
    const BuildOptions *options = preprocessor->request->options;
    for (size_t i = 0; i < options->macros.count; i++) {
        define_option_macro(preprocessor, &options->macros.items[i]);
    }
    SourceText source = preprocessor->request->source;
    source.name = source.name ? source.name : "<source>";
    TokenBuffer tokens = {0};
    preprocess_text(preprocessor, &source, &tokens);
    return tokens.items;
}

Token *preprocess_library(Preprocessor *preprocessor, const char *text)
{
    preprocessor->scope = MACROS_OF_LIBRARY;
    TokenBuffer *buffer = take_token_buffer(preprocessor);
    preprocess_text(preprocessor, &(SourceText){"<built-in>", text, strlen(text)}, buffer);
    Token *tokens = arena_copy(preprocessor->arena, buffer->items, buffer->count * sizeof(Token));
    give_back_token_buffer(preprocessor, buffer);
    return tokens;
}
