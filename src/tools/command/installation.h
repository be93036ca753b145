// Finds what was built or installed together with the command.
#pragma once

#include <stdbool.h>

#define DRIVER_LIBRARY "libanycl.so"
#define EMULATOR_LIBRARY "libanycl-emulator.so"

// The absolute path, for the caller to free; or NULL, after saying so.
char *find_library(const char *name);

// Likewise, for a file or a folder that is not code.
char *find_data(const char *name);

// Makes that library the only driver of this process, and of those that it starts.
bool offer_only(const char *library_name);

// Lets this process call OpenCL: through the ICD loader, or on AnyCL alone where there is none.
bool open_loader(void);
