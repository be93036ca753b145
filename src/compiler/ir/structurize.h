// Turns labels and gotos into the IR's ifs, loops and exits.
#pragma once

#include "compiler/ir/ir.h"

// On entry the function has no `phi` or `result` values, and a `goto` may stand anywhere and
// name a label anywhere: the front end writes break, continue, return and switch that way too. Its
// loops may already have exits. On return no label is left and the scope rule holds; the flags that
// this takes are private variables.
void ir_structurize(IrFunction *function);
