// Struct, union and enum specifiers, and the layout of fields.
#include "compiler/front/opencl_c/parse/parser.h"

static const char *tag_spelling(Parser *parser, const Token *keyword, const Name *tag)
{
    return text_format(parser->arena, "%s %s", keyword->name->text, tag ? tag->text : "(unnamed)");
}

static Name *parse_tag(Parser *parser)
{
    return parser_at(parser, '{') ? NULL : parser_expect_name(parser);
}

static void bind_tag(Parser *parser, Name *tag, Location location, const Type *type)
{
    if (tag) {
        scope_bind(parser, tag, symbol_create(parser, SYMBOL_TYPE, tag, location, type), true);
    }
}

// A definition or a lone declaration looks only in the current scope.
static const Type *find_tag(Parser *parser, const Name *tag)
{
    const Binding *binding = tag ? scope_binding(parser, tag, true) : NULL;
    bool declares = parser_at(parser, '{') || parser_at(parser, ';');
    return binding && (!declares || binding->scope == parser->scope) ? binding->symbol->type : NULL;
}

static const char *field_obstacle(const Type *type)
{
    TypeKind kind = type_without_arrays(type)->kind;
    if (kind == TYPE_IMAGE || kind == TYPE_SAMPLER || kind == TYPE_EVENT) {
        return "a member cannot be an image, a sampler or an event";
    }
    if (type->qualifiers.has_space) {
        return "a member cannot have an address space";
    }
    if (type_depth(type) >= TYPE_DEPTH_LIMIT) {
        return "this type is nested too deeply";
    }
    return type_is_complete(type) || type->is_unsized ? NULL : "a member must have a complete type";
}

static void add_field(Parser *parser, Record *record, const Declarator *declarator)
{
    Field field = {
        .name = declarator->name,
        .location = declarator->location,
        .type = declarator->type,
        .alignment = declarator->attributes.alignment,
        .is_packed = declarator->attributes.is_packed,
        .index = (uint32_t)record->fields.count,
    };
    const char *obstacle = field_obstacle(field.type);
    if (field.index > 0 && record->fields.items[field.index - 1].type->is_unsized) {
        obstacle = "only the last member can be an array without a length";
    }
    if (obstacle) {
        field.type = check_error(parser->checker, field.location, "%s", obstacle)->type;
    }
    ARRAY_PUSH(parser->arena, &record->fields, field);
}

static void parse_fields(Parser *parser, Record *record)
{
    Specifiers specifiers = parse_specifiers(parser);
    if (specifiers.storage != KEYWORD_NONE) {
        check_error(parser->checker, specifiers.location, "a member has no storage class");
    }
    if (parser_accept(parser, ';')) {
        if (specifiers.defines_untagged_record) {
            add_field(
                parser, record,
                &(Declarator){specifiers.type, NULL, specifiers.location, specifiers.attributes});
        }
        return;
    }
    do {
        Declarator declarator = parse_declarator(parser, &specifiers);
        if (parser_at(parser, ':')) {
            check_error(parser->checker, parser_advance(parser)->location,
                        "OpenCL C has no bit-fields");
            parse_assignment(parser);
        } else if (!declarator.name) {
            parser_syntax_error(parser, "a member's name");
        }
        if (declarator.name) {
            add_field(parser, record, &declarator);
        }
    } while (parser_accept(parser, ','));
    parser_expect(parser, ';');
}

// Makes the field, or the members of an anonymous one, known by name.
static void add_members(Parser *parser, Record *record, Field field)
{
    if (field.name) {
        if (map_get(&record->members, &field.name, sizeof field.name)) {
            check_error(parser->checker, field.location, "two members are named '%s'",
                        field.name->text);
        }
        map_put(parser->arena, &record->members, &field.name, sizeof field.name,
                arena_copy(parser->arena, &field, sizeof field));
        return;
    }
    for (size_t i = 0; type_is_record(field.type) && i < field.type->record->fields.count; i++) {
        Field inner = field.type->record->fields.items[i];
        inner.offset += field.offset;
        inner.index = field.index;
        add_members(parser, record, inner);
    }
}

static void note_contents(Record *record, const Type *field)
{
    const Type *type = type_without_arrays(field);
    record->depth = MAX(record->depth, type_depth(field) + 1);
    record->has_pointer |= type->kind == TYPE_POINTER;
    record->has_const |= type->qualifiers.is_const;
    if (type_is_record(type)) {
        record->has_const |= type->record->has_const;
        record->has_pointer |= type->record->has_pointer;
        record->private_part =
            record->private_part ? record->private_part : type->record->private_part;
    } else if (type->kind == TYPE_BOOL || type->kind == TYPE_HALF || type->is_pointer_sized) {
        record->private_part = type;
    }
}

static void lay_out(Parser *parser, const Type *type, Location location,
                    const Attributes *attributes)
{
    Record *record = type->record;
    uint64_t size = 0;
    record->alignment = MAX(attributes->alignment, 1);
    for (size_t i = 0; i < record->fields.count; i++) {
        Field *field = &record->fields.items[i];
        bool is_packed = field->is_packed || attributes->is_packed;
        uint32_t alignment = MAX(is_packed ? 1 : type_alignment(field->type), field->alignment);
        uint64_t offset = type->kind == TYPE_UNION ? 0 : align_up(size, alignment);
        field->offset = (uint32_t)offset;
        size = MAX(size, offset + type_size(field->type));
        record->alignment = MAX(record->alignment, alignment);
        note_contents(record, field->type);
        add_members(parser, record, *field);
    }
    size = align_up(size, record->alignment);
    if (size > TYPE_SIZE_LIMIT) {
        check_error(parser->checker, location, "'%s' must be smaller than 2 GiB", type->spelling);
    }
    record->size = (uint32_t)MIN(size, TYPE_SIZE_LIMIT);
    record->is_complete = true;
}

