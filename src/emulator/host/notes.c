#include <stdarg.h>
#include <string.h>

#include "emulator/device/emulator.h"
#include "emulator/device/journal.h"
#include "emulator/host/checks.h"
#include "support/heap.h"

MemoryNotes *notes_of(const Memory *memory)
{
    Memory *root = memory->root;
    if (!root->watcher_notes) {
        root->watcher_notes = heap_alloc(sizeof(MemoryNotes));
    }
    return root->watcher_notes;
}

void forget_notes(Memory *root)
{
    MemoryNotes *notes = root->watcher_notes;
    if (notes) {
        forget_host_pointer(notes);
        heap_free(notes->recent);
        heap_free(notes);
    }
}

Region *region_of(const Event *command, const Memory *memory)
{
    return memory->root->copies[command->queue->executor->index].storage;
}

size_t row_start_in(const Area *area, const size_t extent[3], size_t row)
{
    return (area->memory ? area->memory->offset : 0) + area->offset +
           row % extent[1] * area->row_pitch + row / extent[1] * area->slice_pitch;
}

// The kernel that last wrote a buffer says more about it than one that only read it.
void name_arguments(const Watched *launch)
{
    const IrKernel *kernel = launch->facts.launch->kernel->kernel;
    for (size_t i = 0; i < MIN(kernel->arguments.count, launch->command->use_count); i++) {
        const MemoryUse *use = &launch->command->uses[i];
        MemoryNotes *notes = use->memory ? notes_of(use->memory) : NULL;
        if (notes && (use->writes || !*notes->name.kernel)) {
            snprintf(notes->name.kernel, NAME_SIZE, "%s", kernel->name);
            snprintf(notes->name.argument, NAME_SIZE, "%s", kernel->arguments.items[i].name);
        }
    }
}

void report_host_fault(FindingKind kind, const MemoryName *name, const char *format, ...)
{
    if (emulator_ignores(kind)) {
        return;
    }
    char memory[3 * NAME_SIZE] = "a buffer that no kernel has used";
    if (*name->kernel) {
        snprintf(memory, sizeof memory, "argument '%s' of kernel '%s'", name->argument,
                 name->kernel);
    }
    char message[1024];
    size_t length = (size_t)snprintf(message, sizeof message, "%s: ", memory);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - length, format, arguments);
    va_end(arguments);
    json_t *finding = finding_create(kind, name->kernel, message);
    json_object_set_new(finding, "buffer", json_from_text(name->argument, strlen(name->argument)));
    journal_write("finding", finding);
}
