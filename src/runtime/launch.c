// A launch fetches its buffers to the device, runs, and marks what it may have written. If a GPU
// refuses it, the same steps are taken again on the CPU.
#include "runtime/launch.h"

#include <string.h>

#include "compiler/ir/program_variables.h"
#include "runtime/coherence.h"
#include "runtime/command_facts.h"
#include "runtime/device_enqueue.h"
#include "runtime/mapping.h"
#include "runtime/monitor.h"
#include "runtime/printf.h"
#include "runtime/range.h"
#include "runtime/scheduler.h"
#include "runtime/settings.h"
#include "runtime/svm.h"
#include "support/heap.h"
#include "support/log.h"

enum {
    LONG_LAUNCH_ITEMS = 1 << 16,
    PRINTF_HEADER_BYTES = 16,
};

// The argument block follows `memory`. The command's uses are in the same order.
typedef struct LaunchCommand {
    BuiltKernel *kernel;
    Launch launch;
    uint8_t *argument_block; // the launch's
    bool fell_back;
    MemoryTerms *terms;  // likewise; NULL unless the device checks kernels
    DeviceQueues queues; // as of its enqueuing, if the kernel may enqueue
    LaunchMemory memory[];
} LaunchCommand;

static bool enqueues(const BuiltKernel *kernel)
{
    return ir_hidden_argument(kernel->ir, IR_HIDDEN_ENQUEUE) != NULL;
}

static bool prints(const LaunchCommand *work)
{
    return ir_hidden_argument(work->kernel->ir, IR_HIDDEN_PRINTF) != NULL;
}

// A device's launches run one after another, so one buffer serves all of a build's.
static cl_int prepare_printing(Event *command, Executor *executor, DeviceError *error)
{
    LaunchCommand *work = command->payload;
    Build *build = work->kernel->build;
    if (!build->printf_buffer &&
        buffer_create(command->context, CL_MEM_READ_WRITE, PRINTF_BUFFER_SIZE, NULL,
                      &build->printf_buffer) != CL_SUCCESS) {
        return device_fail(error, CL_OUT_OF_HOST_MEMORY, "there is no memory for printf's buffer");
    }
    LaunchMemory *slot = &work->memory[ir_hidden_index(work->kernel->ir, IR_HIDDEN_PRINTF)];
    cl_int status = memory_make_room(build->printf_buffer, executor, slot, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    memory_mark_written(build->printf_buffer, executor);
    uint8_t zeros[PRINTF_HEADER_BYTES] = {0};
    Transfer reset = {{.memory = build->printf_buffer}, {.pointer = zeros}, {sizeof zeros, 1, 1}};
    return transfer_now(executor, &reset, error);
}

static cl_int print_output(Memory *buffer, DeviceError *error)
{
    LaunchMemory output;
    cl_int status = memory_fetch(buffer, HOST, &output, error);
    if (status == CL_SUCCESS) {
        printf_flush(output.host, output.size);
    }
    return status;
}

// A root's bytes in host memory never move, so their address can serve every device.
static uint64_t variables_address(const Build *build)
{
    uint64_t address = build->device->device.info.variables_address;
    return address ? address : (uintptr_t)memory_host_bytes(build->variables);
}

static cl_int fetch_variables(Event *command, Executor *executor, DeviceError *error)
{
    LaunchCommand *work = command->payload;
    Build *build = work->kernel->build;
    const IrKernel *kernel = work->kernel->ir;
    if (!build->variables) {
        buffer_create(command->context, CL_MEM_READ_WRITE, kernel->variables_size, NULL,
                      &build->variables);
    }
    uint8_t *bytes = build->variables ? memory_host_bytes(build->variables) : NULL;
    if (!bytes) {
        return device_fail(error, CL_OUT_OF_HOST_MEMORY,
                           "there is no memory for program-scope variables");
    }
    uint64_t address = variables_address(build);
    if (memory_is_blank(build->variables)) {
        ir_write_program_variables(build->module, bytes, address);
        memory_mark_written(build->variables, HOST);
    }
    uint32_t slot = ir_hidden_argument(kernel, IR_HIDDEN_VARIABLES)->offset;
    memcpy(work->argument_block + slot + IR_VARIABLES_ADDRESS_OFFSET, &address, sizeof address);
    return memory_fetch(build->variables, executor,
                        &work->memory[ir_hidden_index(kernel, IR_HIDDEN_VARIABLES)], error);
}

static cl_int fetch_arguments(Event *command, Executor *executor, DeviceError *error)
{
    LaunchCommand *work = command->payload;
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0; i < command->use_count && status == CL_SUCCESS; i++) {
        if (command->uses[i].memory) {
            size_t pointer_offset = work->memory[i].pointer_offset;
            status = memory_fetch(command->uses[i].memory, executor, &work->memory[i], error);
            work->memory[i].pointer_offset = pointer_offset;
        }
    }
    if (status == CL_SUCCESS && work->kernel->ir->variables_size) {
        status = fetch_variables(command, executor, error);
    }
    if (status == CL_SUCCESS && enqueues(work->kernel)) {
        Memory *buffer = work->kernel->build->enqueue_buffer;
        uint32_t index = ir_hidden_index(work->kernel->ir, IR_HIDDEN_ENQUEUE);
        status = memory_fetch(buffer, executor, &work->memory[index], error);
        memory_mark_written(buffer, executor);
    }
    if (status == CL_SUCCESS && prints(work)) {
        status = prepare_printing(command, executor, error);
    }
    return status;
}

