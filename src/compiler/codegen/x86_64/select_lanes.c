// Taking vectors apart, and putting them together. A block is 16 bytes of a register.
#include "compiler/codegen/x86_64/back_end.h"

static unsigned bytes_of(const VirInstr *value)
{
    return value->lanes * ir_type_bits(value->type) / 8;
}

VirInstr *x86_block_at(Selector *selector, VirInstr *vector, unsigned offset)
{
    VirInstr *value = selected(selector, vector);
    if (offset < 16) {
        return value;
    }
    Emitted extract = with_size(x86_giving(X86_VEXTRACTF128, IR_I32, 4), moved_size(vector));
    return emit_with(selector, with_immediate(extract, offset / 16), value, NULL);
}

// One store and a load for each lane take less of the processor than extracting the lanes does.
VirInstr *x86_read_lane(Selector *selector, Emitted emitted, const VirInstr *extract)
{
    emitted.fields.form = FORM_SLOT;
    emitted.fields.displacement = (int32_t)offset_of_lanes(extract);
    return emit_with(selector, emitted, selected(selector, extract->operands[0]), NULL);
}

static VirInstr *select_part(Selector *selector, const VirInstr *instr)
{
    VirInstr *vector = instr->operands[0];
    unsigned offset = offset_of_lanes(instr);
    if (class_of(instr) == CLASS_GENERAL) {
        return offset > 0
                   ? x86_read_lane(selector, x86_like(X86_MOV, instr), instr)
                   : emit_with(selector, x86_like(X86_VMOVD_OUT + is_long(instr->type), instr),
                               selected(selector, vector), NULL);
    }
    if (bytes_of(instr) == 32 && offset > 0) {
        Emitted extract = with_immediate(with_size(x86_like(X86_VEXTRACTF64X4, instr), 64), 1);
        return emit_with(selector, extract, selected(selector, vector), NULL);
    }
    VirInstr *block = x86_block_at(selector, vector, offset);
    unsigned word = offset % 16 / 4;
    Emitted shuffle = with_immediate(x86_like(X86_VPSHUFD, instr), word | (word + 1) % 4 << 2);
    return word == 0 ? block : emit_with(selector, shuffle, block, NULL);
}

static VirInstr *select_splat(Selector *selector, const VirInstr *splat)
{
    VirInstr *scalar = splat->operands[0];
    bool is_wide = is_long(splat->type);
    Emitted broadcast = x86_like(X86_VPBROADCASTD + is_wide, splat);
    if (class_of(scalar) == CLASS_VECTOR || x86_takes_load(selector, &broadcast, scalar)) {
        return x86_apply(selector, broadcast, scalar, NULL);
    }
    if (has_avx512(selector->machine)) {
        return x86_apply(selector, x86_like(X86_VPBROADCASTD_GENERAL + is_wide, splat), scalar,
                         NULL);
    }
    VirInstr *moved = x86_apply(selector, x86_giving(X86_VMOVD + is_wide, IR_I32, 4), scalar, NULL);
    return emit_with(selector, broadcast, moved, NULL);
}

// Joining

static bool are_small_unsigned_loads(const Selector *selector, VirInstr **parts, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        const VirInstr *part = parts[i];
        if (!can_absorb_load(selector, part) || part->lanes > 1 || !part->fields.narrow_type ||
            part->fields.is_signed) {
            return false;
        }
    }
    return true;
}

static VirInstr *join_small_loads(Selector *selector, VirInstr **loads, unsigned count)
{
    VirInstr *block = literal(selector, IR_I32, 4, (uint64_t[4]){0});
    for (unsigned i = 0; i < count; i++) {
        unsigned size = bytes_in_memory(loads[i]);
        Emitted insert =
            with_immediate(x86_giving(X86_VPINSRB + (size == 2), IR_I32, 4), i * 4 / size);
        block = emit(selector, x86_reading(selector, with_operand(insert, block), loads[i]));
    }
    return block;
}

static VirInstr *insert_part(Selector *selector, VirInstr *block, VirInstr *part, unsigned place)
{
    bool is_wide = bytes_of(part) == 8;
    Emitted insert = with_operand(x86_giving(X86_VPINSRD + is_wide, IR_I32, 4), block);
    if (class_of(part) == CLASS_GENERAL || x86_takes_load(selector, &insert, part)) {
        return x86_apply(selector, with_immediate(insert, place), part, NULL);
    }
    insert.op = is_wide ? X86_VSHUFPS : X86_VINSERTPS;
    return emit_with(selector, with_immediate(insert, is_wide ? 0x44 : place << 4),
                     selected(selector, part), NULL);
}

static VirInstr *join_block(Selector *selector, VirInstr **parts, unsigned count)
{
    if (are_small_unsigned_loads(selector, parts, count)) {
        return join_small_loads(selector, parts, count);
    }
    VirInstr *block = selected(selector, parts[0]);
    if (class_of(parts[0]) == CLASS_GENERAL) {
        Emitted move = x86_giving(X86_VMOVD + is_long(parts[0]->type), IR_I32, 4);
        block = x86_apply(selector, move, parts[0], NULL);
    }
    for (unsigned i = 1; i < count; i++) {
        block = insert_part(selector, block, parts[i], i);
    }
    return block;
}

static VirInstr *join(Selector *selector, VirInstr **parts, unsigned count)
{
    unsigned bytes = count * bytes_of(parts[0]);
    if (count == 1) {
        return selected(selector, parts[0]);
    }
    if (bytes <= 16) {
        return join_block(selector, parts, count);
    }
    Emitted insert =
        x86_giving(bytes == 32 ? X86_VINSERTF128 : X86_VINSERTF64X4, IR_I32, bytes / 4);
    insert = with_operand(with_immediate(insert, 1), join(selector, parts, count / 2));
    if (count == 2) {
        return x86_apply(selector, insert, parts[1], NULL);
    }
    return emit_with(selector, insert, join(selector, parts + count / 2, count / 2), NULL);
}

VirInstr *x86_select_lanes(Selector *selector, VirInstr *instr)
{
    switch (instr->op) {
    case VIR_SPLAT:
        return select_splat(selector, instr);
    case VIR_JOIN:
        return join(selector, instr->operands, instr->operand_count);
    case VIR_SHUFFLE:
        return x86_shuffle(selector, match_shuffle(selector, instr));
    case VIR_PERMUTE:
        if (instr->lanes <= 4) {
            return x86_apply(selector, x86_like(X86_VPERMILPS, instr), instr->operands[0],
                             instr->operands[1]);
        }
        return x86_apply(selector, x86_like(X86_VPERMD, instr), instr->operands[1],
                         instr->operands[0]);
    default:
        return select_part(selector, instr);
    }
}
