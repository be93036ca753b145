// The driver's only way to the C heap, so that one place sees every allocation.
#pragma once

#include <stddef.h>

// Each returns NULL when memory runs out.
void *heap_alloc(size_t size);                           // zeroed
void *heap_alloc_aligned(size_t size, size_t alignment); // not zeroed
void *heap_resize(void *memory, size_t size);
void *heap_copy(const void *memory, size_t size);
char *heap_copy_string(const char *string);
void heap_free(void *memory);
