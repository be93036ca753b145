// Keeps each text with its lines spliced, beside a table of where the original lines start, so
// that a Location is one number and still leads back to a line and a column.
#include "compiler/front/opencl_c/source.h"

#include <string.h>

#include "support/map.h"

enum {
    ERROR_LIMIT = 20,
    WARNING_LIMIT = 100,
    MESSAGE_LIMIT = 1000, // bytes
    EXCERPT_RADIUS = 100, // bytes shown on each side of the caret
};

// From #line: the line at `index` and those after it are numbered from `line`.
typedef struct Renumbering {
    uint32_t index;
    uint32_t line;
    const char *file;
} Renumbering;

typedef struct SourceFile {
    SourceSpan span;
    const char *name;
    bool is_library;
    ARRAY(uint32_t) line_starts;
    ARRAY(Renumbering) renumberings;
} SourceFile;

struct Sources {
    Arena *arena;
    const BuildOptions *options;
    Text *log;
    ARRAY(SourceFile *) files;
    ARRAY(Location) file_starts;
    Map file_names;
    Location end;
    unsigned error_count;
    unsigned warning_count;
    bool mutes_notes; // the message that they would explain was left out
};

Sources *sources_create(Arena *arena, const BuildOptions *options, Text *log)
{
    Sources *sources = ARENA_NEW(arena, Sources);
    *sources = (Sources){.arena = arena, .options = options, .log = log, .end = 1};
    return sources;
}

static const char *intern_file_name(Sources *sources, const char *name)
{
    char *known = map_get_string(&sources->file_names, name);
    if (!known) {
        known = arena_copy_string(sources->arena, name);
        map_put_string(sources->arena, &sources->file_names, name, known);
    }
    return known;
}

static const char *skip_line_end(const char *at, const char *end)
{
    return at + (at[0] == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1);
}

// The backslash that ends this line, or NULL. Like other compilers, we allow blanks after it.
static const char *find_splice(const char *line, const char *end)
{
    while (end > line && (end[-1] == ' ' || end[-1] == '\t')) {
        end--;
    }
    return end > line && end[-1] == '\\' ? end - 1 : NULL;
}

static void copy_lines(Arena *arena, SourceFile *file, const char *text, const char *end)
{
    char *copy = arena_alloc(arena, (size_t)(end - text) + 1);
    uint32_t length = 0;
    for (;;) {
        ARRAY_PUSH(arena, &file->line_starts, length);
        const char *stop = text;
        while (stop < end && *stop != '\n' && *stop != '\r') {
            stop++;
        }
        const char *splice = stop < end ? find_splice(text, stop) : NULL;
        size_t kept = (size_t)((splice ? splice : stop) - text);
        memcpy(copy + length, text, kept);
        length += kept;
        if (stop == end) {
            break;
        }
        if (!splice) {
            copy[length++] = '\n';
        }
        text = skip_line_end(stop, end);
    }
    file->span.text = copy;
    file->span.length = length;
}

SourceSpan sources_add(Sources *sources, const char *name, const char *text, size_t length,
                       bool is_library)
{
    if (length > SOURCE_SIZE_LIMIT || sources->end + length > SOURCE_SIZE_LIMIT) {
        report_fatal(sources, 0, "the source, with what it includes, is larger than %d MiB",
                     SOURCE_SIZE_LIMIT >> 20);
    }
    // Programs often count the NUL that ends a string in its length.
    while (length > 0 && text[length - 1] == '\0') {
        length--;
    }
    if (length == 0) {
        text = "";
    }
    size_t byte_order_mark = length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;

    SourceFile *file = ARENA_NEW(sources->arena, SourceFile);
    file->name = intern_file_name(sources, name);
    file->is_library = is_library;
    copy_lines(sources->arena, file, text + byte_order_mark, text + length);
    file->span.start = sources->end;
    sources->end += file->span.length + 1;
    ARRAY_PUSH(sources->arena, &sources->files, file);
    ARRAY_PUSH(sources->arena, &sources->file_starts, file->span.start);
    return file->span;
}

// The index of the last of the ascending `starts` that is at most `value`; the first always is.
static uint32_t find_interval(const uint32_t *starts, size_t count, uint32_t value)
{
    size_t low = 0;
    while (count > 1) {
        size_t half = count / 2;
        low += starts[low + half] <= value ? half : 0;
        count -= half;
    }
    return (uint32_t)low;
}

typedef struct Position {
    SourceFile *file;
    uint32_t line_index;
    uint32_t offset;
} Position;

