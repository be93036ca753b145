// Evaluates the expression of #if and #elif in 128 bits, the width of long long. Macros are
// expanded as it reads.
#include "compiler/front/opencl_c/preprocess/preprocessor.h"

#include "compiler/front/opencl_c/arithmetic.h"
#include "compiler/front/opencl_c/literal.h"

enum {
    CONDITION_DEPTH_LIMIT = 256,
};

typedef struct Number {
    Int128 bits;
    bool is_unsigned;
} Number;

typedef struct Condition {
    Preprocessor *preprocessor;
    Location location; // of the directive
    Token token;
    unsigned depth;
    unsigned unevaluated_depth; // how many enclosing operands are skipped by &&, || or ?:
    bool has_failed;
} Condition;

static Number evaluate_conditional(Condition *condition);
static Number evaluate_comma(Condition *condition);

static void advance(Condition *condition)
{
    if (!condition->has_failed) {
        next_expanded_token(condition->preprocessor, &condition->token);
    }
}

// After the first error the input seems to end, so every rule returns without another.
static void stop(Condition *condition)
{
    condition->has_failed = true;
    condition->token.kind = TOKEN_END;
}

static Number truth(bool value)
{
    return (Number){.bits = int128_from_unsigned(value)};
}

static Number fail_at(Condition *condition, const Token *token, const char *problem)
{
    if (!condition->has_failed) {
        report_error(condition->preprocessor->sources,
                     token->kind == TOKEN_END ? condition->location : token->location,
                     "%s in preprocessor expression", problem);
    }
    stop(condition);
    return truth(false);
}

static void expect(Condition *condition, unsigned kind, const char *problem)
{
    if (condition->token.kind != kind) {
        fail_at(condition, &condition->token, problem);
    }
    advance(condition);
}

static void descend(Condition *condition)
{
    if (++condition->depth > CONDITION_DEPTH_LIMIT) {
        report_fatal(condition->preprocessor->sources, condition->location,
                     "the expression is nested more than %d deep", CONDITION_DEPTH_LIMIT);
    }
}

static bool holds(Number number)
{
    return !int128_is_zero(number.bits);
}

static Number evaluate_defined(Condition *condition)
{
    Preprocessor *preprocessor = condition->preprocessor;
    Token *token = &condition->token;
    next_unexpanded_token(preprocessor, token);
    bool has_parentheses = token->kind == '(';
    if (has_parentheses) {
        next_unexpanded_token(preprocessor, token);
    }
    Number value = truth(macro_named_by(preprocessor, token) != NULL);
    expect(condition, TOKEN_IDENTIFIER, "expected a macro name after 'defined'");
    if (has_parentheses) {
        expect(condition, ')', "expected ')'");
    }
    return value;
}

static Number evaluate_number(Condition *condition, const Token *token)
{
    NumberLiteral literal;
    if (!literal_number(condition->preprocessor->sources, token, &literal)) {
        stop(condition);
    } else if (literal.is_float) {
        fail_at(condition, token, "floating-point literal");
    }
    return (Number){literal.integer,
                    literal.has_unsigned_suffix || int128_is_negative(literal.integer)};
}

static Number evaluate_primary(Condition *condition)
{
    Token token = condition->token;
    if (token.kind == TOKEN_IDENTIFIER && token_spells(&token, "defined")) {
        return evaluate_defined(condition);
    }
    advance(condition);
    switch (token.kind) {
    case TOKEN_IDENTIFIER:
        return truth(token_spells(&token, "true"));
    case TOKEN_NUMBER:
        return evaluate_number(condition, &token);
    case TOKEN_CHARACTER:
        return (Number){.bits = int128_from_signed(
                            literal_character(condition->preprocessor->sources, &token))};
    case '(': {
        Number value = evaluate_comma(condition);
        expect(condition, ')', "expected ')'");
        return value;
    }
    default:
        return fail_at(condition, &token, "expected a value");
    }
}

static Number evaluate_unary(Condition *condition)
{
    unsigned kind = condition->token.kind;
    if (kind != '+' && kind != '-' && kind != '~' && kind != '!') {
        return evaluate_primary(condition);
    }
    advance(condition);
    descend(condition);
    Number value = evaluate_unary(condition);
    condition->depth--;
    switch (kind) {
    case '-':
        return (Number){int128_negate(value.bits), value.is_unsigned};
    case '~':
        return (Number){{~value.bits.low, ~value.bits.high}, value.is_unsigned};
    case '!':
        return truth(!holds(value));
    default:
        return value;
    }
}

