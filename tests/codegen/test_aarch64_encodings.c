// Encodes every row of the table in all its sizes, and says beside each what is meant. binutils
// assembles that, and its disassembler must find the same in both.
//
// In a pattern, `@` is the row's mnemonic. A capital and a digit are the register of that role:
//   R  general, of the size    W, X  general, of 32 or 64 bits    F  a scalar of the size
//   V  a vector with lanes of the size    H  half of that vector    L  lanes twice as long
//   B  a vector of bytes    E  a lane of the size, without its number    D  a double
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "compiler/codegen/aarch64/aarch64.h"
#include "compiler/codegen/aarch64/back_end.h"
#include "disassembly.h"

static const char *const row_names[] = {
#define A64(name, ...) #name,
#include "compiler/codegen/aarch64/instructions.def"
#undef A64
};

static const char *const conditions[] = {"eq", "ne", "hs", "lo", "mi", "pl", "vs",
                                         "vc", "hi", "ls", "ge", "lt", "gt", "le"};

typedef struct Listing {
    Arena *arena;
    Assembler assembler;
    Text source;
    bool is_covered[COUNT_OF(row_names)];
} Listing;

static void expect(Listing *listing, const char *instructions)
{
    text_printf(&listing->source, "%s\n", instructions);
}

// Rows

static void print_register(Text *out, char kind, unsigned number, unsigned size)
{
    char letter = "bhsdq"[floor_log2(kind == 'L'   ? 2 * size
                                     : kind == 'B' ? 1
                                     : kind == 'D' ? 8
                                                   : size)];
    if (strchr("RWX", kind)) {
        text_printf(out, "%c%u", kind == 'X' || (kind == 'R' && size == 8) ? 'x' : 'w', number);
    } else if (kind == 'F' || kind == 'D') {
        text_printf(out, "%c%u", letter, number);
    } else if (kind == 'E') {
        text_printf(out, "v%u.%c", number, letter);
    } else {
        text_printf(out, "v%u.%u%c", number, kind == 'B' ? 16 : (kind == 'V' ? 16 : 8) / size,
                    letter);
    }
}

static void describe(Listing *listing, const A64Instr *instr, const char *pattern)
{
    Text *out = &listing->source;
    const char *name = row_names[instr->op - VIR_OP_COUNT];
    listing->is_covered[instr->op - VIR_OP_COUNT] = true;
    for (; *pattern; pattern++) {
        if (*pattern == '@') {
            text_append_bytes(out, name, strcspn(name, "_"));
        } else if (isupper(*pattern)) {
            print_register(out, pattern[0], instr->registers[pattern[1] - '0'], instr->size);
            pattern++;
        } else {
            text_append_bytes(out, pattern, 1);
        }
    }
    text_append(out, "\n");
}

// `sizes` has a bit for each, whose value is the size.
PRINTF_LIKE(6, 7)
static void add(Listing *listing, A64Op first, A64Op last, unsigned sizes, uint32_t fields,
                const char *format, ...)
{
    static const unsigned numbers[][4] = {{1, 2, 4, 8}, {30, 29, 27, 23}};
    Text pattern = {.arena = listing->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&pattern, format, arguments);
    va_end(arguments);
    for (A64Op op = first; op <= last; op++) {
        for (unsigned left = sizes; left; left &= left - 1) {
            for (size_t i = 0; i < COUNT_OF(numbers); i++) {
                A64Instr instr = {op, left & -left, .fields = fields};
                memcpy(instr.registers, numbers[i], sizeof instr.registers);
                a64_put(&listing->assembler, instr);
                describe(listing, &instr, text_string(&pattern));
            }
        }
    }
}

