// No instruction has a fast-math or no-wrap flag. A mask is written as a vector of i32s that are 0
// or -1, which LLVM keeps in registers as they are; it would squeeze a vector of i1 at every phi.
#include "compiler/codegen/llvm/print_llvm.h"

#include <inttypes.h>

#include "compiler/codegen/passes/passes.h"

enum {
    INSTRUCTION_LIMIT = 200000, // LLVM needs seconds for so many
};

#define TIDYING_PASSES "early-cse,simplifycfg,loop-mssa(licm),early-cse"
#define LOOP_PASSES "loop(loop-rotate,indvars),loop-vectorize"

static bool has_vectors(const VirFunction *function)
{
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        if (instr->lanes > 1) {
            return true;
        }
    }
    return false;
}

const char *llvm_passes(const VirFunction *function, bool has_scalar_code)
{
    if (!has_scalar_code) {
        return "function(" TIDYING_PASSES ",adce)";
    }
    // Where lanes are already inserted and extracted, as for packs, the SLP vectoriser of LLVM 14
    // and 15 can leave a use of an instruction that it has deleted. The next pass then crashes.
    if (has_vectors(function)) {
        return "function(" TIDYING_PASSES "," LOOP_PASSES ",simplifycfg,adce)";
    }
    return "function(" TIDYING_PASSES "," LOOP_PASSES ",slp-vectorizer,simplifycfg,adce)";
}

typedef struct Printer {
    Arena *arena;
    const VirFunction *function;
    const char **names; // by id
    Text allocations;
    Text body;
    Text declarations;
    Map declared;
    unsigned temporary_count;
} Printer;

// A value with its type, as LLVM writes them.
typedef struct Operand {
    const char *type;
    const char *name;
} Operand;

static const char *const type_names[IR_TYPE_COUNT] = {
    [IR_VOID] = "void", [IR_BOOL] = "i1",    [IR_I8] = "i8",
    [IR_I16] = "i16",   [IR_I32] = "i32",    [IR_I64] = "i64",
    [IR_F32] = "float", [IR_F64] = "double", [IR_POINTER] = "ptr",
};

// An "@" marks an intrinsic, whose name ends in its type.
static const char *const spellings[VIR_OP_COUNT] = {
    [IR_ADD] = "add",
    [IR_SUB] = "sub",
    [IR_MUL] = "mul",
    [IR_SDIV] = "sdiv",
    [IR_UDIV] = "udiv",
    [IR_SREM] = "srem",
    [IR_UREM] = "urem",
    [IR_AND] = "and",
    [IR_OR] = "or",
    [IR_XOR] = "xor",
    [IR_SHL] = "shl",
    [IR_LSHR] = "lshr",
    [IR_ASHR] = "ashr",
    [IR_SMIN] = "@smin",
    [IR_SMAX] = "@smax",
    [IR_UMIN] = "@umin",
    [IR_UMAX] = "@umax",
    [IR_CLZ] = "@ctlz",
    [VIR_CTZ] = "@cttz",
    [IR_POPCOUNT] = "@ctpop",
    [IR_EQ] = "icmp eq",
    [IR_NE] = "icmp ne",
    [IR_SLT] = "icmp slt",
    [IR_SLE] = "icmp sle",
    [IR_ULT] = "icmp ult",
    [IR_ULE] = "icmp ule",
    [IR_FADD] = "fadd",
    [IR_FSUB] = "fsub",
    [IR_FMUL] = "fmul",
    [IR_FDIV] = "fdiv",
    [IR_FNEG] = "fneg",
    [IR_FSQRT] = "@sqrt",
    [IR_FABS] = "@fabs",
    [IR_FMA] = "@fma",
    [IR_FLOOR] = "@floor",
    [IR_CEIL] = "@ceil",
    [IR_FTRUNC] = "@trunc",
    [IR_RINT] = "@rint",
    [IR_FEQ] = "fcmp oeq",
    [IR_FNE] = "fcmp une",
    [IR_FLT] = "fcmp olt",
    [IR_FLE] = "fcmp ole",
    [IR_TRUNC] = "trunc",
    [IR_ZEXT] = "zext",
    [IR_SEXT] = "sext",
    [IR_FLOAT_TO_SINT] = "fptosi",
    [IR_FLOAT_TO_UINT] = "fptoui",
    [IR_SINT_TO_FLOAT] = "sitofp",
    [IR_UINT_TO_FLOAT] = "uitofp",
    [IR_BITCAST] = "bitcast",
    [IR_POINTER_TO_INT] = "ptrtoint",
    [IR_INT_TO_POINTER] = "inttoptr",
};

