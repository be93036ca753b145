// Finds out what a driver really does, by running kernels through the same compiler as any other.
// Each shortcut that the driver might allow is first taken, and dropped if a check of it fails.
#include "devices/gpu/self_test.h"

#include "devices/gpu/claims.h"
#include "devices/gpu/feature_test.h"
#include "devices/gpu/tester.h"
#include "support/log.h"

// Bits of the result of `arithmetic`, each set if its check failed.
typedef enum Fault {
    FAULT_INTEGERS = 1 << 0,
    FAULT_REARRANGES = 1 << 1,
    FAULT_NAN_TESTS = 1 << 2,
    FAULT_FMA = 1 << 3,
    FAULT_DIVISION = 1 << 4,
    FAULT_CONVERSIONS = 1 << 5,
    FAULT_MINIMUM = 1 << 6,
    FAULT_SIGNS = 1 << 7,
    FAULT_ROUNDING = 1 << 8,
    FAULT_SPECIAL_VALUES = 1 << 9,
    FAULT_UNSIGNED_CONVERSIONS = 1 << 10,
} Fault;

enum {
    LONG_LOOP_ITERATIONS = 1 << 18,
    UNEVEN_GROUP = 103,
    LARGEST_TESTED_GROUP = 1024,
};

static const struct {
    uint32_t faults;
    uint32_t guarantees;
} remedies[] = {
    {FAULT_REARRANGES, SHADER_PRECISE | SHADER_FUSED_FMA},
    {FAULT_NAN_TESTS, SHADER_PLAIN_TESTS},
    {FAULT_FMA, SHADER_FUSED_FMA},
    {FAULT_DIVISION, SHADER_FULL_RANGE_DIVISION},
    {FAULT_CONVERSIONS, SHADER_SATURATING_CONVERSIONS},
    {FAULT_MINIMUM, SHADER_MIN_DROPS_NAN},
    {FAULT_SIGNS, SHADER_EXACT_SIGNS},
};

