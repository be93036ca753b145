// Translates loads, stores and atomics: picks the address mode, and folds the last scalar steps of
// the address into the access itself.
#include "devices/cpu/interpreter/translator.h"

static const MemorySteps *steps_for(const Translator *translator, IrType type)
{
    return &translator->code.memory_steps[floor_log2(ir_type_size(translator->function, type))];
}

static void set_base(Translator *translator, Operation *access, Register *base)
{
    const Operation *sum = code_definition(base, IR_ADD);
    if (sum && sum->operands[1]->is_constant) {
        int64_t bytes = ir_sign_extend(translator->function->pointer_int, sum->operands[1]->bits);
        if (bytes == (int32_t)bytes) {
            access->immediate = (int32_t)bytes;
            base = sum->operands[0];
        }
    }
    access->operands[ACCESS_BASE] = base;
}

static void set_bias(Operation *access, Register *bias)
{
    const Operation *product = code_definition(bias, IR_MUL);
    const Operation *shift = code_definition(bias, IR_SHL);
    access->bias_scale = 1;
    if (product && product->operands[1]->is_constant) {
        access->bias_scale = (uint32_t)product->operands[1]->bits;
        bias = product->operands[0];
    } else if (shift && shift->operands[1]->is_constant) {
        access->bias_scale <<= shift->operands[1]->bits & 31;
        bias = shift->operands[0];
    }
    access->operands[ACCESS_BIAS] = bias;
}

static void set_first_address(Translator *translator, Operation *access, Register *address)
{
    set_base(translator, access, address);
    const Operation *offset = code_definition(access->operands[ACCESS_BASE], IR_OFFSET);
    if (offset) {
        access->operands[ACCESS_BASE] = offset->operands[0];
        set_bias(access, offset->operands[1]);
    }
}

static AddressMode set_address(Translator *translator, Operation *access, RegisterValue address,
                               unsigned size)
{
    if (is_scalar(address.whole)) {
        set_first_address(translator, access, address.whole);
        return ADDRESS_UNIFORM;
    }
    access->mask = translator->code.mask;
    if (!address.index) {
        set_base(translator, access, address.whole);
        return ADDRESS_POINTERS;
    }
    access->index_scale = (uint32_t)address.scale;
    if (address.index == translator->lane_numbers && is_constant(address.bias, 0)) {
        set_first_address(translator, access, address.base);
        return address.scale == size ? ADDRESS_CONSECUTIVE : ADDRESS_STRIDED;
    }
    set_base(translator, access, address.base);
    set_bias(access, address.bias);
    access->operands[ACCESS_INDEX] = address.index;
    return ADDRESS_INDEXED;
}

static bool is_in_loop(const IrInstr *instr)
{
    const IrInstr *owner = instr->parent->owner;
    while (owner && owner->op != IR_LOOP) {
        owner = owner->parent->owner;
    }
    return owner != NULL;
}

static AddressMode refine_mode(Translator *translator, const IrInstr *instr, AddressMode mode)
{
    if (instr->op == IR_ARGUMENT || instr->space != IR_GLOBAL) {
        return mode;
    }
    if (!is_in_loop(instr)) {
        return mode == ADDRESS_CONSECUTIVE ? ADDRESS_STREAMED : mode;
    }
    translator->walks_many_lines |= mode != ADDRESS_UNIFORM && mode != ADDRESS_CONSECUTIVE;
    return mode;
}

static RegisterValue emit_load(Translator *translator, const IrInstr *instr, RegisterValue address)
{
    IrType type = instr->type;
    Code *code = &translator->code;
    Operation load = {0};
    unsigned size = ir_type_size(translator->function, type);
    AddressMode mode =
        refine_mode(translator, instr, set_address(translator, &load, address, size));
    RegisterClass kind = vector_class(lane_type(translator, type));
    load.handler = steps_for(translator, type)->load[mode];
    load.result = code_register(code, mode == ADDRESS_UNIFORM ? CLASS_SCALAR : kind);
    load.result->is_invariant = instr->op == IR_ARGUMENT;
    load.needs_own_result = mode == ADDRESS_INDEXED || mode == ADDRESS_POINTERS;
    return plain_value(translator, type, code_emit(code, load)->result);
}

