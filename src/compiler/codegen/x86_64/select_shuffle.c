// Shuffles, from the cheapest way down. Most instructions move lanes only within each block of
// four, and do the same in all blocks.
#include "compiler/codegen/x86_64/back_end.h"

static VirInstr *emit_shuffle(Selector *selector, X86Op op, const WordShuffle *shuffle,
                              unsigned immediate, VirInstr *a, VirInstr *b)
{
    return emit_with(selector, with_immediate(x86_giving(op, IR_I32, shuffle->count), immediate), a,
                     b);
}

// Two bits for each of four places.
static unsigned control_byte(const unsigned *places)
{
    unsigned control = 0;
    for (unsigned i = 0; i < 4; i++) {
        control |= (places[i] == VIR_ANY_LANE ? i : places[i] % 4) << 2 * i;
    }
    return control;
}

// Whether all blocks do the same with their own lanes. `pattern` is then that shuffle of four.
static bool repeats_in_blocks(const WordShuffle *shuffle, WordShuffle *pattern)
{
    *pattern = (WordShuffle){
        shuffle->a, shuffle->b, 4, {VIR_ANY_LANE, VIR_ANY_LANE, VIR_ANY_LANE, VIR_ANY_LANE}};
    for (unsigned i = 0; i < shuffle->count; i++) {
        unsigned place = shuffle->places[i];
        unsigned own = place / shuffle->count * 4 + place % 4;
        unsigned *known = &pattern->places[i % 4];
        if (place == VIR_ANY_LANE) {
            continue;
        }
        if (place % shuffle->count / 4 != i / 4 || (*known != VIR_ANY_LANE && *known != own)) {
            return false;
        }
        *known = own;
    }
    return true;
}

static bool is_from(const WordShuffle *pattern, unsigned lane, unsigned source)
{
    return pattern->places[lane] == VIR_ANY_LANE || pattern->places[lane] / 4 == source;
}

// One instruction, or NULL.
static VirInstr *shuffle_in_blocks(Selector *selector, const WordShuffle *shuffle)
{
    WordShuffle pattern;
    if (!repeats_in_blocks(shuffle, &pattern)) {
        return NULL;
    }
    if (pattern.a == pattern.b) {
        unsigned control = control_byte(pattern.places);
        return is_shuffle_like(&pattern, (unsigned[]){0, 1, 2, 3})
                   ? pattern.a
                   : emit_shuffle(selector, X86_VPSHUFD, shuffle, control, pattern.a, NULL);
    }
    for (int turn = 0; turn < 2; turn++, swap_sources(&pattern)) {
        if (is_from(&pattern, 0, 0) && is_from(&pattern, 1, 0) && is_from(&pattern, 2, 1) &&
            is_from(&pattern, 3, 1)) {
            return emit_shuffle(selector, X86_VSHUFPS, shuffle, control_byte(pattern.places),
                                pattern.a, pattern.b);
        }
        for (unsigned k = 0; k < 4; k += 2) {
            if (is_shuffle_like(&pattern, (unsigned[]){k, k + 4, k + 1, k + 5})) {
                return emit_shuffle(selector, X86_VUNPCKLPS + k / 2, shuffle, 0, pattern.a,
                                    pattern.b);
            }
            if (is_shuffle_like(&pattern, (unsigned[]){k + 1, k + 2, k + 3, k + 4})) {
                return emit_shuffle(selector, X86_VPALIGNR, shuffle, 4 * (k + 1), pattern.b,
                                    pattern.a);
            }
        }
    }
    return NULL;
}

// Whether it moves runs of so many lanes as wholes. `runs` then says where each comes from.
static bool moves_runs(const WordShuffle *shuffle, unsigned length, unsigned *runs)
{
    for (unsigned i = 0; i < shuffle->count; i++) {
        unsigned place = shuffle->places[i];
        unsigned *run = &runs[i / length];
        *run = i % length == 0 ? VIR_ANY_LANE : *run;
        if (place == VIR_ANY_LANE) {
            continue;
        }
        if (place % length != i % length || (*run != VIR_ANY_LANE && *run != place / length)) {
            return false;
        }
        *run = place / length;
    }
    return true;
}

