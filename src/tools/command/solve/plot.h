// A solve's residual against its iterations, as SVG.
#pragma once

#include <stdio.h>

typedef struct Sample {
    size_t iterations;
    double residual;
} Sample;

// There is at least one sample. The tolerance is drawn as a line.
void write_plot(FILE *out, const Sample *samples, size_t count, double tolerance);
