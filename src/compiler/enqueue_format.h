// The buffer behind IR_HIDDEN_ENQUEUE. The runtime writes its header before a launch,
// builtins/enqueue.cl appends requests, and the runtime carries those out afterwards.
#pragma once

#include <stdint.h>

enum {
    CAPTURES_SIZE_LIMIT = 64 << 10,
};

typedef struct EnqueueHeader {
    uint32_t used;             // bytes of requests; it may pass the capacity
    uint32_t event_count;      // events are numbered from 1, through all of a launch's descendants
    uint32_t has_lost_request; // of a function that cannot fail
    uint32_t capacity;

    // Of the device.
    uint32_t max_group_size;
    uint32_t max_item_sizes[3];
    uint32_t preferred_group_multiple;
    uint32_t sub_group_size;
    uint32_t local_memory_size;
    uint32_t allows_non_uniform_groups;
    uint64_t default_queue; // 0 if there is none

    uint64_t timed_count; // of the EventTimes, by event number, that follow the requests' room
} EnqueueHeader;

// From its command's start. Both are 0 until that has completed.
typedef struct EventTimes {
    uint64_t to_end;
    uint64_t to_completion;
} EventTimes;

typedef enum RequestKind {
    REQUEST_KERNEL,
    REQUEST_PROFILE, // a kernel that goes ahead of others
    REQUEST_MARKER,
    REQUEST_STATUS, // of a user event
} RequestKind;

// It is followed by a word for each event that it waits for, one for the size of each local
// argument, and then what the block has captured.
typedef struct EnqueueRequest {
    uint32_t size; // of all that, as a multiple of 8; 0 ends the requests
    uint32_t kind;
    uint32_t event; // its own, or 0
    uint32_t wait_count;
    int32_t value; // the kernel's place in its module, or the status
    uint32_t dimensions;
    uint64_t global_offset[3];
    uint64_t global_size[3];
    uint64_t local_size[3]; // all 0 if the device is to choose
} EnqueueRequest;
