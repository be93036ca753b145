// Helpers for the accesses of a function whose pointers have been lowered.
#pragma once

#include "compiler/analysis/runs.h"
#include "compiler/ir/builder.h"

enum {
    // All memory that is reached by address counts as this binding, which such a launch leaves
    // free.
    ADDRESSED_ARRAY = 1,
};

// The `argument` or `address` that it is an offset from. Anything else is an address on the device.
const IrInstr *object_of_access(const IrInstr *access);
bool is_by_address(const IrInstr *access);

// Its binding, or SHADER_BINDING_LIMIT plus the id of its variable.
uint32_t array_of_access(const IrInstr *access);

// NULL unless the instruction is an access to a local variable.
const IrVariable *local_variable_of(const IrInstr *instr);

// In bytes. That of a vector access is the whole vector's.
unsigned element_size_of_access(const IrInstr *access);

// A mask of the bindings that have a compare-and-exchange.
uint32_t find_swapped_bindings(const IrFunction *function);

// Likewise of those that are read. The second tells a store to any other binding.
uint32_t find_loaded_bindings(const IrFunction *function);
bool is_final_store(const IrInstr *instr, uint32_t loaded_bindings);

IrInstr *address_of_place(IrBuilder *builder, const Place *place);

// Of the field of the ShaderStatus at this offset.
IrInstr *status_address(IrBuilder *builder, size_t field);

// `replacement` is given only for a compare-and-exchange, which expects `value`.
IrInstr *build_word_atomic(IrBuilder *builder, IrAtomic kind, IrSpace space, IrInstr *address,
                           IrInstr *value, IrInstr *replacement);
