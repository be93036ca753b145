// Expressions, for their values or for the memory that they name.
#include "compiler/front/opencl_c/check/check.h"
#include "compiler/front/opencl_c/lower/lowering.h"
#include "compiler/ir/check.h"

IrInstr *lower_scalar(Lowering *lowering, const Expr *expr)
{
    return lower_value(lowering, expr).parts[0];
}

void lower_into(Lowering *lowering, Site target, const Expr *expr)
{
    if (type_is_aggregate(expr->type)) {
        Site source = lower_site(lowering, expr);
        lower_copy(lowering, target, &source, expr->type);
    } else {
        lower_store(lowering, target, expr->type, lower_value(lowering, expr));
    }
}

static Site spill(Lowering *lowering, const Expr *expr)
{
    Site site = lower_temporary(lowering, expr->type);
    lower_into(lowering, site, expr);
    return site;
}

static Site swizzle_site(Lowering *lowering, const Expr *expr)
{
    Site site = lower_site(lowering, expr->left);
    const uint8_t *outer = site.components;
    site.components = expr->components;
    if (outer) {
        uint8_t *components = arena_alloc(lowering->scratch, type_width(expr->type));
        for (unsigned i = 0; i < type_width(expr->type); i++) {
            components[i] = outer[MIN(expr->components[i], expr->left->type->length - 1)];
        }
        site.components = components;
    }
    return site;
}

// The byte offset of the component that a swizzle has at the byte offset `bytes`.
static IrInstr *unswizzle(Lowering *lowering, const Site *site, const Type *type, IrInstr *bytes)
{
    IrBuilder *builder = &lowering->builder;
    IrInstr *result = ir_int(builder, bytes->type, type_part_offset(type, site->components[0]));
    for (unsigned i = 1; i < type->length; i++) {
        IrInstr *is_this = ir_binary_int(builder, IR_EQ, bytes, type_part_offset(type, i));
        IrInstr *offset = ir_int(builder, bytes->type, type_part_offset(type, site->components[i]));
        result = ir_ternary(builder, IR_SELECT, is_this, offset, result);
    }
    return result;
}

// The emulator knows the bounds of whole variables, but not those of an array within one. A member
// with room for one element, reached through a pointer, often stands for an array of any length.
static bool has_inner_bounds(const Expr *array)
{
    const Type *type = array->type;
    if (type->kind != TYPE_ARRAY || type->is_unsized || array->kind == EXPR_VARIABLE) {
        return false;
    }
    return array->kind != EXPR_MEMBER || array->left->kind == EXPR_VARIABLE || type->length > 1;
}

static void emit_index_check(Lowering *lowering, const Expr *element, Site array, IrInstr *bytes)
{
    IrBuilder *builder = &lowering->builder;
    IrType type = builder->function->pointer_int;
    IrInstr *operands[] = {
        ir_int(builder, type, IR_CHECK_INDEX),
        ir_reinterpret(builder, type, site_address(lowering, array)),
        bytes,
        ir_int(builder, type, type_size(element->left->type)),
    };
    lower_locate(lowering, element->location);
    ir_build(builder, IR_CHECK, type, COUNT_OF(operands), operands);
}

static Site place_site(Lowering *lowering, const Expr *expr, bool is_accessed);

static Site element_site(Lowering *lowering, const Expr *expr, bool is_accessed)
{
    Site site = place_site(lowering, expr->left, is_accessed);
    bool is_checked =
        is_accessed && lowering->target->checks_indices && has_inner_bounds(expr->left);
    if (expr->right->kind == EXPR_CONSTANT && !site.components) {
        int64_t offset = constant_as_int64(expr->right);
        if (is_checked && (uint64_t)offset >= type_size(expr->left->type)) {
            emit_index_check(lowering, expr, site, lower_scalar(lowering, expr->right));
        }
        return site_at(site, offset);
    }
    IrInstr *bytes = lower_scalar(lowering, expr->right);
    if (is_checked) {
        emit_index_check(lowering, expr, site, bytes);
    }
    if (site.components) {
        bytes = unswizzle(lowering, &site, expr->left->type, bytes);
        site.components = NULL;
    }
    return site_indexed(lowering, site, bytes, type_size(expr->type));
}

