// Barriers, fences, and copies made by a whole group.
//
// A device may order more memory than the program asks for, and does. The emulator must not, so it
// is told the program's own flags, and where each copy begins and ends.

#define LOCAL_FENCE 1
#define ALL_FENCES 3

// As IrCheck numbers them.
#define CHECK_UNIFORM 1
#define CHECK_BARRIER 2u
#define CHECK_SUB_GROUP_BARRIER 3u
#define CHECK_FENCE 4u
#define CHECK_COPY 5u
#define CHECK_COPY_END 6u
#define CHECK_WAIT 7u
#define CHECK_EVENT 8u

void __expect_uniform(size_t value)
{
    __ir_check((size_t)CHECK_UNIFORM, value, 0, 0);
}

#pragma each F in barrier work_group_barrier
void $F(uint flags)
{
    if (__ir_trait_checked()) {
        __ir_barrier(0);
        __expect_uniform(flags);
        __ir_check(CHECK_BARRIER, flags, 0, 0);
    } else if (flags > LOCAL_FENCE) {
        __ir_barrier(ALL_FENCES);
    } else {
        __ir_barrier(LOCAL_FENCE);
    }
}

void sub_group_barrier(uint flags)
{
    if (__ir_trait_checked()) {
        __ir_sub_group_barrier(0);
        __ir_check(CHECK_SUB_GROUP_BARRIER, flags, 0, 0);
    } else if (flags > LOCAL_FENCE) {
        __ir_sub_group_barrier(ALL_FENCES);
    } else {
        __ir_sub_group_barrier(LOCAL_FENCE);
    }
}

#pragma each F in mem_fence read_mem_fence write_mem_fence
void $F(uint flags)
{
    if (__ir_trait_checked()) {
        __ir_check(CHECK_FENCE, flags, 0, 0);
    } else if (flags > LOCAL_FENCE) {
        __ir_fence(ALL_FENCES);
    } else {
        __ir_fence(LOCAL_FENCE);
    }
}

// The group's items share a copy and make it at once, so waiting for it is a barrier.
#define OTHER_SPACE_local global
#define OTHER_SPACE_global local
#define IS_STRIDED_local 0
#define IS_STRIDED_global 1

// What is copied for each width: three components move as four.
#define ROOM_OF $T
#define ROOM_OF2 $T2
#define ROOM_OF3 $T4
#define ROOM_OF4 $T4
#define ROOM_OF8 $T8
#define ROOM_OF16 $T16

#pragma each T in ELEMENT, N in ANY_WIDTH, S in local global
event_t async_work_group_strided_copy($S $T$N *to, const OTHER_SPACE_$S $T$N *from, size_t count,
                                      size_t stride, event_t event)
{
    $S ROOM_OF$N *target = ($S ROOM_OF$N *)to;
    const OTHER_SPACE_$S ROOM_OF$N *source = (const OTHER_SPACE_$S ROOM_OF$N *)from;
    size_t to_stride = IS_STRIDED_$S ? stride : 1;
    size_t from_stride = IS_STRIDED_$S ? 1 : stride;
    size_t group_size = __ir_local_size(0) * __ir_local_size(1) * __ir_local_size(2);
    if (__ir_trait_checked()) {
        uint given = *(uint *)&event;
        *(uint *)&event = __ir_check(CHECK_COPY, given, 0, 0);
        __expect_uniform((size_t)to);
        __expect_uniform((size_t)from);
        __expect_uniform(count);
        __expect_uniform(stride);
        __expect_uniform(given);
    }
    for (size_t i = get_local_linear_id(); i < count; i += group_size) {
        target[i * to_stride] = source[i * from_stride];
    }
    if (__ir_trait_checked()) {
        __ir_check(CHECK_COPY_END, 0, 0, 0);
    }
    return event;
}

#pragma each T in ELEMENT, N in ANY_WIDTH, S in local global
event_t async_work_group_copy($S $T$N *to, const OTHER_SPACE_$S $T$N *from, size_t count,
                              event_t event)
{
    return async_work_group_strided_copy(to, from, count, (size_t)1, event);
}

// The events lie `step` words apart.
#pragma each S in private __generic
void __wait_events(int count, $S void *events, uint step)
{
    if (!__ir_trait_checked()) {
        __ir_barrier(ALL_FENCES);
        return;
    }
    __ir_check(CHECK_WAIT, 0, 0, 0);
    __expect_uniform(count);
    for (int i = 0; i < count; i++) {
        uint event = ((const $S uint *)events)[i * step];
        __expect_uniform(event);
        __ir_check(CHECK_EVENT, event, 0, 0);
    }
    __ir_check(CHECK_BARRIER, LOCAL_FENCE, 0, 0);
}

#pragma each S in private __generic
void wait_group_events(int count, $S event_t *events)
{
    __wait_events(count, events, 1);
}

// A hint with no effect on results. Every device's own prefetcher does better.
void prefetch(const global void *address, size_t count)
{
}
