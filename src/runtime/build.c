// A binary holds the module as it was before ir_finish_module, so one path serves every start:
// get a module (compile, read or link), write the binary, and finish it if it is to run.
#include "runtime/build.h"

#include <stdio.h>
#include <string.h>

#include "compiler/analysis/kept_pointers.h"
#include "compiler/analysis/origin.h"
#include "compiler/ir/link.h"
#include "runtime/binary.h"
#include "runtime/float_mode.h"
#include "runtime/memory.h"
#include "runtime/scheduler.h"
#include "runtime/trace.h"
#include "support/heap.h"

typedef struct Job {
    Build *build;
    const BuildRequest *request;
    const uint8_t *binary; // to load
    size_t binary_size;
    Text log;
} Job;

static const cl_int stage_failures[] = {
    [STAGE_BUILD] = CL_BUILD_PROGRAM_FAILURE,
    [STAGE_COMPILE] = CL_COMPILE_PROGRAM_FAILURE,
    [STAGE_LINK] = CL_LINK_PROGRAM_FAILURE,
};

static const cl_int option_failures[] = {
    [STAGE_BUILD] = CL_INVALID_BUILD_OPTIONS,
    [STAGE_COMPILE] = CL_INVALID_COMPILER_OPTIONS,
    [STAGE_LINK] = CL_INVALID_LINKER_OPTIONS,
};

static BinaryContents read_binary(Arena *arena, const Executor *device, const uint8_t *bytes,
                                  size_t size)
{
    BinaryContents contents;
    const char *fault = binary_read(arena, bytes, size, &contents);
    if (fault) {
        arena_fail(arena, "cannot use the binary: %s", fault);
    }
    unsigned bits = ir_type_bits(contents.module->pointer_int);
    if (bits != device->device.info.target.pointer_bits) {
        arena_fail(arena, "cannot use the binary: it is for a device with %u-bit pointers", bits);
    }
    return contents;
}

static BinaryContents compile(Arena *arena, Job *job)
{
    const BuildRequest *request = job->request;
    CompileRequest compilation = {
        .source = *request->source,
        .headers = request->headers,
        .header_count = request->header_count,
        .options = &job->build->options,
        .target = &job->build->device->device.info.target,
        .is_whole_program = request->stage == STAGE_BUILD,
    };
    return (BinaryContents){.module = compile_source(arena, &compilation, &job->log)};
}

static BinaryContents translate(Arena *arena, const Job *job)
{
    SpirvRequest translation = {
        .source = *job->request->il,
        .options = &job->build->options,
        .target = &job->build->device->device.info.target,
        .is_whole_program = job->request->stage == STAGE_BUILD,
    };
    return (BinaryContents){.module = spirv_translate(arena, &translation)};
}

static BinaryContents read_inputs(Arena *arena, Job *job)
{
    const BuildRequest *request = job->request;
    const IrModule **modules = ARENA_ARRAY(arena, const IrModule *, request->input_count);
    BinaryContents joined = {0};
    for (size_t i = 0; i < request->input_count; i++) {
        const Build *input = request->inputs[i];
        BinaryContents part = read_binary(arena, input->device, input->binary, input->binary_size);
        joined.flags = i == 0 ? part.flags : build_flags_merge(joined.flags, part.flags);
        joined.module = part.module;
        modules[i] = part.module;
        if (request->stage == STAGE_BUILD && part.native_code_size > 0) {
            joined.native_code = arena_copy(arena, part.native_code, part.native_code_size);
            joined.native_code_size = part.native_code_size;
        }
    }
    if (request->stage == STAGE_LINK) {
        joined.module = ir_link(arena, modules, request->input_count, &job->log);
    }
    return joined;
}

static const bool *writable_arguments(Arena *arena, const IrKernel *kernel)
{
    bool *may_write = ARENA_ARRAY(arena, bool, kernel->arguments.count);
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const IrArgument *argument = &kernel->arguments.items[i];
        // `const` says nothing, since a cast can remove it.
        may_write[i] =
            (argument->kind == IR_ARGUMENT_BUFFER && argument->space != IR_CONSTANT_SPACE) ||
            (argument->kind == IR_ARGUMENT_IMAGE && argument->access != IR_ACCESS_READ_ONLY);
    }
    return may_write;
}

