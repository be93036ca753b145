// The one table of drivers. docs/gles3.md gives the source of each entry.
#include "devices/gl/quirks.h"

#include <string.h>

static const struct {
    const char *name; // part of the renderer's or the vendor's; the first match counts
    GlQuirks quirks;
} drivers[] = {
    {"llvmpipe", {GL_QUIRK_SOFTWARE | GL_QUIRK_WRAPPING_INDICES, 0x10005, 8, 2, 1}},
    {"softpipe", {GL_QUIRK_SOFTWARE, 0x10005, 4, 1, 1}},
    {"SwiftShader", {GL_QUIRK_SOFTWARE, 0x1ae0, 4, 2, 1}},
    {"NVIDIA",
     {GL_QUIRK_BARRIER_ORDERS_SHARED | GL_QUIRK_WRAPPING_INDICES | GL_QUIRK_PLAIN_TESTS |
          GL_QUIRK_OVERLAPS_DISPATCHES,
      0x10de, 32, 32, 16}},
    {"AMD", {0, 0x1002, 64, 16, 16}},
    {"Intel", {0, 0x8086, 16, 24, 4}},
    {"Adreno (TM) 4", {GL_QUIRK_FLUSH_AFTER_BARRIER, 0x5143, 32, 2, 4}},
    {"Adreno (TM) 5", {GL_QUIRK_FLUSH_AFTER_BARRIER, 0x5143, 32, 2, 4}},
    {"Adreno", {0, 0x5143, 64, 2, 4}},
    {"Mali", {GL_QUIRK_NO_READONLY, 0x13b5, 16, 4, 4}},
    {"PowerVR", {0, 0x1010, 32, 2, 4}},
    {"V3D", {0, 0x14e4, 16, 1, 4}},
};

GlQuirks gl_find_quirks(const GlIdentity *identity)
{
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        if (strstr(identity->renderer, drivers[i].name) ||
            strstr(identity->vendor, drivers[i].name)) {
            return drivers[i].quirks;
        }
    }
    return (GlQuirks){.simd_width = 32, .compute_units = 1, .merge_limit = 4};
}