static Site conditional_site(Lowering *lowering, const Expr *expr)
{
    size_t count = 0;
    for (const Expr *link = expr; link->kind == EXPR_CONDITIONAL; link = link->otherwise) {
        count++;
    }
    Site result = expr->type->kind == TYPE_VOID ? (Site){0} : lower_temporary(lowering, expr->type);
    Ladder ladder = ladder_begin(lowering, count);
    for (; expr->kind == EXPR_CONDITIONAL; expr = expr->otherwise) {
        ladder_branch(lowering, &ladder, lower_scalar(lowering, expr->left));
        lower_into(lowering, result, expr->right);
        ladder_otherwise(lowering, &ladder);
    }
    lower_into(lowering, result, expr);
    ladder_end(lowering, &ladder);
    return result;
}

static Site assign_aggregate(Lowering *lowering, const Expr *expr)
{
    Site source = lower_site(lowering, expr->right);
    Site target = lower_site(lowering, expr->left);
    lower_locate(lowering, expr->location);
    lower_copy(lowering, target, &source, expr->type);
    return target;
}

static Site aggregate_site(Lowering *lowering, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CALL:
        return lower_call_in_memory(lowering, expr);
    case EXPR_CONDITIONAL:
        return conditional_site(lowering, expr);
    case EXPR_ASSIGN:
        return assign_aggregate(lowering, expr);
    case EXPR_COMMA:
        lower_value(lowering, expr->left);
        return lower_site(lowering, expr->right);
    default:
        lower_statement(lowering, expr->statements);
        return spill(lowering, expr->left);
    }
}

// A place of which only the address is taken may lie past the end of its array.
static Site place_site(Lowering *lowering, const Expr *expr, bool is_accessed)
{
    switch (expr->kind) {
    case EXPR_LITERAL:
        lower_initializer(lowering, expr->symbol);
        return lower_variable(lowering, expr->symbol);
    case EXPR_VARIABLE:
        return lower_variable(lowering, expr->symbol);
    case EXPR_DEREFERENCE:
        return lower_pointee(lower_scalar(lowering, expr->left), expr->type);
    case EXPR_MEMBER: {
        Site site = site_at(place_site(lowering, expr->left, is_accessed), expr->offset);
        site.is_volatile |= expr->type->qualifiers.is_volatile;
        return site;
    }
    case EXPR_ELEMENT:
        return element_site(lowering, expr, is_accessed);
    case EXPR_SWIZZLE:
        return expr->is_lvalue ? swizzle_site(lowering, expr) : spill(lowering, expr);
    default:
        return type_is_aggregate(expr->type) ? aggregate_site(lowering, expr)
                                             : spill(lowering, expr);
    }
}

Site lower_site(Lowering *lowering, const Expr *expr)
{
    return place_site(lowering, expr, true);
}

static ValueParts lower_read(Lowering *lowering, const Expr *expr)
{
    Site site = lower_site(lowering, expr);
    if (expr->kind != EXPR_VARIABLE) {
        lower_locate(lowering, expr->location);
    }
    return lower_load(lowering, site, expr->type);
}

static ValueParts lower_swizzle(Lowering *lowering, const Expr *expr)
{
    ValueParts vector = lower_value(lowering, expr->left);
    ValueParts result = value_create(lowering, type_width(expr->type));
    for (unsigned i = 0; i < result.count; i++) {
        result.parts[i] = vector.parts[MIN(expr->components[i], vector.count - 1)];
    }
    return result;
}

static ValueParts lower_vector(Lowering *lowering, const Expr *expr)
{
    ValueParts result = value_create(lowering, expr->type->length);
    unsigned count = 0;
    for (size_t i = 0; i < expr->call->arguments.count; i++) {
        ValueParts part = lower_value(lowering, expr->call->arguments.items[i]);
        for (unsigned lane = 0; lane < part.count; lane++) {
            result.parts[count++] = part.parts[lane];
        }
    }
    return result;
}

static ValueParts lower_select(Lowering *lowering, const Expr *expr)
{
    IrBuilder *builder = &lowering->builder;
    ValueParts mask = lower_value(lowering, expr->left);
    ValueParts chosen = lower_value(lowering, expr->right);
    ValueParts otherwise = lower_value(lowering, expr->otherwise);
    ValueParts result = value_create(lowering, mask.count);
    for (unsigned i = 0; i < result.count; i++) {
        IrInstr *is_set = ir_binary_int(builder, IR_SLT, mask.parts[i], 0);
        result.parts[i] =
            ir_ternary(builder, IR_SELECT, is_set, chosen.parts[i], otherwise.parts[i]);
    }
    return result;
}

