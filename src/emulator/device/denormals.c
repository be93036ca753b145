// Makes a kernel flush float denormals. The host's own flushing mode would take double's too.
#include <float.h>

#include "emulator/device/instrument.h"

static bool rounds_floats(const IrInstr *instr)
{
    return instr->type == IR_F32 &&
           (instr->op == IR_FADD || instr->op == IR_FSUB || instr->op == IR_FMUL ||
            instr->op == IR_FDIV || instr->op == IR_FSQRT || instr->op == IR_FMA ||
            instr->op == IR_FLOAT_RESIZE);
}

static IrInstr *flushed(IrBuilder *builder, IrInstr *value)
{
    IrInstr *is_tiny = ir_binary(builder, IR_FLT, ir_unary(builder, IR_FABS, value),
                                 ir_float(builder, IR_F32, FLT_MIN));
    IrInstr *bits = ir_reinterpret(builder, IR_I32, value);
    IrInstr *zero =
        ir_reinterpret(builder, IR_F32, ir_binary_int(builder, IR_AND, bits, INT32_MIN));
    return ir_ternary(builder, IR_SELECT, is_tiny, zero, value);
}

void flush_denormals(Instrumenter *instrumenter)
{
    IrInstr *next = NULL;
    for (IrInstr *instr = instrumenter->function->body.first; instr; instr = next) {
        next = ir_walk(instr);
        if (!rounds_floats(instr) && ir_ops[instr->op].rule != IR_RULE_FLOAT_TEST) {
            continue;
        }
        IrBuilder builder = builder_before(instrumenter, instr);
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            if (instr->operands[i]->type == IR_F32 && !rounds_floats(instr->operands[i])) {
                instr->operands[i] = flushed(&builder, instr->operands[i]);
            }
        }
        if (rounds_floats(instr)) {
            IrInstr *copy =
                ir_build(&builder, instr->op, IR_F32, instr->operand_count, instr->operands);
            copy->location = instr->location;
            ir_replace(instr, flushed(&builder, copy));
        }
    }
    ir_resolve_all(instrumenter->function);
}
