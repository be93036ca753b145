// Reads the headers of the loaded image: ELF's build id note, or Mach-O's UUID.
#include "support/build_id.h"

#include <string.h>

#include "support/util.h"

#ifdef __APPLE__
#include <mach-o/loader.h>

// The linker puts it at the first byte of every library and program.
extern const struct mach_header_64 __dso_handle;

const void *find_build_id(size_t *size)
{
    const char *at = (const char *)(&__dso_handle + 1);
    for (size_t i = 0; i < __dso_handle.ncmds; i++) {
        const struct uuid_command *command = (const void *)at;
        if (command->cmd == LC_UUID) {
            *size = sizeof command->uuid;
            return command->uuid;
        }
        at += command->cmdsize;
    }
    return NULL;
}
#else
#include <link.h>

// The linker puts it at the first byte of every library and program.
extern const char __ehdr_start[] __attribute__((visibility("hidden")));

static const void *search_notes(const char *notes, const ElfW(Phdr) * segment, size_t *size)
{
    size_t alignment = MAX(segment->p_align, 4);
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        ElfW(Nhdr) note;
        memcpy(&note, notes + at, sizeof note);
        size_t description = align_up(at + sizeof note + note.n_namesz, alignment);
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
            strcmp(notes + at + sizeof note, "GNU") == 0) {
            *size = note.n_descsz;
            return notes + description;
        }
        at = align_up(description + note.n_descsz, alignment);
    }
    return NULL;
}

const void *find_build_id(size_t *size)
{
    const char *image = __ehdr_start;
    const ElfW(Ehdr) *header = (const void *)image;
    const ElfW(Phdr) *segments = (const void *)(image + header->e_phoff);
    ElfW(Addr) image_address = 0;
    const void *id = NULL;
    for (size_t i = 0; i < header->e_phnum && !id; i++) {
        const ElfW(Phdr) *segment = &segments[i];
        if (segment->p_type == PT_LOAD && segment->p_offset == 0) {
            image_address = segment->p_vaddr;
        } else if (segment->p_type == PT_NOTE) {
            id = search_notes(image + (segment->p_vaddr - image_address), segment, size);
        }
    }
    return id;
}
#endif
