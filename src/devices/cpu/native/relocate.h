// The part of the loader that knows an instruction set.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The objects follow Linux's calling conventions. Elsewhere, none of the functions below exists.
#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__) || defined(__arm__))
#define CAN_RELOCATE 1
#else
#define CAN_RELOCATE 0
#endif

enum {
    STUB_SIZE = 16,
};

unsigned relocate_machine(void); // an ELF e_machine

// Writes code that jumps to `target`, however far that is.
void relocate_write_stub(uint8_t *stub, uintptr_t target);

// Patches `place`, which has `room` bytes left in its section. `value` includes the addend, unless
// the place holds that. False for an unknown type, and for a value that does not fit.
bool relocate(uint32_t type, uint8_t *place, size_t room, uintptr_t value);
