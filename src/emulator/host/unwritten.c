// Finds a read, or a mapping for reading, of bytes that nothing has written. The padding in structs
// and in vectors of three is unwritten too, so short gaps that recur are let be.
#include "emulator/host/checks.h"
#include "runtime/coherence.h"

enum {
    LONGEST_PADDING = 31,
    LARGEST_LONE_RECORD = 128,
};

typedef struct Gaps {
    size_t count;
    size_t bytes;
    size_t longest;
    size_t longest_start;
} Gaps;

static void add_gaps(Gaps *gaps, const uint16_t *marks, size_t at, size_t end)
{
    while (at < end) {
        size_t start = at;
        while (at < end && marks[at] != MARK_SET) {
            at++;
        }
        gaps->count += at > start;
        gaps->bytes += at - start;
        if (at - start > gaps->longest) {
            gaps->longest = at - start;
            gaps->longest_start = start;
        }
        while (at < end && marks[at] == MARK_SET) {
            at++;
        }
    }
}

static Gaps find_gaps(const Watched *watched)
{
    const Transfer *box = &watched->facts.box;
    const Memory *memory = box->from.memory;
    if (memory_is_blank(memory)) {
        // A fresh mapping of this kind is the usual way to get pinned memory.
        bool is_pinned = watched->facts.map_flags && memory->root->flags & CL_MEM_ALLOC_HOST_PTR;
        size_t size = is_pinned || memory->root->is_svm ? 0 : box_volume(box);
        return (Gaps){size > 0, size, size, row_start_in(&box->from, box->extent, 0)};
    }
    Gaps gaps = {0};
    const Region *region = region_of(watched->command, memory);
    if (region && region->marks && memory_is_current(memory, watched->command->queue->executor)) {
        for (size_t row = 0; row < box->extent[1] * box->extent[2]; row++) {
            size_t start = row_start_in(&box->from, box->extent, row);
            add_gaps(&gaps, region->marks, start, start + box->extent[0]);
        }
    }
    return gaps;
}

void check_reads_written_bytes(const Watched *watched)
{
    const CommandFacts *facts = &watched->facts;
    size_t size = box_volume(&facts->box);
    if (size == 0 || !(facts->destination || facts->map_flags == CL_MAP_READ)) {
        return;
    }
    Gaps gaps = find_gaps(watched);
    const MemoryNotes *notes = notes_of(facts->box.from.memory);
    if (notes && (gaps.bytes == size || gaps.longest > LONGEST_PADDING ||
                  (gaps.count == 1 && size > LARGEST_LONE_RECORD))) {
        report_host_fault(FINDING_UNWRITTEN_READ, &notes->name,
                          "the host reads back %zu bytes, of which %zu were never written, such as "
                          "the %zu from byte %zu on",
                          size, gaps.bytes, gaps.longest,
                          gaps.longest_start - facts->box.from.memory->offset);
    }
}
