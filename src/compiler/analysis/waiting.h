// Which loops may run until another work-item has done something. Such a loop polls memory, by an
// atomic or a volatile load, and its end depends on what a poll gives. One that only retries a
// compare-and-exchange does not count.
#pragma once

#include "compiler/ir/ir.h"

// One that holds a group's barrier can only wait for another group.
IrInstrList find_waiting_loops(Arena *arena, const IrFunction *function);
