// What debuggers and profilers are told of a function's code. Addresses count from its entry.
#pragma once

#include "support/text.h"

typedef struct Assembler Assembler;

typedef struct CodeDescription {
    Text symbol_file; // ELF with DWARF, and without the code
    Text addresses;   // where in that file there is an address of 64 bits; each place has 32
    Text lines;       // for each: 64 bits of address, 32 of line, 32 of zeros and the file's path
} CodeDescription;

CodeDescription describe_code(const Assembler *assembler);
