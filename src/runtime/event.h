// Events. Each but a user event is also a command, and carries its work in the same block.
#pragma once

#include "runtime/callback.h"
#include "runtime/device.h"
#include "runtime/object.h"

typedef struct MemoryUse {
    Memory *memory; // retained; may be NULL
    bool writes;
    bool is_exclusive; // see memory_try_claim
} MemoryUse;

typedef struct CommandFacts CommandFacts;

typedef struct CommandOps {
    // Any may be NULL. `run` is called by the owner of the queue's executor.
    cl_int (*run)(Event *command, DeviceError *error);
    void (*discard)(Event *command); // frees what the payload holds, whether or not it ran
    void (*describe)(Event *command, CommandFacts *facts); // see command_facts.h
} CommandOps;

// An edge from an event to a command that waits for it. It is stored in the latter.
typedef struct Dependency {
    Event *waiter;
    bool passes_failure;
    struct Dependency *next;
} Dependency;

typedef void(CL_CALLBACK *EventListener)(cl_event event, cl_int status, void *user_data);

typedef struct EventCallback {
    EventListener listener;
    void *user_data;
    cl_int status; // that it waits for
    struct EventCallback *next;
    Event *event; // retained, once it is due
    Callback call;
} EventCallback;

typedef enum EventTime {
    TIME_QUEUED,
    TIME_SUBMITTED,
    TIME_STARTED,
    TIME_ENDED,
    TIME_OWN_END, // of a kernel that may enqueue, before its children; otherwise 0
    TIME_COUNT,
} EventTime;

typedef struct WaitList {
    cl_uint count;
    Event *const *events;
} WaitList;

struct _cl_event {
    Object object;
    Context *context;
    Queue *queue; // NULL for a user event
    cl_command_type type;
    atomic_int status;
    bool is_pooled;
    bool is_profiled; // the program may ask for its times
    bool is_timed;    // for the program, or for the trace
    cl_ulong times[TIME_COUNT];
    uint64_t timing_ticket; // not 0 while its device still owes it its times
    void *watcher_notes;    // from the heap, and freed with the event

    const CommandOps *ops;
    void *payload;
    MemoryUse *uses;
    unsigned use_count;
    unsigned indirect_kinds; // a bit for each UsmKind of which it may use any allocation
    bool uses_pipe;          // so it claims its memory, even where none moves
    bool waits_for_turn;     // it follows all earlier commands of its queue
    bool is_barrier;         // all later ones follow it
    bool is_long;            // worth starting before anyone waits for it

    // The scheduler's, under its lock.
    uint64_t number; // among those submitted to its executor
    bool is_issued;
    bool is_awaited;
    cl_int outcome; // the status that it will end with, as far as is known
    unsigned blocker_count;
    Dependency *dependencies; // room for the wait list and one more
    Dependency *dependents;
    EventCallback *callbacks;
    Event *next; // in a CommandList
    Event *previous_in_queue;
    Event *next_in_queue;
};

typedef struct CommandShape {
    cl_command_type type;
    const CommandOps *ops;
    unsigned use_count;  // they start empty
    size_t payload_size; // it is not cleared
} CommandShape;

// Both return NULL if memory runs out.
Event *command_create(Queue *queue, const CommandShape *shape, cl_uint wait_count);
Event *user_event_create(Context *context);
void event_release(Event *event);

void command_use(Event *command, unsigned index, Memory *memory, bool writes);
// Releases all that the work needed.
void command_discard_work(Event *command);

static inline bool event_has_ended(Event *event)
{
    return atomic_load_explicit(&event->status, memory_order_acquire) <= CL_COMPLETE;
}
