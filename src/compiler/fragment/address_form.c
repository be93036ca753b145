// One walk gives each integer a form. Conditions narrow the variables, which is how a store behind
// `if (x < width)` is known to stay in its row.
#include "compiler/fragment/address_form.h"

#include "compiler/fragment/launch_range.h"

enum {
    STEPS_PER_QUESTION = 96,
};

typedef struct Analyzer {
    Arena *arena;
    FormSpace space;
    LaunchRanges ranges;
    LinearForm **forms; // by id; NULL in code that cannot run
    uint32_t bindings;
    unsigned steps_left;
    AddressForms result;
} Analyzer;

uint32_t access_binding(const IrInstr *access)
{
    const IrInstr *pointer = access->operands[0];
    while (pointer->op == IR_OFFSET) {
        pointer = pointer->operands[0];
    }
    return pointer->argument_offset;
}

static LinearForm opaque_form(Analyzer *analyzer, const IrInstr *value, Range range)
{
    if (range.low == range.high) {
        return (LinearForm){.constant = range.low};
    }
    return form_of_variable(form_variable(&analyzer->space, VARIABLE_OPAQUE, value, range));
}

static void define(Analyzer *analyzer, const IrInstr *value, LinearForm form)
{
    analyzer->forms[value->id] = arena_copy(analyzer->arena, &form, sizeof form);
}

static LinearForm form_of(Analyzer *analyzer, const IrInstr *value)
{
    if (!analyzer->forms[value->id]) {
        define(analyzer, value,
               opaque_form(analyzer, value, launch_range_of(&analyzer->ranges, value)));
    }
    return *analyzer->forms[value->id];
}

// Whether the form is the value itself, read as signed.
static bool exact_form(Analyzer *analyzer, const IrInstr *value, LinearForm *form, Range *range)
{
    *form = form_of(analyzer, value);
    return form_range(&analyzer->space, form, value->type, range);
}

// Conditions

// b - a - gap, if both are exact and the order is the signed one.
static bool find_slack(Analyzer *analyzer, const IrInstr *a, const IrInstr *b, int gap,
                       bool is_signed, LinearForm *slack)
{
    LinearForm lesser;
    Range first;
    Range second;
    if (!exact_form(analyzer, a, &lesser, &first) || !exact_form(analyzer, b, slack, &second) ||
        (!is_signed && (first.low < 0 || second.low < 0))) {
        return false;
    }
    slack->constant -= gap;
    return form_add(slack, &lesser, -1, IR_I64);
}

// a + gap <= b. Like all of these, it returns false if that cannot be.
static bool assume_order(Analyzer *analyzer, const IrInstr *a, const IrInstr *b, int gap,
                         bool is_signed)
{
    LinearForm form;
    Range range;
    bool is_below_natural = !is_signed && exact_form(analyzer, b, &form, &range) && range.low >= 0;
    if (is_below_natural && exact_form(analyzer, a, &form, &range) &&
        !form_assume_natural(&analyzer->space, &form)) {
        return false;
    }
    if (find_slack(analyzer, a, b, gap, is_signed, &form) &&
        !form_assume_natural(&analyzer->space, &form)) {
        return false;
    }
    if (b->op != (is_signed ? IR_SMIN : IR_UMIN) || analyzer->steps_left == 0) {
        return true;
    }
    analyzer->steps_left--;
    return assume_order(analyzer, a, b->operands[0], gap, is_signed) &&
           assume_order(analyzer, a, b->operands[1], gap, is_signed);
}

static bool may_be_below(Analyzer *analyzer, const IrInstr *a, const IrInstr *b, bool is_signed)
{
    size_t mark = analyzer->space.log.count;
    bool is_possible = assume_order(analyzer, a, b, 1, is_signed);
    form_forget_since(&analyzer->space, mark);
    return is_possible;
}

static bool assume_different(Analyzer *analyzer, const IrInstr *a, const IrInstr *b)
{
    if (!may_be_below(analyzer, a, b, true)) {
        return assume_order(analyzer, b, a, 1, true);
    }
    return may_be_below(analyzer, b, a, true) || assume_order(analyzer, a, b, 1, true);
}

static bool assume(Analyzer *analyzer, const IrInstr *condition, bool holds);

static bool is_possible(Analyzer *analyzer, const IrInstr *condition, bool holds)
{
    size_t mark = analyzer->space.log.count;
    bool may_be = assume(analyzer, condition, holds);
    form_forget_since(&analyzer->space, mark);
    return may_be;
}

