// The interpreter's machine: steps, and the frame of registers that they work on.
//
// A register is a byte offset in the frame. A scalar register holds a value that all lanes share,
// and a vector register 32 or 64 bits for each lane; narrower integers are kept zero-extended.
// A vector of bools is a LaneSet. Lanes come in blocks, and a step visits only the blocks in which
// its mask has a live lane. No op traps, so only memory steps need to look at single lanes.
#pragma once

#include "compiler/ir/ir.h"
#include "devices/cpu/interpreter/host_call.h"

enum {
    STEP_OPERAND_COUNT = 4,
    CACHE_LINE_SIZE = 64,
};

#define WHOLE_BLOCK UINT32_MAX

typedef struct InterpreterStep InterpreterStep;

// Returns the next step, or NULL after the last.
typedef const InterpreterStep *Handler(const InterpreterStep *step, uint8_t *frame);

// The registers at the start of a frame, which run.c fills in.
typedef struct FrameHeader {
    GroupContext launch;
    HostFunction *host_function;
    void *host;
    uint8_t *local_memory;
    uint8_t *private_memory;
    uint64_t lane_count;
    uint64_t batch_size[3]; // a batch is a box of work-items, or the start of one
    uint64_t group_id[3];
    uint64_t first_local_id[3];
    uint64_t first_global_id[3];
    uint32_t batch_lanes;
    LaneSet batch;
} FrameHeader;

struct InterpreterStep {
    Handler *handler;
    uint32_t result;
    uint32_t mask;
    uint32_t operands[STEP_OPERAND_COUNT];
    int32_t immediate; // for a jump, the distance in steps
    uint32_t bias_scale;
    uint32_t index_scale;
};

struct InterpreterProgram {
    const InterpreterStep *prologue; // what no batch changes
    const InterpreterStep *body;
    const uint64_t *constants; // the registers after the header
    uint32_t constant_count;
    uint32_t lane_count;
    GroupUse group_use;
    bool spans_rows;

    // The frame has the registers, then local memory, then each lane's private memory.
    uint32_t registers_size;
    uint32_t memory_alignment;
    uint64_t local_size;
    uint64_t frame_size;
};

Handler step_call_host; // its immediate is the callee's id

static inline void *register_at(uint8_t *frame, uint32_t offset)
{
    return frame + offset;
}

static inline LaneSet *mask_of(const InterpreterStep *step, uint8_t *frame)
{
    return register_at(frame, step->mask);
}

static inline size_t lowest_bit(uint32_t bits)
{
    return (unsigned)__builtin_ctz(bits);
}
