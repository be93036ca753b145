// Float ops. GLSL ES 1.00 has no `precise`, so a result that feeds more arithmetic first meets a
// number that the driver cannot see: a zero between products, and a one elsewhere. Nothing then
// cancels, regroups or fuses across it. That holds under relaxed maths too, as built-ins rely on
// it.
#include <math.h>
#include <string.h>

#include "compiler/fragment/translator.h"

ShaderValue real_computed(Graph *graph, Node *number)
{
    return (ShaderValue){REAL_PART_COUNT, {number, graph_truth(graph, false), number}};
}

ShaderValue real_copied(Graph *graph, Node *number, Integer bytes)
{
    ShaderValue real = {REAL_PART_COUNT, {number, graph_truth(graph, true)}};
    memcpy(&real.columns[REAL_BYTES], integer_bytes(graph, bytes).columns, 4 * sizeof(Node *));
    if (!number) {
        real.columns[REAL_NUMBER] = graph_node(graph, NODE_DECODE, 0, &real.columns[REAL_BYTES]);
    }
    return real;
}

ShaderValue real_constant(Graph *graph, uint32_t bits)
{
    double number = ir_float_value(IR_F32, bits);
    if (bits == 0 || isnormal((float)number)) {
        return real_computed(graph, graph_constant(graph, number));
    }
    // The others have no literal that a compiler can be trusted with.
    Node *node = NULL;
    if (isinf(number)) {
        node = graph_leaf(graph, NODE_HIDDEN_INFINITY, 0);
        node = number < 0 ? graph_unary(graph, NODE_NEGATE, node) : node;
    } else if (isnan(number)) {
        node = graph_leaf(graph, NODE_HIDDEN_NAN, 0);
    } else {
        node = signbit(number)
                   ? graph_leaf(graph, NODE_UNIFORM, uniform_code(UNIFORM_MINUS_ZERO, 0))
                   : graph_constant(graph, 0);
    }
    return real_copied(graph, node, integer_constant(graph, 4, bits));
}

Integer real_bytes(Graph *graph, ShaderValue real)
{
    Node *computed = real.columns[REAL_COMPUTED];
    Integer bytes = {.size = 4};
    if (computed && node_is_constant(computed)) {
        uint64_t bits = ir_float_bits(IR_F32, computed->low);
        bytes = integer_bytes(graph, integer_constant(graph, 4, bits));
    } else if (computed) {
        bytes = integer_of_vector(graph, graph_unary(graph, NODE_ENCODE, computed));
    }
    for (unsigned k = 0; k < 4; k++) {
        Node *copied = real.columns[REAL_BYTES + k];
        copied = copied ? whole_within(graph, copied, 0, 255) : NULL;
        bytes.columns[k] =
            logic_select(graph, real.columns[REAL_IS_COPY], copied, bytes.columns[k]);
    }
    return bytes;
}

static Node *number_of(Translator *translator, const IrInstr *value)
{
    return nodes_of(translator, value).columns[REAL_NUMBER];
}

static NodeOp op_within_signs(const Node *node)
{
    while (node->op == NODE_NEGATE) {
        node = node->operands[0];
    }
    return node->op;
}

// A driver also takes x - x and x * 0 for 0, x + 0 for x, 0 < |x| for x != 0, and a choice by a
// test for a minimum. Infinities, -0 and NaN make those wrong.
static Node *hide(Graph *graph, const IrInstr *user, uint32_t index, Node *number)
{
    Node *zero = graph_leaf(graph, NODE_HIDDEN_ZERO, 0);
    Node *one = graph_leaf(graph, NODE_HIDDEN_ONE, 0);
    if (node_is_constant(number)) {
        return node_is(number, 0) ? zero : number;
    }
    IrOp op = user->op;
    NodeOp source = op_within_signs(number);
    bool is_factor = op == IR_FMUL || op == IR_FDIV || (op == IR_FMAD && index < 2);
    bool is_product = source == NODE_MULTIPLY || source == NODE_DIVIDE;
    if (is_product && is_factor) {
        number = graph_binary(graph, NODE_SUBTRACT, number, zero);
    } else if (is_product || source == NODE_ADD || source == NODE_SUBTRACT || op == IR_FLT ||
               op == IR_FLE) {
        number = graph_binary(graph, NODE_MULTIPLY, number, one);
    }
    bool cancels =
        (op == IR_FSUB || op == IR_FDIV) && index == 1 && user->operands[0] == user->operands[1];
    return cancels ? graph_binary(graph, NODE_MULTIPLY, number, one) : number;
}

static Node *is_number(Graph *graph, Node *a)
{
    if (node_is_constant(a)) {
        return graph_truth(graph, true);
    }
    return graph_binary(graph, NODE_LESS_OR_EQUAL, graph_unary(graph, NODE_ABS, a),
                        graph_leaf(graph, NODE_HIDDEN_INFINITY, 0));
}

static Node *is_below(Graph *graph, Node *a, double limit)
{
    return graph_binary(graph, NODE_LESS, a, graph_constant(graph, limit));
}

// GPUs multiply by a reciprocal, which is flushed to zero for the largest divisors.
static Node *divide(Graph *graph, Node *a, Node *b)
{
    if (node_is_constant(b) && fabs(b->low) < 0x1p100) {
        return graph_binary(graph, NODE_DIVIDE, a, b);
    }
    Node *scale = logic_select(graph, is_below(graph, graph_unary(graph, NODE_ABS, b), 0x1p100),
                               graph_constant(graph, 1), graph_constant(graph, 0.25));
    Node *quotient =
        graph_binary(graph, NODE_DIVIDE, a, graph_binary(graph, NODE_MULTIPLY, b, scale));
    return graph_binary(graph, NODE_MULTIPLY, quotient, scale);
}

