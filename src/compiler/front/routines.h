// Functions of the built-in library, for a pass that replaces an op by a call, and for the SPIR-V
// front end. This is all that passes see of a front end. They inline the calls afterwards.
#pragma once

#include "compiler/front/opencl_c/request.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/module.h"

typedef struct Routines Routines;

// Each routine is compiled when it is first called, and lasts as long as the arena.
Routines *routines_create(Arena *arena, IrType pointer_int);

// These routines become functions of the module, and are as a program with these options has them.
Routines *routines_for_module(Arena *scratch, IrModule *module, const BuildOptions *options,
                              const CompileTarget *target);

// Compiles a function in the library's language. NULL if it has errors, which ends all use of the
// routines.
IrFunction *define_routine(Routines *routines, const char *head, const char *body);

// The function must have one overload. A vector is passed as its scalars, and a vector result is
// stored through an extra first argument.
IrInstr *call_routine(Routines *routines, IrBuilder *builder, const char *name,
                      IrInstr *const *arguments);
