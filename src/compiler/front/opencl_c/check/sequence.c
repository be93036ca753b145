// Expressions that the front end writes itself, in steps.
#include "compiler/front/opencl_c/check/check.h"

Expr *check_nothing(Checker *checker, Location location)
{
    Expr *zero = check_constant(checker, location, type_basic(TYPE_INT), 0);
    return check_cast(checker, location, type_basic(TYPE_VOID), zero);
}

Expr *check_temporary(Checker *checker, Location location, const Type *type)
{
    Symbol *symbol = ARENA_NEW(checker->arena, Symbol);
    symbol->type = type_unqualified(checker->arena, type);
    return check_symbol(checker, location, symbol);
}

Expr *sequence_then(const Sequence *sequence, Expr *last)
{
    return sequence->steps
               ? check_binary(sequence->checker, sequence->location, ',', sequence->steps, last)
               : last;
}

void sequence_add(Sequence *sequence, Expr *step)
{
    sequence->steps = sequence_then(sequence, step);
}

Expr *sequence_keep(Sequence *sequence, Expr *value)
{
    Checker *checker = sequence->checker;
    value = check_value(checker, value);
    if (value->kind == EXPR_CONSTANT || expr_failed(value)) {
        return value;
    }
    Expr *variable = check_temporary(checker, sequence->location, value->type);
    sequence_add(sequence, check_assignment(checker, sequence->location, '=', variable, value));
    return variable;
}
