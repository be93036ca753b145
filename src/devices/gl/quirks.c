// A layer such as ANGLE or zink passes shaders on to another driver, whose faults they then meet.
// So a workaround applies wherever its driver is named, and a guarantee only to a driver that is
// reached directly. docs/internals/gpu.md gives the source of each entry.
#include "devices/gl/quirks.h"

#include <fnmatch.h>
#include <stdio.h>

#include "devices/gpu/workarounds.h"

enum {
    NVIDIA_GUARANTEES = SHADER_BARRIER_ORDERS_SHARED | SHADER_WRAPPING_INDICES |
                        SHADER_PLAIN_TESTS | SHADER_CLOSE_EXP2,
};

// The patterns are for "RENDERER; VENDOR; VERSION". Every row that matches counts.
static const struct {
    const char *pattern;
    const char *unless;
    GlQuirks quirks;
} drivers[] = {
    {"*NVIDIA*", "*NVK*", {.flags = GL_QUIRK_CANNOT_RESTART, .workarounds = NVIDIA_WORKAROUNDS}},
    {"*; OpenGL ES ?.? NVIDIA*", "", {.guarantees = NVIDIA_GUARANTEES}},
    {"*; OpenGL ES ?.? NVIDIA*", "*Tegra*", {.flags = GL_QUIRK_OVERLAPS_DISPATCHES}},
    {"*Mesa*", "", {.workarounds = MESA_WORKAROUNDS}},
    // Those of Mesa's Vulkan drivers that ANGLE may name without the word.
    {"ANGLE*llvmpipe*", "", {.workarounds = MESA_WORKAROUNDS}},
    {"ANGLE*RADV*", "", {.workarounds = MESA_WORKAROUNDS}},
    {"ANGLE*NVK*", "", {.workarounds = MESA_WORKAROUNDS}},
    {"ANGLE*Turnip*", "", {.workarounds = MESA_WORKAROUNDS}},
    {"ANGLE*V3D*", "", {.workarounds = MESA_WORKAROUNDS}},
    {"ANGLE*panvk*", "", {.workarounds = MESA_WORKAROUNDS}},
    {"ANGLE*Honeykrisp*", "", {.workarounds = MESA_WORKAROUNDS}},
    {"ANGLE*Venus*", "", {.workarounds = MESA_WORKAROUNDS}},
    {"*; OpenGL ES ?.? Mesa*", "zink*", {.guarantees = SHADER_WRAPPING_INDICES}},
    {"*llvmpipe*", "", {.workarounds = LLVMPIPE_WORKAROUNDS}},
    {"*SwiftShader*", "", {.workarounds = SWIFTSHADER_WORKAROUNDS}},
    {"Adreno (TM) [45]*", "*Mesa*", {.flags = GL_QUIRK_FLUSH_AFTER_BARRIER}},
    {"*Mali*", "*(Panfrost)*", {.workarounds = SHADER_AVOID_READONLY}},
};

GlQuirks gl_find_quirks(const GpuIdentity *identity)
{
    char text[sizeof *identity + 4];
    snprintf(text, sizeof text, "%s; %s; %s", identity->name, identity->vendor, identity->version);
    GlQuirks quirks = {0};
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        if (fnmatch(drivers[i].pattern, text, 0) == 0 && fnmatch(drivers[i].unless, text, 0) != 0) {
            quirks.flags |= drivers[i].quirks.flags;
            quirks.guarantees |= drivers[i].quirks.guarantees;
            quirks.workarounds |= drivers[i].quirks.workarounds;
        }
    }
    return quirks;
}
