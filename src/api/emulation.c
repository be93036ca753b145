#include "api/emulation.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/log.h"

// The emulator's own definition takes the place of this one.
__attribute__((weak)) const Emulation *linked_emulation(void)
{
    return NULL;
}

void emulation_note_bypass(void)
{
    static const char record[] = "{\"bypass\":{}}\n";
    const char *path = geteuid() == getuid() ? getenv(JOURNAL_VARIABLE) : NULL;
    int journal = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (journal < 0) {
        return;
    }
    if (write(journal, record, sizeof record - 1) < 0) {
        log_message(LOG_ERROR, "cannot write to %s", path);
    }
    close(journal);
}

bool emulation_answers(const Query *query, ObjectKind asked, cl_int *status)
{
    return linked_emulation() && linked_emulation()->answers(query, asked, status);
}

uint64_t emulation_number(cl_uint query, uint64_t usual)
{
    return linked_emulation() ? linked_emulation()->number(query, usual) : usual;
}

const cl_image_format *emulation_image_formats(size_t *count)
{
    return linked_emulation() ? linked_emulation()->image_formats(count) : NULL;
}

bool emulation_has_image_format(cl_image_format format)
{
    return !linked_emulation() || linked_emulation()->has_image_format(format);
}

size_t emulation_group_limit(BuiltKernel *kernel, size_t usual)
{
    return linked_emulation() ? linked_emulation()->group_limit(kernel, usual) : usual;
}

bool emulation_check_launch(cl_int *status, const Kernel *kernel, const Launch *range)
{
    return !linked_emulation() || linked_emulation()->check_launch(status, kernel, range);
}

void emulation_note_refusal(const BuiltKernel *kernel, cl_int status, const size_t *local_size,
                            unsigned dimensions)
{
    if (linked_emulation()) {
        linked_emulation()->note_refusal(kernel, status, local_size, dimensions);
    }
}

void emulation_lacks(cl_device_info query, const char *feature)
{
    if (linked_emulation()) {
        linked_emulation()->lacks(query, feature);
    }
}

void emulation_lacks_extension(const char *extension, const char *feature)
{
    if (linked_emulation()) {
        linked_emulation()->lacks_extension(extension, feature);
    }
}

void emulation_lacks_entry_point(const char *name)
{
    if (linked_emulation()) {
        linked_emulation()->lacks_entry_point(name);
    }
}

bool emulation_ignores(cl_ulong token, bool is_memory_flag)
{
    return linked_emulation() && linked_emulation()->ignores(token, is_memory_flag);
}
