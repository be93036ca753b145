// The pure ops as GLSL expressions, with the results that ops.def gives them even where GLSL leaves
// them undefined.
//
// A driver may rearrange float arithmetic. `precise` forbids that; without it, the shader's macro H
// mixes each result with a zero that the driver cannot see. Even under `precise`, drivers turn
// !(a < b) into a >= b, which is wrong for NaN, so the macro T hides each float test likewise.
// F hides a factor of an extended product. Relaxed maths may not be rearranged either, since the
// built-in functions round by adding and subtracting a constant.
#include <math.h>
#include <string.h>

#include "compiler/shader/glsl/printer.h"

typedef enum Helper {
    HELPER_NONE,
    HELPER_SDIV,
    HELPER_SREM,
    HELPER_SMULHI,
    HELPER_UMULHI,
    HELPER_DIVIDE,
    HELPER_TO_SINT,
    HELPER_TO_UINT,
    HELPER_WITH_SIGN,
    HELPER_SQRT,
    HELPER_COUNT,
} Helper;

static const char *const helper_texts[HELPER_COUNT] = {
    [HELPER_SDIV] = "uint sdiv(int a, int b) {\n"
                    "  uint q = uint(abs(a)) / max(uint(abs(b)), 1u);\n"
                    "  return mix(mix(q, 0u - q, (a ^ b) < 0), 0u, b == 0);\n}\n",
    [HELPER_SREM] = "uint srem(int a, int b) {\n"
                    "  uint r = uint(abs(a)) % max(uint(abs(b)), 1u);\n"
                    "  return mix(r, 0u - r, a < 0);\n}\n",
    [HELPER_SMULHI] = "uint smulhi(uint a, uint b) {\n"
                      "  int high, low;\n"
                      "  imulExtended(int(F(a)), int(F(b)), high, low);\n"
                      "  return uint(high);\n}\n",
    [HELPER_UMULHI] = "uint umulhi(uint a, uint b) {\n"
                      "  uint high, low;\n"
                      "  umulExtended(F(a), F(b), high, low);\n"
                      "  return high;\n}\n",
    [HELPER_DIVIDE] = "float divide(float a, float b) {\n"
                      "  float scale = mix(1.0, 0.25, abs(b) > 8.0e37);\n"
                      "  EXACT float q = H(a * scale) / H(b * scale);\n"
                      "  return q;\n}\n",
    [HELPER_TO_SINT] =
        "uint to_sint(float x) {\n"
        "  uint size = floatBitsToUint(x) & 0x7fffffffu;\n"
        "  uint limit = 0x7fffffffu + (floatBitsToUint(x) >> 31);\n"
        "  return size < 0x4f000000u ? uint(int(x)) : size > 0x7f800000u ? 0u : limit;"
        "\n}\n",
    [HELPER_TO_UINT] =
        "uint to_uint(float x) {\n"
        "  uint bits = floatBitsToUint(x);\n"
        "  return bits < 0x4f800000u ? uint(x) : bits > 0x7f800000u ? 0u : ~0u;\n}\n",
    [HELPER_WITH_SIGN] = "float with_sign(float size, float x) {\n"
                         "  return uintBitsToFloat(floatBitsToUint(size) & 0x7fffffffu |\n"
                         "                         floatBitsToUint(x) & 0x80000000u);\n}\n",
    [HELPER_SQRT] =
        "float root(float x) {\n"
        "  uint bits = floatBitsToUint(x);\n"
        "  if ((bits & 0x7f800000u) == 0u) return uintBitsToFloat(bits & 0x80000000u);\n"
        "  return bits < 0x7f800000u ? sqrt(x)\n"
        "       : uintBitsToFloat(bits == 0x7f800000u ? bits : 0x7fc00000u);\n}\n",
};

// In a form, $N is operand N, and #N the same as an `int`. Adding MINUS_ZERO flushes a denormal
// where tests do, so that the wrong one of two is never chosen.
typedef struct OpTemplate {
    const char *text;
    Helper helper;
} OpTemplate;

