// Loads, stores and atomics. No access touches a byte beyond its own.
#include "compiler/codegen/aarch64/back_end.h"
#include "compiler/codegen/ir/flow.h"

static VirInstr *displaced(Selector *selector, VirInstr *base, int64_t distance)
{
    uint32_t fields = 0;
    if (distance == 0) {
        return selected(selector, base);
    }
    if (a64_add_immediate(distance, &fields)) {
        Emitted add = a64_like(distance < 0 ? A64_SUB_IMMEDIATE : A64_ADD_IMMEDIATE, base);
        return a64_apply(selector, with_immediate(add, fields), base, NULL);
    }
    return emit_with(selector, a64_like(A64_ADD, base), selected(selector, base),
                     uniform_literal(selector, base, (uint64_t)distance));
}

// No access has both an index and a displacement, but that may be added to the base before the
// loop.
static bool can_displace_base(const Selector *selector, const VirInstr *pointer, Address address)
{
    const VirBlock *loop = selector->current->block->loop;
    return loop && selector->use_counts[pointer->operands[0]->id] == 1 &&
           !vir_is_constant(address.base) && !vir_is_in_loop(address.base->block, loop);
}

// An index is worth having only if nothing else needs the sum.
static bool add_indexed(Selector *selector, Emitted *emitted, VirInstr *pointer)
{
    Address address = match_address(selector, pointer);
    if (!address.index || vir_is_constant(address.index) ||
        (address.shift != 0 && 1U << address.shift != emitted->fields.size) ||
        selector->use_counts[pointer->id] > 2 ||
        (address.displacement != 0 && !can_displace_base(selector, pointer, address))) {
        return false;
    }
    A64Index index = a64_match_index(selector, address.index);
    emitted->fields.extension = index.extension;
    emitted->fields.shift = (uint8_t)address.shift;
    *emitted = with_operand(*emitted, displaced(selector, address.base, address.displacement));
    *emitted = with_operand(*emitted, selected(selector, index.value));
    return true;
}

VirInstr *a64_whole_address(Selector *selector, VirInstr *pointer)
{
    Address address = match_address(selector, pointer);
    if (!address.index || address.displacement == 0 || selector->use_counts[pointer->id] > 1 ||
        !can_displace_base(selector, pointer, address)) {
        return selected(selector, pointer);
    }
    A64Index index = a64_match_index(selector, address.index);
    Emitted add =
        with_immediate(a64_like(A64_ADD, pointer), a64_shifted(A64_SHIFT_LEFT, address.shift));
    if (index.extension != A64_UXTX) {
        add = with_immediate(a64_like(A64_ADD_EXTENDED, pointer),
                             a64_extended(index.extension, address.shift));
    }
    add = with_operand(add, displaced(selector, address.base, address.displacement));
    return a64_apply(selector, add, index.value, NULL);
}

static VirInstr *emit_access(Selector *selector, Emitted emitted, const VirInstr *access)
{
    VirInstr *pointer = access->operands[0];
    emitted.effect = access->effect;
    emitted = with_size(emitted, bytes_in_memory(access));
    if (add_indexed(selector, &emitted, pointer)) {
        return emit(selector, emitted);
    }
    Address address = match_displacement(pointer);
    if (address.base->op == VIR_STACK) {
        emitted.fields.form = FORM_FRAME;
        emitted.fields.displacement = address.displacement + address.base->fields.displacement;
        return emit(selector, emitted);
    }
    unsigned size = emitted.fields.size;
    int32_t far = 0; // its neighbours share this part
    if (!a64_reaches(address.displacement, size)) {
        far = address.displacement - (address.displacement & (int32_t)(256 - size));
    }
    emitted.fields.displacement = address.displacement - far;
    return emit_with(selector, emitted, displaced(selector, address.base, far), NULL);
}

VirInstr *a64_load(Selector *selector, Emitted emitted, const VirInstr *load)
{
    return emit_access(selector, emitted, load);
}

