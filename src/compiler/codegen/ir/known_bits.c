#include "compiler/codegen/ir/known_bits.h"

enum {
    DEPTH_LIMIT = 6,
};

static unsigned bits_of(const VirInstr *value, unsigned depth);

static unsigned constant_bits(const VirInstr *constant)
{
    uint64_t all = 0;
    for (unsigned lane = 0; lane < constant->lanes; lane++) {
        all |= vir_element(constant, lane);
    }
    return all ? floor_log2(all) + 1 : 0;
}

static unsigned widest_operand(const VirInstr *value, uint32_t first, uint32_t end, unsigned depth)
{
    unsigned widest = 0;
    for (uint32_t i = first; i < end && widest < ir_type_bits(value->type); i++) {
        unsigned bits = bits_of(value->operands[i], depth + 1);
        widest = MAX(widest, bits);
    }
    return widest;
}

// It may give more than the width.
static unsigned bits_of_binary(const VirInstr *value, unsigned depth)
{
    unsigned width = ir_type_bits(value->type);
    unsigned a = bits_of(value->operands[0], depth + 1);
    unsigned b = bits_of(value->operands[1], depth + 1);
    uint64_t count = 0;
    bool has_constant = vir_is_uniform_constant(value->operands[1], &count);
    count %= width;
    switch (value->op) {
    case IR_AND:
    case IR_UMIN:
        return MIN(a, b);
    case IR_SMAX:
        return MIN(a, b) < width ? MIN(MAX(a, b), width - 1) : width;
    case IR_SMIN:
        return MAX(a, b) < width ? MIN(a, b) : width;
    case IR_ADD:
        return MAX(a, b) + 1;
    case IR_MUL:
        return a + b;
    case IR_SHL:
        return has_constant ? a + (unsigned)count : width;
    case IR_LSHR:
    case IR_ASHR:
        return value->op == IR_ASHR && a == width ? width : a - MIN(a, (unsigned)count);
    default:
        return MAX(a, b);
    }
}

static unsigned bits_of(const VirInstr *value, unsigned depth)
{
    unsigned width = ir_type_bits(value->type);
    if (vir_is_constant(value)) {
        return constant_bits(value);
    }
    unsigned bits = width;
    switch (depth < DEPTH_LIMIT ? value->op : VIR_PHI) {
    case IR_LOAD:
    case VIR_MASKED_LOAD:
        bits = value->fields.narrow_type && !value->fields.is_signed
                   ? ir_type_bits(value->fields.narrow_type)
                   : width;
        break;
    case IR_ZEXT:
    case IR_TRUNC:
    case VIR_SPLAT:
    case VIR_EXTRACT:
    case VIR_SLICE:
        bits = widest_operand(value, 0, 1, depth);
        break;
    case VIR_SHUFFLE:
        bits = widest_operand(value, 0, 2, depth);
        break;
    case VIR_JOIN: // one more level, since it has many operands
        bits = widest_operand(value, 0, value->operand_count, MAX(depth, DEPTH_LIMIT - 2));
        break;
    case IR_SELECT:
        bits = widest_operand(value, 1, 3, depth);
        break;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_ADD:
    case IR_MUL:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX:
        bits = bits_of_binary(value, depth);
        break;
    default:
        break;
    }
    return MIN(bits, width);
}

unsigned vir_unsigned_bits(const VirInstr *value)
{
    return bits_of(value, 0);
}
