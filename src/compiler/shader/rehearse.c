// A dry run needs no code of its own if the shader can simply run on scratch memory. This follows
// each invocation of one group, knowing only its ids and arguments, to prove that it then stays
// within that memory, meets the others at each barrier, ends, and changes something.
#include "compiler/ir/evaluate.h"
#include "compiler/shader/finishing.h"
#include "support/hash.h"

enum {
    LARGEST_REHEARSED_SHADER = 400, // instructions; beside more, a test of a flag hardly counts
    STEP_LIMIT = 1 << 17,
    // It has all the low zeros that a variant may count on.
    REHEARSED_ARGUMENT = 16,
};

typedef struct Known {
    bool is_known;
    uint64_t bits; // of a pointer, its offset in its array
} Known;

typedef struct Rehearsal {
    const uint32_t *block;
    Known *values;      // by id
    Known *next_values; // of the phis
    uint32_t local_id[3];
    uint32_t loaded_bindings;
    uint64_t barriers; // a hash of those that the invocation has passed
    unsigned steps_left;
    unsigned doubts; // `if`s around the present instruction whose conditions are not known
    bool has_failed;
    bool has_marked;
} Rehearsal;

static Known known_of(const Rehearsal *rehearsal, const IrInstr *value)
{
    return ir_is_constant(value) ? (Known){true, value->bits} : rehearsal->values[value->id];
}

// Floats stay unknown, since a GPU may round them in its own way.
static Known compute(const Rehearsal *rehearsal, const IrInstr *instr)
{
    if (!ir_has(instr, IR_PURE) || instr->operand_count == 0 || ir_type_is_float(instr->type)) {
        return (Known){0};
    }
    uint64_t operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        Known operand = known_of(rehearsal, instr->operands[i]);
        if (i == COUNT_OF(operands) || !operand.is_known ||
            ir_type_is_float(instr->operands[i]->type)) {
            return (Known){0};
        }
        operands[i] = operand.bits;
    }
    if (instr->op == IR_OFFSET) {
        return (Known){true, (uint32_t)(operands[0] + operands[1])};
    }
    Known result = {0};
    result.is_known =
        ir_evaluate(instr->op, instr->type, instr->operands[0]->type, operands, &result.bits);
    return result;
}

static Known value_of(const Rehearsal *rehearsal, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_ARGUMENT:
        if (instr->type == IR_I32) {
            return (Known){true, rehearsal->block[instr->argument_offset / sizeof(uint32_t)]};
        }
        return (Known){instr->type == IR_POINTER, 0};
    case IR_ADDRESS:
    case IR_GROUP_ID:
        return (Known){true, 0};
    case IR_GROUP_COUNT:
        return (Known){true, 1};
    case IR_LOCAL_ID:
    case IR_GLOBAL_ID:
        return (Known){true, rehearsal->local_id[instr->dimension]};
    default:
        return compute(rehearsal, instr);
    }
}

// Only a binding that is never loaded cannot be given back what it held.
static void rehearse_access(Rehearsal *rehearsal, const IrInstr *access)
{
    const IrInstr *object = object_of_access(access);
    uint32_t size = object->op == IR_ADDRESS ? object->variable->size : DRY_RUN_BINDING_SIZE;
    Known offset = known_of(rehearsal, access->operands[0]);
    rehearsal->has_failed |= is_by_address(access) || !offset.is_known ||
                             offset.bits + element_size_of_access(access) > size;
    rehearsal->has_marked |=
        rehearsal->doubts == 0 && is_final_store(access, rehearsal->loaded_bindings);
}

static void set_results(Rehearsal *rehearsal, const IrInstr *control, bool is_known, unsigned way)
{
    for (const IrInstr *result = control->blocks[IR_RESULTS].first; result; result = result->next) {
        rehearsal->values[result->id] =
            is_known ? known_of(rehearsal, result->operands[way]) : (Known){0};
    }
}

static bool rehearse_block(Rehearsal *rehearsal, const IrBlock *block);

static void rehearse_if(Rehearsal *rehearsal, const IrInstr *branch)
{
    Known condition = known_of(rehearsal, branch->operands[0]);
    unsigned way = condition.bits ? IR_THEN : IR_ELSE;
    rehearsal->doubts += !condition.is_known;
    rehearse_block(rehearsal, &branch->blocks[way]);
    if (!condition.is_known) {
        rehearse_block(rehearsal, &branch->blocks[!way]);
        rehearsal->doubts--;
    }
    set_results(rehearsal, branch, condition.is_known, way);
}

