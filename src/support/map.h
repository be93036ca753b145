// A hash table in an arena, from byte strings to pointers. A zeroed one is empty.
#pragma once

#include "support/arena.h"

typedef struct MapEntry {
    const void *key; // NULL in a free slot
    uint32_t key_size;
    uint32_t hash;
    void *value;
} MapEntry;

typedef struct Map {
    MapEntry *entries;
    size_t count;
    size_t capacity;
} Map;

// A missing key gives NULL. Keys are copied.
void *map_get(const Map *map, const void *key, size_t key_size);
void map_put(Arena *arena, Map *map, const void *key, size_t key_size, void *value);
void *map_get_string(const Map *map, const char *key);
void map_put_string(Arena *arena, Map *map, const char *key, void *value);
