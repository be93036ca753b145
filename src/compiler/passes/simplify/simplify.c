// One walk in text order. Each instruction is folded or rewritten by the rules, then looked up
// among the values in scope. Inside an `if`, and after an `exit`, its condition is known.
#include "compiler/ir/evaluate.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/simplify/simplifier.h"

enum {
    REWRITES_PER_INSTR = 96, // bounds the recursion of rules through shared operands
    MOST_LINKS = 16,         // of a chain of && or ||, that a condition tells about
};

// A value in scope, or a fact: `instr` is known to equal `value`.
typedef struct Entry {
    const IrInstr *instr;
    IrInstr *value;
    uint32_t bucket;
    uint32_t older; // the next entry of the bucket, counted from 1
} Entry;

struct Simplifier {
    Arena *arena;
    IrBuilder builder;
    RangeAnalysis *ranges;
    ARRAY(Entry) entries; // a stack, so leaving a block drops its entries
    uint32_t *buckets;
    uint32_t bucket_mask;
    unsigned rewrites_left;
    bool progress;
};

static uint32_t bucket_of(const Simplifier *simplifier, const IrInstr *instr)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = instr->op * 16 + instr->type;
    hash = (hash + (instr->op == IR_ADDRESS ? instr->variable->id : instr->fields) * 4096) * odd;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        hash = (hash + instr->operands[i]->id) * odd;
    }
    return (uint32_t)(hash >> 32) & simplifier->bucket_mask;
}

static bool computes_the_same(const IrInstr *a, const IrInstr *b)
{
    if (a->op != b->op || a->type != b->type || a->fields != b->fields) {
        return false;
    }
    for (uint32_t i = 0; i < a->operand_count; i++) {
        if (a->operands[i] != b->operands[i]) {
            return false;
        }
    }
    return a == b || ir_has(a, IR_PURE);
}

static IrInstr *look_up(const Simplifier *simplifier, const IrInstr *instr)
{
    for (uint32_t i = simplifier->buckets[bucket_of(simplifier, instr)]; i;) {
        const Entry *entry = &simplifier->entries.items[i - 1];
        if (computes_the_same(entry->instr, instr)) {
            return entry->value;
        }
        i = entry->older;
    }
    return NULL;
}

static void enter(Simplifier *simplifier, const IrInstr *instr, IrInstr *value)
{
    uint32_t bucket = bucket_of(simplifier, instr);
    Entry entry = {instr, value, bucket, simplifier->buckets[bucket]};
    ARRAY_PUSH(simplifier->arena, &simplifier->entries, entry);
    simplifier->buckets[bucket] = (uint32_t)simplifier->entries.count;
}

static void leave_scope(Simplifier *simplifier, size_t outer_count)
{
    while (simplifier->entries.count > outer_count) {
        const Entry *entry = &simplifier->entries.items[--simplifier->entries.count];
        simplifier->buckets[entry->bucket] = entry->older;
    }
}

static void assume(Simplifier *simplifier, const IrInstr *condition, bool holds)
{
    // The chains of && and || lean toward their first operand.
    for (int link = 0; link < MOST_LINKS && !ir_is_constant(condition); link++) {
        IrInstr *truth = make_constant(simplifier, IR_BOOL, holds);
        enter(simplifier, condition, truth);
        if (condition->op != (holds ? IR_AND : IR_OR)) {
            return;
        }
        enter(simplifier, condition->operands[1], truth);
        condition = condition->operands[0];
    }
}

static IrInstr *fold(Simplifier *simplifier, const IrInstr *instr)
{
    uint64_t operands[IR_MOST_PURE_OPERANDS] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        if (!ir_is_constant(instr->operands[i])) {
            return NULL;
        }
        operands[i] = instr->operands[i]->bits;
    }
    uint64_t bits = 0;
    if (instr->operand_count == 0 ||
        !ir_evaluate(instr->op, instr->type, instr->operands[0]->type, operands, &bits)) {
        return NULL;
    }
    return make_constant(simplifier, instr->type, bits);
}

