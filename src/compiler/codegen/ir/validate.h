#pragma once

#include "compiler/codegen/ir/vector_ir.h"

// NULL if the function is sound, else its first fault. Of a machine's ops it checks only that their
// operands are defined.
const char *vir_validate(VirFunction *function);

// In debug builds, fails the arena if the pass of this name left the function unsound.
void vir_check_after(VirFunction *function, const char *pass_name);
