// What is concluded about a GPU without running anything on it.
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "devices/gl/quirks.h"
#include "devices/gpu/claims.h"
#include "devices/gpu/machine.h"

#define ANGLE_VERSION "OpenGL ES 3.1 (ANGLE 2.1.23473)"
#define MESA_VERSION "OpenGL ES 3.2 Mesa 25.0.7"
#define NVIDIA_VERSION "OpenGL ES 3.2 NVIDIA 580.65"

static const GpuIdentity h100 = {"NVIDIA Corporation", "NVIDIA H100/PCIe/SSE2", NVIDIA_VERSION,
                                 false};
static const GpuIdentity jetson = {"NVIDIA Corporation", "NVIDIA Tegra Orin (nvgpu)/integrated",
                                   NVIDIA_VERSION, false};
static const GpuIdentity freedreno = {"freedreno", "FD630", MESA_VERSION, false};
static const GpuIdentity adreno = {"Qualcomm", "Adreno (TM) 630", "OpenGL ES 3.2 V@0502.0", false};
static const GpuIdentity apple = {"Mesa", "Apple M1 (G13G B1)", MESA_VERSION, false};
static const GpuIdentity panfrost = {"Mesa", "Mali-G52 (Panfrost)", MESA_VERSION, false};
static const GpuIdentity angle_on_mali = {
    "Google Inc. (ARM)", "ANGLE (ARM, Vulkan 1.3.247 (Mali-G715 (0xB8A20000)), Mali-G715-43.0.0)",
    ANGLE_VERSION, false};
static const GpuIdentity angle_on_nvidia = {
    "Google Inc. (NVIDIA)", "ANGLE (NVIDIA, Vulkan 1.4.312 (NVIDIA H100 (0x2330)), NVIDIA-580.65)",
    ANGLE_VERSION, false};

static GpuFamily family_of(const GpuIdentity *identity)
{
    return find_gpu_family(identity->name, identity->vendor);
}

static void a_gpu_is_known_under_each_of_its_names(void **state)
{
    (void)state;
    assert_memory_equal((GpuFamily[]){family_of(&freedreno)}, (GpuFamily[]){family_of(&adreno)},
                        sizeof(GpuFamily));
    assert_int_equal(family_of(&freedreno).vendor_id, 0x5143);
    assert_int_equal(family_of(&apple).vendor_id, 0x106b);
    assert_int_equal(family_of(&angle_on_mali).vendor_id, 0x13b5);
    assert_int_equal(family_of(&angle_on_mali).simd_width, family_of(&panfrost).simd_width);
    GpuFamily unknown = find_gpu_family("Pebble 9", "Pebbles");
    assert_true(unknown.vendor_id != 0 && unknown.clock_mhz != 0);
}

static void a_jetson_is_no_h100(void **state)
{
    (void)state;
    assert_true(family_of(&jetson).compute_units * 4 <= family_of(&h100).compute_units);
    assert_true(gl_find_quirks(&h100).flags & GL_QUIRK_OVERLAPS_DISPATCHES);
    assert_false(gl_find_quirks(&jetson).flags & GL_QUIRK_OVERLAPS_DISPATCHES);
    assert_int_equal(gl_find_quirks(&jetson).workarounds, gl_find_quirks(&h100).workarounds);
}

static void a_workaround_is_only_for_its_driver(void **state)
{
    (void)state;
    uint32_t for_nvidia = gl_find_quirks(&h100).workarounds;
    assert_int_not_equal(for_nvidia, 0);
    assert_int_equal(gl_find_quirks(&adreno).workarounds, 0);
    assert_int_equal(gl_find_quirks(&freedreno).workarounds & for_nvidia, 0);
    assert_false(gl_find_quirks(&panfrost).workarounds & SHADER_AVOID_READONLY);
}

static void a_layer_has_the_faults_of_its_driver_but_not_the_guarantees(void **state)
{
    (void)state;
    assert_int_equal(gl_find_quirks(&angle_on_nvidia).workarounds,
                     gl_find_quirks(&h100).workarounds);
    assert_int_equal(gl_find_quirks(&angle_on_nvidia).guarantees, 0);
    assert_true(gl_find_quirks(&angle_on_mali).workarounds & SHADER_AVOID_READONLY);
}

static DeviceInfo describe_minimum(bool rounds_to_nearest)
{
    GpuFacts facts = {.target = minimum_shader_target,
                      .memory_mib = 4096,
                      .rounds_to_nearest = rounds_to_nearest,
                      .has_infinity_and_nan = true};
    DeviceInfo info = {0};
    describe_compute_device(&facts, &info);
    return info;
}

static void an_embedded_device_names_its_long_integers(void **state)
{
    (void)state;
    assert_true(describe_minimum(false).target.is_embedded_profile);
    assert_non_null(strstr(describe_minimum(false).target.extensions, "cles_khr_int64"));
    assert_null(strstr(describe_minimum(true).target.extensions, "cles_khr_int64"));
}

static void a_buffer_may_be_larger_than_a_binding(void **state)
{
    (void)state;
    assert_true(describe_minimum(true).max_allocation_size >=
                2ULL * minimum_shader_target.binding_size);
}

static bool is_same_view(MachineView a, MachineView b)
{
    return memcmp(&a.fingerprint, &b.fingerprint, sizeof a.fingerprint) == 0;
}

static void gaining_a_gpu_outdates_what_was_cached(void **state)
{
    (void)state;
    char root[] = "machine-XXXXXX";
    assert_non_null(mkdtemp(root));
    int folder = open(root, O_DIRECTORY);
    assert_int_equal(mkdirat(folder, "dev", 0700) | mkdirat(folder, "dev/dri", 0700), 0);
    MachineView bare = view_machine(root);
    assert_false(bare.can_open_a_gpu);
    assert_true(is_same_view(bare, view_machine(root)));

    close(openat(folder, "dev/dri/renderD128", O_CREAT | O_WRONLY, 0));
    MachineView forbidden = view_machine(root);
    assert_int_equal(forbidden.can_open_a_gpu, geteuid() == 0);
    assert_int_equal(fchmodat(folder, "dev/dri/renderD128", 0600, 0), 0);
    MachineView allowed = view_machine(root);
    assert_true(allowed.can_open_a_gpu);
    assert_false(is_same_view(bare, forbidden) || is_same_view(forbidden, allowed));

    unlinkat(folder, "dev/dri/renderD128", 0);
    unlinkat(folder, "dev/dri", AT_REMOVEDIR);
    unlinkat(folder, "dev", AT_REMOVEDIR);
    close(folder);
    assert_int_equal(rmdir(root), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gpu_is_known_under_each_of_its_names),
        cmocka_unit_test(a_jetson_is_no_h100),
        cmocka_unit_test(a_workaround_is_only_for_its_driver),
        cmocka_unit_test(a_layer_has_the_faults_of_its_driver_but_not_the_guarantees),
        cmocka_unit_test(an_embedded_device_names_its_long_integers),
        cmocka_unit_test(a_buffer_may_be_larger_than_a_binding),
        cmocka_unit_test(gaining_a_gpu_outdates_what_was_cached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
