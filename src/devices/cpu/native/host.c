// Asks the processor itself on x86-64. On Arm it asks the kernel.
#include "devices/cpu/native/host.h"

#include "devices/cpu/native/native.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <pthread.h>

// CPUID is slow in a virtual machine, so it is asked once.
static pthread_once_t identity_once = PTHREAD_ONCE_INIT;
static uint32_t identity[7];

static void read_identity(void)
{
    unsigned unused = 0;
    __get_cpuid(1, &identity[0], &unused, &identity[1], &identity[2]);
    __get_cpuid_count(7, 0, &unused, &identity[3], &identity[4], &identity[5]);
    __get_cpuid(0x80000001, &unused, &unused, &identity[6], &unused);
}

const InstructionSet *host_instruction_set(void)
{
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("popcnt");
    return &instruction_sets[has_avx2 ? SET_X86_64_AVX2 : SET_X86_64_SSE2];
}

VectorTarget host_target(void)
{
    VectorTarget target = host_instruction_set()->vectors;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq")) {
        target.vector_bytes = 64;
        target.register_count = 32;
        target.has_mask_registers = true;
    }
    return target;
}

Hash128 host_extend_key(Hash128 key)
{
    pthread_once(&identity_once, read_identity);
    // The system may have switched off registers that the processor has.
    unsigned vector_bytes = host_target().vector_bytes;
    key = hash_extend(key, &vector_bytes, sizeof vector_bytes);
    return hash_extend(key, identity, sizeof identity);
}

ArmCapabilities host_arm_capabilities(void)
{
    return (ArmCapabilities){0};
}

#else

#ifdef __linux__
#include <sys/auxv.h>
#endif

ArmCapabilities host_arm_capabilities(void)
{
#ifdef __linux__
    return (ArmCapabilities){getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
#else
    return (ArmCapabilities){0};
#endif
}

const InstructionSet *host_instruction_set(void)
{
#if defined(__aarch64__) && defined(__ARM_NEON)
    return &instruction_sets[SET_AARCH64];
#elif defined(__arm__) && defined(__ARM_PCS_VFP)
    // A driver that was built for ARMv6, as on Raspberry Pi OS, usually runs on something newer.
    static const unsigned long neon = 1 << 12;
    return host_arm_capabilities().first & neon ? &instruction_sets[SET_ARMV7] : NULL;
#elif defined(__arm__) && defined(__ARM_NEON)
    return &instruction_sets[SET_ARMV7_SOFT_FLOAT];
#else
    return NULL;
#endif
}

VectorTarget host_target(void)
{
    const InstructionSet *set = host_instruction_set();
    return set ? set->vectors : (VectorTarget){.vector_bytes = 16, .register_count = 16};
}

Hash128 host_extend_key(Hash128 key)
{
    ArmCapabilities capabilities = host_arm_capabilities();
    return hash_extend(key, &capabilities, sizeof capabilities);
}

#endif

uint32_t native_traits(void)
{
    const InstructionSet *set = host_instruction_set();
    return set ? set->traits : 1U << IR_TRAIT_FP64 | 1U << IR_TRAIT_DENORMALS;
}