static void list_kernels(Arena *arena, Build *build, const BinaryContents *contents)
{
    const IrModule *module = contents->module;
    BuiltKernel *kernels = ARENA_ARRAY(arena, BuiltKernel, module->kernels.count);
    Text names = {.arena = arena};
    for (size_t i = 0; i < module->kernels.count; i++) {
        const IrKernel *ir = module->kernels.items[i];
        DeviceKernel on_device = {
            .module = module,
            .kernel = ir,
            .module_hash = binary_checksum(build->binary, build->binary_size),
            .options = &build->options,
            .sub_group_size = build->device->device.info.target.sub_group_size,
            .source = build->source,
            .native_code = contents->native_code,
            .native_code_size = contents->native_code_size,
        };
        kernels[i].build = build;
        kernels[i].ir = ir;
        kernels[i].on_device.kernel = on_device;
        kernels[i].on_fallback.kernel = on_device;
        kernels[i].may_write = writable_arguments(arena, ir);
        if (!ir->is_block) {
            map_put_string(arena, &build->kernels_by_name, ir->name, &kernels[i]);
            text_printf(&names, "%s%s", names.length ? ";" : "", ir->name);
        }
    }
    build->module = module;
    build->kernels = kernels;
    build->kernel_count = module->kernels.count;
    build->kernel_names = text_string(&names);
}

