// `cgroup` names the process's group in each hierarchy, and `mountinfo` says which part of a
// hierarchy can be seen where. A container usually sees only its own group and those below.
#include "support/cgroup.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/util.h"

typedef struct Mount {
    char *root;  // the group that is mounted
    char *point; // and where
    char *type;
    char *options;
} Mount;

static FILE *open_in(const char *folder, const char *name)
{
    int directory = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0) {
        return NULL;
    }
    int file = openat(directory, name, O_RDONLY | O_CLOEXEC);
    close(directory);
    FILE *stream = file < 0 ? NULL : fdopen(file, "r");
    if (file >= 0 && !stream) {
        close(file);
    }
    return stream;
}

// The number at that place in the file's first line, or 0 if it has `max`, -1 or nothing there.
static uint64_t read_number(const char *folder, const char *name, unsigned place)
{
    char line[64] = "";
    FILE *file = open_in(folder, name);
    if (!file) {
        return 0;
    }
    const char *word = fgets(line, sizeof line, file);
    fclose(file);
    word = word && place > 0 ? strchr(word, ' ') : word;
    return word && *word != '-' ? strtoull(word, NULL, 10) : 0;
}

static void apply_quota(CgroupLimits *limits, uint64_t quota, uint64_t period)
{
    if (quota > 0 && period > 0) {
        limits->processors = MIN(limits->processors, divide_up(quota, period));
    }
}

static void apply_group(CgroupLimits *limits, const char *folder, bool is_version_2)
{
    if (is_version_2) {
        apply_quota(limits, read_number(folder, "cpu.max", 0), read_number(folder, "cpu.max", 1));
    } else {
        apply_quota(limits, read_number(folder, "cpu.cfs_quota_us", 0),
                    read_number(folder, "cpu.cfs_period_us", 0));
    }
    uint64_t memory = read_number(folder, is_version_2 ? "memory.max" : "memory.limit_in_bytes", 0);
    if (memory > 0) {
        limits->memory_size = MIN(limits->memory_size, memory);
    }
}

static void apply_group_and_ancestors(CgroupLimits *limits, const Mount *mount, const char *group)
{
    size_t hidden = strcmp(mount->root, "/") == 0 ? 0 : strlen(mount->root);
    if (strncmp(group, mount->root, hidden) != 0 || (group[hidden] && group[hidden] != '/')) {
        return;
    }
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s", mount->point, group + hidden) >= PATH_MAX) {
        return;
    }
    for (char *end = folder + strlen(folder); end;
         end = strrchr(folder + strlen(mount->point), '/')) {
        *end = '\0';
        apply_group(limits, folder, strcmp(mount->type, "cgroup2") == 0);
    }
}

static bool lists(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = strstr(list, word); at; at = strstr(at + 1, word)) {
        if ((at == list || at[-1] == ',') && (at[length] == '\0' || at[length] == ',')) {
            return true;
        }
    }
    return false;
}

static bool is_mount_of(const Mount *mount, const char *controllers)
{
    if (strcmp(mount->type, "cgroup2") == 0) {
        return *controllers == '\0';
    }
    return (lists(controllers, "cpu") && lists(mount->options, "cpu")) ||
           (lists(controllers, "memory") && lists(mount->options, "memory"));
}

// A line of `cgroup` is ID:CONTROLLERS:GROUP.
static void apply_mount(CgroupLimits *limits, const Mount *mount, FILE *groups)
{
    char *line = NULL;
    size_t capacity = 0;
    rewind(groups);
    while (getline(&line, &capacity, groups) > 0) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (group && is_mount_of(mount, controllers)) {
            apply_group_and_ancestors(limits, mount, group);
        }
    }
    free(line);
}

// Spaces and backslashes in a path are written as a backslash and three octal digits.
static void unescape(char *path)
{
    for (char *at = strchr(path, '\\'); at && strlen(at) >= 4; at = strchr(at + 1, '\\')) {
        *at = (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0'));
        memmove(at + 1, at + 4, strlen(at + 4) + 1);
    }
}

// A line of `mountinfo` is ID PARENT DEVICE ROOT POINT ... - TYPE SOURCE OPTIONS.
static bool parse_cgroup_mount(char *line, Mount *mount)
{
    char *tail = strstr(line, " - cgroup");
    if (!tail) {
        return false;
    }
    *tail = '\0';
    tail += strlen(" - ");
    for (int field = 0; field < 4; field++) {
        mount->root = strsep(&line, " ");
    }
    mount->point = strsep(&line, " ");
    mount->type = strsep(&tail, " ");
    strsep(&tail, " ");
    mount->options = strsep(&tail, "\n");
    if (!mount->point || !mount->options) {
        return false;
    }
    unescape(mount->root);
    unescape(mount->point);
    return true;
}

CgroupLimits cgroup_read_limits(const char *process_folder)
{
    CgroupLimits limits = {UINT64_MAX, UINT64_MAX};
    FILE *groups = open_in(process_folder, "cgroup");
    FILE *mounts = groups ? open_in(process_folder, "mountinfo") : NULL;
    char *line = NULL;
    size_t capacity = 0;
    while (mounts && getline(&line, &capacity, mounts) > 0) {
        Mount mount;
        if (parse_cgroup_mount(line, &mount)) {
            apply_mount(&limits, &mount, groups);
        }
    }
    free(line);
    if (mounts) {
        fclose(mounts);
    }
    if (groups) {
        fclose(groups);
    }
    return limits;
}
