// Where the library's records go. Under `anycl run --as` each is appended to a file at once, as a
// line of JSON, so that they survive a crash and several processes can share the file. Otherwise
// each site's first finding is printed. Any thread may call these.
//
//     {"load": {}}         a process has loaded the emulator
//     {"bypass": {}}       a process has AnyCL's own devices instead; see api/emulation.h
//     {"check": {}}        a kernel is about to be launched for the first time
//     {"finding": {...}}   a site's faults in one launch
//     {"source": {...}}    a kernel's program, before its first launch
//     {"launch": {...}}    a launch's work by line
//     {"transfer": {...}}  a transfer's size and time
#pragma once

#include "emulator/device/finding.h"
#include "runtime/device.h"

// Takes over the reference to `record`, which may be NULL.
void journal_write(const char *type, json_t *record);

// With the kind, kernel and message, and a count of 1.
json_t *finding_create(FindingKind kind, const char *kernel, const char *message);
void finding_set_location(json_t *finding, const DeviceKernel *kernel, IrLocation location);

// Bytes that are not UTF-8 become question marks.
json_t *json_from_text(const char *text, size_t length);

// Whether the location is in the program's own source rather than a header.
bool is_in_source(const DeviceKernel *kernel, IrLocation location);
