// Constants and specialisation constants. They belong to no function, so each use makes the IR for
// one anew, and an aggregate lies in a variable of the constant space.
#include <string.h>

#include "compiler/front/spirv/translator.h"
#include "compiler/ir/evaluate.h"

enum {
    CONSTANT_SIZE_LIMIT = 64 << 20,
    ADDRESSING_MODE_COUNT = 5,
    MOST_FOLDED = 512, // instructions, counted at each use
};

static Constant *create_constant(Translator *translator, const SpirvType *type, uint64_t bits)
{
    charge_bytes(translator, sizeof(Constant));
    Constant constant = {.type = sized_type(translator, type), .bits = bits};
    return arena_copy(translator->scratch, &constant, sizeof constant);
}

Constant *constant_of_id(Translator *translator, SpirvId id)
{
    const Instruction *definition = reader_definition(&translator->reader, id);
    Meaning *meaning = meaning_of(translator, id);
    // Functions come last, and those that have been reached have given their variables a value.
    if (!meaning->constant && definition->op == OpVariable && !meaning->value.type) {
        return reach_variable(translator, definition);
    }
    return meaning->constant;
}

uint64_t integer_of_id(Translator *translator, SpirvId id)
{
    const Constant *constant = meaning_of(translator, id)->constant;
    if (!constant || constant->type->op != OpTypeInt || constant->base) {
        reject_op(translator, "%%%u is not an integer constant", id);
    }
    return constant->bits;
}

static Constant *constant_operand_like(Translator *translator, uint32_t index,
                                       const SpirvType *type)
{
    SpirvId id = literal_operand(translator, index);
    Constant *constant = constant_of_id(translator, id);
    if (!constant || (type && !types_match(constant->type, type))) {
        reject_op(translator, "%%%u is not a constant of the right type", id);
    }
    return constant;
}

static Constant *element_of(Translator *translator, const Constant *composite, uint32_t index)
{
    const SpirvType *type = member_of(translator, composite->type, index).type;
    return composite->elements ? (Constant *)composite->elements[index]
                               : create_constant(translator, type, 0);
}

// Memory

typedef struct Initialization {
    IrVariable *variable;
    uint8_t *bytes;
} Initialization;

static void write_at(Translator *translator, Initialization *target, uint32_t offset,
                     const Constant *constant)
{
    uint32_t size = type_size(constant->type->c);
    charge_bytes(translator, constant->base ? sizeof(IrRelocation) : sizeof(uint32_t));
    if (constant->base) {
        reject_unless(translator, size == translator->request->target->pointer_bits / 8,
                      "an initial value holds part of an address");
        reject_unless(translator, ir_is_program_scope(constant->base),
                      "an initial value holds the address of a work-group's variable");
        IrRelocation relocation = {offset, constant->base, (int64_t)constant->bits};
        ARRAY_PUSH(translator->module->arena, &target->variable->relocations, relocation);
    } else if (constant->bits || constant->high_bits) {
        memcpy(target->bytes + offset, (uint64_t[]){constant->bits, constant->high_bits}, size);
    }
    for (uint32_t i = 0; constant->elements && size > 0 && i < member_count(constant->type); i++) {
        write_at(translator, target, offset + member_of(translator, constant->type, i).offset,
                 constant->elements[i]);
    }
}

// A null constant means zeros.
void write_initializer(Translator *translator, IrVariable *variable, const Constant *constant)
{
    if (variable->size > CONSTANT_SIZE_LIMIT) {
        reject_op(translator, "'%s' is larger than %d MiB", variable->name,
                  CONSTANT_SIZE_LIMIT >> 20);
    }
    charge_bytes(translator, variable->size);
    Initialization target = {variable, arena_alloc(translator->module->arena, variable->size + 1)};
    variable->contents = target.bytes;
    if (constant) {
        write_at(translator, &target, 0, constant);
    }
    while (variable->space == IR_GLOBAL && variable->zero_tail < variable->size &&
           target.bytes[variable->size - variable->zero_tail - 1] == 0) {
        variable->zero_tail++;
    }
}

IrVariable *storage_of(Translator *translator, Constant *constant)
{
    const Type *type = constant->type->c;
    if (!constant->storage) {
        constant->storage = ir_module_add_variable(translator->module, "literal", IR_CONSTANT_SPACE,
                                                   type_size(type), type_alignment(type));
        write_initializer(translator, constant->storage, constant);
    }
    return constant->storage;
}

static IrInstr *build_scalar(IrBuilder *builder, const Constant *constant, IrType type)
{
    if (!constant || !constant->base) {
        return ir_constant(builder->function, type, constant ? constant->bits : 0);
    }
    IrInstr *address =
        ir_offset_by(builder, ir_address(builder, constant->base), (int64_t)constant->bits);
    return ir_reinterpret(builder, type, address);
}

