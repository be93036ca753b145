// What every fuzz target defines, and what the targets share.
#pragma once

#include "support/util.h"

// Called with each input, by libFuzzer or by replay.c. A fault ends the process.
// NOLINTNEXTLINE(readability-identifier-naming)
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Unlike assert, this holds in every build.
void require(bool holds, const char *claim);
