// The extended instructions of OpenCL.std, each as the function of the library that it stands for.
#include <string.h>

#include "compiler/front/spirv/translator.h"
#include "compiler/printf_format.h"

enum {
    FIRST_ARGUMENT = 2, // among the operands, after the set and the instruction's number

    STD_VLOADN = 171,
    STD_VSTOREN,
    STD_VLOAD_HALF,
    STD_VLOAD_HALFN,
    STD_VSTORE_HALF,
    STD_VSTORE_HALF_R,
    STD_VSTORE_HALFN,
    STD_VSTORE_HALFN_R,
    STD_VLOADA_HALFN,
    STD_VSTOREA_HALFN,
    STD_VSTOREA_HALFN_R,
    STD_PRINTF = 184,
    STD_PREFETCH,
};

// By number. Each takes the operands as they are.
static const struct {
    const char *name;
    const char *signs;
} functions[] = {
    [0] = {"acos", "s"},
    [1] = {"acosh", "s"},
    [2] = {"acospi", "s"},
    [3] = {"asin", "s"},
    [4] = {"asinh", "s"},
    [5] = {"asinpi", "s"},
    [6] = {"atan", "s"},
    [7] = {"atan2", "s"},
    [8] = {"atanh", "s"},
    [9] = {"atanpi", "s"},
    [10] = {"atan2pi", "s"},
    [11] = {"cbrt", "s"},
    [12] = {"ceil", "s"},
    [13] = {"copysign", "s"},
    [14] = {"cos", "s"},
    [15] = {"cosh", "s"},
    [16] = {"cospi", "s"},
    [17] = {"erfc", "s"},
    [18] = {"erf", "s"},
    [19] = {"exp", "s"},
    [20] = {"exp2", "s"},
    [21] = {"exp10", "s"},
    [22] = {"expm1", "s"},
    [23] = {"fabs", "s"},
    [24] = {"fdim", "s"},
    [25] = {"floor", "s"},
    [26] = {"fma", "s"},
    [27] = {"fmax", "s"},
    [28] = {"fmin", "s"},
    [29] = {"fmod", "s"},
    [30] = {"fract", "s"},
    [31] = {"frexp", "s"},
    [32] = {"hypot", "s"},
    [33] = {"ilogb", "s"},
    [34] = {"ldexp", "s"},
    [35] = {"lgamma", "s"},
    [36] = {"lgamma_r", "s"},
    [37] = {"log", "s"},
    [38] = {"log2", "s"},
    [39] = {"log10", "s"},
    [40] = {"log1p", "s"},
    [41] = {"logb", "s"},
    [42] = {"mad", "s"},
    [43] = {"maxmag", "s"},
    [44] = {"minmag", "s"},
    [45] = {"modf", "s"},
    [46] = {"nan", "u"},
    [47] = {"nextafter", "s"},
    [48] = {"pow", "s"},
    [49] = {"pown", "s"},
    [50] = {"powr", "s"},
    [51] = {"remainder", "s"},
    [52] = {"remquo", "s"},
    [53] = {"rint", "s"},
    [54] = {"rootn", "s"},
    [55] = {"round", "s"},
    [56] = {"rsqrt", "s"},
    [57] = {"sin", "s"},
    [58] = {"sincos", "s"},
    [59] = {"sinh", "s"},
    [60] = {"sinpi", "s"},
    [61] = {"sqrt", "s"},
    [62] = {"tan", "s"},
    [63] = {"tanh", "s"},
    [64] = {"tanpi", "s"},
    [65] = {"tgamma", "s"},
    [66] = {"trunc", "s"},
    [67] = {"half_cos", "s"},
    [68] = {"half_divide", "s"},
    [69] = {"half_exp", "s"},
    [70] = {"half_exp2", "s"},
    [71] = {"half_exp10", "s"},
    [72] = {"half_log", "s"},
    [73] = {"half_log2", "s"},
    [74] = {"half_log10", "s"},
    [75] = {"half_powr", "s"},
    [76] = {"half_recip", "s"},
    [77] = {"half_rsqrt", "s"},
    [78] = {"half_sin", "s"},
    [79] = {"half_sqrt", "s"},
    [80] = {"half_tan", "s"},
    [81] = {"native_cos", "s"},
    [82] = {"native_divide", "s"},
    [83] = {"native_exp", "s"},
    [84] = {"native_exp2", "s"},
    [85] = {"native_exp10", "s"},
    [86] = {"native_log", "s"},
    [87] = {"native_log2", "s"},
    [88] = {"native_log10", "s"},
    [89] = {"native_powr", "s"},
    [90] = {"native_recip", "s"},
    [91] = {"native_rsqrt", "s"},
    [92] = {"native_sin", "s"},
    [93] = {"native_sqrt", "s"},
    [94] = {"native_tan", "s"},
    [95] = {"clamp", "s"},
    [96] = {"degrees", "s"},
    [97] = {"max", "s"},
    [98] = {"min", "s"},
    [99] = {"mix", "s"},
    [100] = {"radians", "s"},
    [101] = {"step", "s"},
    [102] = {"smoothstep", "s"},
    [103] = {"sign", "s"},
    [104] = {"cross", "s"},
    [105] = {"distance", "s"},
    [106] = {"length", "s"},
    [107] = {"normalize", "s"},
    [108] = {"fast_distance", "s"},
    [109] = {"fast_length", "s"},
    [110] = {"fast_normalize", "s"},
    [141] = {"abs", "s"},
    [142] = {"abs_diff", "s"},
    [143] = {"add_sat", "s"},
    [144] = {"add_sat", "u"},
    [145] = {"hadd", "s"},
    [146] = {"hadd", "u"},
    [147] = {"rhadd", "s"},
    [148] = {"rhadd", "u"},
    [149] = {"clamp", "s"},
    [150] = {"clamp", "u"},
    [151] = {"clz", "u"},
    [152] = {"ctz", "u"},
    [153] = {"mad_hi", "s"},
    [154] = {"mad_sat", "u"},
    [155] = {"mad_sat", "s"},
    [156] = {"max", "s"},
    [157] = {"max", "u"},
    [158] = {"min", "s"},
    [159] = {"min", "u"},
    [160] = {"mul_hi", "s"},
    [161] = {"rotate", "u"},
    [162] = {"sub_sat", "s"},
    [163] = {"sub_sat", "u"},
    [164] = {"upsample", "u"},
    [165] = {"upsample", "su"},
    [166] = {"popcount", "u"},
    [167] = {"mad24", "s"},
    [168] = {"mad24", "u"},
    [169] = {"mul24", "s"},
    [170] = {"mul24", "u"},
    [182] = {"shuffle", "u"},
    [183] = {"shuffle2", "u"},
    [186] = {"bitselect", "u"},
    [187] = {"select", "u"},
    [201] = {"abs", "u"},
    [202] = {"abs_diff", "u"},
    [203] = {"mul_hi", "u"},
    [204] = {"mad_hi", "u"},
};

