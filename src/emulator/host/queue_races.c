// Finds two commands that use the same bytes, where one writes and nothing orders them.
#include <string.h>

#include "emulator/host/checks.h"
#include "support/heap.h"

static MemoryAccess access_by(const Watched *watched, ByteRange bytes, bool writes)
{
    MemoryAccess access = {.position = watched->order->position, .bytes = bytes, .writes = writes};
    if (watched->facts.launch) {
        snprintf(access.command, NAME_SIZE, "kernel '%.80s'",
                 watched->facts.launch->kernel->kernel->name);
    } else {
        snprintf(access.command, NAME_SIZE, "a%s %s command",
                 *watched->facts.transfer_name == 'u' ? "n" : "", watched->facts.transfer_name);
    }
    return access;
}

static bool are_rivals(const MemoryAccess *a, const MemoryAccess *b)
{
    return (a->writes || b->writes) && a->bytes.start < b->bytes.end &&
           b->bytes.start < a->bytes.end;
}

// Whatever races with the earlier access then races with the later one too.
static bool supersedes(const MemoryAccess *later, const MemoryAccess *earlier)
{
    return (later->writes || !earlier->writes) && later->bytes.start <= earlier->bytes.start &&
           later->bytes.end >= earlier->bytes.end;
}

void check_queue_races(const Watched *watched, const Memory *memory, ByteRange bytes, bool writes)
{
    MemoryNotes *notes = notes_of(memory);
    if (notes && !notes->recent) {
        notes->recent = heap_alloc(REMEMBERED_USES * sizeof *notes->recent);
    }
    if (!notes || !notes->recent || bytes.start == bytes.end) {
        return;
    }
    MemoryAccess access = access_by(watched, bytes, writes);
    const MemoryAccess *rival = NULL;
    MemoryAccess *spare = NULL;
    for (MemoryAccess *earlier = notes->recent; earlier < notes->recent + REMEMBERED_USES;
         earlier++) {
        if (!clock_covers(&watched->order->clock, earlier->position)) {
            rival = are_rivals(&access, earlier) ? earlier : rival;
        } else if (!spare && (earlier->position.number == 0 || supersedes(&access, earlier))) {
            spare = earlier;
        }
    }
    if (rival) {
        report_host_fault(FINDING_QUEUE_RACE, &notes->name,
                          "%s %s byte %zu, which %s %s, and nothing orders the two. Give one the "
                          "other's event to wait for",
                          access.command, writes ? "writes" : "reads",
                          MAX(bytes.start, rival->bytes.start), rival->command,
                          rival->writes ? "writes" : "reads");
    }
    *(spare ? spare : &notes->recent[notes->next_recent++ % REMEMBERED_USES]) = access;
}
