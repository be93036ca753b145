// Moves work out of loops, in two steps.
//
// A pure instruction goes before the outermost loop that changes none of its operands.
//
// Memory at an address that does not change is read once before the loop; if the loop also writes
// it, as in `c[i] += a[k] * b[k]`, the value becomes a phi, stored once after. The loop may run no
// iteration, and the address may then be invalid, so both accesses are guarded by its first test.
#include "compiler/analysis/origin.h"
#include "compiler/ir/clone.h"
#include "compiler/passes/passes.h"

enum {
    MOST_ACCESSES = 128, // in a loop whose memory is examined, which takes quadratic time
};

typedef struct Hoister {
    Arena *arena;
    IrFunction *function;
    bool distinct_buffers;
    uint32_t *depths;  // by id: how many loops are around a value
    IrInstrList loops; // around the walk, outermost first
    IrInstrList all_loops;
    IrInstr **origins;
    bool progress;
} Hoister;

// Costly work is not moved out of the `fixed_depth` outer loops, within which it is conditional.
static void hoist_pure(Hoister *hoister, IrBlock *block, uint32_t fixed_depth)
{
    uint32_t depth = (uint32_t)hoister->loops.count;
    IrInstr *next = NULL;
    for (IrInstr *instr = block->first; instr; instr = next) {
        next = instr->next;
        hoister->depths[instr->id] = depth;
        if (instr->op == IR_LOOP) {
            ARRAY_PUSH(hoister->arena, &hoister->loops, instr);
            hoist_pure(hoister, &instr->blocks[IR_PHIS], fixed_depth);
            hoist_pure(hoister, &instr->blocks[IR_BODY], fixed_depth);
            hoister->loops.count--;
            ARRAY_PUSH(hoister->arena, &hoister->all_loops, instr);
        } else if (instr->op == IR_IF) {
            hoist_pure(hoister, &instr->blocks[IR_THEN], depth);
            hoist_pure(hoister, &instr->blocks[IR_ELSE], depth);
        }
        if (instr->blocks) {
            hoist_pure(hoister, &instr->blocks[IR_RESULTS], depth);
        }
        if (!ir_has(instr, IR_PURE)) {
            continue;
        }
        uint32_t needed = ir_has(instr, IR_COSTLY) ? fixed_depth : 0;
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            needed = MAX(needed, hoister->depths[instr->operands[i]->id]);
        }
        if (needed < depth) {
            IrInstr *loop = hoister->loops.items[needed];
            ir_move(loop->parent, loop, instr);
            hoister->depths[instr->id] = needed;
            hoister->progress = true;
        }
    }
}

typedef struct LoopMemory {
    IrInstr *loop;
    IrInstrList effects; // all that reads or writes
    IrInstr *first_exit;
    uint32_t exit_count;
    bool head_is_pure; // the body up to the first exit
} LoopMemory;

static LoopMemory survey(Hoister *hoister, IrInstr *loop)
{
    LoopMemory memory = {.loop = loop, .head_is_pure = true};
    const IrBlock *body = &loop->blocks[IR_BODY];
    const IrInstr *end = ir_walk_end(body);
    for (IrInstr *instr = body->first; instr != end; instr = ir_walk(instr)) {
        if (ir_has(instr, IR_READS | IR_WRITES)) {
            ARRAY_PUSH(hoister->arena, &memory.effects, instr);
        }
        if (instr->op == IR_EXIT && instr->parent == body && memory.exit_count++ == 0) {
            memory.first_exit = instr;
        }
        memory.head_is_pure &= memory.first_exit || ir_has(instr, IR_PURE);
    }
    return memory;
}

// Whether the loop passes its first exit at least once.
static IrInstr *build_entry_test(Hoister *hoister, const LoopMemory *memory)
{
    IrInstr *loop = memory->loop;
    Arena *scratch = arena_create_scratch(hoister->arena);
    IrCloner cloner = ir_cloner(scratch, hoister->function, hoister->function);
    IrBuilder builder = ir_builder_before(hoister->function, loop);
    for (IrInstr *value = loop->blocks[IR_PHIS].first; value; value = value->next) {
        cloner.values[value->id] = value->operands[0];
    }
    for (IrInstr *instr = loop->blocks[IR_BODY].first; instr->op != IR_EXIT; instr = instr->next) {
        ir_resolve_operands(instr);
        ir_clone_instr(&cloner, &builder, instr);
    }
    IrInstr *leaves = ir_cloned(&cloner, ir_resolve(memory->first_exit->operands[0]));
    arena_destroy(scratch);
    return ir_not(&builder, leaves);
}

