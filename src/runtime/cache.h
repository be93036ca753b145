// The disk cache: checked blobs by key, in the folder that ANYCL_CACHE names. Safe on any thread
// and between processes. Every failure is only a miss. Keys are mixed with the driver's own build.
#pragma once

#include <stdbool.h>

#include "support/hash.h"

// NULL on a miss. The caller frees the blob with heap_free.
void *cache_load(Hash128 key, size_t *size);
void cache_store(Hash128 key, const void *blob, size_t size);

// Makes the missing folders above `path`, for the user alone. The path is as it was on return.
void cache_make_parent_folders(char *path);
