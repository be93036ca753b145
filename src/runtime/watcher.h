// Lets the emulator follow what the host program does with commands and memory objects. Any thread
// may call these, but never with the scheduler's lock.
#pragma once

#include "runtime/queue.h"

typedef struct Watcher {
    // Before the command can run.
    void (*note_submission)(Event *command, const Submission *submission);
    // Runs the command in the scheduler's place, and sets its times.
    cl_int (*run)(Event *command, DeviceError *error);
    // The program is being told that the event has ended, or is itself ending a user event.
    void (*note_end)(Event *event);
    // The object is being destroyed.
    void (*forget_memory)(Memory *memory);
} Watcher;

// NULL, unless it was set before the first context was made.
extern const Watcher *watcher;

static inline void watcher_note_end(Event *event)
{
    if (watcher && event_has_ended(event)) {
        watcher->note_end(event);
    }
}
