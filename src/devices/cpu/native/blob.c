#include "devices/cpu/native/blob.h"

#include <string.h>

#include "compiler/codegen/llvm/print_llvm.h"
#include "compiler/codegen/machine/generate.h"
#include "compiler/codegen/symbols.h"
#include "devices/cpu/native/libllvm.h"
#include "support/heap.h"
#include "support/stack.h"

typedef struct BlobHeader {
    uint64_t scratch_size;
    uint64_t scratch_per_item;
    uint64_t stack_size;
} BlobHeader;

static void copy_object(Arena *arena, void *context)
{
    LlvmResult *result = context;
    result->object = arena_copy(arena, result->object, result->size);
}

static MachineCode compile_with_llvm(const VectorProgram *program, BlobTarget target)
{
    Arena *arena = program->function->arena;
    Text text = {.arena = arena};
    print_llvm(program->function, &text);
    LlvmResult result =
        libllvm_compile(target.is_this_processor ? NULL : target.set, text_string(&text),
                        text.length, llvm_passes(program->has_scalar_code), target.give_up);
    void *from_heap = result.object;
    bool is_copied = from_heap && arena_guard(arena, copy_object, &result) == ARENA_OK;
    heap_free(from_heap);
    if (!is_copied) {
        arena_fail(arena, "%s", from_heap ? "out of memory" : result.failure);
    }
    return (MachineCode){{.data = result.object, .length = result.size}, result.stack_size};
}

Text blob_compile(const VectorProgram *program, BlobTarget target)
{
    MachineCode code = target.set->machine ? generate_code(program->function, target.set->machine)
                                           : compile_with_llvm(program, target);
    BlobHeader header = {program->scratch_size, program->scratch_per_item, code.stack_size};
    Text blob = {.arena = program->function->arena};
    text_append_bytes(&blob, &header, sizeof header);
    text_append_bytes(&blob, code.object.data, code.object.length);
    return blob;
}

const char *blob_load(const void *blob, size_t size, LoadedCode *code)
{
    const BlobHeader *header = blob;
    if (size < sizeof *header) {
        return "the code is cut short";
    }
    if (header->stack_size > STACK_NEED_LIMIT) {
        return "its frame is too large for a thread's stack";
    }
    LoadedObject object;
    const char *failure = loader_load(header + 1, size - sizeof *header, ENTRY_SYMBOL, &object);
    if (!failure) {
        code->object = object;
        code->entry = (NativeEntry){(GroupFunction *)object.entry, header->scratch_size,
                                    header->scratch_per_item, (size_t)header->stack_size};
    }
    return failure;
}
