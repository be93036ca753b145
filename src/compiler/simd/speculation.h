// The run-time tests of what the lane analysis speculates.
#pragma once

#include "compiler/codegen/ir/builder.h"
#include "compiler/simd/lanes.h"

// Whether a speculation holds along one row. `operands` and `result` are the first lane's.
VirInstr *test_speculation(VirBuilder *builder, Lanes *lanes, const IrInstr *instr,
                           VirInstr **operands, VirInstr *result);

// Of two integers or two bools.
VirInstr *are_equal(VirBuilder *builder, VirInstr *a, VirInstr *b);

// Whether the first and the last lane of such a value can stand for those between them.
bool can_test_ends(const Lanes *lanes, IrType type, LaneForm form);
