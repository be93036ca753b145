// Where a memory object's bytes are current, and moving them to where they are needed.
//
// A place is named by an executor: its device's storage if it has any, and otherwise host memory.
// The caller must own that executor, and hold the claim of the command that it is running.
#pragma once

#include "runtime/event.h"
#include "runtime/memory.h"

#define HOST ((Executor *)NULL)

bool memory_is_current(const Memory *memory, const Executor *place);
bool memory_is_blank(const Memory *memory); // nothing has been put in it yet

// Makes the bytes current in that place, and says where they are.
cl_int memory_fetch(Memory *memory, Executor *place, LaunchMemory *found, DeviceError *error);
// The same, for a caller that will overwrite all of the root.
cl_int memory_make_room(Memory *memory, Executor *place, LaunchMemory *found, DeviceError *error);

// As memory_host_bytes, but for any thread that is about to map the root. Where the context's only
// device shares the host's memory, they are that device's own, and nothing is ever copied.
uint8_t *memory_bytes_to_map(Memory *root);

// All other places become stale.
void memory_mark_written(Memory *memory, const Executor *place);

// A root moves as a whole, so two devices must take turns even with separate parts of it, unless
// both only read what they already have. A command claims all of its memory or none. Both need the
// scheduler's lock.
bool memory_try_claim(Event *command);
void memory_end_claim(Event *command);
