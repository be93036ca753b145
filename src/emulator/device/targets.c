// Gives a launch's arguments and variables their memory, and their addresses in the device.
#include <string.h>

#include "emulator/device/run.h"
#include "runtime/executor.h"
#include "support/heap.h"

enum {
    TARGET_ALIGNMENT = 4096,
    WIDEST_CELL_SHIFT = 2,
};

static void apply_terms(Target *target, MemoryTerms terms)
{
    if (terms.flags & CL_MEM_READ_ONLY) {
        target->why_not_write = "which was created with CL_MEM_READ_ONLY";
    } else if (terms.mapped_for) {
        target->why_not_write = "which the host still has mapped";
    }
    if (terms.flags & CL_MEM_WRITE_ONLY) {
        target->why_not_read = "which was created with CL_MEM_WRITE_ONLY";
    } else if (terms.mapped_for & CL_MAP_WRITE) {
        target->why_not_read = "which the host still has mapped for writing";
    }
}

static Target memory_target(const Launch *launch, size_t index, const char *name)
{
    const LaunchMemory *memory = &launch->memory[index];
    Target target = {.name = name, .space = IR_GLOBAL};
    if (memory->storage) {
        target.size = memory->size;
        target.region = memory->storage;
        target.offset = memory->offset;
        apply_terms(&target, launch->terms[index]);
    }
    return target;
}

static Target argument_target(const Launch *launch, size_t index)
{
    const IrArgument *argument = &launch->kernel->kernel->arguments.items[index];
    Target target = memory_target(launch, index, argument->name);
    target.is_image = argument->kind == IR_ARGUMENT_IMAGE;
    if (argument->kind == IR_ARGUMENT_LOCAL) {
        target.space = IR_LOCAL;
        target.size = launch->memory[index].size;
        target.owns_region = true;
    }
    return target;
}

static Target variable_target(const Launch *launch, const IrVariable *variable)
{
    Target target = {
        .name = variable->name,
        .space = variable->space,
        .address = variable->offset,
        .size = variable->size,
        .lane_stride = variable->space == IR_PRIVATE ? variable->size : 0,
        .owns_region = true,
        .why_not_write = variable->space == IR_CONSTANT_SPACE ? "which is a constant" : NULL,
    };
    if (variable->offset >= FIRST_ARGUMENT_ADDRESS) {
        target.region =
            launch->memory[ir_hidden_index(launch->kernel->kernel, IR_HIDDEN_VARIABLES)].storage;
        target.offset = variable->offset - FIRST_ARGUMENT_ADDRESS;
        target.owns_region = false;
    }
    return target;
}

// The first target with the same memory; views of one buffer keep their distance.
static const Target *first_sharer(const Run *run, const Target *target)
{
    const Target *first = run->targets;
    while (first->region != target->region) {
        first++;
    }
    return first;
}

// SVM keeps the host's address, if the device's pointers can hold that.
static void place_shared_targets(Run *run)
{
    if (ir_type_bits(run->launch->kernel->module->pointer_int) < 8 * sizeof(void *)) {
        return;
    }
    for (Target *target = run->targets; target < run->targets + run->target_count; target++) {
        if (target->region && target->region->svm_address) {
            target->address = (uintptr_t)target->region->svm_address + target->offset;
            target->is_shared = true;
        }
    }
}

// Captured pointers must hold in a child, so it sees its ancestor's memory where that did.
static void place_inherited_targets(Run *run)
{
    Target *end = run->targets + run->target_count;
    for (Target *target = end - run->launch->indirect_count; target < end; target++) {
        if (target->region && target->region->name) {
            target->address = target->region->address + target->offset;
            target->name = target->region->name;
            target->is_shared = true;
        }
    }
}

static void remember_places(const Run *run)
{
    for (const Target *target = run->targets; target < run->targets + run->target_count; target++) {
        if (target->region && !target->owns_region) {
            target->region->address = target->address - target->offset;
            target->region->name = target->address ? target->name : NULL;
        }
    }
}

// The first place from `start` on, where so many bytes meet no SVM.
static uint64_t clear_of_shared_targets(const Run *run, uint64_t start, uint64_t size)
{
    for (size_t i = 0; i < run->target_count;) {
        const Target *target = &run->targets[i++];
        uint64_t end = target->address + target->size;
        if (target->is_shared && target->address < start + size && start < end) {
            start = align_up(end, TARGET_ALIGNMENT);
            i = 0;
        }
    }
    return start;
}