static bool llvm_has(const VirInstr *instr, const void *unused)
{
    (void)unused;
    switch (instr->op) {
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
        return instr->fields.is_in_range && instr->lanes == 1;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_FLOAT_TO_SINT: // LLVM's saturating intrinsics would take the lanes one by one
    case IR_FLOAT_TO_UINT:
        return instr->fields.is_in_range;
    default:
        return instr->op != IR_FMIN && instr->op != IR_FMAX && instr->op != VIR_PERMUTE;
    }
}

// Types and operands

static const char *vector_of(const Printer *printer, const char *element, unsigned lanes)
{
    return lanes == 1 ? element : text_format(printer->arena, "<%u x %s>", lanes, element);
}

static const char *type_of(const Printer *printer, const VirInstr *value)
{
    return vector_of(printer, type_names[vir_is_mask(value) ? IR_I32 : value->type], value->lanes);
}

// How an intrinsic's name spells a type: "v8f32".
static const char *suffix_of(const Printer *printer, IrType type, unsigned lanes)
{
    const char *element = type == IR_POINTER ? "p0" : ir_type_name(type);
    return lanes == 1 ? element : text_format(printer->arena, "v%u%s", lanes, element);
}

static void append_scalar(const Printer *printer, IrType type, uint64_t bits, Text *out)
{
    IrType pointer_int = printer->function->pointer_int;
    if (type == IR_F32) { // LLVM's own notation is a double's, which would not keep a NaN's bits
        text_printf(out, "bitcast (i32 %" PRIu64 " to float)", bits);
    } else if (type == IR_F64) {
        text_printf(out, "0x%016" PRIX64, bits);
    } else if (type == IR_POINTER) {
        text_printf(out, "inttoptr (%s %" PRId64 " to ptr)", type_names[pointer_int],
                    ir_sign_extend(pointer_int, bits));
    } else {
        text_printf(out, "%" PRId64, ir_sign_extend(type, bits));
    }
}

static const char *spell_constant(const Printer *printer, const VirInstr *constant)
{
    if (vir_equals(constant, 0)) {
        return "zeroinitializer";
    }
    Text text = {.arena = printer->arena};
    const char *element = type_names[vir_is_mask(constant) ? IR_I32 : constant->type];
    for (unsigned lane = 0; lane < constant->lanes; lane++) {
        if (constant->lanes > 1) {
            text_printf(&text, "%s%s ", lane == 0 ? "<" : ", ", element);
        }
        append_scalar(printer, constant->type, vir_element(constant, lane), &text);
    }
    text_append(&text, constant->lanes > 1 ? ">" : "");
    return text_string(&text);
}

static Operand operand_of(const Printer *printer, const VirInstr *value)
{
    const char **name = &printer->names[value->id];
    if (!*name) {
        *name = vir_is_constant(value) ? spell_constant(printer, value)
                                       : text_format(printer->arena, "%%v%u", value->id);
    }
    return (Operand){type_of(printer, value), *name};
}

// Instructions

// Writes one instruction, and names its result unless the type is NULL.
PRINTF_LIKE(3, 4) static Operand emit(Printer *printer, const char *type, const char *format, ...)
{
    Operand result = {type, NULL};
    text_append(&printer->body, "  ");
    if (type) {
        result.name = text_format(printer->arena, "%%t%u", printer->temporary_count++);
        text_printf(&printer->body, "%s = ", result.name);
    }
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&printer->body, format, arguments);
    va_end(arguments);
    text_append(&printer->body, "\n");
    return result;
}

static Operand cast(Printer *printer, const char *op, Operand a, const char *type)
{
    return emit(printer, type, "%s %s %s to %s", op, a.type, a.name, type);
}

// A bool or a mask, as i1s.
static Operand predicate_of(Printer *printer, const VirInstr *value)
{
    Operand operand = operand_of(printer, value);
    if (!vir_is_mask(value)) {
        return operand;
    }
    return emit(printer, vector_of(printer, "i1", value->lanes), "icmp slt %s %s, zeroinitializer",
                operand.type, operand.name);
}

