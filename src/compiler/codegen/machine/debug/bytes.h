// The numbers of ELF and DWARF, all little-endian.
#pragma once

#include "support/text.h"

// Of DWARF's expressions.
enum {
    OP_DEREF = 0x06,
    OP_PLUS_UCONST = 0x23,
    OP_BREG0 = 0x70,
};

void put_number(Text *out, uint64_t value, unsigned size); // padded with zeros past 8 bytes
void set_number(Text *out, size_t offset, uint64_t value, unsigned size);
void put_uleb(Text *out, uint64_t value);
void put_sleb(Text *out, int64_t value);
uint32_t put_string(Text *out, const char *string); // returns where it begins
