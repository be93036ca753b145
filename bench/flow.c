// bench_flow [--accurate] FIRST.png SECOND.png OUT.flo: times the optical flow on the first device.
//
// It shows the two frames in turn, as a sequence. A frame's time covers sending it to the device,
// its pyramid, and the flow from the frame before, which starts from nothing and stays on the
// device. The flow from FIRST to SECOND is written out. The last line starts with the median
// milliseconds.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "flow/files.h"
#include "flow/flow.h"

enum {
    FEWEST_FRAMES = 5,
    MOST_FRAMES = 1000,
};

// A driver may compile and tune in the background for a while. So timing goes on in rounds, until
// one is hardly quicker than the one before.
static const double round_seconds = 0.6;
static const double settled_gain = 0.9;
static const int fewest_rounds = 4;

typedef struct Bench {
    Example example;
    Flow *flow;
    Picture frames[2];
    Motion motion;
} Bench;

static int compare_times(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

// Returns the median seconds. It ends on the second frame.
static double time_round(Bench *bench, bool reads_back)
{
    static double times[MOST_FRAMES];
    const Motion *motion = &bench->motion;
    size_t size = (size_t)motion->width * motion->height * sizeof(cl_float2);
    size_t count = 0;
    double end = seconds_now() + round_seconds;
    while (count % 2 || count < FEWEST_FRAMES || (count < MOST_FRAMES && seconds_now() < end)) {
        double start = seconds_now();
        cl_mem result = flow_add_frame(bench->flow, bench->frames[count % 2].bytes);
        if (reads_back) {
            read_buffer(&bench->example, result, size, motion->pixels);
        }
        check(clFinish(bench->example.queue), "clFinish");
        times[count++] = seconds_now() - start;
    }
    qsort(times, count, sizeof *times, compare_times);
    return times[count / 2];
}

int main(int argc, char **argv)
{
    bool is_accurate = argc > 1 && strcmp(argv[1], "--accurate") == 0;
    char **paths = argv + 1 + is_accurate;
    require(argc - is_accurate == 4, "usage",
            "bench_flow [--accurate] FIRST.png SECOND.png OUT.flo");
    Bench bench = {.example = example_start("flow", NULL)};
    Example *example = &bench.example;
    for (int i = 0; i < 2; i++) {
        bench.frames[i] = read_picture(example, paths[i], 1);
    }
    int width = bench.frames[0].width;
    int height = bench.frames[0].height;
    require(bench.frames[1].width == width && bench.frames[1].height == height, paths[1],
            "its size is not the first picture's");
    bench.motion = make_motion(example, width, height);
    bench.flow = flow_create(example, width, height, is_accurate ? &accurate_flow : &fast_flow);
    flow_add_frame(bench.flow, bench.frames[1].bytes);

    double before = 0;
    double seconds = 0;
    for (int round = 0; round < fewest_rounds || seconds < settled_gain * before; round++) {
        before = seconds;
        seconds = time_round(&bench, false);
    }
    double with_reading = time_round(&bench, true);
    write_flo(&bench.motion, paths[2]);

    char device[256] = "";
    clGetDeviceInfo(example->device, CL_DEVICE_NAME, sizeof device, device, NULL);
    example_close(example);
    printf("with the flow read back: %.3f ms\n", 1e3 * with_reading);
    printf("%.3f ms a frame of %d x %d, on %s\n", 1e3 * seconds, width, height, device);
    return EXIT_SUCCESS;
}
