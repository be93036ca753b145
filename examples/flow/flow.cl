// The steps of the flow. Each work-item writes only its own pixel, and none uses local memory, so
// they also run as fragment shaders.
//
// A launch covers a level's rows, padded to a round length. A plane has a row of zeros above and
// below those, and a buffer may hold several planes. Motion is two: across and down.

// Grey runs from 0 to 255, and distances are in pixels of the level. The host defines MOTION_SOFTNESS.
#define SMOOTHNESS 1.0f     // of the motion, against the constancy of the image's gradient
#define DATA_SOFTNESS 0.01f // a squared error below this is penalised as a square, and above as a length
#define FAINT_SLOPE 2.0f    // a squared slope below this is mostly noise
#define EDGE_WEIGHT 0.02f   // a step in grey of one over this halves a tie
#define ANCHOR 0.02f        // holds a pixel without texture to its present motion

typedef struct Grid {
    int width, height;
    int pitch, plane; // the floats in a row, and in a plane
} Grid;

Grid grid_of(int width, int height, int pitch)
{
    return (Grid){width, height, pitch, pitch * (height + 2)};
}

Grid launched_grid(int width)
{
    return grid_of(width, get_global_size(1), get_global_size(0));
}

int index_of(Grid grid, int x, int y)
{
    return (y + 1) * grid.pitch + x;
}

// The edge repeats outside the image.
float at(global const float *plane, Grid grid, int x, int y)
{
    return plane[index_of(grid, clamp(x, 0, grid.width - 1), clamp(y, 0, grid.height - 1))];
}

// From this work-item's pixel.
float nearby(global const float *plane, Grid grid, int across, int down)
{
    return at(plane, grid, (int)get_global_id(0) + across, (int)get_global_id(1) + down);
}

float2 motion_nearby(global const float *motion, Grid grid, int across, int down)
{
    return (float2)(nearby(motion, grid, across, down),
                    nearby(motion + grid.plane, grid, across, down));
}

void store_pair(global float *planes, Grid grid, float2 pair)
{
    int i = index_of(grid, get_global_id(0), get_global_id(1));
    planes[i] = pair.x;
    planes[grid.plane + i] = pair.y;
}

float2 nearest_inside(Grid grid, float2 place)
{
    return min(max(place, 0.0f), (float2)(grid.width - 1, grid.height - 1));
}

// The place is inside. At the last row and column, the pixels beyond have no weight.
float bilinear(global const float *plane, Grid grid, float2 place)
{
    int2 corner = convert_int2(place);
    float2 part = place - convert_float2(corner);
    global const float *near = plane + index_of(grid, corner.x, corner.y);
    return mix(mix(near[0], near[1], part.x), mix(near[grid.pitch], near[grid.pitch + 1], part.x),
               part.y);
}

float4 catmull_rom(float t)
{
    return (((float4)(-0.5f, 1.5f, -1.5f, 0.5f) * t + (float4)(1, -2.5f, 2, -0.5f)) * t +
            (float4)(-0.5f, 0, 0.5f, 0)) * t + (float4)(0, 1, 0, 0);
}

float4 four_at(global const float *plane, Grid grid, int x, int y)
{
    return (float4)(at(plane, grid, x - 1, y), at(plane, grid, x, y), at(plane, grid, x + 1, y),
                    at(plane, grid, x + 2, y));
}

// Weighs the 4 x 4 pixels around the corner between (x, y) and (x + 1, y + 1).
float filter_around(global const float *plane, Grid grid, int x, int y, float4 across, float4 down)
{
    return dot(across, down.x * four_at(plane, grid, x, y - 1) + down.y * four_at(plane, grid, x, y) +
                           down.z * four_at(plane, grid, x, y + 1) +
                           down.w * four_at(plane, grid, x, y + 2));
}

float bicubic(global const float *plane, Grid grid, float2 place)
{
    int2 corner = convert_int2(place);
    float2 part = place - convert_float2(corner);
    return filter_around(plane, grid, corner.x, corner.y, catmull_rom(part.x), catmull_rom(part.y));
}

