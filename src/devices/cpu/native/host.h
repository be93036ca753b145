// The processor that this process runs on, found without LLVM.
#pragma once

#include "compiler/emit/llvm/emit_llvm.h"
#include "support/hash.h"

LlvmTarget host_target(void);

// Extends a cache key with all that tells this processor from others.
Hash128 host_extend_key(Hash128 key);