static VirInstr *places_literal(Selector *selector, const WordShuffle *shuffle)
{
    uint64_t places[WORD_LIMIT];
    for (unsigned i = 0; i < shuffle->count; i++) {
        places[i] = shuffle->places[i] == VIR_ANY_LANE ? 0 : shuffle->places[i];
    }
    return literal(selector, IR_I32, shuffle->count, places);
}

static VirInstr *permute(Selector *selector, const WordShuffle *shuffle)
{
    unsigned pairs[4];
    if (shuffle->count == 8 && moves_runs(shuffle, 2, pairs)) {
        return emit_shuffle(selector, X86_VPERMQ, shuffle, control_byte(pairs), shuffle->a, NULL);
    }
    return emit_shuffle(selector, X86_VPERMD, shuffle, 0, places_literal(selector, shuffle),
                        shuffle->a);
}

// What follows is for two sources under AVX2.

static VirInstr *blend(Selector *selector, const WordShuffle *shuffle)
{
    unsigned from_b = 0;
    for (unsigned i = 0; i < shuffle->count; i++) {
        unsigned place = shuffle->places[i];
        if (place != VIR_ANY_LANE && place % shuffle->count != i) {
            return NULL;
        }
        from_b |= (unsigned)(place == shuffle->count + i) << i;
    }
    return emit_shuffle(selector, X86_VBLENDPS, shuffle, from_b, shuffle->a, shuffle->b);
}

// The blocks of the two sources are numbered from 0 to 3.
static VirInstr *pick_blocks(Selector *selector, const WordShuffle *shuffle, unsigned low,
                             unsigned high)
{
    low = low == VIR_ANY_LANE ? high & 2 : low;
    high = high == VIR_ANY_LANE ? low | 1 : high;
    VirInstr *sources[] = {shuffle->a, shuffle->b};
    if (low % 2 == 0 && high == low + 1) {
        return sources[low / 2];
    }
    if (low % 2 == 0 && high % 2 == 0) {
        return emit_shuffle(selector, X86_VINSERTF128, shuffle, 1, sources[low / 2],
                            sources[high / 2]);
    }
    return emit_shuffle(selector, X86_VPERM2F128, shuffle, high << 4 | low, shuffle->a, shuffle->b);
}

// As when fields are taken out of records: each block of the result needs only two others.
static VirInstr *pick_blocks_then_lanes(Selector *selector, const WordShuffle *shuffle)
{
    unsigned blocks[2][2] = {{VIR_ANY_LANE, VIR_ANY_LANE}, {VIR_ANY_LANE, VIR_ANY_LANE}};
    unsigned places[8];
    for (unsigned i = 0; i < 8; i++) {
        unsigned *needed = blocks[i / 4];
        unsigned block = shuffle->places[i] / 4;
        unsigned source = needed[0] != VIR_ANY_LANE && needed[0] != block;
        places[i] = shuffle->places[i];
        if (places[i] == VIR_ANY_LANE) {
            continue;
        }
        if (needed[source] != VIR_ANY_LANE && needed[source] != block) {
            return NULL;
        }
        needed[source] = block;
        places[i] = source * 8 + i / 4 * 4 + places[i] % 4;
    }
    VirInstr *a = pick_blocks(selector, shuffle, blocks[0][0], blocks[1][0]);
    VirInstr *b = pick_blocks(selector, shuffle, blocks[0][1], blocks[1][1]);
    WordShuffle rest = shuffle_of(a, b, 8, places);
    return shuffle_in_blocks(selector, &rest);
}