static bool assume_either(Analyzer *analyzer, const IrInstr *a, const IrInstr *b, bool holds)
{
    if (!is_possible(analyzer, a, holds)) {
        return assume(analyzer, b, holds);
    }
    return is_possible(analyzer, b, holds) || assume(analyzer, a, holds);
}

// The result of an `if` whose one arm gives the opposite constant, as && and || make.
static bool assume_result(Analyzer *analyzer, const IrInstr *result, bool holds)
{
    const IrInstr *branch = result->parent->owner;
    for (int arm = IR_THEN; branch->op == IR_IF && arm <= IR_ELSE; arm++) {
        const IrInstr *other = result->operands[!arm];
        if (ir_is_constant(other) && other->bits != holds) {
            return assume(analyzer, branch->operands[0], arm == IR_THEN) &&
                   assume(analyzer, result->operands[arm], holds);
        }
    }
    return true;
}

static bool assume(Analyzer *analyzer, const IrInstr *condition, bool holds)
{
    if (ir_is_constant(condition)) {
        return condition->bits == holds;
    }
    if (condition->operand_count != 2 || analyzer->steps_left == 0) {
        return true;
    }
    analyzer->steps_left--;
    IrOp op = condition->op;
    const IrInstr *a = condition->operands[0];
    const IrInstr *b = condition->operands[1];
    switch (op) {
    case IR_XOR:
        return !ir_is_constant(b) || assume(analyzer, a, holds != b->bits);
    case IR_AND:
    case IR_OR:
        return (op == IR_AND) == holds ? assume(analyzer, a, holds) && assume(analyzer, b, holds)
                                       : assume_either(analyzer, a, b, holds);
    case IR_RESULT:
        return assume_result(analyzer, condition, holds);
    case IR_EQ:
    case IR_NE:
        return (op == IR_EQ) == holds
                   ? assume_order(analyzer, a, b, 0, true) && assume_order(analyzer, b, a, 0, true)
                   : assume_different(analyzer, a, b);
    case IR_SLT:
    case IR_SLE:
    case IR_ULT:
    case IR_ULE:
        return assume_order(analyzer, holds ? a : b, holds ? b : a,
                            (op == IR_SLT || op == IR_ULT) == holds, op == IR_SLT || op == IR_SLE);
    default:
        return true;
    }
}

static bool enter_condition(Analyzer *analyzer, const IrInstr *condition, bool holds)
{
    analyzer->steps_left = STEPS_PER_QUESTION;
    return assume(analyzer, condition, holds);
}

// Values

static bool divide(Analyzer *analyzer, const IrInstr *a, int64_t divisor, LinearForm *quotient,
                   LinearForm *remainder)
{
    LinearForm dividend;
    Range range;
    return divisor > 0 && divisor <= INT32_MAX && exact_form(analyzer, a, &dividend, &range) &&
           range.low >= 0 && form_divide(&analyzer->space, &dividend, divisor, quotient, remainder);
}

// Whether `b` lies wholly in the low zeros of `a`.
static bool fills_low_zeros(Analyzer *analyzer, const LinearForm *a, const IrInstr *b)
{
    uint64_t bits = (uint64_t)a->constant;
    for (unsigned i = 0; i < a->count; i++) {
        bits |= (uint64_t)a->terms[i].factor;
    }
    LinearForm form;
    Range range;
    return exact_form(analyzer, b, &form, &range) && range.low >= 0 &&
           (uint64_t)range.high <= (bits & -bits) - 1;
}

// The second operand is the same number in every work-item.
static bool apply_constant(Analyzer *analyzer, const IrInstr *instr, const IrInstr *a, int64_t b,
                           LinearForm *form)
{
    unsigned count = (unsigned)b & (ir_type_bits(instr->type) - 1);
    int64_t power = (int64_t)((uint64_t)1 << count);
    LinearForm first = form_of(analyzer, a);
    LinearForm other;
    switch (instr->op) {
    case IR_SHL:
        return form_add(form, &first, power, instr->type);
    case IR_LSHR:
    case IR_ASHR:
        return divide(analyzer, a, power, form, &other);
    case IR_SDIV:
    case IR_UDIV:
        return divide(analyzer, a, b, form, &other);
    case IR_SREM:
    case IR_UREM:
        return divide(analyzer, a, b, &other, form);
    case IR_AND:
        if (b >= 0) {
            return b < INT32_MAX && is_power_of_two((uint64_t)b + 1) &&
                   divide(analyzer, a, b + 1, &other, form);
        }
        return b > INT32_MIN && is_power_of_two((uint64_t)-b) &&
               divide(analyzer, a, -b, &other, &first) && form_add(form, &other, -b, instr->type);
    default:
        return false;
    }
}

