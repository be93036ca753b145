// Most GPUs reach their rate for halves only with two in a word. The components of a vector, and
// the items that an invocation merges, do the same op one after the other, so neighbours are
// paired.
#include "compiler/shader/finishing.h"

enum {
    SEARCH_WINDOW = 12, // instructions after an op, among which its partner may be
};

static const IrOp paired_ops[IR_OP_COUNT] = {
    [IR_FADD] = IR_PAIR_ADD, [IR_FSUB] = IR_PAIR_SUB, [IR_FMUL] = IR_PAIR_MUL,
    [IR_FMA] = IR_PAIR_FMA,  [IR_FMAD] = IR_PAIR_FMA, [IR_FNEG] = IR_PAIR_NEG,
};

// Two old phis, and the one that holds both. Its operands are made once its loop has been seen.
typedef struct PhiPair {
    IrInstr *halves[2];
    IrInstr *word;
} PhiPair;

typedef struct Pairer {
    IrFunction *function;
    const ShaderContext *context;
    ARRAY(PhiPair) phis; // that still lack their operands
} Pairer;

// A half is an i16 between its ops.
static IrInstr *source_of(IrInstr *half)
{
    half = ir_resolve(half);
    return half->op == IR_BITCAST ? source_of(half->operands[0]) : half;
}

static bool is_by_16(const IrInstr *value, IrOp shift)
{
    return value->op == shift && value->type == IR_I32 && ir_is_constant(value->operands[1]) &&
           value->operands[1]->bits == 16;
}

// The word whose low and high halves these sources are, or NULL.
static IrInstr *common_word(const IrInstr *low, const IrInstr *high)
{
    if (low->op != high->op || (low->op != IR_HALF_OF && low->op != IR_TRUNC)) {
        return NULL;
    }
    IrInstr *word = low->operands[0];
    const IrInstr *other = high->operands[0];
    bool holds = low->op == IR_TRUNC
                     ? is_by_16(other, IR_LSHR) && other->operands[0] == word
                     : other == word && low->operands[1]->bits < high->operands[1]->bits;
    return holds ? ir_resolve(word) : NULL;
}

static bool are_phis(const IrInstr *low, const IrInstr *high)
{
    return low->op == IR_PHI && high->op == IR_PHI && low != high && low->parent == high->parent;
}

static void replace_by_halves(IrBuilder *builder, IrInstr *const halves[2], IrInstr *word)
{
    IrInstr *values[2];
    for (unsigned i = 0; i < 2; i++) {
        IrInstr *operands[] = {word, ir_int(builder, IR_I32, i)};
        values[i] = ir_reinterpret(builder, halves[i]->type,
                                   ir_build(builder, IR_HALF_OF, IR_F16, 2, operands));
    }
    ir_replace(halves[0], values[0]);
    ir_replace(halves[1], values[1]);
}

static IrInstr *pair_phis(Pairer *pairer, IrInstr *low, IrInstr *high)
{
    IrFunction *function = pairer->function;
    IrInstr *loop = low->parent->owner;
    PhiPair pair = {{low, high}, ir_phi(function, loop, ir_constant(function, IR_I32, 0))};
    IrBuilder start = ir_builder_before(function, loop->blocks[IR_BODY].first);
    replace_by_halves(&start, pair.halves, pair.word);
    ARRAY_PUSH(function->arena, &pairer->phis, pair);
    return pair.word;
}

// Outside the loops that change neither half.
static IrInstr *pack(IrBuilder builder, IrInstr *low, IrInstr *high)
{
    for (IrInstr *owner = builder.block->owner;
         owner && !ir_is_inside(low, owner) && !ir_is_inside(high, owner);
         owner = owner->parent->owner) {
        if (owner->op == IR_LOOP) {
            builder = ir_builder_before(builder.function, owner);
        }
    }
    IrInstr *operands[] = {ir_reinterpret(&builder, IR_F16, low),
                           ir_reinterpret(&builder, IR_F16, high)};
    return ir_build(&builder, IR_PAIR, IR_I32, 2, operands);
}

static IrInstr *word_of(Pairer *pairer, IrBuilder *builder, IrInstr *low, IrInstr *high)
{
    low = source_of(low);
    high = source_of(high);
    if (are_phis(low, high)) {
        return pair_phis(pairer, low, high);
    }
    IrInstr *word = common_word(low, high);
    return word ? word : pack(*builder, low, high);
}

static bool lies_between(const IrInstr *value, const IrInstr *first, const IrInstr *end)
{
    for (const IrInstr *instr = first; instr != end; instr = instr->next) {
        if (instr == value) {
            return true;
        }
    }
    return false;
}

// The pair stands where `first` does. It saves one instruction, and may spend one to pack operands,
// but must not take others' pairs apart.
static bool are_worth_pairing(const IrInstr *first, const IrInstr *second)
{
    const IrInstr *packed = NULL;
    for (uint32_t i = 0; i < first->operand_count; i++) {
        const IrInstr *low = source_of(first->operands[i]);
        const IrInstr *high = source_of(second->operands[i]);
        if (lies_between(high, first, second)) {
            return false;
        }
        bool is_free = low == high || common_word(low, high) || are_phis(low, high) ||
                       (ir_is_constant(low) && ir_is_constant(high));
        if (is_free) {
            continue;
        }
        if ((packed && packed != low) || low->op == IR_HALF_OF || high->op == IR_HALF_OF) {
            return false;
        }
        packed = low;
    }
    return true;
}

static IrInstr *find_partner(const IrInstr *first)
{
    IrInstr *second = first->next;
    for (unsigned seen = 0; second && seen < SEARCH_WINDOW; seen++, second = second->next) {
        if (second->op == first->op && second->type == IR_F16 && are_worth_pairing(first, second)) {
            return second;
        }
    }
    return NULL;
}

