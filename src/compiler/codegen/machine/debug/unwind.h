// How to find the caller's frame, as DWARF's call frame instructions. Each function says what
// holds once the code so far has run. Registers have DWARF's numbers.
#pragma once

#include "compiler/codegen/machine/assembler.h"

// The frame's base is the caller's stack pointer, and lies at `offset` from this register.
void unwind_base(Assembler *assembler, unsigned number, uint32_t offset);
// Or from the address that is stored at `displacement` from it.
void unwind_stored_base(Assembler *assembler, unsigned number, uint32_t displacement,
                        uint32_t offset);
// The caller's value of the register is so many bytes below the base.
void unwind_saved(Assembler *assembler, unsigned number, uint32_t depth);

// Around the code that returns, since more may follow it.
void unwind_remember(Assembler *assembler);
void unwind_restore(Assembler *assembler);
