// What a device says of its partitions.
#pragma once

#include "api/query.h"

cl_int answer_about_partitions(const Query *query, Executor *device);
