// What the files of the recursive-descent parser share.
//
// After a syntax error the parser sees only TOKEN_END, so every rule returns by itself, with the
// checker muted. The innermost statement or declaration then calls parser_recover.
#pragma once

#include "compiler/front/opencl_c/check/check.h"
#include "compiler/front/opencl_c/parse/parse.h"

typedef enum Keyword {
    KEYWORD_NONE,
#define KEYWORD(enumerator, spellings) KEYWORD_##enumerator,
#include "compiler/front/opencl_c/parse/keywords.def"
#undef KEYWORD
    KEYWORD_COUNT,
} Keyword;

typedef struct Binding {
    Name *name;
    Symbol *symbol;
    bool is_tag;
    unsigned scope;           // its depth
    struct Binding *shadowed; // of the same name
    struct Binding *previous; // of any name
} Binding;

// A function's body or a statement expression: a jump may leave one, but not enter it.
typedef struct JumpRegion {
    const struct JumpRegion *outer;
} JumpRegion;

typedef struct Jump {
    Label *label;
    Location location;
    const JumpRegion *region;
} Jump;

typedef struct Switch {
    Stmt *statement;
    Map values;
    bool has_default;
    size_t case_count;
} Switch;

typedef struct FunctionState {
    Symbol *symbol;
    unsigned outermost_scope;
    Map labels; // from Name * to Label *
    ARRAY(Jump) jumps;
    size_t label_count; // defined so far, cases of open switches included
    const JumpRegion *region;
    Label *break_label;
    Label *continue_label;
    Switch *innermost_switch;
    struct Closure *closure; // of a block literal; NULL in an ordinary function
} FunctionState;

// The text being read: the program, or a piece of the library that interrupts it.
typedef struct Reading {
    const Token *token;
    const Token *previous;
    const Token *error_token;     // where a syntax error left off; NULL while there is none
    ARRAY(const Token *) pragmas; // passed, but not yet obeyed
    unsigned file_scope;          // bindings of shallower scopes belong to another text
    FunctionState *function;      // NULL outside one
} Reading;

typedef struct PushedValue {
    const Name *label; // may be NULL
    uint32_t value;
} PushedValue;

typedef ARRAY(PushedValue) PragmaStack;

// What the program's pragmas have set. None of it applies to the library.
typedef struct Pragmas {
    uint32_t packing; // the largest alignment of a member, or 0 for no limit
    PragmaStack packings;
    PragmaStack overloading; // for each open `clang attribute`, whether it says `overloadable`
    bool is_ms_struct;
} Pragmas;

struct Parser {
    Arena *arena;
    Checker *checker;
    Preprocessor *preprocessor;
    const CompileTarget *target;
    Reading reading;
    Pragmas pragmas;
    unsigned nesting;
    unsigned scope;
    Binding *newest_binding;
    Map linked_names; // from Name * to the program's function or variable
    Map library;      // from Name * to what scope.c has found for it
    SymbolList definitions;
};

typedef struct Attributes {
    uint32_t alignment;
    const Type *mode; // has the size that `mode` asks for; may be NULL
    uint32_t vector_size;
    uint32_t vector_width;
    uint32_t unroll;
    uint32_t required_size[3];
    uint32_t required_sub_group_size;
    bool is_packed;
    bool is_ms_struct;
    bool is_overloadable;
    const char *for_kernel; // as CL_KERNEL_ATTRIBUTES spells them, or NULL
} Attributes;

typedef struct Specifiers {
    const Type *type;
    Location location;
    Keyword storage; // typedef, extern, static or none
    bool is_inline;
    bool is_kernel;
    bool is_elementwise;
    bool is_deduced; // __auto_type, with void in its place
    bool defines_untagged_record;
    Attributes attributes;
} Specifiers;

