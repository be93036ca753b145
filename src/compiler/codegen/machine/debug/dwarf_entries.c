// The tree of entries: types, the kernel, and its scopes with their variables.
#include "compiler/codegen/ir/debug_info.h"
#include "compiler/codegen/machine/debug/bytes.h"
#include "compiler/codegen/machine/debug/dwarf.h"

typedef enum Entry {
    ENTRY_END, // of a list of children
    ENTRY_UNIT,
    ENTRY_KERNEL,
    ENTRY_FUNCTION,
    ENTRY_CALL,
    ENTRY_BLOCK,
    ENTRY_PARAMETER,
    ENTRY_VARIABLE,
    ENTRY_VOID,
    ENTRY_BASE_TYPE,
    ENTRY_POINTER,
    ENTRY_ARRAY,
    ENTRY_VECTOR,
    ENTRY_LENGTH,
    ENTRY_STRUCT,
    ENTRY_UNION,
    ENTRY_MEMBER,
    ENTRY_COUNT,
} Entry;

// Each is an attribute, above the one form in which it is written here.
enum {
    LOCATION = 0x02 << 8 | 0x18,
    NAME = 0x03 << 8 | 0x08,
    BYTE_SIZE = 0x0B << 8 | 0x0F,
    LINE_TABLE = 0x10 << 8 | 0x17,
    LOW_PC = 0x11 << 8 | 0x01,
    HIGH_PC = 0x12 << 8 | 0x0F,
    LANGUAGE = 0x13 << 8 | 0x0F,
    INLINE = 0x20 << 8 | 0x0F,
    ORIGIN = 0x31 << 8 | 0x13,
    COUNT = 0x37 << 8 | 0x0F,
    MEMBER_OFFSET = 0x38 << 8 | 0x0F,
    ENCODING = 0x3E << 8 | 0x0F,
    TYPE = 0x49 << 8 | 0x13,
    RANGES = 0x55 << 8 | 0x17,
    CALL_FILE = 0x58 << 8 | 0x0F,
    CALL_LINE = 0x59 << 8 | 0x0F,
    IS_VECTOR = 0x2107 << 8 | 0x19,
};

enum {
    LANGUAGE_OPENCL = 0x15,
    INLINED = 1,
};

static const struct {
    uint8_t tag;
    bool has_children;
    uint32_t attributes[6];
} abbreviations[ENTRY_COUNT] = {
    [ENTRY_UNIT] = {0x11, true, {NAME, LANGUAGE, LINE_TABLE, LOW_PC, HIGH_PC}},
    [ENTRY_KERNEL] = {0x2E, true, {NAME, LOW_PC, HIGH_PC}},
    [ENTRY_FUNCTION] = {0x2E, false, {NAME, INLINE}},
    [ENTRY_CALL] = {0x1D, true, {ORIGIN, CALL_FILE, CALL_LINE, RANGES}},
    [ENTRY_BLOCK] = {0x0B, true, {RANGES}},
    [ENTRY_PARAMETER] = {0x05, false, {NAME, TYPE, LOCATION}},
    [ENTRY_VARIABLE] = {0x34, false, {NAME, TYPE, LOCATION}},
    [ENTRY_VOID] = {0x3B, false, {NAME}},
    [ENTRY_BASE_TYPE] = {0x24, false, {NAME, BYTE_SIZE, ENCODING}},
    [ENTRY_POINTER] = {0x0F, false, {TYPE, BYTE_SIZE}},
    [ENTRY_ARRAY] = {0x01, true, {TYPE}},
    [ENTRY_VECTOR] = {0x01, true, {TYPE, IS_VECTOR}},
    [ENTRY_LENGTH] = {0x21, false, {COUNT}},
    [ENTRY_STRUCT] = {0x13, true, {NAME, BYTE_SIZE}},
    [ENTRY_UNION] = {0x17, true, {NAME, BYTE_SIZE}},
    [ENTRY_MEMBER] = {0x0D, false, {NAME, TYPE, MEMBER_OFFSET}},
};

typedef struct CodeRange {
    uint32_t start;
    uint32_t end;
} CodeRange;

typedef ARRAY(CodeRange) CodeRangeList;

typedef struct Writer {
    const Assembler *assembler;
    const DebugInfo *info;
    Text *out;
    Text *range_lists;
    uint32_t *offsets;           // of entries, by note; two more are for the type of an id
    ARRAY(Reference) references; // to notes
    CodeRangeList *ranges;       // by scope
    uint32_t table_offset;       // from the stack pointer
} Writer;

