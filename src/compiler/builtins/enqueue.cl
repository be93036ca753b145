// Enqueuing from a kernel. Each call leaves a request in a buffer, and the runtime carries the
// requests out once the launch has ended; compiler/enqueue_format.h describes it.
//
// The runtime keeps every event until the host's launch completes, so none is counted here.

typedef struct {
    uint used;
    uint event_count;
    uint has_lost_request;
    uint capacity;
    uint max_group_size;
    uint max_item_sizes[3];
    uint preferred_group_multiple;
    uint sub_group_size;
    uint local_memory_size;
    uint allows_non_uniform_groups;
    ulong default_queue;
    ulong timed_count;
} __enqueue_header;

typedef struct {
    uint size;
    uint kind;
    uint event;
    uint wait_count;
    int value;
    uint dimensions;
    ulong global_offset[3];
    ulong global_size[3];
    ulong local_size[3];
} __enqueue_request;

#define ENQUEUE_HEADER ((global __enqueue_header *)__ir_enqueue_buffer())
#define REQUEST_KERNEL 0
#define REQUEST_PROFILE 1
#define REQUEST_MARKER 2
#define REQUEST_STATUS 3
#define ENQUEUE_FLAGS_OF_PROFILE (-1)

// The names and values are Clang's.
typedef struct {
    uint workDimension;
    size_t globalWorkOffset[3];
    size_t globalWorkSize[3];
    size_t localWorkSize[3];
} ndrange_t;

typedef int kernel_enqueue_flags_t;
typedef int clk_profiling_info;

enum { CLK_ENQUEUE_FLAGS_NO_WAIT = 0 };
enum { CLK_ENQUEUE_FLAGS_WAIT_KERNEL = 1 };
enum { CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP = 2 };
enum { CLK_PROFILING_COMMAND_EXEC_TIME = 1 };
enum { CLK_SUCCESS = 0 };
enum { CLK_OUT_OF_RESOURCES = -5 };
enum { CLK_INVALID_ARG_SIZE = -51 };
enum { CLK_INVALID_EVENT_WAIT_LIST = -57 };
enum { CLK_EVENT_ALLOCATION_FAILURE = -100 };
enum { CLK_ENQUEUE_FAILURE = -101 };
enum { CLK_INVALID_QUEUE = -102 };
enum { CLK_INVALID_NDRANGE = -160 };
enum { CLK_DEVICE_QUEUE_FULL = -161 };
enum { CL_COMPLETE = 0 };
enum { CL_RUNNING = 1 };
enum { CL_SUBMITTED = 2 };
enum { CL_QUEUED = 3 };

// The offset and the local size may be null.
ndrange_t __ndrange(uint dimensions, const __generic size_t *offset, const __generic size_t *size, const __generic size_t *local_size)
{
    ndrange_t range = {dimensions};
    for (uint d = 0; d < 3; d++) {
        bool is_used = d < dimensions;
        range.globalWorkOffset[d] = is_used && offset ? offset[d] : 0;
        range.globalWorkSize[d] = is_used ? size[d] : 1;
        range.localWorkSize[d] = !local_size ? 0 : is_used ? local_size[d] : 1;
    }
    return range;
}

ndrange_t ndrange_1D(size_t size)
{
    return __ndrange(1, 0, &size, 0);
}

ndrange_t ndrange_1D(size_t size, size_t local_size)
{
    return __ndrange(1, 0, &size, &local_size);
}

ndrange_t ndrange_1D(size_t offset, size_t size, size_t local_size)
{
    return __ndrange(1, &offset, &size, &local_size);
}

#pragma each N in 2 3
ndrange_t ndrange_$ND(const __generic size_t *size)
{
    return __ndrange($N, 0, size, 0);
}

#pragma each N in 2 3
ndrange_t ndrange_$ND(const __generic size_t *size, const __generic size_t *local_size)
{
    return __ndrange($N, 0, size, local_size);
}

#pragma each N in 2 3
ndrange_t ndrange_$ND(const __generic size_t *offset, const __generic size_t *size, const __generic size_t *local_size)
{
    return __ndrange($N, offset, size, local_size);
}

queue_t get_default_queue(void)
{
    return (queue_t)ENQUEUE_HEADER->default_queue;
}

uint __get_kernel_work_group_size(void)
{
    return ENQUEUE_HEADER->max_group_size;
}

uint __get_kernel_preferred_work_group_size_multiple(void)
{
    return ENQUEUE_HEADER->preferred_group_multiple;
}

