// What most programs do, as a careful one would: it stops at the first error, and releases all.
#pragma once

#include <CL/cl.h>

enum {
    WRONG_RESULT = 1, // though every call and event succeeded
};

// Builds a program whose code depends on `seed`, moves data in each of the usual ways, launches
// two kernels, and checks their results. Returns the first error, of a call or of an event.
cl_int run_typical_program(cl_context context, int seed);

// The same in a context of its own, on all devices.
cl_int run_typical_process(int seed);
