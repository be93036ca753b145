// Makes the entry points answer and refuse as the profile's device does.
#include "api/emulation.h"

#include <stdlib.h>
#include <string.h>

#include "api/check.h"
#include "api/discovery.h"
#include "devices/cpu/cpu.h"
#include "emulator/api/image_formats.h"
#include "emulator/api/registers.h"
#include "emulator/device/describe.h"
#include "emulator/device/emulator.h"
#include "emulator/device/extensions.h"
#include "emulator/host/watch.h"
#include "emulator/profile/queries.h"
#include "runtime/image_format.h"
#include "support/log.h"

// What is emulated unless $ANYCL_PROFILE names a file. It answers no query.
static const Profile generic_profile = {
    .name = "generic",
    .behaviour = {.address_bits = 64, .keeps_float_denormals = true, .simd_width = 32},
};
static const Profile *chosen_profile = &generic_profile;
static CompileTarget chosen_target = {.extensions = "", .features = ""};

static bool load_profile(DeviceInfo *info, const char *path)
{
    ProfileError error = {"out of memory"};
    Profile *loaded = profile_load(path, &error);
    if (!loaded || !describe_from_profile(info, loaded)) {
        log_message(LOG_ERROR, "%s: %s", path, error.reason);
        profile_destroy(loaded);
        return false;
    }
    chosen_profile = loaded;
    return true;
}

static bool describe(Device *device)
{
    cpu_describe(device);
    bool host_has_fma = device->info.target.has_fast_fma;
    const char *path = getenv(PROFILE_VARIABLE);
    device->info.target.sub_group_size = generic_profile.behaviour.simd_width;
    if (path && *path && !load_profile(&device->info, path)) {
        return false;
    }
    chosen_target = device->info.target;
    emulator_attach(device, chosen_profile, host_has_fma);
    watch_host(chosen_profile);
    return true;
}

// The platform may be asked about before its devices are.
static const Profile *active_profile(void)
{
    discover_devices();
    return chosen_profile;
}

static bool is_query_of(const ProfileQuery *query, ObjectKind kind)
{
    return query->id != CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE &&
           is_platform_query(query) == (kind == OBJECT_PLATFORM);
}

static bool answers(const Query *query, ObjectKind asked, cl_int *status)
{
    const Profile *profile = active_profile();
    const ProfileAnswer *answer = profile_answer(profile, query->name);
    if (answer && is_query_of(find_query_by_id(query->name), asked)) {
        *status = answer_bytes(query, answer->bytes, answer->size);
        return true;
    }
    if (profile->answers && query_first_version(query->name) > profile->opencl_version) {
        *status = answer_unknown(query);
        return true;
    }
    return false;
}

static uint64_t number(cl_uint query, uint64_t usual)
{
    return profile_number(active_profile(), query, usual);
}

static const cl_image_format *image_formats(size_t *count)
{
    return active_profile() == &generic_profile ? NULL : list_image_formats(chosen_profile, count);
}

static size_t group_limit(BuiltKernel *kernel, size_t usual)
{
    const ProfileBehaviour *behaviour = &active_profile()->behaviour;
    if (!behaviour->registers_per_group) {
        return usual;
    }
    unsigned registers = estimate_registers(kernel);
    if (behaviour->max_registers_per_item) {
        registers = MIN(registers, behaviour->max_registers_per_item);
    }
    if (kernel->build->options.register_limit) {
        registers = MIN(registers, kernel->build->options.register_limit);
    }
    size_t waves = behaviour->registers_per_group / registers / behaviour->simd_width;
    return MIN(usual, MAX(waves, 1) * behaviour->simd_width);
}

static bool is_constant_buffer(const IrArgument *argument)
{
    return argument->kind == IR_ARGUMENT_BUFFER && argument->space == IR_CONSTANT_SPACE;
}

// The query that limits how many such arguments a kernel has, or 0.
static cl_device_info count_query_of(const IrArgument *argument)
{
    static const cl_device_info of_images[] = {
        [IR_ACCESS_READ_ONLY] = CL_DEVICE_MAX_READ_IMAGE_ARGS,
        [IR_ACCESS_WRITE_ONLY] = CL_DEVICE_MAX_WRITE_IMAGE_ARGS,
        [IR_ACCESS_READ_WRITE] = CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS,
    };
    if (argument->kind == IR_ARGUMENT_IMAGE) {
        return of_images[argument->access];
    }
    if (ir_is_pipe(argument)) {
        return CL_DEVICE_MAX_PIPE_ARGS;
    }
    if (argument->kind == IR_ARGUMENT_SAMPLER) {
        return CL_DEVICE_MAX_SAMPLERS;
    }
    return is_constant_buffer(argument) ? CL_DEVICE_MAX_CONSTANT_ARGS : 0;
}

