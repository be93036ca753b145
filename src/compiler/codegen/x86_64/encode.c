// From machine instructions with their locations to the processor's own.
#include <string.h>

#include "compiler/codegen/x86_64/back_end.h"

static bool is_fma(unsigned op)
{
    return op >= X86_VFMADD132PS && op <= X86_VFMADD231SD;
}

static Constraints constraints_of_sequence(const VirInstr *instr)
{
    bool needs_temporary =
        instr->op == X86_WIDE || instr->op == X86_WIDE_HIGH || instr->op == X86_UPDATE;
    return (Constraints){.needs_temporary = needs_temporary, .is_call = instr->op == X86_CALL_LIBM};
}

Constraints x86_constraints(const VirInstr *instr)
{
    if (instr->op >= X86_AFTER_LAST) {
        return constraints_of_sequence(instr);
    }
    const X86Row *row = x86_row(instr->op);
    unsigned form = instr->fields.form;
    if (row->traits & GATHERS) {
        return (Constraints){WRITES_EARLY, .needs_temporary = true,
                             .temporary_class = class_of(instr->operands[2])};
    }
    Constraints constraints = {.reads_slot = (form & FORM_SLOT) != 0};
    bool merges = (form & FORM_MERGE) != 0;
    const char *memory = strchr(row->roles + 1, 'M');
    if (memory && !(form & FORM_MEMORY) && !(row->traits & NO_MEMORY)) {
        constraints.memory_operands = (uint8_t)(1U << (memory - row->roles - 1 + merges));
        constraints.commutes = row->traits & COMMUTES && !merges;
    }
    if (is_fma(instr->op) || instr->op == X86_VPTERNLOGD) {
        constraints.overwriting = OVERWRITES_ANY;
        constraints.memory_operands |= is_fma(instr->op) && !(form & FORM_MEMORY) ? 1 << 2 : 0;
    } else if (merges || row->roles[1] == '=') {
        constraints.overwriting = OVERWRITES_FIRST;
    }
    return constraints;
}

// Operands

static X86Operand in_frame(int32_t offset)
{
    return (X86Operand){AT_BASE, RSP, .displacement = offset};
}

static X86Operand operand_at(Assembler *assembler, Location location, const VirInstr *value)
{
    if (is_register(location)) {
        return x86_register(register_number(location));
    }
    if (location >= FIRST_SLOT) {
        return in_frame((int32_t)(location - FIRST_SLOT));
    }
    return (X86Operand){AT_LABEL, .label = literal_label(assembler, value->fields.literal)};
}

// An instruction's operands, sorted by what they are for.
typedef struct Operands {
    X86Operand sources[3];
    X86Operand address;
    X86Operand merged;
    unsigned result;
    unsigned mask;
    unsigned temporary;
} Operands;

static Operands sort_operands(Assembler *assembler, const VirInstr *instr, const char *roles)
{
    const VirFields *fields = &instr->fields;
    const Location *locations = instr->operand_locations;
    Operands operands = {.result = register_number(instr->location)};
    uint32_t count = instr->operand_count;
    operands.temporary = register_number(locations[count]);
    operands.mask = fields->form & FORM_MASK ? register_number(locations[--count]) : 0;
    operands.address = in_frame(fields->displacement);
    if (fields->form & FORM_INDEX) {
        operands.address.kind = AT_BASE_AND_INDEX;
        operands.address.index = (uint8_t)register_number(locations[--count]);
        operands.address.shift = fields->shift;
    }
    if (fields->form & FORM_BASE) {
        operands.address.number = (uint8_t)register_number(locations[--count]);
    }
    uint32_t next = 0;
    if (fields->form & FORM_MERGE) {
        operands.merged = x86_register(register_number(locations[next++]));
    }
    for (size_t i = 0; roles[i + 1]; i++) {
        if (roles[i + 1] == 'M' && fields->form & FORM_MEMORY) {
            operands.sources[i] = operands.address;
        } else {
            operands.sources[i] = operand_at(assembler, locations[next], instr->operands[next]);
            operands.sources[i].displacement += fields->form & FORM_SLOT ? fields->displacement : 0;
            next++;
        }
    }
    return operands;
}

static bool is_in(X86Operand operand, unsigned number)
{
    return operand.kind == IN_REGISTER && operand.number == number;
}

// Moves

static void copy_general(Assembler *assembler, unsigned to, X86Operand from)
{
    if (!is_in(from, to)) {
        x86_put(assembler, (X86Instr){X86_MOV, 8, to, .m = from});
    }
}

static void copy_vector(Assembler *assembler, unsigned size, unsigned to, X86Operand from)
{
    if (!is_in(from, to)) {
        X86Op op = from.kind == IN_REGISTER ? X86_VMOVAPS : X86_VMOVUPS;
        x86_put(assembler, (X86Instr){op, size, to, .m = from});
    }
}

