// The verifier must refuse each way of spoiling a right allocation.
#include <string.h>

#include "disassembly.h"
#include "random_function.h"
#include "run_code.h"

enum {
    SEED_LIMIT = 250,
    TRIALS = 5, // of each fault on each machine
};

// Each gives false if it does not apply to this instruction.

static bool read_another_register(VirInstr *instr)
{
    if (instr->op < VIR_OP_COUNT || instr->operand_count == 0 ||
        !is_register(instr->operand_locations[0])) {
        return false;
    }
    instr->operand_locations[0] ^= 1;
    return true;
}

static bool is_read_next(const VirInstr *instr)
{
    const VirInstr *next = instr->next;
    return is_register(instr->location) && next && next->op >= VIR_OP_COUNT &&
           next->operand_count > 0 && next->operand_locations[0] == instr->location;
}

static bool write_another_register(VirInstr *instr)
{
    if (instr->op < VIR_OP_COUNT || !is_read_next(instr)) {
        return false;
    }
    instr->location ^= 1;
    return true;
}

static bool is_reload(const VirInstr *instr)
{
    return instr->op == VIR_MOVE && instr->operand_locations[0] >= FIRST_SLOT &&
           is_read_next(instr);
}

static bool drop_reload(VirInstr *instr)
{
    if (!is_reload(instr)) {
        return false;
    }
    vir_remove(instr);
    return true;
}

static bool reload_another_slot(VirInstr *instr)
{
    if (!is_reload(instr)) {
        return false;
    }
    instr->operand_locations[0] = FIRST_SLOT; // where the function's own array lies
    return true;
}

static bool reload_too_little(VirInstr *instr)
{
    if (!is_reload(instr) || moved_size(instr) <= 8) {
        return false;
    }
    instr->type = IR_I64;
    instr->lanes = 1;
    return true;
}

static bool drop_store(VirInstr *instr)
{
    if (instr->op != VIR_MOVE || is_register(instr->location) ||
        instr->previous != instr->operands[0]) {
        return false;
    }
    vir_remove(instr);
    return true;
}

static bool drop_move_to_phi(VirInstr *instr)
{
    if (instr->op != VIR_MOVE || instr->next->op != VIR_JUMP) {
        return false;
    }
    for (VirInstr *phi = instr->block->successors[0]->first; phi->op == VIR_PHI; phi = phi->next) {
        if (phi->location == instr->location) {
            vir_remove(instr);
            return true;
        }
    }
    return false;
}

static const struct {
    const char *name;
    bool (*spoil)(VirInstr *instr);
} faults[] = {
    {"an operand in another register", read_another_register},
    {"a result in another register", write_another_register},
    {"a missing reload", drop_reload},
    {"a reload from another slot", reload_another_slot},
    {"a reload of too few bytes", reload_too_little},
    {"a missing store", drop_store},
    {"a missing move on an edge", drop_move_to_phi},
};

static struct {
    const InstructionSet *set;
    uint64_t seed;
    size_t fault;
    bool is_spoiled;
} trial;

static void spoil_once(VirFunction *function)
{
    for (VirInstr *instr = vir_walk(function, NULL); instr && !trial.is_spoiled;
         instr = vir_walk(function, instr)) {
        trial.is_spoiled = faults[trial.fault].spoil(instr);
    }
}

static void compile(Arena *arena, void *unused)
{
    (void)unused;
    generate_code(random_function(arena, trial.seed, &trial.set->vectors), trial.set->machine);
}

static void test_fault(Arena *arena)
{
    const char *name = faults[trial.fault].name;
    unsigned count = 0;
    for (trial.seed = 0; count < TRIALS && trial.seed < SEED_LIMIT; trial.seed++) {
        Arena *own = arena_create();
        trial.is_spoiled = false;
        bool is_refused = arena_guard(own, compile, NULL) != ARENA_OK &&
                          strstr(arena_failure_reason(own), "after allocating registers");
        arena_destroy(own);
        if (is_refused != trial.is_spoiled) {
            arena_fail(arena, "%s, seed %u: the verifier is wrong about %s", trial.set->name,
                       (unsigned)trial.seed, name);
        }
        count += is_refused;
    }
    if (count == 0) {
        arena_fail(arena, "%s: no function could be given %s", trial.set->name, name);
    }
}

static void test_all(Arena *arena, void *unused)
{
    (void)unused;
    before_verifying = spoil_once;
    for (trial.set = instruction_sets; trial.set < instruction_sets + SET_COUNT; trial.set++) {
        for (trial.fault = 0; trial.set->machine && trial.fault < COUNT_OF(faults); trial.fault++) {
            test_fault(arena);
        }
    }
}

int main(void)
{
    return run_guarded(test_all);
}
