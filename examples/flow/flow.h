// Dense optical flow between the consecutive frames of a sequence. Every step is a kernel, and a
// frame's pyramid stays on the device until it has served as the first frame too.
#pragma once

#include "common.h"

// The work on one level of the pyramid.
typedef struct FlowEffort {
    int warps;  // linearisations
    int sweeps; // of the linear solver, for each
    int reach;  // from how many pixels away each pixel tries its neighbours' motion; it halves with
                // each warp
} FlowEffort;

typedef struct FlowPreset {
    FlowEffort finest;
    FlowEffort second;
    FlowEffort coarser;
    const char *options; // for flow.cl
} FlowPreset;

extern const FlowPreset fast_flow;
extern const FlowPreset accurate_flow;

typedef struct Flow Flow;

// It builds the example's program, and lasts until the example finishes.
Flow *flow_create(Example *example, int width, int height, const FlowPreset *preset);

// Takes a byte of grey for each pixel. From the second frame on, it enqueues the flow from the
// frame before, and returns the buffer that will hold each pixel's motion across and down, as
// floats.
cl_mem flow_add_frame(Flow *flow, const uint8_t *grey);
