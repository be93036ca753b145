#include "run_code.h"

#include "compiler/codegen/machine/allocator.h"
#include "compiler/codegen/symbols.h"
#include "devices/cpu/native/host.h"
#include "devices/cpu/native/loader.h"

typedef void Entry(uint64_t, uint64_t, uint64_t, uint64_t);

void (*before_verifying)(VirFunction *function);

void __real_connect_blocks(Allocator *allocator);
void __wrap_connect_blocks(Allocator *allocator);

// This is allocation's last step.
void __wrap_connect_blocks(Allocator *allocator)
{
    __real_connect_blocks(allocator);
    if (before_verifying) {
        before_verifying(allocator->function);
    }
    verify_allocation(allocator);
}

bool host_can_run(const InstructionSet *set)
{
    return set == host_instruction_set() || set == host_precompiled_set();
}

void run_code(const MachineCode *code, const uint64_t *parameters)
{
    LoadedObject loaded = {0};
    const char *failure =
        loader_load(code->object.data, code->object.length, ENTRY_SYMBOL, &loaded);
    if (failure) {
        arena_fail(code->object.arena, "%s", failure);
    }
    ((Entry *)loaded.entry)(parameters[0], parameters[1], parameters[2], parameters[3]);
    loader_unload(&loaded);
}
