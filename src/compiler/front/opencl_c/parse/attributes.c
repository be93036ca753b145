// Attributes and pragmas.
#include <string.h>

#include "compiler/front/opencl_c/parse/parser.h"

enum {
    DEFAULT_ALIGNMENT = 16, // of `aligned` without a number, as in Clang
    ALIGNMENT_LIMIT = 1 << 16,
};

// They change nothing that a correct program can see.
static const char *const ignored_attributes[] = {
    "always_inline",
    "noinline",
    "unused",
    "used",
    "const",
    "pure",
    "noreturn",
    "nothrow",
    "deprecated",
    "endian",
    "nosvm",
    "convergent",
    "noduplicate",
    "may_alias",
    "visibility",
    "hot",
    "cold",
    "flatten",
    "nonnull",
    "fallthrough",
    "optnone",
    "weak",
    "warn_unused_result",
};

static bool is_named(const char *text, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(text, "__", 2) == 0 && strncmp(text + 2, name, length) == 0) {
        return strcmp(text + 2 + length, "__") == 0;
    }
    return strcmp(text, name) == 0;
}

// 1 after an error.
static uint32_t parse_count(Parser *parser, const char *what)
{
    Location location = parser_location(parser);
    int64_t value = 0;
    if (!parse_int64(parser, what, &value)) {
        return 1;
    }
    if (value < 1 || value > INT32_MAX) {
        check_error(parser->checker, location, "%s must be positive and below 2^31", what);
        return 1;
    }
    return (uint32_t)value;
}

static uint32_t parse_one_count(Parser *parser, const char *what)
{
    parser_expect(parser, '(');
    uint32_t count = parse_count(parser, what);
    parser_expect(parser, ')');
    return count;
}

static void add_alignment(Parser *parser, Location location, Attributes *attributes, uint32_t bytes)
{
    if (!is_power_of_two(bytes) || bytes > ALIGNMENT_LIMIT) {
        check_error(parser->checker, location, "an alignment must be a power of two, up to %d",
                    ALIGNMENT_LIMIT);
        return;
    }
    attributes->alignment = MAX(attributes->alignment, bytes);
}

void parse_alignas(Parser *parser, Attributes *attributes)
{
    Location location = parser_advance(parser)->location;
    parser_expect(parser, '(');
    bool is_type = parser_starts_type(parser, parser->reading.token);
    add_alignment(parser, location, attributes,
                  is_type ? type_alignment(parse_type_name(parser))
                          : parse_count(parser, "an alignment"));
    parser_expect(parser, ')');
}

static void add_kernel_attribute(Parser *parser, Attributes *attributes, const char *text)
{
    const char *before = attributes->for_kernel;
    if (!before || !strstr(before, text)) {
        attributes->for_kernel = before ? text_format(parser->arena, "%s %s", before, text) : text;
    }
}

static void parse_group_size(Parser *parser, Attributes *attributes, const char *name,
                             uint32_t *size)
{
    for (int i = 0; i < 3; i++) {
        parser_expect(parser, i == 0 ? '(' : ',');
        size[i] = parse_count(parser, "a work-group size");
    }
    parser_expect(parser, ')');
    add_kernel_attribute(
        parser, attributes,
        text_format(parser->arena, "%s(%u,%u,%u)", name, size[0], size[1], size[2]));
}

static void parse_type_hint(Parser *parser, Attributes *attributes)
{
    parser_expect(parser, '(');
    Location location = parser_location(parser);
    const Type *type = parse_type_name(parser);
    parser_expect(parser, ')');
    if (type->kind == TYPE_BOOL ||
        (type->kind != TYPE_ERROR && !type_is_arithmetic(type_lane(type)))) {
        check_error(parser->checker, location, "vec_type_hint takes a scalar or vector type");
    }
    add_kernel_attribute(
        parser, attributes,
        text_format(parser->arena, "vec_type_hint(%s)", check_spell(parser->checker, type)));
}

static void skip_attribute(Parser *parser, const Token *token)
{
    bool is_known = false;
    for (size_t i = 0; i < COUNT_OF(ignored_attributes); i++) {
        is_known |= is_named(token->name->text, ignored_attributes[i]);
    }
    // Ignoring one of these would change a type.
    if (is_named(token->name->text, "vector_size") || is_named(token->name->text, "mode") ||
        is_named(token->name->text, "address_space")) {
        check_error(parser->checker, token->location, "the attribute '%s' is not supported",
                    token->name->text);
    } else if (!is_known) {
        check_warning(parser->checker, token->location, "ignoring the unknown attribute '%s'",
                      token->name->text);
    }
    parser_skip_parentheses(parser);
}

