// Files of cases in the format of README.md, for any IR that has a text form.
#pragma once

#include "support/array.h"
#include "support/text.h"

typedef struct Runner Runner;

typedef struct CaseText {
    Runner *runner;
    const char *input;    // up to the `; expect` line
    const char *expected; // what follows those words
    const char *actual;   // in the same form
    const char *function; // as the steps left it, unless they reported or failed
    bool matches;
} CaseText;

typedef struct CaseKind {
    void (*run)(Arena *arena, CaseText *text); // sets `function`, or else `actual`
    const char *(*reprint)(Arena *arena, const char *function);
    // What stands before and after a pass's name in its declaration.
    const char *prefix;
    const char *head;
} CaseKind;

typedef ARRAY(char *) WordList;

// The words of each line that starts with `marker`.
WordList words_after(Arena *arena, const CaseText *text, const char *marker);
void note_step(CaseText *text, const char *name);

// The arguments are `--update`, files of cases, and then headers. Returns the exit status.
int run_case_files(char **arguments, const CaseKind *kind);
