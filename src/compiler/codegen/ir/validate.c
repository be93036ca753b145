#include "compiler/codegen/ir/validate.h"

#include "compiler/codegen/ir/flow.h"
#include "support/text.h"

// Blocks

static bool is_terminator(const VirInstr *instr)
{
    return instr->op == VIR_JUMP || instr->op == VIR_BRANCH || instr->op == VIR_RETURN;
}

static const char *check_edges(const VirBlock *block)
{
    if (!block->last || !is_terminator(block->last)) {
        return "does not end in a jump, a branch or a return";
    }
    unsigned wanted = block->last->op == VIR_BRANCH ? 2 : block->last->op == VIR_JUMP;
    if (block->successor_count != wanted) {
        return "has the wrong number of successors";
    }
    for (unsigned k = 0; k < wanted; k++) {
        const VirBlock *to = block->successors[k];
        if (vir_predecessor_index(to, block) == to->predecessors.count) {
            return "is not among its successor's predecessors";
        }
    }
    bool is_reached = block->id == 0;
    for (size_t k = 0; k < block->predecessors.count; k++) {
        is_reached |= block->predecessors.items[k]->id < block->id;
    }
    return is_reached ? NULL : "is reached from no earlier block";
}

static const char *check_loop(const VirBlock *block)
{
    if (block->loop && !vir_dominates(block->loop, block)) {
        return "enters a loop past its header";
    }
    if (vir_is_header(block) && block->outer && block->loop_end > block->outer->loop_end) {
        return "heads a loop that overlaps another";
    }
    return NULL;
}

// Types

static bool is_like(const VirInstr *a, const VirInstr *b)
{
    return a->type == b->type && a->lanes == b->lanes;
}

static bool are_all_like(const VirInstr *instr, uint32_t first)
{
    for (uint32_t i = first; i < instr->operand_count; i++) {
        if (!is_like(instr, instr->operands[i])) {
            return false;
        }
    }
    return true;
}

// Once masks are lowered, they are integers.
static bool is_mask_for(const VirInstr *mask, const VirInstr *value)
{
    return mask->lanes == value->lanes && (mask->type == IR_BOOL || ir_type_is_integer(mask->type));
}

// A processor heeds all the lanes of a register, and its smallest has 16 bytes.
static bool fills_register(const VirInstr *value)
{
    return is_power_of_two(value->lanes) &&
           value->lanes >= (ir_type_bits(value->type) == 64 ? 2 : 4);
}

// Once pointers are lowered, they are integers too.
static bool is_address(const VirFunction *function, const VirInstr *value)
{
    return value->lanes == 1 && (value->type == IR_POINTER || value->type == function->pointer_int);
}

static bool is_lanewise_sound(const VirFunction *function, const VirInstr *instr)
{
    const VirInstr *a = instr->operands[0];
    const VirInstr *last = instr->operands[instr->operand_count - 1];
    switch (instr->op >= IR_OP_COUNT ? IR_RULE_INTEGER : ir_ops[instr->op].rule) {
    case IR_RULE_INTEGER:
        return ir_type_is_integer(instr->type) && are_all_like(instr, 0);
    case IR_RULE_BITWISE:
        return !ir_type_is_float(instr->type) && are_all_like(instr, 0);
    case IR_RULE_FLOAT:
        return ir_type_is_float(instr->type) && are_all_like(instr, 0);
    case IR_RULE_INTEGER_TEST:
    case IR_RULE_FLOAT_TEST:
        return is_like(a, last) && is_mask_for(instr, a) &&
               ir_type_is_float(a->type) == (ir_ops[instr->op].rule == IR_RULE_FLOAT_TEST);
    case IR_RULE_CONVERSION:
        if (instr->op == IR_BITCAST) {
            return a->lanes * vir_type_size(function, a->type) ==
                   instr->lanes * vir_type_size(function, instr->type);
        }
        return a->lanes == instr->lanes && a->type != instr->type;
    case IR_RULE_SELECT:
        return (is_mask_for(a, instr) || (a->type == IR_BOOL && a->lanes == 1)) &&
               are_all_like(instr, 1);
    case IR_RULE_OFFSET:
        return instr->type == IR_POINTER && a->type == IR_POINTER &&
               ir_type_is_integer(last->type) && instr->lanes == MAX(a->lanes, last->lanes);
    default:
        return false;
    }
}

static bool is_shuffle_sound(const VirInstr *instr)
{
    const VirInstr *a = instr->operands[0];
    const VirInstr *places = instr->operands[2];
    if (!is_like(a, instr->operands[1]) || a->type != instr->type || a->type == IR_BOOL ||
        !vir_is_constant(places) || places->lanes != instr->lanes) {
        return false;
    }
    for (unsigned lane = 0; lane < instr->lanes; lane++) {
        uint64_t place = vir_element(places, lane);
        if (place >= 2U * a->lanes && place != VIR_ANY_LANE) {
            return false;
        }
    }
    return true;
}

