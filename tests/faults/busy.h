// Keeps the first device busy.
#pragma once

#include "../api/fixture.h"

typedef struct Busy {
    Fixture *fixture;
    cl_mem buffer;
    cl_event event;
    int rounds;
} Busy;

// Returns once the launch has begun, in a context of its own. Each of 2^16 items does so many
// rounds.
Busy start_long_launch(int rounds);
// Waits, checks the result, and releases all.
cl_int finish_long_launch(Busy *busy);
