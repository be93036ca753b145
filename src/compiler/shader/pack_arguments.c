// A shader gets only the words that it reads, so a large struct costs only the fields in use.
#include "compiler/shader/finishing.h"

WordOffsets pass_pack_arguments(IrFunction *function)
{
    WordOffsets offsets = {0};
    Map first_readers = {0}; // by the old offset
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->op != IR_ARGUMENT || instr->type == IR_POINTER) {
            continue;
        }
        uint32_t offset = instr->argument_offset;
        const IrInstr *first = map_get(&first_readers, &offset, sizeof offset);
        IrBuilder builder = ir_builder_before(function, instr);
        uint32_t packed = first ? first->argument_offset : (uint32_t)offsets.count * 4;
        IrInstr *word = ir_argument(&builder, IR_I32, packed);
        if (!first) {
            ARRAY_PUSH(function->arena, &offsets, offset);
            map_put(function->arena, &first_readers, &offset, sizeof offset, word);
        }
        ir_replace(instr, ir_reinterpret(&builder, instr->type, word));
    }
    ir_resolve_all(function);
    return offsets;
}
