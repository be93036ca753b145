// The order among commands. A command is blocked, then ready, then issued to its device, and then
// ends. A device keeps its own work in order, so a command need only wait until those before it are
// issued there; it waits for the end of what runs elsewhere.
//
// All of these need the scheduler's lock. Those that unblock commands return them in `unblocked`.
#pragma once

#include "runtime/event.h"
#include "runtime/executor.h"

void command_list_push(CommandList *list, Event *command);
Event *command_list_pop(CommandList *list); // NULL if it is empty

Executor *event_executor(const Event *event); // NULL for a user event

void graph_add(Event *command, WaitList after, CommandList *unblocked);
void graph_mark_issued(Event *command, CommandList *unblocked);
void graph_mark_ended(Event *event, CommandList *unblocked); // with its `outcome`

// Removes the callbacks that the event's status has made due. They come in the order to call them.
EventCallback *graph_take_due_callbacks(Event *event);