// Leaves gaps as wide as the device's pointers allow.
static bool place_arguments(Run *run, size_t count)
{
    bool is_narrow = run->launch->kernel->module->pointer_int == IR_I32;
    uint64_t limit = is_narrow ? (uint64_t)1 << 32 : (uint64_t)1 << 48;
    uint64_t room = limit - FIRST_ARGUMENT_ADDRESS;
    uint64_t needed = 0;
    for (const Target *target = run->targets; target < run->targets + count; target++) {
        if (target->region && first_sharer(run, target) == target) {
            needed += target->region->size + TARGET_ALIGNMENT;
        }
    }
    uint64_t gap = needed <= room ? (room - needed) / (count + 1) : 0;
    const IrKernel *kernel = run->launch->kernel->kernel;
    uint64_t end = FIRST_ARGUMENT_ADDRESS + kernel->variables_size;
    for (Target *target = run->targets; target < run->targets + count; target++) {
        const Target *first = first_sharer(run, target);
        if (!target->region || target->is_shared) {
            continue;
        }
        if (kernel->variables_size &&
            target == &run->targets[ir_hidden_index(kernel, IR_HIDDEN_VARIABLES)]) {
            target->address = FIRST_ARGUMENT_ADDRESS;
        } else if (first == target) {
            uint64_t size = target->region->size;
            uint64_t start =
                clear_of_shared_targets(run, align_up(end + gap, TARGET_ALIGNMENT), size);
            target->address = start + target->offset;
            end = start + size;
        } else {
            target->address = first->address - first->offset + target->offset;
        }
    }
    return end <= limit;
}

// How the kernel's code may use a region.
typedef struct RegionUse {
    bool has_class[ACCESS_CLASS_COUNT];
    bool is_written;
    unsigned cell_shift; // cells are as wide as its narrowest access
} RegionUse;

static RegionUse find_use(const Run *run, const Target *target)
{
    RegionUse use = {.cell_shift = WIDEST_CELL_SHIFT};
    bool has_volatile_read = false;
    for (size_t i = 0; i < run->checked->sites.count; i++) {
        const Site *site = &run->checked->sites.items[i];
        bool may_reach = site->object == UNKNOWN_OBJECT
                             ? site->space == target->space || site->space == IR_GENERIC
                             : run->targets[site->object].region == target->region;
        if (!site->size || !may_reach) {
            continue;
        }
        if (site->kind == SITE_LOAD && site->access_class == ACCESS_ATOMIC) {
            has_volatile_read = true;
        } else {
            use.has_class[site->access_class] = true;
        }
        use.is_written |= site->kind != SITE_LOAD;
        use.cell_shift = MIN(use.cell_shift, floor_log2(MIN(site->size, site->alignment)));
    }
    use.has_class[ACCESS_PLAIN] |= has_volatile_read && !use.has_class[ACCESS_ATOMIC];
    return use;
}

// Memory that is only read, or only used atomically, needs no cells. False if memory runs out.
static bool watch_for_races(const Run *run, Target *target)
{
    Region *region = target->region;
    RegionUse use = find_use(run, target);
    target->is_watched =
        use.is_written && (use.has_class[ACCESS_PLAIN] || use.has_class[ACCESS_COPY]);
    if (!target->is_watched) {
        return true;
    }
    region->cell_shift = use.cell_shift;
    for (int i = 0; i < ACCESS_CLASS_COUNT; i++) {
        if (use.has_class[i] && !region->cells[i]) {
            region->cells[i] = heap_alloc(region_cell_count(region) * sizeof(RaceCell));
            if (!region->cells[i]) {
                return false;
            }
        }
    }
    if (!use.has_class[ACCESS_ATOMIC] && !use.has_class[ACCESS_COPY] &&
        !(target->is_image && run->has_read_write_image)) {
        target->plain_cells = region->cells[ACCESS_PLAIN];
    }
    return true;
}

static FenceDomain domain_of(const Target *target)
{
    if (target->space == IR_LOCAL) {
        return DOMAIN_LOCAL;
    }
    return target->is_image ? DOMAIN_IMAGE : DOMAIN_GLOBAL;
}

