// `anycl run --trace`: turns the driver's records into a file of the Trace Event format, and prints
// where the time went.
#pragma once

#include "tools/command/command.h"

typedef struct Timeline {
    Output output;
    FILE *records;
    uint64_t start;
} Timeline;

// Before and after the program runs. Both say why they fail.
bool timeline_begin(Timeline *timeline, const char *path);
bool timeline_finish(Timeline *timeline);

// Leaves any earlier file as it is. Call it last, on a finished or a zeroed one too.
void timeline_discard(Timeline *timeline);
