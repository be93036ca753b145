// Declares functions and their overloads, checks what a kernel may take, and reads bodies.
#include <string.h>

#include "compiler/front/opencl_c/parse/parser.h"

enum {
    KERNEL_ARGUMENT_SIZE_LIMIT = 64 << 10,
    OVERLOAD_LIMIT = 1024,
};

static const char *kernel_parameter_obstacle(Parser *parser, const Type *type)
{
    bool allows_inner_pointers = parser->checker->options->language_version >= 200;
    if (type->kind == TYPE_POINTER) {
        if (type_space_includes(type->element->qualifiers.space, IR_PRIVATE)) {
            return "it must point to the global, constant or local address space";
        }
        bool is_double_pointer = type->element->kind == TYPE_POINTER;
        return is_double_pointer && !allows_inner_pointers ? "it points to a pointer" : NULL;
    }
    if (type->kind == TYPE_BOOL || type->kind == TYPE_EVENT || type->is_pointer_sized) {
        return "the host cannot know its size";
    }
    if (type_is_handle(type) && type->kind != TYPE_QUEUE) {
        return "the host has no such object";
    }
    if (!type_is_record(type)) {
        return NULL;
    }
    if (type->record->private_part) {
        return text_format(parser->arena, "it contains a '%s'",
                           type->record->private_part->spelling);
    }
    if (type->record->has_pointer && !allows_inner_pointers) {
        return "it contains a pointer";
    }
    return type_size(type) > KERNEL_ARGUMENT_SIZE_LIMIT ? "it is larger than 64 KiB" : NULL;
}

static void check_kernel(Parser *parser, const Specifiers *specifiers, const Declarator *declarator)
{
    Checker *checker = parser->checker;
    TypeKind result = declarator->type->element->kind;
    if (result != TYPE_VOID && result != TYPE_ERROR) {
        check_error(checker, declarator->location, "a kernel must return void");
    }
    if (specifiers->storage == KEYWORD_STATIC || declarator->attributes.is_overloadable) {
        check_error(checker, declarator->location, "a kernel cannot be static or overloadable");
    }
    const SymbolList *parameters = declarator->type->parameters;
    for (size_t i = 0; i < parameters->count; i++) {
        const Symbol *parameter = parameters->items[i];
        const char *obstacle = kernel_parameter_obstacle(parser, parameter->type);
        if (obstacle) {
            check_error(checker, parameter->location, "a kernel cannot take a '%s': %s",
                        check_spell(checker, parameter->type), obstacle);
        }
    }
}

Symbol *function_create(Parser *parser, const Specifiers *specifiers, const Declarator *declarator)
{
    Symbol *symbol = symbol_create(parser, SYMBOL_FUNCTION, declarator->name, declarator->location,
                                   declarator->type);
    symbol->function = ARENA_NEW(parser->arena, Function);
    symbol->function->is_elementwise = specifiers->is_elementwise;
    symbol->function->is_overloadable =
        declarator->attributes.is_overloadable ||
        (!specifiers->is_kernel && pragmas_make_overloadable(parser));
    symbol->function->is_inline_only = true;
    symbol->is_external = specifiers->storage != KEYWORD_STATIC && !parser->checker->in_library;
    return symbol;
}

// Adds `declared` to the overloads, or finds the one that it repeats. NULL if it conflicts.
static Symbol *merge_overload(Parser *parser, Symbol *first, Symbol *declared)
{
    Symbol *last = first;
    unsigned count = 0;
    for (Symbol *other = first; other; other = other->function->next_overload) {
        if (type_equal(other->type, declared->type)) {
            return other;
        }
        last = other;
        count++;
    }
    if (count == OVERLOAD_LIMIT) {
        check_error(parser->checker, declared->location, "a name can have at most %d overloads",
                    OVERLOAD_LIMIT);
        return declared;
    }
    if (!declared->function->is_overloadable && !first->function->is_overloadable) {
        return NULL;
    }
    first->function->is_overloadable = true;
    declared->function->is_overloadable = true;
    last->function->next_overload = declared;
    return declared;
}

