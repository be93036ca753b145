// What is known of the source of a function in the vector IR.
#pragma once

#include "compiler/ir/debug_notes.h"

// The kernel, one inlined call, or a block in either. The kernel is the first, and each comes
// before those within it.
typedef struct DebugScope {
    uint32_t parent;
    uint32_t note;
    uint32_t call_place; // of an inlined call
} DebugScope;

typedef struct DebugPlace {
    uint32_t line;
    uint32_t file;
    uint32_t scope;
} DebugPlace;

enum {
    NO_PLACE,
    HEADING_PLACE, // the kernel's first line, for the code between work-items
};

typedef struct DebugFile {
    const char *path;
    const char *text; // if the program came as a string, and so the path leads nowhere; else NULL
} DebugFile;

// The function's first `stack` is a table of 64-bit words: the running work-item's global id, and
// then the address of each of its variables.
enum {
    TABLE_FIRST_VARIABLE = 3,
};

typedef struct DebugVariable {
    uint32_t scope;
    uint32_t note;
    const IrVariable *variable;
} DebugVariable;

typedef struct DebugInfo {
    DebugNote *notes;
    size_t note_count;
    ARRAY(DebugFile) files;
    ARRAY(DebugScope) scopes;
    ARRAY(DebugPlace) places;
    ARRAY(DebugVariable) variables;
    uint32_t *place_by_id; // of the prepared kernel's instructions
    bool is_stepped;       // it runs one item at a time, in the source's order, and has the table
    bool has_global_id;
} DebugInfo;

// NULL if the kernel was built without -g. Unless it `is_stepped`, only lines are found.
DebugInfo *find_debug_info(Arena *arena, const IrModule *module, const IrKernel *kernel,
                           const IrFunction *prepared, bool is_stepped);
