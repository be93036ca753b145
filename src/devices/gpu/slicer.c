// The first slice is sized by the estimate of its work, at the kernel's known pace or else at a
// cautious one. Slices are then timed in rounds, and each round sizes the next. A wait leaves the
// GPU idle but for its slowest groups, so a round is many slices wherever that is safe.
#include "devices/gpu/slicer.h"

#include <math.h>

#include "runtime/startup.h"

enum {
    INVOCATIONS_A_LANE = 64,
    MOST_WAVES_AT_ONCE = 8,         // on the largest GPU of a family
    FEWEST_OVERLAPPING_SLICES = 16, // in a round
    MOST_SLICES = 64,
    LARGEST_GROWTH = 16,
    FASTEST_OVER_ASSUMED = 16,
    FEWEST_UNEVEN_SLICES = 64, // in a launch
};

// In seconds. The margin is for clocks that fall, and for cells that are slower than those before.
static const double even_slice = 0.08;
static const double uneven_slice = 0.04;
static const double long_round = 1;
static const double telling_time = 0.005; // a shorter round may be mostly overhead

static const double steps_a_second_a_lane = 0.25e9;

typedef struct Slicing {
    Slicer *slicer;
    const Grid *grid;
    BoxRunner *run;
    void *context;
    Box box; // the next one starts at its `first`
    double cell_count;
    bool is_done;
} Slicing;

Slicer slicer_create(GpuDriver *driver)
{
    uint32_t lanes = driver->family.simd_width * driver->family.compute_units;
    return (Slicer){.driver = driver,
                    .assumed_pace = 1 / (lanes * steps_a_second_a_lane),
                    .wave = (uint64_t)lanes * INVOCATIONS_A_LANE};
}

static double *find_pace(Paces *paces, uint64_t kind)
{
    for (unsigned i = 0; i < MIN(paces->count, PACE_COUNT); i++) {
        if (paces->kinds[i] == kind) {
            return &paces->seconds_a_step[i];
        }
    }
    return NULL;
}

static void remember_pace(Paces *paces, uint64_t kind, double seconds_a_step)
{
    double *known = find_pace(paces, kind);
    if (!known) {
        unsigned oldest = paces->count++ % PACE_COUNT;
        paces->kinds[oldest] = kind;
        known = &paces->seconds_a_step[oldest];
    }
    *known = seconds_a_step;
}

// Runs as much as one box can hold of so many cells, and returns how many that was. A box spans
// several rows only if it takes them whole, and planes likewise.
static uint64_t run_box(Slicing *slicing, uint64_t room)
{
    const Grid *grid = slicing->grid;
    Box *box = &slicing->box;
    room = MIN(room, grid->most_cells);
    uint64_t cells = 1;
    unsigned outermost = 0;
    bool is_whole = true;
    for (unsigned d = 0; d < 3; d++) {
        uint64_t left = MIN(grid->size[d] - box->first[d], grid->largest_box[d]);
        box->size[d] = is_whole ? MIN(left, room / cells) : 1;
        outermost = is_whole ? d : outermost;
        cells *= box->size[d];
        is_whole &= box->size[d] == grid->size[d];
    }
    slicing->run(slicing->context, box);

    box->first[outermost] += box->size[outermost];
    for (unsigned d = outermost; d < 2 && box->first[d] == grid->size[d]; d++) {
        box->first[d] = 0;
        box->first[d + 1]++;
    }
    slicing->is_done = box->first[2] == grid->size[2];
    return cells;
}

// Ends short rather than add a sliver of a row.
static double run_slice(Slicing *slicing, uint64_t cells)
{
    uint64_t done = 0;
    while (!slicing->is_done && done <= cells / 2) {
        done += run_box(slicing, cells - done);
    }
    return (double)done;
}

static double slice_seconds(const Grid *grid)
{
    return grid->work.is_even ? even_slice : uneven_slice;
}

// Groups that wait for each other stay together, if they could all run at once.
static uint64_t whole_waves(const Slicing *slicing, double cells)
{
    uint64_t wave = divide_up(slicing->slicer->wave, slicing->grid->invocations);
    uint64_t fewest = slicing->grid->work.may_wait ? MOST_WAVES_AT_ONCE : 1;
    return MAX((uint64_t)fmin(cells, 0x1p62) / wave, fewest) * wave;
}

