// How a matrix lies on the device. The host's C and the kernels both read this.
//
// A matrix is two buffers, `shape` and `values`. Its rows are cut into slices, and `shape` starts
// with a header for each. The header gives the slice's form, its range of `shape`, and where its
// values start.

enum {
    HEADER_FORM,
    HEADER_FIRST,
    HEADER_END,
    HEADER_VALUES,
    HEADER_SIZE,
};

enum {
    // For each diagonal, its distance from the main one and the place of its values, relative to
    // the slice's. Neighbouring rows read neighbouring elements of x, and no column is stored.
    FORM_DIAGONALS,
    // The first column of each row, then the second of each, and so on. Short rows are padded with
    // zeros. The values lie in the same order.
    FORM_INTERLEAVED,
    // Where each row starts and the last ends, then the columns row by row. It serves slices whose
    // rows differ too much in length to be padded.
    FORM_RAGGED,
};