static cl_program_binary_type binary_type_of(BuildStage stage, const BuildOptions *options)
{
    if (stage == STAGE_COMPILE) {
        return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    }
    return options->create_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                   : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

// Of several linked sources none is kept, since a line does not tell which of them it is in.
static const SourceText *keep_source(Arena *arena, const BuildRequest *request)
{
    const SourceText *source =
        request->input_count == 1 ? request->inputs[0]->source : request->source;
    if (!source) {
        return NULL;
    }
    SourceText copy = {arena_copy_string(arena, source->name),
                       arena_copy_text(arena, source->text, source->length), source->length};
    return arena_copy(arena, &copy, sizeof copy);
}

static void run_build(Arena *arena, void *context)
{
    Job *job = context;
    Build *build = job->build;
    BuildStage stage = job->request->stage;
    build->option_text =
        arena_copy_string(arena, job->request->options ? job->request->options : "");
    if (!build_options_parse(arena, build->option_text, stage, &build->options, &job->log) ||
        !compile_target_takes(&build->device->device.info.target, &build->options, &job->log)) {
        build->outcome = option_failures[stage];
        return;
    }
    BinaryContents contents = job->request->source ? compile(arena, job)
                              : job->request->il   ? translate(arena, job)
                                                   : read_inputs(arena, job);
    if (!contents.module) {
        return;
    }
    if (executor_checks_kernels(build->device)) {
        build->source = keep_source(arena, job->request);
    }
    build_flags_apply(contents.flags, &build->options);
    contents.flags = build_flags_of(&build->options);
    contents.type = binary_type_of(stage, &build->options);
    Text binary = {.arena = arena};
    binary_write(&contents, &binary);
    build->binary = (const uint8_t *)binary.data;
    build->binary_size = binary.length;
    if (contents.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
        if (!ir_finish_module(contents.module, &job->log)) {
            return;
        }
        list_kernels(arena, build, &contents);
    }
    build->binary_type = contents.type;
    build->status = CL_BUILD_SUCCESS;
    build->outcome = CL_SUCCESS;
}

static void run_load(Arena *arena, void *context)
{
    Job *job = context;
    Build *build = job->build;
    Arena *scratch = arena_create_scratch(arena);
    BinaryContents contents = read_binary(scratch, build->device, job->binary, job->binary_size);
    arena_destroy(scratch);
    build->binary = arena_copy(arena, job->binary, job->binary_size);
    build->binary_size = job->binary_size;
    build->binary_type = contents.type;
    build->status = CL_BUILD_NONE;
    build->outcome = CL_SUCCESS;
}

// The arena may be full, so this goes on the heap.
static void add_failure_to_log(Build *build)
{
    const char *reason = arena_failure_reason(build->arena);
    size_t size = strlen(build->log) + strlen(reason) + sizeof "error: \n";
    build->extended_log = heap_alloc(size);
    if (build->extended_log) {
        snprintf(build->extended_log, size, "%serror: %s\n", build->log, reason);
        build->log = build->extended_log;
    }
}

static Build *run_job(Executor *device, Job *job, void (*work)(Arena *arena, void *context),
                      cl_int failure)
{
    Build *build = heap_alloc(sizeof *build);
    Arena *arena = arena_create();
    if (!build || !arena) {
        heap_free(build);
        arena_destroy(arena);
        return NULL;
    }
    object_init(&build->object, OBJECT_BUILD, &device->object);
    build->device = device;
    build->arena = arena;
    build->outcome = failure;
    build->status = CL_BUILD_ERROR;
    build->option_text = "";
    job->build = build;
    job->log.arena = arena;

    fenv_t callers_mode;
    float_mode_enter(&callers_mode);
    ArenaStatus status = arena_guard(arena, work, job);
    float_mode_leave(&callers_mode);

    build->log = text_string(&job->log);
    if (status != ARENA_OK) {
        add_failure_to_log(build);
    }
    if (status == ARENA_OUT_OF_MEMORY) {
        build->outcome = CL_OUT_OF_HOST_MEMORY;
    }
    if (build->outcome != CL_SUCCESS) {
        build->binary_size = 0;
    }
    return build;
}

Build *build_create(Executor *device, const BuildRequest *request)
{
    Job job = {.request = request};
    uint64_t start = monotonic_nanoseconds();
    Build *build = run_job(device, &job, run_build, stage_failures[request->stage]);
    if (build && trace_is_on()) {
        trace_build(build, start);
    }
    return build;
}

Build *build_load(Executor *device, const uint8_t *binary, size_t size)
{
    Job job = {.binary = binary, .binary_size = size};
    return run_job(device, &job, run_load, CL_INVALID_BINARY);
}

static void free_build(Build *build)
{
    for (size_t i = 0; i < build->kernel_count; i++) {
        heap_free(build->kernels[i].does_write);
    }
    arena_destroy(build->arena);
    heap_free(build->extended_log);
    heap_free(build);
}

// A chore on the build's device, and then on its fallback.
static void forget_kernels(Executor *executor, void *context)
{
    Build *build = context;
    bool is_fallback = executor != build->device;
    for (size_t i = 0; i < build->kernel_count; i++) {
        BuiltKernel *kernel = &build->kernels[i];
        executor_forget_kernel(executor, is_fallback ? &kernel->on_fallback : &kernel->on_device);
    }
    if (executor->fallback) {
        scheduler_post(executor->fallback, &build->removal);
    } else {
        free_build(build);
    }
}

void build_release(Build *build)
{
    if (!build || !object_drop(&build->object)) {
        return;
    }
    if (build->printf_buffer) {
        memory_release(build->printf_buffer);
    }
    if (build->enqueue_buffer) {
        memory_release(build->enqueue_buffer);
    }
    if (build->variables) {
        memory_release(build->variables);
    }
    if (build->kernel_count == 0) {
        free_build(build);
        return;
    }
    build->removal = (Chore){.run = forget_kernels, .context = build};
    scheduler_post(build->device, &build->removal);
}

const char *build_why_uniform(const Build *build)
{
    if (!build->device->device.info.has_non_uniform_groups) {
        return "the device has no non-uniform work-groups";
    }
    if (!build->module->allows_non_uniform_groups || build->options.uniform_work_group_size) {
        return "that takes -cl-std=CL2.0 or later, without -cl-uniform-work-group-size";
    }
    return NULL;
}

BuiltKernel *build_find_kernel(const Build *build, const char *name)
{
    return map_get_string(&build->kernels_by_name, name);
}

typedef struct WriteAnalysis {
    const IrKernel *kernel;
    bool *writes;
    bool follows_pointers;
} WriteAnalysis;

static void analyze_writes(Arena *arena, void *context)
{
    WriteAnalysis *analysis = context;
    const Variant generic = {.target.has_images = true}; // which saves inlining every format
    const IrFunction *function = prepare_kernel(arena, analysis->kernel, &generic);
    const ArgumentUse *uses = analyze_argument_uses(arena, function, analysis->kernel);
    for (size_t i = 0; i < analysis->kernel->arguments.count; i++) {
        analysis->writes[i] &= uses[i].written;
    }
    analysis->follows_pointers = find_kept_pointers(function, analysis->kernel).follows != NULL;
}

const bool *built_kernel_analyze_writes(BuiltKernel *kernel)
{
    bool *known = atomic_load(&kernel->does_write);
    if (known) {
        return known;
    }
    if (ir_hidden_argument(kernel->ir, IR_HIDDEN_ENQUEUE)) {
        return kernel->may_write; // its children may write what it does not
    }
    WriteAnalysis analysis = {kernel->ir, heap_copy(kernel->may_write, kernel->ir->arguments.count),
                              .follows_pointers = true};
    if (!analysis.writes) {
        return kernel->may_write;
    }
    Arena *arena = arena_create();
    if (arena) {
        fenv_t callers_mode;
        float_mode_enter(&callers_mode);
        arena_guard(arena, analyze_writes, &analysis);
        float_mode_leave(&callers_mode);
        arena_destroy(arena);
    }
    kernel->follows_pointers = analysis.follows_pointers;
    if (!atomic_compare_exchange_strong(&kernel->does_write, &known, analysis.writes)) {
        heap_free(analysis.writes);
        return known;
    }
    return analysis.writes;
}
