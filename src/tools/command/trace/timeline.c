// Each process has a track for its builds, and one for each of its queues.
#include "tools/command/trace/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "emulator/device/journal.h"
#include "runtime/trace.h"
#include "tools/command/child.h"
#include "tools/command/trace/totals.h"

typedef struct Writer {
    FILE *stream;
    bool has_events;
    json_t *tracks; // each one's number, by process and queue
    unsigned queue_count;
    uint64_t origin; // the time that becomes 0
} Writer;

// False for half a line, which a program that was killed may leave.
static bool split_record(char *line, char *fields[TRACE_FIELD_COUNT])
{
    char *end = strchr(line, '\n');
    if (!end) {
        return false;
    }
    *end = '\0';
    for (int i = 0; i < TRACE_FIELD_COUNT; i++) {
        fields[i] = strsep(&line, "\t");
    }
    return fields[TRACE_FIELD_COUNT - 1] != NULL;
}

static uint64_t number_in(const char *field)
{
    return strtoull(field, NULL, 10);
}

static json_t *text_in(const char *field)
{
    return json_from_text(field, strlen(field));
}

static void write_event(Writer *writer, json_t *event)
{
    if (event) {
        fputs(writer->has_events ? ",\n" : "\n", writer->stream);
        json_dumpf(event, writer->stream, JSON_COMPACT | JSON_REAL_PRECISION(15));
        writer->has_events = true;
    }
    json_decref(event);
}

// A track is named when it is first met.
static json_int_t track_of(Writer *writer, char *const *fields)
{
    char key[64];
    snprintf(key, sizeof key, "%s %s", fields[TRACE_PROCESS], fields[TRACE_QUEUE]);
    if (!json_object_get(writer->tracks, key)) {
        json_int_t track = (json_int_t)json_object_size(writer->tracks) + 1;
        json_object_set_new(writer->tracks, key, json_integer(track));
        json_t *name = number_in(fields[TRACE_QUEUE])
                           ? json_sprintf("Queue %u", ++writer->queue_count)
                           : json_string("Builds");
        write_event(writer, json_pack("{ss ss sI sI s{so}}", "ph", "M", "name", "thread_name",
                                      "pid", (json_int_t)number_in(fields[TRACE_PROCESS]), "tid",
                                      track, "args", "name", name));
    }
    return json_integer_value(json_object_get(writer->tracks, key));
}

static void write_record(Writer *writer, char *const *fields, json_t *totals)
{
    uint64_t start = number_in(fields[TRACE_START]);
    double duration = (double)(number_in(fields[TRACE_END]) - start);
    json_int_t bytes = (json_int_t)number_in(fields[TRACE_BYTES]);
    json_t *details = json_pack("{so}", "device", text_in(fields[TRACE_DEVICE]));
    if (bytes) {
        json_object_set_new(details, "bytes", json_integer(bytes));
    }
    if (*fields[TRACE_DETAIL]) {
        bool is_build = strcmp(fields[TRACE_CATEGORY], "build") == 0;
        json_object_set_new(details, is_build ? "kernels" : "range", text_in(fields[TRACE_DETAIL]));
    }
    json_t *event = json_pack(
        "{ss so so sI sI sf sf so}", "ph", "X", "cat", text_in(fields[TRACE_CATEGORY]), "name",
        text_in(fields[TRACE_NAME]), "pid", (json_int_t)number_in(fields[TRACE_PROCESS]), "tid",
        track_of(writer, fields), "ts", (double)(int64_t)(start - writer->origin) / 1e3, "dur",
        duration / 1e3, "args", details);
    if (event) {
        totals_add(totals, event);
    }
    write_event(writer, event);
}

bool timeline_begin(Timeline *timeline, const char *path)
{
    if (!output_open(&timeline->output, path)) {
        return false;
    }
    timeline->records = create_shared_file(TRACE_VARIABLE);
    timeline->start = monotonic_nanoseconds();
    if (!timeline->records) {
        output_discard(&timeline->output);
    }
    return timeline->records != NULL;
}

void timeline_discard(Timeline *timeline)
{
    if (timeline->records) {
        fclose(timeline->records);
    }
    output_discard(&timeline->output);
    *timeline = (Timeline){0};
}

bool timeline_finish(Timeline *timeline)
{
    Writer writer = {
        .stream = timeline->output.stream, .tracks = json_object(), .origin = timeline->start};
    json_t *totals = json_object();
    fputs("{\"traceEvents\":[", writer.stream);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, timeline->records) > 0) {
        char *fields[TRACE_FIELD_COUNT];
        if (split_record(line, fields)) {
            write_record(&writer, fields, totals);
        }
    }
    fputs("\n]}\n", writer.stream);
    totals_print(stderr, totals);
    free(line);
    json_decref(totals);
    json_decref(writer.tracks);
    return output_finish(&timeline->output);
}
