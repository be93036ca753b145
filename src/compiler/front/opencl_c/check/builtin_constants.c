// The __builtin_ functions that Clang allows in constant expressions. Their bodies in the library
// serve at run time, and tests/kernels/clang_builtins.cl checks that the two agree.
#include <string.h>

#include "compiler/front/opencl_c/check/check.h"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static unsigned count_ones(Int128 x)
{
    return (unsigned)(__builtin_popcountll(x.low) + __builtin_popcountll(x.high));
}

// The lowest `width` bits, in groups of `group` whose order is reversed.
static uint64_t reverse(uint64_t x, unsigned width, unsigned group)
{
    uint64_t result = 0;
    for (unsigned done = 0; done < width; done += group) {
        result = result << group | (x >> done & ((1U << group) - 1));
    }
    return result;
}

// The functions of one integer that give a count. False for any other name.
static bool count_bits(const char *name, const Expr *argument, uint64_t *count)
{
    unsigned width = 8 * argument->type->size;
    Int128 x = int128_wrap(constant_as_int128(argument), width, false);
    Int128 negated = int128_negate(x);
    unsigned lowest = int128_bit_length((Int128){x.low & negated.low, x.high & negated.high});
    if (starts_with(name, "popcount") || starts_with(name, "parity")) {
        *count = starts_with(name, "parity") ? count_ones(x) % 2 : count_ones(x);
    } else if (starts_with(name, "clz")) {
        *count = width - int128_bit_length(x);
    } else if (starts_with(name, "ctz")) {
        *count = lowest ? lowest - 1 : width;
    } else if (starts_with(name, "ffs")) {
        *count = lowest;
    } else if (starts_with(name, "clrsb")) {
        x = constant_as_int128(argument);
        *count =
            width - 1 - int128_bit_length(int128_is_negative(x) ? (Int128){~x.low, ~x.high} : x);
    } else {
        return false;
    }
    return true;
}

// The functions whose result has the type of their first argument. False for any other name.
static bool rearrange_bits(const char *name, const ExprList *arguments, uint64_t *bits)
{
    unsigned width = 8 * arguments->items[0]->type->size;
    uint64_t x = arguments->items[0]->bits;
    uint64_t y = arguments->items[arguments->count - 1]->bits;
    if (starts_with(name, "bswap") || starts_with(name, "bitreverse")) {
        *bits = reverse(x, width, starts_with(name, "bswap") ? 8 : 1);
    } else if (starts_with(name, "rotate")) {
        uint64_t left = (starts_with(name, "rotateleft") ? y : -y) % width;
        *bits = x << left | x >> (-left % width);
    } else if (starts_with(name, "fabs") || starts_with(name, "copysign")) {
        uint64_t sign = (uint64_t)1 << (width - 1);
        *bits = (x & ~sign) | (arguments->count > 1 ? y & sign : 0);
    } else {
        return false;
    }
    return true;
}

Expr *check_fold_builtin(Checker *checker, const char *name, Expr *call)
{
    if (expr_failed(call)) {
        return call;
    }
    const ExprList *arguments = &call->call->arguments;
    Expr *first = arguments->items[0];
    if (strcmp(name, "strlen") == 0 && constant_string(first)) {
        return check_constant(checker, call->location, call->type, strlen(constant_string(first)));
    }
    if (first->kind != EXPR_CONSTANT ||
        arguments->items[arguments->count - 1]->kind != EXPR_CONSTANT) {
        return call;
    }
    if (text_has_word("abs labs llabs", name, strlen(name))) {
        return int128_is_negative(constant_as_int128(first))
                   ? check_unary(checker, call->location, '-', first)
                   : first;
    }
    uint64_t bits = 0;
    bool is_known = count_bits(name, first, &bits) || rearrange_bits(name, arguments, &bits);
    return is_known ? check_constant(checker, call->location, call->type, bits) : call;
}
