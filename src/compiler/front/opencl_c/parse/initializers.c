// Initializers, with designators and elided braces. They become a flat list of values and offsets.
#include <string.h>

#include "compiler/front/opencl_c/parse/parser.h"

enum {
    REPEATED_ITEM_LIMIT = 1 << 20, // in an initializer with a range
};

typedef struct Slot {
    const Type *type;
    uint32_t offset;
} Slot;

// A position inside an aggregate. Elided braces and designators stack these up.
typedef struct Position {
    Slot whole;
    uint32_t index;
    struct Position *outer;
} Position;

// The designator [first ... last]. The last element is initialized, and the others repeat it.
typedef struct Repetition {
    uint32_t stride;
    uint32_t count;
} Repetition;

typedef struct Designation {
    ARRAY(Repetition) repetitions;
    Slot slot; // that it names, with the last index of each range
} Designation;

typedef struct Filling {
    Parser *parser;
    Symbol *variable;
    Initializer *initializer;
    uint64_t bytes;
    bool has_designators;
} Filling;

static void add_item(Filling *filling, Slot slot, Expr *value)
{
    InitializerItem item = {slot.offset, slot.type, value};
    ARRAY_PUSH(filling->parser->arena, &filling->initializer->items, item);
    filling->bytes += type_size(slot.type);
}

static bool holds_characters(const Type *type, bool are_wide)
{
    TypeKind kind = type->kind == TYPE_ARRAY ? type->element->kind : TYPE_VOID;
    return are_wide ? kind == TYPE_INT : kind == TYPE_CHAR || kind == TYPE_UCHAR;
}

static bool is_string_for(const Type *type, const Expr *value)
{
    return value->kind == EXPR_VARIABLE && value->symbol->bytes &&
           holds_characters(type, value->type->element->size > 1);
}

// Returns the string's length, with its NUL.
static uint32_t add_string(Filling *filling, Slot slot, const Expr *string)
{
    Checker *checker = filling->parser->checker;
    uint32_t length = string->type->length;
    if (!slot.type->is_unsized && length > slot.type->length) {
        if (length - 1 > slot.type->length) {
            check_warning(checker, string->location, "this string is longer than its array");
        }
        length = slot.type->length;
    }
    const Type *element = type_basic(slot.type->element->kind);
    for (uint32_t i = 0; i < length; i++) {
        uint32_t character = 0;
        memcpy(&character, string->symbol->bytes + i * element->size, element->size);
        add_item(filling, (Slot){element, slot.offset + i * element->size},
                 check_constant(checker, string->location, element, character));
    }
    return length;
}

// What a literal or a variable in the constant space is known to hold, or NULL.
static const Initializer *known_contents(const Expr *value)
{
    bool names_object = value->kind == EXPR_LITERAL || value->kind == EXPR_VARIABLE;
    bool is_constant = names_object && value->symbol->type->qualifiers.space == IR_CONSTANT_SPACE;
    return is_constant || (names_object && !value->symbol->name) ? value->symbol->initializer
                                                                 : NULL;
}

static void add_value(Filling *filling, Slot slot, Expr *value, bool is_static)
{
    // An atomic type is a struct with this one member, and takes its value without braces.
    if (type_is_record(slot.type) && !type_is_record(value->type)) {
        const Field *field =
            type_member(slot.type, preprocessor_name(filling->parser->preprocessor, "__value"));
        slot.type = field ? field->type : slot.type;
    }
    value = check_assignable(filling->parser->checker, value, slot.type, "in an initializer");
    const Initializer *contents = is_static ? known_contents(value) : NULL;
    if (!contents) {
        add_item(filling, slot, value);
        return;
    }
    for (size_t i = 0; i < contents->items.count; i++) {
        const InitializerItem *item = &contents->items.items[i];
        add_item(filling, (Slot){item->type, slot.offset + item->offset}, item->value);
    }
}

static uint32_t slot_count(const Position *position)
{
    const Type *type = position->whole.type;
    if (type_is_record(type)) {
        return (uint32_t)type->record->fields.count;
    }
    // A struct's last member may be such an array, but then it has no room.
    if (type->is_unsized && !position->outer) {
        return TYPE_SIZE_LIMIT / MAX(type_size(type->element), 1);
    }
    return type->length;
}

static Slot slot_at(Filling *filling, const Position *position)
{
    const Type *type = position->whole.type;
    if (type->kind == TYPE_ARRAY) {
        return (Slot){type->element,
                      position->whole.offset + position->index * type_size(type->element)};
    }
    const Field *field = &type->record->fields.items[position->index];
    return (Slot){type_qualified(filling->parser->arena, field->type, type->qualifiers),
                  position->whole.offset + field->offset};
}

