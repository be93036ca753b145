// Runs a function of the vector IR one instruction and one lane at a time, on this process's
// memory.
#pragma once

#include "compiler/codegen/ir/vector_ir.h"

void evaluate_function(const VirFunction *function, const uint64_t *parameters);
