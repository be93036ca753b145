// Splits each slice of rows into dense diagonals and the rest. Grids and meshes that are numbered
// in order end up nearly all in diagonals; a matrix without such structure stays CSR. Equal
// diagonals, of which a regular mesh has many, are stored once and so stay in the cache.
#include "solver/layout.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/util.h"

enum {
    // A diagonal is kept densely from this share of a slice's rows. Its zeros then cost less than
    // the gathers that they save, and the memory stays within eight times the entries.
    DENSE_FROM_ONE_IN = 8,
    IN_ROWS = -1,
    REMEMBERED_DIAGONALS = 4096,
};

typedef struct Split {
    const anycl_csr *matrix;
    const SolverDevice *device;
    double scale;
    // By distance + rows. While a slice is counted, its entries; then its diagonal, or IN_ROWS.
    cl_int *tally;
    cl_int *row_starts;
    cl_int *columns;
    double *values;
    cl_int *slice_starts;
    cl_int *distances;
    cl_int *places;    // where each diagonal's values start
    double *diagonals; // NULL while the sizes are being found
    cl_int entry_count;
    cl_int diagonal_count;
    size_t dense_count; // of values, once equal diagonals are shared
} Split;

static cl_int *tally_of(const Split *split, size_t row, cl_int entry)
{
    return &split->tally[split->matrix->rows + (size_t)split->matrix->columns[entry] - row];
}

static bool is_worth_a_diagonal(const Split *split, size_t first_row, cl_int distance, cl_int count)
{
    const SolverDevice *device = split->device;
    int64_t first_column = (int64_t)first_row + distance;
    return !device->is_gather_only && (size_t)count * DENSE_FROM_ONE_IN >= device->slice_rows &&
           first_column >= 0 && (size_t)first_column + device->slice_rows <= device->padded_rows &&
           (size_t)split->diagonal_count < INT_MAX / device->slice_rows;
}

static void place_entry(Split *split, size_t first_row, size_t row, cl_int entry)
{
    cl_int distance = split->matrix->columns[entry] - (cl_int)row;
    cl_int *place = tally_of(split, row, entry);
    if (*place > 0) { // still a count: this is its diagonal's first entry
        bool is_dense = is_worth_a_diagonal(split, first_row, distance, *place);
        *place = is_dense ? IN_ROWS - 1 - split->diagonal_count++ : IN_ROWS;
    }
    double value = split->matrix->values[entry] * split->scale;
    if (split->diagonals && *place == IN_ROWS) {
        split->columns[split->entry_count] = split->matrix->columns[entry];
        split->values[split->entry_count] = value;
    } else if (split->diagonals) {
        size_t diagonal = (size_t)(IN_ROWS - 1 - *place);
        split->distances[diagonal] = distance;
        split->diagonals[diagonal * split->device->slice_rows + row - first_row] += value;
    }
    split->entry_count += *place == IN_ROWS;
}

static void split_slice(Split *split, size_t first_row)
{
    const cl_int *starts = split->matrix->row_starts;
    size_t end_row = MIN(first_row + split->device->slice_rows, split->matrix->rows);
    for (size_t row = first_row; row < end_row; row++) {
        for (cl_int entry = starts[row]; entry < starts[row + 1]; entry++) {
            ++*tally_of(split, row, entry);
        }
    }
    for (size_t row = first_row; row < end_row; row++) {
        for (cl_int entry = starts[row]; entry < starts[row + 1]; entry++) {
            place_entry(split, first_row, row, entry);
        }
        split->row_starts[row + 1] = split->entry_count;
    }
    for (size_t row = first_row; row < end_row; row++) {
        for (cl_int entry = starts[row]; entry < starts[row + 1]; entry++) {
            *tally_of(split, row, entry) = 0;
        }
    }
}

static void split_slices(Split *split)
{
    const SolverDevice *device = split->device;
    split->entry_count = 0;
    split->diagonal_count = 0;
    for (cl_int slice = 0; slice < device->slice_count; slice++) {
        split_slice(split, (size_t)slice * device->slice_rows);
        split->slice_starts[slice + 1] = split->diagonal_count;
    }
    for (size_t row = split->matrix->rows; row < device->padded_rows; row++) {
        split->row_starts[row + 1] = split->entry_count;
    }
}

static void share_equal_diagonals(Split *split)
{
    cl_int by_hash[REMEMBERED_DIAGONALS] = {0};
    size_t rows = split->device->slice_rows;
    size_t size = rows * sizeof *split->diagonals;
    for (size_t i = 0; i < (size_t)split->diagonal_count; i++) {
        const double *values = split->diagonals + i * rows;
        cl_int *earlier = &by_hash[XXH3_64bits(values, size) % REMEMBERED_DIAGONALS];
        if (i == 0 || memcmp(split->diagonals + *earlier, values, size) != 0) {
            *earlier = (cl_int)split->dense_count;
            memmove(split->diagonals + *earlier, values, size);
            split->dense_count += rows;
        }
        split->places[i] = *earlier;
    }
}

static bool split_matrix(Split *split)
{
    const SolverDevice *device = split->device;
    split->tally = calloc(2 * split->matrix->rows, sizeof(cl_int));
    split->row_starts = calloc(device->padded_rows + 1, sizeof(cl_int));
    split->slice_starts = calloc((size_t)device->slice_count + 1, sizeof(cl_int));
    if (!split->tally || !split->row_starts || !split->slice_starts) {
        return false;
    }
    split_slices(split);
    split->columns = calloc((size_t)split->entry_count + 1, sizeof(cl_int));
    split->values = calloc((size_t)split->entry_count + 1, sizeof(double));
    split->distances = calloc((size_t)split->diagonal_count + 1, sizeof(cl_int));
    split->places = calloc((size_t)split->diagonal_count + 1, sizeof(cl_int));
    split->diagonals =
        calloc((size_t)split->diagonal_count * device->slice_rows + 1, sizeof(double));
    if (!split->columns || !split->values || !split->distances || !split->places ||
        !split->diagonals) {
        return false;
    }
    split_slices(split);
    share_equal_diagonals(split);
    return true;
}

DeviceMatrix upload_matrix(SolverDevice *device, const anycl_csr *matrix, double scale)
{
    Split split = {.matrix = matrix, .device = device, .scale = scale};
    DeviceMatrix uploaded = {0};
    if (split_matrix(&split)) {
        size_t entries = (size_t)split.entry_count;
        size_t diagonals = (size_t)split.diagonal_count;
        uploaded.row_starts = device_create_ints(device, device->padded_rows + 1, split.row_starts);
        uploaded.columns = device_create_ints(device, entries, split.columns);
        uploaded.values = device_create_reals(device, entries, split.values);
        uploaded.slice_starts =
            device_create_ints(device, (size_t)device->slice_count + 1, split.slice_starts);
        uploaded.distances = device_create_ints(device, diagonals, split.distances);
        uploaded.places = device_create_ints(device, diagonals, split.places);
        uploaded.diagonals = device_create_reals(device, split.dense_count, split.diagonals);
    } else {
        device_note(device, "calloc", CL_OUT_OF_HOST_MEMORY);
    }
    free(split.tally);
    free(split.row_starts);
    free(split.columns);
    free(split.values);
    free(split.slice_starts);
    free(split.distances);
    free(split.places);
    free(split.diagonals);
    return uploaded;
}
