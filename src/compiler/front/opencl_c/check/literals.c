// Types number, string and vector literals.
#include <math.h>
#include <string.h>

#include "compiler/front/opencl_c/check/check.h"
#include "compiler/front/opencl_c/half.h"
#include "compiler/front/opencl_c/literal.h"

// The first type that the suffix allows and that holds the value.
static const Type *integer_type(const NumberLiteral *number)
{
    unsigned length = int128_bit_length(number->integer);
    for (unsigned size = 4U << number->long_suffixes; size <= sizeof(Int128); size *= 2) {
        if (!number->has_unsigned_suffix && length < 8 * size) {
            return type_integer(size, true);
        }
        if ((number->has_unsigned_suffix || !number->is_decimal) && length <= 8 * size) {
            return type_integer(size, false);
        }
    }
    return type_basic(TYPE_UINT128);
}

static Expr *float_literal(Checker *checker, Location location, const NumberLiteral *number)
{
    if (number->float_suffix == 'h') {
        const Type *half = type_basic(TYPE_HALF);
        return check_lacks_half(checker, half)
                   ? check_error(checker, location, "a half constant needs cl_khr_fp16")
                   : check_constant(checker, location, half, half_bits(number->real));
    }
    if (number->float_suffix == 'l') {
        check_warning(checker, location, "there is no 'long double', so the suffix L is ignored");
    }
    bool wants_single = checker->options->single_precision_constant || !checker->has_fp64;
    if (number->float_suffix == 'f' || (wants_single && !checker->in_library)) {
        if (isinf(number->real_as_float)) {
            check_warning(checker, location, "this constant is too large for 'float'");
        }
        uint32_t bits;
        memcpy(&bits, &number->real_as_float, sizeof bits);
        return check_constant(checker, location, type_basic(TYPE_FLOAT), bits);
    }
    uint64_t bits;
    memcpy(&bits, &number->real, sizeof bits);
    return check_constant(checker, location, type_basic(TYPE_DOUBLE), bits);
}

Expr *check_number(Checker *checker, const Token *token)
{
    NumberLiteral number;
    if (!literal_number(checker->sources, token, &number)) {
        return check_failure(checker, token->location);
    }
    if (number.is_float) {
        return float_literal(checker, token->location, &number);
    }
    return check_integer(checker, token->location, integer_type(&number), number.integer);
}

Expr *check_string(Checker *checker, Location location, Text *bytes, bool is_wide)
{
    const Type *unit = type_basic(is_wide ? TYPE_INT : TYPE_CHAR);
    text_append_bytes(bytes, &(uint32_t){0}, unit->size);
    Qualifiers constant = {.has_space = true, .space = IR_CONSTANT_SPACE};
    const Type *character = type_qualified(checker->arena, unit, constant);
    Symbol *symbol = ARENA_NEW(checker->arena, Symbol);
    symbol->is_defined = true;
    symbol->location = location;
    symbol->type =
        type_array(checker->arena, character, (uint32_t)bytes->length / unit->size, false);
    symbol->bytes = text_string(bytes);
    return check_symbol(checker, location, symbol);
}

static Expr *vector_part(Checker *checker, const Type *vector, Expr *part)
{
    part = check_value(checker, part);
    if (part->type->kind != TYPE_VECTOR) {
        return check_assignable(checker, part, vector->element, "in a vector literal");
    }
    if (part->type->element->kind != vector->element->kind) {
        return check_error(checker, part->location, "a '%s' cannot be part of a '%s'",
                           check_spell(checker, part->type), check_spell(checker, vector));
    }
    return part;
}

Expr *check_vector_literal(Checker *checker, Location location, const Type *type, ExprList parts)
{
    type = type_unqualified(checker->arena, type);
    size_t width = 0;
    for (size_t i = 0; i < parts.count; i++) {
        parts.items[i] = vector_part(checker, type, parts.items[i]);
        if (expr_failed(parts.items[i])) {
            return parts.items[i];
        }
        width += type_width(parts.items[i]->type);
    }
    if (width != type->length) {
        return check_error(checker, location, "a '%s' takes %u components, not %zu",
                           check_spell(checker, type), type->length, width);
    }
    Call call = {.arguments = parts};
    return check_fold(checker, check_list_node(checker, EXPR_VECTOR, type, location, call));
}
