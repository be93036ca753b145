// What the files that make Clang's __builtin_ functions share.
#pragma once

#include "compiler/front/opencl_c/parse/parser.h"

typedef struct BuiltinCall {
    Parser *parser;
    Checker *checker;
    Location location;
    const char *name;
    ExprList arguments;
    Sequence steps; // that come before its value
} BuiltinCall;

// clang_builtins.c

Expr *builtin_misused(const BuiltinCall *call, const char *needs);

// memory_builtins.c

// A pointer to `target`, in the space that `pointer` is in.
Expr *builtin_pointer_as(const BuiltinCall *call, Expr *pointer, const Type *target);
Expr *builtin_copy(BuiltinCall *call, bool may_overlap);
Expr *builtin_fill(BuiltinCall *call);
