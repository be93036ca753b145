// A variable is an array of integers or of vectors. A binding is a block around an array, with one
// view of it for each type of element that is accessed.
#include "compiler/shader/spirv/printer.h"

enum {
    WORD_SIZE = 4,
    QUAD_SIZE = 16,
    ADDRESS_WORDS = 2,
};

static const SpvOp atomic_ops[IR_ATOMIC_COUNT] = {
    [IR_ATOMIC_ADD] = SpvOpAtomicIAdd,
    [IR_ATOMIC_AND] = SpvOpAtomicAnd,
    [IR_ATOMIC_OR] = SpvOpAtomicOr,
    [IR_ATOMIC_XOR] = SpvOpAtomicXor,
    [IR_ATOMIC_SMIN] = SpvOpAtomicSMin,
    [IR_ATOMIC_SMAX] = SpvOpAtomicSMax,
    [IR_ATOMIC_UMIN] = SpvOpAtomicUMin,
    [IR_ATOMIC_UMAX] = SpvOpAtomicUMax,
    [IR_ATOMIC_EXCHANGE] = SpvOpAtomicExchange,
    [IR_ATOMIC_COMPARE_EXCHANGE] = SpvOpAtomicCompareExchange,
    [IR_ATOMIC_LOAD] = SpvOpAtomicLoad,
};

static bool has_addresses(const ShaderTarget *target)
{
    return (target->capabilities & SHADER_BUFFER_ADDRESSES) != 0;
}

static uint32_t address_words(const ShaderTarget *target, uint32_t bindings)
{
    return has_addresses(target) ? ADDRESS_WORDS * (uint32_t)__builtin_popcount(bindings) : 0;
}

uint32_t spirv_block_size(const ShaderTarget *target, const ShaderInterface *interface)
{
    uint32_t words = address_words(target, interface->used_bindings) + interface->word_count;
    return (uint32_t)align_up(words * WORD_SIZE, QUAD_SIZE);
}

bool spirv_uses_push_constants(const ShaderTarget *target, const ShaderInterface *interface)
{
    return spirv_block_size(target, interface) <= target->push_size;
}

static void decorate(SpirvModule *module, Operands operands)
{
    spirv_emit(module, SECTION_DECORATIONS, SpvOpDecorate, operands);
}

static void decorate_member(SpirvModule *module, uint32_t block, SpvDecoration decoration,
                            bool applies)
{
    if (applies) {
        spirv_emit(module, SECTION_DECORATIONS, SpvOpMemberDecorate,
                   OPERANDS(block, 0, decoration));
    }
}

static uint32_t declare_block_around(SpirvModule *module, uint32_t array, uint32_t stride)
{
    uint32_t block = spirv_new_id(module);
    spirv_emit(module, SECTION_GLOBALS, SpvOpTypeStruct, OPERANDS(block, array));
    decorate(module, OPERANDS(array, SpvDecorationArrayStride, stride));
    decorate(module, OPERANDS(block, SpvDecorationBlock));
    spirv_emit(module, SECTION_DECORATIONS, SpvOpMemberDecorate,
               OPERANDS(block, 0, SpvDecorationOffset, 0));
    return block;
}

void spirv_bind(SpirvModule *module, uint32_t variable, uint32_t binding)
{
    decorate(module, OPERANDS(variable, SpvDecorationDescriptorSet, 0));
    decorate(module, OPERANDS(variable, SpvDecorationBinding, binding));
}

static SpvStorageClass block_storage(const Shader *shader)
{
    return spirv_uses_push_constants(shader->target, &shader->interface)
               ? SpvStorageClassPushConstant
               : SpvStorageClassUniform;
}

