// How a launch's work-items are arranged in the driver's groups.
#pragma once

#include "compiler/shader/shader.h"
#include "devices/gpu/survey.h"
#include "runtime/device.h"

// A way to run a kernel. Each gives the same results, at its own speed. It has no padding.
typedef struct Tactic {
    uint8_t merge[2]; // items an invocation, along x and y
    uint8_t unroll;
    bool is_draft;        // loops stay rolled, so that the driver compiles it sooner
    bool is_strided;      // see GroupShape
    bool fuses_groups;    // to reach `invocations`, where the program's own are smaller
    uint16_t invocations; // in a group, where the program leaves that open
} Tactic;

typedef struct Geometry {
    size_t local_size[3];
    GroupShape shape;
} Geometry;

// False if the launch's sizes do not allow the tactic. One that merges nothing always does.
bool plan_geometry(const Survey *survey, const ShaderTarget *target, const Launch *launch,
                   Tactic tactic, Geometry *geometry);

bool same_geometry(const Geometry *a, const Geometry *b);
