// One walk in text order keeps the set of values in scope. It trusts nothing but the pointers, so
// it also guards against damaged program binaries.
#include "compiler/ir/validate.h"

#include "compiler/ir/module.h"

#include "compiler/ir/evaluate.h"
#include "support/text.h"

typedef struct Validator {
    Arena *arena;
    const IrFunction *function;
    const IrInstr **in_scope; // by id
    const char *fault;
} Validator;

static void require(Validator *validator, const IrInstr *instr, bool holds, const char *otherwise)
{
    if (!holds && !validator->fault) {
        validator->fault = text_format(validator->arena, "in '%s', line %u, %%%u (%s) %s",
                                       validator->function->name, instr->location.line, instr->id,
                                       ir_ops[instr->op].name, otherwise);
    }
}

static void require_operand(Validator *validator, const IrInstr *instr, uint32_t index)
{
    const IrInstr *operand = index < instr->operand_count ? instr->operands[index] : NULL;
    bool is_visible = operand && operand->id < validator->function->id_count &&
                      (ir_is_constant(operand) || validator->in_scope[operand->id] == operand);
    require(validator, instr, is_visible, "has an operand that is missing or out of scope");
    if (is_visible) {
        require(validator, instr, operand->type != IR_VOID, "has an operand without a value");
    }
}

static bool run_has_type(const IrInstr *instr, uint32_t from, uint32_t to, IrType type)
{
    while (from < to && instr->operands[from]->type == type) {
        from++;
    }
    return from >= to;
}

static bool operands_have_type(const IrInstr *instr, uint32_t from, IrType type)
{
    return run_has_type(instr, from, instr->operand_count, type);
}

static bool conversion_is_typed(const IrFunction *function, IrOp op, IrType to, IrType from)
{
    switch (op) {
    case IR_TRUNC:
        return ir_type_is_integer(to) && ir_type_is_integer(from) && to < from;
    case IR_ZEXT:
    case IR_SEXT:
        return ir_type_is_integer(to) && from < to;
    case IR_FLOAT_TO_SINT:
    case IR_FLOAT_TO_UINT:
        return ir_type_is_integer(to) && ir_type_is_float(from);
    case IR_SINT_TO_FLOAT:
    case IR_UINT_TO_FLOAT:
        return ir_type_is_float(to) && ir_type_is_integer(from);
    case IR_FLOAT_RESIZE:
        return ir_type_is_float(to) && ir_type_is_float(from) && to != from;
    case IR_HALF_TO_FLOAT:
        return to == IR_F32 && from == IR_I16;
    case IR_FLOAT_TO_HALF:
        return to == IR_I16 && from == IR_F32;
    case IR_BITCAST:
        return to != from && to != IR_POINTER && from != IR_POINTER &&
               ir_type_bits(to) == ir_type_bits(from);
    case IR_POINTER_TO_INT:
        return to == function->pointer_int && from == IR_POINTER;
    default:
        return to == IR_POINTER && from == function->pointer_int;
    }
}

static bool is_word(IrType type)
{
    return type == IR_I32 || type == IR_I64;
}

static bool access_is_typed(const IrInstr *access)
{
    if (access->operand_count == 0 || access->operands[0]->type != IR_POINTER ||
        access->space >= IR_SPACE_COUNT) {
        return false;
    }
    if (access->op == IR_STORE_VECTOR) {
        return access->type == IR_VOID && access->operand_count == 1U + access->alignment / 4 &&
               operands_have_type(access, 1, IR_I32);
    }
    if (access->op == IR_ATOMIC) {
        uint32_t wanted = access->atomic == IR_ATOMIC_COMPARE_EXCHANGE ? 3 : 2;
        return access->atomic < IR_ATOMIC_COUNT && access->operand_count == wanted &&
               is_word(access->type) && operands_have_type(access, 1, access->type);
    }
    return is_power_of_two(access->alignment) && ir_access_type(access) > IR_BOOL &&
           (ir_has(access, IR_READS) || access->type == IR_VOID);
}

static bool image_op_is_typed(const IrInstr *instr)
{
    if (instr->operands[IR_IMAGE_PIXELS]->type != IR_POINTER) {
        return false;
    }
    if (instr->op == IR_IMAGE_QUERY) {
        return instr->image_query < IR_QUERY_COUNT && instr->type == IR_I32 &&
               operands_have_type(instr, 1, IR_I32);
    }
    bool is_sample = instr->op == IR_IMAGE_SAMPLE;
    bool is_write = instr->op == IR_IMAGE_WRITE;
    IrType texel = instr->image.texel == IR_TEXEL_FLOAT ? IR_F32 : IR_I32;
    bool at_floats = is_sample && instr->operands[IR_IMAGE_COORDINATES]->type == IR_F32;
    return instr->image.kind < IR_IMAGE_KIND_COUNT && instr->image.texel < IR_TEXEL_COUNT &&
           instr->image.channel < IR_CHANNEL_COUNT &&
           !(is_sample && instr->image.kind == IR_IMAGE_1D_BUFFER) &&
           instr->type == (is_write ? IR_VOID : texel) &&
           run_has_type(instr, IR_IMAGE_HEADER, IR_IMAGE_COORDINATES, IR_I32) &&
           run_has_type(instr, IR_IMAGE_COORDINATES, IR_IMAGE_SAMPLER,
                        at_floats ? IR_F32 : IR_I32) &&
           operands_have_type(instr, IR_IMAGE_SAMPLER, is_write ? texel : IR_I32);
}

