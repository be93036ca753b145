// Translates the pure ops. Steps exist only for 32 and 64 bits, so narrower arithmetic is widened.
#include "devices/cpu/interpreter/translator.h"

enum {
    // Lane 0 may be dead, with an offset outside its object. Below this stride, that offset stays
    // within the margin that VARIANT_NARROW_OBJECT_SIZE leaves, and so has not wrapped.
    POINTER_STRIDE_LIMIT = (1 << 23) / INTERPRETER_MAX_GROUP_SIZE,
};

IrType lane_type(const Translator *translator, IrType type)
{
    if (type == IR_POINTER) {
        return translator->function->pointer_int;
    }
    return type == IR_I8 || type == IR_I16 ? IR_I32 : type;
}

static Register *constant_i32(Translator *translator, int64_t value)
{
    return code_constant(&translator->code, IR_I32, (uint64_t)value);
}

RegisterValue plain_value(Translator *translator, IrType type, Register *whole)
{
    if (type == IR_I32 && !is_scalar(whole)) {
        return (RegisterValue){whole, .index = whole, .base = constant_i32(translator, 0),
                               .scale = 1};
    }
    return (RegisterValue){.whole = whole};
}

RegisterValue registers_of(Translator *translator, const IrInstr *instr)
{
    if (ir_is_constant(instr)) {
        return (RegisterValue){.whole = code_constant(&translator->code, IR_I64, instr->bits)};
    }
    return translator->values[instr->id];
}

static Register *whole_operand(Translator *translator, const IrInstr *instr, unsigned index)
{
    return index < instr->operand_count ? registers_of(translator, instr->operands[index]).whole
                                        : NULL;
}

// Sums

static Register *multiply_add(Code *code, IrType type, Register *vector, int64_t scale,
                              Register *addend)
{
    if (scale == 1) {
        return code_binary(code, IR_ADD, type, vector, addend);
    }
    if (is_constant(addend, 0) && scale > 0 && is_power_of_two((uint64_t)scale)) {
        Register *count = code_constant(code, type, floor_log2((uint64_t)scale));
        return code_binary(code, IR_SHL, type, vector, count);
    }
    Register *factor = code_constant(code, type, (uint64_t)scale);
    return code_pure(code, STEP_MULTIPLY_ADD, type, type, vector, factor, addend);
}

static RegisterValue integer_sum(Translator *translator, IrType type, Register *base,
                                 Register *index, uint64_t scale_bits)
{
    Code *code = &translator->code;
    int64_t scale = ir_sign_extend(type, scale_bits & ir_type_mask(type));
    if (scale == 0) {
        return (RegisterValue){.whole = base};
    }
    Register *extended = code_convert(code, IR_SEXT, type, IR_I32, index);
    return (RegisterValue){multiply_add(code, type, extended, scale, base), index, base, NULL,
                           scale};
}

static Register *add_offset(Translator *translator, Register *pointer, IrType type,
                            Register *offset)
{
    Code *code = &translator->code;
    IrType wide = translator->function->pointer_int;
    if (offset->is_constant) {
        offset = code_constant(code, wide, (uint64_t)ir_sign_extend(type, offset->bits));
    } else if (type == IR_I32 && wide == IR_I64 && is_scalar(pointer) && is_scalar(offset)) {
        return code_pure(code, IR_OFFSET, wide, type, pointer, offset, NULL);
    } else {
        offset = code_convert(code, type == IR_I32 ? IR_SEXT : IR_TRUNC, wide, type, offset);
    }
    return code_binary(code, IR_ADD, wide, pointer, offset);
}

RegisterValue pointer_sum(Translator *translator, Register *base, RegisterValue offset)
{
    RegisterValue sum = {
        .whole = add_offset(translator, base, IR_I32, offset.whole),
        .index = offset.index,
        .base = base,
        .bias = offset.base,
        .scale = offset.scale,
    };
    if (sum.index == translator->lane_numbers &&
        can_keep_strided(translator, IR_POINTER, sum.scale)) {
        sum.base = add_offset(translator, base, IR_I32, sum.bias);
        sum.bias = constant_i32(translator, 0);
    }
    return sum;
}

