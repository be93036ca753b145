// The solver's kernels; slice_format.h comes before this text. A kernel takes its dot product along
// and reads its scalars from small buffers, so the host need not wait between launches.
//
// Vectors are padded with zeros to whole slices of SLICE rows. A group takes a run of bands of GROUP
// rows, a row of each band for a work-item, and leaves one partial sum. Under GATHER_ONLY there is no
// local memory and no barrier: each row is a work-item and leaves its own term, and `fold` adds
// those in stages.

#ifdef USE_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif

#ifdef GATHER_ONLY
#define FIRST_BAND(rows) 0
#define END_BAND(rows) 1
#define ROW(band) ((int)get_global_id(0))
#define SLICE_OF(band) (ROW(band) / SLICE)
#define LANE(band) (ROW(band) % SLICE)
#define DECLARE_SCRATCH local real *scratch = 0

void leave_sum(global real *partials, real term, local real *scratch)
{
    partials[get_global_id(0)] = term;
}

kernel void fold(int count, global const real *terms, global real *sums)
{
    real sum = 0;
    for (int k = 0; k < FOLD; k++) {
        int i = get_global_id(0) * FOLD + k;
        sum += i < count ? terms[i] : 0;
    }
    sums[get_global_id(0)] = sum;
}
#else
#define RUN(rows) (((rows) / GROUP + (int)get_num_groups(0) - 1) / (int)get_num_groups(0))
#define FIRST_BAND(rows) ((int)get_group_id(0) * RUN(rows))
#define END_BAND(rows) min(FIRST_BAND(rows) + RUN(rows), (rows) / GROUP)
#define ROW(band) (GROUP * (band) + (int)get_local_id(0))
#define SLICE_OF(band) ((band) / (SLICE / GROUP))
#define LANE(band) ((band) % (SLICE / GROUP) * GROUP + (int)get_local_id(0))
#define DECLARE_SCRATCH local real scratch[GROUP]

void leave_sum(global real *partials, real term, local real *scratch)
{
    int me = get_local_id(0);
    scratch[me] = term;
    for (int width = GROUP / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < width) {
            scratch[me] += scratch[me + width];
        }
    }
    if (me == 0) {
        partials[get_group_id(0)] = scratch[0];
    }
}

kernel void fold(int count, global const real *terms, global real *sums)
{
    DECLARE_SCRATCH;
    real sum = 0;
    for (int i = get_local_id(0); i < count; i += GROUP) {
        sum += terms[i];
    }
    leave_sum(sums, sum, scratch);
}
#endif

// A CPU runs a group's work-items a few at a time from one barrier to the next. Without this one,
// each few would stride through the whole run, and the group would pass over its memory many times.
int next_band(int band)
{
#ifdef FOR_CPU
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return band + 1;
}

kernel void report_group_size(global real *size)
{
    if (get_global_id(0) == 0) {
        *size = get_local_size(0);
    }
}

// ---- Matrices

// This work-item's row of the band, times x.
real row_product(global const int *shape, global const real *values, global const real *x, int band)
{
    global const int *header = shape + HEADER_SIZE * SLICE_OF(band);
    int form = header[HEADER_FORM];
    int first = header[HEADER_FIRST];
    int end = header[HEADER_END];
    int start = header[HEADER_VALUES];
    int lane = LANE(band);
    real sum = 0;
    if (form == FORM_DIAGONALS) {
        for (int k = first; k < end; k += 2) {
            sum += values[start + shape[k + 1] + lane] * x[ROW(band) + shape[k]];
        }
    } else if (form == FORM_INTERLEAVED) {
        for (int k = first; k < end; k += SLICE) {
            sum += values[start - first + k + lane] * x[shape[k + lane]];
        }
    } else {
        for (int k = shape[first + lane]; k < shape[first + lane + 1]; k++) {
            sum += values[start + k] * x[shape[first + SLICE + 1 + k]];
        }
    }
    return sum;
}

// y = Ax
kernel void multiply(int rows, global const int *shape, global const real *values,
                     global const real *x, global real *y)
{
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        y[ROW(band)] = row_product(shape, values, x, band);
    }
}

// y = Ax, and w.y
kernel void multiply_and_dot(int rows, global const int *shape, global const real *values,
                             global const real *x, global real *y, global const real *w,
                             global real *partials)
{
    DECLARE_SCRATCH;
    real sum = 0;
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        real product = row_product(shape, values, x, band);
        y[ROW(band)] = product;
        sum += w[ROW(band)] * product;
    }
    leave_sum(partials, sum, scratch);
}

// y = b + factor Ax
kernel void add_product(int rows, global const int *shape, global const real *values,
                        global const real *x, global real *y, global const real *b, real factor)
{
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        y[ROW(band)] = b[ROW(band)] + factor * row_product(shape, values, x, band);
    }
}

// y = x + weight D (b - Ax), a sweep of Jacobi's method
kernel void relax(int rows, global const int *shape, global const real *values,
                  global const real *x, global real *y, global const real *b, global const real *d,
                  real weight)
{
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        int row = ROW(band);
        y[row] = x[row] + weight * d[row] * (b[row] - row_product(shape, values, x, band));
    }
}

// ---- Vectors

kernel void clear(int rows, global real *y)
{
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        y[ROW(band)] = 0;
    }
}

// y = factor x
kernel void scale(int rows, global real *y, global const real *x, real factor)
{
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        y[ROW(band)] = factor * x[ROW(band)];
    }
}

