// Finds the four products of two words' bytes among the terms of a sum, however the source wrote
// them, and makes one dot product of them.
#include "compiler/shader/finishing.h"

enum {
    BYTES_IN_WORD = 4,
    TERM_LIMIT = 64, // of one sum; deeper parts count as single terms
};

// A byte of a word, extended to an i32.
typedef struct Byte {
    IrInstr *word; // NULL if the value is no such byte
    unsigned index;
    bool is_signed;
} Byte;

typedef struct Term {
    IrInstr *value; // NULL once it is part of a dot product
    Byte factors[2];
} Term;

typedef struct Sum {
    Term terms[TERM_LIMIT];
    size_t count;
} Sum;

typedef struct Finder {
    bool *is_inner; // by id: a sum that is only a term of another
    uint32_t id_count;
} Finder;

// The count of a shift by whole bytes, or 0 if the value is no such shift.
static unsigned bytes_shifted(const IrInstr *value, IrOp op)
{
    bool shifts = value->op == op && value->type == IR_I32 && ir_is_constant(value->operands[1]);
    uint64_t count = shifts ? value->operands[1]->bits : 0;
    return count % 8 == 0 && count < 32 ? (unsigned)count / 8 : 0;
}

static Byte lowest_byte(IrInstr *value, bool is_signed)
{
    unsigned index = bytes_shifted(value, IR_LSHR) + bytes_shifted(value, IR_ASHR);
    return (Byte){index ? value->operands[0] : value, index, is_signed};
}

static Byte byte_of(IrInstr *value)
{
    IrInstr *first = value->operand_count ? value->operands[0] : value;
    if ((value->op == IR_ZEXT || value->op == IR_SEXT) && first->op == IR_TRUNC &&
        first->type == IR_I8 && first->operands[0]->type == IR_I32) {
        return lowest_byte(first->operands[0], value->op == IR_SEXT);
    }
    if (value->op == IR_AND && ir_is_constant(value->operands[1]) &&
        value->operands[1]->bits == UINT8_MAX) {
        return lowest_byte(first, false);
    }
    bool is_signed = bytes_shifted(value, IR_ASHR) == BYTES_IN_WORD - 1;
    if (!is_signed && bytes_shifted(value, IR_LSHR) != BYTES_IN_WORD - 1) {
        return (Byte){0};
    }
    unsigned raised = bytes_shifted(first, IR_SHL);
    if (raised == BYTES_IN_WORD - 1) {
        return lowest_byte(first->operands[0], is_signed);
    }
    return (Byte){raised ? first->operands[0] : first, BYTES_IN_WORD - 1 - raised, is_signed};
}

// A signed factor comes first, and else the one with the lower id.
static Term term_of(IrInstr *value)
{
    Term term = {.value = value};
    if (value->op != IR_MUL) {
        return term;
    }
    Byte a = byte_of(value->operands[0]);
    Byte b = byte_of(value->operands[1]);
    if (a.word && b.word && a.index == b.index) {
        bool swaps = a.is_signed != b.is_signed ? b.is_signed : b.word->id < a.word->id;
        term.factors[swaps] = a;
        term.factors[!swaps] = b;
    }
    return term;
}

static bool is_inner(const Finder *finder, const IrInstr *value)
{
    return value->id < finder->id_count && finder->is_inner[value->id];
}

static void gather_terms(const Finder *finder, IrInstr *root, Sum *sum)
{
    sum->terms[0].value = root->operands[0];
    sum->terms[1].value = root->operands[1];
    sum->count = 2;
    for (size_t i = 0; i < sum->count; i++) {
        IrInstr *value = ir_resolve(sum->terms[i].value);
        for (; is_inner(finder, value) && sum->count < TERM_LIMIT; value = value->operands[0]) {
            sum->terms[sum->count++].value = value->operands[1];
        }
        sum->terms[i] = term_of(value);
    }
}

static bool has_same_words(const Term *a, const Term *b)
{
    bool is_same = true;
    for (unsigned side = 0; side < 2; side++) {
        is_same &= a->factors[side].word == b->factors[side].word &&
                   a->factors[side].is_signed == b->factors[side].is_signed;
    }
    return is_same;
}

// If the sum has the three terms that complete this one, it gets their dot product in their place.
static bool take_dot_product(IrBuilder *builder, Sum *sum, Term *term)
{
    Term *parts[BYTES_IN_WORD] = {0};
    for (size_t i = 0; i < sum->count; i++) {
        Term *other = &sum->terms[i];
        if (other->value && has_same_words(term, other)) {
            parts[other->factors[0].index] = other;
        }
    }
    if (!parts[0] || !parts[1] || !parts[2] || !parts[3]) {
        return false;
    }
    const Byte *factors = term->factors;
    IrOp op = factors[1].is_signed ? IR_SDOT : factors[0].is_signed ? IR_SUDOT : IR_UDOT;
    *parts[0] = (Term){.value = ir_binary(builder, op, factors[0].word, factors[1].word)};
    for (unsigned i = 1; i < BYTES_IN_WORD; i++) {
        parts[i]->value = NULL;
    }
    return true;
}

static IrInstr *rewrite_sum(IrBuilder *builder, IrInstr *instr, const void *finder)
{
    if (instr->op != IR_ADD || instr->type != IR_I32 || is_inner(finder, instr)) {
        return NULL;
    }
    Sum sum;
    gather_terms(finder, instr, &sum);
    bool has_changed = false;
    for (size_t i = 0; i < sum.count; i++) {
        if (sum.terms[i].value && sum.terms[i].factors[0].word) {
            has_changed |= take_dot_product(builder, &sum, &sum.terms[i]);
        }
    }
    IrInstr *total = NULL;
    for (size_t i = 0; has_changed && i < sum.count; i++) {
        IrInstr *value = sum.terms[i].value;
        if (value) {
            total = total ? ir_binary(builder, IR_ADD, total, value) : value;
        }
    }
    return total;
}

void pass_find_dot_products(IrFunction *function)
{
    Arena *scratch = arena_create_scratch(function->arena);
    const uint32_t *uses = ir_count_uses(scratch, function);
    Finder finder = {ARENA_ARRAY(scratch, bool, function->id_count), function->id_count};
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        for (uint32_t i = 0; instr->op == IR_ADD && i < 2; i++) {
            const IrInstr *term = instr->operands[i];
            finder.is_inner[term->id] =
                term->op == IR_ADD && uses[term->id] == 1 && term->parent == instr->parent;
        }
    }
    ir_rewrite(function, rewrite_sum, &finder);
    arena_destroy(scratch);
}
