// Integers as a constant plus multiples of variables, for one launch whose sizes and arguments are
// known. A variable is a digit of a global id, the number of a loop's iteration, or a value that
// has no such form. Quotients and remainders of ids stay linear because they are digits.
#pragma once

#include "compiler/analysis/range.h"

enum {
    FORM_TERM_LIMIT = 12,
};

typedef enum VariableKind {
    VARIABLE_DIGIT, // (id + bias) / weight % modulus
    VARIABLE_ITERATION,
    VARIABLE_OPAQUE,
} VariableKind;

typedef struct FormVariable {
    VariableKind kind;
    uint32_t number; // in order of creation
    unsigned axis;
    int64_t bias;
    int64_t weight;
    int64_t modulus;       // 0 for the leading digit
    const IrInstr *source; // the loop, or the value
    Range range;           // as the conditions in force narrow it
} FormVariable;

typedef struct Term {
    FormVariable *variable;
    int64_t factor;
} Term;

// Terms are in order of their variables' numbers, and no factor is 0.
typedef struct LinearForm {
    int64_t constant;
    unsigned count;
    Term terms[FORM_TERM_LIMIT];
} LinearForm;

typedef struct FormNarrowing {
    FormVariable *variable;
    Range before;
} FormNarrowing;

typedef struct FormSpace {
    Arena *arena;
    FormVariable *axes[3];
    ARRAY(FormVariable *) digits;
    uint32_t variable_count;
    ARRAY(FormNarrowing) log;
} FormSpace;

FormSpace form_space(Arena *arena, const Range ids[3]);
FormVariable *form_variable(FormSpace *space, VariableKind kind, const IrInstr *source,
                            Range range);
FormVariable *form_digit(FormSpace *space, unsigned axis, int64_t bias, int64_t weight,
                         int64_t modulus);
Range form_variable_range(const FormSpace *space, const FormVariable *variable);

LinearForm form_of_variable(FormVariable *variable);
int64_t form_factor(const LinearForm *form, const FormVariable *variable);

// Adds b * factor to `a`, modulo the type's width. False if that takes too many terms.
bool form_add(LinearForm *a, const LinearForm *b, int64_t factor, IrType type);

// False if the form may leave the type's signed range, and so is only congruent to its value.
bool form_range(const FormSpace *space, const LinearForm *form, IrType type, Range *range);

// For a form that is its value, and not negative. False if the results are not linear.
bool form_divide(FormSpace *space, const LinearForm *form, int64_t divisor, LinearForm *quotient,
                 LinearForm *remainder);

// Narrows variables, given that the form is not negative. False if it must be.
bool form_assume_natural(FormSpace *space, const LinearForm *form);
// Undoes what was assumed since the log had this many entries.
void form_forget_since(FormSpace *space, size_t mark);