static const OpTemplate forms[IR_OP_COUNT] = {
    [IR_ADD] = {"$0 + $1", 0},
    [IR_SUB] = {"$0 - $1", 0},
    [IR_MUL] = {"$0 * $1", 0},
    [IR_SMULHI] = {"smulhi($0, $1)", HELPER_SMULHI},
    [IR_UMULHI] = {"umulhi($0, $1)", HELPER_UMULHI},
    [IR_SDIV] = {"sdiv(#0, #1)", HELPER_SDIV},
    [IR_UDIV] = {"mix($0 / max($1, 1u), 0u, $1 == 0u)", 0},
    [IR_SREM] = {"srem(#0, #1)", HELPER_SREM},
    [IR_UREM] = {"$0 % max($1, 1u)", 0},
    [IR_AND] = {"$0 & $1", 0},
    [IR_OR] = {"$0 | $1", 0},
    [IR_XOR] = {"$0 ^ $1", 0},
    [IR_SHL] = {"$0 << ($1 & 31u)", 0},
    [IR_LSHR] = {"$0 >> ($1 & 31u)", 0},
    [IR_ASHR] = {"uint(#0 >> ($1 & 31u))", 0},
    [IR_SMIN] = {"uint(min(#0, #1))", 0},
    [IR_SMAX] = {"uint(max(#0, #1))", 0},
    [IR_UMIN] = {"min($0, $1)", 0},
    [IR_UMAX] = {"max($0, $1)", 0},
    [IR_CLZ] = {"31u - uint(findMSB($0))", 0},
    [IR_POPCOUNT] = {"uint(bitCount($0))", 0},
    [IR_EQ] = {"$0 == $1", 0},
    [IR_NE] = {"$0 != $1", 0},
    [IR_SLT] = {"#0 < #1", 0},
    [IR_SLE] = {"#0 <= #1", 0},
    [IR_ULT] = {"$0 < $1", 0},
    [IR_ULE] = {"$0 <= $1", 0},
    [IR_FADD] = {"H($0 + $1)", 0},
    [IR_FSUB] = {"H($0 - $1)", 0},
    [IR_FMUL] = {"H($0 * $1)", 0},
    [IR_FDIV] = {"H(divide($0, $1))", HELPER_DIVIDE},
    [IR_FSQRT] = {"H(root($0))", HELPER_SQRT},
    [IR_FNEG] = {"uintBitsToFloat(floatBitsToUint($0) ^ 0x80000000u)", 0},
    [IR_FABS] = {"uintBitsToFloat(floatBitsToUint($0) & 0x7fffffffu)", 0},
    [IR_FMA] = {"fma($0, $1, $2)", 0},
    [IR_FMAD] = {"H($0 * $1 + $2)", 0},
    [IR_FMIN] = {"H(mix($0, $1, T($1 < $0) || T($0 != H($0))) + MINUS_ZERO)", 0},
    [IR_FMAX] = {"H(mix($0, $1, T($0 < $1) || T($0 != H($0))) + MINUS_ZERO)", 0},
    [IR_FLOOR] = {"with_sign(floor($0), $0)", HELPER_WITH_SIGN},
    [IR_CEIL] = {"with_sign(ceil($0), $0)", HELPER_WITH_SIGN},
    [IR_FTRUNC] = {"with_sign(trunc($0), $0)", HELPER_WITH_SIGN},
    [IR_RINT] = {"with_sign(roundEven($0), $0)", HELPER_WITH_SIGN},
    [IR_FEQ] = {"T($0 == $1)", 0},
    [IR_FNE] = {"T($0 != $1)", 0},
    [IR_FLT] = {"T($0 < $1)", 0},
    [IR_FLE] = {"T($0 <= $1)", 0},
    [IR_GPU_RSQRT] = {"H(inversesqrt($0))", 0},
    [IR_GPU_EXP2] = {"H(exp2($0))", 0},
    [IR_GPU_LOG2] = {"H(log2($0))", 0},
    [IR_GPU_SIN] = {"sin($0)", 0},
    [IR_GPU_COS] = {"cos($0)", 0},
    [IR_ZEXT] = {"uint($0)", 0},
    [IR_SEXT] = {"mix(0u, ~0u, $0)", 0},
    [IR_FLOAT_TO_SINT] = {"to_sint($0)", HELPER_TO_SINT},
    [IR_FLOAT_TO_UINT] = {"to_uint($0)", HELPER_TO_UINT},
    [IR_SINT_TO_FLOAT] = {"H(float(#0))", 0},
    [IR_UINT_TO_FLOAT] = {"H(float($0 ^ ZERO))", 0}, // or NVIDIA takes it for the signed one
    [IR_BITCAST] = {"floatBitsToUint($0)", 0},
    [IR_SELECT] = {"mix($2, $1, $0)", 0},
};