static void parse_attribute(Parser *parser, Attributes *attributes)
{
    const Token *token = parser_advance(parser);
    const char *name = token->name->text;
    bool has_arguments = parser_at(parser, '(');
    if (is_named(name, "aligned")) {
        add_alignment(parser, token->location, attributes,
                      has_arguments ? parse_one_count(parser, "an alignment") : DEFAULT_ALIGNMENT);
    } else if (is_named(name, "packed")) {
        attributes->is_packed = true;
    } else if (is_named(name, "overloadable")) {
        attributes->is_overloadable = true;
    } else if (is_named(name, "ext_vector_type")) {
        attributes->vector_width = parse_one_count(parser, "a vector's width");
    } else if (is_named(name, "opencl_unroll_hint")) {
        attributes->unroll =
            has_arguments ? parse_one_count(parser, "an unroll count") : UINT32_MAX;
    } else if (is_named(name, "reqd_work_group_size")) {
        parse_group_size(parser, attributes, "reqd_work_group_size", attributes->required_size);
    } else if (is_named(name, "work_group_size_hint")) {
        parse_group_size(parser, attributes, "work_group_size_hint", (uint32_t[3]){0});
    } else if (is_named(name, "intel_reqd_sub_group_size") && parser->target->sub_group_size) {
        uint32_t size = parse_one_count(parser, "a sub-group size");
        if (!is_requirable_sub_group_size(size)) {
            check_error(parser->checker, token->location, "a sub-group size must be 8, 16 or 32");
        }
        attributes->required_sub_group_size = size;
        add_kernel_attribute(parser, attributes,
                             text_format(parser->arena, "intel_reqd_sub_group_size(%u)", size));
    } else if (is_named(name, "vec_type_hint")) {
        parse_type_hint(parser, attributes);
    } else {
        skip_attribute(parser, token);
    }
}

void parse_attributes(Parser *parser, Attributes *attributes)
{
    while (parser_accept_keyword(parser, KEYWORD_ATTRIBUTE)) {
        parser_enter(parser);
        parser_expect(parser, '(');
        parser_expect(parser, '(');
        do {
            if (parser_at(parser, TOKEN_IDENTIFIER)) {
                parse_attribute(parser, attributes);
            }
        } while (parser_accept(parser, ','));
        parser_expect(parser, ')');
        parser_expect(parser, ')');
        parser_leave(parser);
    }
}

static bool accept_word(Parser *parser, const char *word)
{
    const Token *token = parser->reading.token;
    return token->kind == TOKEN_IDENTIFIER && strcmp(token->name->text, word) == 0 &&
           parser_advance(parser);
}

static void parse_extension_pragma(Parser *parser)
{
    const Token *token = parser_advance(parser);
    if (token->kind != TOKEN_IDENTIFIER || !parser_accept(parser, ':')) {
        check_warning(parser->checker, token->location, "expected 'EXTENSION name : behavior'");
    } else if (accept_word(parser, "enable") &&
               !compile_target_has(parser->target, token->name->text)) {
        check_warning(parser->checker, token->location, "this device has no extension '%s'",
                      token->name->text);
    }
}

static uint32_t parse_unroll_pragma(Parser *parser)
{
    if (parser_at(parser, TOKEN_PRAGMA_END)) {
        return UINT32_MAX;
    }
    int64_t count = 0;
    parse_int64(parser, "an unroll count", &count);
    return (uint32_t)MIN(MAX(count, 1), INT32_MAX);
}

static void parse_pragma(Parser *parser, uint32_t *unroll)
{
    if (accept_word(parser, "unroll")) {
        *unroll = parse_unroll_pragma(parser);
    } else if (accept_word(parser, "nounroll")) {
        *unroll = 1;
    } else if (accept_word(parser, "OPENCL") || accept_word(parser, "STDC")) {
        if (accept_word(parser, "EXTENSION")) {
            parse_extension_pragma(parser);
        } else if (accept_word(parser, "FP_CONTRACT") && !parser->checker->in_library) {
            parser->checker->may_contract = !accept_word(parser, "OFF");
        }
    }
}

uint32_t parse_pragmas(Parser *parser)
{
    uint32_t unroll = 0;
    if (parser->reading.pragmas.count == 0 || parser->reading.error_token) {
        return unroll;
    }
    Reading outer = parser->reading;
    for (size_t i = 0; i < outer.pragmas.count; i++) {
        parser->reading =
            (Reading){.token = outer.pragmas.items[i] + 1, .file_scope = outer.file_scope};
        parse_pragma(parser, &unroll);
        parser->checker->is_muted = false;
    }
    parser->reading = outer;
    parser->reading.pragmas.count = 0;
    return unroll;
}
