// The rewrites that make a checked kernel. What they add has no source line, and so is not counted.
#pragma once

#include "compiler/ir/builder.h"
#include "emulator/device/checked_kernel.h"

typedef struct Instrumenter {
    CheckedKernel *checked;
    const IrKernel *kernel;
    IrFunction *function;
    bool is_in_copy; // the accesses at hand are those of an asynchronous copy
} Instrumenter;

uint32_t add_site(Instrumenter *instrumenter, Site site);
IrInstr *call_site(Instrumenter *instrumenter, IrBuilder *builder, Site site, IrType type,
                   size_t operand_count, IrInstr *const *operands);
// Calls only for the work-items in which `condition` holds. `operand` may be NULL.
void call_site_if(Instrumenter *instrumenter, IrBuilder *builder, IrInstr *condition, Site site,
                  IrInstr *operand);

static inline IrBuilder builder_before(const Instrumenter *instrumenter, IrInstr *instr)
{
    return (IrBuilder){instrumenter->function, instr->parent, instr, {0}};
}

static inline IrBuilder builder_after(const Instrumenter *instrumenter, IrInstr *instr)
{
    return (IrBuilder){instrumenter->function, instr->parent, instr->next, {0}};
}

// source_checks.c
void instrument_barrier(Instrumenter *instrumenter, IrInstr *barrier); // or a fence
void instrument_check(Instrumenter *instrumenter, IrInstr *check);

// denormals.c
void flush_denormals(Instrumenter *instrumenter);

// shadows.c. The first leaves a `parameter`, whose index is its site, for each unset value. The
// second removes those, and needs accesses to be calls already.
void promote_with_unset_values(Instrumenter *instrumenter);
void add_shadows(Instrumenter *instrumenter);

// count_work.c
void add_work_counts(Instrumenter *instrumenter);
