// The id that the linker gave to the library or program that holds the driver.
#pragma once

#include <stddef.h>

// NULL if it was linked without one.
const void *find_build_id(size_t *size);
