// Bit operations without bits: masks and shifts are floors of products by powers of two, and only
// the conjunction of two unknown bytes looks at each bit.
#include <math.h>

#include "compiler/fragment/integers.h"

enum {
    MASK_WIDTH = 23, // a lone column below 2^23 is masked as it is
};

// `mask` stands for its two's complement, so a negative one ends in an endless run of ones.
static Node *mask_by_constant(Graph *graph, Node *a, int32_t mask)
{
    Node *result = graph_constant(graph, 0);
    for (unsigned start = 0; start <= MASK_WIDTH; start++) {
        unsigned end = start;
        while (end <= MASK_WIDTH && (mask >> end & 1)) {
            end++;
        }
        if (end > start) {
            Node *field = whole_shift_right(graph, a, start);
            field = end > MASK_WIDTH ? field : whole_low_bits(graph, field, end - start);
            result = whole_add(graph, result, whole_shift_left(graph, field, start));
            start = end;
        }
    }
    return result;
}

static bool is_below_bits_of(const Node *a, const Node *b)
{
    return node_is_within(a, 0, ldexp(1, (int)b->low_zeros) - 1);
}

// NULL if that takes splitting them into bytes.
static Node *conjunction(Graph *graph, Node *a, Node *b)
{
    if (is_below_bits_of(a, b) || is_below_bits_of(b, a)) {
        return graph_constant(graph, 0);
    }
    if (node_is_constant(a) || node_is_constant(b)) {
        return node_is_constant(b) ? mask_by_constant(graph, a, (int32_t)b->low)
                                   : mask_by_constant(graph, b, (int32_t)a->low);
    }
    if (node_is_within(a, 0, 1) && node_is_within(b, 0, 1)) {
        return whole_multiply(graph, a, b);
    }
    if (node_is_within(a, 0, 255) && node_is_within(b, 0, 255)) {
        return whole_within(graph, graph_binary(graph, NODE_BYTE_AND, a, b), 0, 255);
    }
    return NULL;
}

// The least power of two above a number.
static double span_of(double number)
{
    int exponent = 0;
    frexp(MAX(number, 0), &exponent);
    return ldexp(1, exponent);
}

static Node *combine(Graph *graph, NodeOp op, Node *a, Node *b)
{
    Node *both = conjunction(graph, a, b);
    if (!both) {
        return NULL;
    }
    Node *result = both;
    if (op != NODE_AND) {
        Node *only_b = whole_subtract(graph, b, both);
        result = whole_add(graph, op == NODE_OR ? a : whole_subtract(graph, a, both), only_b);
    } else if (a->low >= 0 || b->low >= 0) {
        double most = MIN(a->low >= 0 ? a->high : INFINITY, b->low >= 0 ? b->high : INFINITY);
        return whole_within(graph, result, 0, most);
    }
    double lowest = MIN(a->low, b->low);
    double span = span_of(MAX(MAX(a->high, b->high), -lowest - 1));
    return whole_within(graph, result, lowest < 0 ? -span : 0, span - 1);
}

Integer integer_bitwise(Graph *graph, NodeOp and_or_xor, Integer a, Integer b)
{
    const double limit = ldexp(1, MASK_WIDTH);
    Node *x = integer_column(a);
    Node *y = integer_column(b);
    if (x && y && node_is_within(x, -limit, limit - 1) && node_is_within(y, -limit, limit - 1)) {
        Node *result = combine(graph, and_or_xor, x, y);
        if (result) {
            return integer_of(graph, a.size, result);
        }
    }
    a = integer_bytes(graph, a);
    b = integer_bytes(graph, b);
    for (unsigned k = 0; k < a.size; k++) {
        a.columns[k] = combine(graph, and_or_xor, a.columns[k], b.columns[k]);
    }
    return a;
}

static Node *shift_count(Graph *graph, Integer count)
{
    return whole_low_bits(graph, count.columns[0], 3 + floor_log2(count.size));
}

// 2^(sign * count)
static Node *power_of_two(Graph *graph, Node *count, int sign)
{
    Node *exponent = whole_multiply(graph, count, graph_constant(graph, sign));
    return whole_within(graph, graph_unary(graph, NODE_POWER_OF_TWO, exponent),
                        ldexp(1, (int)exponent->low), ldexp(1, (int)exponent->high));
}

