// Command queues. In order, each command waits for its turn; out of order, only markers and
// barriers do.
#pragma once

#include "runtime/event.h"

enum {
    QUEUE_PROPERTY_LIMIT = 13, // six pairs, with an emulated device's hints, and the final zero
    USUAL_DEVICE_QUEUE_SIZE = 4 << 20, // a launch has at least so many bytes for its requests
    DEVICE_QUEUE_SIZE_LIMIT = 256 << 20,
};

struct _cl_command_queue {
    Object object;
    Context *context;
    Executor *executor;
    cl_command_queue_properties properties;
    cl_queue_properties property_list[QUEUE_PROPERTY_LIMIT]; // as the program gave it
    size_t property_count;
    cl_uint size; // of a queue on the device, which takes no commands from the host; else 0
    atomic_int unreported_failure;
    atomic_uint retain_count; // the program's own, beyond its first reference
    void *watcher_notes;      // from the heap, and freed with the queue

    // The scheduler's, under its lock. These commands are not issued yet.
    Event *oldest;
    Event *newest;
    Event *barrier;
    bool is_default; // of its device's queues
    Queue *next_in_context;
    Queue **link;
};

// What every call that enqueues a command has in common.
typedef struct Submission {
    Queue *queue;
    cl_command_type type;
    WaitList after;
    bool blocks;
    Event **event; // may be NULL
} Submission;

Queue *queue_create(Context *context, Executor *executor, cl_command_queue_properties properties,
                    cl_uint size);
void queue_release(Queue *queue);

// What a context has on one of its devices. Kernels use a queue only as a name.
typedef struct DeviceQueues {
    Queue *default_queue; // not retained; may be NULL
    cl_uint largest_size;
} DeviceQueues;

DeviceQueues queues_on_device(const Context *context, const Executor *executor);
// Retained, or NULL.
Queue *queue_find_default(const Context *context, const Executor *executor);
void queue_make_default(Queue *queue);

// Takes over a command made for this submission. If it blocks, the result is that of the command,
// or else of an earlier one that the device failed to run.
cl_int queue_submit(const Submission *submission, Event *command);

// A command with no work. A marker or a barrier without a wait list follows all earlier commands.
cl_int queue_submit_marker(const Submission *submission);
cl_int queue_finish(Queue *queue);
