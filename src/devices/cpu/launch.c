// Groups are numbered row by row. Each thread owns an equal share of them, the same in every launch
// so that its data stays in its cache, and claims it in chunks that it sizes by the clock. A thread
// that runs out takes chunks from the others' shares. Chunks shrink towards a share's end, so that
// the threads finish together.
//
// A short launch starts on the interpreter unless it has native code. If better code arrives
// meanwhile, each thread takes it up at its next chunk. None waits for another to do so, since that
// one's group may be waiting for a group of the first.
#include "devices/cpu/launch.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "devices/cpu/group_size.h"
#include "devices/cpu/kernel.h"
#include "devices/cpu/machine.h"
#include "devices/cpu/pool.h"
#include "runtime/settings.h"
#include "support/heap.h"
#include "support/stack.h"

enum {
    THREAD_NANOSECONDS = 4000, // the least work that pays for another thread
    CHUNK_NANOSECONDS = 50000,
    CHUNKS_A_SHARE = 4, // at least
    CHUNKS_A_LONG_SHARE = 16,
    VECTOR_ITEMS = 64, // fewer leave lanes idle
    RUN_ITEMS = 1024,
    GUESSED_ITEM_NANOSECONDS = 2,
    LAUNCHES_BETWEEN_TIMINGS = 32,
    MEMORY_ALIGNMENT = 128,
    BASIC_STACK_SIZE = 16 << 10, // for the interpreter, or the functions that native code calls
};

typedef struct ThreadState {
    _Alignas(FALSE_SHARING_SIZE) _Atomic(uint64_t) next_group;
    uint64_t end_group;
    // Its argument block, local arguments and scratch memory, kept from launch to launch.
    _Alignas(FALSE_SHARING_SIZE) uint8_t *memory;
    size_t memory_size;
} ThreadState;

struct Launcher {
    ThreadPool *pool;
    unsigned thread_count;
    ThreadState threads[];
};

typedef struct Job {
    Launcher *launcher;
    const Launch *launch;
    const CpuKernel *kernel;
    KernelCode *code;
    GroupContext range; // without any thread's pointers
    uint64_t group_count;
    uint64_t row_length; // in group numbers; those past the row's end stand for no group
    uint64_t group_items;
    const InterpreterProgram *program;
    _Atomic(const NativeEntry *) native; // the best so far; NULL for the interpreter
    size_t scratch_offset;               // in a thread's memory

    unsigned share_count;
    uint64_t grain; // in groups, as are the chunks
    uint64_t first_chunk;
    uint64_t smallest_chunk;
    uint64_t largest_chunk;
} Job;

// One thread's part in a job.
typedef struct Runner {
    const NativeEntry *native; // NULL for the interpreter
    GroupContext context;
} Runner;

Launcher *launcher_create(unsigned thread_count)
{
    size_t size = sizeof(Launcher) + thread_count * sizeof(ThreadState);
    Launcher *launcher = heap_alloc_aligned(size, _Alignof(Launcher));
    ThreadPool *pool = launcher ? pool_create(thread_count) : NULL;
    if (!pool) {
        heap_free(launcher);
        return NULL;
    }
    memset(launcher, 0, size);
    launcher->pool = pool;
    launcher->thread_count = thread_count;
    return launcher;
}

void launcher_destroy(Launcher *launcher)
{
    pool_destroy(launcher->pool);
    for (unsigned i = 0; i < launcher->thread_count; i++) {
        heap_free(launcher->threads[i].memory);
    }
    heap_free(launcher);
}

static cl_int out_of_memory(DeviceError *error)
{
    snprintf(error->reason, sizeof error->reason, "out of memory");
    return CL_OUT_OF_HOST_MEMORY;
}

