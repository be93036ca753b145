// Tokens, as the preprocessor hands them to the parser.
#pragma once

#include "compiler/front/opencl_c/source.h"

// A program and the built-in library do not see each other's macros.
typedef enum MacroScope {
    MACROS_OF_PROGRAM,
    MACROS_OF_LIBRARY,
    MACRO_SCOPE_COUNT,
} MacroScope;

// An identifier's spelling. Equal spellings are one Name, so a look-up is a pointer access.
typedef struct Name {
    const char *text;
    uint32_t length;
    uint16_t keyword;                        // the parser's; 0 for none
    struct Macro *macros[MACRO_SCOPE_COUNT]; // the preprocessor's
    struct Binding *binding;                 // the parser's
} Name;

typedef enum TokenKind {
    TOKEN_END,
    // A punctuator of one character is that character.
    TOKEN_IDENTIFIER = 128,
    TOKEN_NUMBER,    // a preprocessing number, not yet checked
    TOKEN_CHARACTER, // with its quotes and escapes
    TOKEN_STRING,    // likewise; neighbours are not joined
    TOKEN_PRAGMA,    // from #pragma or _Pragma; its tokens follow, up to TOKEN_PRAGMA_END
    TOKEN_PRAGMA_END,
    TOKEN_ARROW,
    TOKEN_INCREMENT,
    TOKEN_DECREMENT,
    TOKEN_SHIFT_LEFT,
    TOKEN_SHIFT_RIGHT,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER_EQUAL,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_AND_AND,
    TOKEN_OR_OR,
    TOKEN_ADD_ASSIGN,
    TOKEN_SUB_ASSIGN,
    TOKEN_MUL_ASSIGN,
    TOKEN_DIV_ASSIGN,
    TOKEN_REM_ASSIGN,
    TOKEN_AND_ASSIGN,
    TOKEN_OR_ASSIGN,
    TOKEN_XOR_ASSIGN,
    TOKEN_SHIFT_LEFT_ASSIGN,
    TOKEN_SHIFT_RIGHT_ASSIGN,
    TOKEN_ELLIPSIS,
    TOKEN_PASTE,
    TOKEN_STRAY, // a character that starts no token
} TokenKind;

typedef struct Token {
    uint16_t kind;     // a TokenKind or a character
    uint16_t flags;    // the preprocessor's
    Location location; // from a macro's body: where the macro was used
    uint32_t length;
    const char *text; // the spelling, with no NUL after it
    Name *name;       // of an identifier
} Token;

// Whether a character or a string starts with L.
static inline bool token_is_wide(const Token *token)
{
    return token->text[0] == 'L';
}
