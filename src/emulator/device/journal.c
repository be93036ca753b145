#include "emulator/device/journal.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "api/emulation.h"
#include "support/heap.h"
#include "support/log.h"

enum {
    LONGEST_QUOTED_LINE = 400,
};

static void append(const char *path, const char *type, json_t *record)
{
    json_t *entry = json_pack("{sO}", type, record);
    char *text = json_dumps(entry, JSON_COMPACT);
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    char newline = '\n';
    struct iovec parts[] = {{text, text ? strlen(text) : 0}, {&newline, 1}};
    if (!text || file < 0 || writev(file, parts, COUNT_OF(parts)) < 0) {
        log_message(LOG_ERROR, "cannot write a %s to %s", type, path);
    }
    if (file >= 0) {
        close(file);
    }
    free(text);
    json_decref(entry);
}

static void print_once(const json_t *finding)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static json_t *printed;
    char *key = finding_key(finding);
    pthread_mutex_lock(&lock);
    printed = printed ? printed : json_object();
    if (!json_object_get(printed, key)) {
        json_object_set_new(printed, key, json_true());
        finding_print(stderr, finding);
    }
    pthread_mutex_unlock(&lock);
    free(key);
}

void journal_write(const char *type, json_t *record)
{
    const char *path = getenv(JOURNAL_VARIABLE);
    if (record && path) {
        append(path, type, record);
    } else if (record && strcmp(type, "finding") == 0) {
        print_once(record);
    }
    json_decref(record);
}

json_t *json_from_text(const char *text, size_t length)
{
    json_t *string = memchr(text, 0, length) ? NULL : json_stringn(text, length);
    char *copy = string ? NULL : heap_copy(text, length);
    if (copy) {
        for (size_t i = 0; i < length; i++) {
            copy[i] = (char)((signed char)copy[i] > 0 ? copy[i] : '?');
        }
        string = json_stringn(copy, length);
        heap_free(copy);
    }
    return string;
}

json_t *finding_create(FindingKind kind, const char *kernel, const char *message)
{
    return json_pack("{ss so si so si}", "kind", finding_kind_names[kind], "kernel",
                     json_from_text(kernel, strlen(kernel)), "line", 0, "message",
                     json_from_text(message, strlen(message)), "count", 1);
}

static const char *file_of(const DeviceKernel *kernel, IrLocation location)
{
    const IrModule *module = kernel->module;
    return location.file < module->files.count ? module->files.items[location.file] : "";
}

bool is_in_source(const DeviceKernel *kernel, IrLocation location)
{
    return kernel->source && strcmp(file_of(kernel, location), kernel->source->name) == 0;
}

static FILE *open_source(const DeviceKernel *kernel, IrLocation location)
{
    if (is_in_source(kernel, location)) {
        return fmemopen((void *)kernel->source->text, kernel->source->length, "r");
    }
    return fopen(file_of(kernel, location), "re");
}

// Without the space around it, or empty if the text is not to be had.
static json_t *quote_line(const DeviceKernel *kernel, IrLocation location)
{
    FILE *stream = open_source(kernel, location);
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = stream ? 0 : -1;
    for (uint32_t number = 0; number < location.line && length >= 0; number++) {
        length = getline(&line, &capacity, stream);
    }
    const char *start = length > 0 ? line + strspn(line, " \t") : "";
    size_t size = strcspn(start, "\r\n");
    json_t *text = json_from_text(start, MIN(size, LONGEST_QUOTED_LINE));
    free(line);
    if (stream) {
        fclose(stream);
    }
    return text;
}

void finding_set_location(json_t *finding, const DeviceKernel *kernel, IrLocation location)
{
    const char *file = file_of(kernel, location);
    json_object_set_new(finding, "line", json_integer(location.line));
    json_object_set_new(finding, "file", json_from_text(file, strlen(file)));
    json_object_set_new(finding, "text", quote_line(kernel, location));
    if (kernel->source && !is_in_source(kernel, location)) {
        json_object_set_new(finding, "in_header", json_true());
    }
}
