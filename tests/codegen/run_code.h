// Runs what the code generator made.
#pragma once

#include "compiler/codegen/machine/generate.h"
#include "devices/cpu/native/instruction_set.h"

bool host_can_run(const InstructionSet *set);

// Takes four parameters. Fails the arena if the object cannot be loaded.
void run_code(const MachineCode *code, const uint64_t *parameters);
