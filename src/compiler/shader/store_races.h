// Whether two work-items may store different values to one byte. A target without byte storage
// makes such a store in several steps, which must not mix with those of another item.
#pragma once

#include "compiler/shader/lowering.h"

// For a prepared kernel, before its ids are lowered.
StoreRaces find_store_races(const IrFunction *function, const LaunchFacts *launch,
                            const IrKernel *kernel, const ArgumentPlace *places);
