// Runs what the code generator made.
#pragma once

#include "compiler/codegen/machine/generate.h"
#include "devices/cpu/native/instruction_set.h"

// The tests are linked so that every allocation is verified, in release builds too. If this is set,
// it is called first.
extern void (*before_verifying)(VirFunction *function);

bool host_can_run(const InstructionSet *set);

// Takes four parameters. Fails the arena if the object cannot be loaded.
void run_code(const MachineCode *code, const uint64_t *parameters);
