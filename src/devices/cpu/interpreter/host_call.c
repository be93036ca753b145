#include "devices/cpu/interpreter/host_call.h"

#include <stdatomic.h>

#include "devices/cpu/interpreter/step.h"
#include "devices/cpu/interpreter/steps/shared_update.h"

_Static_assert((int)HOST_CALL_OPERAND_LIMIT <= STEP_OPERAND_COUNT, "a step holds a whole call");

void interpreter_set_host(const GroupContext *context, HostFunction *function, void *host)
{
    FrameHeader *header = (FrameHeader *)context->scratch;
    header->host_function = function;
    header->host = host;
}

const InterpreterStep *step_call_host(const InterpreterStep *step, uint8_t *frame)
{
    const FrameHeader *header = (const FrameHeader *)frame;
    HostCall call = {
        .callee = (uint32_t)step->immediate,
        .lanes = mask_of(step, frame),
        .result = register_at(frame, step->result),
    };
    for (size_t i = 0; i < COUNT_OF(call.operands); i++) {
        call.operands[i] = register_at(frame, step->operands[i]);
    }
    header->host_function(header->host, &call);
    return step + 1;
}

uint64_t interpreter_update_shared(void *address, IrAtomic kind, size_t size,
                                   const uint64_t *operands)
{
    atomic_thread_fence(memory_order_seq_cst);
    return update_shared(address, kind, size, operands);
}
