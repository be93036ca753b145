// The steps that gain nothing from vector instructions: jumps, masks and calls.
#include <stdatomic.h>

#include "compiler/ir/evaluate.h"
#include "devices/cpu/interpreter/steps/steps.h"

static const InterpreterStep *jump_when(const InterpreterStep *step, bool condition)
{
    if (condition) {
        return step + step->immediate;
    }
    return step + 1;
}

static uint32_t scalar_operand(const InterpreterStep *step, uint8_t *frame, unsigned index)
{
    return *(const uint32_t *)register_at(frame, step->operands[index]);
}

const InterpreterStep *step_end(const InterpreterStep *step, uint8_t *frame)
{
    (void)step;
    (void)frame;
    return NULL;
}

const InterpreterStep *step_fence(const InterpreterStep *step, uint8_t *frame)
{
    (void)frame;
    atomic_thread_fence(memory_order_seq_cst);
    return step + 1;
}

const InterpreterStep *step_jump(const InterpreterStep *step, uint8_t *frame)
{
    (void)frame;
    return jump_when(step, true);
}

const InterpreterStep *step_jump_if(const InterpreterStep *step, uint8_t *frame)
{
    return jump_when(step, scalar_operand(step, frame, 0) != 0);
}

const InterpreterStep *step_jump_unless(const InterpreterStep *step, uint8_t *frame)
{
    return jump_when(step, scalar_operand(step, frame, 0) == 0);
}

const InterpreterStep *step_jump_if_no_lanes(const InterpreterStep *step, uint8_t *frame)
{
    return jump_when(step, mask_of(step, frame)->blocks == 0);
}

const InterpreterStep *step_copy_mask(const InterpreterStep *step, uint8_t *frame)
{
    *(LaneSet *)register_at(frame, step->result) = *mask_of(step, frame);
    return step + 1;
}

static inline const InterpreterStep *split_mask(const InterpreterStep *step, uint8_t *frame,
                                                uint32_t flip, bool removes)
{
    LaneSet *mask = mask_of(step, frame);
    LaneSet *result = register_at(frame, step->result);
    const LaneSet *condition = register_at(frame, step->operands[0]);
    uint32_t chosen_blocks = 0;
    uint32_t other_blocks = 0;
    for (uint32_t blocks = mask->blocks; blocks; blocks &= blocks - 1) {
        size_t block = lowest_bit(blocks);
        uint32_t live = mask->words[block];
        uint32_t chosen = live & (condition->words[block] ^ flip);
        result->words[block] = chosen;
        chosen_blocks |= (uint32_t)(chosen != 0) << block;
        if (removes) {
            mask->words[block] = live ^ chosen;
            other_blocks |= (uint32_t)(live != chosen) << block;
        }
    }
    if (removes) {
        mask->blocks = other_blocks;
    }
    result->blocks = chosen_blocks;
    return jump_when(step, chosen_blocks == 0);
}

const InterpreterStep *step_enter_if(const InterpreterStep *step, uint8_t *frame)
{
    return split_mask(step, frame, 0, false);
}

const InterpreterStep *step_enter_unless(const InterpreterStep *step, uint8_t *frame)
{
    return split_mask(step, frame, WHOLE_BLOCK, false);
}

const InterpreterStep *step_leave_if(const InterpreterStep *step, uint8_t *frame)
{
    return split_mask(step, frame, 0, true);
}

const InterpreterStep *step_leave_unless(const InterpreterStep *step, uint8_t *frame)
{
    return split_mask(step, frame, WHOLE_BLOCK, true);
}

static size_t first_live_lane(const LaneSet *mask)
{
    size_t block = lowest_bit(mask->blocks);
    return block * BLOCK_LANES + lowest_bit(mask->words[block]);
}

const InterpreterStep *step_extract_32(const InterpreterStep *step, uint8_t *frame)
{
    size_t lane = first_live_lane(mask_of(step, frame));
    const uint32_t *lanes = register_at(frame, step->operands[0]);
    uint32_t *result = register_at(frame, step->result);
    *result = lanes[lane] - (uint32_t)lane * scalar_operand(step, frame, 1);
    return step + 1;
}

const InterpreterStep *step_extract_64(const InterpreterStep *step, uint8_t *frame)
{
    size_t lane = first_live_lane(mask_of(step, frame));
    const uint64_t *lanes = register_at(frame, step->operands[0]);
    const uint64_t *stride = register_at(frame, step->operands[1]);
    uint64_t *result = register_at(frame, step->result);
    *result = lanes[lane] - lane * *stride;
    return step + 1;
}

const InterpreterStep *step_extract_bool(const InterpreterStep *step, uint8_t *frame)
{
    size_t lane = first_live_lane(mask_of(step, frame));
    const LaneSet *lanes = register_at(frame, step->operands[0]);
    uint32_t *result = register_at(frame, step->result);
    *result = (lanes->words[lane / BLOCK_LANES] >> (lane % BLOCK_LANES)) & 1;
    return step + 1;
}

const InterpreterStep *step_lane_numbers(const InterpreterStep *step, uint8_t *frame)
{
    const uint64_t *size = ((const FrameHeader *)frame)->batch_size;
    uint32_t *result = register_at(frame, step->result);
    uint32_t count = (uint32_t)(size[0] * size[1] * size[2]);
    for (uint32_t lane = 0; lane < count; lane++) {
        result[lane] = lane;
    }
    return step + 1;
}

const InterpreterStep *step_lane_coordinates(const InterpreterStep *step, uint8_t *frame)
{
    const uint64_t *size = ((const FrameHeader *)frame)->batch_size;
    uint32_t *result = register_at(frame, step->result);
    uint32_t place[3];
    for (place[2] = 0; place[2] < size[2]; place[2]++) {
        for (place[1] = 0; place[1] < size[1]; place[1]++) {
            for (place[0] = 0; place[0] < size[0]; place[0]++) {
                *result++ = place[step->immediate];
            }
        }
    }
    return step + 1;
}

static void call_libm(const InterpreterStep *step, uint8_t *frame, size_t lane)
{
    const double *a = register_at(frame, step->operands[0]);
    const double *b = register_at(frame, step->operands[1]);
    double *result = register_at(frame, step->result);
    result[lane] = ir_call_libm((IrLibm)step->immediate, a[lane], b[lane]);
}

const InterpreterStep *step_libm_scalar(const InterpreterStep *step, uint8_t *frame)
{
    call_libm(step, frame, 0);
    return step + 1;
}

const InterpreterStep *step_libm_vector(const InterpreterStep *step, uint8_t *frame)
{
    const LaneSet *mask = mask_of(step, frame);
    for (uint32_t blocks = mask->blocks; blocks; blocks &= blocks - 1) {
        size_t block = lowest_bit(blocks);
        for (uint32_t live = mask->words[block]; live; live &= live - 1) {
            call_libm(step, frame, block * BLOCK_LANES + lowest_bit(live));
        }
    }
    return step + 1;
}
