// The part of the loader that knows an instruction set.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    STUB_SIZE = 16,
};

// An ELF e_machine, or EM_NONE where the loader has no support.
unsigned relocate_machine(void);

// Writes code that jumps to `target`, however far that is.
void relocate_write_stub(uint8_t *stub, uint64_t target);

// Patches `place`, which has `room` bytes left in its section. `value` includes the addend. False
// for an unknown type, and for a value that does not fit.
bool relocate(uint32_t type, uint8_t *place, uint64_t room, uint64_t value);