static bool reserve_memory(const Job *job, ThreadState *thread, const NativeEntry *native)
{
    uint64_t need = job->scratch_offset;
    need += native ? native->scratch_size + native->scratch_per_item * job->group_items
                   : interpreter_scratch_size(job->program);
    if (thread->memory && thread->memory_size >= need) {
        return true;
    }
    size_t size = (size_t)need;
    uint8_t *memory = size == need ? heap_alloc_aligned(size, MEMORY_ALIGNMENT) : NULL;
    if (!memory) {
        return false;
    }
    heap_free(thread->memory);
    thread->memory = memory;
    thread->memory_size = size;
    return true;
}

// Returns the size of the argument block and the local arguments. Writes the block if given memory.
static size_t place_arguments(const Launch *launch, uint8_t *memory)
{
    const IrKernel *kernel = launch->kernel->kernel;
    size_t end = align_up(kernel->argument_block_size, MEMORY_ALIGNMENT) + GROUP_LOCAL_MARGIN;
    if (memory && kernel->argument_block_size > 0) {
        memcpy(memory, launch->argument_block, kernel->argument_block_size);
    }
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const IrArgument *argument = &kernel->arguments.items[i];
        bool is_local = argument->kind == IR_ARGUMENT_LOCAL;
        if (memory && argument->kind != IR_ARGUMENT_VALUE &&
            argument->kind != IR_ARGUMENT_SAMPLER) {
            uint64_t address = (uintptr_t)(is_local ? memory + end : launch->memory[i].host);
            address += launch->memory[i].pointer_offset;
            memcpy(memory + argument->offset, &address, sizeof address);
        }
        end += is_local ? align_up(launch->memory[i].size, MEMORY_ALIGNMENT) : 0;
    }
    return end + GROUP_LOCAL_MARGIN;
}

static size_t stack_need(const NativeEntry *native)
{
    return BASIC_STACK_SIZE + (native ? native->stack_size : 0);
}

static cl_int choose_engine(Job *job, DeviceError *error)
{
    const NativeEntry *native = kernel_code_native(job->code);
    atomic_init(&job->native, native);
    if (!native && settings()->jit == JIT_ONLY) {
        snprintf(error->reason, sizeof error->reason,
                 "it has no native code, and ANYCL_JIT is 'only'");
        return CL_OUT_OF_RESOURCES;
    }
    if (!native) {
        cl_int status = kernel_code_program(job->code, &job->range, &job->program, error);
        if (status != CL_SUCCESS) {
            return status;
        }
    }
    return reserve_memory(job, job->launcher->threads, native) ? CL_SUCCESS : out_of_memory(error);
}

// Only the kernel's own code runs in the mode that its build options ask for.
static uint64_t enter_float_mode(const Job *job)
{
    return job->kernel->flushes_denormals ? machine_flush_denormals() : 0;
}

static void leave_float_mode(const Job *job, uint64_t previous)
{
    if (job->kernel->flushes_denormals) {
        machine_restore_float_mode(previous);
    }
}

// If memory runs out, it gives false and the runner stays as it was.
static bool begin(const Job *job, unsigned thread, const NativeEntry *native, Runner *runner)
{
    if (!reserve_memory(job, &job->launcher->threads[thread], native)) {
        return false;
    }
    uint8_t *memory = job->launcher->threads[thread].memory;
    place_arguments(job->launch, memory);
    *runner = (Runner){native, job->range};
    runner->context.arguments = memory;
    runner->context.scratch = memory + job->scratch_offset;
    if (!native) {
        uint64_t mode = enter_float_mode(job);
        interpreter_begin(job->program, &runner->context);
        leave_float_mode(job, mode);
    }
    return true;
}

