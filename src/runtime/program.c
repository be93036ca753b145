#include "runtime/program.h"

#include <string.h>

#include "support/heap.h"
#include "support/log.h"

Program *program_create_empty(Context *context, const DeviceList *devices)
{
    Program *program = heap_alloc(sizeof *program);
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
    for (size_t i = 0; i < DEVICE_LIMIT; i++) {
        build_release(program->builds[i]);
        build_release(program->loaded[i]);
    }
    pthread_mutex_destroy(&program->lock);
    context_release(program->context);
    heap_free(program->source);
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
    build_release(program->loaded[device->index]);
    program->loaded[device->index] = build;
    return outcome_of(build);
}

static bool is_being_built(const Program *program, const DeviceList *devices)
{
    bool is_building = false;
    for (unsigned i = 0; i < devices->count; i++) {
        is_building |= program->is_building[devices->items[i]->index];
    }
    return is_building;
}

static bool begin_building(Program *program, const DeviceList *devices)
{
    pthread_mutex_lock(&program->lock);
    bool may_begin = program->kernel_count == 0 && !is_being_built(program, devices);
    for (unsigned i = 0; may_begin && i < devices->count; i++) {
        program->is_building[devices->items[i]->index] = true;
    }
    pthread_mutex_unlock(&program->lock);
    return may_begin;
}

static cl_int build_for_device(Program *program, Executor *device, BuildRequest request)
{
    if (!request.source && request.input_count == 0) {
        request.inputs = &program->loaded[device->index];
        request.input_count = 1;
    }
    Build *build = build_create(device, &request);
    cl_int outcome = outcome_of(build);

    pthread_mutex_lock(&program->lock);
    Build *replaced = program->builds[device->index];
    program->builds[device->index] = build;
    program->is_building[device->index] = false;
    pthread_mutex_unlock(&program->lock);
    build_release(replaced);
    return outcome;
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
    pthread_mutex_lock(&program->lock);
    Build *build = program->builds[device->index];
    if (!build) {
        build = program->loaded[device->index];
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
    const Build *build = program->builds[device->index];
    cl_build_status status = build ? build->status : CL_BUILD_NONE;
    if (program->is_building[device->index]) {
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
