// Formats and prints what a kernel's printf calls have recorded.
#pragma once

#include <stddef.h>

#include "compiler/ir/module.h"

// The buffer's first 16 bytes were zero before the launch. Writes to standard output.
void printf_flush(const void *buffer, size_t size);
