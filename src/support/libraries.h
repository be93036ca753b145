// The shared libraries that are loaded in the process.
#pragma once

// Keeps each library that exports `symbol` loaded until the process ends.
void pin_libraries_that_export(const char *symbol);
