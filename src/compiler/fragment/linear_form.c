// Arithmetic on linear forms, and the ranges of their variables.
#include "compiler/fragment/linear_form.h"

// Sums of a few numbers below this cannot overflow.
#define LARGEST_VALUE ((int64_t)1 << 58)

FormVariable *form_variable(FormSpace *space, VariableKind kind, const IrInstr *source, Range range)
{
    FormVariable *variable = ARENA_NEW(space->arena, FormVariable);
    *variable = (FormVariable){
        .kind = kind, .number = space->variable_count++, .source = source, .range = range};
    return variable;
}

FormVariable *form_digit(FormSpace *space, unsigned axis, int64_t bias, int64_t weight,
                         int64_t modulus)
{
    for (size_t i = 0; i < space->digits.count; i++) {
        FormVariable *digit = space->digits.items[i];
        if (digit->axis == axis && digit->bias == bias && digit->weight == weight &&
            digit->modulus == modulus) {
            return digit;
        }
    }
    FormVariable *digit = form_variable(space, VARIABLE_DIGIT, NULL, (Range){0, UINT32_MAX, 0});
    digit->axis = axis;
    digit->bias = bias;
    digit->weight = weight;
    digit->modulus = modulus;
    ARRAY_PUSH(space->arena, &space->digits, digit);
    return digit;
}

FormSpace form_space(Arena *arena, const Range ids[3])
{
    FormSpace space = {.arena = arena};
    for (unsigned axis = 0; axis < 3; axis++) {
        space.axes[axis] = form_digit(&space, axis, 0, 1, 0);
        space.axes[axis]->range = ids[axis];
    }
    return space;
}

Range form_variable_range(const FormSpace *space, const FormVariable *variable)
{
    if (variable->kind != VARIABLE_DIGIT) {
        return variable->range;
    }
    Range id = space->axes[variable->axis]->range;
    int64_t modulus = variable->modulus;
    int64_t low = MAX(id.low + variable->bias, 0) / variable->weight;
    int64_t high = MAX(id.high + variable->bias, 0) / variable->weight;
    if (modulus != 0) {
        bool wraps = low / modulus != high / modulus;
        low = wraps ? 0 : low % modulus;
        high = wraps ? modulus - 1 : high % modulus;
    }
    low = MAX(low, variable->range.low);
    return (Range){low, MAX(low, MIN(high, variable->range.high)), 0};
}

LinearForm form_of_variable(FormVariable *variable)
{
    return (LinearForm){.count = 1, .terms = {{variable, 1}}};
}

int64_t form_factor(const LinearForm *form, const FormVariable *variable)
{
    for (unsigned i = 0; i < form->count; i++) {
        if (form->terms[i].variable == variable) {
            return form->terms[i].factor;
        }
    }
    return 0;
}

static int64_t multiply_add(int64_t a, int64_t b, int64_t c, IrType type)
{
    return ir_sign_extend(type, ((uint64_t)a * (uint64_t)b + (uint64_t)c) & ir_type_mask(type));
}

bool form_add(LinearForm *a, const LinearForm *b, int64_t factor, IrType type)
{
    LinearForm sum = {.constant = multiply_add(b->constant, factor, a->constant, type)};
    unsigned i = 0;
    unsigned k = 0;
    while (i < a->count || k < b->count) {
        uint32_t from_a = i < a->count ? a->terms[i].variable->number : UINT32_MAX;
        uint32_t from_b = k < b->count ? b->terms[k].variable->number : UINT32_MAX;
        Term term = {from_a <= from_b ? a->terms[i].variable : b->terms[k].variable, 0};
        int64_t own = from_a <= from_b ? a->terms[i++].factor : 0;
        int64_t added = from_b <= from_a ? b->terms[k++].factor : 0;
        term.factor = multiply_add(added, factor, own, type);
        if (term.factor != 0 && sum.count == FORM_TERM_LIMIT) {
            return false;
        }
        if (term.factor != 0) {
            sum.terms[sum.count++] = term;
        }
    }
    *a = sum;
    return true;
}

static bool term_range(const FormSpace *space, Term term, Range *range)
{
    Range values = form_variable_range(space, term.variable);
    int64_t first = 0;
    int64_t last = 0;
    if (__builtin_mul_overflow(values.low, term.factor, &first) ||
        __builtin_mul_overflow(values.high, term.factor, &last)) {
        return false;
    }
    *range = (Range){MIN(first, last), MAX(first, last), 0};
    return range->low > -LARGEST_VALUE && range->high < LARGEST_VALUE;
}