static Position *descend(Filling *filling, Position *position)
{
    Position inner = {slot_at(filling, position), 0, position};
    return arena_copy(filling->parser->arena, &inner, sizeof inner);
}

// The position after this one. Only the outermost is left exhausted.
static Position *step(Position *position)
{
    for (;; position = position->outer) {
        bool is_union = position->whole.type->kind == TYPE_UNION;
        position->index = is_union ? slot_count(position) : position->index + 1;
        if (position->index < slot_count(position) || !position->outer) {
            return position;
        }
    }
}

static Position *parse_member_designator(Filling *filling, Position *position)
{
    Parser *parser = filling->parser;
    Location location = parser_location(parser);
    parser_accept(parser, '.');
    const Name *name = parser_expect_name(parser);
    const Type *type = position ? position->whole.type : NULL;
    if (!name || !type) {
        return NULL;
    }
    if (!type_is_record(type) || !type_member(type, name)) {
        check_error(parser->checker, location, "'%s' has no member '%s'",
                    check_spell(parser->checker, type), name->text);
        return NULL;
    }
    for (;; position = descend(filling, position)) {
        position->index = type_member(position->whole.type, name)->index;
        if (position->whole.type->record->fields.items[position->index].name) {
            return position;
        }
    }
}

static Position *parse_index_designator(Filling *filling, Position *position,
                                        Designation *designation)
{
    Parser *parser = filling->parser;
    Location location = parser_advance(parser)->location;
    int64_t first = 0;
    bool is_constant = parse_int64(parser, "a designator", &first);
    int64_t last = first;
    if (parser_accept(parser, TOKEN_ELLIPSIS)) {
        is_constant &= parse_int64(parser, "a designator", &last);
    }
    parser_expect(parser, ']');
    if (!is_constant || !position) {
        return NULL;
    }
    const Type *type = position->whole.type;
    if (type->kind != TYPE_ARRAY || first < 0 || last >= slot_count(position)) {
        check_error(parser->checker, location, "'%s' has no element %lld",
                    check_spell(parser->checker, type), (long long)(first < 0 ? first : last));
        return NULL;
    }
    if (last < first) {
        check_error(parser->checker, location, "this range is empty");
        return NULL;
    }
    if (last > first) {
        Repetition repetition = {type_size(type->element), (uint32_t)(last - first + 1)};
        ARRAY_PUSH(parser->arena, &designation->repetitions, repetition);
    }
    position->index = (uint32_t)last;
    return position;
}

static bool at_designator(const Parser *parser)
{
    return parser_at(parser, '.') || parser_at(parser, '[');
}

// GNU C's `member: value`.
static bool at_old_designator(const Parser *parser)
{
    return token_is_name(parser->reading.token) && parser_peek_next(parser)->kind == ':';
}

// NULL if they name nothing.
static Position *parse_designators(Filling *filling, Position *position, Designation *designation)
{
    Parser *parser = filling->parser;
    filling->has_designators = true;
    designation->repetitions.count = 0;
    unsigned separator = at_old_designator(parser) ? ':' : '=';
    for (;;) {
        position = parser_at(parser, '[') ? parse_index_designator(filling, position, designation)
                                          : parse_member_designator(filling, position);
        if (!at_designator(parser)) {
            break;
        }
        position = position ? descend(filling, position) : NULL;
    }
    // GNU C also has `[index] value`.
    if (parser_at(parser, separator) || parser->reading.previous->kind != ']') {
        parser_expect(parser, separator);
    }
    designation->slot = position ? slot_at(filling, position) : (Slot){type_basic(TYPE_ERROR), 0};
    return position;
}

// An item's value for another element. What is not constant is evaluated only once.
static Expr *repeated_value(Filling *filling, const InitializerItem *item)
{
    Checker *checker = filling->parser->checker;
    Symbol *variable = filling->variable;
    if (!item->value || item->value->kind == EXPR_CONSTANT || type_is_static(variable->type)) {
        return item->value;
    }
    Expr *copy = check_node(checker, EXPR_MEMBER, item->type, variable->location,
                            check_symbol(checker, variable->location, variable), NULL);
    copy->is_lvalue = true;
    copy->offset = item->offset;
    return copy;
}

