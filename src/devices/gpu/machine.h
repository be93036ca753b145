// What can be learnt of this process's GPUs and drivers without starting a driver.
#pragma once

#include <stdbool.h>

#include "support/hash.h"

typedef struct MachineView {
    Hash128 fingerprint; // of all that chooses a driver: devices, rights, libraries and variables
    bool can_open_a_gpu;
} MachineView;

// `root` goes before the paths of the system's files. It is "" except in tests.
MachineView view_machine(const char *root);