Value constant_value(Translator *translator, Constant *constant)
{
    const SpirvType *type = constant->type;
    if (is_aggregate(type)) {
        Site site = {.base = ir_address(translator->builder, storage_of(translator, constant)),
                     .alignment = type_alignment(type->c),
                     .space = IR_CONSTANT_SPACE};
        return value_at(type, site);
    }
    Value value = blank_value(translator, type);
    for (unsigned i = 0; i < value.parts.count; i++) {
        const Constant *lane = constant->elements ? constant->elements[i] : constant;
        value.parts.parts[i] = build_scalar(translator->builder, lane, type_part(type->c, i));
    }
    if (type_is_int128(type->c)) {
        value.parts.parts[1] =
            ir_constant(translator->builder->function, IR_I64, constant->high_bits);
    }
    return value;
}

// Folding

typedef struct Folded {
    bool is_known;
    uint64_t bits;
    IrVariable *base;
} Folded;

static Folded fold_within(const IrInstr *instr, unsigned *budget)
{
    if (instr->op == IR_CONSTANT || instr->op == IR_ADDRESS) {
        return instr->op == IR_CONSTANT ? (Folded){true, instr->bits, NULL}
                                        : (Folded){true, 0, instr->variable};
    }
    Folded operands[3] = {0};
    uint64_t bits[3] = {0};
    if (!ir_has(instr, IR_PURE) || instr->operand_count == 0 || *budget == 0) {
        return (Folded){0};
    }
    --*budget;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = fold_within(instr->operands[i], budget);
        bits[i] = operands[i].bits;
        if (!operands[i].is_known || (i > 0 && operands[i].base && instr->op != IR_SELECT)) {
            return (Folded){0};
        }
    }
    Folded result = operands[0];
    switch (instr->op) {
    case IR_SELECT:
        return operands[bits[0] ? 1 : 2];
    case IR_POINTER_TO_INT:
    case IR_INT_TO_POINTER:
        return result;
    case IR_OFFSET:
        result.bits += (uint64_t)ir_sign_extend(instr->operands[1]->type, bits[1]);
        return result;
    default:
        result.is_known =
            (!result.base || instr->op == IR_ADD || instr->op == IR_SUB) &&
            ir_evaluate(instr->op, instr->type, instr->operands[0]->type, bits, &result.bits);
        return result;
    }
}

static Folded fold(const IrInstr *instr)
{
    return fold_within(instr, &(unsigned){MOST_FOLDED});
}

const char *known_string(const IrInstr *pointer)
{
    Folded address = fold(pointer);
    const IrVariable *variable = address.base;
    if (!address.is_known || !variable || variable->space != IR_CONSTANT_SPACE ||
        !variable->contents || address.bits >= variable->size) {
        return NULL;
    }
    const char *text = (const char *)variable->contents + address.bits;
    return memchr(text, '\0', variable->size - address.bits) ? text : NULL;
}

static Constant *fold_part(Translator *translator, const SpirvType *type, const IrInstr *part)
{
    Folded folded = fold(part);
    reject_unless(translator, folded.is_known,
                  "its value cannot be worked out before the kernel runs");
    Constant *constant = create_constant(translator, type, folded.bits);
    constant->base = folded.base;
    return constant;
}

// Translates the instruction as a function would, and evaluates the IR.
static Constant *fold_instruction(Translator *translator)
{
    const SpirvType *type = result_type(translator);
    const Instruction *instruction = translator->reader.at;
    bool is_operation = instruction->op != OpVariable && instruction->op != OpPhi &&
                        instruction->op != OpFunctionCall && !is_module_level(instruction);
    reject_unless(translator, is_operation && !is_aggregate(type),
                  "it cannot make such a constant");
    Value value = run_handler(translator, instruction);
    reject_unless(translator, value.type && type->op != OpTypeImage && !type_is_int128(type->c),
                  "it cannot make such a constant");
    if (type->op != OpTypeVector) {
        return fold_part(translator, type, value.parts.parts[0]);
    }
    Constant *vector = create_constant(translator, type, 0);
    vector->elements = ARENA_ARRAY(translator->scratch, const Constant *, value.parts.count);
    for (unsigned i = 0; i < value.parts.count; i++) {
        vector->elements[i] = fold_part(translator, type->element, value.parts.parts[i]);
    }
    return vector;
}

// A copy of the composite with OpCompositeInsert's object at its indices from `index` on.
static Constant *insert_into(Translator *translator, const Constant *composite, uint32_t index)
{
    if (index == operand_count(translator)) {
        return constant_operand_like(translator, 0, composite->type);
    }
    uint32_t count = member_count(composite->type);
    uint32_t chosen = literal_operand(translator, index);
    charge_bytes(translator, (uint64_t)count * sizeof(Constant *));
    Constant *inner = insert_into(translator, element_of(translator, composite, chosen), index + 1);
    Constant *copy = create_constant(translator, composite->type, 0);
    copy->elements = ARENA_ARRAY(translator->scratch, const Constant *, count);
    for (uint32_t i = 0; i < count; i++) {
        copy->elements[i] = i == chosen ? inner : element_of(translator, composite, i);
    }
    return copy;
}

