// What an experiment works with. It has a process to itself, so it releases only what is large,
// and each finding goes to the supervisor at once, so a crash loses nothing that was found.
#pragma once

#include "support/util.h"
#include "tools/probe/probe.h"

typedef struct Lab {
    const ProbeOptions *options;
    json_t *report;  // with what earlier experiments found
    FILE *channel;   // to the supervisor: a JSON object a line, to be merged into its report
    double deadline; // for the experiment to stop by itself
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} Lab;

typedef enum Confidence {
    OBSERVED, // read off a result or a clock
    AT_LEAST, // likewise, but the search for a limit did not end
    HIGH,     // these three are inferred
    MEDIUM,
    LOW,
} Confidence;

extern const char *const confidence_names[];

double seconds_now(void);
bool lab_has_time(const Lab *lab, double seconds);

// Announces what is tried next. False if that has crashed an earlier worker, or time is up.
bool lab_step(Lab *lab, const char *format, ...) PRINTF_LIKE(2, 3);

// These take over the value.
void lab_record(Lab *lab, const char *section, const char *key, json_t *value);
void lab_measure(Lab *lab, const char *key, json_t *value, Confidence confidence, const char *how,
                 ...) PRINTF_LIKE(5, 6);
void lab_unknown(Lab *lab, const char *key, const char *why, ...) PRINTF_LIKE(3, 4);

// NULL, or 0, if the report lacks it.
json_t *report_get(const json_t *report, const char *section, const char *key);
double lab_claimed(const Lab *lab, const char *key);
double lab_measured(const Lab *lab, const char *key);
double lab_query(const Lab *lab, const char *name);
bool lab_has_extension(const Lab *lab, const char *name);

json_t *json_rounded(double value);         // to four digits
json_t *json_from_driver(const char *text); // bytes outside ASCII become '?' unless it is UTF-8

// Each gives NULL or false if the driver refuses, or if it is handed a NULL that way.
bool lab_open(Lab *lab);
cl_program lab_build(Lab *lab, const char *source, const char *options, ...) PRINTF_LIKE(3, 4);
cl_kernel lab_kernel(cl_program program, const char *name);
cl_mem lab_buffer(Lab *lab, size_t size, const void *contents); // contents may be NULL
bool lab_read(Lab *lab, cl_mem buffer, size_t size, void *to);
bool set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer);
bool set_uint(cl_kernel kernel, cl_uint index, cl_uint value);

typedef struct Range {
    size_t items;
    size_t group_size; // 0 leaves it to the driver
} Range;

bool lab_run(Lab *lab, cl_kernel kernel, Range range);
bool lab_run_2d(Lab *lab, cl_kernel kernel, const size_t global[2], const size_t local[2]);

// The shortest of several runs in seconds, less the cost of an empty launch; 0 on failure.
double lab_time(Lab *lab, cl_kernel kernel, Range range);

// How long a timed launch should be, so that the cost of launching hardly counts.
double lab_launch_length(const Lab *lab);

// The largest power of two, up to `limit`, that is known to work as a group size.
size_t lab_group_size(const Lab *lab, size_t limit);