static bool binary_form(Analyzer *analyzer, const IrInstr *instr, LinearForm *form)
{
    IrInstr *const *operands = instr->operands;
    LinearForm a = form_of(analyzer, operands[0]);
    LinearForm b = form_of(analyzer, operands[1]);
    IrOp op = instr->op;
    bool is_disjoint =
        (op == IR_OR || op == IR_XOR) &&
        (fills_low_zeros(analyzer, &a, operands[1]) || fills_low_zeros(analyzer, &b, operands[0]));
    if (op == IR_ADD || op == IR_SUB || is_disjoint) {
        *form = a;
        return form_add(form, &b, op == IR_SUB ? -1 : 1, instr->type);
    }
    if (op == IR_MUL) {
        return (b.count == 0 && form_add(form, &a, b.constant, instr->type)) ||
               (a.count == 0 && form_add(form, &b, a.constant, instr->type));
    }
    if (op == IR_AND && a.count == 0 &&
        b.count > 0) { // a mask made of arguments may stand on either side
        return apply_constant(analyzer, instr, operands[1], a.constant, form);
    }
    if (op < IR_SMIN || op > IR_UMAX) {
        return b.count == 0 && apply_constant(analyzer, instr, operands[0], b.constant, form);
    }
    for (int side = 0; side < 2; side++) {
        if (!may_be_below(analyzer, operands[!side], operands[side],
                          op == IR_SMIN || op == IR_SMAX)) {
            *form = (side == 0) == (op == IR_SMIN || op == IR_UMIN) ? a : b;
            return true;
        }
    }
    return false;
}

// `form` starts as zero.
static bool linear_form(Analyzer *analyzer, const IrInstr *instr, LinearForm *form)
{
    if (instr->op == IR_GLOBAL_ID) {
        *form = form_of_variable(analyzer->space.axes[instr->dimension]);
        return true;
    }
    if (instr->operand_count == 0) {
        return false;
    }
    const IrInstr *a = instr->operands[0];
    Range range;
    analyzer->steps_left = STEPS_PER_QUESTION;
    switch (instr->op) {
    case IR_TRUNC: {
        LinearForm wide = form_of(analyzer, a);
        return form_add(form, &wide, 1, instr->type);
    }
    case IR_SEXT:
    case IR_ZEXT:
        return a->type != IR_BOOL && exact_form(analyzer, a, form, &range) &&
               (instr->op == IR_SEXT || range.low >= 0);
    case IR_SELECT:
        for (int way = 0; way < 2; way++) {
            if (!is_possible(analyzer, a, way != 0)) {
                *form = form_of(analyzer, instr->operands[1 + way]);
                return true;
            }
        }
        return false;
    default:
        return instr->operand_count == 2 && ir_has(instr, IR_PURE) &&
               binary_form(analyzer, instr, form);
    }
}

static void analyze_value(Analyzer *analyzer, const IrInstr *instr)
{
    Range range = launch_range_of(&analyzer->ranges, instr);
    LinearForm form = {0};
    if (range.low == range.high || !linear_form(analyzer, instr, &form)) {
        form = opaque_form(analyzer, instr, range);
    }
    define(analyzer, instr, form);
}

// Accesses

// The next weight above this one at which a digit of the form starts or ends, or 0.
static int64_t next_cut(const LinearForm *form, unsigned axis, int64_t weight)
{
    int64_t next = 0;
    for (unsigned i = 0; i < form->count; i++) {
        const FormVariable *digit = form->terms[i].variable;
        const int64_t cuts[] = {digit->weight, digit->weight * digit->modulus};
        for (int k = 0; k < 2 && digit->kind == VARIABLE_DIGIT && digit->axis == axis; k++) {
            next = cuts[k] > weight && (next == 0 || cuts[k] < next) ? cuts[k] : next;
        }
    }
    return next;
}

// How much the form grows with the id's digit of this weight, which starts at a cut.
static int64_t stride_at(const LinearForm *form, unsigned axis, int64_t weight)
{
    uint64_t stride = 0;
    for (unsigned i = 0; i < form->count; i++) {
        const FormVariable *digit = form->terms[i].variable;
        if (digit->kind == VARIABLE_DIGIT && digit->axis == axis && digit->weight <= weight &&
            (digit->modulus == 0 || weight < digit->weight * digit->modulus)) {
            stride += (uint64_t)form->terms[i].factor * (uint64_t)(weight / digit->weight);
        }
    }
    return (int64_t)stride;
}

