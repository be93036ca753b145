#include "precompiler.h"

#include <stdio.h>
#include <stdlib.h>

static Text read_output(Arena *arena, const char *command)
{
    Text output = {.arena = arena};
    FILE *stream = popen(command, "r");
    if (!stream) {
        return output;
    }
    char piece[4096];
    for (size_t size = 0; (size = fread(piece, 1, sizeof piece, stream)) > 0;) {
        text_append_bytes(&output, piece, size);
    }
    return pclose(stream) == 0 ? output : (Text){.arena = arena};
}

Text filter_text(Arena *arena, const char *source, const char *command)
{
    Text output = {.arena = arena};
    FILE *file = tmpfile();
    if (!file) {
        return output;
    }
    if (fputs(source, file) >= 0 && fflush(file) == 0) {
        output = read_output(arena, text_format(arena, "</dev/fd/%d %s", fileno(file), command));
    }
    fclose(file);
    return output;
}

Text precompile(Arena *arena, const char *source, const char *options, const char *target)
{
    return filter_text(arena, source,
                       text_format(arena, "\"$TEST_COMMAND\" build /dev/stdin --target %s %s -o -",
                                   target, options));
}

cl_program program_from_binary(cl_context context, cl_device_id device, Text binary)
{
    const unsigned char *bytes = (const unsigned char *)binary.data;
    return clCreateProgramWithBinary(context, 1, &device, &binary.length, &bytes, NULL, NULL);
}

cl_program create_test_program(Arena *arena, cl_context context, cl_device_id device,
                               const char *source, const char *options)
{
    const char *target = getenv("TEST_TARGET");
    if (target && getenv("TEST_PRECOMPILE")) {
        return program_from_binary(context, device, precompile(arena, source, options, target));
    }
    if (getenv("TEST_TO_SPIRV")) {
        Text module = filter_text(arena, source, text_format(arena, "$TEST_TO_SPIRV %s", options));
        return clCreateProgramWithIL(context, module.data, module.length, NULL);
    }
    return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}
