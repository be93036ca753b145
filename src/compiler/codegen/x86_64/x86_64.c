// The two machines: what they have instructions for, and their frames and jumps. The calling
// convention is System V's.
#include "compiler/codegen/x86_64/x86_64.h"

#include <string.h>

#include "compiler/codegen/machine/debug/unwind.h"
#include "compiler/codegen/x86_64/back_end.h"

enum {
    KEPT_BY_CALLS = 1 << RBX | 1 << RBP | 0xF000,
    LOOP_ALIGNMENT = 32,
};

static bool has_conversion(const VirInstr *instr, bool has_all)
{
    bool is_signed = instr->op == IR_FLOAT_TO_SINT || instr->op == IR_SINT_TO_FLOAT;
    bool is_to_integer = instr->op == IR_FLOAT_TO_SINT || instr->op == IR_FLOAT_TO_UINT;
    IrType integer = is_to_integer ? instr->type : instr->operands[0]->type;
    if (is_to_integer && !instr->fields.is_in_range) {
        return false;
    }
    if (instr->lanes == 1) {
        return is_signed || (is_to_integer && integer == IR_I32);
    }
    return has_all || (is_signed && integer == IR_I32);
}

static bool has_instruction(const VirInstr *instr, const void *machine)
{
    bool is_scalar = instr->lanes == 1;
    bool has_all = has_avx512(machine);
    bool is_short = !is_long(instr->type);
    switch (instr->op) {
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
        return is_scalar && instr->fields.is_in_range;
    case IR_MUL:
        return is_scalar || is_short || has_all;
    case IR_SMULHI:
    case IR_UMULHI:
        return is_scalar || is_short;
    case IR_SHL:
    case IR_LSHR:
        return is_scalar || instr->fields.is_in_range;
    case IR_ASHR:
        return is_scalar || (instr->fields.is_in_range && (is_short || has_all));
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
        return !is_scalar && (is_short || has_all);
    case IR_CLZ:
    case IR_NE:
    case IR_SLE:
    case IR_ULT:
    case IR_ULE:
        return is_scalar || has_all;
    case IR_POPCOUNT:
    case IR_LIBM:
        return is_scalar;
    case IR_FMIN:
    case IR_FMAX:
        return false;
    case IR_FLOAT_TO_SINT:
    case IR_FLOAT_TO_UINT:
    case IR_SINT_TO_FLOAT:
    case IR_UINT_TO_FLOAT:
        return has_conversion(instr, has_all);
    case VIR_EXTRACT:
        return vir_is_constant(instr->operands[1]);
    case VIR_PERMUTE:
        return instr->lanes * 4U <= ((const Machine *)machine)->register_bytes;
    default:
        return true;
    }
}

static VirInstr *select_instruction(Selector *selector, VirInstr *instr)
{
    if (touches_memory(instr)) {
        return x86_select_memory(selector, instr);
    }
    if (vir_is_mask(instr) || (vir_is_test(instr) && instr->lanes > 1)) {
        return x86_select_mask(selector, instr);
    }
    if (vir_moves_lanes(instr)) {
        return x86_select_lanes(selector, instr);
    }
    if (vir_is_conversion(instr)) {
        return x86_select_conversion(selector, instr);
    }
    if (class_of(instr) == CLASS_GENERAL) {
        return x86_select_integer(selector, instr);
    }
    return instr->op == IR_SELECT ? x86_select_blend(selector, instr)
                                  : x86_select_arithmetic(selector, instr);
}

// The frame. Above it lies the stack pointer as it was before it was aligned.

enum {
    PUSH = 0x50,
    POP = 0x58,
    DWARF_RAX = 0,
    DWARF_RBP = 6,
    DWARF_RSP = 7,
    DWARF_RETURN_ADDRESS = 16,
};

static uint32_t saved_registers(const Assembler *assembler)
{
    return assembler->frame->used[CLASS_GENERAL] & KEPT_BY_CALLS;
}

// Of the return address, and the saved registers below this number.
static uint32_t pushed_size(const Assembler *assembler, unsigned limit)
{
    return 8 + 8 * (uint32_t)__builtin_popcount(saved_registers(assembler) & ((1U << limit) - 1));
}

static void push_or_pop(Assembler *assembler, uint8_t opcode, unsigned number)
{
    if (saved_registers(assembler) & 1U << number) {
        if (number >= R8) {
            put_bytes(assembler, 0x41, 1);
        }
        put_bytes(assembler, opcode | (number & 7), 1);
        uint32_t depth = pushed_size(assembler, number + (opcode == PUSH));
        unwind_base(assembler, DWARF_RSP, depth);
        unwind_saved(assembler, number == RBP ? DWARF_RBP : number,
                     pushed_size(assembler, number + 1));
    }
}

