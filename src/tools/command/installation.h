// Finds what was built or installed together with the command.
#pragma once

#include <stdbool.h>

// The absolute path, for the caller to free; or NULL, after saying so.
char *find_library(const char *name);

// Likewise, for a file or a folder that is not code.
char *find_data(const char *name);

// Makes that library the only driver of this process, and of those that it starts.
bool offer_only(const char *library_name);
