#include "solver/sparse.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "solver/parallel.h"
#include "support/util.h"

typedef struct Build {
    const RowSource *source;
    cl_int *starts;
    RowBuilder builders[MOST_SHARES];
    Share shares[MOST_SHARES];
} Build;

typedef struct Operands {
    const Sparse *left;
    const Sparse *right;
} Operands;

static bool set_capacity(RowBuilder *builder, size_t capacity)
{
    cl_int *columns = allocate_array(capacity, sizeof *columns);
    double *values = allocate_array(capacity, sizeof *values);
    if (!columns || !values) {
        free(columns);
        free(values);
        builder->has_failed = true;
        return false;
    }
    if (builder->count > 0) {
        memcpy(columns, builder->columns, (size_t)builder->count * sizeof *columns);
        memcpy(values, builder->values, (size_t)builder->count * sizeof *values);
    }
    free(builder->columns);
    free(builder->values);
    builder->columns = columns;
    builder->values = values;
    builder->capacity = capacity;
    return true;
}

bool row_grow(RowBuilder *builder, size_t more)
{
    size_t needed = (size_t)builder->count + more;
    builder->has_failed |= (size_t)builder->count > builder->most_entries || needed >= INT_MAX;
    return !builder->has_failed && set_capacity(builder, MIN(2 * needed, INT_MAX));
}

static void build_share(void *context, Share share)
{
    Build *build = context;
    const RowSource *source = build->source;
    RowBuilder builder = {.most_entries = source->most_entries};
    builder.places = calloc(source->width + 1, sizeof *builder.places);
    builder.has_failed = !builder.places;
    // The first share has room for all, since the others are appended to it.
    double part = share.index == 0 ? 1 : (double)(share.end - share.first) / (double)source->rows;
    set_capacity(&builder, (size_t)MIN(part * (double)source->expected_entries, INT_MAX));
    for (size_t row = share.first; row < share.end && !builder.has_failed; row++) {
        builder.row_start = builder.count;
        source->make_row(source->context, row, &builder);
        build->starts[row + 1] = builder.count;
    }
    free(builder.places);
    build->builders[share.index] = builder;
    build->shares[share.index] = share;
}

static void append_share(Build *build, size_t index)
{
    RowBuilder *whole = &build->builders[0];
    RowBuilder *part = &build->builders[index];
    size_t count = (size_t)part->count;
    whole->has_failed |= part->has_failed;
    if (!whole->has_failed && row_reserve(whole, count)) {
        memcpy(whole->columns + whole->count, part->columns, count * sizeof *part->columns);
        memcpy(whole->values + whole->count, part->values, count * sizeof *part->values);
        for (size_t row = build->shares[index].first; row < build->shares[index].end; row++) {
            build->starts[row + 1] += whole->count;
        }
        whole->count += part->count;
    }
    free(part->columns);
    free(part->values);
}

Sparse sparse_build(const RowSource *source)
{
    Build build = {.source = source, .starts = allocate_array(source->rows + 1, sizeof(cl_int))};
    if (!build.starts) {
        return (Sparse){0};
    }
    build.starts[0] = 0;
    size_t shares = run_in_shares(source->rows, source->expected_entries, build_share, &build);
    for (size_t i = 1; i < shares; i++) {
        append_share(&build, i);
    }
    const RowBuilder *whole = &build.builders[0];
    Sparse matrix = {source->rows, source->width, build.starts, whole->columns, whole->values};
    if (whole->has_failed || (size_t)whole->count > source->most_entries) {
        sparse_free(&matrix);
    }
    return matrix;
}

static inline void add_row_of(RowBuilder *builder, const Sparse *matrix, size_t row, double factor)
{
    cl_int first = matrix->starts[row];
    cl_int end = matrix->starts[row + 1];
    if (row_reserve(builder, (size_t)(end - first))) {
        RowBuilder local = *builder; // the stores cannot alias this, so it stays in registers
        for (cl_int k = first; k < end; k++) {
            row_add(&local, matrix->columns[k], factor * matrix->values[k]);
        }
        builder->count = local.count;
    }
}

