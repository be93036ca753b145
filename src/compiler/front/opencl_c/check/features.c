// The optional features of the language: what a device must list for each, from which version of
// OpenCL C it may be used, and the built-in names that belong to it. Such a name is hidden from a
// program that may not use the feature, and using it all the same is an error that says why.
#include <assert.h>
#include <string.h>

#include "compiler/front/opencl_c/check/check.h"

typedef struct Feature {
    const char *description;
    const char *macros; // features or extensions, of which one suffices; "" if every device has it
    unsigned version;
    const char *names; // a final * stands for any ending; the first row with a name decides
} Feature;

// The extension is needed only where pointers have 64 bits.
static const char wide_atomics[] = "cl_khr_int64_extended_atomics";

// A name in this row must also satisfy its next one.
static const char doubles[] = "cl_khr_fp64";

static const Feature features[] = {
    {"pipes", FEATURE_PIPES, 200,
     "pipe reserve_id_t CLK_NULL_RESERVE_ID is_valid_reserve_id read_pipe write_pipe get_pipe_* "
     "reserve_read_pipe reserve_write_pipe commit_read_pipe commit_write_pipe "
     "work_group_reserve_* work_group_commit_* sub_group_reserve_* sub_group_commit_*"},
    {"device-side enqueue", FEATURE_DEVICE_ENQUEUE, 200,
     "queue_t clk_event_t ndrange_t ndrange_1D ndrange_2D ndrange_3D kernel_enqueue_flags_t "
     "clk_profiling_info enqueue_kernel enqueue_marker get_default_queue get_kernel_* retain_event "
     "release_event create_user_event is_valid_event set_user_event_status "
     "capture_event_profiling_info CLK_ENQUEUE_* CLK_NULL_EVENT CLK_NULL_QUEUE "
     "CLK_SUCCESS CLK_INVALID_* CLK_OUT_OF_RESOURCES CLK_EVENT_ALLOCATION_FAILURE "
     "CLK_DEVICE_QUEUE_FULL CLK_PROFILING_* CL_COMPLETE CL_RUNNING CL_SUBMITTED CL_QUEUED"},
    {"the generic address space", FEATURE_GENERIC_SPACE, 200,
     "generic to_global to_local to_private get_fence"},
    {"double precision", doubles, 200, "atomic_double"},
    {"64-bit atomics", "cl_khr_int64_base_atomics", 200, "atomic_long atomic_ulong atomic_double"},
    {"atomics as wide as a pointer", wide_atomics, 200,
     "atomic_intptr_t atomic_uintptr_t atomic_size_t atomic_ptrdiff_t"},
    {"sequentially consistent atomics", FEATURE_SEQ_CST, 200,
     "memory_order_seq_cst atomic_load atomic_store atomic_exchange atomic_compare_exchange_strong "
     "atomic_compare_exchange_weak atomic_fetch_add atomic_fetch_sub atomic_fetch_and "
     "atomic_fetch_or atomic_fetch_xor atomic_fetch_min atomic_fetch_max atomic_flag_test_and_set "
     "atomic_flag_clear"},
    {"atomics of device scope", FEATURE_DEVICE_SCOPE, 200, "memory_scope_device"},
    {"atomics of all devices' scope", FEATURE_ALL_DEVICES_SCOPE, 200, "memory_scope_all_*"},
    {"atomics with orders and scopes", "", 200,
     "atomic_int atomic_uint atomic_float atomic_flag* atomic_init atomic_load_explicit "
     "atomic_store_explicit atomic_exchange_explicit atomic_compare_exchange_* atomic_fetch_* "
     "atomic_work_item_fence memory_order* memory_scope*"},
    {"program-scope global variables", FEATURE_GLOBAL_VARIABLES, 200, ""},
    {"read-write images", FEATURE_READ_WRITE_IMAGES, 200, ""},
    {"3D image writes", FEATURE_3D_IMAGE_WRITES " cl_khr_3d_image_writes", 100, ""},
    {"half precision", "cl_khr_fp16", 100, "read_imageh write_imageh HALF_*"},
    {"extended bit operations", "cl_khr_extended_bit_ops", 100,
     "bit_reverse bitfield_insert bitfield_extract_signed bitfield_extract_unsigned"},
    {"integer dot products", "cl_khr_integer_dot_product", 100, "dot_acc_sat* dot_4x8packed_*"},
    {"depth images", "cl_khr_depth_images", 100, "image2d_depth_t image2d_array_depth_t"},
    {"multi-sample images", "cl_khr_gl_msaa_sharing", 100, "image2d_msaa_* image2d_array_msaa_*"},
    {"work-group functions", "__opencl_c_work_group_collective_functions", 200,
     "work_group_all work_group_any work_group_broadcast work_group_reduce_* work_group_scan_*"},
    {"blocks of char", "cl_intel_subgroups_char", 100,
     "intel_sub_group_block_read_uc* intel_sub_group_block_write_uc*"},
    {"blocks of short", "cl_intel_subgroups_short", 100,
     "intel_sub_group_block_read_us* intel_sub_group_block_write_us*"},
    {"blocks of long", "cl_intel_subgroups_long", 100,
     "intel_sub_group_block_read_ul* intel_sub_group_block_write_ul*"},
    {"Arm's dot products", "cl_arm_integer_dot_product_int8", 100, "arm_dot"},
    {"Arm's accumulating dot products",
     "cl_arm_integer_dot_product_accumulate_int8 cl_arm_integer_dot_product_accumulate_int16", 100,
     "arm_dot_acc"},
    {"Arm's saturating dot products", "cl_arm_integer_dot_product_accumulate_saturate_int8", 100,
     "arm_dot_acc_sat"},
    {"Arm's core ids", "cl_arm_core_id", 100, "arm_get_core_id"},
    {"Qualcomm's dot products", "cl_qcom_dot_product8", 100, "qcom_dot8_acc qcom_udot8_acc"},
    {"Qualcomm's bit reversal", "cl_qcom_bitreverse", 100, "qcom_bitreverse"},
    {"Qualcomm's shuffles", "cl_qcom_subgroup_shuffle", 100,
     "qcom_sub_group_shuffle_* CLK_SUB_GROUP_SHUFFLE_*"},
    {"Intel's sub-group functions", "cl_intel_subgroups", 100, "intel_sub_group_*"},
    {"relative shuffles", "cl_khr_subgroup_shuffle_relative", 100,
     "sub_group_shuffle_up sub_group_shuffle_down"},
    {"shuffles", "cl_khr_subgroup_shuffle", 100, "sub_group_shuffle sub_group_shuffle_xor"},
    {"rotations", "cl_khr_subgroup_rotate", 100, "sub_group_rotate sub_group_clustered_rotate"},
    {"ballots", "cl_khr_subgroup_ballot", 100,
     "sub_group_ballot* sub_group_inverse_ballot sub_group_non_uniform_broadcast "
     "sub_group_broadcast_first get_sub_group_eq_mask get_sub_group_ge_mask get_sub_group_gt_mask "
     "get_sub_group_le_mask get_sub_group_lt_mask"},
    {"non-uniform votes", "cl_khr_subgroup_non_uniform_vote", 100,
     "sub_group_elect sub_group_non_uniform_all* sub_group_non_uniform_any"},
    {"non-uniform sub-group arithmetic", "cl_khr_subgroup_non_uniform_arithmetic", 100,
     "sub_group_non_uniform_*"},
    {"clustered reductions", "cl_khr_subgroup_clustered_reduce", 100, "sub_group_clustered_red*"},
    {"sub-groups", "cl_khr_subgroups cl_intel_subgroups " FEATURE_SUB_GROUPS, 100,
     "sub_group_* get_sub_group_* get_max_sub_group_size get_num_sub_groups "
     "get_enqueued_num_sub_groups"},
};

