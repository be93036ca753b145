// Structuring keeps what a function does, which random jumps check, and gives common jumps their
// best shape. Both are told in a shorthand with a character for each instruction:
//
//     a    work          0    a label       >0   a jump to it       x    exit on a new test
//     ?(A|B)   an if on a new test          {A}  a loop
//
// In a result, ! sets a flag, and # an if or (before x) an exit that tests a flag.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "compiler/ir/builder.h"
#include "compiler/ir/evaluate.h"
#include "compiler/ir/structurize.h"
#include "compiler/ir/validate.h"
#include "support/hash.h"
#include "support/text.h"

enum {
    EVENT_LIMIT = 100,
    RANDOM_FUNCTION_COUNT = 4000,
};

// Building. Work is a global store and a test is a global load, each at an address of its own.

static IrInstr *build_test(IrBuilder *builder)
{
    IrInstr *address = ir_int(builder, IR_POINTER, builder->function->id_count);
    return ir_binary_int(builder, IR_NE, ir_load(builder, IR_I32, IR_GLOBAL, address, 4), 0);
}

static void build_work(IrBuilder *builder, int name, IrInstr *value)
{
    ir_store(builder, IR_GLOBAL, ir_int(builder, IR_POINTER, name), value, 4);
}

// Returns what follows the block's closing character.
static const char *build_shorthand(IrBuilder builder, const char *at)
{
    while (*at != '\0' && !strchr("|)}", *at)) {
        char c = *at++;
        if (c == '?') {
            IrInstr *branch = ir_if(&builder, build_test(&builder));
            at = build_shorthand(ir_builder_in(&builder, branch, IR_THEN), at + 1);
            at = at[-1] == '|' ? build_shorthand(ir_builder_in(&builder, branch, IR_ELSE), at) : at;
        } else if (c == '{') {
            at = build_shorthand(ir_builder_in(&builder, ir_loop(&builder), IR_BODY), at);
        } else if (c == 'x') {
            ir_exit(&builder, build_test(&builder));
        } else if (c == '>') {
            ir_label(&builder, IR_GOTO, (uint32_t)(*at++ - '0'));
        } else if (c >= '0' && c <= '9') {
            ir_label(&builder, IR_LABEL, (uint32_t)(c - '0'));
        } else {
            build_work(&builder, c, ir_int(&builder, IR_I32, 0));
        }
    }
    return at + 1;
}

static bool tests_flag(const IrInstr *value)
{
    if (value->op == IR_LOAD) {
        return value->space == IR_PRIVATE;
    }
    return value->operand_count >= 2 &&
           (tests_flag(value->operands[0]) || tests_flag(value->operands[1]));
}

static void write_shorthand(const IrBlock *block, Text *text)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->op == IR_IF) {
            text_append(text, tests_flag(instr->operands[0]) ? "#(" : "?(");
            write_shorthand(&instr->blocks[IR_THEN], text);
            text_append(text, instr->blocks[IR_ELSE].first ? "|" : "");
            write_shorthand(&instr->blocks[IR_ELSE], text);
            text_append(text, ")");
        } else if (instr->op == IR_LOOP) {
            text_append(text, "{");
            write_shorthand(&instr->blocks[IR_BODY], text);
            text_append(text, "}");
        } else if (instr->op == IR_EXIT) {
            text_append(text, tests_flag(instr->operands[0]) ? "#x" : "x");
        } else if (instr->op == IR_STORE && instr->space == IR_GLOBAL) {
            text_printf(text, "%c", (int)instr->operands[0]->bits);
        } else if (instr->op == IR_STORE && instr->operands[1]->bits != 0) {
            text_append(text, "!");
        }
    }
}

// Running, with or without jumps

typedef struct Machine {
    const IrInstr **labels; // by index
    uint64_t *values;       // by id
    uint64_t *variables;    // by id, which serves as the address
    uint64_t trace;         // a hash of the seed and of every event
    unsigned event_count;
} Machine;

static uint64_t value_of(const Machine *machine, const IrInstr *value)
{
    return ir_is_constant(value) ? value->bits : machine->values[value->id];
}

static uint64_t record_event(Machine *machine, uint64_t address, uint64_t value)
{
    const uint64_t words[] = {machine->trace, address, value};
    machine->trace = hash_bytes(words, sizeof words);
    machine->event_count++;
    return machine->trace % 3 == 0;
}

static const IrInstr *successor(const IrInstr *instr)
{
    while (instr && !instr->next) {
        instr = instr->parent->owner;
        if (instr && instr->op == IR_LOOP) {
            return instr;
        }
    }
    return instr ? instr->next : NULL;
}

