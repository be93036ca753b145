// The entry points for pipes.
#include "api/device_limits.h"
#include "api/emulation.h"
#include "api/memory.h"
#include "api/query.h"
#include "compiler/pipe_format.h"

enum {
    PIPE_FLAGS = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS,
};

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint pipe_packet_size,
                    cl_uint pipe_max_packets, const cl_pipe_properties *properties,
                    cl_int *errcode_ret)
{
    Memory *pipe = NULL;
    cl_int status = CL_SUCCESS;
    uint64_t largest = emulation_number(CL_DEVICE_PIPE_MAX_PACKET_SIZE, PIPE_PACKET_SIZE_LIMIT);
    if (check_handle(&status, context, OBJECT_CONTEXT) &&
        REQUIRE(&status, context_has_feature(context, FEATURE_PIPES), CL_INVALID_OPERATION,
                "no device of the context has pipes") &&
        REQUIRE(&status, !(flags & ~(cl_mem_flags)PIPE_FLAGS), CL_INVALID_VALUE,
                "a pipe's flags are CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS") &&
        REQUIRE(&status, !properties || properties[0] == 0, CL_INVALID_VALUE,
                "AnyCL has no properties for pipes") &&
        REQUIRE(&status,
                pipe_packet_size > 0 && pipe_packet_size <= largest && pipe_max_packets > 0,
                CL_INVALID_PIPE_SIZE, "a pipe has at least one packet, of 1 to %u bytes",
                (unsigned)largest) &&
        REQUIRE(&status,
                pipe_max_packets <= PIPE_CAPACITY_LIMIT &&
                    (uint64_t)pipe_packet_size * pipe_max_packets <=
                        MIN(allocation_limit(context), SIZE_MAX / 4),
                CL_MEM_OBJECT_ALLOCATION_FAILURE, "the pipe is too large to allocate")) {
        status = pipe_create(context, flags ? flags : PIPE_FLAGS,
                             (PipeShape){pipe_packet_size, pipe_max_packets}, &pipe);
    }
    if (pipe) {
        pipe->has_property_list = properties != NULL;
    }
    return conclude(pipe, status, errcode_ret);
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info param_name, size_t param_value_size,
                     void *param_value, size_t *param_value_size_ret)
{
    static const cl_pipe_properties empty_list = 0;
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, pipe, OBJECT_MEMORY) ||
        !REQUIRE(&status, memory_is_pipe(pipe), CL_INVALID_MEM_OBJECT,
                 "the object is not a pipe")) {
        return status;
    }
    switch (param_name) {
    case CL_PIPE_PACKET_SIZE:
        return answer_uint(&query, pipe->pipe.packet_size);
    case CL_PIPE_MAX_PACKETS:
        return answer_uint(&query, pipe->pipe.capacity);
    case CL_PIPE_PROPERTIES:
        return answer_bytes(&query, &empty_list, pipe->has_property_list ? sizeof empty_list : 0);
    default:
        return answer_unknown(&query);
    }
}
