// Gives each slice of rows the cheapest form that suits it. Grids, and meshes that are numbered in
// order, end up in diagonals. Equal diagonals, of which a regular mesh has many, are stored once
// and so stay in the cache.
#include "solver/layout.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "solver/parallel.h"
#include "solver/slice_format.h"
#include "support/util.h"

enum {
    MOST_PADDING = 3,        // a slice takes at most this many times the room of its entries
    DIAGONALS_PER_ENTRY = 2, // of the longest row; more would cost more than the gathers they save
    REMEMBERED_DIAGONALS = 4096,
};

// The slices that one thread lays out. Their headers count from the start of these arrays.
typedef struct Piece {
    Share slices;
    cl_int *shape;
    double *values;
    size_t shape_count;
    size_t value_count;
    cl_int *diagonal_at; // by distance + rows: 1 + the diagonal's index in this slice, or 0
    cl_int remembered[REMEMBERED_DIAGONALS]; // by hash: 1 + the place of a diagonal's values
} Piece;

typedef struct Layout {
    const Sparse *matrix;
    double scale;
    size_t slice_rows;
    size_t padded_width;
    cl_int *headers;
    Piece pieces[MOST_SHARES];
} Layout;

typedef struct Slice {
    size_t first_row;
    size_t rows;
    size_t longest_row;
    size_t entries;
} Slice;

static Slice measure_slice(const Layout *layout, size_t index)
{
    const Sparse *matrix = layout->matrix;
    Slice slice = {.first_row = index * layout->slice_rows};
    slice.rows = MIN(layout->slice_rows, matrix->rows - slice.first_row);
    for (size_t lane = 0; lane < slice.rows; lane++) {
        size_t length = (size_t)row_length(matrix, slice.first_row + lane);
        slice.longest_row = MAX(slice.longest_row, length);
        slice.entries += length;
    }
    return slice;
}

// The most lines of `slice_rows` values that the slice may take.
static size_t most_lines(const Slice *slice)
{
    return MOST_PADDING * divide_up(slice->entries, slice->rows);
}

// Writes the distances as pairs at the end of the shape, and fills in the values behind the end of
// theirs. False if there are too many diagonals, or one would read outside x.
static bool sort_into_diagonals(const Layout *layout, Piece *piece, const Slice *slice,
                                size_t *count)
{
    const Sparse *matrix = layout->matrix;
    size_t most = MIN(DIAGONALS_PER_ENTRY * slice->longest_row, most_lines(slice));
    double *values = piece->values + piece->value_count;
    for (size_t lane = 0; lane < slice->rows; lane++) {
        size_t row = slice->first_row + lane;
        for (cl_int k = matrix->starts[row], end = matrix->starts[row + 1]; k < end; k++) {
            size_t column = (size_t)matrix->columns[k];
            cl_int *diagonal = &piece->diagonal_at[matrix->rows + column - row];
            if (*diagonal == 0) {
                if (*count == most || column < lane ||
                    column - lane + layout->slice_rows > layout->padded_width) {
                    return false;
                }
                piece->shape[piece->shape_count + 2 * *count] = (cl_int)column - (cl_int)row;
                memset(values + *count * layout->slice_rows, 0,
                       layout->slice_rows * sizeof *values);
                *diagonal = (cl_int)++ * count;
            }
            values[(size_t)(*diagonal - 1) * layout->slice_rows + lane] +=
                matrix->values[k] * layout->scale;
        }
    }
    return true;
}

// Returns the place of an equal diagonal, or else keeps this one.
static size_t keep_diagonal(const Layout *layout, Piece *piece, const double *values)
{
    size_t size = layout->slice_rows * sizeof *values;
    cl_int *earlier = &piece->remembered[XXH3_64bits(values, size) % REMEMBERED_DIAGONALS];
    if (*earlier == 0 || memcmp(piece->values + *earlier - 1, values, size) != 0) {
        *earlier = (cl_int)piece->value_count + 1;
        memmove(piece->values + piece->value_count, values, size);
        piece->value_count += layout->slice_rows;
    }
    return (size_t)*earlier - 1;
}

static bool store_as_diagonals(const Layout *layout, Piece *piece, const Slice *slice)
{
    size_t count = 0;
    bool fits = sort_into_diagonals(layout, piece, slice, &count);
    cl_int *pairs = piece->shape + piece->shape_count;
    size_t start = piece->value_count;
    for (size_t i = 0; i < count; i++) {
        piece->diagonal_at[(int64_t)layout->matrix->rows + pairs[2 * i]] = 0;
        if (fits) {
            size_t place =
                keep_diagonal(layout, piece, piece->values + start + i * layout->slice_rows);
            pairs[2 * i + 1] = (cl_int)place - (cl_int)start;
        }
    }
    piece->shape_count += fits ? 2 * count : 0;
    return fits;
}

static void store_interleaved(const Layout *layout, Piece *piece, const Slice *slice)
{
    const Sparse *matrix = layout->matrix;
    size_t stride = layout->slice_rows;
    cl_int *columns = piece->shape + piece->shape_count;
    double *values = piece->values + piece->value_count;
    size_t size = slice->longest_row * stride;
    memset(columns, 0, size * sizeof *columns);
    memset(values, 0, size * sizeof *values);
    for (size_t lane = 0; lane < slice->rows; lane++) {
        size_t row = slice->first_row + lane;
        size_t place = lane;
        for (cl_int k = matrix->starts[row], end = matrix->starts[row + 1]; k < end; k++) {
            columns[place] = matrix->columns[k];
            values[place] = matrix->values[k] * layout->scale;
            place += stride;
        }
    }
    piece->shape_count += size;
    piece->value_count += size;
}

