#include "devices/cpu/native/source_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/cache.h"
#include "runtime/settings.h"
#include "support/hash.h"

static bool write_text(int file, const char *text)
{
    return file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text);
}

// It outlives the process, for a core file or a profile.
static const char *write_in_cache(Arena *arena, const char *text)
{
    const char *cache = settings()->cache_folder;
    if (!cache) {
        return NULL;
    }
    char *path = text_format(arena, "%s/sources/%016llx/program.cl", cache,
                             (unsigned long long)hash_bytes_128(text, strlen(text)).low);
    cache_make_parent_folders(path);
    char *draft = text_format(arena, "%s.XXXXXX", path);
    int file = mkstemp(draft);
    bool is_written = write_text(file, text) && rename(draft, path) == 0;
    if (file >= 0) {
        close(file);
        unlink(draft);
    }
    return is_written ? path : NULL;
}

static const char *write_in_memory(Arena *arena, const char *text, SourceFiles *files)
{
    int file = -1;
#ifdef SYS_memfd_create
    static const unsigned close_on_exec = 1;
    if (files->count < COUNT_OF(files->descriptors)) {
        file = (int)syscall(SYS_memfd_create, "program.cl", close_on_exec);
    }
#endif
    if (file >= 0) {
        files->descriptors[files->count++] = file;
    }
    return write_text(file, text) ? text_format(arena, "/proc/%d/fd/%d", (int)getpid(), file)
                                  : NULL;
}

void source_files_write(Arena *arena, DebugInfo *info, SourceFiles *files)
{
    for (size_t i = 0; i < info->files.count; i++) {
        DebugFile *file = &info->files.items[i];
        if (file->text) {
            const char *path = write_in_cache(arena, file->text);
            path = path ? path : write_in_memory(arena, file->text, files);
            file->path = path ? path : file->path;
        }
    }
}

void source_files_close(SourceFiles *files)
{
    while (files->count > 0) {
        close(files->descriptors[--files->count]);
    }
}