// Shorter forms, for drivers that have the feature.
static const struct {
    const char *text;
    ShaderFeature feature;
} direct_forms[IR_OP_COUNT] = {
    [IR_FDIV] = {"H($0 / $1)", SHADER_FULL_RANGE_DIVISION},
    [IR_FSQRT] = {"H(sqrt($0))", SHADER_EXACT_SIGNS},
    [IR_FNEG] = {"-$0", SHADER_EXACT_SIGNS},
    [IR_FABS] = {"abs($0)", SHADER_EXACT_SIGNS},
    [IR_FMAD] = {"fma($0, $1, $2)", SHADER_PRECISE},
    [IR_FLOOR] = {"floor($0)", SHADER_EXACT_SIGNS},
    [IR_CEIL] = {"ceil($0)", SHADER_EXACT_SIGNS},
    [IR_FTRUNC] = {"trunc($0)", SHADER_EXACT_SIGNS},
    [IR_RINT] = {"roundEven($0)", SHADER_EXACT_SIGNS},
    [IR_FLOAT_TO_SINT] = {"uint(int($0))", SHADER_SATURATING_CONVERSIONS},
    [IR_FLOAT_TO_UINT] = {"uint($0)", SHADER_SATURATING_CONVERSIONS},
};

// Shorter forms, for a second operand that is known to be a valid count or divisor.
static const char *const unguarded_forms[IR_OP_COUNT] = {
    [IR_UDIV] = "$0 / $1",  [IR_UREM] = "$0 % $1",        [IR_SHL] = "$0 << $1",
    [IR_LSHR] = "$0 >> $1", [IR_ASHR] = "uint(#0 >> $1)",
};

static const char *const plain_tests[IR_OP_COUNT] = {
    [IR_FEQ] = "$0 == $1",
    [IR_FNE] = "$0 != $1",
    [IR_FLT] = "$0 < $1",
    [IR_FLE] = "$0 <= $1",
    [IR_FMIN] = "H(mix($0, $1, $1 < $0 || $0 != H($0)) + MINUS_ZERO)",
    [IR_FMAX] = "H(mix($0, $1, $0 < $1 || $0 != H($0)) + MINUS_ZERO)",
};

static const char *const bool_forms[IR_OP_COUNT] = {
    [IR_AND] = "$0 && $1",
    [IR_OR] = "$0 || $1",
    [IR_XOR] = "$0 != $1",
};

static bool hides_floats(const Printer *printer)
{
    return !has_feature(printer, SHADER_PRECISE);
}

static bool is_precise(const Printer *printer)
{
    return has_feature(printer, SHADER_PRECISE);
}

// A constant that is not 0, infinite, NaN, or so large that its reciprocal is denormal.
static bool is_ordinary_float(const IrInstr *value)
{
    if (!ir_is_constant(value) || value->type != IR_F32) {
        return false;
    }
    double size = fabs(ir_float_value(IR_F32, value->bits));
    return size >= 0x1p-126 && size <= 0x1p126;
}

