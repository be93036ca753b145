// Each row's features are exactly those that host.c requires of a processor before it names the
// row.
#include "devices/cpu/native/instruction_set.h"

#include <stdio.h>
#include <string.h>

enum {
    HAS_FMA = 1 << IR_TRAIT_FMA,
    HAS_FP64 = 1 << IR_TRAIT_FP64,
    HAS_DENORMALS = 1 << IR_TRAIT_DENORMALS,
};

// Its NEON flushes denormals, whatever the floating-point mode.
#define ARMV7(set_name, set_triple)                                                                \
    {                                                                                              \
        .name = (set_name), .pointer_bits = 32, .traits = HAS_FP64,                                \
        .vectors = {.vector_bytes = 16, .register_count = 16}, .back_end = "ARM",                  \
        .triple = (set_triple), .processor = "generic", .features = "+neon",                       \
    }

const InstructionSet instruction_sets[SET_COUNT] = {
    // Gathers are asked for only where they beat a branch for each lane, which LLVM would otherwise
    // use.
    [SET_X86_64_AVX2] =
        {
            .name = "x86-64 with AVX2",
            .pointer_bits = 64,
            .traits = HAS_FMA | HAS_FP64 | HAS_DENORMALS,
            .vectors = {.vector_bytes = 32,
                        .register_count = 16,
                        .has_masked_access = true,
                        .has_streaming_stores = true},
            .back_end = "X86",
            .triple = "x86_64-unknown-linux-gnu",
            .processor = "x86-64",
            .features = "+avx2,+fma,+bmi,+bmi2,+popcnt,+fast-gather",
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
    // Android keeps x18 for itself. Leaving it alone lets the same code serve there too.
    // A Cortex-A53 may get a 64-bit multiply-add wrong straight after a load or a store, and a
    // thread may move to one from a larger core, so all code keeps the two apart.
    [SET_AARCH64] =
        {
            .name = "AArch64",
            .pointer_bits = 64,
            .traits = HAS_FMA | HAS_FP64 | HAS_DENORMALS,
            .vectors = {.vector_bytes = 16, .register_count = 32},
            .back_end = "AArch64",
            .triple = "aarch64-unknown-linux-gnu",
            .processor = "generic",
            .features = "+neon,+reserve-x18,+fix-cortex-a53-835769",
        },
    [SET_ARMV7] = ARMV7("ARMv7 with NEON", "armv7a-unknown-linux-gnueabihf"),
    [SET_ARMV7_SOFT_FLOAT] =
        ARMV7("ARMv7 with NEON and soft-float calls", "armv7a-unknown-linux-gnueabi"),
};

// The bits are those of Linux's asm/hwcap.h for each architecture.
static const struct {
    const char *back_end;
    ArmCapabilities needs;
    const char *feature;
} arm_features[] = {
    {"AArch64", {.first = 1 << 8}, "+lse"},
    {"AArch64", {.first = 1 << 9 | 1 << 10}, "+fullfp16"},
    {"AArch64", {.first = 1 << 12}, "+rdm"},
    {"AArch64", {.first = 1 << 15}, "+rcpc"},
    {"AArch64", {.first = 1 << 20}, "+dotprod"},
    {"AArch64", {.first = 1 << 22}, "+sve"},
    {"AArch64", {.first = 1 << 22, .second = 1 << 1}, "+sve2"},
    {"ARM", {.first = 1 << 16}, "+vfp4"},
    {"ARM", {.first = 1 << 17}, "+hwdiv-arm"},
    {"ARM", {.second = 1 << 4}, "+v8,+fp-armv8"}, // only an ARMv8 core has CRC32
};

void list_arm_features(const InstructionSet *set, ArmCapabilities offered,
                       char list[ARM_FEATURES_SIZE])
{
    snprintf(list, ARM_FEATURES_SIZE, "%s", set->features);
    for (size_t i = 0; i < COUNT_OF(arm_features); i++) {
        ArmCapabilities needs = arm_features[i].needs;
        bool is_offered = !(needs.first & ~offered.first) && !(needs.second & ~offered.second);
        if (is_offered && strcmp(arm_features[i].back_end, set->back_end) == 0) {
            size_t length = strlen(list);
            snprintf(list + length, ARM_FEATURES_SIZE - length, ",%s", arm_features[i].feature);
        }
    }
}