static void run_groups(const Job *job, const Runner *runner, uint64_t first, uint64_t count)
{
    const GroupContext *context = &runner->context;
    const uint64_t *counts = context->group_count;
    uint64_t x = first % job->row_length;
    uint64_t y = first / job->row_length % counts[1];
    uint64_t z = first / job->row_length / counts[1];
    uint64_t mode = enter_float_mode(job);
    while (count > 0) {
        if (x < counts[0]) {
            uint64_t in_row = MIN(count, counts[0] - x);
            if (runner->native) {
                runner->native->function(context, x, y, z, in_row);
            } else {
                interpreter_run(job->program, context, x, y, z, in_row);
            }
        }
        count -= MIN(count, job->row_length - x);
        x = 0;
        if (++y == counts[1]) {
            y = 0;
            z++;
        }
    }
    leave_float_mode(job, mode);
}

static void note_cost(const Job *job, uint64_t groups, uint64_t nanoseconds)
{
    job->code->item_nanoseconds = (double)(nanoseconds + 1) / (double)(groups * job->group_items);
}

static uint64_t chunk_for(const Job *job, double group_nanoseconds)
{
    double wanted = MIN(CHUNK_NANOSECONDS / group_nanoseconds, (double)job->largest_chunk);
    return align_up((uint64_t)wanted + (wanted < 1), job->grain);
}

// Returns how many groups it got, from `*first` on.
static uint64_t claim(const Job *job, ThreadState *share, uint64_t count, uint64_t *first)
{
    uint64_t next = atomic_load_explicit(&share->next_group, memory_order_relaxed);
    if (next >= share->end_group) {
        return 0;
    }
    uint64_t part_of_rest = MAX((share->end_group - next) / CHUNKS_A_SHARE, job->smallest_chunk);
    count = MIN(count, align_up(part_of_rest, job->grain));
    *first = atomic_fetch_add_explicit(&share->next_group, count, memory_order_relaxed);
    return *first < share->end_group ? MIN(count, share->end_group - *first) : 0;
}

// Only the first thread reports, and takes turns in a trial.
static void report_chunk(Job *job, uint64_t groups, uint64_t nanoseconds)
{
    double on_all_threads = (double)nanoseconds * job->share_count;
    if (job->code->native_state == NATIVE_CODE_READY) {
        contest_report(&job->code->contest, on_all_threads, (double)nanoseconds / (double)groups);
    } else {
        kernel_code_spend(job->code, on_all_threads);
    }
    const NativeEntry *best = kernel_code_native(job->code);
    if (best != job->native) {
        job->native = best;
    }
}

// A thread that lacks the memory or the stack for other code goes on with what it has.
static void update_engine(const Job *job, unsigned thread, Runner *runner)
{
    Contest *contest = &job->code->contest;
    bool takes_turns = thread == 0 && contest->state == CONTEST_IN_TRIAL;
    const NativeEntry *wanted = takes_turns ? contest_turn(contest) : job->native;
    bool has_it = wanted == runner->native ||
                  (stack_has_room(stack_need(wanted)) && begin(job, thread, wanted, runner));
    if (takes_turns && !has_it) {
        contest_break_off(contest);
    }
}

static void work(void *argument, unsigned thread)
{
    Job *job = argument;
    ThreadState *threads = job->launcher->threads;
    Runner runner;
    if (!begin(job, thread, job->native, &runner)) {
        return;
    }
    uint64_t chunk = job->first_chunk;
    uint64_t groups_done = 0;
    uint64_t start = machine_nanoseconds();
    uint64_t now = start;
    unsigned shares_done = 0;
    while (shares_done < job->share_count) {
        uint64_t first = 0;
        ThreadState *share = &threads[(thread + shares_done) % job->share_count];
        uint64_t count = claim(job, share, chunk, &first);
        if (count == 0) {
            shares_done++;
            continue;
        }
        update_engine(job, thread, &runner);
        run_groups(job, &runner, first, count);
        groups_done += count;
        uint64_t elapsed = machine_nanoseconds() - now;
        now += elapsed;
        chunk = MIN(2 * chunk, chunk_for(job, (double)(elapsed + 1) / (double)count));
        if (thread == 0) {
            report_chunk(job, count, elapsed);
        }
    }
    if (thread == 0 && groups_done > 0) {
        note_cost(job, groups_done, now - start);
    }
}

