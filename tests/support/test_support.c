#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "support/array.h"
#include "support/interval_tree.h"
#include "support/map.h"
#include "support/text.h"

static void containers_keep_what_they_are_given(void **state)
{
    (void)state;
    Arena *arena = arena_create();
    ARRAY(char *) names = {0};
    Map map = {0};
    for (int i = 0; i < 1000; i++) {
        char *name = text_format(arena, "name%d", i);
        ARRAY_PUSH(arena, &names, name);
        map_put_string(arena, &map, name, name);
    }
    assert_int_equal(names.count, 1000);
    assert_ptr_equal(map_get_string(&map, "name777"), names.items[777]);
    assert_null(map_get_string(&map, "name1000"));
    arena_destroy(arena);
}

static void allocate_forever(Arena *arena, void *context)
{
    (void)context;
    for (;;) {
        arena_alloc(arena, 100000);
    }
}

static void a_full_arena_unwinds_to_its_guard(void **state)
{
    (void)state;
    Arena *arena = arena_create();
    arena_set_limit(arena, 1 << 20);
    assert_int_equal(arena_guard(arena, allocate_forever, NULL), ARENA_LIMIT);
    assert_non_null(arena_failure_reason(arena));
    arena_destroy(arena);
}

static bool count_interval(const Interval *interval, void *count)
{
    (void)interval;
    ++*(size_t *)count;
    return false;
}

static void an_interval_tree_agrees_with_a_list(void **state)
{
    (void)state;
    static Interval intervals[200];
    IntervalTree tree = {0};
    unsigned seed = 1;
    for (int step = 0; step < 5000; step++) {
        Interval *chosen = &intervals[rand_r(&seed) % COUNT_OF(intervals)];
        size_t start = rand_r(&seed) % 300;
        size_t end = start + 1 + rand_r(&seed) % 20;
        if (chosen->owner) {
            interval_tree_remove(&tree, chosen);
            chosen->owner = NULL;
        } else {
            *chosen = (Interval){.start = start, .end = end, .owner = chosen};
            interval_tree_add(&tree, chosen);
            assert_ptr_equal(interval_tree_find(&tree, start), chosen);
        }
        size_t expected = 0;
        size_t found = 0;
        for (size_t i = 0; i < COUNT_OF(intervals); i++) {
            expected += intervals[i].owner && intervals[i].start < end && start < intervals[i].end;
        }
        interval_tree_search(&tree, start, end, count_interval, &found);
        assert_int_equal(found, expected);
    }
}

static size_t depth_of(const Interval *node)
{
    if (!node) {
        return 0;
    }
    size_t left = depth_of(node->left);
    size_t right = depth_of(node->right);
    return 1 + MAX(left, right);
}

static void an_interval_tree_stays_shallow(void **state)
{
    (void)state;
    static Interval intervals[1 << 14];
    IntervalTree tree = {0};
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        intervals[i] = (Interval){.start = i / 100, .end = i + 1};
        interval_tree_add(&tree, &intervals[i]);
    }
    assert_in_range(depth_of(tree.root), 14, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(containers_keep_what_they_are_given),
        cmocka_unit_test(an_interval_tree_agrees_with_a_list),
        cmocka_unit_test(an_interval_tree_stays_shallow),
        cmocka_unit_test(a_full_arena_unwinds_to_its_guard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