static void store_ragged(const Layout *layout, Piece *piece, const Slice *slice)
{
    const Sparse *matrix = layout->matrix;
    const cl_int *starts = matrix->starts + slice->first_row;
    for (size_t lane = 0; lane <= layout->slice_rows; lane++) {
        piece->shape[piece->shape_count++] = starts[MIN(lane, slice->rows)] - starts[0];
    }
    for (cl_int k = starts[0]; k < starts[slice->rows]; k++) {
        piece->shape[piece->shape_count++] = matrix->columns[k];
        piece->values[piece->value_count++] = matrix->values[k] * layout->scale;
    }
}

static void store_slice(const Layout *layout, Piece *piece, size_t index)
{
    Slice slice = measure_slice(layout, index);
    cl_int *header = layout->headers + HEADER_SIZE * index;
    header[HEADER_FIRST] = (cl_int)piece->shape_count;
    header[HEADER_VALUES] = (cl_int)piece->value_count;
    if (store_as_diagonals(layout, piece, &slice)) {
        header[HEADER_FORM] = FORM_DIAGONALS;
    } else if (slice.longest_row <= most_lines(&slice)) {
        header[HEADER_FORM] = FORM_INTERLEAVED;
        store_interleaved(layout, piece, &slice);
    } else {
        header[HEADER_FORM] = FORM_RAGGED;
        store_ragged(layout, piece, &slice);
    }
    header[HEADER_END] = (cl_int)piece->shape_count;
}

// The arrays have room for the worst case, most of which is never touched.
static void lay_out_piece(void *context, Share share)
{
    Layout *layout = context;
    Piece *piece = &layout->pieces[share.index];
    piece->slices = share;
    uint64_t room = 0;
    for (size_t index = share.first; index < share.end; index++) {
        Slice slice = measure_slice(layout, index);
        size_t lines = MIN(DIAGONALS_PER_ENTRY * slice.longest_row, most_lines(&slice));
        room += (uint64_t)(lines + 2) * MAX(layout->slice_rows, 2);
    }
    piece->diagonal_at = calloc(layout->matrix->rows + layout->matrix->width, sizeof(cl_int));
    if (piece->diagonal_at && room <= SIZE_MAX) {
        piece->values = allocate_array(room, sizeof *piece->values);
        piece->shape = piece->values ? allocate_array(room, sizeof *piece->shape) : NULL;
    }
    for (size_t index = share.first; piece->shape && index < share.end; index++) {
        store_slice(layout, piece, index);
    }
    free(piece->diagonal_at);
}

static DeviceMatrix upload_pieces(SolverDevice *device, Layout *layout, size_t piece_count)
{
    size_t header_count = HEADER_SIZE * layout->pieces[piece_count - 1].slices.end;
    uint64_t shape_count = header_count;
    uint64_t value_count = 0;
    for (const Piece *piece = layout->pieces; piece < layout->pieces + piece_count; piece++) {
        shape_count += piece->shape_count;
        value_count += piece->value_count;
        if (!piece->shape) {
            device_out_of_memory(device);
        }
    }
    if (MAX(shape_count, value_count) > INT_MAX) {
        device_note(device, "indexing more than 2^31 entries", CL_MEM_OBJECT_ALLOCATION_FAILURE);
    }
    DeviceMatrix uploaded = {.rows = layout->matrix->rows};
    uploaded.shape = device_create_buffer(device, shape_count * sizeof(cl_int));
    uploaded.values = device_create_buffer(device, MAX(value_count, 1) * device_real_size(device));

    size_t shape_start = header_count;
    size_t value_start = 0;
    for (size_t i = 0; i < piece_count && !device->has_failed; i++) {
        const Piece *piece = &layout->pieces[i];
        for (size_t index = piece->slices.first; index < piece->slices.end; index++) {
            cl_int *header = layout->headers + HEADER_SIZE * index;
            header[HEADER_FIRST] += (cl_int)shape_start;
            header[HEADER_END] += (cl_int)shape_start;
            header[HEADER_VALUES] += (cl_int)value_start;
        }
        device_write_bytes(device, uploaded.shape, shape_start * sizeof(cl_int),
                           piece->shape_count * sizeof(cl_int), piece->shape);
        device_write(device, uploaded.values, value_start, piece->value_count, piece->values, 1);
        shape_start += piece->shape_count;
        value_start += piece->value_count;
    }
    device_write_bytes(device, uploaded.shape, 0, header_count * sizeof(cl_int), layout->headers);
    return uploaded;
}

DeviceMatrix upload_matrix(SolverDevice *device, const Sparse *matrix, double scale)
{
    size_t slices = divide_up(matrix->rows, device->slice_rows);
    Layout *layout = calloc(1, sizeof *layout);
    cl_int *headers = allocate_array(slices, HEADER_SIZE * sizeof *headers);
    if (!layout || !headers || !matrix->starts) {
        device_out_of_memory(device);
    }
    DeviceMatrix uploaded = {0};
    if (!device->has_failed) {
        layout->matrix = matrix;
        layout->scale = scale;
        layout->slice_rows = device->slice_rows;
        layout->padded_width = device_padded(device, matrix->width);
        layout->headers = headers;
        size_t piece_count = run_in_shares(slices, sparse_entries(matrix), lay_out_piece, layout);
        uploaded = upload_pieces(device, layout, piece_count);
        for (size_t i = 0; i < piece_count; i++) {
            free(layout->pieces[i].shape);
            free(layout->pieces[i].values);
        }
    }
    free(headers);
    free(layout);
    return uploaded;
}
