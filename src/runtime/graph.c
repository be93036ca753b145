#include "runtime/graph.h"

#include "runtime/queue.h"

void command_list_push(CommandList *list, Event *command)
{
    command->next = NULL;
    if (list->last) {
        list->last->next = command;
    } else {
        list->first = command;
    }
    list->last = command;
    list->count++;
}

Event *command_list_pop(CommandList *list)
{
    Event *command = list->first;
    if (command) {
        list->first = command->next;
        if (--list->count == 0) {
            list->last = NULL;
        }
    }
    return command;
}

Executor *event_executor(const Event *event)
{
    return event->queue ? event->queue->executor : NULL;
}

static void remove_blocker(Event *command, CommandList *unblocked)
{
    if (--command->blocker_count == 0) {
        command_list_push(unblocked, command);
    }
}

static void pass_failure(const Event *event, Event *waiter)
{
    if (event->outcome != CL_SUCCESS) {
        waiter->outcome = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
}

static void add_dependency(Event *event, Event *waiter, Dependency *edge, bool passes_failure)
{
    *edge = (Dependency){waiter, passes_failure, event->dependents};
    event->dependents = edge;
    waiter->blocker_count++;
}

void graph_add(Event *command, WaitList after, CommandList *unblocked)
{
    Queue *queue = command->queue;
    for (cl_uint i = 0; i < after.count; i++) {
        Event *event = after.events[i];
        if (event_has_ended(event) ||
            (event->is_issued && event_executor(event) == queue->executor)) {
            pass_failure(event, command);
        } else {
            add_dependency(event, command, &command->dependencies[i], true);
        }
    }
    if (queue->barrier) {
        add_dependency(queue->barrier, command, &command->dependencies[after.count], false);
    }
    if (command->is_barrier) {
        queue->barrier = command;
    }

    command->previous_in_queue = queue->newest;
    if (queue->newest) {
        queue->newest->next_in_queue = command;
        command->blocker_count += command->waits_for_turn;
    } else {
        queue->oldest = command;
    }
    queue->newest = command;
    if (command->blocker_count == 0) {
        command_list_push(unblocked, command);
    }
}

// Only those on one executor, or all if that is NULL.
static void release_dependents(Event *event, const Executor *executor, CommandList *unblocked)
{
    Dependency **link = &event->dependents;
    while (*link) {
        Dependency *edge = *link;
        if (executor && event_executor(edge->waiter) != executor) {
            link = &edge->next;
            continue;
        }
        *link = edge->next;
        if (edge->passes_failure) {
            pass_failure(event, edge->waiter);
        }
        remove_blocker(edge->waiter, unblocked);
    }
}

void graph_mark_issued(Event *command, CommandList *unblocked)
{
    Queue *queue = command->queue;
    Event *previous = command->previous_in_queue;
    Event *next = command->next_in_queue;
    *(previous ? &previous->next_in_queue : &queue->oldest) = next;
    *(next ? &next->previous_in_queue : &queue->newest) = previous;
    if (!previous && next && next->waits_for_turn) {
        remove_blocker(next, unblocked);
    }
    if (queue->barrier == command) {
        queue->barrier = NULL;
    }
    command->is_issued = true;
    release_dependents(command, queue->executor, unblocked);
}

void graph_mark_ended(Event *event, CommandList *unblocked)
{
    atomic_store_explicit(&event->status, event->outcome, memory_order_release);
    release_dependents(event, NULL, unblocked);
}

EventCallback *graph_take_due_callbacks(Event *event)
{
    EventCallback *due = NULL;
    // The event's list has the newest first, and so has each pass over it; `due` reverses both.
    for (cl_int status = MAX(event->status, CL_COMPLETE); status <= CL_SUBMITTED; status++) {
        EventCallback **link = &event->callbacks;
        while (*link) {
            EventCallback *callback = *link;
            if (callback->status == status) {
                *link = callback->next;
                callback->next = due;
                due = callback;
            } else {
                link = &callback->next;
            }
        }
    }
    return due;
}