// An array of vectors has the same layout in both storage classes.
static void declare_parameter_block(SpirvPrinter *printer)
{
    SpirvModule *module = printer->module;
    const Shader *shader = printer->shader;
    uint32_t size = spirv_block_size(shader->target, &shader->interface);
    if (size == 0) {
        return;
    }
    uint32_t array = spirv_new_id(module);
    spirv_emit(module, SECTION_GLOBALS, SpvOpTypeArray,
               OPERANDS(array, spirv_words_type(module, 4), spirv_word(module, size / QUAD_SIZE)));
    SpvStorageClass storage = block_storage(shader);
    printer->block =
        spirv_variable(module, storage, declare_block_around(module, array, QUAD_SIZE));
    if (storage == SpvStorageClassUniform) {
        spirv_bind(module, printer->block, SPIRV_BLOCK_BINDING);
    }
}

static SpvStorageClass storage_of(const IrVariable *variable)
{
    return variable->space == IR_LOCAL ? SpvStorageClassWorkgroup : SpvStorageClassFunction;
}

void spirv_declare_memory(SpirvPrinter *printer)
{
    SpirvModule *module = printer->module;
    const IrVariableList *variables = &printer->shader->function->variables;
    printer->variables = ARENA_ARRAY(module->arena, uint32_t, variables->count);
    for (size_t i = 0; i < variables->count; i++) {
        const IrVariable *variable = variables->items[i];
        unsigned sizes = printer->shader->arrays[SHADER_BINDING_LIMIT + i].element_sizes;
        unsigned size = sizes ? sizes : WORD_SIZE;
        uint32_t element = size > WORD_SIZE ? spirv_words_type(module, size / WORD_SIZE)
                                            : spirv_type(printer, ir_integer_type(8 * size));
        uint32_t length = spirv_word(module, (uint32_t)divide_up(MAX(variable->size, 1), size));
        uint32_t type = spirv_declare_type(module, SpvOpTypeArray, OPERANDS(element, length));
        printer->variables[i] = spirv_variable(module, storage_of(variable), type);
    }
    declare_parameter_block(printer);
}

static uint32_t point_to_parameter(SpirvPrinter *printer, uint32_t word)
{
    SpirvModule *module = printer->module;
    uint32_t type =
        spirv_pointer_type(module, block_storage(printer->shader), spirv_words_type(module, 1));
    return spirv_compute(printer, SpvOpAccessChain, type,
                         OPERANDS(printer->block, spirv_word(module, 0),
                                  spirv_word(module, word / 4), spirv_word(module, word % 4)));
}

void spirv_print_argument(SpirvPrinter *printer, const IrInstr *argument)
{
    const Shader *shader = printer->shader;
    uint32_t word = address_words(shader->target, shader->interface.used_bindings) +
                    argument->argument_offset / WORD_SIZE;
    spirv_define(printer, argument, SpvOpLoad, spirv_type(printer, IR_I32),
                 OPERANDS(point_to_parameter(printer, word)));
}

// As a pair of words, which needs no 64-bit integers.
static uint32_t load_address(SpirvPrinter *printer, uint32_t binding)
{
    const Shader *shader = printer->shader;
    uint32_t earlier = shader->interface.used_bindings & ((1U << binding) - 1);
    uint32_t halves[ADDRESS_WORDS];
    for (uint32_t i = 0; i < ADDRESS_WORDS; i++) {
        uint32_t pointer = point_to_parameter(printer, address_words(shader->target, earlier) + i);
        halves[i] =
            spirv_compute(printer, SpvOpLoad, spirv_type(printer, IR_I32), OPERANDS(pointer));
    }
    return spirv_compute(printer, SpvOpCompositeConstruct,
                         spirv_words_type(printer->module, ADDRESS_WORDS),
                         (Operands){halves, ADDRESS_WORDS});
}

