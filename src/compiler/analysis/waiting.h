// Which loops may go round until another work-item has done something.
#pragma once

#include "compiler/ir/ir.h"

// The loops without a group's barrier that poll memory, by an atomic or a volatile load, and whose
// end depends on what such a poll gives. One that only retries a compare-and-exchange is not
// listed.
IrInstrList find_waiting_loops(Arena *arena, const IrFunction *function);
