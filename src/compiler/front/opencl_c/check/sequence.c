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

void sequence_copy(Sequence *sequence, Expr *place, Expr *memory, uint32_t alignment,
                   CopyDirection direction)
{
    Checker *checker = sequence->checker;
    Location location = sequence->location;
    const Type *type = type_unqualified(checker->arena, place->type);
    const Type *target =
        type_aligned(checker->arena, type_in_space(checker->arena, type, IR_GLOBAL), alignment);
    Expr *pointer = check_cast(checker, location, check_pointer_to(checker, target), memory);
    Expr *object = check_dereference(checker, location, pointer);
    Expr *to = direction == COPY_TO_MEMORY ? object : place;
    check_note_change(to);
    Expr *copy = check_node(checker, EXPR_ASSIGN, type, location, to, to == place ? object : place);
    copy = check_node(checker, EXPR_CONVERT, type_basic(TYPE_VOID), location, copy, NULL);
    sequence_add(sequence, check_conditional(checker, location, memory, copy,
                                             check_nothing(checker, location)));
}
