// The run-time tests of what the lane analysis has guessed.
#pragma once

#include "compiler/simd/lanes.h"
#include "compiler/simd/writer.h"

// Whether a guess holds along one row. `operands` and `result` are the first lane's.
Value test_guess(Writer *writer, Lanes *lanes, const IrInstr *instr, const Value *operands,
                 Value result);
