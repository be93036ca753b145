// What is known of GL drivers by name, because no self-test can find it out safely.
#pragma once

#include "devices/gpu/driver.h"

typedef enum GlQuirk {
    GL_QUIRK_FLUSH_AFTER_BARRIER = 1 << 0, // glMemoryBarrier alone does not order dispatches
    GL_QUIRK_OVERLAPS_DISPATCHES = 1 << 1, // see GpuDriver, for this and the next
    GL_QUIRK_CANNOT_RESTART = 1 << 2,
} GlQuirk;

typedef struct GlQuirks {
    uint32_t flags;
    uint32_t guarantees; // as in ShaderTarget
    uint32_t workarounds;
} GlQuirks;

GlQuirks gl_find_quirks(const GpuIdentity *identity);
