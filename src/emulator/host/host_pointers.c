// Under CL_MEM_USE_HOST_PTR the emulated device works in a copy, as a discrete GPU does. A program
// that uses its pointer without mapping then reads stale data, or writes what no kernel sees.
#include "emulator/host/checks.h"
#include "support/hash.h"

// A large buffer is sampled, so that a launch costs no more for it.
enum {
    SAMPLE_SIZE = 256,
    SAMPLE_COUNT = 256,
};

static MemoryNotes *listed;

static uint64_t digest_of(const Memory *root)
{
    if (root->size <= (size_t)SAMPLE_SIZE * SAMPLE_COUNT) {
        return hash_bytes(root->user_pointer, root->size);
    }
    Hash128 hash = hash_bytes_128(root->user_pointer + root->size - SAMPLE_SIZE, SAMPLE_SIZE);
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        hash = hash_extend(hash, root->user_pointer + root->size / SAMPLE_COUNT * i, SAMPLE_SIZE);
    }
    return hash.low;
}

static void list(MemoryNotes *notes)
{
    notes->next = listed;
    notes->link = &listed;
    if (listed) {
        listed->link = &notes->next;
    }
    listed = notes;
}

void follow_host_pointer(const Watched *watched, const Memory *memory, bool reads, bool writes)
{
    const Memory *root = memory->root;
    MemoryNotes *notes = root->user_pointer && !root->is_svm ? notes_of(root) : NULL;
    if (!notes) {
        return;
    }
    if (!notes->link) {
        list(notes);
    }
    bool is_launch = watched->facts.launch != NULL;
    uint64_t digest = digest_of(root);
    if (is_launch && reads && notes->has_digest && digest != notes->digest &&
        notes->deliveries_at_digest == delivery_count() && root->being_written.count == 0) {
        report_host_fault(FINDING_HOST_POINTER, &notes->name,
                          "the host has changed this CL_MEM_USE_HOST_PTR memory without mapping "
                          "it, and kernel '%s' reads the old data. Map it for writing first",
                          watched->facts.launch->kernel->kernel->name);
    }
    notes->has_digest = true;
    notes->digest = digest;
    notes->deliveries_at_digest = delivery_count();
    notes->was_fetched |= !is_launch && reads && !watched->facts.box.to.memory;
    notes->has_unused_results = (is_launch && writes) || (notes->has_unused_results && !reads);
}

void forget_host_pointer(MemoryNotes *notes)
{
    if (!notes->link) {
        return;
    }
    if (notes->has_unused_results && !notes->was_fetched) {
        report_host_fault(
            FINDING_HOST_POINTER, &notes->name,
            "the results in this CL_MEM_USE_HOST_PTR buffer were never mapped or "
            "read, so the host's pointer does not hold them. Map it for reading first");
    }
    *notes->link = notes->next;
    if (notes->next) {
        notes->next->link = notes->link;
    }
    notes->link = NULL;
}

void forget_all_host_pointers(void)
{
    while (listed) {
        forget_host_pointer(listed);
    }
}
