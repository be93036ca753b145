// AMD's drivers come with another program called clinfo, which has its own labels and order.
#pragma once

#include "emulator/profile/clinfo_lines.h"

bool is_amd_clinfo(const char *text);

// The lines that `clinfo --raw` would have printed. They point into `text`, which is changed.
Lines amd_clinfo_lines(Arena *arena, char *text);
