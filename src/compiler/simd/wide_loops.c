// A loop qualifies if its phis are counters or integer reductions, its one exit tests a counter
// before anything else happens, and no iteration touches what another stores. Sums of floats do not
// qualify, since another order would give other bits.
#include "compiler/simd/wide_loops.h"

#include "compiler/analysis/origin.h"
#include "compiler/simd/tiling.h"

enum {
    ACCESS_LIMIT = 64,
    PHI_LIMIT = 16,
    CHAIN_LIMIT = 16, // of the ops between a reduction's phi and its next value
};

#define REQUIRED_GAIN 1.3
#define REQUIRED_GAIN_OF_COLUMNS 1.15 // more columns leave more iterations over

static unsigned count_uses(const IrInstr *loop, const IrInstr *value, bool counts_results)
{
    unsigned count = 0;
    const IrInstr *end = ir_walk_past(loop);
    for (const IrInstr *instr = loop; instr != end; instr = ir_walk(instr)) {
        bool is_result = instr->parent == &loop->blocks[IR_RESULTS];
        for (uint32_t i = 0; (counts_results || !is_result) && i < instr->operand_count; i++) {
            count += instr->operands[i] == value;
        }
    }
    return count;
}

// Whether the value comes from the phi by this op alone, and nothing else sees a step on the way.
static bool accumulates(const IrInstr *value, const IrInstr *phi, unsigned *fuel)
{
    const IrInstr *loop = phi->parent->owner;
    if (value == phi) {
        return count_uses(loop, phi, false) == 1;
    }
    if (value->op != reduction_of(phi) || value->parent != &loop->blocks[IR_BODY] || *fuel == 0) {
        return false;
    }
    --*fuel;
    return (accumulates(value->operands[0], phi, fuel) ||
            accumulates(value->operands[1], phi, fuel)) &&
           count_uses(loop, value, true) == 1;
}

static bool is_reduction(const IrInstr *phi)
{
    IrOp op = reduction_of(phi);
    bool is_associative = op == IR_ADD || op == IR_AND || op == IR_OR || op == IR_XOR ||
                          op == IR_SMIN || op == IR_SMAX || op == IR_UMIN || op == IR_UMAX;
    unsigned fuel = CHAIN_LIMIT;
    return is_associative && ir_type_is_integer(phi->type) &&
           accumulates(phi->operands[1], phi, &fuel);
}

static bool has_suitable_phis(const Plan *plan, const IrInstr *loop)
{
    unsigned count = 0;
    for (const IrInstr *phi = loop->blocks[IR_PHIS].first; phi; phi = phi->next) {
        if (++count > PHI_LIMIT || plan->values[phi->id].packs[PACK_OF_ITEM] ||
            (iteration_stride(phi) == 0 && !is_reduction(phi))) {
            return false;
        }
    }
    return true;
}

static bool has_one_early_exit(Lanes *lanes, const IrInstr *loop)
{
    unsigned exit_count = 0;
    for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
        if (instr->op == IR_EXIT) {
            exit_count++;
            if (form_of(lanes, instr->operands[0]).kind != SHAPE_UNIFORM) {
                return false;
            }
        } else if (exit_count == 0 && !ir_has(instr, IR_PURE) &&
                   (instr->op != IR_LOAD || form_of(lanes, instr).kind != SHAPE_UNIFORM)) {
            return false;
        }
    }
    return exit_count == 1;
}

// Dependences

static bool is_in_inner_loop(const IrInstr *instr, const IrInstr *loop)
{
    const IrInstr *owner = instr->parent->owner;
    while (owner->op != IR_LOOP) {
        owner = owner->parent->owner;
    }
    return owner != loop;
}

// Whether the store and the access can meet only within one iteration.
static bool stay_in_iteration(Lanes *lanes, const IrInstr *store, const IrInstr *access)
{
    const Plan *plan = lanes->plan;
    int64_t first = 0;
    int64_t second = 0;
    if (split_address(store->operands[0], &first) != split_address(access->operands[0], &second)) {
        return !may_alias(plan->origins, store, access, plan->launch->distinct_buffers);
    }
    int64_t first_end = first + ir_type_size(plan->function, ir_access_type(store));
    int64_t second_end = second + ir_type_size(plan->function, ir_access_type(access));
    return (uint64_t)(MAX(first_end, second_end) - MIN(first, second)) <=
           magnitude(form_of(lanes, store->operands[0]).stride);
}

static bool are_iterations_independent(Lanes *lanes, const IrInstr *loop)
{
    const IrInstr *accesses[ACCESS_LIMIT];
    size_t count = 0;
    const IrInstr *end = ir_walk_past(loop);
    for (const IrInstr *instr = loop; instr != end; instr = ir_walk(instr)) {
        bool is_plain = (instr->op == IR_LOAD || instr->op == IR_STORE) && !instr->is_volatile &&
                        instr->space != IR_PRIVATE;
        if (is_plain && count < ACCESS_LIMIT) {
            accesses[count++] = instr;
        } else if (ir_has(instr, IR_READS | IR_WRITES | IR_MEETS)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; accesses[i]->op == IR_STORE && k < count; k++) {
            if (is_in_inner_loop(accesses[i], loop) ||
                !stay_in_iteration(lanes, accesses[i], accesses[k])) {
                return false;
            }
        }
    }
    return true;
}

// Choosing

static double cycles_with(const Region *region, const IrInstr *loop, Tile tile, Lanes *lanes,
                          Lanes *likely)
{
    analyze_iterations(likely, region, loop, tile, SPECULATE_EVERYTHING, NULL);
    analyze_iterations(lanes, region, loop, tile, SPECULATE_SAFELY, likely);
    if (!has_one_early_exit(lanes, loop) || !are_iterations_independent(lanes, loop)) {
        return 0;
    }
    return estimate_tile(lanes, likely).cycles;
}

static WideLoop choose_width(const Region *region, const IrInstr *loop, Lanes *lanes, Lanes *likely)
{
    const VectorTarget *target = lanes->plan->target;
    Tile tile = {0, target->vector_bytes / 4, 1, 1};
    double cycles = cycles_with(region, loop, tile, lanes, likely);
    if (cycles == 0) {
        return (WideLoop){0};
    }
    analyze_iterations(lanes, region, loop, (Tile){0, 1, 1, 1}, SPECULATE_NOTHING, NULL);
    double scalar_cycles = estimate_tile(lanes, likely).cycles;
    tile.columns = 2;
    double wider_cycles = cycles_with(region, loop, tile, lanes, likely);
    bool is_wider = wider_cycles > 0 && wider_cycles * REQUIRED_GAIN_OF_COLUMNS < cycles;
    double gain = scalar_cycles / (is_wider ? wider_cycles : cycles);
    bool is_worth_it = gain > REQUIRED_GAIN || target->random_seed != 0;
    return is_worth_it ? (WideLoop){1 + is_wider, gain} : (WideLoop){0};
}

void find_wide_loops(const Region *region, Lanes *lanes, Lanes *likely)
{
    const Plan *plan = lanes->plan;
    for (size_t i = 0; i < region->instrs.count; i++) {
        const IrInstr *end = ir_walk_past(region->instrs.items[i]);
        for (const IrInstr *instr = region->instrs.items[i]; instr != end; instr = ir_walk(instr)) {
            if (instr->op == IR_LOOP && has_suitable_phis(plan, instr)) {
                plan->values[instr->id].wide_loop = choose_width(region, instr, lanes, likely);
            }
        }
    }
}