Register *offset_within(Translator *translator, RegisterValue pointer)
{
    Code *code = &translator->code;
    IrType wide = translator->function->pointer_int;
    if (!pointer.index) {
        return code_convert(code, IR_TRUNC, IR_I32, wide, pointer.whole);
    }
    Register *base = code_convert(code, IR_TRUNC, IR_I32, wide, pointer.base);
    base = code_binary(code, IR_ADD, IR_I32, base, pointer.bias);
    return multiply_add(code, IR_I32, pointer.index, pointer.scale, base);
}

bool can_keep_strided(const Translator *translator, IrType type, int64_t stride)
{
    if (!translator->lane_numbers) {
        return false;
    }
    if (type == IR_POINTER) {
        return stride > -POINTER_STRIDE_LIMIT && stride < POINTER_STRIDE_LIMIT;
    }
    return type == IR_I32 || type == IR_I64;
}

RegisterValue strided_value(Translator *translator, IrType type, Register *first, int64_t stride)
{
    if (stride == 0) {
        return (RegisterValue){.whole = first};
    }
    if (type == IR_POINTER) {
        RegisterValue offsets =
            strided_value(translator, IR_I32, constant_i32(translator, 0), stride);
        return pointer_sum(translator, first, offsets);
    }
    return integer_sum(translator, type, first, translator->lane_numbers, (uint64_t)stride);
}

Register *first_lane_of(Translator *translator, IrType type, RegisterValue value, int64_t stride)
{
    if (is_scalar(value.whole) && stride == 0) {
        return value.whole;
    }
    if (value.index && value.index == translator->lane_numbers && value.scale == stride) {
        return value.base;
    }
    static Handler *const handlers[CLASS_COUNT] = {
        [CLASS_LANE_SET] = step_extract_bool,
        [CLASS_VECTOR_32] = step_extract_32,
        [CLASS_VECTOR_64] = step_extract_64,
    };
    Code *code = &translator->code;
    Register *vector = code_vector(code, lane_type(translator, type), value.whole);
    Operation extract = {
        .handler = handlers[vector->kind],
        .result = code_register(code, CLASS_SCALAR),
        .mask = code->mask,
        .operands = {vector, code_constant(code, IR_I64, (uint64_t)stride)},
    };
    return code_emit(code, extract)->result;
}

static RegisterValue translate_offset(Translator *translator, const IrInstr *instr)
{
    RegisterValue pointer = registers_of(translator, instr->operands[0]);
    RegisterValue offset = registers_of(translator, instr->operands[1]);
    IrType type = instr->operands[1]->type;
    if (is_scalar(pointer.whole) && type == IR_I32 && offset.index) {
        return pointer_sum(translator, pointer.whole, offset);
    }
    if (is_scalar(pointer.whole) && offset.index && offset.index == translator->lane_numbers &&
        can_keep_strided(translator, IR_POINTER, offset.scale)) {
        Register *first = add_offset(translator, pointer.whole, type, offset.base);
        return strided_value(translator, IR_POINTER, first, offset.scale);
    }
    if (pointer.index && type == IR_I32 && offset.index) {
        Code *code = &translator->code;
        Register *earlier = multiply_add(code, type, pointer.index, pointer.scale, pointer.bias);
        Register *both = code_binary(code, IR_ADD, type, earlier, offset.whole);
        return pointer_sum(translator, pointer.base, plain_value(translator, type, both));
    }
    RegisterValue sum = {.whole = add_offset(translator, pointer.whole, type, offset.whole)};
    if (pointer.index && is_scalar(offset.whole)) {
        Register *base = add_offset(translator, pointer.base, type, offset.whole);
        sum = (RegisterValue){sum.whole, pointer.index, base, pointer.bias, pointer.scale};
    }
    return sum;
}

