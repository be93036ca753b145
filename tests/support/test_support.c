#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "support/array.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(containers_keep_what_they_are_given),
        cmocka_unit_test(a_full_arena_unwinds_to_its_guard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
