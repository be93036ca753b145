// Functions of the built-in library, for a pass that replaces an op by a call. This is all that
// passes see of the front end. They inline the calls afterwards.
#pragma once

#include "compiler/ir/builder.h"

typedef struct Routines Routines;

// Each routine is compiled when it is first called, and lasts as long as the arena.
Routines *routines_create(Arena *arena, IrType pointer_int);

// The function must have one overload. A vector is passed as its scalars, and a vector result is
// stored through an extra first argument.
IrInstr *call_routine(Routines *routines, IrBuilder *builder, const char *name,
                      IrInstr *const *arguments);