uint __get_kernel_max_sub_group_size_for_ndrange(ndrange_t range)
{
    return ENQUEUE_HEADER->sub_group_size;
}

uint __get_kernel_sub_group_count_for_ndrange(ndrange_t range)
{
    size_t items = range.localWorkSize[0] * range.localWorkSize[1] * range.localWorkSize[2];
    return (max((uint)items, 1u) - 1) / ENQUEUE_HEADER->sub_group_size + 1;
}

uint __get_kernel_max_sub_group_count(void)
{
    return (ENQUEUE_HEADER->max_group_size - 1) / ENQUEUE_HEADER->sub_group_size + 1;
}

uint __get_kernel_size_for_sub_group_count(uint count)
{
    return count <= __get_kernel_max_sub_group_count() ? min(count * ENQUEUE_HEADER->sub_group_size, ENQUEUE_HEADER->max_group_size) : 0;
}

clk_event_t create_user_event(void)
{
    return (clk_event_t)(ulong)(__ir_atomic_add(&ENQUEUE_HEADER->event_count, 1u) + 1);
}

bool is_valid_event(clk_event_t event)
{
    return (ulong)event - 1 < __ir_atomic_add(&ENQUEUE_HEADER->event_count, 0u);
}

#pragma each F in retain release
void $F_event(clk_event_t event)
{
}

// With room for so many more bytes after it. NULL if it does not fit.
global __enqueue_request *__enqueue_append(uint kind, ulong more)
{
    global __enqueue_header *header = ENQUEUE_HEADER;
    ulong size = (sizeof(__enqueue_request) + more + 7) & ~7UL;
    if (size > header->capacity || __ir_atomic_add(&header->used, 0u) >= header->capacity) {
        return 0;
    }
    uint start = __ir_atomic_add(&header->used, (uint)size);
    global __enqueue_request *request = (global __enqueue_request *)((global uchar *)(header + 1) + start);
    if (start + size > header->capacity) {
        __ir_atomic_umin(&header->used, header->capacity);
        if (start < header->capacity) {
            request->size = 0;
        }
        return 0;
    }
    request->size = (uint)size;
    request->kind = kind;
    return request;
}

void set_user_event_status(clk_event_t event, int status)
{
    global __enqueue_request *request = __enqueue_append(REQUEST_STATUS, 0);
    if (request) {
        request->event = (uint)(ulong)event;
        request->wait_count = 0;
        request->value = status;
    } else {
        __ir_atomic_or(&ENQUEUE_HEADER->has_lost_request, 1u);
    }
}

int __enqueue_failure(int cause)
{
    return __option_debug_info ? cause : CLK_ENQUEUE_FAILURE;
}

bool __is_valid_wait_list(uint count, const __generic clk_event_t *events)
{
    bool is_valid = (count == 0) == (events == 0);
    for (uint i = 0; is_valid && i < count; i++) {
        is_valid = is_valid_event(events[i]);
    }
    return is_valid;
}

// Returns where the wait list ends.
global uint *__enqueue_put_events(global __enqueue_request *request, uint count, const __generic clk_event_t *events, __generic clk_event_t *own)
{
    global uint *words = (global uint *)(request + 1);
    for (uint i = 0; i < count; i++) {
        words[i] = (uint)(ulong)events[i];
    }
    request->wait_count = count;
    request->event = 0;
    if (own) {
        clk_event_t event = create_user_event();
        request->event = (uint)(ulong)event;
        *own = event;
    }
    return words + count;
}

int enqueue_marker(queue_t queue, uint wait_count, const __generic clk_event_t *wait_list, __generic clk_event_t *event)
{
    if (queue == 0) {
        return __enqueue_failure(CLK_INVALID_QUEUE);
    }
    if (wait_count == 0 || !__is_valid_wait_list(wait_count, wait_list)) {
        return __enqueue_failure(CLK_INVALID_EVENT_WAIT_LIST);
    }
    global __enqueue_request *request = __enqueue_append(REQUEST_MARKER, 4UL * wait_count);
    if (!request) {
        return __enqueue_failure(CLK_DEVICE_QUEUE_FULL);
    }
    __enqueue_put_events(request, wait_count, wait_list, event);
    return CLK_SUCCESS;
}

