// Tags, struct and union specifiers, and the layout of fields.
#include "compiler/front/opencl_c/parse/parser.h"

Tag parse_tag(Parser *parser, const Token *keyword)
{
    Tag tag = {.location = parser_location(parser)};
    tag.name = parser_at(parser, '{') || parser_at(parser, ':') ? NULL : parser_expect_name(parser);
    tag.spelling = text_format(parser->arena, "%s %s", keyword->name->text,
                               tag.name ? tag.name->text : "(unnamed)");
    // A definition or a lone declaration looks only in the current scope.
    const Binding *binding = tag.name ? scope_binding(parser, tag.name, true) : NULL;
    bool declares = parser_at(parser, '{') || parser_at(parser, ';');
    if (binding && (!declares || binding->scope == parser->scope)) {
        tag.known = binding->symbol->type;
    }
    return tag;
}

void tag_bind(Parser *parser, const Tag *tag, const Type *type)
{
    if (tag->name) {
        scope_bind(parser, tag->name,
                   symbol_create(parser, SYMBOL_TYPE, tag->name, tag->location, type), true);
    }
}

static const char *field_obstacle(const Type *type)
{
    TypeKind kind = type_without_arrays(type)->kind;
    if (kind == TYPE_IMAGE || kind == TYPE_SAMPLER || kind == TYPE_EVENT) {
        return "a member cannot be an image, a sampler or an event";
    }
    if (kind == TYPE_PIPE) {
        return "a member cannot be a pipe";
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
            add_field(parser, record,
                      &(Declarator){.type = specifiers.type,
                                    .location = specifiers.location,
                                    .attributes = specifiers.attributes});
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
        inner.alignment = MIN(inner.alignment, field.alignment);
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
    } else if (type->kind == TYPE_BOOL || type->kind == TYPE_HALF || type->is_pointer_sized ||
               type_is_handle(type)) {
        record->private_part = type;
    }
}

// Those of every declaration count, up to the definition.
static void note_attributes(Record *record, const Attributes *attributes)
{
    record->alignment = MAX(record->alignment, attributes->alignment);
    record->is_packed |= attributes->is_packed;
}

// An attribute on a member overrides `packed`, but not `#pragma pack`.
static uint32_t field_alignment(const Record *record, const Field *field, const Pragmas *pragmas)
{
    const Type *element = type_without_arrays(field->type);
    uint32_t alignment = type_alignment(field->type);
    if (pragmas->is_ms_struct && type_is_arithmetic(element)) {
        alignment = MAX(alignment, element->size); // whatever its typedef says
    }
    alignment = MAX(field->is_packed || record->is_packed ? 1 : alignment, field->alignment);
    return pragmas->packing ? MIN(alignment, pragmas->packing) : alignment;
}

static void lay_out(Parser *parser, const Type *type, Location location, const Pragmas *pragmas)
{
    Record *record = type->record;
    uint64_t size = 0;
    record->alignment = MAX(record->alignment, 1);
    for (size_t i = 0; i < record->fields.count; i++) {
        Field *field = &record->fields.items[i];
        field->alignment = field_alignment(record, field, pragmas);
        uint64_t offset = type->kind == TYPE_UNION ? 0 : align_up(size, field->alignment);
        field->offset = (uint32_t)offset;
        size = MAX(size, offset + type_size(field->type));
        record->alignment = MAX(record->alignment, field->alignment);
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
    // A pragma among the members applies only to the records that start after it.
    parse_pragmas(parser);
    Pragmas pragmas = parser->checker->in_library ? (Pragmas){0} : parser->pragmas;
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
    note_attributes(type->record, attributes);
    pragmas.is_ms_struct |= attributes->is_ms_struct;
    lay_out(parser, type, location, &pragmas);
}

const Type *parse_record(Parser *parser, Specifiers *specifiers)
{
    const Token *keyword = parser_advance(parser);
    TypeKind kind = token_keyword(keyword) == KEYWORD_UNION ? TYPE_UNION : TYPE_STRUCT;
    Attributes attributes = {0};
    parse_attributes(parser, &attributes);
    Tag tag = parse_tag(parser, keyword);
    const Type *type = tag.known;
    if (type && type->kind != kind) {
        check_error(parser->checker, tag.location, "'%s' is already the tag of '%s'",
                    tag.name->text, type->spelling);
        type = NULL;
    } else if (type && type->record->is_being_defined && parser_at(parser, '{')) {
        check_error(parser->checker, tag.location, "'%s' is defined twice", type->spelling);
        type = NULL;
    }
    if (!type) {
        type = type_copy(parser->arena, &(Type){.kind = kind,
                                                .spelling = tag.spelling,
                                                .record = ARENA_NEW(parser->arena, Record)});
        type->record->name = tag.name;
        tag_bind(parser, &tag, type);
    }
    if (parser_at(parser, '{')) {
        specifiers->defines_untagged_record = !tag.name;
        parse_record_body(parser, type, &attributes);
    } else if (!type->record->is_being_defined && (!tag.known || parser_at(parser, ';'))) {
        note_attributes(type->record, &attributes);
    }
    return type;
}
