// `anycl-probe`: the probe as one program, which finds the vendor's OpenCL library by itself.
#include "tools/command/find_device.h"
#include "tools/command/probe/options.h"
#include "tools/command/probe/standalone/search.h"

static const char help[] =
    "Usage: anycl-probe [OPTION...]\n\n" PROBE_HELP
    "  --library FILE   the OpenCL library, if it is in none of the usual places\n" PROBE_HELP_END;

static cl_device_id find(const ProbeOptions *options)
{
    char name[DEVICE_NAME_SIZE];
    return load_opencl(options->library) ? find_device(options->device_part, name) : NULL;
}

int main(int argc, char **argv)
{
    static const Command command = {.name = "probe", .help = help};
    command_prefix = "anycl-";
    return run_probe(&command, find, true, argc, argv);
}
