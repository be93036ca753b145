// `anycl run`: becomes the program, with AnyCL as its only OpenCL platform.
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/choose_device.h"
#include "cli/command.h"
#include "cli/installation.h"

static const char help[] =
    "Usage: anycl run [--device D] -- PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs an unmodified OpenCL program on AnyCL, and passes on its exit status.\n"
    "\n"
    "  --device D   offer only these devices, in this order: cpu, gles3, gles2, with commas "
    "between\n";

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

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option = 0; (option = getopt_long(argc, argv, "+:h", options, NULL)) != -1;) {
        if (option != 'd') {
            return other_option(&run_command, option, argv);
        }
        if (!are_device_names(optarg)) {
            return usage_error(&run_command, "there is no device '%s'; see 'anycl devices'",
                               optarg);
        }
        setenv("ANYCL_DEVICES", optarg, true);
    }
    if (optind == argc) {
        return usage_error(&run_command, "run needs a program");
    }
    if (!offer_only("libanycl.so")) {
        return EXIT_FAILED;
    }
    execvp(argv[optind], argv + optind);
    return failure("cannot run %s: %s", argv[optind], strerror(errno));
}

const Command run_command = {"run", "Run an OpenCL program on AnyCL", help, run};
