#include "emulator/device/run.h"

#include <string.h>

#include "runtime/executor.h"
#include "runtime/range.h"
#include "support/heap.h"

enum {
    SCRATCH_ALIGNMENT = 128,
};

static void begin_group(Run *run)
{
    handover_begin_group(&run->handover, run->lane_count);
    race_begin_group(run);
    for (size_t i = 0; i < run->target_count; i++) {
        const Target *target = &run->targets[i];
        if (target->space == IR_LOCAL || target->space == IR_PRIVATE) {
            memset(target->region->marks, MARK_UNWRITTEN, target->region->size * sizeof(uint16_t));
        }
    }
}

static void run_groups(Run *run)
{
    const InterpreterProgram *program = run->checked->program;
    const uint64_t *count = run->context.group_count;
    uint64_t *at = run->group;
    if (range_is_first_part(run->launch)) {
        run->clock.now = 0;
    } else {
        run->handover.released =
            1U << DOMAIN_GLOBAL | 1U << DOMAIN_IMAGE; // an earlier part may have
    }
    race_begin_launch(run);
    interpreter_begin(program, &run->context);
    interpreter_set_host(&run->context, handle_call, run);
    for (at[2] = 0; at[2] < count[2]; at[2]++) {
        for (at[1] = 0; at[1] < count[1]; at[1]++) {
            for (at[0] = 0; at[0] < count[0]; at[0]++) {
                begin_group(run);
                interpreter_run(program, &run->context, at[0], at[1], at[2], 1);
                finish_copies(run);
            }
        }
    }
}

static void describe_range(Run *run)
{
    GroupContext *context = &run->context;
    context->dimensions = run->launch->dimensions;
    run->lane_count = 1;
    for (unsigned d = 0; d < 3; d++) {
        context->global_offset[d] = run->launch->global_offset[d];
        context->global_size[d] = run->launch->global_size[d];
        context->local_size[d] = run->checked->local_size[d];
        context->group_count[d] = context->global_size[d] / context->local_size[d];
        run->lane_count *= run->checked->local_size[d];
    }
}

cl_int run_launch(Run *run, DeviceError *error)
{
    describe_range(run);
    size_t site_count = run->checked->sites.count;
    size_t block_size = run->launch->kernel->kernel->argument_block_size;
    uint8_t *arguments = heap_alloc(block_size + 1);
    run->context.arguments = arguments;
    run->context.scratch = heap_alloc_aligned(
        (size_t)interpreter_scratch_size(run->checked->program), SCRATCH_ALIGNMENT);
    run->read_unset = heap_alloc(site_count * sizeof(const Target *));
    run->findings = heap_alloc(site_count * sizeof *run->findings);
    run->counts = run->options->counts_work ? heap_alloc(site_count * sizeof *run->counts) : NULL;
    if (!arguments || !run->context.scratch || !run->read_unset || !run->findings ||
        (run->options->counts_work && !run->counts)) {
        return device_fail(error, CL_OUT_OF_HOST_MEMORY, "there is no memory to check it");
    }
    cl_int status = create_targets(run, error);
    if (status == CL_SUCCESS) {
        memcpy(arguments, run->launch->argument_block, block_size);
        write_target_addresses(run, arguments);
        run_groups(run);
    }
    if (run->lacked_memory) {
        return device_fail(error, CL_OUT_OF_HOST_MEMORY, "there is no memory to check it");
    }
    return status;
}

void run_release(Run *run)
{
    for (size_t site = 0; run->findings && site < run->checked->sites.count; site++) {
        for (unsigned kind = 0; kind < FINDING_KIND_COUNT; kind++) {
            json_decref(run->findings[site][kind].first);
        }
    }
    destroy_targets(run);
    heap_free((void *)run->context.arguments);
    heap_free(run->context.scratch);
    heap_free((void *)run->read_unset);
    heap_free(run->findings);
    heap_free(run->counts);
    heap_free(run->copies.items);
}
