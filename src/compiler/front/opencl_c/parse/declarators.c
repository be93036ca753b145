// Declarators: the pointers, arrays and parameter lists around a name. They are first read into a
// list, in the order in which they apply to the specifiers' type.
#include "compiler/front/opencl_c/parse/parser.h"

typedef struct Derivation {
    TypeKind kind; // pointer, block, array or function
    Location location;
    Qualifiers qualifiers;
    bool is_unsized;
    int64_t length;
    const SymbolList *parameters;
    struct Derivation *next;
} Derivation;

static Derivation *derivation_create(Parser *parser, TypeKind kind)
{
    Derivation *derivation = ARENA_NEW(parser->arena, Derivation);
    derivation->kind = kind;
    derivation->location = parser_advance(parser)->location;
    return derivation;
}

// The library names the space of every pointer but a private one.
static const Type *declared_pointer(Checker *checker, const Type *target)
{
    if (checker->has_generic_space && !checker->in_library && !target->qualifiers.has_space) {
        target = type_in_space(checker->arena, target, IR_GENERIC);
    }
    return check_pointer_to(checker, target);
}

static const Type *adjust_parameter(Parser *parser, Location location, const Type *type)
{
    Checker *checker = parser->checker;
    if (type->kind == TYPE_ARRAY) {
        return declared_pointer(checker, type->element);
    }
    if (type->kind == TYPE_FUNCTION) {
        return check_error(checker, location, "OpenCL C has no function pointers")->type;
    }
    if (type->kind == TYPE_VOID || type->kind == TYPE_BLOCK) {
        return check_error(checker, location, "a parameter cannot be '%s'",
                           check_spell(checker, type))
            ->type;
    }
    if (type->qualifiers.space != IR_PRIVATE) {
        check_error(checker, location, "a parameter cannot be in the %s address space",
                    type_space_name(type->qualifiers.space));
    }
    if (check_lacks_half(checker, type)) {
        return check_error(checker, location, "a 'half' parameter needs cl_khr_fp16")->type;
    }
    if (type_is_memory_object(type) && type->access == IR_ACCESS_NONE && !checker->in_library) {
        Type *image = type_copy(parser->arena, type);
        image->access = IR_ACCESS_READ_ONLY;
        return image;
    }
    return type;
}

static void add_parameter(Parser *parser, SymbolList *parameters, Name *name, Location location,
                          const Type *type)
{
    Symbol *symbol = symbol_create(parser, SYMBOL_VARIABLE, name, location, type);
    symbol->is_parameter = true;
    symbol->is_defined = true;
    ARRAY_PUSH(parser->arena, parameters, symbol);
    if (symbol->name) {
        if (scope_find_here(parser, symbol->name, false)) {
            check_error(parser->checker, symbol->location, "two parameters are named '%s'",
                        symbol->name->text);
        }
        scope_bind(parser, symbol->name, symbol, false);
    }
}

static void parse_parameter(Parser *parser, SymbolList *parameters)
{
    if (parser_at(parser, TOKEN_ELLIPSIS)) {
        check_error(parser->checker, parser_advance(parser)->location,
                    "OpenCL C has no variadic functions");
        return;
    }
    Specifiers specifiers = parse_specifiers(parser);
    Declarator declarator = parse_declarator(parser, &specifiers);
    if (declarator.type->kind == TYPE_VOID && !declarator.name && parameters->count == 0 &&
        parser_at(parser, ')')) {
        return;
    }
    if (specifiers.storage != KEYWORD_NONE) {
        check_error(parser->checker, specifiers.location, "a parameter has no storage class");
    }
    const Type *type = adjust_parameter(parser, declarator.location, declarator.type);
    add_parameter(parser, parameters, declarator.name, declarator.location, type);
}