static void write_abbreviations(Text *out)
{
    for (unsigned entry = ENTRY_UNIT; entry < ENTRY_COUNT; entry++) {
        put_uleb(out, entry);
        put_uleb(out, abbreviations[entry].tag);
        put_number(out, abbreviations[entry].has_children, 1);
        for (const uint32_t *attribute = abbreviations[entry].attributes; *attribute; attribute++) {
            put_uleb(out, *attribute >> 8);
            put_uleb(out, *attribute & 0xFF);
        }
        put_number(out, 0, 2);
    }
    put_number(out, 0, 1);
}

static void put_named(const Writer *writer, Entry entry, const char *name)
{
    put_uleb(writer->out, entry);
    put_string(writer->out, name);
}

static void put_reference(Writer *writer, uint32_t note)
{
    Reference reference = {(uint32_t)writer->out->length, note};
    ARRAY_PUSH(writer->out->arena, &writer->references, reference);
    put_number(writer->out, 0, 4);
}

// Types

static void write_members(Writer *writer, uint32_t record)
{
    const DebugNote *notes = writer->info->notes;
    for (size_t i = record + 1; i < writer->info->note_count && notes[i].kind == NOTE_MEMBER; i++) {
        put_named(writer, ENTRY_MEMBER, notes[i].text);
        put_reference(writer, notes[i].type);
        put_uleb(writer->out, notes[i].number);
    }
    put_uleb(writer->out, ENTRY_END);
}

static void write_note(Writer *writer, uint32_t place, DebugNote note)
{
    static const uint8_t encodings[] = {
        [NOTE_BOOL] = 2, [NOTE_FLOAT] = 4, [NOTE_SIGNED] = 5, [NOTE_UNSIGNED] = 7};
    Text *out = writer->out;
    if (note.kind < NOTE_BOOL && note.kind != NOTE_FUNCTION) {
        return;
    }
    writer->offsets[place] = (uint32_t)out->length;
    switch (note.kind) {
    case NOTE_FUNCTION:
        put_named(writer, ENTRY_FUNCTION, note.text);
        put_uleb(out, INLINED);
        break;
    case NOTE_POINTER:
        put_uleb(out, ENTRY_POINTER);
        put_reference(writer, note.type);
        put_uleb(out, note.number);
        break;
    case NOTE_ARRAY:
    case NOTE_VECTOR:
        put_uleb(out, note.kind == NOTE_ARRAY ? ENTRY_ARRAY : ENTRY_VECTOR);
        put_reference(writer, note.type);
        put_uleb(out, ENTRY_LENGTH);
        put_uleb(out, note.number);
        put_uleb(out, ENTRY_END);
        break;
    case NOTE_STRUCT:
    case NOTE_UNION:
        put_named(writer, note.kind == NOTE_STRUCT ? ENTRY_STRUCT : ENTRY_UNION, note.text);
        put_uleb(out, note.number);
        write_members(writer, place);
        break;
    default:
        put_named(writer, ENTRY_BASE_TYPE, note.text);
        put_uleb(out, note.number);
        put_uleb(out, encodings[note.kind]);
    }
}

static void write_notes(Writer *writer)
{
    uint32_t count = (uint32_t)writer->info->note_count;
    writer->offsets[0] = (uint32_t)writer->out->length;
    put_named(writer, ENTRY_VOID, "void");
    for (uint32_t i = 1; i < count; i++) {
        write_note(writer, i, writer->info->notes[i]);
    }
    write_note(writer, count, (DebugNote){NOTE_UNSIGNED, .number = 8, .text = "size_t"});
    write_note(writer, count + 1, (DebugNote){NOTE_ARRAY, .type = count, .number = 3});
}

// Scopes

static void find_ranges(Writer *writer)
{
    const Assembler *assembler = writer->assembler;
    const DebugInfo *info = writer->info;
    for (size_t i = 0; i < assembler->rows.count; i++) {
        const LineRow *row = &assembler->rows.items[i];
        CodeRange range = {row->offset,
                           i + 1 < assembler->rows.count ? row[1].offset : assembler->code_size};
        uint32_t scope = info->places.items[row->place].scope;
        for (; scope > 0; scope = info->scopes.items[scope].parent) {
            CodeRangeList *list = &writer->ranges[scope];
            if (list->count > 0 && list->items[list->count - 1].end == range.start) {
                list->items[list->count - 1].end = range.end;
            } else {
                ARRAY_PUSH(writer->out->arena, list, range);
            }
        }
    }
}

static uint32_t find_table(const VirFunction *function)
{
    const VirInstr *instr = vir_walk(function, NULL);
    while (instr && instr->op != VIR_STACK) {
        instr = vir_walk(function, instr);
    }
    return instr ? (uint32_t)instr->fields.displacement : 0;
}

