// The two tables that are looked up by address: of frames, and of lines.
#include "compiler/codegen/ir/debug_info.h"
#include "compiler/codegen/machine/debug/bytes.h"
#include "compiler/codegen/machine/debug/dwarf.h"

enum {
    LINE_COPY = 1,
    LINE_ADVANCE_PC = 2,
    LINE_ADVANCE_LINE = 3,
    LINE_SET_FILE = 4,
    LINE_SET_PROLOGUE_END = 10,
    LINE_END_SEQUENCE = 1 << 16 | 1 << 8, // an extended op: 0, its length and its code
    LINE_SET_ADDRESS = 2 << 16 | 9 << 8,
};

void put_function_address(DwarfSection *section)
{
    section->addresses[section->addresses[0] != 0] = (uint32_t)section->bytes.length;
    put_number(&section->bytes, 0, 8);
}

static size_t begin_length(Text *out)
{
    put_number(out, 0, 4);
    return out->length;
}

static void end_length(Text *out, size_t start)
{
    set_number(out, start - 4, out->length - start, 4);
}

static void end_frame_entry(Text *out, size_t start)
{
    put_number(out, 0, (unsigned)(align_up(out->length, 8) - out->length));
    end_length(out, start);
}

void write_dwarf_frame(const Assembler *assembler, DwarfSection *section)
{
    Text *out = &section->bytes;
    size_t start = begin_length(out);
    put_number(out, UINT32_MAX, 4); // what all functions have in common
    put_number(out, 1, 1);          // its version
    put_string(out, "");
    put_uleb(out, 1); // the units of code, and of places in the frame
    put_sleb(out, -1);
    put_number(out, assembler->machine->dwarf_return_address, 1);
    end_frame_entry(out, start);

    start = begin_length(out);
    put_number(out, 0, 4); // where that is
    put_function_address(section);
    put_number(out, assembler->code_size, 8);
    text_append_bytes(out, text_string(&assembler->unwinding), assembler->unwinding.length);
    end_frame_entry(out, start);
}

static void put_line_header(Text *out, const DebugInfo *info)
{
    // Instructions are counted in bytes, and each row is a statement. Special opcodes go unused.
    static const uint8_t parameters[] = {1, 1, 1, 0, 1, 13};
    static const uint8_t operand_counts[] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    put_number(out, 4, 2);
    size_t start = begin_length(out);
    text_append_bytes(out, parameters, sizeof parameters);
    text_append_bytes(out, operand_counts, sizeof operand_counts);
    put_number(out, 0, 1); // no directories
    for (size_t i = 0; i < info->files.count; i++) {
        const char *path = info->files.items[i].path;
        put_string(out, *path ? path : "?");
        put_number(out, 0, 3); // its directory, time and size
    }
    put_number(out, 0, 1);
    end_length(out, start);
}

// The row at which the kernel's first statement begins. That need not be the first in memory.
static size_t find_first_statement(const Assembler *assembler)
{
    size_t first = 0;
    uint32_t lowest = UINT32_MAX;
    for (size_t i = 0; i < assembler->rows.count; i++) {
        uint32_t place = assembler->rows.items[i].place;
        if (place > HEADING_PLACE && place < lowest) {
            lowest = place;
            first = i;
        }
    }
    return first;
}

void write_dwarf_lines(const Assembler *assembler, DwarfSection *section)
{
    const DebugInfo *info = assembler->function->debug;
    Text *out = &section->bytes;
    size_t start = begin_length(out);
    put_line_header(out, info);
    put_number(out, LINE_SET_ADDRESS, 3);
    put_function_address(section);
    size_t first_statement = find_first_statement(assembler);
    uint32_t offset = 0;
    int64_t line = 1;
    for (size_t i = 0; i < assembler->rows.count; i++) {
        LineRow row = assembler->rows.items[i];
        DebugPlace place = info->places.items[row.place];
        put_number(out, LINE_ADVANCE_PC, 1);
        put_uleb(out, row.offset - offset);
        put_number(out, LINE_ADVANCE_LINE, 1);
        put_sleb(out, place.line - line);
        put_number(out, LINE_SET_FILE, 1);
        put_uleb(out, place.file + 1);
        if (i == first_statement) {
            put_number(out, LINE_SET_PROLOGUE_END, 1);
        }
        put_number(out, LINE_COPY, 1);
        offset = row.offset;
        line = place.line;
    }
    put_number(out, LINE_ADVANCE_PC, 1);
    put_uleb(out, assembler->code_size - offset);
    put_number(out, LINE_END_SEQUENCE, 3);
    end_length(out, start);
}