bool __is_valid_ndrange(ndrange_t range)
{
    global __enqueue_header *header = ENQUEUE_HEADER;
    bool is_valid = range.workDimension - 1 < 3;
    bool is_open = true;
    ulong items = 1;
    for (uint d = 0; d < 3; d++) {
        size_t size = range.localWorkSize[d];
        is_open &= size == 0 || d >= range.workDimension;
        items *= size;
        is_valid &= range.globalWorkSize[d] <= ~range.globalWorkOffset[d] && size <= header->max_item_sizes[d] &&
                    (size == 0 || header->allows_non_uniform_groups || range.globalWorkSize[d] % size == 0);
    }
    return is_valid && (is_open || items - 1 < header->max_group_size);
}

// The front end adds what follows the event, and on success copies the block's captures to
// `*captures`. Any flags allow a start after the parent's end.
int __enqueue_kernel(queue_t queue, int flags, ndrange_t range, uint wait_count, const __generic clk_event_t *wait_list, __generic clk_event_t *event, uint kernel_number, global void **captures, uint captures_size, const ulong *local_sizes, uint local_count)
{
    if (queue == 0) {
        return __enqueue_failure(CLK_INVALID_QUEUE);
    }
    if (!__is_valid_ndrange(range)) {
        return __enqueue_failure(CLK_INVALID_NDRANGE);
    }
    if (!__is_valid_wait_list(wait_count, wait_list)) {
        return __enqueue_failure(CLK_INVALID_EVENT_WAIT_LIST);
    }
    ulong local_total = 0;
    for (uint i = 0; i < local_count; i++) {
        if (local_sizes[i] == 0) {
            return __enqueue_failure(CLK_INVALID_ARG_SIZE);
        }
        local_total = add_sat(local_total, local_sizes[i]);
    }
    if (local_total > ENQUEUE_HEADER->local_memory_size) {
        return __enqueue_failure(CLK_OUT_OF_RESOURCES);
    }
    uint kind = flags == ENQUEUE_FLAGS_OF_PROFILE ? REQUEST_PROFILE : REQUEST_KERNEL;
    global __enqueue_request *request = __enqueue_append(kind, 4 * ((ulong)wait_count + local_count) + captures_size);
    if (!request) {
        return __enqueue_failure(CLK_DEVICE_QUEUE_FULL);
    }
    request->value = kernel_number;
    request->dimensions = range.workDimension;
    for (uint d = 0; d < 3; d++) {
        request->global_offset[d] = range.globalWorkOffset[d];
        request->global_size[d] = range.globalWorkSize[d];
        request->local_size[d] = range.localWorkSize[0] ? range.localWorkSize[d] : 0;
    }
    global uint *words = __enqueue_put_events(request, wait_count, wait_list, event);
    for (uint i = 0; i < local_count; i++) {
        words[i] = (uint)local_sizes[i];
    }
    *captures = words + local_count;
    return CLK_SUCCESS;
}

// For SPIR-V, whose blocks have no type.
int __enqueue_bytes(queue_t queue, int flags, const __generic void *range, uint wait_count, const __generic clk_event_t *wait_list, __generic clk_event_t *event, uint kernel_number, const __generic void *captures, uint captures_size, const ulong *local_sizes, uint local_count)
{
    global void *copy = 0;
    int status = __enqueue_kernel(queue, flags, *(const __generic ndrange_t *)range, wait_count, wait_list, event, kernel_number, &copy, captures_size, local_sizes, local_count);
    if (status == CLK_SUCCESS) {
        __copy_bytes((global uchar *)copy, (const __generic uchar *)captures, captures_size, captures_size % 4 == 0);
    }
    return status;
}

// False if the event had not completed when this launch began.
bool __copy_event_times(clk_event_t event, global ulong *value)
{
    global __enqueue_header *header = ENQUEUE_HEADER;
    global ulong *times = (global ulong *)((global uchar *)(header + 1) + header->capacity) + 2 * (ulong)event;
    if ((ulong)event >= header->timed_count || times[1] == 0) {
        return false;
    }
    value[0] = times[0];
    value[1] = times[1];
    return true;
}

// If the times are yet to come, a kernel waits for them, since only a kernel can use the pointer.
void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void *value)
{
    if (__copy_event_times(event, value)) {
        return;
    }
    void (^copy)(void) = ^{
      __copy_event_times(event, value);
    };
    int status = enqueue_kernel((queue_t)1UL, ENQUEUE_FLAGS_OF_PROFILE, ndrange_1D(1), 1, &event, 0, copy);
    if (status != CLK_SUCCESS) {
        __ir_atomic_or(&ENQUEUE_HEADER->has_lost_request, 1u);
    }
}