static bool add_part(Analyzer *analyzer, AddressForm *address, const FormVariable *variable,
                     int64_t stride)
{
    if (address->part_count == ADDRESS_PART_LIMIT || stride < INT32_MIN || stride > INT32_MAX) {
        return false;
    }
    Range range = form_variable_range(&analyzer->space, variable);
    address->parts[address->part_count++] = (AddressPart){variable, stride, range.low, range.high};
    return true;
}

// The one bias of the id's digits. The id itself goes with any.
static bool find_bias(const Analyzer *analyzer, const LinearForm *form, unsigned axis,
                      int64_t *bias)
{
    bool is_found = false;
    for (unsigned i = 0; i < form->count; i++) {
        const FormVariable *digit = form->terms[i].variable;
        if (digit->kind != VARIABLE_DIGIT || digit->axis != axis ||
            digit == analyzer->space.axes[axis]) {
            continue;
        }
        if (is_found && digit->bias != *bias) {
            return false;
        }
        is_found = true;
        *bias = digit->bias;
    }
    return true;
}

// Cuts the id into digits that do not overlap, joining those that are laid out as one.
static bool add_digits(Analyzer *analyzer, AddressForm *address, const LinearForm *form,
                       unsigned axis)
{
    int64_t bias = 0;
    if (!find_bias(analyzer, form, axis, &bias)) {
        return false;
    }
    address->constant -= bias * form_factor(form, analyzer->space.axes[axis]);
    for (int64_t weight = 1, end = 1; weight != 0; weight = end) {
        int64_t stride = stride_at(form, axis, weight);
        bool is_joined = true;
        while (is_joined) {
            int64_t cut = end;
            end = next_cut(form, axis, cut);
            if (end % cut != 0) {
                return false;
            }
            int64_t next = stride_at(form, axis, end);
            is_joined = end != 0 && stride != 0 && next % (end / weight) == 0 &&
                        next / (end / weight) == stride;
        }
        if (!add_part(analyzer, address,
                      form_digit(&analyzer->space, axis, bias, weight, end / weight), stride)) {
            return false;
        }
    }
    return true;
}

static bool describe(Analyzer *analyzer, AddressForm *address, const LinearForm *form)
{
    address->constant = form->constant;
    address->part_count = 0;
    bool is_described = form_range(&analyzer->space, form, IR_I32, &address->bytes);
    for (unsigned axis = 0; axis < 3; axis++) {
        is_described = is_described && add_digits(analyzer, address, form, axis);
    }
    for (unsigned i = 0; i < form->count; i++) {
        Term term = form->terms[i];
        is_described = is_described && (term.variable->kind == VARIABLE_DIGIT ||
                                        add_part(analyzer, address, term.variable, term.factor));
    }
    return is_described;
}

static void analyze_access(Analyzer *analyzer, const IrInstr *access)
{
    AddressForm *address = ARENA_NEW(analyzer->arena, AddressForm);
    address->access = access;
    address->binding = access_binding(access);
    address->size = ir_type_bits(ir_access_type(access)) / 8;
    LinearForm form = {0};
    bool is_linear = true;
    for (const IrInstr *step = access->operands[0]; step->op == IR_OFFSET;
         step = step->operands[0]) {
        LinearForm bytes = form_of(analyzer, step->operands[1]);
        is_linear = is_linear && form_add(&form, &bytes, 1, IR_I32);
    }
    Range range;
    if (form_range(&analyzer->space, &form, IR_I64, &range)) { // offsets are taken modulo 2^32
        form.constant -= (range.low - INT32_MIN) & ~(int64_t)UINT32_MAX;
    }
    if (!is_linear || !describe(analyzer, address, &form)) {
        int64_t alignment = MAX(access->alignment, 1);
        LinearForm anywhere = opaque_form(analyzer, access, (Range){0, INT32_MAX / alignment, 0});
        anywhere.terms[0].factor = alignment;
        describe(analyzer, address, &anywhere);
    }
    ARRAY_PUSH(analyzer->arena, &analyzer->result.accesses, address);
}

// Control flow

static bool visit_block(Analyzer *analyzer, const IrBlock *block, FormVariable *iteration);

