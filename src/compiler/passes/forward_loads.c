// Remembers what recent loads and stores found in memory, and gives it to later loads of the same
// address. Looking only at a window of them keeps the pass linear.
#include "compiler/analysis/origin.h"
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

enum {
    WINDOW = 160,
};

typedef struct Forwarder {
    Arena *arena;
    IrFunction *function;
    IrInstr **origins;
    const uint32_t *uses;
    bool distinct_buffers;
    IrInstrList accesses; // in scope; NULL where memory may have changed since
    size_t oldest;        // those before it have left the window, and missed later writes
    bool progress;
} Forwarder;

// An atomic whose result is not used takes no lock, so it matters only to its own bytes.
static bool changes(const Forwarder *forwarder, const IrInstr *writer, const IrInstr *access)
{
    if (writer->op == IR_ATOMIC && forwarder->uses[writer->id] == 0) {
        return may_alias(forwarder->origins, writer, access, forwarder->distinct_buffers);
    }
    return may_change(forwarder->origins, writer, access, forwarder->distinct_buffers);
}

static void forget_changed(Forwarder *forwarder, const IrInstr *writer)
{
    for (size_t i = forwarder->oldest; i < forwarder->accesses.count; i++) {
        IrInstr **access = &forwarder->accesses.items[i];
        if (*access && changes(forwarder, writer, *access)) {
            *access = NULL;
        }
    }
}

static void remember(Forwarder *forwarder, IrInstr *access)
{
    ARRAY_PUSH(forwarder->arena, &forwarder->accesses, access);
    if (forwarder->accesses.count - forwarder->oldest > WINDOW) {
        forwarder->oldest++;
    }
}

static bool forward(Forwarder *forwarder, IrInstr *load)
{
    IrFunction *function = forwarder->function;
    for (size_t i = forwarder->accesses.count; i-- > forwarder->oldest;) {
        IrInstr *earlier = forwarder->accesses.items[i];
        if (earlier && earlier->operands[0] == load->operands[0] &&
            ir_type_size(function, ir_access_type(earlier)) == ir_type_size(function, load->type)) {
            IrBuilder builder = ir_builder_before(function, load);
            IrInstr *value = earlier->op == IR_STORE ? earlier->operands[1] : earlier;
            ir_replace(load, ir_reinterpret(&builder, load->type, value));
            return true;
        }
    }
    return false;
}

static void forget_changed_in(Forwarder *forwarder, const IrBlock *block)
{
    const IrInstr *end = ir_walk_end(block);
    for (const IrInstr *instr = block->first; instr != end; instr = ir_walk(instr)) {
        if (ir_has(instr, IR_WRITES)) {
            forget_changed(forwarder, instr);
        }
    }
}

static void forward_block(Forwarder *forwarder, IrBlock *block)
{
    size_t outer_count = forwarder->accesses.count;
    IrInstr *next = NULL;
    for (IrInstr *instr = block->first; instr; instr = next) {
        next = instr->next;
        if (instr->op == IR_LOOP) { // for the sake of its later iterations
            forget_changed_in(forwarder, &instr->blocks[IR_BODY]);
        }
        for (int i = 0; instr->blocks && i < IR_RESULTS; i++) {
            forward_block(forwarder, &instr->blocks[i]);
        }
        if (ir_has(instr, IR_WRITES)) {
            forget_changed(forwarder, instr);
        }
        if ((instr->op != IR_LOAD && instr->op != IR_STORE) || instr->is_volatile) {
            continue;
        }
        if (instr->op == IR_LOAD && forward(forwarder, instr)) {
            forwarder->progress = true;
        } else {
            remember(forwarder, instr);
        }
    }
    forwarder->accesses.count = outer_count;
    forwarder->oldest = MIN(forwarder->oldest, outer_count);
}

bool pass_forward_loads(IrFunction *function, const LaunchFacts *launch)
{
    Forwarder forwarder = {
        .arena = arena_create_scratch(function->arena),
        .function = function,
        .distinct_buffers = launch->distinct_buffers,
    };
    forwarder.origins = analyze_origins(forwarder.arena, function);
    forwarder.uses = ir_count_uses(forwarder.arena, function);
    forward_block(&forwarder, &function->body);
    ir_resolve_all(function);
    arena_destroy(forwarder.arena);
    return forwarder.progress;
}