// A move must keep the flags, so even 0 is not made with `xor`.
static void load_integer(Assembler *assembler, unsigned to, uint64_t bits)
{
    bool is_short = bits <= UINT32_MAX;
    if (!is_short && (int64_t)bits == (int32_t)bits) {
        x86_put(assembler,
                (X86Instr){X86_MOV_IMMEDIATE, 8, .m = x86_register(to), .immediate = bits});
        return;
    }
    if (!is_short || to >= R8) {
        put_bytes(assembler, 0x40 | !is_short << 3 | to >> 3, 1);
    }
    put_bytes(assembler, 0xB8 | (to & 7), 1);
    put_bytes(assembler, bits, is_short ? 4 : 8);
}

static void clear_vector(Assembler *assembler, unsigned number)
{
    x86_put(assembler, (X86Instr){X86_VXORPS, 16, number, x86_register(number), .v = number});
}

static void rematerialize(Assembler *assembler, const VirInstr *move)
{
    const VirInstr *value = move->operands[0];
    unsigned to = register_number(move->location);
    if (value->op != VIR_LITERAL) {
        X86Operand data = {AT_LABEL, .label = data_label(assembler)};
        X86Operand place = value->op == VIR_STACK ? in_frame(value->fields.displacement) : data;
        x86_put(assembler, (X86Instr){X86_LEA, 8, to, .m = place});
        return;
    }
    const VirInstr *constant = value->fields.literal;
    if (class_of(value) == CLASS_GENERAL) {
        load_integer(assembler, to, vir_element(constant, 0));
    } else if (class_of(value) == CLASS_MASK) {
        uint64_t bits = 0;
        for (unsigned lane = 0; lane < constant->lanes; lane++) {
            bits |= vir_element(constant, lane) << lane;
        }
        load_integer(assembler, RAX, bits);
        x86_put(assembler, (X86Instr){X86_KMOVW_IN, 4, to, .m = x86_register(RAX)});
    } else if (vir_equals(constant, 0)) {
        clear_vector(assembler, to);
    } else {
        copy_vector(assembler, moved_size(move), to, operand_at(assembler, NOWHERE, value));
    }
}

static void encode_move(Assembler *assembler, const VirInstr *move)
{
    static const X86Op loads[CLASS_COUNT] = {X86_MOV, X86_VMOVUPS, X86_KMOVW};
    static const X86Op stores[CLASS_COUNT] = {X86_MOV_STORE, X86_VMOVUPS_STORE, X86_KMOVW_STORE};
    Location from = move->operand_locations[0];
    if (from == NOWHERE) {
        rematerialize(assembler, move);
        return;
    }
    bool is_store = !is_register(move->location);
    X86Instr instr = {(is_store ? stores : loads)[MIN(from, move->location) / CLASS_SIZE],
                      .size = moved_size(move)};
    instr.r = register_number(is_store ? from : move->location);
    instr.m = operand_at(assembler, is_store ? move->location : from, move->operands[0]);
    instr.op = instr.op == X86_VMOVUPS && is_register(from) ? X86_VMOVAPS : instr.op;
    x86_put(assembler, instr);
}

// Single instructions

static void put_row(Assembler *assembler, const VirInstr *instr, X86Op op, const Operands *operands,
                    uint64_t immediate)
{
    const VirFields *fields = &instr->fields;
    const char *roles = x86_row(op)->roles;
    X86Instr out = {op, fields->size, .immediate = immediate, .variant = fields->condition};
    out.mask = operands->mask;
    out.zeroes = (fields->form & FORM_ZERO) != 0;
    X86Operand result = x86_register(operands->result);
    result = instr->type == IR_VOID ? operands->address : result;
    for (size_t i = 0; roles[i]; i++) {
        X86Operand operand = i == 0 ? result : operands->sources[i - 1];
        if (roles[i] == 'R') {
            out.r = operand.number;
        } else if (roles[i] == 'M') {
            out.m = operand;
        } else if (roles[i] == 'V') {
            out.v = operand.number;
        } else if (roles[i] == 'I') {
            out.immediate = (uint64_t)operand.number << 4;
        }
    }
    x86_put(assembler, out);
}

static void swap(X86Operand *a, X86Operand *b)
{
    X86Operand first = *a;
    *a = *b;
    *b = first;
}