static void write_variable(Writer *writer, DebugNote note, size_t word)
{
    Text *out = writer->out;
    put_named(writer, note.kind == NOTE_PARAMETER ? ENTRY_PARAMETER : ENTRY_VARIABLE, note.text);
    put_reference(writer, note.type);
    size_t start = out->length;
    put_number(out, 0, 1);
    put_number(out, OP_BREG0 + writer->assembler->machine->dwarf_stack_pointer, 1);
    put_sleb(out, writer->table_offset + (int64_t)word * 8);
    if (word >= TABLE_FIRST_VARIABLE) {
        put_number(out, OP_DEREF, 1);
    }
    set_number(out, start, out->length - start - 1, 1);
}

static void begin_scope(Writer *writer, uint32_t number)
{
    const DebugScope *scope = &writer->info->scopes.items[number];
    Text *out = writer->out;
    if (writer->info->notes[scope->note].kind == NOTE_FUNCTION) {
        DebugPlace call = writer->info->places.items[scope->call_place];
        put_uleb(out, ENTRY_CALL);
        put_reference(writer, scope->note);
        put_uleb(out, call.file + 1);
        put_uleb(out, call.line);
    } else {
        put_uleb(out, ENTRY_BLOCK);
    }
    put_number(out, writer->range_lists->length, 4);
    for (size_t i = 0; i < writer->ranges[number].count; i++) {
        put_number(writer->range_lists, writer->ranges[number].items[i].start, 8);
        put_number(writer->range_lists, writer->ranges[number].items[i].end, 8);
    }
    put_number(writer->range_lists, 0, 16);
}

// Both lists are in the order of a walk through the tree.
static void write_scopes(Writer *writer)
{
    const DebugInfo *info = writer->info;
    uint32_t open = 0;
    size_t next = 0;
    for (uint32_t scope = 0; scope < info->scopes.count; scope++) {
        bool has_code = scope == 0 || writer->ranges[scope].count > 0;
        if (has_code && scope > 0) {
            for (; open != info->scopes.items[scope].parent;
                 open = info->scopes.items[open].parent) {
                put_uleb(writer->out, ENTRY_END);
            }
            begin_scope(writer, scope);
            open = scope;
        }
        for (; next < info->variables.count && info->variables.items[next].scope == scope; next++) {
            if (has_code) {
                write_variable(writer, info->notes[info->variables.items[next].note],
                               TABLE_FIRST_VARIABLE + next);
            }
        }
    }
    for (; open > 0; open = info->scopes.items[open].parent) {
        put_uleb(writer->out, ENTRY_END);
    }
}

void write_dwarf_entries(const Assembler *assembler, DwarfSection sections[DWARF_PART_COUNT])
{
    const VirFunction *function = assembler->function;
    const DebugInfo *info = function->debug;
    Text *out = &sections[DWARF_INFO].bytes;
    Writer writer = {
        .assembler = assembler,
        .info = info,
        .out = out,
        .range_lists = &sections[DWARF_RANGES].bytes,
        .offsets = ARENA_ARRAY(out->arena, uint32_t, info->note_count + 2),
        .ranges = ARENA_ARRAY(out->arena, CodeRangeList, info->scopes.count),
        .table_offset = find_table(function),
    };
    write_abbreviations(&sections[DWARF_ABBREVIATIONS].bytes);
    find_ranges(&writer);

    put_number(out, 0, 4); // the length
    put_number(out, 4, 2); // the version
    put_number(out, 0, 4); // where the abbreviations are
    put_number(out, 8, 1); // the size of an address
    put_named(&writer, ENTRY_UNIT, info->files.items[0].path);
    put_uleb(out, LANGUAGE_OPENCL);
    put_number(out, 0, 4);
    put_function_address(&sections[DWARF_INFO]);
    put_uleb(out, assembler->code_size);
    write_notes(&writer);

    put_named(&writer, ENTRY_KERNEL, function->name);
    put_function_address(&sections[DWARF_INFO]);
    put_uleb(out, assembler->code_size);
    if (info->has_global_id) {
        uint32_t type = (uint32_t)info->note_count + 1;
        write_variable(&writer, (DebugNote){NOTE_VARIABLE, .type = type, .text = "__global_id"}, 0);
    }
    write_scopes(&writer);
    put_uleb(out, ENTRY_END);
    put_uleb(out, ENTRY_END);

    set_number(out, 0, out->length - 4, 4);
    for (size_t i = 0; i < writer.references.count; i++) {
        Reference reference = writer.references.items[i];
        uint32_t offset = writer.offsets[reference.label];
        set_number(out, reference.offset, offset ? offset : writer.offsets[0], 4);
    }
}
