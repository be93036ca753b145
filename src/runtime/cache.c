// An entry is one file, named after its key: a checksum, then the blob. It appears by rename, so a
// reader sees all of it or none. Entries hold machine code, so only the user's own are read.
// Reading an entry renews its time stamp, and the oldest go when the folder grows too large.
#include "runtime/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/monitor.h"
#include "runtime/settings.h"
#include "support/array.h"
#include "support/build_id.h"
#include "support/heap.h"
#include "support/log.h"

enum {
    FOLDER_SIZE_LIMIT = 256 << 20,
    SIZE_AFTER_TRIM = 192 << 20,
    ENTRY_SIZE_LIMIT = 32 << 20,
    BYTES_BETWEEN_TRIMS = 4 << 20, // on average
    FILE_BLOCK_SIZE = 4096,
    KEY_DIGITS = 32,
    NAME_SIZE = 80,
};

#define ENTRY_SUFFIX ".anycl"

static pthread_once_t build_once = PTHREAD_ONCE_INIT;
static Hash128 build_hash;
static bool build_is_known;

static void identify_build(void)
{
    size_t size = 0;
    const void *id = find_build_id(&size);
    if (id) {
        build_hash = hash_bytes_128(id, size);
        build_is_known = true;
    } else {
        log_message(LOG_INFO, "the cache is off, because the driver has no build id");
    }
}

static bool cache_is_on(void)
{
    pthread_once(&build_once, identify_build);
    return build_is_known && settings()->cache_folder;
}

static Hash128 key_for_this_build(Hash128 key)
{
    return hash_extend(build_hash, &key, sizeof key);
}

static void name_entry(char name[NAME_SIZE], Hash128 key)
{
    snprintf(name, NAME_SIZE, "%016" PRIx64 "%016" PRIx64 ENTRY_SUFFIX, key.high, key.low);
}

static bool is_private_file(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == geteuid() &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static int open_folder(void)
{
    return open(settings()->cache_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void cache_make_parent_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

static int create_folder(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", settings()->cache_folder);
    cache_make_parent_folders(path);
    mkdir(path, S_IRWXU);
    return open_folder();
}

static bool read_all(int file, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = read(file, (char *)bytes + done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        done += (size_t)MAX(count, 0);
    }
    return true;
}

static bool write_all(int file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file, (const char *)bytes + done, size - done);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        done += (size_t)MAX(count, 0);
    }
    return true;
}

static void *read_entry(int file, Hash128 key, size_t *size)
{
    struct stat status;
    Hash128 stored;
    if (fstat(file, &status) != 0 || !is_private_file(&status) ||
        status.st_size < (off_t)sizeof stored ||
        status.st_size > (off_t)sizeof stored + ENTRY_SIZE_LIMIT) {
        return NULL;
    }
    size_t blob_size = (size_t)status.st_size - sizeof stored;
    void *blob = heap_resize(NULL, blob_size);
    if (blob && read_all(file, &stored, sizeof stored) && read_all(file, blob, blob_size)) {
        Hash128 checksum = hash_extend(key, blob, blob_size);
        if (memcmp(&checksum, &stored, sizeof stored) == 0) {
            futimens(file, NULL);
            *size = blob_size;
            return blob;
        }
    }
    heap_free(blob);
    return NULL;
}

void *cache_load(Hash128 key, size_t *size)
{
    int folder = cache_is_on() ? open_folder() : -1;
    if (folder < 0) {
        return NULL;
    }
    key = key_for_this_build(key);
    char name[NAME_SIZE];
    name_entry(name, key);
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (file < 0) {
        return NULL;
    }
    void *blob = read_entry(file, key, size);
    close(file);
    return blob;
}

typedef struct ListedEntry {
    const char *name;
    time_t last_use;
    uint64_t size;
} ListedEntry;

static int compare_last_use(const void *left, const void *right)
{
    const ListedEntry *a = left;
    const ListedEntry *b = right;
    return (a->last_use > b->last_use) - (a->last_use < b->last_use);
}

// The folder may hold the user's other files, too. Half-written entries count as entries.
static bool is_entry_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           strncmp(name + KEY_DIGITS, ENTRY_SUFFIX, strlen(ENTRY_SUFFIX)) == 0;
}

static void remove_oldest_entries(Arena *arena, void *context)
{
    DIR *folder = context;
    ARRAY(ListedEntry) entries = {0};
    uint64_t total = 0;
    for (struct dirent *file = readdir(folder); file; file = readdir(folder)) {
        struct stat status;
        if (is_entry_name(file->d_name) &&
            fstatat(dirfd(folder), file->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            is_private_file(&status)) {
            ListedEntry entry = {arena_copy_string(arena, file->d_name), status.st_mtime,
                                 align_up((uint64_t)status.st_size, FILE_BLOCK_SIZE)};
            ARRAY_PUSH(arena, &entries, entry);
            total += entry.size;
        }
    }
    if (entries.count == 0 || total <= FOLDER_SIZE_LIMIT) {
        return;
    }
    qsort(entries.items, entries.count, sizeof *entries.items, compare_last_use);
    for (size_t i = 0; i < entries.count && total > SIZE_AFTER_TRIM; i++) {
        unlinkat(dirfd(folder), entries.items[i].name, 0);
        total -= entries.items[i].size;
    }
}

static void trim_folder(void)
{
    DIR *folder = opendir(settings()->cache_folder);
    Arena *arena = arena_create();
    if (folder && arena) {
        arena_guard(arena, remove_oldest_entries, folder);
    }
    arena_destroy(arena);
    if (folder) {
        closedir(folder);
    }
}

static bool write_entry(int folder, Hash128 key, const void *blob, size_t size)
{
    char name[NAME_SIZE];
    char draft[2 * NAME_SIZE];
    name_entry(name, key);
    // Containers repeat process ids, and a killed writer's draft must not be in the way.
    snprintf(draft, sizeof draft, "%s.%ld.%" PRIx64, name, (long)getpid(), monotonic_nanoseconds());
    int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) {
        return false;
    }
    Hash128 checksum = hash_extend(key, blob, size);
    bool written = write_all(file, &checksum, sizeof checksum) && write_all(file, blob, size);
    if (close(file) != 0 || !written || renameat(folder, draft, folder, name) != 0) {
        unlinkat(folder, draft, 0);
        return false;
    }
    return true;
}

// Writing past the process's limit on a file's size would end it with a signal.
static bool may_write(size_t size)
{
    struct rlimit limit;
    return size <= ENTRY_SIZE_LIMIT && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
           sizeof(Hash128) + size <= limit.rlim_cur;
}

void cache_store(Hash128 key, const void *blob, size_t size)
{
    if (!cache_is_on() || !may_write(size)) {
        return;
    }
    key = key_for_this_build(key);
    int folder = open_folder();
    if (folder < 0) {
        folder = create_folder();
    }
    if (folder < 0 || !write_entry(folder, key, blob, size)) {
        log_message(LOG_INFO, "cannot write to the cache in %s", settings()->cache_folder);
    } else if (key.low % BYTES_BETWEEN_TRIMS < size + FILE_BLOCK_SIZE) {
        // The key serves as a random number, so processes need share no counter.
        trim_folder();
    }
    if (folder >= 0) {
        close(folder);
    }
}