static const struct {
    A64Op first;
    A64Op last;
    unsigned sizes;
    uint32_t fields;
    const char *pattern;
} plain_rows[] = {
    {A64_ADD, A64_BIC, 4 | 8, 0, "@ R0, R1, R2"},
    {A64_NEG, A64_NEG, 4 | 8, 0, "@ R0, R1"},
    {A64_MOV, A64_MVN, 4 | 8, 0, "@ R0, R1"},
    {A64_MOVZ, A64_MOVK, 4 | 8, 1 << 21 | 0x8001 << 5, "@ R0, 0x8001, lsl 16"},
    {A64_CMP, A64_CMP, 4 | 8, 0, "@ R1, R2"},
    {A64_TST, A64_TST, 4 | 8, 0, "@ R1, R2"},
    {A64_LSL, A64_ASR, 4 | 8, 0, "@ R0, R1, R2"},
    {A64_MUL, A64_MUL, 4 | 8, 0, "@ R0, R1, R2"},
    {A64_MADD, A64_MSUB, 4 | 8, 0, "@ R0, R1, R2, R3"},
    {A64_SMULL, A64_UMULL, 8, 0, "@ X0, W1, W2"},
    {A64_SMULH, A64_UMULH, 8, 0, "@ X0, X1, X2"},
    {A64_SDIV, A64_UDIV, 4 | 8, 0, "@ R0, R1, R2"},
    {A64_CLZ, A64_RBIT, 4 | 8, 0, "@ R0, R1"},
    {A64_LD1R, A64_LD1R, 4 | 8, 0, "@ {V0}, [X1]"},
    {A64_LDAR, A64_LDAXR, 4 | 8, 0, "@ R0, [X1]"},
    {A64_STLXR, A64_STLXR, 4 | 8, 0, "@ W0, R1, [X2]"},
    {A64_LDADDAL, A64_SWPAL, 4 | 8, 0, "@ R2, R0, [X1]"},
    {A64_CASAL, A64_CASAL, 4 | 8, 0, "@ R0, R2, [X3]"},
    {A64_DMB, A64_DMB, 4, 0, "@ ish"},
    {A64_FMADD, A64_FMSUB, 4 | 8, 0, "@ F0, F2, F3, F1"},
    {A64_FMLA, A64_FMLS, 4 | 8, 0, "@ V0, V2, V3"},
    {A64_FCMP, A64_FCMP, 4 | 8, 0, "@ F1, F2"},
    {A64_FCMEQ, A64_FCMGE, 4 | 8, 0, "@ V0, V1, V2"},
    {A64_FCMEQ_ZERO, A64_FCMGE_ZERO, 4 | 8, 0, "@ V0, V1, 0.0"},
    {A64_FMOV_IMMEDIATE, A64_FMOV_IMMEDIATE, 4, 7 << 16 | 0x18 << 5, "@ V0, -1.5"},
    {A64_FCVTL_HALVES, A64_FCVTL_HALVES, 2, 0, "@ L0, H1"},
    {A64_FCVTN_HALVES, A64_FCVTN_HALVES, 2, 0, "@ H0, L1"},
    {A64_FADD_HALVES, A64_FDIV_HALVES, 2, 0, "@ H0, H1, H2"},
    {A64_FSQRT_HALVES, A64_FSQRT_HALVES, 2, 0, "@ H0, H1"},
    {A64_FCVTZS_VECTOR, A64_UCVTF_VECTOR, 4 | 8, 0, "@ V0, V1"},
    {A64_FCVTZS, A64_FCVTZU, 4 | 8, 0, "@ W0, F1"},
    {A64_FCVTZS, A64_FCVTZU, 4 | 8, A64_WIDE_INTEGER, "@ X0, F1"},
    {A64_SCVTF, A64_UCVTF, 4 | 8, 0, "@ F0, W1"},
    {A64_SCVTF, A64_UCVTF, 4 | 8, A64_WIDE_INTEGER, "@ F0, X1"},
    {A64_FCVTL, A64_FCVTL, 4, 0, "@ L0, H1"},
    {A64_FCVTL, A64_FCVTL, 4, A64_UPPER, "@2 L0, V1"},
    {A64_FCVT_WIDER, A64_FCVT_WIDER, 4, 0, "@ D0, F1"},
    {A64_FCVTN, A64_FCVTN, 4, 0, "@ H0, L1"},
    {A64_FCVT_NARROWER, A64_FCVT_NARROWER, 4, 0, "@ F0, D1"},
    {A64_ADD_VECTOR, A64_SUB_VECTOR, 4 | 8, 0, "@ V0, V1, V2"},
    {A64_NEG_VECTOR, A64_ABS, 4 | 8, 0, "@ V0, V1"},
    {A64_MUL_VECTOR, A64_MUL_VECTOR, 4, 0, "@ V0, V1, V2"},
    {A64_MLA, A64_MLS, 4, 0, "@ V0, V2, V3"},
    {A64_SMULL_VECTOR, A64_UMULL_VECTOR, 4, 0, "@ L0, H1, H2"},
    {A64_SMULL_VECTOR, A64_UMULL_VECTOR, 4, A64_UPPER, "@2 L0, V1, V2"},
    {A64_SMIN, A64_UMAX, 4, 0, "@ V0, V1, V2"},
    {A64_USHL, A64_SSHL, 4 | 8, 0, "@ V0, V1, V2"},
    {A64_CLZ_VECTOR, A64_CLZ_VECTOR, 4, 0, "@ V0, V1"},
    {A64_CNT, A64_CNT, 4 | 8, 0, "@ B0, B1"},
    {A64_UADDLP, A64_UADDLP, 1 | 2 | 4, 0, "@ L0, V1"},
    {A64_ADDV, A64_ADDV, 1 | 4, 0, "@ F0, V1"},
    {A64_UMAXP, A64_UMINP, 4, 0, "@ V0, V1, V2"},
    {A64_CMEQ, A64_CMHS, 4 | 8, 0, "@ V0, V1, V2"},
    {A64_CMEQ_ZERO, A64_CMGE_ZERO, 4 | 8, 0, "@ V0, V1, 0"},
    {A64_SDOT, A64_UDOT, 4, 0, "@ V0, B2, B3"},
    {A64_XTN, A64_UQXTN, 1 | 2 | 4, 0, "@ H0, L1"},
    {A64_SXTL, A64_UXTL, 1 | 2 | 4, 0, "@ L0, H1"},
    {A64_SXTL, A64_UXTL, 4, A64_UPPER, "@2 L0, V1"},
    {A64_AND_VECTOR, A64_ORN_VECTOR, 4 | 8, 0, "@ B0, B1, B2"},
    {A64_MVN_VECTOR, A64_MVN_VECTOR, 4 | 8, 0, "@ B0, B1"},
    {A64_MOVI, A64_MVNI, 4, 5 << 16 | 3 << 13 | 1 << 5, "@ V0, 0xa1, lsl 24"},
    {A64_BSL, A64_BSL, 4, 0, "@ B0, B2, B3"},
    {A64_BIF, A64_BIF, 4, 0, "@ B0, B3, B1"},
    {A64_BIT, A64_BIT, 4, 0, "@ B0, B2, B1"},
    {A64_FMOV_IN, A64_FMOV_IN, 4 | 8, 0, "@ F0, R1"},
    {A64_FMOV_OUT, A64_FMOV_OUT, 4 | 8, 0, "@ R0, F1"},
    {A64_DUP_GENERAL, A64_DUP_GENERAL, 4 | 8, 0, "@ V0, R1"},
    {A64_ZIP1, A64_TRN2, 4 | 8, 0, "@ V0, V1, V2"},
    {A64_REV64, A64_REV64, 4, 0, "@ V0, V1"},
    {A64_TBL, A64_TBL, 4, 0, "@ B0, {B1}, B2"},
    {A64_TBX, A64_TBX, 4, 0, "@ B0, {B2}, B3"},
};

