// What a few steps back through an integer's operands tell of its size.
#pragma once

#include "compiler/codegen/ir/vector_ir.h"

// The bits from this one up are 0 in every lane.
unsigned vir_unsigned_bits(const VirInstr *value);
