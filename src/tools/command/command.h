// What the subcommands of `anycl` share.
#pragma once

#include <stdio.h>

#include "support/util.h"

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
};

typedef struct Command {
    const char *name;
    const char *summary;
    const char *help;
    int (*run)(int argc, char **argv); // argv[0] is the subcommand's name
} Command;

extern const Command build_command;
extern const Command devices_command;
extern const Command probe_command;
extern const Command profiles_command;
extern const Command run_command;
extern const Command solve_command;

extern const char *command_prefix; // what is typed before a command's name

// Both print the message, and return the exit status.
int failure(const char *format, ...) PRINTF_LIKE(1, 2);
int usage_error(const Command *command, const char *format, ...) PRINTF_LIKE(2, 3);

// For what getopt_long returns that is none of the command's own options: 'h', ':' or '?'.
int other_option(const Command *command, int option, char **argv);

// A file that appears under its name only when it is complete. "-" is standard output.
typedef struct Output {
    FILE *stream;
    char *path;
    char *temporary_path; // NULL where the stream is not a regular file
} Output;

// These say why they fail.
bool output_open(Output *output, const char *path);
bool output_finish(Output *output);
void output_discard(Output *output); // does nothing after output_finish, or to a zeroed one
