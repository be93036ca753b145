// The steps in which the lanes of a sub-group meet. A batch is then one whole group, so a lane's
// number is its linear local id. `immediate` is the size of a sub-group.
#include "devices/cpu/interpreter/steps/steps.h"

// A mask's words mean nothing in the blocks that are wholly off.
static uint32_t live_lanes(const LaneSet *mask, size_t block)
{
    return block < MAX_BLOCKS && (mask->blocks >> block & 1) ? mask->words[block] : 0;
}

const InterpreterStep *step_shuffle(const InterpreterStep *step, uint8_t *frame)
{
    const LaneSet *mask = mask_of(step, frame);
    const uint32_t *values = register_at(frame, step->operands[0]);
    const uint32_t *items = register_at(frame, step->operands[1]);
    uint32_t *result = register_at(frame, step->result);
    size_t within = (size_t)step->immediate - 1;
    for (uint32_t blocks = mask->blocks; blocks; blocks &= blocks - 1) {
        size_t block = lowest_bit(blocks);
        bool has_all_sources = mask->words[block] == WHOLE_BLOCK && within < BLOCK_LANES;
        for (size_t lane = block * BLOCK_LANES; lane < (block + 1) * BLOCK_LANES; lane++) {
            size_t source = (lane & ~within) | (items[lane] & within);
            bool is_live = has_all_sources ||
                           (live_lanes(mask, source / BLOCK_LANES) >> source % BLOCK_LANES & 1);
            result[lane] = is_live ? values[source] : 0;
        }
    }
    return step + 1;
}

// The bits of `count` lanes of one block.
static uint32_t votes_of(const LaneSet *mask, const uint32_t *values, size_t first, size_t count)
{
    uint32_t live = live_lanes(mask, first / BLOCK_LANES) >> first % BLOCK_LANES;
    uint32_t votes = 0;
    for (size_t i = 0; i < count; i++) {
        votes |= (uint32_t)((live >> i & 1) && values[first + i]) << i;
    }
    return votes;
}

const InterpreterStep *step_ballot(const InterpreterStep *step, uint8_t *frame)
{
    const LaneSet *mask = mask_of(step, frame);
    const uint32_t *values = register_at(frame, step->operands[0]);
    const uint32_t *words = register_at(frame, step->operands[1]);
    uint32_t *result = register_at(frame, step->result);
    size_t size = (size_t)step->immediate;
    size_t count = MIN(size, BLOCK_LANES);
    for (uint32_t blocks = mask->blocks; blocks; blocks &= blocks - 1) {
        size_t block = lowest_bit(blocks);
        size_t word = words[block * BLOCK_LANES + lowest_bit(mask->words[block])];
        for (size_t lane = block * BLOCK_LANES; lane < (block + 1) * BLOCK_LANES; lane += count) {
            size_t first = (lane & ~(size - 1)) + (word * BLOCK_LANES & (size - 1));
            uint32_t votes = votes_of(mask, values, first, count);
            for (size_t i = 0; i < count; i++) {
                result[lane + i] = votes;
            }
        }
    }
    return step + 1;
}
