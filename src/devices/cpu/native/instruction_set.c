// Each row's features are exactly those that host.c requires of a processor before it names the
// row.
#include "devices/cpu/native/instruction_set.h"

#include <stdio.h>
#include <string.h>

#include "compiler/codegen/aarch64/aarch64.h"
#include "compiler/codegen/x86_64/x86_64.h"

enum {
    HAS_FMA = 1 << IR_TRAIT_FMA,
    HAS_FP64 = 1 << IR_TRAIT_FP64,
    HAS_DENORMALS = 1 << IR_TRAIT_DENORMALS,
};

#define AARCH64(set_name, set_machine)                                                             \
    {                                                                                              \
        .name = (set_name), .pointer_bits = 64, .traits = HAS_FMA | HAS_FP64 | HAS_DENORMALS,      \
        .vectors = {.vector_bytes = 16, .register_count = 32, .has_half_conversions = true},       \
        .machine = &(set_machine),                                                                 \
    }

// Its NEON flushes denormals, whatever the floating-point mode.
#define ARMV7(set_name, set_triple)                                                                \
    {                                                                                              \
        .name = (set_name), .pointer_bits = 32, .traits = HAS_FP64,                                \
        .vectors = {.vector_bytes = 16, .register_count = 16}, .back_end = "ARM",                  \
        .triple = (set_triple), .processor = "generic", .features = "+neon",                       \
    }

const InstructionSet instruction_sets[SET_COUNT] = {
    [SET_X86_64_AVX512] =
        {
            .name = "x86-64 with AVX-512",
            .pointer_bits = 64,
            .traits = HAS_FMA | HAS_FP64 | HAS_DENORMALS,
            .vectors = {.vector_bytes = 64,
                        .register_count = 32,
                        .has_mask_registers = true,
                        .has_masked_access = true,
                        .has_streaming_stores = true,
                        .has_half_conversions = true},
            .machine = &x86_64_avx512,
        },
    [SET_X86_64_AVX2] =
        {
            .name = "x86-64 with AVX2",
            .pointer_bits = 64,
            .traits = HAS_FMA | HAS_FP64 | HAS_DENORMALS,
            .vectors = {.vector_bytes = 32,
                        .register_count = 16,
                        .has_masked_access = true,
                        .has_streaming_stores = true,
                        .has_half_conversions = true},
            .machine = &x86_64_avx2,
        },
    [SET_X86_64_SSE2] =
        {
            .name = "x86-64 with SSE2",
            .pointer_bits = 64,
            .traits = HAS_FP64 | HAS_DENORMALS,
            .vectors = {.vector_bytes = 16, .register_count = 16, .has_streaming_stores = true},
            .back_end = "X86",
            .triple = "x86_64-unknown-linux-gnu",
            .processor = "x86-64",
            .features = "",
        },
    [SET_AARCH64_DOT] = AARCH64("AArch64 with LSE, fp16 and dot products", aarch64_dot),
    [SET_AARCH64_FP16] = AARCH64("AArch64 with LSE and fp16", aarch64_fp16),
    [SET_AARCH64_LSE] = AARCH64("AArch64 with LSE", aarch64_lse),
    [SET_AARCH64] = AARCH64("AArch64", aarch64_baseline),
    [SET_ARMV7] = ARMV7("ARMv7 with NEON", "armv7a-unknown-linux-gnueabihf"),
    [SET_ARMV7_SOFT_FLOAT] =
        ARMV7("ARMv7 with NEON and soft-float calls", "armv7a-unknown-linux-gnueabi"),
};

// The bits are those of Linux's asm/hwcap.h.
static const struct {
    ArmCapabilities needs;
    const char *feature;
} arm_features[] = {
    {{.first = 1 << 16}, "+vfp4"},
    {{.first = 1 << 17}, "+hwdiv-arm"},
    {{.second = 1 << 4}, "+v8,+fp-armv8"}, // only an ARMv8 core has CRC32
};

void list_arm_features(const InstructionSet *set, ArmCapabilities offered,
                       char list[ARM_FEATURES_SIZE])
{
    snprintf(list, ARM_FEATURES_SIZE, "%s", set->features);
    for (size_t i = 0; i < COUNT_OF(arm_features); i++) {
        ArmCapabilities needs = arm_features[i].needs;
        if (!(needs.first & ~offered.first) && !(needs.second & ~offered.second)) {
            size_t length = strlen(list);
            snprintf(list + length, ARM_FEATURES_SIZE - length, ",%s", arm_features[i].feature);
        }
    }
}
