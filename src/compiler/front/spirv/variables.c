// Variables of functions, of the module, and built-in ones. Those of the module are made when
// something first names them.
#include "compiler/front/spirv/translator.h"

typedef enum Dimensions {
    NO_DIMENSIONS,
    IDS,   // 0 beyond the third
    SIZES, // 1 there
} Dimensions;

typedef struct BuiltIn {
    uint32_t number;
    const char *function; // that gives it, or each of its components
    Dimensions dimensions;
    SpirvCapability capability;
} BuiltIn;

static const BuiltIn built_ins[] = {
    {24, "get_num_groups", SIZES, CAPABILITY_KERNEL},
    {25, "get_local_size", SIZES, CAPABILITY_KERNEL},
    {26, "get_group_id", IDS, CAPABILITY_KERNEL},
    {27, "get_local_id", IDS, CAPABILITY_KERNEL},
    {28, "get_global_id", IDS, CAPABILITY_KERNEL},
    {29, "get_local_linear_id", NO_DIMENSIONS, CAPABILITY_KERNEL},
    {30, "get_work_dim", NO_DIMENSIONS, CAPABILITY_KERNEL},
    {31, "get_global_size", SIZES, CAPABILITY_KERNEL},
    {32, "get_enqueued_local_size", SIZES, CAPABILITY_KERNEL},
    {33, "get_global_offset", IDS, CAPABILITY_KERNEL},
    {34, "get_global_linear_id", NO_DIMENSIONS, CAPABILITY_KERNEL},
    {36, "get_sub_group_size", NO_DIMENSIONS, CAPABILITY_GROUPS},
    {37, "get_max_sub_group_size", NO_DIMENSIONS, CAPABILITY_GROUPS},
    {38, "get_num_sub_groups", NO_DIMENSIONS, CAPABILITY_GROUPS},
    {39, "get_enqueued_num_sub_groups", NO_DIMENSIONS, CAPABILITY_GROUPS},
    {40, "get_sub_group_id", NO_DIMENSIONS, CAPABILITY_GROUPS},
    {41, "get_sub_group_local_id", NO_DIMENSIONS, CAPABILITY_GROUPS},
    {4416, "get_sub_group_eq_mask", NO_DIMENSIONS, CAPABILITY_GROUPS},
    {4417, "get_sub_group_ge_mask", NO_DIMENSIONS, CAPABILITY_GROUPS},
    {4418, "get_sub_group_gt_mask", NO_DIMENSIONS, CAPABILITY_GROUPS},
    {4419, "get_sub_group_le_mask", NO_DIMENSIONS, CAPABILITY_GROUPS},
    {4420, "get_sub_group_lt_mask", NO_DIMENSIONS, CAPABILITY_GROUPS},
};

static const BuiltIn *find_built_in(Translator *translator, const Instruction *variable)
{
    const Instruction *decoration = decorations_of(translator, variable->result)->built_in;
    uint32_t number = reader_word(&translator->reader, decoration, 2);
    for (size_t i = 0; i < COUNT_OF(built_ins); i++) {
        if (built_ins[i].number == number) {
            return &built_ins[i];
        }
    }
    reject_op(translator, "%%%u is the built-in variable %u, which OpenCL does not have",
              variable->result, number);
}

static Value ask_for(Translator *translator, const BuiltIn *built_in, const SpirvType *type)
{
    require_capability(translator, built_in->capability);
    reject_unless(translator, has_lanes_of(type, OpTypeInt),
                  "a built-in variable is not an integer");
    bool takes_dimension = built_in->dimensions != NO_DIMENSIONS;
    Formula formula = {format_call(translator, built_in->function, takes_dimension), "u"};
    if (!takes_dimension) {
        return call_library(translator, type, formula, NULL, 0);
    }
    Value value = blank_value(translator, type);
    for (unsigned i = 0; i < value.parts.count; i++) {
        Value dimension = word_value(translator, i);
        value.parts.parts[i] =
            call_library(translator, lane_type(type), formula, &dimension, 1).parts.parts[0];
    }
    value.beyond =
        ir_int(translator->builder, type_part(type->c, 0), built_in->dimensions == SIZES);
    return value;
}

