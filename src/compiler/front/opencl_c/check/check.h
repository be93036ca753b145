// The checker: the parser calls it to build each expression, and it applies the language's rules.
// What breaks a rule is reported and becomes an expression of the error type, on which every other
// function here stays silent.
#pragma once

#include "compiler/front/opencl_c/request.h"
#include "compiler/front/opencl_c/tree.h"

enum {
    NESTING_LIMIT = 512,
};

typedef struct Checker {
    Arena *arena;
    Sources *sources;
    const BuildOptions *options;
    const CompileTarget *target;
    unsigned pointer_size;
    bool has_fp64;
    bool has_fp16;
    bool has_generic_space;
    bool has_global_variables;
    bool in_library;
    bool may_contract;
    bool is_muted;    // while the parser unwinds from a syntax error
    unsigned deepest; // of the expressions in the current statement expression
    unsigned node_count;
} Checker;

// Whether a value of the type would need cl_khr_fp16, which the target lacks.
static inline bool check_lacks_half(const Checker *checker, const Type *type)
{
    return type_has_half_lanes(type) && !checker->has_fp16 && !checker->in_library;
}

// A half, or a vector of them, as float. Any other value is left as it is.
Expr *check_widen_half(Checker *checker, Expr *value);

static inline bool expr_failed(const Expr *expr)
{
    return expr->type->kind == TYPE_ERROR;
}

// nodes.c

