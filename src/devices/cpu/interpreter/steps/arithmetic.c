// The pure steps. Each expression of arithmetic.def becomes a scalar handler and some vector ones,
// whose loops over a block the C compiler turns into a few vector instructions.
#include <math.h>

#include "devices/cpu/interpreter/steps/steps.h"

typedef uint32_t U32;
typedef uint64_t U64;
typedef int32_t S32;
typedef int64_t S64;
typedef float F32;
typedef double F64;
typedef uint32_t Lane8;
typedef uint32_t Lane16;

#define TYPE_U32 IR_I32
#define TYPE_S32 IR_I32
#define TYPE_U64 IR_I64
#define TYPE_S64 IR_I64
#define TYPE_F32 IR_F32
#define TYPE_F64 IR_F64
#define TYPE_Lane8 IR_I8
#define TYPE_Lane16 IR_I16

// A result may be in an operand's register, but no lane depends on another.
#ifdef __clang__
#define INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

#define EIGHT_BITS(from)                                                                           \
    1U << (from), 2U << (from), 4U << (from), 8U << (from), 16U << (from), 32U << (from),          \
        64U << (from), 128U << (from)
#define LANE_BITS EIGHT_BITS(0), EIGHT_BITS(8), EIGHT_BITS(16), EIGHT_BITS(24)

static const U32 lane_bits_U32[BLOCK_LANES] = {LANE_BITS};
static const U64 lane_bits_U64[BLOCK_LANES] = {LANE_BITS};

static inline U32 unsigned_high_32(U32 a, U32 b)
{
    return (U32)(((U64)a * b) >> 32);
}

static inline S32 signed_high_32(S32 a, S32 b)
{
    return (S32)(((S64)a * b) >> 32);
}

static inline U64 unsigned_high_64(U64 a, U64 b)
{
    U64 middle = (a >> 32) * (U32)b + unsigned_high_32((U32)a, (U32)b);
    U64 other_middle = (b >> 32) * (U32)a + (U32)middle;
    return (a >> 32) * (b >> 32) + (middle >> 32) + (other_middle >> 32);
}

static inline S64 signed_high_64(S64 a, S64 b)
{
    return (S64)(unsigned_high_64((U64)a, (U64)b) - (a < 0 ? (U64)b : 0) - (b < 0 ? (U64)a : 0));
}

// No vector unit divides integers, but a quotient of doubles is exact enough for 32 bits.
static inline U32 unsigned_quotient_32(U32 a, U32 b)
{
    U32 quotient = (U32)(S32)((F64)a / (F64)MAX(b, 2));
    return b < 2 ? a * b : quotient;
}

static inline S32 signed_quotient_32(S32 a, S32 b)
{
    bool is_trivial = (U32)b + 1 < 3;
    S32 quotient = (S32)((F64)a / (F64)(is_trivial ? 2 : b));
    return is_trivial ? (S32)((U32)a * (U32)b) : quotient;
}

static inline U64 unsigned_quotient_64(U64 a, U64 b)
{
    return b == 0 ? 0 : a / b;
}

static inline S64 signed_quotient_64(S64 a, S64 b)
{
    return b == 0 || b == -1 ? (S64)((U64)a * (U64)b) : a / b;
}

// Only a value in range is converted, and NaN passes no test.
#define SATURATE(Integer, Float, a, low, high, limit)                                              \
    ((Integer)((((a) > (Float)(low)) & ((a) < (Float)(limit))) ? (a) : 0) |                        \
     ((a) >= (Float)(limit) ? (high) : 0) | ((a) <= (Float)(low) ? (low) : 0))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types

// Unused operands name the frame's first bytes, and the compiler drops their loads.
#define FIND_OPERANDS(Operand, first)                                                              \
    const Operand *a_lanes = register_at(frame, step->operands[first]);                            \
    const Operand *b_lanes = register_at(frame, step->operands[(first) + 1]);                      \
    const Operand *c_lanes = register_at(frame, step->operands[(first) + 2]);                      \
    const Operand a_scalar = *a_lanes;                                                             \
    const Operand b_scalar = *b_lanes;                                                             \
    const Operand c_scalar = *c_lanes

#define READ_LANE(Operand, form, lane)                                                             \
    __attribute__((unused)) const Operand a = (form)&1 ? a_lanes[lane] : a_scalar;                 \
    __attribute__((unused)) const Operand b = (form)&2 ? b_lanes[lane] : b_scalar;                 \
    __attribute__((unused)) const Operand c = (form)&4 ? c_lanes[lane] : c_scalar

#define SCALAR_HANDLER(name, Result, Operand, expression)                                          \
    static const InterpreterStep *name##_0(const InterpreterStep *step, uint8_t *frame)            \
    {                                                                                              \
        FIND_OPERANDS(Operand, 0);                                                                 \
        READ_LANE(Operand, 0, 0);                                                                  \
        *(Result *)register_at(frame, step->result) = (Result)(expression);                        \
        return step + 1;                                                                           \
    }