static bool is_join_sound(const VirInstr *instr)
{
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        const VirInstr *piece = instr->operands[i];
        if (piece->type != instr->type || piece->lanes * instr->operand_count != instr->lanes) {
            return false;
        }
    }
    return instr->operand_count > 1;
}

static bool has_sound_types(const VirFunction *function, const VirInstr *instr)
{
    VirInstr *const *operands = instr->operands;
    switch (instr->op) {
    case VIR_PHI:
        return are_all_like(instr, 0);
    case VIR_SPLAT:
        return instr->lanes > 1 && operands[0]->lanes == 1 && operands[0]->type == instr->type;
    case VIR_EXTRACT:
        return instr->lanes == 1 && operands[0]->type == instr->type && instr->type != IR_BOOL &&
               operands[1]->type == IR_I32 && operands[1]->lanes == 1;
    case VIR_SLICE:
        return operands[0]->type == instr->type &&
               instr->fields.first_lane + instr->lanes <= operands[0]->lanes;
    case VIR_JOIN:
        return is_join_sound(instr);
    case VIR_SHUFFLE:
        return is_shuffle_sound(instr);
    case VIR_PERMUTE:
        return is_like(instr, operands[0]) && operands[1]->type == IR_I32 &&
               operands[1]->lanes == instr->lanes;
    case VIR_ANY:
    case VIR_ALL:
    case VIR_MASK_BITS:
        return fills_register(operands[0]) && !ir_type_is_float(operands[0]->type);
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
        return is_address(function, operands[0]);
    case VIR_MASKED_LOAD:
    case VIR_GATHER:
        return is_address(function, operands[0]) && fills_register(instr) &&
               is_mask_for(operands[instr->operand_count - 1], instr);
    case VIR_MASKED_STORE:
        return is_address(function, operands[0]) && fills_register(operands[1]) &&
               is_mask_for(operands[2], operands[1]);
    case VIR_BRANCH:
        return operands[0]->type == IR_BOOL && operands[0]->lanes == 1;
    default:
        return !vir_is_lanewise(instr) || is_lanewise_sound(function, instr);
    }
}

// Instructions

// `places` holds 1 + each instruction's place in the function, and 0 for one that is not in it.
static bool is_defined_for(const VirInstr *user, uint32_t index, const uint32_t *places)
{
    const VirInstr *value = user->operands[index];
    if (vir_is_constant(value)) {
        return true;
    }
    if (places[value->id] == 0 || value->type == IR_VOID) {
        return false;
    }
    if (user->op == VIR_PHI) {
        return vir_dominates(value->block, user->block->predecessors.items[index]);
    }
    return vir_dominates(value->block, user->block) && places[value->id] < places[user->id];
}

static const char *check_instr(const VirFunction *function, const VirInstr *instr,
                               const uint32_t *places)
{
    bool is_machine_op = instr->op >= VIR_OP_COUNT;
    int count = is_machine_op ? -1 : vir_operand_count(instr->op);
    count = instr->op == VIR_PHI ? (int)instr->block->predecessors.count : count;
    if (count >= 0 && instr->operand_count != (uint32_t)count) {
        return "has the wrong number of operands";
    }
    if (instr->op == VIR_PHI && instr->previous && instr->previous->op != VIR_PHI) {
        return "is not at the start of its block";
    }
    if (instr->next && is_terminator(instr)) {
        return "is not at the end of its block";
    }
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        if (!is_defined_for(instr, i, places)) {
            return "has an operand that is not defined on every way to it";
        }
    }
    return function->is_selected || has_sound_types(function, instr) ? NULL
                                                                     : "has types that do not fit";
}

static const char *check_blocks(VirFunction *function, const char *(*check)(const VirBlock *))
{
    for (size_t i = 0; i < function->blocks.count; i++) {
        const char *fault = check(function->blocks.items[i]);
        if (fault) {
            return text_format(function->arena, "b%zu %s", i, fault);
        }
    }
    return NULL;
}

const char *vir_validate(VirFunction *function)
{
    const char *fault = check_blocks(function, check_edges);
    if (fault) {
        return fault;
    }
    vir_analyze_flow(function);
    fault = check_blocks(function, check_loop);

    Arena *scratch = arena_create_scratch(function->arena);
    uint32_t *places = ARENA_ARRAY(scratch, uint32_t, function->id_count);
    uint32_t count = 0;
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        places[instr->id] = ++count;
    }
    for (VirInstr *instr = vir_walk(function, NULL); instr && !fault;
         instr = vir_walk(function, instr)) {
        fault = check_instr(function, instr, places);
        if (fault) {
            const char *name = instr->op < VIR_OP_COUNT ? vir_op_name(instr->op) : "instruction";
            fault = text_format(function->arena, "a `%s` in b%u %s", name, instr->block->id, fault);
        }
    }
    arena_destroy(scratch);
    return fault;
}

void vir_check_after(VirFunction *function, const char *pass_name)
{
#ifdef NDEBUG
    (void)function;
    (void)pass_name;
#else
    const char *fault = vir_validate(function);
    if (fault) {
        arena_fail(function->arena, "internal error after %s: %s", pass_name, fault);
    }
#endif
}
