// From the typed tree to structured IR.
#pragma once

#include "compiler/front/opencl_c/parse/parse.h"

typedef struct Lowering Lowering;

// The IR goes in the module's arena, and all else in `scratch`. The parser supplies the bodies of
// built-in functions.
Lowering *lowering_create(Arena *scratch, IrModule *module, Parser *parser, Sources *sources,
                          const CompileTarget *target);

// For -g. It comes before any request.
void lowering_keep_debug_notes(Lowering *lowering, const SourceText *source);

// Asks for a function, a kernel or a variable, and so for everything that it reaches.
void lowering_request(Lowering *lowering, Symbol *symbol);

// Lowers what has been asked for. False if an error was reported.
bool lowering_finish(Lowering *lowering);
