// Rules for conversions, offsets and loads of constants. Truncations to 32 bits move up through
// arithmetic until they meet extensions, which is what rids kernels of their size_t indices.
#include <string.h>

#include "compiler/analysis/origin.h"
#include "compiler/passes/simplify/simplifier.h"

enum {
    // Well within the margin of VARIANT_NARROW_OBJECT_SIZE, so the rest of an offset cannot wrap.
    LARGEST_DISPLACEMENT = 1 << 20,
};

static IrInstr *simplify_truncation(Simplifier *simplifier, IrType type, IrInstr *a)
{
    if (is_extension(a) || a->op == IR_TRUNC) {
        return make_resize(simplifier, type, a->operands[0], a->op == IR_SEXT);
    }
    unsigned width = ir_type_bits(type);
    if (known_range(simplifier, a).low_zeros >= width) {
        return make_constant(simplifier, type, 0);
    }
    for (int side = 0; a->op == IR_OR && side < 2; side++) {
        if (known_range(simplifier, a->operands[side]).low_zeros >= width) {
            return make_resize(simplifier, type, a->operands[!side], false);
        }
    }
    if (type != IR_I32 || (!ir_keeps_low_bits(a) && a->op != IR_SELECT)) {
        return NULL;
    }
    uint32_t first = a->op == IR_SELECT;
    IrInstr *left = make_resize(simplifier, type, a->operands[first], false);
    IrInstr *right = make_resize(simplifier, type, a->operands[first + 1], false);
    if (a->op == IR_SELECT) {
        return make_select(simplifier, a->operands[0], left, right);
    }
    return make_binary(simplifier, a->op, left, right);
}

static IrInstr *simplify_extension(Simplifier *simplifier, IrOp op, IrType type, IrInstr *a)
{
    if (a->op == op || a->op == IR_ZEXT) {
        return make_unary(simplifier, a->op, type, a->operands[0]);
    }
    if (a->type == IR_BOOL) {
        return NULL;
    }
    if (op == IR_SEXT && known_range(simplifier, a).low >= 0) {
        return make_unary(simplifier, IR_ZEXT, type, a);
    }
    if (a->op != IR_TRUNC || a->operands[0]->type != type) {
        return NULL;
    }
    int64_t mask = (int64_t)ir_type_mask(a->type);
    Range range = known_range(simplifier, a->operands[0]);
    if (op == IR_ZEXT ? range_within(range, 0, mask) : range_within(range, ~(mask / 2), mask / 2)) {
        return a->operands[0];
    }
    if (op == IR_ZEXT && type == IR_I32) {
        return make_binary_constant(simplifier, IR_AND, a->operands[0], (uint64_t)mask);
    }
    return NULL;
}

// Hardware converts signed 32-bit integers best.
static IrInstr *simplify_int_to_float(Simplifier *simplifier, IrOp op, IrType type, IrInstr *a)
{
    Range range = known_range(simplifier, a);
    bool is_signed = op == IR_SINT_TO_FLOAT;
    if (a->type < IR_I32 || (range_within(range, is_signed ? INT32_MIN : 0, INT32_MAX) &&
                             (a->type != IR_I32 || !is_signed))) {
        return make_unary(simplifier, IR_SINT_TO_FLOAT, type,
                          make_resize(simplifier, IR_I32, a, is_signed));
    }
    if (a->type == IR_I64 && range_within(range, 0, UINT32_MAX)) {
        return make_unary(simplifier, IR_UINT_TO_FLOAT, type,
                          make_resize(simplifier, IR_I32, a, false));
    }
    return NULL;
}

static IrInstr *simplify_float_resize(Simplifier *simplifier, IrType type, IrInstr *a)
{
    if (a->op != IR_FLOAT_RESIZE) {
        return compute_narrowly(simplifier, type, a);
    }
    IrInstr *source = a->operands[0];
    if (source->type > a->type) {
        return NULL; // the first step rounds
    }
    return source->type == type ? source : make_unary(simplifier, IR_FLOAT_RESIZE, type, source);
}

IrInstr *simplify_conversion(Simplifier *simplifier, IrInstr *instr)
{
    IrInstr *a = instr->operands[0];
    switch (instr->op) {
    case IR_TRUNC:
        return simplify_truncation(simplifier, instr->type, a);
    case IR_ZEXT:
    case IR_SEXT:
        return simplify_extension(simplifier, instr->op, instr->type, a);
    case IR_SINT_TO_FLOAT:
    case IR_UINT_TO_FLOAT:
        return simplify_int_to_float(simplifier, instr->op, instr->type, a);
    case IR_FLOAT_RESIZE:
        return simplify_float_resize(simplifier, instr->type, a);
    case IR_BITCAST:
        return a->op == IR_BITCAST ? a->operands[0] : NULL;
    case IR_POINTER_TO_INT:
        return a->op == IR_INT_TO_POINTER ? a->operands[0] : NULL;
    case IR_INT_TO_POINTER:
        return a->op == IR_POINTER_TO_INT ? a->operands[0] : NULL;
    default:
        return NULL;
    }
}

static bool is_displacement(const IrInstr *value)
{
    int64_t bytes = ir_sign_extend(value->type, value->bits);
    return ir_is_constant(value) && bytes >= -LARGEST_DISPLACEMENT && bytes <= LARGEST_DISPLACEMENT;
}

IrInstr *simplify_offset(Simplifier *simplifier, IrInstr *instr)
{
    IrInstr *base = instr->operands[0];
    IrInstr *bytes = instr->operands[1];
    if (has_value(bytes, 0)) {
        return base;
    }
    if (is_displacement(bytes) && bytes->type != IR_I32) {
        return make_binary(simplifier, IR_OFFSET, base,
                           make_resize(simplifier, IR_I32, bytes, true));
    }
    if (base->op == IR_OFFSET && (!is_displacement(bytes) || ir_is_constant(base->operands[1]))) {
        IrInstr *earlier = base->operands[1];
        IrType type = MAX(earlier->type, bytes->type);
        bool sum_may_wrap = ir_is_constant(earlier) && ir_is_constant(bytes) &&
                            !(is_displacement(earlier) && is_displacement(bytes));
        if (sum_may_wrap) {
            return NULL;
        }
        IrInstr *total =
            make_binary(simplifier, IR_ADD, make_resize(simplifier, type, earlier, true),
                        make_resize(simplifier, type, bytes, true));
        return make_binary(simplifier, IR_OFFSET, base->operands[0], total);
    }
    if (bytes->op == IR_ADD && is_displacement(bytes->operands[1])) {
        IrInstr *inner = make_binary(simplifier, IR_OFFSET, base, bytes->operands[0]);
        return make_binary(simplifier, IR_OFFSET, inner, bytes->operands[1]);
    }
    return NULL;
}

IrInstr *simplify_load(Simplifier *simplifier, IrInstr *instr)
{
    int64_t offset = 0;
    const IrInstr *base = split_address(instr->operands[0], &offset);
    if (base->op != IR_ADDRESS || base->variable->space != IR_CONSTANT_SPACE ||
        !base->variable->contents || base->variable->relocations.count) {
        return NULL;
    }
    int64_t size = ir_type_bits(instr->type) / 8;
    if (instr->type == IR_POINTER || offset < 0 || offset > base->variable->size - size) {
        return NULL;
    }
    uint64_t bits = 0; // every target is little-endian
    memcpy(&bits, base->variable->contents + offset, (size_t)size);
    return make_constant(simplifier, instr->type, bits);
}
