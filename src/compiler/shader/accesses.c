#include "compiler/shader/accesses.h"

#include "compiler/shader/lowering.h"

const IrInstr *object_of_access(const IrInstr *access)
{
    const IrInstr *object = access->operands[0];
    while (ir_ops[object->op].rule == IR_RULE_OFFSET) {
        object = object->operands[0];
    }
    return object;
}

bool is_by_address(const IrInstr *access)
{
    IrOp op = object_of_access(access)->op;
    return op != IR_ARGUMENT && op != IR_ADDRESS;
}

uint32_t array_of_access(const IrInstr *access)
{
    const IrInstr *object = object_of_access(access);
    if (object->op == IR_ADDRESS) {
        return SHADER_BINDING_LIMIT + object->variable->id;
    }
    return object->op == IR_ARGUMENT ? object->argument_offset : ADDRESSED_ARRAY;
}

const IrVariable *local_variable_of(const IrInstr *instr)
{
    const IrInstr *object = ir_is_access(instr) ? object_of_access(instr) : NULL;
    bool is_local = object && object->op == IR_ADDRESS && object->variable->space == IR_LOCAL;
    return is_local ? object->variable : NULL;
}

unsigned element_size_of_access(const IrInstr *access)
{
    bool is_vector = access->op == IR_LOAD_VECTOR || access->op == IR_STORE_VECTOR;
    return is_vector ? access->alignment : ir_type_bits(ir_access_type(access)) / 8;
}

uint32_t find_swapped_bindings(const IrFunction *function)
{
    uint32_t bindings = 0;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_ATOMIC && instr->atomic == IR_ATOMIC_COMPARE_EXCHANGE &&
            array_of_access(instr) < SHADER_BINDING_LIMIT) {
            bindings |= 1U << array_of_access(instr);
        }
    }
    return bindings;
}

uint32_t find_loaded_bindings(const IrFunction *function)
{
    uint32_t bindings = 0;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_is_access(instr) && ir_has(instr, IR_READS) &&
            array_of_access(instr) < SHADER_BINDING_LIMIT) {
            bindings |= 1U << array_of_access(instr);
        }
    }
    return bindings;
}

bool is_final_store(const IrInstr *instr, uint32_t loaded_bindings)
{
    return ir_is_access(instr) && !ir_has(instr, IR_READS) &&
           array_of_access(instr) < SHADER_BINDING_LIMIT &&
           !(loaded_bindings >> array_of_access(instr) & 1);
}

IrInstr *address_of_place(IrBuilder *builder, const Place *place)
{
    IrInstr *address = place->object;
    if (place->variable) {
        address = ir_binary(builder, IR_OFFSET, address, ir_resolve(place->variable));
    }
    return ir_binary(builder, IR_OFFSET, address, ir_int(builder, IR_I32, place->constant));
}

IrInstr *status_address(IrBuilder *builder, size_t field)
{
    IrInstr *status = ir_argument(builder, IR_POINTER, SERVICE_BINDING);
    return ir_binary(builder, IR_OFFSET, status, ir_int(builder, IR_I32, (int64_t)field));
}

IrInstr *build_word_atomic(IrBuilder *builder, IrAtomic kind, IrSpace space, IrInstr *address,
                           IrInstr *value, IrInstr *replacement)
{
    IrInstr *operands[] = {address, value, replacement};
    IrInstr *atomic = ir_build(builder, IR_ATOMIC, IR_I32, replacement ? 3 : 2, operands);
    atomic->atomic = kind;
    atomic->space = space;
    atomic->alignment = sizeof(uint32_t);
    return atomic;
}