RegisterValue translate_argument(Translator *translator, const IrInstr *instr)
{
    Code *code = &translator->code;
    IrType type = ir_integer_type(8 * sizeof(void *)); // an emulated kernel's pointers may differ
    Register *block = code_launch_field(code, offsetof(FrameHeader, launch.arguments));
    Register *slot =
        code_binary(code, IR_ADD, type, block, code_constant(code, type, instr->argument_offset));
    return emit_load(translator, instr, (RegisterValue){.whole = slot});
}

static void translate_store(Translator *translator, const IrInstr *instr)
{
    Code *code = &translator->code;
    const IrInstr *stored = instr->operands[1];
    IrType type = stored->type;
    // A store takes only the low bytes of a lane anyway.
    if (stored->op == IR_TRUNC && stored->operands[0]->type != IR_I64) {
        stored = stored->operands[0];
    }
    RegisterValue value = registers_of(translator, stored);
    Operation store = {.has_effect = true};
    AddressMode mode = set_address(translator, &store, address_of_access(translator, instr),
                                   ir_type_size(translator->function, type));
    store.handler = steps_for(translator, type)->store[refine_mode(translator, instr, mode)];
    // Where several work-items store to one address, any of them may win.
    store.operands[ACCESS_VALUE] =
        mode == ADDRESS_UNIFORM ? first_lane_of(translator, stored->type, value, 0)
                                : code_vector(code, lane_type(translator, type), value.whole);
    code_emit(code, store);
}

static Register *vector_operand(Translator *translator, const IrInstr *instr, unsigned index)
{
    const IrInstr *operand = instr->operands[index];
    return code_vector(&translator->code, lane_type(translator, operand->type),
                       registers_of(translator, operand).whole);
}

static RegisterValue translate_atomic(Translator *translator, const IrInstr *instr)
{
    Code *code = &translator->code;
    const MemorySteps *steps = steps_for(translator, instr->type);
    bool is_shared = instr->space != IR_LOCAL && instr->space != IR_PRIVATE;
    Operation atomic = {
        .handler = is_shared ? steps->atomic : steps->unshared_atomic,
        .result = code_register(code, vector_class(instr->type)),
        .mask = code->mask,
        .index_scale = instr->atomic,
        .has_effect = true,
    };
    set_base(translator, &atomic, vector_operand(translator, instr, 0));
    atomic.operands[ACCESS_VALUE] = vector_operand(translator, instr, instr->operand_count - 1);
    if (instr->atomic == IR_ATOMIC_COMPARE_EXCHANGE) {
        atomic.operands[ACCESS_EXPECTED] = vector_operand(translator, instr, 1);
    }
    return plain_value(translator, instr->type, code_emit(code, atomic)->result);
}

RegisterValue translate_call(Translator *translator, const IrInstr *instr)
{
    Code *code = &translator->code;
    Operation call = {
        .handler = step_call_host,
        .mask = code->mask,
        .immediate = (int32_t)instr->callee->id,
        .has_effect = true,
        .needs_own_result = true,
    };
    for (unsigned k = 0; k < instr->operand_count; k++) {
        call.operands[k] = vector_operand(translator, instr, k);
    }
    if (instr->type == IR_VOID) {
        code_emit(code, call);
        return (RegisterValue){0};
    }
    call.result = code_register(code, vector_class(lane_type(translator, instr->type)));
    return plain_value(translator, instr->type, code_emit(code, call)->result);
}

RegisterValue translate_meeting(Translator *translator, const IrInstr *instr)
{
    Code *code = &translator->code;
    Operation meeting = {
        .handler = instr->op == IR_SHUFFLE ? step_shuffle : step_ballot,
        .mask = code->mask,
        .immediate = (int32_t)translator->function->sub_group_size,
        .needs_own_result = true,
    };
    for (unsigned k = 0; k < instr->operand_count; k++) {
        meeting.operands[k] = vector_operand(translator, instr, k);
    }
    meeting.result = code_register(code, CLASS_VECTOR_32);
    return plain_value(translator, instr->type, code_emit(code, meeting)->result);
}

RegisterValue translate_access(Translator *translator, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_LOAD:
        return emit_load(translator, instr, address_of_access(translator, instr));
    case IR_STORE:
        translate_store(translator, instr);
        return (RegisterValue){0};
    default:
        return translate_atomic(translator, instr);
    }
}
