// A relocatable ELF64 object with one section, as the loader and any disassembler take it. The
// numbers are the ELF specification's; not every system that builds this has <elf.h>.
#include "compiler/codegen/machine/assembler.h"
#include "compiler/codegen/symbols.h"

enum {
    HEADER_SIZE = 64,
    SECTION_HEADER_SIZE = 64,
    ENTRY_SIZE = 24, // of a symbol, and of a relocation
};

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

typedef struct Section {
    const char *name;
    uint32_t type;
    uint64_t flags;
    uint32_t link;
    uint32_t info;
    uint64_t alignment;
    uint64_t entry_size;
    Text contents;
    uint32_t name_offset;
    uint64_t offset;
} Section;

static void put(Text *out, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++) {
        uint8_t byte = i < sizeof value ? (uint8_t)(value >> 8 * i) : 0;
        text_append_bytes(out, &byte, 1);
    }
}

static uint32_t add_name(Text *names, const char *name)
{
    uint32_t offset = (uint32_t)names->length;
    text_append(names, name);
    put(names, 0, 1);
    return offset;
}

static void put_symbol(Section *sections, const char *name, unsigned section, uint64_t size)
{
    static const uint8_t global_function = 1 << 4 | 2;
    Text *out = &sections[SYMBOL_SECTION].contents;
    put(out, add_name(&sections[NAME_SECTION].contents, name), 4);
    put(out, global_function, 2);
    put(out, section, 2);
    put(out, 0, 8); // its offset there
    put(out, size, 8);
}

static void put_relocation(Text *out, uint64_t offset, uint32_t type, uint32_t symbol,
                           int64_t addend)
{
    put(out, offset, 8);
    put(out, type, 4);
    put(out, symbol, 4);
    put(out, (uint64_t)addend, 8);
}

static void fill_sections(const Assembler *assembler, Section *sections)
{
    const Machine *machine = assembler->machine;
    put(&sections[NAME_SECTION].contents, 0, 1);
    for (unsigned i = 1; i < SECTION_COUNT; i++) {
        sections[i].name_offset = add_name(&sections[NAME_SECTION].contents, sections[i].name);
    }
    sections[TEXT_SECTION].contents = assembler->code;
    put(&sections[SYMBOL_SECTION].contents, 0, ENTRY_SIZE);
    put_symbol(sections, ENTRY_SYMBOL, TEXT_SECTION, assembler->code_size);
    put_symbol(sections, LIBM_SYMBOL, 0, 0);

    Text *relocations = &sections[RELOCATION_SECTION].contents;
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

static void put_header(Text *out, uint16_t machine)
{
    static const uint8_t identity[16] = {0x7F, 'E', 'L', 'F', 2, 1, 1}; // 64 bits, little-endian
    text_append_bytes(out, identity, sizeof identity);
    put(out, 1, 2); // relocatable
    put(out, machine, 2);
    put(out, 1, 4);           // the version
    put(out, 0, 16);          // no entry point and no segments
    put(out, HEADER_SIZE, 8); // where the sections' headers are
    put(out, 0, 4);
    put(out, HEADER_SIZE, 2);
    put(out, 0, 4);
    put(out, SECTION_HEADER_SIZE, 2);
    put(out, SECTION_COUNT, 2);
    put(out, NAME_SECTION, 2);
}

static void put_section_header(Text *out, const Section *section)
{
    put(out, section->name_offset, 4);
    put(out, section->type, 4);
    put(out, section->flags, 8);
    put(out, 0, 8); // no address
    put(out, section->offset, 8);
    put(out, section->contents.length, 8);
    put(out, section->link, 4);
    put(out, section->info, 4);
    put(out, section->alignment, 8);
    put(out, section->entry_size, 8);
}

void write_object(const Assembler *assembler, Text *out)
{
    static const uint64_t allocated_and_executable = 2 | 4;
    uint64_t alignment = MAX(VIR_STACK_ALIGNMENT, assembler->function->data.alignment);
    Section sections[SECTION_COUNT] = {
        [TEXT_SECTION] = {".text", 1, allocated_and_executable, .alignment = alignment},
        [RELOCATION_SECTION] = {".rela.text", 4, 0, SYMBOL_SECTION, TEXT_SECTION, 8,
                                .entry_size = ENTRY_SIZE},
        [SYMBOL_SECTION] = {".symtab", 2, 0, NAME_SECTION, ENTRY_INDEX, 8,
                            .entry_size = ENTRY_SIZE},
        [NAME_SECTION] = {".strtab", 3, .alignment = 1},
    };
    for (unsigned i = 0; i < SECTION_COUNT; i++) {
        sections[i].contents.arena = out->arena;
    }
    fill_sections(assembler, sections);

    put_header(out, assembler->machine->elf_machine);
    uint64_t offset = HEADER_SIZE + SECTION_COUNT * SECTION_HEADER_SIZE;
    for (unsigned i = 0; i < SECTION_COUNT; i++) {
        sections[i].offset = i ? offset : 0;
        put_section_header(out, &sections[i]);
        offset += align_up(sections[i].contents.length, 8);
    }
    for (unsigned i = 1; i < SECTION_COUNT; i++) {
        const Text *contents = &sections[i].contents;
        text_append_bytes(out, text_string(contents), contents->length);
        put(out, 0, (unsigned)(align_up(contents->length, 8) - contents->length));
    }
}
