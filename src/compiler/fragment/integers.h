// Exact integers of 8 to 64 bits, made of floats.
//
// An integer is the sum of columns[k] * 256^k, modulo its width. Columns are not digits: each may
// be any whole number that a float holds, and carries move only when an op needs them to. A small
// value is one column, so its ops are single float ops; a loaded word is four bytes as they came.
#pragma once

#include "compiler/fragment/graph.h"

enum {
    COLUMN_LIMIT = 16, // for the full product of two 64-bit integers
};

typedef struct Integer {
    unsigned size; // in bytes, and columns
    Node *columns[COLUMN_LIMIT];
} Integer;

// Forms

Integer integer_of(Graph *graph, unsigned size, Node *whole);
Integer integer_constant(Graph *graph, unsigned size, uint64_t bits);
// From a vec4 of bytes.
Integer integer_of_vector(Graph *graph, Node *bytes);
// The same integer with every column from 0 to 255.
Integer integer_bytes(Graph *graph, Integer a);
// Its only column, if it has just one; otherwise NULL.
Node *integer_column(Integer a);
// Its value in one float, or NULL if that may not fit.
Node *integer_whole(Graph *graph, Integer a, bool is_signed);
// Its signed value, which is known to lie in this interval within WHOLE_LIMIT.
Node *integer_narrow(Graph *graph, Integer a, double low, double high);
Integer integer_resize(Graph *graph, Integer a, unsigned size, bool is_signed);
Integer integer_select(Graph *graph, Node *condition, Integer a, Integer b);

// Arithmetic, as ops.def defines it

Integer integer_add(Graph *graph, Integer a, Integer b);
Integer integer_subtract(Graph *graph, Integer a, Integer b);
Integer integer_multiply(Graph *graph, Integer a, Integer b);
Integer integer_multiply_high(Graph *graph, Integer a, Integer b, bool is_signed);
Node *integer_compare(Graph *graph, NodeOp op, Integer a, Integer b, bool is_signed);
Integer integer_extreme(Graph *graph, NodeOp min_or_max, Integer a, Integer b, bool is_signed);

typedef struct Division {
    Integer quotient;
    Integer remainder;
} Division;

Division integer_divide(Graph *graph, Integer a, Integer b, bool is_signed);
Node *integer_to_float(Graph *graph, Integer a, bool is_signed);
// `number` has no fraction, but may be out of range.
Integer integer_from_float(Graph *graph, Node *number, unsigned size, bool is_signed);

// Bits

Integer integer_bitwise(Graph *graph, NodeOp and_or_xor, Integer a, Integer b);
Integer integer_shift_left(Graph *graph, Integer a, Integer count);
Integer integer_shift_right(Graph *graph, Integer a, Integer count, bool is_signed);
Integer integer_leading_zeros(Graph *graph, Integer a);
Integer integer_population(Graph *graph, Integer a);