static void add_plain_rows(Listing *listing)
{
    for (size_t i = 0; i < COUNT_OF(plain_rows); i++) {
        add(listing, plain_rows[i].first, plain_rows[i].last, plain_rows[i].sizes,
            plain_rows[i].fields, "%s", plain_rows[i].pattern);
    }
    for (A64Op op = A64_FADD_VECTOR; op <= A64_FRINTN; op += 2) {
        bool is_binary = op <= A64_FMAXNM;
        add(listing, op, op, 4 | 8, 0, "@ V0, V1%s", is_binary ? ", V2" : "");
        add(listing, op + 1, op + 1, 4 | 8, 0, "@ F0, F1%s", is_binary ? ", F2" : "");
    }
    for (unsigned code = 0; code < COUNT_OF(conditions); code++) {
        add(listing, A64_CSEL, A64_CSEL, 4 | 8, a64_condition(code), "@ R0, R1, R2, %s",
            conditions[code]);
        add(listing, A64_FCSEL, A64_FCSEL, 4 | 8, a64_condition(code), "@ F0, F1, F2, %s",
            conditions[code]);
        add(listing, A64_CSET, A64_CSET, 4, a64_condition(code), "@ R0, %s", conditions[code ^ 1]);
    }
}

static void add_shifts(Listing *listing, unsigned size, unsigned count)
{
    static const char *const kinds[] = {"lsl", "lsr", "asr"};
    for (A64Shift kind = 0; kind < COUNT_OF(kinds); kind++) {
        add(listing, A64_ADD, A64_BIC, size, a64_shifted(kind, count), "@ R0, R1, R2, %s %u",
            kinds[kind], count);
    }
    add(listing, A64_ADD_EXTENDED, A64_ADD_EXTENDED, 8, a64_extended(A64_SXTW, count % 5),
        "@ X0, X1, W2, sxtw %u", count % 5);
    add(listing, A64_ADD_EXTENDED, A64_ADD_EXTENDED, 8, a64_extended(A64_UXTW, count % 5),
        "@ X0, X1, W2, uxtw %u", count % 5);
    add(listing, A64_UBFM, A64_SBFM, size, a64_bitfield(count, count ^ 9), "@ R0, R1, %u, %u",
        count, count ^ 9);
    add(listing, A64_EXTR, A64_EXTR, size, a64_bitfield(0, count), "@ R0, R1, R2, %u", count);
    add(listing, A64_SHL, A64_SHL, size, a64_lanes_left(count), "@ V0, V1, %u", count);
    uint32_t right = a64_lanes_right(size, count + 1);
    add(listing, A64_USHR, A64_SSHR, size, right, "@ V0, V1, %u", count + 1);
    add(listing, A64_USRA, A64_SRI, size, right, "@ V0, V2, %u", count + 1);
    add(listing, A64_SHRN, A64_SHRN, size & 4, right, "@ H0, L1, %u", count + 1);
    add(listing, A64_EXT, A64_EXT, 1, a64_extracted_bytes(count % 16), "@ B0, B1, B2, %u",
        count % 16);
}