static Register *uniform_part(RegisterValue value)
{
    return value.index ? value.base : value.whole;
}

// The result as a sum, if the operands allow it; else `whole` is NULL.
static RegisterValue translate_as_sum(Translator *translator, const IrInstr *instr)
{
    Code *code = &translator->code;
    IrType type = instr->type;
    RegisterValue a = registers_of(translator, instr->operands[0]);
    RegisterValue b = registers_of(translator, instr->operands[1]);
    Register *index = a.index ? a.index : b.index;
    if (!index || (!a.index && !is_scalar(a.whole)) || (!b.index && !is_scalar(b.whole))) {
        return (RegisterValue){0};
    }
    if (instr->op == IR_ADD || instr->op == IR_SUB) {
        Register *base = code_binary(code, instr->op, type, uniform_part(a), uniform_part(b));
        uint64_t b_scale = instr->op == IR_ADD ? (uint64_t)b.scale : -(uint64_t)b.scale;
        if (!b.index || b.index == index) {
            return integer_sum(translator, type, base, index, (uint64_t)a.scale + b_scale);
        }
        if (type != IR_I32 || (a.scale != 1 && b_scale != 1)) {
            return (RegisterValue){0};
        }
        // The vectors are added apart from the uniform terms, which may then cost no pass at all.
        Register *both = a.scale == 1 ? multiply_add(code, type, b.index, (int64_t)b_scale, a.index)
                                      : multiply_add(code, type, a.index, a.scale, b.index);
        return integer_sum(translator, type, base, both, 1);
    }
    if (!b.whole->is_constant) {
        return (RegisterValue){0};
    }
    uint64_t factor = b.whole->bits;
    if (instr->op == IR_SHL) {
        factor = (uint64_t)1 << (factor & (ir_type_bits(type) - 1));
    }
    Register *base = code_binary(code, IR_MUL, type, a.base, code_constant(code, type, factor));
    return integer_sum(translator, type, base, index, (uint64_t)a.scale * factor);
}

// Values from outside

static Register *batch_id(Translator *translator, const IrInstr *instr, size_t array_offset)
{
    size_t offset = array_offset + instr->dimension * sizeof(uint64_t);
    return code_batch_field(&translator->code, CLASS_SCALAR, offset);
}

static RegisterValue translate_id(Translator *translator, const IrInstr *instr, size_t first_offset)
{
    Register *first = batch_id(translator, instr, first_offset);
    Register *coordinates = translator->coordinates[instr->dimension];
    if (!coordinates) {
        return (RegisterValue){.whole = first};
    }
    if (instr->op == IR_LOCAL_ID && translator->group_use == GROUPS_SYNCHRONIZED) {
        first = constant_i32(translator, 0);
    }
    return integer_sum(translator, instr->type, first, coordinates, 1);
}

static RegisterValue translate_launch_size(Translator *translator, const IrInstr *instr,
                                           size_t offset)
{
    offset += offsetof(FrameHeader, launch) + instr->dimension * sizeof(uint64_t);
    return (RegisterValue){.whole = code_launch_field(&translator->code, offset)};
}

static RegisterValue translate_address(Translator *translator, const IrVariable *variable)
{
    Code *code = &translator->code;
    IrType type = translator->function->pointer_int;
    if (variable->space == IR_PRIVATE) {
        return translate_private_address(translator, variable);
    }
    if (variable->space != IR_LOCAL) {
        uintptr_t address = (uintptr_t)(translator->constant_memory + variable->offset);
        return (RegisterValue){.whole = code_constant(code, type, address)};
    }
    Register *memory = code_launch_field(code, offsetof(FrameHeader, local_memory));
    Register *offset = code_constant(code, type, variable->offset);
    return (RegisterValue){.whole = code_binary(code, IR_ADD, type, memory, offset)};
}

// Narrow integers

static bool is_narrow(IrType type)
{
    return type == IR_I8 || type == IR_I16;
}

