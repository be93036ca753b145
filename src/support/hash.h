// Fast hashes for tables, checksums and cache keys.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Hash128 {
    uint64_t low;
    uint64_t high;
} Hash128;

uint64_t hash_bytes(const void *bytes, size_t size);
Hash128 hash_bytes_128(const void *bytes, size_t size);

// The hash of what `so_far` covers, followed by these bytes.
Hash128 hash_extend(Hash128 so_far, const void *bytes, size_t size);
