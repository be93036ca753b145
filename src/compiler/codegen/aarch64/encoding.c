#include "compiler/codegen/aarch64/encoding.h"

static const A64Row rows[] = {
#define A64(name, ...) {__VA_ARGS__},
#include "compiler/codegen/aarch64/instructions.def"
#undef A64
};

const A64Row *a64_row(A64Op op)
{
    return &rows[op - VIR_OP_COUNT];
}

static uint32_t size_field(A64Sizing sizing, unsigned size)
{
    uint32_t is_wide = size == 8;
    switch (sizing) {
    case GENERAL:
        return is_wide << 31;
    case BITFIELD:
    case TRANSFER:
        return is_wide << 31 | is_wide << 22;
    case ACCESS:
        return size == 16 ? 1U << 23 : floor_log2(size) << 30;
    case REAL:
        return is_wide << 22;
    case LANES:
        return floor_log2(size) << 22;
    case SHIFT:
        return size << 19;
    case ELEMENT:
        return size << 16;
    case LOADED:
        return floor_log2(size) << 10;
    default:
        return 0;
    }
}

uint32_t a64_word(A64Instr instr)
{
    const A64Row *row = a64_row(instr.op);
    uint32_t word = row->bits | size_field(row->sizing, instr.size) | instr.fields;
    for (size_t i = 0; row->roles[i]; i++) {
        char role = row->roles[i];
        unsigned place = role == 'n' ? 5 : role == 'a' ? 10 : role == 'm' ? 16 : 0;
        word |= role == '=' || role == '-' ? 0 : instr.registers[i] << place;
    }
    return word;
}

