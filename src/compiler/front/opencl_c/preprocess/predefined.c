// The macros that OpenCL C predefines. Each is only named here; its definition is read when it is
// first used, so a compilation pays little for the many that it never sees.
#include "compiler/front/opencl_c/preprocess/preprocessor.h"

#include <string.h>
#include <time.h>

#include "compiler/front/opencl_c/attribute_names.h"
#include "compiler/front/opencl_c/builtin_names.h"

// Each entry is what would follow #define.
static const char *const language_macros[] = {
    "__STDC__ 1",
    "__STDC_VERSION__ 199901L",
    "__ANYCL__ 1",
    "CL_VERSION_1_0 100",
    "CL_VERSION_1_1 110",
    "CL_VERSION_1_2 120",
    "CL_VERSION_2_0 200",
    "CL_VERSION_3_0 300",
    "CL_VERSION_3_1 310",
    "__ENDIAN_LITTLE__ 1",
    "__ROUNDING_MODE__ rte",
    "NULL ((void *)0)",
    "__kernel_exec(X, T) __kernel __attribute__((work_group_size_hint(X, 1, 1), vec_type_hint(T)))",
    "kernel_exec(X, T) __kernel_exec(X, T)",
    "CLK_LOCAL_MEM_FENCE 1",
    "CLK_GLOBAL_MEM_FENCE 2",
    "CLK_IMAGE_MEM_FENCE 4",
};

// What portable headers ask of the compiler. In #if, two missing names would compare as equal.
static const char *const layout_macros[] = {
    "__ORDER_LITTLE_ENDIAN__ 1234",
    "__ORDER_BIG_ENDIAN__ 4321",
    "__ORDER_PDP_ENDIAN__ 3412",
    "__BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__",
    "__LITTLE_ENDIAN__ 1",
    "__CHAR_BIT__ 8",
    "__SIZEOF_SHORT__ 2",
    "__SIZEOF_INT__ 4",
    "__SIZEOF_LONG__ 8",
    "__SIZEOF_LONG_LONG__ 16",
    "__SIZEOF_INT128__ 16",
    "__SIZEOF_FLOAT__ 4",
    "__SIZEOF_DOUBLE__ 8",
    "__SIZEOF_SIZE_T__ __SIZEOF_POINTER__",
    "__SIZEOF_PTRDIFF_T__ __SIZEOF_POINTER__",
};

static const char *const integer_macros[] = {
    "CHAR_BIT 8",
    "CHAR_MAX 127",
    "CHAR_MIN (-127 - 1)",
    "SCHAR_MAX 127",
    "SCHAR_MIN (-127 - 1)",
    "UCHAR_MAX 255",
    "SHRT_MAX 32767",
    "SHRT_MIN (-32767 - 1)",
    "USHRT_MAX 65535",
    "INT_MAX 2147483647",
    "INT_MIN (-2147483647 - 1)",
    "UINT_MAX 0xffffffff",
    "LONG_MAX 0x7fffffffffffffffL",
    "LONG_MIN (-0x7fffffffffffffffL - 1)",
    "ULONG_MAX 0xffffffffffffffffUL",
};