static bool call_is_typed(const IrInstr *call)
{
    const IrFunction *callee = call->callee;
    if (!callee || call->type != callee->return_type ||
        call->operand_count != callee->parameters.count) {
        return false;
    }
    for (uint32_t i = 0; i < call->operand_count; i++) {
        if (call->operands[i]->type != callee->parameters.items[i]) {
            return false;
        }
    }
    return true;
}

static bool special_op_is_typed(const IrFunction *function, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_CALL:
        return call_is_typed(instr);
    case IR_PARAMETER:
        return instr->parameter < function->parameters.count &&
               instr->type == function->parameters.items[instr->parameter];
    case IR_ARGUMENT:
        return instr->type > IR_BOOL;
    case IR_SUB_GROUP_SIZE:
        return is_word(instr->type);
    case IR_KERNEL_NUMBER:
        return instr->type == IR_I32;
    case IR_RANGE_REST:
        return is_word(instr->type) && instr->rest_word < sizeof(IrRangeRest) / sizeof(uint64_t);
    case IR_SPACE_OF:
        return instr->type == IR_I32 && instr->operands[0]->type == IR_POINTER;
    case IR_PAIR:
        return instr->type == IR_I32 && operands_have_type(instr, 0, IR_F16);
    case IR_HALF_OF:
        return instr->type == IR_F16 && operands_have_type(instr, 0, IR_I32);
    case IR_TRAIT:
        return instr->type == IR_BOOL && instr->trait < IR_TRAIT_COUNT;
    default:
        return ir_is_launch_value(instr) && is_word(instr->type) && instr->dimension < 3;
    }
}

static bool float_op_is_typed(const IrInstr *instr)
{
    if (instr->op == IR_LIBM && (instr->type != IR_F64 || instr->libm >= IR_LIBM_COUNT ||
                                 instr->operand_count != ir_libm_functions[instr->libm].arity)) {
        return false;
    }
    return ir_type_is_float(instr->type) && operands_have_type(instr, 0, instr->type);
}

static bool is_typed(const IrFunction *function, const IrInstr *instr)
{
    IrType type = instr->type;
    IrType first = instr->operand_count ? instr->operands[0]->type : IR_VOID;
    switch (ir_ops[instr->op].rule) {
    case IR_RULE_ANY:
        return special_op_is_typed(function, instr);
    case IR_RULE_VOID:
        return type == IR_VOID;
    case IR_RULE_POINTER:
        if (instr->op == IR_GROUP_SCRATCH && instr->element_size != 4 && instr->element_size != 8) {
            return false;
        }
        return type == IR_POINTER && (instr->op != IR_ADDRESS || instr->variable);
    case IR_RULE_INTEGER:
        if (ir_has(instr, IR_MEETS) && type != IR_I32 &&
            (instr->op != IR_SHUFFLE || type != IR_I64)) {
            return false;
        }
        return ir_type_is_integer(type) && operands_have_type(instr, 0, type);
    case IR_RULE_BITWISE:
        return (ir_type_is_integer(type) || type == IR_BOOL) && operands_have_type(instr, 0, type);
    case IR_RULE_FLOAT:
        return float_op_is_typed(instr);
    case IR_RULE_INTEGER_TEST:
        return type == IR_BOOL && ir_type_is_integer(first) && operands_have_type(instr, 0, first);
    case IR_RULE_FLOAT_TEST:
        return type == IR_BOOL && ir_type_is_float(first) && operands_have_type(instr, 0, first);
    case IR_RULE_CONVERSION:
        return conversion_is_typed(function, instr->op, type, first);
    case IR_RULE_SELECT:
        return first == IR_BOOL && operands_have_type(instr, 1, type);
    case IR_RULE_OFFSET:
        return type == IR_POINTER && first == IR_POINTER && is_word(instr->operands[1]->type);
    case IR_RULE_MEMORY:
        return access_is_typed(instr);
    case IR_RULE_IMAGE:
        return image_op_is_typed(instr);
    case IR_RULE_TEXTURE:
        return type == (instr->op == IR_TEXTURE_STORE ? IR_VOID : IR_I32) &&
               operands_have_type(instr, 0, IR_I32);
    case IR_RULE_CONTROL:
        if (instr->op == IR_RETURN) {
            return type == IR_VOID && first == function->return_type;
        }
        return type == IR_VOID && operands_have_type(instr, 0, IR_BOOL);
    default:
        return type != IR_VOID && operands_have_type(instr, 0, type);
    }
}

