// Lets a test run its programs from binaries that `anycl build --target` makes as it goes. The
// variable TEST_COMMAND is the command's path, and TEST_TARGET the triple. Under qemu-user the
// command is the build machine's own, as it is for a user who builds for a phone.
#pragma once

#include <CL/cl.h>

#include "support/text.h"

// Both are empty if the command fails, which then has said why. The first gives it the source as
// its standard input.
Text filter_text(Arena *arena, const char *source, const char *command);
Text precompile(Arena *arena, const char *source, const char *options, const char *target);

cl_program program_from_binary(cl_context context, cl_device_id device, Text binary);

// From a binary if TEST_PRECOMPILE is set; from SPIR-V if TEST_TO_SPIRV is, which is a command that
// takes the options and filters the source; otherwise from the source. It is not built yet.
cl_program create_test_program(Arena *arena, cl_context context, cl_device_id device,
                               const char *source, const char *options);
