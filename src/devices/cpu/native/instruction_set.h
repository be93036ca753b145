// The kinds of processor that code can be made for without asking one.
#pragma once

#include "compiler/codegen/machine/machine.h"
#include "compiler/simd/vectorize.h"

typedef enum InstructionSetId {
    SET_X86_64_AVX512,
    SET_X86_64_AVX2,
    SET_X86_64_SSE2,
    SET_AARCH64_DOT, // each of these has all that the next one has
    SET_AARCH64_FP16,
    SET_AARCH64_LSE,
    SET_AARCH64,
    SET_ARMV7,
    SET_ARMV7_SOFT_FLOAT, // passes floats in integer registers, as Android does
    SET_COUNT,
} InstructionSetId;

typedef struct InstructionSet {
    const char *name;
    unsigned pointer_bits;
    uint32_t traits; // as in TargetTraits
    VectorTarget vectors;
    const Machine *machine; // NULL if LLVM makes the code

    // For LLVM, in its terms.
    const char *back_end;
    const char *triple;
    const char *processor;
    const char *features;
} InstructionSet;

extern const InstructionSet instruction_sets[SET_COUNT];

// What Linux says that every core of an Arm processor may run: AT_HWCAP and AT_HWCAP2.
typedef struct ArmCapabilities {
    unsigned long first;
    unsigned long second;
} ArmCapabilities;

enum {
    ARM_FEATURES_SIZE = 256,
};

// For ARMv7, in LLVM's terms: the set's own features, and those beyond it that are offered.
void list_arm_features(const InstructionSet *set, ArmCapabilities offered,
                       char list[ARM_FEATURES_SIZE]);