static bool is_well_placed(const IrInstr *instr)
{
    const IrInstr *owner = instr->parent->owner;
    bool in_loop = owner && owner->op == IR_LOOP;
    if (owner && instr->parent == &owner->blocks[IR_RESULTS]) {
        return instr->op == IR_RESULT;
    }
    if (in_loop && instr->parent == &owner->blocks[IR_PHIS]) {
        return instr->op == IR_PHI;
    }
    switch (instr->op) {
    case IR_EXIT:
        return in_loop;
    case IR_RETURN:
        return !owner && !instr->next;
    case IR_CONSTANT:
    case IR_PHI:
    case IR_RESULT:
    case IR_LABEL:
    case IR_GOTO:
        return false;
    default:
        return true;
    }
}

static void check_form(Validator *validator, const IrBlock *block, const IrInstr *instr)
{
    int operand_count = ir_ops[instr->op].operand_count;
    require(validator, instr, instr->parent == block, "is in a block that is not its parent");
    require(validator, instr, instr->id < validator->function->id_count, "has a wrong id");
    require(validator, instr, !instr->replacement, "was replaced");
    require(validator, instr, operand_count < 0 || instr->operand_count == (uint32_t)operand_count,
            "has a wrong number of operands");
    require(validator, instr, validator->fault || is_well_placed(instr), "cannot stand there");
}

static void define(Validator *validator, const IrInstr *instr)
{
    if (!validator->fault) {
        require(validator, instr, !validator->in_scope[instr->id], "shares its id");
        validator->in_scope[instr->id] = instr;
    }
}

static void check_types(Validator *validator, const IrInstr *instr)
{
    require(validator, instr, validator->fault || is_typed(validator->function, instr),
            "has wrong types");
}

static void require_operand_of_each(Validator *validator, const IrBlock *block, uint32_t index)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        require_operand(validator, instr, index);
    }
}

static void leave_scope(Validator *validator, const IrBlock *block)
{
    for (const IrInstr *instr = block->first; instr && !validator->fault; instr = instr->next) {
        validator->in_scope[instr->id] = NULL;
        if (instr->blocks) {
            leave_scope(validator, &instr->blocks[IR_RESULTS]);
        }
    }
}

static uint32_t check_block(Validator *validator, const IrBlock *block);

static uint32_t check_loop(Validator *validator, const IrInstr *loop)
{
    const IrBlock *phis = &loop->blocks[IR_PHIS];
    require_operand_of_each(validator, phis, 0);
    for (const IrInstr *value = phis->first; value; value = value->next) {
        check_form(validator, phis, value);
        define(validator, value);
    }
    uint32_t exit_count = check_block(validator, &loop->blocks[IR_BODY]);
    require_operand_of_each(validator, phis, 1);
    for (const IrInstr *value = phis->first; value; value = value->next) {
        check_types(validator, value);
    }
    leave_scope(validator, &loop->blocks[IR_BODY]);
    leave_scope(validator, phis);
    return exit_count;
}

static void check_control(Validator *validator, const IrInstr *control)
{
    if (validator->fault) {
        return;
    }
    const IrBlock *results = &control->blocks[IR_RESULTS];
    uint32_t way_count = 2;
    if (control->op == IR_LOOP) {
        way_count = check_loop(validator, control);
    } else {
        for (uint32_t arm = IR_THEN; arm <= IR_ELSE; arm++) {
            check_block(validator, &control->blocks[arm]);
            require_operand_of_each(validator, results, arm);
            leave_scope(validator, &control->blocks[arm]);
        }
    }
    for (const IrInstr *result = results->first; result; result = result->next) {
        check_form(validator, results, result);
        require(validator, result, result->operand_count == way_count,
                "needs one operand for each way out");
        check_types(validator, result);
        define(validator, result);
    }
}

// Returns the number of exits.
static uint32_t check_block(Validator *validator, const IrBlock *block)
{
    uint32_t exit_count = 0;
    for (const IrInstr *instr = block->first; instr && !validator->fault; instr = instr->next) {
        check_form(validator, block, instr);
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            require_operand(validator, instr, i);
        }
        check_types(validator, instr);
        define(validator, instr);
        if (instr->blocks) {
            check_control(validator, instr);
        }
        if (instr->op == IR_EXIT && !validator->fault) {
            require_operand_of_each(validator, &block->owner->blocks[IR_RESULTS], exit_count++);
        }
    }
    return exit_count;
}

const char *ir_validate(Arena *arena, const IrFunction *function)
{
    Arena *scratch = arena_create_scratch(arena);
    Validator validator = {.arena = arena, .function = function};
    validator.in_scope = ARENA_ARRAY(scratch, const IrInstr *, function->id_count);
    check_block(&validator, &function->body);
    arena_destroy(scratch);

    const IrInstr *last = function->body.last;
    bool needs_return = function->is_defined && function->return_type != IR_VOID;
    if (!validator.fault && needs_return && (!last || last->op != IR_RETURN)) {
        return text_format(arena, "'%s' does not end in a return", function->name);
    }
    return validator.fault;
}
