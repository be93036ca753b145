// Deals a launch's families of stores to passes. Families whose texels overlap share a pass, since
// a texel is written once. Passes that do the same for different outputs become one, where the
// target has several draw buffers.
#include <stdlib.h>
#include <string.h>

#include "compiler/fragment/family.h"

enum {
    PASS_LIMIT = 64,
    // Each granule runs its work-item from the start, loops and all. Past both of these a CPU does
    // better.
    CHEAP_REPEATS = 256,
    CHEAP_TOTAL_REPEATS = 1 << 24,
};

typedef struct Region {
    uint32_t binding;
    int64_t first_texel;
    int64_t last_texel;
    Families families;
    Inversion *inversions;
    bool is_planned;
} Region;

typedef struct Planner {
    Arena *arena;
    const FragmentKernel *kernel;
    const uint32_t *words;
    AddressForms forms;
    const uint32_t *cells;
    bool has_cells;
    ARRAY(Region) regions;
} Planner;

typedef ARRAY(uint32_t) Words;

static BindingWords binding_words(const Planner *planner, uint32_t binding)
{
    BindingWords words;
    memcpy(&words, planner->words + binding_word(planner->kernel, binding, 0), sizeof words);
    return words;
}

static _Noreturn void refuse_region(const Planner *planner, const Region *region,
                                    const char *reason)
{
    const Family *last = region->families.items[region->families.count - 1];
    fragment_refuse(planner->arena, planner->kernel, last->joint.access, reason);
}

static int compare_regions(const void *first, const void *second)
{
    const Region *a = first;
    const Region *b = second;
    if (a->binding != b->binding) {
        return a->binding < b->binding ? -1 : 1;
    }
    if (a->first_texel != b->first_texel) {
        return a->first_texel < b->first_texel ? -1 : 1;
    }
    return a->families.items[0]->joint.access->id < b->families.items[0]->joint.access->id ? -1 : 1;
}

// Stores beyond the ends of a binding cannot happen in a valid launch, and are left out.
static void find_regions(Planner *planner, Families families)
{
    Region *regions = ARENA_ARRAY(planner->arena, Region, families.count);
    size_t count = 0;
    for (size_t i = 0; i < families.count; i++) {
        Inversion inversion;
        invert_family(families.items[i], NULL, &inversion);
        uint32_t binding = families.items[i]->joint.binding;
        int64_t start = MAX(inversion.base, 0);
        int64_t end = MIN(inversion.end, (int64_t)binding_words(planner, binding).size);
        if (start < end) {
            regions[count] = (Region){binding, start / 4, (end - 1) / 4, .families = {0}};
            ARRAY_PUSH(planner->arena, &regions[count].families, families.items[i]);
            count++;
        }
    }
    qsort(regions, count, sizeof *regions, compare_regions);
    Region *last = NULL;
    for (size_t i = 0; i < count; i++) {
        if (last && last->binding == regions[i].binding &&
            regions[i].first_texel <= last->last_texel) {
            last->last_texel = MAX(last->last_texel, regions[i].last_texel);
            ARRAY_PUSH(planner->arena, &last->families, regions[i].families.items[0]);
        } else {
            ARRAY_PUSH(planner->arena, &planner->regions, regions[i]);
            last = &planner->regions.items[planner->regions.count - 1];
        }
    }
}

// Skipping to one round of a loop would hide other families' stores in it, and those in cells.
static void invert_region(const Planner *planner, Region *region)
{
    size_t count = region->families.count;
    if (count > FAMILY_LIMIT) {
        refuse_region(planner, region, "too many unrelated stores are interleaved in one buffer");
    }
    region->inversions = ARENA_ARRAY(planner->arena, Inversion, count);
    for (size_t i = 0; i < count; i++) {
        const Family *family = region->families.items[i];
        Inversion *inversion = &region->inversions[i];
        if (count > 1 || planner->has_cells ||
            invert_family(family, planner->forms.has_independent_iterations, inversion)) {
            invert_family(family, NULL, inversion);
        }
        double texels = (double)(region->last_texel - region->first_texel + 1);
        double repeats = MIN(inversion->repeats, texels);
        if (repeats > CHEAP_REPEATS && repeats * texels > CHEAP_TOTAL_REPEATS &&
            ir_contains(&planner->kernel->function->body, IR_LOOP)) {
            fragment_refuse(planner->arena, planner->kernel, family->joint.access,
                            "each work-item stores a long run of values, and a shader would "
                            "repeat its work for every one");
        }
    }
}

