// Finds a loop's number of iterations by running the part of it that is constant, so any counter
// will do: `i += 2`, `k >>= 1`, `d *= 2`. A loop that indexes private memory may grow more than
// others, since unrolling it moves an array into registers.
#include "compiler/ir/clone.h"
#include "compiler/ir/evaluate.h"
#include "compiler/passes/passes.h"

enum {
    PLAIN_BUDGET = 320, // instructions
    PRIVATE_ARRAY_BUDGET = 4000,
    REQUESTED_BUDGET = 12000,
    FUNCTION_BUDGET = 200000,
    BARRIER_SIZE = 16, // on a CPU, each is a loop over the group
    MOST_ITERATIONS = 256,
};

typedef struct Known {
    uint64_t bits;
    bool is_known;
} Known;

typedef struct Unroller {
    Arena *arena;
    IrFunction *function;
    Known *known; // by id
    IrCloner cloner;
    size_t growth;
    size_t plain_budget;
} Unroller;

typedef struct Trip {
    uint32_t iterations; // whole ones, before the iteration that leaves
    const IrInstr *exit;
    uint32_t exit_index;
} Trip;

static Known known_value(const Unroller *unroller, const IrInstr *value)
{
    return ir_is_constant(value) ? (Known){value->bits, true} : unroller->known[value->id];
}

static Known evaluate(const Unroller *unroller, const IrInstr *instr)
{
    Known result = {0};
    uint64_t operands[IR_MOST_PURE_OPERANDS] = {0};
    if (!ir_has(instr, IR_PURE) || instr->operand_count == 0) {
        return result;
    }
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        Known operand = known_value(unroller, instr->operands[i]);
        if (!operand.is_known) {
            return result;
        }
        operands[i] = operand.bits;
    }
    result.is_known =
        ir_evaluate(instr->op, instr->type, instr->operands[0]->type, operands, &result.bits);
    return result;
}

static size_t budget_for(const Unroller *unroller, const IrInstr *loop)
{
    if (loop->unroll_count) {
        return loop->unroll_count == IR_NEVER_UNROLL ? 0 : REQUESTED_BUDGET;
    }
    const IrBlock *body = &loop->blocks[IR_BODY];
    const IrInstr *end = ir_walk_end(body);
    for (const IrInstr *instr = body->first; instr != end; instr = ir_walk(instr)) {
        if (ir_is_access(instr) && instr->space == IR_PRIVATE) {
            return PRIVATE_ARRAY_BUDGET;
        }
    }
    return unroller->plain_budget;
}

static void set_phis(Unroller *unroller, const IrBlock *phis, uint32_t operand, Known *spare)
{
    size_t count = 0;
    for (const IrInstr *value = phis->first; value; value = value->next) {
        spare[count++] = known_value(unroller, value->operands[operand]);
    }
    count = 0;
    for (const IrInstr *value = phis->first; value; value = value->next) {
        unroller->known[value->id] = spare[count++];
    }
}

// False if some exit is not constant, or the unrolled loop would be too large.
static bool find_trip(Unroller *unroller, const IrInstr *loop, Trip *trip)
{
    const IrBlock *phis = &loop->blocks[IR_PHIS];
    Known *spare = ARENA_ARRAY(unroller->arena, Known, ir_count_instrs(phis));
    size_t budget = budget_for(unroller, loop);
    size_t size = 0;
    for (trip->iterations = 0; trip->iterations <= MOST_ITERATIONS; trip->iterations++) {
        set_phis(unroller, phis, trip->iterations ? 1 : 0, spare);
        trip->exit_index = 0;
        for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
            if (instr->op == IR_EXIT) {
                Known leaves = known_value(unroller, instr->operands[0]);
                if (!leaves.is_known || leaves.bits) {
                    trip->exit = instr;
                    unroller->growth += leaves.is_known ? size : 0;
                    return leaves.is_known;
                }
                trip->exit_index++;
                continue;
            }
            if (trip->iterations > 0 &&
                size > budget) { // one iteration is never larger than the loop
                return false;
            }
            unroller->known[instr->id] = evaluate(unroller, instr);
            size += instr->op == IR_BARRIER ? BARRIER_SIZE : !unroller->known[instr->id].is_known;
            for (int i = 0; instr->blocks && i < IR_BLOCK_COUNT; i++) {
                size += ir_count_instrs(&instr->blocks[i]);
            }
        }
    }
    return false;
}

static void unroll(Unroller *unroller, IrInstr *loop, const Trip *trip)
{
    IrCloner *cloner = &unroller->cloner;
    IrBuilder builder = ir_builder_before(unroller->function, loop);
    const IrBlock *phis = &loop->blocks[IR_PHIS];
    IrInstr **spare = ARENA_ARRAY(unroller->arena, IrInstr *, ir_count_instrs(phis));
    for (uint32_t iteration = 0; iteration <= trip->iterations; iteration++) {
        size_t count = 0;
        for (const IrInstr *value = phis->first; value; value = value->next) {
            spare[count++] = ir_cloned(cloner, value->operands[iteration ? 1 : 0]);
        }
        count = 0;
        for (const IrInstr *value = phis->first; value; value = value->next) {
            cloner->values[value->id] = spare[count++];
        }
        const IrInstr *end = iteration == trip->iterations ? trip->exit : NULL;
        for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr != end;
             instr = instr->next) {
            if (instr->op != IR_EXIT) {
                ir_clone_instr(cloner, &builder, instr);
            }
        }
    }
    while (loop->blocks[IR_RESULTS].first) {
        IrInstr *result = loop->blocks[IR_RESULTS].first;
        ir_replace(result, ir_cloned(cloner, result->operands[trip->exit_index]));
    }
    ir_remove(loop);
}

// A loop whose inner loop was unrolled waits for the next run, when its size has settled.
static bool unroll_block(Unroller *unroller, IrBlock *block)
{
    bool progress = false;
    IrInstr *next = NULL;
    for (IrInstr *instr = block->first; instr; instr = next) {
        next = instr->next;
        bool inner_progress = false;
        for (int i = 0; instr->blocks && i < IR_RESULTS; i++) {
            inner_progress |= unroll_block(unroller, &instr->blocks[i]);
        }
        progress |= inner_progress;
        Trip trip = {0};
        if (instr->op == IR_LOOP && !inner_progress && unroller->growth < FUNCTION_BUDGET &&
            find_trip(unroller, instr, &trip)) {
            unroll(unroller, instr, &trip);
            progress = true;
        }
    }
    return progress;
}

bool pass_unroll_loops(IrFunction *function, const PipelineOptions *options)
{
    ir_renumber(function);
    Unroller unroller = {.arena = arena_create_scratch(function->arena), .function = function};
    unroller.known = ARENA_ARRAY(unroller.arena, Known, function->id_count);
    unroller.cloner = ir_cloner(unroller.arena, function, function);
    unroller.growth = function->id_count;
    unroller.plain_budget = options->is_draft ? 0 : PLAIN_BUDGET;
    bool progress = unroll_block(&unroller, &function->body);
    ir_resolve_all(function);
    arena_destroy(unroller.arena);
    return progress;
}
