// The `anycl` command: chooses the subcommand.
#include <string.h>

#include "tools/command/command.h"

static const Command *const commands[] = {
    &devices_command,  &run_command,   &probe_command,
    &profiles_command, &build_command, &solve_command,
};

static void print_help(FILE *out)
{
    fputs("Usage: anycl COMMAND [ARGUMENT...]\n\nOpenCL for machines that have none.\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    }
    fputs(
        "\n'anycl COMMAND --help' describes a command, and 'anycl --version' gives the version.\n",
        out);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
        return EXIT_DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("AnyCL " ANYCL_VERSION);
        return EXIT_DONE;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i]->name) == 0) {
            return commands[i]->run(argc - 1, argv + 1);
        }
    }
    failure("there is no command '%s'\nTry 'anycl --help'.", argv[1]);
    return EXIT_USAGE;
}