static uint32_t element_type(SpirvPrinter *printer, const IrInstr *access)
{
    SpirvModule *module = printer->module;
    if (access->op == IR_LOAD_VECTOR || access->op == IR_STORE_VECTOR) {
        return spirv_words_type(module, element_size_of_access(access) / WORD_SIZE);
    }
    IrType type = ir_access_type(access);
    if (object_of_access(access)->op == IR_ADDRESS) {
        return spirv_type(printer, type);
    }
    if (type == IR_I8) {
        spirv_require(module, SpvCapabilityStorageBuffer8BitAccess, "SPV_KHR_8bit_storage");
    } else if (type == IR_I16) {
        spirv_require(module, SpvCapabilityStorageBuffer16BitAccess, NULL);
    } else if (type == IR_I64) {
        spirv_require(module, SpvCapabilityInt64Atomics, NULL);
    }
    return spirv_type(printer, type);
}

static uint32_t declare_view(SpirvPrinter *printer, uint32_t binding, uint32_t element,
                             uint32_t size)
{
    SpirvModule *module = printer->module;
    const ShaderArray *array = &printer->shader->arrays[binding];
    uint32_t elements = spirv_new_id(module);
    spirv_emit(module, SECTION_GLOBALS, SpvOpTypeRuntimeArray, OPERANDS(elements, element));
    uint32_t block = declare_block_around(module, elements, size);
    decorate_member(module, block, SpvDecorationNonWritable, array->is_readonly);
    decorate_member(module, block, SpvDecorationCoherent, array->is_coherent);
    decorate_member(module, block, SpvDecorationVolatile, array->is_volatile);
    if (has_addresses(printer->shader->target)) {
        decorate_member(module, block, SpvDecorationRestrict, array->is_restrict);
        return spirv_pointer_type(module, SpvStorageClassPhysicalStorageBuffer, block);
    }
    uint32_t variable = spirv_variable(module, SpvStorageClassStorageBuffer, block);
    spirv_bind(module, variable, binding);
    decorate(module,
             OPERANDS(variable, array->is_restrict ? SpvDecorationRestrict : SpvDecorationAliased));
    return variable;
}

// A view is a variable, or with buffer addresses the type that an address is cast to.
static uint32_t view_of(SpirvPrinter *printer, const IrInstr *access, uint32_t element)
{
    uint32_t binding = array_of_access(access);
    uint32_t *view = spirv_known_id(printer->module, SpvOpTypeRuntimeArray,
                                    OPERANDS(printer->function, binding, element));
    if (!*view) {
        *view = declare_view(printer, binding, element, element_size_of_access(access));
    }
    return *view;
}

static uint32_t point_to_binding(SpirvPrinter *printer, const IrInstr *access, uint32_t element)
{
    uint32_t view = view_of(printer, access, element);
    if (!has_addresses(printer->shader->target)) {
        return view;
    }
    uint32_t *pointer = spirv_known_id(printer->module, SpvOpBitcast, OPERANDS(view));
    if (!*pointer) {
        *pointer = spirv_compute(printer, SpvOpBitcast, view,
                                 OPERANDS(load_address(printer, array_of_access(access))));
    }
    return *pointer;
}

// All accesses to a view must go through one pointer, or `Restrict` would not hold of it.
void spirv_cast_addresses(SpirvPrinter *printer)
{
    const IrFunction *function = printer->shader->function;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_is_access(instr) && object_of_access(instr)->op == IR_ARGUMENT) {
            point_to_binding(printer, instr, element_type(printer, instr));
        }
    }
}

static uint32_t point_to_block(SpirvPrinter *printer, const IrInstr *access, uint32_t element)
{
    if (!is_by_address(access)) {
        return point_to_binding(printer, access, element);
    }
    const IrInstr *object = object_of_access(access);
    uint32_t address = ir_is_constant(object)
                           ? spirv_constant(printer->module, IR_I64, object->bits)
                           : spirv_value(printer, object->operands[0]);
    spirv_type(printer, IR_I64);
    return spirv_compute(printer, SpvOpConvertUToPtr, view_of(printer, access, element),
                         OPERANDS(address));
}