// Of the three forms, one overwrites whichever source the result has the register of.
static void encode_fma(Assembler *assembler, const VirInstr *instr, Operands *operands)
{
    X86Operand *sources = operands->sources;
    unsigned result = operands->result;
    if (!is_in(sources[0], result) && !is_in(sources[1], result) && !is_in(sources[2], result)) {
        copy_vector(assembler, instr->fields.size, result, sources[0]);
        sources[0] = x86_register(result);
    }
    if (is_in(sources[1], result)) {
        swap(&sources[0], &sources[1]);
    }
    X86Op first = sources[2].kind == IN_REGISTER ? X86_VFMADD132PS : X86_VFMADD213PS;
    first = is_in(sources[2], result) ? X86_VFMADD231PS : first;
    put_row(assembler, instr, first + (instr->op - X86_VFMADD132PS) % 4, operands, 0);
}

// Any source can be made the first, which is overwritten, by rearranging the truth table.
static uint64_t reorder_logic(Operands *operands, uint64_t table)
{
    unsigned other = is_in(operands->sources[1], operands->result) ? 1 : 2;
    if (!is_in(operands->sources[other], operands->result)) {
        return table;
    }
    swap(&operands->sources[0], &operands->sources[other]);
    unsigned swapped_bits = 4 | 4 >> other;
    uint64_t reordered = 0;
    for (unsigned row = 0; row < 8; row++) {
        bool differ = is_power_of_two(row & swapped_bits);
        reordered |= (table >> (differ ? row ^ swapped_bits : row) & 1) << row;
    }
    return reordered;
}

// It clears its mask as it goes, so it gets a copy.
static void encode_gather(Assembler *assembler, const VirInstr *instr, const Operands *operands)
{
    X86Instr gather = {instr->op, instr->fields.size, operands->result, .m = operands->address};
    X86Operand mask = x86_register(operands->mask);
    if (has_avx512(assembler->machine)) {
        x86_put(assembler, (X86Instr){X86_KMOVW, 4, operands->temporary, .m = mask});
        gather.mask = operands->temporary;
    } else {
        copy_vector(assembler, moved_size(instr), operands->temporary, mask);
        gather.v = operands->temporary;
    }
    clear_vector(assembler, operands->result);
    x86_put(assembler, gather);
}

static void encode_row(Assembler *assembler, const VirInstr *instr)
{
    const X86Row *row = x86_row(instr->op);
    Operands operands = sort_operands(assembler, instr, row->roles);
    X86Operand *sources = operands.sources;
    unsigned size = instr->fields.size;
    uint64_t immediate = instr->fields.immediate;
    if (is_fma(instr->op)) {
        encode_fma(assembler, instr, &operands);
        return;
    }
    if (row->traits & GATHERS) {
        encode_gather(assembler, instr, &operands);
        return;
    }
    if (instr->op == X86_ADD && !is_in(sources[0], operands.result) &&
        sources[1].kind == IN_REGISTER) {
        X86Operand sum = {AT_BASE_AND_INDEX, sources[0].number, .index = sources[1].number};
        x86_put(assembler, (X86Instr){X86_LEA, size, operands.result, .m = sum});
        return;
    }
    if (instr->op == X86_VPTERNLOGD) {
        immediate = reorder_logic(&operands, immediate);
    }
    if (instr->fields.form & FORM_MERGE) {
        copy_vector(assembler, size, operands.result, operands.merged);
    } else if (row->roles[1] == '=' && class_of(instr) == CLASS_VECTOR) {
        copy_vector(assembler, size, operands.result, sources[0]);
    } else if (row->roles[1] == '=') {
        copy_general(assembler, operands.result, sources[0]);
    }
    put_row(assembler, instr, instr->op, &operands, immediate);
}

// Sequences

static void take_result(Assembler *assembler, const VirInstr *instr, unsigned from)
{
    x86_put(assembler, (X86Instr){X86_MOV, instr->fields.size, register_number(instr->location),
                                  .m = x86_register(from)});
}

// rdx waits in the temporary meanwhile.
static void encode_wide(Assembler *assembler, const VirInstr *instr)
{
    Operands operands = sort_operands(assembler, instr, "RVV");
    X86Op op = (X86Op)instr->fields.immediate;
    unsigned size = instr->fields.size;
    X86Operand saved = x86_register(operands.temporary);
    copy_general(assembler, RAX, operands.sources[0]);
    copy_general(assembler, operands.temporary, x86_register(RDX));
    if (op == X86_DIV) {
        load_integer(assembler, RDX, 0);
    } else if (op == X86_IDIV) { // cdq or cqo
        put_bytes(assembler, size == 8 ? 0x9948 : 0x99, size / 4);
    }
    X86Operand divisor = is_in(operands.sources[1], RDX) ? saved : operands.sources[1];
    x86_put(assembler, (X86Instr){op, size, .m = divisor});
    take_result(assembler, instr, instr->op == X86_WIDE_HIGH ? RDX : RAX);
    if (operands.result != RDX) {
        copy_general(assembler, RDX, saved);
    }
}