static Register *cut_to(Translator *translator, IrType type, Register *wide)
{
    if (!is_narrow(type)) {
        return wide;
    }
    Register *mask = constant_i32(translator, (int64_t)ir_type_mask(type));
    return code_binary(&translator->code, IR_AND, IR_I32, wide, mask);
}

static Register *with_sign(Translator *translator, IrType type, Register *narrow)
{
    if (!is_narrow(type)) {
        return narrow;
    }
    return code_convert(&translator->code, IR_SEXT, IR_I32, type, narrow);
}

static Register *translate_narrow(Translator *translator, IrOp op, IrType type, Register *a,
                                  Register *b)
{
    Code *code = &translator->code;
    int64_t bits = ir_type_bits(type);
    if (op == IR_CLZ || op == IR_POPCOUNT) {
        Register *count = code_pure(code, op, IR_I32, IR_I32, a, NULL, NULL);
        Register *excess = constant_i32(translator, op == IR_CLZ ? 32 - bits : 0);
        return code_binary(code, IR_SUB, IR_I32, count, excess);
    }
    if (ir_is_signed_op(op)) {
        a = with_sign(translator, type, a);
        b = with_sign(translator, type, b);
    }
    if (op == IR_SHL || op == IR_LSHR || op == IR_ASHR) {
        b = code_binary(code, IR_AND, IR_I32, b, constant_i32(translator, bits - 1));
    }
    if (op == IR_SMULHI || op == IR_UMULHI) {
        a = code_binary(code, IR_MUL, IR_I32, a, b);
        b = constant_i32(translator, bits);
        return cut_to(translator, type, code_binary(code, IR_LSHR, IR_I32, a, b));
    }
    Register *result = code_binary(code, op, IR_I32, a, b);
    bool may_overflow =
        ir_is_signed_op(op) || op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_SHL;
    bool is_test = ir_ops[op].rule == IR_RULE_INTEGER_TEST;
    return may_overflow && !is_test ? cut_to(translator, type, result) : result;
}

static Register *saturate_to(Translator *translator, IrType type, bool is_signed, Register *wide)
{
    Code *code = &translator->code;
    if (!is_narrow(type)) {
        return wide;
    }
    int64_t high = (int64_t)(ir_type_mask(type) >> is_signed);
    wide = code_binary(code, is_signed ? IR_SMIN : IR_UMIN, IR_I32, wide,
                       constant_i32(translator, high));
    if (!is_signed) {
        return wide;
    }
    wide = code_binary(code, IR_SMAX, IR_I32, wide, constant_i32(translator, -high - 1));
    return cut_to(translator, type, wide);
}

static Register *translate_conversion(Translator *translator, const IrInstr *instr)
{
    Code *code = &translator->code;
    IrType source = instr->operands[0]->type;
    IrType from = lane_type(translator, source);
    IrType to = lane_type(translator, instr->type);
    Register *a = whole_operand(translator, instr, 0);
    if (source == IR_BOOL) {
        uint64_t one = instr->op == IR_SEXT ? ir_type_mask(instr->type) : 1;
        return code_pure(code, IR_SELECT, to, to, a, code_constant(code, to, one),
                         code_constant(code, to, 0));
    }
    switch (instr->op) {
    case IR_BITCAST:
    case IR_POINTER_TO_INT:
    case IR_INT_TO_POINTER:
        return a;
    case IR_SEXT:
    case IR_SINT_TO_FLOAT:
        a = with_sign(translator, source, a);
        return cut_to(translator, instr->type, code_convert(code, instr->op, to, from, a));
    case IR_TRUNC:
        return cut_to(translator, instr->type, code_convert(code, instr->op, to, from, a));
    case IR_FLOAT_TO_SINT:
    case IR_FLOAT_TO_UINT:
        return saturate_to(translator, instr->type, instr->op == IR_FLOAT_TO_SINT,
                           code_convert(code, instr->op, to, from, a));
    default:
        return code_convert(code, instr->op, to, from, a);
    }
}

