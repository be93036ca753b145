// Finds sums of four products of bytes, whether the library's `dot` or the kernel spelled them out.
// One factor of each must be a byte of the same vector of words. The others are that too, or are
// scalars, which can be packed into a word for less than it costs to splat them.
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"

enum {
    BYTE_COUNT = 4,
    TERM_LIMIT = 8,
    LOAD_REACH = 64, // in instructions
};

typedef struct Byte {
    VirInstr *value; // an i8; NULL if the factor is no byte
    VirInstr *word;  // that it is a part of, or NULL
    unsigned place;
    bool is_signed;
} Byte;

typedef struct Sum {
    VirInstr *terms[TERM_LIMIT];
    unsigned count;
} Sum;

// By the place of the first factor in its word.
typedef struct Products {
    Byte factors[2][BYTE_COUNT];
    unsigned terms; // a bit for each in the sum
} Products;

typedef struct Finder {
    VirBuilder builder;
    const uint32_t *use_counts;
    uint32_t old_id_count;
} Finder;

// Matching

static VirInstr *without_splat(VirInstr *value)
{
    return value->op == VIR_SPLAT ? value->operands[0] : value;
}

static Byte byte_of(VirInstr *factor)
{
    factor = without_splat(factor);
    if ((factor->op != IR_SEXT && factor->op != IR_ZEXT) || factor->operands[0]->type != IR_I8) {
        return (Byte){0};
    }
    Byte byte = {without_splat(factor->operands[0]), .is_signed = factor->op == IR_SEXT};
    if (byte.value->op == IR_TRUNC && byte.value->operands[0]->type == IR_I32) {
        byte.word = byte.value->operands[0];
        uint64_t count = 0;
        if ((byte.word->op == IR_LSHR || byte.word->op == IR_ASHR) &&
            vir_is_uniform_constant(byte.word->operands[1], &count) && count % 8 == 0) {
            byte.place = (unsigned)(count / 8 % BYTE_COUNT);
            byte.word = byte.word->operands[0];
        }
    }
    return byte;
}

static bool is_only_for_sum(const Finder *finder, const VirInstr *term, unsigned op)
{
    return term->op == op && term->id < finder->old_id_count && finder->use_counts[term->id] == 1 &&
           term->block == finder->builder.block;
}

static Sum terms_of(const Finder *finder, const VirInstr *add)
{
    Sum sum = {{add->operands[0], add->operands[1]}, 2};
    for (unsigned i = 0; i < sum.count && sum.count < TERM_LIMIT;) {
        const VirInstr *term = sum.terms[i];
        if (is_only_for_sum(finder, term, IR_ADD)) {
            sum.terms[i] = term->operands[0];
            sum.terms[sum.count++] = term->operands[1];
        } else {
            i++;
        }
    }
    return sum;
}

static bool are_from_one_word(const Byte *bytes)
{
    for (unsigned i = 0; i < BYTE_COUNT; i++) {
        if (!bytes[i].word || bytes[i].word != bytes->word || bytes[i].place != i) {
            return false;
        }
    }
    return true;
}

static bool can_pack(const Byte *bytes)
{
    bool are_scalars = true;
    for (unsigned i = 0; i < BYTE_COUNT; i++) {
        if (!bytes[i].value || bytes[i].is_signed != bytes->is_signed) {
            return false;
        }
        are_scalars &= bytes[i].value->lanes == 1;
    }
    return are_scalars || are_from_one_word(bytes);
}

static bool match_products(const Sum *sum, const VirInstr *word, Products *products)
{
    *products = (Products){0};
    for (unsigned i = 0; i < 2 * sum->count; i++) {
        const VirInstr *term = sum->terms[i / 2];
        Byte byte = term->op == IR_MUL ? byte_of(term->operands[i % 2]) : (Byte){0};
        if (byte.word == word && !products->factors[0][byte.place].value &&
            !(products->terms >> i / 2 & 1)) {
            products->factors[0][byte.place] = byte;
            products->factors[1][byte.place] = byte_of(term->operands[1 - i % 2]);
            products->terms |= 1U << i / 2;
        }
    }
    return can_pack(products->factors[0]) && can_pack(products->factors[1]);
}

static bool find_products(const Sum *sum, Products *products)
{
    for (unsigned i = 0; i < 2 * sum->count; i++) {
        const VirInstr *term = sum->terms[i / 2];
        const VirInstr *word = term->op == IR_MUL ? byte_of(term->operands[i % 2]).word : NULL;
        if (word && word->lanes > 1 && match_products(sum, word, products)) {
            return true;
        }
    }
    return false;
}

// Rewriting

