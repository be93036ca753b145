// Counts the driver's blocks of memory, mappings and threads, and refuses some of them. The C
// library's functions are wrapped at link time, so those of GL and LLVM are not seen.
#pragma once

#include <CL/cl.h>
#include <stdbool.h>

// Refuses the request that is so many from now, and perhaps all that follow.
void ledger_refuse(long ordinal, bool lasts);
void ledger_refuse_threads(void); // all of them, for good
// Ends the first, and returns whether a request was refused.
bool ledger_relent(void);

// What the driver holds, less the events that it keeps for reuse. `context` is any live one.
long ledger_balance(cl_context context);
// The same once it has come down to `wanted`, or after long enough for the driver's threads.
long ledger_await_balance(cl_context context, long wanted);
