// What a program says of itself and of its builds.
#include <string.h>

#include "api/check.h"
#include "api/query.h"
#include "runtime/program.h"

static cl_int answer_binary_sizes(const Query *query, Program *program)
{
    size_t sizes[DEVICE_LIST_LIMIT];
    for (unsigned i = 0; i < program->devices.count; i++) {
        Build *build = program_get_build(program, program->devices.items[i]);
        sizes[i] = build ? build->binary_size : 0;
        build_release(build);
    }
    return answer_bytes(query, sizes, program->devices.count * sizeof *sizes);
}

// The value is an array of the caller's pointers, and the binaries go where they point.
static cl_int answer_binaries(const Query *query, Program *program)
{
    unsigned char *const *targets = query->value;
    cl_int status = answer_reserve(query, program->devices.count * sizeof *targets);
    for (unsigned i = 0; status == CL_SUCCESS && targets && i < program->devices.count; i++) {
        Build *build = program_get_build(program, program->devices.items[i]);
        if (targets[i] && build && build->binary_size > 0) {
            memcpy(targets[i], build->binary, build->binary_size);
        }
        build_release(build);
    }
    return status;
}

static cl_int answer_about_kernels(const Query *query, Program *program)
{
    Build *build = program_get_any_executable(program);
    if (!build) {
        return REFUSE(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
    }
    cl_int status = query->name == CL_PROGRAM_NUM_KERNELS
                        ? answer_size(query, build->kernels_by_name.count)
                        : answer_string(query, build->kernel_names);
    build_release(build);
    return status;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, program, OBJECT_PROGRAM)) {
        return status;
    }
    switch (param_name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return answer_references(&query, &program->object);
    case CL_PROGRAM_CONTEXT:
        return answer_pointer(&query, program->context);
    case CL_PROGRAM_NUM_DEVICES:
        return answer_uint(&query, program->devices.count);
    case CL_PROGRAM_DEVICES:
        return answer_bytes(&query, program->devices.items,
                            program->devices.count * sizeof(cl_device_id));
    case CL_PROGRAM_SOURCE:
        return answer_string(&query, program->source ? program->source : "");
    case CL_PROGRAM_IL:
        return answer_bytes(&query, program->il.bytes, program->il.size);
    case CL_PROGRAM_BINARY_SIZES:
        return answer_binary_sizes(&query, program);
    case CL_PROGRAM_BINARIES:
        return answer_binaries(&query, program);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
        return answer_about_kernels(&query, program);
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return answer_uint(&query, CL_FALSE);
    default:
        return answer_unknown(&query);
    }
}

static cl_int answer_about_build(const Query *query, const Build *build)
{
    switch (query->name) {
    case CL_PROGRAM_BUILD_OPTIONS:
        return answer_string(query, build ? build->option_text : "");
    case CL_PROGRAM_BUILD_LOG:
        return answer_string(query, build ? build->log : "");
    case CL_PROGRAM_BINARY_TYPE:
        return answer_uint(query, build ? build->binary_type : CL_PROGRAM_BINARY_TYPE_NONE);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return answer_size(query, build_is_executable(build) ? build->module->global_size : 0);
    default:
        return answer_unknown(query);
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
                             cl_program_build_info param_name, size_t param_value_size,
                             void *param_value, size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, program, OBJECT_PROGRAM) ||
        !check_device_of(&status, &program->devices, device)) {
        return status;
    }
    if (param_name == CL_PROGRAM_BUILD_STATUS) {
        return answer_int(&query, program_build_status(program, device));
    }
    Build *build = program_get_build(program, device);
    status = answer_about_build(&query, build);
    build_release(build);
    return status;
}