// Uneven cells may lengthen as the slice does, and quick ones say little of those to come. So
// unless even the estimate's worst case is short, their slices stay a small part of the launch.
static double next_slice_cells(const Slicing *slicing, double last_cells, double last_seconds)
{
    const Grid *grid = slicing->grid;
    double growth = slice_seconds(grid) / last_seconds;
    if (grid->work.is_even) {
        return last_cells * fmin(growth, LARGEST_GROWTH);
    }
    growth = fmin(fmin(growth, sqrt(growth)), LARGEST_GROWTH);
    // Overlapping slices cost little, and are timed less often.
    bool overlaps = slicing->slicer->driver->overlaps_dispatches;
    double pace = slicing->slicer->assumed_pace / (overlaps ? 1 : FASTEST_OVER_ASSUMED);
    return fmin(last_cells * growth, fmax(uneven_slice / (grid->work.steps * pace),
                                          slicing->cell_count / FEWEST_UNEVEN_SLICES));
}

// `seconds` is the expected time of one, or 0 before any has been timed.
static unsigned slices_in_round(const Slicing *slicing, double seconds)
{
    bool overlaps = slicing->slicer->driver->overlaps_dispatches;
    unsigned fewest = overlaps ? FEWEST_OVERLAPPING_SLICES : 1;
    bool is_steady = slicing->grid->work.is_even && seconds >= even_slice / 2;
    if (seconds == 0 || !(overlaps || is_steady)) {
        return fewest;
    }
    return MAX((unsigned)fmin(long_round / seconds, MOST_SLICES), fewest);
}

// Returns how many cells ran.
static double run_round(Slicing *slicing, unsigned slices, uint64_t slice_cells)
{
    GpuDriver *driver = slicing->slicer->driver;
    double done = 0;
    for (unsigned i = 0; i < slices && !slicing->is_done; i++) {
        if (i > 0 && !driver->overlaps_dispatches) {
            driver->ops->flush(driver);
        }
        done += run_slice(slicing, slice_cells);
    }
    return done;
}

// Returns the time.
static double wait_for_gpu(Slicer *slicer)
{
    slicer->driver->ops->wait(slicer->driver);
    slicer->unflushed_seconds = 0;
    return (double)monotonic_nanoseconds() * 1e-9;
}

static cl_int check_round(const Slicing *slicing, DeviceError *error)
{
    GpuDriver *driver = slicing->slicer->driver;
    cl_int status = driver->ops->check(driver, "running a kernel", true, error);
    if (status == CL_SUCCESS && !slicing->is_done && exit_is_waiting()) {
        return device_fail(error, CL_OUT_OF_RESOURCES, "the program is exiting");
    }
    return status;
}

// Gives the seconds that a cell took: on average, or in the slowest round that tells.
static cl_int run_in_slices(Slicing *slicing, double cells, double *cell_seconds,
                            DeviceError *error)
{
    double start = wait_for_gpu(slicing->slicer);
    double now = start;
    double latest = 0; // seconds a cell
    cl_int status = CL_SUCCESS;
    while (!slicing->is_done && status == CL_SUCCESS) {
        uint64_t size = whole_waves(slicing, cells);
        double done = run_round(slicing, slices_in_round(slicing, latest * (double)size), size);
        double before = now;
        now = wait_for_gpu(slicing->slicer);
        latest = fmax(now - before, 1e-9) / done;
        if (now - before >= telling_time) {
            *cell_seconds = fmax(*cell_seconds, latest);
        }
        cells = next_slice_cells(slicing, (double)size, latest * (double)size);
        status = check_round(slicing, error);
    }
    *cell_seconds = fmax(*cell_seconds, (now - start) / slicing->cell_count);
    return status;
}

static cl_int run_whole(Slicing *slicing, double seconds, DeviceError *error)
{
    Slicer *slicer = slicing->slicer;
    run_slice(slicing, UINT64_MAX);
    slicer->unflushed_seconds += seconds;
    if (slicer->unflushed_seconds > even_slice) {
        slicer->driver->ops->flush(slicer->driver);
        slicer->unflushed_seconds = 0;
    }
    return slicer->driver->ops->check(slicer->driver, "running a kernel", false, error);
}

cl_int slicer_run(Slicer *slicer, Paces *paces, const Grid *grid, BoxRunner *run, void *context,
                  DeviceError *error)
{
    const Work *work = &grid->work;
    double cell_count = (double)grid->size[0] * (double)grid->size[1] * (double)grid->size[2];
    Slicing slicing = {slicer, grid, run, context, .cell_count = cell_count};
    const double *known = find_pace(paces, work->kind);
    double expected = work->steps * (known ? *known : slicer->assumed_pace);
    double cells = known || work->is_bounded ? slice_seconds(grid) / expected : 0;
    if (cell_count <= cells || cell_count <= (double)whole_waves(&slicing, 0)) {
        return run_whole(&slicing, cell_count * expected, error);
    }
    double cell_seconds = 0;
    cl_int status = run_in_slices(&slicing, cells, &cell_seconds, error);
    if (status == CL_SUCCESS) {
        remember_pace(paces, work->kind, cell_seconds / work->steps);
    }
    return status;
}
