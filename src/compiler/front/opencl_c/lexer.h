// Splits a text into preprocessing tokens.
#pragma once

#include "compiler/front/opencl_c/token.h"
#include "support/map.h"

typedef enum TokenFlag {
    TOKEN_STARTS_LINE = 1,
    TOKEN_FOLLOWS_SPACE = 2,
    TOKEN_HIDDEN = 4, // an identifier that is never again taken for a macro
} TokenFlag;

typedef struct NameTable {
    Arena *arena;
    Map map;
} NameTable;

typedef struct Lexer {
    NameTable *names;
    Sources *sources;
    SourceSpan span;
    const char *cursor;
} Lexer;

Name *name_intern(NameTable *names, const char *text, size_t length);

Lexer lexer_create(NameTable *names, Sources *sources, SourceSpan span);

// At the end, and ever after, gives a TOKEN_END that starts a line.
void lexer_next(Lexer *lexer, Token *token);

// Whether the text, which ends in NUL, is exactly one token.
bool lex_single_token(NameTable *names, const char *text, size_t length, Token *token);
