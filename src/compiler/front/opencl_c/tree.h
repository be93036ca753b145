// The typed tree that the checker builds and lowering reads. Every conversion in it is explicit,
// pointer arithmetic is in bytes, and what is constant has been folded.
#pragma once

#include "compiler/builtins/library.h"
#include "compiler/front/opencl_c/type.h"
#include "support/int128.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef ARRAY(Expr *) ExprList;

// The kinds from EXPR_CONVERT to EXPR_COMMA begin by taking the value of `left`. Chains of them may
// be any length, so no reader may recurse on that operand; the same goes for `otherwise`.
typedef enum ExprKind {
    EXPR_ERROR,
    EXPR_CONSTANT,    // `bits` and `high_bits`, or a vector's `lanes`; as a pointer it is null
    EXPR_VARIABLE,    // `symbol`
    EXPR_LITERAL,     // a compound literal: `symbol`, initialised each time
    EXPR_FUNCTION,    // `callee`, until a call consumes it
    EXPR_DEREFERENCE, // *left
    EXPR_MEMBER,      // of left, at `offset`
    EXPR_ELEMENT,     // of the array or vector left, at the byte offset right
    EXPR_SWIZZLE,     // `components` of left
    EXPR_ADDRESS,     // of left
    EXPR_CONVERT,     // lane by lane, or one scalar to every lane
    EXPR_REINTERPRET,
    EXPR_NEGATE,
    EXPR_BINARY,  // `op` on equal types; a test gives bool, or a vector of 0 and -1
    EXPR_OFFSET,  // the pointer left + right bytes
    EXPR_LOGICAL, // && or || on bools
    EXPR_COMMA,
    EXPR_CONDITIONAL, // left ? right : otherwise
    EXPR_SELECT,      // the same on vectors, by each lane's top bit
    EXPR_ASSIGN,
    EXPR_UPDATE,    // stores to left the result of right, an operation whose own left stands for it
    EXPR_VECTOR,    // the lanes of `call->arguments`
    EXPR_CALL,      // vector arguments to scalar parameters mean a call for each lane
    EXPR_INTRINSIC, // one IR op
    EXPR_PART,      // of the image or pipe left, numbered `offset`
    EXPR_STATEMENTS, // `statements`, then left if there is one
} ExprKind;

typedef struct Call {
    Symbol *function;
    IrOp op;
    uint32_t index;
    ExprList arguments;
} Call;

// A function's name in an expression.
typedef struct Callee {
    Name *name;
    Symbol *overloads; // NULL for a function that the front end itself provides
} Callee;

struct Expr {
    ExprKind kind : 8;
    bool is_lvalue : 1;
    bool is_postfix : 1;   // an update that gives the old value
    bool may_contract : 1; // FP_CONTRACT is on
    uint16_t op;           // a token kind
    uint16_t depth;        // how deep a reader must recurse
    Location location;
    const Type *type; // qualifiers count only on an lvalue
    Expr *left;
    union {
        Expr *right;
        uint64_t high_bits; // of a 128-bit constant; 0 in any other
    };
    union {
        uint64_t bits; // zero-extended
        const uint64_t *lanes;
        Symbol *symbol;
        const Callee *callee;
        struct {
            uint32_t offset;
            uint32_t alignment; // of a member, within its record
        };
        const uint8_t *components;
        Expr *otherwise;
        Call *call;
        Stmt *statements;
    };
};

// One piece of an object. Later pieces override earlier ones, and the rest is zero.
typedef struct InitializerItem {
    uint32_t offset;
    const Type *type;
    Expr *value; // NULL for zeros
} InitializerItem;

typedef struct Initializer {
    ARRAY(InitializerItem) items;
    bool covers_all;
} Initializer;

typedef struct Label {
    Name *name; // NULL for where a break, continue, return or case goes
    Location location;
    bool is_defined;
    bool is_used;
    const struct JumpRegion *region; // the parser's
    uint32_t number;                 // lowering's; 0 until it needs one
} Label;

typedef enum StmtKind {
    STMT_EXPRESSION, // `value`
    STMT_INITIALIZE, // `variable`
    STMT_BLOCK,      // `body` to `last`
    STMT_IF,         // `value`, `body`, `otherwise`; a chain of those may be any length
    STMT_LOOP,       // `value` (or NULL), `body`, `step` (or NULL)
    STMT_SWITCH,     // `value`, `body`, `cases`
    STMT_CASE,       // `label`, for values from `low` to `high`
    STMT_LABEL,
    STMT_GOTO,   // break and continue too
    STMT_RETURN, // gives `value` (or NULL), and goes to `label`
} StmtKind;

struct Stmt {
    StmtKind kind : 8;
    bool tests_last : 1;   // a do-while
    bool is_default : 1;   // of a case
    bool has_labels : 1;   // an if or a switch that can be entered other than at its top level
    bool is_redundant : 1; // lowering's: a jump to where control goes anyway
    Location location;
    Stmt *next;
    Expr *value;
    Stmt *body;
    Label *label; // of a loop or a switch: where `break` goes
    union {
        Symbol *variable;
        Stmt *last;
        Stmt *otherwise;
        Stmt *cases;
        struct {
            Expr *step;
            Label *continue_label;
            uint32_t unroll; // as IrInstr.unroll_count
        };
        struct {
            const Expr *low;
            const Expr *high;
            Stmt *next_case;
        };
    };
};

typedef struct Function {
    Stmt *body;
    Label *end;
    bool is_kernel;
    bool is_overloadable;
    bool is_elementwise;
    bool is_inline_only; // every declaration says `inline`, and none `extern`
    uint32_t required_size[3];
    uint32_t required_sub_group_size;
    const char *attributes;    // as CL_KERNEL_ATTRIBUTES spells them, or NULL
    const LibraryEntry *entry; // NULL for a program's function
    Symbol *next_overload;
    IrFunction *lowered;
    uint32_t kernel_number; // of a block that is enqueued, counted from 1; lowering's
} Function;

typedef enum SymbolKind {
    SYMBOL_VARIABLE,
    SYMBOL_FUNCTION,
    SYMBOL_TYPE,
    SYMBOL_ENUMERATOR,
} SymbolKind;

struct Symbol {
    SymbolKind kind : 8;
    bool is_external : 1; // other programs see it
    bool is_defined : 1;
    bool is_parameter : 1;
    bool may_change : 1; // it is assigned to, or its address is taken
    Location location;
    uint32_t alignment; // as an attribute asks, or 0
    Name *name;         // NULL for a literal or an unnamed parameter
    const Type *type;
    const Initializer *initializer;
    const Expr *constant; // an enumerator's value, or that of a const variable if it is known
    const char *bytes;    // of a string literal
    Function *function;

    // Lowering's.
    IrVariable *variable;
    IrInstr *address; // in the function that owns the variable
};

// A scalar serves for every lane.
static inline uint64_t expr_lane(const Expr *constant, unsigned index)
{
    return constant->type->kind == TYPE_VECTOR ? constant->lanes[index] : constant->bits;
}

static inline uint64_t expr_part(const Expr *constant, unsigned index)
{
    return type_is_int128(constant->type) && index == 1 ? constant->high_bits
                                                        : expr_lane(constant, index);
}

static inline bool expr_chains_left(const Expr *expr)
{
    return expr->kind >= EXPR_CONVERT && expr->kind <= EXPR_COMMA;
}
