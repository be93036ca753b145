// The largest group, local array and buffer that give right results. Each search climbs from a
// small size and records as it goes, so a driver that hangs at a large one still leaves a bound.
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/probe/experiments.h"

static const char source[] = {
#include "limits.inc"
};

enum {
    GROUP_COUNT = 3,
    ITERATIONS = 3,
    HEAVY_VECTORS = 6,
    HEAVY_WIDTH = 16,
    LOCAL_GROUP_SIZE = 16,
    MARK_COUNT = 64,
    GROWTH = 4,
};

typedef struct Search {
    const char *key;
    const char *what; // follows a size in a sentence
    uint64_t first;
    uint64_t claimed;
    uint64_t grain;
    bool (*works)(Lab *lab, const struct Search *search, uint64_t size);
    bool (*is_affordable)(const Lab *lab, uint64_t size); // may be NULL
    cl_kernel kernels[2];
    bool has_barrier;
    bool is_heavy;
} Search;

// False if not even the first size works.
static bool find_limit(Lab *lab, const Search *search)
{
    uint64_t top = search->claimed / search->grain * search->grain;
    uint64_t known = (uint64_t)lab_measured(lab, search->key); // from before a crash
    uint64_t good = 0;
    uint64_t bad = 0;
    while (good < top && (!bad || (good && bad - good > search->grain))) {
        uint64_t size = bad ? good + (bad - good) / search->grain / 2 * search->grain
                            : MIN(MAX(good * GROWTH, search->first), top);
        if (!lab_has_time(lab, 0) || (search->is_affordable && !search->is_affordable(lab, size))) {
            return good != 0 || known != 0;
        }
        if (size <= known) {
            good = size;
        } else if (lab_step(lab, "%llu %s", (unsigned long long)size, search->what) &&
                   search->works(lab, search, size)) {
            good = size;
            lab_measure(lab, search->key, json_integer((json_int_t)good), AT_LEAST,
                        "no more was tried, to spare time or the host's memory");
        } else if (lab_has_time(lab, 0)) {
            bad = size;
        }
    }
    if (!good) {
        lab_unknown(lab, search->key, "no size gives right results");
    } else if (bad) {
        lab_measure(lab, search->key, json_integer((json_int_t)good), OBSERVED, "%llu %s fail",
                    (unsigned long long)bad, search->what);
    } else {
        lab_measure(lab, search->key, json_integer((json_int_t)search->claimed), OBSERVED, "%s",
                    "");
    }
    return good != 0;
}

// Runs the kernel over zeros, and returns its results for free; or NULL.
static cl_uint *run_for_results(Lab *lab, cl_kernel kernel, cl_uint argument, const size_t local[2],
                                size_t groups)
{
    const size_t global[] = {groups * local[0], local[1]};
    size_t size = global[0] * global[1] * sizeof(cl_uint);
    cl_uint *results = calloc(1, size);
    cl_mem out = results ? lab_buffer(lab, size, results) : NULL;
    if (set_buffer(kernel, argument, out) && lab_run_2d(lab, kernel, global, local) &&
        lab_read(lab, out, size, results)) {
        return results;
    }
    free(results);
    return NULL;
}

static cl_uint heavy_sum(cl_uint place, cl_uint value)
{
    cl_uint sum = 0;
    for (cl_uint lane = 0; lane < HEAVY_WIDTH; lane++) {
        cl_uint live[HEAVY_VECTORS];
        for (cl_uint i = 0; i < HEAVY_VECTORS; i++) {
            live[i] = place + lane + HEAVY_WIDTH * i;
        }
        for (cl_uint i = 0; i < ITERATIONS * HEAVY_VECTORS; i++) {
            cl_uint *changed = &live[i % HEAVY_VECTORS];
            *changed = (*changed * live[(i + 1) % HEAVY_VECTORS] + value) & 1023;
        }
        for (cl_uint i = 0; i < HEAVY_VECTORS; i++) {
            sum += live[i];
        }
    }
    return sum;
}

static bool group_works(Lab *lab, const Search *search, uint64_t size)
{
    const json_t *item_sizes = report_get(lab->report, "queries", "CL_DEVICE_MAX_WORK_ITEM_SIZES");
    size_t width = MIN(size, (uint64_t)MAX(json_integer_value(json_array_get(item_sizes, 0)), 1));
    while (size % width != 0) {
        width--;
    }
    cl_kernel kernel = search->kernels[0];
    bool is_set = set_uint(kernel, 1, ITERATIONS) &&
                  (!search->has_barrier ||
                   clSetKernelArg(kernel, 2, size * sizeof(cl_uint), NULL) == CL_SUCCESS);
    const size_t local[] = {width, size / width};
    cl_uint *results = is_set ? run_for_results(lab, kernel, 0, local, GROUP_COUNT) : NULL;
    bool is_right = results != NULL;
    for (cl_uint place = 0; is_right && place < GROUP_COUNT * size; place++) {
        cl_uint value = (cl_uint)(place + size - 1 - 2 * (place % size));
        is_right =
            results[place] == value + (search->is_heavy ? heavy_sum(place, value) : ITERATIONS);
    }
    free(results);
    return is_right;
}

