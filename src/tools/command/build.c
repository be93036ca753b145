// `anycl build`: checks a source file, and shows or stores what the compiler makes of it.
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "compiler/codegen/ir/text_form.h"
#include "compiler/codegen/llvm/print_llvm.h"
#include "compiler/fragment/fragment.h"
#include "compiler/front/spirv/spirv.h"
#include "compiler/ir/link.h"
#include "compiler/ir/text_form.h"
#include "compiler/shader/glsl/glsl.h"
#include "compiler/shader/spirv/spirv.h"
#include "devices/cpu/cpu.h"
#include "devices/cpu/native/host.h"
#include "devices/cpu/native/native.h"
#include "devices/gl/gles2/gles2.h"
#include "devices/gpu/claims.h"
#include "emulator/device/describe.h"
#include "runtime/binary.h"
#include "runtime/settings.h"
#include "tools/command/command.h"
#include "tools/command/precompile.h"
#include "tools/command/profiles.h"

static const char help[] =
    "Usage: anycl build FILE [OPTION...] [BUILD OPTION...]\n"
    "\n"
    "Checks a file of OpenCL C or a SPIR-V module, and prints its errors and warnings.\n"
    "\n"
    "  --emit ir      also print each kernel's optimised IR,\n"
    "  --emit vector  the vector IR, from which native code is made,\n"
    "  --emit llvm    the vectorised LLVM IR for this processor or the target,\n"
    "  --emit spirv   its SPIR-V for Vulkan, as an entry point of one binary module,\n"
    "  --emit gles3   its compute shader,\n"
    "  --emit gles2   or its fragment shaders, or why it would run on the CPU instead\n"
    "  --as PROFILE   check it as that device would, a file or one of 'anycl profiles'\n"
    "  --kernel NAME  only for this kernel\n"
    "  -o FILE        write that to a file; without --emit, write a program binary\n"
    "  --target TRIPLE\n"
    "                 add native code for such machines to the binary:\n"
    "                 aarch64-linux-gnu, aarch64-linux-android, arm-linux-gnueabihf,\n"
    "                 x86_64-linux-gnu and others. It may be repeated\n"
    "\n"
    "Build options are those of clBuildProgram: -D, -I, -w, -Werror and -cl-...\n";

// What a format is written for.
typedef struct Subject {
    const IrModule *module;
    const IrKernel *kernel;
    const InstructionSet *set; // NULL for this processor
    const char *kernel_name;   // NULL for all
} Subject;

typedef struct Format {
    const char *name;
    const CompileTarget *target; // NULL for the cpu device's
    void (*write)(const Subject *subject, Text *out);
    bool is_binary; // and so is written once, for a subject without a kernel
} Format;

typedef struct Job {
    int argc;
    char **argv;
    const char *path;
    const Format *format;
    const char *kernel_name;
    const char *output_path;
    InstructionSets sets;
    const char *profile_name;
    Profile *profile;
    DeviceInfo emulated; // if there is a profile
    Text log;
    int status;
} Job;

// What a usual launch would get, at the kernel's required group size or one row of 64.
static Variant usual_variant(const Subject *subject)
{
    const IrKernel *kernel = subject->kernel;
    Variant variant = {
        .target.traits = subject->set ? subject->set->traits : native_traits(),
        .launch.local_size = {64, 1, 1},
        .launch.zero_offset = true,
        .launch.narrow_ids = true,
        .launch.narrow_offsets = true,
        .launch.distinct_buffers = true,
    };
    if (kernel->required_size[0]) {
        memcpy(variant.launch.local_size, kernel->required_size, sizeof variant.launch.local_size);
    }
    return variant;
}

static void write_ir(const Subject *subject, Text *out)
{
    Variant variant = usual_variant(subject);
    memcpy(variant.launch.local_size, subject->kernel->required_size,
           sizeof variant.launch.local_size);
    ir_print_function(prepare_kernel(out->arena, subject->kernel, &variant), out);
}

static VirFunction *vector_function(const Subject *subject, Arena *arena)
{
    Variant variant = usual_variant(subject);
    const InstructionSet *set = subject->set ? subject->set : host_instruction_set();
    if (!set) {
        arena_fail(arena, "this processor has no native code; name one with --target");
    }
    return vectorize(arena, subject->kernel, &variant, &set->vectors).function;
}

static void write_vector(const Subject *subject, Text *out)
{
    text_printf(out, "; kernel %s\n", subject->kernel->name);
    vir_print(vector_function(subject, out->arena), out);
}

static void write_llvm(const Subject *subject, Text *out)
{
    print_llvm(vector_function(subject, out->arena), out);
}

static bool is_chosen(const char *kernel_name, const IrKernel *kernel)
{
    return !kernel_name || strcmp(kernel->name, kernel_name) == 0;
}

