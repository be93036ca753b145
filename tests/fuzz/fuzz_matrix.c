// Reads the input as a Matrix Market matrix and as a vector. A matrix that is accepted must be
// well formed, since the solver indexes by it.
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"
#include "tools/command/solve/system.h"

enum {
    VECTOR_ROWS = 3
};

static void check_matrix(const anycl_csr *matrix)
{
    require(matrix->row_starts[0] == 0, "the first row starts at 0");
    for (size_t row = 0; row < matrix->rows; row++) {
        require(matrix->row_starts[row] < matrix->row_starts[row + 1], "no row is empty");
        cl_int previous = -1;
        for (cl_int i = matrix->row_starts[row]; i < matrix->row_starts[row + 1]; i++) {
            require(matrix->columns[i] > previous, "columns ascend");
            require((size_t)matrix->columns[i] < matrix->rows, "columns are in range");
            require(isfinite(matrix->values[i]), "the matrix is finite");
            previous = matrix->columns[i];
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("matrix", 0);
    require(file >= 0 && write(file, data, size) == (ssize_t)size, "the input can be stored");
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    anycl_csr matrix = {0};
    if (read_matrix(path, &matrix)) {
        check_matrix(&matrix);
    }
    free_matrix(&matrix);

    Vectors vectors = {0};
    if (read_vectors(path, VECTOR_ROWS, &vectors)) {
        for (size_t i = 0; i < VECTOR_ROWS * vectors.count; i++) {
            require(isfinite(vectors.values[i]), "the vectors are finite");
        }
    }
    free(vectors.values);
    close(file);
    return 0;
}
