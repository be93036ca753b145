// Writes the notes of debug_notes.h, under -g.
#include <string.h>

#include "compiler/front/opencl_c/lower/lowering.h"
#include "compiler/ir/debug_notes.h"

typedef struct NotedScope {
    struct NotedScope *outer;
    Location start;
    const char *file;
    uint32_t note;
} NotedScope;

struct NoteWriter {
    const char *source_name;
    uint32_t source;
    NotedScope *scope;
    NotedScope *guest; // the latest part of a scope that lies in another file
    Map types;         // from a Type or a Record to its note
};

void lowering_keep_debug_notes(Lowering *lowering, const SourceText *source)
{
    Text text = {.arena = lowering->scratch};
    text_append_bytes(&text, source->text, source->length);
    reserve_debug_notes(lowering->module, 1); // so that no note is at 0
    lowering->notes = ARENA_NEW(lowering->scratch, NoteWriter);
    lowering->notes->source_name = source->name;
    lowering->notes->source =
        add_debug_note(lowering->module, (DebugNote){NOTE_SOURCE, .text = text_string(&text)});
}

// Scopes

static NotedScope *add_scope(Lowering *lowering, Location start, const char *file, DebugNote note)
{
    IrModule *module = lowering->module;
    NoteWriter *notes = lowering->notes;
    ARRAY_PUSH(module->arena, &module->files, arena_copy_string(module->arena, file));
    note.owner = notes->scope ? notes->scope->note : 0;
    note.type = strcmp(file, notes->source_name) == 0 ? notes->source : 0;
    NotedScope scope = {notes->scope, start, file, add_debug_note(module, note)};
    return arena_copy(lowering->scratch, &scope, sizeof scope);
}

void note_function(Lowering *lowering, const Symbol *function)
{
    if (lowering->notes && !function->function->entry) {
        Place place = sources_place(lowering->sources, function->location);
        DebugNote note = {NOTE_FUNCTION, .number = place.line, .text = function->name->text};
        lowering->notes->scope = add_scope(lowering, function->location, place.file, note);
    }
}

bool is_in_noted_scope(const Lowering *lowering)
{
    return lowering->notes && lowering->notes->scope;
}

bool note_block(Lowering *lowering, const Stmt *block)
{
    if (!is_in_noted_scope(lowering) || block == lowering->function->function->body) {
        return false;
    }
    NoteWriter *notes = lowering->notes;
    lowering->location = 0; // the next statement may begin at the same place
    notes->scope =
        add_scope(lowering, block->location, notes->scope->file, (DebugNote){.kind = NOTE_BLOCK});
    return true;
}

void note_block_end(Lowering *lowering)
{
    lowering->notes->scope = lowering->notes->scope->outer;
}

// Structuring may have put code ahead of the addresses, which must come first.
void note_function_end(Lowering *lowering)
{
    if (!is_in_noted_scope(lowering)) {
        return;
    }
    IrBlock *body = &lowering->builder.function->body;
    for (IrInstr *instr = body->first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->op == IR_ADDRESS && instr != body->first) {
            ir_move(body, body->first, instr);
        }
    }
    lowering->notes->scope = NULL;
}

uint32_t noted_file(Lowering *lowering, const char *file)
{
    NoteWriter *notes = lowering->notes;
    if (notes->scope->file == file) {
        return notes->scope->note - 1;
    }
    if (!notes->guest || notes->guest->outer != notes->scope || notes->guest->file != file) {
        notes->guest = add_scope(lowering, 0, file, (DebugNote){.kind = NOTE_BLOCK});
    }
    return notes->guest->note - 1;
}

// Types

// A type gets its place at once and its note later, so a long chain of records takes no stack.
typedef struct PendingType {
    const Type *type;
    uint32_t note;
} PendingType;

typedef ARRAY(PendingType) PendingTypes;

static uint32_t refer_to_type(Lowering *lowering, PendingTypes *pending, const Type *type)
{
    if (type->kind == TYPE_VOID) {
        return 0;
    }
    const void *key = type_is_record(type) ? (const void *)type->record : type;
    uint32_t *note = map_get(&lowering->notes->types, &key, sizeof key);
    if (!note) {
        size_t members = type_is_record(type) ? type->record->fields.count : 0;
        note = ARENA_NEW(lowering->scratch, uint32_t);
        *note = reserve_debug_notes(lowering->module, 1 + members);
        map_put(lowering->scratch, &lowering->notes->types, &key, sizeof key, note);
        ARRAY_PUSH(lowering->scratch, pending, ((PendingType){type, *note}));
    }
    return *note;
}

static NoteKind kind_of(const Type *type)
{
    switch (type->kind) {
    case TYPE_BOOL:
        return NOTE_BOOL;
    case TYPE_HALF:
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return NOTE_FLOAT;
    case TYPE_POINTER:
        return NOTE_POINTER;
    case TYPE_ARRAY:
        return NOTE_ARRAY;
    case TYPE_VECTOR:
        return NOTE_VECTOR;
    case TYPE_UNION:
        return NOTE_UNION;
    case TYPE_STRUCT:
    case TYPE_IMAGE: // opaque
        return NOTE_STRUCT;
    default:
        return type_is_integer(type) && type_is_signed(type) ? NOTE_SIGNED : NOTE_UNSIGNED;
    }
}

static void write_type(Lowering *lowering, PendingTypes *pending, PendingType entry)
{
    const Type *type = entry.type;
    DebugNote note = {kind_of(type), .number = type_size(type), .text = type->spelling};
    if (note.kind == NOTE_POINTER || note.kind == NOTE_ARRAY || note.kind == NOTE_VECTOR) {
        note.type = refer_to_type(lowering, pending, type->element);
        note.number = note.kind == NOTE_POINTER ? note.number : type->length;
    }
    if (type_is_record(type)) {
        note.text = type->record->name ? type->record->name->text : NULL;
        for (uint32_t i = 0; i < type->record->fields.count; i++) {
            const Field *field = &type->record->fields.items[i];
            DebugNote member = {NOTE_MEMBER, entry.note,
                                refer_to_type(lowering, pending, field->type), field->offset,
                                field->name ? field->name->text : NULL};
            set_debug_note(lowering->module, entry.note + 1 + i, member);
        }
    }
    set_debug_note(lowering->module, entry.note, note);
}

static uint32_t note_type(Lowering *lowering, const Type *type)
{
    PendingTypes pending = {0};
    uint32_t note = refer_to_type(lowering, &pending, type);
    for (size_t i = 0; i < pending.count; i++) {
        write_type(lowering, &pending, pending.items[i]);
    }
    return note;
}

// Variables

void note_variable(Lowering *lowering, const Symbol *variable)
{
    if (!is_in_noted_scope(lowering)) {
        return;
    }
    // Its first use may be in a block that began after it was declared.
    const NotedScope *scope = lowering->notes->scope;
    while (scope->outer && scope->start > variable->location) {
        scope = scope->outer;
    }
    uint32_t line = sources_place(lowering->sources, variable->location).line;
    variable->address->location = (IrLocation){MAX(line, 1), scope->note - 1};
    if (variable->name) {
        DebugNote note = {variable->is_parameter ? NOTE_PARAMETER : NOTE_VARIABLE, scope->note,
                          note_type(lowering, variable->type), line, variable->name->text};
        add_debug_note(lowering->module, note);
    }
}
