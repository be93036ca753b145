// The forms of an integer, and sums, products and comparisons by columns.
#include "compiler/fragment/integers.h"

#include <math.h>

static double magnitude(const Node *node)
{
    return MAX(-node->low, node->high);
}

// All columns but the first leave room for a carry.
static bool columns_fit(Integer a)
{
    for (unsigned k = 0; k < a.size; k++) {
        if (magnitude(a.columns[k]) > (k == 0 ? WHOLE_LIMIT : WHOLE_LIMIT / 2)) {
            return false;
        }
    }
    return true;
}

Integer integer_of(Graph *graph, unsigned size, Node *whole)
{
    Integer a = {size, {whole}};
    for (unsigned k = 1; k < size; k++) {
        a.columns[k] = graph_constant(graph, 0);
    }
    return a;
}

Integer integer_constant(Graph *graph, unsigned size, uint64_t bits)
{
    unsigned spare = 64 - 8 * size;
    int64_t value = size < 4 ? (int64_t)bits : (int64_t)(bits << spare) >> spare;
    if (fabs((double)value) <= WHOLE_LIMIT) {
        return integer_of(graph, size, graph_constant(graph, (double)value));
    }
    Integer a = {.size = size};
    for (unsigned k = 0; k < size; k++) {
        a.columns[k] = graph_constant(graph, (double)(bits >> 8 * k & 255));
    }
    return a;
}

Integer integer_of_vector(Graph *graph, Node *bytes)
{
    Integer a = {.size = 4};
    for (uint32_t k = 0; k < a.size; k++) {
        Node *byte = graph_node(graph, NODE_COMPONENT, k, (Node *[NODE_OPERAND_LIMIT]){bytes});
        a.columns[k] = whole_within(graph, byte, 0, 255);
    }
    return a;
}

Integer integer_bytes(Graph *graph, Integer a)
{
    Node *carry = graph_constant(graph, 0);
    for (unsigned k = 0; k < a.size; k++) {
        Node *total = whole_add(graph, a.columns[k], carry);
        a.columns[k] = whole_low_bits(graph, total, 8);
        carry = whole_shift_right(graph, total, 8);
    }
    return a;
}

Node *integer_column(Integer a)
{
    for (unsigned k = 1; k < a.size; k++) {
        if (!node_is(a.columns[k], 0)) {
            return NULL;
        }
    }
    return a.columns[0];
}

// The only column, if it is the value itself and not just congruent to it.
static Node *plain_value(Integer a, bool is_signed)
{
    Node *column = integer_column(a);
    double span = ldexp(1, 8 * (int)a.size);
    double low = is_signed ? -span / 2 : 0;
    return column && node_is_within(column, low, low + span - 1) ? column : NULL;
}

static Node *top_bit(Graph *graph, Integer bytes)
{
    return whole_shift_right(graph, bytes.columns[bytes.size - 1], 7);
}

// Bytes, but for a top one from -128 to 127 if the integer is signed.
static Integer digits_of(Graph *graph, Integer a, bool is_signed)
{
    a = integer_bytes(graph, a);
    if (is_signed) {
        Node **top = &a.columns[a.size - 1];
        Node *digit = whole_subtract(graph, *top, whole_shift_left(graph, top_bit(graph, a), 8));
        *top = whole_within(graph, digit, -128, 127);
    }
    return a;
}

// Exact if the sum is within WHOLE_LIMIT, and of the right sign in any case.
static Node *sum_of_digits(Graph *graph, Integer digits, unsigned count)
{
    Node *sum = digits.columns[count - 1];
    for (unsigned k = count - 1; k-- > 0;) {
        sum = whole_add(graph, whole_shift_left(graph, sum, 8), digits.columns[k]);
    }
    return sum;
}

Node *integer_whole(Graph *graph, Integer a, bool is_signed)
{
    Node *plain = plain_value(a, is_signed);
    if (plain) {
        return plain;
    }
    if (a.size < 4 && !is_signed && integer_column(a)) {
        return whole_low_bits(graph, a.columns[0], 8 * a.size);
    }
    Node *sum = sum_of_digits(graph, digits_of(graph, a, is_signed), a.size);
    return magnitude(sum) <= WHOLE_LIMIT ? sum : NULL;
}

