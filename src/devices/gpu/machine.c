// Neither variables nor the entries of a folder come in a fixed order, so their hashes are summed.
#include "devices/gpu/machine.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "support/util.h"

#ifdef __APPLE__
extern char **environ;
#endif

static const char *const variable_prefixes[] = {
    "ANGLE_",      "CUDA_VISIBLE_DEVICES=",
    "DISPLAY=",    "DRI_",
    "EGL_",        "ETNA_",
    "FD_",         "GALLIUM_",
    "GBM_",        "LD_LIBRARY_PATH=",
    "LD_PRELOAD=", "LIBGL_",
    "LP_",         "MESA_",
    "NVIDIA_",     "PAN_",
    "V3D_",        "VC4_",
    "VK_",         "WAYLAND_DISPLAY=",
    "ZINK_",       "__EGL_",
    "__GL_",       "__NV_",
    "force_gl_",
};

// In these two lists, the last part of a path may be a pattern.

// The nodes through which a process reaches a GPU.
static const char *const gpu_nodes[] = {
    "/dev/dri/renderD*", "/dev/nvidia[0-9]*", "/dev/nvhost-gpu", "/dev/nvgpu/igpu0/ctrl",
    "/dev/kgsl-3d0",     "/dev/mali0",        "/dev/mali",       "/dev/pvr_sync",
    "/dev/pvrsrvkm",     "/dev/galcore",      "/dev/dxg",
};

// Installing or configuring a driver changes one of these.
static const char *const driver_files[] = {
    "/dev/dri/card*",
    "/dev/nvidiactl",
    "/dev/nvmap",
    "/etc/drirc",
    "/etc/glvnd/egl_vendor.d/*",
    "/etc/ld.so.cache",
    "/etc/vulkan/icd.d/*",
    "/run/opengl-driver",
    "/system/build.prop",
    "/usr/share/drirc.d/*",
    "/usr/share/glvnd/egl_vendor.d/*",
    "/usr/share/vulkan/icd.d/*",
    "/vendor/build.prop",
};

// Asking the system covers groups, access lists and a container's rules alike.
static bool can_use(const char *path)
{
    return access(path, R_OK | W_OK) == 0;
}

static uint64_t hash_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return 0;
    }
    const uint64_t traits[] = {
        hash_bytes(path, strlen(path)), status.st_ino, status.st_mode, (uint64_t)status.st_size,
        (uint64_t)status.st_ctime,      can_use(path)};
    return hash_bytes(traits, sizeof traits);
}

typedef struct Sum {
    uint64_t hash;
    bool has_usable_file;
} Sum;

static void add_file(Sum *sum, const char *path)
{
    sum->hash += hash_file(path);
    sum->has_usable_file |= can_use(path);
}

// Android 7 has no glob().
static void add_matches(Sum *sum, const char *root, const char *pattern)
{
    const char *name = strrchr(pattern, '/') + 1;
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s%.*s", root, (int)(name - pattern), pattern);
    DIR *folder = opendir(path);
    if (!folder) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (fnmatch(name, entry->d_name, FNM_PERIOD) == 0) {
            snprintf(path + length, sizeof path - (size_t)length, "%s", entry->d_name);
            add_file(sum, path);
        }
    }
    closedir(folder);
}

static Sum sum_files(const char *root, const char *const *patterns, size_t count)
{
    Sum sum = {0};
    for (size_t i = 0; i < count; i++) {
        if (strchr(patterns[i], '*')) {
            add_matches(&sum, root, patterns[i]);
        } else {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s%s", root, patterns[i]);
            add_file(&sum, path);
        }
    }
    return sum;
}

// With the files and folders that it lists, which may be replaced while it stays the same.
static uint64_t hash_variable(const char *variable)
{
    uint64_t sum = hash_bytes(variable, strlen(variable));
    for (const char *separator = strchr(variable, '='); separator;) {
        const char *start = separator + 1;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s", (int)strcspn(start, ":"), start);
        sum += strchr(path, '/') ? hash_file(path) : 0;
        separator = strchr(start, ':');
    }
    return sum;
}

static uint64_t sum_variables(void)
{
    uint64_t sum = 0;
    for (char **variable = environ; variable && *variable; variable++) {
        for (size_t i = 0; i < COUNT_OF(variable_prefixes); i++) {
            if (strncmp(*variable, variable_prefixes[i], strlen(variable_prefixes[i])) == 0) {
                sum += hash_variable(*variable);
            }
        }
    }
    return sum;
}

MachineView view_machine(const char *root)
{
    Sum nodes = sum_files(root, gpu_nodes, COUNT_OF(gpu_nodes));
    struct utsname system = {0};
    uname(&system);
    const uint64_t parts[] = {nodes.hash,
                              sum_files(root, driver_files, COUNT_OF(driver_files)).hash,
                              sum_variables(), hash_bytes(system.release, strlen(system.release))};
    return (MachineView){hash_bytes_128(parts, sizeof parts), nodes.has_usable_file};
}