static bool search_groups(Lab *lab, bool is_heavy, bool has_barrier)
{
    Search search = {
        .key = is_heavy ? "max_heavy_work_group_size" : "max_work_group_size",
        .what = is_heavy ? "register-heavy items a group" : "items a group",
        .first = 1,
        .claimed = (uint64_t)lab_claimed(lab, "max_work_group_size"),
        .grain = 1,
        .works = group_works,
        .has_barrier = has_barrier,
        .is_heavy = is_heavy,
    };
    const char *weight = is_heavy ? "HEAVY" : "LIGHT";
    if (lab_step(lab, "building the %s kernel %s a barrier", is_heavy ? "heavy" : "light",
                 has_barrier ? "with" : "without")) {
        cl_program program = lab_build(lab, source, "-D %s -D HAS_BARRIER=%d", weight, has_barrier);
        search.kernels[0] = lab_kernel(program, "group");
    }
    size_t limit = 0;
    if (is_heavy && search.kernels[0] &&
        clGetKernelWorkGroupInfo(search.kernels[0], lab->device, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof limit, &limit, NULL) == CL_SUCCESS) {
        lab_record(lab, "claimed", search.key, json_integer((json_int_t)limit));
    }
    return find_limit(lab, &search);
}

void try_groups(Lab *lab)
{
    bool has_barrier = search_groups(lab, false, true);
    if (has_barrier || search_groups(lab, false, false)) {
        lab_measure(lab, "barriers", json_boolean(has_barrier), OBSERVED, "%s", "");
        search_groups(lab, true, has_barrier);
    }
}

static bool local_memory_works(Lab *lab, const Search *search, uint64_t size)
{
    cl_kernel kernel = search->kernels[0];
    cl_uint words = (cl_uint)(size / sizeof(cl_uint));
    const size_t local[] = {lab_group_size(lab, LOCAL_GROUP_SIZE), 1};
    bool is_set = set_uint(kernel, 1, words) && clSetKernelArg(kernel, 2, size, NULL) == CL_SUCCESS;
    cl_uint *results = is_set ? run_for_results(lab, kernel, 0, local, GROUP_COUNT) : NULL;
    uint64_t right = 0;
    for (size_t i = 0; results && i < GROUP_COUNT * local[0]; i++) {
        right += results[i];
    }
    free(results);
    return right == (uint64_t)GROUP_COUNT * words;
}

void try_local_memory(Lab *lab)
{
    Search search = {
        .key = "local_memory_size",
        .what = "bytes of local memory",
        .first = 256,
        .claimed = (uint64_t)lab_claimed(lab, "local_memory_size"),
        .grain = sizeof(cl_uint),
        .works = local_memory_works,
        .kernels = {lab_kernel(lab_build(lab, source, "-D LOCAL"), "fill_local")},
    };
    find_limit(lab, &search);
}

// Only a few words are touched, so that most drivers need not find pages for the rest.
static bool allocation_works(Lab *lab, const Search *search, uint64_t size)
{
    cl_uint kibibytes = (cl_uint)(size / MARK_COUNT / 1024);
    cl_mem large = lab_buffer(lab, (size_t)size, NULL);
    bool is_set = true;
    for (size_t i = 0; i < COUNT_OF(search->kernels); i++) {
        is_set = is_set && set_buffer(search->kernels[i], 0, large) &&
                 set_uint(search->kernels[i], 1, kibibytes);
    }
    bool is_marked = is_set && lab_run(lab, search->kernels[0], (Range){MARK_COUNT, 1});
    const size_t local[] = {1, 1};
    cl_uint *marks =
        is_marked ? run_for_results(lab, search->kernels[1], 2, local, MARK_COUNT) : NULL;
    bool is_right = marks != NULL;
    for (cl_uint i = 0; is_right && i < MARK_COUNT; i++) {
        is_right = marks[i] == i + kibibytes;
    }
    free(marks);
    if (large) {
        clReleaseMemObject(large);
    }
    return is_right;
}

// The probe must not push the host's other programs out of memory.
static bool allocation_is_affordable(const Lab *lab, uint64_t size)
{
    double host = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    bool fits_host = !lab_query(lab, "CL_DEVICE_HOST_UNIFIED_MEMORY") || (double)size <= host / 3;
    return size <= SIZE_MAX && fits_host && 1024.0 * (double)usage.ru_maxrss * GROWTH < host / 4;
}

void try_allocations(Lab *lab)
{
    cl_program program = lab_build(lab, source, "-D ALLOCATION");
    Search search = {
        .key = "max_allocation_size",
        .what = "bytes in a buffer",
        .first = MARK_COUNT * 1024,
        .claimed = (uint64_t)lab_claimed(lab, "max_allocation_size"),
        .grain = MARK_COUNT * 1024,
        .works = allocation_works,
        .is_affordable = allocation_is_affordable,
        .kernels = {lab_kernel(program, "mark"), lab_kernel(program, "gather")},
    };
    find_limit(lab, &search);
}
