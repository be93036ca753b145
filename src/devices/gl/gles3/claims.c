// What the driver says of itself, cut down to the specification's minimum where that is asked for.
#include <string.h>
#include <unistd.h>

#include "devices/gl/gles3/gpu.h"
#include "runtime/settings.h"

enum {
    MINIMUM_GROUP_COUNT = 65535,
    MINIMUM_BINDING_SIZE = 1 << 27,
    COARSEST_BINDING_ALIGNMENT = 256,
    SMALLEST_SUB_GROUP = 4,
    GPU_MEMORY_KIB_NVX = 0x9047, // of GL_NVX_gpu_memory_info, which the GLES headers lack
};

static uint32_t limit(const Gl *gl, GLenum name)
{
    return (uint32_t)gl_integer(gl, name);
}

static uint32_t axis_limit(const Gl *gl, GLenum name, unsigned axis)
{
    GLint value = 0;
    gl->GetIntegeri_v(name, axis, &value);
    return (uint32_t)value;
}

static uint32_t claimed_features(const Gl *gl)
{
    uint32_t quirks = gl_find_quirks(&gl->identity).flags;
    uint32_t features = SHADER_FULL_RANGE_DIVISION | SHADER_SATURATING_CONVERSIONS |
                        SHADER_MIN_DROPS_NAN | SHADER_EXACT_SIGNS;
    if (gl->identity.version >= 32 || gl_has_extension(gl, "GL_EXT_gpu_shader5")) {
        features |= SHADER_PRECISE | SHADER_FUSED_FMA;
    }
    if (quirks & GL_QUIRK_WRAPPING_INDICES) {
        features |= SHADER_WRAPPING_INDICES;
    }
    if (quirks & GL_QUIRK_PLAIN_TESTS) {
        features |= SHADER_PLAIN_TESTS;
    }
    if (quirks & GL_QUIRK_BARRIER_ORDERS_SHARED) {
        features |= SHADER_BARRIER_ORDERS_SHARED;
    }
    return features;
}

static uint32_t known_workarounds(const Gl *gl)
{
    uint32_t workarounds = 0;
    if (gl_find_quirks(&gl->identity).flags & GL_QUIRK_NO_READONLY) {
        workarounds |= SHADER_AVOID_READONLY;
    }
    if (strstr(gl->identity.version_text, "Mesa")) {
        workarounds |= SHADER_HIDE_FACTORS | SHADER_FENCE_BEFORE_ATOMICS;
    }
    if (strstr(gl->identity.vendor, "NVIDIA")) {
        workarounds |= SHADER_PIN_SHARED_LOADS | SHADER_ATOMIC_VOLATILE_LOADS |
                       SHADER_HIDE_NEGATIONS | SHADER_HIDE_UNSIGNED_CONVERSIONS |
                       SHADER_FOLD_CROSSING_BOUNDS;
    }
    return workarounds;
}

// Sub-groups narrower than any vector of the CPU, where a launch may have to run, are left unused.
static uint32_t claimed_sub_group_size(const Gl *gl)
{
    uint32_t needed = GL_SUBGROUP_FEATURE_BASIC_BIT_KHR | GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR;
    if (!gl_has_extension(gl, "GL_KHR_shader_subgroup") ||
        !(limit(gl, GL_SUBGROUP_SUPPORTED_STAGES_KHR) & GL_COMPUTE_SHADER_BIT) ||
        (limit(gl, GL_SUBGROUP_SUPPORTED_FEATURES_KHR) & needed) != needed) {
        return 0;
    }
    uint32_t size = limit(gl, GL_SUBGROUP_SIZE_KHR);
    return is_power_of_two(size) && size >= SMALLEST_SUB_GROUP ? size : 0;
}

static void read_limits(const Gl *gl, GpuFacts *facts)
{
    uint32_t blocks = limit(gl, GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS);
    uint32_t bindings = limit(gl, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS);
    facts->target = (ShaderTarget){
        .language_version = gl->identity.version >= 32 ? 320 : 310,
        .guarantees = claimed_features(gl),
        .max_invocations = limit(gl, GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
        .shared_size = limit(gl, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
        .block_count = MIN(MIN(blocks, bindings), SHADER_BINDING_LIMIT),
        .uniform_words = limit(gl, GL_MAX_COMPUTE_UNIFORM_COMPONENTS),
        .sub_group_size = claimed_sub_group_size(gl),
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        facts->target.max_group_size[axis] = axis_limit(gl, GL_MAX_COMPUTE_WORK_GROUP_SIZE, axis);
        facts->max_group_count[axis] = axis_limit(gl, GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis);
    }
    GLint64 binding_size = 0;
    gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &binding_size);
    facts->max_binding_size = MIN((uint64_t)binding_size, VARIANT_NARROW_OBJECT_SIZE);
    if (sizeof(void *) == sizeof(uint32_t)) {
        facts->max_binding_size = MIN(facts->max_binding_size, 1 << NARROW_BINDING_BITS);
        facts->target.block_count = MIN(facts->target.block_count, NARROW_BINDING_LIMIT);
    }
    facts->max_binding_size -= facts->max_binding_size % COARSEST_BINDING_ALIGNMENT;
    facts->compiles_in_background = gl_has_extension(gl, "GL_KHR_parallel_shader_compile");
    facts->has_buffer_storage = gl_has_extension(gl, "GL_EXT_buffer_storage");
}

// Where the driver does not say, the GPU is taken to share the host's memory, and to get a quarter.
static uint64_t memory_size(const Gl *gl)
{
    if (gl_has_extension(gl, "GL_NVX_gpu_memory_info")) {
        return (uint64_t)limit(gl, GPU_MEMORY_KIB_NVX) << 10;
    }
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 4;
}

void read_driver_claims(const Gl *gl, GpuFacts *facts)
{
    *facts = (GpuFacts){
        .identity = gl->identity,
        .target = minimum_shader_target,
        .max_group_count = {MINIMUM_GROUP_COUNT, MINIMUM_GROUP_COUNT, MINIMUM_GROUP_COUNT},
        .binding_alignment =
            MAX(limit(gl, GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT), COARSEST_BINDING_ALIGNMENT),
        .max_binding_size = MINIMUM_BINDING_SIZE,
        .memory_size = memory_size(gl),
    };
    if (!settings()->minimum_gles_limits) {
        read_limits(gl, facts);
    }
    facts->target.workarounds = known_workarounds(gl);
    uint32_t native = facts->target.sub_group_size;
    facts->sub_group_size = native ? MIN(native, LARGEST_REQUIRED_SUB_GROUP) : USUAL_SUB_GROUP_SIZE;
}
