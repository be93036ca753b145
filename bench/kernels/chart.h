// The results of all devices, as a table and as a chart.
#pragma once

#include <stdio.h>

#include "cases.h"

typedef struct Results {
    char name[256];
    double seconds[CASE_COUNT]; // 0 for a wrong result
} Results;

void write_table(FILE *out, const Results *devices, size_t count);
void write_chart(FILE *out, const Results *devices, size_t count);