static Operand call(Printer *printer, const char *type, const char *name, size_t count,
                    const Operand *arguments)
{
    Text parameters = {.arena = printer->arena};
    Text list = {.arena = printer->arena};
    for (size_t i = 0; i < count; i++) {
        text_printf(&parameters, "%s%s", i ? ", " : "", arguments[i].type);
        text_printf(&list, "%s%s %s", i ? ", " : "", arguments[i].type, arguments[i].name);
    }
    if (!map_get_string(&printer->declared, name)) {
        map_put_string(printer->arena, &printer->declared, name, printer);
        text_printf(&printer->declarations, "declare %s @%s(%s) nounwind\n", type ? type : "void",
                    name, text_string(&parameters));
    }
    return emit(printer, type, "call %s @%s(%s)", type ? type : "void", name, text_string(&list));
}

static Operand print_spelled(Printer *printer, const VirInstr *instr)
{
    const char *spelling = spellings[instr->op];
    const char *type = type_of(printer, instr);
    Operand operands[3] = {0};
    size_t count = instr->operand_count;
    for (size_t i = 0; i < count; i++) {
        operands[i] = operand_of(printer, instr->operands[i]);
    }
    if (spelling[0] == '@') {
        if (instr->op == IR_CLZ || instr->op == VIR_CTZ) { // whether 0 is ruled out
            operands[count++] = (Operand){"i1", instr->op == VIR_CTZ ? "true" : "false"};
        }
        const char *suffix = suffix_of(printer, instr->type, instr->lanes);
        return call(printer, type, text_format(printer->arena, "llvm.%s.%s", spelling + 1, suffix),
                    count, operands);
    }
    if (ir_ops[instr->op].rule == IR_RULE_CONVERSION) {
        return cast(printer, spelling, predicate_of(printer, instr->operands[0]), type);
    }
    const char *direct = vir_is_test(instr) ? vector_of(printer, "i1", instr->lanes) : type;
    Operand result =
        emit(printer, direct, "%s %s %s%s%s", spelling, operands[0].type, operands[0].name,
             count > 1 ? ", " : "", count > 1 ? operands[1].name : "");
    return vir_is_test(instr) && instr->lanes > 1 ? cast(printer, "sext", result, type) : result;
}

static Operand multiply_high(Printer *printer, const VirInstr *instr)
{
    unsigned bits = ir_type_bits(instr->type);
    const char *element = text_format(printer->arena, "i%u", 2 * bits);
    const char *wide = vector_of(printer, element, instr->lanes);
    const char *extension = instr->op == IR_SMULHI ? "sext" : "zext";
    Operand a = cast(printer, extension, operand_of(printer, instr->operands[0]), wide);
    Operand b = cast(printer, extension, operand_of(printer, instr->operands[1]), wide);
    Operand product = emit(printer, wide, "mul %s %s, %s", wide, a.name, b.name);
    Text count = {.arena = printer->arena};
    for (unsigned lane = 0; instr->lanes > 1 && lane < instr->lanes; lane++) {
        text_printf(&count, "%s%s %u", lane ? ", " : "<", element, bits);
    }
    text_append(&count, instr->lanes > 1 ? ">" : text_format(printer->arena, "%u", bits));
    Operand high = emit(printer, wide, "lshr %s %s, %s", wide, product.name, text_string(&count));
    return cast(printer, "trunc", high, type_of(printer, instr));
}

// Moving lanes

// A shuffle has its own places. For any other op they count from `first` by `step`.
static Operand shuffle(Printer *printer, const VirInstr *instr, Operand a, Operand b,
                       unsigned lanes, unsigned first, unsigned step)
{
    Text list = {.arena = printer->arena};
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint64_t place =
            instr->op == VIR_SHUFFLE ? vir_element(instr->operands[2], lane) : first + lane * step;
        text_printf(&list, "%si32 %" PRIu64, lane ? ", " : "", place);
    }
    VirInstr shape = {.type = instr->type, .lanes = (uint8_t)lanes};
    return emit(printer, type_of(printer, &shape), "shufflevector %s %s, %s %s, <%u x i32> <%s>",
                a.type, a.name, b.type, b.name, lanes, text_string(&list));
}

static Operand insert(Printer *printer, Operand vector, Operand scalar, unsigned lane)
{
    return emit(printer, vector.type, "insertelement %s %s, %s %s, i32 %u", vector.type,
                vector.name, scalar.type, scalar.name, lane);
}

static Operand join(Printer *printer, const VirInstr *instr, unsigned first, unsigned count)
{
    unsigned lanes = count * instr->operands[0]->lanes;
    if (count == 1) {
        return operand_of(printer, instr->operands[first]);
    }
    if (lanes == count) {
        Operand vector = {type_of(printer, instr), "poison"};
        for (unsigned lane = 0; lane < count; lane++) {
            vector = insert(printer, vector, operand_of(printer, instr->operands[lane]), lane);
        }
        return vector;
    }
    Operand low = join(printer, instr, first, count / 2);
    Operand high = join(printer, instr, first + count / 2, count / 2);
    return shuffle(printer, instr, low, high, lanes, 0, 1);
}

