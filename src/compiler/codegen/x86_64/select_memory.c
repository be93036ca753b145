// Loads, stores and atomics. No access touches a byte beyond its own.
#include "compiler/codegen/x86_64/back_end.h"

static Emitted writing(unsigned op, unsigned size)
{
    return with_size((Emitted){op, IR_VOID, 1, .effect = VIR_WRITES}, size);
}

// The rows that widen come in fours: bytes and shorts with zeros, and then with their signs.
static X86Op widening_row(X86Op first, const VirInstr *load)
{
    return first + (load->fields.narrow_type == IR_I16) + 2 * load->fields.is_signed;
}

static X86Op load_row(const VirInstr *load)
{
    unsigned bytes = bytes_in_memory(load);
    if (class_of(load) == CLASS_GENERAL) {
        return load->fields.narrow_type ? widening_row(X86_MOVZX_8, load) : X86_MOV;
    }
    if (load->fields.narrow_type && load->lanes >= 4) {
        return widening_row(X86_VPMOVZXBD, load);
    }
    return (bytes < 16 ? X86_VMOVD + (bytes == 8) : X86_VMOVUPS + is_long(load->type));
}

static VirInstr *select_load(Selector *selector, const VirInstr *load)
{
    VirInstr *value = emit(selector, x86_reading(selector, x86_like(load_row(load), load), load));
    if (load->fields.narrow_type && load->lanes == 2) {
        return emit_with(selector, x86_like(widening_row(X86_VPMOVZXBD, load), load), value, NULL);
    }
    return value;
}

static VirInstr *select_masked_load(Selector *selector, const VirInstr *load)
{
    VirInstr *mask = selected(selector, load->operands[1]);
    if (has_avx512(selector->machine)) {
        Emitted emitted = x86_reading(selector, x86_like(load_row(load), load), load);
        return emit(selector, x86_masked(emitted, mask, FORM_ZERO));
    }
    Emitted emitted = with_operand(x86_like(X86_VMASKMOVPS + is_long(load->type), load), mask);
    return emit(selector, x86_reading(selector, emitted, load));
}

static VirInstr *select_gather(Selector *selector, const VirInstr *gather)
{
    VirInstr *offsets = gather->operands[1];
    Address address = match_displacement(gather->operands[0]);
    X86Op op = X86_VPGATHERDD + is_long(gather->type) + 2 * is_long(offsets->type);
    Emitted emitted = with_size(x86_like(op, gather), MAX(moved_size(gather), moved_size(offsets)));
    emitted.effect = VIR_READS;
    emitted.fields.form = FORM_BASE | FORM_INDEX;
    emitted.fields.displacement = address.displacement;
    emitted = with_operand(emitted, selected(selector, address.base));
    emitted = with_operand(emitted, selected(selector, offsets));
    return emit(selector, x86_masked(emitted, selected(selector, gather->operands[2]), 0));
}

// Stores

static VirInstr *store_value(Selector *selector, const VirInstr *store, Emitted emitted,
                             VirInstr *value)
{
    return emit(selector, x86_at(selector, with_operand(emitted, value), store->operands[0]));
}

// So many bytes of a vector register, from this offset within its first 16.
static VirInstr *store_bytes(Selector *selector, const VirInstr *store, VirInstr *value,
                             unsigned offset)
{
    unsigned bytes = bytes_in_memory(store);
    Emitted emitted = writing(X86_VMOVUPS_STORE, MAX(bytes, 16));
    if (bytes < 4 || offset > 0) {
        emitted.op = X86_VPEXTRB + floor_log2(bytes);
        emitted = with_immediate(emitted, offset / bytes);
    } else if (bytes < 16) {
        emitted.op = X86_VMOVD_OUT + (bytes == 8);
    } else if (store->fields.is_streaming && store->fields.alignment >= bytes) {
        emitted.op = X86_VMOVNTPS;
    }
    return store_value(selector, store, emitted, value);
}

static int narrowing_row(const VirInstr *store)
{
    return X86_VPMOVDB + (store->fields.narrow_type == IR_I16);
}

static bool is_widened_from_shorts(const VirInstr *machine_value)
{
    return machine_value->op == X86_VPMOVZXWD && machine_value->fields.form == 0;
}

// AVX2 packs the low bytes of the lanes in each half of the register, and then the halves.
VirInstr *x86_narrowed(Selector *selector, VirInstr *data, IrType type)
{
    VirInstr *value = selected(selector, data);
    bool has_bytes = type == IR_I8;
    if (!has_bytes && is_widened_from_shorts(value)) {
        return value->operands[0];
    }
    if (has_avx512(selector->machine) && data->lanes >= 4) {
        Emitted narrow = x86_giving(X86_VPMOVDB + !has_bytes, IR_I32, data->lanes / 2);
        return emit_with(selector, with_size(narrow, moved_size(data)), value, NULL);
    }
    uint64_t places[] = {has_bytes ? 0x0C080400 : 0x05040100, 0x0D0C0908};
    uint64_t control[8];
    for (unsigned i = 0; i < COUNT_OF(control); i++) {
        control[i] = places[!has_bytes && i % 2];
    }
    value = emit_with(selector, x86_like(X86_VPSHUFB, data), value,
                      literal(selector, IR_I32, moved_size(data) / 4, control));
    if (data->lanes == 8 && has_bytes) {
        Emitted extract = with_immediate(with_size(x86_giving(X86_VEXTRACTF128, IR_I32, 4), 32), 1);
        VirInstr *high = emit_with(selector, extract, value, NULL);
        value = emit_with(selector, x86_giving(X86_VUNPCKLPS, IR_I32, 4), value, high);
    } else if (data->lanes == 8) {
        value = emit_with(selector, with_immediate(x86_like(X86_VPERMQ, data), 0x08), value, NULL);
    }
    return value;
}