// y = factor Dx
kernel void scale_by_rows(int rows, global real *y, global const real *d, global const real *x,
                          real factor)
{
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        y[ROW(band)] = factor * d[ROW(band)] * x[ROW(band)];
    }
}

// y = own y + other x
kernel void combine(int rows, global real *y, real own, global const real *x, real other)
{
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        y[ROW(band)] = own * y[ROW(band)] + other * x[ROW(band)];
    }
}

kernel void invert(int rows, global real *y)
{
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        real value = y[ROW(band)];
        y[ROW(band)] = value != 0 ? 1 / value : 1;
    }
}

// Numbers between -1 and 1 that follow no pattern of the matrix, and zeros from `count` on.
kernel void scatter(int rows, global real *y, int count, int seed)
{
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        uint bits = (ROW(band) + 1u) * 0x9e3779b1u + seed * 0x632be5abu;
        bits = (bits + (bits >> 15)) * 0x2c1b3c6du;
        y[ROW(band)] = ROW(band) < count ? (real)(bits >> 16) / 32768 - 1 : 0;
    }
}

// What other ranks need of x.
kernel void gather(int rows, global real *y, global const real *x, global const int *indices)
{
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        y[ROW(band)] = x[indices[ROW(band)]];
    }
}

// (factor a).(factor b)
kernel void dot_product(int rows, global const real *a, global const real *b, real factor,
                        global real *partials)
{
    DECLARE_SCRATCH;
    real sum = 0;
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        sum += (factor * a[ROW(band)]) * (factor * b[ROW(band)]);
    }
    leave_sum(partials, sum, scratch);
}

// A term of Chebyshev's recurrence for Az = r, after the first.
kernel void chebyshev_step(int rows, global real *z, global real *change, global const real *r,
                           global const real *az, global const real *d, real momentum, real weight)
{
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        int row = ROW(band);
        real step = weight * d[row] * (r[row] - az[row]) + momentum * change[row];
        change[row] = step;
        z[row] += step;
    }
}

// Once the residual is exactly zero, further steps change nothing.
real quotient(real numerator, real denominator)
{
    return denominator != 0 ? numerator / denominator : 0;
}

// ---- Conjugate gradients

// Without positive curvature there is no step, so that the host finds everything as it then was.
real step_length(global const real *rz, global const real *pq)
{
    return *pq > 0 ? *rz / *pq : 0;
}

// r -= alpha q
kernel void cg_residual(int rows, global real *r, global const real *q, global const real *rz,
                        global const real *pq)
{
    real alpha = step_length(rz, pq);
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        r[ROW(band)] -= alpha * q[ROW(band)];
    }
}

// The same, and then Jacobi's preconditioner, which overwrites q with z = Dr, and r.z
kernel void cg_residual_and_jacobi(int rows, global real *r, global real *q, global const real *rz,
                                   global const real *pq, global const real *d,
                                   global real *partials)
{
    DECLARE_SCRATCH;
    real alpha = step_length(rz, pq);
    real sum = 0;
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        int row = ROW(band);
        real residual = r[row] - alpha * q[row];
        real z = d[row] * residual;
        r[row] = residual;
        q[row] = z;
        sum += residual * z;
    }
    leave_sum(partials, sum, scratch);
}

// x += alpha p, and p = z + beta p
kernel void cg_direction(int rows, global real *x, global real *p, global const real *z,
                         global const real *rz, global const real *pq, global const real *new_rz)
{
    real alpha = step_length(rz, pq);
    real beta = quotient(*new_rz, *rz);
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        int row = ROW(band);
        real direction = p[row];
        x[row] += alpha * direction;
        p[row] = *pq > 0 ? z[row] + beta * direction : direction;
    }
}

// ---- BiCGStab

// Either half of a step: x += length y, r -= length Ay, and r.r
kernel void bicgstab_advance(int rows, global real *x, global real *r, global const real *y,
                             global const real *ay, global const real *numerator,
                             global const real *denominator, global real *partials)
{
    DECLARE_SCRATCH;
    real length = quotient(*numerator, *denominator);
    real sum = 0;
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        int row = ROW(band);
        real residual = r[row] - length * ay[row];
        x[row] += length * y[row];
        r[row] = residual;
        sum += residual * residual;
    }
    leave_sum(partials, sum, scratch);
}

// Omega is t.s / t.t. Where t is nearly at right angles to s, as strong convection makes it, that is
// tiny and the next step loses its accuracy. So t.s is raised to what a cosine of 0.7 would give
// (Sleijpen and van der Vorst, 1995).
kernel void bicgstab_limit(global real *ts, global const real *tt, global const real *ss)
{
    real least = (real)0.7f * sqrt(*tt) * sqrt(*ss);
    real value = ts[get_global_id(0)];
    ts[get_global_id(0)] = fabs(value) >= least ? value : value < 0 ? -least : least;
}

// p = r + beta (p - omega v), where beta = rho / (sigma omega)
kernel void bicgstab_direction(int rows, global real *p, global const real *r, global const real *v,
                               global const real *rho, global const real *sigma,
                               global const real *ts, global const real *tt)
{
    real omega = quotient(*ts, *tt);
    real beta = quotient(quotient(*rho, *sigma), omega);
    for (int band = FIRST_BAND(rows); band < END_BAND(rows); band = next_band(band)) {
        int row = ROW(band);
        p[row] = r[row] + beta * (p[row] - omega * v[row]);
    }
}