static const char *const float_macros[] = {
    "FLT_DIG 6",
    "FLT_MANT_DIG 24",
    "FLT_MAX_10_EXP +38",
    "FLT_MAX_EXP +128",
    "FLT_MIN_10_EXP -37",
    "FLT_MIN_EXP -125",
    "FLT_RADIX 2",
    "FLT_MAX 0x1.fffffep127f",
    "FLT_MIN 0x1.0p-126f",
    "FLT_EPSILON 0x1.0p-23f",
    "MAXFLOAT 0x1.fffffep127f",
    "HUGE_VALF (__builtin_inff())",
    "INFINITY (__builtin_inff())",
    "NAN (__builtin_nanf(\"\"))",
    "FP_ILOGB0 (-2147483647 - 1)",
    "FP_ILOGBNAN 2147483647",
    "M_E_F 2.71828182845904523536f",
    "M_LOG2E_F 1.44269504088896340736f",
    "M_LOG10E_F 0.434294481903251827651f",
    "M_LN2_F 0.693147180559945309417f",
    "M_LN10_F 2.30258509299404568402f",
    "M_PI_F 3.14159265358979323846f",
    "M_PI_2_F 1.57079632679489661923f",
    "M_PI_4_F 0.785398163397448309616f",
    "M_1_PI_F 0.318309886183790671538f",
    "M_2_PI_F 0.636619772367581343076f",
    "M_2_SQRTPI_F 1.12837916709551257390f",
    "M_SQRT2_F 1.41421356237309504880f",
    "M_SQRT1_2_F 0.707106781186547524401f",
};

static const char *const half_macros[] = {
    "HALF_DIG 3",
    "HALF_MANT_DIG 11",
    "HALF_MAX_10_EXP +4",
    "HALF_MAX_EXP +16",
    "HALF_MIN_10_EXP -4",
    "HALF_MIN_EXP -13",
    "HALF_RADIX 2",
    "HALF_MAX 0x1.ffcp15h",
    "HALF_MIN 0x1.0p-14h",
    "HALF_EPSILON 0x1.0p-10h",
    "M_E_H 2.71828h",
    "M_LOG2E_H 1.44270h",
    "M_LOG10E_H 0.434294h",
    "M_LN2_H 0.693147h",
    "M_LN10_H 2.30259h",
    "M_PI_H 3.14159h",
    "M_PI_2_H 1.57080h",
    "M_PI_4_H 0.785398h",
    "M_1_PI_H 0.318310h",
    "M_2_PI_H 0.636620h",
    "M_2_SQRTPI_H 1.12838h",
    "M_SQRT2_H 1.41421h",
    "M_SQRT1_2_H 0.707107h",
};

static const char *const double_macros[] = {
    "DBL_DIG 15",
    "DBL_MANT_DIG 53",
    "DBL_MAX_10_EXP +308",
    "DBL_MAX_EXP +1024",
    "DBL_MIN_10_EXP -307",
    "DBL_MIN_EXP -1021",
    "DBL_RADIX 2",
    "DBL_MAX 0x1.fffffffffffffp1023",
    "DBL_MIN 0x1.0p-1022",
    "DBL_EPSILON 0x1.0p-52",
    "HUGE_VAL (__builtin_inf())",
    "M_E 2.71828182845904523536",
    "M_LOG2E 1.44269504088896340736",
    "M_LOG10E 0.434294481903251827651",
    "M_LN2 0.693147180559945309417",
    "M_LN10 2.30258509299404568402",
    "M_PI 3.14159265358979323846",
    "M_PI_2 1.57079632679489661923",
    "M_PI_4 0.785398163397448309616",
    "M_1_PI 0.318309886183790671538",
    "M_2_PI 0.636619772367581343076",
    "M_2_SQRTPI 1.12837916709551257390",
    "M_SQRT2 1.41421356237309504880",
    "M_SQRT1_2 0.707106781186547524401",
};

