// What `anycl probe` and the stand-alone `anycl-probe` share: their options and their output.
#pragma once

#include "tools/command/command.h"
#include "tools/probe/probe.h"

#define PROBE_HELP                                                                                 \
    "Measures an OpenCL device of any vendor, and sets that beside what its driver claims.\n"      \
    "\n"                                                                                           \
    "  --device D       the first device, of any platform, whose name holds D\n"                   \
    "  --json FILE      write the report as JSON\n"                                                \
    "  --save PROFILE   write a profile for 'anycl run --as'\n"                                    \
    "  --clock MHZ      the device's true clock, where its driver gives none or a wrong one\n"     \
    "  --seconds N      end within so many seconds (55)\n"                                         \
    "  --only NAMES     run only these experiments, with commas between: groups, launches,\n"      \
    "                   arithmetic, shape, bandwidth, floats, local, extensions, images, "         \
    "caches,\n"                                                                                    \
    "                   gl, allocation\n"

#define PROBE_HELP_END                                                                             \
    "\nA FILE of '-' is standard output; the table then goes to standard error.\n"

int run_probe(const Command *command, cl_device_id (*find)(const ProbeOptions *options),
              bool takes_library, int argc, char **argv);
