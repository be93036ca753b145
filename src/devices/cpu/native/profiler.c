// perf reads a map of names by itself. A jitdump also has the code and its lines, and needs
// `perf inject`. No file is kept open, and each record is one appending write.
#include "devices/cpu/native/profiler.h"

#include "devices/cpu/native/relocate.h"

#if CAN_RELOCATE

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/codegen/machine/debug/bytes.h"
#include "runtime/monitor.h"
#include "runtime/settings.h"
#include "support/log.h"
#include "support/thread.h"

enum {
    DUMP_MAGIC = 0x4A695444,
    DUMP_HEADER_SIZE = 40,
    RECORD_HEADER_SIZE = 16,
    RECORD_CODE = 0,
    RECORD_LINES = 2,
    LINE_HEAD_SIZE = 16,
};

// The name is predictable and the folder is everyone's, so only our own plain file will do.
static int open_own_file(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
                    S_IRUSR | S_IWUSR);
    struct stat status;
    if (file >= 0 && (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
                      status.st_uid != geteuid() || status.st_nlink != 1)) {
        close(file);
        return -1;
    }
    return file;
}

static void put_record(Text *out, uint32_t kind, const Text *body)
{
    put_number(out, kind, 4);
    put_number(out, RECORD_HEADER_SIZE + body->length, 4);
    put_number(out, monotonic_nanoseconds(), 8);
    text_append_bytes(out, body->data, body->length);
}

static void put_dump_header(Text *out)
{
    put_number(out, DUMP_MAGIC, 4);
    put_number(out, 1, 4); // the version
    put_number(out, DUMP_HEADER_SIZE, 4);
    put_number(out, relocate_machine(), 8);
    put_number(out, (uint64_t)getpid(), 4);
    put_number(out, monotonic_nanoseconds(), 16); // and no flags
}

static void put_lines(Text *out, const ProfiledCode *code)
{
    Text body = {.arena = out->arena};
    put_number(&body, (uintptr_t)code->start, 16);
    uint64_t count = 0;
    const char *line = code->lines.data;
    for (size_t left = code->lines.length; left > LINE_HEAD_SIZE; count++) {
        size_t size =
            LINE_HEAD_SIZE + strnlen(line + LINE_HEAD_SIZE, left - LINE_HEAD_SIZE - 1) + 1;
        uint64_t offset = 0;
        memcpy(&offset, line, sizeof offset);
        put_number(&body, (uintptr_t)code->start + offset, 8);
        text_append_bytes(&body, line + sizeof offset, size - sizeof offset);
        line += size;
        left -= size;
    }
    set_number(&body, 8, count, 8);
    if (count > 0) {
        put_record(out, RECORD_LINES, &body);
    }
}

static void put_code(Text *out, const ProfiledCode *code)
{
    static _Atomic uint32_t count;
    Text body = {.arena = out->arena};
    put_number(&body, (uint64_t)getpid(), 4);
    put_number(&body, (uint64_t)getpid(), 4); // as the thread
    put_number(&body, (uintptr_t)code->start, 8);
    put_number(&body, (uintptr_t)code->start, 8);
    put_number(&body, code->size, 8);
    put_number(&body, count++, 8);
    put_string(&body, code->name);
    text_append_bytes(&body, code->start, code->size);
    put_record(out, RECORD_CODE, &body);
}

// The first to come writes the header, and the others wait for the file's lock.
static bool begin_dump(int file, const Text *header)
{
    static _Atomic pid_t begun_by;
    if (flock(file, LOCK_EX) != 0) {
        return false;
    }
    if (atomic_exchange(&begun_by, getpid()) == getpid()) {
        return true;
    }
    // perf finds the file by this mapping, which stays.
    return ftruncate(file, 0) == 0 && write(file, header->data, header->length) > 0 &&
           mmap(NULL, header->length, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0) != MAP_FAILED;
}

static void write_entry(Arena *arena, void *context)
{
    const ProfiledCode *code = context;
    bool is_dump = settings()->perf == PERF_JITDUMP;
    Text header = {.arena = arena};
    Text entry = {.arena = arena};
    if (is_dump) {
        put_dump_header(&header);
        put_lines(&entry, code);
        put_code(&entry, code);
    } else {
        text_printf(&entry, "%zx %zx %.*s\n", (size_t)code->start, code->size,
                    (int)strcspn(code->name, "\n"), code->name);
    }
    const char *path = is_dump ? text_format(arena, "jit-%d.dump", (int)getpid())
                               : text_format(arena, "/tmp/perf-%d.map", (int)getpid());
    int file = open_own_file(path);
    if (file < 0 || (is_dump && !begin_dump(file, &header)) ||
        write(file, entry.data, entry.length) != (ssize_t)entry.length) {
        log_message(LOG_WARN, "perf will not know kernel '%s': cannot write %s", code->name, path);
    }
    if (file >= 0) {
        flock(file, LOCK_UN); // the mapping would keep it
        close(file);
    }
}

bool profiler_announce(const ProfiledCode *code)
{
    if (settings()->perf == PERF_OFF) {
        return false;
    }
    Arena *arena = arena_create();
    ProfiledCode copy = *code;
    if (arena) {
        arena_guard(arena, write_entry, &copy);
    }
    arena_destroy(arena);
    return settings()->perf == PERF_MAP;
}

#else

bool profiler_announce(const ProfiledCode *code)
{
    (void)code;
    return false;
}

#endif