static const char *const image_macros[] = {
    "CLK_NORMALIZED_COORDS_FALSE 0",
    "CLK_NORMALIZED_COORDS_TRUE 1",
    "CLK_ADDRESS_NONE 0",
    "CLK_ADDRESS_CLAMP_TO_EDGE 2",
    "CLK_ADDRESS_CLAMP 4",
    "CLK_ADDRESS_REPEAT 6",
    "CLK_ADDRESS_MIRRORED_REPEAT 8",
    "CLK_FILTER_NEAREST 0x10",
    "CLK_FILTER_LINEAR 0x20",
    "CLK_R 0x10B0",
    "CLK_A 0x10B1",
    "CLK_RG 0x10B2",
    "CLK_RA 0x10B3",
    "CLK_RGB 0x10B4",
    "CLK_RGBA 0x10B5",
    "CLK_BGRA 0x10B6",
    "CLK_ARGB 0x10B7",
    "CLK_INTENSITY 0x10B8",
    "CLK_LUMINANCE 0x10B9",
    "CLK_Rx 0x10BA",
    "CLK_RGx 0x10BB",
    "CLK_RGBx 0x10BC",
    "CLK_DEPTH 0x10BD",
    "CLK_sRGB 0x10BF",
    "CLK_sRGBx 0x10C0",
    "CLK_sRGBA 0x10C1",
    "CLK_sBGRA 0x10C2",
    "CLK_ABGR 0x10C3",
    "CLK_SNORM_INT8 0x10D0",
    "CLK_SNORM_INT16 0x10D1",
    "CLK_UNORM_INT8 0x10D2",
    "CLK_UNORM_INT16 0x10D3",
    "CLK_UNORM_SHORT_565 0x10D4",
    "CLK_UNORM_SHORT_555 0x10D5",
    "CLK_UNORM_INT_101010 0x10D6",
    "CLK_SIGNED_INT8 0x10D7",
    "CLK_SIGNED_INT16 0x10D8",
    "CLK_SIGNED_INT32 0x10D9",
    "CLK_UNSIGNED_INT8 0x10DA",
    "CLK_UNSIGNED_INT16 0x10DB",
    "CLK_UNSIGNED_INT32 0x10DC",
    "CLK_HALF_FLOAT 0x10DD",
    "CLK_FLOAT 0x10DE",
    "CLK_UNORM_INT_101010_2 0x10E0",
};

// Clang's names for what the language has. It counts C11's among the extensions only.
static const char *const known_features =
    "attribute_ext_vector_type attribute_overloadable attribute_deprecated_with_message "
    "attribute_unused_on_fields enumerator_attributes";
static const char *const known_extensions =
    "c_alignas c_alignof c_generic_selections c_static_assert cxx_binary_literals cxx_fixed_enum "
    "overloadable_unmarked pragma_clang_attribute_namespaces";

// Macros whose replacement is computed

static void append_number(Preprocessor *preprocessor, const Token *use, unsigned value,
                          TokenBuffer *result)
{
    const char *text = text_format(preprocessor->arena, "%u", value);
    Token token = {
        .kind = TOKEN_NUMBER, .location = use->location, .length = strlen(text), .text = text};
    append_token(preprocessor, result, token);
}

static void expand_line(Preprocessor *preprocessor, const Token *use, TokenSpan argument,
                        TokenBuffer *result)
{
    (void)argument;
    unsigned line = sources_place(preprocessor->sources, use->location).line;
    append_number(preprocessor, use, line, result);
}

static void expand_counter(Preprocessor *preprocessor, const Token *use, TokenSpan argument,
                           TokenBuffer *result)
{
    (void)argument;
    append_number(preprocessor, use, preprocessor->counter++, result);
}

static void expand_file(Preprocessor *preprocessor, const Token *use, TokenSpan argument,
                        TokenBuffer *result)
{
    (void)argument;
    const char *file = sources_place(preprocessor->sources, use->location).file;
    append_token(preprocessor, result, make_string_token(preprocessor, file, use->location));
}

// __DATE__ or __TIME__.
static void expand_clock(Preprocessor *preprocessor, const Token *use, TokenSpan argument,
                         TokenBuffer *result)
{
    (void)argument;
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    time_t seconds = time(NULL);
    struct tm now = {0};
    localtime_r(&seconds, &now);
    const char *text = token_spells(use, "__DATE__")
                           ? text_format(preprocessor->arena, "%.3s %2d %d",
                                         &months[3 * now.tm_mon], now.tm_mday, 1900 + now.tm_year)
                           : text_format(preprocessor->arena, "%02d:%02d:%02d", now.tm_hour,
                                         now.tm_min, now.tm_sec);
    append_token(preprocessor, result, make_string_token(preprocessor, text, use->location));
}