static Position find_position(const Sources *sources, Location location)
{
    uint32_t index =
        find_interval(sources->file_starts.items, sources->file_starts.count, location);
    SourceFile *file = sources->files.items[index];
    uint32_t offset = MIN(location - file->span.start, file->span.length);
    return (Position){file, find_interval(file->line_starts.items, file->line_starts.count, offset),
                      offset};
}

static Renumbering numbering_at(const SourceFile *file, uint32_t line_index)
{
    size_t low = 0;
    size_t high = file->renumberings.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (file->renumberings.items[middle].index <= line_index) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low ? file->renumberings.items[low - 1] : (Renumbering){0, 1, file->name};
}

Place sources_place(Sources *sources, Location location)
{
    if (location == 0) {
        return (Place){.file = intern_file_name(sources, "<unknown>")};
    }
    Position position = find_position(sources, location);
    Renumbering numbering = numbering_at(position.file, position.line_index);
    return (Place){
        .file = numbering.file,
        .line = numbering.line + (position.line_index - numbering.index),
        .column = position.offset - position.file->line_starts.items[position.line_index] + 1,
        .is_library = position.file->is_library,
    };
}

void sources_renumber(Sources *sources, Location location, uint32_t line, const char *file)
{
    Position position = find_position(sources, location);
    Renumbering renumbering = {
        .index = position.line_index + 1,
        .line = line,
        .file = file ? intern_file_name(sources, file) : sources_place(sources, location).file,
    };
    ARRAY_PUSH(sources->arena, &position.file->renumberings, renumbering);
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

// The log is plain ASCII whatever the source holds, with one byte for each character.
static void append_printable(Text *log, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        bool is_plain = (text[i] >= ' ' && text[i] <= '~') || text[i] == '\t';
        if (!continues_character(text[i])) {
            text_append_bytes(log, is_plain ? &text[i] : "?", 1);
        }
    }
}

static void append_excerpt(Text *log, Position position)
{
    const SourceFile *file = position.file;
    const char *text = file->span.text;
    uint32_t next_line = position.line_index + 1;
    uint32_t start = file->line_starts.items[position.line_index];
    uint32_t end = next_line < file->line_starts.count ? file->line_starts.items[next_line]
                                                       : file->span.length;
    if (end > start && text[end - 1] == '\n') {
        end--;
    }
    start = position.offset - MIN(position.offset - start, EXCERPT_RADIUS);
    end = MIN(end, position.offset + EXCERPT_RADIUS);

    append_printable(log, text + start, end - start);
    text_append(log, "\n");
    for (uint32_t i = start; i < position.offset; i++) {
        if (!continues_character(text[i])) {
            text_append(log, text[i] == '\t' ? "\t" : " ");
        }
    }
    text_append(log, "^\n");
}

PRINTF_LIKE(4, 0)
static void write_message(Sources *sources, Location location, const char *severity,
                          const char *format, va_list arguments)
{
    Text *log = sources->log;
    if (location != 0) {
        Place place = sources_place(sources, location);
        append_printable(log, place.file, strnlen(place.file, MESSAGE_LIMIT));
        text_printf(log, ":%u:%u: ", place.line, place.column);
    }
    Text message = {.arena = sources->arena};
    text_vprintf(&message, format, arguments);
    text_printf(log, "%s: ", severity);
    append_printable(log, message.data, MIN(message.length, MESSAGE_LIMIT));
    text_append(log, "\n");
    if (location != 0) {
        append_excerpt(log, find_position(sources, location));
    }
    sources->mutes_notes = false;
}

static void count_error(Sources *sources)
{
    if (++sources->error_count >= ERROR_LIMIT) {
        arena_fail(sources->arena, "too many errors");
    }
}

void report_error(Sources *sources, Location location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_message(sources, location, "error", format, arguments);
    va_end(arguments);
    count_error(sources);
}

void report_fatal(Sources *sources, Location location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_message(sources, location, "error", format, arguments);
    va_end(arguments);
    sources->error_count++;
    arena_fail(sources->arena, "compilation stopped");
}

void report_warning(Sources *sources, Location location, const char *format, ...)
{
    if (sources->options->no_warnings || sources_place(sources, location).is_library ||
        sources->warning_count >= WARNING_LIMIT) {
        sources->mutes_notes = true;
        return;
    }
    bool is_error = sources->options->warnings_are_errors;
    va_list arguments;
    va_start(arguments, format);
    write_message(sources, location, is_error ? "error" : "warning", format, arguments);
    va_end(arguments);
    sources->warning_count++;
    if (is_error) {
        count_error(sources);
    }
}

void report_note(Sources *sources, Location location, const char *format, ...)
{
    if (sources->mutes_notes) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    write_message(sources, location, "note", format, arguments);
    va_end(arguments);
}

unsigned sources_error_count(const Sources *sources)
{
    return sources->error_count;
}
