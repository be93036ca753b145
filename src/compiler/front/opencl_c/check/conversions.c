// The implicit conversions, casts and reinterpretations that the language allows.
#include "compiler/front/opencl_c/check/check.h"

static Expr *decay(Checker *checker, Expr *array)
{
    check_note_change(array);
    const Type *pointer = check_pointer_into(checker, array, array->type->element);
    return check_node(checker, EXPR_ADDRESS, pointer, array->location, array, NULL);
}

static Expr *known_value(Checker *checker, Expr *expr)
{
    if (expr->kind == EXPR_SWIZZLE) {
        Expr *vector = known_value(checker, expr->left);
        if (vector->kind == EXPR_CONSTANT) {
            Expr *swizzle = arena_copy(checker->arena, expr, sizeof *expr);
            swizzle->left = vector;
            return check_fold(checker, swizzle);
        }
    }
    if (expr->kind != EXPR_VARIABLE || !expr->symbol->constant) {
        return expr;
    }
    Expr *value = arena_copy(checker->arena, expr->symbol->constant, sizeof *value);
    value->location = expr->location;
    return value;
}

Expr *check_value(Checker *checker, Expr *expr)
{
    if (expr->kind == EXPR_FUNCTION) {
        return check_error(checker, expr->location,
                           "'%s' can only be called: OpenCL C has no function pointers",
                           expr->callee->name->text);
    }
    if (expr->type->kind == TYPE_ARRAY) {
        return decay(checker, expr);
    }
    if (check_lacks_half(checker, expr->type)) {
        return check_error(checker, expr->location,
                           "reading a 'half' needs cl_khr_fp16; use vload_half");
    }
    if (type_is_record(expr->type) && !type_is_complete(expr->type)) {
        return check_error(checker, expr->location, "'%s' is an incomplete type",
                           check_spell(checker, expr->type));
    }
    return known_value(checker, expr);
}

Expr *check_discarded(Checker *checker, Expr *expr)
{
    if (expr->kind == EXPR_FUNCTION) {
        return check_constant(checker, expr->location, type_basic(TYPE_INT), 0);
    }
    return check_value(checker, expr);
}

static Expr *conversion(Checker *checker, Expr *value, const Type *type)
{
    type = type_unqualified(checker->arena, type);
    ConstantAddress address;
    if (value->type->kind == TYPE_POINTER && type_is_integer(type) &&
        constant_address(value, &address) && !address.base) {
        // The traditional offsetof.
        value = check_constant(checker, value->location, check_size_type(checker),
                               (uint64_t)address.offset);
    }
    return check_fold(checker,
                      check_node(checker, EXPR_CONVERT, type, value->location, value, NULL));
}

Expr *check_convert(Checker *checker, Expr *value, const Type *type)
{
    if (expr_failed(value) || type_equal(value->type, type)) {
        return value;
    }
    if (type->kind == TYPE_ERROR) {
        return check_failure(checker, value->location);
    }
    // A test is a bool widened to int, so testing it again finds the bool.
    if (type->kind == TYPE_BOOL && value->kind == EXPR_CONVERT &&
        value->left->type->kind == TYPE_BOOL && !value->left->is_lvalue) {
        return value->left;
    }
    return conversion(checker, value, type);
}

Expr *check_promote(Checker *checker, Expr *value)
{
    if (type_is_integer(value->type) && value->type->kind < TYPE_INT) {
        return check_convert(checker, value, type_basic(TYPE_INT));
    }
    return value;
}

Expr *check_widen_half(Checker *checker, Expr *value)
{
    if (!type_has_half_lanes(value->type)) {
        return value;
    }
    return check_convert(checker, value,
                         type_vector(type_basic(TYPE_FLOAT), type_width(value->type)));
}

const Type *check_common_type(const Type *a, const Type *b)
{
    return type_basic(MAX(MAX(a->kind, b->kind), TYPE_INT));
}

Expr *check_condition(Checker *checker, Expr *expr)
{
    Expr *value = check_value(checker, expr);
    if (!expr_failed(value) && !type_is_scalar(value->type)) {
        return check_error(checker, value->location, "a condition must be a scalar, not '%s'",
                           check_spell(checker, value->type));
    }
    return check_convert(checker, value, type_basic(TYPE_BOOL));
}

// To every lane. True becomes -1, as a vector comparison gives it.
static Expr *widen(Checker *checker, Expr *scalar, const Type *vector)
{
    if (scalar->type->kind == TYPE_BOOL) {
        scalar = check_unary(checker, scalar->location, '-', scalar);
    }
    return check_convert(checker, scalar, vector);
}

