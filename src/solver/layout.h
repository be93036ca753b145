// A matrix on the device, in the layout that the `multiply` kernel describes.
#pragma once

#include "solver/device.h"

typedef struct DeviceMatrix {
    cl_mem row_starts;
    cl_mem columns;
    cl_mem values;
    cl_mem slice_starts;
    cl_mem distances;
    cl_mem places;
    cl_mem diagonals;
} DeviceMatrix;

// Every value is multiplied by `scale`.
DeviceMatrix upload_matrix(SolverDevice *device, const anycl_csr *matrix, double scale);
