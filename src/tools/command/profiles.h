// Finds the profile that a user names.
#pragma once

#include "emulator/profile/profile.h"

// The absolute path of a valid profile, for the caller to free; or NULL, after saying why.
char *find_profile(const char *name_or_path);

// The same profile, loaded.
Profile *load_named_profile(const char *name_or_path);