typedef struct Declarator {
    const Type *type;
    Name *name; // NULL if it is abstract
    Location location;
    Attributes attributes;          // with those of the specifiers
    SymbolList *untyped_parameters; // of a function in the style of K&R; else NULL
} Declarator;

// A list of statements under construction.
typedef struct StmtList {
    Stmt *first;
    Stmt *last;
} StmtList;

// cursor.c

const Token *parser_advance(Parser *parser); // returns the token that it passes
const Token *parser_peek_next(const Parser *parser);
void parser_start(Parser *parser, const Token *tokens);
void parser_syntax_error(Parser *parser, const char *expected);
void parser_expect(Parser *parser, unsigned kind);
Name *parser_expect_name(Parser *parser); // NULL after an error
void parser_skip_parentheses(Parser *parser);
// If a syntax error is pending, skips to the end of the statement that began at `start`.
void parser_recover(Parser *parser, const Token *start);
// Whether the token is `word` used as GNU C's keyword, and not as a name of the program's.
bool parser_is_gnu_keyword(const Parser *parser, const Token *token, const char *word);
void parser_enter(Parser *parser);
void parser_leave(Parser *parser);

static inline Keyword token_keyword(const Token *token)
{
    return token->kind == TOKEN_IDENTIFIER ? token->name->keyword : KEYWORD_NONE;
}

static inline bool token_is_name(const Token *token)
{
    return token->kind == TOKEN_IDENTIFIER && token->name->keyword == KEYWORD_NONE;
}

static inline Location parser_location(const Parser *parser)
{
    return parser->reading.token->location;
}

static inline bool parser_at(const Parser *parser, unsigned kind)
{
    return parser->reading.token->kind == kind;
}

static inline Keyword parser_keyword(const Parser *parser)
{
    return token_keyword(parser->reading.token);
}

static inline bool parser_accept(Parser *parser, unsigned kind)
{
    return parser_at(parser, kind) && parser_advance(parser);
}

static inline bool parser_accept_keyword(Parser *parser, Keyword keyword)
{
    return parser_keyword(parser) == keyword && parser_advance(parser);
}

// scope.c

void scope_open(Parser *parser);
void scope_close(Parser *parser);
void scope_bind(Parser *parser, Name *name, Symbol *symbol, bool is_tag);
Binding *scope_binding(const Parser *parser, const Name *name, bool is_tag);
Symbol *scope_find_here(const Parser *parser, const Name *name, bool is_tag);
Symbol *scope_find(Parser *parser, Name *name); // in every scope, and then in the library
Symbol *scope_find_in_library(Parser *parser, Name *name);
Symbol *symbol_create(Parser *parser, SymbolKind kind, Name *name, Location location,
                      const Type *type);

// types.c

bool parser_starts_type(Parser *parser, const Token *token);
// One of the names that OpenCL C gives to types, such as uint, float4 or size_t; else NULL.
const Type *parser_named_type(Parser *parser, const char *name, size_t length);
bool parse_qualifier(Parser *parser, Qualifiers *qualifiers);
Specifiers parse_specifiers(Parser *parser);
// These follow `leading`. With `defers_double`, the caller reports a double that the device lacks.
Specifiers parse_declaration_specifiers(Parser *parser, Attributes leading, bool defers_double);
bool parser_lacks_double(const Parser *parser, const Type *type);
const Type *parse_type_name(Parser *parser);
bool parser_allows_type(Parser *parser, Location location, const Type *type);

// declarators.c

Declarator parse_declarator(Parser *parser, const Specifiers *specifiers);
// The declarations that stand between the head of a K&R definition and its body.
void parse_parameter_declarations(Parser *parser, const Declarator *function);

// records.c

const Type *parse_record(Parser *parser, Specifiers *specifiers);

// After `struct`, `union` or `enum`.
typedef struct Tag {
    Name *name; // NULL if there is none
    Location location;
    const char *spelling; // of the type
    const Type *known;    // what the tag already stands for, or NULL
} Tag;

