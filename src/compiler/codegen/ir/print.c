#include <inttypes.h>

#include "compiler/codegen/ir/text_form.h"
#include "compiler/ir/evaluate.h"
#include "compiler/ir/text_names.h"

static void print_type(IrType type, unsigned lanes, Text *out)
{
    text_append(out, ir_type_name(type));
    if (lanes > 1) {
        text_printf(out, "x%u", lanes);
    }
}

// Integers are signed, and floats are their bits.
static void print_constant(const VirInstr *constant, Text *out)
{
    print_type(constant->type, constant->lanes, out);
    for (unsigned lane = 0; lane < (constant->is_splat ? 1U : constant->lanes); lane++) {
        uint64_t bits = constant->elements[lane];
        text_append(out, lane ? " " : "(");
        if (ir_type_is_integer(constant->type)) {
            text_printf(out, "%" PRId64, ir_sign_extend(constant->type, bits));
        } else {
            text_printf(out, constant->type == IR_BOOL ? "%" PRIu64 : "0x%" PRIx64, bits);
        }
    }
    text_append(out, ")");
}

// What follows the op's name after a dot.
static void print_suffix(const VirInstr *instr, Text *out)
{
    static const char *const fences[] = {"compiler", "full", "streaming"};
    const VirFields *fields = &instr->fields;
    switch (instr->op) {
    case IR_PARAMETER:
        text_printf(out, ".%u", fields->parameter);
        break;
    case VIR_STACK:
        text_printf(out, ".%u", fields->stack_size);
        break;
    case VIR_SLICE:
        text_printf(out, ".%u", fields->first_lane);
        break;
    case IR_LIBM:
        text_printf(out, ".%s", ir_libm_functions[fields->libm].name);
        break;
    case IR_ATOMIC:
        text_printf(out, ".%s", ir_atomic_names[fields->atomic]);
        break;
    case IR_FENCE:
        text_printf(out, ".%s", fences[fields->fence]);
        break;
    default:
        break;
    }
}

static void print_attributes(const VirInstr *instr, Text *out)
{
    const VirFields *fields = &instr->fields;
    if (fields->alignment) {
        text_printf(out, " align %u", fields->alignment);
    }
    if (fields->narrow_type != IR_VOID) {
        text_printf(out, " as %s", ir_type_name(fields->narrow_type));
    }
    text_append(out, fields->is_signed ? " signed" : "");
    text_append(out, fields->is_invariant ? " invariant" : "");
    text_append(out, fields->is_input ? " input" : "");
    text_append(out, fields->is_streaming ? " streaming" : "");
    text_append(out, fields->is_in_range ? " in_range" : "");
    if (instr->op == VIR_BRANCH && fields->likelihood != VIR_EITHER_WAY) {
        text_append(out, fields->likelihood == VIR_USUALLY_TRUE ? " likely" : " unlikely");
    }
}

static void print_instr(const VirInstr *instr, const uint32_t *numbers, Text *out)
{
    text_append(out, "  ");
    if (instr->type != IR_VOID) {
        text_printf(out, "%%%u = ", numbers[instr->id]);
    }
    text_append(out, vir_op_name(instr->op));
    print_suffix(instr, out);
    if (instr->type != IR_VOID) {
        text_append(out, " ");
        print_type(instr->type, instr->lanes, out);
    }
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        text_append(out, i ? ", " : " ");
        if (instr->op == VIR_PHI) {
            text_printf(out, "b%u: ", instr->block->predecessors.items[i]->id);
        }
        if (vir_is_constant(instr->operands[i])) {
            print_constant(instr->operands[i], out);
        } else {
            text_printf(out, "%%%u", numbers[instr->operands[i]->id]);
        }
    }
    for (unsigned k = 0; !instr->next && k < instr->block->successor_count; k++) {
        text_printf(out, "%s b%u", k || instr->operand_count ? "," : "",
                    instr->block->successors[k]->id);
    }
    print_attributes(instr, out);
    text_append(out, "\n");
}

void vir_print(const VirFunction *function, Text *out)
{
    uint32_t *numbers = ARENA_ARRAY(out->arena, uint32_t, function->id_count);
    uint32_t count = 0;
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        numbers[instr->id] = instr->type == IR_VOID ? 0 : count++;
    }
    if (function->data.size > 0) {
        text_printf(out, "; %u bytes of constant data\n", function->data.size);
    }
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        if (!instr->previous) {
            text_printf(out, "b%u:\n", instr->block->id);
        }
        print_instr(instr, numbers, out);
    }
}
