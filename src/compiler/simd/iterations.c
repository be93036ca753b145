// The code of a wide loop; see wide_loops.h. It stands at the head of the scalar loop, and runs
// whole tiles of iterations for as long as its speculations hold. The first of them is that no lane
// takes the exit. When one fails, the scalar loop runs one iteration, and then the wide one is
// tried again. A reduction's lanes are combined only at the very end.
#include "compiler/simd/tile.h"
#include "compiler/simd/wide_loops.h"

static Tile tile_of(const TileBuilder *tile, const IrInstr *loop)
{
    const Plan *plan = tile->plan;
    return (Tile){tile->tile.axis, plan->target->vector_bytes / 4,
                  plan->values[loop->id].wide_loop.columns, 1};
}

static uint64_t identity_of(IrOp op, IrType type)
{
    uint64_t highest = ir_type_mask(type) >> 1;
    if (op == IR_SMIN || op == IR_SMAX) {
        return op == IR_SMIN ? highest : highest + 1;
    }
    return op == IR_AND || op == IR_UMIN ? UINT64_MAX : 0;
}

void begin_reductions(TileBuilder *tile, PhiList *phis)
{
    VirBuilder *builder = tile->builder;
    for (size_t k = 0; k < phis->count; k++) {
        Phi *phi = &phis->items[k];
        Tile wide = tile_of(tile, phi->instr->parent->owner);
        if (iteration_stride(phi->instr) != 0) {
            continue;
        }
        uint64_t identity = identity_of(reduction_of(phi->instr), phi->instr->type);
        phi->accumulators = ARENA_ARRAY(builder->arena, VirVariable *, wide.columns);
        for (unsigned i = 0; i < wide.columns; i++) {
            phi->accumulators[i] = vir_variable_with(
                builder, vir_constant(builder, phi->instr->type, wide.lanes, identity));
        }
    }
}

static VirInstr *combine_lanes(const TileBuilder *tile, const Phi *phi)
{
    VirBuilder *builder = tile->builder;
    IrOp op = reduction_of(phi->instr);
    VirInstr *value = vir_get(builder, phi->accumulators[0]);
    for (unsigned i = 1; i < tile_of(tile, phi->instr->parent->owner).columns; i++) {
        value = vir_binary(builder, op, value, vir_get(builder, phi->accumulators[i]));
    }
    for (unsigned half = value->lanes / 2; half > 0; half /= 2) {
        VirInstr *low = vir_pick(builder, value, half, 0, 1);
        value = vir_binary(builder, op, low, vir_pick(builder, value, half, (int)half, 1));
    }
    return value;
}

void end_reductions(TileBuilder *tile, const PhiList *phis, const PhiList *results)
{
    for (size_t i = 0; i < results->count; i++) {
        const IrInstr *result = results->items[i].instr;
        for (size_t k = 0; k < phis->count; k++) {
            const Phi *phi = &phis->items[k];
            if (phi->accumulators && result->operands[0] == phi->instr) {
                VirInstr **value = tile->held[result->id].parts;
                *value = vir_binary(tile->builder, reduction_of(phi->instr), *value,
                                    combine_lanes(tile, phi));
            }
        }
    }
}

static void read_wide_phis(TileBuilder *wide, const PhiList *phis)
{
    for (size_t k = 0; k < phis->count; k++) {
        const Phi *phi = &phis->items[k];
        VirVariable **variables = phi->accumulators ? phi->accumulators : phi->variables;
        Held *held = hold(wide, phi->instr);
        for (unsigned i = 0; i < held_count(wide, form_of(wide->lanes, phi->instr)); i++) {
            held->parts[i] = vir_get(wide->builder, variables[i]);
        }
    }
}

static void advance_wide_phis(TileBuilder *wide, const PhiList *phis)
{
    VirBuilder *builder = wide->builder;
    for (size_t k = 0; k < phis->count; k++) {
        const Phi *phi = &phis->items[k];
        for (unsigned i = 0; phi->accumulators && i < wide->tile.columns; i++) {
            vir_set(builder, phi->accumulators[i],
                    lanes_of(wide, phi->instr->operands[1], (Part){0, i}));
        }
        if (!phi->accumulators) {
            uint64_t step = (uint64_t)iteration_stride(phi->instr) * tile_width(wide->tile);
            VirInstr *first = first_lane(wide, phi->instr, 0);
            vir_set(builder, phi->variables[0],
                    first->type == IR_POINTER ? vir_offset_by(builder, first, (int64_t)step)
                                              : vir_binary_int(builder, IR_ADD, first, step));
        }
    }
}

void emit_wide_loop(TileBuilder *tile, const IrInstr *loop, const PhiList *phis)
{
    VirBuilder *builder = tile->builder;
    TileBuilder wide = *tile;
    wide.tile = tile_of(tile, loop);
    wide.lanes = tile->iterations;
    wide.likely = tile->likely_iterations;
    wide.on_misspeculation = vir_block(builder);
    wide.scope = (IrInstrList){0};
    wide.loop_depth++;
    analyze_iterations(wide.likely, tile->lanes->region, loop, wide.tile, SPECULATE_EVERYTHING,
                       NULL);
    analyze_iterations(wide.lanes, tile->lanes->region, loop, wide.tile, SPECULATE_SAFELY,
                       wide.likely);

    VirBlock *head = vir_block(builder);
    vir_begin(builder, head);
    read_wide_phis(&wide, phis);
    for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
        if (instr->op == IR_EXIT) {
            vir_jump_if(builder, first_lane(&wide, instr->operands[0], 0), wide.on_misspeculation);
        } else {
            emit_in_tile(&wide, instr);
        }
    }
    advance_wide_phis(&wide, phis);
    vir_jump(builder, head, wide.on_misspeculation);
    leave_scope(&wide, 0);
}
