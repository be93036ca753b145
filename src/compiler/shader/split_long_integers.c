// Turns each i64 into a pair of i32. Division, high products and conversions to and from float
// first become calls of the built-in library's helpers, which use only the simpler ops.
#include "compiler/front/routines.h"
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"
#include "compiler/shader/lowering.h"

typedef struct Pair {
    IrInstr *low;
    IrInstr *high;
} Pair;

typedef struct Splitter {
    IrBuilder builder;
    Pair *pairs; // by id
} Splitter;

static const char *const helpers[IR_OP_COUNT] = {
    [IR_SMULHI] = "__long_mul_hi",
    [IR_UMULHI] = "__ulong_mul_hi",
    [IR_SDIV] = "__long_divide",
    [IR_UDIV] = "__ulong_divide",
    [IR_SREM] = "__long_remainder",
    [IR_UREM] = "__ulong_remainder",
    [IR_FLOAT_TO_SINT] = "__long_from_float",
    [IR_FLOAT_TO_UINT] = "__ulong_from_float",
    [IR_SINT_TO_FLOAT] = "__long_to_float",
    [IR_UINT_TO_FLOAT] = "__ulong_to_float",
};

static bool involves_long(const IrInstr *instr)
{
    bool found = instr->type == IR_I64;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        found |= instr->operands[i]->type == IR_I64;
    }
    return found;
}

static bool call_helpers(IrFunction *function)
{
    Routines *routines = routines_create(function->arena, function->pointer_int);
    bool changed = false;
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        IrOp op = instr->op;
        if (!helpers[op] || !involves_long(instr)) {
            continue;
        }
        IrBuilder builder = ir_builder_before(function, instr);
        ir_replace(instr, call_routine(routines, &builder, helpers[op], instr->operands));
        changed = true;
    }
    ir_resolve_all(function);
    return changed;
}

static Pair pair_of(const Splitter *splitter, const IrInstr *value)
{
    if (ir_is_constant(value)) {
        IrFunction *function = splitter->builder.function;
        return (Pair){ir_constant(function, IR_I32, (uint32_t)value->bits),
                      ir_constant(function, IR_I32, value->bits >> 32)};
    }
    return splitter->pairs[value->id];
}

static Pair each_half(IrBuilder *builder, IrOp op, Pair a, Pair b)
{
    IrInstr *low = ir_binary(builder, op, a.low, b.low);
    return (Pair){low, ir_binary(builder, op, a.high, b.high)};
}

static Pair choose(IrBuilder *builder, IrInstr *condition, Pair a, Pair b)
{
    IrInstr *low = ir_ternary(builder, IR_SELECT, condition, a.low, b.low);
    return (Pair){low, ir_ternary(builder, IR_SELECT, condition, a.high, b.high)};
}

static Pair add_or_subtract(IrBuilder *builder, IrOp op, Pair a, Pair b)
{
    Pair result = each_half(builder, op, a, b);
    IrInstr *wraps = op == IR_ADD ? ir_binary(builder, IR_ULT, result.low, a.low)
                                  : ir_binary(builder, IR_ULT, a.low, b.low);
    result.high = ir_binary(builder, op, result.high, ir_convert(builder, IR_ZEXT, IR_I32, wraps));
    return result;
}

static Pair multiply(IrBuilder *builder, Pair a, Pair b)
{
    Pair cross = each_half(builder, IR_MUL, a, (Pair){b.high, b.low});
    IrInstr *high = ir_binary(builder, IR_UMULHI, a.low, b.low);
    high = ir_binary(builder, IR_ADD, high, ir_binary(builder, IR_ADD, cross.low, cross.high));
    return (Pair){ir_binary(builder, IR_MUL, a.low, b.low), high};
}

// The bits that a shift by `count` modulo 32 moves into the other half.
static IrInstr *crossing_bits(IrBuilder *builder, IrOp back, IrInstr *half, IrInstr *count)
{
    IrInstr *rest = ir_binary_int(builder, IR_XOR, count, 31);
    return ir_binary(builder, back, ir_binary_int(builder, back, half, 1), rest);
}

