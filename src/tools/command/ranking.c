#include "tools/command/ranking.h"

#include <stdlib.h>

typedef struct Ranked {
    json_t *value;
    double score;
    size_t place;
} Ranked;

static int compare(const void *left, const void *right)
{
    const Ranked *a = left;
    const Ranked *b = right;
    if (a->score != b->score) {
        return a->score < b->score ? 1 : -1;
    }
    return a->place > b->place ? 1 : -1;
}

json_t *rank_values(json_t *values, double (*score)(const json_t *value))
{
    size_t count = json_array_size(values) + json_object_size(values);
    Ranked *items = calloc(count + 1, sizeof *items);
    if (!items) {
        return NULL;
    }
    void *member = json_object_iter(values);
    for (size_t i = 0; i < count; i++) {
        json_t *value = member ? json_object_iter_value(member) : json_array_get(values, i);
        items[i] = (Ranked){value, score(value), i};
        member = json_object_iter_next(values, member);
    }
    qsort(items, count, sizeof *items, compare);
    json_t *ranked = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append(ranked, items[i].value);
    }
    free(items);
    return ranked;
}