static void mark_results(Event *command, const Executor *executor)
{
    const LaunchCommand *work = command->payload;
    for (unsigned i = 0; i < command->use_count; i++) {
        bool is_indirect = i >= work->kernel->ir->arguments.count;
        if (command->uses[i].memory &&
            (is_indirect ? command->uses[i].writes : work->launch.may_write[i])) {
            memory_mark_written(command->uses[i].memory, executor);
        }
    }
    const IrKernel *kernel = work->kernel->ir;
    if (kernel->variables_size &&
        work->launch.may_write[ir_hidden_index(kernel, IR_HIDDEN_VARIABLES)]) {
        memory_mark_written(work->kernel->build->variables, executor);
    }
}

typedef struct FallbackRun {
    Event *command;
    DeviceError *error;
    cl_int status;
} FallbackRun;

static void launch_on_fallback(Executor *cpu, void *context)
{
    FallbackRun *run = context;
    LaunchCommand *work = run->command->payload;
    if (!work->kernel->on_fallback.link) {
        log_message(LOG_WARN, "kernel '%s' runs on the CPU instead of %s: %s",
                    work->kernel->ir->name, work->kernel->build->device->device.info.name,
                    run->error->reason);
    }
    run->status = executor_launch(cpu, &work->kernel->on_fallback, &work->launch, run->error);
}

static cl_int fall_back(Event *command, Executor *cpu, DeviceError *error)
{
    LaunchCommand *work = command->payload;
    work->fell_back = true;
    // Inputs then stay current on the GPU, for the launches that it can run.
    work->launch.may_write = built_kernel_analyze_writes(work->kernel);
    uint64_t start = monotonic_nanoseconds();
    FallbackRun run = {command, error, fetch_arguments(command, cpu, error)};
    if (run.status == CL_SUCCESS && !scheduler_call(cpu, launch_on_fallback, &run)) {
        run.status = executor_fail_as_orphan(cpu, error);
    }
    if (run.status == CL_SUCCESS) {
        mark_results(command, cpu);
    }
    work->kernel->seconds_on_fallback += (double)(monotonic_nanoseconds() - start) * 1e-9;
    return run.status;
}

// It runs the GPU's own module, which fixes the width of a pointer.
static bool has_fallback(const Executor *executor)
{
    return executor->fallback && executor->fallback->device.info.target.pointer_bits ==
                                     executor->device.info.target.pointer_bits;
}

