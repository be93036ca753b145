// After Brox, Bruhn, Papenberg and Weickert (2004), it minimises robust penalties on the change of
// the image's gradient along the flow, and on the flow's own gradient. It goes from coarse to fine.
// At each size it warps the second image, linearises, and relaxes the equations.
#include "flow/flow.h"

enum {
    MOST_LEVELS = 16,
    COARSEST_SIDE = 32, // the longer side of the coarsest level is at most this
    ROW_ALIGNMENT = 16,
    EQUATION_PLANES = 5, // as many as there are candidates, whose mismatches they also hold
};

typedef enum Step {
    CLEAR,
    UNPACK,
    HALVE,
    STAND_STILL,
    ENLARGE,
    TRY_NEIGHBOURS,
    CHOOSE_NEIGHBOUR,
    WARP,
    FIND_TIES,
    LINEARIZE,
    SWEEP,
    MEDIAN,
    DELIVER,
    STEP_COUNT,
} Step;

static const char *const step_names[STEP_COUNT] = {
    "clear",          "unpack",           "halve",   "stand_still", "enlarge",
    "try_neighbours", "choose_neighbour", "warp",    "find_ties",   "linearize",
    "sweep",          "median",           "deliver",
};

static const char source[] = {
#include "flow.inc"
};

const FlowPreset fast_flow = {
    .finest = {.warps = 1, .sweeps = 10},
    .second = {.warps = 2, .sweeps = 8, .reach = 4},
    .coarser = {.warps = 3, .sweeps = 8, .reach = 6},
    .options = "-cl-fast-relaxed-math -DMOTION_SOFTNESS=0.005f",
};

const FlowPreset accurate_flow = {
    .finest = {.warps = 3, .sweeps = 12, .reach = 3},
    .second = {.warps = 3, .sweeps = 16, .reach = 4},
    .coarser = {.warps = 4, .sweeps = 16, .reach = 6},
    .options = "-cl-fast-relaxed-math -DMOTION_SOFTNESS=0.0005f -DBICUBIC",
};

// The sweeps damp all errors evenly, up to this eigenvalue of Jacobi's method.
static const float slowest_mode = 0.995F;

typedef struct Level {
    cl_int width;
    cl_int height;
    cl_int pitch;
    cl_mem first, second; // the frames
    cl_mem motion, spare; // a step reads the first and writes the second, and they change places
    cl_mem ties;
    cl_mem equations;
} Level;

struct Flow {
    Example *example;
    FlowPreset preset;
    cl_kernel kernels[STEP_COUNT];
    Level levels[MOST_LEVELS];
    int level_count;
    cl_mem grey;
    cl_mem result;
    bool has_frame;
};

static cl_mem make_planes(const Flow *flow, const Level *level, size_t count)
{
    // Interpolation at the last pixel reads just beyond the last row.
    size_t floats = count * level->pitch * (level->height + 2) + ROW_ALIGNMENT;
    cl_mem planes = make_buffer(flow->example, floats * sizeof(cl_float), NULL);
    SET_ARGUMENT(flow->kernels[CLEAR], 0, planes);
    launch_1d(flow->example, flow->kernels[CLEAR], floats, 0);
    return planes;
}

