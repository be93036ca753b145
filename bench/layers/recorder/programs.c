// Traces each program back to its source, through linking and through binaries.
#include "recorder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *Notify)(cl_program, void *);

static void save_source(cl_program program, const char *options)
{
    size_t size = 0;
    below->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    if (size <= 1) {
        return;
    }
    char *source = allocate(size + 1);
    below->clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
    uint64_t id = hash(hash(0, source, size), options, strlen(options));
    note_of(program)->source = id;
    write_and_close(open_file("w", "%" PRIx64 ".cl", id), source, strlen(source));
    write_and_close(open_file("w", "%" PRIx64 ".options", id), options, strlen(options));
    free(source);
}

// Saves the source. Returns options that make the driver describe arguments; the caller frees them.
static char *prepare_build(cl_program program, const char *given_options)
{
    const char *options = given_options ? given_options : "";
    save_source(program, options);
    char *extended = NULL;
    require(asprintf(&extended, "%s -cl-kernel-arg-info", options) > 0, "allocate memory");
    return extended;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, Notify notify, void *data)
{
    if (note_of(program)->is_exported && !notify) {
        return CL_SUCCESS;
    }
    char *extended = prepare_build(program, options);
    cl_int status = below->clBuildProgram(program, count, devices, extended, notify, data);
    free(extended);
    return status;
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, cl_uint header_count, const cl_program *headers,
                      const char **names, Notify notify, void *data)
{
    char *extended = prepare_build(program, options);
    cl_int status = below->clCompileProgram(program, count, devices, extended, header_count,
                                            headers, names, notify, data);
    free(extended);
    return status;
}

static cl_program link_programs(cl_context context, cl_uint count, const cl_device_id *devices,
                                const char *options, cl_uint input_count, const cl_program *inputs,
                                Notify notify, void *data, cl_int *status)
{
    cl_program program = below->clLinkProgram(context, count, devices, options, input_count, inputs,
                                              notify, data, status);
    if (program) {
        note_of(program)->source = input_count == 1 ? note_of(inputs[0])->source : 0;
    }
    return program;
}

// A program's binary is just its handle. That keeps its source known, and saves compiling it again.
static cl_int program_info(cl_program program, cl_program_info name, size_t size, void *value,
                           size_t *size_out)
{
    if (name == CL_PROGRAM_BINARY_SIZES) {
        return reply(&(size_t){sizeof program}, sizeof(size_t), size, value, size_out);
    }
    if (name != CL_PROGRAM_BINARIES) {
        return below->clGetProgramInfo(program, name, size, value, size_out);
    }
    if (value) {
        memcpy(*(void **)value, &program, sizeof program);
        below->clRetainProgram(program);
        note_of(program)->is_exported = true;
    }
    if (size_out) {
        *size_out = sizeof(void *);
    }
    return CL_SUCCESS;
}

static bool was_exported_from(cl_program program, cl_context context)
{
    if (!note_of(program)->is_exported) {
        return false;
    }
    cl_context own = NULL;
    below->clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof own, &own, NULL);
    return own == context;
}

static cl_program from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                              const size_t *lengths, const unsigned char **binaries,
                              cl_int *binary_status, cl_int *status_out)
{
    (void)devices;
    cl_program program = NULL;
    if (count == 1 && lengths[0] == sizeof program) {
        memcpy(&program, binaries[0], sizeof program);
    }
    cl_int status =
        was_exported_from(program, context) ? below->clRetainProgram(program) : CL_INVALID_BINARY;
    if (binary_status) {
        *binary_status = status;
    }
    if (status_out) {
        *status_out = status;
    }
    return status == CL_SUCCESS ? program : NULL;
}

void intercept_programs(cl_icd_dispatch *layer)
{
    layer->clBuildProgram = build;
    layer->clCompileProgram = compile;
    layer->clLinkProgram = link_programs;
    layer->clGetProgramInfo = program_info;
    layer->clCreateProgramWithBinary = from_binary;
}
