// Makes nodes and statements, sharing equal nodes and folding what their intervals decide.
#include "compiler/fragment/graph.h"

#include <math.h>
#include <string.h>

enum {
    NODE_LIMIT = 400000,
    DEEPEST_SUM = 6,
    ALL_ZEROS = 128, // the low zeros of 0
};

static const NodeType node_types[NODE_OP_COUNT] = {
#define NODE(enumerator, type, pattern) TYPE_##type,
#include "compiler/fragment/nodes.def"
#undef NODE
};

// What makes two nodes equal. It has no padding.
typedef struct NodeKey {
    double low;
    double high;
    uint32_t op_and_type;
    uint32_t index;
    uint32_t operands[NODE_OPERAND_LIMIT];
} NodeKey;

static Scope *create_scope(Graph *graph, Statement *owner)
{
    Scope *scope = ARENA_NEW(graph->arena, Scope);
    scope->owner = owner;
    scope->depth = owner ? owner->scope->depth + 1 : 0;
    scope->end = (Statement){.kind = STATEMENT_END, .scope = scope, .position = SIZE_MAX};
    return scope;
}

Graph *graph_create(Arena *arena)
{
    Graph *graph = ARENA_NEW(arena, Graph);
    graph->arena = arena;
    graph->body = graph->scope = create_scope(graph, NULL);
    return graph;
}

static Statement *add_statement(Graph *graph, StatementKind kind, Node *condition)
{
    Statement *statement = ARENA_NEW(graph->arena, Statement);
    *statement = (Statement){.kind = kind,
                             .scope = graph->scope,
                             .position = graph->scope->statements.count,
                             .condition = condition};
    ARRAY_PUSH(graph->arena, &graph->scope->statements, statement);
    return statement;
}

Statement *graph_add_if(Graph *graph, Node *condition)
{
    Statement *branch = add_statement(graph, STATEMENT_IF, condition);
    for (int arm = 0; arm < 2; arm++) {
        branch->inner[arm] = create_scope(graph, branch);
        ARRAY_PUSH(graph->arena, &branch->ways, &branch->inner[arm]->end);
    }
    return branch;
}

Statement *graph_add_loop(Graph *graph, uint64_t rounds)
{
    Statement *loop = add_statement(graph, STATEMENT_LOOP, NULL);
    loop->inner[0] = create_scope(graph, loop);
    loop->rounds = rounds;
    return loop;
}

void graph_add_exit(Graph *graph, Node *condition)
{
    Statement *exit = add_statement(graph, STATEMENT_EXIT, condition);
    ARRAY_PUSH(graph->arena, &graph->scope->owner->ways, exit);
}

static Node *add_node(Graph *graph, const Node *model)
{
    if (graph->nodes.count == NODE_LIMIT) {
        arena_fail(graph->arena, "the kernel is too long for a fragment shader");
    }
    Node *node = arena_copy(graph->arena, model, sizeof *model);
    node->id = (uint32_t)graph->nodes.count;
    ARRAY_PUSH(graph->arena, &graph->nodes, node);
    return node;
}

static Node *share(Graph *graph, Node model)
{
    NodeKey key = {model.low, model.high, model.op << 8 | model.type, model.index, {0}};
    model.home = graph->body;
    for (int i = 0; i < NODE_OPERAND_LIMIT && model.operands[i]; i++) {
        key.operands[i] = model.operands[i]->id;
        if (model.operands[i]->home->depth > model.home->depth) {
            model.home = model.operands[i]->home;
        }
    }
    Node *node = map_get(&graph->shared, &key, sizeof key);
    if (!node) {
        node = add_node(graph, &model);
        map_put(graph->arena, &graph->shared, &key, sizeof key, node);
    }
    return node;
}

static Node *add_variable(Graph *graph, Statement *owner, NodeType type, size_t source_count)
{
    Node model = {.op = NODE_VARIABLE,
                  .type = type,
                  .low = -INFINITY,
                  .high = INFINITY,
                  .home = owner->scope,
                  .owner = owner,
                  .sources = ARENA_ARRAY(graph->arena, Node *, source_count)};
    Node *variable = add_node(graph, &model);
    ARRAY_PUSH(graph->arena, &owner->variables, variable);
    return variable;
}

