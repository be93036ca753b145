// Starts from the hope that each carried value keeps its first shape, and walks the function again
// whenever one turns out not to. A shape only ever changes to varying, so this settles.
#include "compiler/analysis/shape.h"

#include "compiler/analysis/range.h"

enum {
    LARGEST_EXTENDED_STRIDE = 1 << 14,
    MOST_WALKS = 64, // a chain of carried values may change one link a walk
};

typedef struct ShapeAnalysis {
    Shape *shapes;
    unsigned dimensions;
    RangeAnalysis *ranges;
} ShapeAnalysis;

static const Shape uniform = {SHAPE_UNIFORM, 0};
static const Shape varying = {SHAPE_VARYING, 0};

static Shape strided(IrType type, uint64_t stride)
{
    int64_t step = ir_sign_extend(type, stride);
    return (Shape){step ? SHAPE_STRIDED : SHAPE_UNIFORM, step};
}

static Shape common(Shape a, Shape b)
{
    return a.kind == b.kind && a.stride == b.stride ? a : varying;
}

static Shape operand_shape(const ShapeAnalysis *analysis, const IrInstr *instr, uint32_t index)
{
    return analysis->shapes[instr->operands[index]->id];
}

// The shape of a choice among the operands from `first` on.
static Shape choice(const ShapeAnalysis *analysis, const IrInstr *instr, Shape chooser,
                    uint32_t first)
{
    if (chooser.kind != SHAPE_UNIFORM || instr->operand_count == 0) {
        return chooser;
    }
    Shape shape = operand_shape(analysis, instr, first);
    for (uint32_t i = first + 1; i < instr->operand_count; i++) {
        shape = common(shape, operand_shape(analysis, instr, i));
    }
    return shape;
}

// For an instruction with a strided operand and no varying one.
static Shape linear_shape(const ShapeAnalysis *analysis, const IrInstr *instr)
{
    const IrInstr *last = instr->operands[instr->operand_count - 1];
    uint64_t a = (uint64_t)operand_shape(analysis, instr, 0).stride;
    uint64_t b = (uint64_t)analysis->shapes[last->id].stride;
    IrType type = instr->type;
    switch (instr->op) {
    case IR_ADD:
    case IR_OFFSET:
        return strided(type, a + b);
    case IR_SUB:
        return strided(type, a - b);
    case IR_MUL:
        return ir_is_constant(last) ? strided(type, a * last->bits) : varying;
    case IR_SHL:
        if (!ir_is_constant(last)) {
            return varying;
        }
        return strided(type, a << (last->bits & (ir_type_bits(type) - 1)));
    case IR_XOR:
        return ir_is_constant(last) && last->bits == ir_type_mask(type) ? strided(type, 0 - a)
                                                                        : varying;
    case IR_TRUNC:
        return strided(type, a);
    case IR_ZEXT:
    case IR_SEXT: { // a value that is never negative cannot wrap between two items of a group
        bool is_short = a + LARGEST_EXTENDED_STRIDE <= 2 * (uint64_t)LARGEST_EXTENDED_STRIDE;
        bool is_exact = last->type == IR_I32 && range_of(analysis->ranges, last).low >= 0;
        return is_short && is_exact ? strided(type, a) : varying;
    }
    default:
        return varying;
    }
}

static Shape shape_of(const ShapeAnalysis *analysis, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_GLOBAL_ID:
    case IR_LOCAL_ID:
        if (!(analysis->dimensions & (1U << instr->dimension))) {
            return uniform;
        }
        return is_power_of_two(analysis->dimensions) ? strided(instr->type, 1) : varying;
    case IR_GROUP_ID:
    case IR_LOAD:
        if (analysis->dimensions == SHAPE_LAUNCH) {
            return varying;
        }
        break;
    case IR_ADDRESS:
        return instr->variable->space == IR_PRIVATE ? varying : uniform;
    case IR_ATOMIC:
    case IR_SHUFFLE:
    case IR_BALLOT:
    case IR_CALL:
    case IR_PARAMETER:
        return varying;
    case IR_SELECT:
        return choice(analysis, instr, operand_shape(analysis, instr, 0), 1);
    case IR_RESULT:
        return choice(analysis, instr, analysis->shapes[instr->parent->owner->id], 0);
    case IR_PHI:
        return operand_shape(analysis, instr, 0);
    default:
        break;
    }
    ShapeKind loosest = SHAPE_UNIFORM;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        loosest = MAX(loosest, operand_shape(analysis, instr, i).kind);
    }
    return loosest == SHAPE_STRIDED ? linear_shape(analysis, instr) : (Shape){loosest, 0};
}

// Returns whether some carried value failed to keep its shape. Without hope, none keeps it.
static bool walk(ShapeAnalysis *analysis, const IrFunction *function, bool has_hope)
{
    Shape *shapes = analysis->shapes;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (shapes[instr->id].kind != SHAPE_VARYING) {
            shapes[instr->id] = shape_of(analysis, instr);
        }
        if (instr->op == IR_EXIT && shapes[instr->id].kind != SHAPE_UNIFORM) {
            shapes[instr->parent->owner->id] = varying;
        }
    }
    bool changed = false;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_PHI) {
            Shape next = has_hope ? operand_shape(analysis, instr, 1) : varying;
            Shape shape = common(shapes[instr->id], next);
            changed |= shape.kind != shapes[instr->id].kind;
            shapes[instr->id] = shape;
        }
    }
    return changed;
}

Shape *analyze_shapes(Arena *arena, const IrFunction *function, unsigned dimensions)
{
    static const uint32_t any_local_size[3] = {0};
    ShapeAnalysis analysis = {ARENA_ARRAY(arena, Shape, function->id_count), dimensions, NULL};
    Arena *scratch = arena_create_scratch(arena);
    analysis.ranges = range_analysis_create(scratch, any_local_size);
    bool changed = true;
    for (unsigned count = 0; changed; count++) {
        changed = walk(&analysis, function, count < MOST_WALKS);
    }
    arena_destroy(scratch);
    return analysis.shapes;
}
