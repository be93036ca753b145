#include "compiler/codegen/machine/debug/description.h"

#include "compiler/codegen/ir/debug_info.h"
#include "compiler/codegen/machine/debug/bytes.h"
#include "compiler/codegen/machine/debug/dwarf.h"
#include "compiler/codegen/machine/elf_file.h"
#include "compiler/codegen/symbols.h"

enum {
    TEXT_SECTION = 1,
    SYMBOL_SECTION,
    NAME_SECTION,
    FIRST_DWARF_SECTION,
};

static const char *const dwarf_names[DWARF_PART_COUNT] = {
    ".debug_frame", ".debug_info", ".debug_abbrev", ".debug_line", ".debug_ranges"};

static void list_lines(const Assembler *assembler, Text *out)
{
    const DebugInfo *info = assembler->function->debug;
    for (size_t i = 0; i < assembler->rows.count; i++) {
        DebugPlace place = info->places.items[assembler->rows.items[i].place];
        put_number(out, assembler->rows.items[i].offset, 8);
        put_number(out, place.line, 8);
        put_string(out, info->files.items[place.file].path);
    }
}

CodeDescription describe_code(const Assembler *assembler)
{
    const VirFunction *function = assembler->function;
    Text empty = {.arena = function->arena};
    CodeDescription description = {empty, empty, empty};
    DwarfSection dwarf[DWARF_PART_COUNT] = {
        {.bytes = empty}, {.bytes = empty}, {.bytes = empty}, {.bytes = empty}, {.bytes = empty}};
    write_dwarf_frame(assembler, &dwarf[DWARF_FRAME]);
    if (function->debug) {
        write_dwarf_lines(assembler, &dwarf[DWARF_LINES]);
        write_dwarf_entries(assembler, dwarf);
        list_lines(assembler, &description.lines);
    }

    ElfSection sections[FIRST_DWARF_SECTION + DWARF_PART_COUNT] = {
        [TEXT_SECTION] = {".text", ELF_NO_BITS, ELF_CODE, .alignment = 1,
                          .absent_size = assembler->code_size},
        [SYMBOL_SECTION] = {".symtab", ELF_SYMBOLS, 0, NAME_SECTION, 1, 8,
                            .entry_size = ELF_ENTRY_SIZE, .contents = empty},
        [NAME_SECTION] = {".strtab", ELF_STRINGS, .alignment = 1, .contents = empty},
    };
    unsigned part_count = function->debug ? DWARF_PART_COUNT : 1;
    for (unsigned i = 0; i < part_count; i++) {
        sections[FIRST_DWARF_SECTION + i] =
            (ElfSection){dwarf_names[i], ELF_BITS, .alignment = 1, .contents = dwarf[i].bytes};
    }
    ElfFile file = {ELF_EXECUTABLE, assembler->machine->elf_machine,
                    sections,       FIRST_DWARF_SECTION + part_count,
                    SYMBOL_SECTION, NAME_SECTION};
    elf_begin(&file);
    elf_add_function(&file, function->name ? function->name : ENTRY_SYMBOL, TEXT_SECTION,
                     assembler->code_size);
    elf_write(&file, &description.symbol_file);

    Text *addresses = &description.addresses;
    put_number(addresses, ELF_HEADER_SIZE + TEXT_SECTION * ELF_HEADER_SIZE + ELF_SECTION_ADDRESS,
               4);
    put_number(addresses, sections[SYMBOL_SECTION].offset + ELF_ENTRY_SIZE + ELF_SYMBOL_VALUE, 4);
    for (unsigned i = 0; i < part_count; i++) {
        for (size_t k = 0; k < COUNT_OF(dwarf[i].addresses) && dwarf[i].addresses[k]; k++) {
            put_number(addresses, sections[FIRST_DWARF_SECTION + i].offset + dwarf[i].addresses[k],
                       4);
        }
    }
    return description;
}
