// Adds up a timeline's events by name and device, in a JSON object.
#pragma once

#include <jansson.h>
#include <stdio.h>

void totals_add(json_t *totals, const json_t *event);

// A table of the kernels, and one of the transfers and builds, each with the longest first.
void totals_print(FILE *stream, json_t *totals);
