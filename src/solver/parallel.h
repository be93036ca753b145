// Divides the host's work on rows among threads.
#pragma once

#include <stddef.h>

enum {
    MOST_SHARES = 8, // the set-up is bound by memory, so more threads gain little
};

typedef struct Share {
    size_t index;
    size_t first;
    size_t end;
} Share;

// Runs `work` on consecutive shares of `count` items, and returns how many shares there were.
// `entries` is the size of the whole job; a small one stays on this thread.
size_t run_in_shares(size_t count, size_t entries, void (*work)(void *context, Share share),
                     void *context);

// Uninitialised memory for a large array, or NULL. Free it with free().
void *allocate_array(size_t count, size_t size);