// a / 2^count, rounded down.
static Node *shift_down(Graph *graph, Node *a, Node *count)
{
    if (node_is_constant(count)) {
        return whole_shift_right(graph, a, (unsigned)count->low);
    }
    Node *scaled = whole_multiply(graph, a, power_of_two(graph, count, -1));
    return whole_within(graph, graph_unary(graph, NODE_FLOOR, scaled), floor(scaled->low),
                        floor(scaled->high));
}

// Column k takes column k + direction * distance, or `fill` from beyond the ends.
static Integer move_columns(Graph *graph, Integer a, Node *distance, int direction, Node *fill)
{
    for (unsigned bit = 0; 1U << bit < a.size; bit++) {
        Node *digit = whole_low_bits(graph, whole_shift_right(graph, distance, bit), 1);
        Integer moved = a;
        for (unsigned k = 0; k < a.size; k++) {
            int from = (int)k + direction * (1 << bit);
            moved.columns[k] = from >= 0 && from < (int)a.size ? a.columns[from] : fill;
        }
        Node *is_set = whole_compare(graph, NODE_LESS, graph_constant(graph, 0), digit);
        a = integer_select(graph, is_set, moved, a);
    }
    return a;
}

Integer integer_shift_left(Graph *graph, Integer a, Integer count)
{
    Node *bits = shift_count(graph, count);
    Node *column = integer_column(a);
    if (column) {
        Node *product = whole_multiply(graph, column, power_of_two(graph, bits, 1));
        if (node_is_within(product, -WHOLE_LIMIT, WHOLE_LIMIT)) {
            return integer_of(graph, a.size, product);
        }
    }
    Node *factor = power_of_two(graph, whole_low_bits(graph, bits, 3), 1);
    a = move_columns(graph, integer_bytes(graph, a), whole_shift_right(graph, bits, 3), -1,
                     graph_constant(graph, 0));
    return integer_multiply(graph, a, integer_of(graph, a.size, factor));
}

Integer integer_shift_right(Graph *graph, Integer a, Integer count, bool is_signed)
{
    Node *bits = shift_count(graph, count);
    Node *whole = integer_whole(graph, a, is_signed);
    if (whole) {
        return integer_of(graph, a.size, shift_down(graph, whole, bits));
    }
    a = integer_bytes(graph, a);
    Node *fill = whole_multiply(graph, whole_shift_right(graph, a.columns[a.size - 1], 7),
                                graph_constant(graph, is_signed ? 255 : 0));
    a = move_columns(graph, a, whole_shift_right(graph, bits, 3), 1, fill);
    Node *few_bits = whole_low_bits(graph, bits, 3);
    for (unsigned k = 0; k < a.size && !node_is(few_bits, 0); k++) {
        Node *above = whole_shift_left(graph, k + 1 < a.size ? a.columns[k + 1] : fill, 8);
        Node *pair = whole_add(graph, above, a.columns[k]);
        a.columns[k] = whole_low_bits(graph, shift_down(graph, pair, few_bits), 8);
    }
    return a;
}

Integer integer_leading_zeros(Graph *graph, Integer a)
{
    a = integer_bytes(graph, a);
    Node *zero = graph_constant(graph, 0);
    Node *top = a.columns[0];
    Node *bits_above = graph_constant(graph, 8 * a.size);
    for (unsigned k = 1; k < a.size; k++) {
        Node *is_set = whole_compare(graph, NODE_LESS, zero, a.columns[k]);
        top = logic_select(graph, is_set, a.columns[k], top);
        bits_above =
            logic_select(graph, is_set, graph_constant(graph, 8 * (a.size - k)), bits_above);
    }
    Node *length = whole_within(graph, graph_unary(graph, NODE_BYTE_LENGTH, top), 0, 8);
    return integer_of(graph, a.size, whole_subtract(graph, bits_above, length));
}

// The ones of x number x - x / 2 - x / 4 - ..., each quotient rounded down.
Integer integer_population(Graph *graph, Integer a)
{
    a = integer_bytes(graph, a);
    Node *total = graph_constant(graph, 0);
    for (unsigned k = 0; k < a.size; k++) {
        Node *ones = a.columns[k];
        for (unsigned bit = 1; bit < 8; bit++) {
            ones = whole_subtract(graph, ones, whole_shift_right(graph, a.columns[k], bit));
        }
        total = whole_add(graph, total, whole_within(graph, ones, 0, 8));
    }
    return integer_of(graph, a.size, total);
}