static void make_product_row(const void *context, size_t row, RowBuilder *builder)
{
    const Operands *operands = context;
    const Sparse left = *operands->left;
    const Sparse right = *operands->right;
    for (cl_int k = left.starts[row], end = left.starts[row + 1]; k < end; k++) {
        add_row_of(builder, &right, (size_t)left.columns[k], left.values[k]);
    }
}

Sparse sparse_product(const Sparse *left, const Sparse *right, size_t most_entries)
{
    if (!left->starts || !right->starts) {
        return (Sparse){0};
    }
    size_t expected = MIN(sparse_entries(left) + 2 * sparse_entries(right), most_entries);
    return sparse_build(&(RowSource){left->rows, right->width, expected, most_entries,
                                     make_product_row, &(Operands){left, right}});
}

static void make_sum_row(const void *context, size_t row, RowBuilder *builder)
{
    const Operands *operands = context;
    add_row_of(builder, operands->left, row, 1);
    add_row_of(builder, operands->right, row, 1);
}

Sparse sparse_sum(const Sparse *first, const Sparse *second)
{
    if (!first->starts || !second->starts) {
        return (Sparse){0};
    }
    size_t expected = sparse_entries(first) + sparse_entries(second);
    return sparse_build(&(RowSource){first->rows, first->width, expected, INT_MAX, make_sum_row,
                                     &(Operands){first, second}});
}

static void make_square_row(const void *context, size_t row, RowBuilder *builder)
{
    const Sparse *matrix = context;
    for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
        if ((size_t)matrix->columns[k] < matrix->rows && row_reserve(builder, 1)) {
            row_add(builder, matrix->columns[k], matrix->values[k]);
        }
    }
}

Sparse sparse_square_part(const Sparse *matrix)
{
    return sparse_build(&(RowSource){matrix->rows, matrix->rows, sparse_entries(matrix), INT_MAX,
                                     make_square_row, matrix});
}

Sparse sparse_transpose(const Sparse *matrix)
{
    if (!matrix->starts) {
        return (Sparse){0};
    }
    cl_int *starts = calloc(matrix->width + 2, sizeof *starts);
    cl_int *columns = allocate_array(sparse_entries(matrix), sizeof *columns);
    double *values = allocate_array(sparse_entries(matrix), sizeof *values);
    Sparse transpose = {matrix->width, matrix->rows, starts, columns, values};
    if (!starts || !columns || !values) {
        sparse_free(&transpose);
        return transpose;
    }
    for (cl_int k = matrix->starts[0], end = matrix->starts[matrix->rows]; k < end; k++) {
        starts[matrix->columns[k] + 2]++;
    }
    for (size_t i = 2; i < matrix->width + 2; i++) {
        starts[i] += starts[i - 1];
    }
    for (size_t row = 0; row < matrix->rows; row++) {
        for (cl_int k = matrix->starts[row], end = matrix->starts[row + 1]; k < end; k++) {
            cl_int place = starts[matrix->columns[k] + 1]++;
            columns[place] = (cl_int)row;
            values[place] = matrix->values[k];
        }
    }
    return transpose;
}

void sparse_free(Sparse *matrix)
{
    free((void *)matrix->starts);
    free((void *)matrix->columns);
    free((void *)matrix->values);
    *matrix = (Sparse){0};
}

typedef struct Multiplication {
    const Sparse *matrix;
    const double *x;
    double *y;
} Multiplication;

static void multiply_share(void *context, Share share)
{
    const Multiplication *job = context;
    const Sparse *matrix = job->matrix;
    for (size_t row = share.first; row < share.end; row++) {
        double sum = 0;
        for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
            sum += matrix->values[k] * job->x[matrix->columns[k]];
        }
        job->y[row] = sum;
    }
}

void sparse_multiply(const Sparse *matrix, const double *x, double *y)
{
    run_in_shares(matrix->rows, sparse_entries(matrix) / 4, multiply_share,
                  &(Multiplication){matrix, x, y});
}

double sparse_diagonal(const Sparse *matrix, size_t row)
{
    double sum = 0;
    for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
        sum += (size_t)matrix->columns[k] == row ? matrix->values[k] : 0;
    }
    return sum;
}