#define VECTOR_HANDLER(name, form, Result, Operand, expression)                                    \
    static const InterpreterStep *name##_##form(const InterpreterStep *step, uint8_t *frame)       \
    {                                                                                              \
        FIND_OPERANDS(Operand, 0);                                                                 \
        Result *result = register_at(frame, step->result);                                         \
        for (uint32_t blocks = mask_of(step, frame)->blocks; blocks; blocks &= blocks - 1) {       \
            size_t first = lowest_bit(blocks) * BLOCK_LANES;                                       \
            INDEPENDENT_LANES                                                                      \
            for (size_t lane = 0; lane < BLOCK_LANES; lane++) {                                    \
                READ_LANE(Operand, form, first + lane);                                            \
                result[first + lane] = (Result)(expression);                                       \
            }                                                                                      \
        }                                                                                          \
        return step + 1;                                                                           \
    }

#define TEST_HANDLER(name, form, Word, Operand, expression)                                        \
    static const InterpreterStep *name##_##form(const InterpreterStep *step, uint8_t *frame)       \
    {                                                                                              \
        FIND_OPERANDS(Operand, 0);                                                                 \
        LaneSet *result = register_at(frame, step->result);                                        \
        for (uint32_t blocks = mask_of(step, frame)->blocks; blocks; blocks &= blocks - 1) {       \
            size_t block = lowest_bit(blocks);                                                     \
            Word word = 0;                                                                         \
            for (size_t lane = 0; lane < BLOCK_LANES; lane++) {                                    \
                READ_LANE(Operand, form, block *BLOCK_LANES + lane);                               \
                word |= lane_bits_##Word[lane] & -(Word)(expression);                              \
            }                                                                                      \
            result->words[block] = (uint32_t)word;                                                 \
        }                                                                                          \
        return step + 1;                                                                           \
    }

#define SELECT_HANDLER(form, Word)                                                                 \
    static const InterpreterStep *select_##Word##_##form(const InterpreterStep *step,              \
                                                         uint8_t *frame)                           \
    {                                                                                              \
        FIND_OPERANDS(Word, 1);                                                                    \
        const LaneSet *condition = register_at(frame, step->operands[0]);                          \
        Word *result = register_at(frame, step->result);                                           \
        for (uint32_t blocks = mask_of(step, frame)->blocks; blocks; blocks &= blocks - 1) {       \
            size_t block = lowest_bit(blocks);                                                     \
            Word word = condition->words[block];                                                   \
            INDEPENDENT_LANES                                                                      \
            for (size_t lane = 0; lane < BLOCK_LANES; lane++) {                                    \
                READ_LANE(Word, (form) >> 1, block * BLOCK_LANES + lane);                          \
                result[block * BLOCK_LANES + lane] = word & lane_bits_##Word[lane] ? a : b;        \
            }                                                                                      \
        }                                                                                          \
        return step + 1;                                                                           \
    }

