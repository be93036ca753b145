// Linux keeps an affinity for each thread and none for the process, so we take that to be the union
// of its threads'. `taskset` restricts them all, and pinning a thread restricts only that one.
#include "support/resources.h"

#include <pthread.h>
#include <unistd.h>

#include "support/cgroup.h"
#include "support/util.h"

#ifdef __linux__

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/heap.h"

static pthread_once_t openmp_once = PTHREAD_ONCE_INIT;
static cpu_set_t openmp_places;

// A Python wheel has its own copy, under a name such as libgomp-a34b3233.so.1.
static int find_libgomp(struct dl_phdr_info *library, size_t size, void *path)
{
    (void)size;
    if (!library->dlpi_name || !strstr(library->dlpi_name, "libgomp")) {
        return 0;
    }
    snprintf(path, PATH_MAX, "%s", library->dlpi_name);
    return 1;
}

// Under OMP_PROC_BIND, GCC's OpenMP library pins the main thread as soon as it is loaded, when
// there may be no other. Only its list of places remembers what the process was given.
static void read_openmp_places(void)
{
    if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY")) {
        return;
    }
    sched_getaffinity(0, sizeof openmp_places, &openmp_places); // in case it is loaded later
    char path[PATH_MAX];
    void *library =
        dl_iterate_phdr(find_libgomp, path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library) {
        return;
    }
    int (*count_places)(void) = (int (*)(void))dlsym(library, "omp_get_num_places");
    int (*size_of)(int) = (int (*)(int))dlsym(library, "omp_get_place_num_procs");
    void (*list)(int, int *) = (void (*)(int, int *))dlsym(library, "omp_get_place_proc_ids");
    for (int place = 0; count_places && size_of && list && place < count_places(); place++) {
        int count = size_of(place);
        int *processors = heap_alloc((size_t)count * sizeof *processors);
        if (processors) {
            list(place, processors);
        }
        for (int i = 0; processors && i < count && processors[i] < CPU_SETSIZE; i++) {
            CPU_SET(processors[i], &openmp_places);
        }
        heap_free(processors);
    }
    dlclose(library);
}

static void add_other_threads(cpu_set_t *processors)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads) {
        return;
    }
    for (const struct dirent *entry = readdir(threads); entry; entry = readdir(threads)) {
        cpu_set_t own;
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread > 0 && sched_getaffinity(thread, sizeof own, &own) == 0) {
            CPU_OR(processors, processors, &own);
        }
    }
    closedir(threads);
}

bool find_process_affinity(cpu_set_t *processors)
{
    if (sched_getaffinity(0, sizeof *processors, processors) != 0) {
        return false;
    }
    pthread_once(&openmp_once, read_openmp_places);
    if (CPU_COUNT(processors) < sysconf(_SC_NPROCESSORS_CONF)) {
        add_other_threads(processors);
        CPU_OR(processors, processors, &openmp_places);
    }
    return true;
}

#endif

static pthread_once_t limits_once = PTHREAD_ONCE_INIT;
static CgroupLimits limits;

static void read_limits(void)
{
    limits = cgroup_read_limits("/proc/self");
}

unsigned usable_processor_count(void)
{
    pthread_once(&limits_once, read_limits);
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t processors;
    if (find_process_affinity(&processors)) {
        count = CPU_COUNT(&processors);
    }
#endif
    return (unsigned)MIN((uint64_t)MAX(count, 1), limits.processors);
}

uint64_t usable_memory_size(void)
{
    pthread_once(&limits_once, read_limits);
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return MIN(installed, limits.memory_size);
}