// Gives the items from `first` on to the other elements of each range. With braces elided, they
// may have passed the end of what the designators named.
static void repeat_items(Filling *filling, const Designation *designation, size_t first)
{
    const Initializer *initializer = filling->initializer;
    if (designation->repetitions.count == 0 || first == initializer->items.count ||
        initializer->items.items[first].offset - designation->slot.offset >=
            type_size(designation->slot.type)) {
        return;
    }
    for (size_t i = 0; i < designation->repetitions.count; i++) {
        Repetition repetition = designation->repetitions.items[i];
        size_t end = initializer->items.count;
        if (first + (uint64_t)(end - first) * repetition.count > REPEATED_ITEM_LIMIT) {
            check_error(filling->parser->checker, parser_location(filling->parser),
                        "with a range, an initializer can have at most %d values",
                        REPEATED_ITEM_LIMIT);
            return;
        }
        for (size_t index = first; index < end; index++) {
            InitializerItem item = initializer->items.items[index];
            Expr *value = repeated_value(filling, &item);
            for (uint32_t back = 1; back < repetition.count; back++) {
                add_item(filling, (Slot){item.type, item.offset - back * repetition.stride}, value);
            }
        }
    }
}

static bool list_continues(Parser *parser)
{
    return parser_accept(parser, ',') && !parser_at(parser, '}');
}

static void skip_element(Parser *parser)
{
    if (!parser_accept(parser, '{')) {
        parse_assignment(parser);
        return;
    }
    for (size_t depth = 1;
         depth > 0 && !parser_at(parser, TOKEN_END) && !parser_at(parser, TOKEN_PRAGMA_END);) {
        unsigned kind = parser_advance(parser)->kind;
        depth += kind == '{';
        depth -= kind == '}';
    }
}

static uint32_t parse_braced(Filling *filling, Slot slot);

// Puts a value in the first slot that takes it, entering aggregates whose braces are elided.
static Position *place_value(Filling *filling, Position *position, Expr *value)
{
    Slot slot = slot_at(filling, position);
    while (type_is_aggregate(slot.type) && !is_string_for(slot.type, value) &&
           !(type_is_record(slot.type) && type_equal(slot.type, value->type))) {
        Position *inner = descend(filling, position);
        if (slot_count(inner) == 0) {
            check_error(filling->parser->checker, value->location, "'%s' has no room for a value",
                        check_spell(filling->parser->checker, slot.type));
            return position;
        }
        position = inner;
        slot = slot_at(filling, position);
    }
    if (slot.type->is_unsized) {
        check_error(filling->parser->checker, value->location,
                    "a member without a length cannot be initialized");
    } else if (slot.type->kind == TYPE_ARRAY) {
        add_string(filling, slot, value);
    } else {
        add_value(filling, slot, value, type_is_static(slot.type));
    }
    return position;
}

static Position *parse_element(Filling *filling, Position *position)
{
    Parser *parser = filling->parser;
    if (!parser_at(parser, '{')) {
        return place_value(filling, position, parse_assignment(parser));
    }
    Slot slot = slot_at(filling, position);
    if (slot.type->is_unsized) {
        check_error(parser->checker, parser_location(parser),
                    "a member without a length cannot be initialized");
    } else if (filling->has_designators && type_is_aggregate(slot.type)) {
        add_item(filling, slot, NULL); // an earlier value may be there
    }
    parse_braced(filling, slot);
    return position;
}

// Returns how many of the aggregate's own slots the list reaches.
static uint32_t parse_aggregate_list(Filling *filling, Slot slot)
{
    Parser *parser = filling->parser;
    Position root = {.whole = slot};
    Position *position = &root;
    uint32_t reached = 0;
    bool has_complained = false;
    Designation designation = {0};
    do {
        bool is_designated = at_designator(parser) || at_old_designator(parser);
        Position *target =
            is_designated ? parse_designators(filling, &root, &designation) : position;
        if (!target || target->index >= slot_count(target)) {
            if (target && !has_complained) {
                check_warning(parser->checker, parser_location(parser),
                              "more values than '%s' has room for",
                              check_spell(parser->checker, slot.type));
            }
            has_complained = true;
            skip_element(parser);
            position = &root;
            continue;
        }
        reached = MAX(reached, root.index + 1);
        size_t first_item = filling->initializer->items.count;
        position = step(parse_element(filling, target));
        repeat_items(filling, &designation, first_item);
    } while (list_continues(parser));
    return reached;
}

static void parse_vector_list(Filling *filling, Slot slot)
{
    Parser *parser = filling->parser;
    Location location = parser_location(parser);
    ExprList parts = {0};
    do {
        Expr *part = parse_assignment(parser);
        ARRAY_PUSH(parser->arena, &parts, part);
    } while (list_continues(parser));
    add_item(filling, slot, check_vector_literal(parser->checker, location, slot.type, parts));
}

