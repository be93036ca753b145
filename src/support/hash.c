#include "support/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

Hash128 hash_bytes_128(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (Hash128){hash.low64, hash.high64};
}

Hash128 hash_extend(Hash128 so_far, const void *bytes, size_t size)
{
    Hash128 pair[2] = {so_far, hash_bytes_128(bytes, size)};
    return hash_bytes_128(pair, sizeof pair);
}