static void set_phis(Rehearsal *rehearsal, const IrInstr *loop, unsigned operand)
{
    for (const IrInstr *phi = loop->blocks[IR_PHIS].first; phi; phi = phi->next) {
        rehearsal->next_values[phi->id] = known_of(rehearsal, phi->operands[operand]);
    }
    for (const IrInstr *phi = loop->blocks[IR_PHIS].first; phi; phi = phi->next) {
        rehearsal->values[phi->id] = rehearsal->next_values[phi->id];
    }
}

static bool take_step(Rehearsal *rehearsal)
{
    rehearsal->has_failed |= rehearsal->steps_left == 0;
    rehearsal->steps_left--;
    return !rehearsal->has_failed;
}

static void rehearse_loop(Rehearsal *rehearsal, const IrInstr *loop)
{
    set_phis(rehearsal, loop, 0);
    while (take_step(rehearsal) && rehearse_block(rehearsal, &loop->blocks[IR_BODY])) {
        set_phis(rehearsal, loop, 1);
    }
}

// Returns whether it reached the block's end.
static bool rehearse_block(Rehearsal *rehearsal, const IrBlock *block)
{
    unsigned exit_count = 0;
    for (const IrInstr *instr = block->first; instr && take_step(rehearsal); instr = instr->next) {
        rehearsal->values[instr->id] = value_of(rehearsal, instr);
        if (instr->op == IR_IF) {
            rehearse_if(rehearsal, instr);
        } else if (instr->op == IR_LOOP) {
            rehearse_loop(rehearsal, instr);
        } else if (instr->op == IR_EXIT) {
            Known leaves = known_of(rehearsal, instr->operands[0]);
            rehearsal->has_failed |= !leaves.is_known;
            if (leaves.bits) {
                set_results(rehearsal, block->owner, true, exit_count);
                return false;
            }
            exit_count++;
        } else if (ir_is_access(instr)) {
            rehearse_access(rehearsal, instr);
        } else if (instr->op == IR_BARRIER) {
            rehearsal->has_failed |= rehearsal->doubts > 0;
            rehearsal->barriers =
                hash_bytes((uint64_t[]){rehearsal->barriers, instr->id}, 2 * sizeof(uint64_t));
        } else if (instr->op != IR_FENCE) {
            rehearsal->has_failed |= ir_has(instr, IR_READS | IR_WRITES | IR_MEETS);
        }
    }
    return true;
}

static bool is_safe_and_seen(const IrFunction *function, const ShaderContext *context,
                             const uint32_t *block)
{
    Arena *scratch = arena_create_scratch(function->arena);
    Rehearsal rehearsal = {.block = block,
                           .values = ARENA_ARRAY(scratch, Known, function->id_count),
                           .next_values = ARENA_ARRAY(scratch, Known, function->id_count),
                           .loaded_bindings = find_loaded_bindings(function),
                           .steps_left = STEP_LIMIT,
                           .has_marked = context->target->proves_completion};
    const uint32_t *size = context->launch->local_size;
    for (uint32_t i = 0; i < size[0] * size[1] * size[2] && !rehearsal.has_failed; i++) {
        rehearsal.local_id[0] = i % size[0];
        rehearsal.local_id[1] = i / size[0] % size[1];
        rehearsal.local_id[2] = i / size[0] / size[1];
        uint64_t barriers_of_last = rehearsal.barriers;
        rehearsal.barriers = 0;
        rehearse_block(&rehearsal, &function->body);
        rehearsal.has_failed |= i > 0 && rehearsal.barriers != barriers_of_last;
    }
    arena_destroy(scratch);
    return rehearsal.has_marked && !rehearsal.has_failed;
}

DryRun plan_dry_run(const IrFunction *function, const ShaderContext *context,
                    const IrKernel *kernel)
{
    size_t size = buffer_address_offset(kernel, kernel->arguments.count);
    uint32_t *block = (uint32_t *)ARENA_ARRAY(function->arena, uint64_t, size / sizeof(uint64_t));
    for (size_t i = 0; i < launch_words_offset(kernel) / sizeof *block; i++) {
        block[i] = REHEARSED_ARGUMENT;
    }
    LaunchWords *words = (LaunchWords *)((uint8_t *)block + launch_words_offset(kernel));
    bool is_small = ir_count_instrs(&function->body) <= LARGEST_REHEARSED_SHADER;
    // An empty range suits any shader whose groups may overhang, if the group then counts itself.
    for (uint64_t items = 0; items <= is_small; items++) {
        *words = (LaunchWords){.global_size = {items, items, items}, .group_count = {1, 1, 1}};
        bool may_be_seen = items > 0 || context->target->proves_completion;
        if (may_be_seen && is_safe_and_seen(function, context, block)) {
            return (DryRun){(const uint8_t *)block, false};
        }
    }
    words->is_dry_run = true;
    return (DryRun){(const uint8_t *)block, true};
}
