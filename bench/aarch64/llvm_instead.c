// If BENCH_LLVM is set, LLVM makes the machine code in place of our own generator, from the same
// vector IR and with the passes that the driver gives it elsewhere. The linker puts these functions
// before the driver's. They run the host's `opt` and `llc`, so no AArch64 libLLVM is needed.
#include <stdio.h>
#include <stdlib.h>

#include "devices/cpu/native/blob.h"
#include "devices/cpu/native/libllvm.h"
#include "support/heap.h"

#define TARGET "-mtriple=aarch64-unknown-linux-gnu -mattr=+neon,+reserve-x18"

enum {
    OBJECT_LIMIT = 1 << 24,
};

Text driver_blob_compile(const VectorProgram *program,
                         BlobTarget target) __asm__("__real_blob_compile");
Text choose_generator(const VectorProgram *program,
                      BlobTarget target) __asm__("__wrap_blob_compile");
LlvmResult run_llvm(const InstructionSet *set, const char *text, size_t length, const char *passes,
                    void (*give_up)(const char *reason)) __asm__("__wrap_libllvm_compile");

Text choose_generator(const VectorProgram *program, BlobTarget target)
{
    InstructionSet set = *target.set;
    set.machine = getenv("BENCH_LLVM") ? NULL : set.machine;
    target.set = &set;
    return driver_blob_compile(program, target);
}

LlvmResult run_llvm(const InstructionSet *set, const char *text, size_t length, const char *passes,
                    void (*give_up)(const char *reason))
{
    (void)set;
    (void)give_up;
    LlvmResult result = {.failure = "opt or llc failed"};
    char command[1024];
    snprintf(command, sizeof command,
             "opt$BENCH_LLVM " TARGET " -passes='%s' | llc$BENCH_LLVM " TARGET
             " -O2 -relocation-model=pic -filetype=obj -o kernel.o",
             passes);
    FILE *tools = popen(command, "w"); // NOLINT(cert-env33-c): a pipeline needs the shell
    if (!tools) {
        return result;
    }
    fwrite(text, 1, length, tools);
    FILE *object = pclose(tools) == 0 ? fopen("kernel.o", "re") : NULL;
    if (object) {
        result.object = heap_alloc(OBJECT_LIMIT);
        result.size = result.object ? fread(result.object, 1, OBJECT_LIMIT, object) : 0;
        fclose(object);
    }
    return result;
}
