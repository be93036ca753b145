// A fragment shader before it is text: floats and bools, and nothing else.
//
// Nodes are pure and shared, and belong to no block until they are scheduled. A translator may
// therefore make every form that a value might be wanted in; only what an output needs is printed.
// A node that stands for an integer knows its interval, and the whole_ functions fold by that.
#pragma once

#include "support/array.h"
#include "support/map.h"

// Floats hold every integer up to this size.
#define WHOLE_LIMIT 0x1p24

typedef enum NodeOp {
#define NODE(enumerator, type, pattern) NODE_##enumerator,
#include "compiler/fragment/nodes.def"
#undef NODE
    NODE_OP_COUNT,
} NodeOp;

typedef enum NodeType {
    TYPE_FLOAT,
    TYPE_BOOL,
    TYPE_VEC4,
} NodeType;

enum {
    NODE_OPERAND_LIMIT = 4,
};

typedef struct Node Node;
typedef struct Scope Scope;
typedef struct Statement Statement;
typedef ARRAY(Node *) NodeList;

struct Node {
    NodeOp op;
    NodeType type;
    uint32_t id; // greater than its operands'
    uint32_t index;
    Node *operands[NODE_OPERAND_LIMIT];
    double low; // a constant's value
    double high;
    unsigned low_zeros;
    const Scope *home; // the outermost scope that has all its operands

    // Of a variable: one source for each of its statement's ways, and whether it is loop-carried.
    Statement *owner;
    Node **sources;
    bool is_carried;

    // Set by graph_schedule.
    Statement *before; // where it is computed; NULL if nothing needs it
    bool decides_loops;
};

typedef enum StatementKind {
    STATEMENT_IF,
    STATEMENT_LOOP,
    STATEMENT_EXIT,
    STATEMENT_END,
} StatementKind;

struct Statement {
    StatementKind kind;
    Scope *scope;
    size_t position; // in the scope
    Node *condition;
    Scope *inner[2];         // the arms of an `if`, or a loop's body
    ARRAY(Statement *) ways; // by which results leave: the arms' ends, or the loop's exits
    NodeList variables;
    uint64_t rounds; // the most that a loop begins

    // Set by graph_schedule.
    NodeList nodes; // to compute just before it, the last first
    bool is_live;
    bool decides_loops;
};

struct Scope {
    Statement *owner; // NULL for the shader's body
    unsigned depth;
    ARRAY(Statement *) statements;
    Statement end;
};

typedef struct Graph {
    Arena *arena;
    Scope *body;
    Scope *scope; // that statements are added to
    NodeList nodes;
    Map shared;
} Graph;

Graph *graph_create(Arena *arena);

// Statements

Statement *graph_add_if(Graph *graph, Node *condition);
Statement *graph_add_loop(Graph *graph, uint64_t rounds);
void graph_add_exit(Graph *graph, Node *condition);

// What a statement gives, from one source for each way. A NULL source may be anything.
Node *graph_result(Graph *graph, Statement *statement, Node *const *sources);
// Set sources[1], which may stay NULL, once the body has made it.
Node *graph_carried(Graph *graph, Statement *loop, NodeType type, Node *first);

// Places every node that the outputs need, as late as possible but outside as many loops.
void graph_schedule(Graph *graph, Node *const *outputs, size_t count);

// Nodes, as they are

Node *graph_constant(Graph *graph, double value);
Node *graph_truth(Graph *graph, bool value);
Node *graph_node(Graph *graph, NodeOp op, uint32_t index, Node *const operands[NODE_OPERAND_LIMIT]);
Node *graph_leaf(Graph *graph, NodeOp op, uint32_t index);
Node *graph_unary(Graph *graph, NodeOp op, Node *a);
Node *graph_binary(Graph *graph, NodeOp op, Node *a, Node *b);

static inline bool node_is_constant(const Node *node)
{
    return node->op == NODE_CONSTANT;
}

static inline Node *node_behind_alias(Node *node)
{
    return node->op == NODE_ALIAS ? node->operands[0] : node;
}

static inline bool node_is(const Node *node, double value)
{
    return node_is_constant(node) && node->low == value;
}

static inline bool node_is_within(const Node *node, double low, double high)
{
    return node->low >= low && node->high <= high;
}

// Logic, folded. A NULL choice may be anything.

Node *logic_not(Graph *graph, Node *a);
Node *logic_binary(Graph *graph, NodeOp op, Node *a, Node *b);
Node *logic_select(Graph *graph, Node *condition, Node *a, Node *b);

// Integers in one float. A result is exact if its true value is within WHOLE_LIMIT.

// The same number, where it is known to lie in this interval.
Node *whole_within(Graph *graph, Node *a, double low, double high);
Node *whole_add(Graph *graph, Node *a, Node *b);
Node *whole_subtract(Graph *graph, Node *a, Node *b);
Node *whole_multiply(Graph *graph, Node *a, Node *b);
Node *whole_shift_left(Graph *graph, Node *a, unsigned count);
Node *whole_shift_right(Graph *graph, Node *a, unsigned count); // rounding down
Node *whole_low_bits(Graph *graph, Node *a, unsigned count);
Node *whole_extreme(Graph *graph, NodeOp min_or_max, Node *a, Node *b);
Node *whole_compare(Graph *graph, NodeOp op, Node *a, Node *b);
