// Splits an option string into words much as a shell would, and looks each one up in a table.
#include "compiler/front/opencl_c/options.h"

#include <stdlib.h>
#include <string.h>

enum {
    COMPILING = 1 << STAGE_BUILD | 1 << STAGE_COMPILE,
    LINKING = 1 << STAGE_LINK,
    LONGEST_NUMBER = 6,
    NO_FIELD = -1, // a permission or a request that changes nothing here
};

typedef struct FlagOption {
    const char *spelling;
    int field; // the offset of a bool in BuildOptions
    unsigned stages;
} FlagOption;

#define FIELD(name) ((int)offsetof(BuildOptions, name))

static const FlagOption flag_options[] = {
    {"-cl-single-precision-constant", FIELD(single_precision_constant), COMPILING},
    {"-cl-denorms-are-zero", FIELD(denorms_are_zero), COMPILING | LINKING},
    {"-cl-fp32-correctly-rounded-divide-sqrt", FIELD(correctly_rounded_divide_sqrt), COMPILING},
    {"-cl-opt-disable", FIELD(opt_disable), COMPILING},
    {"-cl-mad-enable", FIELD(mad_enable), COMPILING},
    {"-cl-no-signed-zeros", FIELD(no_signed_zeros), COMPILING | LINKING},
    {"-cl-no-signed-zeroes", FIELD(no_signed_zeros), COMPILING | LINKING},
    {"-cl-unsafe-math-optimizations", FIELD(unsafe_math), COMPILING | LINKING},
    {"-cl-finite-math-only", FIELD(finite_math_only), COMPILING | LINKING},
    {"-cl-fast-relaxed-math", FIELD(fast_relaxed_math), COMPILING | LINKING},
    {"-cl-uniform-work-group-size", FIELD(uniform_work_group_size), COMPILING},
    {"-cl-kernel-arg-info", FIELD(kernel_arg_info), COMPILING},
    {"-w", FIELD(no_warnings), COMPILING},
    {"-Werror", FIELD(warnings_are_errors), COMPILING},
    {"-create-library", FIELD(create_library), LINKING},
    {"-enable-link-options", FIELD(enable_link_options), LINKING},
    {"-cl-no-subgroup-ifp", NO_FIELD, COMPILING | LINKING},
    {"-cl-strict-aliasing", NO_FIELD, COMPILING},
    {"-g", FIELD(debug_info), COMPILING | LINKING},
};

static const struct {
    const char *spelling;
    unsigned version;
} language_options[] = {
    {"-cl-std=CL1.0", 100}, {"-cl-std=CL1.1", 110}, {"-cl-std=CL1.2", 120},
    {"-cl-std=CL2.0", 200}, {"-cl-std=CL3.0", 300}, {"-cl-std=CL3.1", 310},
};

// A final * stands for any ending. These only tune the vendor's compiler, but for those with a
// field: an unsigned if the option takes a number, and otherwise a bool.
static const struct {
    const char *spelling;
    const char *extension;
    int field;
    bool takes_number;
    bool is_unemulated;
} vendor_options[] = {
    {"-cl-nv-maxrregcount", "cl_nv_compiler_options", FIELD(register_limit), .takes_number = true},
    {"-cl-nv-opt-level", "cl_nv_compiler_options", NO_FIELD, .takes_number = true},
    {"-cl-nv-verbose", "cl_nv_compiler_options", NO_FIELD, .takes_number = false},
    {"-cl-arm-non-uniform-work-group-size", "cl_arm_non_uniform_work_group_size",
     FIELD(non_uniform_work_group_size), .takes_number = false},
    {"-cl-intel-*", "cl_intel_driver_diagnostics", NO_FIELD, .takes_number = false},
    {"-cl-std=CLC++*", "cl_ext_cxx_for_opencl", NO_FIELD, .is_unemulated = true},
    {"-spir-std=*", "cl_khr_spir", NO_FIELD, .is_unemulated = true},
    {"-x", "cl_khr_spir", NO_FIELD, .is_unemulated = true},
    {"-qcom-*", "cl_qcom_ext_host_ptr", NO_FIELD, .takes_number = false},
};

typedef struct OptionParser {
    Arena *arena;
    BuildStage stage;
    BuildOptions *options;
    Text *log;
    ARRAY(const char *) words;
    size_t next;
} OptionParser;

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

static bool is_blank(char c)
{
    return is_one_of(c, " \t\n\r\f\v");
}

// The length of 'x' or '\x' at this point, or 0. Its quotes belong to a macro's body.
static size_t character_constant_length(const char *at)
{
    size_t inside = at[0] == '\'' && at[1] == '\\' ? 2 : 1;
    return at[0] == '\'' && at[inside] != '\0' && at[inside + 1] == '\'' ? inside + 2 : 0;
}

// Returns what follows the word, or NULL if a quote is left open.
static const char *read_word(const char *at, Text *word)
{
    char quote = '\0';
    while (*at != '\0' && (quote || !is_blank(*at))) {
        size_t constant = !quote && word->length > 0 ? character_constant_length(at) : 0;
        if (constant) {
            text_append_bytes(word, at, constant);
            at += constant;
        } else if (*at == '\\' && is_one_of(at[1], "\"' \\")) {
            text_append_bytes(word, at + 1, 1);
            at += 2;
        } else if (*at == quote) {
            quote = '\0';
            at++;
        } else if (!quote && is_one_of(*at, "\"'")) {
            quote = *at++;
        } else {
            text_append_bytes(word, at++, 1);
        }
    }
    return quote ? NULL : at;
}