static cl_int run_launch(Event *command, DeviceError *error)
{
    LaunchCommand *work = command->payload;
    Executor *executor = command->queue->executor;
    work->launch.cpu_may_stand_in = has_fallback(executor) && settings()->fallback;
    work->launch.seconds_on_cpu = work->kernel->seconds_on_fallback;
    cl_int status = fetch_arguments(command, executor, error);
    if (status == CL_SUCCESS) {
        status = executor_launch(executor, &work->kernel->on_device, &work->launch, error);
    }
    bool was_refused = status != CL_SUCCESS && error->cpu_may_run_it && has_fallback(executor);
    if (status == CL_SUCCESS) {
        mark_results(command, executor);
    } else if (was_refused && settings()->fallback) {
        status = fall_back(command, executor->fallback, error);
        was_refused = false;
    }
    if (status != CL_SUCCESS) {
        return device_fail(error, status, "kernel '%s' failed%s: %s", work->kernel->ir->name,
                           was_refused ? " (ANYCL_FALLBACK=off)" : "", error->reason);
    }
    return prints(work) ? print_output(work->kernel->build->printf_buffer, error) : CL_SUCCESS;
}

static cl_int run_in_parts(Event *command, DeviceError *error)
{
    LaunchCommand *work = command->payload;
    const IrArgument *slot = ir_hidden_argument(work->kernel->ir, IR_HIDDEN_RANGE_REST);
    const Launch whole = work->launch;
    cl_int status = CL_SUCCESS;
    for (unsigned number = 0; number < RANGE_PART_LIMIT && status == CL_SUCCESS; number++) {
        IrRangeRest rest;
        if (!range_find_part(&whole, number, &work->launch, &rest)) {
            continue;
        }
        if (slot) {
            memcpy(work->argument_block + slot->offset, &rest, sizeof rest);
        }
        error->cpu_may_run_it = false;
        status = run_launch(command, error);
    }
    work->launch = whole;
    return status;
}

static cl_int run_whole_range(Event *command, DeviceError *error)
{
    const LaunchCommand *work = command->payload;
    return range_is_uniform(&work->launch) ? run_launch(command, error)
                                           : run_in_parts(command, error);
}

static void discard_launch(Event *command)
{
    const LaunchCommand *work = command->payload;
    build_release(work->kernel->build);
}

static void describe_launch(Event *command, CommandFacts *facts)
{
    LaunchCommand *work = command->payload;
    work->launch.kernel = &work->kernel->on_device.kernel;
    facts->launch = &work->launch;
    facts->fell_back = work->fell_back;
}

static bool passes_an_object_twice(const MemoryUse *uses, size_t argument_count)
{
    for (size_t i = 1; i < argument_count; i++) {
        for (size_t j = 0; uses[i].memory && j < i; j++) {
            if (uses[j].memory && uses[j].memory->root == uses[i].memory->root) {
                return true;
            }
        }
    }
    return false;
}

// The analysis takes about as long as compiling the kernel, so it is made only where it pays.
static const bool *written_arguments(const Event *command, BuiltKernel *built)
{
    const bool *known = atomic_load_explicit(&built->does_write, memory_order_acquire);
    if (known) {
        return known;
    }
    bool matters = command->context->moves_memory ||
                   passes_an_object_twice(command->uses, built->ir->arguments.count);
    return matters ? built_kernel_analyze_writes(built) : built->may_write;
}

static bool is_long(const Launch *range)
{
    uint64_t items = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        items *= MIN(range->global_size[axis], LONG_LAUNCH_ITEMS);
    }
    return items >= LONG_LAUNCH_ITEMS;
}

static void write_terms(LaunchCommand *work, const MemoryUse *uses, size_t count)
{
    for (size_t i = 0; work->terms && i < count; i++) {
        const Memory *memory = uses[i].memory;
        work->terms[i] =
            memory ? (MemoryTerms){memory->flags, mapping_open_flags(memory)} : (MemoryTerms){0};
    }
}

static void set_local_size(LaunchCommand *work, unsigned index, size_t size)
{
    const IrArgument *sizes = ir_hidden_argument(work->kernel->ir, IR_HIDDEN_LOCAL_SIZES);
    uint32_t word = (uint32_t)size;
    work->memory[index].size = size;
    if (sizes) {
        memcpy(work->argument_block + sizes->offset + index * sizeof word, &word, sizeof word);
    }
}

