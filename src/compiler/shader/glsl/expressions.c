// The ops that give a value and touch no memory, each as one GLSL statement.
#include <string.h>

#include "compiler/shader/glsl/printer.h"

// In a template, $N is operand N, and #N the same as an `int`.
static const char *const templates[IR_OP_COUNT] = {
    [IR_ADD] = "$0 + $1",
    [IR_SUB] = "$0 - $1",
    [IR_MUL] = "$0 * $1",
    [IR_UDIV] = "$0 / $1",
    [IR_UREM] = "$0 % $1",
    [IR_AND] = "$0 & $1",
    [IR_OR] = "$0 | $1",
    [IR_XOR] = "$0 ^ $1",
    [IR_SHL] = "$0 << $1",
    [IR_LSHR] = "$0 >> $1",
    [IR_ASHR] = "uint(#0 >> $1)",
    [IR_SMIN] = "uint(min(#0, #1))",
    [IR_SMAX] = "uint(max(#0, #1))",
    [IR_UMIN] = "min($0, $1)",
    [IR_UMAX] = "max($0, $1)",
    [IR_CLZ] = "31u - uint(findMSB($0))",
    [IR_POPCOUNT] = "uint(bitCount($0))",
    [IR_EQ] = "$0 == $1",
    [IR_NE] = "$0 != $1",
    [IR_SLT] = "#0 < #1",
    [IR_SLE] = "#0 <= #1",
    [IR_ULT] = "$0 < $1",
    [IR_ULE] = "$0 <= $1",
    [IR_FADD] = "$0 + $1",
    [IR_FSUB] = "$0 - $1",
    [IR_FMUL] = "$0 * $1",
    [IR_FDIV] = "$0 / $1",
    [IR_FSQRT] = "sqrt($0)",
    [IR_FNEG] = "-$0",
    [IR_FABS] = "abs($0)",
    [IR_FMA] = "fma($0, $1, $2)",
    [IR_FMAD] = "fma($0, $1, $2)",
    [IR_FMIN] = "min($0, $1)",
    [IR_FMAX] = "max($0, $1)",
    [IR_FLOOR] = "floor($0)",
    [IR_CEIL] = "ceil($0)",
    [IR_FTRUNC] = "trunc($0)",
    [IR_RINT] = "roundEven($0)",
    [IR_FEQ] = "$0 == $1",
    [IR_FNE] = "$0 != $1",
    [IR_FLT] = "$0 < $1",
    [IR_FLE] = "$0 <= $1",
    [IR_GPU_RSQRT] = "inversesqrt($0)",
    [IR_GPU_EXP2] = "exp2($0)",
    [IR_GPU_LOG2] = "log2($0)",
    [IR_GPU_SIN] = "sin($0)",
    [IR_GPU_COS] = "cos($0)",
    [IR_ZEXT] = "uint($0)",
    [IR_SEXT] = "mix(0u, ~0u, $0)",
    [IR_FLOAT_TO_SINT] = "uint(int($0))",
    [IR_FLOAT_TO_UINT] = "uint($0)",
    [IR_SINT_TO_FLOAT] = "float(#0)",
    [IR_UINT_TO_FLOAT] = "float($0)",
    [IR_SELECT] = "mix($2, $1, $0)",
    [IR_SHUFFLE] = "subgroupShuffle($0, $1)",
    [IR_BALLOT] = "subgroupBallot($0 != 0u)[$1]",
};

static const char *const bool_templates[IR_OP_COUNT] = {
    [IR_AND] = "$0 && $1",
    [IR_OR] = "$0 || $1",
    [IR_XOR] = "$0 != $1",
};

static const char *const launch_names[IR_OP_COUNT] = {
    [IR_GLOBAL_ID] = "gl_GlobalInvocationID",
    [IR_LOCAL_ID] = "gl_LocalInvocationID",
    [IR_GROUP_ID] = "gl_WorkGroupID",
    [IR_GROUP_COUNT] = "gl_NumWorkGroups",
};