static bool split_words(OptionParser *parser, const char *at)
{
    while (*at != '\0') {
        if (is_blank(*at)) {
            at++;
            continue;
        }
        Text word = {.arena = parser->arena};
        at = read_word(at, &word);
        if (!at) {
            text_append(parser->log, "error: a quote in the options is never closed\n");
            return false;
        }
        ARRAY_PUSH(parser->arena, &parser->words, text_string(&word));
    }
    return true;
}

// -D, -U or -I, whose value is the rest of the word or else the next word.
static bool parse_valued_option(OptionParser *parser, const char *word)
{
    const char *value = word + 2;
    if (*value == '\0') {
        if (parser->next == parser->words.count) {
            text_printf(parser->log, "error: option '%s' needs a value\n", word);
            return false;
        }
        value = parser->words.items[parser->next++];
    }
    if (word[1] == 'I') {
        ARRAY_PUSH(parser->arena, &parser->options->include_folders, value);
    } else {
        MacroOption macro = {.text = value, .is_undefine = word[1] == 'U'};
        ARRAY_PUSH(parser->arena, &parser->options->macros, macro);
    }
    return true;
}

// It follows an equals sign, or is the next word.
static bool parse_number(OptionParser *parser, const char *word, unsigned *number)
{
    const char *equals = strchr(word, '=');
    const char *digits = equals ? equals + 1 : "";
    if (!equals && parser->next < parser->words.count) {
        digits = parser->words.items[parser->next++];
    }
    size_t length = strspn(digits, "0123456789");
    if (length == 0 || length > LONGEST_NUMBER || digits[length] != '\0') {
        text_printf(parser->log, "error: option '%.200s' needs a number\n", word);
        return false;
    }
    *number = (unsigned)strtoul(digits, NULL, 10);
    return true;
}

static bool is_vendor_option(size_t row, const char *word)
{
    const char *spelling = vendor_options[row].spelling;
    size_t length = strcspn(spelling, "*");
    return strncmp(word, spelling, length) == 0 &&
           (spelling[length] == '*' || word[length] == '\0' ||
            (word[length] == '=' && vendor_options[row].takes_number));
}

static bool parse_vendor_option(OptionParser *parser, size_t row, const char *word)
{
    VendorOption option = {word, vendor_options[row].extension, vendor_options[row].is_unemulated};
    ARRAY_PUSH(parser->arena, &parser->options->vendor_options, option);
    if (option.is_unemulated) {
        parser->next = parser->words.count; // what follows may be its value
    }
    int field = vendor_options[row].field;
    void *member = field == NO_FIELD ? NULL : (char *)parser->options + field;
    if (vendor_options[row].takes_number) {
        unsigned unused = 0;
        return parse_number(parser, word, member ? member : &unused);
    }
    if (member) {
        *(bool *)member = true;
    }
    return true;
}

static bool parse_option(OptionParser *parser, const char *word)
{
    bool is_linking = parser->stage == STAGE_LINK;
    if (!is_linking && word[0] == '-' && is_one_of(word[1], "DUI")) {
        return parse_valued_option(parser, word);
    }
    for (size_t i = 0; !is_linking && i < COUNT_OF(language_options); i++) {
        if (strcmp(word, language_options[i].spelling) == 0) {
            parser->options->language_version = language_options[i].version;
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(flag_options); i++) {
        const FlagOption *flag = &flag_options[i];
        if (strcmp(word, flag->spelling) == 0 && (flag->stages & 1U << parser->stage)) {
            if (flag->field != NO_FIELD) {
                *(bool *)((char *)parser->options + flag->field) = true;
            }
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(vendor_options); i++) {
        if (is_vendor_option(i, word)) {
            return parse_vendor_option(parser, i, word);
        }
    }
    text_printf(parser->log, "error: '%.200s' is not an option of the %s\n", word,
                is_linking ? "linker" : "compiler");
    return false;
}

static void add_implied_options(BuildOptions *options)
{
    options->finite_math_only |= options->fast_relaxed_math;
    options->unsafe_math |= options->fast_relaxed_math;
    options->no_signed_zeros |= options->unsafe_math;
    options->mad_enable |= options->unsafe_math;
}

bool build_options_parse(Arena *arena, const char *text, BuildStage stage, BuildOptions *options,
                         Text *log)
{
    *options = (BuildOptions){.language_version = 120};
    OptionParser parser = {.arena = arena, .stage = stage, .options = options, .log = log};
    if (text && !split_words(&parser, text)) {
        return false;
    }
    while (parser.next < parser.words.count) {
        if (!parse_option(&parser, parser.words.items[parser.next++])) {
            return false;
        }
    }
    if (options->enable_link_options && !options->create_library) {
        text_append(log, "error: '-enable-link-options' needs '-create-library'\n");
        return false;
    }
    add_implied_options(options);
    return true;
}
