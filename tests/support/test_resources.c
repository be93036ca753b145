// The process's share of the machine. Control groups are read from made-up folders.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/cgroup.h"
#include "support/resources.h"
#include "support/thread.h"

static void write_file(const char *path, const char *text)
{
    char folder[256];
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, S_IRWXU);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void assert_limits(const char *process, uint64_t processors, uint64_t memory_size)
{
    CgroupLimits limits = cgroup_read_limits(process);
    assert_int_equal(limits.processors, processors);
    assert_int_equal(limits.memory_size, memory_size);
}

static void version_2_gives_the_tightest_limits_on_the_way_up(void **state)
{
    (void)state;
    write_file("p2/cgroup", "0::/user/job\n");
    write_file("p2/mountinfo", "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                               "30 20 0:26 / my\\040groups rw shared:4 - cgroup2 cgroup2 rw\n");
    write_file("my groups/user/job/cpu.max", "max 100000\n");
    write_file("my groups/user/job/memory.max", "max\n");
    assert_limits("p2", UINT64_MAX, UINT64_MAX);
    write_file("my groups/user/cpu.max", "250000 100000\n");
    write_file("my groups/user/job/memory.max", "8589934592\n");
    assert_limits("p2", 3, 8589934592);
    write_file("my groups/user/job/cpu.max", "5000 100000\n");
    write_file("my groups/memory.max", "1000000\n");
    assert_limits("p2", 1, 1000000);
}

static void version_1_is_read_as_a_container_sees_it(void **state)
{
    (void)state;
    write_file("p1/cgroup", "5:cpuset:/\n4:memory:/docker/a:b\n3:cpu,cpuacct:/docker/a:b\n0::/\n");
    write_file("p1/mountinfo", "31 20 0:27 / set ro - cgroup cgroup rw,cpuset\n"
                               "32 20 0:28 /docker/a:b cpu ro - cgroup cgroup rw,cpu,cpuacct\n"
                               "33 20 0:29 /docker/a other ro - cgroup cgroup rw,memory\n"
                               "34 20 0:29 /docker/a:b memory ro - cgroup cgroup rw,memory\n");
    write_file("other/memory.limit_in_bytes", "1\n");
    write_file("cpu/cpu.cfs_quota_us", "-1\n");
    write_file("cpu/cpu.cfs_period_us", "100000\n");
    write_file("memory/memory.limit_in_bytes", "536870912\n");
    assert_limits("p1", UINT64_MAX, 536870912);
    write_file("cpu/cpu.cfs_quota_us", "200000\n");
    assert_limits("p1", 2, 536870912);
    assert_limits("absent", UINT64_MAX, UINT64_MAX);
}

static int own_processor_count(void)
{
    cpu_set_t own;
    sched_getaffinity(0, sizeof own, &own);
    return CPU_COUNT(&own);
}

static void *count_processors(void *count)
{
    *(int *)count = own_processor_count();
    return NULL;
}

static void *stand_by(void *unused)
{
    pause();
    return unused;
}

static void pin_process(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
}

static void pin_one_of_two_threads(void)
{
    pthread_t other;
    pthread_create(&other, NULL, stand_by, NULL);
    pin_process();
}

static void load_openmp(void)
{
    setenv("OMP_PROC_BIND", "true", true);
    dlopen("libgomp.so.1", RTLD_NOW);
}

static void pin_process_and_load_openmp(void)
{
    pin_process();
    load_openmp();
}

// How many processors a thread of the driver's gets, in a child whose main thread has been pinned.
static int processors_after(void (*pin)(void))
{
    pid_t child = fork();
    if (child == 0) {
        pin();
        int count = 0;
        pthread_t thread;
        bool has_run =
            thread_start(&thread, count_processors, &count) && pthread_join(thread, NULL) == 0;
        _exit(has_run && own_processor_count() == 1 ? count % 256 : 0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WEXITSTATUS(status);
}

static void pinning_a_thread_does_not_confine_the_driver(void **state)
{
    (void)state;
    assert_int_equal(processors_after(pin_one_of_two_threads), own_processor_count() % 256);
    assert_int_equal(processors_after(load_openmp), own_processor_count() % 256);
}

static void pinning_the_process_does(void **state)
{
    (void)state;
    assert_int_equal(processors_after(pin_process), 1);
    assert_int_equal(processors_after(pin_process_and_load_openmp), 1);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_gives_the_tightest_limits_on_the_way_up),
        cmocka_unit_test(version_1_is_read_as_a_container_sees_it),
        cmocka_unit_test(pinning_a_thread_does_not_confine_the_driver),
        cmocka_unit_test(pinning_the_process_does),
    };
    char folder[] = P_tmpdir "/anycl-groups-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0) {
        return EXIT_FAILURE;
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return failures;
}
