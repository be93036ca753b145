// Arithmetic in vector registers: on vectors, and on scalar floats.
#include "compiler/codegen/ir/known_bits.h"
#include "compiler/codegen/x86_64/back_end.h"

// The rows for 32-bit lanes.
static const uint16_t simple_rows[VIR_OP_COUNT] = {
    [IR_ADD] = X86_VPADDD,   [IR_SUB] = X86_VPSUBD,   [IR_MUL] = X86_VPMULLD,
    [IR_SMIN] = X86_VPMINSD, [IR_SMAX] = X86_VPMAXSD, [IR_UMIN] = X86_VPMINUD,
    [IR_UMAX] = X86_VPMAXUD, [IR_SHL] = X86_VPSLLVD,  [IR_LSHR] = X86_VPSRLVD,
    [IR_ASHR] = X86_VPSRAVD, [IR_CLZ] = X86_VPLZCNTD, [IR_FADD] = X86_VADDPS,
    [IR_FSUB] = X86_VSUBPS,  [IR_FMUL] = X86_VMULPS,  [IR_FDIV] = X86_VDIVPS,
};

static VirInstr *select_simple(Selector *selector, const VirInstr *instr)
{
    if (!simple_rows[instr->op]) {
        refuse_selection(selector, instr);
    }
    return x86_apply(selector, x86_like(float_row(simple_rows[instr->op], instr), instr),
                     instr->operands[0], instr->operand_count > 1 ? instr->operands[1] : NULL);
}

// Integers

static VirInstr *select_shift(Selector *selector, const VirInstr *instr)
{
    uint64_t count = 0;
    if (!vir_is_uniform_constant(instr->operands[1], &count)) {
        return select_simple(selector, instr);
    }
    X86Op op = X86_VPSLLD + 2 * (instr->op - IR_SHL) + is_long(instr->type);
    return x86_apply(selector, with_immediate(x86_like(op, instr), count), instr->operands[0],
                     NULL);
}

// The full product of 32-bit lanes takes twice the time of the others, and of 64-bit ones more.
static VirInstr *select_multiply(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    unsigned bits = MAX(vir_unsigned_bits(a), vir_unsigned_bits(b));
    if (is_long(instr->type) ? bits <= 32 : bits < 16) {
        return x86_apply(selector,
                         x86_like(is_long(instr->type) ? X86_VPMULUDQ : X86_VPMADDWD, instr), a, b);
    }
    return select_simple(selector, instr);
}

static VirInstr *odd_lanes(Selector *selector, VirInstr *value)
{
    if (vir_is_uniform_constant(value, NULL) || value->op == VIR_SPLAT) {
        return selected(selector, value);
    }
    return emit_with(selector, with_immediate(x86_like(X86_VPSHUFD, value), 0xF5),
                     selected(selector, value), NULL);
}

// The processor multiplies every other lane into 64 bits.
static VirInstr *select_high_product(Selector *selector, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    Emitted multiply = x86_like(instr->op == IR_SMULHI ? X86_VPMULDQ : X86_VPMULUDQ, instr);
    VirInstr *even = emit_with(selector, multiply, selected(selector, a), selected(selector, b));
    VirInstr *odd_a = odd_lanes(selector, a);
    VirInstr *odd = emit_with(selector, multiply, odd_a, odd_lanes(selector, b));
    unsigned count = moved_size(instr) / 4;
    unsigned places[WORD_LIMIT];
    for (unsigned i = 0; i < count; i++) {
        places[i] = i % 2 ? count + i : i + 1;
    }
    return x86_shuffle(selector, shuffle_of(even, odd, count, places));
}

// Bitwise ops

// A tree of bitwise ops on at most three values is one instruction, given its truth table.
typedef struct Logic {
    VirInstr *inputs[3];
    unsigned input_count;
    unsigned op_count;
} Logic;

static bool is_bitwise(const VirInstr *value)
{
    return value->op == IR_AND || value->op == IR_OR || value->op == IR_XOR;
}

static bool add_input(Logic *logic, VirInstr *value, unsigned *table)
{
    static const uint8_t columns[] = {0xF0, 0xCC, 0xAA};
    if (vir_equals(value, UINT64_MAX)) {
        *table = 0xFF;
        return true;
    }
    unsigned place = 0;
    while (place < logic->input_count && logic->inputs[place] != value) {
        place++;
    }
    if (place == COUNT_OF(columns)) {
        return false;
    }
    logic->inputs[place] = value;
    logic->input_count = MAX(logic->input_count, place + 1);
    *table = columns[place];
    return true;
}

// Looks through so many levels of ops on either side.
static bool tabulate(const Selector *selector, Logic *logic, const VirInstr *instr,
                     const unsigned depths[2], unsigned *table)
{
    unsigned tables[2];
    for (int i = 0; i < 2; i++) {
        VirInstr *operand = instr->operands[i];
        VirInstr *rotated = NULL;
        unsigned distance = 0;
        bool opens = depths[i] > 0 && is_bitwise(operand) &&
                     can_absorb(selector, operand, operand->op) &&
                     !match_rotation(operand, &rotated, &distance);
        unsigned rest[2] = {depths[i] - 1, depths[i] - 1};
        if (opens ? !tabulate(selector, logic, operand, rest, &tables[i])
                  : !add_input(logic, operand, &tables[i])) {
            return false;
        }
    }
    logic->op_count++;
    *table = instr->op == IR_AND  ? tables[0] & tables[1]
             : instr->op == IR_OR ? tables[0] | tables[1]
                                  : tables[0] ^ tables[1];
    return true;
}