static void parse_scalar_list(Filling *filling, Slot slot)
{
    Parser *parser = filling->parser;
    if (parser_at(parser, '{')) {
        parse_braced(filling, slot);
    } else {
        add_value(filling, slot, parse_assignment(parser), type_is_static(slot.type));
    }
    while (list_continues(parser)) {
        check_warning(parser->checker, parser_location(parser), "a scalar takes one value");
        skip_element(parser);
    }
}

static bool at_string_for(const Parser *parser, const Type *type)
{
    return parser_at(parser, TOKEN_STRING) &&
           holds_characters(type, token_is_wide(parser->reading.token));
}

// Returns an array's length, as far as the value tells it.
static uint32_t parse_plain(Filling *filling, Slot slot)
{
    Expr *value = parse_assignment(filling->parser);
    if (is_string_for(slot.type, value)) {
        return add_string(filling, slot, value);
    }
    if (slot.type->kind != TYPE_ARRAY) {
        add_value(filling, slot, value, type_is_static(slot.type));
    } else if (!expr_failed(value)) {
        check_error(filling->parser->checker, value->location,
                    "an array's initializer must be a list in braces");
    }
    return 0;
}

static uint32_t parse_braced(Filling *filling, Slot slot)
{
    Parser *parser = filling->parser;
    if (slot.type->kind == TYPE_ERROR) {
        skip_element(parser);
        return 0;
    }
    uint32_t length = 0;
    parser_advance(parser);
    parser_enter(parser);
    if (parser_at(parser, '}')) {
        add_item(filling, slot, NULL);
    } else if (at_string_for(parser, slot.type)) {
        length = parse_plain(filling, slot);
        parser_accept(parser, ',');
    } else if (type_is_aggregate(slot.type)) {
        length = parse_aggregate_list(filling, slot);
    } else if (slot.type->kind == TYPE_VECTOR) {
        parse_vector_list(filling, slot);
    } else {
        parse_scalar_list(filling, slot);
    }
    parser_leave(parser);
    parser_expect(parser, '}');
    return length;
}

static void check_constant_items(Parser *parser, const Initializer *initializer)
{
    for (size_t i = 0; i < initializer->items.count; i++) {
        const Expr *value = initializer->items.items[i].value;
        if (!value || value->kind == EXPR_CONSTANT || expr_failed(value)) {
            continue;
        }
        ConstantAddress address;
        if (value->type->kind != TYPE_POINTER || !constant_address(value, &address)) {
            check_error(parser->checker, value->location,
                        "the value of a constant or global variable must be known when compiling");
        }
    }
}

// As in Clang, a const variable with a constant value may be used in constant expressions.
static void note_known_value(Symbol *variable)
{
    const Type *type = variable->type;
    const Initializer *initializer = variable->initializer;
    bool is_fixed = type->qualifiers.is_const || type->qualifiers.space == IR_CONSTANT_SPACE;
    if (is_fixed && !type->qualifiers.is_volatile && !type_is_aggregate(type) &&
        initializer->items.count == 1) {
        const Expr *value = initializer->items.items[0].value;
        variable->constant = value && value->kind == EXPR_CONSTANT ? value : NULL;
    }
}

static Filling begin_filling(Parser *parser, Symbol *variable)
{
    return (Filling){.parser = parser,
                     .variable = variable,
                     .initializer = ARENA_NEW(parser->arena, Initializer)};
}

static void end_filling(const Filling *filling)
{
    Symbol *variable = filling->variable;
    filling->initializer->covers_all =
        !filling->has_designators && filling->bytes == type_size(variable->type);
    variable->initializer = filling->initializer;
    if (type_is_static(variable->type)) {
        check_constant_items(filling->parser, filling->initializer);
    }
    note_known_value(variable);
}

void parse_initializer(Parser *parser, Symbol *variable)
{
    Filling filling = begin_filling(parser, variable);
    Slot slot = {variable->type, 0};
    uint32_t length =
        parser_at(parser, '{') ? parse_braced(&filling, slot) : parse_plain(&filling, slot);
    if (variable->type->is_unsized) {
        variable->type = type_array(parser->arena, variable->type->element, length, false);
        parser_allows_object(parser, variable->location, variable->type);
    }
    end_filling(&filling);
}

void initialize_with(Parser *parser, Symbol *variable, Expr *value)
{
    Filling filling = begin_filling(parser, variable);
    add_value(&filling, (Slot){variable->type, 0}, value, type_is_static(variable->type));
    end_filling(&filling);
}