static Pair shift(IrBuilder *builder, IrOp op, Pair a, IrInstr *count)
{
    IrInstr *zero = ir_int(builder, IR_I32, 0);
    IrInstr *is_far = ir_binary(builder, IR_NE, ir_binary_int(builder, IR_AND, count, 32), zero);
    if (op == IR_SHL) {
        Pair near = each_half(builder, IR_SHL, a, (Pair){count, count});
        IrInstr *crossing = crossing_bits(builder, IR_LSHR, a.low, count);
        near.high = ir_binary(builder, IR_OR, near.high, crossing);
        return choose(builder, is_far, (Pair){zero, near.low}, near);
    }
    IrInstr *high = ir_binary(builder, op, a.high, count);
    IrInstr *low = ir_binary(builder, IR_LSHR, a.low, count);
    low = ir_binary(builder, IR_OR, low, crossing_bits(builder, IR_SHL, a.high, count));
    IrInstr *fill = op == IR_ASHR ? ir_binary_int(builder, IR_ASHR, a.high, 31) : zero;
    return choose(builder, is_far, (Pair){high, fill}, (Pair){low, high});
}

static IrInstr *compare(IrBuilder *builder, IrOp op, Pair a, Pair b)
{
    if (op == IR_EQ || op == IR_NE) {
        Pair tests = each_half(builder, op, a, b);
        return ir_binary(builder, op == IR_EQ ? IR_AND : IR_OR, tests.low, tests.high);
    }
    IrOp low_op = op == IR_SLT || op == IR_ULT ? IR_ULT : IR_ULE;
    IrInstr *is_tie = ir_binary(builder, IR_EQ, a.high, b.high);
    IrInstr *by_low = ir_binary(builder, low_op, a.low, b.low);
    return ir_ternary(builder, IR_SELECT, is_tie, by_low, ir_binary(builder, op, a.high, b.high));
}

IrInstr *count_bits_of_halves(IrBuilder *builder, IrOp op, IrInstr *low, IrInstr *high)
{
    IrInstr *in_low = ir_unary(builder, op, low);
    IrInstr *in_high = ir_unary(builder, op, high);
    if (op == IR_CLZ) {
        IrInstr *zero = ir_int(builder, IR_I32, 0);
        IrInstr *reaches_low = ir_binary(builder, IR_EQ, high, zero);
        in_low = ir_ternary(builder, IR_SELECT, reaches_low, in_low, zero);
    }
    return ir_binary(builder, IR_ADD, in_low, in_high);
}

static Pair extend(IrBuilder *builder, IrOp op, IrInstr *value)
{
    IrInstr *low = value->type == IR_I32 ? value : ir_convert(builder, op, IR_I32, value);
    return (Pair){low, op == IR_SEXT ? ir_binary_int(builder, IR_ASHR, low, 31)
                                     : ir_int(builder, IR_I32, 0)};
}

// Loads the half at `offset`, or stores `value` there.
static IrInstr *access_half(IrBuilder *builder, const IrInstr *access, int offset, IrInstr *value)
{
    IrInstr *address = ir_offset_by(builder, access->operands[0], offset);
    unsigned alignment = offset ? MIN(access->alignment, 4) : access->alignment;
    IrInstr *half = value ? ir_store(builder, access->space, address, value, alignment)
                          : ir_load(builder, IR_I32, access->space, address, alignment);
    half->is_volatile = access->is_volatile;
    return half;
}

static Pair access_halves(IrBuilder *builder, const IrInstr *access, Pair value)
{
    IrInstr *low = access_half(builder, access, 0, value.low);
    return (Pair){low, access_half(builder, access, 4, value.high)};
}

static Pair split_arithmetic(IrBuilder *builder, IrOp op, Pair a, Pair b)
{
    switch (op) {
    case IR_ADD:
    case IR_SUB:
        return add_or_subtract(builder, op, a, b);
    case IR_MUL:
        return multiply(builder, a, b);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return each_half(builder, op, a, b);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return shift(builder, op, a, b.low);
    case IR_SMIN:
    case IR_UMIN:
        return choose(builder, compare(builder, op == IR_SMIN ? IR_SLT : IR_ULT, a, b), a, b);
    case IR_SMAX:
    case IR_UMAX:
        return choose(builder, compare(builder, op == IR_SMAX ? IR_SLT : IR_ULT, a, b), b, a);
    case IR_CLZ:
    case IR_POPCOUNT:
        return (Pair){count_bits_of_halves(builder, op, a.low, a.high), ir_int(builder, IR_I32, 0)};
    default:
        arena_fail(builder->function->arena, "this device has no 64-bit %s", ir_ops[op].name);
    }
}

