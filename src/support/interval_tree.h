// A set of intervals that may overlap, whose nodes are stored in their owners. Adding, removing and
// finding one take logarithmic time. A zeroed tree is empty.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Interval {
    size_t start;
    size_t end; // just past it
    void *owner;

    // The tree's.
    uint64_t serial;
    uint64_t priority;
    size_t greatest_end; // in its subtree
    struct Interval *left;
    struct Interval *right;
} Interval;

typedef struct IntervalTree {
    Interval *root;
    size_t count;
    uint64_t last_serial;
} IntervalTree;

void interval_tree_add(IntervalTree *tree, Interval *interval);
void interval_tree_remove(IntervalTree *tree, Interval *interval);

// The newest of those that start there, or NULL.
Interval *interval_tree_find(const IntervalTree *tree, size_t start);

// Visits those that overlap the range, in order of their starts, until `visit` returns true, and
// tells whether it did. Without `visit`, it tells whether any overlaps.
bool interval_tree_search(const IntervalTree *tree, size_t start, size_t end,
                          bool (*visit)(const Interval *interval, void *context), void *context);
