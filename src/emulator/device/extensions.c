// The compiler and the driver consult this only when they lack a name, so a row may cover more
// than is really missing.
#include "emulator/device/extensions.h"

#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#include <string.h>

// Each list holds parts of names, with spaces between. "NAME/4" is a call with four arguments.
typedef struct Extension {
    const char *name;
    const char *in_kernels;
    const char *entry_points;
} Extension;

static const Extension extensions[] = {
    {"cl_APPLE_ContextLoggingFunctions", "", "clLogMessagesTo"},
    {"cl_APPLE_SetMemObjectDestructor", "", "DestructorAPPLE"},
    {"cl_APPLE_gl_sharing", "", "GLContextInfoAPPLE"},
    {"cl_altera_live_object_tracking", "", "LiveObjectsAltera"},
    {"cl_arm_import_memory", "", "ImportMemoryARM"},
    {"cl_arm_scheduling_controls", "arm_set_warp", ""},
    {"cl_arm_shared_virtual_memory", "", "SVM"},
    {"cl_ext_atomic_counters_32", "counter32_t", ""},
    {"cl_intel_accelerator", "", "Accelerator"},
    {"cl_intel_device_side_avc_motion_estimation", "_avc_ CLK_AVC_", ""},
    {"cl_intel_media_block_io", "_media_block_", ""},
    {"cl_intel_sharing_format_query", "", "FormatsINTEL"},
    {"cl_intel_va_api_media_sharing", "", "VA_API"},
    {"cl_khr_create_command_queue", "", "CommandQueueWithProperties"},
    {"cl_khr_egl_event", "", "EGLSync"},
    {"cl_khr_egl_image", "", "EGLImage EGLObjects"},
    {"cl_khr_external_memory", "", "ExternalMemObjects"},
    {"cl_khr_gl_event", "", "GLsync"},
    {"cl_khr_gl_msaa_sharing", "_msaa_ get_image_num_samples", ""},
    {"cl_khr_gl_sharing", "", "GLContextInfo"},
    {"cl_khr_il_program", "", "ProgramWithIL"},
    {"cl_khr_mipmap_image",
     "_mip_levels read_imagef/4 read_imagei/4 read_imageui/4 read_imageh/4 "
     "read_imagef/5 read_imagei/5 read_imageui/5 read_imageh/5",
     ""},
    {"cl_khr_mipmap_image_writes", "write_imagef/4 write_imagei/4 write_imageui/4 write_imageh/4",
     ""},
    {"cl_khr_semaphore", "", "Semaphore"},
    {"cl_nv_compiler_options", "asm/", ""},
    {"cl_nv_create_buffer", "", "CreateBufferNV"},
    {"cl_qcom_create_buffer_from_image", "", "BufferFromImageQCOM"},
    {"cl_qcom_ext_host_ptr", "", "DeviceImageInfoQCOM"},
    {"cl_qcom_extended_query_image_info", "", "QueryImageInfoQCOM"},
    {"cl_qcom_ml_ops", "", "MLInterface"},
    {"cl_qcom_perf_hint", "", "PerfHintQCOM"},
    {"cl_qcom_recordable_queues", "", "Recording"},
    {"cl_qcom_subgroup_shuffle", "qcom_sub_group_shuffle CLK_SUB_GROUP_SHUFFLE_", ""},
};

// For the extensions without a row, a vendor's names show whose they are.
static const struct {
    const char *prefix; // of its extensions
    const char *in_kernels;
    const char *suffix; // of its entry points
    const char *description;
} vendors[] = {
    {"cl_amd_", "amd_", "AMD", "AMD's extensions"},
    {"cl_APPLE_", "", "APPLE", "Apple's extensions"},
    {"cl_arm_", "arm_ _ARM", "ARM", "Arm's extensions"},
    {"cl_img_", "img_ _IMG", "IMG", "Imagination's extensions"},
    {"cl_intel_", "intel_ _INTEL", "INTEL", "Intel's extensions"},
    {"cl_nv_", "", "NV", "NVIDIA's extensions"},
    {"cl_qcom_", "qcom_ QCOM", "QCOM", "Qualcomm's extensions"},
};