static const char *width_suffix(Translator *translator, const SpirvType *type)
{
    return type->op == OpTypeVector ? text_format(translator->scratch, "%u", lane_count(type)) : "";
}

static Value load_vector(Translator *translator, uint32_t number)
{
    const SpirvType *type = result_type(translator);
    const char *stem = number == STD_VLOADN         ? "vload"
                       : number == STD_VLOADA_HALFN ? "vloada_half"
                                                    : "vload_half";
    const char *name =
        text_format(translator->scratch, "%s%s", stem, width_suffix(translator, type));
    Value arguments[] = {value_operand(translator, FIRST_ARGUMENT),
                         value_operand(translator, FIRST_ARGUMENT + 1)};
    return call_library(translator, type, (Formula){format_call(translator, name, 2), "u"},
                        arguments, COUNT_OF(arguments));
}

static Value store_vector(Translator *translator, uint32_t number)
{
    static const char *const roundings[] = {"_rte", "_rtz", "_rtp", "_rtn"};
    Value arguments[] = {value_operand(translator, FIRST_ARGUMENT),
                         value_operand(translator, FIRST_ARGUMENT + 1),
                         value_operand(translator, FIRST_ARGUMENT + 2)};
    const char *stem = number == STD_VSTOREN         ? "vstore"
                       : number >= STD_VSTOREA_HALFN ? "vstorea_half"
                                                     : "vstore_half";
    const char *rounding = "";
    if (number == STD_VSTORE_HALF_R || number == STD_VSTORE_HALFN_R ||
        number == STD_VSTOREA_HALFN_R) {
        uint32_t mode = literal_operand(translator, FIRST_ARGUMENT + 3);
        reject_unless(translator, mode < COUNT_OF(roundings), "there is no such rounding mode");
        rounding = roundings[mode];
    }
    const char *name = text_format(translator->scratch, "%s%s%s", stem,
                                   width_suffix(translator, arguments[0].type), rounding);
    return call_library(translator, NULL, (Formula){format_call(translator, name, 3), "u"},
                        arguments, COUNT_OF(arguments));
}

