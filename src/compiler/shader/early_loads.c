// Lets loads happen sooner, or once. A driver does neither where it cannot tell what is aliased.
#include "compiler/shader/finishing.h"

enum {
    MOST_LIFTED_LOADS = 16, // over one store; each holds a register meanwhile
    DEEPEST_ADDRESS = 6,
    MOST_PASSED_STORES = 32,
};

bool pass_mark_constant_loads(IrFunction *function)
{
    uint32_t written = 0;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_is_access(instr) && array_of_access(instr) < SHADER_BINDING_LIMIT &&
            (instr->op != IR_LOAD || instr->is_volatile || is_by_address(instr))) {
            written |= 1U << array_of_access(instr);
        }
    }
    bool progress = false;
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_LOAD && instr->space == IR_GLOBAL &&
            array_of_access(instr) < SHADER_BINDING_LIMIT &&
            !(written >> array_of_access(instr) & 1)) {
            instr->space = IR_CONSTANT_SPACE;
            progress = true;
        }
    }
    return progress;
}

// A stretch of a loop's body, from its first store on, without control flow or ordered accesses.
typedef struct Stretch {
    RangeAnalysis *ranges;
    bool *is_behind; // by id: it stands in such a stretch
    IrInstr *stores[MOST_PASSED_STORES];
    unsigned store_count;
    unsigned lifted_count;
} Stretch;

static bool are_apart(const Stretch *stretch, const IrInstr *load, const IrInstr *store)
{
    if (array_of_access(load) != array_of_access(store)) {
        return true;
    }
    Place from = place_of_access(stretch->ranges, load);
    Place to = place_of_access(stretch->ranges, store);
    uint32_t gap = (uint32_t)to.constant - (uint32_t)from.constant;
    return from.object && from.object == to.object && from.variable == to.variable &&
           gap >= element_size_of_access(load) && 0 - gap >= element_size_of_access(store);
}

static bool is_in_stretch(const Stretch *stretch, const IrInstr *value)
{
    return stretch->is_behind[value->id] && value->id > stretch->stores[0]->id;
}

static bool can_lift(const Stretch *stretch, const IrInstr *value, unsigned depth)
{
    if (!is_in_stretch(stretch, value)) {
        return true;
    }
    bool holds = depth < DEEPEST_ADDRESS && ir_has(value, IR_PURE);
    for (uint32_t i = 0; i < value->operand_count && holds; i++) {
        holds = can_lift(stretch, value->operands[i], depth + 1);
    }
    return holds;
}

static void lift(Stretch *stretch, IrInstr *value)
{
    if (is_in_stretch(stretch, value)) {
        for (uint32_t i = 0; i < value->operand_count; i++) {
            lift(stretch, value->operands[i]);
        }
        ir_move(value->parent, stretch->stores[0], value);
        stretch->is_behind[value->id] = false;
    }
}

static void try_to_lift(Stretch *stretch, IrInstr *load)
{
    bool is_free = stretch->lifted_count < MOST_LIFTED_LOADS &&
                   array_of_access(load) < SHADER_BINDING_LIMIT &&
                   can_lift(stretch, load->operands[0], 0);
    for (unsigned i = 0; i < stretch->store_count && is_free; i++) {
        is_free = are_apart(stretch, load, stretch->stores[i]);
    }
    if (is_free) {
        lift(stretch, load);
        stretch->lifted_count++;
    }
}

static void lift_in_body(Stretch *stretch, IrBlock *body)
{
    stretch->store_count = stretch->lifted_count = 0;
    for (IrInstr *instr = body->first, *next; instr; instr = next) {
        next = instr->next;
        stretch->is_behind[instr->id] = stretch->store_count > 0;
        bool is_plain = ir_is_access(instr) && instr->op != IR_ATOMIC && !instr->is_volatile;
        if (is_plain && instr->type != IR_VOID) {
            if (stretch->store_count > 0) {
                try_to_lift(stretch, instr);
            }
        } else if (is_plain && stretch->store_count < MOST_PASSED_STORES) {
            stretch->stores[stretch->store_count++] = instr;
        } else if (!ir_has(instr, IR_PURE) && instr->op != IR_COMPONENT) {
            stretch->store_count = stretch->lifted_count = 0;
        }
    }
}

void pass_lift_loads(IrFunction *function, const ShaderContext *context)
{
    ir_renumber(function);
    Arena *scratch = arena_create_scratch(function->arena);
    Stretch stretch = {.ranges = range_analysis_create(scratch, context->launch->local_size),
                       .is_behind = ARENA_ARRAY(scratch, bool, function->id_count)};
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_LOOP) {
            lift_in_body(&stretch, &instr->blocks[IR_BODY]);
        }
    }
    arena_destroy(scratch);
}
