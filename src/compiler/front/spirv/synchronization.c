// Barriers, atomics and asynchronous copies. Scopes and memory semantics need not be constants, so
// builtins/spirv.cl turns them into OpenCL C's, and the passes fold that.
#include "compiler/front/spirv/translator.h"

// Each is a call with the object, its values, an order and a scope.
static const struct {
    SpirvOp op;
    SpirvOp scalar; // the type of the object; OpTypeVoid for an integer or a float
    const char *function;
    const char *values; // the arguments between the object and the order
    bool is_signed;
} atomics[] = {
    {OpAtomicLoad, OpTypeVoid, "atomic_load_explicit", "", false},
    {OpAtomicStore, OpTypeVoid, "atomic_store_explicit", "a3, ", false},
    {OpAtomicExchange, OpTypeVoid, "atomic_exchange_explicit", "a3, ", false},
    {OpAtomicCompareExchange, OpTypeInt, "__atomic_exchange_if", "a5, a4, ", false},
    {OpAtomicCompareExchangeWeak, OpTypeInt, "__atomic_exchange_if", "a5, a4, ", false},
    {OpAtomicIIncrement, OpTypeInt, "atomic_fetch_add_explicit", "1, ", false},
    {OpAtomicIDecrement, OpTypeInt, "atomic_fetch_sub_explicit", "1, ", false},
    {OpAtomicIAdd, OpTypeInt, "atomic_fetch_add_explicit", "a3, ", false},
    {OpAtomicISub, OpTypeInt, "atomic_fetch_sub_explicit", "a3, ", false},
    {OpAtomicSMin, OpTypeInt, "atomic_fetch_min_explicit", "a3, ", true},
    {OpAtomicUMin, OpTypeInt, "atomic_fetch_min_explicit", "a3, ", false},
    {OpAtomicSMax, OpTypeInt, "atomic_fetch_max_explicit", "a3, ", true},
    {OpAtomicUMax, OpTypeInt, "atomic_fetch_max_explicit", "a3, ", false},
    {OpAtomicAnd, OpTypeInt, "atomic_fetch_and_explicit", "a3, ", false},
    {OpAtomicOr, OpTypeInt, "atomic_fetch_or_explicit", "a3, ", false},
    {OpAtomicXor, OpTypeInt, "atomic_fetch_xor_explicit", "a3, ", false},
    {OpAtomicFlagTestAndSet, OpTypeInt, "atomic_flag_test_and_set_explicit", "", true},
    {OpAtomicFlagClear, OpTypeInt, "atomic_flag_clear_explicit", "", true},
    {OpAtomicFAddEXT, OpTypeFloat, "__atomic_float_add", "a3, ", false},
    {OpAtomicFMinEXT, OpTypeFloat, "__atomic_float_min", "a3, ", false},
    {OpAtomicFMaxEXT, OpTypeFloat, "__atomic_float_max", "a3, ", false},
};

Value translate_op_atomic(Translator *translator)
{
    size_t i = 0;
    while (atomics[i].op != current_op(translator)) {
        i++;
    }
    const SpirvType *pointer = pointer_operand(translator, 0).type;
    const SpirvType *object = pointee_of(translator, pointer);
    bool is_number = object->op == OpTypeInt || object->op == OpTypeFloat;
    reject_unless(translator,
                  is_number &&
                      (atomics[i].scalar == OpTypeVoid || atomics[i].scalar == object->op) &&
                      object->c->size >= sizeof(uint32_t),
                  "it is not supported for an object of this type");
    reject_unless(translator, pointer->space != IR_CONSTANT_SPACE,
                  "an atomic object cannot be in constant memory");
    // The library has no atomics for private memory, where an optimiser may find an object to be.
    IrSpace space = pointer->space == IR_PRIVATE ? IR_GENERIC : pointer->space;
    if (object->c->size == sizeof(uint64_t)) {
        require_capability(translator, CAPABILITY_INT64_ATOMICS);
    }
    Formula formula = {
        text_format(translator->scratch,
                    "%s((volatile %s atomic_%s *)a0, %s__order_of(a2), __scope_of(a1))",
                    atomics[i].function, spell_space(space),
                    signed_if(atomics[i].is_signed, object)->spelling, atomics[i].values),
        atomics[i].is_signed ? "s" : "u",
    };
    const SpirvType *result = translator->reader.at->type ? result_type(translator) : NULL;
    return call_library(translator, result, formula, operands_from(translator, 0),
                        operand_count(translator));
}

bool is_sub_group_scope(Translator *translator, uint32_t index)
{
    enum {
        SCOPE_WORK_GROUP = 2,
        SCOPE_SUB_GROUP = 3
    };
    uint64_t scope = constant_operand(translator, index);
    reject_unless(translator, scope == SCOPE_WORK_GROUP || scope == SCOPE_SUB_GROUP,
                  "its execution scope is neither the work-group nor the sub-group");
    if (scope == SCOPE_SUB_GROUP) {
        require_capability(translator, CAPABILITY_GROUPS);
    }
    return scope == SCOPE_SUB_GROUP;
}

Value translate_op_barrier(Translator *translator)
{
    uint32_t first = current_op(translator) == OpControlBarrier ? 1 : 0;
    const char *expression = first == 0 ? "__memory_barrier(a1)"
                             : is_sub_group_scope(translator, 0)
                                 ? "sub_group_barrier(__fences_of(a1), __scope_of(a0))"
                                 : "work_group_barrier(__fences_of(a1), __scope_of(a0))";
    Value arguments[] = {value_operand(translator, first), value_operand(translator, first + 1)};
    return call_library(translator, NULL, (Formula){expression, "u"}, arguments,
                        COUNT_OF(arguments));
}

static Value call_for_work_group(Translator *translator, const SpirvType *result,
                                 const char *expression)
{
    reject_unless(translator, !is_sub_group_scope(translator, 0),
                  "only a work-group can copy together");
    return call_library(translator, result, (Formula){expression, "u"},
                        operands_from(translator, 1), operand_count(translator) - 1);
}

Value translate_op_async_copy(Translator *translator)
{
    return call_for_work_group(translator, result_type(translator),
                               "async_work_group_strided_copy(a0, a1, a2, a3, a4)");
}

Value translate_op_wait_events(Translator *translator)
{
    return call_for_work_group(translator, NULL,
                               "__wait_events(a0, a1, sizeof(size_t) / sizeof(uint))");
}