static const IrInstr *step(Machine *machine, const IrInstr *instr)
{
    uint64_t operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = value_of(machine, instr->operands[i]);
    }
    uint64_t *result = &machine->values[instr->id];
    if (instr->op == IR_GOTO) {
        return machine->labels[instr->label];
    }
    if (instr->op == IR_LOOP) {
        return instr->blocks[IR_BODY].first ? instr->blocks[IR_BODY].first : instr;
    }
    if (instr->op == IR_IF && instr->blocks[operands[0] ? IR_THEN : IR_ELSE].first) {
        return instr->blocks[operands[0] ? IR_THEN : IR_ELSE].first;
    }
    if (instr->op == IR_EXIT && operands[0]) {
        return successor(instr->parent->owner);
    }
    if (ir_is_access(instr) && instr->space == IR_GLOBAL) {
        *result = record_event(machine, operands[0], operands[1]);
    } else if (instr->op == IR_LOAD) {
        *result = machine->variables[operands[0]];
    } else if (instr->op == IR_STORE) {
        machine->variables[operands[0]] = operands[1];
    } else if (instr->op == IR_ADDRESS) {
        *result = instr->variable->id;
    } else if (ir_has(instr, IR_PURE)) {
        ir_evaluate(instr->op, instr->type, instr->operands[0]->type, operands, result);
    }
    return successor(instr);
}

// A run that takes more steps than it can need for its next event is in an endless loop.
static uint64_t trace_of(Arena *arena, const IrFunction *function, uint64_t seed)
{
    Machine machine = {
        .labels = ARENA_ARRAY(arena, const IrInstr *, function->id_count + 10),
        .values = ARENA_ARRAY(arena, uint64_t, function->id_count),
        .variables = ARENA_ARRAY(arena, uint64_t, function->variables.count),
        .trace = seed,
    };
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_LABEL) {
            machine.labels[instr->label] = instr;
        }
    }
    for (size_t i = 0; i < function->variables.count; i++) {
        machine.variables[i] = (uint32_t)seed % 40; // a flag must be set before it is read
    }
    const IrInstr *instr = function->body.first;
    size_t idle_steps = 0;
    while (instr && machine.event_count < EVENT_LIMIT && idle_steps < 12 * function->id_count) {
        unsigned events = machine.event_count;
        instr = step(&machine, instr);
        idle_steps = machine.event_count == events ? idle_steps + 1 : 0;
    }
    return machine.trace + (!instr && machine.event_count < EVENT_LIMIT);
}

static void structurize_and_compare(Arena *arena, IrFunction *function, uint64_t name)
{
    uint64_t traces[6];
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        traces[i] = trace_of(arena, function, name * 7 + i);
    }
    ir_structurize(function);
    const char *fault = ir_validate(arena, function);
    if (fault) {
        fail_msg("function %u: %s", (unsigned)name, fault);
    }
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        if (traces[i] != trace_of(arena, function, name * 7 + i)) {
            fail_msg("function %u runs differently", (unsigned)name);
        }
    }
}

static void common_jumps_get_their_best_shape(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a?(>0)b?(c>0)d0", "a?(|b?(c|d))"},          // early returns
        {"{x?(>0)a0i}", "{x?(|a)i}"},                 // continue
        {"{xa?(>0)bi}0c", "{xaxbi}c"},                // break
        {"{x?(a>0)bi}0", "{x?(a)xbi}"},               // work, then break
        {"{x?(?(>0)a)bi}0c", "{x?(?(!|a))#xbi}c"},    // a nested break leaves i unconditional
        {"?(>0){x?(>0)a}0", "?(|{xxa})"},             // a return that is only a break
        {"{x?(>0)a}b0", "{x!xa}#(b)"},                // one that skips something
        {"?(>1)?(>2)>31a>02b>03c0d", "?(a|?(b|c))d"}, // switch
        {"0a?(>0)b", "{ax}b"},                        // a loop written with goto
        {"a>0b?(>0)0c", "ac"},                        // unreachable code
    };
    Arena *arena = arena_create();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        IrFunction *function = ir_function_create(arena, "f", IR_I64);
        build_shorthand(ir_builder_at_end(function, &function->body), cases[i][0]);
        structurize_and_compare(arena, function, i);
        Text shape = {.arena = arena};
        write_shorthand(&function->body, &shape);
        assert_string_equal(text_string(&shape), cases[i][1]);
    }
    arena_destroy(arena);
}

// Random functions

typedef struct Generator {
    uint64_t state;
    uint32_t label_count;
    IrInstrList jumps;
} Generator;

static uint32_t below(Generator *generator, size_t bound)
{
    generator->state = hash_bytes(&generator->state, sizeof generator->state);
    return (uint32_t)(generator->state % bound);
}