static bool check_argument(cl_int *status, const Kernel *kernel, unsigned index)
{
    const IrKernel *ir = kernel->signature;
    cl_device_info query = count_query_of(&ir->arguments.items[index]);
    if (!query) {
        return true;
    }
    unsigned earlier = 0;
    for (unsigned i = 0; i < index; i++) {
        earlier += count_query_of(&ir->arguments.items[i]) == query;
    }
    const Memory *memory = kernel->arguments[index].memory;
    size_t constant_size =
        memory && is_constant_buffer(&ir->arguments.items[index]) ? memory->size : 0;
    return REQUIRE(status, earlier < number(query, UINT64_MAX), CL_OUT_OF_RESOURCES,
                   "argument %u of kernel '%s' is beyond %s", index, ir->name,
                   find_query_by_id(query)->name) &&
           REQUIRE(status, constant_size <= number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, UINT64_MAX),
                   CL_OUT_OF_RESOURCES,
                   "argument %u of kernel '%s' has %zu bytes, too many for constant memory", index,
                   ir->name, constant_size);
}

static bool check_ids_fit_32_bits(cl_int *status, const Launch *range)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t size = range->global_size[axis];
        if (!REQUIRE(status, size <= UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE,
                     "the size of dimension %u overflows the device's size_t", axis) ||
            !REQUIRE(status, range->global_offset[axis] <= UINT32_MAX - size,
                     CL_INVALID_GLOBAL_OFFSET,
                     "the ids of dimension %u overflow the device's size_t", axis)) {
            return false;
        }
    }
    return true;
}

static bool check_launch(cl_int *status, const Kernel *kernel, const Launch *range)
{
    for (unsigned i = 0; i < kernel->argument_count; i++) {
        if (!check_argument(status, kernel, i)) {
            return false;
        }
    }
    size_t items = range->local_size[0] * range->local_size[1] * range->local_size[2];
    size_t limit = group_limit(kernel->built[0], SIZE_MAX);
    return (active_profile()->behaviour.address_bits > 32 ||
            check_ids_fit_32_bits(status, range)) &&
           REQUIRE(status, items <= limit, CL_INVALID_WORK_GROUP_SIZE,
                   "kernel '%s' has registers for groups of %zu items, not %zu",
                   kernel->signature->name, limit, items);
}

// An error code alone would pass for the device's own.
static void say_not_emulated(const char *feature)
{
    log_message(LOG_ERROR, "not emulated, though %s has it: %s", active_profile()->name, feature);
}

static void lacks(cl_device_info query, const char *feature)
{
    const ProfileAnswer *answer = profile_answer(active_profile(), query);
    for (size_t i = 0; answer && i < answer->size; i++) {
        if (((const char *)answer->bytes)[i] != 0) {
            say_not_emulated(feature);
            return;
        }
    }
}

static void lacks_extension(const char *extension, const char *feature)
{
    if (strstr(profile_string(active_profile(), CL_DEVICE_EXTENSIONS, ""), extension)) {
        say_not_emulated(feature);
    }
}

static bool has_image_format(cl_image_format format)
{
    bool may_have =
        active_profile() == &generic_profile || may_have_image_format(chosen_profile, format);
    if (may_have && chosen_profile->answers && image_format_pixel_size(format) == 0) {
        log_message(LOG_ERROR, "not emulated, though %s %s it: images of order 0x%x and type 0x%x",
                    chosen_profile->name, chosen_profile->image_formats ? "has" : "may have",
                    format.image_channel_order, format.image_channel_data_type);
    }
    return may_have;
}

static void lacks_entry_point(const char *name)
{
    discover_devices();
    const char *extension = find_extension_of_entry_point(&chosen_target, name);
    if (extension) {
        log_message(LOG_ERROR, "not emulated, though %s has %s: %s", chosen_profile->name,
                    extension, name);
    }
}

static bool ignores(cl_ulong value, bool is_memory_flag)
{
    discover_devices();
    const ExtensionToken *token = find_extension_token(&chosen_target, value, is_memory_flag);
    if (token && !token->is_hint) {
        say_not_emulated(token->extension);
    }
    return token && token->is_hint;
}

const Emulation *linked_emulation(void)
{
    static const Emulation emulation = {
        .describe = describe,
        .answers = answers,
        .number = number,
        .image_formats = image_formats,
        .has_image_format = has_image_format,
        .group_limit = group_limit,
        .check_launch = check_launch,
        .note_refusal = emulator_note_refusal,
        .lacks = lacks,
        .lacks_extension = lacks_extension,
        .lacks_entry_point = lacks_entry_point,
        .ignores = ignores,
    };
    return &emulation;
}
