// Which accesses reach memory that the kernel only reads, or only writes.
#pragma once

#include "compiler/simd/plan.h"

// Sets `is_from_input` and `is_to_output`, once the regions are known.
void find_buffer_roles(const Plan *plan);
