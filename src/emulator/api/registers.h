// Estimates how many registers a GPU's compiler would give a work-item.
#pragma once

#include "runtime/build.h"

// In registers of 32 bits, and at least 1. The first call for a kernel optimises it.
unsigned estimate_registers(BuiltKernel *kernel);
