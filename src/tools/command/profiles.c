// `anycl profiles`: lists the shipped profiles, shows one, or makes one from clinfo's output.
#include "tools/command/profiles.h"

#include <dirent.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/profile/import.h"
#include "support/heap.h"
#include "tools/command/command.h"
#include "tools/command/installation.h"
#include "tools/command/show_profile.h"

#define SUFFIX ".json"

static const char help[] =
    "Usage: anycl profiles\n"
    "       anycl profiles show PROFILE\n"
    "       anycl profiles import CLINFO.txt [--device N] -o PROFILE\n"
    "\n"
    "Lists the devices that 'anycl run --as' can emulate, shows one's values with their origins,\n"
    "or makes a profile of another from the output of clinfo, clinfo --raw or AMD's clinfo. '-' "
    "is\n"
    "standard input or output.\n"
    "\n"
    "  -o, --output PROFILE   the file to write\n"
    "  --device N             which of the devices in the output, counted from 0 (default 0)\n";

static bool has_suffix(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, SUFFIX) == 0;
}

static int is_profile_file(const struct dirent *entry)
{
    return has_suffix(entry->d_name);
}

static Profile *load(const char *path)
{
    ProfileError error;
    Profile *profile = profile_load(path, &error);
    if (!profile) {
        failure("%s: %s", path, error.reason);
    }
    return profile;
}

static int list_profiles(FILE *out, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_profile_file, alphasort);
    int status = count < 0 ? failure("cannot read %s: %s", folder, strerror(errno)) : EXIT_DONE;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, name);
        Profile *profile = load(path);
        if (profile) {
            fprintf(out, "%-16.*s  %s\n", (int)(strlen(name) - strlen(SUFFIX)), name,
                    profile->description);
        } else {
            status = EXIT_FAILED;
        }
        profile_destroy(profile);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

// A shipped profile comes before a file of the same name, which "./NAME" reaches.
static char *find_by_name(const char *name)
{
    char *folder = find_data("profiles");
    char candidate[PATH_MAX];
    snprintf(candidate, sizeof candidate, "%s/%s" SUFFIX, folder ? folder : "", name);
    char *path = folder ? realpath(candidate, NULL) : NULL;
    path = path ? path : realpath(name, NULL);
    if (!path && folder) {
        failure("there is no profile '%s'. Name a file, or one of these:", name);
        list_profiles(stderr, folder);
    }
    free(folder);
    return path;
}

char *find_profile(const char *name_or_path)
{
    bool is_path = strchr(name_or_path, '/') || has_suffix(name_or_path);
    char *path = is_path ? realpath(name_or_path, NULL) : find_by_name(name_or_path);
    if (is_path && !path) {
        failure("cannot read %s: %s", name_or_path, strerror(errno));
    }
    Profile *profile = path ? load(path) : NULL;
    if (!profile) {
        free(path);
        return NULL;
    }
    profile_destroy(profile);
    return path;
}

Profile *load_named_profile(const char *name_or_path)
{
    char *path = find_profile(name_or_path);
    Profile *profile = path ? load(path) : NULL;
    free(path);
    return profile;
}

static int show(const char *name_or_path)
{
    char *path = find_profile(name_or_path);
    int status = path ? show_profile(path) : EXIT_USAGE;
    free(path);
    return status;
}

static int import(const char *input, unsigned device, const char *output_path)
{
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s",
             strcmp(output_path, "-") == 0 ? "imported" : basename(output_path));
    if (has_suffix(name)) {
        *strrchr(name, '.') = '\0';
    }
    ProfileError error;
    size_t length = 0;
    char *text = profile_read_file(strcmp(input, "-") == 0 ? "/dev/stdin" : input, &length, &error);
    char *json = text ? profile_import(&(ImportRequest){text, length, name, device}, &error) : NULL;
    heap_free(text);
    if (!json) {
        return failure("%s: %s", input, error.reason);
    }
    Output output = {0};
    bool is_written = output_open(&output, output_path);
    if (is_written) {
        fputs(json, output.stream);
        is_written = output_finish(&output);
    }
    heap_free(json);
    return is_written ? EXIT_DONE : EXIT_FAILED;
}

static int list_shipped(void)
{
    char *folder = find_data("profiles");
    int status = folder ? list_profiles(stdout, folder) : EXIT_FAILED;
    free(folder);
    return status;
}

static int profiles(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"device", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *output = NULL;
    const char *device = "0";
    for (int option = 0; (option = getopt_long(argc, argv, ":ho:", options, NULL)) != -1;) {
        if (option == 'o') {
            output = optarg;
        } else if (option == 'd') {
            device = optarg;
        } else {
            return other_option(&profiles_command, option, argv);
        }
    }
    if (argc == 1) {
        return list_shipped();
    }
    if (argc == 3 && optind == 1 && strcmp(argv[1], "show") == 0) {
        return show(argv[2]);
    }
    if (argc - optind != 2 || strcmp(argv[optind], "import") != 0 || !output) {
        return usage_error(&profiles_command,
                           "profiles takes nothing, show PROFILE, or import CLINFO.txt -o PROFILE");
    }
    char *end = NULL;
    unsigned long index = strtoul(device, &end, 10);
    if (end == device || *end || index > INT_MAX) {
        return usage_error(&profiles_command, "--device takes a number, not '%s'", device);
    }
    return import(argv[optind + 1], (unsigned)index, output);
}

const Command profiles_command = {"profiles", "List the devices that can be emulated, or add one",
                                  help, profiles};
