// The two machines: what they have instructions for, and their frames and jumps. The calling
// convention is Arm's AAPCS64. x18 is left alone, since Android and Apple keep it for themselves.
#include "compiler/codegen/aarch64/aarch64.h"

#include <float.h>
#include <math.h>

#include "compiler/codegen/aarch64/back_end.h"
#include "compiler/codegen/machine/debug/unwind.h"

enum {
    KEPT_BY_CALLS = 0x1FF80000, // x19 to x28
    KEPT_VECTORS = 0xFF00,      // only their low halves, so calls count as keeping none
    SAVE_AREA_SIZE = 160,
    LOOP_ALIGNMENT = 16,
    DWARF_SP = 31, // the other general registers have their own numbers
};

Emitted a64_like(unsigned op, const VirInstr *value)
{
    return with_size((Emitted){op, value->type, value->lanes, .effect = VIR_PURE},
                     lane_size(value));
}

VirInstr *a64_apply(Selector *selector, Emitted emitted, VirInstr *a, VirInstr *b)
{
    emitted = with_operand(emitted, selected(selector, a));
    return emit_with(selector, emitted, b ? selected(selector, b) : NULL, NULL);
}

static bool is_normal_constant(const VirInstr *value)
{
    uint64_t bits = 0;
    return vir_is_uniform_constant(value, &bits) &&
           fabs(ir_float_value(value->type, bits)) >= FLT_MIN;
}

// An `fmin` or `fmax` that expansion has left is `fminnm` or `fmaxnm`.
static bool is_computed(const VirInstr *value)
{
    unsigned op = value->op;
    return (op >= IR_FADD && op <= IR_FSQRT) || op == IR_FMA || (op >= IR_FMIN && op <= IR_RINT) ||
           op == IR_SINT_TO_FLOAT || op == IR_UINT_TO_FLOAT;
}

static bool has_instruction(const VirInstr *instr, const void *machine)
{
    (void)machine;
    bool is_scalar = instr->lanes == 1;
    bool is_short = !is_long(instr->type);
    switch (instr->op) {
    case IR_SDIV: // they give what the IR's do for any operands
    case IR_UDIV:
    case IR_NE:
    case IR_FNE:
    case IR_LIBM:
        return is_scalar;
    case IR_SREM:
    case IR_UREM:
        return is_scalar && instr->fields.is_in_range;
    case IR_MUL:
    case IR_SMULHI:
    case IR_UMULHI:
    case IR_CLZ:
        return is_scalar || is_short;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return is_scalar || instr->fields.is_in_range;
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
        return !is_scalar && is_short;
    case IR_FMIN: // `fminnm` differs for zeros, denormals that are flushed, and signalling NaNs
    case IR_FMAX:
        return is_computed(instr->operands[0]) && is_normal_constant(instr->operands[1]);
    case IR_SINT_TO_FLOAT: // going through f64 would round twice
    case IR_UINT_TO_FLOAT:
        return is_scalar || !is_short || !is_long(instr->operands[0]->type);
    case VIR_EXTRACT:
        return vir_is_constant(instr->operands[1]);
    case VIR_PERMUTE:
        return instr->lanes <= 4;
    default:
        return true;
    }
}

static VirInstr *select_instruction(Selector *selector, VirInstr *instr)
{
    if (touches_memory(instr)) {
        return a64_select_memory(selector, instr);
    }
    if (vir_moves_lanes(instr)) {
        return a64_select_lanes(selector, instr);
    }
    if (vir_is_conversion(instr)) {
        return a64_select_conversion(selector, instr);
    }
    if (instr->op == IR_SELECT && instr->lanes == 1) {
        return a64_select_choice(selector, instr);
    }
    return class_of(instr) == CLASS_GENERAL ? a64_select_integer(selector, instr)
                                            : a64_select_arithmetic(selector, instr);
}

// The frame. The frame pointer points to the frame record, and saved registers lie above that.

static void save_or_restore(Assembler *assembler, A64Op general, A64Op vector)
{
    A64Address place = {FRAME_POINTER, .displacement = 16};
    for (RegisterClass kind = CLASS_GENERAL; kind <= CLASS_VECTOR; kind++) {
        uint32_t kept = kind == CLASS_GENERAL ? KEPT_BY_CALLS : KEPT_VECTORS;
        for (uint32_t left = assembler->frame->used[kind] & kept; left; left &= left - 1) {
            A64Op op = kind == CLASS_GENERAL ? general : vector;
            a64_put_access(assembler, op, 8, (unsigned)__builtin_ctz(left), place);
            if (op == A64_STUR && kind == CLASS_GENERAL) {
                unwind_saved(assembler, (unsigned)__builtin_ctz(left),
                             SAVE_AREA_SIZE - (uint32_t)place.displacement);
            }
            place.displacement += 8;
        }
    }
}

