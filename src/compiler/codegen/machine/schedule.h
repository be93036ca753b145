// Reorders the machine instructions within each block: so that fewer values are live at once where
// registers are short, and for an in-order processor so that results have time to arrive.
#pragma once

#include "compiler/codegen/machine/machine.h"

void schedule_instructions(VirFunction *function, const Machine *machine);