const char *glsl_type(Printer *printer, IrType type)
{
    if (type != IR_BOOL && type != IR_I32 && type != IR_F32) {
        arena_fail(printer->arena, "GLSL ES has no type for %s", ir_type_name(type));
    }
    return type == IR_BOOL ? "bool" : type == IR_F32 ? "float" : "uint";
}

// Floats are given by their bits, since drivers differ in how they read decimals.
const char *glsl_value(Printer *printer, const IrInstr *value)
{
    if (!ir_is_constant(value)) {
        return text_format(printer->arena, "v%u", value->id);
    }
    uint32_t bits = (uint32_t)value->bits;
    if (value->type == IR_BOOL) {
        return bits ? "true" : "false";
    }
    if (value->type == IR_F32) {
        return text_format(printer->arena, "uintBitsToFloat(0x%08xu)", bits);
    }
    return text_format(printer->arena, bits < 0x10000 ? "%uu" : "0x%xu", bits);
}

static const char *expand(Printer *printer, const char *template, const IrInstr *instr)
{
    Text text = {.arena = printer->arena};
    while (*template) {
        size_t plain = strcspn(template, "$#");
        text_append_bytes(&text, template, plain);
        template += plain;
        if (*template) {
            const char *operand = glsl_value(printer, instr->operands[template[1] - '0']);
            text_printf(&text, *template == '#' ? "int(%s)" : "%s", operand);
            template += 2;
        }
    }
    return text_string(&text);
}

static const char *template_of(const IrInstr *instr)
{
    if (instr->op == IR_BITCAST) {
        return instr->type == IR_F32 ? "uintBitsToFloat($0)" : "floatBitsToUint($0)";
    }
    if (instr->type != IR_BOOL || !bool_templates[instr->op]) {
        return templates[instr->op];
    }
    const IrInstr *second = instr->operands[1];
    bool is_not = instr->op == IR_XOR && ir_is_constant(second) && second->bits;
    return is_not ? "!$0" : bool_templates[instr->op];
}

static const char *expression(Printer *printer, const IrInstr *instr)
{
    Arena *arena = printer->arena;
    if (launch_names[instr->op]) {
        return text_format(arena, "%s.%c", launch_names[instr->op], "xyz"[instr->dimension]);
    }
    if (instr->op == IR_ARGUMENT) {
        uint32_t word = instr->argument_offset / 4;
        return text_format(arena, "words[%u].%c", word / 4, "xyzw"[word % 4]);
    }
    if (instr->op == IR_COMPONENT) {
        return text_format(arena, "v%u.%c", instr->operands[0]->id,
                           "xyzw"[instr->operands[1]->bits]);
    }
    if (!template_of(instr)) {
        arena_fail(arena, "GLSL ES has nothing for '%s'", ir_ops[instr->op].name);
    }
    return expand(printer, template_of(instr), instr);
}

// These give their results through parameters.
static void print_high_product(Printer *printer, const IrInstr *instr)
{
    unsigned id = instr->id;
    bool is_signed = instr->op == IR_SMULHI;
    print_line(printer, "%s high%u, low%u;", is_signed ? "int" : "uint", id, id);
    print_line(printer, "%s, high%u, low%u);",
               expand(printer, is_signed ? "imulExtended(#0, #1" : "umulExtended($0, $1", instr),
               id, id);
    print_line(printer, "%s v%u = uint(high%u);", glsl_type(printer, instr->type), id, id);
}

void print_expression(Printer *printer, const IrInstr *instr)
{
    if (instr->op == IR_SMULHI || instr->op == IR_UMULHI) {
        print_high_product(printer, instr);
        return;
    }
    bool is_precise = instr->type == IR_F32 && instr->op != IR_BITCAST &&
                      printer->shader->target->guarantees & SHADER_PRECISE;
    print_line(printer, "%s%s v%u = %s;", is_precise ? "precise " : "",
               glsl_type(printer, instr->type), instr->id, expression(printer, instr));
}