static Operand splat(Printer *printer, const VirInstr *instr)
{
    Operand scalar = operand_of(printer, instr->operands[0]);
    scalar = vir_is_mask(instr) ? cast(printer, "sext", scalar, "i32") : scalar;
    Operand nothing = {type_of(printer, instr), "poison"};
    return shuffle(printer, instr, insert(printer, nothing, scalar, 0), nothing, instr->lanes, 0,
                   0);
}

static Operand ask_mask(Printer *printer, const VirInstr *instr)
{
    unsigned lanes = instr->operands[0]->lanes;
    Operand bits = cast(printer, "bitcast", predicate_of(printer, instr->operands[0]),
                        text_format(printer->arena, "i%u", lanes));
    if (instr->op == VIR_MASK_BITS) {
        return lanes == 32 ? bits : cast(printer, "zext", bits, "i32");
    }
    bool is_any = instr->op == VIR_ANY;
    return emit(printer, "i1", "icmp %s %s %s, %d", is_any ? "ne" : "eq", bits.type, bits.name,
                is_any ? 0 : -1);
}

// Memory

static Operand offset(Printer *printer, Operand pointer, Operand bytes, unsigned lanes)
{
    return emit(printer, vector_of(printer, "ptr", lanes), "getelementptr i8, %s %s, %s %s",
                pointer.type, pointer.name, bytes.type, bytes.name);
}

static Operand access_with_mask(Printer *printer, const VirInstr *instr)
{
    Operand address = operand_of(printer, instr->operands[0]);
    Operand alignment = {"i32", text_format(printer->arena, "%u", instr->fields.alignment)};
    Operand mask = predicate_of(printer, instr->operands[instr->operand_count - 1]);
    const VirInstr *value = instr->op == VIR_MASKED_STORE ? instr->operands[1] : instr;
    const char *suffix = suffix_of(printer, value->type, value->lanes);
    if (instr->op == VIR_MASKED_STORE) {
        Operand arguments[] = {operand_of(printer, value), address, alignment, mask};
        return call(printer, NULL, text_format(printer->arena, "llvm.masked.store.%s.p0", suffix),
                    COUNT_OF(arguments), arguments);
    }
    bool is_gather = instr->op == VIR_GATHER;
    if (is_gather) {
        Operand offsets = operand_of(printer, instr->operands[1]);
        bool are_pointers = instr->operands[1]->type == IR_POINTER;
        address = are_pointers ? offsets : offset(printer, address, offsets, instr->lanes);
    }
    const char *name =
        text_format(printer->arena, "llvm.masked.%s.%s.%s", is_gather ? "gather" : "load", suffix,
                    suffix_of(printer, IR_POINTER, is_gather ? instr->lanes : 1));
    Operand arguments[] = {address, alignment, mask, {type_of(printer, instr), "zeroinitializer"}};
    return call(printer, arguments[3].type, name, COUNT_OF(arguments), arguments);
}

static Operand update_atomically(Printer *printer, const VirInstr *instr)
{
    static const char *const updates[IR_ATOMIC_COUNT] = {
        [IR_ATOMIC_ADD] = "add",   [IR_ATOMIC_AND] = "and",   [IR_ATOMIC_OR] = "or",
        [IR_ATOMIC_XOR] = "xor",   [IR_ATOMIC_SMIN] = "min",  [IR_ATOMIC_SMAX] = "max",
        [IR_ATOMIC_UMIN] = "umin", [IR_ATOMIC_UMAX] = "umax", [IR_ATOMIC_EXCHANGE] = "xchg",
    };
    const char *type = type_of(printer, instr);
    const char *address = operand_of(printer, instr->operands[0]).name;
    const char *value = operand_of(printer, instr->operands[1]).name;
    if (instr->fields.atomic == IR_ATOMIC_LOAD) {
        return emit(printer, type, "load atomic %s, ptr %s seq_cst, align %u", type, address,
                    ir_type_bits(instr->type) / 8);
    }
    if (instr->fields.atomic != IR_ATOMIC_COMPARE_EXCHANGE) {
        return emit(printer, type, "atomicrmw %s ptr %s, %s %s seq_cst",
                    updates[instr->fields.atomic], address, type, value);
    }
    Operand pair = emit(printer, "", "cmpxchg ptr %s, %s %s, %s %s seq_cst seq_cst", address, type,
                        value, type, operand_of(printer, instr->operands[2]).name);
    return emit(printer, type, "extractvalue { %s, i1 } %s, 0", type, pair.name);
}