static void encode_floats_equal(Assembler *assembler, const VirInstr *instr)
{
    enum {
        ZERO_FLAG = 0x4000, // in eax, after `lahf`
        PARITY_FLAG = 0x400,
    };
    Operands operands = sort_operands(assembler, instr, "-RM");
    put_row(assembler, instr, (X86Op)instr->fields.immediate, &operands, 0);
    put_bytes(assembler, 0x9F, 1);
    X86Operand flags = x86_register(RAX);
    x86_put(assembler,
            (X86Instr){X86_AND_IMMEDIATE, 4, .m = flags, .immediate = ZERO_FLAG | PARITY_FLAG});
    x86_put(assembler, (X86Instr){X86_CMP_IMMEDIATE, 4, .m = flags, .immediate = ZERO_FLAG});
}

static void encode_compare_exchange(Assembler *assembler, const VirInstr *instr)
{
    Operands operands = sort_operands(assembler, instr, "RVV");
    copy_general(assembler, RAX, operands.sources[0]);
    x86_put(assembler, (X86Instr){X86_CMPXCHG, instr->fields.size, operands.sources[1].number,
                                  .m = operands.address});
    take_result(assembler, instr, RAX);
}

static void encode_update(Assembler *assembler, const VirInstr *instr)
{
    Operands operands = sort_operands(assembler, instr, "RV");
    unsigned size = instr->fields.size;
    X86Instr update = {(X86Op)instr->fields.immediate, size, operands.temporary,
                       operands.sources[0], .variant = instr->fields.condition};
    x86_put(assembler, (X86Instr){X86_MOV, size, RAX, .m = operands.address});
    uint32_t again = new_label(assembler);
    copy_general(assembler, operands.temporary, x86_register(RAX));
    if (update.op == X86_CMOVO) {
        x86_put(assembler, (X86Instr){X86_CMP, size, RAX, .m = operands.sources[0]});
    }
    x86_put(assembler, update);
    x86_put(assembler, (X86Instr){X86_CMPXCHG, size, operands.temporary, .m = operands.address});
    assembler->machine->jump(assembler, IF_NOT_EQUAL, again);
    take_result(assembler, instr, RAX);
}

static void encode_fence(Assembler *assembler, VirFence fence)
{
    if (fence == VIR_FENCE_STREAMING) {
        put_bytes(assembler, 0xF8AE0F, 3); // sfence
    } else if (fence == VIR_FENCE_FULL) {  // quicker than `mfence`
        load_integer(assembler, RAX, 0);
        x86_put(assembler, (X86Instr){X86_OR_LOCKED, 4, RAX, .m = in_frame(-64)});
    }
}

// No vector register survives the call, so any may help to swap the arguments.
static void encode_call(Assembler *assembler, const VirInstr *instr)
{
    Operands operands = sort_operands(assembler, instr, "RVV");
    unsigned spare = is_in(operands.sources[0], 2) ? 3 : 2;
    copy_vector(assembler, 16, spare, operands.sources[1]);
    copy_vector(assembler, 16, 0, operands.sources[0]);
    copy_vector(assembler, 16, 1, x86_register(spare));
    load_integer(assembler, RDI, instr->fields.immediate);
    put_bytes(assembler, X86_VZEROUPPER_BYTES, 3);
    put_bytes(assembler, 0xE8, 1);
    refer_to_libm(assembler);
    put_bytes(assembler, 0, 4);
    copy_vector(assembler, 16, operands.result, x86_register(0));
}

void x86_encode(Assembler *assembler, const VirInstr *instr)
{
    switch (instr->op) {
    case VIR_MOVE:
        encode_move(assembler, instr);
        break;
    case X86_WIDE:
    case X86_WIDE_HIGH:
        encode_wide(assembler, instr);
        break;
    case X86_SET_BOOL:
        x86_put(assembler, (X86Instr){X86_SETO, 1, .m = x86_register(RAX),
                                      .variant = instr->fields.condition});
        x86_put(assembler, (X86Instr){X86_MOVZX_8, 4, register_number(instr->location),
                                      .m = x86_register(RAX)});
        break;
    case X86_FLOATS_EQUAL:
        encode_floats_equal(assembler, instr);
        break;
    case X86_COMPARE_EXCHANGE:
        encode_compare_exchange(assembler, instr);
        break;
    case X86_UPDATE:
        encode_update(assembler, instr);
        break;
    case X86_FENCE:
        encode_fence(assembler, (VirFence)instr->fields.immediate);
        break;
    case X86_CALL_LIBM:
        encode_call(assembler, instr);
        break;
    default:
        encode_row(assembler, instr);
    }
}