#define MOVING_HANDLERS(Word)                                                                      \
    VECTOR_HANDLER(splat_##Word, 0, Word, Word, a)                                                 \
    SELECT_HANDLER(1, Word)                                                                        \
    SELECT_HANDLER(3, Word)                                                                        \
    SELECT_HANDLER(5, Word)                                                                        \
    SELECT_HANDLER(7, Word)                                                                        \
    static const InterpreterStep *select_##Word##_0(const InterpreterStep *step, uint8_t *frame)   \
    {                                                                                              \
        const U32 *condition = register_at(frame, step->operands[0]);                              \
        const Word *chosen = register_at(frame, step->operands[*condition ? 1 : 2]);               \
        *(Word *)register_at(frame, step->result) = *chosen;                                       \
        return step + 1;                                                                           \
    }

// Here `a`, `b` and `c` are the words of a block.
#define BOOL_HANDLER(name, expression)                                                             \
    static const InterpreterStep *name##_bool(const InterpreterStep *step, uint8_t *frame)         \
    {                                                                                              \
        FIND_OPERANDS(U32, 0);                                                                     \
        LaneSet *result = register_at(frame, step->result);                                        \
        for (uint32_t blocks = mask_of(step, frame)->blocks; blocks; blocks &= blocks - 1) {       \
            size_t block = lowest_bit(blocks);                                                     \
            READ_LANE(U32, 7, offsetof(LaneSet, words) / sizeof(U32) + block);                     \
            result->words[block] = (expression);                                                   \
        }                                                                                          \
        return step + 1;                                                                           \
    }

// NOLINTEND(bugprone-macro-parentheses)

MOVING_HANDLERS(U32)
MOVING_HANDLERS(U64)
BOOL_HANDLER(copy, a)
BOOL_HANDLER(splat, -a_scalar)
BOOL_HANDLER(and, (a & b))
BOOL_HANDLER(or, (a | b))
BOOL_HANDLER(xor, (a ^ b))
BOOL_HANDLER(select, (a & b) | (~a & c))

// The one op whose operands differ in width. Vectors extend the offset first.
static const InterpreterStep *offset_scalar(const InterpreterStep *step, uint8_t *frame)
{
    const U64 *pointer = register_at(frame, step->operands[0]);
    const S32 *offset = register_at(frame, step->operands[1]);
    *(U64 *)register_at(frame, step->result) = *pointer + (U64)*offset;
    return step + 1;
}

#define UNARY(op, Result, Operand, expression)                                                     \
    SCALAR_HANDLER(op##_##Result##_##Operand, Result, Operand, expression)                         \
    VECTOR_HANDLER(op##_##Result##_##Operand, 1, Result, Operand, expression)
#define COMMUTATIVE(op, Result, Operand, expression)                                               \
    UNARY(op, Result, Operand, expression)                                                         \
    VECTOR_HANDLER(op##_##Result##_##Operand, 3, Result, Operand, expression)
#define BINARY(op, Result, Operand, expression)                                                    \
    COMMUTATIVE(op, Result, Operand, expression)                                                   \
    VECTOR_HANDLER(op##_##Result##_##Operand, 2, Result, Operand, expression)
#define TERNARY(op, Result, Operand, expression)                                                   \
    COMMUTATIVE(op, Result, Operand, expression)                                                   \
    VECTOR_HANDLER(op##_##Result##_##Operand, 5, Result, Operand, expression)                      \
    VECTOR_HANDLER(op##_##Result##_##Operand, 7, Result, Operand, expression)
#define TEST(op, Word, Operand, expression)                                                        \
    SCALAR_HANDLER(op##_##Operand, U32, Operand, expression)                                       \
    TEST_HANDLER(op##_##Operand, 1, Word, Operand, expression)                                     \
    TEST_HANDLER(op##_##Operand, 2, Word, Operand, expression)                                     \
    TEST_HANDLER(op##_##Operand, 3, Word, Operand, expression)
#include "devices/cpu/interpreter/steps/arithmetic.def"
#undef UNARY
#undef COMMUTATIVE
#undef BINARY
#undef TERNARY
#undef TEST

#define UNARY_FORMS(name) [0] = name##_0, [1] = name##_1
#define COMMUTATIVE_FORMS(name) UNARY_FORMS(name), [3] = name##_3
#define BINARY_FORMS(name) COMMUTATIVE_FORMS(name), [2] = name##_2
#define TERNARY_FORMS(name) COMMUTATIVE_FORMS(name), [5] = name##_5, [7] = name##_7
#define ENTRY(op, Result, Operand, FORMS)                                                          \
    {op, TYPE_##Result, TYPE_##Operand, {FORMS(op##_##Result##_##Operand)}},
#define UNARY(op, Result, Operand, expression) ENTRY(op, Result, Operand, UNARY_FORMS)
#define COMMUTATIVE(op, Result, Operand, expression) ENTRY(op, Result, Operand, COMMUTATIVE_FORMS)
#define BINARY(op, Result, Operand, expression) ENTRY(op, Result, Operand, BINARY_FORMS)
#define TERNARY(op, Result, Operand, expression) ENTRY(op, Result, Operand, TERNARY_FORMS)
#define TEST(op, Word, Operand, expression)                                                        \
    {op, IR_BOOL, TYPE_##Operand, {BINARY_FORMS(op##_##Operand)}},

const PureSteps FOR_THIS_ISA(pure_steps)[] = {
    {IR_SELECT, IR_I32, IR_I32, {TERNARY_FORMS(select_U32)}},
    {IR_SELECT, IR_I64, IR_I64, {TERNARY_FORMS(select_U64)}},
    {IR_SELECT, IR_BOOL, IR_BOOL, {[0] = select_U32_0, [7] = select_bool}},
    {IR_AND, IR_BOOL, IR_BOOL, {[0] = IR_AND_U32_U32_0, [3] = and_bool}},
    {IR_OR, IR_BOOL, IR_BOOL, {[0] = IR_OR_U32_U32_0, [3] = or_bool}},
    {IR_XOR, IR_BOOL, IR_BOOL, {[0] = IR_XOR_U32_U32_0, [3] = xor_bool}},
    {IR_OFFSET, IR_I64, IR_I32, {offset_scalar}},
    {STEP_COPY, IR_BOOL, IR_BOOL, {STEP_COPY_U32_U32_0, copy_bool}},
    {STEP_SPLAT, IR_BOOL, IR_BOOL, {splat_bool}},
    {STEP_SPLAT, IR_I32, IR_I32, {splat_U32_0}},
    {STEP_SPLAT, IR_I64, IR_I64, {splat_U64_0}},
#include "devices/cpu/interpreter/steps/arithmetic.def"
    {.type = IR_VOID},
};
