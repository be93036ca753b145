// Enum specifiers. An enum is a copy of the integer type that holds its values.
#include "compiler/front/opencl_c/parse/parser.h"

typedef struct Enumeration {
    const Type *fixed_type; // from `enum tag : type`; else NULL
    SymbolList enumerators;
    Int128 next;
    Int128 least;
    Int128 greatest;
} Enumeration;

static bool holds(const Type *type, Int128 value)
{
    return int128_equal(value, int128_wrap(value, 8 * type->size, type_is_signed(type)));
}

static const Type *smallest_type(Int128 least, Int128 greatest, unsigned size, bool is_signed)
{
    const Type *type = type_integer(size, is_signed);
    while (!holds(type, least) || !holds(type, greatest)) {
        type = type_integer(2 * type->size, is_signed);
    }
    return type;
}

static void set_value(Parser *parser, Symbol *enumerator, const Type *type, Int128 value)
{
    enumerator->type = type;
    enumerator->constant = check_integer(parser->checker, enumerator->location, type, value);
}

static void parse_enumerator(Parser *parser, Enumeration *enumeration)
{
    Location location = parser_location(parser);
    Name *name = parser_expect_name(parser);
    parse_attributes(parser, &(Attributes){0});
    Int128 value = enumeration->next;
    const Type *type = smallest_type(value, value, sizeof(int32_t), true);
    if (parser_accept(parser, '=')) {
        const Expr *given = parse_integer_constant(parser, "an enumerator's value");
        value = expr_failed(given) ? (Int128){0} : constant_as_int128(given);
        type = holds(type_basic(TYPE_INT), value) ? type_basic(TYPE_INT) : given->type;
    }
    if (!name) {
        return;
    }
    if (scope_find_here(parser, name, false)) {
        check_error(parser->checker, location, "'%s' is already declared in this scope",
                    name->text);
    }
    type = enumeration->fixed_type ? enumeration->fixed_type : type;
    Symbol *symbol = symbol_create(parser, SYMBOL_ENUMERATOR, name, location, type);
    set_value(parser, symbol, type, value);
    scope_bind(parser, name, symbol, false);
    ARRAY_PUSH(parser->arena, &enumeration->enumerators, symbol);
    enumeration->least = int128_less(value, enumeration->least, true) ? value : enumeration->least;
    enumeration->greatest =
        int128_less(enumeration->greatest, value, true) ? value : enumeration->greatest;
    enumeration->next = int128_add(value, int128_from_unsigned(1));
}

// As in Clang, an enum is unsigned unless one of its values is negative, and an enumerator is an
// int if that holds it.
static const Type *parse_enumerators(Parser *parser, const Type *fixed_type, Attributes *attributes)
{
    Enumeration enumeration = {.fixed_type = fixed_type};
    parser_advance(parser);
    do {
        parse_enumerator(parser, &enumeration);
    } while (parser_accept(parser, ',') && !parser_at(parser, '}'));
    parser_expect(parser, '}');
    parse_attributes(parser, attributes);
    if (fixed_type) {
        return fixed_type;
    }
    const Type *type = smallest_type(enumeration.least, enumeration.greatest,
                                     attributes->is_packed ? 1 : sizeof(int32_t),
                                     int128_is_negative(enumeration.least));
    for (size_t i = 0; i < enumeration.enumerators.count; i++) {
        Symbol *enumerator = enumeration.enumerators.items[i];
        if (enumerator->type->kind != TYPE_INT) {
            set_value(parser, enumerator, type, constant_as_int128(enumerator->constant));
        }
    }
    return type;
}

static const Type *parse_fixed_type(Parser *parser)
{
    if (!parser_at(parser, ':') || !parser_starts_type(parser, parser_peek_next(parser))) {
        return NULL;
    }
    parser_advance(parser);
    Specifiers specifiers = parse_specifiers(parser);
    if (!type_is_integer(specifiers.type)) {
        check_error(parser->checker, specifiers.location, "an enum's type must be an integer type");
        return type_basic(TYPE_INT);
    }
    return type_basic(specifiers.type->kind);
}

const Type *parse_enum(Parser *parser)
{
    const Token *keyword = parser_advance(parser);
    Attributes attributes = {0};
    parse_attributes(parser, &attributes);
    Tag tag = parse_tag(parser, keyword);
    const Type *fixed_type = parse_fixed_type(parser);
    bool has_body = parser_at(parser, '{');
    if (tag.known && ((has_body && !fixed_type) || type_is_record(tag.known))) {
        check_error(parser->checker, tag.location, "'%s' is already the tag of '%s'",
                    tag.name->text, tag.known->spelling);
    } else if (tag.known && !has_body) {
        return tag.known;
    }
    const Type *integer = fixed_type ? fixed_type : type_basic(TYPE_UINT);
    if (has_body) {
        integer = parse_enumerators(parser, fixed_type, &attributes);
    }
    if (attributes.mode) {
        // Clang makes such an enum signed.
        integer = apply_type_attributes(parser, tag.location, &attributes, type_basic(TYPE_INT));
    }
    Type *type = type_copy(parser->arena, integer);
    type->spelling = tag.spelling;
    type->alignment = attributes.alignment ? attributes.alignment : type->alignment;
    if (has_body || fixed_type) {
        tag_bind(parser, &tag, type);
    }
    return type;
}
