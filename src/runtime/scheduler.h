// Decides when commands run, and on which thread.
//
// Commands pile up until a thread waits for one, and then run on that thread, so a program of many
// small launches wakes no other. Each device also has a worker thread, started when first needed,
// for work that must proceed unattended. A device that needs its own thread runs only there.
#pragma once

#include "runtime/event.h"
#include "runtime/executor.h"

// Before any other use of the executor. False if it needs a thread and cannot have one.
bool scheduler_add(Executor *executor);
// In the child of a fork. Needs the lock.
void scheduler_forget_threads(void);

// Takes over one reference to the command.
void scheduler_submit(Event *command, WaitList after);

// Returns the status that the event ended with.
cl_int scheduler_wait(Event *event);
// Whether all of them succeeded.
bool scheduler_wait_for_all(WaitList list);
// For the commands submitted so far that may use this unified allocation.
void scheduler_wait_for_users(const Memory *allocation);

// The executor's commands will complete without anyone waiting for them.
void scheduler_flush(Executor *executor);
// They will be issued, after a moment in which a thread may still come to wait for them.
void scheduler_nudge(Executor *executor);

// For a flushed queue that the program is letting go of. Programs count on other drivers to finish
// its reads by then, and free their destinations. This gives up if they are blocked, or take long.
void scheduler_await_reads(Queue *queue);

// False if the event has ended before.
bool scheduler_end_user_event(Event *event, cl_int status);
// False if memory runs out.
bool scheduler_add_callback(Event *event, EventCallback callback);

// Both run a function as the executor's owner. A posted chore may free itself. An orphaned executor
// runs neither, and the call returns false.
bool scheduler_call(Executor *executor, void (*run)(Executor *executor, void *context),
                    void *context);
void scheduler_post(Executor *executor, Chore *chore);
