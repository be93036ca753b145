// Expressions that name memory (variables, members, elements and swizzles), and assignment to them.
#include <string.h>

#include "compiler/front/opencl_c/check/check.h"

Expr *check_symbol(Checker *checker, Location location, Symbol *symbol)
{
    if (symbol->kind == SYMBOL_ENUMERATOR) {
        return check_integer(checker, location, symbol->type, constant_as_int128(symbol->constant));
    }
    Expr *expr = check_node(checker, EXPR_VARIABLE, symbol->type, location, NULL, NULL);
    expr->symbol = symbol;
    expr->is_lvalue = true;
    return expr;
}

void check_note_change(Expr *place)
{
    while (place->kind == EXPR_MEMBER || place->kind == EXPR_ELEMENT ||
           place->kind == EXPR_SWIZZLE) {
        place = place->left;
    }
    if (place->kind == EXPR_VARIABLE || place->kind == EXPR_LITERAL) {
        place->symbol->may_change = true;
    }
}

const Type *check_pointer_into(Checker *checker, const Expr *place, const Type *target)
{
    uint32_t alignment = type_alignment(place->type);
    for (; place->kind == EXPR_MEMBER || place->kind == EXPR_ELEMENT; place = place->left) {
        alignment = MIN(alignment, type_alignment(place->left->type));
        alignment = place->kind == EXPR_MEMBER ? MIN(alignment, place->alignment) : alignment;
    }
    bool is_misaligned = alignment < type_alignment(target);
    return check_pointer_to(checker, is_misaligned ? type_aligned(checker->arena, target, alignment)
                                                   : target);
}

Expr *check_dereference(Checker *checker, Location location, Expr *pointer)
{
    pointer = check_value(checker, pointer);
    if (expr_failed(pointer)) {
        return pointer;
    }
    if (pointer->type->kind != TYPE_POINTER) {
        return check_error(checker, location, "'%s' is not a pointer",
                           check_spell(checker, pointer->type));
    }
    Expr *expr =
        check_node(checker, EXPR_DEREFERENCE, pointer->type->element, location, pointer, NULL);
    expr->is_lvalue = true;
    return expr;
}

static bool is_vector_component(const Expr *expr)
{
    return expr->kind == EXPR_SWIZZLE ||
           (expr->kind == EXPR_ELEMENT && expr->left->type->kind == TYPE_VECTOR);
}

Expr *check_address(Checker *checker, Location location, Expr *operand)
{
    if (expr_failed(operand) || operand->kind == EXPR_FUNCTION) {
        return check_value(checker, operand);
    }
    if (!operand->is_lvalue) {
        return check_error(checker, location, "cannot take the address of a temporary value");
    }
    if (is_vector_component(operand)) {
        return check_error(checker, location, "cannot take the address of a vector's component");
    }
    if (type_is_memory_object(operand->type) || operand->type->kind == TYPE_SAMPLER) {
        return check_error(checker, location, "cannot take the address of a '%s'",
                           operand->type->spelling);
    }
    check_note_change(operand);
    return check_node(checker, EXPR_ADDRESS, check_pointer_into(checker, operand, operand->type),
                      location, operand, NULL);
}

// A part of `whole`, with its qualifiers.
static Expr *part_of(Checker *checker, ExprKind kind, const Type *type, Location location,
                     Expr *whole, Expr *offset)
{
    if (whole->is_lvalue && whole->type->kind != TYPE_ARRAY) {
        type = type_qualified(checker->arena, type, whole->type->qualifiers);
    }
    Expr *expr = check_node(checker, kind, type, location, whole, offset);
    expr->is_lvalue = whole->is_lvalue;
    return expr;
}

static Expr *swizzle(Checker *checker, Location location, Expr *vector, const uint8_t *components,
                     unsigned count)
{
    const Type *type = type_vector(vector->type->element, count);
    if (!type) {
        return check_error(checker, location, "there is no vector of %u components", count);
    }
    Expr *expr = part_of(checker, EXPR_SWIZZLE, type, location, vector, NULL);
    expr->components = arena_copy(checker->arena, components, count);
    return check_fold(checker, expr);
}

