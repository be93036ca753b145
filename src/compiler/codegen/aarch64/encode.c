// From machine instructions with their locations to the processor's own.
#include "compiler/codegen/aarch64/back_end.h"

Constraints a64_constraints(const VirInstr *instr)
{
    if (instr->op >= A64_AFTER_LAST) {
        return (Constraints){instr->op == A64_UPDATE ? WRITES_EARLY : OVERWRITES_NOTHING,
                             .is_call = instr->op == A64_CALL_LIBM, .latency = 1};
    }
    const A64Row *row = a64_row(instr->op);
    Constraints constraints = {.latency = row->latency};
    if (row->roles[1] == '=') {
        constraints.overwriting = instr->op == A64_BSL ? OVERWRITES_ANY : OVERWRITES_FIRST;
    }
    return constraints;
}

static unsigned source_of(const VirInstr *instr, uint32_t index)
{
    return register_number(instr->operand_locations[index]);
}

// Moves

static void copy(Assembler *assembler, RegisterClass kind, unsigned to, unsigned from)
{
    if (to != from) {
        A64Op op = kind == CLASS_VECTOR ? A64_ORR_VECTOR : A64_MOV;
        a64_put(assembler, (A64Instr){op, 8, .registers = {to, from, from}});
    }
}

// It uses no `adrp`, which a Cortex-A53 may get wrong near a page's end (erratum 843419).
void a64_point_to(Assembler *assembler, unsigned to, uint32_t label)
{
    refer_to(assembler, label);
    put_bytes(assembler, 0x10000000 | to, 4); // adr
    if (assembler->is_large) {                // and the distance in units of 4096 bytes
        assembler->code.data[code_offset(assembler) - 1] |= A64_FAR_MARK >> 24;
        a64_put(assembler, (A64Instr){A64_ADD_IMMEDIATE, 8, {to, to}, 1U << 22});
    }
}

static void move_byte(Assembler *assembler, A64Op op, unsigned to, uint32_t byte, unsigned place)
{
    a64_put(assembler, (A64Instr){op, 4, {to}, byte >> 5 << 16 | place << 13 | (byte & 31) << 5});
}

// Whether each 32-bit lane is one byte in zeros or in ones, or a short float between 1/8 and 31.
static bool load_simple_vector(Assembler *assembler, unsigned to, const VirInstr *constant)
{
    uint64_t bits = 0;
    if (!vir_is_uniform_constant(constant, &bits) ||
        (is_long(constant->type) && bits >> 32 != (uint32_t)bits)) {
        return false;
    }
    for (unsigned i = 0; i < 8; i++) {
        uint32_t word = i < 4 ? (uint32_t)bits : ~(uint32_t)bits;
        uint32_t byte = word >> i % 4 * 8 & 0xFF;
        if (word == byte << i % 4 * 8) {
            move_byte(assembler, i < 4 ? A64_MOVI : A64_MVNI, to, byte, i % 4);
            return true;
        }
    }
    uint32_t real = (uint32_t)bits;
    uint32_t exponent = real >> 23 & 0xFF;
    if (real << 13 != 0 || exponent < 124 || exponent > 131) {
        return false;
    }
    move_byte(assembler, A64_FMOV_IMMEDIATE, to, real >> 31 << 7 | (real >> 19 & 0x7F), 0);
    return true;
}

static void load_vector(Assembler *assembler, unsigned to, VirInstr *constant)
{
    if (load_simple_vector(assembler, to, constant)) {
        return;
    }
    uint32_t label = literal_label(assembler, constant);
    if (assembler->is_large) {
        a64_point_to(assembler, SCRATCH, label);
        a64_put_access(assembler, A64_LDUR_VECTOR, 16, to, (A64Address){.base = SCRATCH});
    } else {
        refer_to(assembler, label);
        put_bytes(assembler, 0x9C000000 | to, 4); // ldr
    }
}

static void rematerialize(Assembler *assembler, const VirInstr *value, unsigned to)
{
    if (value->op == VIR_STACK) {
        a64_add_offset(assembler, to, SP, value->fields.displacement);
    } else if (value->op == VIR_CONSTANT_DATA) {
        a64_point_to(assembler, to, data_label(assembler));
    } else if (class_of(value) == CLASS_GENERAL) {
        a64_load_integer(assembler, to, vir_element(value->fields.literal, 0));
    } else {
        load_vector(assembler, to, value->fields.literal);
    }
}

static void encode_move(Assembler *assembler, const VirInstr *move)
{
    Location from = move->operand_locations[0];
    Location to = move->location;
    if (from == NOWHERE) {
        rematerialize(assembler, move->operands[0], register_number(to));
        return;
    }
    if (is_register(from) && is_register(to)) {
        copy(assembler, class_of(move), register_number(to), register_number(from));
        return;
    }
    bool is_store = is_register(from);
    A64Op op = is_store ? A64_STUR : A64_LDUR;
    op = class_of(move) == CLASS_GENERAL ? op : is_store ? A64_STUR_VECTOR : A64_LDUR_VECTOR;
    A64Address slot = {SP, .displacement = (int32_t)((is_store ? to : from) - FIRST_SLOT)};
    a64_put_access(assembler, op, moved_size(move), register_number(is_store ? from : to), slot);
}

