// All that generated code may call. Objects name their helpers, so the list may grow in any order.
#pragma once

#include "devices/cpu/native/loader.h"

typedef struct Helper {
    const char *name;
    LoadedFunction *function;
} Helper;

extern const Helper native_helpers[];
extern const size_t native_helper_count;