Node *integer_narrow(Graph *graph, Integer a, double low, double high)
{
    Node *value = plain_value(a, true);
    if (!value) {
        // The bytes above those that the interval needs only repeat the sign.
        double needed = low < 0 ? 2 * MAX(-low, high + 1) : high + 1;
        while (a.size > 1 && needed <= ldexp(1, 8 * (int)a.size - 8)) {
            a.size--;
        }
        value = sum_of_digits(graph, digits_of(graph, a, low < 0), a.size);
    }
    return whole_within(graph, value, low, high);
}

Integer integer_resize(Graph *graph, Integer a, unsigned size, bool is_signed)
{
    if (size <= a.size) {
        a.size = size;
        return a;
    }
    Node *whole = integer_whole(graph, a, is_signed);
    if (whole) {
        return integer_of(graph, size, whole);
    }
    a = integer_bytes(graph, a);
    Node *fill = graph_constant(graph, is_signed ? 255 : 0);
    fill = whole_multiply(graph, top_bit(graph, a), fill);
    while (a.size < size) {
        a.columns[a.size++] = fill;
    }
    return a;
}

Integer integer_select(Graph *graph, Node *condition, Integer a, Integer b)
{
    for (unsigned k = 0; k < a.size; k++) {
        a.columns[k] = logic_select(graph, condition, a.columns[k], b.columns[k]);
    }
    return a;
}

typedef Node *WholeOp(Graph *graph, Node *a, Node *b);

static Integer by_columns(Graph *graph, WholeOp *op, Integer a, Integer b)
{
    Integer result = {.size = a.size};
    for (unsigned k = 0; k < a.size; k++) {
        result.columns[k] = op(graph, a.columns[k], b.columns[k]);
    }
    if (columns_fit(result)) {
        return result;
    }
    return by_columns(graph, op, integer_bytes(graph, a), integer_bytes(graph, b));
}

Integer integer_add(Graph *graph, Integer a, Integer b)
{
    return by_columns(graph, whole_add, a, b);
}

Integer integer_subtract(Graph *graph, Integer a, Integer b)
{
    return by_columns(graph, whole_subtract, a, b);
}

// False if some product or partial sum may be inexact.
static bool long_multiply(Graph *graph, Integer a, Integer b, Integer *product)
{
    *product = integer_of(graph, a.size, graph_constant(graph, 0));
    for (unsigned i = 0; i < a.size; i++) {
        for (unsigned k = i; k < a.size; k++) {
            Node *term = whole_multiply(graph, a.columns[i], b.columns[k - i]);
            product->columns[k] = whole_add(graph, product->columns[k], term);
            if (magnitude(term) > WHOLE_LIMIT || !columns_fit(*product)) {
                return false;
            }
        }
    }
    return true;
}

Integer integer_multiply(Graph *graph, Integer a, Integer b)
{
    Integer product;
    if (!long_multiply(graph, a, b, &product) &&
        !long_multiply(graph, integer_bytes(graph, a), b, &product) &&
        !long_multiply(graph, a, integer_bytes(graph, b), &product)) {
        long_multiply(graph, integer_bytes(graph, a), integer_bytes(graph, b), &product);
    }
    return product;
}

Integer integer_multiply_high(Graph *graph, Integer a, Integer b, bool is_signed)
{
    unsigned size = a.size;
    a = integer_resize(graph, a, 2 * size, is_signed);
    b = integer_resize(graph, b, 2 * size, is_signed);
    Integer product = integer_bytes(graph, integer_multiply(graph, a, b));
    Integer high = {.size = size};
    for (unsigned k = 0; k < size; k++) {
        high.columns[k] = product.columns[size + k];
    }
    return high;
}

Node *integer_compare(Graph *graph, NodeOp op, Integer a, Integer b, bool is_signed)
{
    if (op == NODE_EQUAL || op == NODE_NOT_EQUAL) {
        is_signed = plain_value(a, true) && plain_value(b, true);
    }
    Node *x = integer_whole(graph, a, is_signed);
    Node *y = integer_whole(graph, b, is_signed);
    if (x && y) {
        return whole_compare(graph, op, x, y);
    }
    // A bounds check, `(uint)x < size`.
    Node *signed_x = plain_value(a, true);
    if (!is_signed && signed_x && y && a.size >= 4 && op != NODE_NOT_EQUAL) {
        Node *zero = graph_constant(graph, 0);
        return logic_binary(graph, NODE_AND,
                            whole_compare(graph, NODE_LESS_OR_EQUAL, zero, signed_x),
                            whole_compare(graph, op, signed_x, y));
    }
    Integer difference = by_columns(graph, whole_subtract, digits_of(graph, a, is_signed),
                                    digits_of(graph, b, is_signed));
    return whole_compare(graph, op, sum_of_digits(graph, difference, a.size),
                         graph_constant(graph, 0));
}