Node *graph_result(Graph *graph, Statement *statement, Node *const *sources)
{
    size_t count = statement->ways.count;
    Node *some = NULL;
    bool are_equal = true;
    for (size_t i = 0; i < count; i++) {
        are_equal &= !some || !sources[i] || sources[i] == some;
        some = sources[i] ? sources[i] : some;
    }
    bool is_in_both_arms = statement->kind == STATEMENT_IF && sources[0] == sources[1];
    if (!some || is_in_both_arms || (are_equal && node_is_constant(some))) {
        return some;
    }
    Node *result = add_variable(graph, statement, some->type, count);
    result->low = some->low;
    result->high = some->high;
    for (size_t i = 0; i < count; i++) {
        result->sources[i] = sources[i];
        result->low = MIN(result->low, (sources[i] ? sources[i] : some)->low);
        result->high = MAX(result->high, (sources[i] ? sources[i] : some)->high);
    }
    return result;
}

Node *graph_carried(Graph *graph, Statement *loop, NodeType type, Node *first)
{
    Node *variable = add_variable(graph, loop, type, 2);
    variable->is_carried = true;
    variable->home = loop->inner[0];
    variable->sources[0] = first;
    return variable;
}

Node *graph_constant(Graph *graph, double value)
{
    unsigned low_zeros = value == 0 ? ALL_ZEROS : 0;
    if (value != 0 && fabs(value) < 0x1p63 && value == floor(value)) {
        low_zeros = (unsigned)__builtin_ctzll((uint64_t)fabs(value));
    }
    return share(graph,
                 (Node){.op = NODE_CONSTANT, .low = value, .high = value, .low_zeros = low_zeros});
}

Node *graph_truth(Graph *graph, bool value)
{
    return share(graph,
                 (Node){.op = NODE_CONSTANT, .type = TYPE_BOOL, .low = value, .high = value});
}

Node *graph_node(Graph *graph, NodeOp op, uint32_t index, Node *const operands[NODE_OPERAND_LIMIT])
{
    Node model = {
        .op = op, .type = node_types[op], .index = index, .low = -INFINITY, .high = INFINITY};
    memcpy(model.operands, operands, sizeof model.operands);
    return share(graph, model);
}

Node *graph_leaf(Graph *graph, NodeOp op, uint32_t index)
{
    return graph_node(graph, op, index, (Node *[NODE_OPERAND_LIMIT]){NULL});
}

Node *graph_unary(Graph *graph, NodeOp op, Node *a)
{
    return graph_binary(graph, op, a, NULL);
}

Node *graph_binary(Graph *graph, NodeOp op, Node *a, Node *b)
{
    return graph_node(graph, op, 0, (Node *[NODE_OPERAND_LIMIT]){a, b});
}

Node *logic_not(Graph *graph, Node *a)
{
    if (node_is_constant(a)) {
        return graph_truth(graph, a->low == 0);
    }
    return a->op == NODE_NOT ? a->operands[0] : graph_unary(graph, NODE_NOT, a);
}

Node *logic_binary(Graph *graph, NodeOp op, Node *a, Node *b)
{
    if (node_is_constant(a) && !node_is_constant(b)) {
        return logic_binary(graph, op, b, a);
    }
    if (!node_is_constant(b)) {
        return graph_binary(graph, op, a, b);
    }
    if (op == NODE_XOR) {
        return b->low != 0 ? logic_not(graph, a) : a;
    }
    return (b->low != 0) == (op == NODE_OR) ? b : a;
}

