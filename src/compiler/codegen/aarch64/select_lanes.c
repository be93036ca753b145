// Taking vectors apart, shuffling them, and putting them together.
#include "compiler/codegen/aarch64/back_end.h"

static Emitted on_register(A64Op op, unsigned size, uint32_t fields)
{
    Emitted emitted = a64_like(op, &(VirInstr){.type = IR_I32, .lanes = 4});
    return with_immediate(with_size(emitted, size), fields);
}

static VirInstr *places_literal(Selector *selector, const uint8_t places[16])
{
    uint64_t words[4] = {0};
    for (unsigned i = 0; i < 16; i++) {
        words[i / 4] |= (uint64_t)places[i] << i % 4 * 8;
    }
    return literal(selector, IR_I32, 4, words);
}

VirInstr *a64_look_up(Selector *selector, VirInstr *table, const uint8_t places[16])
{
    return emit_with(selector, on_register(A64_TBL, 1, 0), table, places_literal(selector, places));
}

static VirInstr *copy_element(Selector *selector, unsigned size, VirInstr *into, unsigned lane,
                              VirInstr *from, unsigned source_lane)
{
    uint32_t fields = a64_element(size, lane) | a64_source_element(size, source_lane);
    return emit_with(selector, on_register(A64_INS, size, fields), into, from);
}

// Shuffles

typedef struct Pattern {
    A64Op op;
    unsigned size;
    unsigned extracted_bytes;
    unsigned places[4];
} Pattern;

static const Pattern patterns[] = {
    {A64_ZIP1, 4, 0, {0, 4, 1, 5}}, {A64_ZIP2, 4, 0, {2, 6, 3, 7}}, {A64_UZP1, 4, 0, {0, 2, 4, 6}},
    {A64_UZP2, 4, 0, {1, 3, 5, 7}}, {A64_TRN1, 4, 0, {0, 4, 2, 6}}, {A64_TRN2, 4, 0, {1, 5, 3, 7}},
    {A64_ZIP1, 8, 0, {0, 1, 4, 5}}, {A64_ZIP2, 8, 0, {2, 3, 6, 7}}, {A64_EXT, 1, 4, {1, 2, 3, 4}},
    {A64_EXT, 1, 8, {2, 3, 4, 5}},  {A64_EXT, 1, 12, {3, 4, 5, 6}},
};

// NULL unless one instruction that overwrites neither source does it.
static VirInstr *shuffle_by_pattern(Selector *selector, WordShuffle shuffle)
{
    if (is_shuffle_like(&shuffle, (unsigned[]){0, 1, 2, 3})) {
        return shuffle.a;
    }
    for (unsigned lane = 0; lane < 4; lane++) {
        if (is_shuffle_like(&shuffle, (unsigned[]){lane, lane, lane, lane})) {
            return emit_with(selector, on_register(A64_DUP, 4, a64_element(4, lane)), shuffle.a,
                             NULL);
        }
    }
    if (is_shuffle_like(&shuffle, (unsigned[]){1, 0, 3, 2})) {
        return emit_with(selector, on_register(A64_REV64, 4, 0), shuffle.a, NULL);
    }
    for (int turn = 0; turn < 2; turn++, swap_sources(&shuffle)) {
        for (const Pattern *pattern = patterns; pattern < patterns + COUNT_OF(patterns);
             pattern++) {
            if (is_shuffle_like(&shuffle, pattern->places)) {
                uint32_t fields = a64_extracted_bytes(pattern->extracted_bytes);
                return emit_with(selector, on_register(pattern->op, pattern->size, fields),
                                 shuffle.a, shuffle.b);
            }
        }
    }
    return NULL;
}

static unsigned count_misplaced(const WordShuffle *shuffle)
{
    unsigned count = 0;
    for (unsigned i = 0; i < 4; i++) {
        count += shuffle->places[i] != VIR_ANY_LANE && shuffle->places[i] != i;
    }
    return count;
}

static VirInstr *mend_lanes(Selector *selector, const WordShuffle *shuffle)
{
    VirInstr *result = shuffle->a;
    for (unsigned i = 0; i < 4; i++) {
        unsigned place = shuffle->places[i];
        if (place == VIR_ANY_LANE || place == i) {
            continue;
        }
        unsigned words =
            i % 2 == 0 && place % 2 == 0 && shuffle->places[i + 1] == place + 1 ? 2 : 1;
        result = copy_element(selector, 4 * words, result, i / words,
                              place < 4 ? shuffle->a : shuffle->b, place % 4 / words);
        i += words - 1;
    }
    return result;
}

