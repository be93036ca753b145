// A kernel that cannot tell how its items are grouped gets groups of the device's choosing,
// whatever the program asked for, and they need not divide the range.
#include "devices/gpu/geometry.h"

#include <string.h>

enum {
    ROW_INVOCATIONS = 32,         // enough to fetch whole cache lines; the rest go to further rows
    LARGEST_UNGUARDED_SIZE = 400, // instructions
    FEWEST_UNGUARDED_ITEMS = 1 << 14,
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
    // The group is then the same for every length of a one-dimensional range.
    sizes[0] = shape->is_ragged && launch->dimensions == 1 ? row : fit(counts[0], row);
    for (unsigned d = 0; d < 3; d++) {
        geometry->local_size[d] = sizes[d] * shape->merge[d];
    }
}

// Groups that tile the range need no test of its end, but other ranges then need a second shader.
// That pays where the shader is short, and so quick to compile, and the launch may be long.
static bool is_better_unguarded(const Survey *survey, const Launch *launch,
                                const Geometry *geometry)
{
    double items = 1;
    for (unsigned d = 0; d < 3; d++) {
        if (launch->global_size[d] % geometry->local_size[d] != 0) {
            return false;
        }
        items *= (double)launch->global_size[d];
    }
    return survey->size <= LARGEST_UNGUARDED_SIZE &&
           (survey->has_loop || items >= FEWEST_UNGUARDED_ITEMS);
}

static size_t local_memory_size(const Launch *launch)
{
    const IrKernel *kernel = launch->kernel->kernel;
    size_t size = kernel->local_size;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        size += kernel->arguments.items[i].kind == IR_ARGUMENT_LOCAL ? launch->memory[i].size : 0;
    }
    return size;
}

static uint32_t count_fused_groups(const ShaderTarget *target, const Launch *launch, Tactic tactic)
{
    const size_t *size = launch->local_size;
    size_t invocations = size[0] * size[1] / (tactic.merge[0] * tactic.merge[1]);
    size_t limit = MIN(tactic.invocations, target->max_invocations) / invocations;
    limit = MIN(limit, target->shared_size / MAX(2 * local_memory_size(launch), 1));
    limit = MIN(limit, target->max_group_size[2]);
    if (limit == 0 || size[2] > 1) {
        return 1;
    }
    return (uint32_t)largest_divisor(launch->global_size[0] / size[0], limit);
}

bool plan_geometry(const Survey *survey, const ShaderTarget *target, const Launch *launch,
                   Tactic tactic, Geometry *geometry)
{
    *geometry = (Geometry){.shape = {.merge = {tactic.merge[0], tactic.merge[1], 1},
                                     .unroll = tactic.unroll,
                                     .fused = 1,
                                     .is_draft = tactic.is_draft,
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
        if (tactic.fuses_groups && survey->groups_run_alike) {
            geometry->shape.fused = count_fused_groups(target, launch, tactic);
        }
        return true;
    }
    // A kernel that sees its groups must not see one above the size that the device reports.
    size_t invocations = tactic.invocations;
    if (survey->sees_groups) {
        invocations = MAX(invocations / (tactic.merge[0] * tactic.merge[1]), 1);
    }
    choose_local_size(target, launch, invocations, geometry);
    geometry->shape.is_ragged &= !is_better_unguarded(survey, launch, geometry);
    return true;
}

bool same_geometry(const Geometry *a, const Geometry *b)
{
    return memcmp(a->local_size, b->local_size, sizeof a->local_size) == 0 &&
           memcmp(&a->shape, &b->shape, sizeof a->shape) == 0;
}
