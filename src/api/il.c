#include "api/il.h"

#include <stdio.h>
#include <string.h>

#include "api/check.h"
#include "compiler/front/spirv/capabilities.h"
#include "runtime/program.h"
#include "support/log.h"

#define VERSION_PREFIX "SPIR-V_1."

enum {
    VERSION_COUNT = SPIRV_NEWEST_MINOR_VERSION + 1,
};

static cl_int answer_versions(const Query *query)
{
    cl_name_version list[VERSION_COUNT];
    char text[VERSION_COUNT * sizeof VERSION_PREFIX "0"];
    size_t length = 0;
    for (unsigned minor = 0; minor < VERSION_COUNT; minor++) {
        list[minor] = (cl_name_version){CL_MAKE_VERSION(1, minor, 0), "SPIR-V"};
        length += (size_t)snprintf(text + length, sizeof text - length, "%s" VERSION_PREFIX "%u",
                                   minor ? " " : "", minor);
    }
    return query->name == CL_DEVICE_IL_VERSION ? answer_string(query, text)
                                               : answer_bytes(query, list, sizeof list);
}

cl_int answer_about_spirv(const Query *query, const CompileTarget *target)
{
    uint32_t numbers[SPIRV_LIST_LIMIT];
    const char *names[SPIRV_LIST_LIMIT];
    switch (query->name) {
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR:
        return answer_bytes(query, names, spirv_list_instruction_sets(names) * sizeof *names);
    case CL_DEVICE_SPIRV_EXTENSIONS_KHR:
        return answer_bytes(query, names, spirv_list_extensions(target, names) * sizeof *names);
    case CL_DEVICE_SPIRV_CAPABILITIES_KHR:
        return answer_bytes(query, numbers,
                            spirv_list_capabilities(target, numbers) * sizeof *numbers);
    default:
        return answer_versions(query);
    }
}

// The newest minor version that a device of the context takes, or -1. It asks as a program would,
// since an emulated device answers from its profile.
static int newest_version_in(const Context *context)
{
    const DeviceList *devices = &context->made_with.devices;
    int newest = -1;
    for (unsigned i = 0; i < devices->count; i++) {
        char text[256] = "";
        if (compile_target_has(&devices->items[i]->device.info.target, "cl_khr_il_program")) {
            newest = MAX(newest, 0);
        }
        clGetDeviceInfo(devices->items[i], CL_DEVICE_IL_VERSION, sizeof text, text, NULL);
        for (const char *at = text; (at = strstr(at, VERSION_PREFIX));) {
            at += strlen(VERSION_PREFIX);
            newest = MAX(newest, *at - '0');
        }
    }
    return newest;
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                 cl_int *errcode_ret)
{
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, context, OBJECT_CONTEXT)) {
        return conclude(NULL, status, errcode_ret);
    }
    int newest = newest_version_in(context);
    if (!REQUIRE(&status, newest >= 0, CL_INVALID_OPERATION, "no device takes SPIR-V") ||
        !REQUIRE(&status, il && length > 0, CL_INVALID_VALUE, "there is no module")) {
        return conclude(NULL, status, errcode_ret);
    }
    Program *program = program_create_empty(context, &context->made_with.devices);
    if (!check_allocated(&status, program)) {
        return conclude(NULL, status, errcode_ret);
    }
    ArenaStatus outcome = program_load_il(program, il, length);
    if (outcome == ARENA_OUT_OF_MEMORY) {
        status = CL_OUT_OF_HOST_MEMORY;
    } else if (outcome != ARENA_OK) {
        status = REFUSE(CL_INVALID_VALUE, "%s", arena_failure_reason(program->il.arena));
    } else if ((int)program->il.survey.minor_version > newest) {
        // Only under emulation. Real drivers often take more than they list.
        log_message(LOG_WARN, "the module is SPIR-V 1.%u, and the device lists only up to 1.%d",
                    program->il.survey.minor_version, newest);
    }
    if (status != CL_SUCCESS) {
        program_release(program);
        program = NULL;
    }
    return conclude(program, status, errcode_ret);
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint spec_id, size_t spec_size,
                                          const void *spec_value)
{
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, program, OBJECT_PROGRAM) ||
        !REQUIRE(&status, newest_version_in(program->context) >= 0, CL_INVALID_OPERATION,
                 "no device takes SPIR-V") ||
        !REQUIRE(&status, program->il.bytes, CL_INVALID_PROGRAM,
                 "the program was not made from SPIR-V")) {
        return status;
    }
    SpirvSpecialization *constant = program_find_specialization(program, spec_id);
    if (REQUIRE(&status, constant, CL_INVALID_SPEC_ID, "the module has no constant with the id %u",
                spec_id) &&
        REQUIRE(&status, spec_value && spec_size == constant->size, CL_INVALID_VALUE,
                "constant %u needs a value of %u bytes", spec_id, constant->size)) {
        program_specialize(program, constant, spec_value);
    }
    return status;
}
