#include "devices/cpu/native/blob.h"

#include <string.h>

#include "compiler/codegen/llvm/print_llvm.h"
#include "compiler/codegen/machine/debug/bytes.h"
#include "compiler/codegen/machine/generate.h"
#include "compiler/codegen/symbols.h"
#include "devices/cpu/native/libllvm.h"
#include "devices/cpu/native/profiler.h"
#include "support/heap.h"
#include "support/stack.h"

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
    const char *passes = llvm_passes(program->function, program->has_scalar_code);
    LlvmResult result = libllvm_compile(target.is_this_processor ? NULL : target.set,
                                        text_string(&text), text.length, passes, target.give_up);
    void *from_heap = result.object;
    bool is_copied = from_heap && arena_guard(arena, copy_object, &result) == ARENA_OK;
    heap_free(from_heap);
    if (!is_copied) {
        arena_fail(arena, "%s", from_heap ? "out of memory" : result.failure);
    }
    return (MachineCode){{.data = result.object, .length = result.size},
                         .stack_size = result.stack_size};
}

Text blob_compile(const VectorProgram *program, BlobTarget target)
{
    MachineCode code = target.set->machine ? generate_code(program->function, target.set->machine)
                                           : compile_with_llvm(program, target);
    BlobHeader header = {program->scratch_size, program->scratch_per_item, code.stack_size,
                         .code_size = code.code_size, .has_rival = program->has_rival};
    Text name = {.arena = program->function->arena};
    put_string(&name, program->function->name ? program->function->name : ENTRY_SYMBOL);
    Text parts[PART_COUNT] = {code.object, name, code.description.symbol_file,
                              code.description.addresses, code.description.lines};
    for (size_t i = 0; i < PART_COUNT; i++) {
        header.part_sizes[i] = parts[i].length;
    }
    Text blob = {.arena = program->function->arena};
    text_append_bytes(&blob, &header, sizeof header);
    for (size_t i = 0; i < PART_COUNT; i++) {
        text_append_bytes(&blob, text_string(&parts[i]), parts[i].length);
    }
    return blob;
}

static bool find_parts(const BlobHeader *header, size_t size, Text parts[PART_COUNT])
{
    size_t offset = sizeof *header;
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (size < offset || header->part_sizes[i] > size - offset) {
            return false;
        }
        parts[i] = (Text){.data = (char *)header + offset, .length = (size_t)header->part_sizes[i]};
        offset += parts[i].length;
    }
    return memchr(parts[PART_NAME].data, '\0', parts[PART_NAME].length) != NULL;
}

static void announce(LoadedObject *object, const BlobHeader *header, const Text parts[PART_COUNT])
{
    const char *start = NULL;
    memcpy(&start, &object->entry, sizeof start);
    CodeDescription description = {parts[PART_SYMBOL_FILE], parts[PART_ADDRESSES],
                                   parts[PART_LINES]};
    object->debugger_entry = debugger_announce(&description, (uintptr_t)start);

    size_t room = object->size - (size_t)(start - (const char *)object->memory);
    size_t size = header->code_size && header->code_size < room ? (size_t)header->code_size : room;
    object->keeps_addresses =
        profiler_announce(&(ProfiledCode){parts[PART_NAME].data, start, size, description.lines});
}

const char *blob_load(const void *blob, size_t size, LoadedCode *code)
{
    const BlobHeader *header = blob;
    Text parts[PART_COUNT];
    if (!find_parts(header, size, parts)) {
        return "the code is cut short";
    }
    if (header->stack_size > STACK_NEED_LIMIT) {
        return "its frame is too large for a thread's stack";
    }
    LoadedObject object;
    const char *failure = loader_load(header + 1, parts[PART_OBJECT].length, ENTRY_SYMBOL, &object);
    if (!failure) {
        announce(&object, header, parts);
        code->object = object;
        code->entry = (NativeEntry){(GroupFunction *)object.entry, header->scratch_size,
                                    header->scratch_per_item,      (size_t)header->stack_size,
                                    (size_t)header->code_size,     header->has_rival != 0};
    }
    return failure;
}
