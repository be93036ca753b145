// The workarounds that a vendor's shader compiler needs, through whichever API it is reached.
#pragma once

#include "compiler/shader/target.h"

enum {
    NVIDIA_WORKAROUNDS = SHADER_PIN_SHARED_LOADS | SHADER_ATOMIC_VOLATILE_LOADS |
                         SHADER_HIDE_NEGATIONS | SHADER_HIDE_UNSIGNED_CONVERSIONS |
                         SHADER_FOLD_CROSSING_BOUNDS,
    MESA_WORKAROUNDS = SHADER_HIDE_FACTORS | SHADER_FENCE_BEFORE_ATOMICS,
    LLVMPIPE_WORKAROUNDS = SHADER_HIDE_ATOMIC_OPERANDS, // besides Mesa's
    SWIFTSHADER_WORKAROUNDS = SHADER_SPLIT_ARMS,
};
