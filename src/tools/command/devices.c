// `anycl devices`: what the driver offers here, and why it does not offer the rest.
#include <getopt.h>
#include <stdlib.h>

#include "anycl/extension.h"
#include "tools/command/choose_device.h"
#include "tools/command/command.h"
#include "tools/command/installation.h"

static const char help[] =
    "Usage: anycl devices\n"
    "\n"
    "Lists AnyCL's devices on this machine as programs see them under 'anycl run', and says why\n"
    "any is not offered. ANYCL_DEVICES=cpu,gles3 chooses them. The exit status is 1 if there is\n"
    "none.\n";

enum {
    MOST_DEVICES = 8,
};

static void print_device(cl_device_id device)
{
    char name[DEVICE_NAME_SIZE] = "";
    size_t largest_group = 0;
    cl_ulong memory = 0;
    cl_ulong local_memory = 0;
    cl_device_fp_config doubles = 0;
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof largest_group, &largest_group,
                    NULL);
    clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
    clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_memory, &local_memory, NULL);
    clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
    printf("%s\n    groups of up to %zu, %u MiB of memory, %u KiB local, %s double\n", name,
           largest_group, (unsigned)(memory >> 20), (unsigned)(local_memory >> 10),
           doubles ? "with" : "no");
}

static void print_absent_devices(cl_platform_id platform)
{
    clGetAbsentDeviceANYCL_fn get_absent_device =
        (clGetAbsentDeviceANYCL_fn)clGetExtensionFunctionAddressForPlatform(
            platform, "clGetAbsentDeviceANYCL");
    const char *name = NULL;
    const char *reason = NULL;
    for (cl_uint i = 0;
         get_absent_device && get_absent_device(platform, i, &name, &reason) == CL_SUCCESS; i++) {
        printf("%s is not offered: %s\n", name, reason);
    }
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, ":h", options, NULL);
    if (option != -1) {
        return other_option(&devices_command, option, argv);
    }
    if (optind != argc) {
        return usage_error(&devices_command, "devices takes no arguments");
    }
    setenv("ANYCL_CPU_AS_GPU", "on", false); // as `anycl run` does
    if (!offer_only(DRIVER_LIBRARY) || !open_loader()) {
        return EXIT_FAILED;
    }
    cl_platform_id platform = NULL;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS) {
        return failure("the ICD loader finds no device in libanycl.so; ANYCL_LOG=info says why");
    }
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count);
    for (cl_uint i = 0; i < MIN(count, MOST_DEVICES); i++) {
        print_device(devices[i]);
    }
    print_absent_devices(platform);
    return count > 0 ? EXIT_DONE : EXIT_FAILED;
}

const Command devices_command = {"devices", "List the devices, and why any is missing", help, run};