kernel void clear(global float *planes)
{
    planes[get_global_id(0)] = 0;
}

// ---- The pyramid

float smoothed_grey(global const uchar *row, int width, int x)
{
    return 6 * row[min(x, width - 1)] + row[clamp(x - 1, 0, width - 1)] + row[min(x + 1, width - 1)];
}

// A slight blur takes the edge off noise and aliasing.
kernel void unpack(int width, global float *image, global const uchar *grey)
{
    Grid grid = launched_grid(width);
    int x = get_global_id(0), y = get_global_id(1);
    float above = smoothed_grey(grey + max(y - 1, 0) * width, width, x);
    float below = smoothed_grey(grey + min(y + 1, grid.height - 1) * width, width, x);
    image[index_of(grid, x, y)] =
        (6 * smoothed_grey(grey + y * width, width, x) + above + below) * (1.0f / 64);
}

kernel void halve(int width, global float *image, global const float *finer, int finer_width,
                  int finer_height, int finer_pitch)
{
    int x = get_global_id(0), y = get_global_id(1);
    float4 binomial = (float4)(1, 3, 3, 1) / 8;
    image[index_of(launched_grid(width), x, y)] = filter_around(
        finer, grid_of(finer_width, finer_height, finer_pitch), 2 * x, 2 * y, binomial, binomial);
}

// ---- The first guess on a level

kernel void stand_still(int width, global float *motion)
{
    store_pair(motion, launched_grid(width), 0);
}

kernel void enlarge(int width, global float *motion, global const float *coarser, int coarser_width,
                    int coarser_height, int coarser_pitch)
{
    Grid from = grid_of(coarser_width, coarser_height, coarser_pitch);
    float2 place =
        nearest_inside(from, 0.5f * (float2)((int)get_global_id(0), (int)get_global_id(1)) - 0.25f);
    store_pair(motion, launched_grid(width),
               2 * (float2)(bilinear(coarser, from, place),
                            bilinear(coarser + from.plane, from, place)));
}

// A coarser level blurs the motion across the edges of objects, and linearising cannot undo a large
// error. So each pixel tries the motions of four neighbours beside its own, and keeps the best.
#define CANDIDATES 5

float2 candidate(global const float *motion, Grid grid, int reach, int which)
{
    int across = (which == 1) - (which == 2);
    int down = (which == 3) - (which == 4);
    return motion_nearby(motion, grid, reach * across, reach * down);
}

kernel void try_neighbours(int width, global float *mismatches, global const float *motion,
                           int reach, global const float *first, global const float *second)
{
    Grid grid = launched_grid(width);
    int x = get_global_id(0), y = get_global_id(1);
    int i = index_of(grid, x, y);
    float own = first[i];
#pragma unroll
    for (int which = 0; which < CANDIDATES; which++) {
        float2 place = (float2)(x, y) + candidate(motion, grid, reach, which);
        mismatches[which * grid.plane + i] = bilinear(second, grid, nearest_inside(grid, place)) - own;
    }
}

// The variance over a patch, which a change of lighting leaves alone.
float patch_cost(global const float *mismatch, Grid grid)
{
    float sum = 0;
    float squares = 0;
#pragma unroll
    for (int k = 0; k < 9; k++) {
        float value = nearby(mismatch, grid, k % 3 - 1, k / 3 - 1);
        sum += value;
        squares += value * value;
    }
    return squares - sum * sum * (1.0f / 9);
}

kernel void choose_neighbour(int width, global float *chosen, global const float *motion, int reach,
                             global const float *mismatches)
{
    Grid grid = launched_grid(width);
    float2 best = candidate(motion, grid, reach, 0);
    float lowest = patch_cost(mismatches, grid);
#pragma unroll
    for (int which = 1; which < CANDIDATES; which++) {
        float cost = patch_cost(mismatches + which * grid.plane, grid);
        float2 other = candidate(motion, grid, reach, which);
        best = cost < lowest ? other : best;
        lowest = min(lowest, cost);
    }
    store_pair(chosen, grid, best);
}

// ---- A linearisation

