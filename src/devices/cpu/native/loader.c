// Copies an object's code and constants into one mapping, after a stub for each helper, applies the
// relocations, and makes it executable. The memory is never writable and executable at once, and an
// object may have no data that changes. Every offset in the file is checked before it is used.
#include "devices/cpu/native/loader.h"

#include "devices/cpu/native/relocate.h"

#if CAN_RELOCATE

#include <elf.h>
#include <string.h>
#include <sys/mman.h>

#include "devices/cpu/native/helpers.h"
#include "devices/cpu/native/host.h"
#include "support/util.h"

enum {
    SECTION_LIMIT = 64,
    ALIGNMENT_LIMIT = 4096,
};

#ifdef __arm__ // where the addend is in the place that is patched
#define FILE_CLASS ELFCLASS32
#define RELOCATION_SECTION SHT_REL
#define SYMBOL_OF(relocation) ELF32_R_SYM((relocation)->r_info)
#define TYPE_OF(relocation) ELF32_R_TYPE((relocation)->r_info)
#define ADDEND_OF(relocation) 0
typedef Elf32_Ehdr FileHeader;
typedef Elf32_Shdr Section;
typedef Elf32_Sym Symbol;
typedef Elf32_Rel Relocation;
#else
#define FILE_CLASS ELFCLASS64
#define RELOCATION_SECTION SHT_RELA
#define SYMBOL_OF(relocation) ELF64_R_SYM((relocation)->r_info)
#define TYPE_OF(relocation) ELF64_R_TYPE((relocation)->r_info)
#define ADDEND_OF(relocation) ((uintptr_t)(relocation)->r_addend)
typedef Elf64_Ehdr FileHeader;
typedef Elf64_Shdr Section;
typedef Elf64_Sym Symbol;
typedef Elf64_Rela Relocation;
#endif

typedef struct Loader {
    const uint8_t *bytes;
    size_t size;
    const Section *sections;
    size_t section_count;
    const Symbol *symbols;
    size_t symbol_count;
    const char *names;
    size_t names_size;
    size_t places[SECTION_LIMIT]; // in the mapping; 0 for a section that is not loaded
    uint8_t *memory;
    size_t memory_size;
} Loader;

static const char malformed[] = "the object is malformed";

bool loader_is_supported(void)
{
    return host_instruction_set() != NULL;
}

static const void *file_range(const Loader *loader, uint64_t offset, uint64_t size,
                              size_t alignment)
{
    bool is_inside = offset <= loader->size && size <= loader->size - offset;
    return is_inside && offset % alignment == 0 ? loader->bytes + offset : NULL;
}

static const void *contents(const Loader *loader, const Section *section, size_t alignment)
{
    return file_range(loader, section->sh_offset, section->sh_size, alignment);
}

static const char *read_header(Loader *loader)
{
    const FileHeader *header = file_range(loader, 0, sizeof *header, _Alignof(FileHeader));
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_type != ET_REL) {
        return "it is no relocatable ELF object";
    }
    if (header->e_ident[EI_CLASS] != FILE_CLASS || header->e_machine != relocate_machine()) {
        return "the object is for another kind of processor";
    }
    loader->section_count = header->e_shnum;
    loader->sections =
        file_range(loader, header->e_shoff, header->e_shnum * sizeof(Section), _Alignof(Section));
    return loader->sections && loader->section_count <= SECTION_LIMIT ? NULL : malformed;
}

static const char *find_symbols(Loader *loader)
{
    for (size_t i = 0; i < loader->section_count; i++) {
        const Section *section = &loader->sections[i];
        if (section->sh_type == SHT_SYMTAB && section->sh_link < loader->section_count) {
            loader->symbols = contents(loader, section, _Alignof(Symbol));
            loader->symbol_count = section->sh_size / sizeof(Symbol);
            loader->names = contents(loader, &loader->sections[section->sh_link], 1);
            loader->names_size = loader->sections[section->sh_link].sh_size;
        }
    }
    bool has_names =
        loader->names && loader->names_size > 0 && loader->names[loader->names_size - 1] == '\0';
    return loader->symbols && has_names ? NULL : malformed;
}

static const char *place_sections(Loader *loader)
{
    uint64_t end = native_helper_count * STUB_SIZE;
    for (size_t i = 0; i < loader->section_count; i++) {
        const Section *section = &loader->sections[i];
        if (section->sh_type != SHT_PROGBITS || !(section->sh_flags & SHF_ALLOC)) {
            continue;
        }
        if (!contents(loader, section, 1) || section->sh_addralign > ALIGNMENT_LIMIT) {
            return malformed;
        }
        end = align_up(end, MAX(section->sh_addralign, 1));
        loader->places[i] = (size_t)end;
        end += section->sh_size;
    }
    loader->memory_size = (size_t)end;
    return loader->memory_size == end ? NULL : malformed;
}

