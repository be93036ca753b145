// Makes tree nodes, keeps their depth within what a small stack can walk, and reports errors.
#include "compiler/front/opencl_c/check/check.h"

enum {
    NODE_LIMIT = 1500000, // not counting constants, of which a table may have more
};

Expr *check_failure(Checker *checker, Location location)
{
    return check_node(checker, EXPR_ERROR, type_basic(TYPE_ERROR), location, NULL, NULL);
}

Expr *check_error(Checker *checker, Location location, const char *format, ...)
{
    if (!checker->is_muted) {
        Text message = {.arena = checker->arena};
        va_list arguments;
        va_start(arguments, format);
        text_vprintf(&message, format, arguments);
        va_end(arguments);
        report_error(checker->sources, location, "%s", text_string(&message));
    }
    return check_failure(checker, location);
}

void check_warning(Checker *checker, Location location, const char *format, ...)
{
    if (checker->is_muted || checker->in_library) {
        return;
    }
    Text message = {.arena = checker->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    report_warning(checker->sources, location, "%s", text_string(&message));
}

const char *check_spell(Checker *checker, const Type *type)
{
    return type_name(checker->arena, type);
}

void check_depth(Checker *checker, Expr *expr, const Expr *operand)
{
    expr->depth = MAX(expr->depth, operand->depth + 1);
    checker->deepest = MAX(checker->deepest, expr->depth);
    if (expr->depth > NESTING_LIMIT) {
        report_error(checker->sources, expr->location,
                     "this expression is nested more than %d levels deep", NESTING_LIMIT);
        arena_fail(checker->arena, "the source is nested too deeply");
    }
}

Expr *check_node(Checker *checker, ExprKind kind, const Type *type, Location location, Expr *left,
                 Expr *right)
{
    if (kind != EXPR_CONSTANT && ++checker->node_count > NODE_LIMIT) {
        report_fatal(checker->sources, location,
                     "the program has more than %d operators and operands", NODE_LIMIT);
    }
    Expr *expr = ARENA_NEW(checker->arena, Expr);
    *expr = (Expr){.kind = kind, .location = location, .type = type, .left = left, .right = right};
    if (left && expr_chains_left(expr) && expr_chains_left(left)) {
        expr->depth = left->depth;
    } else if (left) {
        check_depth(checker, expr, left);
    }
    if (right) {
        check_depth(checker, expr, right);
    }
    return expr;
}

Expr *check_list_node(Checker *checker, ExprKind kind, const Type *type, Location location,
                      Call call)
{
    Expr *expr = check_node(checker, kind, type, location, NULL, NULL);
    expr->call = arena_copy(checker->arena, &call, sizeof call);
    for (size_t i = 0; i < call.arguments.count; i++) {
        if (expr_failed(call.arguments.items[i])) {
            return check_failure(checker, location);
        }
        check_depth(checker, expr, call.arguments.items[i]);
    }
    return expr;
}

ExprList check_list(Checker *checker, Expr *const *items, size_t count)
{
    return (ExprList){arena_copy(checker->arena, items, count * sizeof *items), count, count};
}

const Type *check_size_type(const Checker *checker)
{
    return type_integer(checker->pointer_size, false);
}

const Type *check_difference_type(const Checker *checker)
{
    return type_integer(checker->pointer_size, true);
}

const Type *check_pointer_to(Checker *checker, const Type *target)
{
    return type_pointer(checker->arena, target, checker->pointer_size);
}