static void add_elements(Listing *listing, unsigned size, unsigned lane)
{
    uint32_t element = a64_element(size, lane);
    unsigned wide = size & (4 | 8);
    add(listing, A64_DUP, A64_DUP, size, element, "@ V0, E1[%u]", lane);
    add(listing, A64_INS, A64_INS, size, element | a64_source_element(size, lane ^ 1),
        "@ E0[%u], E2[%u]", lane, lane ^ 1);
    add(listing, A64_INS_GENERAL, A64_INS_GENERAL, size, element, "@ E0[%u], R2", lane);
    add(listing, A64_UMOV, A64_UMOV, size, element | (size == 8 ? A64_UPPER : 0), "@ R0, E1[%u]",
        lane);
    add(listing, A64_SMOV, A64_SMOV, size & ~8, element, "@ X0, E1[%u]", lane);
    add(listing, A64_LD1, A64_LD1, size, a64_accessed_element(size, lane), "@ {E0}[%u], [X2]",
        lane);
    add(listing, A64_ST1, A64_ST1, size, a64_accessed_element(size, lane), "@ {E1}[%u], [X2]",
        lane);
    add(listing, A64_FMLA_ELEMENT, A64_FMLS_ELEMENT, wide, a64_factor_element(size, lane),
        "@ V0, V2, E3[%u]", lane);
    add(listing, A64_FMUL_ELEMENT, A64_FMUL_ELEMENT, wide, a64_factor_element(size, lane),
        "@ V0, V1, E2[%u]", lane);
}

// Immediates

static void add_arithmetic_immediates(Listing *listing)
{
    static const int64_t held[] = {0, 1, -4095, 4096, 4095 * 4096, -8192};
    static const int64_t too_large[] = {4097, -4097, 4096 * 4096, INT64_MIN};
    uint32_t fields = 0;
    for (size_t i = 0; i < COUNT_OF(held); i++) {
        if (!a64_add_immediate(held[i], &fields) ||
            a64_add_immediate(too_large[i % 4], &(uint32_t){0})) {
            arena_fail(listing->arena, "an add takes %" PRId64 " and not %" PRId64, held[i],
                       too_large[i % 4]);
        }
        add(listing, A64_ADD_IMMEDIATE, A64_SUB_IMMEDIATE, 4 | 8, fields, "@ R0, R1, %jd",
            imaxabs(held[i]));
        add(listing, A64_CMP_IMMEDIATE, A64_CMN_IMMEDIATE, 4 | 8, fields, "@ R1, %jd",
            imaxabs(held[i]));
    }
}

