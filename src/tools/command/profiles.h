// Finds the profile that a user names.
#pragma once

// The absolute path of a valid profile, for the caller to free; or NULL, after saying why.
char *find_profile(const char *name_or_path);
