// A driver may move a load whose value is wanted only after its loop to the loop's end, past a
// barrier, where another invocation may already have overwritten it. It cannot move an atomic.
#include "compiler/shader/finishing.h"

typedef struct Needs {
    Arena *arena;
    const IrInstr *loop;
    const IrInstr **needed_by; // by id: the last loop that needed the value in each iteration
    IrInstrList pending;
} Needs;

static void need(Needs *needs, IrInstr *value)
{
    if (needs->needed_by[value->id] != needs->loop && ir_is_inside(value, needs->loop)) {
        needs->needed_by[value->id] = needs->loop;
        ARRAY_PUSH(needs->arena, &needs->pending, value);
    }
}

// An iteration needs what its effects and branches use, and what the next iteration reads.
static void find_needs(Needs *needs)
{
    const IrBlock *body = &needs->loop->blocks[IR_BODY];
    const IrInstr *end = ir_walk_end(body);
    for (IrInstr *instr = body->first; instr != end; instr = ir_walk(instr)) {
        bool has_effect = ir_has(instr, IR_WRITES) || ir_ops[instr->op].rule == IR_RULE_CONTROL;
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            IrInstr *operand = instr->operands[i];
            if (has_effect || operand->parent == &needs->loop->blocks[IR_PHIS]) {
                need(needs, operand);
            }
        }
    }
    while (needs->pending.count) {
        const IrInstr *value = needs->pending.items[--needs->pending.count];
        for (uint32_t i = 0; i < value->operand_count; i++) {
            need(needs, value->operands[i]);
        }
    }
}

static void read_atomically(IrFunction *function, IrInstr *load)
{
    IrBuilder builder = ir_builder_before(function, load);
    ir_replace(load, build_word_atomic(&builder, IR_ATOMIC_OR, load->space, load->operands[0],
                                       ir_int(&builder, IR_I32, 0), NULL));
}

void pass_pin_shared_loads(IrFunction *function)
{
    Needs needs = {.arena = arena_create_scratch(function->arena)};
    needs.needed_by = ARENA_ARRAY(needs.arena, const IrInstr *, function->id_count);
    IrInstrList loose = {0};
    for (const IrInstr *loop = function->body.first; loop; loop = ir_walk(loop)) {
        if (loop->op != IR_LOOP || !ir_contains(&loop->blocks[IR_BODY], IR_BARRIER)) {
            continue;
        }
        needs.loop = loop;
        find_needs(&needs);
        const IrInstr *end = ir_walk_past(loop);
        for (IrInstr *instr = ir_walk(loop); instr != end; instr = ir_walk(instr)) {
            if (instr->op == IR_LOAD && instr->space == IR_LOCAL &&
                needs.needed_by[instr->id] != loop) {
                ARRAY_PUSH(needs.arena, &loose, instr);
            }
        }
    }
    for (size_t i = 0; i < loose.count; i++) {
        if (!loose.items[i]->replacement) { // nested loops may both list it
            read_atomically(function, loose.items[i]);
        }
    }
    ir_resolve_all(function);
    arena_destroy(needs.arena);
}
