#include "compiler/front/opencl_c/builtin_names.h"

#include <string.h>

#include "compiler/builtins/library.h"

static const Builtin builtins[] = {
    {"offsetof", BUILTIN_OFFSETOF, 2, 2},
    {"astype", BUILTIN_ASTYPE, 2, 2},
    {"convertvector", BUILTIN_CONVERTVECTOR, 2, 2},
    {"types_compatible_p", BUILTIN_TYPES_COMPATIBLE, 2, 2},
    {"choose_expr", BUILTIN_CHOOSE, 3, 3},
    {"constant_p", BUILTIN_CONSTANT_P, 1, 1},
    {"addressof", BUILTIN_ADDRESSOF, 1, 1},
    {"unpredictable", BUILTIN_EXPECT, 1, 1},
    {"expect", BUILTIN_EXPECT, 2, 2},
    {"expect_with_probability", BUILTIN_EXPECT, 3, 3},
    {"unreachable", BUILTIN_ASSUME, 0, 0},
    {"assume", BUILTIN_ASSUME, 1, 1},
    {"assume_aligned", BUILTIN_ASSUME_ALIGNED, 2, 3},
    {"prefetch", BUILTIN_PREFETCH, 1, 3},
    {"inf inff inff16 huge_val huge_valf huge_valf16", BUILTIN_INFINITY, 0, 0},
    {"nan nanf nanf16 nans nansf nansf16", BUILTIN_NAN, 1, 1},
    {"shufflevector", BUILTIN_SHUFFLEVECTOR, 2, 18},
    {"add_overflow sub_overflow mul_overflow", BUILTIN_OVERFLOW, 3, 3},
    {"memcpy memcpy_inline", BUILTIN_MEMCPY, 3, 3},
    {"memmove", BUILTIN_MEMMOVE, 3, 3},
    {"memset memset_inline", BUILTIN_MEMSET, 3, 3},
    {"nontemporal_load", BUILTIN_LOAD, 1, 1},
    {"nontemporal_store", BUILTIN_STORE, 2, 2},
};

Builtin builtin_find(const char *name)
{
    name += strlen(BUILTIN_PREFIX);
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        if (text_has_word(builtins[i].names, name, strlen(name))) {
            return builtins[i];
        }
    }
    return (Builtin){.form = BUILTIN_IN_LIBRARY};
}

bool builtin_exists(Arena *arena, const CompileTarget *target, const char *name)
{
    if (strncmp(name, BUILTIN_PREFIX, strlen(BUILTIN_PREFIX)) != 0 ||
        (strstr(name, "f16") && !compile_target_has(target, "cl_khr_fp16"))) {
        return false;
    }
    return builtin_find(name).form != BUILTIN_IN_LIBRARY || library_find(arena, name).count > 0;
}
