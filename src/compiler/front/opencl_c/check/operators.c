// The unary, binary and conditional operators, on scalars, vectors and pointers.
#include "compiler/front/opencl_c/arithmetic.h"
#include "compiler/front/opencl_c/check/check.h"

static const char *operator_name(Checker *checker, unsigned op)
{
    static const char *const names[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    return op >= TOKEN_SHIFT_LEFT ? names[op - TOKEN_SHIFT_LEFT]
                                  : text_format(checker->arena, "%c", (char)op);
}

static const char *value_type_name(Checker *checker, const Expr *value)
{
    return check_spell(checker, type_unqualified(checker->arena, value->type));
}

static Expr *invalid_operands(Checker *checker, Location location, unsigned op, const Expr *left,
                              const Expr *right)
{
    return check_error(checker, location, "'%s' cannot take '%s' and '%s'",
                       operator_name(checker, op), value_type_name(checker, left),
                       value_type_name(checker, right));
}

static const Type *plain_type(Checker *checker, const Type *numeric)
{
    if (numeric->is_gnu_vector) {
        return type_unqualified(checker->arena, numeric);
    }
    return type_vector(type_basic(type_lane(numeric)->kind), type_width(numeric));
}

static const Type *test_type(const Type *operand)
{
    if (operand->kind != TYPE_VECTOR) {
        return type_basic(TYPE_BOOL);
    }
    return type_vector(type_integer(operand->element->size, true), operand->length);
}

static Expr *bool_to_int(Checker *checker, Expr *test)
{
    return test->type->kind == TYPE_BOOL ? check_promote(checker, test) : test;
}

// Converts both operands to `type`, and applies the operator.
static Expr *operation(Checker *checker, Location location, unsigned op, const Type *type,
                       Expr *left, Expr *right)
{
    left = check_convert(checker, left, type);
    right = check_convert(checker, right, type);
    const Type *result = arithmetic_is_comparison(op) ? test_type(type) : type;
    Expr *expr = check_node(checker, EXPR_BINARY, result, location, left, right);
    expr->op = op;
    expr->may_contract = checker->may_contract;
    if ((op == '/' || op == '%') && type_is_integer(type) && constant_is_null_pointer(right)) {
        check_warning(checker, location, "division by zero");
    }
    return check_fold(checker, expr);
}

static Expr *compare_with_zero(Checker *checker, Location location, unsigned op, Expr *vector)
{
    const Type *type = plain_type(checker, vector->type);
    return operation(checker, location, op, type, vector,
                     check_constant(checker, location, type, 0));
}

static Expr *complement(Checker *checker, Location location, Expr *value)
{
    const Type *type = plain_type(checker, value->type);
    return operation(checker, location, '^', type, value,
                     check_constant(checker, location, type_basic(TYPE_INT), UINT64_MAX));
}

Expr *check_unary(Checker *checker, Location location, unsigned op, Expr *operand)
{
    Expr *value = check_value(checker, operand);
    if (expr_failed(value)) {
        return value;
    }
    if (op == '!' && type_is_scalar(value->type)) {
        return bool_to_int(checker, complement(checker, location, check_condition(checker, value)));
    }
    const Type *lane = type_lane(value->type);
    if (op == '~' ? !type_is_integer(lane) : !type_is_arithmetic(lane)) {
        return check_error(checker, location, "'%c' cannot take '%s'", (char)op,
                           value_type_name(checker, value));
    }
    value = check_promote(checker, value);
    const Type *type = plain_type(checker, value->type);
    switch (op) {
    case '!':
        return compare_with_zero(checker, location, TOKEN_EQUAL, value);
    case '~':
        return complement(checker, location, value);
    case '-':
        return check_fold(checker, check_node(checker, EXPR_NEGATE, type, location, value, NULL));
    default:
        return check_cast(checker, location, type, value);
    }
}

// GCC's vectors also take a scalar of a higher rank, unless it is a float among integers.
static bool fits_lanes(Checker *checker, Expr *scalar, const Type *vector)
{
    if (vector->is_gnu_vector) {
        return type_is_float(vector->element) || !type_is_float(scalar->type);
    }
    return check_shorten_constant(checker, scalar)->type->kind <= vector->element->kind;
}

// The type in which two arithmetic scalars or vectors meet. NULL, after a report, if they do not.
static const Type *meeting_type(Checker *checker, Location location, Expr *left, Expr *right)
{
    const Type *a = left->type;
    const Type *b = right->type;
    if (a->kind != TYPE_VECTOR && b->kind != TYPE_VECTOR) {
        return check_common_type(a, b);
    }
    if (a->kind == TYPE_VECTOR && b->kind == TYPE_VECTOR) {
        if (type_equal(a, b)) {
            return plain_type(checker, a);
        }
        check_error(checker, location, "'%s' and '%s' are different vector types",
                    value_type_name(checker, left), value_type_name(checker, right));
        return NULL;
    }
    const Expr *vector = a->kind == TYPE_VECTOR ? left : right;
    Expr *scalar = a->kind == TYPE_VECTOR ? right : left;
    if (!fits_lanes(checker, scalar, vector->type)) {
        check_error(checker, location, "the scalar type '%s' outranks the elements of '%s'",
                    value_type_name(checker, scalar), value_type_name(checker, vector));
        return NULL;
    }
    return plain_type(checker, vector->type);
}

static Expr *shift(Checker *checker, Location location, unsigned op, Expr *left, Expr *right)
{
    if (right->type->kind == TYPE_VECTOR && type_width(left->type) != right->type->length) {
        return invalid_operands(checker, location, op, left, right);
    }
    left = check_promote(checker, left);
    return operation(checker, location, op, plain_type(checker, left->type), left, right);
}

static Expr *scalar_logical(Checker *checker, Location location, unsigned op, Expr *left,
                            Expr *right)
{
    left = check_condition(checker, left);
    right = check_condition(checker, right);
    if (left->kind == EXPR_CONSTANT) {
        bool decides = left->bits == (op == TOKEN_OR_OR);
        return bool_to_int(checker, decides ? left : right);
    }
    Expr *expr = check_node(checker, EXPR_LOGICAL, type_basic(TYPE_BOOL), location, left, right);
    expr->op = op;
    return bool_to_int(checker, expr);
}

static Expr *vector_logical(Checker *checker, Location location, unsigned op, const Type *type,
                            Expr *left, Expr *right)
{
    left =
        compare_with_zero(checker, location, TOKEN_NOT_EQUAL, check_convert(checker, left, type));
    right =
        compare_with_zero(checker, location, TOKEN_NOT_EQUAL, check_convert(checker, right, type));
    return operation(checker, location, op == TOKEN_AND_AND ? '&' : '|', left->type, left, right);
}

Expr *check_byte_offset(Checker *checker, Expr *index, int64_t element_size)
{
    const Type *type = check_difference_type(checker);
    if (element_size == 1) {
        return check_convert(checker, index, type);
    }
    Expr *size = check_constant(checker, index->location, type, (uint64_t)element_size);
    return operation(checker, index->location, '*', type, index, size);
}

static bool has_element_size(Checker *checker, Location location, const Type *pointer)
{
    if (pointer->element->kind == TYPE_VOID || type_is_complete(pointer->element)) {
        return true;
    }
    check_error(checker, location, "arithmetic on a pointer to the incomplete type '%s'",
                check_spell(checker, pointer->element));
    return false;
}

static Expr *pointer_sum(Checker *checker, Location location, unsigned op, Expr *pointer,
                         Expr *index)
{
    if (!has_element_size(checker, location, pointer->type)) {
        return check_failure(checker, location);
    }
    int64_t size = type_size(pointer->type->element);
    return check_node(checker, EXPR_OFFSET, type_unqualified(checker->arena, pointer->type),
                      location, pointer,
                      check_byte_offset(checker, index, op == '-' ? -size : size));
}

static bool share_space(const Expr *a, const Expr *b)
{
    return type_spaces_overlap(a->type->element->qualifiers.space,
                               b->type->element->qualifiers.space);
}

static Expr *pointer_difference(Checker *checker, Location location, Expr *left, Expr *right)
{
    if (!share_space(left, right) || !type_equal(left->type->element, right->type->element)) {
        return invalid_operands(checker, location, '-', left, right);
    }
    if (!has_element_size(checker, location, left->type)) {
        return check_failure(checker, location);
    }
    const Type *type = check_difference_type(checker);
    uint32_t size = MAX(type_size(left->type->element), 1);
    Expr *bytes = operation(checker, location, '-', type, left, right);
    if (is_power_of_two(size)) {
        return operation(checker, location, TOKEN_SHIFT_RIGHT, type, bytes,
                         check_constant(checker, location, type, floor_log2(size)));
    }
    return operation(checker, location, '/', type, bytes,
                     check_constant(checker, location, type, size));
}

static Expr *pointer_comparison(Checker *checker, Location location, unsigned op, Expr *left,
                                Expr *right)
{
    if (!constant_is_null_pointer(left) && !constant_is_null_pointer(right)) {
        if (left->type->kind != right->type->kind) {
            check_warning(checker, location, "comparing a pointer with an integer");
        } else if (!share_space(left, right)) {
            return check_error(checker, location, "'%s' and '%s' are in different address spaces",
                               value_type_name(checker, left), value_type_name(checker, right));
        }
    }
    return bool_to_int(checker,
                       operation(checker, location, op, check_size_type(checker), left, right));
}

static Expr *pointer_binary(Checker *checker, Location location, unsigned op, Expr *left,
                            Expr *right)
{
    bool has_integer = type_is_integer(left->type) || type_is_integer(right->type);
    bool are_pointers = left->type->kind == right->type->kind;
    if ((op == '+' || op == '-') && type_is_integer(right->type)) {
        return pointer_sum(checker, location, op, left, right);
    }
    if (op == '+' && has_integer) {
        return pointer_sum(checker, location, op, right, left);
    }
    if (op == '-' && are_pointers) {
        return pointer_difference(checker, location, left, right);
    }
    if (arithmetic_is_comparison(op) && (has_integer || are_pointers)) {
        return pointer_comparison(checker, location, op, left, right);
    }
    return invalid_operands(checker, location, op, left, right);
}

static bool takes_lanes(unsigned op, const Type *type)
{
    bool needs_integers = op == '%' || op == '&' || op == '|' || op == '^' ||
                          op == TOKEN_SHIFT_LEFT || op == TOKEN_SHIFT_RIGHT;
    return needs_integers ? type_is_integer(type_lane(type)) : type_is_arithmetic(type_lane(type));
}

// A handle can be compared with another of its type, or with a null constant.
static Expr *compare_handles(Checker *checker, Location location, unsigned op, Expr *left,
                             Expr *right)
{
    const Type *number = type_basic(TYPE_ULONG);
    bool agree = type_equal(left->type, right->type) || constant_is_null_pointer(left) ||
                 constant_is_null_pointer(right);
    if (!agree || (op != TOKEN_EQUAL && op != TOKEN_NOT_EQUAL)) {
        return invalid_operands(checker, location, op, left, right);
    }
    return check_binary(checker, location, op, check_convert(checker, left, number),
                        check_convert(checker, right, number));
}

Expr *check_binary(Checker *checker, Location location, unsigned op, Expr *left, Expr *right)
{
    left = op == ',' ? check_discarded(checker, left) : check_value(checker, left);
    right = check_value(checker, right);
    if (expr_failed(left) || expr_failed(right)) {
        return check_failure(checker, location);
    }
    if (op == ',') {
        return check_node(checker, EXPR_COMMA, type_unqualified(checker->arena, right->type),
                          location, left, right);
    }
    if (type_is_handle(left->type) || type_is_handle(right->type)) {
        return compare_handles(checker, location, op, left, right);
    }
    bool is_logical = op == TOKEN_AND_AND || op == TOKEN_OR_OR;
    if (is_logical && type_is_scalar(left->type) && type_is_scalar(right->type)) {
        return scalar_logical(checker, location, op, left, right);
    }
    if (left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER) {
        return pointer_binary(checker, location, op, left, right);
    }
    if (!takes_lanes(op, left->type) || !takes_lanes(op, right->type)) {
        return invalid_operands(checker, location, op, left, right);
    }
    if (op == TOKEN_SHIFT_LEFT || op == TOKEN_SHIFT_RIGHT) {
        return shift(checker, location, op, left, right);
    }
    const Type *type = meeting_type(checker, location, left, right);
    if (!type) {
        return check_failure(checker, location);
    }
    if (is_logical) {
        return vector_logical(checker, location, op, type, left, right);
    }
    return bool_to_int(checker, operation(checker, location, op, type, left, right));
}

static const Type *common_pointer(Checker *checker, Location location, const Expr *a, const Expr *b)
{
    if (constant_is_null_pointer(b) && a->type->kind == TYPE_POINTER) {
        return a->type;
    }
    if (constant_is_null_pointer(a) || type_is_integer(a->type)) {
        return b->type;
    }
    if (type_is_integer(b->type)) {
        return a->type;
    }
    if (a->type->kind != b->type->kind || !share_space(a, b)) {
        return NULL;
    }
    const Type *first = a->type->element;
    const Type *second = b->type->element;
    const Type *target = first;
    if (!type_equal(first, second)) {
        if (first->kind != TYPE_VOID && second->kind != TYPE_VOID) {
            check_warning(checker, location, "'?:' mixes '%s' and '%s'",
                          value_type_name(checker, a), value_type_name(checker, b));
        }
        target = type_qualified(checker->arena, type_basic(TYPE_VOID), first->qualifiers);
    }
    Qualifiers added = second->qualifiers;
    added.has_space = added.space == IR_GENERIC;
    return check_pointer_to(checker, type_qualified(checker->arena, target, added));
}

static const Type *branch_type(Checker *checker, Location location, Expr *a, Expr *b)
{
    if (type_is_arithmetic(type_lane(a->type)) && type_is_arithmetic(type_lane(b->type))) {
        return meeting_type(checker, location, a, b);
    }
    const Type *type = NULL;
    if (a->type->kind == TYPE_VOID || b->type->kind == TYPE_VOID) {
        type = type_basic(TYPE_VOID);
    } else if (a->type->kind == TYPE_POINTER || b->type->kind == TYPE_POINTER) {
        type = common_pointer(checker, location, a, b);
    } else if (type_equal(a->type, b->type) && !type_is_memory_object(a->type)) {
        type = a->type;
    }
    if (!type) {
        check_error(checker, location, "'?:' cannot choose between '%s' and '%s'",
                    value_type_name(checker, a), value_type_name(checker, b));
        return NULL;
    }
    return type_unqualified(checker->arena, type);
}

static Expr *vector_select(Checker *checker, Location location, Expr *condition, Expr *then,
                           Expr *otherwise)
{
    const Type *mask = condition->type;
    const Type *type = branch_type(checker, location, then, otherwise);
    if (!type) {
        return check_failure(checker, location);
    }
    if (type_is_arithmetic(type)) {
        // Two scalars are not promoted here.
        TypeKind kind = MAX(check_shorten_constant(checker, then)->type->kind,
                            check_shorten_constant(checker, otherwise)->type->kind);
        type = type_vector(type_basic(kind), mask->length);
    }
    if (!type_is_integer(mask->element) || !type || type_width(type) != mask->length ||
        type->size != mask->size) {
        return check_error(checker, location,
                           "a '%s' condition cannot choose between '%s' and '%s': it must be "
                           "integers of the same number and size as the result's elements",
                           value_type_name(checker, condition), value_type_name(checker, then),
                           value_type_name(checker, otherwise));
    }
    Expr *expr = check_node(checker, EXPR_SELECT, type, location, condition,
                            check_convert(checker, then, type));
    expr->otherwise = check_convert(checker, otherwise, type);
    check_depth(checker, expr, expr->otherwise);
    return check_fold(checker, expr);
}

Expr *check_conditional(Checker *checker, Location location, Expr *condition, Expr *then,
                        Expr *otherwise)
{
    condition = check_value(checker, condition);
    then = check_value(checker, then);
    otherwise = check_value(checker, otherwise);
    if (expr_failed(condition) || expr_failed(then) || expr_failed(otherwise)) {
        return check_failure(checker, location);
    }
    if (condition->type->kind == TYPE_VECTOR) {
        return vector_select(checker, location, condition, then, otherwise);
    }
    condition = check_condition(checker, condition);
    const Type *type = branch_type(checker, location, then, otherwise);
    if (!type || expr_failed(condition)) {
        return check_failure(checker, location);
    }
    then = check_convert(checker, then, type);
    otherwise = check_convert(checker, otherwise, type);
    if (condition->kind == EXPR_CONSTANT) {
        Expr *chosen = condition->bits ? then : otherwise;
        return chosen->is_lvalue ? check_cast(checker, location, type, chosen) : chosen;
    }
    Expr *expr = check_node(checker, EXPR_CONDITIONAL, type, location, condition, then);
    expr->otherwise = otherwise;
    if (otherwise->kind == EXPR_CONDITIONAL) {
        expr->depth = MAX(expr->depth, otherwise->depth);
    } else {
        check_depth(checker, expr, otherwise);
    }
    return expr;
}