// The word comes in as zero, and hides the numbers from both compilers. K makes one from its bits.
static const char source[] =
    "#define K(bits) as_float(bits##u ^ z)\n"
    "#define IS(x, bits) (as_uint(x) == bits##u)\n"
    "#define CHECK(bit, holds) faults |= (holds) ? 0 : 1 << bit\n"
    "kernel void arithmetic(global uint *word) {\n"
    "  uint z = atomic_or(word, 0), faults = 0x8000;\n"
    "  float one = K(0x3f800000), tiny = K(0x30800000), above = K(0x3f800001);\n"
    "  float huge = K(0x7f000000), inf = K(0x7f800000), nan = K(0x7fc00000);\n"
    "  float zero = K(0x0), minus_zero = K(0x80000000), minus_small = K(0xbe800000);\n"
    "  CHECK(0, (0xfedcba98 ^ z) / (0x12345 ^ z) == 57344 & (int)(0x80000000 ^ z) % 7 == -2 &\n"
    "           mul_hi(0xfedcba98 ^ z, 0x87654321) == 0x86cb3650 & clz(0x80000001 ^ z) == 0);\n"
    "  CHECK(1, tiny - ((one + tiny) - one) == tiny);\n"
    "  float square = above * above;\n"
    "  CHECK(1, IS(square - K(0x3f800002), 0x0));\n"
    "  CHECK(2, !(nan < one) & !(one <= nan) & nan != nan & IS(nan < tiny ? nan : tiny, "
    "0x30800000));\n"
    "  CHECK(2, IS(tiny < nan ? tiny : nan, 0x7fc00000));\n"
    "  uint count = z;\n"
    "  while (count < 3 + z && nan * count < one) { count++; }\n"
    "  CHECK(2, count == 0 & !(nan <= tiny & tiny < one) & !(nan < huge | huge < nan));\n"
    "  CHECK(2, IS(0.0f - zero, 0x0) & IS(minus_zero + 0.0f, 0x0) & isnan(inf * 0.0f));\n"
    "  CHECK(3, IS(fma(above, above, K(0xbf800002)), 0x28800000));\n"
    "  CHECK(4, abs_diff(as_uint(K(0x7e000000) / huge), 0x3e800000u) < 3);\n"
    "  CHECK(5, convert_int_sat(huge) == INT_MAX & convert_int_sat(-inf) == INT_MIN &\n"
    "           convert_int_sat(nan) == 0 & convert_uint_sat(huge) == UINT_MAX &\n"
    "           convert_uint_sat(-huge) == 0 & convert_uint_sat(nan) == 0);\n"
    "  CHECK(6, fmin(nan, 2.0f) == 2 & fmax(nan, 2.0f) == 2 & fmin(3.0f, nan) == 3);\n"
    "  CHECK(7, IS(-zero, 0x80000000) & IS(fabs(minus_zero), 0x0) & IS(sqrt(zero), 0x0) &\n"
    "           IS(sqrt(minus_zero), 0x80000000) & IS(sqrt(inf), 0x7f800000) &\n"
    "           isnan(sqrt(minus_small)) & IS(ceil(minus_small), 0x80000000) &\n"
    "           IS(trunc(minus_small), 0x80000000) & IS(rint(minus_small), 0x80000000) &\n"
    "           IS(floor(minus_zero), 0x80000000));\n"
    "  CHECK(8, IS(one + K(0x33c00000), 0x3f800001) & IS(one + K(0x33800000), 0x3f800000) &\n"
    "           IS(above + K(0x33800000), 0x3f800002) & IS(above * K(0x3fc00001), 0x3fc00003) &\n"
    "           IS((float)(int)(0x1000003 ^ z), 0x4b800002) & IS((float)~z, 0x4f800000));\n"
    "  CHECK(9, IS(huge * huge, 0x7f800000) & isnan(inf * zero) & isnan(nan + one) &\n"
    "           IS(one / zero, 0x7f800000) & isnan(inf - K(0x7f800000)));\n"
    "  CHECK(10, IS((float)(0xc608b378 ^ z), 0x4f4608b3));\n"
    "  *word = faults;\n"
    "}\n"
    "kernel void count_iterations(global uint *word) {\n"
    "  uint limit = *word, count = 0, noise = limit;\n"
    "  do { noise = noise * noise | 1; count++; } while (count < limit && noise != 2);\n"
    "  *word = count;\n"
    "}\n"
    "kernel void private_arrays(global uint *word) {\n"
    "  uint id = get_local_id(0), array[8] = {0};\n"
    "  array[id % 8] = id + 1;\n"
    "  if (array[id * id * id % 2 + id % 8 / 2 * 2] == id + 1) { atomic_inc(word); }\n"
    "}\n"
    "kernel void loop_results(global uint *word) {\n"
    "  uint id = get_local_id(0), at = id % 4, loaded;\n"
    "  atomic_xchg(word + 4 + at, at + 1);\n"
    "  barrier(CLK_GLOBAL_MEM_FENCE);\n"
    "  do { loaded = word[4 + at++]; } while (loaded < 4 & at < 8);\n"
    "  if (loaded == 4) { atomic_inc(word); }\n"
    "}\n"
    "kernel void fences(global uint *word) {\n"
    "  for (uint i = get_local_id(0); i < 64; i += 8) { mem_fence(CLK_GLOBAL_MEM_FENCE); }\n"
    "  atomic_inc(word);\n"
    "}\n"
    "kernel void sub_groups(global uint *word) {\n"
    "  local uint ids[1024];\n"
    "  uint id = get_local_id(0), lane = get_sub_group_local_id(), first = id - lane;\n"
    "  uint size = get_sub_group_size(), x = id;\n"
    "  for (uint i = 0; i < lane % 3; i++) { ids[id] = x = x * x + i; }\n"
    "  bool holds = sub_group_broadcast(id, size - 1) == first + size - 1;\n"
    "  if (get_sub_group_id() % 3 != 1) {\n"
    "    holds &= sub_group_scan_inclusive_add(id) == (first + id) * (lane + 1) / 2;\n"
    "    ids[id] = x;\n"
    "    sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    holds &= ids[first + size / 2] == sub_group_broadcast(x, size / 2);\n"
    "  }\n"
    "  for (uint i = get_sub_group_id(); i < 6; i++) { sub_group_barrier(CLK_LOCAL_MEM_FENCE); }\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  if (holds) { atomic_inc(word); }\n"
    "}\n";

static const char warm_up_source[] =
    "kernel void warm_up(global uint *word) {\n"
    "  float x = *word;\n"
    "  for (int i = 0; i < 4; i++) { x = x * x + *word; barrier(CLK_LOCAL_MEM_FENCE); }\n"
    "  *word = x;\n"
    "}\n";

static bool test_arithmetic(Tester *tester)
{
    GpuFacts *facts = &tester->gpu->facts;
    uint32_t faults = 0;
    for (uint32_t tried = ~facts->target.guarantees; tried != facts->target.guarantees;) {
        tried = facts->target.guarantees;
        faults = 0;
        if (!run_kernel(tester, "arithmetic", &faults)) {
            return false;
        }
        log_message(LOG_DEBUG, "%s: self-test with guarantees 0x%x gives 0x%x", tester->gpu->name,
                    tried, faults);
        for (size_t i = 0; i < COUNT_OF(remedies); i++) {
            if (faults & remedies[i].faults) {
                facts->target.guarantees &= ~remedies[i].guarantees;
            }
        }
    }
    facts->rounds_to_nearest = !(faults & FAULT_ROUNDING);
    facts->target.workarounds |= facts->rounds_to_nearest ? 0 : SHADER_EMULATE_NEAREST;
    if (faults & FAULT_UNSIGNED_CONVERSIONS) {
        facts->target.workarounds |= SHADER_SPLIT_UNSIGNED_CONVERSIONS;
    }
    facts->has_infinity_and_nan = !(faults & (FAULT_SPECIAL_VALUES | FAULT_NAN_TESTS));
    if (!(faults & PASSED_MARK) || faults & (FAULT_INTEGERS | FAULT_REARRANGES)) {
        device_fail(tester->error, 0, "%s gets the self-test's arithmetic wrong (checks 0x%x)",
                    tester->gpu->driver->identity.name, faults ^ PASSED_MARK);
        return false;
    }
    return true;
}