bool form_range(const FormSpace *space, const LinearForm *form, IrType type, Range *range)
{
    if (form->constant <= -LARGEST_VALUE || form->constant >= LARGEST_VALUE) {
        return false;
    }
    *range = (Range){form->constant, form->constant, 0};
    for (unsigned i = 0; i < form->count; i++) {
        Range part;
        if (!term_range(space, form->terms[i], &part)) {
            return false;
        }
        range->low += part.low;
        range->high += part.high;
    }
    Range all = range_of_type(type);
    return range->low >= all.low && range->high <= all.high;
}

static bool add_term(LinearForm *form, FormVariable *variable, int64_t factor)
{
    LinearForm term = form_of_variable(variable);
    return form_add(form, &term, factor, IR_I64);
}

static int64_t floor_divide(int64_t a, int64_t positive)
{
    return a / positive - (a % positive < 0);
}

static bool divide_term(FormSpace *space, Term term, int64_t divisor, LinearForm *quotient,
                        LinearForm *remainder)
{
    FormVariable *variable = term.variable;
    if (term.factor % divisor == 0) {
        return add_term(quotient, variable, term.factor / divisor);
    }
    int64_t radix = term.factor > 0 && divisor % term.factor == 0 ? divisor / term.factor : 0;
    if (variable->kind != VARIABLE_DIGIT || radix == 0 || variable->modulus % radix != 0 ||
        form_variable_range(space, variable).high < radix) {
        return add_term(remainder, variable, term.factor);
    }
    FormVariable *upper = form_digit(space, variable->axis, variable->bias,
                                     variable->weight * radix, variable->modulus / radix);
    FormVariable *lower =
        form_digit(space, variable->axis, variable->bias, variable->weight, radix);
    return add_term(quotient, upper, 1) && add_term(remainder, lower, term.factor);
}

bool form_divide(FormSpace *space, const LinearForm *form, int64_t divisor, LinearForm *quotient,
                 LinearForm *remainder)
{
    // An id that is offset by part of the divisor has digits of its own.
    for (unsigned axis = 0; axis < 3 && form->count == 1; axis++) {
        if (form_factor(form, space->axes[axis]) == 1 && form->constant % divisor != 0) {
            LinearForm biased = form_of_variable(form_digit(space, axis, form->constant, 1, 0));
            return form_divide(space, &biased, divisor, quotient, remainder);
        }
    }
    *quotient = (LinearForm){0};
    *remainder = (LinearForm){.constant = form->constant};
    for (unsigned i = 0; i < form->count; i++) {
        if (!divide_term(space, form->terms[i], divisor, quotient, remainder)) {
            return false;
        }
    }
    Range left;
    if (!form_range(space, remainder, IR_I64, &left)) {
        return false;
    }
    quotient->constant = floor_divide(left.low, divisor);
    remainder->constant -= quotient->constant * divisor;
    return floor_divide(left.high, divisor) == quotient->constant;
}

bool form_assume_natural(FormSpace *space, const LinearForm *form)
{
    Range total;
    if (!form_range(space, form, IR_I64, &total)) {
        return true;
    }
    if (total.high < 0) {
        return false;
    }
    // A variable cannot be further from its best value than the slack allows. Digits depend on
    // each other, so all their ranges are taken before any changes.
    Range ranges[FORM_TERM_LIMIT];
    for (unsigned i = 0; i < form->count; i++) {
        ranges[i] = form_variable_range(space, form->terms[i].variable);
    }
    for (unsigned i = 0; i < form->count; i++) {
        Term term = form->terms[i];
        ARRAY_PUSH(space->arena, &space->log,
                   ((FormNarrowing){term.variable, term.variable->range}));
        if (term.factor > 0) {
            ranges[i].low = MAX(ranges[i].low, ranges[i].high - total.high / term.factor);
        } else {
            ranges[i].high = MIN(ranges[i].high, ranges[i].low - total.high / term.factor);
        }
        term.variable->range = ranges[i];
    }
    return true;
}

void form_forget_since(FormSpace *space, size_t mark)
{
    while (space->log.count > mark) {
        const FormNarrowing *entry = &space->log.items[--space->log.count];
        entry->variable->range = entry->before;
    }
}