static const char *shorter_form(Printer *printer, const IrInstr *instr)
{
    IrOp op = instr->op;
    const IrInstr *last = instr->operands[instr->operand_count - 1];
    if (instr->type == IR_BOOL && bool_forms[op]) {
        return op == IR_XOR && ir_is_constant(last) && last->bits ? "!$0" : bool_forms[op];
    }
    if (unguarded_forms[op]) {
        Range range = range_of(printer->ranges, last);
        bool is_safe = op == IR_UDIV || op == IR_UREM ? range.low > 0 || range.high < 0
                                                      : range.low >= 0 && range.high < 32;
        return is_safe ? unguarded_forms[op] : NULL;
    }
    // NVIDIA loses a negation that goes into a rotation and then a sum.
    if (op == IR_SUB && ir_is_constant(instr->operands[0]) && instr->operands[0]->bits == 0) {
        return "ZERO - $1";
    }
    if (op == IR_BITCAST && instr->type == IR_F32) {
        return "uintBitsToFloat($0)";
    }
    if ((op == IR_FMIN || op == IR_FMAX) && has_feature(printer, SHADER_MIN_DROPS_NAN) &&
        (printer->request->relaxed_math || is_ordinary_float(instr->operands[0]) ||
         is_ordinary_float(last))) {
        return op == IR_FMIN ? "H(min($0, $1))" : "H(max($0, $1))";
    }
    if (plain_tests[op] && has_feature(printer, SHADER_PLAIN_TESTS) &&
        (instr->type == IR_F32 || !printer->is_negated[instr->id])) {
        return plain_tests[op];
    }
    bool is_easy = op == IR_FDIV && (is_ordinary_float(last) || printer->request->relaxed_math);
    return is_easy || has_feature(printer, direct_forms[op].feature) ? direct_forms[op].text : NULL;
}

const char *glsl_type(IrType type)
{
    return type == IR_BOOL ? "bool" : type == IR_F32 ? "float" : "uint";
}

static const char *uniform_word(Printer *printer, uint32_t offset)
{
    uint32_t *number = map_get(&printer->word_numbers, &offset, sizeof offset);
    if (!number) {
        number = ARENA_NEW(printer->arena, uint32_t);
        *number = (uint32_t)printer->word_offsets.count;
        ARRAY_PUSH(printer->arena, &printer->word_offsets, offset);
        map_put(printer->arena, &printer->word_numbers, &offset, sizeof offset, number);
    }
    return text_format(printer->arena, "words[%u].%c", *number / 4, "xyzw"[*number % 4]);
}

static const char *glsl_constant(Printer *printer, const IrInstr *constant)
{
    uint32_t bits = (uint32_t)constant->bits;
    if (constant->type == IR_BOOL) {
        return bits ? "true" : "false";
    }
    if (constant->type != IR_F32) {
        return text_format(printer->arena, bits < 0x10000 ? "%uu" : "0x%xu", bits);
    }
    // Drivers drop sums and products with 0 in spite of `precise`, and mistreat NaN constants.
    bool is_plain = is_ordinary_float(constant) || (bits == 0 && printer->request->relaxed_math);
    if (is_plain) {
        return text_format(printer->arena, "uintBitsToFloat(0x%08xu)", bits);
    }
    return text_format(printer->arena, "uintBitsToFloat(0x%08xu ^ ZERO)", bits);
}

const char *glsl_value(Printer *printer, const IrInstr *value)
{
    if (ir_is_constant(value)) {
        return glsl_constant(printer, value);
    }
    return text_format(printer->arena, "v%u", value->id);
}

// The device claims no denormals. Drivers that keep some should at least agree on constants.
static const char *glsl_operand(Printer *printer, const IrInstr *instr, const IrInstr *operand)
{
    bool is_arithmetic = ir_ops[instr->op].rule == IR_RULE_FLOAT && instr->operand_count > 1;
    if (is_arithmetic && ir_is_constant(operand) && (operand->bits & 0x7f800000) == 0) {
        IrInstr zero = *operand;
        zero.bits &= 0x80000000;
        return glsl_constant(printer, &zero);
    }
    return glsl_value(printer, operand);
}

static const char *expand_form(Printer *printer, const char *form, const IrInstr *instr)
{
    Text text = {.arena = printer->arena};
    while (*form) {
        size_t plain = strcspn(form, "$#");
        text_append_bytes(&text, form, plain);
        form += plain;
        if (!*form) {
            break;
        }
        unsigned index = (unsigned)(form[1] - '0');
        const IrInstr *operand = instr->operands[index];
        // x - x, x / x and x == x are not what an optimiser takes them for.
        bool is_repeated = index == 1 && operand == instr->operands[0] && operand->type == IR_F32 &&
                           instr->op != IR_FMUL && instr->op != IR_FMAD;
        const char *wrapper = *form == '#' ? "int" : is_repeated ? "H" : NULL;
        if (wrapper) {
            text_printf(&text, "%s(%s)", wrapper, glsl_operand(printer, instr, operand));
        } else {
            text_append(&text, glsl_operand(printer, instr, operand));
        }
        form += 2;
    }
    return text_string(&text);
}

