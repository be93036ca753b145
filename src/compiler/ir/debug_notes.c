// A note is a mark, four numbers and its text. It names others by their distance from it, which
// linking leaves alone.
#include "compiler/ir/debug_notes.h"

#include <stdlib.h>

enum {
    MARK = 1,
};

uint32_t reserve_debug_notes(IrModule *module, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(module->arena, &module->files, "");
    }
    return (uint32_t)(module->files.count - count);
}

void set_debug_note(IrModule *module, uint32_t place, DebugNote note)
{
    module->files.items[place] =
        text_format(module->arena, "%c%u %u %u %u %s", MARK, (unsigned)note.kind,
                    note.owner ? place - note.owner : 0, note.type ? place - note.type : 0,
                    note.number, note.text ? note.text : "");
}

uint32_t add_debug_note(IrModule *module, DebugNote note)
{
    uint32_t place = reserve_debug_notes(module, 1);
    set_debug_note(module, place, note);
    return place;
}

bool has_debug_notes(const IrModule *module)
{
    for (size_t i = 0; i < module->files.count; i++) {
        if (module->files.items[i][0] == MARK) {
            return true;
        }
    }
    return false;
}

static DebugNote read_note(const IrModule *module, uint32_t place)
{
    const char *text = module->files.items[place];
    DebugNote name = {.text = text};
    if (*text++ != MARK) {
        return name;
    }
    uint32_t numbers[4];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *end = NULL;
        numbers[i] = (uint32_t)strtoul(text, &end, 10);
        if (*end != ' ') {
            return name;
        }
        text = end + 1;
    }
    uint32_t type = numbers[2] ? place - numbers[2] : 0;
    if (numbers[0] >= NOTE_KIND_COUNT || numbers[1] > place || type >= module->files.count) {
        return name;
    }
    return (DebugNote){numbers[0], numbers[1] ? place - numbers[1] : 0, type, numbers[3], text};
}

DebugNote *read_debug_notes(Arena *arena, const IrModule *module)
{
    DebugNote *notes = ARENA_ARRAY(arena, DebugNote, module->files.count);
    for (uint32_t i = 0; i < module->files.count; i++) {
        notes[i] = read_note(module, i);
        notes[i].text = arena_copy_string(arena, notes[i].text);
    }
    return notes;
}
