// The handlers of all steps. arithmetic.c and memory.c are compiled once for the baseline (SSE2,
// NEON) and, on x86-64, once more for AVX2 and FMA.
#pragma once

#include "devices/cpu/interpreter/step.h"

#ifdef STEPS_FOR_AVX2
#define FOR_THIS_ISA(name) name##_avx2
#else
#define FOR_THIS_ISA(name) name##_baseline
#endif

// Pure ops that the IR does not have.
enum {
    STEP_COPY = IR_OP_COUNT,
    STEP_SPLAT,        // a scalar to every lane
    STEP_MULTIPLY_ADD, // of integers
};

// The handlers of one op. A form has bit k set if operand k is a vector; the result is a vector
// unless the form is 0. The form in which all are vectors exists if any vector form does.
typedef struct PureSteps {
    unsigned op;
    IrType type;
    IrType operand_type; // the last operand's
    Handler *forms[8];
} PureSteps;

// These end with an entry whose type is void.
extern const PureSteps pure_steps_baseline[];
extern const PureSteps pure_steps_avx2[];

// A lane's address is `immediate` bytes past this, where the sum in brackets wraps at 32 bits.
typedef enum AddressMode {
    ADDRESS_UNIFORM,     // base + (bias * bias_scale); the value is a scalar
    ADDRESS_CONSECUTIVE, // base + (bias * bias_scale) + lane * the size of the access
    ADDRESS_STREAMED,    // the same, and the next batch is likely to go on from there
    ADDRESS_STRIDED,     // base + (bias * bias_scale) + lane * index_scale
    ADDRESS_INDEXED,     // base + (bias * bias_scale + index[lane] * index_scale)
    ADDRESS_POINTERS,    // base[lane]
    ADDRESS_MODE_COUNT,
} AddressMode;

// The operands of a memory step.
enum {
    ACCESS_BASE,
    ACCESS_BIAS,
    ACCESS_INDEX,
    ACCESS_VALUE,
    ACCESS_EXPECTED = ACCESS_BIAS, // of a compare-exchange
};

// By the logarithm of the size. Atomics take ADDRESS_POINTERS, and their kind as `index_scale`.
typedef struct MemorySteps {
    Handler *load[ADDRESS_MODE_COUNT];
    Handler *store[ADDRESS_MODE_COUNT];
    Handler *atomic;
    Handler *unshared_atomic; // on memory that no other thread sees
} MemorySteps;

extern const MemorySteps memory_steps_baseline[4];
extern const MemorySteps memory_steps_avx2[4];

// control.c

Handler step_end;
Handler step_fence;
Handler step_jump;
Handler step_jump_if;
Handler step_jump_unless;
Handler step_jump_if_no_lanes;
Handler step_copy_mask;

// The result is the mask's lanes where the operand is true, or false. These jump if there are none.
Handler step_enter_if;
Handler step_enter_unless;
// The same, and they take those lanes out of the mask.
Handler step_leave_if;
Handler step_leave_unless;

// The first live lane's value, less its number times operand 1.
Handler step_extract_32;
Handler step_extract_64;
Handler step_extract_bool;

// Each lane's number, and its place in the batch along dimension `immediate`.
Handler step_lane_numbers;
Handler step_lane_coordinates;

// `immediate` is an IrLibm.
Handler step_libm_scalar;
Handler step_libm_vector;

// sub_groups.c. Their operands are vectors of i32.

Handler step_shuffle;
Handler step_ballot;
