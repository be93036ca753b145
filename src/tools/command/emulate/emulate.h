// `anycl run --as`: runs a program on the emulated device, and tells what was found.
#pragma once

typedef struct EmulateOptions {
    const char *profile_path;
    const char *ignored_kinds; // these may be NULL
    const char *suppressions_path;
    const char *json_path;
    const char *report_path;
} EmulateOptions;

enum {
    EXIT_FINDINGS = 3,
};

// Returns the exit status: EXIT_FINDINGS if there are any, else the program's.
int emulate(const EmulateOptions *emulation, char **program);
