#include "tools/command/command.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *command_prefix = "anycl ";

static PRINTF_LIKE(1, 0) void complain(const char *format, va_list arguments)
{
    fputs("anycl: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

int failure(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    return EXIT_FAILED;
}

int usage_error(const Command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try '%s%s --help'.\n", command_prefix, command->name);
    return EXIT_USAGE;
}

int other_option(const Command *command, int option, char **argv)
{
    if (option == 'h') {
        fputs(command->help, stdout);
        return EXIT_DONE;
    }
    if (option == ':') {
        return usage_error(command, "the option '%s' needs a value", argv[optind - 1]);
    }
    if (optopt) {
        return usage_error(command, "there is no option '-%c'", optopt);
    }
    return usage_error(command, "there is no option '%s'", argv[optind - 1]);
}

static FILE *open_temporary(Output *output, const struct stat *existing)
{
    if (asprintf(&output->temporary_path, "%s.XXXXXX", output->path) < 0) {
        output->temporary_path = NULL;
        return NULL;
    }
    int descriptor = mkstemp(output->temporary_path);
    if (descriptor < 0) {
        return NULL;
    }
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, existing ? existing->st_mode & 0777 : 0666 & ~mask);
    return fdopen(descriptor, "w");
}

bool output_open(Output *output, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    bool is_stream = strcmp(path, "-") == 0 || (exists && !S_ISREG(status.st_mode));
    *output = (Output){.path = exists && !is_stream ? realpath(path, NULL) : strdup(path)};
    if (strcmp(path, "-") == 0) {
        output->stream = fdopen(dup(STDOUT_FILENO), "w");
    } else if (is_stream) {
        output->stream = fopen(path, "w");
    } else if (output->path) {
        output->stream = open_temporary(output, exists ? &status : NULL);
    }
    if (!output->stream) {
        failure("cannot write %s: %s", path, strerror(errno));
        output_discard(output);
    }
    return output->stream != NULL;
}

bool output_finish(Output *output)
{
    bool is_written = !ferror(output->stream);
    is_written &= fclose(output->stream) == 0;
    output->stream = NULL;
    if (is_written && output->temporary_path) {
        is_written = rename(output->temporary_path, output->path) == 0;
    }
    if (!is_written) {
        failure("cannot write %s: %s", output->path, strerror(errno));
    }
    output_discard(output);
    return is_written;
}

void output_discard(Output *output)
{
    if (output->stream) {
        fclose(output->stream);
    }
    if (output->temporary_path) {
        unlink(output->temporary_path);
    }
    free(output->temporary_path);
    free(output->path);
    *output = (Output){0};
}