static void fill_memory(const Loader *loader)
{
    for (size_t i = 0; i < native_helper_count; i++) {
        relocate_write_stub(loader->memory + i * STUB_SIZE, (uintptr_t)native_helpers[i].function);
    }
    for (size_t i = 0; i < loader->section_count; i++) {
        const Section *section = &loader->sections[i];
        if (loader->places[i]) {
            memcpy(loader->memory + loader->places[i], loader->bytes + section->sh_offset,
                   section->sh_size);
        }
    }
}

static bool is_named(const Loader *loader, const Symbol *symbol, const char *name)
{
    return symbol->st_name < loader->names_size &&
           strcmp(loader->names + symbol->st_name, name) == 0;
}

// NULL if the symbol is neither in a loaded section nor a helper.
static uint8_t *symbol_address(const Loader *loader, const Symbol *symbol)
{
    size_t section = symbol->st_shndx;
    if (section == SHN_UNDEF) {
        for (size_t i = 0; i < native_helper_count; i++) {
            if (is_named(loader, symbol, native_helpers[i].name)) {
                return loader->memory + i * STUB_SIZE;
            }
        }
        return NULL;
    }
    if (section >= loader->section_count || !loader->places[section] ||
        symbol->st_value > loader->sections[section].sh_size) {
        return NULL;
    }
    return loader->memory + loader->places[section] + symbol->st_value;
}

static const char *apply_relocations(const Loader *loader, const Section *section)
{
    const Relocation *relocations = contents(loader, section, _Alignof(Relocation));
    if (!relocations) {
        return malformed;
    }
    uint8_t *target = loader->memory + loader->places[section->sh_info];
    size_t target_size = loader->sections[section->sh_info].sh_size;
    for (size_t i = 0; i < section->sh_size / sizeof *relocations; i++) {
        const Relocation *relocation = &relocations[i];
        size_t symbol = SYMBOL_OF(relocation);
        if (symbol >= loader->symbol_count || relocation->r_offset > target_size) {
            return malformed;
        }
        const uint8_t *address = symbol_address(loader, &loader->symbols[symbol]);
        if (!address) {
            return "the object needs a symbol that is not among the helpers";
        }
        if (!relocate(TYPE_OF(relocation), target + relocation->r_offset,
                      target_size - relocation->r_offset,
                      (uintptr_t)address + ADDEND_OF(relocation))) {
            return "the object has a relocation that cannot be applied";
        }
    }
    return NULL;
}

static const char *link_in_memory(const Loader *loader)
{
    fill_memory(loader);
    for (size_t i = 0; i < loader->section_count; i++) {
        const Section *section = &loader->sections[i];
        if (section->sh_type != RELOCATION_SECTION || section->sh_info >= loader->section_count ||
            !loader->places[section->sh_info]) {
            continue;
        }
        const char *failure = apply_relocations(loader, section);
        if (failure) {
            return failure;
        }
    }
    // The flush reaches every core's instruction cache. None has prefetched from these pages, which
    // become executable only after it.
    __builtin___clear_cache((char *)loader->memory, (char *)loader->memory + loader->memory_size);
    if (mprotect(loader->memory, loader->memory_size, PROT_READ | PROT_EXEC) != 0) {
        return "the system allows no executable memory";
    }
    return NULL;
}

static const char *find_entry(const Loader *loader, const char *name, LoadedObject *loaded)
{
    for (size_t i = 0; i < loader->symbol_count; i++) {
        const uint8_t *address = symbol_address(loader, &loader->symbols[i]);
        if (address && is_named(loader, &loader->symbols[i], name)) {
            memcpy(&loaded->entry, &address, sizeof loaded->entry);
            return NULL;
        }
    }
    return "the object has no entry point";
}

const char *loader_load(const void *bytes, size_t size, const char *entry_name,
                        LoadedObject *loaded)
{
    Loader loader = {.bytes = bytes, .size = size};
    const char *failure = read_header(&loader);
    failure = failure ? failure : find_symbols(&loader);
    failure = failure ? failure : place_sections(&loader);
    if (failure) {
        return failure;
    }
    loader.memory =
        mmap(NULL, loader.memory_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (loader.memory == MAP_FAILED) {
        return "out of memory";
    }
    *loaded = (LoadedObject){.memory = loader.memory, .size = loader.memory_size};
    failure = link_in_memory(&loader);
    failure = failure ? failure : find_entry(&loader, entry_name, loaded);
    if (failure) {
        loader_unload(loaded);
    }
    return failure;
}

void loader_unload(LoadedObject *loaded)
{
    debugger_withdraw(loaded->debugger_entry);
    if (loaded->keeps_addresses) {
        madvise(loaded->memory, loaded->size, MADV_DONTNEED);
    } else if (loaded->memory) {
        munmap(loaded->memory, loaded->size);
    }
    *loaded = (LoadedObject){0};
}

#else

bool loader_is_supported(void)
{
    return false;
}

const char *loader_load(const void *bytes, size_t size, const char *entry_name,
                        LoadedObject *loaded)
{
    (void)bytes;
    (void)size;
    (void)entry_name;
    (void)loaded;
    return "this system has only the interpreter";
}

void loader_unload(LoadedObject *loaded)
{
    (void)loaded;
}

#endif
