// Adds up the records that the emulator's library wrote during a run.
#pragma once

#include "tools/command/emulate/suppressions.h"

typedef struct Summary {
    json_t *findings;  // one for each site, in the order found
    json_t *kernels;   // an object of source records, each with its launches' "lines" and "total"
    json_t *transfers; // an object of transfer records, by command and buffer
    size_t suppressed_count;
    bool was_loaded;
    bool was_bypassed;
    bool checked_a_kernel;
} Summary;

Summary summary_read(FILE *journal, const Suppressions *suppressions);
void summary_release(Summary *summary);

// An array with each kernel's name and totals.
json_t *summary_totals(const Summary *summary);
