// What to change so that a program runs faster on the emulated device.
#pragma once

#include "tools/command/emulate/summary.h"

// A new array of {"kind", "kernel", "program", "line", "message", "seconds"}. The seconds are those
// of the kernel or the transfers that it is about, and the most come first. The line may be 0.
json_t *list_advice(const Summary *summary);
