// What the driver says of itself, cut down to the specification's minimum where that is asked for.
#include "devices/gl/gles3/ops.h"
#include "runtime/settings.h"

enum {
    MINIMUM_GROUP_COUNT = 65535,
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

static uint32_t likely_guarantees(const Gl *gl)
{
    bool has_precise = gl->identity.version >= 32 || gl_has_extension(gl, "GL_EXT_gpu_shader5");
    return SHADER_FULL_RANGE_DIVISION | SHADER_SATURATING_CONVERSIONS | SHADER_MIN_DROPS_NAN |
           SHADER_EXACT_SIGNS | (has_precise ? SHADER_PRECISE | SHADER_FUSED_FMA : 0);
}

static uint32_t sub_group_size(const Gl *gl)
{
    uint32_t needed = GL_SUBGROUP_FEATURE_BASIC_BIT_KHR | GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR |
                      GL_SUBGROUP_FEATURE_BALLOT_BIT_KHR;
    if (!gl_has_extension(gl, "GL_KHR_shader_subgroup") ||
        !(limit(gl, GL_SUBGROUP_SUPPORTED_STAGES_KHR) & GL_COMPUTE_SHADER_BIT) ||
        (limit(gl, GL_SUBGROUP_SUPPORTED_FEATURES_KHR) & needed) != needed) {
        return 0;
    }
    return limit(gl, GL_SUBGROUP_SIZE_KHR);
}

static void read_limits(const GlDriver *driver, GpuFacts *facts)
{
    const Gl *gl = &driver->gl;
    uint32_t blocks = limit(gl, GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS);
    uint32_t bindings = limit(gl, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS);
    GLint64 binding_size = 0;
    gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &binding_size);
    facts->target = (ShaderTarget){
        .language_version = gl->identity.version >= 32 ? 320 : 310,
        .guarantees = likely_guarantees(gl) | driver->quirks.guarantees,
        .max_invocations = limit(gl, GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
        .shared_size = limit(gl, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
        .block_count = MIN(blocks, bindings),
        .binding_size = (uint32_t)MIN((uint64_t)binding_size, UINT32_MAX),
        .uniform_words = limit(gl, GL_MAX_COMPUTE_UNIFORM_COMPONENTS),
        .sub_group_size = sub_group_size(gl),
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        facts->target.max_group_size[axis] = axis_limit(gl, GL_MAX_COMPUTE_WORK_GROUP_SIZE, axis);
        facts->max_group_count[axis] = axis_limit(gl, GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis);
    }
    facts->compiles_in_background = gl_has_extension(gl, "GL_KHR_parallel_shader_compile");
}

void gles3_read_claims(GpuDriver *driver, GpuFacts *facts)
{
    const GlDriver *gl_driver = (GlDriver *)driver;
    const Gl *gl = &gl_driver->gl;
    *facts = (GpuFacts){
        .target = minimum_shader_target,
        .max_group_count = {MINIMUM_GROUP_COUNT, MINIMUM_GROUP_COUNT, MINIMUM_GROUP_COUNT},
        .binding_alignment = limit(gl, GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT),
    };
    if (gl_has_extension(gl, "GL_NVX_gpu_memory_info")) {
        facts->memory_mib = limit(gl, GPU_MEMORY_KIB_NVX) >> 10;
    }
    if (!settings()->minimum_gles_limits) {
        read_limits(gl_driver, facts);
    }
    facts->target.workarounds = gl_driver->quirks.workarounds;
    facts->target.needs_dry_run = true;
}