// Whether names alone follow, and then a body or the names' declarations.
static bool at_untyped_parameters(Parser *parser)
{
    const Token *token = parser->reading.token;
    while (token_is_name(token) && !parser_starts_type(parser, token)) {
        if (token[1].kind != ',') {
            return token[1].kind == ')' &&
                   (token[2].kind == '{' || parser_starts_type(parser, token + 2));
        }
        token += 2;
    }
    return false;
}

static Derivation *parse_parameters(Parser *parser, Declarator *function)
{
    Derivation *derivation = derivation_create(parser, TYPE_FUNCTION);
    SymbolList *parameters = ARENA_NEW(parser->arena, SymbolList);
    derivation->parameters = parameters;
    scope_open(parser);
    parser_enter(parser);
    if (at_untyped_parameters(parser)) {
        function->untyped_parameters = parameters;
        do {
            const Token *name = parser_advance(parser);
            add_parameter(parser, parameters, name->name, name->location, type_basic(TYPE_INT));
        } while (parser_accept(parser, ','));
    } else if (!parser_at(parser, ')')) {
        do {
            parse_parameter(parser, parameters);
        } while (parser_accept(parser, ','));
    }
    parser_leave(parser);
    scope_close(parser);
    parser_expect(parser, ')');
    return derivation;
}

static Derivation *parse_array_suffix(Parser *parser)
{
    Derivation *derivation = derivation_create(parser, TYPE_ARRAY);
    Qualifiers ignored = {0};
    while (parser_accept_keyword(parser, KEYWORD_STATIC) || parse_qualifier(parser, &ignored)) {
    }
    derivation->is_unsized = parser_at(parser, ']');
    if (!derivation->is_unsized) {
        parse_int64(parser, "an array's length", &derivation->length);
    }
    parser_expect(parser, ']');
    return derivation;
}

static bool opens_inner_declarator(Parser *parser)
{
    if (!parser_at(parser, '(')) {
        return false;
    }
    const Token *next = parser_peek_next(parser);
    return next->kind != ')' && next->kind != TOKEN_ELLIPSIS && !parser_starts_type(parser, next);
}

static Derivation *parse_derivations(Parser *parser, Declarator *declarator)
{
    Derivation *first = NULL;
    Derivation **tail = &first;
    parser_enter(parser);
    while (parser_at(parser, '*') || (parser_at(parser, '^') && parser_allows_blocks(parser))) {
        Derivation *pointer =
            derivation_create(parser, parser_at(parser, '*') ? TYPE_POINTER : TYPE_BLOCK);
        do {
            parse_attributes(parser, &declarator->attributes);
        } while (parse_qualifier(parser, &pointer->qualifiers));
        *tail = pointer;
        tail = &pointer->next;
    }
    if (opens_inner_declarator(parser)) {
        parser_advance(parser);
        *tail = parse_derivations(parser, declarator);
        parser_expect(parser, ')');
    } else if (token_is_name(parser->reading.token)) {
        declarator->location = parser_location(parser);
        declarator->name = parser_advance(parser)->name;
    }
    // Each suffix applies before the ones to its left, and before an inner declarator.
    while (parser_at(parser, '[') || parser_at(parser, '(')) {
        Derivation *suffix = parser_at(parser, '[') ? parse_array_suffix(parser)
                                                    : parse_parameters(parser, declarator);
        suffix->next = *tail;
        *tail = suffix;
    }
    parser_leave(parser);
    return first;
}

static const char *array_obstacle(const Type *element, int64_t length)
{
    if (!type_is_complete(element)) {
        return "an array's elements must have a complete type";
    }
    if (type_is_memory_object(element) || element->kind == TYPE_SAMPLER) {
        return "there are no arrays of images, pipes or samplers";
    }
    if (length < 0) {
        return "an array's length cannot be negative";
    }
    if (length > TYPE_SIZE_LIMIT / MAX(type_size(element), 1)) {
        return "an array must be smaller than 2 GiB";
    }
    return NULL;
}