static void expand_has_include(Preprocessor *preprocessor, const Token *use, TokenSpan argument,
                               TokenBuffer *result)
{
    append_number(preprocessor, use, header_exists(preprocessor, use->location, argument), result);
}

static bool has_name(const Preprocessor *preprocessor, const Token *question, const char *name)
{
    const CompileTarget *target = preprocessor->request->target;
    if (token_spells(question, "__has_attribute")) {
        return attribute_kind(target, name) > ATTRIBUTE_REFUSED;
    }
    if (token_spells(question, "__has_builtin")) {
        return builtin_exists(preprocessor->arena, target, name);
    }
    return lists_gnu_name(known_features, name) ||
           (token_spells(question, "__has_extension") && lists_gnu_name(known_extensions, name));
}

// __has_attribute, __has_builtin, __has_extension or __has_feature.
static void expand_has_name(Preprocessor *preprocessor, const Token *use, TokenSpan argument,
                            TokenBuffer *result)
{
    if (argument.count != 1 || argument.items[0].kind != TOKEN_IDENTIFIER) {
        report_error(preprocessor->sources, use->location, "%s takes one name", use->name->text);
        append_number(preprocessor, use, 0, result);
        return;
    }
    append_number(preprocessor, use, has_name(preprocessor, use, argument.items[0].name->text),
                  result);
}

static const struct {
    const char *definition;
    MacroFunction *function;
} computed_macros[] = {
    {"__LINE__", expand_line},
    {"__FILE__", expand_file},
    {"__COUNTER__", expand_counter},
    {"__DATE__", expand_clock},
    {"__TIME__", expand_clock},
    {"_Pragma(...)", expand_pragma_operator},
    {"__has_include(...)", expand_has_include},
    {"__has_attribute(...)", expand_has_name},
    {"__has_builtin(...)", expand_has_name},
    {"__has_extension(...)", expand_has_name},
    {"__has_feature(...)", expand_has_name},
};

// Defining

// The library always sees the macro.
static Macro *predefine_name(Preprocessor *preprocessor, const char *text, size_t length,
                             const char *rest, bool is_for_program)
{
    Macro *macro = ARENA_NEW(preprocessor->arena, Macro);
    macro->is_predefined = true;
    macro->unread_definition = rest;
    Name *name = name_intern(&preprocessor->names, text, length);
    name->macros[MACROS_OF_LIBRARY] = macro;
    name->macros[MACROS_OF_PROGRAM] = is_for_program ? macro : NULL;
    return macro;
}

static Macro *predefine(Preprocessor *preprocessor, const char *definition, bool is_for_program)
{
    size_t length = strcspn(definition, " (");
    return predefine_name(preprocessor, definition, length, definition + length, is_for_program);
}

static void predefine_table(Preprocessor *preprocessor, const char *const *definitions,
                            size_t count, bool is_for_program)
{
    for (size_t i = 0; i < count; i++) {
        predefine(preprocessor, definitions[i], is_for_program);
    }
}

static void predefine_if(Preprocessor *preprocessor, bool condition, const char *definition)
{
    if (condition) {
        predefine(preprocessor, definition, true);
    }
}

static void predefine_words(Preprocessor *preprocessor, const char *list, bool is_for_program)
{
    while (list && *list != '\0') {
        size_t length = strcspn(list, " ");
        if (length > 0) {
            predefine_name(preprocessor, list, length, " 1", is_for_program);
        }
        list += length + strspn(list + length, " ");
    }
}

