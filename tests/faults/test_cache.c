// Whole programs on a cache that is shared, damaged or cannot be written. Each is a child process.
// tests/api/test_runtime_parts.c has the tests of a single entry, and of the size limit.
#include "../api/fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "child.h"
#include "typical.h"

enum {
    PROCESS_COUNT = 16,
    WRITES_AN_ENTRY = 2,
};

typedef enum Disk {
    DISK_SOUND,
    DISK_FULL,
    DISK_READ_ONLY,
    DISK_WITH_SIZE_LIMIT,
    DISK_KILLS_THE_WRITER,
    DISK_MUST_NOT_BE_WRITTEN,
} Disk;

static const char folder_pattern[] = "/tmp/anycl-cache-XXXXXX";
static char folder[sizeof folder_pattern];
static Disk disk;
static atomic_int write_count;

// The linker gives these names.
ssize_t __real_write(int file, const void *bytes, size_t size);
ssize_t __wrap_write(int file, const void *bytes, size_t size);
int __real_openat(int at, const char *name, int flags, mode_t mode);
int __wrap_openat(int at, const char *name, int flags, mode_t mode);

// A bad disk takes part of what it is given first.
ssize_t __wrap_write(int file, const void *bytes, size_t size)
{
    bool is_first = write_count++ < WRITES_AN_ENTRY;
    if (disk == DISK_FULL && !is_first) {
        errno = ENOSPC;
        return -1;
    }
    if ((disk == DISK_KILLS_THE_WRITER && !is_first) || disk == DISK_MUST_NOT_BE_WRITTEN) {
        raise(SIGKILL);
    }
    bool is_cut = (disk == DISK_FULL || disk == DISK_KILLS_THE_WRITER) && size > 64;
    return __real_write(file, bytes, is_cut ? size / 2 : size);
}

int __wrap_openat(int at, const char *name, int flags, mode_t mode)
{
    if (disk == DISK_READ_ONLY && flags & O_CREAT) {
        errno = EROFS;
        return -1;
    }
    return __real_openat(at, name, flags, mode);
}

static int work_on(long kind)
{
    disk = (Disk)kind;
    umask(0);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    struct rlimit small = {100, limit.rlim_max};
    setrlimit(RLIMIT_FSIZE, disk == DISK_WITH_SIZE_LIMIT ? &small : &limit);
    cl_int status = run_typical_process(0);
    setrlimit(RLIMIT_FSIZE, &limit);
    return status;
}

static glob_t list_files(void)
{
    glob_t files = {0};
    glob("cache/*", 0, NULL, &files);
    return files;
}

static size_t count_files(void)
{
    glob_t files = list_files();
    size_t count = files.gl_pathc;
    globfree(&files);
    return count;
}