static IrInstr *rewrite(Simplifier *simplifier, IrInstr *instr)
{
    if (simplifier->rewrites_left == 0) {
        return NULL;
    }
    simplifier->rewrites_left--;
    switch (ir_ops[instr->op].rule) {
    case IR_RULE_INTEGER:
    case IR_RULE_BITWISE:
        return simplify_integer(simplifier, instr);
    case IR_RULE_INTEGER_TEST:
        return simplify_comparison(simplifier, instr);
    case IR_RULE_FLOAT:
    case IR_RULE_FLOAT_TEST:
        return simplify_float(simplifier, instr);
    case IR_RULE_CONVERSION:
        return simplify_conversion(simplifier, instr);
    case IR_RULE_SELECT:
        return simplify_select(simplifier, instr);
    case IR_RULE_OFFSET:
        return simplify_offset(simplifier, instr);
    default:
        return NULL;
    }
}

static void order_operands(IrInstr *instr)
{
    IrInstr **operands = instr->operands;
    bool commutes = ir_has(instr, IR_COMMUTES) || instr->op == IR_FMA || instr->op == IR_FMAD;
    if (commutes && ir_is_constant(operands[0]) && !ir_is_constant(operands[1])) {
        IrInstr *constant = operands[0];
        operands[0] = operands[1];
        operands[1] = constant;
    }
}

static IrInstr *look_up_commuted(const Simplifier *simplifier, const IrInstr *instr)
{
    if (!ir_has(instr, IR_COMMUTES) || ir_is_constant(instr->operands[1])) {
        return NULL;
    }
    IrInstr commuted = *instr;
    commuted.operands = (IrInstr *[]){instr->operands[1], instr->operands[0]};
    return look_up(simplifier, &commuted);
}

// Returns the value to use for a pure instruction, which is removed unless that is itself.
static IrInstr *settle(Simplifier *simplifier, IrInstr *instr)
{
    order_operands(instr);
    IrInstr *value = fold(simplifier, instr);
    value = value ? value : look_up(simplifier, instr);
    value = value ? value : look_up_commuted(simplifier, instr);
    if (!value) {
        IrInstr *outer_cursor = simplifier->builder.before;
        simplifier->builder.before = instr;
        value = rewrite(simplifier, instr);
        simplifier->builder.before = outer_cursor;
        value = value ? value : instr;
        enter(simplifier, instr, value); // so a rule that climbs a chain climbs each link once
    }
    if (value != instr) {
        ir_replace(instr, value);
    }
    return value;
}

IrInstr *make_constant(Simplifier *simplifier, IrType type, uint64_t bits)
{
    return ir_constant(simplifier->builder.function, type, bits);
}

IrInstr *make_unary(Simplifier *simplifier, IrOp op, IrType type, IrInstr *a)
{
    return settle(simplifier, ir_convert(&simplifier->builder, op, type, a));
}

IrInstr *make_binary(Simplifier *simplifier, IrOp op, IrInstr *a, IrInstr *b)
{
    return settle(simplifier, ir_binary(&simplifier->builder, op, a, b));
}

IrInstr *make_binary_constant(Simplifier *simplifier, IrOp op, IrInstr *a, uint64_t b)
{
    return make_binary(simplifier, op, a, make_constant(simplifier, a->type, b));
}

IrInstr *make_select(Simplifier *simplifier, IrInstr *condition, IrInstr *a, IrInstr *b)
{
    return settle(simplifier, ir_ternary(&simplifier->builder, IR_SELECT, condition, a, b));
}

IrInstr *make_not(Simplifier *simplifier, IrInstr *a)
{
    return make_binary_constant(simplifier, IR_XOR, a, UINT64_MAX);
}

IrInstr *make_resize(Simplifier *simplifier, IrType type, IrInstr *a, bool is_signed)
{
    return a->type == type
               ? a
               : settle(simplifier, ir_resize(&simplifier->builder, type, a, is_signed));
}

Range known_range(Simplifier *simplifier, const IrInstr *value)
{
    return range_of(simplifier->ranges, value);
}

