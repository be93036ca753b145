#include "compiler/codegen/machine/elf_file.h"

#include "compiler/codegen/machine/debug/bytes.h"
#include "support/util.h"

void elf_begin(const ElfFile *file)
{
    Text *names = &file->sections[file->name_section].contents;
    put_string(names, "");
    for (unsigned i = 1; i < file->section_count; i++) {
        file->sections[i].name_offset = put_string(names, file->sections[i].name);
    }
    put_number(&file->sections[file->symbol_section].contents, 0, ELF_ENTRY_SIZE);
}

void elf_add_function(const ElfFile *file, const char *name, unsigned section, uint64_t size)
{
    static const uint8_t global_function = 1 << 4 | 2;
    Text *out = &file->sections[file->symbol_section].contents;
    put_number(out, put_string(&file->sections[file->name_section].contents, name), 4);
    put_number(out, global_function, 2);
    put_number(out, section, 2);
    put_number(out, 0, 8); // its offset there
    put_number(out, size, 8);
}

static void put_header(Text *out, const ElfFile *file)
{
    static const uint8_t identity[16] = {0x7F, 'E', 'L', 'F', 2, 1, 1}; // 64 bits, little-endian
    text_append_bytes(out, identity, sizeof identity);
    put_number(out, file->type, 2);
    put_number(out, file->machine, 2);
    put_number(out, 1, 4);               // the version
    put_number(out, 0, 16);              // no entry point and no segments
    put_number(out, ELF_HEADER_SIZE, 8); // where the sections' headers are
    put_number(out, 0, 4);
    put_number(out, ELF_HEADER_SIZE, 2);
    put_number(out, 0, 4);
    put_number(out, ELF_HEADER_SIZE, 2);
    put_number(out, file->section_count, 2);
    put_number(out, file->name_section, 2);
}

static void put_section_header(Text *out, const ElfSection *section)
{
    put_number(out, section->name_offset, 4);
    put_number(out, section->type, 4);
    put_number(out, section->flags, 8);
    put_number(out, 0, 8); // no address
    put_number(out, section->offset, 8);
    put_number(out, section->contents.length + section->absent_size, 8);
    put_number(out, section->link, 4);
    put_number(out, section->info, 4);
    put_number(out, section->alignment, 8);
    put_number(out, section->entry_size, 8);
}

void elf_write(const ElfFile *file, Text *out)
{
    put_header(out, file);
    uint64_t offset = (uint64_t)(1 + file->section_count) * ELF_HEADER_SIZE;
    for (unsigned i = 0; i < file->section_count; i++) {
        file->sections[i].offset = i ? offset : 0;
        put_section_header(out, &file->sections[i]);
        offset += align_up(file->sections[i].contents.length, 8);
    }
    for (unsigned i = 1; i < file->section_count; i++) {
        const Text *contents = &file->sections[i].contents;
        text_append_bytes(out, text_string(contents), contents->length);
        put_number(out, 0, (unsigned)(align_up(contents->length, 8) - contents->length));
    }
}
