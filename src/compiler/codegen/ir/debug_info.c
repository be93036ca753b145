// Inlining leaves no record, but unoptimised code is still in the source's order and no function
// recurses. So an instruction of a function that is not open begins a call, and one of an outer
// function ends the calls within that.
#include "compiler/codegen/ir/debug_info.h"

#include <string.h>

enum {
    DEPTH_LIMIT = 200, // of scopes; deeper ones are merged, since readers recurse
};

typedef struct Finder {
    Arena *arena;
    DebugInfo *info;
    uint32_t *files;             // by a scope's note, counted from 1
    uint32_t *first_variables;   // by a scope's note
    uint32_t *next_variables;    // by a variable's note
    const IrVariable **bindings; // by a variable's note: its copy in the latest call
    Map variables;               // from a scope's note, a line and a name to the binding
    Map paths;                   // from a source's note and a name to its entry in `files`
    uint32_t open[DEPTH_LIMIT];  // scopes, outermost first
    size_t depth;
    uint32_t last_place;
} Finder;

static Text key_of(const Finder *finder, uint32_t note, uint32_t line, const char *name)
{
    Text key = {.arena = finder->arena};
    text_printf(&key, "%u %u %s", note, line, name);
    return key;
}

static void index_variables(Finder *finder)
{
    const DebugNote *notes = finder->info->notes;
    for (uint32_t i = (uint32_t)finder->info->note_count; i-- > 0;) {
        if (notes[i].kind == NOTE_VARIABLE || notes[i].kind == NOTE_PARAMETER) {
            finder->next_variables[i] = finder->first_variables[notes[i].owner];
            finder->first_variables[notes[i].owner] = i;
            Text key = key_of(finder, notes[i].owner, notes[i].number, notes[i].text);
            map_put(finder->arena, &finder->variables, key.data, key.length, &finder->bindings[i]);
        }
    }
}

// 0 if the location has none.
static uint32_t scope_note_of(const DebugInfo *info, IrLocation location)
{
    uint32_t note = location.file + 1;
    return location.line && note < info->note_count && note_is_scope(&info->notes[note]) ? note : 0;
}

static uint32_t file_of(Finder *finder, uint32_t scope_note)
{
    DebugInfo *info = finder->info;
    uint32_t *number = &finder->files[scope_note];
    if (*number == 0) {
        uint32_t source = info->notes[scope_note].type;
        DebugFile file = {info->notes[scope_note - 1].text,
                          source ? info->notes[source].text : NULL};
        Text key = key_of(finder, source, 0, file.path);
        const uint32_t *known = map_get(&finder->paths, key.data, key.length);
        if (!known) {
            ARRAY_PUSH(finder->arena, &info->files, file);
            map_put(finder->arena, &finder->paths, key.data, key.length, number);
        }
        *number = known ? *known : (uint32_t)info->files.count;
    }
    return *number - 1;
}

static void open_scope(Finder *finder, uint32_t note)
{
    DebugInfo *info = finder->info;
    if (finder->depth == DEPTH_LIMIT) {
        return;
    }
    uint32_t number = (uint32_t)info->scopes.count;
    DebugScope scope = {finder->depth ? finder->open[finder->depth - 1] : 0, note,
                        finder->last_place};
    ARRAY_PUSH(finder->arena, &info->scopes, scope);
    finder->open[finder->depth++] = number;
    for (uint32_t i = finder->first_variables[note]; i; i = finder->next_variables[i]) {
        if (finder->bindings[i]) {
            DebugVariable variable = {number, i, finder->bindings[i]};
            ARRAY_PUSH(finder->arena, &info->variables, variable);
        }
    }
}

// How many scopes are open, up to and with this one. 0 if it is not open.
static size_t depth_of(const Finder *finder, uint32_t note)
{
    size_t depth = finder->depth;
    while (depth > 0 && finder->info->scopes.items[finder->open[depth - 1]].note != note) {
        depth--;
    }
    return depth;
}

