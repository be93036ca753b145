// What a program built with -g says of its source: scopes, variables, types and the text itself.
//
// Notes are entries of IrModule.files that no location names, so they are stored and linked with
// the module, and cost other programs nothing. Each scope has an entry of its own, with its file's
// name, and its note comes next. So a location tells the scope as well as the file.
#pragma once

#include "compiler/ir/module.h"

typedef enum NoteKind {
    NOTE_NONE, // a file's name
    NOTE_SOURCE,
    NOTE_FUNCTION, // `number` is its line; `type` is the source that it lies in
    NOTE_BLOCK,    // within `owner`; `type` as for a function
    NOTE_PARAMETER,
    NOTE_VARIABLE, // of `owner`, in whose scope its `address` is taken
    NOTE_MEMBER,   // at the offset `number`; members follow their record

    // Types. `number` is the size in bytes, or how many elements there are.
    NOTE_BOOL,
    NOTE_SIGNED,
    NOTE_UNSIGNED,
    NOTE_FLOAT,
    NOTE_POINTER,
    NOTE_ARRAY,
    NOTE_VECTOR,
    NOTE_STRUCT,
    NOTE_UNION,
    NOTE_KIND_COUNT,
} NoteKind;

// Other notes are named by their place in the list, and 0 is none.
typedef struct DebugNote {
    NoteKind kind;
    uint32_t owner; // comes earlier
    uint32_t type;
    uint32_t number;
    const char *text;
} DebugNote;

// Appends so many empty entries, and returns the place of the first.
uint32_t reserve_debug_notes(IrModule *module, size_t count);
void set_debug_note(IrModule *module, uint32_t place, DebugNote note);
uint32_t add_debug_note(IrModule *module, DebugNote note);

bool has_debug_notes(const IrModule *module);

// A copy of each entry. One that is damaged reads as a file's name.
DebugNote *read_debug_notes(Arena *arena, const IrModule *module);

static inline bool note_is_scope(const DebugNote *note)
{
    return note->kind == NOTE_FUNCTION || note->kind == NOTE_BLOCK;
}
