#include "support/array.h"

#include <string.h>

void *array_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity) {
        return items;
    }
    *capacity = MAX(2 * count, 4);
    void *larger = arena_alloc_array(arena, *capacity, item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}
