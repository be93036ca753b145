// Enqueuing from a kernel, as the functions of builtins/enqueue.cl.
#include "compiler/front/spirv/translator.h"

// The operands of OpEnqueueKernel.
enum {
    ENQUEUE_RANGE = 2,
    ENQUEUE_INVOKE = 6,
    ENQUEUE_CAPTURES = 7,
    ENQUEUE_CAPTURES_SIZE = 8,
    ENQUEUE_CAPTURES_ALIGNMENT = 9,
    ENQUEUE_LOCAL_SIZES = 10,
};

enum {
    RANGE_WORDS = 10, // of a size_t each: the dimensions, and three each of offsets and sizes
};

// An aggregate is passed by its address, and any other value as it is.
static Value by_address(Translator *translator, Value value)
{
    if (!is_aggregate(value.type)) {
        return value;
    }
    SpirvType *pointer = ARENA_NEW(translator->scratch, SpirvType);
    const Type *c = type_pointer(translator->scratch, type_basic(TYPE_VOID),
                                 translator->request->target->pointer_bits / 8);
    *pointer = (SpirvType){.op = OpTypePointer, .c = c, .dense = c, .element = value.type};
    return scalar_value(translator, pointer, site_address(translator->lowering, value.site));
}

static void check_range_type(Translator *translator, const SpirvType *type)
{
    uint32_t size = RANGE_WORDS * (translator->request->target->pointer_bits / 8);
    reject_unless(translator, type->op == OpTypeStruct && type_size(type->c) == size,
                  "its range is not a struct of the dimensions and three arrays of three sizes");
}

// Clang's translator passes a pointer to it.
static Value range_operand(Translator *translator, uint32_t index)
{
    Value range = by_address(translator, value_operand(translator, index));
    check_range_type(translator, pointee_of(translator, range.type));
    return range;
}

Value translate_op_range(Translator *translator)
{
    check_range_type(translator, result_type(translator));
    Value range = blank_value(translator, result_type(translator));
    const SpirvType *sizes = value_operand(translator, 0).type;
    Value arguments[4] = {by_address(translator, range)};
    for (uint32_t i = 0; i < 3; i++) {
        arguments[1 + i] = by_address(translator, operand_like(translator, i, sizes));
    }
    const char *expression = "*(ndrange_t *)a0 = ndrange_1D(a3, a1, a2)";
    if (sizes->op == OpTypeArray) {
        reject_unless(translator,
                      sizes->c->length >= 1 && sizes->c->length <= 3 &&
                          type_size(sizes->element->c) * 8 ==
                              translator->request->target->pointer_bits,
                      "a range has 1 to 3 sizes, each as wide as a pointer");
        expression = text_format(translator->scratch,
                                 "*(ndrange_t *)a0 = __ndrange(%u, a3, a1, a2)", sizes->c->length);
    }
    call_library(translator, NULL, (Formula){expression, "u"}, arguments, COUNT_OF(arguments));
    return range;
}

bool is_block_function(Translator *translator, SpirvId id)
{
    const Instruction *function = reader_definition(&translator->reader, id);
    const SpirvType *signature = signature_of(translator, function);
    bool is_block = signature->element->op == OpTypeVoid && signature->members.count > 0;
    for (size_t i = 0; is_block && i < signature->members.count; i++) {
        const SpirvType *type = signature->members.items[i];
        is_block = type->op == OpTypePointer && type->space == (i == 0 ? IR_GENERIC : IR_LOCAL);
    }
    return is_block;
}

// The function gets the address of its kernel's copy of the captures.
static Symbol *describe_block(Translator *translator, SpirvId id, const Captures *captures)
{
    Arena *arena = translator->scratch;
    const SpirvType *signature =
        signature_of(translator, reader_definition(&translator->reader, id));
    SymbolList *parameters = ARENA_NEW(arena, SymbolList);
    for (size_t i = 0; i < signature->members.count; i++) {
        Symbol *parameter = ARENA_NEW(arena, Symbol);
        parameter->type = i == 0 ? captures->type : signature->members.items[i]->c;
        ARRAY_PUSH(arena, parameters, parameter);
    }
    Symbol *block = ARENA_NEW(arena, Symbol);
    block->kind = SYMBOL_FUNCTION;
    block->type = type_function(arena, type_basic(TYPE_VOID), parameters);
    block->function = ARENA_NEW(arena, Function);
    block->function->lowered =
        unpack_captures(translator, captures, reach_function(translator, id));
    return block;
}

