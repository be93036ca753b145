// Writes an ELF64 file of sections. The numbers are the ELF specification's; not every system that
// builds this has <elf.h>.
#pragma once

#include "support/text.h"

enum {
    ELF_HEADER_SIZE = 64, // of the file, and of each section; theirs follow the file's
    ELF_ENTRY_SIZE = 24,  // of a symbol, and of a relocation
    ELF_SECTION_ADDRESS = 16,
    ELF_SYMBOL_VALUE = 8,

    ELF_RELOCATABLE = 1,
    ELF_EXECUTABLE = 2,

    ELF_BITS = 1,
    ELF_SYMBOLS = 2,
    ELF_STRINGS = 3,
    ELF_RELOCATIONS = 4,
    ELF_NO_BITS = 8,

    ELF_CODE = 2 | 4, // allocated and executable
};

typedef struct ElfSection {
    const char *name;
    uint32_t type;
    uint64_t flags;
    uint32_t link;
    uint32_t info;
    uint64_t alignment;
    uint64_t entry_size;
    Text contents;
    uint64_t absent_size; // if it has no bits
    uint32_t name_offset;
    uint64_t offset; // in the file, once that is written
} ElfSection;

typedef struct ElfFile {
    uint16_t type;
    uint16_t machine;
    ElfSection *sections; // the first is empty
    unsigned section_count;
    unsigned symbol_section;
    unsigned name_section;
} ElfFile;

void elf_begin(const ElfFile *file);
// It lies at the section's start. Section 0 leaves it undefined.
void elf_add_function(const ElfFile *file, const char *name, unsigned section, uint64_t size);
void elf_write(const ElfFile *file, Text *out);