static void parse_record_body(Parser *parser, const Type *type, Attributes *attributes)
{
    Location location = parser_advance(parser)->location;
    type->record->is_being_defined = true;
    parser_enter(parser);
    while (!parser_at(parser, '}') && !parser_at(parser, TOKEN_END)) {
        const Token *start = parser->reading.token;
        if (parser_keyword(parser) == KEYWORD_STATIC_ASSERT) {
            parse_static_assertion(parser);
        } else if (!parser_accept(parser, ';')) {
            parse_fields(parser, type->record);
        }
        parser_recover(parser, start);
    }
    parser_leave(parser);
    parser_expect(parser, '}');
    parse_attributes(parser, attributes);
    lay_out(parser, type, location, attributes);
}

const Type *parse_record(Parser *parser, Specifiers *specifiers)
{
    const Token *keyword = parser_advance(parser);
    TypeKind kind = token_keyword(keyword) == KEYWORD_UNION ? TYPE_UNION : TYPE_STRUCT;
    Attributes attributes = {0};
    parse_attributes(parser, &attributes);
    Location location = parser_location(parser);
    Name *tag = parse_tag(parser);
    const Type *type = find_tag(parser, tag);
    if (type && type->kind != kind) {
        check_error(parser->checker, location, "'%s' is already the tag of '%s'", tag->text,
                    type->spelling);
        type = NULL;
    } else if (type && type->record->is_being_defined && parser_at(parser, '{')) {
        check_error(parser->checker, location, "'%s' is defined twice", type->spelling);
        type = NULL;
    }
    if (!type) {
        type = type_copy(parser->arena, &(Type){.kind = kind,
                                                .spelling = tag_spelling(parser, keyword, tag),
                                                .record = ARENA_NEW(parser->arena, Record)});
        type->record->name = tag;
        bind_tag(parser, tag, location, type);
    }
    if (parser_at(parser, '{')) {
        specifiers->defines_untagged_record = !tag;
        parse_record_body(parser, type, &attributes);
    }
    return type;
}

static const Type *smallest_type(int64_t low, int64_t high, unsigned size, bool prefers_signed)
{
    for (; size < sizeof(int64_t); size *= 2) {
        int64_t half = (int64_t)1 << (8 * size - 1);
        if (low >= -half && high < half && (low < 0 || prefers_signed)) {
            return type_integer(size, true);
        }
        if (low >= 0 && high < 2 * half) {
            return type_integer(size, false);
        }
    }
    return type_integer(size, low < 0 || prefers_signed);
}

// Returns the enumerator's value.
static int64_t parse_enumerator(Parser *parser, int64_t value)
{
    Location location = parser_location(parser);
    Name *name = parser_expect_name(parser);
    parse_attributes(parser, &(Attributes){0});
    if (parser_accept(parser, '=')) {
        parse_int64(parser, "an enumerator's value", &value);
    }
    if (!name) {
        return value;
    }
    if (scope_find_here(parser, name, false)) {
        check_error(parser->checker, location, "'%s' is already declared in this scope",
                    name->text);
    }
    const Type *type = smallest_type(value, value, sizeof(int32_t), true);
    Symbol *symbol = symbol_create(parser, SYMBOL_ENUMERATOR, name, location, type);
    symbol->constant = check_constant(parser->checker, location, type, (uint64_t)value);
    scope_bind(parser, name, symbol, false);
    return value;
}

// As in Clang, an enum is unsigned unless one of its values is negative.
static const Type *parse_enumerators(Parser *parser, Attributes *attributes)
{
    int64_t next = 0;
    int64_t low = 0;
    int64_t high = 0;
    parser_advance(parser);
    do {
        int64_t value = parse_enumerator(parser, next);
        low = MIN(low, value);
        high = MAX(high, value);
        next = (int64_t)((uint64_t)value + 1);
    } while (parser_accept(parser, ',') && !parser_at(parser, '}'));
    parser_expect(parser, '}');
    parse_attributes(parser, attributes);
    return smallest_type(low, high, attributes->is_packed ? 1 : sizeof(int32_t), false);
}

const Type *parse_enum(Parser *parser)
{
    const Token *keyword = parser_advance(parser);
    Attributes attributes = {0};
    parse_attributes(parser, &attributes);
    Location location = parser_location(parser);
    Name *tag = parse_tag(parser);
    const Type *known = find_tag(parser, tag);
    bool has_body = parser_at(parser, '{');
    if (known && (has_body || type_is_record(known))) {
        check_error(parser->checker, location, "'%s' is already the tag of '%s'", tag->text,
                    known->spelling);
    } else if (known) {
        return known;
    }
    Type *type = type_copy(parser->arena, has_body ? parse_enumerators(parser, &attributes)
                                                   : type_basic(TYPE_UINT));
    type->spelling = tag_spelling(parser, keyword, tag);
    if (has_body) {
        bind_tag(parser, tag, location, type);
    }
    return type;
}