// 0 for a token that is no binary operator.
static unsigned precedence_of(unsigned kind)
{
    static const uint16_t levels[][4] = {
        {TOKEN_OR_OR},
        {TOKEN_AND_AND},
        {'|'},
        {'^'},
        {'&'},
        {TOKEN_EQUAL, TOKEN_NOT_EQUAL},
        {'<', '>', TOKEN_LESS_EQUAL, TOKEN_GREATER_EQUAL},
        {TOKEN_SHIFT_LEFT, TOKEN_SHIFT_RIGHT},
        {'+', '-'},
        {'*', '/', '%'},
    };
    for (unsigned level = 0; kind != TOKEN_END && level < COUNT_OF(levels); level++) {
        for (size_t i = 0; i < COUNT_OF(levels[0]); i++) {
            if (levels[level][i] == kind) {
                return level + 1;
            }
        }
    }
    return 0;
}

// As in Clang, a count beyond the width shifts everything out to the left, and all but one bit to
// the right.
static Number shift(unsigned op, Number a, Int128 count)
{
    if (!int128_less(count, int128_from_unsigned(128), false)) {
        a.bits = op == TOKEN_SHIFT_LEFT ? (Int128){0} : a.bits;
        count = int128_from_unsigned(127);
    }
    return (Number){arithmetic_on_int128(op, !a.is_unsigned, a.bits, count), a.is_unsigned};
}

static Number apply(Condition *condition, const Token *operation, Number a, Number b)
{
    unsigned op = operation->kind;
    bool is_unsigned = a.is_unsigned || b.is_unsigned;
    if (op == TOKEN_OR_OR || op == TOKEN_AND_AND) {
        return truth(op == TOKEN_OR_OR ? holds(a) || holds(b) : holds(a) && holds(b));
    }
    if (op == TOKEN_SHIFT_LEFT || op == TOKEN_SHIFT_RIGHT) {
        return shift(op, a, b.bits);
    }
    if ((op == '/' || op == '%') && !holds(b)) {
        return condition->unevaluated_depth > 0 ? (Number){.is_unsigned = is_unsigned}
                                                : fail_at(condition, operation, "division by zero");
    }
    return (Number){arithmetic_on_int128(op, !is_unsigned, a.bits, b.bits),
                    is_unsigned && !arithmetic_is_comparison(op)};
}

static Number evaluate_binary(Condition *condition, unsigned lowest_precedence)
{
    descend(condition);
    Number left = evaluate_unary(condition);
    while (precedence_of(condition->token.kind) >= lowest_precedence) {
        Token operation = condition->token;
        advance(condition);
        bool is_decided = operation.kind == (holds(left) ? TOKEN_OR_OR : TOKEN_AND_AND);
        condition->unevaluated_depth += is_decided;
        Number right = evaluate_binary(condition, precedence_of(operation.kind) + 1);
        condition->unevaluated_depth -= is_decided;
        left = apply(condition, &operation, left, right);
    }
    condition->depth--;
    return left;
}

static Number evaluate_branch(Condition *condition, Number (*rule)(Condition *), bool is_chosen)
{
    descend(condition);
    condition->unevaluated_depth += !is_chosen;
    Number value = rule(condition);
    condition->unevaluated_depth -= !is_chosen;
    condition->depth--;
    return value;
}

static Number evaluate_conditional(Condition *condition)
{
    Number test = evaluate_binary(condition, 1);
    if (condition->token.kind != '?') {
        return test;
    }
    advance(condition);
    Number first = evaluate_branch(condition, evaluate_comma, holds(test));
    expect(condition, ':', "expected ':'");
    Number second = evaluate_branch(condition, evaluate_conditional, !holds(test));
    return (Number){holds(test) ? first.bits : second.bits,
                    first.is_unsigned || second.is_unsigned};
}

static Number evaluate_comma(Condition *condition)
{
    Number value = evaluate_conditional(condition);
    while (condition->token.kind == ',') {
        advance(condition);
        value = evaluate_conditional(condition);
    }
    return value;
}

bool evaluate_condition(Preprocessor *preprocessor, Location location, TokenSpan line)
{
    Condition condition = {.preprocessor = preprocessor, .location = location};
    begin_isolated_input(preprocessor, line);
    advance(&condition);
    Number value = evaluate_comma(&condition);
    expect(&condition, TOKEN_END, "expected an operator");
    end_isolated_input(preprocessor);
    return !condition.has_failed && holds(value);
}
