#include "devices/cpu/kernel.h"

#include <stdio.h>
#include <string.h>

#include "compiler/analysis/observations.h"
#include "runtime/settings.h"
#include "support/heap.h"
#include "support/log.h"

// A kernel that has run for less than this is not worth compiling.
#define WORTH_COMPILING_NANOSECONDS 1e6
// Code from a program binary has less to gain.
#define WORTH_SPECIALIZING_NANOSECONDS 5e8
// The interpreter takes so many steps while one instruction is compiled.
#define STEPS_WORTH_AN_INSTRUCTION 2e4

enum {
    LONG_LAUNCH_ITEMS = 1 << 14, // whatever they do
    FEWEST_VECTOR_ITEMS = 4,
    FEWEST_ITEMS = 32,     // fewer take the interpreter as long
    SMALLEST_KERNEL = 100, // in instructions; a smaller one takes as long to compile
};

typedef struct Survey {
    CpuKernel *facts;
    const DeviceKernel *kernel;
} Survey;

// Looks at the kernel as it is in its module, since cached code needs no prepared kernel.
static void survey(Arena *arena, void *context)
{
    const Survey *request = context;
    Observations seen = observe_kernel(arena, request->kernel->kernel->entry);
    request->facts->has_loop = seen.has_loop;
    request->facts->sees_groups = observes_groups(seen);
}

bool cpu_kernel_survey(CpuKernel *facts, const DeviceKernel *kernel)
{
    Arena *arena = arena_create();
    bool is_done = arena && arena_guard(arena, survey, &(Survey){facts, kernel}) == ARENA_OK;
    arena_destroy(arena);
    return is_done;
}

CpuKernel *cpu_kernel_of(DeviceKernel *kernel)
{
    if (kernel->state) {
        return kernel->state;
    }
    CpuKernel *facts = heap_alloc(sizeof *facts);
    if (facts && cpu_kernel_survey(facts, kernel)) {
        facts->flushes_denormals = kernel->options && kernel->options->denorms_are_zero;
        facts->policy.traits = native_traits() & ~(facts->flushes_denormals << IR_TRAIT_DENORMALS);
        kernel->state = facts;
    } else {
        heap_free(facts);
    }
    return kernel->state;
}

static void release_code(void *context, void *pointer)
{
    (void)context;
    KernelCode *code = pointer;
    if (code) {
        contest_close(&code->contest);
        native_release(code->native);
        arena_destroy(code->arena);
        heap_free(code);
    }
}

void cpu_kernel_forget(DeviceKernel *kernel)
{
    CpuKernel *facts = kernel->state;
    if (facts) {
        variant_table_clear(&facts->variants, release_code, NULL);
        precompiled_unload(&facts->precompiled);
        heap_free(facts);
        kernel->state = NULL;
    }
}

static void note_status(KernelCode *code, bool waits)
{
    NativeEntry entry;
    NativeStatus status =
        waits ? native_wait(code->native, &entry) : native_poll(code->native, &entry);
    if (status == NATIVE_READY) {
        log_message(LOG_DEBUG, "cpu: `%s` runs as native code", code->kernel->kernel->name);
        code->native_state = NATIVE_CODE_READY;
        contest_open(&code->contest, code->kernel, &code->variant, &entry);
    } else {
        code->native_state = status == NATIVE_PENDING ? NATIVE_CODE_AWAITED : NATIVE_CODE_NEVER;
    }
}

static void ask_for_native_code(KernelCode *code)
{
    code->native = native_request(code->kernel, &code->variant);
    code->native_state = code->native ? NATIVE_CODE_AWAITED : NATIVE_CODE_NEVER;
}

static void look_for_native_code(CpuKernel *kernel, KernelCode *code)
{
    JitMode mode = settings()->jit;
    if (mode == JIT_OFF) {
        code->native_state = NATIVE_CODE_NEVER;
        return;
    }
    code->native = native_find_cached(code->kernel, &code->variant);
    bool has_source = native_has_source(code->kernel); // a debugger sees only native code
    if (!code->native && !has_source) {
        code->precompiled = precompiled_find(&kernel->precompiled, code->kernel, &code->variant);
    }
    if (code->precompiled) {
        log_message(LOG_DEBUG, "cpu: `%s` runs as native code from its program binary",
                    code->kernel->kernel->name);
    } else if (!code->native && (has_source || mode == JIT_SYNC || mode == JIT_ONLY)) {
        ask_for_native_code(code);
    }
    if (code->native) {
        note_status(code, true);
    }
}

static double item_count(const size_t size[3])
{
    return (double)size[0] * (double)size[1] * (double)size[2];
}

static double items_for_a_thread(const Launch *launch, const size_t local_size[3])
{
    return MAX(item_count(launch->global_size) / settings()->threads, item_count(local_size));
}

