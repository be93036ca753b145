// A context keeps its allocations in a search tree, ordered by address, and the unified ones also
// in a list.
#include "runtime/svm.h"

#include <search.h>
#include <string.h>

#include "runtime/context.h"
#include "runtime/scheduler.h"
#include "support/heap.h"
#include "support/thread.h"

// Guards every context's tree.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

TAKE_AROUND_FORKS(lock)

// Spare bytes follow each allocation, so its end belongs to no other.
static int compare_ranges(const void *left, const void *right)
{
    const Memory *a = left;
    const Memory *b = right;
    uintptr_t a_start = (uintptr_t)a->user_pointer;
    uintptr_t b_start = (uintptr_t)b->user_pointer;
    return (a_start > b_start + b->size) - (b_start > a_start + a->size);
}

static Memory *find_allocation(Context *context, const void *pointer)
{
    const Memory probe = {.user_pointer = (uint8_t *)pointer};
    Memory *const *node = tfind(&probe, &context->svm_allocations, compare_ranges);
    return node ? *node : NULL;
}

static bool is_large(const Memory *allocation)
{
    return allocation->size > VARIANT_NARROW_OBJECT_SIZE;
}

static void list_allocation(Context *context, Memory *allocation)
{
    allocation->next_allocation = context->allocation_list;
    allocation->allocation_link = &context->allocation_list;
    if (allocation->next_allocation) {
        allocation->next_allocation->allocation_link = &allocation->next_allocation;
    }
    context->allocation_list = allocation;
}

static void unlist_allocation(Memory *allocation)
{
    *allocation->allocation_link = allocation->next_allocation;
    if (allocation->next_allocation) {
        allocation->next_allocation->allocation_link = allocation->allocation_link;
    }
}

// Takes over the allocation, which may be NULL.
static void *add_allocation(Context *context, Memory *allocation)
{
    if (!allocation) {
        return NULL;
    }
    pthread_mutex_lock(&lock);
    bool is_listed = tsearch(allocation, &context->svm_allocations, compare_ranges) != NULL;
    if (is_listed) {
        list_allocation(context, allocation);
    }
    pthread_mutex_unlock(&lock);
    if (!is_listed) {
        memory_release(allocation);
        return NULL;
    }
    context->large_svm_count += is_large(allocation);
    return allocation->user_pointer;
}

void *svm_allocate(Context *context, cl_svm_mem_flags flags, size_t size, size_t alignment)
{
    return add_allocation(context, memory_create_shared(context, flags, size, alignment));
}

void *usm_allocate(Context *context, const UsmTerms *terms, size_t size, size_t alignment)
{
    cl_svm_mem_flags grain = terms->kind == USM_DEVICE ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER;
    Memory *allocation = memory_create_shared(context, CL_MEM_READ_WRITE | grain, size, alignment);
    if (allocation) {
        allocation->usm = *terms;
    }
    return add_allocation(context, allocation);
}

static bool make_room(PointerList *list, size_t more)
{
    const void **items =
        more > 0 ? heap_resize(list->items, (list->count + more) * sizeof *items) : NULL;
    list->items = items ? items : list->items;
    return items || more == 0;
}

bool pointer_list_append(PointerList *list, const void *const *pointers, size_t count)
{
    bool has_room = make_room(list, count);
    for (size_t i = 0; has_room && i < count; i++) {
        list->items[list->count++] = pointers[i];
    }
    return has_room;
}

bool svm_has_allocations(Context *context)
{
    pthread_mutex_lock(&lock);
    bool has_any = context->allocation_list != NULL;
    pthread_mutex_unlock(&lock);
    return has_any;
}

bool svm_list_allocations(Context *context, unsigned kinds, PointerList *list)
{
    pthread_mutex_lock(&lock);
    size_t count = 0;
    for (const Memory *at = context->allocation_list; at; at = at->next_allocation) {
        count++;
    }
    bool has_room = make_room(list, count);
    for (const Memory *at = context->allocation_list; at && has_room; at = at->next_allocation) {
        if (kinds & 1U << at->usm.kind) {
            list->items[list->count++] = at->user_pointer;
        }
    }
    pthread_mutex_unlock(&lock);
    return has_room;
}