static void add_level(Flow *flow, int width, int height)
{
    Level *level = &flow->levels[flow->level_count++];
    level->width = width;
    level->height = height;
    level->pitch = (width + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
    level->equations = make_planes(flow, level, EQUATION_PLANES);
    level->first = make_planes(flow, level, 1);
    level->second = make_planes(flow, level, 1);
    level->motion = make_planes(flow, level, 2);
    level->spare = make_planes(flow, level, 2);
    level->ties = make_planes(flow, level, 2);
}

Flow *flow_create(Example *example, int width, int height, const FlowPreset *preset)
{
    Flow *flow = make_array(example, 1, sizeof *flow);
    *flow = (Flow){.example = example, .preset = *preset};
    example_build(example, source, preset->options);
    for (Step step = 0; step < STEP_COUNT; step++) {
        flow->kernels[step] = make_kernel(example, step_names[step]);
    }
    size_t pixels = (size_t)width * height;
    add_level(flow, width, height);
    while ((width > COARSEST_SIDE || height > COARSEST_SIDE) && flow->level_count < MOST_LEVELS) {
        width = (width + 1) / 2;
        height = (height + 1) / 2;
        add_level(flow, width, height);
    }
    flow->grey = make_buffer(example, pixels, NULL);
    flow->result = make_buffer(example, pixels * sizeof(cl_float2), NULL);
    return flow;
}

// Each kernel on a level takes its width, and then `arguments`.
static void run(const Flow *flow, Step step, const Level *level, const Argument *arguments)
{
    cl_kernel kernel = flow->kernels[step];
    SET_ARGUMENT(kernel, 0, level->width);
    set_arguments(kernel, 1, arguments);
    launch_2d(flow->example, kernel, level->pitch, level->height, 0);
}

static void swap(cl_mem *a, cl_mem *b)
{
    cl_mem kept = *a;
    *a = *b;
    *b = kept;
}

static void build_pyramid(Flow *flow)
{
    for (Level *level = flow->levels; level < flow->levels + flow->level_count; level++) {
        swap(&level->first, &level->second);
        if (level == flow->levels) {
            run(flow, UNPACK, level, ARGUMENTS(ARG(level->second), ARG(flow->grey)));
        } else {
            const Level *finer = level - 1;
            run(flow, HALVE, level,
                ARGUMENTS(ARG(level->second), ARG(finer->second), ARG(finer->width),
                          ARG(finer->height), ARG(finer->pitch)));
        }
    }
}

static void adopt_neighbours_motion(const Flow *flow, Level *level, cl_int reach)
{
    run(flow, TRY_NEIGHBOURS, level,
        ARGUMENTS(ARG(level->equations), ARG(level->motion), ARG(reach), ARG(level->first),
                  ARG(level->second)));
    run(flow, CHOOSE_NEIGHBOUR, level,
        ARGUMENTS(ARG(level->spare), ARG(level->motion), ARG(reach), ARG(level->equations)));
    swap(&level->motion, &level->spare);
}

static void linearize_and_relax(const Flow *flow, Level *level, int sweeps)
{
    run(flow, WARP, level,
        ARGUMENTS(ARG(level->spare), ARG(level->motion), ARG(level->first), ARG(level->second)));
    run(flow, FIND_TIES, level, ARGUMENTS(ARG(level->ties), ARG(level->motion), ARG(level->first)));
    run(flow, LINEARIZE, level,
        ARGUMENTS(ARG(level->equations), ARG(level->motion), ARG(level->spare), ARG(level->ties)));
    cl_float weight = 1; // so the first sweep ignores what it overwrites
    for (int sweep = 0; sweep < sweeps; sweep++) {
        run(flow, SWEEP, level,
            ARGUMENTS(ARG(level->spare), ARG(level->motion), ARG(level->equations),
                      ARG(level->ties), ARG(weight)));
        swap(&level->motion, &level->spare);
        weight = 1 / (1 - slowest_mode * slowest_mode * (sweep == 0 ? 2 : weight) / 4);
    }
}

static void refine_level(const Flow *flow, Level *level, FlowEffort effort)
{
    for (int warp = 0; warp < effort.warps; warp++) {
        if (effort.reach >> warp > 1) {
            adopt_neighbours_motion(flow, level, effort.reach >> warp);
        }
        linearize_and_relax(flow, level, effort.sweeps);
        if (level == flow->levels && warp == effort.warps - 1) {
            run(flow, DELIVER, level, ARGUMENTS(ARG(flow->result), ARG(level->motion)));
        } else {
            run(flow, MEDIAN, level, ARGUMENTS(ARG(level->spare), ARG(level->motion)));
            swap(&level->motion, &level->spare);
        }
    }
}

static void estimate(Flow *flow)
{
    const FlowPreset *preset = &flow->preset;
    for (int depth = flow->level_count - 1; depth >= 0; depth--) {
        Level *level = &flow->levels[depth];
        if (depth == flow->level_count - 1) {
            run(flow, STAND_STILL, level, ARGUMENTS(ARG(level->motion)));
        } else {
            const Level *coarser = level + 1;
            run(flow, ENLARGE, level,
                ARGUMENTS(ARG(level->motion), ARG(coarser->motion), ARG(coarser->width),
                          ARG(coarser->height), ARG(coarser->pitch)));
        }
        refine_level(flow, level,
                     depth == 0   ? preset->finest
                     : depth == 1 ? preset->second
                                  : preset->coarser);
    }
}

cl_mem flow_add_frame(Flow *flow, const uint8_t *grey)
{
    size_t pixels = (size_t)flow->levels[0].width * flow->levels[0].height;
    check(clEnqueueWriteBuffer(flow->example->queue, flow->grey, CL_TRUE, 0, pixels, grey, 0, NULL,
                               NULL),
          "clEnqueueWriteBuffer");
    build_pyramid(flow);
    if (!flow->has_frame) {
        flow->has_frame = true;
        return NULL;
    }
    estimate(flow);
    return flow->result;
}
