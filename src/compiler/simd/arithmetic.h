// The IR's pure ops in LLVM, on scalars and vectors alike.
#pragma once

#include "compiler/simd/writer.h"

// The operands have equal lanes. For libm they must be scalars.
Value emit_arithmetic(Writer *writer, const IrInstr *instr, const Value *operands);