static void enter(Assembler *assembler)
{
    unwind_base(assembler, DWARF_SP, 0);
    put_bytes(assembler, 0xD503245F, 4); // bti c
    a64_add_offset(assembler, SP, SP, -SAVE_AREA_SIZE);
    unwind_base(assembler, DWARF_SP, SAVE_AREA_SIZE);
    a64_put_access(assembler, A64_STUR, 8, FRAME_POINTER, (A64Address){.base = SP});
    a64_put_access(assembler, A64_STUR, 8, LINK, (A64Address){SP, .displacement = 8});
    unwind_saved(assembler, FRAME_POINTER, SAVE_AREA_SIZE);
    unwind_saved(assembler, LINK, SAVE_AREA_SIZE - 8);
    a64_add_offset(assembler, FRAME_POINTER, SP, 0);
    unwind_base(assembler, FRAME_POINTER, SAVE_AREA_SIZE);
    save_or_restore(assembler, A64_STUR, A64_STUR_VECTOR);
    a64_add_offset(assembler, SP, SP, -(int64_t)assembler->frame->size);
}

static void leave(Assembler *assembler)
{
    save_or_restore(assembler, A64_LDUR, A64_LDUR_VECTOR);
    a64_add_offset(assembler, SP, FRAME_POINTER, 0);
    unwind_remember(assembler);
    unwind_base(assembler, DWARF_SP, SAVE_AREA_SIZE);
    a64_put_access(assembler, A64_LDUR, 8, FRAME_POINTER, (A64Address){.base = SP});
    a64_put_access(assembler, A64_LDUR, 8, LINK, (A64Address){SP, .displacement = 8});
    a64_add_offset(assembler, SP, SP, SAVE_AREA_SIZE);
    unwind_base(assembler, DWARF_SP, 0);
    put_bytes(assembler, 0xD65F03C0, 4); // ret
    unwind_restore(assembler);
}

// Jumps

// A comparison with 0 that only this branch reads becomes part of it.
static uint32_t conditional_branch(Assembler *assembler, uint8_t condition)
{
    static const uint32_t size_and_source = A64_WIDE_INTEGER | 31 << 5;
    uint32_t last = a64_last_word(assembler);
    if (condition > A64_NE || (last & ~size_and_source) != a64_row(A64_CMP_IMMEDIATE)->bits) {
        return A64_BRANCH_IF | condition;
    }
    assembler->code.length -= 4;
    return A64_BRANCH_IF_ZERO | (last & A64_WIDE_INTEGER) | (uint32_t)condition << 24 |
           (last >> 5 & 31);
}

static void jump(Assembler *assembler, uint8_t condition, uint32_t label)
{
    uint32_t word = A64_BRANCH;
    if (condition != ALWAYS && assembler->is_large) {
        put_bytes(assembler, conditional_branch(assembler, condition ^ 1) | 2 << 5, 4);
    } else if (condition != ALWAYS) {
        word = conditional_branch(assembler, condition);
    }
    refer_to(assembler, label);
    put_bytes(assembler, word, 4);
}

static void align_loop(Assembler *assembler)
{
    if (code_offset(assembler) % LOOP_ALIGNMENT == LOOP_ALIGNMENT - 4) {
        put_bytes(assembler, A64_NOP, 4);
    }
}

static bool fits(int64_t value, unsigned bits)
{
    return value >= -((int64_t)1 << (bits - 1)) && value < (int64_t)1 << (bits - 1);
}

static void set_bits(uint8_t *place, uint32_t cleared, uint32_t set)
{
    for (unsigned i = 0; i < 4; i++) {
        place[i] = (uint8_t)((place[i] & ~(cleared >> 8 * i)) | set >> 8 * i);
    }
}

// Every label is aligned to 4, so an `adr` has its distance where a conditional branch does.
static bool patch(uint8_t *place, int64_t distance)
{
    uint32_t kind = (uint32_t)place[3] << 24;
    if (kind == A64_BRANCH) {
        set_bits(place, 0, (uint32_t)(distance / 4) & 0x3FFFFFF);
        return fits(distance, 28);
    }
    if (kind == (0x10000000 | A64_FAR_MARK)) {
        set_bits(place, A64_FAR_MARK, (uint32_t)(distance % 4096 / 4) << 5);
        set_bits(place + 4, 0, (uint32_t)(distance / 4096 % 4096) << 10);
        return distance < 4096 * 4096;
    }
    set_bits(place, 0, ((uint32_t)(distance / 4) & 0x7FFFF) << 5);
    return fits(distance, 21);
}

#define MACHINE(own_features)                                                                      \
    {                                                                                              \
        .register_bytes = 16, .features = (own_features),                                          \
        .allocatable = {0xFFFF | KEPT_BY_CALLS, 0xFFFFFFFF}, .kept_by_calls = {KEPT_BY_CALLS},     \
        .parameters = {0, 1, 2, 3, 4}, .elf_machine = 183, .pointer_relocation = 257,              \
        .call_relocation = 283, .dwarf_stack_pointer = DWARF_SP, .dwarf_return_address = LINK,     \
        .has = has_instruction, .select = select_instruction,                                      \
        .select_condition = a64_select_condition, .constraints = a64_constraints, .enter = enter,  \
        .leave = leave, .encode = a64_encode, .jump = jump, .align_loop = align_loop,              \
        .patch = patch, .is_in_order = true, .multiplies_by_lane = true,                           \
        .has_dot_product = ((own_features)&HAS_DOT_PRODUCT) != 0,                                  \
    }

const Machine aarch64_baseline = MACHINE(0);
const Machine aarch64_lse = MACHINE(HAS_LSE);
const Machine aarch64_fp16 = MACHINE(HAS_LSE | HAS_FP16);
const Machine aarch64_dot = MACHINE(HAS_LSE | HAS_FP16 | HAS_DOT_PRODUCT);
