// Encodes every row of the table in all its forms, and has objdump read them. A row's name and
// roles say what it must find, so a new row needs a line here only if it is unusual.
//
// For rows, both sides are compared in a short form: `%3` is register 3 of any kind, `16:` the size
// of a memory operand, and a last `/32` the size of the operation where registers show it.
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/codegen/x86_64/back_end.h"
#include "compiler/codegen/x86_64/x86_64.h"
#include "disassembly.h"

static const char *const row_names[] = {
#define X86(name, ...) #name,
#include "compiler/codegen/x86_64/instructions.def"
#undef X86
};

typedef struct Listing {
    Arena *arena;
    Assembler assembler; // its label 0 is the start
    Lines expected;
    ARRAY(X86Op) ops;
} Listing;

static Listing open_listing(Arena *arena)
{
    Listing listing = {arena, .assembler = {&x86_64_avx512, .code.arena = arena}};
    new_label(&listing.assembler);
    return listing;
}

static Lines disassemble(const Listing *listing)
{
    patch_labels(&listing->assembler);
    return disassemble_x86_64(&listing->assembler.code);
}

// What the table does not say

static bool is_among(X86Op op, X86Op first, X86Op last)
{
    return op >= first && op <= last;
}

static bool has_vectors(X86Op op)
{
    return row_names[op - VIR_OP_COUNT][0] == 'V';
}

static unsigned register_limit(X86Op op, char role)
{
    const X86Row *row = x86_row(op);
    if (row_names[op - VIR_OP_COUNT][0] == 'K') {
        return op == (role == 'M' ? X86_KMOVW_IN : X86_KMOVW_OUT) ? 16 : 8;
    }
    if (role == 'M' ? is_among(op, X86_VPMOVM2D, X86_VPMOVM2Q)
                    : role == 'R' && row->traits & COMPARES) {
        return 8;
    }
    bool is_general = role == 'R' && is_among(op, X86_VCVTTSS2SI, X86_VCVTTSD2SI);
    if (role == 'M') {
        is_general = is_among(op, X86_VMOVD, X86_VMOVQ_OUT) ||
                     is_among(op, X86_VPBROADCASTD_GENERAL, X86_VPEXTRQ) ||
                     is_among(op, X86_VCVTSI2SS, X86_VCVTSI2SD);
    }
    return is_general || row->encodings == LEGACY || row->encodings == VEX ? 16 : 32;
}

static bool takes_mask(X86Op op)
{
    bool is_move = is_among(op, X86_VMOVUPS, X86_VMOVUPD_STORE) ||
                   is_among(op, X86_VPMOVZXBD, X86_VPMOVDW) ||
                   is_among(op, X86_VBLENDMPS, X86_VBLENDMPD);
    return is_move || x86_row(op)->traits & (MERGES | COMPARES | GATHERS);
}

// A bit for each, whose value is the size.
static unsigned sizes_of(X86Op op)
{
    const X86Row *row = x86_row(op);
    if (!has_vectors(op) || row->width == WSIZE) {
        return (row->width == WSIZE ? 4 | 8 : 4) | (op == X86_MOV_STORE ? 2 : 0);
    }
    unsigned sizes = row->traits & ONLY_128 ? 16 : row->traits & ONLY_512 ? 64 : 16 | 32 | 64;
    return sizes & ~(row->traits & FROM_256 ? 16 : 0) & ~(row->encodings == VEX ? 64 : 0);
}

static const char *mnemonic_of(Arena *arena, X86Op op, bool is_evex)
{
    static const char *const under_evex[][2] = {
        {"vpand", "vpandd"},
        {"vpandn", "vpandnd"},
        {"vpor", "vpord"},
        {"vpxor", "vpxord"},
        {"vinsertf128", "vinsertf32x4"},
        {"vextractf128", "vextractf32x4"},
        {"vroundps", "vrndscaleps"},
        {"vroundpd", "vrndscalepd"},
        {"vroundss", "vrndscaless"},
        {"vroundsd", "vrndscalesd"},
    };
    const char *name = row_names[op - VIR_OP_COUNT];
    char *mnemonic = arena_copy_text(arena, name, strcspn(name, "_"));
    for (char *letter = mnemonic; *letter; letter++) {
        *letter = (char)tolower(*letter);
    }
    for (size_t i = 0; is_evex && i < COUNT_OF(under_evex); i++) {
        if (strcmp(mnemonic, under_evex[i][0]) == 0) {
            return under_evex[i][1];
        }
    }
    return mnemonic;
}