static VirInstr *select_ternary_logic(Selector *selector, const VirInstr *instr)
{
    static const unsigned attempts[][2] = {{3, 3}, {1, 1}, {1, 0}, {0, 1}};
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        Logic logic = {0};
        unsigned table = 0;
        if (tabulate(selector, &logic, instr, attempts[i], &table) && logic.op_count > 1) {
            Emitted emitted = with_immediate(x86_like(X86_VPTERNLOGD, instr), table);
            for (unsigned k = 0; k < 3; k++) {
                VirInstr *input = logic.inputs[MIN(k, logic.input_count - 1)];
                emitted = with_operand(emitted, selected(selector, input));
            }
            return emit(selector, emitted);
        }
    }
    return NULL;
}

static VirInstr *select_rotation(Selector *selector, const VirInstr *instr)
{
    VirInstr *value = NULL;
    unsigned distance = 0;
    if (!match_rotation(instr, &value, &distance)) {
        return NULL;
    }
    if (has_avx512(selector->machine)) {
        Emitted rotate = x86_like(X86_VPROLD + is_long(instr->type), instr);
        return x86_apply(selector, with_immediate(rotate, distance), value, NULL);
    }
    if (distance % 8 != 0) {
        return NULL;
    }
    return emit_with(selector, x86_like(X86_VPSHUFB, instr), selected(selector, value),
                     byte_rotation(selector, instr, distance / 8));
}

static VirInstr *select_bitwise(Selector *selector, const VirInstr *instr)
{
    VirInstr *result = select_rotation(selector, instr);
    if (!result && has_avx512(selector->machine)) {
        result = select_ternary_logic(selector, instr);
    }
    if (result) {
        return result;
    }
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    if (instr->op == IR_AND && (vir_negated(a) || vir_negated(b))) {
        VirInstr *negated = vir_negated(a) ? a : b;
        return x86_apply(selector, x86_like(X86_VPANDN, instr), vir_negated(negated),
                         negated == a ? b : a);
    }
    X86Op op = instr->op == IR_AND ? X86_VPAND : instr->op == IR_OR ? X86_VPOR : X86_VPXOR;
    return x86_apply(selector, x86_like(op, instr), a, b);
}

// Floats

static VirInstr *select_fma(Selector *selector, const VirInstr *instr)
{
    VirInstr *sources[3];
    Emitted fma = x86_like(float_row(X86_VFMADD231PS, instr), instr);
    for (int i = 0; i < 3; i++) {
        sources[i] = instr->operands[i];
        if (sources[i]->op == IR_FNEG) {
            sources[i] = sources[i]->operands[0];
            fma.fields.condition ^= i < 2 ? NEGATES_PRODUCT : NEGATES_ADDEND;
        }
    }
    const VirInstr *load = NULL;
    for (int i = 0; i < 3; i++) {
        if (!load && sources[i] == instr->operands[i] &&
            x86_takes_load(selector, &fma, sources[i])) {
            load = sources[i];
            fma.op = i == 2 ? float_row(X86_VFMADD213PS, instr) : fma.op;
        } else {
            fma = with_operand(fma, selected(selector, sources[i]));
        }
    }
    return emit(selector, load ? x86_reading(selector, fma, load) : fma);
}

// A scalar form copies the other lanes from a second source, which had best not be an old value.
static VirInstr *select_unary(Selector *selector, const VirInstr *instr, X86Op first, unsigned mode)
{
    VirInstr *a = selected(selector, instr->operands[0]);
    return emit_with(selector, with_immediate(x86_like(float_row(first, instr), instr), mode), a,
                     instr->lanes == 1 ? a : NULL);
}

VirInstr *x86_select_arithmetic(Selector *selector, VirInstr *instr)
{
    enum {
        QUIETLY = 8, // as part of a rounding mode: raises no exception
    };
    uint64_t sign = (uint64_t)1 << (ir_type_bits(instr->type) - 1);
    VirInstr *a = instr->operands[0];
    switch (instr->op) {
    case IR_MUL:
        return select_multiply(selector, instr);
    case VIR_MUL_HALVES:
        return x86_apply(selector,
                         x86_like(instr->fields.is_signed ? X86_VPMULDQ : X86_VPMULUDQ, instr), a,
                         instr->operands[1]);
    case IR_SMULHI:
    case IR_UMULHI:
        return select_high_product(selector, instr);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return select_bitwise(selector, instr);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return select_shift(selector, instr);
    case IR_FNEG:
        return emit_with(selector, x86_like(X86_VXORPS, instr), selected(selector, a),
                         uniform_literal(selector, instr, sign));
    case IR_FABS:
        return emit_with(selector, x86_like(X86_VANDPS, instr), selected(selector, a),
                         uniform_literal(selector, instr, sign - 1));
    case IR_FMA:
        return select_fma(selector, instr);
    case IR_FSQRT:
        return select_unary(selector, instr, X86_VSQRTPS, 0);
    case IR_RINT:
        return select_unary(selector, instr, X86_VROUNDPS, QUIETLY | 0);
    case IR_FLOOR:
        return select_unary(selector, instr, X86_VROUNDPS, QUIETLY | 1);
    case IR_CEIL:
        return select_unary(selector, instr, X86_VROUNDPS, QUIETLY | 2);
    case IR_FTRUNC:
        return select_unary(selector, instr, X86_VROUNDPS, QUIETLY | 3);
    case IR_LIBM:
        return emit_with(
            selector, with_immediate(x86_like(X86_CALL_LIBM, instr), instr->fields.libm),
            selected(selector, a), selected(selector, instr->operands[instr->operand_count - 1]));
    default:
        return select_simple(selector, instr);
    }
}
