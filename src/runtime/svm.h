// Shared virtual memory. An allocation is a buffer that no program holds a handle to, found by its
// address, so it is kept coherent, copied, mapped and checked as any other is.
#pragma once

#include "runtime/transfer.h"

typedef void(CL_CALLBACK *SvmFreeCallback)(cl_command_queue queue, cl_uint count, void *pointers[],
                                           void *user_data);

// NULL if memory runs out. The alignment is a power of two, or 0.
void *svm_allocate(Context *context, cl_svm_mem_flags flags, size_t size, size_t alignment);
void *usm_allocate(Context *context, const UsmTerms *terms, size_t size, size_t alignment);
// False unless an allocation starts there.
bool svm_free(Context *context, const void *pointer);

bool svm_has_allocations(Context *context);

// Where a pointer lies: in an allocation or just past it, or else in the program's own memory.
// The allocation is retained until svm_release_area.
Area svm_find_area(Context *context, const void *pointer);
void svm_release_area(const Area *area);

// Only a device with fine-grained SVM can use such an allocation in place.
static inline bool svm_suits(const Memory *allocation, const Executor *device)
{
    return !(allocation->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) ||
           (device->device.info.svm_capabilities & CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
}

typedef struct PointerList {
    const void **items; // on the heap
    size_t count;
} PointerList;

// Both return false if memory runs out. The second appends the start of each allocation whose
// UsmKind has a bit in `kinds`.
bool pointer_list_append(PointerList *list, const void *const *pointers, size_t count);
bool svm_list_allocations(Context *context, unsigned kinds, PointerList *list);

// Without a callback, the command frees the allocations itself.
cl_int svm_free_submit(const Submission *submission, void *const *pointers, cl_uint count,
                       SvmFreeCallback callback, void *user_data);
