// The scheduler lists an executor for good, so a sub-device that is released is stopped and kept
// for the next one to use.
#include "runtime/sub_device.h"

#include "runtime/scheduler.h"
#include "support/heap.h"

static Executor *take_spare(const Executor *parent)
{
    monitor_lock();
    Executor *spare = executor_first_listed();
    while (spare && !(spare->is_spare && !spare->is_orphaned && spare->index == parent->index)) {
        spare = spare->schedule.next_listed;
    }
    if (spare) {
        spare->is_spare = false;
    }
    monitor_unlock();
    return spare;
}

Executor *sub_device_create(Executor *parent, const Partition *partition, cl_uint compute_units)
{
    scheduler_add(parent); // exit stops those first that were listed last
    Executor *part = take_spare(parent);
    if (part) {
        object_init(&part->object, OBJECT_DEVICE, &parent->object);
    } else {
        part = heap_alloc(sizeof *part);
        if (!part) {
            return NULL;
        }
        part->device = (Device){.ops = parent->device.ops, .info = parent->device.info};
        part->device.is_sub_device = true;
        executor_init(part, &parent->object, parent->index, NULL);
        scheduler_add(part);
    }
    part->device.info.compute_units = compute_units;
    part->partition = *partition;
    part->parent = parent;
    executor_retain(parent);
    return part;
}

void executor_retain(Executor *executor)
{
    if (executor->parent) {
        object_retain(executor);
    }
}

static void retire(Executor *part, void *unused)
{
    (void)unused;
    executor_stop(part);
    monitor_lock();
    part->is_spare = true;
    monitor_unlock();
}

void executor_release(Executor *executor)
{
    while (executor->parent && object_drop(&executor->object)) {
        Executor *parent = executor->parent;
        executor->retirement = (Chore){.run = retire};
        scheduler_post(executor, &executor->retirement);
        executor = parent;
    }
}

bool executor_is_part_of(const Executor *part, const Executor *whole)
{
    for (const Executor *above = part->parent; above; above = above->parent) {
        if (above == whole) {
            return true;
        }
    }
    return false;
}
