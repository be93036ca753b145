// Programs enqueue commands by the thousand and then wait for all of them, which would make the C
// heap grow and shrink each time. So blocks of the usual size are kept for reuse.
#include "runtime/event.h"

#include <pthread.h>
#include <string.h>

#include "runtime/context.h"
#include "runtime/memory.h"
#include "runtime/queue.h"
#include "support/heap.h"
#include "support/thread.h"

enum {
    POOLED_BLOCK_SIZE = 960, // an odd number of cache lines, so that headers spread over all sets
    POOL_LIMIT = 4096,
    PAYLOAD_ALIGNMENT = 16,
};

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static Event *pool;
static size_t pool_count;

TAKE_AROUND_FORKS(pool_lock)

static Event *take_from_pool(void)
{
    pthread_mutex_lock(&pool_lock);
    Event *event = pool;
    if (event) {
        pool = event->next;
        pool_count--;
    }
    pthread_mutex_unlock(&pool_lock);
    return event;
}

static bool return_to_pool(Event *event)
{
    pthread_mutex_lock(&pool_lock);
    bool has_room = pool_count < POOL_LIMIT;
    if (has_room) {
        event->next = pool;
        pool = event;
        pool_count++;
    }
    pthread_mutex_unlock(&pool_lock);
    return has_room;
}

static Event *allocate_event(Context *context, size_t size)
{
    bool is_pooled = size <= POOLED_BLOCK_SIZE;
    Event *event = is_pooled ? take_from_pool() : NULL;
    if (!event) {
        event = heap_alloc_aligned(MAX(size, POOLED_BLOCK_SIZE), PAYLOAD_ALIGNMENT);
    }
    if (event) {
        *event = (Event){.context = context, .is_pooled = is_pooled};
        object_init(&event->object, OBJECT_EVENT, &context->object);
    }
    return event;
}

Event *command_create(Queue *queue, const CommandShape *shape, cl_uint wait_count)
{
    size_t uses_at = sizeof(Event) + ((size_t)wait_count + 1) * sizeof(Dependency);
    size_t uses_size = shape->use_count * sizeof(MemoryUse);
    size_t payload_at = align_up(uses_at + uses_size, PAYLOAD_ALIGNMENT);
    Event *command = allocate_event(queue->context, payload_at + shape->payload_size);
    if (!command) {
        return NULL;
    }
    char *block = (char *)command;
    command->queue = object_retain(queue);
    command->type = shape->type;
    command->ops = shape->ops;
    command->dependencies = (void *)(block + sizeof(Event));
    command->uses = memset(block + uses_at, 0, uses_size);
    command->use_count = shape->use_count;
    command->payload = block + payload_at;
    atomic_init(&command->status, CL_QUEUED);
    return command;
}

Event *user_event_create(Context *context)
{
    Event *event = allocate_event(context, sizeof *event);
    if (event) {
        object_retain(context);
        event->type = CL_COMMAND_USER;
        atomic_init(&event->status, CL_SUBMITTED);
    }
    return event;
}

void event_release(Event *event)
{
    if (!object_drop(&event->object)) {
        return;
    }
    while (event->callbacks) {
        EventCallback *callback = event->callbacks;
        event->callbacks = callback->next;
        heap_free(callback);
    }
    if (event->watcher_notes) {
        heap_free(event->watcher_notes);
    }
    if (event->queue) {
        queue_release(event->queue);
    } else {
        context_release(event->context);
    }
    if (!event->is_pooled || !return_to_pool(event)) {
        heap_free(event);
    }
}

void command_use(Event *command, unsigned index, Memory *memory, bool writes)
{
    command->uses[index] = (MemoryUse){.memory = object_retain(memory), .writes = writes};
}

void command_discard_work(Event *command)
{
    if (command->ops->discard) {
        command->ops->discard(command);
    }
    for (unsigned i = 0; i < command->use_count; i++) {
        if (command->uses[i].memory) {
            memory_release(command->uses[i].memory);
        }
    }
}
