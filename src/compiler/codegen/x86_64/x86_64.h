// The back end for x86-64. Both machines need FMA, BMI, BMI2, LZCNT and POPCNT too.
#pragma once

#include "compiler/codegen/machine/machine.h"

extern const Machine x86_64_avx2;
extern const Machine x86_64_avx512; // with its F, CD, VL, DQ and BW parts
