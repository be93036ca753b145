// The native code of a program binary, for the machines that `anycl build --target` names.
#pragma once

#include "devices/cpu/native/instruction_set.h"
#include "runtime/device.h"

// A bit for each InstructionSetId.
typedef unsigned InstructionSets;

// Adds a target's instruction sets. Returns NULL, or a sentence on why it cannot.
const char *add_target(Arena *arena, InstructionSets *sets, const char *triple);

// The most capable one. There must be some.
const InstructionSet *first_instruction_set(InstructionSets sets);

// Appends the records of devices/cpu/native/precompiled.h for a finished module. Call it under the
// section's arena_guard. A kernel that cannot be compiled gets a warning in the log.
void precompile_module(const IrModule *module, const BuildOptions *options, InstructionSets sets,
                       Text *section, Text *log);
