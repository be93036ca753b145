#include "runtime/program.h"

#include <string.h>

#include "runtime/sub_device.h"
#include "support/heap.h"
#include "support/log.h"

Program *program_create_empty(Context *context, const DeviceList *devices)
{
    Program *program =
        heap_alloc(sizeof *program + context->made_with.devices.count * sizeof(ProgramPart));
    if (program) {
        object_init(&program->object, OBJECT_PROGRAM, &context->object);
        program->context = object_retain(context);
        program->devices = *devices;
        pthread_mutex_init(&program->lock, NULL);
    }
    return program;
}

// Programs often count a string's final NUL in its length.
static size_t piece_length(const char *const *strings, const size_t *lengths, cl_uint index)
{
    size_t length = lengths && lengths[index] ? lengths[index] : strlen(strings[index]);
    while (length > 0 && strings[index][length - 1] == '\0') {
        length--;
    }
    return length;
}

Program *program_create_from_source(Context *context, cl_uint count, const char *const *strings,
                                    const size_t *lengths)
{
    size_t total = 0;
    for (cl_uint i = 0; i < count; i++) {
        total += piece_length(strings, lengths, i);
    }
    char *source = heap_resize(NULL, total + 1);
    Program *program = source ? program_create_empty(context, &context->made_with.devices) : NULL;
    if (!program) {
        heap_free(source);
        return NULL;
    }
    for (cl_uint i = 0; i < count; i++) {
        size_t length = piece_length(strings, lengths, i);
        memcpy(source + program->source_length, strings[i], length);
        program->source_length += length;
    }
    source[program->source_length] = '\0';
    program->source = source;
    return program;
}

void program_release(Program *program)
{
    if (!object_drop(&program->object)) {
        return;
    }
    for (unsigned i = 0; i < program->context->made_with.devices.count; i++) {
        build_release(program->parts[i].build);
        build_release(program->parts[i].loaded);
        build_release(program->parts[i].inherited);
    }
    pthread_mutex_destroy(&program->lock);
    context_release(program->context);
    heap_free(program->source);
    arena_destroy(program->il.arena);
    heap_free(program);
}

static cl_int outcome_of(const Build *build)
{
    if (!build) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    size_t length = strlen(build->log);
    if (length > 0) {
        log_message(LOG_INFO, "build log for %s:\n%.*s", build->device->device.info.name,
                    (int)(length - 1), build->log);
    }
    return build->outcome;
}

cl_int program_load_binary(Program *program, Executor *device, const uint8_t *binary, size_t size)
{
    Build *build = build_load(device, binary, size);
    build_release(program_part(program, device)->loaded);
    program_part(program, device)->loaded = build;
    return outcome_of(build);
}

static void survey_il(Arena *arena, void *context)
{
    ProgramIl *il = context;
    il->survey = spirv_survey(arena, il->bytes, il->size);
    il->bytes = arena_copy(arena, il->bytes, il->size);
}

ArenaStatus program_load_il(Program *program, const void *bytes, size_t size)
{
    program->il = (ProgramIl){.arena = arena_create(), .bytes = bytes, .size = size};
    return program->il.arena ? arena_guard(program->il.arena, survey_il, &program->il)
                             : ARENA_OUT_OF_MEMORY;
}

SpirvSpecialization *program_find_specialization(Program *program, uint32_t id)
{
    for (size_t i = 0; i < program->il.survey.specializations.count; i++) {
        if (program->il.survey.specializations.items[i].id == id) {
            return &program->il.survey.specializations.items[i];
        }
    }
    return NULL;
}

void program_specialize(Program *program, SpirvSpecialization *constant, const void *value)
{
    pthread_mutex_lock(&program->lock);
    memcpy(&constant->bits, value, constant->size);
    constant->is_set = true;
    pthread_mutex_unlock(&program->lock);
}

// With the values that the constants have now. NULL if memory runs out.
static Build *build_from_il(Program *program, Executor *device, BuildRequest request)
{
    const SpirvSurvey *survey = &program->il.survey;
    size_t count = survey->specializations.count;
    SpirvSpecialization *values = heap_alloc(count * sizeof *values);
    if (!values) {
        return NULL;
    }
    pthread_mutex_lock(&program->lock);
    for (size_t i = 0; i < count; i++) {
        values[i] = survey->specializations.items[i];
    }
    pthread_mutex_unlock(&program->lock);
    request.il = &(SpirvSource){program->il.bytes, program->il.size, values, count};
    Build *build = build_create(device, &request);
    heap_free(values);
    return build;
}