// In Intel's order.
static const char *printed_roles(X86Op op, bool is_evex)
{
    if (x86_row(op)->traits & GATHERS) {
        return is_evex ? "RM" : "RMV";
    }
    return is_among(op, X86_VFMADD132PS, X86_VFMADD231SD) ? "RVM"
           : op == X86_XCHG || op == X86_XADD             ? "MR"
                                                          : x86_row(op)->roles;
}

// The short form of what is meant

static void print_memory(Text *out, const X86Instr *instr)
{
    X86Operand m = instr->m;
    if (instr->op != X86_LEA) {
        text_printf(out, "%u:", x86_memory_size(instr->op, instr->size));
    }
    if (m.kind == AT_LABEL) {
        text_append(out, "[rip]");
        return;
    }
    text_printf(out, "[%%%u", m.number);
    if (m.kind == AT_BASE_AND_INDEX) {
        text_printf(out, "+%%%u*%u", m.index, 1U << m.shift);
    }
    if (m.displacement != 0 || m.number % 8 == RBP) {
        text_printf(out, "%c0x%x", m.displacement < 0 ? '-' : '+', abs(m.displacement));
    }
    text_append(out, "]");
}

static bool shows_size(X86Op op)
{
    return has_vectors(op) || x86_row(op)->width == WSIZE;
}

static const char *describe(Arena *arena, const X86Instr *instr, bool is_evex)
{
    const X86Row *row = x86_row(instr->op);
    Text text = {.arena = arena};
    text_printf(&text, "%s%s", row->traits & LOCKS ? "lock " : "",
                mnemonic_of(arena, instr->op, is_evex));
    bool is_first = true;
    for (const char *role = printed_roles(instr->op, is_evex); *role; role++) {
        if (!isalpha(*role)) {
            continue;
        }
        text_append(&text, is_first ? " " : ",");
        if (*role == 'M' && instr->m.kind != IN_REGISTER) {
            print_memory(&text, instr);
        } else {
            text_printf(&text, "%%%u",
                        *role == 'R'   ? instr->r
                        : *role == 'V' ? instr->v
                        : *role == 'M' ? instr->m.number
                                       : (unsigned)instr->immediate >> 4);
        }
        if (is_first && instr->mask) {
            text_printf(&text, "{%%%u}%s", instr->mask, instr->zeroes ? "{z}" : "");
        }
        is_first = false;
    }
    if (row->traits & (IMM8 | IMM32)) {
        text_printf(&text, ",0x%" PRIx64,
                    instr->size == 4 ? (uint32_t)instr->immediate : instr->immediate);
    }
    text_append(&text, instr->m.kind == AT_LABEL ? " # 0x0" : "");
    if (shows_size(instr->op)) {
        text_printf(&text, " /%u", instr->size);
    }
    return text_string(&text);
}

// The short form of what was read

typedef struct Register {
    RegisterClass kind; // CLASS_NONE for any other word
    unsigned number;
    unsigned size;
} Register;

