#include "compiler/simd/row_loops.h"

#include "compiler/passes/passes.h"
#include "compiler/simd/plan.h"

static bool walks_along_a_row(const IrFunction *function, RangeAnalysis *ranges,
                              const IrInstr *load, Shape *const *shapes)
{
    const IrInstr *address = load->operands[0];
    unsigned size = ir_type_bits(load->type) / 8;
    // What is uniform along y is broadcast once the lanes lie that way, or shared between rows.
    Shape across = shapes[0][address->id];
    bool is_scattered = across.kind == SHAPE_VARYING || across.stride >= BUNDLE_LIMIT * size;
    bool is_shared = shapes[1] && shapes[1][address->id].kind == SHAPE_UNIFORM;
    return is_scattered && !is_shared && load->space != IR_PRIVATE && size <= 4 &&
           shape_across_iterations(function, ranges, load->parent->owner, address).stride == size;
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
    RangeAnalysis *ranges = range_analysis_create(arena, variant->launch.local_size);
    bool *is_chosen = ARENA_ARRAY(arena, bool, function->id_count);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        const IrInstr *loop = instr->parent->owner;
        if (instr->op == IR_LOAD && loop && loop->op == IR_LOOP &&
            shapes[0][loop->id].kind == SHAPE_UNIFORM) {
            is_chosen[loop->id] |= walks_along_a_row(function, ranges, instr, shapes);
        }
    }
    if (pass_unroll_chosen_loops(function, BUNDLE_LIMIT, is_chosen)) {
        optimize_function(function, variant);
    }
}