static bool is_being_built(Program *program, const DeviceList *devices)
{
    bool is_building = false;
    for (unsigned i = 0; i < devices->count; i++) {
        is_building |= program_part(program, devices->items[i])->is_building;
    }
    return is_building;
}

static bool begin_building(Program *program, const DeviceList *devices)
{
    pthread_mutex_lock(&program->lock);
    bool may_begin = program->kernel_count == 0 && !is_being_built(program, devices);
    for (unsigned i = 0; may_begin && i < devices->count; i++) {
        program_part(program, devices->items[i])->is_building = true;
    }
    pthread_mutex_unlock(&program->lock);
    return may_begin;
}

// A device's executable serves its sub-devices too. Each gets a build of its own from the binary,
// since they run side by side. No kernel can be made meanwhile.
static cl_int pass_on_to_sub_devices(Program *program, const Executor *device, Build *build)
{
    const DeviceList *devices = &program->context->made_with.devices;
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0; i < devices->count; i++) {
        if (!executor_is_part_of(devices->items[i], device)) {
            continue;
        }
        Build *inherited = NULL;
        if (build_is_executable(build)) {
            BuildRequest request = {STAGE_BUILD, .inputs = &build, .input_count = 1};
            inherited = build_create(devices->items[i], &request);
            status = build_is_executable(inherited) ? status : CL_OUT_OF_HOST_MEMORY;
        }
        pthread_mutex_lock(&program->lock);
        Build *replaced = program->parts[i].inherited;
        program->parts[i].inherited = inherited;
        pthread_mutex_unlock(&program->lock);
        build_release(replaced);
    }
    return status;
}

static cl_int build_for_device(Program *program, Executor *device, BuildRequest request)
{
    if (!request.source && !program->il.bytes && request.input_count == 0) {
        request.inputs = &program_part(program, device)->loaded;
        request.input_count = 1;
    }
    Build *build = program->il.bytes ? build_from_il(program, device, request)
                                     : build_create(device, &request);
    cl_int outcome = outcome_of(build);
    cl_int passed_on = pass_on_to_sub_devices(program, device, build);

    pthread_mutex_lock(&program->lock);
    Build *replaced = program_part(program, device)->build;
    program_part(program, device)->build = build;
    program_part(program, device)->is_building = false;
    pthread_mutex_unlock(&program->lock);
    build_release(replaced);
    return outcome != CL_SUCCESS ? outcome : passed_on;
}

cl_int program_build(Program *program, const DeviceList *devices, const BuildRequest *request)
{
    if (!begin_building(program, devices)) {
        return CL_INVALID_OPERATION;
    }
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0; i < devices->count; i++) {
        cl_int outcome = build_for_device(program, devices->items[i], *request);
        status = status == CL_SUCCESS ? outcome : status;
    }
    return status;
}

Build *program_get_build(Program *program, const Executor *device)
{
    if (!device_list_has(&program->context->made_with.devices, device)) {
        return NULL;
    }
    pthread_mutex_lock(&program->lock);
    Build *build = program_part_build(program_part(program, device));
    if (!build) {
        build = program_part(program, device)->loaded;
    }
    if (build) {
        object_retain(build);
    }
    pthread_mutex_unlock(&program->lock);
    return build;
}

Build *program_get_any_executable(Program *program)
{
    for (unsigned i = 0; i < program->devices.count; i++) {
        Build *build = program_get_build(program, program->devices.items[i]);
        if (build_is_executable(build)) {
            return build;
        }
        build_release(build);
    }
    return NULL;
}

cl_build_status program_build_status(Program *program, const Executor *device)
{
    pthread_mutex_lock(&program->lock);
    const Build *build = program_part_build(program_part(program, device));
    cl_build_status status = build ? build->status : CL_BUILD_NONE;
    if (program_part(program, device)->is_building) {
        status = CL_BUILD_IN_PROGRESS;
    }
    pthread_mutex_unlock(&program->lock);
    return status;
}

bool program_attach_kernel(Program *program)
{
    pthread_mutex_lock(&program->lock);
    bool is_settled = !is_being_built(program, &program->devices);
    program->kernel_count += is_settled;
    pthread_mutex_unlock(&program->lock);
    return is_settled;
}

void program_detach_kernel(Program *program)
{
    pthread_mutex_lock(&program->lock);
    program->kernel_count--;
    pthread_mutex_unlock(&program->lock);
}
