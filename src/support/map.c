#include "support/map.h"

#include <string.h>

#include "support/hash.h"

static MapEntry *find_slot(const Map *map, const void *key, size_t key_size, uint32_t hash)
{
    size_t mask = map->capacity - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        MapEntry *entry = &map->entries[i];
        if (!entry->key) {
            return entry;
        }
        if (entry->hash == hash && entry->key_size == key_size &&
            memcmp(entry->key, key, key_size) == 0) {
            return entry;
        }
    }
}

static void grow(Arena *arena, Map *map)
{
    Map larger = {.count = map->count, .capacity = MAX(2 * map->capacity, 16)};
    larger.entries = ARENA_ARRAY(arena, MapEntry, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        const MapEntry *entry = &map->entries[i];
        if (entry->key) {
            *find_slot(&larger, entry->key, entry->key_size, entry->hash) = *entry;
        }
    }
    *map = larger;
}

void *map_get(const Map *map, const void *key, size_t key_size)
{
    if (map->count == 0) {
        return NULL;
    }
    return find_slot(map, key, key_size, (uint32_t)hash_bytes(key, key_size))->value;
}

void map_put(Arena *arena, Map *map, const void *key, size_t key_size, void *value)
{
    if (2 * map->count >= map->capacity) {
        grow(arena, map);
    }
    uint32_t hash = (uint32_t)hash_bytes(key, key_size);
    MapEntry *entry = find_slot(map, key, key_size, hash);
    if (!entry->key) {
        *entry = (MapEntry){arena_copy(arena, key, key_size), (uint32_t)key_size, hash, NULL};
        map->count++;
    }
    entry->value = value;
}

void *map_get_string(const Map *map, const char *key)
{
    return map_get(map, key, strlen(key));
}

void map_put_string(Arena *arena, Map *map, const char *key, void *value)
{
    map_put(arena, map, key, strlen(key), value);
}