static void write_spirv(const Subject *subject, Text *out)
{
    Arena *arena = out->arena;
    const ShaderTarget *target =
        settings()->minimum_vulkan_limits ? &minimum_vulkan_target : &full_vulkan_target;
    ARRAY(Shader) shaders = {0};
    ARRAY(const char *) names = {0};
    for (size_t i = 0; i < subject->module->kernels.count; i++) {
        const IrKernel *kernel = subject->module->kernels.items[i];
        if (is_chosen(subject->kernel_name, kernel)) {
            ARRAY_PUSH(arena, &shaders, lower_sample_shader(arena, kernel, target));
            ARRAY_PUSH(arena, &names, kernel->name);
        }
    }
    if (shaders.count == 0) {
        arena_fail(arena, "there is no kernel, and SPIR-V for Vulkan needs one");
    }
    SpirvCode code = print_spirv_entry_points(arena, shaders.items, names.items, shaders.count);
    text_append_bytes(out, (const char *)code.words, code.count * sizeof *code.words);
}

static void write_gles3(const Subject *subject, Text *out)
{
    Shader shader = lower_sample_shader(out->arena, subject->kernel, &typical_shader_target);
    text_append(out, print_glsl(out->arena, &shader));
}

static void write_gles2(const Subject *subject, Text *out)
{
    FragmentSample sample = sample_fragment_shaders(out->arena, subject->module, subject->kernel,
                                                    &minimum_fragment_target);
    if (sample.refusal) {
        text_printf(out, "// kernel %s runs on the CPU: %s\n", subject->kernel->name,
                    sample.refusal);
    } else {
        text_append(out, sample.text);
    }
}

static const Format formats[] = {
    {"ir", NULL, write_ir, false},
    {"vector", NULL, write_vector, false},
    {"llvm", NULL, write_llvm, false},
    {"spirv", NULL, write_spirv, true},
    {"gles3", &compute_compile_target, write_gles3, false},
    {"gles2", &gles2_compile_target, write_gles2, false},
};

static const Format *find_format(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(name, formats[i].name) == 0) {
            return &formats[i];
        }
    }
    return NULL;
}

static void add_build_option(Text *options, int letter, const char *value)
{
    text_printf(options, " \"-%c", letter);
    for (; value && *value; value++) {
        text_printf(options, "%s%c", strchr("\"\\", *value) ? "\\" : "", *value);
    }
    text_append(options, "\"");
}