static bool are_alike(const Planner *planner, const Region *a, const Region *b)
{
    BindingWords a_shape = binding_words(planner, a->binding);
    BindingWords b_shape = binding_words(planner, b->binding);
    const Inversion *x = a->inversions;
    const Inversion *y = b->inversions;
    bool alike = a->families.count == 1 && b->families.count == 1 &&
                 a->first_texel == b->first_texel && a->last_texel == b->last_texel &&
                 a_shape.width == b_shape.width &&
                 a_shape.inverse_height == b_shape.inverse_height && x->granule == y->granule &&
                 x->base == y->base && x->extent == y->extent && x->digit_count == y->digit_count &&
                 memcmp(x->origin, y->origin, sizeof x->origin) == 0;
    for (unsigned i = 0; alike && i < x->digit_count; i++) {
        const Digit *p = &x->digits[i];
        const Digit *q = &y->digits[i];
        alike = p->variable == q->variable && p->stride == q->stride && p->count == q->count &&
                p->first == q->first && p->role == q->role;
    }
    return alike;
}

static FamilyShape describe_family(const Planner *planner, const Region *region, size_t index,
                                   Words *words)
{
    const Inversion *inversion = &region->inversions[index];
    int64_t granule = inversion->granule;
    FamilyShape shape = {(uint32_t)granule, (uint32_t)words->count, inversion->digit_count, {0}};
    if (inversion->base < INT32_MIN / 2 || inversion->extent / granule > INT32_MAX) {
        refuse_region(planner, region, "this store may go far outside its buffer");
    }
    const int64_t head[FAMILY_DIGITS] = {inversion->base / granule, inversion->extent / granule,
                                         inversion->origin[0], inversion->origin[1],
                                         inversion->origin[2]};
    for (size_t k = 0; k < COUNT_OF(head); k++) {
        ARRAY_PUSH(planner->arena, words, (uint32_t)head[k]);
    }
    for (unsigned i = 0; i < shape.digit_count; i++) {
        const Digit *digit = &inversion->digits[shape.digit_count - 1 - i];
        int64_t weight = digit->variable->kind == VARIABLE_DIGIT ? digit->variable->weight : 1;
        const int64_t fields[DIGIT_WORD_COUNT] = {
            MIN(digit->stride / granule, INT32_MAX), MIN(digit->count, INT32_MAX),
            weight * digit->direction, digit->role >= ROLE_ROUND ? digit->first : 0};
        for (size_t k = 0; k < COUNT_OF(fields); k++) {
            ARRAY_PUSH(planner->arena, words, (uint32_t)fields[k]);
        }
        shape.roles[i] = digit->role;
    }
    return shape;
}

// A number whose lowest set bit is at most the store's alignment.
static int64_t alignment_bits(const AddressForm *store)
{
    int64_t bits = store->constant | store->size;
    for (unsigned i = 0; i < store->part_count; i++) {
        bits |= store->parts[i].stride;
    }
    return bits;
}

static void add_output(const Planner *planner, Region *region, FragmentPass *pass, PassShape *shape,
                       Words *words)
{
    uint32_t output = pass->output_count++;
    int64_t bits = 4;
    for (uint32_t i = 0; i < region->families.count; i++) {
        const Family *family = region->families.items[i];
        const Inversion *inversion = &region->inversions[i];
        for (size_t k = 0; k < family->stores.count; k++) {
            const AddressForm *store = family->stores.items[k];
            StoreShape added = {store->access->id, output, i, 0};
            if (inversion->has_fixed_offsets) {
                added.offset_word = (uint32_t)words->count;
                ARRAY_PUSH(planner->arena, words, (uint32_t)(store->constant + inversion->shift));
            }
            ARRAY_PUSH(planner->arena, &shape->stores, added);
            bits |= alignment_bits(store) | inversion->granule;
        }
    }
    pass->outputs[output] = region->binding;
    shape->slot_sizes[output] = (uint32_t)(bits & -bits);
    region->is_planned = true;
}

