// Tells Linux's perf of loaded code, if ANYCL_PERF asks for that or perf started the process.
#pragma once

#include "support/text.h"

typedef struct ProfiledCode {
    const char *name;
    const void *start;
    size_t size;
    Text lines; // as in CodeDescription
} ProfiledCode;

// True if the addresses now stand for this code for good, and so must not be used again.
bool profiler_announce(const ProfiledCode *code);
