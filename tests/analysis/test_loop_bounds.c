// Runs counted loops of every form on 8 bits, where wrapping is common, and checks that none breaks
// the bounds that the analyses give for its counter and its iterations.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "compiler/analysis/loop_bound.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/evaluate.h"

enum {
    LONGEST_RUN = 257, // iterations; a loop that begins more never ends
};

static const IrOp comparisons[] = {IR_SLT, IR_SLE, IR_ULT, IR_ULE, IR_EQ, IR_NE};
static const int ends[] = {-128, -127, -125, -9, -1, 0, 1, 2, 10, 124, 126, 127};
static const int steps[] = {-128, -7, -2, -1, 0, 1, 3, 127};

typedef struct CountedLoop {
    IrOp comparison;
    IrOp op;
    int start;
    int step;
    int limit;
    bool tests_next;
    bool is_swapped;
    bool is_negated;
} CountedLoop;

// Returns the counter.
static IrInstr *build_loop(IrFunction *function, const CountedLoop *form)
{
    IrBuilder builder = ir_builder_at_end(function, &function->body);
    IrInstr *loop = ir_loop(&builder);
    IrInstr *phi = ir_phi(function, loop, ir_int(&builder, IR_I8, form->start));
    IrBuilder body = ir_builder_in(&builder, loop, IR_BODY);
    phi->operands[1] = ir_binary_int(&body, form->op, phi, form->step);
    IrInstr *sides[] = {form->tests_next ? phi->operands[1] : phi,
                        ir_int(&body, IR_I8, form->limit)};
    IrInstr *test =
        ir_binary(&body, form->comparison, sides[form->is_swapped], sides[!form->is_swapped]);
    ir_exit(&body, form->is_negated ? ir_not(&body, test) : test);
    return phi;
}

static uint64_t apply(IrOp op, IrType type, int64_t a, int64_t b)
{
    uint64_t bits = 0;
    assert_true(ir_evaluate(op, type, IR_I8, (uint64_t[3]){(uint8_t)a, (uint8_t)b}, &bits));
    return bits;
}

// Returns whether the analyses found a bound on the iterations.
static bool check_loop(Arena *arena, const CountedLoop *form)
{
    IrFunction *function = ir_function_create(arena, "f", IR_I64);
    const IrInstr *phi = build_loop(function, form);
    RangeAnalysis *ranges = range_analysis_create(arena, (const uint32_t[3]){0});
    Range range = range_of(ranges, phi);
    uint64_t bound = bound_iterations(ranges, function);

    int64_t value = form->start;
    for (uint64_t begun = 1; begun <= LONGEST_RUN; begun++) {
        assert_true(begun <= bound);
        assert_true(range.low <= value && value <= range.high);
        assert_int_equal(value & ((1 << range.low_zeros) - 1), 0);
        int64_t next = ir_sign_extend(IR_I8, apply(form->op, IR_I8, value, form->step));
        int64_t sides[] = {form->tests_next ? next : value, form->limit};
        if (apply(form->comparison, IR_BOOL, sides[form->is_swapped], sides[!form->is_swapped]) !=
            form->is_negated) {
            return bound != UNBOUNDED_ITERATIONS;
        }
        value = next;
    }
    assert_true(bound == UNBOUNDED_ITERATIONS);
    return false;
}

static size_t take_digit(size_t *number, size_t base)
{
    size_t digit = *number % base;
    *number /= base;
    return digit;
}

static void check_every_form(Arena *arena, void *bounded_count)
{
    for (size_t number = 0;; number++) {
        size_t rest = number;
        CountedLoop form = {.comparison = comparisons[take_digit(&rest, COUNT_OF(comparisons))]};
        form.op = take_digit(&rest, 2) ? IR_ADD : IR_SUB;
        form.start = ends[take_digit(&rest, COUNT_OF(ends))];
        form.step = steps[take_digit(&rest, COUNT_OF(steps))];
        form.limit = ends[take_digit(&rest, COUNT_OF(ends))];
        form.tests_next = take_digit(&rest, 2);
        form.is_swapped = take_digit(&rest, 2);
        form.is_negated = take_digit(&rest, 2);
        if (rest > 0) {
            return;
        }
        Arena *scratch = arena_create_scratch(arena);
        *(size_t *)bounded_count += check_loop(scratch, &form);
        arena_destroy(scratch);
    }
}

static void no_counted_loop_breaks_its_bounds(void **state)
{
    (void)state;
    size_t bounded_count = 0;
    Arena *arena = arena_create();
    assert_int_equal(arena_guard(arena, check_every_form, &bounded_count), ARENA_OK);
    arena_destroy(arena);
    assert_true(bounded_count > 5000); // to know nothing would be sound too
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_counted_loop_breaks_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
