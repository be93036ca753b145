#include "compiler/front/opencl_c/attribute_names.h"

#include <string.h>

static const char *const names[ATTRIBUTE_KIND_COUNT] = {
    [ATTRIBUTE_REFUSED] =
        "address_space opencl_private opencl_global opencl_constant opencl_local opencl_generic "
        "opencl_global_device opencl_global_host alias weakref ifunc cleanup constructor "
        "destructor enable_if unavailable pass_object_size pass_dynamic_object_size "
        "transparent_union matrix_type neon_vector_type neon_polyvector_type "
        "scalar_storage_order blocks",
    [ATTRIBUTE_HINT] =
        "always_inline noinline flatten gnu_inline artificial optnone minsize hot cold const pure "
        "leaf malloc noreturn nothrow convergent noduplicate nomerge unused used deprecated "
        "warn_unused_result fallthrough format nonnull returns_nonnull noescape align_value "
        "assume_aligned may_alias nosvm endian visibility weak section annotate nodebug "
        "no_sanitize no_builtin uninitialized loader_uninitialized flag_enum gcc_struct "
        "arm_thread_limit_hint",
    [ATTRIBUTE_ALIGNED] = "aligned",
    [ATTRIBUTE_PACKED] = "packed",
    [ATTRIBUTE_MS_STRUCT] = "ms_struct",
    [ATTRIBUTE_MODE] = "mode",
    [ATTRIBUTE_VECTOR_SIZE] = "vector_size",
    [ATTRIBUTE_VECTOR_WIDTH] = "ext_vector_type",
    [ATTRIBUTE_OVERLOADABLE] = "overloadable",
    [ATTRIBUTE_UNROLL] = "opencl_unroll_hint",
    [ATTRIBUTE_REQUIRED_GROUP_SIZE] = "reqd_work_group_size",
    [ATTRIBUTE_GROUP_SIZE_HINT] = "work_group_size_hint",
    [ATTRIBUTE_SUB_GROUP_SIZE] = "intel_reqd_sub_group_size",
    [ATTRIBUTE_SUB_GROUP_SHARE] = "qcom_reqd_sub_group_size",
    [ATTRIBUTE_TYPE_HINT] = "vec_type_hint",
};

bool lists_gnu_name(const char *list, const char *name)
{
    size_t length = strlen(name);
    if (length > 4 && strncmp(name, "__", 2) == 0 && strcmp(name + length - 2, "__") == 0) {
        return text_has_word(list, name + 2, length - 4);
    }
    return text_has_word(list, name, length);
}

static bool is_on_device(const CompileTarget *target, AttributeKind kind)
{
    if (kind == ATTRIBUTE_SUB_GROUP_SHARE) {
        return compile_target_has(target, "cl_qcom_reqd_sub_group_size");
    }
    return kind != ATTRIBUTE_SUB_GROUP_SIZE || target->sub_group_size > 0;
}

AttributeKind attribute_kind(const CompileTarget *target, const char *name)
{
    for (AttributeKind kind = 0; kind < ATTRIBUTE_KIND_COUNT; kind++) {
        if (lists_gnu_name(names[kind], name) && is_on_device(target, kind)) {
            return kind;
        }
    }
    return ATTRIBUTE_UNKNOWN;
}
