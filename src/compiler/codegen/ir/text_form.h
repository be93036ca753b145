// The vector IR as text, for people and for tests.
#pragma once

#include "compiler/codegen/ir/vector_ir.h"
#include "support/text.h"

// Values are numbered in the order in which they stand. A machine's ops have no text form.
void vir_print(const VirFunction *function, Text *out);