static Operand fence(Printer *printer, VirFence kind)
{
    if (kind == VIR_FENCE_STREAMING) {
        return call(printer, NULL, "llvm.x86.sse.sfence", 0, NULL);
    }
    return emit(printer, NULL, "fence %sseq_cst",
                kind == VIR_FENCE_COMPILER ? "syncscope(\"singlethread\") " : "");
}

// Control flow

static Operand end_block(Printer *printer, const VirInstr *instr)
{
    static const char *const weights[] = {"", ", !prof !0", ", !prof !1"};
    VirBlock *const *successors = instr->block->successors;
    if (instr->op == VIR_BRANCH) {
        return emit(printer, NULL, "br i1 %s, label %%b%u, label %%b%u%s",
                    operand_of(printer, instr->operands[0]).name, successors[0]->id,
                    successors[1]->id, weights[instr->fields.likelihood]);
    }
    return instr->op == VIR_JUMP ? emit(printer, NULL, "br label %%b%u", successors[0]->id)
                                 : emit(printer, NULL, "ret void");
}

// A phi names values that are printed after it. Each gets that name from a cast that does nothing.
static Operand print_phi(Printer *printer, const VirInstr *phi)
{
    Operand result = operand_of(printer, phi);
    text_printf(&printer->body, "  %s = phi %s", result.name, result.type);
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        text_printf(&printer->body, "%s [%s, %%b%u]", i ? "," : "",
                    operand_of(printer, phi->operands[i]).name,
                    phi->block->predecessors.items[i]->id);
    }
    text_append(&printer->body, "\n");
    return result;
}

static Operand print_instr(Printer *printer, const VirInstr *instr)
{
    const char *type = type_of(printer, instr);
    const VirFields *fields = &instr->fields;
    Operand a = instr->operand_count > 0 ? operand_of(printer, instr->operands[0]) : (Operand){0};
    Operand b = instr->operand_count > 1 ? operand_of(printer, instr->operands[1]) : a;
    switch (instr->op) {
    case IR_PARAMETER:
        return (Operand){type, text_format(printer->arena, "%%p%u", fields->parameter)};
    case VIR_CONSTANT_DATA:
        return (Operand){type, "@constants"};
    case VIR_STACK:
        text_printf(&printer->allocations, "  %%s%u = alloca [%u x i8], align %u\n", instr->id,
                    fields->stack_size, MIN(fields->stack_size, 32));
        return (Operand){type, text_format(printer->arena, "%%s%u", instr->id)};
    case IR_SMULHI:
    case IR_UMULHI:
        return multiply_high(printer, instr);
    case IR_FLOAT_RESIZE:
        return cast(printer, instr->type == IR_F64 ? "fpext" : "fptrunc", a, type);
    case IR_HALF_TO_FLOAT:
        a = cast(printer, "bitcast", a, vector_of(printer, "half", instr->lanes));
        return cast(printer, "fpext", a, type);
    case IR_FLOAT_TO_HALF:
        a = cast(printer, "fptrunc", a, vector_of(printer, "half", instr->lanes));
        return cast(printer, "bitcast", a, type);
    case IR_SELECT:
        a = predicate_of(printer, instr->operands[0]);
        return emit(printer, type, "select %s %s, %s %s, %s %s", a.type, a.name, type, b.name, type,
                    operand_of(printer, instr->operands[2]).name);
    case IR_OFFSET:
        return offset(printer, a, b, instr->lanes);
    case IR_LIBM:
        return call(printer, type, LIBM_SYMBOL, 3,
                    (Operand[]){{"i32", text_format(printer->arena, "%u", fields->libm)}, a, b});
    case VIR_SPLAT:
        return splat(printer, instr);
    case VIR_EXTRACT:
        return emit(printer, type, "extractelement %s %s, i32 %s", a.type, a.name, b.name);
    case VIR_SLICE:
        return shuffle(printer, instr, a, a, instr->lanes, fields->first_lane, 1);
    case VIR_SHUFFLE:
        return shuffle(printer, instr, a, b, instr->lanes, 0, 0);
    case VIR_JOIN:
        return join(printer, instr, 0, instr->operand_count);
    case VIR_ANY:
    case VIR_ALL:
    case VIR_MASK_BITS:
        return ask_mask(printer, instr);
    case IR_LOAD:
        return emit(printer, type, "load %s, ptr %s, align %u%s", type, a.name, fields->alignment,
                    fields->is_invariant ? ", !invariant.load !{}" : "");
    case IR_STORE:
        return emit(printer, NULL, "store %s %s, ptr %s, align %u%s", b.type, b.name, a.name,
                    fields->alignment, fields->is_streaming ? ", !nontemporal !2" : "");
    case VIR_MASKED_LOAD:
    case VIR_GATHER:
    case VIR_MASKED_STORE:
        return access_with_mask(printer, instr);
    case IR_ATOMIC:
        return update_atomically(printer, instr);
    case IR_FENCE:
        return fence(printer, fields->fence);
    case VIR_PHI:
        return print_phi(printer, instr);
    case VIR_JUMP:
    case VIR_BRANCH:
    case VIR_RETURN:
        return end_block(printer, instr);
    default:
        if (!spellings[instr->op]) {
            arena_fail(printer->arena, "native code has no '%s'", vir_op_name(instr->op));
        }
        return print_spelled(printer, instr);
    }
}

