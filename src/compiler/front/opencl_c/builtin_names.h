// Clang's __builtin_ functions, for the parser and for __has_builtin alike. Most are in
// builtins/clang.cl. Those listed here take a type, give a constant, or depend on their arguments'
// types, and so parse/clang_builtins.c makes them.
#pragma once

#include "compiler/front/opencl_c/request.h"

typedef enum BuiltinForm {
    BUILTIN_IN_LIBRARY, // or nowhere
    // These have a syntax of their own.
    BUILTIN_OFFSETOF,
    BUILTIN_ASTYPE,
    BUILTIN_CONVERTVECTOR,
    BUILTIN_TYPES_COMPATIBLE,
    // These take expressions.
    BUILTIN_CHOOSE,
    BUILTIN_CONSTANT_P,
    BUILTIN_ADDRESSOF,
    BUILTIN_EXPECT,
    BUILTIN_ASSUME,
    BUILTIN_ASSUME_ALIGNED,
    BUILTIN_PREFETCH,
    BUILTIN_INFINITY,
    BUILTIN_NAN,
    BUILTIN_SHUFFLEVECTOR,
    BUILTIN_OVERFLOW,
    BUILTIN_MEMCPY,
    BUILTIN_MEMMOVE,
    BUILTIN_MEMSET,
    BUILTIN_LOAD,
    BUILTIN_STORE,
} BuiltinForm;

typedef struct Builtin {
    const char *names; // without the prefix, separated by spaces
    BuiltinForm form;
    unsigned least_arguments;
    unsigned most_arguments;
} Builtin;

// Both take the whole name.
Builtin builtin_find(const char *name);
bool builtin_exists(Arena *arena, const CompileTarget *target, const char *name);

#define BUILTIN_PREFIX "__builtin_"
