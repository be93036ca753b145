#include "devices/gpu/tester.h"

#include <string.h>

#include "compiler/ir/link.h"
#include "devices/gpu/claims.h"
#include "devices/gpu/kernel.h"

enum {
    BUFFER_SIZE = 64,
};

static void compile_tests(Arena *arena, void *context)
{
    Tester *tester = context;
    Text log = {.arena = arena};
    BuildOptions *options = ARENA_NEW(arena, BuildOptions);
    build_options_parse(arena, NULL, STAGE_BUILD, options, &log);
    CompileTarget target = compute_compile_target;
    target.extensions = "cl_khr_subgroups cl_khr_fp16 cl_khr_fp64 cl_khr_int64_base_atomics "
                        "cl_khr_int64_extended_atomics cl_khr_3d_image_writes";
    CompileRequest request = {.source = {"self-test", tester->source, strlen(tester->source)},
                              .options = options,
                              .target = &target,
                              .is_whole_program = true};
    IrModule *module = compile_source(arena, &request, &log);
    if (!module || !ir_finish_module(module, &log)) {
        arena_fail(arena, "the self-test does not compile: %s", text_string(&log));
    }
    tester->module = module;
}

bool tester_begin(Tester *tester)
{
    return run_in_arena(&tester->arena, compile_tests, tester, tester->error) == CL_SUCCESS &&
           storage_allocate(tester->gpu, BUFFER_SIZE, &tester->storage, tester->error) ==
               CL_SUCCESS;
}

void tester_end(Tester *tester)
{
    storage_release(tester->gpu, tester->storage);
    arena_destroy(tester->arena);
}

DeviceKernel tester_kernel(const Tester *tester, const char *name)
{
    return (DeviceKernel){.module = tester->module,
                          .kernel = ir_module_find_kernel(tester->module, name),
                          .sub_group_size = tester->gpu->facts.sub_group_size,
                          .module_hash = hash_bytes_128(tester->source, strlen(tester->source))};
}

bool run_group(Tester *tester, const char *name, size_t items, uint32_t *word)
{
    Gpu *gpu = tester->gpu;
    DeviceKernel kernel = tester_kernel(tester, name);
    Launch launch = {.kernel = &kernel,
                     .dimensions = 1,
                     .global_size = {items, 1, 1},
                     .local_size = {items, 1, 1},
                     .argument_block = (const uint8_t[IR_POINTER_SLOT_SIZE]){0},
                     .memory = &(LaunchMemory){.storage = tester->storage, .size = BUFFER_SIZE},
                     .may_write = &(bool){true},
                     .may_reach_large_memory = tester->wants_real_pointers};
    cl_int status = storage_upload(gpu, tester->storage, 0, word, sizeof *word, tester->error);
    if (status == CL_SUCCESS) {
        status = kernel_launch_with(gpu, &launch, (Tactic){.merge = {1, 1}, .invocations = 1},
                                    tester->error);
    }
    if (status == CL_SUCCESS) {
        status = storage_download(gpu, word, tester->storage, 0, sizeof *word, tester->error);
    }
    kernel_forget(gpu, &kernel);
    return status == CL_SUCCESS;
}

bool run_kernel(Tester *tester, const char *name, uint32_t *word)
{
    return run_group(tester, name, 1, word);
}