static void visit_if(Analyzer *analyzer, const IrInstr *branch)
{
    bool runs[2];
    for (int arm = IR_THEN; arm <= IR_ELSE; arm++) {
        size_t mark = analyzer->space.log.count;
        runs[arm] = enter_condition(analyzer, branch->operands[0], arm == IR_THEN);
        if (runs[arm]) {
            visit_block(analyzer, &branch->blocks[arm], NULL);
        }
        form_forget_since(&analyzer->space, mark);
    }
    for (const IrInstr *result = branch->blocks[IR_RESULTS].first; result; result = result->next) {
        if (runs[IR_THEN] != runs[IR_ELSE] && ir_type_is_integer(result->type)) {
            define(analyzer, result, form_of(analyzer, result->operands[runs[IR_ELSE]]));
        }
    }
}

// False unless the value changes by the same known amount in each iteration.
static bool define_counter(Analyzer *analyzer, const IrInstr *value, FormVariable *iteration)
{
    Induction induction = induction_of(value);
    if (!induction.is_additive || !induction.is_steady || !ir_type_is_integer(value->type)) {
        return false;
    }
    LinearForm step = form_of(analyzer, induction.step);
    LinearForm form = form_of(analyzer, induction.start);
    LinearForm iterations = form_of_variable(iteration);
    iterations.terms[0].factor = induction.op == IR_ADD ? 1 : -1;
    if (step.count != 0 || !form_add(&form, &iterations, step.constant, value->type)) {
        return false;
    }
    define(analyzer, value, form);
    return true;
}

// Whether an exit that is taken in one iteration would be taken in every later one.
static bool is_monotonic(Analyzer *analyzer, const IrInstr *test, const FormVariable *iteration)
{
    LinearForm slack;
    if (test->op < IR_SLT || test->op > IR_ULE ||
        !find_slack(analyzer, test->operands[0], test->operands[1], 0, test->op <= IR_SLE,
                    &slack)) {
        return false;
    }
    for (unsigned i = 0; i < slack.count; i++) {
        const FormVariable *variable = slack.terms[i].variable;
        if (variable != iteration && variable->source &&
            ir_is_inside(variable->source, iteration->source)) {
            return false;
        }
    }
    return form_factor(&slack, iteration) > 0;
}

static void visit_loop(Analyzer *analyzer, const IrInstr *loop)
{
    Range iterations = {0, (int64_t)analyzer->ranges.iterations[loop->id] - 1, 0};
    FormVariable *iteration = form_variable(&analyzer->space, VARIABLE_ITERATION, loop, iterations);
    bool is_independent = !loop->blocks[IR_RESULTS].first;
    for (const IrInstr *value = loop->blocks[IR_PHIS].first; value; value = value->next) {
        is_independent &= define_counter(analyzer, value, iteration);
    }
    size_t mark = analyzer->space.log.count;
    is_independent &= visit_block(analyzer, &loop->blocks[IR_BODY], iteration);
    form_forget_since(&analyzer->space, mark);
    analyzer->result.has_independent_iterations[loop->id] = is_independent;
}

// For a loop's body, returns whether it has only monotonic exits, ahead of all listed accesses.
static bool visit_block(Analyzer *analyzer, const IrBlock *block, FormVariable *iteration)
{
    size_t earlier_accesses = analyzer->result.accesses.count;
    bool leaves_plainly = true;
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->op == IR_IF) {
            visit_if(analyzer, instr);
        } else if (instr->op == IR_LOOP) {
            visit_loop(analyzer, instr);
        } else if (iteration && instr->op == IR_EXIT) {
            leaves_plainly &= analyzer->result.accesses.count == earlier_accesses &&
                              is_monotonic(analyzer, instr->operands[0], iteration);
            if (!enter_condition(analyzer, instr->operands[0], false)) {
                break;
            }
        } else if (ir_is_access(instr) && (analyzer->bindings >> access_binding(instr) & 1)) {
            analyze_access(analyzer, instr);
        } else if (ir_type_is_integer(instr->type)) {
            analyze_value(analyzer, instr);
        }
    }
    return leaves_plainly;
}

AddressForms analyze_address_forms(Arena *arena, const IrFunction *function, const Range *words,
                                   const Range ids[3], uint32_t bindings)
{
    Analyzer analyzer = {
        .arena = arena,
        .space = form_space(arena, ids),
        .ranges = analyze_launch_ranges(arena, function, words, ids),
        .forms = ARENA_ARRAY(arena, LinearForm *, function->id_count),
        .bindings = bindings,
        .result.has_independent_iterations = ARENA_ARRAY(arena, bool, function->id_count),
    };
    visit_block(&analyzer, &function->body, NULL);
    return analyzer.result;
}
