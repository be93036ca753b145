// The disk cache, and the table of variants.
#include <dirent.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "runtime/cache.h"
#include "runtime/variant.h"
#include "support/heap.h"

static char folder[] = "cache.XXXXXX";

// The path of any file in the folder, or NULL.
static const char *find_entry(void)
{
    static char path[512];
    DIR *listing = opendir(folder);
    struct dirent *file = readdir(listing);
    while (file && file->d_name[0] == '.') {
        file = readdir(listing);
    }
    bool found = file != NULL;
    snprintf(path, sizeof path, "%s/%s", folder, found ? file->d_name : "");
    closedir(listing);
    return found ? path : NULL;
}

static bool is_cached(Hash128 key)
{
    size_t size = 0;
    void *blob = cache_load(key, &size);
    bool is_there = blob && size == 5 && memcmp(blob, "code", 5) == 0;
    heap_free(blob);
    return is_there;
}

static void only_a_sound_and_private_entry_is_read(void **state)
{
    (void)state;
    const Hash128 key = {1, 2};
    cache_store(key, "code", 5);
    assert_true(is_cached(key));
    assert_false(is_cached((Hash128){1, 3}));

    const char *path = find_entry();
    chmod(path, 0666);
    assert_false(is_cached(key));
    chmod(path, 0600);
    int file = open(path, O_WRONLY);
    assert_int_equal(pwrite(file, "?", 1, sizeof(Hash128)), 1);
    close(file);
    assert_null(cache_load(key, &(size_t){0}));
    cache_store(key, "code", 5);
    assert_true(is_cached(key));
    unlink(path);
}

static void a_full_folder_loses_its_oldest_entries_and_nothing_else(void **state)
{
    (void)state;
    char paths[2][128];
    snprintf(paths[0], sizeof paths[0], "%s/%032d.anycl", folder, 0);
    snprintf(paths[1], sizeof paths[1], "%s/notes", folder);
    for (int i = 0; i < 2; i++) {
        int file = open(paths[i], O_WRONLY | O_CREAT, 0600);
        assert_int_equal(ftruncate(file, 300 << 20), 0); // sparse
        futimens(file, (struct timespec[]){{1, 0}, {1, 0}});
        close(file);
    }
    const Hash128 key = {3, 4};
    cache_store(key, "code", 5);
    void *large = heap_alloc(4 << 20); // a store of this size always looks at the total
    cache_store((Hash128){5, 6}, large, 4 << 20);
    heap_free(large);
    assert_int_not_equal(access(paths[0], F_OK), 0);
    assert_int_equal(access(paths[1], F_OK), 0);
    assert_true(is_cached(key));
}

// Of a kernel that takes two buffers, of which it writes the first, and two ints.
static Variant variant_of(size_t second_buffer_at, uint32_t a, uint32_t b, size_t group_size,
                          const VariantPolicy *policy)
{
    static char bytes[128];
    IrArgument arguments[] = {
        {.kind = IR_ARGUMENT_BUFFER, .offset = 0, .size = 8},
        {.kind = IR_ARGUMENT_BUFFER, .offset = 8, .size = 8},
        {.kind = IR_ARGUMENT_VALUE, .offset = 16, .size = 4},
        {.kind = IR_ARGUMENT_VALUE, .offset = 24, .size = 4},
    };
    IrKernel kernel = {.arguments = {arguments, 4, 4}};
    const uint32_t block[8] = {[4] = a, [6] = b};
    Launch launch = {
        .kernel = &(DeviceKernel){.kernel = &kernel},
        .dimensions = 1,
        .global_size = {group_size, 1, 1},
        .argument_block = (const uint8_t *)block,
        .memory = (LaunchMemory[4]){{.host = bytes, .size = 64},
                                    {.host = bytes + second_buffer_at, .size = 64}},
        .may_write = (bool[4]){true},
    };
    Variant variant;
    variant_for_launch(&variant, &launch, launch.global_size, policy);
    return variant;
}

static void release_code(void *context, void *code)
{
    (void)context;
    heap_free(code);
}

static void assert_serves(const Variant *code, const Variant *launch)
{
    assert_true(!code->launch.distinct_buffers || launch->launch.distinct_buffers);
    assert_true(!code->launch.local_size[0] ||
                code->launch.local_size[0] == launch->launch.local_size[0]);
    for (unsigned i = 0; i < code->launch.known_word_count; i++) {
        assert_int_equal(code->launch.known_words[i].mask & ~launch->launch.known_words[i].mask, 0);
    }
}

static void changing_launches_stop_compiling_and_keep_what_is_constant(void **state)
{
    (void)state;
    const VariantPolicy policy = {.low_zero_bits = true};
    assert_true(variant_of(64, 0, 0, 1, &policy).launch.distinct_buffers);
    assert_false(variant_of(63, 0, 0, 1, &policy).launch.distinct_buffers);

    VariantTable table = {0};
    int compilations = 0;
    for (uint32_t i = 0; i < 2000; i++) {
        Variant exact = variant_of(i % 7 ? 64 : 0, 48, i, 1 + i % 101, &policy);
        Variant wanted = exact;
        Variant *code = variant_table_find(&table, &wanted, &policy);
        if (!code) {
            void *evicted;
            code = heap_copy(&wanted, sizeof wanted);
            assert_true(variant_table_add(&table, &wanted, code, &evicted));
            assert_null(evicted);
            compilations++;
        }
        assert_serves(code, &exact);
        assert_int_equal(code->launch.known_words[0].mask, 15);
    }
    assert_in_range(compilations, 2, 16);
    variant_table_clear(&table, release_code, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_sound_and_private_entry_is_read),
        cmocka_unit_test(a_full_folder_loses_its_oldest_entries_and_nothing_else),
        cmocka_unit_test(changing_launches_stop_compiling_and_keep_what_is_constant),
    };
    if (!mkdtemp(folder) || setenv("ANYCL_CACHE", folder, 1) != 0) {
        return 1;
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    for (const char *path = find_entry(); path; path = find_entry()) {
        unlink(path);
    }
    rmdir(folder);
    return failures;
}
