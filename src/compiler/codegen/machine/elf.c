// A relocatable ELF64 object with one section, as the loader and any disassembler take it.
#include "compiler/codegen/machine/assembler.h"
#include "compiler/codegen/machine/debug/bytes.h"
#include "compiler/codegen/machine/elf_file.h"
#include "compiler/codegen/symbols.h"

enum {
    TEXT_SECTION = 1,
    RELOCATION_SECTION,
    SYMBOL_SECTION,
    NAME_SECTION,
    SECTION_COUNT,
};

enum {
    ENTRY_INDEX = 1,
    LIBM_INDEX,
};

static void put_relocation(Text *out, uint64_t offset, uint32_t type, uint32_t symbol,
                           int64_t addend)
{
    put_number(out, offset, 8);
    put_number(out, type, 4);
    put_number(out, symbol, 4);
    put_number(out, (uint64_t)addend, 8);
}

static void put_relocations(const Assembler *assembler, Text *relocations)
{
    const Machine *machine = assembler->machine;
    for (size_t i = 0; i < assembler->calls.count; i++) {
        put_relocation(relocations, assembler->calls.items[i], machine->call_relocation, LIBM_INDEX,
                       machine->call_addend);
    }
    const VirData *data = &assembler->function->data;
    for (size_t i = 0; i < data->pointers.count; i++) {
        VirDataPointer pointer = data->pointers.items[i];
        put_relocation(relocations, assembler->data_offset + pointer.offset,
                       machine->pointer_relocation, ENTRY_INDEX,
                       assembler->data_offset + pointer.target);
    }
}

void write_object(const Assembler *assembler, Text *out)
{
    uint64_t alignment = MAX(VIR_STACK_ALIGNMENT, assembler->function->data.alignment);
    ElfSection sections[SECTION_COUNT] = {
        [TEXT_SECTION] = {".text", ELF_BITS, ELF_CODE, .alignment = alignment},
        [RELOCATION_SECTION] = {".rela.text", ELF_RELOCATIONS, 0, SYMBOL_SECTION, TEXT_SECTION, 8,
                                .entry_size = ELF_ENTRY_SIZE},
        [SYMBOL_SECTION] = {".symtab", ELF_SYMBOLS, 0, NAME_SECTION, ENTRY_INDEX, 8,
                            .entry_size = ELF_ENTRY_SIZE},
        [NAME_SECTION] = {".strtab", ELF_STRINGS, .alignment = 1},
    };
    for (unsigned i = 0; i < SECTION_COUNT; i++) {
        sections[i].contents.arena = out->arena;
    }
    ElfFile file = {ELF_RELOCATABLE, assembler->machine->elf_machine,
                    sections,        SECTION_COUNT,
                    SYMBOL_SECTION,  NAME_SECTION};
    elf_begin(&file);
    sections[TEXT_SECTION].contents = assembler->code;
    elf_add_function(&file, ENTRY_SYMBOL, TEXT_SECTION, assembler->code_size);
    elf_add_function(&file, LIBM_SYMBOL, 0, 0);
    put_relocations(assembler, &sections[RELOCATION_SECTION].contents);
    elf_write(&file, out);
}