// The module

static void append_bytes(Text *types, Text *values, const uint8_t *bytes, size_t size)
{
    text_printf(types, "[%zu x i8]", size);
    text_printf(values, "[%zu x i8] c\"", size);
    for (size_t i = 0; i < size; i++) {
        static const char digits[] = "0123456789ABCDEF";
        char escape[] = {'\\', digits[bytes[i] >> 4], digits[bytes[i] & 15]};
        text_append_bytes(values, escape, sizeof escape);
    }
    text_append(values, "\"");
}

// One packed structure: runs of bytes, and between them the pointers from one constant to another.
static void print_data(const VirFunction *function, Text *out)
{
    const VirData *data = &function->data;
    Text types = {.arena = out->arena};
    Text values = {.arena = out->arena};
    size_t start = 0;
    for (size_t i = 0; i < data->pointers.count; i++) {
        const VirDataPointer *pointer = &data->pointers.items[i];
        append_bytes(&types, &values, data->bytes + start, pointer->offset - start);
        text_append(&types, ", ptr, ");
        text_printf(&values, ", ptr getelementptr (i8, ptr @constants, i64 %" PRId64 "), ",
                    pointer->target);
        start = pointer->offset + vir_type_size(function, IR_POINTER);
    }
    append_bytes(&types, &values, data->bytes + start, data->size - start);
    text_printf(out, "@constants = private constant <{ %s }> <{ %s }>, align %u\n\n",
                text_string(&types), text_string(&values), data->alignment);
}

void print_llvm(VirFunction *function, Text *out)
{
    if (function->id_count > INSTRUCTION_LIMIT) {
        arena_fail(function->arena, "its code would have more than %d instructions",
                   INSTRUCTION_LIMIT);
    }
    vir_expand(function, llvm_has, NULL);
    Arena *arena = out->arena;
    Printer printer = {
        .arena = arena,
        .function = function,
        .names = ARENA_ARRAY(arena, const char *, function->id_count),
        .allocations.arena = arena,
        .body.arena = arena,
        .declarations.arena = arena,
    };
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        if (!instr->previous) {
            text_printf(&printer.body, "b%u:\n", instr->block->id);
        }
        Operand result = print_instr(&printer, instr);
        const char **name = &printer.names[instr->id];
        if (*name && *name != result.name) {
            text_printf(&printer.body, "  %s = bitcast %s %s to %s\n", *name, result.type,
                        result.name, result.type);
        }
        *name = result.name;
    }

    print_data(function, out);
    text_append(out, "define void @" ENTRY_SYMBOL
                     "(ptr %p0, i64 %p1, i64 %p2, i64 %p3, i64 %p4) #0 {\n");
    text_append(out, text_string(&printer.allocations));
    text_append(out, "  br label %b0\n");
    text_append(out, text_string(&printer.body));
    text_append(out, "}\n\n");
    text_append(out, text_string(&printer.declarations));
    text_append(out, "\nattributes #0 = { nounwind \"no-builtins\" \"no-jump-tables\"=\"true\" "
                     "\"min-legal-vector-width\"=\"512\" }\n"
                     "!0 = !{!\"branch_weights\", i32 100, i32 1}\n"
                     "!1 = !{!\"branch_weights\", i32 1, i32 100}\n"
                     "!2 = !{i32 1}\n");
}