// The groups that chunks are multiples of. Engines join neighbouring groups in a row if the kernel
// cannot tell, and cheap ones are fastest in long runs, so those are kept whole.
static uint64_t grain_for(const Job *job, uint64_t share)
{
    uint64_t least = MIN(share, divide_up(VECTOR_ITEMS, job->group_items));
    if (job->kernel->sees_groups) {
        return least;
    }
    uint64_t row = job->range.group_count[0];
    uint64_t run = divide_up(RUN_ITEMS, job->range.local_size[0]);
    uint64_t tile = MIN(divide_up(VECTOR_ITEMS, job->range.local_size[0]), row);
    least = MAX(least, MIN(share, tile));
    uint64_t most = MAX(MIN(share / CHUNKS_A_SHARE, 2 * job->smallest_chunk), least);
    if (row < 2 * run && row <= most) {
        return row;
    }
    return MAX(least, (uint64_t)1 << floor_log2(MIN(run, most)));
}

// Pads the rows to whole grains, so that no chunk begins in the middle of a tile. Returns the new
// number of `group`.
static uint64_t pad_rows(Job *job, uint64_t group)
{
    uint64_t row = job->row_length;
    if (job->kernel->sees_groups || job->grain >= row) {
        return group;
    }
    job->row_length = align_up(row, job->grain);
    job->group_count = job->group_count / row * job->row_length;
    return group / row * job->row_length + group % row;
}

static void deal_shares(Job *job, uint64_t first_group, unsigned thread_count)
{
    uint64_t groups = job->group_count - first_group;
    job->share_count = (unsigned)MIN(thread_count, groups);
    uint64_t share = groups / job->share_count;
    double group_cost = job->code->item_nanoseconds * (double)job->group_items;
    job->smallest_chunk = divide_up(share, CHUNKS_A_SHARE);
    if (group_cost * (double)job->smallest_chunk > THREAD_NANOSECONDS) {
        job->smallest_chunk = 1 + (uint64_t)(THREAD_NANOSECONDS / group_cost);
    }
    job->largest_chunk = MAX(divide_up(share, CHUNKS_A_LONG_SHARE), job->smallest_chunk);
    job->grain = grain_for(job, share);
    job->first_chunk = group_cost > 0 ? chunk_for(job, group_cost) : job->grain;

    first_group = pad_rows(job, first_group);
    uint64_t grains = divide_up(job->group_count - first_group, job->grain);
    uint64_t grains_each = grains / job->share_count;
    uint64_t grains_over = grains % job->share_count;
    for (unsigned i = 0; i < job->share_count; i++) {
        ThreadState *thread = &job->launcher->threads[i];
        atomic_store_explicit(&thread->next_group, first_group, memory_order_relaxed);
        first_group += (grains_each + (i < grains_over)) * job->grain;
        thread->end_group = MIN(first_group, job->group_count);
    }
}

static void run_pool(void *argument)
{
    Job *job = argument;
    pool_run(job->launcher->pool, job->share_count, work, job);
}

static cl_int run_in_chunks(Job *job, uint64_t first_group, unsigned thread_count,
                            DeviceError *error)
{
    deal_shares(job, first_group, thread_count);
    return stack_call(stack_need(job->native), run_pool, job) ? CL_SUCCESS : out_of_memory(error);
}

// A power of two, or all, so that the shares seldom change between launches.
static unsigned threads_for(const Job *job, double nanoseconds)
{
    double wanted = nanoseconds / THREAD_NANOSECONDS;
    if (wanted >= job->launcher->thread_count) {
        return job->launcher->thread_count;
    }
    return wanted < 2 ? 1 : 1U << floor_log2((uint64_t)wanted);
}

static double expected_nanoseconds(const Job *job, double item_nanoseconds)
{
    return item_nanoseconds * (double)job->group_count * (double)job->group_items;
}