// Each function that names one fills a private copy when it starts. The passes remove the copy.
Value built_in_variable(Translator *translator, const Instruction *variable)
{
    IrBuilder *builder = translator->builder;
    Meaning *meaning = meaning_of(translator, variable->result);
    reject_unless(translator, translator->block, "a built-in variable is not a constant");
    if (meaning->function == builder->function) {
        return meaning->value;
    }
    const SpirvType *pointer = type_of_id(translator, variable->type);
    const SpirvType *type = pointee_of(translator, pointer);
    IrBuilder here = *builder;
    *builder = ir_builder_before(here.function, translator->prologue_end);
    Value value = ask_for(translator, find_built_in(translator, variable), type);
    Site copy = lower_temporary(translator->lowering, type->c);
    store_value(translator, copy, value);
    *builder = here;
    meaning->function = builder->function;
    meaning->value = scalar_value(translator, pointer, copy.base);
    meaning->value.is_built_in = true;
    meaning->value.beyond = value.beyond;
    return meaning->value;
}

static Constant *initializer_of(Translator *translator, const Instruction *variable)
{
    if (variable->operand_count < 2) {
        return NULL;
    }
    Constant *constant = constant_of_id(translator, variable->operands[1]);
    const SpirvType *type = pointee_of(translator, type_of_id(translator, variable->type));
    reject_unless(translator, constant && types_match(constant->type, type),
                  "the initial value is not a constant of the variable's type");
    return constant;
}

// The variables of a work-group belong to no list until place_local_variables has run.
Constant *reach_variable(Translator *translator, const Instruction *variable)
{
    SpirvId id = variable->result;
    Meaning *meaning = meaning_of(translator, id);
    const Decorations *decorations = decorations_of(translator, id);
    const SpirvType *pointer = type_of_id(translator, variable->type);
    const Type *type = sized_type(translator, pointee_of(translator, pointer))->c;
    if (pointer->space == IR_PRIVATE || pointer->space == IR_GENERIC || decorations->built_in) {
        return NULL;
    }
    IrVariableList unlisted = {0};
    IrVariable *made =
        ir_variable_append(translator->module->arena,
                           pointer->space == IR_LOCAL ? &unlisted : &translator->module->variables,
                           name_of(translator, id), pointer->space, type_size(type),
                           MAX(type_alignment(type), alignment_of(translator, id)));
    made->is_external = decorations->linkage_name && pointer->space != IR_LOCAL;
    made->is_weak = made->is_external && decorations->linkage == LINKAGE_ONCE;
    Constant address = {.type = pointer, .base = made};
    meaning->constant = arena_copy(translator->scratch, &address, sizeof address);
    bool is_imported = made->is_external && decorations->linkage == LINKAGE_IMPORT;
    if (is_imported) {
        return meaning->constant;
    }
    // A string must be there at once for printf. Other values may lead to ever more variables.
    const Instruction *initializer =
        variable->operand_count > 1 ? reader_definition(&translator->reader, variable->operands[1])
                                    : NULL;
    if (initializer && initializer->op != OpVariable &&
        meaning_of(translator, initializer->result)->constant) {
        const Instruction *user = translator->reader.at;
        define_variable(translator, variable);
        translator->reader.at = user;
    } else {
        ARRAY_PUSH(translator->scratch, &translator->pending, variable);
    }
    return meaning->constant;
}

void define_variable(Translator *translator, const Instruction *variable)
{
    translator->reader.at = variable;
    IrVariable *made = meaning_of(translator, variable->result)->constant->base;
    Constant *initializer = initializer_of(translator, variable);
    if (made->space != IR_LOCAL) {
        reject_unless(translator,
                      made->space != IR_GLOBAL ||
                          compile_target_has(translator->request->target, FEATURE_GLOBAL_VARIABLES),
                      "it needs " FEATURE_GLOBAL_VARIABLES ", which this device lacks");
        write_initializer(translator, made, initializer);
    } else if (initializer &&
               reader_definition(&translator->reader, variable->operands[1])->op != OpUndef) {
        map_put(translator->scratch, &translator->local_initializers, &made, sizeof made,
                storage_of(translator, initializer));
    }
}

Value translate_op_variable(Translator *translator)
{
    SpirvId id = translator->reader.at->result;
    const SpirvType *pointer = result_type(translator);
    const SpirvType *type = sized_type(translator, pointee_of(translator, pointer));
    reject_unless(translator, pointer->space == IR_PRIVATE,
                  "a function's variable must have the storage class Function");
    uint32_t alignment = MAX(type_alignment(type->c), alignment_of(translator, id));
    Site site = lower_temporary(translator->lowering,
                                type_aligned(translator->scratch, type->c, alignment));
    site.base->variable->name = name_of(translator, id);
    if (operand_count(translator) > 1) {
        store_value(translator, site, operand_like(translator, 1, type));
    }
    return scalar_value(translator, pointer, site.base);
}
