// Asks the processor itself on x86-64. On Arm it asks the kernel.
#include "devices/cpu/native/host.h"

#include "devices/cpu/native/native.h"
#include "runtime/settings.h"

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

// The compiler's built-in also knows which registers the system has switched off.
const InstructionSet *host_instruction_set(void)
{
    pthread_once(&identity_once, read_identity);
    InstructionLimit limit = settings()->instruction_limit;
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("popcnt") && identity[6] & bit_LZCNT &&
                    identity[6] & bit_LAHF_LM && identity[1] & bit_F16C;
    if (!has_avx2 || limit == UP_TO_SSE2) {
        return &instruction_sets[SET_X86_64_SSE2];
    }
    bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd");
    return &instruction_sets[has_avx512 && limit == UP_TO_AVX512 ? SET_X86_64_AVX512
                                                                 : SET_X86_64_AVX2];
}

Hash128 host_extend_key(Hash128 key)
{
    size_t set = (size_t)(host_instruction_set() - instruction_sets);
    key = hash_extend(key, &set, sizeof set);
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
    static const unsigned long atomics = 1 << 8;
    static const unsigned long halves = 1 << 10;
    static const unsigned long dot_products = 1 << 20;
    unsigned long offered = host_arm_capabilities().first;
    if (!(offered & atomics)) {
        return &instruction_sets[SET_AARCH64];
    }
    if (!(offered & halves)) {
        return &instruction_sets[SET_AARCH64_LSE];
    }
    return &instruction_sets[offered & dot_products ? SET_AARCH64_DOT : SET_AARCH64_FP16];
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

Hash128 host_extend_key(Hash128 key)
{
    ArmCapabilities capabilities = host_arm_capabilities();
    return hash_extend(key, &capabilities, sizeof capabilities);
}

#endif

const InstructionSet *host_precompiled_set(void)
{
    const InstructionSet *set = host_instruction_set();
    if (set == &instruction_sets[SET_X86_64_AVX512]) {
        return &instruction_sets[SET_X86_64_AVX2];
    }
    bool is_aarch64 =
        set && set >= &instruction_sets[SET_AARCH64_DOT] && set <= &instruction_sets[SET_AARCH64];
    return is_aarch64 ? &instruction_sets[SET_AARCH64] : set;
}

uint32_t native_traits(void)
{
    const InstructionSet *set = host_instruction_set();
    return set ? set->traits : 1U << IR_TRAIT_FP64 | 1U << IR_TRAIT_DENORMALS;
}

bool native_has_dot_product(void)
{
    const InstructionSet *set = host_instruction_set();
    return set && set->machine && set->machine->has_dot_product;
}