static bool has_read_write_image(const IrKernel *kernel)
{
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const IrArgument *argument = &kernel->arguments.items[i];
        if (argument->kind == IR_ARGUMENT_IMAGE && argument->access == IR_ACCESS_READ_WRITE) {
            return true;
        }
    }
    return false;
}

static bool create_regions(Run *run, size_t argument_count)
{
    size_t object_count = argument_count + run->checked->variables.count;
    for (size_t i = 0; i < run->launch->indirect_count; i++) {
        run->targets[object_count + i] = memory_target(run->launch, argument_count + i, "SVM");
    }
    for (size_t i = 0; i < object_count; i++) {
        Target *target = &run->targets[i];
        const IrVariable *variable =
            i < argument_count ? NULL : run->checked->variables.items[i - argument_count];
        *target =
            variable ? variable_target(run->launch, variable) : argument_target(run->launch, i);
        if (!target->owns_region) {
            continue;
        }
        uint64_t size = target->size * (target->lane_stride ? run->lane_count : 1);
        target->region = size <= SIZE_MAX ? region_create((size_t)size) : NULL;
        if (!target->region) {
            return false;
        }
        if (variable && variable->contents) {
            region_write(target->region, 0, variable->contents, variable->size);
        }
    }
    return true;
}

cl_int create_targets(Run *run, DeviceError *error)
{
    size_t argument_count = run->launch->kernel->kernel->arguments.count;
    size_t count = argument_count + run->checked->variables.count + run->launch->indirect_count;
    run->targets = heap_alloc((count + 1) * sizeof *run->targets);
    run->target_count = run->targets ? count : 0;
    bool has_memory = run->targets && create_regions(run, argument_count);
    bool finds_races = !(run->options->ignored_kinds & 1U << FINDING_RACE);
    run->has_read_write_image = has_read_write_image(run->launch->kernel->kernel);
    for (size_t i = 0; i < count && has_memory && finds_races; i++) {
        Target *target = &run->targets[i];
        target->domain = domain_of(target);
        if (target->region && (target->space == IR_GLOBAL || target->space == IR_LOCAL)) {
            has_memory = watch_for_races(run, target);
        }
    }
    if (!has_memory) {
        return device_fail(error, CL_OUT_OF_HOST_MEMORY, "there is no memory to check it");
    }
    place_shared_targets(run);
    if (run->launch->is_child) {
        place_inherited_targets(run);
    }
    if (!place_arguments(run, argument_count)) {
        return device_fail(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                           "its buffers do not fit the device's address space");
    }
    if (!run->launch->is_child) {
        remember_places(run);
    }
    return CL_SUCCESS;
}

void write_target_addresses(const Run *run, uint8_t *argument_block)
{
    const IrKernel *kernel = run->launch->kernel->kernel;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const IrArgument *argument = &kernel->arguments.items[i];
        if (argument->kind != IR_ARGUMENT_VALUE && argument->kind != IR_ARGUMENT_SAMPLER) {
            uint64_t address = run->targets[i].address + run->launch->memory[i].pointer_offset;
            memcpy(argument_block + argument->offset, &address, IR_POINTER_SLOT_SIZE);
        }
    }
}

Target *nearest_target(const Run *run, IrSpace space, uint64_t address)
{
    Target *nearest = NULL;
    uint64_t least = address; // the distance from null
    for (Target *target = run->targets; target < run->targets + run->target_count; target++) {
        // A variable may have the address of some SVM, where the host's heap lies low.
        if (target->is_shared && (space == IR_PRIVATE || space == IR_LOCAL)) {
            continue;
        }
        if (address - target->address < target->size) {
            return target;
        }
        uint64_t distance = address < target->address ? target->address - address
                                                      : address - target->address - target->size;
        if (target->region && distance < least) {
            least = distance;
            nearest = target;
        }
    }
    return nearest;
}

void forget_races(const Launch *launch)
{
    for (size_t i = 0; i < launch->kernel->kernel->arguments.count + launch->indirect_count; i++) {
        Region *region = launch->memory[i].storage;
        if (region) {
            region_forget_races(region);
        }
    }
}

void destroy_targets(Run *run)
{
    for (size_t i = 0; i < run->target_count; i++) {
        Target *target = &run->targets[i];
        if (target->owns_region) {
            region_destroy(target->region);
        }
    }
    heap_free(run->targets);
}
