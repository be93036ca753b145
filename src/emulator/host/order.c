#include "emulator/host/order.h"

#include "support/heap.h"

// A queue's watcher_notes.
typedef struct QueueOrder {
    Clock of_all;
    Clock of_barrier;
} QueueOrder;

static Clock chain_lengths;
static Clock known_to_host;
static Clock known_at_user_event; // the last that was set

static void join(Clock *clock, const Clock *other)
{
    for (size_t i = 0; i < CHAIN_LIMIT; i++) {
        clock->counts[i] = MAX(clock->counts[i], other->counts[i]);
    }
}

// The first chain whose commands all precede, or else each in turn.
static uint32_t choose_chain(const Clock *clock)
{
    static uint32_t next_to_join;
    for (uint32_t chain = 0; chain < CHAIN_LIMIT; chain++) {
        if (clock->counts[chain] == chain_lengths.counts[chain]) {
            return chain;
        }
    }
    return next_to_join++ % CHAIN_LIMIT;
}

const Order *order_submitted(Event *command, const Submission *submission)
{
    Queue *queue = command->queue;
    if (!queue->watcher_notes) {
        queue->watcher_notes = heap_alloc(sizeof(QueueOrder));
    }
    QueueOrder *earlier = queue->watcher_notes;
    Order *order = earlier ? heap_alloc(sizeof *order) : NULL;
    if (!order) {
        return NULL;
    }
    order->blocks = submission->blocks;
    order->clock = known_to_host;
    join(&order->clock, command->waits_for_turn ? &earlier->of_all : &earlier->of_barrier);
    for (cl_uint i = 0; i < submission->after.count; i++) {
        const Order *awaited = submission->after.events[i]->watcher_notes;
        if (awaited) {
            join(&order->clock, &awaited->clock);
        }
    }
    uint32_t chain = choose_chain(&order->clock);
    order->position = (Position){chain, ++chain_lengths.counts[chain]};
    order->clock.counts[chain] = order->position.number;
    join(&earlier->of_all, &order->clock);
    if (command->is_barrier) {
        join(&earlier->of_barrier, &order->clock);
    }
    command->watcher_notes = order;
    return order;
}

const Order *order_started(Event *command)
{
    Order *order = command->watcher_notes;
    if (order) {
        join(&order->clock, &known_at_user_event);
    }
    return order;
}

void order_note_end(const Event *event)
{
    const Order *order = event->watcher_notes;
    if (order) {
        join(&known_to_host, &order->clock);
    } else if (!event->queue) {
        known_at_user_event = known_to_host;
    }
}

const Clock *host_clock(void)
{
    return &known_to_host;
}
