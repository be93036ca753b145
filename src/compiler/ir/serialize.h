// A module as bytes, for program binaries and cache keys.
#pragma once

#include "compiler/ir/module.h"

void ir_serialize(const IrModule *module, Text *bytes);

// NULL unless the bytes are a whole, valid module.
IrModule *ir_deserialize(Arena *arena, const void *bytes, size_t size);
