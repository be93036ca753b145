#include "scanner.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void scanner_fail(const Scanner *scanner, const char *wanted)
{
    arena_fail(scanner->arena, "line %u: expected %s at `%.20s`", scanner->line, wanted,
               scanner->at);
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

char scanner_peek(Scanner *scanner)
{
    while (*scanner->at == ' ') {
        scanner->at++;
    }
    return *scanner->at;
}

bool scanner_accept(Scanner *scanner, const char *text)
{
    if (scanner_peek(scanner) != text[0]) {
        return false;
    }
    size_t length = strlen(text);
    if (strncmp(scanner->at, text, length) != 0 ||
        (is_word_character(text[0]) && is_word_character(scanner->at[length]))) {
        return false;
    }
    scanner->at += length;
    return true;
}

void scanner_expect(Scanner *scanner, const char *text)
{
    if (!scanner_accept(scanner, text)) {
        scanner_fail(scanner, text);
    }
}

const char *scanner_word(Scanner *scanner)
{
    if (!is_word_character(scanner_peek(scanner))) {
        scanner_fail(scanner, "a name");
    }
    const char *start = scanner->at;
    while (is_word_character(*scanner->at)) {
        scanner->at++;
    }
    return arena_copy_text(scanner->arena, start, (size_t)(scanner->at - start));
}

uint64_t scanner_integer(Scanner *scanner)
{
    char *end = NULL;
    uint64_t value = strtoull(scanner->at, &end, 0);
    if (end == scanner->at) {
        scanner_fail(scanner, "a number");
    }
    scanner->at = end;
    return value;
}

typedef enum Operator {
    OPERATOR_OR_ELSE,
    OPERATOR_AND_THEN,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_AT_MOST,
    OPERATOR_AT_LEAST,
    OPERATOR_LESS,
    OPERATOR_GREATER,
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_AND,
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_COUNT,
} Operator;

// A spelling comes before those that it starts with.
static const struct {
    const char *spelling;
    int precedence;
} operators[OPERATOR_COUNT] = {
    {"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<<", 8}, {">>", 8},
    {"<=", 7}, {">=", 7}, {"<", 7},  {">", 7},  {"|", 3},  {"^", 4},
    {"&", 5},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

// Both arms of a conditional are evaluated, so nothing here may trap.
static int64_t apply(Operator op, int64_t a, int64_t b)
{
    bool divides = b != 0 && b != -1;
    const int64_t results[OPERATOR_COUNT] = {
        [OPERATOR_OR_ELSE] = a || b,
        [OPERATOR_AND_THEN] = a && b,
        [OPERATOR_EQUAL] = a == b,
        [OPERATOR_UNEQUAL] = a != b,
        [OPERATOR_SHIFT_LEFT] = (int64_t)((uint64_t)a << (b & 63)),
        [OPERATOR_SHIFT_RIGHT] = a >> (b & 63),
        [OPERATOR_AT_MOST] = a <= b,
        [OPERATOR_AT_LEAST] = a >= b,
        [OPERATOR_LESS] = (a < b),
        [OPERATOR_GREATER] = (a > b),
        [OPERATOR_OR] = a | b,
        [OPERATOR_XOR] = a ^ b,
        [OPERATOR_AND] = a & b,
        [OPERATOR_ADD] = (int64_t)((uint64_t)a + (uint64_t)b),
        [OPERATOR_SUBTRACT] = (int64_t)((uint64_t)a - (uint64_t)b),
        [OPERATOR_MULTIPLY] = (int64_t)((uint64_t)a * (uint64_t)b),
        [OPERATOR_DIVIDE] = divides ? a / b : (int64_t)((uint64_t)a * (uint64_t)b),
        [OPERATOR_REMAINDER] = divides ? a % b : 0,
    };
    return results[op];
}

static int64_t unary(Scanner *scanner, int64_t i)
{
    if (scanner_accept(scanner, "-")) {
        return apply(OPERATOR_SUBTRACT, 0, unary(scanner, i));
    }
    if (scanner_accept(scanner, "~")) {
        return ~unary(scanner, i);
    }
    if (scanner_accept(scanner, "(")) {
        int64_t value = scanner_formula(scanner, i);
        scanner_expect(scanner, ")");
        return value;
    }
    return scanner_accept(scanner, "i") ? i : (int64_t)scanner_integer(scanner);
}

static int64_t binary(Scanner *scanner, int64_t i, int least_precedence)
{
    int64_t value = unary(scanner, i);
    for (;;) {
        Scanner ahead = *scanner;
        Operator op = 0;
        while (op < OPERATOR_COUNT && !scanner_accept(&ahead, operators[op].spelling)) {
            op++;
        }
        if (op == OPERATOR_COUNT || operators[op].precedence < least_precedence) {
            return value;
        }
        *scanner = ahead;
        value = apply(op, value, binary(scanner, i, operators[op].precedence + 1));
    }
}

int64_t scanner_formula(Scanner *scanner, int64_t i)
{
    int64_t value = binary(scanner, i, 0);
    if (!scanner_accept(scanner, "?")) {
        return value;
    }
    int64_t if_true = scanner_formula(scanner, i);
    scanner_expect(scanner, ":");
    int64_t if_false = scanner_formula(scanner, i);
    return value ? if_true : if_false;
}
