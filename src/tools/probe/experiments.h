// The experiments, in the order that they run. Later ones use what earlier ones found.
#pragma once

#include "tools/probe/lab.h"

void ask_claims(Lab *lab);
void try_groups(Lab *lab);
void time_launches(Lab *lab);
void time_arithmetic(Lab *lab);
void find_shape(Lab *lab);
void time_bandwidth(Lab *lab);
void try_floats(Lab *lab);
void try_local_memory(Lab *lab);
void try_extensions(Lab *lab);
void try_images(Lab *lab);
void find_caches(Lab *lab);
void try_gl(Lab *lab);
void try_allocations(Lab *lab);
