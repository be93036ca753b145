// The back end for AArch64 with NEON.
#pragma once

#include "compiler/codegen/machine/machine.h"

extern const Machine aarch64_baseline; // ARMv8.0
extern const Machine aarch64_lse;      // with the atomic instructions of ARMv8.1
extern const Machine aarch64_fp16;     // and with ARMv8.2's arithmetic on halves
extern const Machine aarch64_dot;      // and with its dot products