static X86Operand old_stack_pointer(const Assembler *assembler)
{
    return (X86Operand){AT_BASE, RSP, .displacement = (int32_t)assembler->frame->size};
}

static void enter(Assembler *assembler)
{
    unwind_base(assembler, DWARF_RSP, 8);
    unwind_saved(assembler, DWARF_RETURN_ADDRESS, 8);
    put_bytes(assembler, 0xFA1E0FF3, 4); // endbr64
    for (unsigned number = 0; number < 16; number++) {
        push_or_pop(assembler, PUSH, number);
    }
    X86Operand stack = x86_register(RSP);
    uint64_t size = assembler->frame->size + 8;
    x86_put(assembler, (X86Instr){X86_MOV, 8, RAX, .m = stack});
    unwind_base(assembler, DWARF_RAX, pushed_size(assembler, 16));
    x86_put(assembler, (X86Instr){X86_ADD_IMMEDIATE, 8, .m = stack, .immediate = -size});
    x86_put(assembler,
            (X86Instr){X86_AND_IMMEDIATE, 8, .m = stack, .immediate = -VIR_STACK_ALIGNMENT});
    x86_put(assembler, (X86Instr){X86_MOV_STORE, 8, RAX, .m = old_stack_pointer(assembler)});
    unwind_stored_base(assembler, DWARF_RSP, assembler->frame->size, pushed_size(assembler, 16));
}

static void leave(Assembler *assembler)
{
    x86_put(assembler, (X86Instr){X86_MOV, 8, RSP, .m = old_stack_pointer(assembler)});
    unwind_remember(assembler);
    unwind_base(assembler, DWARF_RSP, pushed_size(assembler, 16));
    for (unsigned number = 16; number-- > 0;) {
        push_or_pop(assembler, POP, number);
    }
    put_bytes(assembler, X86_VZEROUPPER_BYTES, 3);
    put_bytes(assembler, 0xC3, 1);
    unwind_restore(assembler);
}

// Jumps

// Only a jump backwards is known to be short.
static void jump(Assembler *assembler, uint8_t condition, uint32_t label)
{
    int64_t distance = (int64_t)assembler->labels.items[label] - code_offset(assembler) - 2;
    if (distance < 0 && distance >= INT8_MIN) {
        put_bytes(assembler, condition == ALWAYS ? 0xEB : 0x70 | condition, 1);
        put_bytes(assembler, (uint64_t)distance, 1);
        return;
    }
    if (condition == ALWAYS) {
        put_bytes(assembler, 0xE9, 1);
    } else {
        put_bytes(assembler, 0x800F | condition << 8, 2);
    }
    refer_to(assembler, label);
    put_bytes(assembler, (uint32_t)-4, 4);
}

static void align_loop(Assembler *assembler)
{
    // The no-ops that Intel's manual recommends, by their length.
    static const uint64_t no_ops[] = {
        0, 0x90, 0x9066, 0x001F0F, 0x401F0F, 0x441F0F, 0x441F0F66, 0x801F0F, 0x841F0F,
    };
    for (unsigned gap = -code_offset(assembler) % LOOP_ALIGNMENT; gap > 0; gap -= MIN(gap, 8)) {
        put_bytes(assembler, no_ops[MIN(gap, 8)], MIN(gap, 8));
    }
}

static bool patch(uint8_t *place, int64_t distance)
{
    int32_t field = 0;
    memcpy(&field, place, sizeof field);
    field += (int32_t)distance;
    memcpy(place, &field, sizeof field);
    return true;
}

// Mask register 0 cannot mask an instruction.
#define MACHINE(bytes, vector_registers, mask_registers)                                           \
    {                                                                                              \
        .register_bytes = (bytes),                                                                 \
        .allocatable = {0xFFFF & ~(1 << RAX | 1 << RSP), (vector_registers), (mask_registers)},    \
        .kept_by_calls = {KEPT_BY_CALLS}, .parameters = {RDI, RSI, RDX, RCX, R8},                  \
        .elf_machine = 62, .pointer_relocation = 1, .call_relocation = 4, .call_addend = -4,       \
        .dwarf_stack_pointer = DWARF_RSP, .dwarf_return_address = DWARF_RETURN_ADDRESS,            \
        .has = has_instruction, .select = select_instruction,                                      \
        .select_condition = x86_select_condition, .constraints = x86_constraints, .enter = enter,  \
        .leave = leave, .encode = x86_encode, .jump = jump, .align_loop = align_loop,              \
        .patch = patch,                                                                            \
    }

const Machine x86_64_avx2 = MACHINE(32, 0xFFFF, 0);
const Machine x86_64_avx512 = MACHINE(64, 0xFFFFFFFF, 0xFE);