static SpvStorageClass storage_of_access(const SpirvPrinter *printer, const IrInstr *access)
{
    const IrInstr *object = object_of_access(access);
    if (object->op == IR_ADDRESS) {
        return storage_of(object->variable);
    }
    return has_addresses(printer->shader->target) ? SpvStorageClassPhysicalStorageBuffer
                                                  : SpvStorageClassStorageBuffer;
}

static uint32_t point_to_element(SpirvPrinter *printer, const IrInstr *access, uint32_t element)
{
    const IrInstr *object = object_of_access(access);
    uint32_t index = spirv_value(printer, access->operands[0]->operands[1]);
    uint32_t type =
        spirv_pointer_type(printer->module, storage_of_access(printer, access), element);
    if (object->op == IR_ADDRESS) {
        return spirv_compute(printer, SpvOpAccessChain, type,
                             OPERANDS(printer->variables[object->variable->id], index));
    }
    uint32_t block = point_to_block(printer, access, element);
    return spirv_compute(printer, SpvOpAccessChain, type,
                         OPERANDS(block, spirv_word(printer->module, 0), index));
}

static void print_atomic(SpirvPrinter *printer, const IrInstr *atomic, uint32_t type,
                         uint32_t pointer)
{
    bool is_local = storage_of_access(printer, atomic) == SpvStorageClassWorkgroup;
    uint32_t scope = spirv_word(printer->module, is_local ? SpvScopeWorkgroup : SpvScopeDevice);
    uint32_t relaxed = spirv_word(printer->module, SpvMemorySemanticsMaskNone);
    uint32_t value = spirv_value(printer, atomic->operands[1]);
    SpvOp op = atomic_ops[atomic->atomic];
    if (op == SpvOpAtomicLoad) {
        spirv_define(printer, atomic, op, type, OPERANDS(pointer, scope, relaxed));
    } else if (op == SpvOpAtomicCompareExchange) {
        uint32_t replacement = spirv_value(printer, atomic->operands[2]);
        spirv_define(printer, atomic, op, type,
                     OPERANDS(pointer, scope, relaxed, relaxed, replacement, value));
    } else {
        spirv_define(printer, atomic, op, type, OPERANDS(pointer, scope, relaxed, value));
    }
}

static uint32_t stored_value(SpirvPrinter *printer, const IrInstr *store, uint32_t type)
{
    uint32_t ids[QUAD_SIZE / WORD_SIZE] = {0};
    uint32_t count = store->operand_count - 1;
    for (uint32_t i = 0; i < count; i++) {
        ids[i] = spirv_value(printer, store->operands[1 + i]);
    }
    return count == 1
               ? ids[0]
               : spirv_compute(printer, SpvOpCompositeConstruct, type, (Operands){ids, count});
}

void spirv_print_access(SpirvPrinter *printer, const IrInstr *access)
{
    SpirvModule *module = printer->module;
    uint32_t type = element_type(printer, access);
    uint32_t pointer = point_to_element(printer, access, type);
    if (access->op == IR_ATOMIC) {
        print_atomic(printer, access, type, pointer);
        return;
    }
    size_t start = access->type == IR_VOID
                       ? spirv_emit(module, SECTION_CODE, SpvOpStore,
                                    OPERANDS(pointer, stored_value(printer, access, type)))
                       : spirv_emit(module, SECTION_CODE, SpvOpLoad,
                                    OPERANDS(type, spirv_value(printer, access), pointer));
    uint32_t flags = access->is_volatile ? SpvMemoryAccessVolatileMask : 0;
    if (storage_of_access(printer, access) == SpvStorageClassPhysicalStorageBuffer) {
        spirv_append(module, SECTION_CODE, start,
                     OPERANDS(flags | SpvMemoryAccessAlignedMask, element_size_of_access(access)));
    } else if (flags) {
        spirv_append(module, SECTION_CODE, start, OPERANDS(flags));
    }
}
