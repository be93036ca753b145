// For the inliner, where a copy of a callee for each call would be too much.
#pragma once

#include "compiler/ir/ir.h"

// Leaves one call of each callee. Neither the function nor anything that it calls may have a
// barrier or a meeting of a sub-group.
void share_calls(IrFunction *function, IrFunction *const *callees, size_t count);
