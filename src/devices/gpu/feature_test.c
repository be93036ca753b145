#include "devices/gpu/feature_test.h"

#include "devices/gpu/claims.h"
#include "devices/gpu/tester.h"
#include "support/log.h"

static const char source[] = {
#include "feature_test.inc"
};

// Each of these has a kernel of its own, and no other kernel needs it.
static const struct {
    const char *kernel;
    uint32_t capability;
    uint32_t needs;
    uint32_t guarantees[2]; // that bits 1 and 2 of its result take back
} features[] = {
    {"long_atomics", SHADER_INT64_ATOMICS, SHADER_INT64, {0}},
    {"halves", SHADER_FLOAT16, SHADER_INT16, {SHADER_FUSED_HALF_FMA}},
    {"doubles", SHADER_FLOAT64, SHADER_INT64, {SHADER_FUSED_DOUBLE_FMA, SHADER_EXACT_DOUBLES}},
};

// The one kernel of integers uses all of these.
static const uint32_t integer_capabilities[] = {
    SHADER_INT64,
    SHADER_INT16,
    SHADER_INT8,
    SHADER_SHORT_STORAGE,
    SHADER_BYTE_STORAGE,
    SHADER_DOT_PRODUCTS,
    SHADER_BUFFER_ADDRESSES,
};

static uint32_t find_faults(Tester *tester, const char *kernel)
{
    uint32_t result = 0;
    bool has_run = run_kernel(tester, kernel, &result) && result & PASSED_MARK;
    log_message(LOG_DEBUG, "%s: the self-test of %s gives 0x%x", tester->gpu->name, kernel, result);
    return has_run ? result ^ PASSED_MARK : 1;
}

static bool integers_work(Tester *tester)
{
    bool work = find_faults(tester, "integers") == 0;
    if (work && has_real_pointers(&tester->gpu->facts)) {
        tester->wants_real_pointers = true;
        work = find_faults(tester, "integers") == 0;
        tester->wants_real_pointers = false;
    }
    return work;
}

// Only if they fail together are they added one at a time.
static void test_integers(Tester *tester)
{
    ShaderTarget *target = &tester->gpu->facts.target;
    if (integers_work(tester)) {
        return;
    }
    uint32_t offered = target->capabilities;
    for (size_t i = 0; i < COUNT_OF(integer_capabilities); i++) {
        target->capabilities &= ~integer_capabilities[i];
    }
    for (size_t i = 0; i < COUNT_OF(integer_capabilities); i++) {
        uint32_t added = offered & integer_capabilities[i];
        target->capabilities |= added;
        if (added && !integers_work(tester)) {
            target->capabilities &= ~added;
        }
    }
}

// A check of one guarantee may rest on an earlier one, so they are taken back in order.
static bool feature_works(Tester *tester, size_t feature)
{
    ShaderTarget *target = &tester->gpu->facts.target;
    uint32_t faults = find_faults(tester, features[feature].kernel);
    for (size_t i = 0; i < COUNT_OF(features->guarantees); i++) {
        uint32_t guarantee = features[feature].guarantees[i] & target->guarantees;
        if (guarantee && faults & 2U << i) {
            target->guarantees &= ~guarantee;
            faults = find_faults(tester, features[feature].kernel);
        }
    }
    return faults == 0;
}

void test_features(Gpu *gpu, DeviceError *error)
{
    ShaderTarget *target = &gpu->facts.target;
    uint32_t offered = target->capabilities;
    if (offered == 0) {
        return;
    }
    Tester tester = {.gpu = gpu, .source = source, .error = error};
    if (tester_begin(&tester)) {
        test_integers(&tester);
    } else {
        target->capabilities = 0;
    }
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        uint32_t needed = features[i].capability | features[i].needs;
        if ((target->capabilities & needed) != needed || !feature_works(&tester, i)) {
            target->capabilities &= ~features[i].capability;
        }
    }
    tester_end(&tester);
    log_message(LOG_DEBUG, "%s: of the capabilities 0x%x, 0x%x pass the self-test", gpu->name,
                offered, target->capabilities);
}
