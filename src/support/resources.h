// The share of the machine that this process may use.
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

unsigned usable_processor_count(void); // at least 1
uint64_t usable_memory_size(void);

#ifdef __linux__
// The processors that any part of the process may run on, though this thread be pinned to one.
bool find_process_affinity(cpu_set_t *processors);
#endif