static Value kernel_number(Translator *translator, const Captures *captures)
{
    SpirvId id = literal_operand(translator, ENQUEUE_INVOKE);
    reject_unless(translator, is_block_function(translator, id),
                  "its function must take a generic pointer and then local ones, and return void");
    Meaning *meaning = meaning_of(translator, id);
    bool is_new = !meaning->enqueued;
    if (is_new) {
        meaning->enqueued = describe_block(translator, id, captures);
    }
    const SymbolList *parameters = meaning->enqueued->type->parameters;
    reject_unless(translator,
                  type_size(parameters->items[0]->type) == captures->size &&
                      parameters->count - 1 == operand_count(translator) - ENQUEUE_LOCAL_SIZES,
                  "its sizes do not suit its function");
    uint32_t number = lower_block_kernel(translator->lowering, meaning->enqueued);
    if (is_new) {
        translator->finished_instr_count +=
            translator->module->kernels.items[number]->entry->id_count;
    }
    IrInstr *instr = ir_build(translator->builder, IR_KERNEL_NUMBER, IR_I32, 0, NULL);
    instr->kernel = number;
    return scalar_value(translator, translator->word_type, instr);
}

Value translate_op_enqueue(Translator *translator)
{
    uint32_t count = operand_count(translator);
    Value literal = pointer_operand(translator, ENQUEUE_CAPTURES);
    Captures captures =
        describe_captures(translator, literal, constant_operand(translator, ENQUEUE_CAPTURES_SIZE),
                          constant_operand(translator, ENQUEUE_CAPTURES_ALIGNMENT));
    Value *arguments = ARENA_ARRAY(translator->scratch, Value, count);
    arguments[ENQUEUE_INVOKE] = kernel_number(translator, &captures);
    arguments[ENQUEUE_RANGE] = range_operand(translator, ENQUEUE_RANGE);
    arguments[ENQUEUE_CAPTURES] = pack_captures(translator, &captures, literal);
    arguments[ENQUEUE_CAPTURES_SIZE] = word_value(translator, captures.size);
    Text sizes = {.arena = translator->scratch};
    for (uint32_t i = 0; i < count; i++) {
        arguments[i] = arguments[i].type ? arguments[i] : value_operand(translator, i);
        if (i >= ENQUEUE_LOCAL_SIZES) { // Clang's translator passes pointers to these too
            text_printf(&sizes, "%sa%u, ", arguments[i].type->op == OpTypePointer ? "*" : "", i);
        }
    }
    const char *expression =
        text_format(translator->scratch,
                    "__enqueue_bytes(a0, a1, a2, a3, a4, a5, a6, a7, a8, (ulong[]){%s0}, %u)",
                    text_string(&sizes), count - ENQUEUE_LOCAL_SIZES);
    return call_library(translator, result_type(translator), (Formula){expression, "u"}, arguments,
                        count);
}

Value translate_op_range_query(Translator *translator)
{
    Value range = range_operand(translator, 0);
    const char *expression =
        current_op(translator) == OpGetKernelNDrangeSubGroupCount
            ? "__get_kernel_sub_group_count_for_ndrange(*(__generic ndrange_t *)a0)"
            : "__get_kernel_max_sub_group_size_for_ndrange(*(__generic ndrange_t *)a0)";
    return call_library(translator, result_type(translator), (Formula){expression, "u"}, &range, 1);
}

// The queries have the same answers for every block, and so ignore it.
Value translate_op_queue_function(Translator *translator)
{
    static const struct {
        SpirvOp op;
        const char *function;
        uint32_t argument_count;
    } functions[] = {
        {OpEnqueueMarker, "enqueue_marker", 4},
        {OpGetDefaultQueue, "get_default_queue", 0},
        {OpCreateUserEvent, "create_user_event", 0},
        {OpIsValidEvent, "is_valid_event", 1},
        {OpRetainEvent, "retain_event", 1},
        {OpReleaseEvent, "release_event", 1},
        {OpSetUserEventStatus, "set_user_event_status", 2},
        {OpCaptureEventProfilingInfo, "capture_event_profiling_info", 3},
        {OpGetKernelWorkGroupSize, "__get_kernel_work_group_size", 0},
        {OpGetKernelPreferredWorkGroupSizeMultiple,
         "__get_kernel_preferred_work_group_size_multiple", 0},
        {OpGetKernelMaxNumSubgroups, "__get_kernel_max_sub_group_count", 0},
        {OpGetKernelLocalSizeForSubgroupCount, "__get_kernel_size_for_sub_group_count", 1},
    };
    size_t i = 0;
    while (functions[i].op != current_op(translator)) {
        i++;
    }
    Value arguments[4];
    for (uint32_t n = 0; n < functions[i].argument_count; n++) {
        arguments[n] = value_operand(translator, n);
    }
    const SpirvType *result = translator->reader.at->type ? result_type(translator) : NULL;
    Formula formula = {format_call(translator, functions[i].function, functions[i].argument_count),
                       "u"};
    return call_library(translator, result, formula, arguments, functions[i].argument_count);
}