static IrInstr *load_before_loop(Hoister *hoister, IrInstr *loop, const IrInstr *load,
                                 IrInstr *condition)
{
    IrBuilder builder = ir_builder_before(hoister->function, loop);
    builder.location = load->location;
    IrInstr *guard = ir_if(&builder, condition);
    IrBuilder inside = ir_builder_in(&builder, guard, IR_THEN);
    IrInstr *ways[] = {
        ir_load(&inside, load->type, load->space, load->operands[0], load->alignment),
        ir_constant(hoister->function, load->type, 0),
    };
    return ir_result(hoister->function, guard, load->type, 2, ways);
}

static void carry_instead(Hoister *hoister, IrInstr *loop, IrInstr *load, IrInstr *store,
                          IrInstr *enters)
{
    IrFunction *function = hoister->function;
    IrInstr *value = ir_phi(function, loop, load_before_loop(hoister, loop, load, enters));
    value->operands[1] = store->operands[1];
    IrInstr *last_value = ir_result(function, loop, value->type, 1, &value);

    IrBuilder after = {function, loop->parent, loop->next, store->location};
    IrInstr *guard = ir_if(&after, enters);
    ir_move(&guard->blocks[IR_THEN], NULL, store);
    store->operands[1] = last_value;
    ir_replace(load, value);
}

// Whether the loop changes the loaded memory through nothing but `*store`, which may be NULL: one
// store of the same bytes, later in the body, that no other access can observe.
static bool find_sole_store(const Hoister *hoister, const LoopMemory *memory, const IrInstr *load,
                            IrInstr **store)
{
    bool is_observed = false;
    for (size_t i = 0; i < memory->effects.count; i++) {
        IrInstr *other = memory->effects.items[i];
        if (other == load || !other->parent || !ir_is_inside(other, memory->loop)) {
            continue;
        }
        if (may_change(hoister->origins, other, load, hoister->distinct_buffers)) {
            bool is_twin = other->op == IR_STORE && other->operands[0] == load->operands[0] &&
                           other->operands[1]->type == load->type && !other->is_volatile;
            if (*store || !is_twin || other->parent != load->parent || other->id < load->id) {
                return false;
            }
            *store = other;
        } else if (ir_is_access(other)) {
            is_observed |= may_alias(hoister->origins, other, load, hoister->distinct_buffers);
        }
    }
    return !*store || !is_observed;
}

static void hoist_memory(Hoister *hoister, IrInstr *loop)
{
    LoopMemory memory = survey(hoister, loop);
    if (memory.effects.count > MOST_ACCESSES) {
        return;
    }
    IrInstr *enters = NULL;
    uint32_t exits_passed = 0;
    IrInstr *next = NULL;
    for (IrInstr *load = loop->blocks[IR_BODY].first; load && exits_passed < 2; load = next) {
        next = load->next;
        exits_passed += load->op == IR_EXIT;
        IrInstr *store = NULL;
        if (load->op != IR_LOAD || load->is_volatile || ir_is_inside(load->operands[0], loop) ||
            load->operands[0]->replacement || !find_sole_store(hoister, &memory, load, &store)) {
            continue;
        }
        if (exits_passed == 0 && !store) {
            ir_move(loop->parent, loop, load);
            hoister->progress = true;
        } else if (exits_passed == 1 && memory.head_is_pure && (!store || memory.exit_count == 1)) {
            enters = enters ? enters : build_entry_test(hoister, &memory);
            next = store && next == store ? store->next : next;
            if (store) {
                carry_instead(hoister, loop, load, store, enters);
            } else {
                ir_replace(load, load_before_loop(hoister, loop, load, enters));
            }
            hoister->progress = true;
        }
    }
}

bool pass_hoist_invariants(IrFunction *function, const LaunchFacts *launch)
{
    Hoister hoister = {
        .arena = arena_create_scratch(function->arena),
        .function = function,
        .distinct_buffers = launch->distinct_buffers,
    };
    hoister.depths = ARENA_ARRAY(hoister.arena, uint32_t, function->id_count);
    hoist_pure(&hoister, &function->body, 0);

    ir_renumber(function);
    hoister.origins = analyze_origins(hoister.arena, function);
    for (size_t i = 0; i < hoister.all_loops.count; i++) {
        hoist_memory(&hoister, hoister.all_loops.items[i]);
    }
    ir_resolve_all(function);
    arena_destroy(hoister.arena);
    return hoister.progress;
}
