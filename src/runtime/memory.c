#include "runtime/memory.h"

#include <string.h>
#include <sys/mman.h>

#include "compiler/pipe_format.h"
#include "runtime/coherence.h"
#include "runtime/context.h"
#include "runtime/mapping.h"
#include "runtime/scheduler.h"
#include "runtime/transfer.h"
#include "runtime/watcher.h"
#include "support/heap.h"

enum {
    SPARE_BYTES = 128,
    IN_PLACE_ALIGNMENT = 8, // of the largest scalar, which is all that the CPU engines assume
    HUGE_PAGE_SIZE = 2 << 20,

    // Kernels walk several buffers in step. If those began at the same place in a page, their
    // lines would compete for one cache set, and loads would wait for unrelated stores.
    STAGGERED_SIZE = 64 << 10,
    STAGGER_COUNT = 8,
    LINE_STAGGER = 5 * MEMORY_ALIGNMENT,
    PAGE_STAGGER = 4096,
};

static uint8_t *allocate_host_bytes(size_t size, size_t alignment, void **allocation)
{
    static atomic_uint staggered_count;
    bool is_huge = size >= HUGE_PAGE_SIZE;
    size_t stagger = 0;
    if (size >= STAGGERED_SIZE && alignment <= MEMORY_ALIGNMENT) {
        stagger = (atomic_fetch_add(&staggered_count, 1) % STAGGER_COUNT) *
                  (LINE_STAGGER + (is_huge ? PAGE_STAGGER : 0));
    }
    size_t total = 0;
    if (__builtin_add_overflow(size, stagger + SPARE_BYTES, &total)) {
        return NULL;
    }
    *allocation =
        heap_alloc_aligned(total, MAX(alignment, is_huge ? HUGE_PAGE_SIZE : MEMORY_ALIGNMENT));
    if (!*allocation) {
        return NULL;
    }
#ifdef __linux__
    if (is_huge) {
        madvise(*allocation, total - total % HUGE_PAGE_SIZE, MADV_HUGEPAGE);
    }
#endif
    return (uint8_t *)*allocation + stagger;
}

uint8_t *memory_host_bytes(Memory *root)
{
    uint8_t *existing = atomic_load(&root->host);
    if (existing) {
        return existing;
    }
    void *allocation = NULL;
    uint8_t *bytes = allocate_host_bytes(root->size, MEMORY_ALIGNMENT, &allocation);
    if (bytes && !atomic_compare_exchange_strong(&root->host, &existing, bytes)) {
        heap_free(allocation);
        return existing;
    }
    if (bytes) {
        root->host_allocation = allocation;
    }
    return bytes;
}

static Memory *create_object(Context *context, cl_mem_flags flags, size_t size)
{
    Memory *memory = heap_alloc(sizeof *memory);
    if (memory) {
        object_init(&memory->object, OBJECT_MEMORY, &context->object);
        memory->context = object_retain(context);
        memory->type = CL_MEM_OBJECT_BUFFER;
        memory->flags = flags;
        memory->size = size;
        memory->root = memory;
    }
    return memory;
}

typedef struct FirstCopy {
    const Transfer *transfer;
    cl_int status;
    DeviceError error;
} FirstCopy;

static void make_first_copy(Executor *executor, void *context)
{
    FirstCopy *copy = context;
    copy->status = transfer_now(executor, copy->transfer, &copy->error);
}

