// The steps of conjugate gradients. Each takes its dot products along, and reads its scalars from
// small buffers, so the host need not wait between steps.
//
// Vectors are padded with zeros to whole slices of SLICE rows. A group takes a run of slices, a row
// of each for a work-item, and leaves one partial sum. Under GATHER_ONLY there is no local memory
// and no barrier: each row is a work-item and leaves its own term, and `fold` adds those in stages.

#ifdef USE_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif

#ifdef GATHER_ONLY
#define FIRST_SLICE(slices) 0
#define END_SLICE(slices) 1
#define ROW(slice) ((int)get_global_id(0))

void leave_sum(global real *partials, real term, local real *scratch)
{
    partials[get_global_id(0)] = term;
}

#define DECLARE_SCRATCH local real *scratch = 0

kernel void fold(global const real *terms, int count, global real *sums)
{
    real sum = 0;
    for (int k = 0; k < FOLD; k++) {
        int i = get_global_id(0) * FOLD + k;
        sum += i < count ? terms[i] : 0;
    }
    sums[get_global_id(0)] = sum;
}
#else
#define RUN(slices) (((slices) + (int)get_num_groups(0) - 1) / (int)get_num_groups(0))
#define FIRST_SLICE(slices) ((int)get_group_id(0) * RUN(slices))
#define END_SLICE(slices) min(FIRST_SLICE(slices) + RUN(slices), slices)
#define ROW(slice) (SLICE * (slice) + (int)get_local_id(0))

void leave_sum(global real *partials, real term, local real *scratch)
{
    int me = get_local_id(0);
    scratch[me] = term;
    for (int width = SLICE / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < width) {
            scratch[me] += scratch[me + width];
        }
    }
    if (me == 0) {
        partials[get_group_id(0)] = scratch[0];
    }
}

#define DECLARE_SCRATCH local real scratch[SLICE]

kernel void fold(global const real *terms, int count, global real *sums)
{
    DECLARE_SCRATCH;
    real sum = 0;
    for (int i = get_local_id(0); i < count; i += SLICE) {
        sum += terms[i];
    }
    leave_sum(sums, sum, scratch);
}
#endif

// y = Ax, and x.y. A slice keeps its well-filled diagonals densely, where neighbouring rows read
// neighbouring elements of x and no column is stored; the other entries are in rows.
kernel void multiply(int slices, global const real *x, global real *y, global real *partials,
                     global const int *row_starts, global const int *columns,
                     global const real *values, global const int *slice_starts,
                     global const int *distances, global const int *places,
                     global const real *diagonals)
{
    DECLARE_SCRATCH;
    real product = 0;
    for (int slice = FIRST_SLICE(slices); slice < END_SLICE(slices); slice++) {
        int row = ROW(slice);
        real sum = 0;
#ifndef GATHER_ONLY
        for (int k = slice_starts[slice]; k < slice_starts[slice + 1]; k++) {
            sum += diagonals[places[k] + get_local_id(0)] * x[row + distances[k]];
        }
        if (row_starts[slice * SLICE] < row_starts[(slice + 1) * SLICE])
#endif
        {
            for (int k = row_starts[row]; k < row_starts[row + 1]; k++) {
                sum += values[k] * x[columns[k]];
            }
        }
        y[row] = sum;
        product += x[row] * sum;
    }
    leave_sum(partials, product, scratch);
}

kernel void dot_product(int slices, global const real *a, global const real *b,
                        global real *partials)
{
    DECLARE_SCRATCH;
    real product = 0;
    for (int slice = FIRST_SLICE(slices); slice < END_SLICE(slices); slice++) {
        product += a[ROW(slice)] * b[ROW(slice)];
    }
    leave_sum(partials, product, scratch);
}

// Without positive curvature there is no step, so that the host finds everything as it then was.
real step_length(global const real *rz, global const real *pq)
{
    return *pq > 0 ? *rz / *pq : 0;
}

// z = Dr, where D is the inverse diagonal; x = 0.
kernel void begin(int slices, global const real *r, global const real *d, global real *z,
                  global real *x)
{
    for (int slice = FIRST_SLICE(slices); slice < END_SLICE(slices); slice++) {
        int row = ROW(slice);
        z[row] = d[row] * r[row];
        x[row] = 0;
    }
}

// r -= alpha q, and r.Dr.
kernel void update_residual(int slices, global real *r, global const real *q, global const real *d,
                            global const real *rz, global const real *pq, global real *partials)
{
    DECLARE_SCRATCH;
    real alpha = step_length(rz, pq);
    real product = 0;
    for (int slice = FIRST_SLICE(slices); slice < END_SLICE(slices); slice++) {
        int row = ROW(slice);
        real residual = r[row] - alpha * q[row];
        r[row] = residual;
        product += residual * (d[row] * residual);
    }
    leave_sum(partials, product, scratch);
}

// x += alpha p, and p = z + beta p. Jacobi's z = Dr is formed here, and never stored.
kernel void update_direction(int slices, global real *x, global real *p, global const real *r_or_z,
                             global const real *d, global const real *rz, global const real *pq,
                             global const real *new_rz)
{
    real alpha = step_length(rz, pq);
    real beta = *rz > 0 ? *new_rz / *rz : 0;
    for (int slice = FIRST_SLICE(slices); slice < END_SLICE(slices); slice++) {
        int row = ROW(slice);
#ifdef CHEBYSHEV
        real z = r_or_z[row];
#else
        real z = d[row] * r_or_z[row];
#endif
        real direction = p[row];
        x[row] += alpha * direction;
        p[row] = *pq > 0 ? z + beta * direction : direction;
    }
}

// One term of Chebyshev's recurrence for Az = r. The first has no z and no product yet.
kernel void chebyshev_step(int slices, global real *z, global real *change, global const real *r,
                           global const real *az, global const real *d, real momentum, real weight,
                           int is_first)
{
    for (int slice = FIRST_SLICE(slices); slice < END_SLICE(slices); slice++) {
        int row = ROW(slice);
        real step = weight * d[row] * (is_first ? r[row] : r[row] - az[row]);
        step += is_first ? 0 : momentum * change[row];
        change[row] = step;
        z[row] = is_first ? step : z[row] + step;
    }
}
