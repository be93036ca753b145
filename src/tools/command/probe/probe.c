// `anycl probe`: measures one of AnyCL's devices, or of the system's.
#include "tools/command/choose_device.h"
#include "tools/command/probe/options.h"

static const char help[] = "Usage: anycl probe [OPTION...]\n\n" PROBE_HELP PROBE_HELP_END;

static cl_device_id find(const ProbeOptions *options)
{
    char name[DEVICE_NAME_SIZE];
    return choose_device(options->device_part, name);
}

static int run(int argc, char **argv)
{
    return run_probe(&probe_command, find, false, argc, argv);
}

const Command probe_command = {"probe", "Measure any OpenCL device, and save its profile", help,
                               run};
