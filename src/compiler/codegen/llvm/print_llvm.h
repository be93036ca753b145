// The vector IR as the text of an LLVM module, for the processors that have no back end of ours.
#pragma once

#include "compiler/codegen/ir/vector_ir.h"
#include "compiler/codegen/symbols.h"
#include "support/text.h"

// Expands the ops whose results LLVM leaves undefined for some operands, and prints the function.
void print_llvm(VirFunction *function, Text *out);

// The pipeline that suits such a module, as `opt -passes` takes it. Vector code is already in
// shape, so LLVM need only tidy it. Code for one item at a time may still have vectors in it, along
// its loops or in its data.
const char *llvm_passes(const VirFunction *function, bool has_scalar_code);
