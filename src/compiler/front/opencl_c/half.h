// The values of half constants, which C has no type for.
#pragma once

#include <stdint.h>

double half_value(uint64_t bits);
uint64_t half_bits(double value); // to nearest even
