// An address such as base + sext(a + i * b) takes three or four instructions in each iteration.
// It becomes (base + sext(a + first * b)) + distance, where the distance grows by sext(step * b).
// Addresses with the same growth share their distance.
//
// The narrow sum may wrap, and the wide one does not. They agree because the access runs in every
// iteration: each offset then lies within an object, and so less than 2^31 from the one before.
#include "compiler/codegen/ir/flow.h"
#include "compiler/codegen/ir/known_bits.h"
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"

enum {
    NODE_LIMIT = 24,    // of one offset's expression
    DISTANCE_LIMIT = 4, // of one loop; each takes a register
};

// A value of the loop, by what comes before the loop.
typedef struct Linear {
    VirInstr *first;  // in the first iteration; NULL if the value is not linear
    VirInstr *growth; // in each iteration
} Linear;

typedef struct Distance {
    const VirInstr *growth;
    VirInstr *phi;
} Distance;

typedef struct Loop {
    VirBlock *header;
    unsigned entry;    // the index of the predecessor outside it
    VirBuilder before; // at the end of that
    Distance distances[DISTANCE_LIMIT];
    unsigned distance_count;
} Loop;

static bool is_invariant(const Loop *loop, const VirInstr *value)
{
    return vir_is_constant(value) || !vir_is_in_loop(value->block, loop->header);
}

static Linear linear_phi(const Loop *loop, const VirInstr *phi)
{
    const VirInstr *next = phi->operands[!loop->entry];
    for (int side = 0; next->op == IR_ADD && side < 2; side++) {
        if (next->operands[side] == phi && is_invariant(loop, next->operands[!side])) {
            return (Linear){phi->operands[loop->entry], next->operands[!side]};
        }
    }
    return (Linear){0};
}

static Linear linear_form(Loop *loop, VirInstr *value, unsigned *fuel)
{
    VirBuilder *builder = &loop->before;
    if (is_invariant(loop, value)) {
        return (Linear){value, vir_like(builder, value, 0)};
    }
    if (value->op == VIR_PHI && value->block == loop->header) {
        return linear_phi(loop, value);
    }
    unsigned op = value->op;
    bool is_sum = op == IR_ADD || op == IR_SUB;
    if (*fuel == 0 || (!is_sum && op != IR_MUL && op != IR_SHL && op != IR_TRUNC)) {
        return (Linear){0};
    }
    --*fuel;
    Linear a = linear_form(loop, value->operands[0], fuel);
    if (a.first && op == IR_TRUNC) {
        return (Linear){vir_convert(builder, op, value->type, a.first),
                        vir_convert(builder, op, value->type, a.growth)};
    }
    Linear b = a.first ? linear_form(loop, value->operands[1], fuel) : a;
    if (!b.first) {
        return b;
    }
    VirInstr *growth = NULL;
    if (is_sum) {
        growth = vir_binary(builder, op, a.growth, b.growth);
    } else if (vir_equals(b.growth, 0) && (op == IR_MUL || vir_is_constant(b.first))) {
        growth = vir_binary(builder, op, a.growth, b.first);
    } else if (vir_equals(a.growth, 0) && op == IR_MUL) {
        growth = vir_binary(builder, op, a.first, b.growth);
    }
    return growth ? (Linear){vir_binary(builder, op, a.first, b.first), growth} : (Linear){0};
}

// What this pass has made is not yet numbered, so equal growths may be different instructions.
static bool are_alike(const VirInstr *a, const VirInstr *b, unsigned *fuel)
{
    if (a == b) {
        return true;
    }
    bool is_arithmetic = a->op == IR_ADD || a->op == IR_SUB || a->op == IR_MUL || a->op == IR_SHL ||
                         a->op == IR_TRUNC;
    if (!is_arithmetic || a->op != b->op || a->type != b->type || *fuel == 0) {
        return false;
    }
    --*fuel;
    return are_alike(a->operands[0], b->operands[0], fuel) &&
           (a->op == IR_TRUNC || are_alike(a->operands[1], b->operands[1], fuel));
}