static uint32_t word_before(const Assembler *assembler)
{
    const uint8_t *bytes = (const uint8_t *)assembler->code.data + code_offset(assembler) - 4;
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

uint32_t a64_last_word(const Assembler *assembler)
{
    return code_offset(assembler) > assembler->last_label_offset ? word_before(assembler) : A64_NOP;
}

void a64_put(Assembler *assembler, A64Instr instr)
{
    // A Cortex-A53 may get a 64-bit multiply-add wrong straight after an access (erratum 835769).
    // A thread may move to one from a larger core, so all code keeps the two apart.
    bool accumulates = (instr.op == A64_MADD || instr.op == A64_MSUB) && instr.size == 8;
    if (accumulates && code_offset(assembler) > 0 &&
        (word_before(assembler) & 0x0A000000) == 0x08000000) {
        put_bytes(assembler, A64_NOP, 4);
    }
    put_bytes(assembler, a64_word(instr), 4);
}

// Fields

uint32_t a64_shifted(A64Shift kind, unsigned count)
{
    return (uint32_t)kind << 22 | count << 10;
}

uint32_t a64_extended(A64Extension extension, unsigned count)
{
    return (uint32_t)extension << 13 | count << 10;
}

uint32_t a64_condition(unsigned condition)
{
    return condition << 12;
}

uint32_t a64_bitfield(unsigned rotation, unsigned last_bit)
{
    return rotation << 16 | last_bit << 10;
}

uint32_t a64_lanes_left(unsigned count)
{
    return count << 16;
}

uint32_t a64_lanes_right(unsigned size, unsigned count)
{
    return (8 * size - count) << 16;
}

uint32_t a64_element(unsigned size, unsigned lane)
{
    return lane * size << 17;
}

uint32_t a64_source_element(unsigned size, unsigned lane)
{
    return lane * size << 11;
}

uint32_t a64_factor_element(unsigned size, unsigned lane)
{
    unsigned word = lane * size / 4;
    return word / 2 << 11 | word % 2 << 21;
}

uint32_t a64_accessed_element(unsigned size, unsigned lane)
{
    unsigned offset = lane * size;
    unsigned kind = size == 8 ? 0x21 : size >> 1 << 4;
    return offset / 8 << 30 | (kind | offset % 8) << 10;
}

uint32_t a64_extracted_bytes(unsigned offset)
{
    return offset << 11;
}

bool a64_add_immediate(int64_t addend, uint32_t *fields)
{
    uint64_t value = addend < 0 ? 0 - (uint64_t)addend : (uint64_t)addend;
    bool is_shifted = value >= 4096;
    *fields = (uint32_t)is_shifted << 22 | (uint32_t)(is_shifted ? value >> 12 : value) << 10;
    return !is_shifted || (value % 4096 == 0 && value < 4096 * 4096);
}

static uint64_t rotate_right(uint64_t value, unsigned count)
{
    return value >> count % 64 | value << -count % 64;
}

// The value must repeat a run of ones, rotated within a power of two of bits.
bool a64_logical_immediate(uint64_t value, unsigned size, uint32_t *fields)
{
    value = size == 8 ? value : (value & UINT32_MAX) * 0x100000001;
    if (value == 0 || value == UINT64_MAX) {
        return false;
    }
    unsigned period = 64;
    while (period > 2 && rotate_right(value, period / 2) == value) {
        period /= 2;
    }
    uint64_t run_starts = value & ~rotate_right(value, 63);
    if ((unsigned)__builtin_popcountll(run_starts) != 64 / period) {
        return false;
    }
    unsigned ones = (unsigned)__builtin_popcountll(value) / (64 / period);
    unsigned rotation = -(unsigned)__builtin_ctzll(run_starts) % period;
    *fields =
        (uint32_t)(period == 64) << 22 | a64_bitfield(rotation, (-2 * period | (ones - 1)) & 63);
    return true;
}

// Sequences

void a64_load_integer(Assembler *assembler, unsigned to, uint64_t bits)
{
    unsigned size = bits <= UINT32_MAX ? 4 : 8;
    unsigned zeros = 0;
    unsigned ones = 0;
    for (unsigned i = 0; i < size / 2; i++) {
        zeros += (uint16_t)(bits >> 16 * i) == 0;
        ones += (uint16_t)(bits >> 16 * i) == UINT16_MAX;
    }
    uint32_t fields = 0;
    if (MAX(zeros, ones) + 1 < size / 2 && a64_logical_immediate(bits, size, &fields)) {
        a64_put(assembler, (A64Instr){A64_ORR_IMMEDIATE, size, {to, ZR}, fields});
        return;
    }
    uint16_t background = ones > zeros ? UINT16_MAX : 0;
    A64Op op = background ? A64_MOVN : A64_MOVZ;
    for (unsigned i = 0; i < size / 2; i++) {
        uint16_t half = (uint16_t)(bits >> 16 * i);
        bool is_last_chance = i + 1 == size / 2 && op != A64_MOVK;
        if (half != background || is_last_chance) {
            half ^= op == A64_MOVK ? 0 : background;
            a64_put(assembler, (A64Instr){op, size, {to}, i << 21 | (uint32_t)half << 5});
            op = A64_MOVK;
        }
    }
}

void a64_add_offset(Assembler *assembler, unsigned to, unsigned base, int64_t offset)
{
    uint32_t fields = 0;
    if (a64_add_immediate(offset, &fields)) {
        A64Op op = offset < 0 ? A64_SUB_IMMEDIATE : A64_ADD_IMMEDIATE;
        a64_put(assembler, (A64Instr){op, 8, {to, base}, fields});
        return;
    }
    a64_load_integer(assembler, SCRATCH, (uint64_t)offset);
    a64_put(assembler,
            (A64Instr){A64_ADD_EXTENDED, 8, {to, base, SCRATCH}, a64_extended(A64_UXTX, 0)});
}

static bool fits_scaled(int64_t displacement, unsigned size)
{
    return displacement >= 0 && displacement % size == 0 && displacement / size < 4096;
}

bool a64_reaches(int64_t displacement, unsigned size)
{
    return fits_scaled(displacement, size) || (displacement >= -256 && displacement < 256);
}

// Both have scaled displacements. Returns 0 unless one `ldp` or `stp` does the same.
static uint32_t pair_of(uint32_t first, uint32_t second, A64Op op, unsigned size)
{
    static const uint32_t register_and_displacement = 0x3FFC1F;
    bool is_load = op == A64_LDUR || op == A64_LDUR_VECTOR;
    bool is_vector = op == A64_LDUR_VECTOR || op == A64_STUR_VECTOR;
    bool is_swapped = (first >> 10 & 4095) > (second >> 10 & 4095);
    uint32_t low = is_swapped ? second : first;
    uint32_t high = is_swapped ? first : second;
    uint32_t place = low >> 10 & 4095;
    bool are_adjacent = ((first ^ second) & ~register_and_displacement) == 0 &&
                        (high >> 10 & 4095) == place + 1 && place < 64;
    bool clobbers =
        (first & 31) == (second & 31) || (!is_vector && (first & 31) == (first >> 5 & 31));
    if (!are_adjacent || size < 4 || op == A64_LDURS_64 || (is_load && clobbers)) {
        return 0;
    }
    uint32_t kind = is_vector ? floor_log2(size / 4) : 2 * (size == 8);
    return 0x29000000 | kind << 30 | (uint32_t)is_vector << 26 | (uint32_t)is_load << 22 |
           place << 15 | (high & 31) << 10 | (low & 1023);
}

void a64_put_access(Assembler *assembler, A64Op op, unsigned size, unsigned value,
                    A64Address address)
{
    enum {
        INDEXED = 1 << 21 | 1 << 11,
        SCALED = 1 << 24,
    };
    if (!a64_reaches(address.displacement, size)) {
        int32_t near = address.displacement % 4096 / (int32_t)size * (int32_t)size;
        a64_add_offset(assembler, SCRATCH, address.base, address.displacement - MAX(near, 0));
        address = (A64Address){SCRATCH, .displacement = MAX(near, 0)};
    }
    uint32_t word = a64_row(op)->bits | size_field(ACCESS, size) | address.base << 5 | value;
    if (address.extension) {
        word |= INDEXED | address.index << 16 | a64_extended(address.extension, 0) |
                (uint32_t)address.is_scaled << 12;
    } else if (fits_scaled(address.displacement, size)) {
        word |= SCALED | (uint32_t)address.displacement / size << 10;
        uint32_t pair = pair_of(a64_last_word(assembler), word, op, size);
        assembler->code.length -= pair ? 4 : 0;
        word = pair ? pair : word;
    } else {
        word |= ((uint32_t)address.displacement & 511) << 12;
    }
    put_bytes(assembler, word, 4);
}