static bool test_loops(Tester *tester)
{
    GpuFacts *facts = &tester->gpu->facts;
    uint32_t count = LONG_LOOP_ITERATIONS;
    if (!run_kernel(tester, "count_iterations", &count)) {
        return false;
    }
    if (count == LONG_LOOP_ITERATIONS) {
        return true;
    }
    facts->target.loop_cap = MAX(count, 1);
    count = LONG_LOOP_ITERATIONS;
    if (run_kernel(tester, "count_iterations", &count)) {
        device_fail(tester->error, 0, "%s cuts loops short in a way that cannot be detected",
                    tester->gpu->driver->identity.name);
        return false;
    }
    return true;
}

static bool indexes_private_arrays(Tester *tester)
{
    uint32_t passed = 0;
    return run_group(tester, "private_arrays", UNEVEN_GROUP, &passed) && passed == UNEVEN_GROUP;
}

// It is the fault of drivers that run invocations as the lanes of a processor's vectors.
static void test_loop_results(Tester *tester)
{
    uint32_t passed = 0;
    if (tester->gpu->driver->identity.is_software &&
        run_group(tester, "loop_results", UNEVEN_GROUP, &passed) && passed != UNEVEN_GROUP) {
        tester->gpu->facts.target.workarounds |= SHADER_ADD_IDLE_EXITS;
        log_message(LOG_DEBUG, "%s: loops get an idle exit", tester->gpu->name);
    }
}

static void test_fences(Tester *tester)
{
    uint32_t passed = 0;
    if (tester->gpu->driver->identity.is_software &&
        run_group(tester, "fences", UNEVEN_GROUP, &passed) && passed != UNEVEN_GROUP) {
        tester->gpu->facts.target.workarounds |= SHADER_OMIT_FENCES;
        log_message(LOG_DEBUG, "%s: fences are left out", tester->gpu->name);
    }
}

// Nothing promises that the driver fills its sub-groups in the order of the invocations, or that
// these come together again after a branch. Some drivers stop the whole group at a sub-group's
// barrier, and lose the invocations that pass more barriers than the last sub-group does.
static void test_sub_groups(Tester *tester)
{
    ShaderTarget *target = &tester->gpu->facts.target;
    uint32_t largest = MIN(target->max_invocations, target->max_group_size[0]);
    const uint32_t sizes[] = {UNEVEN_GROUP, MIN(largest, LARGEST_TESTED_GROUP)};
    for (size_t i = 0; i < COUNT_OF(sizes) && target->sub_group_size; i++) {
        uint32_t passed = 0;
        if (!run_group(tester, "sub_groups", sizes[i], &passed) || passed != sizes[i]) {
            target->sub_group_size = 0;
        }
    }
    log_message(LOG_DEBUG, "%s: sub-groups %s", tester->gpu->name,
                target->sub_group_size ? "are the driver's own" : "go through shared memory");
}

static bool test_driver(Gpu *gpu, DeviceError *error)
{
    test_features(gpu, error);
    settle_claims(&gpu->facts);
    Tester tester = {.gpu = gpu, .source = source, .error = error};
    bool has_passed = tester_begin(&tester) && test_arithmetic(&tester) && test_loops(&tester);
    if (has_passed) {
        bool spills = !indexes_private_arrays(&tester);
        gpu->facts.target.workarounds |= spills ? SHADER_SPILL_PRIVATE_ARRAYS : 0;
        log_message(LOG_DEBUG, "%s: private arrays are in %s", gpu->name,
                    spills ? "a buffer" : "the shader");
        test_loop_results(&tester);
        test_fences(&tester);
        test_sub_groups(&tester);
    }
    tester_end(&tester);
    return has_passed;
}

// Some of the faults that it looks for make a group end early, which must not lose the device.
bool run_self_test(Gpu *gpu, DeviceError *error)
{
    uint32_t proves_completion = gpu->facts.target.proves_completion;
    gpu->facts.target.proves_completion = false;
    bool has_passed = test_driver(gpu, error);
    gpu->facts.target.proves_completion = proves_completion;
    return has_passed;
}

void warm_up(Gpu *gpu)
{
    if (gpu->driver->identity.is_software) {
        return;
    }
    DeviceError ignored = {0};
    Tester tester = {.gpu = gpu, .source = warm_up_source, .error = &ignored};
    if (tester_begin(&tester)) {
        run_kernel(&tester, "warm_up", &(uint32_t){0});
    }
    tester_end(&tester);
}
