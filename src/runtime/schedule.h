// Moves an executor's commands from ready to issued to ended, on the thread that owns it. This is
// the scheduler's lower half: scheduler.h decides which thread that is, and when. Every function
// needs the scheduler's lock, and may let go of it for a while.
#pragma once

#include "runtime/event.h"
#include "runtime/executor.h"

enum {
    LONG_BACKLOG = 2048, // commands
};

// Raised when something happens that a thread other than an idle worker may be waiting for.
extern Signal scheduler_progress;

bool schedule_has_work(const Schedule *schedule);
bool schedule_has_unattended_work(const Schedule *schedule); // to do though nobody waits for it

// Wakes the threads that could do the executor's work.
void schedule_announce_work(Executor *executor);
void schedule_make_ready(CommandList *unblocked);
// Consumes one reference to each event.
void schedule_end_events(CommandList ended);
void schedule_call_due_callbacks(Event *event);

// Owns the executor until `awaited` has ended or, without one, until only unflushed work is left.
void schedule_work_as_owner(Executor *executor, Event *awaited);
void schedule_do_chores(Executor *executor);
// It may return early.
void schedule_wait_for_progress(uint64_t spin_nanoseconds);