// As when fields are put into records: each block of the result needs the same one of each source.
static VirInstr *pick_lanes_then_blocks(Selector *selector, const WordShuffle *shuffle)
{
    VirInstr *halves[2];
    unsigned blocks[2] = {0, 0};
    for (unsigned half = 0; half < 2; half++) {
        unsigned places[8];
        for (unsigned i = 0; i < 4; i++) {
            unsigned place = shuffle->places[4 * half + i];
            blocks[half] = place == VIR_ANY_LANE ? blocks[half] : place % 8 / 4;
            places[i] = places[4 + i] = VIR_ANY_LANE;
        }
        for (unsigned i = 0; i < 4; i++) {
            places[4 * blocks[half] + i] = shuffle->places[4 * half + i];
        }
        WordShuffle part = shuffle_of(shuffle->a, shuffle->b, 8, places);
        halves[half] = shuffle_in_blocks(selector, &part);
        if (!halves[half]) {
            return NULL;
        }
    }
    return pick_blocks(selector, &(WordShuffle){halves[0], halves[1], .count = 8}, blocks[0],
                       2 + blocks[1]);
}

static VirInstr *blend_then_permute(Selector *selector, const WordShuffle *shuffle)
{
    WordShuffle blending = *shuffle;
    unsigned places[8];
    for (unsigned i = 0; i < shuffle->count; i++) {
        blending.places[i] = VIR_ANY_LANE;
    }
    for (unsigned i = 0; i < shuffle->count; i++) {
        unsigned place = shuffle->places[i];
        places[i] = place == VIR_ANY_LANE ? place : place % shuffle->count;
        if (place == VIR_ANY_LANE) {
            continue;
        }
        if (blending.places[places[i]] == (place ^ shuffle->count)) {
            return NULL;
        }
        blending.places[places[i]] = place;
    }
    VirInstr *blended = blend(selector, &blending);
    return x86_shuffle(selector, shuffle_of(blended, blended, shuffle->count, places));
}

static VirInstr *permute_then_blend(Selector *selector, const WordShuffle *shuffle)
{
    unsigned count = shuffle->count;
    WordShuffle blending = *shuffle;
    for (unsigned source = 0; source < 2; source++) {
        unsigned places[8];
        for (unsigned i = 0; i < count; i++) {
            bool is_own = shuffle->places[i] / count == source;
            places[i] = is_own ? shuffle->places[i] : VIR_ANY_LANE;
            blending.places[i] = is_own ? source * count + i : blending.places[i];
        }
        VirInstr *moved = x86_shuffle(selector, shuffle_of(shuffle->a, shuffle->b, count, places));
        *(source ? &blending.b : &blending.a) = moved;
    }
    return blend(selector, &blending);
}

static VirInstr *shuffle_across_blocks(Selector *selector, const WordShuffle *shuffle)
{
    VirInstr *result = pick_blocks_then_lanes(selector, shuffle);
    return result ? result : pick_lanes_then_blocks(selector, shuffle);
}

// An attempt that fails may leave instructions behind, which are dead code.
VirInstr *x86_shuffle(Selector *selector, WordShuffle shuffle)
{
    bool has_two_sources = shuffle.a != shuffle.b;
    bool is_avx2 = !has_avx512(selector->machine);
    VirInstr *result = has_two_sources && is_avx2 ? blend(selector, &shuffle) : NULL;
    result = result ? result : shuffle_in_blocks(selector, &shuffle);
    if (result || !has_two_sources) {
        return result ? result : permute(selector, &shuffle);
    }
    if (!is_avx2) {
        Emitted emitted = with_operand(x86_giving(X86_VPERMT2D, IR_I32, shuffle.count), shuffle.a);
        return emit_with(selector, emitted, places_literal(selector, &shuffle), shuffle.b);
    }
    result = shuffle.count == 8 ? shuffle_across_blocks(selector, &shuffle) : NULL;
    result = result ? result : blend_then_permute(selector, &shuffle);
    return result ? result : permute_then_blend(selector, &shuffle);
}