// Gives the instruction from which the walk goes on.
static IrInstr *pair_op(Pairer *pairer, IrInstr *first)
{
    bool has_pair = first->type == IR_F16 && paired_ops[first->op] &&
                    (first->op != IR_FNEG || keeps_specials(pairer->context, IR_F16));
    IrInstr *second = has_pair ? find_partner(first) : NULL;
    if (!second) {
        return first;
    }
    IrBuilder builder = ir_builder_before(pairer->function, first);
    IrInstr *words[3];
    for (uint32_t i = 0; i < first->operand_count; i++) {
        words[i] = word_of(pairer, &builder, first->operands[i], second->operands[i]);
    }
    IrInstr *word = ir_build(&builder, paired_ops[first->op], IR_I32, first->operand_count, words);
    replace_by_halves(&builder, (IrInstr *[]){first, second}, word);
    return word;
}

// Pairing a loop's next values may pair more phis, of this loop or of one around it.
static void connect_phis(Pairer *pairer, IrInstr *loop)
{
    IrBuilder builders[] = {ir_builder_before(pairer->function, loop),
                            ir_builder_at_end(pairer->function, &loop->blocks[IR_BODY])};
    size_t kept = 0;
    for (size_t i = 0; i < pairer->phis.count; i++) {
        PhiPair pair = pairer->phis.items[i];
        if (pair.word->parent->owner != loop) {
            pairer->phis.items[kept++] = pair;
            continue;
        }
        for (unsigned way = 0; way < 2; way++) {
            pair.word->operands[way] =
                word_of(pairer, &builders[way], pair.halves[0]->operands[way],
                        pair.halves[1]->operands[way]);
        }
    }
    pairer->phis.count = kept;
}

// Whether the two results come from one pair, on some way out.
static bool leave_as_pair(const IrInstr *low, const IrInstr *high)
{
    bool holds = false;
    for (uint32_t way = 0; way < low->operand_count && !holds; way++) {
        const IrInstr *source = source_of(low->operands[way]);
        holds = source->op == IR_HALF_OF && common_word(source, source_of(high->operands[way]));
    }
    return holds;
}

static void pair_results(Pairer *pairer, IrInstr *control, IrInstr *low, IrInstr *high)
{
    IrFunction *function = pairer->function;
    IrInstr **words = ARENA_ARRAY(function->arena, IrInstr *, low->operand_count);
    IrInstr *exit = NULL;
    for (uint32_t way = 0; way < low->operand_count; way++) {
        if (control->op == IR_LOOP) {
            exit = exit ? exit->next : control->blocks[IR_BODY].first;
            while (exit->op != IR_EXIT) {
                exit = exit->next;
            }
        }
        IrBuilder builder = exit ? ir_builder_before(function, exit)
                                 : ir_builder_at_end(function, &control->blocks[way]);
        words[way] = word_of(pairer, &builder, low->operands[way], high->operands[way]);
    }
    IrInstr *word = ir_result(function, control, IR_I32, low->operand_count, words);
    IrBuilder after = {function, control->parent, control->next, control->location};
    replace_by_halves(&after, (IrInstr *[]){low, high}, word);
}

static IrInstr *find_result_partner(const IrInstr *low)
{
    bool is_half = low->type == IR_F16 || low->type == IR_I16;
    IrInstr *high = is_half ? low->parent->first : NULL;
    while (high && !leave_as_pair(low, high)) {
        high = high->next;
    }
    return high;
}

// Otherwise a loop would take its pairs apart in every iteration, in case that is the last.
static void keep_results_paired(Pairer *pairer, IrInstr *control)
{
    for (IrInstr *low = control->blocks[IR_RESULTS].first, *next; low; low = next) {
        IrInstr *high = find_result_partner(low);
        next = high && low->next == high ? high->next : low->next;
        if (high) {
            pair_results(pairer, control, low, high);
        }
    }
}

static void pair_block(Pairer *pairer, const IrBlock *block)
{
    for (IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->op == IR_IF) {
            pair_block(pairer, &instr->blocks[IR_THEN]);
            pair_block(pairer, &instr->blocks[IR_ELSE]);
            keep_results_paired(pairer, instr);
        } else if (instr->op == IR_LOOP) {
            pair_block(pairer, &instr->blocks[IR_BODY]);
            keep_results_paired(pairer, instr);
            connect_phis(pairer, instr);
        } else {
            instr = pair_op(pairer, instr);
        }
    }
}

// A store puts a word together from two halves, which may now be that word already.
static IrInstr *reuse_word(IrBuilder *builder, IrInstr *instr, const void *context)
{
    (void)builder;
    (void)context;
    if (instr->op != IR_OR) {
        return NULL;
    }
    bool is_swapped = is_by_16(instr->operands[0], IR_SHL);
    const IrInstr *low = instr->operands[is_swapped];
    const IrInstr *high = instr->operands[!is_swapped];
    if (low->op != IR_ZEXT || !is_by_16(high, IR_SHL) || high->operands[0]->op != IR_ZEXT) {
        return NULL;
    }
    low = source_of(low->operands[0]);
    return low->op == IR_HALF_OF ? common_word(low, source_of(high->operands[0]->operands[0]))
                                 : NULL;
}

void pass_pair_halves(IrFunction *function, const ShaderContext *context)
{
    Pairer pairer = {function, context, {0}};
    pair_block(&pairer, &function->body);
    ir_resolve_all(function);
    ir_rewrite(function, reuse_word, NULL);
}
