#include "runtime/native_kernel.h"

#include <string.h>

#include "runtime/coherence.h"

typedef struct NativeCommand {
    void(CL_CALLBACK *function)(void *arguments);
    uint8_t *arguments; // they follow `offsets`
    size_t offsets[];   // by use
} NativeCommand;

static cl_int run_native_kernel(Event *command, DeviceError *error)
{
    const NativeCommand *work = command->payload;
    for (unsigned i = 0; i < command->use_count; i++) {
        Memory *buffer = command->uses[i].memory;
        LaunchMemory found = {0};
        if (buffer) {
            cl_int status = memory_fetch(buffer, HOST, &found, error);
            if (status != CL_SUCCESS) {
                return status;
            }
            memory_mark_written(buffer, HOST);
        }
        memcpy(work->arguments + work->offsets[i], &found.host, sizeof found.host);
    }
    work->function(work->arguments);
    return CL_SUCCESS;
}

cl_int native_kernel_submit(const Submission *submission, const NativeKernel *kernel)
{
    static const CommandOps ops = {.run = run_native_kernel};
    size_t arguments_at = align_up(sizeof(NativeCommand) + kernel->buffer_count * sizeof(size_t),
                                   _Alignof(max_align_t));
    CommandShape shape = {submission->type, &ops, kernel->buffer_count,
                          arguments_at + kernel->size};
    Event *command = kernel->size <= SIZE_MAX / 2
                         ? command_create(submission->queue, &shape, submission->after.count)
                         : NULL;
    if (!command) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    NativeCommand *work = command->payload;
    work->function = kernel->function;
    work->arguments = kernel->arguments
                          ? memcpy((char *)work + arguments_at, kernel->arguments, kernel->size)
                          : NULL;
    for (cl_uint i = 0; i < kernel->buffer_count; i++) {
        work->offsets[i] = (uintptr_t)kernel->places[i] - (uintptr_t)kernel->arguments;
        if (kernel->buffers[i]) {
            command_use(command, i, kernel->buffers[i], true);
        }
    }
    command->is_long = true;
    return queue_submit(submission, command);
}