// A loop may run far longer than last time, so its launch is timed early enough to call for help.
static cl_int run_small(Job *job, DeviceError *error)
{
    bool has_loop = job->kernel->has_loop;
    KernelCode *code = job->code;
    Runner runner;
    if (!begin(job, 0, job->native, &runner)) {
        return out_of_memory(error);
    }
    uint64_t done = 0;
    if (has_loop || code->untimed_launches++ % LAUNCHES_BETWEEN_TIMINGS == 0) {
        done = job->group_count;
        if (has_loop) {
            uint64_t part = done / job->launcher->thread_count / 2;
            done = MIN(done, align_up(MAX(part, 1), divide_up(VECTOR_ITEMS, job->group_items)));
        }
        uint64_t start = machine_nanoseconds();
        run_groups(job, &runner, 0, done);
        note_cost(job, done, machine_nanoseconds() - start);
    }
    double expected = expected_nanoseconds(job, code->item_nanoseconds);
    if (done < job->group_count && expected > CHUNK_NANOSECONDS) {
        return run_in_chunks(job, done, threads_for(job, expected), error);
    }
    run_groups(job, &runner, done, job->group_count - done);
    if (code->native_state != NATIVE_CODE_READY) {
        kernel_code_spend(code, expected);
    }
    return CL_SUCCESS;
}

static const size_t *group_size_of(const Launcher *launcher, CpuKernel *kernel,
                                   const Launch *launch)
{
    if (launch->local_size[0] != 0) {
        return launch->local_size;
    }
    if (memcmp(kernel->chosen_for, launch->global_size, sizeof kernel->chosen_for) != 0) {
        memcpy(kernel->chosen_for, launch->global_size, sizeof kernel->chosen_for);
        choose_group_size(launch->global_size, kernel->sees_groups, launcher->thread_count,
                          kernel->chosen_size);
    }
    return kernel->chosen_size;
}

static void describe_range(Job *job, const size_t *local_size)
{
    const Launch *launch = job->launch;
    job->range.dimensions = launch->dimensions;
    job->group_count = 1;
    job->group_items = 1;
    for (unsigned d = 0; d < 3; d++) {
        job->range.global_offset[d] = launch->global_offset[d];
        job->range.global_size[d] = launch->global_size[d];
        job->range.local_size[d] = local_size[d];
        job->range.group_count[d] = launch->global_size[d] / local_size[d];
        job->group_count *= job->range.group_count[d];
        job->group_items *= local_size[d];
    }
    job->row_length = job->range.group_count[0];
}

cl_int launcher_run(Launcher *launcher, const Launch *launch, DeviceError *error)
{
    CpuKernel *kernel = cpu_kernel_of(launch->kernel);
    if (!kernel) {
        return out_of_memory(error);
    }
    const size_t *local_size = group_size_of(launcher, kernel, launch);
    Job job = {
        .launcher = launcher,
        .launch = launch,
        .kernel = kernel,
        .code = cpu_kernel_code(kernel, launch, local_size),
        .scratch_offset = place_arguments(launch, NULL),
    };
    if (!job.code) {
        return out_of_memory(error);
    }
    describe_range(&job, local_size);
    kernel_code_anticipate(job.code, &job.range, launch);
    cl_int status = choose_engine(&job, error);
    if (status != CL_SUCCESS) {
        return status;
    }

    double item_cost = job.code->item_nanoseconds;
    if (item_cost == 0 && kernel->has_loop) {
        return run_in_chunks(&job, 0, launcher->thread_count, error);
    }
    double expected =
        expected_nanoseconds(&job, item_cost > 0 ? item_cost : GUESSED_ITEM_NANOSECONDS);
    if (expected < 2 * THREAD_NANOSECONDS && stack_has_room(stack_need(job.native))) {
        return run_small(&job, error);
    }
    return run_in_chunks(&job, 0, threads_for(&job, expected), error);
}