Node *logic_select(Graph *graph, Node *condition, Node *a, Node *b)
{
    if (node_is_constant(condition)) {
        return condition->low != 0 ? a : b;
    }
    if (!a || !b || a == b) {
        return a ? a : b;
    }
    if (a->type == TYPE_BOOL && node_is_constant(a) && node_is_constant(b)) {
        return a->low != 0 ? condition : logic_not(graph, condition);
    }
    return share(graph, (Node){.op = NODE_SELECT,
                               .type = a->type,
                               .operands = {condition, a, b},
                               .low = MIN(a->low, b->low),
                               .high = MAX(a->high, b->high),
                               .low_zeros = MIN(a->low_zeros, b->low_zeros)});
}

// Adding zero turns an interval's -0 into 0, so that equal nodes have equal keys.
static Node *whole_node(Graph *graph, NodeOp op, Node *a, Node *b, double low, double high,
                        unsigned low_zeros)
{
    if (low == high) {
        return graph_constant(graph, low + 0.0);
    }
    return share(graph, (Node){.op = op,
                               .operands = {a, b},
                               .low = low + 0.0,
                               .high = high + 0.0,
                               .low_zeros = MIN(low_zeros, ALL_ZEROS)});
}

Node *whole_within(Graph *graph, Node *a, double low, double high)
{
    low = MAX(low, a->low);
    high = MIN(high, a->high);
    if (low > high || (low == a->low && high == a->high)) {
        return a; // an empty interval comes of code that never runs
    }
    Node *original = node_behind_alias(a);
    return whole_node(graph, NODE_ALIAS, original, NULL, low, high, a->low_zeros);
}

// The least and the greatest that any of a sum's terms can add up to.
static void bound_partial_sums(Node *node, double sign, unsigned depth, double bounds[2])
{
    const Node *sum = node_behind_alias(node);
    if (sum->op != NODE_ADD && sum->op != NODE_SUBTRACT) {
        bounds[0] += MIN(MIN(sign * node->low, sign * node->high), 0);
        bounds[1] += MAX(MAX(sign * node->low, sign * node->high), 0);
    } else if (depth == DEEPEST_SUM) {
        bounds[1] = INFINITY;
    } else {
        bound_partial_sums(sum->operands[0], sign, depth + 1, bounds);
        bound_partial_sums(sum->operands[1], sum->op == NODE_ADD ? sign : -sign, depth + 1, bounds);
    }
}

static Node *seal_sum(Graph *graph, Node *a)
{
    NodeOp op = node_behind_alias(a)->op;
    if (op != NODE_ADD && op != NODE_SUBTRACT) {
        return a;
    }
    return whole_node(graph, NODE_MULTIPLY, a, graph_leaf(graph, NODE_HIDDEN_ONE, 0), a->low,
                      a->high, a->low_zeros);
}

// Drivers add terms in any order, so where another order could round, the operands are sealed.
static Node *sum_of(Graph *graph, NodeOp op, Node *a, Node *b, double low, double high)
{
    double bounds[2] = {0};
    bound_partial_sums(a, 1, 0, bounds);
    bound_partial_sums(b, op == NODE_ADD ? 1 : -1, 0, bounds);
    if (bounds[0] < -WHOLE_LIMIT || bounds[1] > WHOLE_LIMIT) {
        a = seal_sum(graph, a);
        b = seal_sum(graph, b);
    }
    return whole_node(graph, op, a, b, low, high, MIN(a->low_zeros, b->low_zeros));
}

Node *whole_add(Graph *graph, Node *a, Node *b)
{
    if (node_is(a, 0) || node_is(b, 0)) {
        return node_is(a, 0) ? b : a;
    }
    // An address is often put together from the very quotient and remainder that gave the ids.
    for (int side = 0; side < 2; side++) {
        const Node *difference = node_behind_alias(side ? a : b);
        if (difference->op == NODE_SUBTRACT &&
            node_behind_alias(difference->operands[1]) == node_behind_alias(side ? b : a)) {
            return whole_within(graph, difference->operands[0], a->low + b->low, a->high + b->high);
        }
    }
    return sum_of(graph, NODE_ADD, a, b, a->low + b->low, a->high + b->high);
}

