#include "devices/gpu/family.h"

#include <fnmatch.h>
#include <string.h>

#include "support/hash.h"
#include "support/util.h"

enum {
    VENDOR_AMD = 0x1002,
    VENDOR_APPLE = 0x106b,
    VENDOR_ARM = 0x13b5,
    VENDOR_BROADCOM = 0x14e4,
    VENDOR_GOOGLE = 0x1ae0,
    VENDOR_HUAWEI = 0x19e5,
    VENDOR_IMAGINATION = 0x1010,
    VENDOR_INTEL = 0x8086,
    VENDOR_MESA = 0x10005,
    VENDOR_NVIDIA = 0x10de,
    VENDOR_QUALCOMM = 0x5143,
    VENDOR_SAMSUNG = 0x144d,
    VENDOR_VIVANTE = 0x10001,
    FIRST_UNASSIGNED_VENDOR = 1 << 24,
};

// The first match counts. A layer such as ANGLE or zink quotes the GPU's name inside its own.
static const struct {
    const char *pattern;
    GpuFamily family;
} families[] = {
    {"*llvmpipe*", {VENDOR_MESA, 8, 2, 1000, 1}},
    {"*softpipe*", {VENDOR_MESA, 4, 1, 1000, 1}},
    {"*SwiftShader*", {VENDOR_GOOGLE, 4, 2, 1000, 1}},
    {"*Tegra*", {VENDOR_NVIDIA, 32, 4, 900, 16}},
    {"NV1[23]B", {VENDOR_NVIDIA, 32, 4, 900, 16}}, // Tegra X1 and X2, as nouveau names them
    {"*NVIDIA*", {VENDOR_NVIDIA, 32, 32, 1500, 16}},
    {"NV[0-9A-F][0-9A-F]*", {VENDOR_NVIDIA, 32, 8, 1000, 4}},
    {"*AMD*", {VENDOR_AMD, 64, 16, 1500, 16}},
    {"*Radeon*", {VENDOR_AMD, 64, 16, 1500, 16}},
    {"*Xclipse*", {VENDOR_SAMSUNG, 64, 3, 1000, 4}},
    {"*Intel*", {VENDOR_INTEL, 16, 24, 1100, 4}},
    {"*Apple M[0-9]*", {VENDOR_APPLE, 32, 8, 1200, 8}},
    {"*Apple*", {VENDOR_APPLE, 32, 4, 1000, 4}},
    {"*Adreno* [2-5][0-9][0-9]*", {VENDOR_QUALCOMM, 32, 2, 500, 4}},
    {"FD[2-5][0-9][0-9]*", {VENDOR_QUALCOMM, 32, 2, 500, 4}}, // as Freedreno names them
    {"*Adreno*", {VENDOR_QUALCOMM, 64, 2, 600, 4}},
    {"FD[0-9]*", {VENDOR_QUALCOMM, 64, 2, 600, 4}},
    {"*Mali*", {VENDOR_ARM, 16, 4, 700, 4}},
    {"*Immortalis*", {VENDOR_ARM, 16, 10, 900, 4}},
    {"*Maleoon*", {VENDOR_HUAWEI, 32, 4, 700, 4}},
    {"*PowerVR*", {VENDOR_IMAGINATION, 32, 2, 600, 4}},
    {"VC4*", {VENDOR_BROADCOM, 16, 1, 300, 4}},
    {"*V3D*", {VENDOR_BROADCOM, 16, 1, 500, 4}},
    {"*Vivante*", {VENDOR_VIVANTE, 4, 2, 600, 4}},
};

GpuFamily find_gpu_family(const char *name, const char *vendor)
{
    const char *const texts[] = {name, vendor};
    for (size_t text = 0; text < COUNT_OF(texts); text++) {
        for (size_t i = 0; i < COUNT_OF(families); i++) {
            if (fnmatch(families[i].pattern, texts[text], 0) == 0) {
                return families[i].family;
            }
        }
    }
    uint32_t own_id = (uint32_t)hash_bytes(vendor, strlen(vendor)) % FIRST_UNASSIGNED_VENDOR;
    return (GpuFamily){.vendor_id = FIRST_UNASSIGNED_VENDOR + own_id,
                       .simd_width = 32,
                       .compute_units = 1,
                       .clock_mhz = 500,
                       .merge_limit = 4};
}

const char *name_gpu_vendor(uint32_t id)
{
    static const struct {
        uint32_t id;
        const char *name;
    } vendors[] = {
        {VENDOR_AMD, "AMD"},
        {VENDOR_APPLE, "Apple"},
        {VENDOR_ARM, "ARM"},
        {VENDOR_BROADCOM, "Broadcom"},
        {VENDOR_GOOGLE, "Google"},
        {VENDOR_HUAWEI, "Huawei"},
        {VENDOR_IMAGINATION, "Imagination Technologies"},
        {VENDOR_INTEL, "Intel"},
        {VENDOR_MESA, "Mesa"},
        {VENDOR_NVIDIA, "NVIDIA Corporation"},
        {VENDOR_QUALCOMM, "Qualcomm"},
        {VENDOR_SAMSUNG, "Samsung"},
        {VENDOR_VIVANTE, "Vivante"},
    };
    for (size_t i = 0; i < COUNT_OF(vendors); i++) {
        if (vendors[i].id == id) {
            return vendors[i].name;
        }
    }
    return "Unknown";
}
