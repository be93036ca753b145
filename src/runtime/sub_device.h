// Sub-devices. Each is an executor with some of its parent's compute units, so its commands run
// beside those of its siblings.
#pragma once

#include "runtime/executor.h"

// NULL if memory runs out.
Executor *sub_device_create(Executor *parent, const Partition *partition, cl_uint compute_units);

// A root device is not counted.
void executor_retain(Executor *executor);
void executor_release(Executor *executor);

bool executor_is_part_of(const Executor *part, const Executor *whole);
