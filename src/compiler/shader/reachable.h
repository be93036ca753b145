// The search that a shader makes in the launch's table of ReachableBuffer.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/ir/module.h"

// Unless `is_known` is true already, turns the i64 host address into the device's if the table has
// it. Gives whether the address is now known.
IrInstr *translate_if_reachable(IrBuilder *builder, const IrKernel *kernel, IrInstr **address,
                                IrInstr *is_known);