// Older headers lack those that are given as numbers.
static const ExtensionToken tokens[] = {
    {"cl_arm_printf", CL_PRINTF_CALLBACK_ARM, .is_hint = false},
    {"cl_arm_printf", CL_PRINTF_BUFFERSIZE_ARM, .is_hint = true},
    {"cl_arm_scheduling_controls", 0x41e7, .is_hint = true},
    {"cl_arm_scheduling_controls", 0x41ec, .is_hint = true},
    {"cl_intel_command_queue_families", 0x418c, .is_hint = true},
    {"cl_intel_command_queue_families", 0x418d, .is_hint = true},
    {"cl_intel_driver_diagnostics", 0x4106, .is_hint = true},
    {"cl_intel_mem_force_host_memory", 1 << 20, .is_memory_flag = true, .is_hint = true},
    {"cl_khr_gl_sharing", CL_GL_CONTEXT_KHR, .is_hint = false},
    {"cl_khr_gl_sharing", CL_EGL_DISPLAY_KHR, .is_hint = false},
    {"cl_khr_gl_sharing", CL_GLX_DISPLAY_KHR, .is_hint = false},
    {"cl_khr_initialize_memory", CL_CONTEXT_MEMORY_INITIALIZE_KHR, .is_hint = false},
    {"cl_khr_priority_hints", CL_QUEUE_PRIORITY_KHR, .is_hint = true},
    {"cl_khr_throttle_hints", CL_QUEUE_THROTTLE_KHR, .is_hint = true},
    {"cl_qcom_ext_host_ptr", CL_MEM_EXT_HOST_PTR_QCOM, .is_memory_flag = true},
    {"cl_qcom_perf_hint", 0x40c2, .is_hint = true},
    {"cl_qcom_priority_hint", 0x40c9, .is_hint = true},
    {"cl_qcom_protected_context", 0x40c7, .is_hint = false},
};

typedef ARRAY(MissingFeature) MissingFeatures;

static void add_words(Arena *arena, MissingFeatures *list, const char *words,
                      const char *description)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        MissingFeature feature = {arena_copy_text(arena, words, length), description};
        ARRAY_PUSH(arena, list, feature);
        words += length + (words[length] == ' ');
    }
}

const MissingFeature *list_missing_features(Arena *arena, const CompileTarget *target)
{
    MissingFeatures list = {0};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (compile_target_has(target, extensions[i].name)) {
            add_words(arena, &list, extensions[i].in_kernels, extensions[i].name);
        }
    }
    for (size_t i = 0; i < COUNT_OF(vendors); i++) {
        if (strstr(target->extensions, vendors[i].prefix)) {
            add_words(arena, &list, vendors[i].in_kernels, vendors[i].description);
        }
    }
    ARRAY_PUSH(arena, &list, (MissingFeature){0});
    return list.items;
}

static bool has_part_among(const char *name, const char *parts)
{
    while (*parts) {
        size_t length = strcspn(parts, " ");
        if (memmem(name, strlen(name), parts, length)) {
            return true;
        }
        parts += length + (parts[length] == ' ');
    }
    return false;
}

static bool ends_with(const char *name, const char *suffix)
{
    size_t length = strlen(name);
    return length >= strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0;
}

const char *find_extension_of_entry_point(const CompileTarget *target, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (compile_target_has(target, extensions[i].name) &&
            has_part_among(name, extensions[i].entry_points)) {
            return extensions[i].name;
        }
    }
    for (size_t i = 0; i < COUNT_OF(vendors); i++) {
        if (strstr(target->extensions, vendors[i].prefix) && ends_with(name, vendors[i].suffix)) {
            return vendors[i].description;
        }
    }
    return NULL;
}

const ExtensionToken *find_extension_token(const CompileTarget *target, cl_ulong value,
                                           bool is_memory_flag)
{
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        if (tokens[i].value == value && tokens[i].is_memory_flag == is_memory_flag &&
            compile_target_has(target, tokens[i].extension)) {
            return &tokens[i];
        }
    }
    return NULL;
}