// `contents` is the copy from the program's pointer, for the flags that call for one.
static cl_int give_contents(Memory *memory, const Transfer *contents)
{
    Context *context = memory->context;
    if (memory->flags & CL_MEM_USE_HOST_PTR) {
        memory->user_pointer = contents->from.pointer;
        if ((uintptr_t)memory->user_pointer % IN_PLACE_ALIGNMENT == 0 ||
            !context->needs_host_memory) {
            memory->host = memory->user_pointer;
            memory_mark_written(memory, HOST);
            return CL_SUCCESS;
        }
    }
    if (context->needs_host_memory && !memory_host_bytes(memory)) {
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    if (!contents->from.pointer) {
        return CL_SUCCESS;
    }
    Executor *device = context->made_with.devices.items[0];
    FirstCopy copy = {.transfer = contents};
    if (context->needs_host_memory || context->moves_memory) {
        make_first_copy(HOST, &copy);
    } else if (!scheduler_call(device, make_first_copy, &copy)) {
        copy.status = executor_fail_as_orphan(device, &copy.error);
    }
    if (copy.status != CL_SUCCESS) {
        context_report(context, copy.error.reason);
    }
    return copy.status;
}

static cl_int finish_creating(Memory *memory, const Transfer *contents, Memory **created)
{
    cl_int status = give_contents(memory, contents);
    if (status == CL_SUCCESS) {
        *created = memory;
    } else {
        memory_release(memory);
    }
    return status;
}

cl_int buffer_create(Context *context, cl_mem_flags flags, size_t size, void *host_pointer,
                     Memory **created)
{
    Memory *buffer = create_object(context, flags, size);
    if (!buffer) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    Transfer contents = {{.memory = buffer}, {.pointer = host_pointer}, {size, 1, 1}};
    return finish_creating(buffer, &contents, created);
}

cl_int image_create(Context *context, cl_mem_flags flags, cl_mem_object_type type,
                    const ImageLayout *layout, void *host_pointer, Memory **created)
{
    ImageLayout own = *layout;
    size_t row_size = layout->extent[0] * layout->pixel_size;
    if (!(flags & CL_MEM_USE_HOST_PTR)) {
        own.row_pitch = row_size;
        own.slice_pitch = row_size * layout->extent[1];
    }
    Memory *image = create_object(context, flags, own.slice_pitch * own.extent[2]);
    if (!image) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    image->type = type;
    image->image = own;
    Transfer contents = {
        .to = {.memory = image, .row_pitch = own.row_pitch, .slice_pitch = own.slice_pitch},
        .from = {.pointer = host_pointer,
                 .row_pitch = layout->row_pitch,
                 .slice_pitch = layout->slice_pitch},
        .extent = {row_size, layout->extent[1], layout->extent[2]},
    };
    return finish_creating(image, &contents, created);
}

cl_int pipe_create(Context *context, cl_mem_flags flags, PipeShape shape, Memory **created)
{
    size_t ring_length = (size_t)1 << floor_log2(2 * (uint64_t)shape.capacity - 1);
    Memory *pipe =
        create_object(context, flags, PIPE_HEADER_SIZE + ring_length * shape.packet_size);
    if (!pipe) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    pipe->type = CL_MEM_OBJECT_PIPE;
    pipe->pipe = shape;
    uint8_t *bytes = memory_host_bytes(pipe);
    if (!bytes) {
        memory_release(pipe);
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    const PipeHeader header = {.packet_size = shape.packet_size,
                               .capacity = shape.capacity,
                               .ring_mask = (uint32_t)ring_length - 1};
    memcpy(bytes, &header, sizeof header);
    memory_mark_written(pipe, HOST);
    *created = pipe;
    return CL_SUCCESS;
}

Memory *memory_create_view(Memory *parent, cl_mem_flags flags, size_t offset, size_t size)
{
    Memory *view = create_object(parent->context, flags, size);
    if (view) {
        object_retain(parent);
        view->parent = parent->is_svm ? NULL : parent;
        view->root = parent->root;
        view->offset = parent->offset + offset;
        view->user_pointer = parent->user_pointer ? parent->user_pointer + offset : NULL;
    }
    return view;
}

Memory *memory_create_shared(Context *context, cl_mem_flags flags, size_t size, size_t alignment)
{
    Memory *memory = create_object(context, flags, size);
    if (!memory) {
        return NULL;
    }
    memory->is_svm = true;
    memory->user_pointer = allocate_host_bytes(size, alignment, &memory->host_allocation);
    memory->host = memory->user_pointer;
    if (!memory->user_pointer) {
        memory_release(memory);
        return NULL;
    }
    return memory;
}

// Visits each device that has a copy, as a chore there, and frees the object after the last.
static void remove_copies(Executor *executor, void *context)
{
    Memory *memory = context;
    for (size_t i = 0; i < DEVICE_LIMIT; i++) {
        DeviceCopy *copy = &memory->copies[i];
        if (copy->storage && copy->executor != executor) {
            memory->removal = (Chore){.run = remove_copies, .context = memory};
            scheduler_post(copy->executor, &memory->removal);
            return;
        }
        if (copy->storage) {
            executor_free(executor, copy->storage);
            copy->storage = NULL;
        }
    }
    heap_free(memory);
}

static void destroy_memory(void *argument)
{
    Memory *memory = argument;
    mapping_forget_all(memory);
    if (watcher) {
        watcher->forget_memory(memory);
    }
    Destructor destructor;
    while (destructor_pop(&memory->destructors, &destructor)) {
        destructor.of_memory(memory, destructor.user_data);
    }
    if (memory->root != memory) {
        memory_release(memory->parent ? memory->parent : memory->root);
    }
    context_release(memory->context);
    heap_free(memory->host_allocation);
    heap_free(memory->gl_object);
    remove_copies(HOST, memory);
}

void memory_release(Memory *memory)
{
    if (!object_drop(&memory->object)) {
        return;
    }
    if (memory->destructors) {
        memory->destruction = (Callback){.run = destroy_memory, .argument = memory};
        callback_make(&memory->context->callbacks, &memory->destruction);
    } else {
        destroy_memory(memory);
    }
}

Sampler *sampler_create(Context *context, cl_bool normalized, cl_addressing_mode addressing,
                        cl_filter_mode filter)
{
    Sampler *sampler = heap_alloc(sizeof *sampler);
    if (sampler) {
        object_init(&sampler->object, OBJECT_SAMPLER, &context->object);
        sampler->context = object_retain(context);
        sampler->normalized = normalized;
        sampler->addressing = addressing;
        sampler->filter = filter;
    }
    return sampler;
}

void sampler_release(Sampler *sampler)
{
    if (object_drop(&sampler->object)) {
        context_release(sampler->context);
        heap_free(sampler);
    }
}