static Register *translate_libm(Translator *translator, const IrInstr *instr)
{
    Code *code = &translator->code;
    Register *a = whole_operand(translator, instr, 0);
    Register *b = whole_operand(translator, instr, instr->operand_count - 1);
    Operation call = {.handler = step_libm_scalar, .immediate = (int32_t)instr->libm};
    if (!is_scalar(a) || !is_scalar(b)) {
        a = code_vector(code, IR_F64, a);
        b = code_vector(code, IR_F64, b);
        call.handler = step_libm_vector;
        call.mask = code->mask;
    }
    call.operands[0] = a;
    call.operands[1] = b;
    call.result = code_register(code, a->kind);
    return code_emit(code, call)->result;
}

static Register *translate_whole(Translator *translator, const IrInstr *instr)
{
    if (instr->op == IR_LIBM) {
        return translate_libm(translator, instr);
    }
    if (ir_ops[instr->op].rule == IR_RULE_CONVERSION) {
        return translate_conversion(translator, instr);
    }
    IrType operand_type = instr->operands[instr->operand_count - 1]->type;
    Register *a = whole_operand(translator, instr, 0);
    Register *b = whole_operand(translator, instr, 1);
    if (is_narrow(operand_type) && instr->op != IR_SELECT) {
        return translate_narrow(translator, instr->op, operand_type, a, b);
    }
    return code_pure(&translator->code, instr->op, lane_type(translator, instr->type),
                     lane_type(translator, operand_type), a, b,
                     whole_operand(translator, instr, 2));
}

static RegisterValue translate_source(Translator *translator, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_ARGUMENT:
        return translate_argument(translator, instr);
    case IR_ADDRESS:
        return translate_address(translator, instr->variable);
    case IR_GLOBAL_ID:
        return translate_id(translator, instr, offsetof(FrameHeader, first_global_id));
    case IR_LOCAL_ID:
        return translate_id(translator, instr, offsetof(FrameHeader, first_local_id));
    case IR_GROUP_ID:
        return (RegisterValue){.whole =
                                   batch_id(translator, instr, offsetof(FrameHeader, group_id))};
    case IR_GLOBAL_SIZE:
        return translate_launch_size(translator, instr, offsetof(GroupContext, global_size));
    case IR_LOCAL_SIZE:
        return translate_launch_size(translator, instr, offsetof(GroupContext, local_size));
    case IR_GROUP_COUNT:
        return translate_launch_size(translator, instr, offsetof(GroupContext, group_count));
    case IR_GLOBAL_OFFSET:
        return translate_launch_size(translator, instr, offsetof(GroupContext, global_offset));
    case IR_DIMENSIONS:
        return translate_launch_size(translator, instr, offsetof(GroupContext, dimensions));
    default:
        arena_fail(translator->code.arena, "the interpreter cannot run `%s`",
                   ir_ops[instr->op].name);
    }
}

RegisterValue translate_pure(Translator *translator, const IrInstr *instr)
{
    if (instr->operand_count == 0) {
        return translate_source(translator, instr);
    }
    if (instr->op == IR_OFFSET) {
        return translate_offset(translator, instr);
    }
    bool is_linear =
        instr->op == IR_ADD || instr->op == IR_SUB || instr->op == IR_MUL || instr->op == IR_SHL;
    if (is_linear && !is_narrow(instr->type)) {
        RegisterValue sum = translate_as_sum(translator, instr);
        if (sum.whole) {
            return sum;
        }
    }
    RegisterValue a = registers_of(translator, instr->operands[0]);
    if (instr->op == IR_TRUNC && instr->type == IR_I32 && a.index) {
        Register *base = code_convert(&translator->code, IR_TRUNC, IR_I32, IR_I64, a.base);
        return integer_sum(translator, IR_I32, base, a.index, (uint64_t)a.scale);
    }
    return plain_value(translator, instr->type, translate_whole(translator, instr));
}