static const char *describe(Checker *checker, const Expr *value, const Type *type,
                            const char *context)
{
    return text_format(checker->arena, "'%s' to '%s' %s",
                       check_spell(checker, type_unqualified(checker->arena, value->type)),
                       check_spell(checker, type_unqualified(checker->arena, type)), context);
}

// What to add to a complaint about two spaces, if a generic pointer may have been meant.
static const char *generic_hint(Checker *checker, const Type *a, const Type *b)
{
    bool has_plain_side = !a->qualifiers.has_space || !b->qualifiers.has_space;
    if (checker->has_generic_space || !has_plain_side || a->qualifiers.space == IR_CONSTANT_SPACE ||
        b->qualifiers.space == IR_CONSTANT_SPACE) {
        return "";
    }
    return text_format(checker->arena, "; that needs %s",
                       check_lacks_feature(checker, FEATURE_GENERIC_SPACE));
}

static Expr *assign_pointer(Checker *checker, Expr *value, const Type *type, const char *context)
{
    const Type *from = value->type->element;
    const Type *to = type->element;
    if (!type_space_includes(to->qualifiers.space, from->qualifiers.space)) {
        return check_error(checker, value->location, "converting %s changes the address space%s",
                           describe(checker, value, type, context),
                           generic_hint(checker, from, to));
    }
    bool differs_in_sign_only =
        type_is_integer(from) && type_is_integer(to) && from->size == to->size;
    if (from->kind != TYPE_VOID && to->kind != TYPE_VOID && !type_equal(from, to) &&
        !differs_in_sign_only) {
        check_warning(checker, value->location, "converting %s changes the type pointed to",
                      describe(checker, value, type, context));
    } else if ((from->qualifiers.is_const && !to->qualifiers.is_const &&
                to->qualifiers.space != IR_CONSTANT_SPACE) ||
               (from->qualifiers.is_volatile && !to->qualifiers.is_volatile)) {
        check_warning(checker, value->location, "converting %s discards qualifiers",
                      describe(checker, value, type, context));
    }
    return check_convert(checker, value, type);
}

bool check_image_fits(const Checker *checker, const Type *image, const Type *parameter)
{
    if (image->kind != TYPE_IMAGE || image->image_kind != parameter->image_kind ||
        image->is_depth != parameter->is_depth) {
        return false;
    }
    // Only the library's images can be without an access qualifier, and they go with any.
    return image->access == parameter->access || parameter->access == IR_ACCESS_NONE ||
           checker->in_library;
}

// The conversion, or NULL if there is none.
static Expr *implicit(Checker *checker, Expr *value, const Type *type, const char *context)
{
    const Type *from = value->type;
    if ((type->kind == TYPE_POINTER || type_is_handle(type)) && constant_is_null_pointer(value)) {
        return check_constant(checker, value->location, type_unqualified(checker->arena, type), 0);
    }
    if (type->kind == TYPE_POINTER && from->kind == TYPE_POINTER) {
        return assign_pointer(checker, value, type, context);
    }
    if (type->kind == TYPE_IMAGE) {
        return check_image_fits(checker, from, type) ? value : NULL;
    }
    if (type_equal(from, type)) {
        return type->kind == TYPE_VOID ? NULL : value;
    }
    if (type_is_arithmetic(from) && type->kind == TYPE_VECTOR) {
        return widen(checker, value, type);
    }
    if ((type_is_arithmetic(from) && type_is_arithmetic(type)) ||
        (from->kind == TYPE_POINTER && type->kind == TYPE_BOOL) ||
        (type_is_integer(from) && type->kind == TYPE_SAMPLER) ||
        (type_is_integer(from) && type->kind == TYPE_EVENT && constant_is_null_pointer(value))) {
        return check_convert(checker, value, type);
    }
    if ((from->kind == TYPE_POINTER && type_is_integer(type)) ||
        (type_is_integer(from) && type->kind == TYPE_POINTER)) {
        check_warning(checker, value->location, "converting %s should have a cast",
                      describe(checker, value, type, context));
        return check_convert(checker, value, type);
    }
    return NULL;
}

Expr *check_assignable(Checker *checker, Expr *expr, const Type *type, const char *context)
{
    Expr *value = check_value(checker, expr);
    if (expr_failed(value) || type->kind == TYPE_ERROR) {
        return check_failure(checker, expr->location);
    }
    if (check_lacks_half(checker, type)) {
        return check_error(checker, value->location,
                           "making a 'half' needs cl_khr_fp16; use vstore_half");
    }
    Expr *result = implicit(checker, value, type, context);
    if (result) {
        return result;
    }
    return check_error(checker, value->location, "cannot convert %s",
                       describe(checker, value, type, context));
}

