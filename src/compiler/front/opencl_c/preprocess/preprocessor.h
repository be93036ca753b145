// What the parts of the preprocessor share. Tokens flow from the open files (preprocess.c), which
// act on directives as they meet them, through macro expansion (expansion.c).
#pragma once

#include "compiler/front/opencl_c/lexer.h"
#include "compiler/front/opencl_c/preprocess/preprocess.h"

typedef ARRAY(Token) TokenBuffer;

typedef struct TokenSpan {
    const Token *items;
    size_t count;
} TokenSpan;

// Writes what a macro such as __LINE__ stands for. `argument` is empty unless it takes one.
typedef void MacroFunction(Preprocessor *preprocessor, const Token *use, TokenSpan argument,
                           TokenBuffer *result);

enum {
    NOT_A_PARAMETER = -1,
};

typedef struct BodyToken {
    Token token;
    int parameter;
} BodyToken;

typedef struct Macro {
    Location location;
    bool takes_arguments;
    bool is_variadic; // its last parameter takes all remaining arguments
    bool is_predefined;
    bool is_expanding;
    ARRAY(Name *) parameters;
    ARRAY(BodyToken) body;
    const char *unread_definition; // of a predefined macro: all after its name, until first used
    MacroFunction *function;
} Macro;

// Tokens that are read ahead of the file's.
typedef struct Expansion {
    TokenSpan rest;
    TokenBuffer *buffer; // given back when the tokens are used up; may be NULL
    Macro *macro;        // hidden until then; may be NULL
    bool is_isolated;    // nothing follows the tokens
} Expansion;

// An #if that is still open.
typedef struct Conditional {
    Location location;
    bool was_taken;
    bool has_else;
} Conditional;

typedef struct OpenFile {
    Lexer lexer;
    Token next;
    const char *path;
    const char *identity; // the same for every path to the file
    ARRAY(Conditional) conditionals;
} OpenFile;

struct Preprocessor {
    Arena *arena;
    Sources *sources;
    const CompileRequest *request;
    NameTable names;
    MacroScope scope;

    ARRAY(OpenFile) files;
    Map embedded_headers; // by simplified name, once one is looked for
    Map once_only_files;  // by identity
    unsigned inclusion_count;

    ARRAY(Expansion) expansions;
    ARRAY(TokenBuffer *) spare_buffers;
    ARRAY(struct Invocation *) invocations; // one for each depth of nesting, kept for reuse
    unsigned invocation_depth;
    size_t work; // tokens and bytes that expansion has made or moved
    size_t work_before_use;
    Location outermost_use;

    Map pushed_macros; // by #pragma push_macro
    unsigned counter;
};

static inline TokenSpan span_of(const TokenBuffer *buffer)
{
    return (TokenSpan){buffer->items, buffer->count};
}

static inline TokenSpan span_after(TokenSpan span, size_t skipped)
{
    return skipped < span.count ? (TokenSpan){span.items + skipped, span.count - skipped}
                                : (TokenSpan){NULL, 0};
}

static inline void append_token(Preprocessor *preprocessor, TokenBuffer *buffer, Token token)
{
    if (buffer->count < buffer->capacity) {
        buffer->items[buffer->count++] = token;
    } else {
        ARRAY_PUSH(preprocessor->arena, buffer, token);
    }
}

static inline Macro *macro_named_by(const Preprocessor *preprocessor, const Token *token)
{
    return token->name ? token->name->macros[preprocessor->scope] : NULL;
}

static inline OpenFile *current_file(Preprocessor *preprocessor)
{
    return &preprocessor->files.items[preprocessor->files.count - 1];
}

// preprocess.c

void open_source_file(Preprocessor *preprocessor, SourceSpan span, const char *path,
                      const char *identity);
// Gives a token of the open files. Returns false if it met a directive or a file's end instead.
bool read_file_token(Preprocessor *preprocessor, Token *token);
// An empty buffer, and its return for reuse.
TokenBuffer *take_token_buffer(Preprocessor *preprocessor);
void give_back_token_buffer(Preprocessor *preprocessor, TokenBuffer *buffer);
void lex_all(Preprocessor *preprocessor, SourceSpan span, TokenBuffer *tokens);
bool token_spells(const Token *token, const char *spelling);
void spell_tokens(TokenSpan tokens, Text *text);

// directives.c

// Acts on the directive whose '#' was just read.
void run_directive(Preprocessor *preprocessor);

// definitions.c

// `line` is what follows the directive's name, which stands at `location`.
void define_macro(Preprocessor *preprocessor, Location location, TokenSpan line);
void undefine_macro(Preprocessor *preprocessor, Location location, TokenSpan line);
void define_option_macro(Preprocessor *preprocessor, const MacroOption *option);
void read_predefined_macro(Preprocessor *preprocessor, Macro *macro);
bool expect_macro_name(Preprocessor *preprocessor, Location location, TokenSpan line);

// expansion.c

void next_unexpanded_token(Preprocessor *preprocessor, Token *token);
void next_expanded_token(Preprocessor *preprocessor, Token *token);
void push_expansion(Preprocessor *preprocessor, TokenBuffer *tokens, Macro *macro);
// Between these two the tokens are all the input, and TOKEN_END follows them.
void begin_isolated_input(Preprocessor *preprocessor, TokenSpan tokens);
void end_isolated_input(Preprocessor *preprocessor);
void expand_tokens(Preprocessor *preprocessor, TokenSpan tokens, TokenBuffer *result);
Token make_string_token(Preprocessor *preprocessor, const char *contents, Location location);

// conditions.c

bool evaluate_condition(Preprocessor *preprocessor, Location location, TokenSpan line);

// includes.c

void include_header(Preprocessor *preprocessor, Location location, TokenSpan line);
bool header_exists(Preprocessor *preprocessor, Location location, TokenSpan name);

// pragmas.c

// Acts on a pragma, or appends it to `result` for the parser.
void run_pragma(Preprocessor *preprocessor, Location location, TokenSpan line, TokenBuffer *result);
MacroFunction expand_pragma_operator;

// predefined.c

void predefine_macros(Preprocessor *preprocessor);