static const char *outside_value(Printer *printer, const IrInstr *instr)
{
    const char *name = instr->op == IR_LOCAL_ID      ? "gl_LocalInvocationID"
                       : instr->op == IR_GROUP_ID    ? "gl_WorkGroupID"
                       : instr->op == IR_GROUP_COUNT ? "gl_NumWorkGroups"
                                                     : NULL;
    if (name) {
        return text_format(printer->arena, "%s.%c", name, "xyz"[instr->dimension]);
    }
    if (instr->op != IR_ARGUMENT) {
        return NULL;
    }
    const char *word = uniform_word(printer, instr->argument_offset);
    return instr->type == IR_F32 ? text_format(printer->arena, "uintBitsToFloat(%s)", word) : word;
}

static const char *expression(Printer *printer, const IrInstr *instr)
{
    if (instr->operand_count == 0) {
        return outside_value(printer, instr);
    }
    const char *form = shorter_form(printer, instr);
    if (!form) {
        form = forms[instr->op].text;
        printer->helpers |= 1U << forms[instr->op].helper;
    }
    return form ? expand_form(printer, form, instr) : NULL;
}

void find_negations(Printer *printer)
{
    printer->is_negated = ARENA_ARRAY(printer->arena, bool, printer->function->id_count);
    for (const IrInstr *instr = printer->function->body.first; instr; instr = ir_walk(instr)) {
        bool is_positive = instr->op == IR_AND || instr->op == IR_OR || instr->op == IR_EXIT ||
                           (instr->op == IR_IF && instr->blocks[IR_THEN].first) ||
                           (instr->op == IR_SELECT && instr->type == IR_F32);
        for (uint32_t i = 0; i < instr->operand_count && !is_positive; i++) {
            printer->is_negated[instr->operands[i]->id] = true;
        }
    }
}

void print_pure_op(Printer *printer, const IrInstr *instr)
{
    bool is_supported = instr->type == IR_BOOL || instr->type == IR_I32 || instr->type == IR_F32;
    const char *value = is_supported ? expression(printer, instr) : NULL;
    if (!value) {
        arena_fail(printer->arena, "GLSL ES has nothing for '%s' of type %s",
                   ir_ops[instr->op].name, ir_type_name(instr->type));
    }
    bool is_exact = is_precise(printer) && instr->type == IR_F32 && instr->op != IR_BITCAST &&
                    instr->op != IR_ARGUMENT;
    print_line(printer, "%s%s v%u = %s;", is_exact ? "precise " : "", glsl_type(instr->type),
               instr->id, value);
}

void print_helpers(Printer *printer, Text *out)
{
    text_printf(out, "#define EXACT%s\n", is_precise(printer) ? " precise" : "");
    uint32_t zero = launch_words_offset(printer->request->kernel) + offsetof(LaunchWords, zero);
    text_printf(out, "#define ZERO %s\n", uniform_word(printer, zero));
    text_append(out, "#define MINUS_ZERO uintBitsToFloat(0x80000000u ^ ZERO)\n");
    text_printf(out, "#define H(a) %s\n",
                hides_floats(printer) ? "uintBitsToFloat(floatBitsToUint(a) ^ ZERO)" : "(a)");
    text_printf(out, "#define T(a) %s\n",
                printer->request->relaxed_math ? "(a)" : "((a) != (ZERO != 0u))");
    text_printf(out, "#define F(a) %s\n",
                has_feature(printer, SHADER_CONSTANT_FACTORS) ? "(a)" : "(a ^ ZERO)");
    for (Helper helper = HELPER_NONE + 1; helper < HELPER_COUNT; helper++) {
        if (printer->helpers & 1U << helper) {
            text_append(out, helper_texts[helper]);
        }
    }
}