static Node *truncate_number(Graph *graph, Node *a)
{
    return logic_select(graph, is_below(graph, a, 0), graph_unary(graph, NODE_CEIL, a),
                        graph_unary(graph, NODE_FLOOR, a));
}

static Node *round_to_even(Graph *graph, Node *a)
{
    Node *half = graph_constant(graph, 0.5);
    Node *below = graph_unary(graph, NODE_FLOOR, a);
    Node *excess = graph_binary(graph, NODE_SUBTRACT, a, below);
    Node *halved = graph_binary(graph, NODE_MULTIPLY, below, half);
    Node *is_odd = graph_binary(graph, NODE_LESS, graph_unary(graph, NODE_FLOOR, halved), halved);
    Node *is_tie = graph_binary(graph, NODE_EQUAL, excess, half);
    Node *goes_up =
        logic_select(graph, is_tie, is_odd, graph_binary(graph, NODE_LESS, half, excess));
    return logic_select(graph, goes_up, graph_unary(graph, NODE_CEIL, a), below);
}

static ShaderValue choose_extreme(Translator *translator, const IrInstr *instr, Node *a, Node *b)
{
    Graph *graph = translator->graph;
    Node *is_better = instr->op == IR_FMIN ? graph_binary(graph, NODE_LESS, b, a)
                                           : graph_binary(graph, NODE_LESS, a, b);
    Node *takes_b = logic_binary(graph, NODE_OR, is_better, logic_not(graph, is_number(graph, a)));
    return real_computed(graph, logic_select(graph, takes_b, b, a));
}

// The result is hidden, or a driver would merge two tests, such as a < b || b < a into a != b.
static Node *compare(Graph *graph, IrOp op, Node *a, Node *b)
{
    if (a == b && op != IR_FLT) {
        return op == IR_FNE ? logic_not(graph, is_number(graph, a)) : is_number(graph, a);
    }
    NodeOp test = op == IR_FEQ   ? NODE_EQUAL
                  : op == IR_FNE ? NODE_NOT_EQUAL
                  : op == IR_FLT ? NODE_LESS
                                 : NODE_LESS_OR_EQUAL;
    return graph_unary(graph, NODE_HIDDEN_TEST, graph_binary(graph, test, a, b));
}

static Node *compute(const Translator *translator, const IrInstr *instr, Node *const numbers[3])
{
    static const NodeOp direct[IR_OP_COUNT] = {
        [IR_FADD] = NODE_ADD,      [IR_FSUB] = NODE_SUBTRACT,   [IR_FMUL] = NODE_MULTIPLY,
        [IR_FSQRT] = NODE_SQRT,    [IR_FNEG] = NODE_NEGATE,     [IR_FABS] = NODE_ABS,
        [IR_FLOOR] = NODE_FLOOR,   [IR_CEIL] = NODE_CEIL,       [IR_GPU_EXP2] = NODE_EXP2,
        [IR_GPU_LOG2] = NODE_LOG2, [IR_GPU_RSQRT] = NODE_RSQRT, [IR_GPU_SIN] = NODE_SIN,
        [IR_GPU_COS] = NODE_COS,
    };
    Graph *graph = translator->graph;
    Node *a = numbers[0];
    Node *b = numbers[1];
    switch (instr->op) {
    case IR_FMAD:
        return graph_binary(graph, NODE_ADD, graph_binary(graph, NODE_MULTIPLY, a, b), numbers[2]);
    case IR_FDIV:
        return divide(graph, a, b);
    case IR_FTRUNC:
        return truncate_number(graph, a);
    case IR_RINT:
        return round_to_even(graph, a);
    default:
        if (direct[instr->op] == NODE_CONSTANT) {
            fragment_refuse(graph->arena, translator->kernel, instr,
                            "a fragment shader has no such operation");
        }
        return graph_binary(graph, direct[instr->op], a, instr->operand_count > 1 ? b : NULL);
    }
}

ShaderValue translate_float_op(Translator *translator, const IrInstr *instr)
{
    Graph *graph = translator->graph;
    Node *numbers[3];
    for (uint32_t i = 0; i < COUNT_OF(numbers); i++) {
        const IrInstr *operand = instr->operands[MIN(i, instr->operand_count - 1)];
        numbers[i] = hide(graph, instr, i, number_of(translator, operand));
    }
    switch (instr->op) {
    case IR_BITCAST:
        return real_bytes(graph, nodes_of(translator, instr->operands[0]));
    case IR_FLOAT_TO_SINT:
    case IR_FLOAT_TO_UINT: {
        Node *whole = logic_select(graph, is_number(graph, numbers[0]),
                                   truncate_number(graph, numbers[0]), graph_constant(graph, 0));
        return integer_from_float(graph, whole, ir_type_bits(instr->type) / 8,
                                  instr->op == IR_FLOAT_TO_SINT);
    }
    case IR_FMIN:
    case IR_FMAX:
        return choose_extreme(translator, instr, numbers[0], numbers[1]);
    default:
        if (instr->type == IR_BOOL) {
            return (ShaderValue){1, {compare(graph, instr->op, numbers[0], numbers[1])}};
        }
        return real_computed(graph, compute(translator, instr, numbers));
    }
}
