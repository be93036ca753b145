// A kernel's own lines of source, each with its figures, findings and advice.
#pragma once

#include "emulator/device/finding.h"

// A line's anchor is "k", the kernel's number, "-" and the line's.
void write_listing(FILE *page, size_t number, const json_t *kernel, const json_t *findings,
                   const json_t *advice);

// Whether a finding or a piece of advice is about the kernel.
bool is_about(const json_t *remark, const json_t *kernel);
