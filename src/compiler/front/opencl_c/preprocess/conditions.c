// Evaluates the expression of #if and #elif in 64 bits, expanding macros as it reads.
#include "compiler/front/opencl_c/preprocess/preprocessor.h"

#include "compiler/front/opencl_c/literal.h"

enum {
    CONDITION_DEPTH_LIMIT = 256,
};

typedef struct Number {
    uint64_t bits;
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

static Number fail_at(Condition *condition, const Token *token, const char *problem)
{
    if (!condition->has_failed) {
        report_error(condition->preprocessor->sources,
                     token->kind == TOKEN_END ? condition->location : token->location,
                     "%s in preprocessor expression", problem);
    }
    stop(condition);
    return (Number){0};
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

static Number truth(bool value)
{
    return (Number){.bits = value};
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
    return (Number){literal.integer, literal.has_unsigned_suffix || literal.integer > INT64_MAX};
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
        return (Number){.bits =
                            (uint64_t)literal_character(condition->preprocessor->sources, &token)};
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
        return (Number){-value.bits, value.is_unsigned};
    case '~':
        return (Number){~value.bits, value.is_unsigned};
    case '!':
        return truth(value.bits == 0);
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

static bool is_less(Number a, Number b)
{
    return a.is_unsigned || b.is_unsigned ? a.bits < b.bits : (int64_t)a.bits < (int64_t)b.bits;
}

static Number shift(bool is_left, Number a, uint64_t count)
{
    if (is_left) {
        return (Number){count < 64 ? a.bits << count : 0, a.is_unsigned};
    }
    uint64_t sign = is_less(a, truth(false)) ? UINT64_MAX : 0;
    return (Number){sign ^ (count < 64 ? (sign ^ a.bits) >> count : 0), a.is_unsigned};
}

static Number divide(Condition *condition, const Token *operation, Number a, Number b)
{
    bool is_unsigned = a.is_unsigned || b.is_unsigned;
    uint64_t quotient = 0;
    if (b.bits == 0) {
        if (condition->unevaluated_depth == 0) {
            fail_at(condition, operation, "division by zero");
        }
    } else if (is_unsigned) {
        quotient = a.bits / b.bits;
    } else {
        quotient = b.bits == UINT64_MAX ? -a.bits : (uint64_t)((int64_t)a.bits / (int64_t)b.bits);
    }
    return (Number){operation->kind == '/' ? quotient : a.bits - quotient * b.bits, is_unsigned};
}

static Number apply(Condition *condition, const Token *operation, Number a, Number b)
{
    bool is_unsigned = a.is_unsigned || b.is_unsigned;
    switch (operation->kind) {
    case TOKEN_OR_OR:
        return truth(a.bits || b.bits);
    case TOKEN_AND_AND:
        return truth(a.bits && b.bits);
    case '|':
        return (Number){a.bits | b.bits, is_unsigned};
    case '^':
        return (Number){a.bits ^ b.bits, is_unsigned};
    case '&':
        return (Number){a.bits & b.bits, is_unsigned};
    case TOKEN_EQUAL:
        return truth(a.bits == b.bits);
    case TOKEN_NOT_EQUAL:
        return truth(a.bits != b.bits);
    case '<':
        return truth(is_less(a, b));
    case '>':
        return truth(is_less(b, a));
    case TOKEN_LESS_EQUAL:
        return truth(!is_less(b, a));
    case TOKEN_GREATER_EQUAL:
        return truth(!is_less(a, b));
    case TOKEN_SHIFT_LEFT:
    case TOKEN_SHIFT_RIGHT:
        return shift(operation->kind == TOKEN_SHIFT_LEFT, a, b.bits);
    case '+':
        return (Number){a.bits + b.bits, is_unsigned};
    case '-':
        return (Number){a.bits - b.bits, is_unsigned};
    case '*':
        return (Number){a.bits * b.bits, is_unsigned};
    default:
        return divide(condition, operation, a, b);
    }
}

static Number evaluate_binary(Condition *condition, unsigned lowest_precedence)
{
    descend(condition);
    Number left = evaluate_unary(condition);
    while (precedence_of(condition->token.kind) >= lowest_precedence) {
        Token operation = condition->token;
        advance(condition);
        bool is_decided = operation.kind == (left.bits ? TOKEN_OR_OR : TOKEN_AND_AND);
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
    Number first = evaluate_branch(condition, evaluate_comma, test.bits != 0);
    expect(condition, ':', "expected ':'");
    Number second = evaluate_branch(condition, evaluate_conditional, test.bits == 0);
    return (Number){test.bits ? first.bits : second.bits, first.is_unsigned || second.is_unsigned};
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
    return !condition.has_failed && value.bits != 0;
}