static VirInstr *select_shuffle(Selector *selector, WordShuffle shuffle)
{
    VirInstr *result = shuffle_by_pattern(selector, shuffle);
    bool has_two_sources = shuffle.a != shuffle.b;
    for (int turn = 0; !result && turn <= has_two_sources; turn++) {
        result = count_misplaced(&shuffle) <= 1U + has_two_sources ? mend_lanes(selector, &shuffle)
                                                                   : NULL;
        if (has_two_sources) {
            swap_sources(&shuffle);
        }
    }
    if (result) {
        return result;
    }
    uint8_t places[2][16];
    for (unsigned i = 0; i < 16; i++) {
        places[0][i] = (uint8_t)(shuffle.places[i / 4] % 8 * 4 + i % 4);
        places[1][i] = places[0][i] ^ 16;
    }
    result = a64_look_up(selector, shuffle.a, places[0]);
    if (!has_two_sources) {
        return result;
    }
    return emit_with(selector, with_operand(on_register(A64_TBX, 1, 0), result), shuffle.b,
                     places_literal(selector, places[1]));
}

static VirInstr *select_permute(Selector *selector, const VirInstr *permute)
{
    Emitted mla =
        with_operand(a64_like(A64_MLA, permute), uniform_literal(selector, permute, 0x03020100));
    VirInstr *bytes = emit_with(selector, mla, selected(selector, permute->operands[1]),
                                uniform_literal(selector, permute, 0x04040404));
    return emit_with(selector, a64_like(A64_TBL, permute), selected(selector, permute->operands[0]),
                     bytes);
}

// Single lanes

static VirInstr *select_part(Selector *selector, const VirInstr *instr)
{
    unsigned size = instr->lanes * lane_size(instr);
    uint32_t element = a64_element(size, first_lane_of(instr) / instr->lanes);
    VirInstr *vector = selected(selector, instr->operands[0]);
    if (class_of(instr) == CLASS_GENERAL) {
        element |= size == 8 ? A64_UPPER : 0;
        return emit_with(selector, with_immediate(a64_like(A64_UMOV, instr), element), vector,
                         NULL);
    }
    return element ? emit_with(selector, on_register(A64_DUP, size, element), vector, NULL)
                   : vector;
}

static bool is_whole_load(const Selector *selector, const VirInstr *value)
{
    return can_absorb_load(selector, value) && !value->fields.narrow_type;
}

static VirInstr *select_splat(Selector *selector, const VirInstr *splat)
{
    VirInstr *scalar = splat->operands[0];
    if (is_whole_load(selector, scalar)) {
        Emitted load = a64_like(A64_LD1R, splat);
        load.effect = scalar->effect;
        return emit_with(selector, load, a64_whole_address(selector, scalar->operands[0]), NULL);
    }
    if (scalar->op == VIR_EXTRACT) {
        uint32_t element = a64_element(lane_size(splat), first_lane_of(scalar));
        return a64_apply(selector, with_immediate(a64_like(A64_DUP, splat), element),
                         scalar->operands[0], NULL);
    }
    A64Op op = class_of(scalar) == CLASS_GENERAL ? A64_DUP_GENERAL : A64_DUP;
    return a64_apply(selector, a64_like(op, splat), scalar, NULL);
}

static VirInstr *insert_part(Selector *selector, VirInstr *vector, VirInstr *part, unsigned place)
{
    unsigned size = part->lanes * lane_size(part);
    if (is_whole_load(selector, part)) {
        Emitted load = on_register(A64_LD1, size, a64_accessed_element(size, place));
        load.effect = part->effect;
        return emit_with(selector, load, vector, a64_whole_address(selector, part->operands[0]));
    }
    if (part->op == VIR_EXTRACT) {
        return copy_element(selector, size, vector, place, selected(selector, part->operands[0]),
                            first_lane_of(part));
    }
    A64Op op = class_of(part) == CLASS_GENERAL ? A64_INS_GENERAL : A64_INS;
    return emit_with(selector, on_register(op, size, a64_element(size, place)), vector,
                     selected(selector, part));
}

static VirInstr *select_join(Selector *selector, const VirInstr *join)
{
    VirInstr *first = join->operands[0];
    VirInstr *vector = selected(selector, first);
    if (class_of(first) == CLASS_GENERAL) {
        bool is_loaded = can_absorb_load(selector, first) && !first->fields.is_signed;
        vector = is_loaded ? a64_load(selector, a64_like(A64_LDUR_VECTOR, join), first)
                           : emit_with(selector, a64_like(A64_FMOV_IN, join), vector, NULL);
    }
    for (uint32_t i = 1; i < join->operand_count; i++) {
        vector = insert_part(selector, vector, join->operands[i], i);
    }
    return vector;
}

VirInstr *a64_select_lanes(Selector *selector, VirInstr *instr)
{
    switch (instr->op) {
    case VIR_SPLAT:
        return select_splat(selector, instr);
    case VIR_JOIN:
        return select_join(selector, instr);
    case VIR_SHUFFLE:
        return select_shuffle(selector, match_shuffle(selector, instr));
    case VIR_PERMUTE:
        return select_permute(selector, instr);
    default:
        return select_part(selector, instr);
    }
}