// The conversion of the format's next argument, or 0.
static char next_conversion(const char **format)
{
    for (const char *start; (start = strchr(*format, '%'));) {
        PrintfSpecifier specifier = printf_read_specifier(start);
        *format = specifier.end;
        if (specifier.conversion && specifier.conversion != '%') {
            return specifier.conversion;
        }
    }
    return 0;
}

static void append_literal(Text *call, const char *text)
{
    text_append(call, "\"");
    for (; *text; text++) {
        text_printf(call, "\\%03o", (unsigned char)*text);
    }
    text_append(call, "\"");
}

// The format is put in the call if it is known, since only it tells a string from an address.
static Value print(Translator *translator)
{
    Value pointer = pointer_operand(translator, FIRST_ARGUMENT);
    const char *format = known_string(pointer.parts.parts[0]);
    const Value *arguments = operands_from(translator, FIRST_ARGUMENT);
    uint32_t count = operand_count(translator) - FIRST_ARGUMENT;
    Text call = {.arena = translator->scratch};
    text_append(&call, "printf(");
    if (format) {
        append_literal(&call, format);
    } else {
        text_printf(&call, "(%s char *)a0", spell_space(pointer.type->space));
    }
    for (uint32_t i = 1; i < count; i++) {
        const SpirvType *type = arguments[i].type;
        if (format && next_conversion(&format) == 's' && type->op == OpTypePointer) {
            text_printf(&call, ", (%s char *)a%u", spell_space(type->space), i);
        } else {
            text_printf(&call, ", a%u", i);
        }
    }
    text_append(&call, ")");
    return call_library(translator, result_type(translator), (Formula){text_string(&call), "s"},
                        arguments, count);
}

uint32_t std_instruction_number(Translator *translator)
{
    const char *set = instruction_set_of(translator, translator->reader.at);
    if (strcmp(set, "OpenCL.std") != 0) {
        reject_op(translator, "the instruction set '%s' is not supported", set);
    }
    return literal_operand(translator, 1);
}

Value translate_op_extended(Translator *translator)
{
    uint32_t number = std_instruction_number(translator);
    switch (number) {
    case STD_VLOADN:
    case STD_VLOAD_HALF:
    case STD_VLOAD_HALFN:
    case STD_VLOADA_HALFN:
        return load_vector(translator, number);
    case STD_VSTOREN:
    case STD_VSTORE_HALF:
    case STD_VSTORE_HALF_R:
    case STD_VSTORE_HALFN:
    case STD_VSTORE_HALFN_R:
    case STD_VSTOREA_HALFN:
    case STD_VSTOREA_HALFN_R:
        return store_vector(translator, number);
    case STD_PRINTF:
        return print(translator);
    case STD_PREFETCH:
        return (Value){0};
    default:
        break;
    }
    if (number >= COUNT_OF(functions) || !functions[number].name) {
        reject_op(translator, "OpenCL.std has no instruction %u", number);
    }
    uint32_t count = operand_count(translator) - FIRST_ARGUMENT;
    Formula formula = {format_call(translator, functions[number].name, count),
                       functions[number].signs};
    return call_library(translator, result_type(translator), formula,
                        operands_from(translator, FIRST_ARGUMENT), count);
}
