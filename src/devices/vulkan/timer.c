// The GPU's clock is tied to the host's without an extension. A command cannot start before it was
// recorded, nor end after it was seen complete, so the offset between the clocks is moved whenever
// a span breaks one of those bounds. Durations are the GPU's own.
#include "devices/vulkan/timer.h"

#include "devices/vulkan/barriers.h"
#include "devices/vulkan/batches.h"
#include "runtime/monitor.h"
#include "support/heap.h"

enum {
    QUERY_COUNT = 4096,               // the most that Metal has in one pool
    SPAN_LIMIT = QUERY_COUNT / 2 - 1, // that have not been read; each has two queries
    STOPWATCH_QUERY = 2 * SPAN_LIMIT,
};

typedef enum Phase {
    PHASE_OFF,
    PHASE_WANTED,  // a command is being timed, and has recorded nothing yet
    PHASE_RUNNING, // it has recorded work since its last timestamp
    PHASE_STOPPED,
} Phase;

typedef struct Timer {
    VkQueryPool queries;
    Phase phase;
    uint64_t newest_ticket;
    uint64_t read_ticket;

    // One moment on both clocks.
    uint64_t anchor_ticks;
    uint64_t anchor_time; // 0 until a span has been read
    uint64_t recording_times[SPAN_LIMIT];
} Timer;

static Timer *create_timer(Vulkan *vulkan)
{
    VkQueryPoolCreateInfo request = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = QUERY_COUNT};
    Timer *timer = heap_alloc(sizeof *timer);
    if (timer &&
        vulkan->vk.CreateQueryPool(vulkan->device, &request, NULL, &timer->queries) != VK_SUCCESS) {
        heap_free(timer);
        return NULL;
    }
    return timer;
}

void destroy_timer(Vulkan *vulkan)
{
    if (vulkan->timer) {
        vulkan->vk.DestroyQueryPool(vulkan->device, vulkan->timer->queries, NULL);
        heap_free(vulkan->timer);
    }
}

bool is_timing(const Vulkan *vulkan)
{
    return vulkan->timer && vulkan->timer->phase != PHASE_OFF;
}

// NULL if there can be none.
static Timer *timer_of(Vulkan *vulkan)
{
    if (!vulkan->timer && vulkan->adapter.timestamp_bits > 0) {
        vulkan->timer = create_timer(vulkan);
    }
    return vulkan->timer;
}

void vulkan_begin_timing(GpuDriver *driver)
{
    Timer *timer = timer_of(as_vulkan(driver));
    if (timer && timer->newest_ticket - timer->read_ticket < SPAN_LIMIT) {
        timer->phase = PHASE_WANTED;
    }
}

static uint32_t first_query(uint64_t ticket)
{
    return 2 * (uint32_t)(ticket % SPAN_LIMIT);
}

static void write_timestamp(const Vulkan *vulkan, const Batch *batch, uint32_t query)
{
    vulkan->vk.CmdWriteTimestamp(batch->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                 vulkan->timer->queries, query);
}

// The barrier keeps earlier commands out of the span.
static void open_span(Vulkan *vulkan, const Batch *batch, uint32_t query)
{
    vulkan->vk.CmdResetQueryPool(batch->commands, vulkan->timer->queries, query, 2);
    vulkan_barrier(&vulkan->base, BARRIER_FOR_ALL);
    order_dispatch(vulkan, batch);
    write_timestamp(vulkan, batch, query);
}