Expr *check_error(Checker *checker, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
void check_warning(Checker *checker, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
Expr *check_failure(Checker *checker, Location location); // says nothing
const char *check_spell(Checker *checker, const Type *type);

// The operands may be NULL.
Expr *check_node(Checker *checker, ExprKind kind, const Type *type, Location location, Expr *left,
                 Expr *right);
Expr *check_list_node(Checker *checker, ExprKind kind, const Type *type, Location location,
                      Call call);
// Notes that a reader of `expr` recurses into `operand`.
void check_depth(Checker *checker, Expr *expr, const Expr *operand);

ExprList check_list(Checker *checker, Expr *const *items, size_t count); // a copy

const Type *check_size_type(const Checker *checker);
const Type *check_difference_type(const Checker *checker);
const Type *check_pointer_to(Checker *checker, const Type *target);

// features.c

// NULL if the program may use the feature with this macro, or the built-in name. Otherwise words
// that finish "this needs ...".
const char *check_lacks_feature(const Checker *checker, const char *macro);
const char *check_lacks_name(const Checker *checker, const char *name);
// Reports that `what` needs the feature, unless it may be used.
bool check_feature(Checker *checker, Location location, const char *what, const char *macro);
// After an error about `subject`, says so if an emulated device would have had it.
void check_note_unemulated(Checker *checker, Location location, const char *subject);
// Reports the feature that the name belongs to, or else the complaint.
Expr *check_unknown_name(Checker *checker, const Token *token, const char *complaint);

// literals.c

Expr *check_number(Checker *checker, const Token *token);
Expr *check_string(Checker *checker, Location location, Text *bytes, bool is_wide);
Expr *check_vector_literal(Checker *checker, Location location, const Type *type, ExprList parts);

// constants.c

// In every lane. An integer is cut to the type's width.
Expr *check_constant(Checker *checker, Location location, const Type *type, uint64_t bits);
Expr *check_integer(Checker *checker, Location location, const Type *type, Int128 value);
// A 128-bit constant that 64 bits can hold, as a long or ulong. Any other value is left as it is.
Expr *check_shorten_constant(Checker *checker, Expr *value);
// The constant that a new node comes to, or else the node.
Expr *check_fold(Checker *checker, Expr *expr);
Int128 constant_as_int128(const Expr *constant); // extended as its type says
int64_t constant_as_int64(const Expr *constant);
void constant_write(const Expr *constant, uint8_t *bytes); // as it lies in memory
bool constant_is_null_pointer(const Expr *expr);
// Reports an expression that is not an integer constant. `what` names its use.
Expr *check_integer_constant(Checker *checker, Expr *expr, const char *what);

typedef struct ConstantAddress {
    Symbol *base; // in the constant or global space, or NULL for a plain number
    int64_t offset;
} ConstantAddress;

bool constant_address(const Expr *pointer, ConstantAddress *address);
// The text of a pointer to the start of a string literal; else NULL.
const char *constant_string(const Expr *pointer);

// builtin_constants.c

// The constant that a call of __builtin_NAME comes to, or else the call.
Expr *check_fold_builtin(Checker *checker, const char *name, Expr *call);

// conversions.c

// An expression used for its value: an array becomes a pointer, and a known constant its value.
Expr *check_value(Checker *checker, Expr *expr);
Expr *check_discarded(Checker *checker, Expr *expr);
// A conversion that is known to be allowed.
Expr *check_convert(Checker *checker, Expr *value, const Type *type);
Expr *check_promote(Checker *checker, Expr *value);
Expr *check_condition(Checker *checker, Expr *expr); // gives a bool
// Converts as assignment does. `context` finishes "cannot convert A to B ...".
Expr *check_assignable(Checker *checker, Expr *expr, const Type *type, const char *context);
Expr *check_cast(Checker *checker, Location location, const Type *type, Expr *expr);
Expr *check_reinterpret(Checker *checker, Location location, const Type *type, Expr *expr);
const Type *check_common_type(const Type *a, const Type *b);
bool check_image_fits(const Checker *checker, const Type *image, const Type *parameter);

// operators.c

Expr *check_unary(Checker *checker, Location location, unsigned op, Expr *operand);
Expr *check_binary(Checker *checker, Location location, unsigned op, Expr *left, Expr *right);
Expr *check_conditional(Checker *checker, Location location, Expr *condition, Expr *then,
                        Expr *otherwise);
Expr *check_byte_offset(Checker *checker, Expr *index, int64_t element_size);

// places.c

Expr *check_symbol(Checker *checker, Location location, Symbol *symbol);
Expr *check_dereference(Checker *checker, Location location, Expr *pointer);
Expr *check_address(Checker *checker, Location location, Expr *operand);
Expr *check_subscript(Checker *checker, Location location, Expr *base, Expr *index);
Expr *check_member(Checker *checker, Location location, Expr *base, const Name *name);
// `op` is '=', or the binary operator of a compound assignment.
Expr *check_assignment(Checker *checker, Location location, unsigned op, Expr *target, Expr *value);
Expr *check_increment(Checker *checker, Location location, unsigned op, Expr *target,
                      bool is_postfix);
void check_note_change(Expr *place);
// A pointer to `target`, which lies at the start of `place`. A packed struct may misalign it.
const Type *check_pointer_into(Checker *checker, const Expr *place, const Type *target);

// sequence.c

// Steps that are evaluated in order, as operands of commas.
typedef struct Sequence {
    Checker *checker;
    Location location;
    Expr *steps; // NULL while there are none
} Sequence;

Expr *check_nothing(Checker *checker, Location location);                     // of type void
Expr *check_temporary(Checker *checker, Location location, const Type *type); // a new variable
void sequence_add(Sequence *sequence, Expr *step);
// Adds a step that evaluates the value, and returns what can stand for it any number of times.
Expr *sequence_keep(Sequence *sequence, Expr *value);

typedef enum CopyDirection {
    COPY_TO_MEMORY,
    COPY_FROM_MEMORY,
} CopyDirection;

// Copies between a place and the object of its type that `memory`, a global void pointer, points
// to, unless that is null. Unlike an assignment it takes any type, and unlike memcpy it skips
// padding.
void sequence_copy(Sequence *sequence, Expr *place, Expr *memory, uint32_t alignment,
                   CopyDirection direction);
// The steps, and then `last` for its value.
Expr *sequence_then(const Sequence *sequence, Expr *last);

// calls.c

// `library` is further overloads, which lose ties. Either list may be NULL.
Expr *check_call(Checker *checker, Location location, Symbol *overloads, Symbol *library,
                 ExprList arguments);

// Converts the arguments, which are values, to the parameters of this one overload.
Expr *check_direct_call(Checker *checker, Location location, Symbol *function, ExprList arguments);

// intrinsics.c

// A call of one of the library's primitives, or NULL if the name is none. `type` may be NULL.
Expr *check_intrinsic(Checker *checker, Location location, const char *name, const Type *type,
                      ExprList arguments);

// printf.c

// The overloads of the functions in builtins/printf.cl.
typedef struct PrintfHelpers {
    Symbol *reserve;
    Symbol *put;
    Symbol *string_size;
    Symbol *put_string;
} PrintfHelpers;

Expr *check_printf(Checker *checker, Location location, const PrintfHelpers *helpers,
                   ExprList arguments);