static Constant *evaluate_operation(Translator *translator)
{
    const SpirvType *type = result_type(translator);
    if (current_op(translator) == OpCompositeInsert) {
        return insert_into(translator, constant_operand_like(translator, 1, type), 2);
    }
    if (current_op(translator) == OpSelect && is_aggregate(type)) {
        bool condition = constant_operand_like(translator, 0, NULL)->bits;
        return constant_operand_like(translator, condition ? 1 : 2, type);
    }
    if (current_op(translator) != OpCompositeExtract) {
        return fold_instruction(translator);
    }
    Constant *constant = constant_operand_like(translator, 0, NULL);
    for (uint32_t i = 1; i < operand_count(translator); i++) {
        constant = element_of(translator, constant, literal_operand(translator, i));
    }
    reject_unless(translator, types_match(constant->type, type), "the member has another type");
    return constant;
}

// Declaring

static uint64_t specialize(Translator *translator, uint64_t bits)
{
    const Instruction *decoration =
        decorations_of(translator, translator->reader.at->result)->specialization;
    if (!decoration) {
        return bits;
    }
    uint32_t id = reader_word(&translator->reader, decoration, 2);
    const SpirvSpecialization *given = map_get(&translator->specializations, &id, sizeof id);
    return given ? given->bits : bits;
}

static uint64_t low_bits(uint64_t bits, unsigned width)
{
    return bits & UINT64_MAX >> (64 - width);
}

// Of 1 to 64 bits, from this word on.
static uint64_t literal_bits(const Translator *translator, uint32_t index, unsigned width)
{
    uint32_t size = width > 32 ? sizeof(uint64_t) : sizeof(uint32_t);
    return low_bits(reader_number(&translator->reader, translator->reader.at, index, size), width);
}

static uint64_t scalar_bits(Translator *translator, const SpirvType *type)
{
    SpirvOp op = current_op(translator);
    if (op == OpConstant || op == OpSpecConstant) {
        reject_unless(translator,
                      type->op == OpTypeInt || type->op == OpTypeOddInt || type->op == OpTypeFloat,
                      "its type is not a number");
        unsigned width = type->odd_bits ? MIN(type->odd_bits, 64) : 8 * type->c->size;
        return low_bits(specialize(translator, literal_bits(translator, 0, width)), width);
    }
    reject_unless(translator, type->op == OpTypeBool, "its type is not bool");
    return specialize(translator, op == OpConstantTrue || op == OpSpecConstantTrue) != 0;
}

static Constant *read_scalar(Translator *translator, const SpirvType *type)
{
    Constant *scalar = create_constant(translator, type, scalar_bits(translator, type));
    if (type->odd_bits > 64) {
        scalar->high_bits = literal_bits(translator, 2, type->odd_bits - 64);
    }
    return scalar;
}

static uint64_t sampler_bits(Translator *translator, const SpirvType *type)
{
    uint32_t addressing = literal_operand(translator, 0);
    reject_unless(translator, type->op == OpTypeSampler && addressing < ADDRESSING_MODE_COUNT,
                  "it is not a valid sampler");
    return addressing * IR_SAMPLER_CLAMP_TO_EDGE |
           (literal_operand(translator, 1) ? IR_SAMPLER_NORMALIZED : 0) |
           (literal_operand(translator, 2) ? IR_SAMPLER_LINEAR : IR_SAMPLER_NEAREST);
}

static Constant *read_composite(Translator *translator, const SpirvType *type)
{
    uint32_t count = operand_count(translator);
    reject_unless(translator, count == member_count(type) && (count > 0 || is_aggregate(type)),
                  "it does not have one operand for each member of its type");
    Constant *composite = create_constant(translator, type, 0);
    composite->elements = ARENA_ARRAY(translator->scratch, const Constant *, count);
    for (uint32_t i = 0; i < count; i++) {
        composite->elements[i] =
            constant_operand_like(translator, i, member_of(translator, type, i).type);
    }
    return composite;
}

static Constant *read_constant(Translator *translator)
{
    const SpirvType *type = result_type(translator);
    switch (current_op(translator)) {
    case OpConstantNull:
        return create_constant(translator, type, 0);
    case OpConstantSampler:
        return create_constant(translator, type, sampler_bits(translator, type));
    case OpConstantComposite:
    case OpSpecConstantComposite:
        return read_composite(translator, type);
    case OpSpecConstantOp: {
        const Instruction *holder = translator->reader.at;
        Instruction operation = reader_embedded(&translator->reader, 0);
        translator->reader.at = arena_copy(translator->scratch, &operation, sizeof operation);
        Constant *constant = evaluate_operation(translator);
        translator->reader.at = holder;
        return constant;
    }
    default:
        return read_scalar(translator, type);
    }
}

Value translate_op_constant(Translator *translator)
{
    Constant *constant = read_constant(translator);
    meaning_of(translator, translator->reader.at->result)->constant = constant;
    return (Value){0};
}

Value translate_op_undefined(Translator *translator)
{
    if (has_values(result_type(translator))) {
        meaning_of(translator, translator->reader.at->result)->constant =
            create_constant(translator, result_type(translator), 0);
    }
    return (Value){0};
}
