// Attributes, and the types that some of them make.
#include <string.h>

#include "compiler/front/opencl_c/attribute_names.h"
#include "compiler/front/opencl_c/parse/parser.h"

enum {
    DEFAULT_ALIGNMENT = 16, // of `aligned` without a number, as in Clang
    ALIGNMENT_LIMIT = 1 << 16,
};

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

static void add_alignment(Parser *parser, Location location, Attributes *attributes, uint64_t bytes)
{
    if (!is_power_of_two(bytes) || bytes > ALIGNMENT_LIMIT) {
        check_error(parser->checker, location, "an alignment must be a power of two, up to %d",
                    ALIGNMENT_LIMIT);
        return;
    }
    attributes->alignment = MAX(attributes->alignment, (uint32_t)bytes);
}

void parse_alignas(Parser *parser, Attributes *attributes)
{
    Location location = parser_advance(parser)->location;
    parser_expect(parser, '(');
    int64_t bytes = 0;
    if (parser_starts_type(parser, parser->reading.token)) {
        bytes = type_alignment(parse_type_name(parser));
    } else {
        parse_int64(parser, "an alignment", &bytes);
    }
    if (bytes != 0) {
        add_alignment(parser, location, attributes, (uint64_t)bytes);
    }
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

static void parse_sub_group_size(Parser *parser, Location location, Attributes *attributes)
{
    uint32_t size = parse_one_count(parser, "a sub-group size");
    if (!is_requirable_sub_group_size(size)) {
        check_error(parser->checker, location, "a sub-group size must be 8, 16 or 32");
    }
    attributes->required_sub_group_size = size;
    add_kernel_attribute(parser, attributes,
                         text_format(parser->arena, "intel_reqd_sub_group_size(%u)", size));
}

static void parse_sub_group_share(Parser *parser, Location location, Attributes *attributes)
{
    parser_expect(parser, '(');
    const char *share = parse_text(parser);
    parser_expect(parser, ')');
    bool is_half = strcmp(share, "half") == 0;
    if (!is_half && strcmp(share, "full") != 0) {
        check_error(parser->checker, location, "a sub-group's size must be \"half\" or \"full\"");
    }
    attributes->required_sub_group_size = is_half ? HALF_SUB_GROUP : 0;
    add_kernel_attribute(parser, attributes,
                         text_format(parser->arena, "qcom_reqd_sub_group_size(\"%s\")", share));
}

// A type with the size of one of GCC's machine modes, or NULL.
static const Type *mode_type(const Parser *parser, const char *name)
{
    static const char *const modes[] = {
        [TYPE_CHAR] = "QI byte", [TYPE_SHORT] = "HI", [TYPE_INT] = "SI",   [TYPE_LONG] = "DI",
        [TYPE_INT128] = "TI",    [TYPE_HALF] = "HF",  [TYPE_FLOAT] = "SF", [TYPE_DOUBLE] = "DF"};
    for (TypeKind kind = 0; kind < COUNT_OF(modes); kind++) {
        if (lists_gnu_name(modes[kind], name)) {
            return type_basic(kind);
        }
    }
    return lists_gnu_name("word unwind_word pointer", name) ? check_size_type(parser->checker)
                                                            : NULL;
}

static void parse_mode(Parser *parser, Attributes *attributes)
{
    parser_expect(parser, '(');
    Location location = parser_location(parser);
    const Name *name = parser_expect_name(parser);
    parser_expect(parser, ')');
    attributes->mode = name ? mode_type(parser, name->text) : NULL;
    if (name && !attributes->mode) {
        check_error(parser->checker, location, "the mode '%s' is not supported", name->text);
    }
}

static void parse_attribute(Parser *parser, Attributes *attributes)
{
    const Token *token = parser_advance(parser);
    const char *name = token->name->text;
    bool has_arguments = parser_at(parser, '(');
    switch (attribute_kind(parser->target, name)) {
    case ATTRIBUTE_ALIGNED:
        add_alignment(parser, token->location, attributes,
                      has_arguments ? parse_one_count(parser, "an alignment") : DEFAULT_ALIGNMENT);
        return;
    case ATTRIBUTE_PACKED:
        attributes->is_packed = true;
        return;
    case ATTRIBUTE_MS_STRUCT:
        attributes->is_ms_struct = true;
        return;
    case ATTRIBUTE_MODE:
        parse_mode(parser, attributes);
        return;
    case ATTRIBUTE_VECTOR_SIZE:
        attributes->vector_size = parse_one_count(parser, "a vector's size");
        return;
    case ATTRIBUTE_VECTOR_WIDTH:
        attributes->vector_width = parse_one_count(parser, "a vector's width");
        return;
    case ATTRIBUTE_OVERLOADABLE:
        attributes->is_overloadable = true;
        return;
    case ATTRIBUTE_UNROLL:
        attributes->unroll =
            has_arguments ? parse_one_count(parser, "an unroll count") : UINT32_MAX;
        return;
    case ATTRIBUTE_REQUIRED_GROUP_SIZE:
        parse_group_size(parser, attributes, "reqd_work_group_size", attributes->required_size);
        return;
    case ATTRIBUTE_GROUP_SIZE_HINT:
        parse_group_size(parser, attributes, "work_group_size_hint", (uint32_t[3]){0});
        return;
    case ATTRIBUTE_SUB_GROUP_SIZE:
        parse_sub_group_size(parser, token->location, attributes);
        return;
    case ATTRIBUTE_SUB_GROUP_SHARE:
        parse_sub_group_share(parser, token->location, attributes);
        return;
    case ATTRIBUTE_TYPE_HINT:
        parse_type_hint(parser, attributes);
        return;
    case ATTRIBUTE_REFUSED:
        check_error(parser->checker, token->location, "the attribute '%s' is not supported", name);
        break;
    case ATTRIBUTE_UNKNOWN:
        check_warning(parser->checker, token->location, "ignoring the unknown attribute '%s'",
                      name);
        break;
    default:
        break;
    }
    parser_skip_parentheses(parser);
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

static const Type *vector_of(Parser *parser, Location location, const Type *element, uint32_t width)
{
    const Type *vector = width > 1 ? type_vector(element, width) : NULL;
    return vector ? vector
                  : check_error(parser->checker, location, "there is no vector of %u '%s'", width,
                                check_spell(parser->checker, element))
                        ->type;
}

static const Type *gnu_vector_of(Parser *parser, Location location, const Type *element,
                                 uint32_t size)
{
    uint32_t element_size = MAX(type_size(element), 1);
    if (size % element_size != 0) {
        return check_error(parser->checker, location,
                           "a vector's size must be a multiple of its elements' size")
            ->type;
    }
    Type *vector =
        type_copy(parser->arena, vector_of(parser, location, element, size / element_size));
    vector->is_gnu_vector = true;
    return vector;
}

static const Type *type_in_mode(Parser *parser, Location location, const Type *type,
                                const Type *mode)
{
    const Type *lane = type_lane(type);
    if (!type_is_arithmetic(lane) || type_is_float(lane) != type_is_float(mode)) {
        return check_error(parser->checker, location, "this mode does not suit a '%s'",
                           check_spell(parser->checker, type))
            ->type;
    }
    if (type->kind == TYPE_VECTOR) {
        return check_error(parser->checker, location, "a mode cannot change a vector's elements")
            ->type;
    }
    const Type *result =
        type_is_float(mode) ? mode : type_integer(mode->size, type_is_signed(type));
    return parser_allows_type(parser, location, result) ? result : type_basic(TYPE_ERROR);
}

const Type *apply_type_attributes(Parser *parser, Location location, const Attributes *attributes,
                                  const Type *type)
{
    const Type *result = type;
    if (attributes->mode && result->kind != TYPE_ERROR) {
        result = type_in_mode(parser, location, result, attributes->mode);
    }
    if (attributes->vector_size && result->kind != TYPE_ERROR) {
        result = gnu_vector_of(parser, location, result, attributes->vector_size);
    }
    if (attributes->vector_width > 1 && result->kind != TYPE_ERROR) {
        result = vector_of(parser, location, result, attributes->vector_width);
    }
    return result == type ? type : type_qualified(parser->arena, result, type->qualifiers);
}
