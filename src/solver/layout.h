// A matrix on the device, as slice_format.h describes it.
#pragma once

#include "solver/device.h"
#include "solver/sparse.h"

typedef struct DeviceMatrix {
    size_t rows;
    cl_mem shape;
    cl_mem values;
} DeviceMatrix;

// The first two arguments of a kernel on a matrix.
#define MATRIX(matrix) BUFFER((matrix).shape), BUFFER((matrix).values)

// Every value is multiplied by `scale`.
DeviceMatrix upload_matrix(SolverDevice *device, const Sparse *matrix, double scale);
