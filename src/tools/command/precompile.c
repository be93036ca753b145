// Takes the native engine's own path from IR to an object, for each kernel, instruction set and
// precompiled variant.
#include "tools/command/precompile.h"

#include <stdlib.h>
#include <string.h>

#include "devices/cpu/native/libllvm.h"
#include "devices/cpu/native/precompiled.h"
#include "tools/command/command.h"

enum {
    X86_64 = 1 << SET_X86_64_AVX2 | 1 << SET_X86_64_SSE2,
};

static const struct {
    const char *triple;
    InstructionSets sets;
} targets[] = {
    {"aarch64-linux-gnu", 1 << SET_AARCH64},
    {"aarch64-linux-musl", 1 << SET_AARCH64},
    {"aarch64-linux-android", 1 << SET_AARCH64},
    {"arm-linux-gnueabihf", 1 << SET_ARMV7},
    {"armv7-linux-gnueabihf", 1 << SET_ARMV7},
    {"armv7a-linux-androideabi", 1 << SET_ARMV7_SOFT_FLOAT},
    {"x86_64-linux-gnu", X86_64},
    {"x86_64-linux-musl", X86_64},
    {"x86_64-linux-android", X86_64},
};

// Without a vendor, as in x86_64-pc-linux-gnu, and without Android's API level.
static const char *plain_triple(Arena *arena, const char *triple)
{
    const char *system = strstr(triple, "-linux-");
    if (!system) {
        return triple;
    }
    size_t length = strlen(system);
    while (strchr("0123456789", system[length - 1])) {
        length--;
    }
    return text_format(arena, "%.*s%.*s", (int)strcspn(triple, "-"), triple, (int)length, system);
}

const InstructionSet *first_instruction_set(InstructionSets sets)
{
    return &instruction_sets[__builtin_ctz(sets)];
}

const char *add_target(Arena *arena, InstructionSets *sets, const char *triple)
{
    const char *plain = plain_triple(arena, triple);
    Text known = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strcmp(plain, targets[i].triple) == 0) {
            unsigned bits = first_instruction_set(targets[i].sets)->pointer_bits;
            if (*sets && first_instruction_set(*sets)->pointer_bits != bits) {
                return "one binary cannot serve both 32-bit and 64-bit targets";
            }
            *sets |= targets[i].sets;
            return NULL;
        }
        text_printf(&known, "\n  %s", targets[i].triple);
    }
    return text_format(arena, "there is no target '%s'. These are known:%s", triple,
                       text_string(&known));
}

typedef struct Unit {
    const IrKernel *kernel;
    const InstructionSet *set;
    Variant variant;
    Text blob;
} Unit;

static void give_up(const char *reason)
{
    exit(failure("LLVM failed: %s", reason));
}

static void compile_unit(Arena *arena, void *context)
{
    Unit *unit = context;
    VectorProgram program = vectorize(arena, unit->kernel, &unit->variant, &unit->set->vectors);
    unit->blob = blob_compile(&program, (BlobTarget){unit->set, false, give_up});
}

static void append_record(const Unit *unit, Text *section)
{
    PrecompiledRecord record = {precompiled_key(unit->kernel, unit->set, &unit->variant),
                                unit->blob.length};
    text_append_bytes(section, &record, sizeof record);
    text_append_bytes(section, unit->blob.data, unit->blob.length);
}

static void precompile_kernel(const DeviceKernel *kernel, const InstructionSet *set, Text *section,
                              Text *log)
{
    for (PrecompiledScope scope = 0; scope < PRECOMPILED_SCOPE_COUNT; scope++) {
        Unit unit = {kernel->kernel, set, .variant = precompiled_variant(kernel, set, scope)};
        Arena *arena = arena_create();
        if (arena && arena_guard(arena, compile_unit, &unit) == ARENA_OK) {
            append_record(&unit, section);
        } else {
            text_printf(log, "warning: on %s, %s launches of kernel '%s' have no native code: %s\n",
                        set->name, scope == PRECOMPILED_FOR_ANY_LAUNCH ? "unusual" : "usual",
                        kernel->kernel->name,
                        arena ? arena_failure_reason(arena) : "out of memory");
        }
        arena_destroy(arena);
    }
}

void precompile_module(const IrModule *module, const BuildOptions *options, InstructionSets sets,
                       Text *section, Text *log)
{
    for (; sets; sets &= sets - 1) {
        const InstructionSet *set = first_instruction_set(sets);
        if (!set->machine && !libllvm_open()) {
            if (set != &instruction_sets[SET_X86_64_SSE2]) {
                arena_fail(section->arena,
                           "code for %s needs libLLVM 15 or later, and none was found", set->name);
            }
            text_append(log, "note: there is no libLLVM 15 or later, so x86-64 processors without "
                             "AVX2 get no native code\n");
            continue;
        }
        for (size_t i = 0; i < module->kernels.count; i++) {
            DeviceKernel kernel = {module, module->kernels.items[i], .options = options};
            precompile_kernel(&kernel, set, section, log);
        }
    }
}