static VirInstr *select_load(Selector *selector, const VirInstr *load)
{
    if (class_of(load) == CLASS_GENERAL) {
        return a64_load(selector, a64_like(load->fields.is_signed ? A64_LDURS_32 : A64_LDUR, load),
                        load);
    }
    VirInstr *value = a64_load(selector, a64_like(A64_LDUR_VECTOR, load), load);
    if (load->fields.narrow_type == IR_I8 && !load->fields.is_signed) {
        static const uint8_t spread[16] = {0, 16, 16, 16, 1, 16, 16, 16,
                                           2, 16, 16, 16, 3, 16, 16, 16};
        return a64_look_up(selector, value, spread);
    }
    A64Op op = load->fields.is_signed ? A64_SXTL : A64_UXTL;
    for (unsigned size = bytes_in_memory(load) / load->lanes; size < 4; size *= 2) {
        value = emit_with(selector, with_size(a64_like(op, load), size), value, NULL);
    }
    return value;
}

static VirInstr *narrowed(Selector *selector, VirInstr *data, IrType type)
{
    static const uint8_t low_bytes[16] = {0, 4, 8, 12};
    if (type == IR_I8) {
        return a64_look_up(selector, selected(selector, data), low_bytes);
    }
    return a64_packed_shorts(selector, data);
}

static VirInstr *select_store(Selector *selector, const VirInstr *store)
{
    VirInstr *data = store->operands[1];
    Emitted emitted = {A64_STUR_VECTOR, IR_VOID, 1, .effect = VIR_WRITES};
    if (store->fields.narrow_type && data->lanes > 1) {
        emitted = with_operand(emitted, narrowed(selector, data, store->fields.narrow_type));
        return emit_access(selector, emitted, store);
    }
    if (can_absorb(selector, data, IR_BITCAST)) {
        data = data->operands[0];
    }
    if ((data->op == VIR_EXTRACT || data->op == VIR_SLICE) && can_repeat(selector, data)) {
        unsigned size = bytes_in_memory(store);
        unsigned lane = first_lane_of(data) * lane_size(data) / size;
        data = data->operands[0];
        if (lane > 0) {
            emitted.op = A64_ST1;
            emitted = with_immediate(emitted, a64_accessed_element(size, lane));
            emitted = with_operand(emitted, selected(selector, data));
            return emit_with(selector, emitted, a64_whole_address(selector, store->operands[0]),
                             NULL);
        }
    }
    emitted.op = class_of(data) == CLASS_VECTOR ? A64_STUR_VECTOR : A64_STUR;
    return emit_access(selector, with_operand(emitted, selected(selector, data)), store);
}

static VirInstr *select_atomic(Selector *selector, const VirInstr *atomic)
{
    IrAtomic kind = atomic->fields.atomic;
    VirInstr *address = selected(selector, atomic->operands[0]);
    VirInstr *value = selected(selector, atomic->operands[1]);
    VirInstr *replacement =
        kind == IR_ATOMIC_COMPARE_EXCHANGE ? selected(selector, atomic->operands[2]) : NULL;
    Emitted emitted = a64_like(A64_LDAR, atomic);
    emitted.effect = VIR_WRITES;
    if (kind == IR_ATOMIC_LOAD) {
        return emit_with(selector, emitted, address, NULL);
    }
    if (!(selector->machine->features & HAS_LSE)) {
        emitted.op = A64_UPDATE;
        emitted.fields.atomic = kind;
        return emit_with(selector, with_operand(emitted, address), value, replacement);
    }
    emitted.op = A64_LDADDAL + kind;
    if (replacement) {
        return emit_with(selector, with_operand(emitted, value), replacement, address);
    }
    value =
        kind == IR_ATOMIC_AND ? emit_with(selector, a64_like(A64_MVN, atomic), value, NULL) : value;
    return emit_with(selector, emitted, address, value);
}

VirInstr *a64_select_memory(Selector *selector, VirInstr *instr)
{
    switch (instr->op) {
    case IR_LOAD:
        return select_load(selector, instr);
    case IR_STORE:
        return select_store(selector, instr);
    case IR_ATOMIC:
        return select_atomic(selector, instr);
    case IR_FENCE:
        return emit(selector,
                    (Emitted){instr->fields.fence == VIR_FENCE_COMPILER ? A64_NOTHING : A64_DMB,
                              IR_VOID, 1, .effect = VIR_WRITES});
    default:
        refuse_selection(selector, instr);
    }
}