Tag parse_tag(Parser *parser, const Token *keyword);
void tag_bind(Parser *parser, const Tag *tag, const Type *type);

// enums.c

const Type *parse_enum(Parser *parser);

// attributes.c

void parse_attributes(Parser *parser, Attributes *attributes);
void parse_alignas(Parser *parser, Attributes *attributes);
// What `mode`, `vector_size` and `ext_vector_type` make of a type.
const Type *apply_type_attributes(Parser *parser, Location location, const Attributes *attributes,
                                  const Type *type);

// pragmas.c

// Obeys the pragmas passed since the last call. Returns the unroll count that they ask for.
uint32_t parse_pragmas(Parser *parser);
bool pragmas_make_overloadable(const Parser *parser);

// declarations.c

// In a function, `initializations` gets the statements that give variables their values.
void parse_declaration(Parser *parser, const Attributes *leading, StmtList *initializations);
void parse_static_assertion(Parser *parser);
bool parser_allows_object(Parser *parser, Location location, const Type *type);

// functions.c

Symbol *function_create(Parser *parser, const Specifiers *specifiers, const Declarator *declarator);
Symbol *function_declare(Parser *parser, const Specifiers *specifiers,
                         const Declarator *declarator);
void parse_function_body(Parser *parser, Symbol *symbol,
                         struct Closure *closure); // that may be NULL

// initializers.c

// Sets the variable's initializer, and the length of an array that has none.
void parse_initializer(Parser *parser, Symbol *variable);
// The same, with a value that has been read.
void initialize_with(Parser *parser, Symbol *variable, Expr *value);

// statements.c

Stmt *statement_append(Parser *parser, StmtList *list, StmtKind kind, Location location);
// The statements between braces, in the current scope.
Stmt *parse_block_contents(Parser *parser);
Expr *parse_statement_expression(Parser *parser);

// assembly.c
const char *parse_text(Parser *parser); // one or more string literals

bool parser_at_assembly(const Parser *parser);
// Up to the closing parenthesis. The result has the statement's effects.
Expr *parse_assembly(Parser *parser);

// pipe_calls.c and enqueue_calls.c

// Whether the program has a built-in function of this name. A call is read from after its `(`.
bool parser_is_pipe_function(const Parser *parser, const char *name);
bool parser_is_enqueue_function(const Parser *parser, const char *name);
Expr *parse_pipe_call(Parser *parser, Location location, const char *name);
Expr *parse_enqueue_call(Parser *parser, Location location, const char *name);

// blocks.c

// At a caret. If the program may not use blocks, that is a syntax error.
bool parser_allows_blocks(Parser *parser);
Expr *parse_block_literal(Parser *parser);
// A variable of the scope at depth `scope`, as the current function or block literal sees it.
Expr *block_capture(Parser *parser, Location location, Symbol *variable, unsigned scope);
// A block literal that names no result has that of its first `return`.
void block_note_return(Parser *parser, const Type *type);
// After the opening parenthesis.
Expr *parse_block_call(Parser *parser, Location location, Expr *block);

// expressions.c

Expr *parse_expression(Parser *parser);
Expr *parse_assignment(Parser *parser);
// `what` names the constant's use, for an error.
Expr *parse_integer_constant(Parser *parser, const char *what);
// The same as a number, which saturates. After an error it is 0, and the result is false.
bool parse_int64(Parser *parser, const char *what, int64_t *value);
ExprList parse_arguments(Parser *parser); // after the opening parenthesis

// builtin_calls.c

// Whether the front end itself provides the function.
bool parser_provides(Parser *parser, const Name *name);
// At the opening parenthesis.
Expr *parse_call(Parser *parser, Expr *callee);
Expr *parser_call_library(Parser *parser, Location location, const char *name, ExprList arguments);

// clang_builtins.c

// After the opening parenthesis.
Expr *parse_clang_builtin(Parser *parser, Location location, const char *name);
