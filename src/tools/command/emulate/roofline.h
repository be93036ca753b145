// Plots a kernel under its device's peak rates.
#pragma once

#include "emulator/device/finding.h"

// Writes nothing for a kernel without floating-point work.
void write_roofline(FILE *page, const json_t *kernel, const json_t *total);
