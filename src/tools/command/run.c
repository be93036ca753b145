// `anycl run`: starts a program with AnyCL, or its emulator, as the only OpenCL platform.
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "emulator/device/finding.h"
#include "tools/command/child.h"
#include "tools/command/choose_device.h"
#include "tools/command/command.h"
#include "tools/command/emulate/emulate.h"
#include "tools/command/installation.h"
#include "tools/command/profiles.h"
#include "tools/command/trace/timeline.h"

static const char help[] =
    "Usage: anycl run [--device D] [--trace FILE] -- PROGRAM [ARGUMENT...]\n"
    "       anycl run --as PROFILE [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs an unmodified OpenCL program on AnyCL, and passes on its exit status. Where there is\n"
    "no GPU the CPU stands in for one, unless ANYCL_CPU_AS_GPU is off.\n"
    "\n"
    "  --device D       offer only these, in this order, with commas: cpu, vulkan, gles3, gles2\n"
    "                   between\n"
    "  --trace FILE     write a timeline of builds, transfers and launches, which Perfetto opens,\n"
    "                   and print the kernels by total time\n"
    "  --as PROFILE     emulate that device, a file or one of 'anycl profiles', and check every\n"
    "                   kernel. The exit status is 3 after findings, and 1 if the program never\n"
    "                   used the emulator\n"
    "  --ignore KINDS   switch off these checks, with commas between: out-of-bounds, race,\n"
    "                   uninitialised, barrier-divergence, async-copy, misaligned,\n"
    "                   division-by-zero, limit, api, unawaited-read, unwritten-read,\n"
    "                   host-pointer, queue-race\n"
    "  --suppress FILE  pass over the findings of some kernels. Each line has a kernel's name, in\n"
    "                   which * stands for anything, and may go on with kinds\n"
    "  --json FILE      write the findings as JSON\n"
    "  --report FILE    write an HTML page: where the time goes, and what to change at which "
    "line\n";

static bool are_device_names(const char *list)
{
    do {
        list += strspn(list, ", ");
        size_t length = strcspn(list, ", ");
        if (!device_kind_of(list) || strlen(device_kind_of(list)) != length) {
            return false;
        }
        list += length;
    } while (*list);
    return true;
}

static int run_emulated(const char *profile, EmulateOptions *emulation, char **program)
{
    unsigned kinds = 0;
    if (emulation->ignored_kinds && !finding_kinds_parse(emulation->ignored_kinds, &kinds)) {
        return usage_error(&run_command,
                           "'%s' is not a list of kinds of finding; see 'anycl run --help'",
                           emulation->ignored_kinds);
    }
    char *path = find_profile(profile);
    emulation->profile_path = path;
    int status = path ? emulate(emulation, program) : EXIT_USAGE;
    free(path);
    return status;
}

static int run_directly(const char *devices, bool is_traced, char **program)
{
    if (devices && !are_device_names(devices)) {
        return usage_error(&run_command, "there is no device '%s'; see 'anycl devices'", devices);
    }
    if (devices) {
        setenv("ANYCL_DEVICES", devices, true);
    }
    setenv("ANYCL_CPU_AS_GPU", "on", false);
    if (!offer_only(DRIVER_LIBRARY)) {
        return EXIT_FAILED;
    }
    if (is_traced) {
        return run_child(program);
    }
    execvp(program[0], program);
    return failure("cannot run %s: %s", program[0], strerror(errno));
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},
        {"as", required_argument, NULL, 'a'},
        {"ignore", required_argument, NULL, 'i'},
        {"suppress", required_argument, NULL, 's'},
        {"json", required_argument, NULL, 'j'},
        {"report", required_argument, NULL, 'r'},
        {"trace", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *devices = NULL;
    const char *profile = NULL;
    const char *trace_path = NULL;
    EmulateOptions emulation = {0};
    for (int option = 0; (option = getopt_long(argc, argv, "+:h", options, NULL)) != -1;) {
        switch (option) {
        case 'd':
            devices = optarg;
            break;
        case 'a':
            profile = optarg;
            break;
        case 'i':
            emulation.ignored_kinds = optarg;
            break;
        case 's':
            emulation.suppressions_path = optarg;
            break;
        case 'j':
            emulation.json_path = optarg;
            break;
        case 'r':
            emulation.report_path = optarg;
            break;
        case 't':
            trace_path = optarg;
            break;
        default:
            return other_option(&run_command, option, argv);
        }
    }
    if (optind == argc) {
        return usage_error(&run_command, "run needs a program");
    }
    if (profile && devices) {
        return usage_error(&run_command, "give either --as or --device");
    }
    if (!profile && (emulation.ignored_kinds || emulation.suppressions_path ||
                     emulation.json_path || emulation.report_path)) {
        return usage_error(&run_command, "--ignore, --suppress, --json and --report need --as");
    }
    Timeline timeline = {0};
    if (trace_path && !timeline_begin(&timeline, trace_path)) {
        return EXIT_FAILED;
    }
    int status = profile ? run_emulated(profile, &emulation, argv + optind)
                         : run_directly(devices, trace_path != NULL, argv + optind);
    if (trace_path && child_has_run() && !timeline_finish(&timeline) && status == EXIT_DONE) {
        status = EXIT_FAILED;
    }
    timeline_discard(&timeline);
    return status;
}

const Command run_command = {"run", "Run an OpenCL program on AnyCL", help, run};