// Every value that the instructions can hold must be accepted. Its neighbour is seldom one of them,
// and if it is accepted wrongly the assembler refuses it.
static void add_logical_immediates(Listing *listing, unsigned size, unsigned period)
{
    uint64_t all = UINT64_MAX >> (64 - 8 * size);
    uint64_t repeats = all / (UINT64_MAX >> (64 - period));
    for (unsigned i = period; i < period * period; i++) {
        uint64_t run = (((uint64_t)1 << i / period) - 1) * repeats;
        uint64_t value = (run << i % period | run >> (8 * size - i % period) % (8 * size)) & all;
        uint32_t fields = 0;
        if (!a64_logical_immediate(value, size, &fields)) {
            arena_fail(listing->arena, "%#" PRIx64 " was refused", value);
        }
        A64Op op = A64_AND_IMMEDIATE + i % 3;
        add(listing, op, op, size, fields, "@ R0, R1, %#" PRIx64, value);
        if (a64_logical_immediate(value ^ 16, size, &fields)) {
            add(listing, A64_TST_IMMEDIATE, A64_TST_IMMEDIATE, size, fields, "@ R1, %#" PRIx64,
                value ^ 16);
        }
    }
}

// Accesses

static void add_access(Listing *listing, A64Instr instr, A64Address address, const char *pattern)
{
    new_label(&listing->assembler); // which keeps it from joining the last one
    a64_put_access(&listing->assembler, instr.op, instr.size, instr.registers[0], address);
    describe(listing, &instr, pattern);
}

static void add_accesses(Listing *listing, A64Op op, int size, const char *start)
{
    Arena *arena = listing->arena;
    A64Instr instr = {op, size, .registers = {27 - size}};
    const int32_t displacements[] = {0, size, 4095 * size, -256, 255, -1};
    for (size_t i = 0; i < COUNT_OF(displacements); i++) {
        add_access(listing, instr, (A64Address){SP, .displacement = displacements[i]},
                   text_format(arena, "%s, [sp, %d]", start, displacements[i]));
    }
    add_access(listing, instr, (A64Address){3, .displacement = 65536 + size},
               text_format(arena, "add x16, x3, 65536; %s, [x16, %d]", start, size));
    add_access(listing, instr, (A64Address){3, .displacement = -257},
               text_format(arena, "sub x16, x3, 257; %s, [x16]", start));
    add_access(listing, instr, (A64Address){3, 0, A64_UXTX, 28, false},
               text_format(arena, "%s, [x3, x28]", start));
    add_access(listing, instr, (A64Address){28, 0, A64_UXTW, 3, false},
               text_format(arena, "%s, [x28, w3, uxtw]", start));
    add_access(listing, instr, (A64Address){3, 0, A64_SXTW, 4, true},
               text_format(arena, "%s, [x3, w4, sxtw %u]", start, floor_log2(size)));
}

static void add_all_accesses(Listing *listing)
{
    static const struct {
        A64Op op;
        const char *starts[5]; // by size
    } rows[] = {
        {A64_LDUR, {"ldrb W0", "ldrh W0", "ldr W0", "ldr X0"}},
        {A64_LDURS_32, {"ldrsb W0", "ldrsh W0"}},
        {A64_LDURS_64, {"ldrsb X0", "ldrsh X0", "ldrsw X0"}},
        {A64_LDUR_VECTOR, {"ldr F0", "ldr F0", "ldr F0", "ldr F0", "ldr F0"}},
        {A64_STUR, {"strb W0", "strh W0", "str W0", "str X0"}},
        {A64_STUR_VECTOR, {"str F0", "str F0", "str F0", "str F0", "str F0"}},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        for (int k = 0; k < 5 && rows[i].starts[k]; k++) {
            add_accesses(listing, rows[i].op, 1 << k, rows[i].starts[k]);
        }
    }
}