static void go_to_scope(Finder *finder, uint32_t note)
{
    const DebugNote *notes = finder->info->notes;
    uint32_t closed[DEPTH_LIMIT];
    size_t count = 0;
    for (; note_is_scope(&notes[note]) && count < DEPTH_LIMIT; note = notes[note].owner) {
        size_t depth = depth_of(finder, note);
        if (depth > 0) {
            finder->depth = depth;
            break;
        }
        closed[count++] = note;
    }
    while (count > 0) {
        open_scope(finder, closed[--count]);
    }
}

// A function takes the addresses of all its variables before it does anything else.
static void bind_variable(Finder *finder, const IrInstr *address, uint32_t note)
{
    if (ir_is_program_scope(address->variable)) {
        return;
    }
    Text key = key_of(finder, note, address->location.line, address->variable->name);
    const IrVariable **binding = map_get(&finder->variables, key.data, key.length);
    if (binding) {
        *binding = address->variable;
    }
    size_t depth = binding ? depth_of(finder, note) : 0;
    if (depth > 1 && finder->info->notes[note].kind == NOTE_FUNCTION) {
        finder->depth = depth - 1; // it is called again
    }
}

static uint32_t add_place(Finder *finder, uint32_t line, uint32_t note)
{
    DebugInfo *info = finder->info;
    DebugPlace place = {line, file_of(finder, note), finder->open[finder->depth - 1]};
    if (finder->last_place == HEADING_PLACE ||
        memcmp(&place, &info->places.items[finder->last_place], sizeof place) != 0) {
        finder->last_place = (uint32_t)info->places.count;
        ARRAY_PUSH(finder->arena, &info->places, place);
    }
    return finder->last_place;
}

static void begin_kernel(Finder *finder, uint32_t note)
{
    if (finder->depth == 0) {
        open_scope(finder, note);
        ARRAY_PUSH(finder->arena, &finder->info->places, (DebugPlace){0});
        add_place(finder, MAX(finder->info->notes[note].number, 1), note);
    }
}

// The note of the function that the kernel's entry calls, or 0.
static uint32_t find_kernel_note(const DebugInfo *info, const IrKernel *kernel)
{
    const IrInstr *call = kernel->entry->body.last;
    const IrInstr *instr = call && call->op == IR_CALL ? call->callee->body.first : NULL;
    while (instr && !scope_note_of(info, instr->location)) {
        instr = ir_walk(instr);
    }
    uint32_t note = instr ? scope_note_of(info, instr->location) : 0;
    while (info->notes[note].owner) {
        note = info->notes[note].owner;
    }
    return note_is_scope(&info->notes[note]) ? note : 0;
}

DebugInfo *find_debug_info(Arena *arena, const IrModule *module, const IrKernel *kernel,
                           const IrFunction *prepared, bool is_stepped)
{
    if (!has_debug_notes(module)) {
        return NULL;
    }
    size_t count = module->files.count;
    DebugInfo *info = ARENA_NEW(arena, DebugInfo);
    *info = (DebugInfo){read_debug_notes(arena, module), count, .is_stepped = is_stepped};
    uint32_t kernel_note = find_kernel_note(info, kernel);
    if (!kernel_note) {
        return NULL;
    }
    info->place_by_id = ARENA_ARRAY(arena, uint32_t, prepared->id_count);
    Finder finder = {
        .arena = arena,
        .info = info,
        .files = ARENA_ARRAY(arena, uint32_t, count),
        .first_variables = ARENA_ARRAY(arena, uint32_t, count),
        .next_variables = ARENA_ARRAY(arena, uint32_t, count),
        .bindings = ARENA_ARRAY(arena, const IrVariable *, count),
    };
    if (is_stepped) {
        index_variables(&finder);
    }
    for (const IrInstr *instr = prepared->body.first; instr; instr = ir_walk(instr)) {
        uint32_t note = scope_note_of(info, instr->location);
        if (note && instr->op == IR_ADDRESS) {
            bind_variable(&finder, instr, note);
        } else if (note && instr->op != IR_PHI && instr->op != IR_RESULT) {
            begin_kernel(&finder, kernel_note);
            if (is_stepped) {
                go_to_scope(&finder, note);
            }
            info->place_by_id[instr->id] = add_place(&finder, instr->location.line, note);
        }
    }
    begin_kernel(&finder, kernel_note);
    return info;
}
