// Sorts a file's entries into rows, and refuses what conjugate gradients cannot solve while the
// entries still know their lines.
#include "tools/command/solve/system.h"

#include <math.h>
#include <stdlib.h>

#include "tools/command/solve/entries.h"

// Relative to the two diagonal entries: an exporter may round the triangles differently.
static const double symmetry_tolerance = 1e-12;

static bool mirror_entries(EntryFile *file)
{
    size_t stored = file->count;
    for (size_t i = 0; file->is_symmetric && i < stored; i++) {
        Entry entry = file->entries[i];
        Entry mirrored = {entry.column, entry.row, entry.value, entry.line, true};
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

static int compare_columns(const void *column, const void *entry)
{
    return *(const int32_t *)column - ((const Entry *)entry)->column;
}

// A missing entry is a zero on no line.
static Entry entry_at(const EntryFile *file, const cl_int *starts, int32_t row, int32_t column)
{
    const Entry *found =
        bsearch(&column, file->entries + starts[row], (size_t)(starts[row + 1] - starts[row]),
                sizeof *found, compare_columns);
    return found ? *found : (Entry){.row = row, .column = column};
}

static bool check_entries(const EntryFile *file, const cl_int *starts, double *roots)
{
    for (int32_t row = 0; (size_t)row < file->rows; row++) {
        roots[row] = sqrt(fabs(entry_at(file, starts, row, row).value));
    }
    for (size_t i = 0; !file->is_symmetric && i < file->count; i++) {
        Entry entry = file->entries[i];
        double opposite = entry_at(file, starts, entry.column, entry.row).value;
        if (fabs(entry.value - opposite) >
            symmetry_tolerance * roots[entry.row] * roots[entry.column]) {
            return file_error(
                file, entry.line,
                "the matrix is not symmetric: entry (%d, %d) is %.15g, but (%d, %d) is %.15g",
                entry.row + 1, entry.column + 1, entry.value, entry.column + 1, entry.row + 1,
                opposite);
        }
    }
    for (int32_t row = 0; (size_t)row < file->rows; row++) {
        Entry entry = entry_at(file, starts, row, row);
        if (entry.value <= 0) {
            return file_error(file, entry.line,
                              "the matrix is not positive definite: diagonal entry (%d, %d) is %g",
                              row + 1, row + 1, entry.value);
        }
    }
    for (size_t i = 0; i < file->count; i++) {
        Entry entry = file->entries[i];
        if (fabs(entry.value) > (1 + symmetry_tolerance) * roots[entry.row] * roots[entry.column]) {
            return file_error(
                file, entry.line,
                "the matrix is not positive definite: entry (%d, %d) outweighs its two "
                "diagonal entries",
                entry.row + 1, entry.column + 1);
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
    return file->count >= file->rows ||
           file_error(
               file, 0,
               "the matrix is not positive definite: %zu entries cannot fill the diagonal of "
               "the header's %zu rows",
               file->count, file->rows);
}

static bool sort_into_rows(EntryFile *file, cl_int *starts)
{
    Entry *by_column = calloc(file->count, sizeof *by_column);
    if (!by_column) {
        return file_error(file, 0, "out of memory");
    }
    sort_entries(file, file->entries, by_column, false, starts);
    sort_entries(file, by_column, file->entries, true, starts);
    free(by_column);
    return sum_duplicates(file, starts);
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
    if (!sort_into_rows(file, starts) || !check_entries(file, starts, values)) {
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
    bool is_read = read_entries(path, &file) && check_shape(&file) && mirror_entries(&file) &&
                   build_matrix(&file, matrix);
    free(file.entries);
    return is_read;
}

void free_matrix(anycl_csr *matrix)
{
    free((void *)matrix->row_starts);
    free((void *)matrix->columns);
    free((void *)matrix->values);
}

bool read_vector(const char *path, size_t rows, double *vector)
{
    EntryFile file;
    bool is_read = read_entries(path, &file);
    if (is_read && (MIN(file.rows, file.columns) != 1 || MAX(file.rows, file.columns) != rows)) {
        is_read = file_error(&file, 0, "the right-hand side is %zu by %zu, but must be %zu by 1",
                             file.rows, file.columns, rows);
    }
    for (size_t i = 0; is_read && i < file.count; i++) {
        const Entry *entry = &file.entries[i];
        is_read = add_repeated_entry(&file, entry, &vector[MAX(entry->row, entry->column)]);
    }
    free(file.entries);
    return is_read;
}

void write_vector(FILE *out, size_t rows, const double *vector)
{
    fprintf(out, "%%%%MatrixMarket matrix array real general\n%zu 1\n", rows);
    for (size_t i = 0; i < rows; i++) {
        fprintf(out, "%.17g\n", vector[i]);
    }
}
