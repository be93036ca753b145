#include "back_ends.h"

#include <string.h>

#include "compiler/codegen/llvm/print_llvm.h"
#include "compiler/codegen/machine/generate.h"
#include "compiler/fragment/fragment.h"
#include "compiler/shader/glsl/glsl.h"
#include "devices/cpu/cpu.h"
#include "devices/cpu/native/host.h"
#include "devices/cpu/native/native.h"
#include "devices/gl/gles2/gles2.h"
#include "devices/gpu/claims.h"
#include "emulator/device/checked_kernel.h"
#include "harness.h"

enum {
    GROUP_SIZE = 64
};

typedef struct Translation {
    const IrModule *module;
    const IrKernel *kernel;
    Variant variant;
} Translation;

const CompileTarget *back_end_target(BackEnd back_end)
{
    static Device cpu;
    if (!cpu.info.type) {
        cpu_describe(&cpu);
    }
    switch (back_end) {
    case BACK_END_GLES3:
        return &compute_compile_target;
    case BACK_END_GLES2:
        return &gles2_compile_target;
    default:
        return &cpu.info.target;
    }
}

static void to_interpreter(Arena *arena, void *context)
{
    const Translation *translation = context;
    IrFunction *function =
        prepare_kernel(arena, translation->kernel, &(Variant){.target.traits = native_traits()});
    interpreter_translate(arena, function, &(InterpreterOptions){.spans_rows = true});
}

static void to_native_code(Arena *arena, void *context)
{
    const Translation *translation = context;
    // Each back end gets its share of the kernels.
    const InstructionSet *set = &instruction_sets[translation->kernel->entry->id_count % SET_ARMV7];
    VectorProgram program =
        vectorize(arena, translation->kernel, &translation->variant, &set->vectors);
    if (set->machine && program.function->pointer_int == IR_I64) {
        generate_code(program.function, set->machine);
    } else {
        print_llvm(program.function, &(Text){.arena = arena});
    }
}

static void to_emulator(Arena *arena, void *context)
{
    const Translation *translation = context;
    CheckedKernel checked = {.arena = arena, .local_size = {GROUP_SIZE, 1, 1}};
    DeviceKernel kernel = {.module = translation->module,
                           .kernel = translation->kernel,
                           .options = &(BuildOptions){.language_version = 120}};
    CheckOptions options = {.counts_work = true};
    checked_kernel_build(&checked, &kernel, &options);
}

static void to_gles3(Arena *arena, void *context)
{
    const Translation *translation = context;
    Shader shader = lower_sample_shader(arena, translation->kernel, &minimum_shader_target);
    print_glsl(arena, &shader);
}

static void to_gles2(Arena *arena, void *context)
{
    const Translation *translation = context;
    FragmentSample sample = sample_fragment_shaders(arena, translation->module, translation->kernel,
                                                    &minimum_fragment_target);
    if (sample.refusal) {
        arena_fail(arena, "%s", sample.refusal);
    }
}

void require_sound(const char *reason)
{
    require(strstr(reason, "internal error after ") != reason, reason);
    require(strstr(reason, "lowering left '") != reason, reason);
}

const char *back_end_translate(Arena *arena, BackEnd back_end, const IrModule *module)
{
    static void (*const translators[BACK_END_COUNT])(Arena *, void *) = {
        to_interpreter, to_native_code, to_emulator, to_gles3, to_gles2,
    };
    Variant usual = {
        .target.traits = native_traits(),
        .launch.local_size = {GROUP_SIZE, 1, 1},
        .launch.zero_offset = true,
        .launch.narrow_ids = true,
        .launch.narrow_offsets = true,
        .launch.distinct_buffers = true,
    };
    const char *refusal = NULL;
    for (size_t i = 0; i < module->kernels.count; i++) {
        Arena *scratch = arena_create_scratch(arena);
        Translation translation = {module, module->kernels.items[i], usual};
        ArenaStatus status = arena_guard(scratch, translators[back_end], &translation);
        arena_destroy(scratch);
        if (status != ARENA_OK) {
            refusal = arena_copy_string(arena, arena_failure_reason(arena));
            require_sound(refusal);
        }
    }
    return refusal;
}
