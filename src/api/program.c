// The entry points that make, build, compile and link programs. Each completes before it returns.
#include "runtime/program.h"

#include "api/check.h"
#include "api/emulation.h"
#include "support/heap.h"

typedef void(CL_CALLBACK *BuildListener)(cl_program program, void *user_data);

#define SOURCE_NAME "<source>"

// With no list, all of `allowed`.
static bool choose_devices(cl_int *status, const DeviceList *allowed, cl_uint count,
                           const cl_device_id *list, DeviceList *chosen)
{
    *chosen = list ? (DeviceList){0} : *allowed;
    bool is_sound = REQUIRE(status, (count == 0) == (list == NULL), CL_INVALID_VALUE,
                            "the device list and its length disagree");
    for (cl_uint i = 0; is_sound && i < count; i++) {
        is_sound = check_device_of(status, allowed, list[i]);
        if (is_sound && !device_list_has(chosen, list[i])) {
            chosen->items[chosen->count++] = list[i];
        }
    }
    return is_sound;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    Program *program = NULL;
    cl_int status = CL_SUCCESS;
    bool is_sound = check_handle(&status, context, OBJECT_CONTEXT) &&
                    REQUIRE(&status, count > 0 && strings, CL_INVALID_VALUE, "there is no source");
    for (cl_uint i = 0; is_sound && i < count; i++) {
        is_sound = REQUIRE(&status, strings[i], CL_INVALID_VALUE, "source string %u is null", i);
    }
    if (is_sound) {
        program = program_create_from_source(context, count, strings, lengths);
        check_allocated(&status, program);
    }
    return conclude(program, status, errcode_ret);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *device_list, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
    DeviceList devices;
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, context, OBJECT_CONTEXT) ||
        !REQUIRE(&status, device_list, CL_INVALID_VALUE, "binaries need a list of devices") ||
        !choose_devices(&status, &context->made_with.devices, num_devices, device_list, &devices) ||
        !REQUIRE(&status, lengths && binaries, CL_INVALID_VALUE, "there are no binaries")) {
        return conclude(NULL, status, errcode_ret);
    }
    Program *program = program_create_empty(context, &devices);
    if (!check_allocated(&status, program)) {
        return conclude(NULL, status, errcode_ret);
    }
    for (cl_uint i = 0; i < num_devices; i++) {
        cl_int outcome = lengths[i] > 0 && binaries[i]
                             ? program_load_binary(program, device_list[i], binaries[i], lengths[i])
                             : REFUSE(CL_INVALID_VALUE, "binary %u is empty", i);
        if (binary_status) {
            binary_status[i] = outcome;
        }
        status = status == CL_SUCCESS ? outcome : status;
    }
    if (status != CL_SUCCESS) {
        program_release(program);
        program = NULL;
    }
    return conclude(program, status, errcode_ret);
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
                                             const cl_device_id *device_list,
                                             const char *kernel_names, cl_int *errcode_ret)
{
    DeviceList devices;
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, context, OBJECT_CONTEXT) &&
        choose_devices(&status, &context->made_with.devices, num_devices, device_list, &devices)) {
        emulation_lacks(CL_DEVICE_BUILT_IN_KERNELS, "built-in kernels");
        status = REFUSE(CL_INVALID_VALUE, "no device has the built-in kernels '%s'",
                        kernel_names ? kernel_names : "");
    }
    return conclude(NULL, status, errcode_ret);
}

cl_int clRetainProgram(cl_program program)
{
    return retain_handle(program, OBJECT_PROGRAM);
}

cl_int clReleaseProgram(cl_program program)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, program, OBJECT_PROGRAM)) {
        program_release(program);
    }
    return status;
}

static SourceText source_of(const Program *program, const char *name)
{
    return (SourceText){name, program->source, program->source_length};
}

static cl_int build_and_notify(Program *program, const DeviceList *devices,
                               const BuildRequest *request, BuildListener listener, void *user_data)
{
    cl_int status = program_build(program, devices, request);
    if (status == CL_INVALID_OPERATION) {
        return REFUSE(CL_INVALID_OPERATION, "the program has kernels, or is being built already");
    }
    if (listener) {
        listener(program, user_data);
    }
    return status;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, BuildListener pfn_notify, void *user_data)
{
    DeviceList devices;
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, program, OBJECT_PROGRAM) ||
        !check_callback(&status, pfn_notify != NULL, user_data) ||
        !choose_devices(&status, &program->devices, num_devices, device_list, &devices) ||
        !REQUIRE(&status,
                 program->source || program->il.bytes ||
                     program_part(program, devices.items[0])->loaded,
                 CL_INVALID_OPERATION, "the program was made from no source, SPIR-V or binaries")) {
        return status;
    }
    SourceText source = source_of(program, SOURCE_NAME);
    BuildRequest request = {STAGE_BUILD, options, .source = program->source ? &source : NULL};
    return build_and_notify(program, &devices, &request, pfn_notify, user_data);
}

