// Cuts work-groups into batches, and runs a program's steps over each.
#include <string.h>

#include "compiler/analysis/observations.h"
#include "devices/cpu/interpreter/step.h"

enum {
    SHORT_ROW = 2 * BLOCK_LANES,
};

GroupUse interpreter_group_use(const IrFunction *function)
{
    // Joined groups still report their true sizes, so reading those does not count.
    Observations seen = observe_kernel(function->arena, function);
    if (seen.has_barrier || seen.has_meeting) {
        return GROUPS_SYNCHRONIZED;
    }
    return seen.id_dimensions || seen.uses_local_memory ? GROUPS_SEEN : GROUPS_UNSEEN;
}

bool interpreter_spans_rows(GroupUse use, const GroupContext *launch)
{
    if (launch->local_size[1] == 1 && launch->local_size[2] == 1) {
        return false;
    }
    uint64_t row = use == GROUPS_UNSEEN ? launch->global_size[0] : launch->local_size[0];
    return use == GROUPS_SYNCHRONIZED || row < SHORT_ROW;
}

uint64_t interpreter_scratch_size(const InterpreterProgram *program)
{
    return program->frame_size;
}

static void run_steps(const InterpreterStep *step, uint8_t *frame)
{
    while (step) {
        step = step->handler(step, frame);
    }
}

// The largest box that fits the lanes, and whose rows and layers are whole ones of a group.
static void choose_batch_size(const InterpreterProgram *program, const uint64_t *local_size,
                              uint64_t *batch_size)
{
    uint64_t room = program->lane_count;
    batch_size[0] = room;
    batch_size[1] = 1;
    batch_size[2] = 1;
    for (unsigned d = 0; d < 3 && program->spans_rows; d++) {
        batch_size[d] = MIN(room, local_size[d]);
        room /= batch_size[d];
    }
}

void interpreter_begin(const InterpreterProgram *program, const GroupContext *context)
{
    uint8_t *frame = context->scratch;
    FrameHeader *header = (FrameHeader *)frame;
    uint8_t *memory = frame + program->registers_size;
    header->launch = *context;
    header->local_memory = memory + (-(uintptr_t)memory & (program->memory_alignment - 1));
    header->private_memory = header->local_memory + program->local_size;
    header->lane_count = program->lane_count;
    header->batch_lanes = 0;
    choose_batch_size(program, context->local_size, header->batch_size);
    memcpy(header + 1, program->constants, program->constant_count * sizeof(uint64_t));
    run_steps(program->prologue, frame);
}

static void set_batch_lanes(FrameHeader *header, uint32_t count)
{
    if (header->batch_lanes == count) {
        return;
    }
    header->batch_lanes = count;
    uint32_t blocks = (uint32_t)divide_up(count, BLOCK_LANES);
    header->batch.blocks = UINT32_MAX >> (MAX_BLOCKS - blocks);
    memset(header->batch.words, 0xff, sizeof header->batch.words);
    header->batch.words[blocks - 1] = WHOLE_BLOCK >> (blocks * BLOCK_LANES - count);
}

// Runs the items from the first of the header's group up to, but not including, `end`.
static void run_box(const InterpreterProgram *program, FrameHeader *header, const uint64_t *end)
{
    const GroupContext *launch = &header->launch;
    const uint64_t *size = header->batch_size;
    uint64_t origin[3];
    for (unsigned d = 0; d < 3; d++) {
        origin[d] = launch->global_offset[d] + header->group_id[d] * launch->local_size[d];
    }
    uint64_t *at = header->first_local_id;
    for (at[2] = 0; at[2] < end[2]; at[2] += size[2]) {
        for (at[1] = 0; at[1] < end[1]; at[1] += size[1]) {
            for (at[0] = 0; at[0] < end[0]; at[0] += size[0]) {
                uint64_t lanes = 1;
                for (unsigned d = 0; d < 3; d++) {
                    header->first_global_id[d] = origin[d] + at[d];
                    lanes *= MIN(size[d], end[d] - at[d]);
                }
                set_batch_lanes(header, (uint32_t)lanes);
                run_steps(program->body, (uint8_t *)header);
            }
        }
    }
}

void interpreter_run(const InterpreterProgram *program, const GroupContext *context, uint64_t x,
                     uint64_t y, uint64_t z, uint64_t count)
{
    FrameHeader *header = (FrameHeader *)context->scratch;
    uint64_t together = program->group_use == GROUPS_UNSEEN && !program->spans_rows ? count : 1;
    header->group_id[1] = y;
    header->group_id[2] = z;
    const uint64_t *size = context->local_size;
    const uint64_t end[3] = {size[0] * together, size[1], size[2]};
    for (uint64_t done = 0; done < count; done += together) {
        header->group_id[0] = x + done;
        run_box(program, header, end);
    }
}