static Symbol *link_function(Parser *parser, Symbol *declared)
{
    Name *name = declared->name;
    Symbol *first = map_get(&parser->linked_names, &name, sizeof name);
    Symbol *symbol = declared;
    if (!first) {
        first = declared;
        map_put(parser->arena, &parser->linked_names, &name, sizeof name, declared);
    } else {
        symbol = first->function ? merge_overload(parser, first, declared) : NULL;
    }
    const Symbol *here = scope_find_here(parser, name, false);
    if (!symbol || (here && here != first)) {
        check_error(parser->checker, declared->location,
                    "'%s' was declared before with another type", name->text);
        return declared;
    }
    if (!here) {
        scope_bind(parser, name, first, false);
    }
    return symbol;
}

Symbol *function_declare(Parser *parser, const Specifiers *specifiers, const Declarator *declarator)
{
    if (strcmp(declarator->name->text, "main") == 0) {
        check_error(parser->checker, declarator->location, "a function cannot be called 'main'");
    }
    Symbol *symbol = link_function(parser, function_create(parser, specifiers, declarator));
    Function *function = symbol->function;
    function->is_kernel |= specifiers->is_kernel;
    function->is_inline_only &=
        specifiers->is_inline && specifiers->storage != KEYWORD_EXTERN && !function->is_kernel;
    if (function->is_kernel) {
        check_kernel(parser, specifiers, declarator);
    }
    const Attributes *attributes = &declarator->attributes;
    if (attributes->for_kernel) {
        if (!function->is_kernel) {
            check_error(parser->checker, declarator->location, "only a kernel can have '%s'",
                        attributes->for_kernel);
        }
        function->attributes = attributes->for_kernel;
    }
    if (attributes->required_sub_group_size) {
        function->required_sub_group_size = attributes->required_sub_group_size;
    }
    if (attributes->required_size[0]) {
        memcpy(function->required_size, attributes->required_size, sizeof function->required_size);
    }
    return symbol;
}

static void bind_parameters(Parser *parser, const Symbol *symbol)
{
    const Type *result = symbol->type->element;
    if (result->kind != TYPE_VOID && !type_is_complete(result)) {
        check_error(parser->checker, symbol->location, "'%s' returns an incomplete type",
                    symbol->name->text);
    }
    const SymbolList *parameters = symbol->type->parameters;
    for (size_t i = 0; i < parameters->count; i++) {
        Symbol *parameter = parameters->items[i];
        if (!type_is_complete(parameter->type)) {
            check_error(parser->checker, parameter->location, "'%s' is an incomplete type",
                        check_spell(parser->checker, parameter->type));
        }
        if (parameter->name) {
            scope_bind(parser, parameter->name, parameter, false);
        }
    }
}

static void check_jump(Parser *parser, const Jump *jump)
{
    const JumpRegion *region = jump->region;
    while (region && region != jump->label->region) {
        region = region->outer;
    }
    if (!jump->label->is_defined) {
        check_error(parser->checker, jump->location, "there is no label '%s' in this function",
                    jump->label->name->text);
    } else if (!region) {
        check_error(parser->checker, jump->location, "cannot jump into a statement expression");
    }
}

void parse_function_body(Parser *parser, Symbol *symbol, struct Closure *closure)
{
    FunctionState *outer = parser->reading.function;
    scope_open(parser);
    FunctionState state = {
        .symbol = symbol,
        .outermost_scope = parser->scope,
        .region = ARENA_NEW(parser->arena, JumpRegion),
        .closure = closure,
    };
    parser->reading.function = &state;
    bind_parameters(parser, symbol);
    symbol->function->end = ARENA_NEW(parser->arena, Label);
    symbol->function->body = parse_block_contents(parser);
    for (size_t i = 0; i < state.jumps.count; i++) {
        check_jump(parser, &state.jumps.items[i]);
    }
    parser->reading.function = outer;
    scope_close(parser);
}
