// `anycl run --suppress`: findings that the user has chosen to pass over, by kernel.
#pragma once

#include "emulator/device/finding.h"

typedef struct Suppressions {
    json_t *rules; // an array of {"kernel": pattern, "kinds": bits}; may be NULL
} Suppressions;

// Says why it fails.
bool suppressions_read(Suppressions *suppressions, const char *path);
void suppressions_release(Suppressions *suppressions);

bool is_suppressed(const Suppressions *suppressions, const json_t *finding);