// Leaves the mean of the first image and the warped second one, and the change between them.
kernel void warp(int width, global float *pair, global const float *motion,
                 global const float *first, global const float *second)
{
    Grid grid = launched_grid(width);
    int x = get_global_id(0), y = get_global_id(1);
    int i = index_of(grid, x, y);
    float2 place = (float2)(x, y) + (float2)(motion[i], motion[grid.plane + i]);
    float2 inside = nearest_inside(grid, place);
    float own = first[i];
#ifdef BICUBIC
    float seen = bicubic(second, grid, inside);
#else
    float seen = bilinear(second, grid, inside);
#endif
    seen = (inside.x == place.x) & (inside.y == place.y) ? seen : own;
    store_pair(pair, grid, (float2)(0.5f * (own + seen), seen - own));
}

// How firmly a pixel's motion is tied to a neighbour's: less where the motion or the image has an edge.
float tie(global const float *motion, global const float *first, Grid grid, int across, int down)
{
    int x = get_global_id(0), y = get_global_id(1);
    int i = index_of(grid, x, y);
    int other = index_of(grid, x + across, y + down);
    float2 gap = (float2)(motion[other] - motion[i],
                          motion[grid.plane + other] - motion[grid.plane + i]);
    float edge = 1 + EDGE_WEIGHT * fabs(first[other] - first[i]);
    float firmness = SMOOTHNESS * native_rsqrt((dot(gap, gap) + MOTION_SOFTNESS) * edge * edge);
    return (x + across < grid.width) & (y + down < grid.height) ? firmness : 0;
}

// The ties to the right and downward.
kernel void find_ties(int width, global float *ties, global const float *motion,
                      global const float *first)
{
    Grid grid = launched_grid(width);
    store_pair(ties, grid, (float2)(tie(motion, first, grid, 1, 0), tie(motion, first, grid, 0, 1)));
}

float slope(global const float *plane, Grid grid, int across, int down)
{
    float near = nearby(plane, grid, across, down) - nearby(plane, grid, -across, -down);
    float far = nearby(plane, grid, 2 * across, 2 * down) - nearby(plane, grid, -2 * across, -2 * down);
    return 8.0f / 12 * near - 1.0f / 12 * far;
}

// These two second derivatives are 1.4 times too large. That shortens each step, which would
// otherwise overshoot on fine texture.
float curvature(global const float *plane, Grid grid, int across, int down)
{
    float near = nearby(plane, grid, across, down) + nearby(plane, grid, -across, -down);
    float far = nearby(plane, grid, 2 * across, 2 * down) + nearby(plane, grid, -2 * across, -2 * down);
    return 0.6f * near + 0.2f * far - 1.6f * nearby(plane, grid, 0, 0);
}

float twist(global const float *plane, Grid grid)
{
    return 0.35f * (nearby(plane, grid, 1, 1) - nearby(plane, grid, -1, 1) -
                    nearby(plane, grid, 1, -1) + nearby(plane, grid, -1, -1));
}

// A pixel's energy is step.(matrix step) + 2 step.pull, for a step in its motion.
typedef struct Energy {
    float xx, xy, yy;
    float2 pull;
} Energy;

// Adds weight (change + slope.step)^2.
Energy add_constancy(Energy energy, float weight, float change, float2 slope)
{
    float2 weighted = weight * slope;
    return (Energy){energy.xx + weighted.x * slope.x, energy.xy + weighted.x * slope.y,
                    energy.yy + weighted.y * slope.y, energy.pull + weighted * change};
}

// It turns a squared change of grey into about a squared distance.
float per_slope(float2 slope)
{
    return native_recip(dot(slope, slope) + FAINT_SLOPE);
}

// It asks that the image's gradient stay the same along the motion. Brightness itself may change.
Energy data_energy(global const float *mean, global const float *change, Grid grid, float trust)
{
    float2 of_across = (float2)(curvature(mean, grid, 1, 0), twist(mean, grid));
    float2 of_down = (float2)(of_across.y, curvature(mean, grid, 0, 1));
    float2 changes = (float2)(slope(change, grid, 1, 0), slope(change, grid, 0, 1));
    float2 weights = (float2)(per_slope(of_across), per_slope(of_down));
    weights *= trust * native_rsqrt(dot(weights, changes * changes) + DATA_SOFTNESS);
    Energy energy = {ANCHOR, 0, ANCHOR, 0};
    energy = add_constancy(energy, weights.x, changes.x, of_across);
    return add_constancy(energy, weights.y, changes.y, of_down);
}

