// The blocks of OpenCL C 2.0. A block's variable never changes, so each call knows its literal.
// A literal becomes a function, and its value a struct of the variables that it captures, which
// that function takes as its first parameter.
#include "compiler/front/opencl_c/parse/parser.h"

typedef struct Closure {
    FunctionState *outer; // in which the literal stands; NULL at program scope
    Symbol *parameter;
    Initializer *captures;
    Map places; // from the Symbol * of a captured variable to the Expr * that stands for it
    Type *signature;
    bool awaits_result;
} Closure;

bool parser_allows_blocks(Parser *parser)
{
    Checker *checker = parser->checker;
    unsigned version = checker->options->language_version;
    bool is_emulated = parser->target->opencl_version != 0;
    if (version < 200) {
        check_error(checker, parser_location(parser), "a block needs -cl-std=CL2.0 or CL3.0");
    } else if (version == 200 || !is_emulated ||
               check_feature(checker, parser_location(parser), "a block", FEATURE_DEVICE_ENQUEUE)) {
        return true; // other drivers tie the blocks of version 3.0 to that feature
    }
    checker->is_muted = true;
    parser_syntax_error(parser, "anything else");
    return false;
}

// Adds a member that is given `value` where the literal stands, and returns it as the body sees it.
static Expr *add_capture(Parser *parser, Closure *closure, Expr *value)
{
    Checker *checker = parser->checker;
    Record *record = closure->parameter->type->record;
    Field field = {.type = type_unqualified(parser->arena, value->type)};
    field.alignment = type_alignment(field.type);
    uint64_t offset = align_up(record->size, field.alignment);
    if (offset + type_size(field.type) > TYPE_SIZE_LIMIT) {
        return check_error(checker, value->location, "a block must capture less than 2 GiB");
    }
    field.offset = (uint32_t)offset;
    ARRAY_PUSH(parser->arena, &record->fields, field);
    record->size = field.offset + type_size(field.type);
    record->alignment = MAX(record->alignment, field.alignment);
    record->depth = MAX(record->depth, type_depth(field.type) + 1);
    if (record->depth > TYPE_DEPTH_LIMIT) {
        return check_error(checker, value->location, "blocks capture each other too deeply");
    }
    ARRAY_PUSH(parser->arena, &closure->captures->items,
               ((InitializerItem){field.offset, field.type, value}));

    const Type *type = type_qualified(parser->arena, field.type, (Qualifiers){.is_const = true});
    Expr *member = check_node(checker, EXPR_MEMBER, type, value->location,
                              check_symbol(checker, value->location, closure->parameter), NULL);
    member->is_lvalue = true;
    member->offset = field.offset;
    member->alignment = field.alignment;
    return member;
}

// A private variable is copied. A local one is shared with the group, so its address is.
static Expr *capture(Parser *parser, const FunctionState *function, Location location,
                     Symbol *variable, unsigned scope)
{
    Checker *checker = parser->checker;
    if (!function || !function->closure || scope >= function->outermost_scope) {
        return check_symbol(checker, location, variable);
    }
    Closure *closure = function->closure;
    Expr *place = map_get(&closure->places, &variable, sizeof variable);
    if (place) {
        return place;
    }
    Expr *outside = capture(parser, closure->outer, location, variable, scope);
    if (expr_failed(outside)) {
        return outside;
    }
    if (variable->type->qualifiers.space == IR_LOCAL) {
        Expr *address = add_capture(parser, closure, check_address(checker, location, outside));
        place = check_dereference(checker, location, address);

    } else {
        place = add_capture(parser, closure, outside);
    }
    map_put(parser->arena, &closure->places, &variable, sizeof variable, place);
    return place;
}

Expr *block_capture(Parser *parser, Location location, Symbol *variable, unsigned scope)
{
    const FunctionState *function = parser->reading.function;
    if (!function || !function->closure || variable->kind != SYMBOL_VARIABLE ||
        type_is_static(variable->type)) {
        return check_symbol(parser->checker, location, variable);
    }
    if (variable->constant && scope < function->outermost_scope) {
        return check_value(parser->checker, check_symbol(parser->checker, location, variable));
    }
    return capture(parser, function, location, variable, scope);
}

