#include "support/heap.h"

#include <stdlib.h>
#include <string.h>

#include "support/util.h"

void *heap_alloc(size_t size)
{
    return calloc(1, MAX(size, 1));
}

void *heap_alloc_aligned(size_t size, size_t alignment)
{
    void *memory = NULL;
    if (posix_memalign(&memory, MAX(alignment, sizeof(void *)), MAX(size, 1)) != 0) {
        return NULL;
    }
    return memory;
}

void *heap_resize(void *memory, size_t size)
{
    return realloc(memory, MAX(size, 1));
}

void *heap_copy(const void *memory, size_t size)
{
    void *copy = heap_resize(NULL, size);
    if (copy && size) {
        memcpy(copy, memory, size);
    }
    return copy;
}

char *heap_copy_string(const char *string)
{
    return heap_copy(string, strlen(string) + 1);
}

void heap_free(void *memory)
{
    free(memory);
}