static void build_random_jump(Generator *generator, IrBuilder *builder)
{
    IrInstr *jump = ir_label(builder, IR_GOTO, generator->label_count);
    ARRAY_PUSH(builder->function->arena, &generator->jumps, jump);
}

static void build_random_block(Generator *generator, IrBuilder builder, unsigned length)
{
    bool is_loop_body = builder.block->owner && builder.block->owner->op == IR_LOOP;
    IrInstr *value = ir_int(&builder, IR_I32, 0); // will fall out of scope
    for (unsigned count = below(generator, length + 1) + length / 2; count > 0; count--) {
        unsigned choice = below(generator, 10);
        uint32_t earlier_labels = generator->label_count;
        if (choice < 2) {
            ir_label(&builder, IR_LABEL, generator->label_count++);
        } else if (choice < 5) {
            IrInstr *branch = ir_if(&builder, build_test(&builder));
            build_random_block(generator, ir_builder_in(&builder, branch, IR_THEN),
                               MIN(length, 6) / 2);
            build_random_block(generator, ir_builder_in(&builder, branch, IR_ELSE),
                               MIN(length, 8) / 4);
        } else if (choice == 5) {
            build_random_block(generator, ir_builder_in(&builder, ir_loop(&builder), IR_BODY),
                               MIN(length, 6) * 2 / 3);
        } else if (choice == 6 && is_loop_body) {
            ir_exit(&builder, build_test(&builder));
        } else if (choice == 7 && below(generator, 3) == 0) {
            build_random_jump(generator, &builder);
        } else {
            build_work(&builder, (int)builder.function->id_count, value);
            value = ir_convert(&builder, IR_ZEXT, IR_I32, build_test(&builder));
        }
        if (generator->label_count != earlier_labels) {
            value = ir_int(&builder, IR_I32, 0); // a jump may pass its definition by
        }
    }
    if (builder.block->owner && below(generator, is_loop_body ? 8 : 2) == 0) {
        build_random_jump(generator, &builder);
    }
}

// Each jump's index is that of the first label after it, so adding to it keeps the jump forward.
static void aim_jumps(Generator *generator, bool goes_back)
{
    for (size_t i = 0; i < generator->jumps.count; i++) {
        IrInstr *jump = generator->jumps.items[i];
        uint32_t room = generator->label_count - jump->label;
        if (goes_back && below(generator, 4) == 0) {
            jump->label = below(generator, generator->label_count);
        } else {
            jump->label += below(generator, below(generator, 2) ? room : MIN(room, 3));
        }
    }
}

static void any_jumps_keep_their_meaning(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < RANDOM_FUNCTION_COUNT; seed++) {
        Arena *arena = arena_create();
        IrFunction *function = ir_function_create(arena, "f", IR_I64);
        IrBuilder builder = ir_builder_at_end(function, &function->body);
        Generator generator = {.state = seed};
        build_random_block(&generator, builder, seed % 50 == 0 ? 300 : 3 + seed % 10);
        ir_label(&builder, IR_LABEL, generator.label_count++);
        aim_jumps(&generator, seed % 3 == 0);
        structurize_and_compare(arena, function, seed);
        arena_destroy(arena);
    }
}

static unsigned depth_of(const IrBlock *block)
{
    unsigned depth = 0;
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        for (int i = 0; instr->blocks && i < IR_BLOCK_COUNT; i++) {
            unsigned inner = 1 + depth_of(&instr->blocks[i]);
            depth = MAX(depth, inner);
        }
    }
    return depth;
}

static void nesting_does_not_grow_with_the_number_of_cases(void **state)
{
    (void)state;
    const uint32_t case_count = 5000;
    Arena *arena = arena_create();
    IrFunction *function = ir_function_create(arena, "f", IR_I64);
    IrBuilder builder = ir_builder_at_end(function, &function->body);
    for (uint32_t i = 0; i < case_count; i++) {
        IrBuilder arm = ir_builder_in(&builder, ir_if(&builder, build_test(&builder)), IR_THEN);
        ir_label(&arm, IR_GOTO, i + 1);
    }
    for (uint32_t i = 0; i < case_count; i++) {
        ir_label(&builder, IR_LABEL, i + 1);
        build_shorthand(builder, i % 3 ? "a>0" : "?(?(>0)a)b");
    }
    build_shorthand(builder, "0");
    structurize_and_compare(arena, function, 0);
    assert_in_range(depth_of(&function->body), 1, 60);
    arena_destroy(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(common_jumps_get_their_best_shape),
        cmocka_unit_test(any_jumps_keep_their_meaning),
        cmocka_unit_test(nesting_does_not_grow_with_the_number_of_cases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