static void add_pairs(Listing *listing)
{
    static const struct {
        A64Op op;
        unsigned size;
        unsigned registers[2];
        int32_t displacements[2];
        const char *instructions;
    } pairs[] = {
        {A64_LDUR, 4, {1, 2}, {0, 4}, "ldp w1, w2, [x3]"},
        {A64_LDUR, 8, {1, 3}, {512, 504}, "ldp x3, x1, [x3, 504]"},
        {A64_STUR, 8, {3, 3}, {8, 16}, "stp x3, x3, [x3, 8]"},
        {A64_LDUR_VECTOR, 4, {3, 31}, {4, 8}, "ldp s3, s31, [x3, 4]"},
        {A64_STUR_VECTOR, 8, {1, 2}, {8, 0}, "stp d2, d1, [x3]"},
        {A64_STUR_VECTOR, 16, {1, 2}, {1008, 1024}, "stp q1, q2, [x3, 1008]"},
        {A64_LDUR, 8, {1, 2}, {512, 520}, "ldr x1, [x3, 512]; ldr x2, [x3, 520]"},
        {A64_LDUR, 8, {3, 2}, {0, 8}, "ldr x3, [x3]; ldr x2, [x3, 8]"},
        {A64_LDUR_VECTOR, 16, {1, 1}, {0, 16}, "ldr q1, [x3]; ldr q1, [x3, 16]"},
        {A64_STUR, 2, {1, 2}, {0, 2}, "strh w1, [x3]; strh w2, [x3, 2]"},
        {A64_LDURS_64, 4, {1, 2}, {0, 4}, "ldrsw x1, [x3]; ldrsw x2, [x3, 4]"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        new_label(&listing->assembler);
        for (int k = 0; k < 2; k++) {
            a64_put_access(&listing->assembler, pairs[i].op, pairs[i].size, pairs[i].registers[k],
                           (A64Address){3, .displacement = pairs[i].displacements[k]});
        }
        expect(listing, pairs[i].instructions);
    }
}

// Sequences

static void add_integers(Listing *listing)
{
    static const struct {
        uint64_t bits;
        const char *instructions;
    } integers[] = {
        {0, "movz w5, 0, lsl 16"},
        {0xFFFF1234, "mov w5, 0xffff1234"},
        {0x12345678, "mov w5, 0x5678; movk w5, 0x1234, lsl 16"},
        {0x00FF00FF, "mov w5, 0x00ff00ff"},
        {UINT64_MAX, "movn x5, 0, lsl 48"},
        {0xFFFF0001FFFF0002, "mov x5, 0xffffffffffff0002; movk x5, 1, lsl 32"},
        {0x0004000300000001, "mov x5, 1; movk x5, 3, lsl 32; movk x5, 4, lsl 48"},
    };
    for (size_t i = 0; i < COUNT_OF(integers); i++) {
        a64_load_integer(&listing->assembler, 5, integers[i].bits);
        expect(listing, integers[i].instructions);
    }
}

static void add_frame(Listing *listing)
{
    static const MachineFrame frame = {
        70016, .used = {1 << 5 | 1 << 19 | 1 << 20 | 1 << 28, 1 << 7 | 1 << 8}};
    Assembler *assembler = &listing->assembler;
    assembler->frame = &frame;
    assembler->machine->enter(assembler);
    expect(listing, "bti c; sub sp, sp, 160; stp x29, x30, [sp]; mov x29, sp; stp x19, x20, [x29, "
                    "16]; str x28, [x29, 32]; str d8, [x29, 40]; mov x16, -4480; movk x16, 0xfffe, "
                    "lsl 16; add sp, sp, x16");
    assembler->machine->leave(assembler);
    expect(listing, "ldp x19, x20, [x29, 16]; ldr x28, [x29, 32]; ldr d8, [x29, 40]; mov sp, x29; "
                    "ldp x29, x30, [sp]; add sp, sp, 160; ret");
}

static void add_jumps(Listing *listing)
{
    Assembler *assembler = &listing->assembler;
    const Machine *machine = assembler->machine;
    A64Instr compare = {A64_CMP_IMMEDIATE, 8, .registers = {0, 7}};
    uint32_t label = new_label(assembler);
    expect(listing, "1:");
    for (unsigned code = 0; code < COUNT_OF(conditions); code++) {
        machine->jump(assembler, (uint8_t)code, label);
        text_printf(&listing->source, "b.%s 1b\n", conditions[code]);
    }
    machine->jump(assembler, ALWAYS, label);
    a64_put(assembler, compare);
    machine->jump(assembler, A64_NE, label);
    a64_put(assembler, compare);
    machine->jump(assembler, A64_LT, label);
    a64_point_to(assembler, 9, label);
    expect(listing, "b 1b; cbnz x7, 1b; cmp x7, 0; b.lt 1b; adr x9, 1b");

    assembler->is_large = true;
    machine->jump(assembler, A64_LT, label);
    compare.size = 4;
    a64_put(assembler, compare);
    machine->jump(assembler, A64_NE, label);
    a64_point_to(assembler, 9, (uint32_t)assembler->labels.count);
    ARRAY_PUSH(listing->arena, &assembler->labels, code_offset(assembler) - 8 + 0xABCDE0);
    expect(listing, "b.ge .+8; b 1b; cbz w7, .+8; b 1b; adr x9, .+0xde0; add x9, x9, 0xabc000");
    assembler->is_large = false;
}

static void add_instr(Listing *listing, VirInstr model, const Location locations[6],
                      const char *instructions)
{
    a64_encode(&listing->assembler, located(listing->arena, model, locations));
    expect(listing, instructions);
}

static void add_atomics_and_calls(Listing *listing)
{
    static const char *const updates[] = {
        "add x16, x4, x2",
        "and x16, x4, x2",
        "orr x16, x4, x2",
        "eor x16, x4, x2",
        "cmp x4, x2; csel x16, x4, x2, lt",
        "cmp x4, x2; csel x16, x4, x2, gt",
        "cmp x4, x2; csel x16, x4, x2, lo",
        "cmp x4, x2; csel x16, x4, x2, hi",
        "",
        "cmp x4, x2; b.ne 2f",
    };
    for (IrAtomic kind = 0; kind < COUNT_OF(updates); kind++) {
        unsigned stored = kind == IR_ATOMIC_EXCHANGE           ? 2
                          : kind == IR_ATOMIC_COMPARE_EXCHANGE ? 3
                                                               : 16;
        add_instr(listing,
                  (VirInstr){A64_UPDATE, .location = 4, .fields = {.atomic = kind, .size = 8}},
                  (Location[6]){1, 2, 3},
                  text_format(listing->arena,
                              "1: ldaxr x4, [x1]; %s; stlxr w17, x%u, [x1]; cbnz w17, 1b; 2:",
                              updates[kind], stored));
    }
    Location v0 = register_location(CLASS_VECTOR, 0);
    add_instr(listing, (VirInstr){A64_CALL_LIBM, .location = v0 + 9, .fields.immediate = 7},
              (Location[6]){v0 + 2, v0},
              "mov v3.16b, v0.16b; mov v0.16b, v2.16b; mov v1.16b, v3.16b; mov w0, 7; bl .; mov "
              "v9.16b, v0.16b");
}

static void test_all(Arena *arena, void *unused)
{
    (void)unused;
    Listing listing = {arena, {&aarch64_lse, .code.arena = arena}, .source.arena = arena};
    add_plain_rows(&listing);
    for (unsigned size = 1; size <= 8; size *= 2) {
        for (unsigned count = 0; size >= 4 && count < 8 * size; count++) {
            add_shifts(&listing, size, count);
        }
        for (unsigned lane = 0; lane < 16 / size; lane++) {
            add_elements(&listing, size, lane);
        }
        for (unsigned period = 2; size >= 4 && period <= 8 * size; period *= 2) {
            add_logical_immediates(&listing, size, period);
        }
    }
    add_arithmetic_immediates(&listing);
    add_all_accesses(&listing);
    add_pairs(&listing);
    add_integers(&listing);
    add_frame(&listing);
    add_jumps(&listing);
    add_atomics_and_calls(&listing);
    for (size_t i = 0; i < COUNT_OF(row_names); i++) {
        if (!listing.is_covered[i]) {
            arena_fail(arena, "the row %s has no test", row_names[i]);
        }
    }
    patch_labels(&listing.assembler);
    Text meant = assemble_aarch64(&listing.source);
    Lines actual = disassemble_aarch64(&listing.assembler.code);
    Lines expected = disassemble_aarch64(&meant);
    require_equal_lines(arena, &actual, &expected);
}

int main(void)
{
    return run_guarded(test_all);
}
