#include "compiler/simd/row_loops.h"

#include "compiler/passes/passes.h"
#include "compiler/simd/plan.h"

enum {
    SEARCH_DEPTH = 6,
    UNKNOWN_ADVANCE = 1 << 20, // and whatever is larger
};

// How much the value grows in a round. A wrong answer costs only speed.
static uint64_t advance_of(const IrInstr *value, const IrInstr *loop, unsigned depth)
{
    if (ir_is_constant(value) || !ir_is_inside(value, loop)) {
        return 0;
    }
    if (depth == 0 || value->operand_count == 0) {
        return UNKNOWN_ADVANCE;
    }
    const IrInstr *first = value->operands[0];
    const IrInstr *last = value->operands[value->operand_count - 1];
    switch (value->op) {
    case IR_PHI: {
        bool is_counter = (last->op == IR_ADD || last->op == IR_OFFSET) &&
                          last->operands[0] == value && ir_is_constant(last->operands[1]);
        return is_counter ? MIN(last->operands[1]->bits, UNKNOWN_ADVANCE) : UNKNOWN_ADVANCE;
    }
    case IR_ADD:
    case IR_OFFSET:
        return advance_of(first, loop, depth - 1) + advance_of(last, loop, depth - 1);
    case IR_SHL:
        return ir_is_constant(last) && last->bits <= 2
                   ? advance_of(first, loop, depth - 1) << last->bits
                   : UNKNOWN_ADVANCE;
    case IR_TRUNC:
    case IR_SEXT:
    case IR_ZEXT:
        return advance_of(first, loop, depth - 1);
    default:
        return UNKNOWN_ADVANCE;
    }
}

static bool walks_along_a_row(const IrInstr *load, const IrInstr *loop, Shape *const *shapes)
{
    const IrInstr *address = load->operands[0];
    unsigned size = ir_type_bits(load->type) / 8;
    // What is uniform along y is broadcast once the lanes lie that way, or shared between rows.
    Shape across = shapes[0][address->id];
    bool is_scattered = across.kind == SHAPE_VARYING || across.stride >= BUNDLE_LIMIT * size;
    bool is_shared = shapes[1] && shapes[1][address->id].kind == SHAPE_UNIFORM;
    return is_scattered && !is_shared && load->space != IR_PRIVATE && size <= 4 &&
           advance_of(address, loop, SEARCH_DEPTH) == size;
}

void unroll_row_loops(Arena *arena, IrFunction *function, const Variant *variant)
{
    if (variant->options.unoptimized) {
        return;
    }
    Shape *shapes[AXIS_COUNT] = {
        analyze_shapes(arena, function, SHAPE_X),
        variant->launch.local_size[1] > 1 ? analyze_shapes(arena, function, SHAPE_Y) : NULL,
    };
    bool *is_chosen = ARENA_ARRAY(arena, bool, function->id_count);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        const IrInstr *loop = instr->parent->owner;
        if (instr->op == IR_LOAD && loop && loop->op == IR_LOOP &&
            shapes[0][loop->id].kind == SHAPE_UNIFORM) {
            is_chosen[loop->id] |= walks_along_a_row(instr, loop, shapes);
        }
    }
    if (pass_unroll_chosen_loops(function, BUNDLE_LIMIT, is_chosen)) {
        optimize_function(function, variant);
    }
}
