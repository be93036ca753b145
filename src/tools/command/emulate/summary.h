// Adds up the records that the emulator's library wrote during a run.
#pragma once

#include "emulator/device/finding.h"

typedef struct Summary {
    json_t *findings; // one for each site, in the order found
    json_t *kernels;  // an object of source records, each with its launches' "lines" and "total"
    bool was_loaded;
    bool was_bypassed;
    bool checked_a_kernel;
} Summary;

Summary summary_read(FILE *journal);
void summary_release(Summary *summary);

// An array with each kernel's name and totals.
json_t *summary_totals(const Summary *summary);
