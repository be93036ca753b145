// Records builds and commands for `anycl run --trace`. Each is appended to a file as it ends, so
// that the records survive a crash and several processes can share the file. A record is a line of
// the fields below, with tabs between.
#pragma once

#include "runtime/build.h"
#include "runtime/event.h"

#define TRACE_VARIABLE "ANYCL_TRACE_RECORDS" // the path of that file, which must exist

typedef enum TraceField {
    TRACE_CATEGORY, // build, kernel or transfer
    TRACE_PROCESS,
    TRACE_QUEUE, // its address; 0 for a build
    TRACE_START, // in nanoseconds, as is the next
    TRACE_END,
    TRACE_BYTES, // of a transfer
    TRACE_DEVICE,
    TRACE_NAME,
    TRACE_DETAIL,
    TRACE_FIELD_COUNT,
} TraceField;

bool trace_is_on(void);

// The command has run, and has its times.
void trace_command(Event *command);
// The build has just ended.
void trace_build(const Build *build, uint64_t start);