static VirInstr *distance_for(Loop *loop, VirInstr *growth)
{
    for (unsigned i = 0; i < loop->distance_count; i++) {
        unsigned fuel = NODE_LIMIT;
        if (are_alike(loop->distances[i].growth, growth, &fuel)) {
            return loop->distances[i].phi;
        }
    }
    if (loop->distance_count == DISTANCE_LIMIT) {
        return NULL;
    }
    VirFunction *function = loop->before.function;
    VirInstr *zero = vir_constant(&loop->before, IR_I64, 1, 0);
    VirBuilder at_head = vir_builder_before(function, loop->header->first);
    VirInstr *phi = vir_build(&at_head, (VirInstr){.op = VIR_PHI,
                                                   .type = IR_I64,
                                                   .lanes = 1,
                                                   .operand_count = 2,
                                                   .operands = (VirInstr *[]){zero, zero}});
    VirBlock *latch = loop->header->predecessors.items[!loop->entry];
    VirBuilder at_end = vir_builder_before(function, latch->last);
    phi->operands[!loop->entry] =
        vir_binary(&at_end, IR_ADD, phi, vir_convert(&loop->before, IR_SEXT, IR_I64, growth));
    loop->distances[loop->distance_count++] = (Distance){growth, phi};
    return phi;
}

// `sum` is an address without its constant part.
static void reduce_address(Loop *loop, VirInstr *access, VirInstr *sum, uint64_t constant)
{
    int side = sum->op == IR_ADD && is_invariant(loop, sum->operands[0]);
    if (sum->op != IR_ADD || !is_invariant(loop, sum->operands[!side]) ||
        sum->operands[side]->op != IR_SEXT || sum->operands[side]->operands[0]->type != IR_I32) {
        return;
    }
    unsigned fuel = NODE_LIMIT;
    Linear offset = linear_form(loop, sum->operands[side]->operands[0], &fuel);
    VirInstr *distance =
        offset.first && !vir_equals(offset.growth, 0) ? distance_for(loop, offset.growth) : NULL;
    if (!distance) {
        return;
    }
    VirInstr *first = vir_binary(&loop->before, IR_ADD, sum->operands[!side],
                                 vir_convert(&loop->before, IR_SEXT, IR_I64, offset.first));
    VirBuilder builder = vir_builder_before(loop->before.function, access);
    access->operands[0] =
        vir_binary_int(&builder, IR_ADD, vir_binary(&builder, IR_ADD, first, distance), constant);
}

static void reduce_in_block(Loop *loop, const VirBlock *block)
{
    for (VirInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->op != IR_LOAD && instr->op != IR_STORE) {
            continue;
        }
        VirInstr *address = instr->operands[0];
        uint64_t constant = 0;
        if (address->op == IR_ADD && vir_is_uniform_constant(address->operands[1], &constant)) {
            address = address->operands[0];
        }
        reduce_address(loop, instr, address, constant);
    }
}

static bool is_small_scaled_index(const VirInstr *offset)
{
    return offset->lanes == 1 && offset->type == IR_I32 && offset->op == IR_SHL &&
           vir_is_constant(offset->operands[1]) && vir_unsigned_bits(offset) < 32;
}

// A table's index is widened before it is scaled, so that the access can do the scaling.
static void widen_small_indices(VirFunction *function)
{
    for (size_t i = 0; i < function->blocks.count; i++) {
        for (VirInstr *instr = function->blocks.items[i]->first, *next; instr; instr = next) {
            next = instr->next;
            vir_resolve_operands(instr);
            if (instr->op != IR_SEXT || !is_small_scaled_index(instr->operands[0])) {
                continue;
            }
            const VirInstr *offset = instr->operands[0];
            VirBuilder builder = vir_builder_before(function, instr);
            VirInstr *index = vir_convert(&builder, IR_ZEXT, instr->type, offset->operands[0]);
            uint64_t shift = vir_element(offset->operands[1], 0) % 32;
            vir_replace(instr, vir_binary_int(&builder, IR_SHL, index, shift));
        }
    }
    vir_resolve_all(function);
}

void vir_reduce_strength(VirFunction *function)
{
    if (!function->has_small_objects || function->pointer_int != IR_I64) {
        return;
    }
    vir_analyze_flow(function);
    for (size_t i = 0; i < function->blocks.count; i++) {
        VirBlock *header = function->blocks.items[i];
        if (!vir_is_header(header) || header->predecessors.count != 2) {
            continue;
        }
        Loop loop = {.header = header};
        loop.entry = vir_is_in_loop(header->predecessors.items[0], header);
        loop.before = vir_builder_before(function, header->predecessors.items[loop.entry]->last);
        const VirBlock *block = header->predecessors.items[!loop.entry];
        for (; block != header->dominator; block = block->dominator) {
            if (block->loop == header) {
                reduce_in_block(&loop, block);
            }
        }
    }
    widen_small_indices(function);
    vir_check_after(function, "reduce_strength");
}