static bool lists_name(const char *patterns, const char *name)
{
    while (*patterns) {
        size_t length = strcspn(patterns, " ");
        bool is_prefix = patterns[length - 1] == '*';
        if (strncmp(patterns, name, length - is_prefix) == 0 && (is_prefix || !name[length])) {
            return true;
        }
        patterns += length + strspn(patterns + length, " ");
    }
    return false;
}

static bool is_on_device(const Checker *checker, const char *macros)
{
    bool is_listed = !*macros || (macros == wide_atomics && checker->pointer_size < 8);
    while (*macros && !is_listed) {
        size_t length = strcspn(macros, " ");
        is_listed =
            compile_target_has(checker->target, arena_copy_text(checker->arena, macros, length));
        macros += length + strspn(macros + length, " ");
    }
    return is_listed;
}

static const char *obstacle_to(const Checker *checker, const Feature *feature)
{
    if (!is_on_device(checker, feature->macros)) {
        return text_format(checker->arena, "%s (%.*s), which this device lacks",
                           feature->description, (int)strcspn(feature->macros, " "),
                           feature->macros);
    }
    if (checker->options->language_version < feature->version) {
        return text_format(checker->arena, "%s, and so -cl-std=CL2.0 or CL3.0",
                           feature->description);
    }
    return NULL;
}

const char *check_lacks_feature(const Checker *checker, const char *macro)
{
    const Feature *feature = features;
    while (!lists_name(feature->macros, macro)) {
        feature++;
        assert(feature < features + COUNT_OF(features));
    }
    return obstacle_to(checker, feature);
}

const char *check_lacks_name(const Checker *checker, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        if (lists_name(features[i].names, name)) {
            const char *obstacle = obstacle_to(checker, &features[i]);
            if (obstacle || features[i].macros != doubles) {
                return obstacle;
            }
        }
    }
    return NULL;
}

static const MissingFeature *find_missing(const Checker *checker, const char *subject)
{
    const MissingFeature *feature = checker->target->missing;
    while (feature && feature->word && !strstr(subject, feature->word)) {
        feature++;
    }
    return feature && feature->word ? feature : NULL;
}

void check_note_unemulated(Checker *checker, Location location, const char *subject)
{
    const MissingFeature *missing = checker->is_muted ? NULL : find_missing(checker, subject);
    if (missing) {
        report_note(checker->sources, location, "not emulated, though the device has it: %s",
                    missing->description);
    }
}

bool check_feature(Checker *checker, Location location, const char *what, const char *macro)
{
    const char *lack = checker->in_library ? NULL : check_lacks_feature(checker, macro);
    if (lack) {
        check_error(checker, location, "%s needs %s", what, lack);
        check_note_unemulated(checker, location, macro);
    }
    return !lack;
}

Expr *check_unknown_name(Checker *checker, const Token *token, const char *complaint)
{
    const char *name = token->name->text;
    const char *lack = check_lacks_name(checker, name);
    if (lack) {
        return check_error(checker, token->location, "'%s' needs %s", name, lack);
    }
    const MissingFeature *missing = find_missing(checker, name);
    if (missing) {
        return check_error(checker, token->location,
                           "'%s' is unknown or not emulated, though the device has %s", name,
                           missing->description);
    }
    return check_error(checker, token->location, "%s '%s'", complaint, name);
}
