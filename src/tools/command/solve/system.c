// Sorts a file's entries into rows, and refuses what is wrong with them while they still know
// their lines.
#include "tools/command/solve/system.h"

#include <math.h>
#include <stdlib.h>

#include "tools/command/solve/entries.h"

enum {
    MOST_RIGHT_HAND_SIDES = 100000,
};

static bool mirror_entries(EntryFile *file)
{
    size_t stored = file->count;
    for (size_t i = 0; file->mirror && i < stored; i++) {
        Entry entry = file->entries[i];
        Entry mirrored = {entry.column, entry.row, file->mirror * entry.value, entry.line, true};
        if (entry.row != entry.column && !add_entry(file, mirrored)) {
            return false;
        }
    }
    return true;
}

// A stable counting sort. It leaves in `starts` where each row or column begins.
static void sort_entries(const EntryFile *file, const Entry *from, Entry *to, bool by_row,
                         cl_int *starts)
{
    for (size_t key = 0; key <= file->rows; key++) {
        starts[key] = 0;
    }
    for (size_t i = 0; i < file->count; i++) {
        starts[by_row ? from[i].row : from[i].column]++;
    }
    for (size_t key = 1; key <= file->rows; key++) {
        starts[key] += starts[key - 1];
    }
    for (size_t i = file->count; i-- > 0;) {
        to[--starts[by_row ? from[i].row : from[i].column]] = from[i];
    }
}

static bool add_repeated_entry(const EntryFile *file, const Entry *entry, double *sum)
{
    *sum += entry->value;
    return isfinite(*sum) ||
           file_error(file, entry->line, "this entry repeats another, and their sum is infinite");
}

static bool sum_duplicates(EntryFile *file, cl_int *starts)
{
    size_t kept = 0;
    for (size_t row = 0; row < file->rows; row++) {
        size_t first = kept;
        for (cl_int i = starts[row]; i < starts[row + 1]; i++) {
            const Entry *entry = &file->entries[i];
            Entry *last = kept > first ? &file->entries[kept - 1] : NULL;
            if (!last || last->column != entry->column) {
                file->entries[kept++] = *entry;
            } else if (last->is_mirrored == entry->is_mirrored) {
                if (!add_repeated_entry(file, entry, &last->value)) {
                    return false;
                }
            } else {
                return file_error(file, MAX(entry->line, last->line),
                                  "this entry is also in the other triangle, on line %u; a "
                                  "symmetric file stores one, and a 'general' file both",
                                  MIN(entry->line, last->line));
            }
        }
        starts[row] = (cl_int)first;
    }
    starts[file->rows] = (cl_int)kept;
    file->count = kept;
    return true;
}

// `starts` has just been filled in by row or by column.
static bool check_none_is_empty(const EntryFile *file, const cl_int *starts, const char *what)
{
    for (size_t i = 0; i < file->rows; i++) {
        if (starts[i] == starts[i + 1]) {
            return file_error(file, 0, "the matrix is singular: %s %zu has no entry", what, i + 1);
        }
    }
    return true;
}

static bool check_shape(const EntryFile *file)
{
    if (file->rows != file->columns) {
        return file_error(file, 0, "the matrix is not square: it is %zu by %zu", file->rows,
                          file->columns);
    }
    return file->count * (file->mirror ? 2 : 1) >= file->rows ||
           file_error(file, 0,
                      "the matrix is singular: %zu entries cannot fill the diagonal of the "
                      "header's %zu rows",
                      file->count, file->rows);
}

static bool sort_into_rows(EntryFile *file, cl_int *starts)
{
    Entry *by_column = calloc(file->count, sizeof *by_column);
    if (!by_column) {
        return file_error(file, 0, "out of memory");
    }
    sort_entries(file, file->entries, by_column, false, starts);
    bool has_all_columns = check_none_is_empty(file, starts, "column");
    sort_entries(file, by_column, file->entries, true, starts);
    free(by_column);
    return has_all_columns && check_none_is_empty(file, starts, "row") &&
           sum_duplicates(file, starts);
}

static bool build_matrix(EntryFile *file, anycl_csr *matrix)
{
    cl_int *starts = calloc(file->rows + 1, sizeof *starts);
    cl_int *columns = calloc(file->count, sizeof *columns);
    double *values = calloc(file->count, sizeof *values);
    *matrix = (anycl_csr){file->rows, starts, columns, values};
    if (!starts || !columns || !values) {
        return file_error(file, 0, "out of memory");
    }
    if (!sort_into_rows(file, starts)) {
        return false;
    }
    for (size_t i = 0; i < file->count; i++) {
        columns[i] = file->entries[i].column;
        values[i] = file->entries[i].value;
    }
    return true;
}

bool read_matrix(const char *path, anycl_csr *matrix)
{
    EntryFile file;
    bool is_read = read_entries(path, MEMBER_MATRIX, &file) && check_shape(&file) &&
                   mirror_entries(&file) && build_matrix(&file, matrix);
    free(file.entries);
    return is_read;
}

void free_matrix(anycl_csr *matrix)
{
    free((void *)matrix->row_starts);
    free((void *)matrix->columns);
    free((void *)matrix->values);
}

// Each vector is a column. A single one may also be a row.
static bool gather_vectors(const EntryFile *file, size_t rows, Vectors *vectors)
{
    bool is_row = file->rows == 1 && file->columns == rows;
    if (file->rows != rows && !is_row) {
        return file_error(file, 0,
                          "the right-hand side is %zu by %zu, but must be %zu by 1, or have a "
                          "column of %zu for each of several",
                          file->rows, file->columns, rows, rows);
    }
    vectors->count = is_row ? 1 : file->columns;
    if (vectors->count > 1 && vectors->count > MIN(MOST_RIGHT_HAND_SIDES, MOST_ENTRIES / rows)) {
        return file_error(file, 0,
                          "%zu right-hand sides are too many: the limits are 100,000 of them, and "
                          "1,000,000,000 values in all",
                          vectors->count);
    }
    vectors->values = calloc(rows * vectors->count, sizeof *vectors->values);
    bool is_sound = vectors->values || file_error(file, 0, "out of memory");
    for (size_t i = 0; is_sound && i < file->count; i++) {
        const Entry *entry = &file->entries[i];
        size_t place = (size_t)entry->column * file->rows + (size_t)entry->row;
        is_sound = add_repeated_entry(file, entry, &vectors->values[place]);
    }
    return is_sound;
}

bool read_vectors(const char *path, size_t rows, Vectors *vectors)
{
    EntryFile file;
    bool is_read = read_entries(path, MEMBER_RIGHT_HAND_SIDE, &file) && mirror_entries(&file) &&
                   gather_vectors(&file, rows, vectors);
    free(file.entries);
    return is_read;
}

void write_vectors(FILE *out, size_t rows, const Vectors *vectors)
{
    fprintf(out, "%%%%MatrixMarket matrix array real general\n%zu %zu\n", rows, vectors->count);
    for (size_t i = 0; i < rows * vectors->count; i++) {
        fprintf(out, "%.17g\n", vectors->values[i]);
    }
}

double known_solution(size_t index)
{
    double multiple = 0.618034 * (double)index;
    return multiple - floor(multiple);
}

void make_right_hand_side(const anycl_csr *matrix, double *b)
{
    for (size_t row = 0; row < matrix->rows; row++) {
        b[row] = 0;
        for (cl_int k = matrix->row_starts[row]; k < matrix->row_starts[row + 1]; k++) {
            b[row] += matrix->values[k] * known_solution((size_t)matrix->columns[k]);
        }
    }
}