KernelCode *cpu_kernel_code(CpuKernel *kernel, const Launch *launch, const size_t local_size[3])
{
    Variant variant;
    variant_for_launch(&variant, launch, local_size, &kernel->policy);
    bool has_few_items = items_for_a_thread(launch, local_size) < FEWEST_VECTOR_ITEMS;
    variant.options.tile_rule = has_few_items ? TILES_OF_ONE_ITEM : TILES_AS_MODELLED;
    variant.options.inlining_limit = CPU_INLINING_LIMIT;
    KernelCode *code = variant_table_find(&kernel->variants, &variant, &kernel->policy);
    if (code) {
        return code;
    }
    code = heap_alloc(sizeof *code);
    void *evicted = NULL;
    if (!code || !variant_table_add(&kernel->variants, &variant, code, &evicted)) {
        heap_free(code);
        return NULL;
    }
    release_code(NULL, evicted);
    code->kernel = launch->kernel;
    code->variant = variant;
    look_for_native_code(kernel, code);
    return code;
}

void kernel_code_spend(KernelCode *code, double nanoseconds)
{
    code->provisional_nanoseconds += nanoseconds;
    double worth = code->precompiled ? WORTH_SPECIALIZING_NANOSECONDS : WORTH_COMPILING_NANOSECONDS;
    if (code->native_state == NATIVE_CODE_UNASKED && code->provisional_nanoseconds >= worth) {
        ask_for_native_code(code);
    }
    if (code->native_state == NATIVE_CODE_AWAITED) {
        note_status(code, false);
    }
}

const NativeEntry *kernel_code_native(const KernelCode *code)
{
    return code->native_state == NATIVE_CODE_READY ? code->contest.leader : code->precompiled;
}

typedef struct Translation {
    KernelCode *code;
    const GroupContext *launch;
} Translation;

static void translate(Arena *arena, void *context)
{
    const Translation *request = context;
    KernelCode *code = request->code;
    if (!code->function) {
        code->function = prepare_kernel(arena, code->kernel->kernel, &code->variant);
        interpreter_dissolve_groups(code->function, code->variant.launch.local_size,
                                    request->launch);
        code->group_use = interpreter_group_use(code->function);
        code->work = model_work(arena, code->function);
    }
    InterpreterOptions options = {
        .spans_rows = interpreter_spans_rows(code->group_use, request->launch),
    };
    memcpy(options.local_size, code->variant.launch.local_size, sizeof options.local_size);
    code->programs[options.spans_rows] = interpreter_translate(arena, code->function, &options);
}

cl_int kernel_code_program(KernelCode *code, const GroupContext *launch,
                           const InterpreterProgram **program, DeviceError *error)
{
    *program = code->programs[interpreter_spans_rows(code->group_use, launch)];
    if (*program) {
        return CL_SUCCESS;
    }
    code->arena = code->arena ? code->arena : arena_create();
    ArenaStatus status = ARENA_OUT_OF_MEMORY;
    if (code->arena) {
        status = arena_guard(code->arena, translate, &(Translation){code, launch});
    }
    if (status == ARENA_OK) {
        *program = code->programs[interpreter_spans_rows(code->group_use, launch)];
        return CL_SUCCESS;
    }
    snprintf(error->reason, sizeof error->reason, "%s",
             code->arena ? arena_failure_reason(code->arena) : "out of memory");
    arena_destroy(code->arena);
    code->arena = NULL;
    code->function = NULL;
    memset(code->programs, 0, sizeof code->programs);
    return status == ARENA_LIMIT ? CL_OUT_OF_RESOURCES : CL_OUT_OF_HOST_MEMORY;
}

static bool looks_long(KernelCode *code, const GroupContext *range, const Launch *launch)
{
    const size_t *size = launch->global_size;
    double items = item_count(size);
    const InterpreterProgram *program = NULL;
    if (items >= LONG_LAUNCH_ITEMS ||
        kernel_code_program(code, range, &program, &(DeviceError){0}) != CL_SUCCESS) {
        return true;
    }
    WorkInputs inputs = {launch->argument_block, launch->global_offset, size, launch->local_size};
    Work work = estimate_work(&code->work, &inputs);
    return !work.is_bounded ||
           work.steps * MAX(items, FEWEST_ITEMS) >=
               STEPS_WORTH_AN_INSTRUCTION * MAX(code->work.size, SMALLEST_KERNEL);
}

void kernel_code_anticipate(KernelCode *code, const GroupContext *range, const Launch *launch)
{
    bool may_come =
        code->native_state == NATIVE_CODE_UNASKED || code->native_state == NATIVE_CODE_AWAITED;
    if (!may_come || code->precompiled || !native_compiles_quickly() ||
        !looks_long(code, range, launch)) {
        return;
    }
    if (code->native_state == NATIVE_CODE_UNASKED) {
        ask_for_native_code(code);
    }
    if (code->native) {
        note_status(code, true);
    }
}