// False if the job is over, with its status set.
static bool parse_arguments(Job *job, Text *build_options)
{
    static const struct option options[] = {
        {"emit", required_argument, NULL, 'e'},   {"kernel", required_argument, NULL, 'k'},
        {"target", required_argument, NULL, 't'}, {"as", required_argument, NULL, 'a'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    int option = 0;
    while ((option = getopt_long(job->argc, job->argv, ":ho:D:U:I:W:c:q:wg", options, NULL)) !=
           -1) {
        if (option == 'e') {
            job->format = find_format(optarg);
            if (!job->format) {
                job->status = usage_error(&build_command, "there is no format '%s'", optarg);
                return false;
            }
        } else if (option == 't') {
            const char *fault = add_target(build_options->arena, &job->sets, optarg);
            if (fault) {
                job->status = usage_error(&build_command, "%s", fault);
                return false;
            }
        } else if (option == 'a') {
            job->profile_name = optarg;
        } else if (option == 'k') {
            job->kernel_name = optarg;
        } else if (option == 'o') {
            job->output_path = optarg;
        } else if (strchr("DUIWcqwg", option)) {
            add_build_option(build_options, option, optarg);
        } else {
            job->status = other_option(&build_command, option, job->argv);
            return false;
        }
    }
    if (optind != job->argc - 1) {
        job->status = usage_error(&build_command, "build takes one source file");
        return false;
    }
    job->path = job->argv[optind];
    if (job->profile_name && (job->sets || (job->format && job->format->write != write_ir))) {
        job->status = usage_error(&build_command, "--as takes no target, and emits only ir");
        return false;
    }
    return true;
}

static bool describe_emulated_device(Job *job)
{
    job->profile = load_named_profile(job->profile_name);
    if (!job->profile) {
        job->status = EXIT_USAGE;
        return false;
    }
    Device cpu = {0};
    cpu_describe(&cpu);
    job->emulated = cpu.info;
    if (!describe_from_profile(&job->emulated, job->profile)) {
        failure("out of memory");
        return false;
    }
    return true;
}

static bool read_source(const char *path, Text *source)
{
    FILE *file = fopen(path, "rb");
    char buffer[1 << 16];
    for (size_t size = 0; file && (size = fread(buffer, 1, sizeof buffer, file)) > 0;) {
        text_append_bytes(source, buffer, size);
    }
    bool is_read = file && !ferror(file);
    if (!is_read) {
        failure("cannot read %s: %s", path, strerror(errno));
    }
    if (file) {
        fclose(file);
    }
    return is_read;
}

static int write_result(const Job *job, const IrModule *module, Text result)
{
    if (job->kernel_name && !ir_module_find_kernel(module, job->kernel_name)) {
        return failure("%s has no kernel '%s'", job->path, job->kernel_name);
    }
    const InstructionSet *set = job->sets ? first_instruction_set(job->sets) : NULL;
    Subject subject = {module, NULL, set, job->kernel_name};
    bool is_binary = job->format && job->format->is_binary;
    if (is_binary && !job->output_path && isatty(STDOUT_FILENO)) {
        return failure("this format is binary; give -o FILE, or use a pipe");
    }
    if (is_binary) {
        job->format->write(&subject, &result);
    }
    for (size_t i = 0; job->format && !is_binary && i < module->kernels.count; i++) {
        subject.kernel = module->kernels.items[i];
        if (is_chosen(job->kernel_name, subject.kernel)) {
            job->format->write(&subject, &result);
        }
    }
    Output output;
    if (!output_open(&output, job->output_path ? job->output_path : "-")) {
        return EXIT_FAILED;
    }
    fwrite(text_string(&result), 1, result.length, output.stream);
    return output_finish(&output) ? EXIT_DONE : EXIT_FAILED;
}

// At its minimum limits, `vulkan` has the language of `gles3`.
static const CompileTarget *gpu_target_of(const Format *format)
{
    bool is_minimal = format->write == write_spirv && settings()->minimum_vulkan_limits;
    return is_minimal ? &compute_compile_target : format->target;
}

static CompileTarget compile_target(const Job *job)
{
    if (job->profile) {
        return job->emulated.target;
    }
    Device cpu = {0};
    cpu_describe(&cpu);
    const CompileTarget *gpu = job->format ? gpu_target_of(job->format) : NULL;
    CompileTarget target = gpu ? *gpu : cpu.info.target;
    if (job->sets) {
        const InstructionSet *set = first_instruction_set(job->sets);
        target.pointer_bits = set->pointer_bits;
        target.has_fast_fma = gpu ? target.has_fast_fma : set->traits >> IR_TRAIT_FMA & 1;
    }
    return target;
}

// A binary holds its module as that was before it was finished, so the module is read back.
static Text add_native_code(Job *job, const IrModule *finished, const BuildOptions *options,
                            Text binary)
{
    Text section = {.arena = binary.arena};
    precompile_module(finished, options, job->sets, &section, &job->log);
    BinaryContents contents;
    const char *fault = binary_read(binary.arena, (uint8_t *)binary.data, binary.length, &contents);
    if (fault) {
        arena_fail(binary.arena, "%s", fault);
    }
    contents.native_code = (const uint8_t *)section.data;
    contents.native_code_size = section.length;
    Text extended = {.arena = binary.arena};
    binary_write(&contents, &extended);
    return extended;
}

static IrModule *compile_file(Job *job, Text source, const BuildOptions *options,
                              const CompileTarget *target)
{
    const char *suffix = strrchr(job->path, '.');
    if (spirv_has_magic_number(source.data, source.length) ||
        (suffix && strcasecmp(suffix, ".spv") == 0)) {
        SpirvRequest request = {{.bytes = source.data, .size = source.length},
                                options,
                                target,
                                .is_whole_program = true};
        return spirv_translate(source.arena, &request);
    }
    CompileRequest request = {
        .source = {job->path, text_string(&source), source.length},
        .options = options,
        .target = target,
        .is_whole_program = true,
    };
    return compile_source(source.arena, &request, &job->log);
}

static void build(Arena *arena, void *context)
{
    Job *job = context;
    Text option_text = {.arena = arena};
    Text source = {.arena = arena};
    if (!parse_arguments(job, &option_text) ||
        (job->profile_name && !describe_emulated_device(job)) || !read_source(job->path, &source)) {
        return;
    }
    CompileTarget target = compile_target(job);
    BuildOptions options = {0};
    if (!build_options_parse(arena, text_string(&option_text), STAGE_BUILD, &options, &job->log) ||
        !compile_target_takes(&target, &options, &job->log)) {
        job->status = EXIT_USAGE;
        return;
    }
    IrModule *module = compile_file(job, source, &options, &target);
    Text binary = {.arena = arena};
    if (module && job->output_path && !job->format) {
        BinaryContents contents = {.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                                   .flags = build_flags_of(&options),
                                   .module = module};
        binary_write(&contents, &binary);
    }
    if (!module || !ir_finish_module(module, &job->log)) {
        return;
    }
    if (job->profile && !kernels_fit_device(module, &job->emulated, job->profile, &job->log)) {
        return;
    }
    if (binary.length > 0 && job->sets) {
        binary = add_native_code(job, module, &options, binary);
    }
    job->status = write_result(job, module, binary);
}

static int run(int argc, char **argv)
{
    Arena *arena = arena_create();
    if (!arena) {
        return failure("out of memory");
    }
    Job job = {.argc = argc, .argv = argv, .log = {.arena = arena}, .status = EXIT_FAILED};
    ArenaStatus outcome = arena_guard(arena, build, &job);
    fputs(text_string(&job.log), stderr);
    if (outcome != ARENA_OK) {
        failure("%s: %s", job.path, arena_failure_reason(arena));
    }
    profile_destroy(job.profile);
    arena_destroy(arena);
    return job.status;
}

const Command build_command = {"build", "Check or precompile kernels, or show their code", help,
                               run};
