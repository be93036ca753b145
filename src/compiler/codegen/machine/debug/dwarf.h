// The sections of DWARF 4 for one assembled function.
#pragma once

#include "compiler/codegen/machine/assembler.h"

typedef enum DwarfPart {
    DWARF_FRAME,
    DWARF_INFO,
    DWARF_ABBREVIATIONS,
    DWARF_LINES,
    DWARF_RANGES,
    DWARF_PART_COUNT,
} DwarfPart;

typedef struct DwarfSection {
    Text bytes;
    uint32_t addresses[2]; // where the function's address belongs, in 64 bits; 0 ends the list
} DwarfSection;

void write_dwarf_frame(const Assembler *assembler, DwarfSection *section);

// These need the function's DebugInfo.
void write_dwarf_lines(const Assembler *assembler, DwarfSection *section);
void write_dwarf_entries(const Assembler *assembler, DwarfSection sections[DWARF_PART_COUNT]);

void put_function_address(DwarfSection *section);
