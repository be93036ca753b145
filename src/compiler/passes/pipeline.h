// From a kernel of a module to one optimised function that a device can translate.
#pragma once

#include "compiler/passes/variant.h"

// The result shares nothing with the module. It has no call, parameter, trait, range_rest or
// printf_buffer, and `fmad` only under IR_TRAIT_GPU_MATH. Its variable list has all that it uses,
// constants too. With `narrow_offsets`, an address has the form offset(offset(base, variable part),
// constant).
// Only under IR_TRAIT_CHECKED has it a generic access, a `space_of` or a global variable.
IrFunction *prepare_kernel(Arena *arena, const IrKernel *kernel, const Variant *variant);

// Runs the general passes until they settle. Devices call it again after their own lowering.
void optimize_function(IrFunction *function, const Variant *variant);

// The cheap part of that, for a function about to be inlined.
void optimize_callee(IrFunction *function, const Variant *variant);

// Fails the arena if LLVM or a shader compiler would take too long over the function's nesting.
void refuse_deep_nesting(const IrFunction *function);

// In debug builds, fails the arena if the pass of this name left the function unsound.
void check_after_pass(const IrFunction *function, const char *pass_name);
