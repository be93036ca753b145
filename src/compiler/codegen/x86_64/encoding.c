#include "compiler/codegen/x86_64/encoding.h"

// The table's words, as a VEX prefix numbers them.
enum {
    PREFIX_NP,
    PREFIX_66,
    PREFIX_F3,
    PREFIX_F2,
};

enum {
    ONE,
    M0F,
    M38,
    M3A,
};

enum {
    ALL = -1,
    HALF = -2,
    QUARTER = -4,
};

static const X86Row rows[] = {
#define X86(name, encodings, prefix, ...) {encodings, PREFIX_##prefix, __VA_ARGS__},
#include "compiler/codegen/x86_64/instructions.def"
#undef X86
};

const X86Row *x86_row(X86Op op)
{
    return &rows[op - VIR_OP_COUNT];
}

unsigned x86_memory_size(X86Op op, unsigned size)
{
    int memory = (int)x86_row(op)->memory;
    return memory > 0 ? (unsigned)memory : size / (unsigned)-memory;
}

static bool fits_byte(int64_t value)
{
    return value >= INT8_MIN && value <= INT8_MAX;
}

// The high bits of register numbers, which only a prefix has room for.
typedef struct HighBits {
    unsigned r;
    unsigned x;
    unsigned b;
} HighBits;

static HighBits high_bits(const X86Instr *instr)
{
    const X86Operand *m = &instr->m;
    HighBits bits = {.r = instr->r >> 3 & 1};
    bits.x = m->kind == AT_BASE_AND_INDEX ? m->index >> 3 & 1 : 0;
    bits.x = m->kind == IN_REGISTER ? m->number >> 4 : bits.x;
    bits.b = m->kind == AT_LABEL ? 0 : m->number >> 3 & 1;
    return bits;
}

static bool is_wide(const X86Instr *instr, const X86Row *row, bool is_evex)
{
    return row->width == W1 || (row->width == WEVEX && is_evex) ||
           (row->width == WSIZE && instr->size == 8);
}

static unsigned length_of(const X86Instr *instr, const X86Row *row)
{
    if (row->traits & (ONLY_128 | ONLY_256)) {
        return (row->traits & ONLY_256) != 0;
    }
    return instr->size / 32;
}

static void put_legacy_prefixes(Assembler *assembler, const X86Instr *instr, const X86Row *row)
{
    static const uint8_t prefixes[] = {0, 0x66, 0xF3, 0xF2};
    if (row->traits & LOCKS) {
        put_bytes(assembler, 0xF0, 1);
    }
    if (instr->size == 2) {
        put_bytes(assembler, 0x66, 1);
    }
    if (row->prefix != PREFIX_NP) {
        put_bytes(assembler, prefixes[row->prefix], 1);
    }
    HighBits high = high_bits(instr);
    unsigned rex = is_wide(instr, row, false) << 3 | high.r << 2 | high.x << 1 | high.b;
    // Without the prefix, byte registers 4 to 7 would be ah, ch, dh and bh.
    bool has_high_byte = (instr->op == X86_MOV_STORE8 && instr->r >= RSP) ||
                         (instr->m.kind == IN_REGISTER && instr->m.number >= RSP);
    if (rex != 0 || (row->traits & BYTE_REGISTER && has_high_byte)) {
        put_bytes(assembler, 0x40 | rex, 1);
    }
    if (row->map == M0F) {
        put_bytes(assembler, 0x0F, 1);
    }
}

static void put_vex_prefix(Assembler *assembler, const X86Instr *instr, const X86Row *row)
{
    HighBits high = high_bits(instr);
    unsigned wide = is_wide(instr, row, false);
    unsigned last = (~instr->v & 15) << 3 | length_of(instr, row) << 2 | row->prefix;
    if (row->map == M0F && !wide && !high.x && !high.b) {
        put_bytes(assembler, 0xC5, 1);
        put_bytes(assembler, !high.r << 7 | last, 1);
        return;
    }
    put_bytes(assembler, 0xC4, 1);
    put_bytes(assembler, !high.r << 7 | !high.x << 6 | !high.b << 5 | row->map, 1);
    put_bytes(assembler, wide << 7 | last, 1);
}