static bool can_cast(const Checker *checker, const Expr *value, const Type *type)
{
    const Type *from = value->type;
    if (type->kind == TYPE_POINTER) {
        return from->kind == TYPE_POINTER || type_is_integer(from);
    }
    if ((type->kind == TYPE_EVENT || type_is_handle(type)) && constant_is_null_pointer(value)) {
        return true;
    }
    if (checker->in_library && (type_is_handle(from) || type_is_handle(type))) {
        return true;
    }
    return type_equal(from, type) || (type_is_integer(type) && from->kind == TYPE_POINTER) ||
           (type->kind == TYPE_SAMPLER && type_is_integer(from)) ||
           (type_is_arithmetic(from) && type_is_arithmetic(type_lane(type)));
}

// A cast to or from one of GCC's vectors reinterprets, where OpenCL's would convert or be refused.
static bool keeps_bits(const Type *from, const Type *to)
{
    bool is_to_number = type_is_integer(to) || to->kind == TYPE_VECTOR;
    return to->is_gnu_vector || (from->is_gnu_vector && is_to_number);
}

// The same value, but no lvalue.
static Expr *as_value(Checker *checker, Expr *value, const Type *type)
{
    if (!type_is_record(type)) {
        return conversion(checker, value, type);
    }
    Expr *nothing = check_constant(checker, value->location, type_basic(TYPE_INT), 0);
    return value->kind == EXPR_LITERAL
               ? value
               : check_binary(checker, value->location, ',', nothing, value);
}

Expr *check_cast(Checker *checker, Location location, const Type *type, Expr *expr)
{
    Expr *value =
        type->kind == TYPE_VOID ? check_discarded(checker, expr) : check_value(checker, expr);
    if (expr_failed(value) || type->kind == TYPE_ERROR) {
        return check_failure(checker, location);
    }
    const Type *from = value->type;
    if (check_lacks_half(checker, type)) {
        return check_error(checker, location, "casting to 'half' needs cl_khr_fp16");
    }
    if (keeps_bits(from, type)) {
        return check_reinterpret(checker, location, type, value);
    }
    if (type->kind != TYPE_VOID && !can_cast(checker, value, type)) {
        bool are_vectors = from->kind == TYPE_VECTOR && type->kind == TYPE_VECTOR;
        return check_error(checker, location, "cannot cast '%s' to '%s'%s",
                           check_spell(checker, type_unqualified(checker->arena, from)),
                           check_spell(checker, type),
                           are_vectors ? "; use a convert_ or as_ function" : "");
    }
    if (from->kind == TYPE_POINTER && type->kind == TYPE_POINTER &&
        !type_spaces_overlap(from->element->qualifiers.space, type->element->qualifiers.space) &&
        !constant_is_null_pointer(value)) {
        return check_error(checker, location, "casting '%s' to '%s' changes the address space%s",
                           check_spell(checker, from), check_spell(checker, type),
                           generic_hint(checker, from->element, type->element));
    }
    if (type->kind == TYPE_VECTOR && from->kind != TYPE_VECTOR) {
        return widen(checker, value, type);
    }
    return as_value(checker, value, type);
}

static bool has_plain_bits(const Type *type)
{
    const Type *lane = type_lane(type);
    return type_is_scalar(lane) && lane->kind != TYPE_BOOL;
}

Expr *check_reinterpret(Checker *checker, Location location, const Type *type, Expr *expr)
{
    Expr *value = check_value(checker, expr);
    if (expr_failed(value) || type->kind == TYPE_ERROR) {
        return check_failure(checker, location);
    }
    if (check_lacks_half(checker, type)) {
        return check_error(checker, location, "reinterpreting as 'half' needs cl_khr_fp16");
    }
    if (value->type->size != type->size) {
        value = check_shorten_constant(checker, value);
    }
    if (!has_plain_bits(value->type) || !has_plain_bits(type) || value->type->size != type->size) {
        return check_error(
            checker, location,
            "cannot reinterpret '%s' as '%s': that takes scalars or vectors of one size",
            check_spell(checker, value->type), check_spell(checker, type));
    }
    type = type_unqualified(checker->arena, type);
    return check_fold(checker, check_node(checker, EXPR_REINTERPRET, type, location, value, NULL));
}