Integer integer_extreme(Graph *graph, NodeOp min_or_max, Integer a, Integer b, bool is_signed)
{
    Node *x = integer_whole(graph, a, is_signed);
    Node *y = integer_whole(graph, b, is_signed);
    if (x && y) {
        return integer_of(graph, a.size, whole_extreme(graph, min_or_max, x, y));
    }
    Node *is_less = integer_compare(graph, NODE_LESS, a, b, is_signed);
    a = integer_bytes(graph, a);
    b = integer_bytes(graph, b);
    return min_or_max == NODE_MIN ? integer_select(graph, is_less, a, b)
                                  : integer_select(graph, is_less, b, a);
}

// Division

static Node *is_negative(Graph *graph, Integer a)
{
    return integer_compare(graph, NODE_LESS, a, integer_constant(graph, a.size, 0), true);
}

static Integer negate_if(Graph *graph, Node *condition, Integer a)
{
    Integer negated = integer_subtract(graph, integer_constant(graph, a.size, 0), a);
    return integer_select(graph, condition, negated, a);
}

static Integer absolute(Graph *graph, Integer a)
{
    Node *whole = integer_whole(graph, a, true);
    if (!whole || whole->low >= 0) {
        return negate_if(graph, is_negative(graph, a), a);
    }
    Node *size = graph_unary(graph, NODE_ABS, whole);
    return integer_of(graph, a.size, whole_within(graph, size, 0, magnitude(whole)));
}

// The unsigned value, within a few ULP.
static Node *approximate(Graph *graph, Integer a)
{
    Node *whole = integer_whole(graph, a, false);
    return whole ? whole : sum_of_digits(graph, integer_bytes(graph, a), a.size);
}

// floor(x * factor / y), for an x that is not negative and a positive y.
static Node *floor_of_ratio(Graph *graph, Node *x, double factor, Node *y, double most)
{
    Node *scale = node_is_constant(y)
                      ? graph_constant(graph, (float)(factor / y->low))
                      : graph_binary(graph, NODE_DIVIDE, graph_constant(graph, factor), y);
    Node *ratio = graph_binary(graph, NODE_MULTIPLY, x, scale);
    return whole_within(graph, graph_unary(graph, NODE_FLOOR, ratio), 0, floor(most));
}

// Takes from the remainder a multiple of the divisor that is known not to exceed it.
static void take_multiple(Graph *graph, Division *division, Node *count, Integer divisor)
{
    unsigned size = divisor.size;
    Integer step = integer_of(graph, size, count);
    step = count->high > WHOLE_LIMIT ? integer_bytes(graph, step) : step;
    Node *quotient = integer_column(division->quotient);
    Node *rest = integer_whole(graph, division->remainder, false);
    Node *whole_divisor = integer_whole(graph, divisor, false);
    if (quotient && rest && whole_divisor && quotient->high + count->high <= WHOLE_LIMIT) {
        Node *left = whole_subtract(graph, rest, whole_multiply(graph, count, whole_divisor));
        division->remainder = integer_of(graph, size, whole_within(graph, left, 0, rest->high));
    } else {
        Integer taken = integer_multiply(graph, step, divisor);
        division->remainder = integer_subtract(graph, division->remainder, taken);
    }
    division->quotient = integer_add(graph, division->quotient, step);
}

// A float quotient is within 2^-19 of the true one on any GPU. Up to 2^19, that tells which whole
// numbers (a + 1/2) / b lies between. Beyond, each round takes 17 bits that are surely not too
// many.
static Division divide_unsigned(Graph *graph, Integer a, Integer b)
{
    Division division = {integer_constant(graph, a.size, 0), a};
    Node *one = graph_constant(graph, 1);
    Node *divisor = whole_extreme(graph, NODE_MAX, approximate(graph, b), one);
    Node *dividend = approximate(graph, a);
    double most = dividend->high / divisor->low;
    if (dividend->high < 0x1p19) {
        Node *centred = graph_binary(graph, NODE_ADD, dividend, graph_constant(graph, 0.5));
        take_multiple(graph, &division, floor_of_ratio(graph, centred, 1, divisor, most), b);
        return division;
    }
    for (bool is_close = false; !is_close; most = most * 0x1p-17 + 1) {
        Node *rest = approximate(graph, division.remainder);
        take_multiple(graph, &division, floor_of_ratio(graph, rest, 1 - 0x1p-18, divisor, most), b);
        is_close = most < 0x1p17;
    }
    Node *is_short = integer_compare(graph, NODE_LESS_OR_EQUAL, b, division.remainder, false);
    take_multiple(graph, &division, logic_select(graph, is_short, one, graph_constant(graph, 0)),
                  b);
    return division;
}