bool svm_free(Context *context, const void *pointer)
{
    pthread_mutex_lock(&lock);
    Memory *allocation = find_allocation(context, pointer);
    bool starts_there = allocation && allocation->user_pointer == pointer;
    if (starts_there) {
        tdelete(allocation, &context->svm_allocations, compare_ranges);
        unlist_allocation(allocation);
    }
    pthread_mutex_unlock(&lock);
    if (starts_there) {
        context->large_svm_count -= is_large(allocation);
        memory_release(allocation);
    }
    return starts_there;
}

Area svm_find_area(Context *context, const void *pointer)
{
    Area area = {.pointer = (uint8_t *)pointer};
    pthread_mutex_lock(&lock);
    Memory *allocation = find_allocation(context, pointer);
    if (allocation) {
        area.memory = object_retain(allocation);
        area.offset = (size_t)(area.pointer - allocation->user_pointer);
    }
    pthread_mutex_unlock(&lock);
    return area;
}

void svm_release_area(const Area *area)
{
    if (area->memory) {
        memory_release(area->memory);
    }
}

typedef struct FreeCommand {
    SvmFreeCallback callback;
    void *user_data;
    Event *returned; // a user event, which ends when the callback has returned
    cl_uint count;
    void *pointers[];
} FreeCommand;

static cl_int run_free(Event *command, DeviceError *error)
{
    (void)error;
    const FreeCommand *work = command->payload;
    for (cl_uint i = 0; i < work->count && !work->callback; i++) {
        svm_free(command->context, work->pointers[i]);
    }
    return CL_SUCCESS;
}

static void CL_CALLBACK call_program_to_free(cl_event command, cl_int status, void *unused)
{
    (void)unused;
    FreeCommand *work = command->payload;
    if (status == CL_COMPLETE) {
        work->callback(command->queue, work->count, work->pointers, work->user_data);
    }
    scheduler_end_user_event(work->returned, status);
    event_release(work->returned);
}

// The program's function may block, so it runs as the command's callback, which holds no device. A
// second command waits for it to return, and stands for the whole.
static cl_int submit_with_callback(const Submission *submission, Event *command)
{
    static const CommandOps no_work = {0};
    Queue *queue = submission->queue;
    Event *returned = user_event_create(queue->context);
    CommandShape shape = {.type = submission->type, .ops = &no_work};
    Event *end = returned ? command_create(queue, &shape, 1) : NULL;
    ((FreeCommand *)command->payload)->returned = returned;
    EventCallback callback = {.listener = call_program_to_free, .status = CL_COMPLETE};
    if (!end || !scheduler_add_callback(command, callback)) {
        Event *unused[] = {command, returned, end};
        for (size_t i = 0; i < COUNT_OF(unused) && unused[i]; i++) {
            event_release(unused[i]);
        }
        return CL_OUT_OF_HOST_MEMORY;
    }
    object_retain(returned);
    queue_submit(&(Submission){.queue = queue, .after = submission->after}, command);
    cl_int status = queue_submit(
        &(Submission){.queue = queue, .after = {1, &returned}, .event = submission->event}, end);
    event_release(returned);
    scheduler_flush(queue->executor);
    return status;
}

cl_int svm_free_submit(const Submission *submission, void *const *pointers, cl_uint count,
                       SvmFreeCallback callback, void *user_data)
{
    static const CommandOps ops = {.run = run_free};
    CommandShape shape = {submission->type, &ops, 0, sizeof(FreeCommand) + count * sizeof(void *)};
    Event *command = command_create(submission->queue, &shape, submission->after.count);
    if (!command) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    FreeCommand *work = command->payload;
    *work = (FreeCommand){.callback = callback, .user_data = user_data, .count = count};
    if (count > 0) {
        memcpy(work->pointers, pointers, count * sizeof *pointers);
    }
    command->is_long = true; // memory must not wait to be freed until someone waits for that
    return callback ? submit_with_callback(submission, command) : queue_submit(submission, command);
}