static int enter_new_folder(void **state)
{
    (void)state;
    memcpy(folder, folder_pattern, sizeof folder);
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_folder(void **state)
{
    (void)state;
    glob_t files = list_files();
    for (size_t i = 0; i < files.gl_pathc; i++) {
        remove(files.gl_pathv[i]);
    }
    globfree(&files);
    remove("cache");
    remove("value.h");
    return chdir("/") | rmdir(folder);
}

static void assert_private(const char *path)
{
    struct stat status;
    assert_ok(stat(path, &status));
    assert_int_equal(status.st_mode & (S_IRWXG | S_IRWXO), 0);
}

static void sixteen_processes_fill_one_private_cache(void **state)
{
    (void)state;
    pid_t children[PROCESS_COUNT];
    for (int i = 0; i < PROCESS_COUNT; i++) {
        children[i] = start_child(work_on, DISK_SOUND);
    }
    for (int i = 0; i < PROCESS_COUNT; i++) {
        assert_ok(await_child(children[i]));
    }
    assert_ok(run_child(work_on, DISK_MUST_NOT_BE_WRITTEN));
    assert_private("cache");
    glob_t files = list_files();
    assert_true(files.gl_pathc > 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        assert_private(files.gl_pathv[i]);
        assert_string_equal(strrchr(files.gl_pathv[i], '.'), ".anycl");
    }
    globfree(&files);
}

static void a_killed_writer_does_no_harm(void **state)
{
    (void)state;
    assert_int_equal(run_child(work_on, DISK_KILLS_THE_WRITER), -SIGKILL);
    assert_int_equal(count_files(), 1);
    assert_ok(run_child(work_on, DISK_SOUND));
    assert_ok(run_child(work_on, DISK_MUST_NOT_BE_WRITTEN));
}

// An entry loses a bit, loses its end, or becomes its neighbour.
static void damage(const glob_t *files, size_t index, int way)
{
    const char *path = files->gl_pathv[index];
    struct stat status;
    assert_ok(stat(path, &status));
    if (way == 0) {
        int file = open(path, O_RDWR);
        char byte = 0;
        assert_int_equal(pread(file, &byte, 1, status.st_size / 2), 1);
        assert_int_equal(pwrite(file, &(char){byte ^ 1}, 1, status.st_size / 2), 1);
        close(file);
    } else if (way == 1) {
        assert_ok(truncate(path, status.st_size / 2));
    } else if (index > 0) {
        assert_ok(rename(path, files->gl_pathv[index - 1]));
    }
}

static void damaged_entries_are_made_again(void **state)
{
    (void)state;
    assert_ok(run_child(work_on, DISK_SOUND));
    for (int way = 0; way < 3; way++) {
        glob_t files = list_files();
        for (size_t i = 0; i < files.gl_pathc; i++) {
            damage(&files, i, way);
        }
        globfree(&files);
        assert_ok(run_child(work_on, DISK_SOUND));
    }
    assert_ok(run_child(work_on, DISK_MUST_NOT_BE_WRITTEN));
}

static void a_disk_that_takes_nothing_is_only_a_miss(void **state)
{
    (void)state;
    assert_ok(close(creat("cache", S_IRUSR)));
    assert_ok(run_child(work_on, DISK_SOUND));
    assert_ok(remove("cache"));
    for (Disk kind = DISK_FULL; kind <= DISK_WITH_SIZE_LIMIT; kind++) {
        assert_ok(run_child(work_on, kind));
        assert_int_equal(count_files(), 0);
    }
}

static const char *build_options;

static int multiply_by_value(long factor)
{
    void *state = NULL;
    fixture_set_up(&state);
    Fixture *fixture = state;
    cl_program program =
        make_program(fixture->context, "#include \"value.h\"\n"
                                       "kernel void k(global int *v, int factor, int addend) {"
                                       "  v[get_global_id(0)] *= VALUE * OPTION; }");
    assert_ok(clBuildProgram(program, 0, NULL, build_options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffer = make_counting_buffer(fixture->context);
    enqueue_affine(fixture->queue, kernel, buffer, 0, 0, NULL, NULL);
    assert_affine(fixture->queue, buffer, (int)factor, 0);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    return fixture_tear_down(&state);
}

// The header keeps its name, size and time.
static void check_new_entry(int value, const char *options, int product)
{
    FILE *header = fopen("value.h", "w");
    fprintf(header, "#define VALUE %d\n", value);
    fclose(header);
    assert_ok(utimensat(AT_FDCWD, "value.h", (struct timespec[2]){0}, 0));
    build_options = options;
    size_t count = count_files();
    assert_ok(run_child(multiply_by_value, product));
    assert_true(count_files() > count);
}

static void headers_and_options_are_part_of_the_key(void **state)
{
    (void)state;
    check_new_entry(2, "-I. -DOPTION=1", 2);
    check_new_entry(3, "-I. -DOPTION=1", 3);
    check_new_entry(3, "-I. -DOPTION=5", 15);
    check_new_entry(3, "-I. -DOPTION=5 -cl-fast-relaxed-math", 15);
    check_new_entry(3, "-I. -DOPTION=5 -cl-denorms-are-zero", 15);
}

// A machine may have no LLVM, or a GL driver that gives no program binaries.
static bool caches_code(void)
{
    enter_new_folder(NULL);
    bool caches = run_child(work_on, DISK_SOUND) != CL_SUCCESS || count_files() > 1;
    remove_folder(NULL);
    return caches;
}

#define CACHE_TEST(test) cmocka_unit_test_setup_teardown(test, enter_new_folder, remove_folder)

int main(void)
{
    if (!child_finds_device() || setenv("ANYCL_CACHE", "cache", 1) != 0 || !caches_code()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        CACHE_TEST(sixteen_processes_fill_one_private_cache),
        CACHE_TEST(a_killed_writer_does_no_harm),
        CACHE_TEST(damaged_entries_are_made_again),
        CACHE_TEST(a_disk_that_takes_nothing_is_only_a_miss),
        CACHE_TEST(headers_and_options_are_part_of_the_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
