// The words and integer formulas of a test's description.
#pragma once

#include "support/arena.h"

typedef struct Scanner {
    Arena *arena;
    const char *at;
    unsigned line;
} Scanner;

_Noreturn void scanner_fail(const Scanner *scanner, const char *wanted);

// These skip white space first.
char scanner_peek(Scanner *scanner);
bool scanner_accept(Scanner *scanner, const char *text);
void scanner_expect(Scanner *scanner, const char *text);
const char *scanner_word(Scanner *scanner);
uint64_t scanner_integer(Scanner *scanner);

// Evaluates a C expression in 64-bit signed integers, with the variable `i`.
int64_t scanner_formula(Scanner *scanner, int64_t i);
