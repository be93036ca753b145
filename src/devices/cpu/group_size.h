// The group size for a launch that leaves it open. It is the same for both engines.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Each size divides the global one.
void choose_group_size(const size_t global_size[3], bool kernel_sees_groups, unsigned thread_count,
                       size_t local_size[3]);