static bool read_span(const Vulkan *vulkan, uint32_t query, uint64_t ticks[2])
{
    return !vulkan->base.is_lost &&
           vulkan->vk.GetQueryPoolResults(vulkan->device, vulkan->timer->queries, query, 2,
                                          2 * sizeof *ticks, ticks, sizeof *ticks,
                                          VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
}

// A command that goes on after a submission has its end written again.
void timer_mark_start(Vulkan *vulkan, const Batch *batch)
{
    Timer *timer = vulkan->timer;
    if (!is_timing(vulkan)) {
        return;
    }
    if (timer->phase == PHASE_WANTED) {
        uint64_t ticket = ++timer->newest_ticket;
        timer->recording_times[ticket % SPAN_LIMIT] = monotonic_nanoseconds();
        open_span(vulkan, batch, first_query(ticket));
    } else if (timer->phase == PHASE_STOPPED) {
        vulkan->vk.CmdResetQueryPool(batch->commands, timer->queries,
                                     first_query(timer->newest_ticket) + 1, 1);
    }
    timer->phase = PHASE_RUNNING;
}

void timer_mark_end(Vulkan *vulkan, const Batch *batch)
{
    Timer *timer = vulkan->timer;
    if (timer && timer->phase == PHASE_RUNNING) {
        write_timestamp(vulkan, batch, first_query(timer->newest_ticket) + 1);
        timer->phase = PHASE_STOPPED;
    }
}

uint64_t vulkan_end_timing(GpuDriver *driver)
{
    Vulkan *vulkan = as_vulkan(driver);
    Timer *timer = vulkan->timer;
    if (!timer) {
        return 0;
    }
    const Batch *batch = vulkan->is_recording ? current_batch(vulkan) : NULL;
    if (batch) {
        timer_mark_end(vulkan, batch);
    }
    uint64_t ticket = timer->phase == PHASE_STOPPED ? timer->newest_ticket : 0;
    timer->phase = PHASE_OFF;
    offer_batch(vulkan);
    return ticket;
}

// The counter may have few bits, and wrap around.
static uint64_t nanoseconds_between(const Vulkan *vulkan, uint64_t earlier, uint64_t later)
{
    uint64_t mask = UINT64_MAX >> (64 - vulkan->adapter.timestamp_bits);
    uint64_t ticks = (later - earlier) & mask;
    double period = vulkan->adapter.properties.core.properties.limits.timestampPeriod;
    return ticks > mask / 2 ? 0 : (uint64_t)((double)ticks * period);
}

bool vulkan_read_timing(GpuDriver *driver, uint64_t ticket, TimeSpan *span)
{
    Vulkan *vulkan = as_vulkan(driver);
    Timer *timer = vulkan->timer;
    if (!timer || ticket <= timer->read_ticket || ticket > timer->newest_ticket) {
        return false;
    }
    timer->read_ticket = ticket;
    uint64_t ticks[2];
    if (!read_span(vulkan, first_query(ticket), ticks)) {
        return false;
    }
    uint64_t earliest = timer->recording_times[ticket % SPAN_LIMIT];
    uint64_t now = monotonic_nanoseconds();
    uint64_t duration = MIN(nanoseconds_between(vulkan, ticks[0], ticks[1]), now - earliest);
    uint64_t start = 0;
    if (timer->anchor_time > 0) {
        start = timer->anchor_time + nanoseconds_between(vulkan, timer->anchor_ticks, ticks[0]);
    }
    start = MIN(MAX(start, earliest), now - duration);
    timer->anchor_ticks = ticks[0];
    timer->anchor_time = start;
    *span = (TimeSpan){start, start + duration};
    return true;
}

void vulkan_start_stopwatch(GpuDriver *driver)
{
    Vulkan *vulkan = as_vulkan(driver);
    const Batch *batch = timer_of(vulkan) ? current_batch(vulkan) : NULL;
    if (batch) {
        open_span(vulkan, batch, STOPWATCH_QUERY);
    }
}

double vulkan_stop_stopwatch(GpuDriver *driver)
{
    Vulkan *vulkan = as_vulkan(driver);
    const Batch *batch = vulkan->timer ? current_batch(vulkan) : NULL;
    if (!batch) {
        return 0;
    }
    write_timestamp(vulkan, batch, STOPWATCH_QUERY + 1);
    wait_until_idle(vulkan);
    uint64_t ticks[2];
    if (!read_span(vulkan, STOPWATCH_QUERY, ticks)) {
        return 0;
    }
    return (double)nanoseconds_between(vulkan, ticks[0], ticks[1]) * 1e-9;
}
