// A module as bytes, for program binaries and cache keys.
#pragma once

#include "compiler/ir/module.h"

enum {
    IR_FORMAT_VERSION = 3, // what is written; every earlier version is read too
};

void ir_serialize(const IrModule *module, Text *bytes);

// NULL unless the bytes are a whole, valid module. Its calls are not checked for recursion, so it
// passes through ir_finish_module again before it runs.
IrModule *ir_deserialize(Arena *arena, const void *bytes, size_t size, unsigned version);