static bool check_headers(cl_int *status, cl_uint count, const cl_program *headers,
                          const char *const *names)
{
    bool is_sound =
        REQUIRE(status, (count > 0) == (headers != NULL) && (count > 0) == (names != NULL),
                CL_INVALID_VALUE, "the headers, their names and their number disagree");
    for (cl_uint i = 0; is_sound && i < count; i++) {
        is_sound = check_handle(status, headers[i], OBJECT_PROGRAM) &&
                   REQUIRE(status, names[i], CL_INVALID_VALUE, "header %u has no name", i) &&
                   REQUIRE(status, headers[i]->source, CL_INVALID_OPERATION,
                           "header %u was not made from source", i);
    }
    return is_sound;
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                        const char *options, cl_uint num_input_headers,
                        const cl_program *input_headers, const char **header_include_names,
                        BuildListener pfn_notify, void *user_data)
{
    DeviceList devices;
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, program, OBJECT_PROGRAM) ||
        !check_callback(&status, pfn_notify != NULL, user_data) ||
        !choose_devices(&status, &program->devices, num_devices, device_list, &devices) ||
        !check_headers(&status, num_input_headers, input_headers, header_include_names) ||
        !REQUIRE(&status, program->source || program->il.bytes, CL_INVALID_OPERATION,
                 "the program has no source or SPIR-V")) {
        return status;
    }
    SourceText *headers = heap_alloc(num_input_headers * sizeof *headers);
    if (!check_allocated(&status, headers)) {
        return status;
    }
    for (cl_uint i = 0; i < num_input_headers; i++) {
        headers[i] = source_of(input_headers[i], header_include_names[i]);
    }
    SourceText source = source_of(program, SOURCE_NAME);
    BuildRequest request = {STAGE_COMPILE, options, program->source ? &source : NULL, headers,
                            .header_count = num_input_headers};
    status = build_and_notify(program, &devices, &request, pfn_notify, user_data);
    heap_free(headers);
    return status;
}

static bool is_linkable(const Build *build)
{
    return build && (build->binary_type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                     build->binary_type == CL_PROGRAM_BINARY_TYPE_LIBRARY);
}

// Sets `is_linked` if every input has something for the device; it is no error if none has.
static cl_int link_for_device(Program *linked, Executor *device, const cl_program *programs,
                              BuildRequest request, bool *is_linked)
{
    Build **inputs = heap_alloc(request.input_count * sizeof *inputs);
    if (!inputs) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    size_t linkable_count = 0;
    for (size_t i = 0; i < request.input_count; i++) {
        inputs[i] = program_get_build(programs[i], device);
        linkable_count += is_linkable(inputs[i]);
    }
    cl_int status = CL_SUCCESS;
    if (linkable_count == request.input_count) {
        request.inputs = inputs;
        status = program_build(linked, &(DeviceList){{device}, 1}, &request);
        *is_linked = true;
    } else if (linkable_count > 0) {
        status = REFUSE(CL_INVALID_OPERATION, "only some inputs are compiled for %s",
                        device->device.info.name);
    }
    for (size_t i = 0; i < request.input_count; i++) {
        build_release(inputs[i]);
    }
    heap_free(inputs);
    return status;
}

static cl_int link_programs(Program *linked, const char *options, cl_uint count,
                            const cl_program *programs)
{
    BuildRequest request = {STAGE_LINK, options, .input_count = count};
    bool is_linked = false;
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0; i < linked->devices.count; i++) {
        cl_int outcome =
            link_for_device(linked, linked->devices.items[i], programs, request, &is_linked);
        status = status == CL_SUCCESS ? outcome : status;
    }
    if (status == CL_SUCCESS && !is_linked) {
        return REFUSE(CL_INVALID_OPERATION, "the inputs are not compiled objects or libraries");
    }
    return status;
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                         const char *options, cl_uint num_input_programs,
                         const cl_program *input_programs, BuildListener pfn_notify,
                         void *user_data, cl_int *errcode_ret)
{
    DeviceList devices;
    cl_int status = CL_SUCCESS;
    bool is_sound =
        check_handle(&status, context, OBJECT_CONTEXT) &&
        check_callback(&status, pfn_notify != NULL, user_data) &&
        choose_devices(&status, &context->made_with.devices, num_devices, device_list, &devices) &&
        REQUIRE(&status, num_input_programs > 0 && input_programs, CL_INVALID_VALUE,
                "there is nothing to link");
    for (cl_uint i = 0; is_sound && i < num_input_programs; i++) {
        is_sound = check_handle(&status, input_programs[i], OBJECT_PROGRAM);
    }
    Program *linked = is_sound ? program_create_empty(context, &devices) : NULL;
    if (!is_sound || !check_allocated(&status, linked)) {
        return conclude(NULL, status, errcode_ret);
    }
    status = link_programs(linked, options, num_input_programs, input_programs);
    // A link that fails still gives a program, for its log.
    if (status != CL_SUCCESS && status != CL_LINK_PROGRAM_FAILURE) {
        program_release(linked);
        return conclude(NULL, status, errcode_ret);
    }
    if (pfn_notify) {
        pfn_notify(linked, user_data);
    }
    return conclude(linked, status, errcode_ret);
}