// Single instructions

static void encode_access(Assembler *assembler, const VirInstr *instr)
{
    const VirFields *fields = &instr->fields;
    bool is_store = instr->type == IR_VOID;
    A64Address address = {SP, fields->displacement, fields->extension,
                          .is_scaled = fields->shift > 0};
    address.base = fields->form == FORM_FRAME ? SP : source_of(instr, is_store);
    address.index = fields->extension ? source_of(instr, is_store + 1U) : 0;
    a64_put_access(assembler, instr->op, fields->size,
                   is_store ? source_of(instr, 0) : register_number(instr->location), address);
}

static void encode_row(Assembler *assembler, const VirInstr *instr)
{
    A64Instr out = {instr->op,
                    instr->fields.size,
                    {register_number(instr->location)},
                    (uint32_t)instr->fields.immediate};
    const char *roles = a64_row(instr->op)->roles;
    for (uint32_t i = 1; roles[i]; i++) {
        out.registers[i] = source_of(instr, i - 1);
    }
    // Of the three forms of `bsl`, one overwrites whichever source the result has the register of.
    if (instr->op == A64_BSL && out.registers[0] == out.registers[2]) {
        out.op = A64_BIF;
    } else if (instr->op == A64_BSL && out.registers[0] == out.registers[3]) {
        out.op = A64_BIT;
    } else if (roles[1] == '=') {
        copy(assembler, class_of(instr), out.registers[0], out.registers[1]);
    }
    a64_put(assembler, out);
}

// Sequences

// Returns the register of the value to store.
static unsigned compute_update(Assembler *assembler, const VirInstr *instr)
{
    static const A64Op rows[] = {A64_ADD, A64_AND, A64_ORR, A64_EOR};
    static const uint8_t old_stays_if[] = {A64_LT, A64_GT, A64_LO, A64_HI};
    IrAtomic kind = instr->fields.atomic;
    unsigned old = register_number(instr->location);
    A64Instr update = {A64_CSEL, instr->fields.size,
                       .registers = {SCRATCH, old, source_of(instr, 1)}};
    if (kind == IR_ATOMIC_EXCHANGE) {
        return source_of(instr, 1);
    }
    if (kind <= IR_ATOMIC_XOR) {
        update.op = rows[kind];
        a64_put(assembler, update);
        return SCRATCH;
    }
    A64Instr compare = update;
    compare.op = A64_CMP;
    a64_put(assembler, compare);
    if (kind == IR_ATOMIC_COMPARE_EXCHANGE) {
        put_bytes(assembler, A64_BRANCH_IF | 3 << 5 | A64_NE, 4); // past the loop
        return source_of(instr, 2);
    }
    update.fields = a64_condition(old_stays_if[kind - IR_ATOMIC_SMIN]);
    a64_put(assembler, update);
    return SCRATCH;
}

static void encode_update(Assembler *assembler, const VirInstr *instr)
{
    unsigned size = instr->fields.size;
    unsigned address = source_of(instr, 0);
    unsigned status = SCRATCH + 1;
    uint32_t again = new_label(assembler);
    a64_put(assembler,
            (A64Instr){A64_LDAXR, size, .registers = {register_number(instr->location), address}});
    unsigned value = compute_update(assembler, instr);
    a64_put(assembler, (A64Instr){A64_STLXR, size, .registers = {status, value, address}});
    refer_to(assembler, again);
    put_bytes(assembler, A64_BRANCH_IF_ZERO | 1 << 24 | status, 4);
    new_label(assembler);
}

// No vector register survives the call, so any may help to swap the arguments.
static void encode_call(Assembler *assembler, const VirInstr *instr)
{
    unsigned spare = source_of(instr, 0) == 2 ? 3 : 2;
    copy(assembler, CLASS_VECTOR, spare, source_of(instr, 1));
    copy(assembler, CLASS_VECTOR, 0, source_of(instr, 0));
    copy(assembler, CLASS_VECTOR, 1, spare);
    a64_load_integer(assembler, 0, instr->fields.immediate);
    refer_to_libm(assembler);
    put_bytes(assembler, 0x94000000, 4); // bl
    copy(assembler, CLASS_VECTOR, register_number(instr->location), 0);
}

void a64_encode(Assembler *assembler, const VirInstr *instr)
{
    if (instr->op == VIR_MOVE) {
        encode_move(assembler, instr);
    } else if (instr->op >= A64_LDUR && instr->op <= A64_STUR_VECTOR) {
        encode_access(assembler, instr);
    } else if (instr->op < A64_AFTER_LAST) {
        encode_row(assembler, instr);
    } else if (instr->op == A64_UPDATE) {
        encode_update(assembler, instr);
    } else if (instr->op == A64_CALL_LIBM) {
        encode_call(assembler, instr);
    }
}
