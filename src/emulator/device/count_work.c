// Puts a count at the head of each stretch of code that the same work-items run from end to end.
#include "emulator/device/instrument.h"

static unsigned operations_of(const IrInstr *instr)
{
    if (instr->op == IR_FMA) {
        return 2;
    }
    bool is_free = instr->op == IR_FNEG || instr->op == IR_FABS || instr->op == IR_BITCAST ||
                   instr->op == IR_TRUNC || instr->op == IR_ZEXT || instr->op == IR_SEXT ||
                   instr->op == IR_POINTER_TO_INT || instr->op == IR_INT_TO_POINTER;
    return ir_has(instr, IR_PURE) && instr->operand_count > 0 && !is_free;
}

static OperationClass class_of(const IrInstr *instr)
{
    if (instr->type == IR_F64 && instr->operand_count == 1 && instr->operands[0]->type == IR_F32) {
        return OPERATION_WIDENING;
    }
    if (ir_ops[instr->op].rule != IR_RULE_FLOAT) {
        return OPERATION_INTEGER;
    }
    return instr->type == IR_F64 ? OPERATION_DOUBLE : OPERATION_FLOAT;
}

static void note_work(Arena *arena, Site *count, const IrInstr *instr)
{
    size_t i = 0;
    while (i < count->work.count && (count->work.items[i].location.line != instr->location.line ||
                                     count->work.items[i].location.file != instr->location.file)) {
        i++;
    }
    if (i == count->work.count) {
        ARRAY_PUSH(arena, &count->work, (LineWork){.location = instr->location});
    }
    count->work.items[i].operations[class_of(instr)] += operations_of(instr);
}

static void count_block(Instrumenter *instrumenter, IrBlock *block)
{
    Site count = {.kind = SITE_COUNT};
    IrInstr *head = block->first;
    for (IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->location.line) {
            note_work(instrumenter->checked->arena, &count, instr);
        }
        if (instr->op == IR_IF) {
            count_block(instrumenter, &instr->blocks[IR_THEN]);
            count_block(instrumenter, &instr->blocks[IR_ELSE]);
        } else if (instr->op == IR_LOOP) {
            count_block(instrumenter, &instr->blocks[IR_BODY]);
        }
        if (instr->op == IR_EXIT || !instr->next) {
            if (count.work.count > 0) {
                IrBuilder builder = builder_before(instrumenter, head);
                call_site(instrumenter, &builder, count, IR_VOID, 0, NULL);
            }
            count = (Site){.kind = SITE_COUNT};
            head = instr->next;
        }
    }
}

void add_work_counts(Instrumenter *instrumenter)
{
    count_block(instrumenter, &instrumenter->function->body);
}
