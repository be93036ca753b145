// Kernels are written from rules, which are text with placeholders:
//
//     $[a b c]  one of these words          $T $S $U  the type at hand; signed; unsigned
//     $e  an expression of that type        $W  the unsigned type that its arithmetic is done in
//     $a  one of any scalar integer type    $w  its width, if it is a vector
//     $u  one of type uint                  $k  a constant of its element type
//     $c  a condition                       $d  a divisor, neither 0 nor -1
//     $f  a float expression                $n  a number from 0 to 7
//     $g  a float leaf                      $r  a scalar variable to read
//     $p  an index into `in`                $z  components of a vector variable, as many as $w
//     $i  a loop counter, or 1              $o  an index of the item's own, in a written buffer
//
// and in statements:
//
//     $b  a block                           $v $V  a scalar, a vector, to assign; sets the type
//     $C $E  $c and $u, uniform if the statement is to stay so
//     $I  the statement's own counter       $L  its own label      $J  a label to jump to
//     $h  a helper function                 $R  what returns from the function
#pragma once

#include "generator.h"
#include "support/array.h"

// Each kernel uses a random few, so that some are simple enough for the fastest paths.
typedef enum Feature {
    NARROW = 1 << 0,
    WIDE = 1 << 1,
    VECTORS = 1 << 2,
    FLOATS = 1 << 3,
    ARRAYS = 1 << 4,
    RECORDS = 1 << 5,
    DIVISION = 1 << 6,
    BUILT_INS = 1 << 7,
    LOOPS = 1 << 8,
    JUMPS = 1 << 9,
    GOTOS = 1 << 10,
    ATOMICS = 1 << 11,
    BARRIERS = 1 << 12,
    CALLS = 1 << 13,
    GROUPS = 1 << 14, // the result depends on the group size
    LAST_FEATURE = GROUPS,

    // What holds at a place in the kernel.
    IN_KERNEL = 1 << 15,
    VARYING = 1 << 16,   // values may differ within a group
    CONVERGED = 1 << 17, // the whole group is here, and a barrier may follow
    PAST_BARRIERS = 1 << 18,
    TILE_READABLE = 1 << 19,
    MAY_BREAK = 1 << 20,
    MAY_CONTINUE = 1 << 21,
    MAY_GOTO = 1 << 22,
    MAY_RETURN = 1 << 23,
    MAY_NEST = 1 << 24,
    MAY_LOOP = 1 << 25,
    MAY_LOOP_LONG = 1 << 26,
} Feature;

typedef struct Rule {
    unsigned weight;
    unsigned needs; // Features
    const char *text;
    unsigned gives; // the Features that its blocks gain
} Rule;

typedef struct RuleSet {
    const Rule *rules;
    size_t count;
} RuleSet;

extern const RuleSet scalar_leaves, scalar_rules, vector_leaves, vector_rules;
extern const RuleSet float_leaves, float_rules, condition_leaves, condition_rules;
extern const RuleSet index_rules, statement_rules;

typedef struct IntegerType {
    unsigned size_log2; // of an element's bytes
    bool is_signed;
    unsigned width;
} IntegerType;

enum {
    SCALAR_COUNT = 5,
    VECTOR_COUNT = 2,
};

typedef struct Writer {
    Text text;
    const Recipe *recipe;
    uint64_t random;
    uint32_t site_count;
    unsigned name_count;
    int statements_left;
    unsigned helper_count; // that may be called
    bool interleaves_slots;
    IntegerType scalars[SCALAR_COUNT]; // v0, v1...
    IntegerType vectors[VECTOR_COUNT]; // w0, w1
} Writer;

typedef struct Counter {
    unsigned name;
    bool is_uniform;
    const struct Counter *outer;
} Counter;

typedef struct Scope {
    unsigned features;
    unsigned expression_depth; // that is left
    unsigned block_depth;
    unsigned loop_depth;
    IntegerType type;
    const Counter *counters;
    unsigned jump_label;

    // Of the statement being written.
    const Rule *statement;
    unsigned name;
    bool is_uniform;
} Scope;

unsigned random_below(Writer *writer, unsigned bound);
IntegerType random_type(Writer *writer, unsigned features, bool is_vector);
void write_text(Writer *writer, Scope scope, const char *text);
void write_site(Writer *writer, Scope scope, const char *text, const char *if_omitted);
void write_statements(Writer *writer, Scope scope, unsigned count);
