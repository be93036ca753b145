// Starts from the hope that each phi keeps its first shape, and walks the function again whenever
// one turns out not to. A shape only ever changes to varying, so this settles.
#include "compiler/analysis/shape.h"

enum {
    LARGEST_GROUP = 1 << 16,
    MOST_WALKS = 64, // a chain of phis may change one link a walk
};

typedef struct ShapeAnalysis {
    Shape *shapes;
    unsigned dimensions;
    StrideRules rules;
} ShapeAnalysis;

static const Shape uniform = {SHAPE_UNIFORM, 0};
static const Shape varying = {SHAPE_VARYING, 0};

static Shape known_shape(void *shapes, const IrInstr *value)
{
    return ((const Shape *)shapes)[value->id];
}

static Shape unless_scaled(Shape shape)
{
    return shape.kind == SHAPE_SCALED ? varying : shape;
}

static Shape result_shape(const Shape *shapes, const IrInstr *result)
{
    Shape shape = shapes[result->parent->owner->id];
    if (shape.kind != SHAPE_UNIFORM || result->operand_count == 0) {
        return shape;
    }
    shape = shapes[result->operands[0]->id];
    for (uint32_t i = 1; i < result->operand_count; i++) {
        shape = join_shapes(result->type, shape, shapes[result->operands[i]->id]);
    }
    return shape;
}

static Shape shape_of(const ShapeAnalysis *analysis, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_GLOBAL_ID:
    case IR_LOCAL_ID:
        if (!(analysis->dimensions & (1U << instr->dimension))) {
            return uniform;
        }
        return is_power_of_two(analysis->dimensions) ? (Shape){SHAPE_STRIDED, 1} : varying;
    case IR_GROUP_ID:
    case IR_LOAD:
    case IR_IMAGE_READ:
    case IR_IMAGE_SAMPLE:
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
    case IR_RESULT:
        return result_shape(analysis->shapes, instr);
    case IR_PHI:
        return analysis->shapes[instr->operands[0]->id];
    default:
        break;
    }
    return shape_of_op(&analysis->rules, instr);
}

// Returns whether some phi failed to keep its shape. Without hope, none keeps it.
static bool walk(ShapeAnalysis *analysis, const IrFunction *function, bool has_hope)
{
    Shape *shapes = analysis->shapes;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (shapes[instr->id].kind != SHAPE_VARYING) {
            shapes[instr->id] = unless_scaled(shape_of(analysis, instr));
        }
        if (instr->op == IR_EXIT && shapes[instr->id].kind != SHAPE_UNIFORM) {
            shapes[instr->parent->owner->id] = varying;
        }
    }
    bool changed = false;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_PHI) {
            Shape next = has_hope ? shapes[instr->operands[1]->id] : varying;
            Shape shape = unless_scaled(join_shapes(instr->type, shapes[instr->id], next));
            changed |= shape.kind != shapes[instr->id].kind;
            shapes[instr->id] = shape;
        }
    }
    return changed;
}

Shape *analyze_shapes(Arena *arena, const IrFunction *function, unsigned dimensions)
{
    static const uint32_t any_local_size[3] = {0};
    Shape *shapes = ARENA_ARRAY(arena, Shape, function->id_count);
    Arena *scratch = arena_create_scratch(arena);
    RangeAnalysis *ranges = range_analysis_create(scratch, any_local_size);
    StrideRules rules = {function, ranges, LARGEST_GROUP, known_shape, shapes};
    ShapeAnalysis analysis = {shapes, dimensions, rules};
    bool changed = true;
    for (unsigned count = 0; changed; count++) {
        changed = walk(&analysis, function, count < MOST_WALKS);
    }
    arena_destroy(scratch);
    return shapes;
}

bool is_reached_by_all(const IrInstr *instr, const Shape *shapes)
{
    for (const IrInstr *owner = instr->parent->owner; owner; owner = owner->parent->owner) {
        if (shapes[owner->id].kind != SHAPE_UNIFORM) {
            return false;
        }
    }
    return true;
}