static const char *derivation_obstacle(const Checker *checker, const Derivation *derivation,
                                       const Type *type)
{
    bool is_opaque = type_is_memory_object(type) || type->kind == TYPE_SAMPLER;
    if (type_depth(type) >= TYPE_DEPTH_LIMIT) {
        return "this type is nested too deeply";
    }
    if (type->kind == TYPE_BLOCK) {
        return "only a variable can be a block";
    }
    if (derivation->kind == TYPE_BLOCK) {
        return type->kind == TYPE_FUNCTION || type->kind == TYPE_ERROR
                   ? NULL
                   : "a block needs a list of parameters";
    }
    if (derivation->kind == TYPE_ARRAY) {
        return array_obstacle(type, derivation->length);
    }
    if (derivation->kind == TYPE_POINTER) {
        if (type->kind == TYPE_FUNCTION) {
            return "OpenCL C has no function pointers";
        }
        return is_opaque ? "there are no pointers to images, pipes or samplers" : NULL;
    }
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION || is_opaque) {
        return "a function cannot return an array, a function, an image, a pipe or a sampler";
    }
    if (type->qualifiers.space != IR_PRIVATE) {
        return "a function's result cannot have an address space";
    }
    return check_lacks_half(checker, type) ? "returning a 'half' needs cl_khr_fp16" : NULL;
}

static const Type *derive(Parser *parser, const Derivation *derivation, const Type *type)
{
    Arena *arena = parser->arena;
    const char *obstacle = derivation_obstacle(parser->checker, derivation, type);
    if (obstacle) {
        type = check_error(parser->checker, derivation->location, "%s", obstacle)->type;
    }
    if (derivation->kind == TYPE_FUNCTION) {
        return type_function(arena, type_unqualified(arena, type), derivation->parameters);
    }
    if (type->kind == TYPE_ERROR) {
        return type;
    }
    if (derivation->kind == TYPE_BLOCK) {
        return type_block(arena, type);
    }
    if (derivation->kind == TYPE_ARRAY) {
        return type_array(arena, type, (uint32_t)derivation->length, derivation->is_unsized);
    }
    return type_qualified(arena, declared_pointer(parser->checker, type), derivation->qualifiers);
}

Declarator parse_declarator(Parser *parser, const Specifiers *specifiers)
{
    Declarator declarator = {.location = parser_location(parser),
                             .attributes = specifiers->attributes};
    parse_attributes(parser, &declarator.attributes);
    const Derivation *derivation = parse_derivations(parser, &declarator);
    parse_attributes(parser, &declarator.attributes);
    if (parser_keyword(parser) == KEYWORD_ASM) {
        check_error(parser->checker, parser_advance(parser)->location,
                    "giving a function or a variable another name is not supported");
        parser_skip_parentheses(parser);
    }
    if (declarator.attributes.mode && derivation) {
        check_error(parser->checker, declarator.location, "only a number can have a mode");
    }
    const Type *type = apply_type_attributes(parser, declarator.location, &declarator.attributes,
                                             specifiers->type);
    for (; derivation; derivation = derivation->next) {
        type = derive(parser, derivation, type);
    }
    declarator.type = type;
    return declarator;
}

void parse_parameter_declarations(Parser *parser, const Declarator *function)
{
    const SymbolList *parameters = function->untyped_parameters;
    scope_open(parser);
    for (size_t i = 0; i < parameters->count; i++) {
        scope_bind(parser, parameters->items[i]->name, parameters->items[i], false);
    }
    while (parser_starts_type(parser, parser->reading.token)) {
        Specifiers specifiers = parse_specifiers(parser);
        do {
            Declarator declarator = parse_declarator(parser, &specifiers);
            Symbol *parameter =
                declarator.name ? scope_find_here(parser, declarator.name, false) : NULL;
            if (parameter && parameter->is_parameter) {
                parameter->type = adjust_parameter(parser, declarator.location, declarator.type);
            } else {
                check_error(parser->checker, declarator.location,
                            "this declares none of the function's parameters");
            }
        } while (parser_accept(parser, ','));
        parser_expect(parser, ';');
    }
    scope_close(parser);
}
