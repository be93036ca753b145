// What is known of drivers by name, because no self-test can find it out safely.
#pragma once

#include "devices/gl/context.h"

typedef enum GlQuirk {
    GL_QUIRK_SOFTWARE = 1 << 0,
    GL_QUIRK_FLUSH_AFTER_BARRIER = 1 << 1, // glMemoryBarrier alone does not order dispatches
    GL_QUIRK_NO_READONLY = 1 << 2,         // `readonly` blocks may be read stale
    GL_QUIRK_BARRIER_ORDERS_SHARED = 1 << 3,
    GL_QUIRK_WRAPPING_INDICES = 1 << 4,
    GL_QUIRK_PLAIN_TESTS = 1 << 5,
    // Dispatches run side by side until a flush, and the system can interrupt them without one.
    GL_QUIRK_OVERLAPS_DISPATCHES = 1 << 6,
} GlQuirk;

typedef struct GlQuirks {
    uint32_t flags;
    uint32_t vendor_id;     // PCI's, or 0
    uint32_t simd_width;    // invocations that run in step
    uint32_t compute_units; // typical of the family: GLES has no query
    uint32_t merge_limit;   // work-items an invocation that its registers usually allow
} GlQuirks;

GlQuirks gl_find_quirks(const GlIdentity *identity);
