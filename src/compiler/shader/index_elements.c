// Turns byte offsets into indices. A driver multiplies an index by the element's size, and does not
// cancel that against a shift of ours, so the offset is divided term by term where that is exact.
// Each quotient is made once, beside its dividend, and so stays outside the loops that this is.
#include "compiler/analysis/runs.h"
#include "compiler/shader/finishing.h"

enum {
    DEEPEST_QUOTIENT = 5,
};

typedef struct Indexer {
    IrBuilder builder;
    const ShaderContext *context;
    RangeAnalysis *ranges;
    Arena *scratch;
    Map quotients; // by Division
} Indexer;

typedef struct Division {
    uint32_t id;
    uint16_t shift;
    uint16_t wraps;
} Division;

static IrInstr *shifted(IrBuilder *builder, IrInstr *value, unsigned shift)
{
    if (ir_is_constant(value)) {
        return ir_int(builder, IR_I32, ir_sign_extend(IR_I32, value->bits) >> shift);
    }
    return shift ? ir_binary_int(builder, IR_ASHR, value, shift) : value;
}

static bool is_multiple(Indexer *indexer, const IrInstr *value, unsigned shift)
{
    return range_of(indexer->ranges, value).low_zeros >= shift;
}

static IrInstr *quotient(Indexer *indexer, IrInstr *value, unsigned shift, bool wraps,
                         unsigned depth);

// The highest `shift` bits of the result may be wrong, which does not matter to a driver whose
// indices wrap.
static IrInstr *divide_by_terms(Indexer *indexer, IrBuilder *builder, IrInstr *value,
                                unsigned shift, unsigned depth)
{
    if (depth == DEEPEST_QUOTIENT || value->operand_count != 2 || !ir_has(value, IR_PURE)) {
        return shifted(builder, value, shift);
    }
    IrInstr *a = value->operands[0];
    IrInstr *b = value->operands[1];
    if (value->op == IR_SHL && ir_is_constant(b)) {
        return b->bits > shift ? ir_binary_int(builder, IR_SHL, a, (int64_t)b->bits - shift)
                               : quotient(indexer, a, shift - (unsigned)b->bits, true, depth + 1);
    }
    if (value->op == IR_AND && ir_is_constant(b) && b->bits == UINT32_MAX << shift) {
        return shifted(builder, a, shift);
    }
    if ((value->op == IR_ADD || value->op == IR_SUB) && is_multiple(indexer, a, shift)) {
        IrInstr *first = quotient(indexer, a, shift, true, depth + 1);
        return ir_binary(builder, value->op, first, quotient(indexer, b, shift, true, depth + 1));
    }
    for (unsigned side = 0; side < 2 && value->op == IR_MUL; side++) {
        if (is_multiple(indexer, value->operands[side], shift)) {
            IrInstr *part = quotient(indexer, value->operands[side], shift, true, depth + 1);
            return ir_binary(builder, IR_MUL, part, value->operands[!side]);
        }
    }
    return shifted(builder, value, shift);
}

// The same with every bit right. It may be negative, if the offset's constant makes up for that.
static IrInstr *divide_exactly(Indexer *indexer, IrBuilder *builder, IrInstr *value, unsigned shift)
{
    if (value->op == IR_SHL && ir_is_constant(value->operands[1]) &&
        value->operands[1]->bits == shift) {
        Range range = range_of(indexer->ranges, value->operands[0]);
        if (range.low >= INT32_MIN >> shift && range.high <= INT32_MAX >> shift) {
            return value->operands[0];
        }
    }
    return shifted(builder, value, shift);
}

static IrBuilder builder_after(IrFunction *function, const IrInstr *value)
{
    IrInstr *control = value->parent->owner;
    if (value->op == IR_PHI) {
        IrBlock *body = &control->blocks[IR_BODY];
        return (IrBuilder){function, body, body->first, value->location};
    }
    const IrInstr *last = value->op == IR_RESULT ? control : value;
    return (IrBuilder){function, last->parent, last->next, value->location};
}

// Divides a multiple of 2^shift by that.
static IrInstr *quotient(Indexer *indexer, IrInstr *value, unsigned shift, bool wraps,
                         unsigned depth)
{
    if (shift == 0 || ir_is_constant(value)) {
        return shifted(&indexer->builder, value, shift);
    }
    Division division = {value->id, (uint16_t)shift, wraps};
    IrInstr *result = map_get(&indexer->quotients, &division, sizeof division);
    if (!result) {
        IrBuilder builder = builder_after(indexer->builder.function, value);
        result = wraps ? divide_by_terms(indexer, &builder, value, shift, depth)
                       : divide_exactly(indexer, &builder, value, shift);
        map_put(indexer->scratch, &indexer->quotients, &division, sizeof division, result);
    }
    return result;
}

static IrInstr *variable_index(Indexer *indexer, const Place *place, unsigned shift)
{
    const IrInstr *object = place->object;
    bool is_private = object->op == IR_ADDRESS && object->variable->space == IR_PRIVATE;
    bool is_at_address = object->op != IR_ADDRESS &&
                         indexer->context->target->capabilities & SHADER_BUFFER_ADDRESSES;
    bool wraps =
        !is_private && !is_at_address && is_guaranteed(indexer->context, SHADER_WRAPPING_INDICES);
    return quotient(indexer, place->variable, shift, wraps, 0);
}

static IrInstr *element_index(Indexer *indexer, const Place *place, unsigned size)
{
    IrBuilder *builder = &indexer->builder;
    unsigned shift = floor_log2(size);
    int32_t whole = place->constant >> shift;
    uint32_t rest = (uint32_t)place->constant % size;
    if (!place->variable) {
        // A constant index outside its array is an error in GLSL, even in code that never runs.
        const IrInstr *object = place->object;
        bool is_outside = whole < 0 || (object->op == IR_ADDRESS &&
                                        (uint32_t)whole >= divide_up(object->variable->size, size));
        return ir_int(builder, IR_I32, is_outside ? 0 : whole);
    }
    IrInstr *index =
        rest ? shifted(builder, ir_binary_int(builder, IR_ADD, place->variable, rest), shift)
             : variable_index(indexer, place, shift);
    return whole ? ir_binary_int(builder, IR_ADD, index, whole) : index;
}

void pass_index_elements(IrFunction *function, const ShaderContext *context)
{
    Arena *scratch = arena_create_scratch(function->arena);
    Indexer indexer = {.context = context,
                       .ranges = range_analysis_create(scratch, context->launch->local_size),
                       .scratch = scratch};
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_is_access(instr)) {
            indexer.builder = ir_builder_before(function, instr);
            Place place = place_of_access(indexer.ranges, instr);
            IrInstr *index = element_index(&indexer, &place, element_size_of_access(instr));
            instr->operands[0] = ir_binary(&indexer.builder, IR_ELEMENT, place.object, index);
        }
    }
    arena_destroy(scratch);
}
