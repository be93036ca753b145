// The passes on the vector IR. Each is one file. In debug builds each validates what it leaves.
#pragma once

#include "compiler/codegen/ir/builder.h"

// Folds values and branches, reuses equal values, and removes what nothing uses or reaches.
void vir_tidy(VirFunction *function);

// Moves what does not change in a loop out of it, where it then runs less often.
void vir_hoist(VirFunction *function);
void vir_hoist_instr(const VirFunction *function, VirInstr *instr); // after vir_analyze_flow

// After hoisting: regroups sums and products so that more of them does not change in their loop.
void vir_reassociate(VirFunction *function);

// Gives an address that moves evenly through a loop an induction variable of its own, and leaves
// the scaling of a small index to its access.
void vir_reduce_strength(VirFunction *function);

// Moves a value down to where it is needed, if that runs less often, or if it is a load of input.
void vir_sink(VirFunction *function);

// Regroups sums of vectors so that the term which is ready last is added last.
void vir_shorten_chains(VirFunction *function);

// Rewrites each instruction that a processor lacks in terms of simpler ones, until it has them all.
typedef bool VirHasInstr(const VirInstr *instr, const void *processor);
void vir_expand(VirFunction *function, VirHasInstr *has, const void *processor);

// Before promotion: turns sums of four products of bytes into `dot`.
void vir_find_dot_products(VirFunction *function);

// After splitting: loads neighbouring floats that are only splat as one vector.
void vir_merge_loads(VirFunction *function);

// Leaves no i8, i16 or pointer but in memory: they become i32s and pointer-wide integers.
void vir_promote(VirFunction *function);

// Gives each `select` of vectors a condition with as many lanes. Unless the processor has registers
// for masks, each mask then becomes a vector of integers that are 0 or -1, as wide as its user's.
void vir_lower_masks(VirFunction *function, bool has_mask_registers);

// Leaves only vectors that fit one register, with a power of two of lanes. A shuffle then has
// operands as wide as its result, a slice is aligned to its size, and a join has either scalars or
// two halves.
void vir_split(VirFunction *function, unsigned register_bytes);
