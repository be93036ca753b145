#include "support/arena.h"

#include <assert.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "support/heap.h"
#include "support/stack.h"

// AddressSanitizer would see a chunk as one object, so it is told of each allocation.
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define IS_SANITIZED
#endif
#endif
#if defined(IS_SANITIZED) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
enum {
    RED_ZONE = 16
};
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
enum {
    RED_ZONE = 0
};
#endif

enum {
    ALIGNMENT = _Alignof(max_align_t), // all that the heap gives: 8 on 32-bit Arm
    FIRST_CHUNK_SIZE = 8 << 10,
    LARGEST_CHUNK_SIZE = 1 << 20,
    DEFAULT_LIMIT = 900 << 20,
};

typedef struct Chunk {
    struct Chunk *next;
    _Alignas(ALIGNMENT) char bytes[];
} Chunk;

struct Arena {
    Chunk *chunks;
    char *cursor;
    size_t room;
    size_t size;

    Arena *parent;
    Arena *first_child;
    Arena *next_sibling;

    // Used in the root alone.
    size_t family_size;
    size_t limit;
    jmp_buf *guard;
    ArenaStatus status;
    char reason[256];
};

static Arena *root_of(Arena *arena)
{
    while (arena->parent) {
        arena = arena->parent;
    }
    return arena;
}

static _Noreturn void unwind(Arena *root, ArenaStatus status)
{
    assert(root->guard && "an arena is used only under arena_guard");
    root->status = status;
    longjmp(*root->guard, 1);
}

static _Noreturn void run_out_of_memory(Arena *arena)
{
    Arena *root = root_of(arena);
    snprintf(root->reason, sizeof root->reason, "out of memory");
    unwind(root, ARENA_OUT_OF_MEMORY);
}

Arena *arena_create(void)
{
    Arena *arena = heap_alloc(sizeof *arena);
    if (arena) {
        arena->limit = DEFAULT_LIMIT;
    }
    return arena;
}

Arena *arena_create_scratch(Arena *parent)
{
    Arena *arena = arena_create();
    if (!arena) {
        run_out_of_memory(parent);
    }
    arena->parent = parent;
    arena->next_sibling = parent->first_child;
    parent->first_child = arena;
    return arena;
}

void arena_destroy(Arena *arena)
{
    if (!arena) {
        return;
    }
    while (arena->first_child) {
        arena_destroy(arena->first_child);
    }
    if (arena->parent) {
        Arena **link = &arena->parent->first_child;
        while (*link != arena) {
            link = &(*link)->next_sibling;
        }
        *link = arena->next_sibling;
        root_of(arena)->family_size -= arena->size;
    }
    while (arena->chunks) {
        Chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        heap_free(chunk);
    }
    heap_free(arena);
}

void arena_set_limit(Arena *arena, size_t bytes)
{
    arena->limit = bytes;
}

static _Thread_local bool thread_is_guarded;

typedef struct GuardedWork {
    Arena *arena;
    void (*run)(Arena *arena, void *context);
    void *context;
} GuardedWork;

static void run_guarded(void *argument)
{
    const GuardedWork *work = argument;
    Arena *volatile root = root_of(work->arena);
    jmp_buf *volatile outer = root->guard;
    volatile bool was_guarded = thread_is_guarded;
    jmp_buf guard;
    root->guard = &guard;
    thread_is_guarded = true;
    if (setjmp(guard) == 0) {
        work->run(work->arena, work->context);
        root->status = ARENA_OK;
    }
    thread_is_guarded = was_guarded;
    root->guard = outer;
}

ArenaStatus arena_guard(Arena *arena, void (*work)(Arena *arena, void *context), void *context)
{
    GuardedWork guarded = {arena, work, context};
    Arena *root = root_of(arena);
    // Inner work may unwind to an outer guard, so it must stay on that guard's thread.
    if (thread_is_guarded) {
        run_guarded(&guarded);
    } else if (!stack_call(GUARDED_STACK_SIZE, run_guarded, &guarded)) {
        root->status = ARENA_OUT_OF_MEMORY;
        snprintf(root->reason, sizeof root->reason, "cannot start a thread with a larger stack");
    }
    return root->status;
}

void arena_fail(Arena *arena, const char *format, ...)
{
    Arena *root = root_of(arena);
    char reason[sizeof root->reason]; // an argument may be the previous reason
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    memcpy(root->reason, reason, sizeof reason);
    unwind(root, ARENA_LIMIT);
}

const char *arena_failure_reason(const Arena *arena)
{
    return arena->parent ? arena_failure_reason(arena->parent) : arena->reason;
}

static _Noreturn void pass_limit(Arena *arena)
{
    arena_fail(arena, "the program needs more than %zu MiB to compile",
               root_of(arena)->limit >> 20);
}

static char *add_chunk(Arena *arena, size_t size)
{
    Arena *root = root_of(arena);
    if (size > root->limit || root->family_size > root->limit - size) {
        pass_limit(arena);
    }
    Chunk *chunk = heap_alloc(sizeof *chunk + size);
    if (!chunk) {
        run_out_of_memory(arena);
    }
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->size += size;
    root->family_size += size;
    return chunk->bytes;
}

void *arena_alloc(Arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2) {
        pass_limit(arena);
    }
    size_t padded = (MAX(size, 1) + RED_ZONE + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (padded > arena->room) {
        size_t chunk_size = MIN(MAX(arena->size, FIRST_CHUNK_SIZE), LARGEST_CHUNK_SIZE);
        if (padded > chunk_size / 4) {
            return add_chunk(arena, size);
        }
        arena->cursor = add_chunk(arena, chunk_size);
        arena->room = chunk_size;
        ASAN_POISON_MEMORY_REGION(arena->cursor, chunk_size);
    }
    void *memory = arena->cursor;
    arena->cursor += padded;
    arena->room -= padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc_array(Arena *arena, size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total)) {
        pass_limit(arena);
    }
    return arena_alloc(arena, total);
}

void *arena_copy(Arena *arena, const void *memory, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, memory, size) : copy;
}

char *arena_copy_text(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_copy_string(Arena *arena, const char *string)
{
    return arena_copy_text(arena, string, strlen(string));
}