static FragmentPass make_pass(const Planner *planner, size_t index, uint32_t output_limit)
{
    Arena *arena = planner->arena;
    Region *region = &planner->regions.items[index];
    PassShape *shape = ARENA_NEW(arena, PassShape);
    FragmentPass pass = {.first_texel = (uint32_t)region->first_texel,
                         .last_texel = (uint32_t)region->last_texel,
                         .shape = shape};
    Words words = {0};
    for (uint32_t i = 0; i < planner->kernel->word_count; i++) {
        ARRAY_PUSH(arena, &words, planner->words[i]);
    }
    ARRAY_PUSH(arena, &words, pass.first_texel);
    ARRAY_PUSH(arena, &words, pass.last_texel);
    for (size_t i = 0; i < region->families.count; i++) {
        shape->families[shape->family_count++] = describe_family(planner, region, i, &words);
    }
    add_output(planner, region, &pass, shape, &words);
    for (size_t i = index + 1; i < planner->regions.count && pass.output_count < output_limit;
         i++) {
        Region *other = &planner->regions.items[i];
        if (!other->is_planned && are_alike(planner, region, other)) {
            add_output(planner, other, &pass, shape, &words);
        }
    }
    shape->cells = planner->cells;
    pass.words = words.items;
    pass.word_count = (uint32_t)words.count;
    return pass;
}

// A pass that discards must draw straight into its output, which nothing may then sample.
static uint32_t find_sampled_outputs(const Planner *planner, const LaunchPlan *plan)
{
    uint32_t bindings = planner->kernel->read_bindings;
    for (size_t i = 0; i < plan->passes.count; i++) {
        const FragmentPass *pass = &plan->passes.items[i];
        for (uint32_t k = 0; k < pass->output_count; k++) {
            bool needs_old = pass->output_count > 1 || pass->shape->slot_sizes[k] < 4;
            bindings |= (uint32_t)needs_old << pass->outputs[k];
        }
    }
    return bindings;
}

static Hash128 key_of(const Planner *planner, const FragmentPass *pass)
{
    const PassShape *shape = pass->shape;
    size_t head_size = offsetof(PassShape, families) + shape->family_count * sizeof(FamilyShape);
    Hash128 key = hash_bytes_128(shape, head_size);
    key = hash_extend(key, pass->outputs, pass->output_count * sizeof *pass->outputs);
    key = hash_extend(key, shape->stores.items, shape->stores.count * sizeof(StoreShape));
    size_t cell_count = planner->has_cells ? planner->kernel->function->id_count : 0;
    return hash_extend(key, shape->cells, cell_count * sizeof *shape->cells);
}

LaunchPlan plan_fragment_launch(Arena *arena, const FragmentKernel *kernel, const uint32_t *words,
                                const FragmentTarget *target)
{
    RangeWords range;
    memcpy(&range, words + kernel->range_word, sizeof range);
    Range ids[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        int64_t first = range.global_offset[axis];
        ids[axis] = (Range){first, first + range.global_size[axis] - 1, 0};
    }
    Arena *scratch = arena_create_scratch(arena);
    Planner planner = {.arena = arena, .kernel = kernel, .words = words};
    planner.forms = analyze_address_forms(
        scratch, kernel->function, exact_word_ranges(scratch, kernel, words, kernel->word_count),
        ids, kernel->written_bindings);
    find_regions(&planner, group_stores(scratch, kernel, &planner.forms));
    planner.cells = assign_cells(arena, kernel, &planner.forms);
    for (size_t i = 0; i < planner.forms.accesses.count; i++) {
        planner.has_cells |= planner.cells[planner.forms.accesses.items[i]->access->id] != 0;
    }
    for (size_t i = 0; i < planner.regions.count; i++) {
        if (i == PASS_LIMIT) {
            refuse_region(&planner, &planner.regions.items[i], "the stores need too many passes");
        }
        invert_region(&planner, &planner.regions.items[i]);
    }

    LaunchPlan plan = {0};
    for (size_t i = 0; i < planner.regions.count; i++) {
        if (!planner.regions.items[i].is_planned) {
            FragmentPass pass = make_pass(&planner, i, target->output_count);
            ARRAY_PUSH(arena, &plan.passes, pass);
        }
    }
    uint32_t sampled =
        target->proves_completion ? UINT32_MAX : find_sampled_outputs(&planner, &plan);
    for (size_t i = 0; i < plan.passes.count; i++) {
        FragmentPass *pass = &plan.passes.items[i];
        pass->shape->keeps_old = sampled >> pass->outputs[0] & 1;
        pass->key = key_of(&planner, pass);
    }
    arena_destroy(scratch);
    return plan;
}
