// The spellings that the printer and the parser share.
#pragma once

#include "compiler/ir/ir.h"

extern const char *const ir_space_names[IR_SPACE_COUNT];

// What comes before each block of a control instruction: "", "else", "body" or "results".
const char *ir_block_keyword(IrOp op, int block_index);