Expr *check_subscript(Checker *checker, Location location, Expr *base, Expr *index)
{
    if (type_is_integer(base->type) && !type_is_integer(index->type) &&
        index->type->kind != TYPE_VECTOR) {
        return check_subscript(checker, location, index, base);
    }
    index = check_value(checker, index);
    const Type *type = base->type;
    if (expr_failed(base) || expr_failed(index)) {
        return check_failure(checker, location);
    }
    if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY && type->kind != TYPE_VECTOR) {
        return check_error(checker, location, "'%s' is not an array, a pointer or a vector",
                           check_spell(checker, type));
    }
    if (!type_is_integer(index->type)) {
        return check_error(checker, index->location, "a subscript must be an integer, not '%s'",
                           check_spell(checker, index->type));
    }
    if (type->kind == TYPE_POINTER) {
        return check_dereference(checker, location,
                                 check_binary(checker, location, '+', base, index));
    }
    if (type->kind == TYPE_VECTOR && index->kind == EXPR_CONSTANT && index->bits < type->length) {
        return swizzle(checker, location, base, &(uint8_t){(uint8_t)index->bits}, 1);
    }
    return part_of(checker, EXPR_ELEMENT, type->element, location, base,
                   check_byte_offset(checker, index, type_size(type->element)));
}

// How many components `lo`, `hi`, `even` or `odd` picks; 0 for any other name.
static unsigned read_half_name(const char *name, unsigned width, uint8_t *components)
{
    unsigned half = (width + 1) / 2;
    bool is_strided = strcmp(name, "even") == 0 || strcmp(name, "odd") == 0;
    if (!is_strided && strcmp(name, "lo") != 0 && strcmp(name, "hi") != 0) {
        return 0;
    }
    for (unsigned i = 0; i < half; i++) {
        components[i] = is_strided ? 2 * i + (name[0] == 'o') : i + (name[0] == 'h' ? half : 0);
    }
    return half;
}

// How many components the letters or digits pick; 0 if one of them names none.
static unsigned read_component_names(const char *name, unsigned width, uint8_t *components)
{
    const char *alphabet = strchr("rgba", name[0]) ? "rgba" : "xyzw";
    if (name[0] == 's' || name[0] == 'S') {
        alphabet = "0123456789abcdefABCDEF";
        name++;
    }
    unsigned count = 0;
    for (; name[count]; count++) {
        const char *found = strchr(alphabet, name[count]);
        if (!found || count == VECTOR_WIDTH_LIMIT) {
            return 0;
        }
        size_t position = (size_t)(found - alphabet);
        components[count] = (uint8_t)(position < 16 ? position : position - 6);
        if (components[count] >= width) {
            return 0;
        }
    }
    return count;
}

static Expr *vector_member(Checker *checker, Location location, Expr *vector, const char *name)
{
    uint8_t components[VECTOR_WIDTH_LIMIT];
    unsigned count = read_half_name(name, vector->type->length, components);
    if (count == 0) {
        count = read_component_names(name, vector->type->length, components);
    }
    if (count == 0) {
        return check_error(checker, location, "'%s' has no component '%s'", vector->type->spelling,
                           name);
    }
    return swizzle(checker, location, vector, components, count);
}

Expr *check_member(Checker *checker, Location location, Expr *base, const Name *name)
{
    if (expr_failed(base)) {
        return base;
    }
    if (base->type->kind == TYPE_VECTOR) {
        return vector_member(checker, location, base, name->text);
    }
    if (!type_is_record(base->type)) {
        return check_error(checker, location, "'%s' is not a struct, a union or a vector%s",
                           check_spell(checker, base->type),
                           base->type->kind == TYPE_POINTER ? "; did you mean '->'?" : "");
    }
    if (!type_is_complete(base->type)) {
        return check_error(checker, location, "'%s' is an incomplete type", base->type->spelling);
    }
    const Field *field = type_member(base->type, name);
    if (!field) {
        return check_error(checker, location, "'%s' has no member '%s'", base->type->spelling,
                           name->text);
    }
    Expr *expr = part_of(checker, EXPR_MEMBER, field->type, location, base, NULL);
    expr->offset = field->offset;
    expr->alignment = field->alignment;
    return expr;
}

