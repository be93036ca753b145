// Calls of one function can share one copy of it. Each call becomes a pause (see resumable.h): the
// item leaves its arguments in variables, stops, runs the callee at the end of the round, and goes
// on from the pause in the next. So the callee runs under the mask of the items that called it, and
// no back end needs a calling convention.
#include "compiler/passes/share_calls.h"

#include "compiler/passes/resumable.h"

typedef struct SharedCallee {
    IrFunction *function;
    IrVariable **arguments;
    IrVariable *result;
} SharedCallee;

static SharedCallee create_variables(IrFunction *caller, IrFunction *callee)
{
    SharedCallee shared = {
        callee, .arguments = ARENA_ARRAY(caller->arena, IrVariable *, callee->parameters.count)};
    for (size_t i = 0; i < callee->parameters.count; i++) {
        shared.arguments[i] = create_private(caller, "argument", callee->parameters.items[i]);
    }
    if (callee->return_type != IR_VOID) {
        shared.result = create_private(caller, "result", callee->return_type);
    }
    return shared;
}

static void pause_for_call(IrBuilder *builder, IrInstr *call, const SharedCallee *callee)
{
    for (uint32_t i = 0; i < call->operand_count; i++) {
        write_private(builder, callee->arguments[i], call->operands[i]);
    }
    ir_barrier(builder, IR_BARRIER, 0);
    if (callee->result) {
        ir_replace(call, read_private(builder, callee->result, call->type));
    } else {
        ir_remove(call);
    }
}

static void call_once(IrBuilder *builder, const SharedCallee *callee)
{
    size_t count = callee->function->parameters.count;
    IrInstr **arguments = ARENA_ARRAY(builder->function->arena, IrInstr *, count);
    for (size_t i = 0; i < count; i++) {
        arguments[i] =
            read_private(builder, callee->arguments[i], callee->function->parameters.items[i]);
    }
    IrInstr *result = ir_call(builder, callee->function, arguments);
    if (callee->result) {
        write_private(builder, callee->result, result);
    }
}

// The `return` must stay last, so its value waits in a variable.
static IrVariable *take_return(IrFunction *function)
{
    if (function->return_type == IR_VOID) {
        return NULL;
    }
    IrInstr *last = function->body.last;
    IrVariable *returned = create_private(function, "returned", function->return_type);
    IrBuilder builder = ir_builder_before(function, last);
    write_private(&builder, returned, last->operands[0]);
    ir_remove(last);
    return returned;
}

void share_calls(IrFunction *function, IrFunction *const *callees, size_t count)
{
    SharedCallee *shared = ARENA_ARRAY(function->arena, SharedCallee, count);
    for (size_t k = 0; k < count; k++) {
        shared[k] = create_variables(function, callees[k]);
    }
    IrVariable *wanted = create_private(function, "callee", IR_I32);
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        for (size_t k = 0; instr->op == IR_CALL && k < count; k++) {
            if (instr->callee == callees[k]) {
                IrBuilder builder = ir_builder_before(function, instr);
                write_private(&builder, wanted, ir_int(&builder, IR_I32, (int64_t)k));
                pause_for_call(&builder, instr, &shared[k]);
            }
        }
    }
    IrVariable *returned = take_return(function);
    ir_resolve_all(function);

    Resumption resumption;
    IrInstr *rounds = make_resumable(function, &resumption);
    rounds->unroll_count = IR_NEVER_UNROLL;
    IrBuilder outside = ir_builder_at_end(function, &function->body);
    IrBuilder end = ir_builder_in(&outside, rounds, IR_BODY);
    ir_exit(&end,
            ir_binary_int(&end, IR_EQ, read_private(&end, resumption.mode, IR_I32), MODE_RUNNING));
    for (size_t k = 0; k < count; k++) {
        IrInstr *is_wanted =
            ir_binary_int(&end, IR_EQ, read_private(&end, wanted, IR_I32), (int64_t)k);
        IrBuilder inside = ir_builder_in(&end, ir_if(&end, is_wanted), IR_THEN);
        call_once(&inside, &shared[k]);
    }
    write_private(&end, resumption.mode, read_private(&end, resumption.pause, IR_I32));
    if (returned) {
        IrInstr *value = read_private(&outside, returned, function->return_type);
        ir_build(&outside, IR_RETURN, IR_VOID, 1, &value);
    }
}
