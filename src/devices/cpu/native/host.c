// Asks the processor itself on x86-64, and the kernel elsewhere.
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

LlvmTarget host_target(void)
{
    bool has_avx2 = __builtin_cpu_supports("avx2");
    bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    unsigned narrower_bytes = has_avx2 ? 32 : 16;
    return (LlvmTarget){
        .vector_bytes = has_avx512 ? 64 : narrower_bytes,
        .register_count = has_avx512 ? 32 : 16,
        .has_mask_registers = has_avx512,
        .has_masked_access = has_avx2,
        .has_streaming_stores = true,
    };
}

Hash128 host_extend_key(Hash128 key)
{
    pthread_once(&identity_once, read_identity);
    // The system may have switched off registers that the processor has.
    unsigned vector_bytes = host_target().vector_bytes;
    key = hash_extend(key, &vector_bytes, sizeof vector_bytes);
    return hash_extend(key, identity, sizeof identity);
}

static bool has_fma(void)
{
    return __builtin_cpu_supports("fma");
}

#else

#include <sys/auxv.h>

LlvmTarget host_target(void)
{
    return (LlvmTarget){.vector_bytes = 16, .register_count = sizeof(void *) == 8 ? 32 : 16};
}

Hash128 host_extend_key(Hash128 key)
{
    unsigned long capabilities[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    return hash_extend(key, capabilities, sizeof capabilities);
}

static bool has_fma(void)
{
#ifdef __FP_FAST_FMAF
    return true;
#else
    return false;
#endif
}

#endif

uint32_t native_traits(void)
{
    uint32_t traits = 1U << IR_TRAIT_FP64;
#ifndef __arm__ // whose NEON flushes them
    traits |= 1U << IR_TRAIT_DENORMALS;
#endif
    return has_fma() ? traits | 1U << IR_TRAIT_FMA : traits;
}
