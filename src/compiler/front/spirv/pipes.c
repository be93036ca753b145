// Pipes, as the functions of builtins/pipe.cl.
#include "compiler/front/spirv/translator.h"

// Each function lacks its prefix. The operands are counted from the pipe.
static const struct {
    SpirvOp op;
    const char *expression;
} pipe_ops[] = {
    {OpReadPipe, "copy_packet(a1, __read_pipe(a0, a2), a2, a3)"},
    {OpWritePipe, "copy_packet(__write_pipe(a0, a2), a1, a2, a3)"},
    {OpReservedReadPipe, "copy_packet(a3, __read_pipe(a0, a1, a2, a4), a4, a5)"},
    {OpReservedWritePipe, "copy_packet(__write_pipe(a0, a1, a2, a4), a3, a4, a5)"},
    {OpReserveReadPipePackets, "reserve_read_pipe(a0, a1)"},
    {OpReserveWritePipePackets, "reserve_write_pipe(a0, a1)"},
    {OpGroupReserveReadPipePackets, "reserve_read_pipe(a0, a1)"},
    {OpGroupReserveWritePipePackets, "reserve_write_pipe(a0, a1)"},
    {OpCommitReadPipe, "commit_read_pipe(a0, a1)"},
    {OpCommitWritePipe, "commit_write_pipe(a0, a1)"},
    {OpGroupCommitReadPipe, "commit_read_pipe(a0, a1)"},
    {OpGroupCommitWritePipe, "commit_write_pipe(a0, a1)"},
    {OpGetNumPipePackets, "get_pipe_num_packets(a0)"},
    {OpGetMaxPipePackets, "get_pipe_max_packets(a0)"},
};

static Value call_pipe_function(Translator *translator, const char *prefix, uint32_t first)
{
    size_t i = 0;
    while (pipe_ops[i].op != current_op(translator)) {
        i++;
    }
    reject_unless(translator, value_operand(translator, first).type->op == OpTypePipe,
                  "it needs a pipe");
    Formula formula = {text_format(translator->scratch, "__%s%s", prefix, pipe_ops[i].expression),
                       "u"};
    const SpirvType *result = translator->reader.at->type ? result_type(translator) : NULL;
    return call_library(translator, result, formula, operands_from(translator, first),
                        operand_count(translator) - first);
}

Value translate_op_pipe(Translator *translator)
{
    return call_pipe_function(translator, "", 0);
}

Value translate_op_group_pipe(Translator *translator)
{
    bool is_of_sub_group = is_sub_group_scope(translator, 0);
    return call_pipe_function(translator, is_of_sub_group ? "sub_group_" : "work_group_", 1);
}

Value translate_op_reservation_test(Translator *translator)
{
    Value reservation = value_operand(translator, 0);
    Formula formula = {"is_valid_reserve_id(a0)", "u"};
    return call_library(translator, result_type(translator), formula, &reservation, 1);
}