// The kernel may go either way from the pointer, so it uses all of the allocation. If that has been
// freed, it gets a null pointer.
static void use_svm(Event *command, size_t index, const void *pointer)
{
    LaunchCommand *work = command->payload;
    Area area = svm_find_area(command->context, pointer);
    work->memory[index] = (LaunchMemory){.pointer_offset = area.offset};
    if (area.memory && !svm_suits(area.memory, command->queue->executor)) {
        svm_release_area(&area);
        area.memory = NULL;
    }
    command->uses[index] = (MemoryUse){.memory = area.memory, .writes = true};
}

static void use_memory(Event *command, const Kernel *kernel, const PointerList *indirect)
{
    LaunchCommand *work = command->payload;
    for (unsigned i = 0; i < kernel->argument_count; i++) {
        const KernelArgument *argument = &kernel->arguments[i];
        set_local_size(work, i, argument->local_size);
        if (argument->memory) {
            command_use(command, i, argument->memory, true);
            command->uses_pipe |= memory_is_pipe(argument->memory);
        } else if (argument->svm_pointer) {
            use_svm(command, i, argument->svm_pointer);
            if (argument->may_stray && !command->uses[i].memory) {
                work->memory[i].pointer_offset = (uintptr_t)argument->svm_pointer;
                work->launch.has_stray_pointer = true;
            }
        }
    }
    for (size_t i = 0; i < work->launch.indirect_count; i++) {
        use_svm(command, work->kernel->ir->arguments.count + i, indirect->items[i]);
    }
    work->launch.may_write = written_arguments(command, work->kernel);
    for (unsigned i = 0; i < kernel->argument_count; i++) {
        command->uses[i].writes = work->launch.may_write[i];
    }
}

// Its arguments are all zero. NULL if memory runs out.
static Event *create_launch(const Submission *submission, const CommandOps *ops, BuiltKernel *built,
                            const Launch *range, size_t indirect_count)
{
    size_t use_count = built->ir->arguments.count + indirect_count;
    size_t block_at =
        align_up(sizeof(LaunchCommand) + use_count * sizeof(LaunchMemory), sizeof(cl_ulong));
    size_t terms_at = align_up(block_at + built->ir->argument_block_size, sizeof(cl_ulong));
    size_t term_count = executor_checks_kernels(submission->queue->executor) ? use_count : 0;
    CommandShape shape = {submission->type, ops, (unsigned)use_count,
                          terms_at + term_count * sizeof(MemoryTerms)};
    Event *command = command_create(submission->queue, &shape, submission->after.count);
    if (!command) {
        return NULL;
    }
    LaunchCommand *work = memset(command->payload, 0, shape.payload_size);
    work->kernel = built;
    object_retain(built->build);
    work->argument_block = (uint8_t *)work + block_at;
    work->terms = term_count > 0 ? (MemoryTerms *)((char *)work + terms_at) : NULL;
    work->launch = *range;
    work->launch.argument_block = work->argument_block;
    work->launch.memory = work->memory;
    work->launch.terms = work->terms;
    work->launch.indirect_count = indirect_count;
    return command;
}

static const CommandOps plain_launch = {run_whole_range, discard_launch, describe_launch};

// A child reaches the memory of the host's launch through the pointers that it has captured.
static void inherit_memory(Event *child, const Event *ancestor)
{
    LaunchCommand *work = child->payload;
    const LaunchCommand *above = ancestor->payload;
    unsigned first = child->use_count - ancestor->use_count;
    work->launch.is_child = true;
    work->launch.may_reach_large_memory =
        above->launch.may_reach_large_memory || above->launch.has_stray_pointer;
    for (unsigned i = 0; i < ancestor->use_count; i++) {
        const MemoryUse *use = &ancestor->uses[i];
        if (use->memory) {
            command_use(child, first + i, use->memory, use->writes);
            work->launch.may_reach_large_memory |= use->memory->size > VARIANT_NARROW_OBJECT_SIZE;
        }
        if (work->terms) {
            work->terms[first + i] = above->terms[i];
        }
    }
}