static void update_operands(Simplifier *simplifier, IrInstr *instr)
{
    ir_resolve_operands(instr);
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        IrInstr *operand = instr->operands[i];
        bool may_be_known = operand->type == IR_BOOL && !ir_is_constant(operand);
        IrInstr *truth = may_be_known ? look_up(simplifier, operand) : NULL;
        if (truth && ir_is_constant(truth)) {
            instr->operands[i] = truth;
            simplifier->progress = true;
        }
    }
}

static void simplify_block(Simplifier *simplifier, IrBlock *block);

static void simplify_arm(Simplifier *simplifier, IrInstr *branch, int arm)
{
    size_t outer_count = simplifier->entries.count;
    assume(simplifier, branch->operands[0], arm == IR_THEN);
    simplify_block(simplifier, &branch->blocks[arm]);
    leave_scope(simplifier, outer_count);
}

// Returns false if the instruction has left its block.
static bool simplify_control(Simplifier *simplifier, IrInstr *control)
{
    IrFunction *function = simplifier->builder.function;
    bool is_if = control->op == IR_IF;
    simplifier->progress |= is_if ? simplify_if(control) : simplify_loop(function, control);
    if (!control->parent) {
        return false;
    }
    if (is_if) {
        simplify_arm(simplifier, control, IR_THEN);
        simplify_arm(simplifier, control, IR_ELSE);
    } else {
        simplify_block(simplifier, &control->blocks[IR_BODY]);
    }
    simplifier->progress |= simplify_results(function, control);
    return true;
}

static void simplify_instr(Simplifier *simplifier, IrInstr *instr)
{
    simplifier->builder = ir_builder_before(simplifier->builder.function, instr);
    simplifier->rewrites_left = REWRITES_PER_INSTR;
    if (ir_has(instr, IR_PURE)) {
        simplifier->progress |= settle(simplifier, instr) != instr;
    } else if (instr->op == IR_EXIT) {
        assume(simplifier, instr->operands[0], false);
    } else if (instr->op == IR_LOAD) {
        IrInstr *value = simplify_load(simplifier, instr);
        if (value) {
            ir_replace(instr, value);
            simplifier->progress = true;
        }
    }
}

static void simplify_block(Simplifier *simplifier, IrBlock *block)
{
    size_t outer_count = simplifier->entries.count;
    IrInstr *instr = block->first;
    while (instr) {
        IrInstr *previous = instr->previous;
        IrInstr *next = instr->next;
        update_operands(simplifier, instr);
        if (!instr->blocks) {
            simplify_instr(simplifier, instr);
            instr = next;
        } else if (simplify_control(simplifier, instr)) {
            instr = instr->next;
        } else { // what it held now stands in its place
            instr = previous ? previous->next : block->first;
        }
    }
    leave_scope(simplifier, outer_count);
}

// A rule may make values only to compare them. Left behind, they would be dead code, whose removal
// counts as progress, and the pipeline would never get past its first step.
static void remove_new_instrs(IrFunction *function, uint32_t first_new_id)
{
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->id >= first_new_id) {
            ir_remove(instr);
        }
    }
}

bool pass_simplify(IrFunction *function, const LaunchFacts *launch)
{
    ir_renumber(function);
    Simplifier simplifier = {.arena = arena_create_scratch(function->arena)};
    simplifier.builder.function = function;
    simplifier.ranges = range_analysis_create(simplifier.arena, launch->local_size);
    uint32_t bucket_count = 2U << floor_log2(function->id_count + 16);
    simplifier.buckets = ARENA_ARRAY(simplifier.arena, uint32_t, bucket_count);
    simplifier.bucket_mask = bucket_count - 1;
    uint32_t first_new_id = function->id_count;
    simplify_block(&simplifier, &function->body);
    ir_resolve_all(function);
    if (!simplifier.progress && function->id_count > first_new_id) {
        remove_new_instrs(function, first_new_id);
    }
    arena_destroy(simplifier.arena);
    return simplifier.progress;
}