Node *whole_subtract(Graph *graph, Node *a, Node *b)
{
    if (a == b || node_is(b, 0)) {
        return a == b ? graph_constant(graph, 0) : a;
    }
    return sum_of(graph, NODE_SUBTRACT, a, b, a->low - b->high, a->high - b->low);
}

Node *whole_multiply(Graph *graph, Node *a, Node *b)
{
    if (node_is_constant(a) && !node_is_constant(b)) {
        return whole_multiply(graph, b, a);
    }
    if (node_is(b, 0) || node_is(b, 1)) {
        return node_is(b, 0) ? b : a;
    }
    const double corners[] = {a->low * b->low, a->low * b->high, a->high * b->low,
                              a->high * b->high};
    double low = MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3]));
    double high = MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3]));
    return whole_node(graph, NODE_MULTIPLY, a, b, low, high, a->low_zeros + b->low_zeros);
}

// a * 2^exponent, as one product even if `a` is already a product by a constant.
static Node *scale(Graph *graph, Node *a, int exponent)
{
    double factor = ldexp(1, exponent);
    double low = a->low * factor;
    double high = a->high * factor;
    unsigned low_zeros = (unsigned)MAX((int)a->low_zeros + exponent, 0);
    const Node *product = node_behind_alias(a);
    if (product->op == NODE_MULTIPLY && node_is_constant(product->operands[1])) {
        factor *= product->operands[1]->low;
        a = product->operands[0];
    }
    if (factor == 1) {
        return whole_within(graph, a, low, high);
    }
    return whole_node(graph, NODE_MULTIPLY, a, graph_constant(graph, factor), low, high, low_zeros);
}

Node *whole_shift_left(Graph *graph, Node *a, unsigned count)
{
    return count == 0 ? a : scale(graph, a, (int)count);
}

Node *whole_shift_right(Graph *graph, Node *a, unsigned count)
{
    if (count == 0) {
        return a;
    }
    Node *scaled = scale(graph, a, -(int)count);
    if (a->low_zeros >= count) {
        return whole_within(graph, scaled, ceil(scaled->low), floor(scaled->high));
    }
    return whole_node(graph, NODE_FLOOR, scaled, NULL, floor(scaled->low), floor(scaled->high), 0);
}

Node *whole_low_bits(Graph *graph, Node *a, unsigned count)
{
    if (a->low_zeros >= count) {
        return graph_constant(graph, 0);
    }
    Node *rest = whole_shift_left(graph, whole_shift_right(graph, a, count), count);
    return whole_within(graph, whole_subtract(graph, a, rest), 0, ldexp(1, (int)count) - 1);
}

Node *whole_extreme(Graph *graph, NodeOp min_or_max, Node *a, Node *b)
{
    bool is_minimum = min_or_max == NODE_MIN;
    if (a->high <= b->low || b->high <= a->low) {
        return (a->high <= b->low) == is_minimum ? a : b;
    }
    double low = is_minimum ? MIN(a->low, b->low) : MAX(a->low, b->low);
    double high = is_minimum ? MIN(a->high, b->high) : MAX(a->high, b->high);
    return whole_node(graph, min_or_max, a, b, low, high, MIN(a->low_zeros, b->low_zeros));
}

Node *whole_compare(Graph *graph, NodeOp op, Node *a, Node *b)
{
    bool may_be_less = a != b && a->low < b->high;
    bool may_be_greater = a != b && a->high > b->low;
    bool may_be_equal = a->low <= b->high && b->low <= a->high;
    bool if_less = op != NODE_EQUAL;
    bool if_equal = op == NODE_EQUAL || op == NODE_LESS_OR_EQUAL;
    bool if_greater = op == NODE_NOT_EQUAL;
    bool may_hold =
        (may_be_less && if_less) || (may_be_equal && if_equal) || (may_be_greater && if_greater);
    bool may_fail =
        (may_be_less && !if_less) || (may_be_equal && !if_equal) || (may_be_greater && !if_greater);
    return may_hold && may_fail ? graph_binary(graph, op, a, b) : graph_truth(graph, may_hold);
}