static bool repeats_component(const Expr *expr)
{
    for (; is_vector_component(expr); expr = expr->left) {
        unsigned seen = 0;
        for (unsigned i = 0; expr->kind == EXPR_SWIZZLE && i < type_width(expr->type); i++) {
            if (seen & (1U << expr->components[i])) {
                return true;
            }
            seen |= 1U << expr->components[i];
        }
    }
    return false;
}

// What keeps `target` from being assigned to, or NULL.
static const char *assignment_obstacle(const Expr *target)
{
    const Type *type = target->type;
    if (!target->is_lvalue) {
        return "a temporary value";
    }
    if (type->qualifiers.space == IR_CONSTANT_SPACE) {
        return "the constant address space";
    }
    if (type->qualifiers.is_const) {
        return "something that is const";
    }
    if (type_is_record(type) && type->record->has_const) {
        return "something with a const member";
    }
    if (type->kind == TYPE_ARRAY) {
        return "an array";
    }
    if (type->kind == TYPE_IMAGE || type->kind == TYPE_SAMPLER) {
        return "an image or a sampler";
    }
    if (type->kind == TYPE_PIPE) {
        return "a pipe";
    }
    if (!type_is_complete(type)) {
        return "something of an incomplete type";
    }
    return repeats_component(target) ? "a swizzle that repeats a component" : NULL;
}

static Expr *update(Checker *checker, Location location, unsigned op, Expr *target, Expr *value)
{
    Expr *operation = check_binary(checker, location, op, target, value);
    if (expr_failed(operation)) {
        return operation;
    }
    const Type *type = type_unqualified(checker->arena, target->type);
    bool stays_in_kind = type->kind == TYPE_POINTER || type->kind == TYPE_VECTOR
                             ? operation->type->kind == type->kind
                             : type_is_arithmetic(operation->type);
    if (!stays_in_kind) {
        return check_error(checker, location, "cannot convert '%s' to '%s' in an assignment",
                           check_spell(checker, operation->type), check_spell(checker, type));
    }
    return check_node(checker, EXPR_UPDATE, type, location, target, operation);
}

Expr *check_assignment(Checker *checker, Location location, unsigned op, Expr *target, Expr *value)
{
    if (expr_failed(target)) {
        return target;
    }
    const char *obstacle = assignment_obstacle(target);
    if (obstacle) {
        return check_error(checker, location, "cannot assign to %s", obstacle);
    }
    check_note_change(target);
    if (op != '=') {
        return update(checker, location, op, target, value);
    }
    value = check_assignable(checker, value, target->type, "in an assignment");
    if (expr_failed(value)) {
        return value;
    }
    return check_node(checker, EXPR_ASSIGN, type_unqualified(checker->arena, target->type),
                      location, target, value);
}

Expr *check_increment(Checker *checker, Location location, unsigned op, Expr *target,
                      bool is_postfix)
{
    const Type *type = target->type;
    if (!expr_failed(target) && !type_is_scalar(type) && !type_is_integer(type_lane(type))) {
        return check_error(checker, location, "'%s' cannot take '%s'",
                           op == TOKEN_INCREMENT ? "++" : "--", check_spell(checker, type));
    }
    const Type *step = type->kind == TYPE_VECTOR ? type->element : type_basic(TYPE_INT);
    Expr *expr = check_assignment(checker, location, op == TOKEN_INCREMENT ? '+' : '-', target,
                                  check_constant(checker, location, step, 1));
    expr->is_postfix = is_postfix;
    return expr;
}
