// A pipe's memory, which the runtime sets up and builtins/pipe.cl uses: this header, and then a
// ring of packets.
#pragma once

#include <stdint.h>

enum {
    PIPE_HEADER_SIZE = 128,
    PIPE_CAPACITY_LIMIT = 1 << 30,
};

typedef struct PipeHeader {
    int32_t count;      // of packets, with those that are reserved
    uint32_t next_read; // positions wrap, and so the ring's length is a power of two
    uint32_t next_write;
    uint32_t packet_size;
    uint32_t capacity;
    uint32_t ring_mask;
} PipeHeader;
