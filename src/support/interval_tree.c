// A treap: a search tree by start and then by age, and a heap by a hashed priority, which keeps it
// balanced.
#include "support/interval_tree.h"

#include "support/hash.h"
#include "support/util.h"

static bool precedes(const Interval *a, const Interval *b)
{
    return a->start != b->start ? a->start < b->start : a->serial < b->serial;
}

static Interval *updated(Interval *node)
{
    size_t left = node->left ? node->left->greatest_end : 0;
    size_t right = node->right ? node->right->greatest_end : 0;
    node->greatest_end = MAX(node->end, MAX(left, right));
    return node;
}

// Divides a subtree into those that precede `pivot` and those that follow it, and drops the pivot.
static void split(Interval *node, const Interval *pivot, Interval **before, Interval **after)
{
    if (!node || node == pivot) {
        *before = node ? node->left : NULL;
        *after = node ? node->right : NULL;
    } else if (precedes(node, pivot)) {
        split(node->right, pivot, &node->right, after);
        *before = updated(node);
    } else {
        split(node->left, pivot, before, &node->left);
        *after = updated(node);
    }
}

static Interval *join(Interval *before, Interval *after)
{
    if (!before || !after) {
        return before ? before : after;
    }
    if (before->priority > after->priority) {
        before->right = join(before->right, after);
        return updated(before);
    }
    after->left = join(before, after->left);
    return updated(after);
}

void interval_tree_add(IntervalTree *tree, Interval *interval)
{
    interval->serial = ++tree->last_serial;
    interval->priority = hash_bytes(&interval->serial, sizeof interval->serial);
    interval->left = interval->right = NULL;
    Interval *before = NULL;
    Interval *after = NULL;
    split(tree->root, interval, &before, &after);
    tree->root = join(join(before, updated(interval)), after);
    tree->count++;
}

void interval_tree_remove(IntervalTree *tree, Interval *interval)
{
    Interval *before = NULL;
    Interval *after = NULL;
    split(tree->root, interval, &before, &after);
    tree->root = join(before, after);
    tree->count--;
}

Interval *interval_tree_find(const IntervalTree *tree, size_t start)
{
    Interval *found = NULL;
    for (Interval *node = tree->root; node;
         node = node->start <= start ? node->right : node->left) {
        found = node->start == start ? node : found;
    }
    return found;
}

static bool search(const Interval *node, size_t start, size_t end,
                   bool (*visit)(const Interval *interval, void *context), void *context)
{
    if (!node || node->greatest_end <= start) {
        return false;
    }
    if (search(node->left, start, end, visit, context)) {
        return true;
    }
    if (node->start >= end) {
        return false;
    }
    if (node->end > start && (!visit || visit(node, context))) {
        return true;
    }
    return search(node->right, start, end, visit, context);
}

bool interval_tree_search(const IntervalTree *tree, size_t start, size_t end,
                          bool (*visit)(const Interval *interval, void *context), void *context)
{
    return search(tree->root, start, end, visit, context);
}
