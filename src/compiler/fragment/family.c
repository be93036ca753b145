// An address can be inverted when its strides nest: each is at least the span of all smaller ones.
// Dividing by them in turn then gives the only work-item that can store there.
#include "compiler/fragment/family.h"

#include <stdlib.h>

enum {
    STORE_LIMIT = 1024,
};

static const char shared_place[] = "several work-items may store to the same place";
static const char open_place[] = "the place of this store does not follow from the global id alone";

static void insert_digit(Inversion *inversion, Digit digit)
{
    unsigned at = inversion->digit_count++;
    for (; at > 0 && inversion->digits[at - 1].stride > digit.stride; at--) {
        inversion->digits[at] = inversion->digits[at - 1];
    }
    inversion->digits[at] = digit;
}

static uint32_t role_of(const FormVariable *variable, const bool *has_independent_iterations)
{
    if (variable->kind == VARIABLE_DIGIT) {
        return variable->axis;
    }
    bool is_round = variable->kind == VARIABLE_ITERATION && has_independent_iterations &&
                    has_independent_iterations[variable->source->id];
    return is_round ? ROLE_ROUND + variable->source->id : ROLE_NOTHING;
}

// The smallest digits need not be found if they say nothing: they only widen the extent.
static void absorb_low_digits(Inversion *inversion)
{
    unsigned count = 0;
    for (; count < inversion->digit_count && inversion->digits[count].role == ROLE_NOTHING;
         count++) {
        inversion->extent += inversion->digits[count].stride * (inversion->digits[count].count - 1);
    }
    inversion->digit_count -= count;
    for (unsigned i = 0; i < inversion->digit_count; i++) {
        inversion->digits[i] = inversion->digits[i + count];
    }
}

// Widens the base and the extent to whole granules, if the strides then still nest.
static bool try_granule(Inversion *inversion, int64_t granule)
{
    int64_t base = inversion->base & -granule;
    int64_t extent = ((inversion->base + inversion->extent + granule - 1) & -granule) - base;
    int64_t span = extent;
    double repeats = (double)extent / (double)granule;
    for (unsigned i = 0; i < inversion->digit_count; i++) {
        const Digit *digit = &inversion->digits[i];
        if (digit->stride < span || digit->stride % granule != 0) {
            return false;
        }
        span += digit->stride * (digit->count - 1);
        repeats *= digit->role == ROLE_NOTHING ? (double)digit->count : 1;
    }
    inversion->shift += inversion->base - base;
    inversion->granule = granule;
    inversion->base = base;
    inversion->extent = extent;
    inversion->end = base + span;
    inversion->repeats = repeats;
    return true;
}

const char *invert_family(const Family *family, const bool *has_independent_iterations,
                          Inversion *inversion)
{
    const AddressForm *joint = &family->joint;
    *inversion = (Inversion){.base = joint->constant,
                             .extent = family->end - joint->constant,
                             .shift = -joint->constant};
    inversion->has_fixed_offsets = true;
    bool is_open = false;
    for (unsigned i = 0; i < joint->part_count; i++) {
        const AddressPart *part = &joint->parts[i];
        const FormVariable *variable = part->variable;
        int64_t first = part->stride < 0 ? part->high : part->low;
        inversion->base += part->stride * first;
        if (variable->kind == VARIABLE_DIGIT) {
            inversion->origin[variable->axis] += first * variable->weight;
            inversion->origin[variable->axis] -= variable->weight == 1 ? variable->bias : 0;
        }
        if (part->low < part->high) {
            uint32_t role = role_of(variable, has_independent_iterations);
            is_open |= variable->kind == VARIABLE_OPAQUE;
            inversion->has_fixed_offsets &= role != ROLE_NOTHING;
            insert_digit(inversion,
                         (Digit){variable, llabs(part->stride), part->high - part->low + 1, first,
                                 part->stride < 0 ? -1 : 1, role});
        }
    }
    absorb_low_digits(inversion);
    if (try_granule(inversion, 4) || try_granule(inversion, 2) || try_granule(inversion, 1)) {
        return NULL;
    }
    return is_open ? open_place : shared_place;
}

static Family family_of(const AddressForm *store)
{
    return (Family){.joint = *store, .end = store->constant + store->size};
}

// Whether the store can join the family without making it harder to invert.
static bool try_joining(Family *family, const AddressForm *store)
{
    Family joined = *family;
    AddressForm *joint = &joined.joint;
    if (joint->binding != store->binding || joint->part_count != store->part_count) {
        return false;
    }
    for (unsigned i = 0; i < store->part_count; i++) {
        AddressPart *part = &joint->parts[i];
        if (part->variable != store->parts[i].variable || part->stride != store->parts[i].stride) {
            return false;
        }
        part->low = MIN(part->low, store->parts[i].low);
        part->high = MAX(part->high, store->parts[i].high);
    }
    joint->constant = MIN(joint->constant, store->constant);
    joined.end = MAX(joined.end, store->constant + store->size);
    Inversion inversion;
    if (invert_family(&joined, NULL, &inversion)) {
        return false;
    }
    *family = joined;
    return true;
}

Families group_stores(Arena *arena, const FragmentKernel *kernel, const AddressForms *forms)
{
    Families families = {0};
    size_t store_count = 0;
    for (size_t i = 0; i < forms->accesses.count; i++) {
        const AddressForm *store = forms->accesses.items[i];
        if (store->access->op != IR_STORE) {
            continue;
        }
        if (++store_count > STORE_LIMIT) {
            fragment_refuse(arena, kernel, store->access, "the kernel has too many stores");
        }
        size_t k = 0;
        while (k < families.count && !try_joining(families.items[k], store)) {
            k++;
        }
        if (k == families.count) {
            Family alone = family_of(store);
            Inversion inversion;
            const char *obstacle = invert_family(&alone, NULL, &inversion);
            if (obstacle) {
                fragment_refuse(arena, kernel, store->access, obstacle);
            }
            ARRAY_PUSH(arena, &families, arena_copy(arena, &alone, sizeof alone));
        }
        ARRAY_PUSH(arena, &families.items[k]->stores, store);
    }
    return families;
}
