// The phis and results of control flow within a tile, as variables of the vector IR.
#include "compiler/simd/packs.h"
#include "compiler/simd/tile.h"

// They start as zero, or the last tile's values would be kept alive for the lanes that are off.
PhiList create_phis(TileBuilder *tile, const IrBlock *block)
{
    VirBuilder *builder = tile->builder;
    PhiList phis = {0};
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        Phi phi = {.instr = instr, .form = form_of(tile->lanes, instr)};
        phi.records = record_pack_of(tile->lanes, instr);
        if (phi.records && instr != phi.records->last) {
            continue;
        }
        unsigned lanes = phi.form.kind == SHAPE_VARYING ? tile->tile.lanes : 1;
        lanes *= phi.records ? phi.records->count : 1;
        VirInstr *zero = vir_constant(builder, instr->type, lanes, 0);
        phi.variables = ARENA_ARRAY(builder->arena, VirVariable *, held_count(tile, phi.form));
        for (unsigned i = 0; i < held_count(tile, phi.form); i++) {
            phi.variables[i] = vir_variable_with(builder, zero);
        }
        if (phi.form.kind == SHAPE_SCALED) {
            phi.step = vir_variable_with(builder, zero);
        }
        const Pack *pack = pack_ending_at(tile, instr);
        phi.vector =
            pack ? vir_variable_with(builder, vir_splat(builder, zero, pack->count)) : NULL;
        ARRAY_PUSH(builder->arena, &phis, phi);
    }
    return phis;
}

static void assign_part(TileBuilder *tile, const Phi *phi, uint32_t operand, Mask mask,
                        unsigned index)
{
    VirBuilder *builder = tile->builder;
    const IrInstr *source = phi->instr->operands[operand];
    Part part = part_at(tile, index);
    VirInstr *lanes_on = mask_part(tile, mask, part);
    VirInstr *value;
    if (phi->records) {
        value = record_operand(tile, phi->records, operand, part);
        lanes_on = lanes_on ? spread_over_records(builder, lanes_on, phi->records->count) : NULL;
    } else if (phi->form.kind == SHAPE_VARYING) {
        value = lanes_of(tile, source, part);
    } else {
        value = first_lane(tile, source, index);
    }
    if (lanes_on) {
        value = blend(builder, lanes_on, value, vir_get(builder, phi->variables[index]));
    }
    vir_set(builder, phi->variables[index], value);
}

void assign_phis(TileBuilder *tile, const PhiList *phis, uint32_t operand, Mask mask)
{
    VirBuilder *builder = tile->builder;
    for (size_t k = 0; k < phis->count; k++) {
        const Phi *phi = &phis->items[k];
        const IrInstr *source = phi->instr->operands[operand];
        for (unsigned i = 0; i < held_count(tile, phi->form); i++) {
            assign_part(tile, phi, operand, mask, i);
        }
        if (phi->form.kind == SHAPE_SCALED) {
            vir_set(builder, phi->step, step_of(tile, source));
        }
        if (phi->vector) {
            vir_set(builder, phi->vector,
                    packed_operand(tile, pack_ending_at(tile, phi->instr), operand));
        }
    }
}

void read_phis(TileBuilder *tile, const PhiList *phis)
{
    for (size_t k = 0; k < phis->count; k++) {
        const Phi *phi = &phis->items[k];
        VirInstr **parts =
            phi->records ? hold_records(tile, phi->records) : hold(tile, phi->instr)->parts;
        for (unsigned i = 0; i < held_count(tile, phi->form); i++) {
            parts[i] = vir_get(tile->builder, phi->variables[i]);
        }
        if (phi->form.kind == SHAPE_SCALED) {
            tile->held[phi->instr->id].step = vir_get(tile->builder, phi->step);
        }
        if (phi->vector) {
            hold_pack(tile, pack_ending_at(tile, phi->instr), vir_get(tile->builder, phi->vector));
        }
    }
}
