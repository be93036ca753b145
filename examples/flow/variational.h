// Dense optical flow between two grey images whose values run from 0 to 255.
#pragma once

#include "../common.h"
#include "planes.h"

typedef struct Flow {
    Plane motion[2]; // across and down, in pixels
} Flow;

// `apply` is the kernel of optical_flow.cl.
Flow estimate_flow(const Example *example, cl_kernel apply, const Plane *first,
                   const Plane *second);
void free_flow(Flow *flow);