static const VirInstr *base_of(const VirInstr *load, uint64_t *distance)
{
    const VirInstr *pointer = load->operands[0];
    *distance = 0;
    while (pointer->op == IR_OFFSET && vir_is_constant(pointer->operands[1])) {
        const VirInstr *step = pointer->operands[1];
        *distance += (uint64_t)ir_sign_extend(step->type, vir_element(step, 0));
        pointer = pointer->operands[0];
    }
    return pointer;
}

// Whether they are loaded from consecutive addresses, in turn, with no store between.
static bool are_loaded_together(const Byte *bytes)
{
    const VirInstr *instr = bytes->value;
    if (instr->op != IR_LOAD) {
        return false;
    }
    uint64_t start = 0;
    const VirInstr *base = base_of(instr, &start);
    unsigned found = 1;
    for (unsigned i = 0; i < LOAD_REACH && found < BYTE_COUNT && instr->effect != VIR_WRITES; i++) {
        instr = instr->next;
        uint64_t distance = 0;
        found += instr == bytes[found].value && instr->op == IR_LOAD &&
                 base_of(instr, &distance) == base && distance == start + found;
    }
    return found == BYTE_COUNT;
}

static VirInstr *pack(VirBuilder *builder, const Byte *bytes)
{
    if (are_from_one_word(bytes)) {
        return bytes->word;
    }
    if (are_loaded_together(bytes)) {
        VirBuilder earlier = vir_builder_before(builder->function, bytes->value);
        return vir_load(&earlier, IR_I32, 1, bytes->value->operands[0], 1);
    }
    VirInstr *word = vir_constant(builder, IR_I32, 1, 0);
    for (unsigned i = 0; i < BYTE_COUNT; i++) {
        VirInstr *byte = vir_resize(builder, bytes[i].value, IR_I32, false);
        word = vir_binary(builder, IR_OR, word, vir_binary_int(builder, IR_SHL, byte, 8 * i));
    }
    return word;
}

static VirInstr *dot(VirBuilder *builder, VirInstr *sum, VirInstr *a, VirInstr *b, bool is_signed)
{
    VirInstr model = {.op = VIR_DOT, .type = IR_I32, .lanes = sum->lanes, .operand_count = 3};
    model.operands = (VirInstr *[]){sum, a, b};
    model.fields.is_signed = is_signed;
    return vir_build(builder, model);
}

static VirInstr *add_products(VirBuilder *builder, VirInstr *sum, const Products *products)
{
    VirInstr *words[2];
    for (int i = 0; i < 2; i++) {
        words[i] = pack(builder, products->factors[i]);
        words[i] = vir_splat(builder, words[i], words[i]->lanes > 1 ? 1 : sum->lanes);
    }
    bool is_signed = products->factors[0]->is_signed;
    if (is_signed == products->factors[1]->is_signed) {
        return dot(builder, sum, words[0], words[1], is_signed);
    }
    // With its top bit flipped, an unsigned byte is a signed one that is 128 too small.
    VirInstr *with_signs = words[!is_signed];
    VirInstr *tops = vir_like(builder, sum, 0x80808080);
    VirInstr *shortfall = dot(builder, vir_like(builder, sum, 0), with_signs, tops, true);
    VirInstr *flipped = vir_binary(builder, IR_XOR, words[is_signed], tops);
    return dot(builder, vir_binary(builder, IR_SUB, sum, shortfall), flipped, with_signs, true);
}

// NULL if there is no dot product among the terms.
static VirInstr *rewrite_sum(Finder *finder, const VirInstr *add)
{
    Sum sum = terms_of(finder, add);
    Products products;
    if (!find_products(&sum, &products)) {
        return NULL;
    }
    VirInstr *rest = vir_like(&finder->builder, add, 0);
    for (unsigned i = 0; i < sum.count; i++) {
        if (!(products.terms >> i & 1)) {
            rest = vir_binary(&finder->builder, IR_ADD, rest, sum.terms[i]);
        }
    }
    return add_products(&finder->builder, rest, &products);
}

void vir_find_dot_products(VirFunction *function)
{
    Arena *scratch = arena_create_scratch(function->arena);
    VirInstrList instrs = vir_list_instrs(scratch, function);
    Finder finder = {.use_counts = vir_count_uses(scratch, function),
                     .old_id_count = function->id_count};
    for (size_t i = 0; i < instrs.count; i++) {
        VirInstr *instr = instrs.items[i];
        vir_resolve_operands(instr);
        if (instr->op == IR_ADD && instr->type == IR_I32 && instr->lanes > 1 &&
            is_power_of_two(instr->lanes)) {
            finder.builder = vir_builder_before(function, instr);
            VirInstr *value = rewrite_sum(&finder, instr);
            if (value) {
                vir_replace(instr, value);
            }
        }
    }
    vir_resolve_all(function);
    arena_destroy(scratch);
    vir_check_after(function, "find_dot_products");
}