static Register register_called(const char *word)
{
    static const char *const names[4][8] = {
        {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"},
        {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"},
        {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"},
        {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"},
    };
    for (unsigned i = 0; i < 32; i++) {
        if (strcmp(word, names[i / 8][i % 8]) == 0) {
            return (Register){CLASS_GENERAL, i % 8, 1U << i / 8};
        }
    }
    size_t length = strcspn(word, "0123456789");
    char *end = NULL;
    unsigned number = (unsigned)strtoul(word + length, &end, 10);
    if (length == 1 && (word[0] == 'r' || word[0] == 'k')) {
        return (Register){word[0] == 'r' ? CLASS_GENERAL : CLASS_MASK, number,
                          *end == 'b'   ? 1
                          : *end == 'w' ? 2
                          : *end == 'd' ? 4
                                        : 8};
    }
    return length == 3 && word[1] == 'm' && word[2] == 'm'
               ? (Register){CLASS_VECTOR, number, 16U << (word[0] - 'x')}
               : (Register){.kind = CLASS_NONE};
}

static unsigned size_called(const char *word)
{
    static const char *const names[] = {"BYTE",    "WORD",    "DWORD",  "QWORD",
                                        "XMMWORD", "YMMWORD", "ZMMWORD"};
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(word, names[i]) == 0) {
            return 1U << i;
        }
    }
    return 0;
}

static const char *shorten(Arena *arena, const char *line, X86Op op)
{
    RegisterClass sized = x86_row(op)->width == WSIZE ? CLASS_GENERAL : CLASS_VECTOR;
    Text text = {.arena = arena};
    unsigned widest = 0;
    bool is_address = false;
    while (*line) {
        size_t length = 1;
        while (isalnum(line[0]) && isalnum(line[length])) {
            length++;
        }
        char word[32] = {0};
        memcpy(word, line, MIN(length, sizeof word - 1));
        line += length;
        is_address = word[0] == '[' || (is_address && word[0] != ']');
        Register found = register_called(word);
        if (found.kind != CLASS_NONE) {
            text_printf(&text, "%%%u", found.number);
            bool counts = found.kind == sized && (sized == CLASS_VECTOR || !is_address);
            widest = counts ? MAX(widest, found.size) : widest;
        } else if (size_called(word)) {
            text_printf(&text, "%u:", size_called(word));
            widest = x86_row(op)->memory == -1 ? MAX(widest, size_called(word)) : widest;
            line += strlen(" PTR ");
        } else {
            text_append(&text, word);
            line += strcmp(word, "rip") == 0 ? strcspn(line, "]") : 0;
        }
    }
    if (shows_size(op)) {
        text_printf(&text, " /%u", widest);
    }
    return text_string(&text);
}

// Rows

static void add_row(Listing *listing, X86Instr instr)
{
    enum {
        EVEX_PREFIX = 0x62,
    };
    uint32_t start = code_offset(&listing->assembler);
    x86_put(&listing->assembler, instr);
    bool is_evex = listing->assembler.code.data[start] == EVEX_PREFIX;
    ARRAY_PUSH(listing->arena, &listing->expected, describe(listing->arena, &instr, is_evex));
    ARRAY_PUSH(listing->arena, &listing->ops, instr.op);
}

static void add_addresses(Listing *listing, X86Instr instr, unsigned gather_index)
{
    // An EVEX prefix counts a short displacement in units of the operand's size.
    int32_t unit = (int32_t)x86_memory_size(instr.op, instr.size);
    const X86Operand addresses[] = {
        {AT_BASE, RCX, .displacement = 0},
        {AT_BASE, RSP, .displacement = 127 * unit},
        {AT_BASE, RBP, .displacement = 0},
        {AT_BASE, 12, .displacement = 128 * unit},
        {AT_BASE, 13, .displacement = -128 * unit},
        {AT_BASE, 15, .displacement = 127},
        {AT_BASE_AND_INDEX, RSP, RBP, 0, .displacement = -129},
        {AT_BASE_AND_INDEX, 13, 12, 3, .displacement = 0},
        {AT_BASE_AND_INDEX, RDI, 9, 2, .displacement = 0x12345678},
        {.kind = AT_LABEL},
    };
    bool gathers = x86_row(instr.op)->traits & GATHERS;
    for (size_t i = 0; i < COUNT_OF(addresses) - gathers; i++) {
        instr.m = addresses[i];
        if (gathers) {
            instr.m.kind = AT_BASE_AND_INDEX;
            instr.m.index = (uint8_t)gather_index;
        }
        add_row(listing, instr);
    }
}

static void add_forms(Listing *listing, X86Op op, unsigned size)
{
    static const unsigned numbers[][3] = {{1, 2, 3},  {25, 14, 12}, {7, 5, 6}, {1, 18, 4},
                                          {9, 2, 27}, {16, 31, 21}, {0, 8, 15}};
    static const int64_t immediates[] = {0x55, 127, 128, -128, -129, INT32_MAX, INT32_MIN};
    const X86Row *row = x86_row(op);
    bool gathers = row->traits & GATHERS;
    for (unsigned i = 0; i < COUNT_OF(numbers); i++) {
        X86Instr instr = {op, size, .m = x86_register(numbers[i][2] % register_limit(op, 'M'))};
        instr.r = strchr(row->roles, 'R') ? numbers[i][0] % register_limit(op, 'R') : 0;
        instr.v = strchr(row->roles, 'V') ? numbers[i][1] % register_limit(op, 'V') : 0;
        instr.immediate = row->traits & IMM32 ? (uint64_t)immediates[i] : 0x50 + 0x10 * i;
        instr.mask = takes_mask(op) && (i % 3 > 0 || (gathers && size == 64)) ? i + 1 : 0;
        instr.zeroes = instr.mask && i % 2 && row->roles[0] != '-' && row->roles[0] != 'M' &&
                       !(row->traits & (COMPARES | GATHERS));
        instr.v = gathers && !instr.mask ? numbers[i][1] % 16 : instr.v;
        if (!(row->traits & (ONLY_MEMORY | GATHERS))) {
            add_row(listing, instr);
        }
        if (!(row->traits & NO_MEMORY) && (i < 2 || gathers)) {
            add_addresses(listing, instr, numbers[i][2]);
        }
    }
}

static void test_rows(Arena *arena)
{
    Listing listing = open_listing(arena);
    for (X86Op op = X86_BEFORE_FIRST + 1; op < X86_AFTER_LAST; op++) {
        size_t count = listing.expected.count;
        for (unsigned left = sizes_of(op); left; left &= left - 1) {
            add_forms(&listing, op, left & -left);
        }
        if (listing.expected.count == count) {
            arena_fail(arena, "the row %s has no test", row_names[op - VIR_OP_COUNT]);
        }
    }
    Lines actual = disassemble(&listing);
    for (size_t i = 0; i < MIN(actual.count, listing.ops.count); i++) {
        actual.items[i] = shorten(arena, actual.items[i], listing.ops.items[i]);
    }
    require_equal_lines(arena, &actual, &listing.expected);
}

// Sequences, which are compared with objdump's own text

static void expect(Listing *listing, const char *instructions)
{
    char *rest = arena_copy_string(listing->arena, instructions);
    for (char *line; (line = strtok_r(rest, ";", &rest));) {
        ARRAY_PUSH(listing->arena, &listing->expected, line + (line[0] == ' '));
    }
}

static void add(Listing *listing, VirInstr model, const Location locations[6],
                const char *instructions)
{
    x86_encode(&listing->assembler, located(listing->arena, model, locations));
    expect(listing, instructions);
}

static Location vector(unsigned number)
{
    return register_location(CLASS_VECTOR, number);
}

static Location mask(unsigned number)
{
    return register_location(CLASS_MASK, number);
}

static void add_frame_and_jumps(Listing *listing)
{
    static const MachineFrame frame = {4096, .used = {1 << RBX | 1 << RCX | 1 << 15}};
    Assembler *assembler = &listing->assembler;
    const Machine *machine = assembler->machine;
    assembler->frame = &frame;
    machine->enter(assembler);
    expect(listing, "endbr64; push rbx; push r15; mov rax,rsp; add rsp,0xffffffffffffeff8; and "
                    "rsp,0xffffffffffffffc0; mov QWORD PTR [rsp+0x1000],rax");
    machine->leave(assembler);
    expect(listing, "mov rsp,QWORD PTR [rsp+0x1000]; pop r15; pop rbx; vzeroupper; ret");

    // They turn from short to long on the way.
    static const char *const names[] = {"jo",  "jno", "jb",  "jae", "je",  "jne", "jbe", "ja", "js",
                                        "jns", "jp",  "jnp", "jl",  "jge", "jle", "jg",  "jmp"};
    for (unsigned i = 0; i < 4 * COUNT_OF(names); i++) {
        unsigned condition = i % COUNT_OF(names);
        machine->jump(assembler, condition < 16 ? condition : ALWAYS, 0);
        expect(listing, text_format(listing->arena, "%s 0x0", names[condition]));
    }
}

static void add_padding(Listing *listing)
{
    static const char *const no_ops[] = {"nop",
                                         "xchg ax,ax",
                                         "nop DWORD PTR [rax]",
                                         "nop DWORD PTR [rax+0x0]",
                                         "nop DWORD PTR [rax+rax*1+0x0]",
                                         "nop WORD PTR [rax+rax*1+0x0]",
                                         "nop DWORD PTR [rax+0x0]",
                                         "nop DWORD PTR [rax+rax*1+0x0]"};
    Assembler *assembler = &listing->assembler;
    for (unsigned gap = 1; gap <= COUNT_OF(no_ops); gap++) {
        while ((code_offset(assembler) + gap) % 64 != 0) {
            put_bytes(assembler, 0xCC, 1);
            expect(listing, "int3");
        }
        assembler->machine->align_loop(assembler);
        expect(listing, no_ops[gap - 1]);
    }
}

static void add_move(Listing *listing, VirInstr *value, Location from, Location to,
                     const char *instructions)
{
    VirInstr move = {VIR_MOVE,       value->type,        value->lanes,
                     .location = to, .operand_count = 1, .operands = &value};
    add(listing, move, (Location[6]){from}, instructions);
}

static void add_moves(Listing *listing)
{
    static const struct {
        IrType type;
        unsigned lanes;
        uint64_t bits;
        Location to;
        const char *instructions;
    } literals[] = {
        {IR_I64, 1, 0, RCX, "mov ecx,0x0"},
        {IR_I64, 1, UINT32_MAX, 9, "mov r9d,0xffffffff"},
        {IR_I64, 1, (uint64_t)INT32_MIN, 10, "mov r10,0xffffffff80000000"},
        {IR_I64, 1, 0x100000000, RSI, "movabs rsi,0x100000000"},
        {IR_I64, 1, (uint64_t)INT32_MIN - 1, 15, "movabs r15,0xffffffff7fffffff"},
        {IR_BOOL, 16, 1, CLASS_MASK * CLASS_SIZE + 3, "mov eax,0xffff; kmovw k3,eax"},
        {IR_F32, 16, 0, CLASS_VECTOR * CLASS_SIZE + 20, "vxorps xmm20,xmm20,xmm20"},
    };
    for (size_t i = 0; i < COUNT_OF(literals); i++) {
        VirInstr constant = {IR_CONSTANT, literals[i].type, literals[i].lanes, .is_splat = true,
                             .elements = &literals[i].bits};
        VirInstr value = {VIR_LITERAL, constant.type, constant.lanes, .fields.literal = &constant};
        add_move(listing, &value, NOWHERE, literals[i].to, literals[i].instructions);
    }
    VirInstr floats = {.type = IR_F32, .lanes = 16};
    VirInstr bools = {.type = IR_BOOL, .lanes = 16};
    add_move(listing, &floats, vector(17), vector(3), "vmovaps zmm3,zmm17");
    add_move(listing, &floats, vector(31), FIRST_SLOT + 64, "vmovups ZMMWORD PTR [rsp+0x40],zmm31");
    add_move(listing, &bools, mask(7), mask(1), "kmovw k1,k7");
    add_move(listing, &bools, mask(2), FIRST_SLOT + 8, "kmovw WORD PTR [rsp+0x8],k2");
    add_move(listing, &bools, FIRST_SLOT + 8, mask(2), "kmovw k2,WORD PTR [rsp+0x8]");
}

static VirInstr sequence(unsigned op, uint32_t operand_count, Location result, VirFields fields)
{
    return (VirInstr){
        op, IR_I32, 1, .location = result, .operand_count = operand_count, .fields = fields};
}

static void add_general_sequences(Listing *listing)
{
    add(listing, sequence(X86_WIDE, 2, RCX, (VirFields){.immediate = X86_IDIV, .size = 8}),
        (Location[6]){RSI, RDX, 9},
        "mov rax,rsi; mov r9,rdx; cqo; idiv r9; mov rcx,rax; mov rdx,r9");
    add(listing, sequence(X86_WIDE, 2, RDX, (VirFields){.immediate = X86_IDIV, .size = 4}),
        (Location[6]){RDX, RSI, 9}, "mov rax,rdx; mov r9,rdx; cdq; idiv esi; mov edx,eax");
    add(listing, sequence(X86_WIDE_HIGH, 2, RCX, (VirFields){.immediate = X86_DIV, .size = 4}),
        (Location[6]){RSI, RDI, RDX}, "mov rax,rsi; mov edx,0x0; div edi; mov ecx,edx");
    add(listing, sequence(X86_SET_BOOL, 0, RSI, (VirFields){.condition = IF_LESS}),
        (Location[6]){0}, "setl al; movzx esi,al");
    add(listing,
        sequence(X86_FLOATS_EQUAL, 2, NOWHERE, (VirFields){.immediate = X86_VUCOMISD, .size = 16}),
        (Location[6]){vector(1), vector(19)},
        "vucomisd xmm1,xmm19; lahf; and eax,0x4400; cmp eax,0x4000");
    add(listing, sequence(X86_COMPARE_EXCHANGE, 3, RSI, (VirFields){.form = FORM_BASE, .size = 8}),
        (Location[6]){RCX, 9, RSI}, "mov rax,rcx; lock cmpxchg QWORD PTR [rsi],r9; mov rsi,rax");
    VirFields minimum = {
        .immediate = X86_CMOVO, .condition = IF_GREATER, .form = FORM_BASE, .size = 4};
    add(listing, sequence(X86_UPDATE, 2, RCX, minimum), (Location[6]){RCX, RSI, RDI},
        text_format(listing->arena,
                    "mov eax,DWORD PTR [rsi]; mov rdi,rax; cmp eax,ecx; cmovg edi,ecx; lock "
                    "cmpxchg DWORD PTR [rsi],edi; jne %#x; mov ecx,eax",
                    code_offset(&listing->assembler) + 2));
    add(listing, sequence(X86_FENCE, 0, NOWHERE, (VirFields){.immediate = VIR_FENCE_STREAMING}),
        (Location[6]){0}, "sfence");
    add(listing, sequence(X86_FENCE, 0, NOWHERE, (VirFields){.immediate = VIR_FENCE_FULL}),
        (Location[6]){0}, "mov eax,0x0; lock or DWORD PTR [rsp-0x40],eax");
}

static void add_vector_sequences(Listing *listing)
{
    // Its target is left to the loader.
    add(listing, sequence(X86_CALL_LIBM, 2, vector(5), (VirFields){.immediate = 7}),
        (Location[6]){vector(2), vector(0)},
        "vmovaps xmm3,xmm0; vmovaps xmm0,xmm2; vmovaps xmm1,xmm3; mov edi,0x7; vzeroupper");
    expect(listing, text_format(listing->arena, "call %#x; vmovaps xmm5,xmm0",
                                listing->assembler.calls.items[0] + 4));

    VirInstr instr = {X86_VPGATHERDD, IR_I32, 16, .location = vector(16), .operand_count = 3};
    instr.fields = (VirFields){.form = FORM_BASE | FORM_INDEX | FORM_MASK, .size = 64};
    add(listing, instr, (Location[6]){RSI, vector(20), mask(1), mask(2)},
        "kmovw k2,k1; vxorps xmm16,xmm16,xmm16; vpgatherdd zmm16{k2},DWORD PTR [rsi+zmm20*1]");
    instr.op = X86_VFMADD231PS;
    instr.fields = (VirFields){.condition = NEGATES_PRODUCT, .size = 64};
    add(listing, instr, (Location[6]){vector(1), vector(16), vector(3)},
        "vfnmadd132ps zmm16,zmm3,zmm1");
    instr.fields.condition = NEGATES_ADDEND;
    add(listing, instr, (Location[6]){vector(16), vector(2), FIRST_SLOT},
        "vfmsub213ps zmm16,zmm2,ZMMWORD PTR [rsp]");
    instr.fields.condition = NEGATES_ADDEND | NEGATES_PRODUCT;
    add(listing, instr, (Location[6]){vector(1), vector(2), vector(16)},
        "vfnmsub231ps zmm16,zmm1,zmm2");

    instr.op = X86_VPTERNLOGD; // the first source chooses between the others
    instr.fields = (VirFields){.immediate = 0xCA, .size = 64};
    add(listing, instr, (Location[6]){vector(1), vector(16), vector(3)},
        "vpternlogd zmm16,zmm1,zmm3,0xe2");
    add(listing, instr, (Location[6]){vector(1), vector(2), vector(16)},
        "vpternlogd zmm16,zmm2,zmm1,0xd8");
    instr.op = X86_VPSUBD;
    instr.operand_count = 4;
    instr.fields = (VirFields){.form = FORM_MERGE | FORM_MASK, .size = 64};
    add(listing, instr, (Location[6]){vector(1), vector(2), vector(3), mask(4)},
        "vmovaps zmm16,zmm1; vpsubd zmm16{k4},zmm2,zmm3");
}

static void test_all(Arena *arena, void *unused)
{
    (void)unused;
    test_rows(arena);
    Listing listing = open_listing(arena);
    add_frame_and_jumps(&listing);
    add_padding(&listing);
    add_moves(&listing);
    add_general_sequences(&listing);
    add_vector_sequences(&listing);
    Lines actual = disassemble(&listing);
    require_equal_lines(arena, &actual, &listing.expected);
}

int main(void)
{
    return run_guarded(test_all);
}
