// The processor that this process runs on, found without LLVM.
#pragma once

#include "devices/cpu/native/instruction_set.h"
#include "support/hash.h"

// The best one that this process can run. NULL where there is only the interpreter.
const InstructionSet *host_instruction_set(void);

// The one whose code it takes from a program binary.
const InstructionSet *host_precompiled_set(void);

// All zero on other processors.
ArmCapabilities host_arm_capabilities(void);

// Extends a cache key with all that tells this processor from others.
Hash128 host_extend_key(Hash128 key);
