#include "devices/cpu/native/blob.h"

#include <string.h>

#include "compiler/codegen/symbols.h"
#include "support/heap.h"
#include "support/stack.h"

typedef struct BlobHeader {
    uint64_t scratch_size;
    uint64_t scratch_per_item;
    uint64_t stack_size;
} BlobHeader;

void *blob_create(const VectorProgram *program, const LlvmResult *result, size_t *size)
{
    *size = sizeof(BlobHeader) + result->size;
    BlobHeader *blob = heap_alloc(*size);
    if (blob) {
        *blob = (BlobHeader){program->scratch_size, program->scratch_per_item, result->stack_size};
        memcpy(blob + 1, result->object, result->size);
    }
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
