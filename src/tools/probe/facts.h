// The keys of a report's `claimed` and `measured`: how each is shown, and when the two disagree.
#pragma once

#include "tools/probe/lab.h"

typedef enum FactKind {
    HEADING,
    TEXT,   // claimed only, and too long for a column
    NUMBER, // the two should be equal; so should words and truths
    BYTES,
    LIMIT,   // a disagreement only if less works than is claimed
    PROMISE, // likewise for a truth
    CACHES,  // the one claimed size should be near one of the measured ones
    TRIALS,  // a list of names is claimed, and each that was tried is true or false
    FIGURES, // an object of numbers
} FactKind;

typedef struct Fact {
    const char *key;
    const char *label;
    FactKind kind;
    bool is_essential; // null in `measured` if nothing was found, and not left out
} Fact;

extern const Fact facts[];
extern const size_t fact_count;

// The fact's confidence or its method; empty if the report has none.
const char *evidence_for(const json_t *report, const char *key, const char *part);

bool disagrees(const json_t *report, const Fact *fact);

// Fills in `disagreements`, and null for what was not found.
void compare_facts(json_t *report);
