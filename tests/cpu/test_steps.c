// The interpreter against ir_evaluate: every pure op, at every type, with every mix of uniform and
// varying operands, on each instruction set.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "devices/cpu/interpreter/interpreter.h"
#include "every_op.h"

static bool baseline_only;
static const InterpreterProgram *program;

static size_t translate(Arena *arena, IrFunction *function)
{
    InterpreterOptions options = {{ITEM_COUNT, 1, 1}, .baseline_only = baseline_only};
    program = interpreter_translate(arena, function, &options);
    return interpreter_scratch_size(program);
}

static void run(GroupContext *context)
{
    interpreter_begin(program, context);
    interpreter_run(program, context, 0, 0, 0, 1);
}

static const OpEngine interpreter = {translate, run, true};

static void baseline_steps_match_the_evaluator(void **state)
{
    (void)state;
    baseline_only = true;
    check_every_op(&interpreter);
}

static void widest_steps_match_the_evaluator(void **state)
{
    (void)state;
    baseline_only = false;
    check_every_op(&interpreter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(baseline_steps_match_the_evaluator),
        cmocka_unit_test(widest_steps_match_the_evaluator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