static VirInstr *store_narrow_vector(Selector *selector, const VirInstr *store)
{
    VirInstr *data = store->operands[1];
    VirInstr *value = selected(selector, data);
    if (has_avx512(selector->machine) && data->lanes >= 4 && !is_widened_from_shorts(value)) {
        return store_value(selector, store, writing(narrowing_row(store), moved_size(data)), value);
    }
    return store_bytes(selector, store, x86_narrowed(selector, data, store->fields.narrow_type), 0);
}

static VirInstr *select_store(Selector *selector, const VirInstr *store)
{
    VirInstr *data = store->operands[1];
    unsigned bytes = bytes_in_memory(store);
    if (store->fields.narrow_type && data->lanes > 1) {
        return store_narrow_vector(selector, store);
    }
    if (can_absorb(selector, data, IR_BITCAST) && !store->fields.narrow_type) {
        data = data->operands[0];
    }
    if ((data->op == VIR_EXTRACT || data->op == VIR_SLICE) && bytes <= 16 &&
        can_repeat(selector, data)) {
        unsigned offset = offset_of_lanes(data);
        VirInstr *whole = data->operands[0];
        if (bytes == 16 && offset > 0) {
            Emitted extract =
                with_immediate(writing(X86_VEXTRACTF128, moved_size(whole)), offset / 16);
            return store_value(selector, store, extract, selected(selector, whole));
        }
        return store_bytes(selector, store, x86_block_at(selector, whole, offset), offset % 16);
    }
    if (vir_is_constant(data) && data->lanes == 1 && bytes == 4) {
        Emitted emitted = with_immediate(writing(X86_MOV_IMMEDIATE, bytes), vir_element(data, 0));
        return store_value(selector, store, emitted, NULL);
    }
    if (class_of(data) == CLASS_VECTOR) {
        return store_bytes(selector, store, selected(selector, data), 0);
    }
    Emitted emitted = writing(bytes == 1 ? X86_MOV_STORE8 : X86_MOV_STORE, bytes);
    return store_value(selector, store, emitted, selected(selector, data));
}

static VirInstr *select_masked_store(Selector *selector, const VirInstr *store)
{
    VirInstr *data = store->operands[1];
    VirInstr *mask = selected(selector, store->operands[2]);
    Emitted emitted = writing(X86_VPMASKMOVD + is_long(data->type), moved_size(data));
    if (!has_avx512(selector->machine)) {
        return store_value(selector, store, with_operand(emitted, mask), selected(selector, data));
    }
    emitted.op =
        store->fields.narrow_type ? narrowing_row(store) : X86_VMOVUPS_STORE + is_long(data->type);
    emitted = x86_at(selector, with_operand(emitted, selected(selector, data)), store->operands[0]);
    return emit(selector, x86_masked(emitted, mask, 0));
}

// Atomics. Every locked instruction is a full fence, so a plain load is sequentially consistent.

static Emitted atomic_instruction(const Selector *selector, const VirInstr *atomic)
{
    // The new value replaces the old one in the loop if the old one is so, compared with it.
    static const uint8_t replaced_if[] = {IF_GREATER, IF_LESS, IF_ABOVE, IF_BELOW};
    IrAtomic kind = atomic->fields.atomic;
    Emitted emitted = x86_like(X86_UPDATE, atomic);
    switch (kind) {
    case IR_ATOMIC_LOAD:
        return x86_like(X86_MOV, atomic);
    case IR_ATOMIC_ADD:
        return x86_like(X86_XADD, atomic);
    case IR_ATOMIC_EXCHANGE:
        return x86_like(X86_XCHG, atomic);
    case IR_ATOMIC_COMPARE_EXCHANGE:
        return x86_like(X86_COMPARE_EXCHANGE, atomic);
    case IR_ATOMIC_AND:
    case IR_ATOMIC_OR:
    case IR_ATOMIC_XOR:
        if (selector->use_counts[atomic->id] == 0) {
            return writing(X86_AND_LOCKED + (kind - IR_ATOMIC_AND), emitted.fields.size);
        }
        return with_immediate(emitted, X86_AND + (kind - IR_ATOMIC_AND));
    default:
        emitted.fields.condition = replaced_if[kind - IR_ATOMIC_SMIN];
        return with_immediate(emitted, X86_CMOVO);
    }
}

static VirInstr *select_atomic(Selector *selector, const VirInstr *atomic)
{
    Emitted emitted = atomic_instruction(selector, atomic);
    emitted.effect = VIR_WRITES;
    for (uint32_t i = 1; atomic->fields.atomic != IR_ATOMIC_LOAD && i < atomic->operand_count;
         i++) {
        emitted = with_operand(emitted, selected(selector, atomic->operands[i]));
    }
    return emit(selector, x86_at(selector, emitted, atomic->operands[0]));
}

VirInstr *x86_select_memory(Selector *selector, VirInstr *instr)
{
    switch (instr->op) {
    case IR_LOAD:
        return select_load(selector, instr);
    case VIR_MASKED_LOAD:
        return select_masked_load(selector, instr);
    case VIR_GATHER:
        return select_gather(selector, instr);
    case IR_STORE:
        return select_store(selector, instr);
    case VIR_MASKED_STORE:
        return select_masked_store(selector, instr);
    case IR_ATOMIC:
        return select_atomic(selector, instr);
    default:
        return emit(selector, with_immediate(writing(X86_FENCE, 4), instr->fields.fence));
    }
}
