// Pipes. The front end calls these with the pipe's memory in the pipe's place, and itself copies
// each packet, since it knows the type. compiler/pipe_format.h describes that memory.
//
// A launch only reads a pipe or only writes it, and launches that share one take turns. So nothing
// here waits, and a packet needs no commit.

typedef struct {
    int count;
    uint next_read;
    uint next_write;
    uint packet_size;
    uint capacity;
    uint ring_mask;
} __pipe;

#define PIPE_HEADER_SIZE 128
#define PIPE_END read write
#define PIPE_STEP_read (-1)
#define PIPE_STEP_write 1
#define PIPE_ROOM_read (uint)max(count, 0)
#define PIPE_ROOM_write (uint)max((int)ring->capacity - count, 0)

// A reservation has its first position in the low half, and its length plus one in the high half.
reserve_id_t __pipe_reservation(uint first, uint length)
{
    return (reserve_id_t)upsample(length + 1, first);
}

// Clang's null one has all bits set.
bool is_valid_reserve_id(reserve_id_t reservation)
{
    return (int)((ulong)reservation >> 32) > 0;
}

#pragma each E in PIPE_END
reserve_id_t __reserve_$E_pipe(global __pipe *ring, uint length)
{
    int count = __ir_atomic_add(&ring->count, 0);
    while (length <= PIPE_ROOM_$E) {
        int found = __ir_atomic_compare_exchange(&ring->count, count, count + PIPE_STEP_$E * (int)length);
        if (found == count) {
            return __pipe_reservation(__ir_atomic_add(&ring->next_$E, length), length);
        }
        count = found;
    }
    return 0;
}

// It takes the packet first and asks afterwards, so that items do not retry. The count is then off
// for a moment, but only when every other attempt must fail too.
#pragma each E in PIPE_END
reserve_id_t __reserve_one_$E(global __pipe *ring)
{
    int count = __ir_atomic_add(&ring->count, PIPE_STEP_$E);
    if (PIPE_ROOM_$E == 0) {
        __ir_atomic_add(&ring->count, -PIPE_STEP_$E);
        return 0;
    }
    return __pipe_reservation(__ir_atomic_add(&ring->next_$E, 1u), 1);
}

#pragma each E in PIPE_END
reserve_id_t __work_group_reserve_$E_pipe(global __pipe *ring, uint length)
{
    ulong reservation = get_local_linear_id() == 0 ? (ulong)__reserve_$E_pipe(ring, length) : 0;
    return (reserve_id_t)work_group_broadcast(reservation, (size_t)0);
}

#pragma each E in PIPE_END
reserve_id_t __sub_group_reserve_$E_pipe(global __pipe *ring, uint length)
{
    ulong reservation = get_sub_group_local_id() == 0 ? (ulong)__reserve_$E_pipe(ring, length) : 0;
    return (reserve_id_t)sub_group_broadcast(reservation, 0u);
}

#pragma each G in commit work_group_commit sub_group_commit, E in PIPE_END
void __$G_$E_pipe(global __pipe *ring, reserve_id_t reservation)
{
}

// Where a packet of this size is, or NULL.
#pragma each E in PIPE_END
global void *__$E_pipe(global __pipe *ring, reserve_id_t reservation, uint index, uint size)
{
    uint length = (uint)((ulong)reservation >> 32);
    if (!is_valid_reserve_id(reservation) || index >= length - 1 || size > ring->packet_size) {
        return 0;
    }
    size_t slot = ((uint)(ulong)reservation + index) & ring->ring_mask;
    return (global uchar *)ring + PIPE_HEADER_SIZE + slot * ring->packet_size;
}

#pragma each E in PIPE_END
global void *__$E_pipe(global __pipe *ring, uint size)
{
    return size > ring->packet_size ? 0 : __$E_pipe(ring, __reserve_one_$E(ring), 0, size);
}

// For SPIR-V, whose packets have no type. Gives what read_pipe and write_pipe do.
int __copy_packet(__generic void *to, const __generic void *from, uint size, uint alignment)
{
    if (!to || !from) {
        return -1;
    }
    __copy_bytes((__generic uchar *)to, (const __generic uchar *)from, size, alignment % 4 == 0);
    return 0;
}

uint __get_pipe_num_packets(global __pipe *ring)
{
    return clamp(__ir_atomic_add(&ring->count, 0), 0, (int)ring->capacity);
}

uint __get_pipe_max_packets(global __pipe *ring)
{
    return ring->capacity;
}
