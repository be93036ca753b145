// Makes a profile from what clinfo prints, plain or with --raw, or from what AMD's clinfo does.
#pragma once

#include "emulator/profile/profile.h"

typedef struct ImportRequest {
    const char *text;
    size_t length;
    const char *name;
    unsigned device; // counted from 0 over all platforms
} ImportRequest;

// The text of a valid profile, for heap_free; or NULL.
char *profile_import(const ImportRequest *request, ProfileError *error);