// For an instruction whose type is i64. The operands of a phi's halves are filled in later.
static Pair split_value(Splitter *splitter, IrInstr *instr, const Pair operands[3])
{
    IrBuilder *builder = &splitter->builder;
    switch (instr->op) {
    case IR_ARGUMENT: {
        IrInstr *low = ir_argument(builder, IR_I32, instr->argument_offset);
        return (Pair){low, ir_argument(builder, IR_I32, instr->argument_offset + 4)};
    }
    case IR_PHI:
    case IR_RESULT: {
        IrInstr *low = ir_build(builder, instr->op, IR_I32, instr->operand_count, NULL);
        return (Pair){low, ir_build(builder, instr->op, IR_I32, instr->operand_count, NULL)};
    }
    case IR_ZEXT:
    case IR_SEXT:
        return extend(builder, instr->op, instr->operands[0]);
    case IR_SELECT:
        return choose(builder, instr->operands[0], operands[1], operands[2]);
    case IR_LOAD:
        return access_halves(builder, instr, (Pair){0});
    default:
        return split_arithmetic(builder, instr->op, operands[0], operands[1]);
    }
}

static void split_instr(Splitter *splitter, IrInstr *instr)
{
    IrBuilder *builder = &splitter->builder;
    Pair operands[3] = {0};
    ir_resolve_operands(instr);
    for (uint32_t i = 0; i < MIN(instr->operand_count, COUNT_OF(operands)); i++) {
        if (instr->operands[i]->type == IR_I64) {
            operands[i] = pair_of(splitter, instr->operands[i]);
        }
    }
    if (instr->type == IR_I64) {
        splitter->pairs[instr->id] = split_value(splitter, instr, operands);
        ir_remove(instr);
    } else if (instr->op == IR_STORE) {
        access_halves(builder, instr, operands[1]);
        ir_remove(instr);
    } else if (instr->op == IR_TRUNC) {
        ir_replace(instr, ir_resize(builder, instr->type, operands[0].low, false));
    } else if (ir_ops[instr->op].rule == IR_RULE_INTEGER_TEST) {
        ir_replace(instr, compare(builder, instr->op, operands[0], operands[1]));
    } else {
        arena_fail(builder->function->arena, "this device has no double precision");
    }
}

static void connect_phi(const Splitter *splitter, const IrInstr *phi)
{
    Pair halves = splitter->pairs[phi->id];
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        Pair operand = pair_of(splitter, phi->operands[i]);
        halves.low->operands[i] = operand.low;
        halves.high->operands[i] = operand.high;
    }
}

void pass_split_long_integers(IrFunction *function, const Variant *variant)
{
    if (call_helpers(function)) {
        pass_inline(function, variant);
        pass_specialize_target(function, &variant->target);
        pass_promote_variables(function);
    }
    Splitter splitter = {.pairs = ARENA_ARRAY(function->arena, Pair, function->id_count)};
    IrInstrList phis = {0};
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (!involves_long(instr)) {
            continue;
        }
        if (ir_ops[instr->op].rule == IR_RULE_PHI) {
            ARRAY_PUSH(function->arena, &phis, instr);
        }
        splitter.builder = ir_builder_before(function, instr);
        split_instr(&splitter, instr);
    }
    for (size_t i = 0; i < phis.count; i++) {
        connect_phi(&splitter, phis.items[i]);
    }
    ir_resolve_all(function);
}

void pass_split_long_accesses(IrFunction *function)
{
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if ((instr->op != IR_LOAD && instr->op != IR_STORE) ||
            ir_type_bits(ir_access_type(instr)) != 64) {
            continue;
        }
        IrBuilder builder = ir_builder_before(function, instr);
        if (instr->op == IR_STORE) {
            IrInstr *bits = ir_reinterpret(&builder, IR_I64, instr->operands[1]);
            IrInstr *low = ir_resize(&builder, IR_I32, bits, false);
            IrInstr *high = ir_binary_int(&builder, IR_LSHR, bits, 32);
            access_halves(&builder, instr, (Pair){low, ir_resize(&builder, IR_I32, high, false)});
            ir_remove(instr);
        } else {
            Pair halves = access_halves(&builder, instr, (Pair){0});
            IrInstr *low = ir_resize(&builder, IR_I64, halves.low, false);
            IrInstr *high = ir_resize(&builder, IR_I64, halves.high, false);
            high = ir_binary_int(&builder, IR_SHL, high, 32);
            IrInstr *bits = ir_binary(&builder, IR_OR, low, high);
            ir_replace(instr, ir_reinterpret(&builder, instr->type, bits));
        }
    }
    ir_resolve_all(function);
}
