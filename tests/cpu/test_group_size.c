// The group size that the device picks when a launch leaves it open.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "devices/cpu/group_size.h"
#include "devices/cpu/interpreter/interpreter.h"

static void every_choice_is_legal(void **state)
{
    (void)state;
    static const size_t sizes[] = {1, 2, 3, 17, 63, 64, 100, 528, 1021, 1024, 2062, 65537, 1 << 20};
    size_t count = COUNT_OF(sizes);
    for (size_t i = 0; i < count * count * count * 2; i++) {
        size_t global[3] = {sizes[i % count], sizes[i / count % count],
                            sizes[i / count / count % count]};
        size_t local[3];
        choose_group_size(global, i % 2, i % 16 + 1, local);
        for (unsigned d = 0; d < 3; d++) {
            assert_int_equal(global[d] % local[d], 0);
        }
        assert_in_range(local[0] * local[1] * local[2], 1, INTERPRETER_MAX_GROUP_SIZE);
    }
}

static void groups_fill_vectors_and_threads(void **state)
{
    (void)state;
    size_t local[3];
    choose_group_size((size_t[]){96000, 1, 1}, true, 4, local);
    assert_int_equal(local[0], 256);
    choose_group_size((size_t[]){2 * 1021, 1, 1}, true, 4, local);
    assert_int_equal(local[0], 1021);
    choose_group_size((size_t[]){4, 4096, 1}, false, 4, local);
    assert_int_equal(local[0] * local[1], 256);
    choose_group_size((size_t[]){256, 1, 1}, true, 4, local);
    assert_int_equal(local[0], 256);
    choose_group_size((size_t[]){1024, 1, 1}, false, 16, local);
    assert_true(1024 / local[0] >= 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_choice_is_legal),
        cmocka_unit_test(groups_fill_vectors_and_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
