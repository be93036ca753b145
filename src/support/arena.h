// Memory that is freed all at once. A compilation owns one arena and never checks an allocation:
// when memory runs out, or a limit is passed, control unwinds to arena_guard and nothing leaks.
#pragma once

#include "support/util.h"

typedef struct Arena Arena;

enum {
    GUARDED_STACK_SIZE = 2 << 20, // the compiler's limits on nesting keep it well within this
};

typedef enum ArenaStatus {
    ARENA_OK,
    ARENA_OUT_OF_MEMORY,
    ARENA_LIMIT, // the work was given up; arena_failure_reason says why
} ArenaStatus;

Arena *arena_create(void); // NULL when memory runs out
void arena_destroy(Arena *arena);
void arena_set_limit(Arena *arena, size_t bytes);

// Runs `work`, which may hold no lock and no other resource while it allocates. Guards nest.
// It has GUARDED_STACK_SIZE bytes of stack, and runs on another thread if this one has less.
ArenaStatus arena_guard(Arena *arena, void (*work)(Arena *arena, void *context), void *context);

// Gives up the guarded work, with a sentence for the user.
_Noreturn void arena_fail(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *arena_failure_reason(const Arena *arena);

// A short-lived arena that fails through its parent's guard, and dies with it at the latest.
Arena *arena_create_scratch(Arena *parent);

// Zeroed, aligned as by malloc, never NULL.
void *arena_alloc(Arena *arena, size_t size);
void *arena_alloc_array(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *memory, size_t size);
char *arena_copy_text(Arena *arena, const char *text, size_t length); // adds a NUL
char *arena_copy_string(Arena *arena, const char *string);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc_array(arena, count, sizeof(type)))