// A child is a command too, but runs here and now, within its ancestor's.
static cl_int run_member_of_family(Event *ancestor, const ChildLaunch *child, DeviceError *error)
{
    if (!child) {
        return run_whole_range(ancestor, error);
    }
    const IrKernel *ir = child->kernel->ir;
    Submission submission = {.queue = ancestor->queue, .type = ancestor->type};
    Event *command = create_launch(&submission, &plain_launch, child->kernel, &child->range,
                                   ancestor->use_count);
    if (!command) {
        return device_fail(error, CL_OUT_OF_HOST_MEMORY, "there is no memory for kernel '%s'",
                           ir->name);
    }
    LaunchCommand *work = command->payload;
    const IrArgument *captures = &ir->arguments.items[0];
    memcpy(work->argument_block + captures->offset, child->captures, captures->size);
    for (unsigned i = 1; i < ir_visible_argument_count(ir); i++) {
        set_local_size(work, i, child->local_sizes[i - 1]);
    }
    work->launch.may_write = child->kernel->may_write;
    inherit_memory(command, ancestor);
    cl_int status = run_whole_range(command, error);
    command_discard_work(command);
    event_release(command);
    return status;
}

static cl_int run_with_children(Event *command, DeviceError *error)
{
    const LaunchCommand *work = command->payload;
    Family family = {command, work->kernel->build, work->queues, run_member_of_family};
    return family_run(&family, error);
}

static cl_int submit_with_memory(const Submission *submission, const Kernel *kernel,
                                 const Launch *range, const PointerList *indirect)
{
    static const CommandOps with_children = {run_with_children, discard_launch, describe_launch};
    const Queue *queue = submission->queue;
    BuiltKernel *built = kernel_built_for(kernel, queue->executor);
    Event *command = create_launch(submission, enqueues(built) ? &with_children : &plain_launch,
                                   built, range, indirect->count);
    if (!command) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    LaunchCommand *work = command->payload;
    memcpy(work->argument_block, kernel->block, built->ir->argument_block_size);
    if (enqueues(built)) {
        work->queues = queues_on_device(queue->context, queue->executor);
    }
    work->launch.may_reach_large_memory = queue->context->large_svm_count > 0;
    command->indirect_kinds = kernel->indirect_kinds;
    use_memory(command, kernel, indirect);
    write_terms(work, command->uses, command->use_count);
    command->is_long = is_long(range) || enqueues(built);
    return queue_submit(submission, command);
}

// Programs often do not declare where their pointers lead, since most GPUs keep every allocation
// resident. The emulator is there to report that.
static bool reaches_every_allocation(const Kernel *kernel, const Queue *queue)
{
    const Executor *executor = queue->executor;
    if (!executor_has_storage(executor) || executor_checks_kernels(executor) ||
        !svm_has_allocations(queue->context)) {
        return false;
    }
    BuiltKernel *built = kernel_built_for(kernel, executor);
    built_kernel_analyze_writes(built);
    return built->follows_pointers;
}

// Where everything stays in host memory, a launch need not know which allocations there are.
static bool list_indirect_pointers(const Kernel *kernel, const Queue *queue, PointerList *list)
{
    if (reaches_every_allocation(kernel, queue)) {
        return svm_list_allocations(queue->context, ~0U, list);
    }
    const PointerList *svm = &kernel->indirect_svm;
    const PointerList *usm = &kernel->indirect_usm;
    bool may_move = executor_has_storage(queue->executor) || queue->context->moves_memory;
    return pointer_list_append(list, svm->items, svm->count) &&
           pointer_list_append(list, usm->items, usm->count) &&
           (!may_move || !kernel->indirect_kinds ||
            svm_list_allocations(queue->context, kernel->indirect_kinds, list));
}

cl_int launch_submit(const Submission *submission, const Kernel *kernel, const Launch *range)
{
    PointerList indirect = {0};
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    if (!submission->queue->executor->device.info.svm_capabilities ||
        list_indirect_pointers(kernel, submission->queue, &indirect)) {
        status = submit_with_memory(submission, kernel, range, &indirect);
    }
    heap_free(indirect.items);
    return status;
}
