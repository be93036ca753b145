#include "runtime/trace.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/command_facts.h"
#include "runtime/settings.h"
#include "support/log.h"

enum {
    RECORD_SIZE = 2048,
    DETAIL_SIZE = 512,
};

typedef struct Record {
    const char *category;
    const Queue *queue;
    uint64_t start;
    uint64_t end;
    size_t bytes;
    const Executor *device;
    const char *name;
    char detail[DETAIL_SIZE];
} Record;

bool trace_is_on(void)
{
    return settings()->trace_path != NULL;
}

// The file is not kept open, since a program may close descriptors that it does not know.
static void append(const Record *record)
{
    const char *device = record->device->device.info.name;
    char line[RECORD_SIZE];
    int length = snprintf(
        line, sizeof line,
        "%s\t%d\t%" PRIuPTR "\t%" PRIu64 "\t%" PRIu64 "\t%zu\t%.*s\t%.1000s\t%s\n",
        record->category, (int)getpid(), (uintptr_t)record->queue, record->start, record->end,
        record->bytes, (int)strcspn(device, "\t\n"), device, record->name, record->detail);
    int file = open(settings()->trace_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0 || write(file, line, (size_t)length) != length) {
        static atomic_flag has_complained = ATOMIC_FLAG_INIT;
        if (!atomic_flag_test_and_set(&has_complained)) {
            log_message(LOG_WARN, "the trace is incomplete: cannot write to %s",
                        settings()->trace_path);
        }
    }
    if (file >= 0) {
        close(file);
    }
}

static void describe_launch(Record *record, const CommandFacts *facts)
{
    const size_t *global = facts->launch->global_size;
    const size_t *local = facts->launch->local_size;
    char groups[96] = "";
    if (local[0]) {
        snprintf(groups, sizeof groups, " in groups of %zu x %zu x %zu", local[0], local[1],
                 local[2]);
    }
    snprintf(record->detail, sizeof record->detail, "%zu x %zu x %zu items%s", global[0], global[1],
             global[2], groups);
    record->category = "kernel";
    record->name = facts->launch->kernel->kernel->name;
    if (facts->fell_back) {
        record->device = record->device->fallback;
    }
}

void trace_command(Event *command)
{
    CommandFacts facts = command_facts(command);
    Record record = {
        .category = "transfer",
        .queue = command->queue,
        .start = command->times[TIME_STARTED],
        .end = command->times[TIME_ENDED],
        .bytes = box_volume(&facts.box),
        .device = command->queue->executor,
        .name = facts.transfer_name,
    };
    if (facts.launch) {
        describe_launch(&record, &facts);
    }
    if (record.name) {
        append(&record);
    }
}

void trace_build(const Build *build, uint64_t start)
{
    Record record = {
        .category = "build",
        .start = start,
        .end = monotonic_nanoseconds(),
        .device = build->device,
        .name = build->outcome == CL_SUCCESS ? "build" : "failed build",
    };
    snprintf(record.detail, sizeof record.detail, "%s",
             build->kernel_names ? build->kernel_names : "");
    append(&record);
}
