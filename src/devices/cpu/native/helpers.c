// LLVM calls the C library, or the compiler's, where a processor lacks an instruction.
#include "devices/cpu/native/helpers.h"

#include <math.h>
#include <string.h>

#include "compiler/codegen/symbols.h"
#include "compiler/ir/evaluate.h"

// clang-format off
#define HELPER(function) {#function, (LoadedFunction *)(function)}

#ifdef __ARM_EABI__
// Division, and 64-bit conversions. C cannot state their conventions, and need only name them.
extern LoadedFunction
    __aeabi_idiv, __aeabi_uidiv, __aeabi_idivmod, __aeabi_uidivmod, __aeabi_ldivmod, __aeabi_uldivmod,
    __aeabi_l2f, __aeabi_ul2f, __aeabi_l2d, __aeabi_ul2d,
    __aeabi_f2lz, __aeabi_f2ulz, __aeabi_d2lz, __aeabi_d2ulz;
#endif

const Helper native_helpers[] = {
    {LIBM_SYMBOL, (LoadedFunction *)ir_call_libm},
    HELPER(memcpy), HELPER(memmove), HELPER(memset),
    HELPER(fma), HELPER(floor), HELPER(ceil), HELPER(trunc), HELPER(rint),
    HELPER(fmaf), HELPER(floorf), HELPER(ceilf), HELPER(truncf), HELPER(rintf),
#ifdef __ARM_EABI__
    HELPER(__aeabi_idiv), HELPER(__aeabi_idivmod), HELPER(__aeabi_ldivmod),
    HELPER(__aeabi_uidiv), HELPER(__aeabi_uidivmod), HELPER(__aeabi_uldivmod),
    HELPER(__aeabi_l2f), HELPER(__aeabi_ul2f), HELPER(__aeabi_l2d), HELPER(__aeabi_ul2d),
    HELPER(__aeabi_f2lz), HELPER(__aeabi_f2ulz), HELPER(__aeabi_d2lz), HELPER(__aeabi_d2ulz),
#endif
};
// clang-format on

const size_t native_helper_count = COUNT_OF(native_helpers);
