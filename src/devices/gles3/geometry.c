// A kernel that cannot tell how its items are grouped gets groups of the device's choosing,
// whatever the program asked for, and they need not divide the range.
#include "devices/gles3/geometry.h"

#include <string.h>

enum {
    ROW_INVOCATIONS = 32, // enough to fetch whole cache lines; the rest go to further rows
};

static size_t largest_divisor(size_t number, size_t limit)
{
    size_t divisor = MIN(number, limit);
    while (number % divisor != 0) {
        divisor--;
    }
    return divisor;
}

static size_t covering_power_of_two(size_t number, size_t limit)
{
    size_t power = 1;
    while (power < number && power * 2 <= limit) {
        power *= 2;
    }
    return power;
}

// Gives each axis in turn what it can use of the invocations, and x what is left over.
static void choose_local_size(const ShaderTarget *target, const Launch *launch, size_t invocations,
                              Geometry *geometry)
{
    const GroupShape *shape = &geometry->shape;
    size_t (*fit)(size_t, size_t) = shape->is_ragged ? covering_power_of_two : largest_divisor;
    size_t counts[3];
    size_t sizes[3];
    size_t room = MIN(invocations, target->max_invocations);
    for (unsigned d = 0; d < 3; d++) {
        counts[d] = launch->global_size[d] / shape->merge[d];
        sizes[d] = fit(counts[d], MIN(room, d == 0 ? ROW_INVOCATIONS : target->max_group_size[d]));
        room /= sizes[d];
    }
    size_t row = MIN(room * sizes[0], target->max_group_size[0]);
    // One shader then serves every length of a one-dimensional range.
    sizes[0] = shape->is_ragged && launch->dimensions == 1 ? row : fit(counts[0], row);
    for (unsigned d = 0; d < 3; d++) {
        geometry->local_size[d] = sizes[d] * shape->merge[d];
    }
}

bool plan_geometry(const Survey *survey, const ShaderTarget *target, const Launch *launch,
                   Tactic tactic, Geometry *geometry)
{
    *geometry = (Geometry){.shape = {.merge = {tactic.merge[0], tactic.merge[1], 1},
                                     .unroll = tactic.unroll,
                                     .is_strided = tactic.is_strided,
                                     .is_ragged = !survey->sees_groups && !tactic.is_strided}};
    bool is_open = launch->local_size[0] == 0 || !survey->sees_groups;
    const size_t *divided = is_open ? launch->global_size : launch->local_size;
    if (divided[0] % tactic.merge[0] != 0 || divided[1] % tactic.merge[1] != 0) {
        return false;
    }
    if (!is_open) {
        for (unsigned d = 0; d < 3; d++) {
            geometry->local_size[d] = launch->local_size[d];
        }
        return true;
    }
    // A kernel that sees its groups must not see one above the size that the device reports.
    size_t invocations = tactic.invocations;
    if (survey->sees_groups) {
        invocations = MAX(invocations / (tactic.merge[0] * tactic.merge[1]), 1);
    }
    choose_local_size(target, launch, invocations, geometry);
    return true;
}

bool same_geometry(const Geometry *a, const Geometry *b)
{
    return memcmp(a->local_size, b->local_size, sizeof a->local_size) == 0 &&
           memcmp(&a->shape, &b->shape, sizeof a->shape) == 0;
}
