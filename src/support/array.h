// A growing array in an arena. A zeroed one is empty.
#pragma once

#include "support/arena.h"

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

// `array` is evaluated several times, and `value` must not push to the same array.
#define ARRAY_PUSH(arena, array, value)                                                            \
    ((array)->items = array_make_room(arena, (array)->items, (array)->count, &(array)->capacity,   \
                                      sizeof *(array)->items),                                     \
     (array)->items[(array)->count] = (value), (void)(array)->count++)

// Returns storage that holds the first `count` items and has room for one more.
void *array_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size);