static void predefine_target(Preprocessor *preprocessor, const CompileTarget *target,
                             unsigned language_version)
{
    bool has_double = compile_target_has(target, "cl_khr_fp64");
    predefine_table(preprocessor, half_macros, COUNT_OF(half_macros),
                    compile_target_has(target, "cl_khr_fp16"));
    predefine_table(preprocessor, double_macros, COUNT_OF(double_macros), has_double);
    predefine_words(preprocessor, target->extensions, true);
    predefine_words(preprocessor, target->macros, true);
    predefine(preprocessor,
              target->pointer_bits == 64 ? "__SIZEOF_POINTER__ 8" : "__SIZEOF_POINTER__ 4", true);
    predefine(
        preprocessor,
        text_format(preprocessor->arena, "__OPENCL_VERSION__ %u", compile_target_version(target)),
        true);
    predefine_words(preprocessor, target->features, language_version >= 200);
    predefine_if(preprocessor, language_version >= 200, "ATOMIC_VAR_INIT(value) (value)");
    predefine_if(preprocessor, language_version >= 200, "ATOMIC_FLAG_INIT 0");
    bool has_pipes = language_version >= 200 && compile_target_has(target, FEATURE_PIPES);
    bool has_enqueue =
        language_version >= 200 && compile_target_has(target, FEATURE_DEVICE_ENQUEUE);
    predefine_if(preprocessor, has_pipes, "CLK_NULL_RESERVE_ID ((reserve_id_t)0)");
    predefine_if(preprocessor, has_enqueue, "CLK_NULL_EVENT ((clk_event_t)0)");
    predefine_if(preprocessor, has_enqueue, "CLK_NULL_QUEUE 0");
    predefine_if(preprocessor, target->has_images, "__IMAGE_SUPPORT__ 1");
    predefine_if(preprocessor, target->is_embedded_profile, "__EMBEDDED_PROFILE__ 1");
    predefine_if(preprocessor, target->has_fast_fma, "FP_FAST_FMAF 1");
    predefine_if(preprocessor, target->has_fast_fma && has_double, "FP_FAST_FMA 1");
}

static void predefine_options(Preprocessor *preprocessor, const BuildOptions *options)
{
    predefine(
        preprocessor,
        text_format(preprocessor->arena, "__OPENCL_C_VERSION__ %u", options->language_version),
        true);
    predefine_if(preprocessor, options->fast_relaxed_math, "__FAST_RELAXED_MATH__ 1");
    predefine_if(preprocessor, options->finite_math_only, "__FINITE_MATH_ONLY__ 1");

#define FLAG(name) options->name ? "__option_" #name " 1" : "__option_" #name " 0"
    const char *const flags[] = {
        FLAG(single_precision_constant),
        FLAG(denorms_are_zero),
        FLAG(correctly_rounded_divide_sqrt),
        FLAG(opt_disable),
        FLAG(mad_enable),
        FLAG(no_signed_zeros),
        FLAG(unsafe_math),
        FLAG(finite_math_only),
        FLAG(fast_relaxed_math),
        FLAG(uniform_work_group_size),
        FLAG(debug_info),
    };
#undef FLAG
    predefine_table(preprocessor, flags, COUNT_OF(flags), false);
}

void predefine_macros(Preprocessor *preprocessor)
{
    predefine_table(preprocessor, language_macros, COUNT_OF(language_macros), true);
    predefine_table(preprocessor, layout_macros, COUNT_OF(layout_macros), true);
    predefine_table(preprocessor, integer_macros, COUNT_OF(integer_macros), true);
    predefine_table(preprocessor, float_macros, COUNT_OF(float_macros), true);
    predefine_table(preprocessor, image_macros, COUNT_OF(image_macros), true);
    for (size_t i = 0; i < COUNT_OF(computed_macros); i++) {
        Macro *macro = predefine(preprocessor, computed_macros[i].definition, true);
        macro->function = computed_macros[i].function;
    }
    const CompileRequest *request = preprocessor->request;
    predefine_target(preprocessor, request->target, request->options->language_version);
    predefine_options(preprocessor, request->options);
}