static void put_evex_prefix(Assembler *assembler, const X86Instr *instr, const X86Row *row)
{
    HighBits high = high_bits(instr);
    bool is_v_low = (row->traits & GATHERS ? instr->m.index : instr->v) < 16;
    unsigned registers = !high.r << 3 | !high.x << 2 | !high.b << 1 | (instr->r < 16);
    put_bytes(assembler, 0x62, 1);
    put_bytes(assembler, registers << 4 | row->map, 1);
    put_bytes(assembler, is_wide(instr, row, true) << 7 | (~instr->v & 15) << 3 | 4 | row->prefix,
              1);
    put_bytes(assembler,
              instr->zeroes << 7 | length_of(instr, row) << 5 | is_v_low << 3 | instr->mask, 1);
}

static bool needs_evex(const X86Instr *instr, const X86Row *row)
{
    bool has_high_register = (instr->r | instr->v | instr->m.number) >= 16;
    return row->encodings == EVEX || (row->encodings == BOTH && (has_high_register || instr->mask ||
                                                                 length_of(instr, row) > 1));
}

// A short displacement counts in `unit` bytes. One from a label counts from the instruction's end.
static void put_operands(Assembler *assembler, unsigned r, X86Operand m, int32_t unit,
                         unsigned immediate_size)
{
    enum {
        HAS_SIB = 4, // as the r/m field; and as the SIB byte's index, none
        RELATIVE = 5,
    };
    unsigned reg = (r & 7) << 3;
    unsigned base = m.number & 7;
    if (m.kind == IN_REGISTER) {
        put_bytes(assembler, 0xC0 | reg | base, 1);
        return;
    }
    if (m.kind == AT_LABEL) {
        put_bytes(assembler, reg | RELATIVE, 1);
        refer_to(assembler, m.label);
        put_bytes(assembler, (uint32_t)m.displacement - 4 - immediate_size, 4);
        return;
    }
    bool is_short = m.displacement % unit == 0 && fits_byte(m.displacement / unit);
    unsigned mode = is_short ? m.displacement != 0 || base == RELATIVE : 2;
    bool has_sib = m.kind == AT_BASE_AND_INDEX || base == HAS_SIB;
    put_bytes(assembler, mode << 6 | reg | (has_sib ? HAS_SIB : base), 1);
    if (has_sib) {
        unsigned index = m.kind == AT_BASE_AND_INDEX ? m.index & 7 : HAS_SIB;
        put_bytes(assembler, (unsigned)m.shift << 6 | index << 3 | base, 1);
    }
    put_bytes(assembler, (uint32_t)(is_short ? m.displacement / unit : m.displacement),
              mode * mode);
}

void x86_put(Assembler *assembler, X86Instr instr)
{
    const X86Row *row = x86_row(instr.op);
    unsigned opcode = row->opcode + instr.variant;
    unsigned immediate_size = row->traits & IMM32 ? MIN(instr.size, 4) : 0;
    if (row->traits & IMM8 || row->roles[3] == 'I') {
        immediate_size = 1;
    } else if (row->traits & SHORTENS && fits_byte((int32_t)instr.immediate)) {
        immediate_size = 1;
        opcode += 2;
    }
    int32_t unit = 1;
    if (row->encodings == LEGACY) {
        put_legacy_prefixes(assembler, &instr, row);
    } else if (needs_evex(&instr, row)) {
        put_evex_prefix(assembler, &instr, row);
        unit = (int32_t)x86_memory_size(instr.op, instr.size);
    } else {
        put_vex_prefix(assembler, &instr, row);
    }
    put_bytes(assembler, opcode, 1);
    put_operands(assembler, instr.r | row->digit, instr.m, unit, immediate_size);
    put_bytes(assembler, instr.immediate, immediate_size);
}
