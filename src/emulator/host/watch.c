#include "emulator/host/watch.h"

#include <string.h>
#include <unistd.h>

#include "emulator/device/emulator.h"
#include "emulator/device/estimate.h"
#include "emulator/device/journal.h"
#include "emulator/host/checks.h"
#include "runtime/watcher.h"
#include "support/log.h"
#include "support/thread.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const Profile *device_profile;
static pid_t watched_process;
// The device's time. It stands still while the host works, and commands run one after another.
static uint64_t device_nanoseconds;
static bool has_command_failed; // which explains any bytes that are unwritten afterwards

TAKE_AROUND_FORKS(lock)

static void note_submission(Event *command, const Submission *submission)
{
    pthread_mutex_lock(&lock);
    command->times[TIME_QUEUED] = device_nanoseconds;
    Watched watched = {command, order_submitted(command, submission), command_facts(command)};
    if (watched.order) {
        note_read_submitted(&watched);
    }
    pthread_mutex_unlock(&lock);
}

static void check_launch_uses(const Watched *watched)
{
    const Event *command = watched->command;
    name_arguments(watched);
    for (unsigned i = 0; i < command->use_count; i++) {
        const Memory *memory = command->uses[i].memory;
        Region *region = memory ? region_of(command, memory) : NULL;
        if (!region || memory->type == CL_MEM_OBJECT_PIPE) {
            continue;
        }
        ByteRange read = region->first_run[false];
        ByteRange written = region->first_run[true];
        region->first_run[false] = region->first_run[true] = (ByteRange){0};
        check_queue_races(watched, memory, read, false);
        check_queue_races(watched, memory, written, true);
        if (read.end > 0 || written.end > 0) {
            follow_host_pointer(watched, memory, read.end > 0, written.end > 0);
        }
    }
}

// Of rows with gaps between them, only the first and the last are looked at.
static void check_box(const Watched *watched, const Area *area, bool writes)
{
    const Transfer *box = &watched->facts.box;
    size_t rows = box->extent[1] * box->extent[2];
    size_t first = row_start_in(area, box->extent, 0);
    size_t last = row_start_in(area, box->extent, rows - 1);
    bool is_dense = area_span(area, box->extent) == box_volume(box);
    check_queue_races(watched, area->memory,
                      (ByteRange){first, (is_dense ? last : first) + box->extent[0]}, writes);
    if (!is_dense) {
        check_queue_races(watched, area->memory, (ByteRange){last, last + box->extent[0]}, writes);
    }
    follow_host_pointer(watched, area->memory, !writes, writes);
}

static void check_uses(const Watched *watched)
{
    const Transfer *box = &watched->facts.box;
    if (watched->facts.launch) {
        check_launch_uses(watched);
    } else if (box_volume(box) > 0) {
        if (box->from.memory) {
            check_box(watched, &box->from, false);
        }
        if (box->to.memory) {
            check_box(watched, &box->to, true);
        }
    } else if (watched->facts.transfer_name) {
        // A migration may refresh a host pointer.
        for (unsigned i = 0; i < watched->command->use_count; i++) {
            if (watched->command->uses[i].memory) {
                follow_host_pointer(watched, watched->command->uses[i].memory, false, false);
            }
        }
    }
}

static void record_transfer(const Watched *watched, double seconds)
{
    const Transfer *box = &watched->facts.box;
    const MemoryNotes *notes = box->from.memory || box->to.memory
                                   ? notes_of(box->to.memory ? box->to.memory : box->from.memory)
                                   : NULL;
    const MemoryName *name = notes ? &notes->name : &(MemoryName){.kernel = ""};
    journal_write("transfer",
                  json_pack("{ss sb so so s{sf sf sf}}", "name", watched->facts.transfer_name,
                            "blocks", watched->order->blocks, "kernel",
                            json_from_text(name->kernel, strlen(name->kernel)), "buffer",
                            json_from_text(name->argument, strlen(name->argument)), "total",
                            "count", 1.0, "bytes", (double)box_volume(box), "seconds", seconds));
}

static void advance_time(const Watched *watched, double launch_seconds)
{
    static bool has_warned;
    Event *command = watched->command;
    const Transfer *box = &watched->facts.box;
    double seconds = launch_seconds;
    if (watched->facts.transfer_name && watched->order) {
        bool stays_on_device = box->to.memory && !box->from.pointer;
        seconds = estimate_transfer(device_profile, box_volume(box), stays_on_device);
        if (emulator_writes_statistics()) {
            record_transfer(watched, seconds);
        }
    }
    if (command->is_timed && !has_known_rates(device_profile) && !has_warned) {
        log_message(LOG_WARN, "%s lacks peak rates, so event times assume those of a small GPU",
                    device_profile->name);
        has_warned = true;
    }
    command->times[TIME_SUBMITTED] = command->times[TIME_QUEUED];
    command->times[TIME_STARTED] = device_nanoseconds;
    device_nanoseconds += (uint64_t)(seconds * 1e9) + 1;
    command->times[TIME_ENDED] = device_nanoseconds;
}

static cl_int run(Event *command, DeviceError *error)
{
    pthread_mutex_lock(&lock);
    Watched watched = {command, order_started(command), command_facts(command)};
    HeldRead *read = NULL;
    if (watched.order) {
        if (!has_command_failed) {
            check_reads_written_bytes(&watched);
        }
        read = prepare_reads(&watched);
    }
    pthread_mutex_unlock(&lock);

    emulator_begin_timing(command->is_timed ||
                          command->queue->properties & CL_QUEUE_PROFILING_ENABLE);
    cl_int status = command->ops->run ? command->ops->run(command, error) : CL_SUCCESS;

    pthread_mutex_lock(&lock);
    has_command_failed |= status != CL_SUCCESS;
    if (read) {
        hold_read(read, status == CL_SUCCESS);
    }
    if (watched.order && status == CL_SUCCESS) {
        check_uses(&watched);
    }
    advance_time(&watched, emulator_launch_seconds());
    pthread_mutex_unlock(&lock);
    return status;
}

static void note_end(Event *event)
{
    pthread_mutex_lock(&lock);
    order_note_end(event);
    deliver_awaited_reads();
    pthread_mutex_unlock(&lock);
}

static void forget_memory(Memory *memory)
{
    pthread_mutex_lock(&lock);
    forget_notes(memory);
    pthread_mutex_unlock(&lock);
}

// The child of a fork has inherited what its parent is still to wait for.
__attribute__((destructor)) static void finish_watching(void)
{
    if (watched_process == getpid()) {
        pthread_mutex_lock(&lock);
        report_unawaited_reads();
        forget_all_host_pointers();
        pthread_mutex_unlock(&lock);
    }
}

void watch_host(const Profile *profile)
{
    static const Watcher host_watcher = {note_submission, run, note_end, forget_memory};
    device_profile = profile;
    watched_process = getpid();
    device_nanoseconds = monotonic_nanoseconds();
    watcher = &host_watcher;
}
