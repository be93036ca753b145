// Which commands the program has ordered before which, and which of them it knows to have ended.
//
// Commands are dealt into chains, in each of which every command follows the one before. A clock
// counts, for each chain, the commands that precede something. Whatever is not followed exactly is
// taken as ordered, so that a fault may be missed but none is made up: the host's threads count as
// one, a user event precedes all later work, and beyond CHAIN_LIMIT chains are joined.
//
// All of this needs the lock of watch.c.
#pragma once

#include "runtime/queue.h"

enum {
    CHAIN_LIMIT = 32,
};

typedef struct Clock {
    uint32_t counts[CHAIN_LIMIT];
} Clock;

typedef struct Position {
    uint32_t chain;
    uint32_t number; // from 1
} Position;

// An event's watcher_notes.
typedef struct Order {
    Position position;
    Clock clock; // it covers the command itself
    bool blocks;
} Order;

static inline bool clock_covers(const Clock *clock, Position position)
{
    return clock->counts[position.chain] >= position.number;
}

// Both give NULL if memory ran out. The second completes the clock, as the command starts.
const Order *order_submitted(Event *command, const Submission *submission);
const Order *order_started(Event *command);

void order_note_end(const Event *event);

// What the program knows to have ended.
const Clock *host_clock(void);