void block_note_return(Parser *parser, const Type *type)
{
    Closure *closure = parser->reading.function->closure;
    if (closure && closure->awaits_result) {
        closure->awaits_result = false;
        closure->signature->element = type_unqualified(parser->arena, type);
    }
}

// What stands between the caret and the body: a result, parameters, both or neither.
static const Type *parse_block_head(Parser *parser, bool has_result)
{
    Specifiers specifiers =
        has_result ? parse_specifiers(parser) : (Specifiers){.type = type_basic(TYPE_VOID)};
    Declarator declarator = parse_declarator(parser, &specifiers);
    if (declarator.name || declarator.untyped_parameters || declarator.type->kind == TYPE_ARRAY) {
        parser_syntax_error(parser, "a block's parameters");
    }
    return declarator.type->kind == TYPE_FUNCTION
               ? declarator.type
               : type_function(parser->arena, type_unqualified(parser->arena, declarator.type),
                               ARENA_NEW(parser->arena, SymbolList));
}

static Expr *captured_values(Parser *parser, Location location, const Closure *closure)
{
    const Type *type = closure->parameter->type;
    type->record->size = (uint32_t)align_up(type->record->size, type_alignment(type));
    Symbol *literal = symbol_create(parser, SYMBOL_VARIABLE, NULL, location, type);
    literal->is_defined = true;
    literal->initializer = closure->captures;
    Expr *expr = check_symbol(parser->checker, location, literal);
    expr->kind = EXPR_LITERAL;
    return expr;
}

Expr *parse_block_literal(Parser *parser)
{
    Arena *arena = parser->arena;
    Location location = parser_location(parser);
    if (!parser_allows_blocks(parser)) {
        return check_failure(parser->checker, location);
    }
    parser_advance(parser);
    Closure closure = {.outer = parser->reading.function,
                       .captures = ARENA_NEW(arena, Initializer)};
    closure.awaits_result = !parser_starts_type(parser, parser->reading.token);
    const Type *head = parse_block_head(parser, !closure.awaits_result);

    Record *record = ARENA_NEW(arena, Record);
    record->is_complete = true;
    const Type *type =
        type_copy(arena, &(Type){.kind = TYPE_STRUCT, .spelling = "block", .record = record});
    closure.parameter = symbol_create(parser, SYMBOL_VARIABLE, NULL, location, type);
    SymbolList *parameters = ARENA_NEW(arena, SymbolList);
    ARRAY_PUSH(arena, parameters, closure.parameter);
    for (size_t i = 0; i < head->parameters->count; i++) {
        ARRAY_PUSH(arena, parameters, head->parameters->items[i]);
    }
    closure.signature = type_copy(arena, type_function(arena, head->element, parameters));
    Declarator declarator = {.type = closure.signature,
                             .name = preprocessor_name(parser->preprocessor, "block"),
                             .location = location};
    record->block = function_create(parser, &(Specifiers){.storage = KEYWORD_STATIC}, &declarator);
    record->block->is_defined = true;
    parse_function_body(parser, record->block, &closure);
    record->block_type =
        type_block(arena, type_function(arena, closure.signature->element, head->parameters));
    return captured_values(parser, location, &closure);
}

Expr *parse_block_call(Parser *parser, Location location, Expr *block)
{
    Symbol *function = block->type->record->block;
    ExprList given = parse_arguments(parser);
    size_t count = function->type->parameters->count - 1;
    if (given.count != count) {
        return check_error(parser->checker, location, "this block takes %zu argument%s, not %zu",
                           count, count == 1 ? "" : "s", given.count);
    }
    ExprList arguments = check_list(parser->checker, &block, 1);
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(parser->arena, &arguments, given.items[i]);
    }
    return check_call(parser->checker, location, function, NULL, arguments);
}
