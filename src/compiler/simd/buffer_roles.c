#include "compiler/simd/buffer_roles.h"

typedef struct Uses {
    Map read; // these two by a buffer's argument offset
    Map written;
    bool has_unknown_buffer;
    bool has_fence;
    bool has_atomic;            // that others can see
    bool *has_atomic_by_region; // the same
} Uses;

static const IrInstr *origin_of(const Plan *plan, const IrInstr *access)
{
    return plan->origins[access->operands[0]->id];
}

static void add_buffer(const Plan *plan, Map *buffers, IrInstr *access)
{
    const uint32_t *key = &origin_of(plan, access)->argument_offset;
    map_put(plan->arena, buffers, key, sizeof *key, access);
}

static bool has_buffer(const Plan *plan, const Map *buffers, const IrInstr *access)
{
    const uint32_t *key = &origin_of(plan, access)->argument_offset;
    return map_get(buffers, key, sizeof *key) != NULL;
}

static void note_access(const Plan *plan, Uses *uses, IrInstr *access)
{
    if (access->op == IR_ATOMIC) {
        uses->has_atomic = true;
        uses->has_atomic_by_region[plan->values[access->id].region->number] = true;
    }
    const IrInstr *origin = origin_of(plan, access);
    if (!origin || origin->op != IR_ARGUMENT) {
        uses->has_unknown_buffer = true;
        return;
    }
    if (ir_has(access, IR_READS)) {
        add_buffer(plan, &uses->read, access);
    }
    if (ir_has(access, IR_WRITES) || access->is_volatile) {
        add_buffer(plan, &uses->written, access);
    }
}

// After a fence or an atomic, the host may write. A load can move only within its region, unless it
// is uniform, since any other value leaves that through a spill slot.
static bool may_be_handed_over(const Plan *plan, const Uses *uses, const IrInstr *load)
{
    const ValuePlan *facts = &plan->values[load->id];
    return uses->has_fence || uses->has_atomic_by_region[facts->region->number] ||
           (uses->has_atomic && facts->is_uniform);
}

// The buffer of a `constant` argument may also be that of a `global` one.
static bool is_always_constant(const Plan *plan, const IrInstr *load)
{
    const IrInstr *origin = origin_of(plan, load);
    return plan->launch->distinct_buffers || (origin && origin->op == IR_ADDRESS);
}

void find_buffer_roles(const Plan *plan)
{
    const IrBlock *body = &plan->function->body;
    Uses uses = {.has_atomic_by_region = ARENA_ARRAY(plan->arena, bool, plan->regions.count)};
    for (IrInstr *instr = body->first; instr; instr = ir_walk(instr)) {
        uses.has_fence |= instr->op == IR_FENCE;
        if (ir_is_access(instr) && (instr->space == IR_GLOBAL || instr->space == IR_GENERIC)) {
            note_access(plan, &uses, instr);
        }
    }
    bool knows_buffers = plan->launch->distinct_buffers && !uses.has_unknown_buffer;
    for (const IrInstr *instr = body->first; instr; instr = ir_walk(instr)) {
        ValuePlan *facts = &plan->values[instr->id];
        if (ir_is_access(instr) && instr->space == IR_CONSTANT_SPACE) {
            facts->is_from_input = is_always_constant(plan, instr);
        } else if (ir_is_access(instr) && instr->space == IR_GLOBAL && knows_buffers) {
            facts->is_to_output = !has_buffer(plan, &uses.read, instr);
            facts->is_from_input =
                !has_buffer(plan, &uses.written, instr) && !may_be_handed_over(plan, &uses, instr);
        }
    }
}