static ValueParts lower_assignment(Lowering *lowering, const Expr *expr)
{
    ValueParts value = lower_value(lowering, expr->right);
    Site target = lower_site(lowering, expr->left);
    lower_locate(lowering, expr->location);
    lower_store(lowering, target, expr->type, value);
    return value;
}

// The right operand comes first, since a call in it may change the target.
static ValueParts lower_update(Lowering *lowering, const Expr *expr)
{
    const Expr *operation = expr->right;
    ValueParts operand = lower_value(lowering, operation->right);
    Site target = lower_site(lowering, expr->left);
    lower_locate(lowering, expr->location);
    ValueParts old = lower_load(lowering, target, expr->type);
    ValueParts value = lower_convert(lowering, old, expr->type, operation->left->type);
    value = lower_binary(lowering, operation, value, operand);
    value = lower_convert(lowering, value, operation->type, expr->type);
    lower_store(lowering, target, expr->type, value);
    return expr->is_postfix ? old : value;
}

static ValueParts lower_logical(Lowering *lowering, const Expr *expr, ValueParts left)
{
    IrBuilder *builder = &lowering->builder;
    bool is_or = expr->op == TOKEN_OR_OR;
    Site result = lower_temporary(lowering, expr->type);
    lower_store(lowering, result, expr->type, value_of(lowering, ir_bool(builder, is_or)));
    IrBuilder outside =
        lower_enter(lowering, ir_if(builder, left.parts[0]), is_or ? IR_ELSE : IR_THEN);
    lower_into(lowering, result, expr->right);
    lower_leave(lowering, outside);
    return lower_load(lowering, result, expr->type);
}

// An operation of a chain, whose left operand is done.
static ValueParts continue_chain(Lowering *lowering, const Expr *expr, ValueParts left)
{
    switch (expr->kind) {
    case EXPR_CONVERT:
        return lower_convert(lowering, left, expr->left->type, expr->type);
    case EXPR_REINTERPRET:
        return lower_reinterpret(lowering, left, expr->left->type, expr->type);
    case EXPR_NEGATE:
        return lower_negate(lowering, left, expr->type);
    case EXPR_LOGICAL:
        return lower_logical(lowering, expr, left);
    case EXPR_COMMA:
        return lower_value(lowering, expr->right);
    default: {
        ValueParts right = lower_value(lowering, expr->right);
        lower_locate(lowering, expr->location);
        return lower_binary(lowering, expr, left, right);
    }
    }
}

static ValueParts lower_unchained(Lowering *lowering, const Expr *expr)
{
    if (expr->is_lvalue || type_is_aggregate(expr->type)) {
        return lower_read(lowering, expr);
    }
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return lower_constant(lowering, expr);
    case EXPR_SWIZZLE:
        return lower_swizzle(lowering, expr);
    case EXPR_ADDRESS:
        return value_of(lowering, site_address(lowering, place_site(lowering, expr->left, false)));
    case EXPR_CONDITIONAL:
        return lower_load(lowering, conditional_site(lowering, expr), expr->type);
    case EXPR_SELECT:
        return lower_select(lowering, expr);
    case EXPR_ASSIGN:
        return lower_assignment(lowering, expr);
    case EXPR_UPDATE:
        return lower_update(lowering, expr);
    case EXPR_VECTOR:
        return lower_vector(lowering, expr);
    case EXPR_CALL:
        return lower_call(lowering, expr);
    case EXPR_INTRINSIC:
        return lower_intrinsic(lowering, expr);
    case EXPR_PART:
        return value_of(lowering, lower_value(lowering, expr->left).parts[expr->offset]);
    case EXPR_STATEMENTS:
        lower_statement(lowering, expr->statements);
        return expr->left ? lower_value(lowering, expr->left) : (ValueParts){0};
    default:
        return lower_read(lowering, expr); // a member or an element of a temporary
    }
}

ValueParts lower_value(Lowering *lowering, const Expr *expr)
{
    size_t bottom = lowering->chain.count;
    for (; expr_chains_left(expr); expr = expr->left) {
        ARRAY_PUSH(lowering->scratch, &lowering->chain, expr);
    }
    ValueParts value = lower_unchained(lowering, expr);
    while (lowering->chain.count > bottom) {
        value = continue_chain(lowering, lowering->chain.items[--lowering->chain.count], value);
    }
    return value;
}
