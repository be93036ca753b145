// A read that does not block goes to memory of the emulator's. It reaches the program only when the
// program learns that it has ended, so data that is used too early is visibly stale.
#include <string.h>

#include "emulator/host/checks.h"
#include "support/heap.h"

// Beyond these the oldest read is delivered early.
enum {
    MOST_HELD_READS = 1024,
    MOST_HELD_BYTES = 256 << 20,
};

struct HeldRead {
    HeldRead *next;
    Position position;
    Transfer box; // as the program asked for it
    size_t size;
    uint8_t bytes[];
};

typedef struct LastRead {
    Position position;
    MemoryName name;
} LastRead;

static HeldRead *held; // in the order that they ran
static size_t held_count;
static size_t held_bytes;
static uint64_t deliveries;
static LastRead last_reads[CHAIN_LIMIT];

static bool is_held_back(const Watched *watched)
{
    return watched->facts.destination && !watched->order->blocks &&
           box_volume(&watched->facts.box) > 0;
}

static void remember(const Watched *read)
{
    LastRead *last = &last_reads[read->order->position.chain];
    const MemoryNotes *notes = notes_of(read->facts.box.from.memory);
    if (read->order->position.number >= last->position.number) {
        last->position = read->order->position;
        last->name = notes ? notes->name : (MemoryName){.kernel = ""};
    }
}

void note_read_submitted(const Watched *read)
{
    if (is_held_back(read)) {
        remember(read);
    }
}

static void deliver(HeldRead **link)
{
    HeldRead *read = *link;
    const Area *to = &read->box.to;
    const size_t *extent = read->box.extent;
    for (size_t row = 0; row < extent[1] * extent[2]; row++) {
        size_t start = row_start_in(to, extent, row);
        memcpy(to->pointer + start, read->bytes + (start - to->offset), extent[0]);
    }
    *link = read->next;
    held_count--;
    held_bytes -= read->size;
    deliveries++;
    heap_free(read);
}

static bool overlaps(const HeldRead *read, const uint8_t *start, size_t size)
{
    uintptr_t first = (uintptr_t)read->box.to.pointer + read->box.to.offset;
    return start && first < (uintptr_t)start + size && (uintptr_t)start < first + read->size;
}

// Whether the command may touch the read's destination.
static bool needs(const Watched *watched, const HeldRead *read)
{
    const Event *command = watched->command;
    const Transfer *box = &watched->facts.box;
    bool is_opaque = command->ops->run && !command->ops->describe; // as a native kernel is
    if (is_opaque || watched->order->blocks) {
        return true;
    }
    bool is_needed =
        !box->from.memory && box_volume(box) > 0 && box->from.pointer &&
        overlaps(read, box->from.pointer + box->from.offset, area_span(&box->from, box->extent));
    if (!box->to.memory && box_volume(box) > 0 && !watched->facts.destination) {
        is_needed |=
            overlaps(read, box->to.pointer + box->to.offset, area_span(&box->to, box->extent));
    }
    for (unsigned i = 0; i < command->use_count; i++) {
        const Memory *root = command->uses[i].memory ? command->uses[i].memory->root : NULL;
        is_needed |= root && (overlaps(read, root->user_pointer, root->size) ||
                              overlaps(read, root->host, root->size));
    }
    return is_needed;
}

HeldRead *prepare_reads(const Watched *watched)
{
    // Reads into the same place must land in order, so all that precede the needed one go too.
    const HeldRead *last_needed = NULL;
    for (const HeldRead *read = held; read; read = read->next) {
        if (clock_covers(&watched->order->clock, read->position) && needs(watched, read)) {
            last_needed = read;
        }
    }
    for (HeldRead **link = &held; last_needed;) {
        last_needed = *link == last_needed ? NULL : last_needed;
        if (clock_covers(&watched->order->clock, (*link)->position)) {
            deliver(link);
        } else {
            link = &(*link)->next;
        }
    }
    if (!is_held_back(watched)) {
        return NULL;
    }
    remember(watched); // by now the buffer has its name
    const Transfer *box = &watched->facts.box;
    size_t size = area_span(&box->to, box->extent);
    HeldRead *read = size <= MOST_HELD_BYTES ? heap_resize(NULL, sizeof *read + size) : NULL;
    while (held &&
           (!read || held_count == MOST_HELD_READS || held_bytes + size > MOST_HELD_BYTES)) {
        deliver(&held);
    }
    if (read) {
        *read = (HeldRead){.position = watched->order->position, .box = *box, .size = size};
        watched->facts.destination->pointer = read->bytes;
        watched->facts.destination->offset = 0;
    }
    return read;
}

void hold_read(HeldRead *read, bool has_succeeded)
{
    if (!has_succeeded) {
        heap_free(read);
        return;
    }
    HeldRead **link = &held;
    while (*link) {
        link = &(*link)->next;
    }
    *link = read;
    held_count++;
    held_bytes += read->size;
    if (clock_covers(host_clock(), read->position)) {
        deliver_awaited_reads();
    }
}

void deliver_awaited_reads(void)
{
    for (HeldRead **link = &held; *link;) {
        if (clock_covers(host_clock(), (*link)->position)) {
            deliver(link);
        } else {
            link = &(*link)->next;
        }
    }
}

uint64_t delivery_count(void)
{
    return deliveries;
}

void report_unawaited_reads(void)
{
    for (const LastRead *last = last_reads; last < last_reads + CHAIN_LIMIT; last++) {
        if (!clock_covers(host_clock(), last->position)) {
            report_host_fault(FINDING_UNAWAITED_READ, &last->name,
                              "a read that does not block was never waited for, so its data never "
                              "arrived. Make it block, wait for its event, or call clFinish");
        }
    }
}