// Each pixel's two equations, solved for its own motion: that is `offset`, plus a symmetric matrix
// times the tied sum of its neighbours' motions. The planes are the matrix's three and the offset's two.
kernel void linearize(int width, global float *equations, global const float *motion,
                      global const float *pair, global const float *ties)
{
    Grid grid = launched_grid(width);
    int x = get_global_id(0), y = get_global_id(1);
    int i = index_of(grid, x, y);
    float2 own = (float2)(motion[i], motion[grid.plane + i]);
    float2 place = (float2)(x, y) + own;
    float2 inside = nearest_inside(grid, place);
    Energy energy = data_energy(pair, pair + grid.plane, grid,
                                (inside.x == place.x) & (inside.y == place.y));
    float2 force = (float2)(energy.xx * own.x + energy.xy * own.y,
                            energy.xy * own.x + energy.yy * own.y) - energy.pull;
    float tied = ties[i] + ties[i - 1] + ties[grid.plane + i] + ties[grid.plane + i - grid.pitch];
    float xx = energy.xx + tied;
    float yy = energy.yy + tied;
    float3 inverse = (float3)(yy, -energy.xy, xx) * native_recip(xx * yy - energy.xy * energy.xy);
    equations[i] = inverse.x;
    equations[grid.plane + i] = inverse.y;
    equations[2 * grid.plane + i] = inverse.z;
    equations[3 * grid.plane + i] = dot(inverse.xy, force);
    equations[4 * grid.plane + i] = dot(inverse.yz, force);
}

float tied_sum(global const float *near, int pitch, float4 ties)
{
    return dot(ties, (float4)(near[1], near[-1], near[pitch], near[-pitch]));
}

// A sweep of Jacobi's method with Chebyshev's acceleration. It overwrites the sweep before last. Ties
// across the image's edge are zero, so it needs no tests.
kernel void sweep(int width, global float *older, global const float *motion,
                  global const float *equations, global const float *ties, float weight)
{
    Grid grid = launched_grid(width);
    int i = index_of(grid, get_global_id(0), get_global_id(1));
    int plane = grid.plane;
    float4 around = (float4)(ties[i], ties[i - 1], ties[plane + i], ties[plane + i - grid.pitch]);
    float2 sum = (float2)(tied_sum(motion + i, grid.pitch, around),
                          tied_sum(motion + plane + i, grid.pitch, around));
    float2 solved = (float2)(equations[i], equations[plane + i]) * sum.x +
                    (float2)(equations[plane + i], equations[2 * plane + i]) * sum.y +
                    (float2)(equations[3 * plane + i], equations[4 * plane + i]);
    store_pair(older, grid, weight * solved + (1 - weight) * (float2)(older[i], older[plane + i]));
}

float2 median_of_three(float2 a, float2 b, float2 c)
{
    return max(min(a, b), min(max(a, b), c));
}

float2 median_of_row(global const float *motion, Grid grid, int down)
{
    return median_of_three(motion_nearby(motion, grid, -1, down), motion_nearby(motion, grid, 0, down),
                           motion_nearby(motion, grid, 1, down));
}

// The median of three rows' medians removes outliers nearly as well as the true one.
float2 median_around(global const float *motion, Grid grid)
{
    return median_of_three(median_of_row(motion, grid, -1), median_of_row(motion, grid, 0),
                           median_of_row(motion, grid, 1));
}

kernel void median(int width, global float *filtered, global const float *motion)
{
    Grid grid = launched_grid(width);
    store_pair(filtered, grid, median_around(motion, grid));
}

// The last median, which writes the pixels' motions side by side and without padding.
kernel void deliver(int width, global float2 *result, global const float *motion)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width) {
        result[y * width + x] = median_around(motion, launched_grid(width));
    }
}
