// The checks of the host program. All need the lock of watch.c.
#pragma once

#include "emulator/device/finding.h"
#include "emulator/device/region.h"
#include "emulator/host/order.h"
#include "runtime/command_facts.h"

enum {
    NAME_SIZE = 96,
    REMEMBERED_USES = 32,
};

// A buffer has no name, so it is known by the argument that it last was. Both may be empty.
typedef struct MemoryName {
    char kernel[NAME_SIZE];
    char argument[NAME_SIZE];
} MemoryName;

// A command's use of some bytes of a root.
typedef struct MemoryAccess {
    Position position;
    ByteRange bytes;
    bool writes;
    char command[NAME_SIZE]; // as a finding names it
} MemoryAccess;

// A root's watcher_notes.
typedef struct MemoryNotes {
    MemoryName name;
    MemoryAccess *recent; // REMEMBERED_USES of them; see queue_races.c
    unsigned next_recent;

    // Under CL_MEM_USE_HOST_PTR; see host_pointers.c.
    bool has_digest;
    uint64_t digest;
    uint64_t deliveries_at_digest;
    bool was_fetched;
    bool has_unused_results;
    struct MemoryNotes *next;
    struct MemoryNotes **link; // NULL unless it is listed
} MemoryNotes;

// A command that is about to run, or has just run.
typedef struct Watched {
    Event *command;
    const Order *order;
    CommandFacts facts;
} Watched;

// notes.c
MemoryNotes *notes_of(const Memory *memory); // NULL if memory runs out
void forget_notes(Memory *root);
Region *region_of(const Event *command, const Memory *memory); // NULL if the device has no copy
size_t row_start_in(const Area *area, const size_t extent[3], size_t row);
void name_arguments(const Watched *launch);
// The message goes on from the buffer's name and a colon.
void report_host_fault(FindingKind kind, const MemoryName *name, const char *format, ...)
    PRINTF_LIKE(3, 4);

// reads.c
typedef struct HeldRead HeldRead;

void note_read_submitted(const Watched *read);
// Delivers what the command needs. If it is a read that does not block, it is then diverted.
HeldRead *prepare_reads(const Watched *watched);
void hold_read(HeldRead *read, bool has_succeeded);
void deliver_awaited_reads(void);
uint64_t delivery_count(void);
void report_unawaited_reads(void);

// queue_races.c
void check_queue_races(const Watched *watched, const Memory *memory, ByteRange bytes, bool writes);

// host_pointers.c
void follow_host_pointer(const Watched *watched, const Memory *memory, bool reads, bool writes);
void forget_host_pointer(MemoryNotes *notes);
void forget_all_host_pointers(void);

// unwritten.c
void check_reads_written_bytes(const Watched *watched);