Division integer_divide(Graph *graph, Integer a, Integer b, bool is_signed)
{
    Division division = is_signed ? divide_unsigned(graph, absolute(graph, a), absolute(graph, b))
                                  : divide_unsigned(graph, a, b);
    if (is_signed) {
        Node *differ = logic_binary(graph, NODE_XOR, is_negative(graph, a), is_negative(graph, b));
        division.quotient = negate_if(graph, differ, division.quotient);
        division.remainder = negate_if(graph, is_negative(graph, a), division.remainder);
    }
    Integer zero = integer_constant(graph, a.size, 0);
    Node *is_by_zero = integer_compare(graph, NODE_EQUAL, b, zero, false);
    return (Division){integer_select(graph, is_by_zero, zero, division.quotient),
                      integer_select(graph, is_by_zero, zero, division.remainder)};
}

// Conversions

// Five bytes are two exact floats, whose sum rounds once. Of a longer integer the five leading ones
// count, with a half that says whether any below them is set.
static Node *round_to_float(Graph *graph, Integer bytes)
{
    bytes = integer_resize(graph, bytes, MAX(bytes.size, 5), false);
    bytes = integer_bytes(graph, bytes);
    Node *zero = graph_constant(graph, 0);
    Node *below = zero;
    Node *result = NULL;
    for (unsigned first = 0; first + 5 <= bytes.size; first++) {
        Node *const *window = &bytes.columns[first];
        Node *low = sum_of_digits(graph, (Integer){2, {window[0], window[1]}}, 2);
        Node *high = sum_of_digits(graph, (Integer){3, {window[2], window[3], window[4]}}, 3);
        low = whole_add(graph, low,
                        whole_extreme(graph, NODE_MIN, below, graph_constant(graph, 0.5)));
        // The maximum only keeps the driver from adding the bytes in another order.
        low = graph_binary(graph, NODE_MAX, low, graph_leaf(graph, NODE_HIDDEN_ZERO, 0));
        Node *sum = graph_binary(graph, NODE_ADD, whole_shift_left(graph, high, 16), low);
        sum = graph_binary(graph, NODE_MULTIPLY, sum, graph_constant(graph, ldexp(1, 8 * first)));
        result = logic_select(graph, whole_compare(graph, NODE_LESS, zero, window[4]), sum,
                              result ? result : sum);
        below = whole_add(graph, below, window[0]);
    }
    return result;
}

Node *integer_to_float(Graph *graph, Integer a, bool is_signed)
{
    Node *whole = integer_whole(graph, a, is_signed);
    if (whole) { // which may be -0
        return graph_binary(graph, NODE_ADD, whole, graph_leaf(graph, NODE_HIDDEN_ZERO, 0));
    }
    Node *size = round_to_float(graph, is_signed ? absolute(graph, a) : a);
    Node *has_sign = is_signed ? is_negative(graph, a) : graph_truth(graph, false);
    return logic_select(graph, has_sign, graph_unary(graph, NODE_NEGATE, size), size);
}

Integer integer_from_float(Graph *graph, Node *number, unsigned size, bool is_signed)
{
    unsigned bits = 8 * size - is_signed;
    double end = ldexp(1, (int)bits);
    double low = is_signed ? -end : 0;
    double high = size < 4 ? end - 1 : end - end * 0x1p-24;
    Node *bounded = graph_binary(graph, NODE_MAX, number, graph_constant(graph, low));
    bounded = graph_binary(graph, NODE_MIN, bounded, graph_constant(graph, high));
    Integer result = integer_of(graph, size, whole_within(graph, bounded, low, high));
    if (size < 4) {
        return result;
    }
    // Splitting a lone column is exact however large it is.
    Integer largest = integer_constant(graph, size, UINT64_MAX >> (64 - bits));
    Node *overflows = graph_binary(graph, NODE_LESS, graph_constant(graph, high), number);
    return integer_select(graph, overflows, integer_bytes(graph, largest),
                          integer_bytes(graph, result));
}
