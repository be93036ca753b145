// Declarations of types and variables, and where each address space may be used.
#include "compiler/front/opencl_c/literal.h"
#include "compiler/front/opencl_c/parse/parser.h"
#include "compiler/ir/program_variables.h"

enum {
    CONSTANT_SIZE_LIMIT = 64 << 20,
};

void parse_static_assertion(Parser *parser)
{
    Location location = parser_advance(parser)->location;
    parser_expect(parser, '(');
    int64_t holds = 0;
    bool is_constant = parse_int64(parser, "what is asserted", &holds);
    Text message = {.arena = parser->arena};
    if (parser_accept(parser, ',')) {
        text_append(&message, ": ");
        while (parser_at(parser, TOKEN_STRING)) {
            literal_append_string(parser->checker->sources, parser_advance(parser), &message);
        }
    }
    parser_expect(parser, ')');
    parser_expect(parser, ';');
    if (is_constant && !holds) {
        check_error(parser->checker, location, "static assertion failed%s", text_string(&message));
    }
}

static void report_redeclaration(Parser *parser, Location location, const Symbol *earlier)
{
    check_error(parser->checker, location, "'%s' is already declared in this scope",
                earlier->name->text);
}

static void declare_type(Parser *parser, const Declarator *declarator)
{
    const Symbol *earlier = scope_find_here(parser, declarator->name, false);
    if (earlier && (earlier->kind != SYMBOL_TYPE || !type_equal(earlier->type, declarator->type))) {
        report_redeclaration(parser, declarator->location, earlier);
    }
    Type *type = type_copy(parser->arena, declarator->type);
    type->spelling = declarator->name->text;
    if (type_is_record(type) && !type->record->name) {
        type->record->name = declarator->name;
    }
    if (declarator->attributes.alignment) {
        type->alignment = declarator->attributes.alignment;
    }
    scope_bind(parser, declarator->name,
               symbol_create(parser, SYMBOL_TYPE, declarator->name, declarator->location, type),
               false);
}

bool parser_allows_object(Parser *parser, Location location, const Type *type)
{
    Checker *checker = parser->checker;
    if (check_lacks_half(checker, type_without_arrays(type))) {
        check_error(checker, location, "a 'half' variable needs cl_khr_fp16");
    } else if (type_is_memory_object(type)) {
        check_error(checker, location, "%s can only be a function's parameter",
                    type->kind == TYPE_PIPE ? "a pipe" : "an image");
    } else if (!type_is_complete(type) && !type->is_unsized) {
        check_error(checker, location, "a variable cannot have the incomplete type '%s'",
                    check_spell(checker, type));
    } else if (type->qualifiers.space == IR_CONSTANT_SPACE &&
               type_size(type) > CONSTANT_SIZE_LIMIT) {
        check_error(checker, location, "a constant variable can have at most %d MiB",
                    CONSTANT_SIZE_LIMIT >> 20);
    } else if (type->qualifiers.space == IR_GLOBAL &&
               type_size(type) > GLOBAL_VARIABLE_SIZE_LIMIT) {
        check_error(checker, location, "a global variable can have at most %d MiB",
                    GLOBAL_VARIABLE_SIZE_LIMIT >> 20);
    } else {
        return true;
    }
    return false;
}

static const char *static_obstacle(const Parser *parser, const Specifiers *specifiers,
                                   const Type *type)
{
    const Checker *checker = parser->checker;
    IrSpace space = type->qualifiers.space;
    bool is_in_function = parser->reading.function && specifiers->storage == KEYWORD_STATIC;
    if (space == IR_CONSTANT_SPACE) {
        return is_in_function && checker->options->language_version < 200
                   ? "a variable in a function cannot be static before -cl-std=CL2.0"
                   : NULL;
    }
    if (space != IR_GLOBAL && type->qualifiers.has_space) {
        return "a static or program-scope variable must be in the constant or global address space";
    }
    if (checker->has_global_variables) {
        return NULL;
    }
    return text_format(parser->arena, "a %s variable outside the constant address space needs %s",
                       is_in_function ? "static" : "program-scope",
                       check_lacks_feature(checker, FEATURE_GLOBAL_VARIABLES));
}

static bool is_static(const Parser *parser, const Specifiers *specifiers)
{
    return !parser->reading.function || specifiers->storage != KEYWORD_NONE;
}

static const char *block_scope_obstacle(const Parser *parser, IrSpace space)
{
    const FunctionState *function = parser->reading.function;
    if (space == IR_GLOBAL) {
        return "a variable in a function cannot be global unless it is static";
    }
    if (space != IR_PRIVATE && !function->symbol->function->is_kernel) {
        return "only a kernel can declare local or constant variables";
    }
    if (space != IR_PRIVATE && parser->scope != function->outermost_scope) {
        return "local and constant variables must be in a kernel's outermost scope";
    }
    return NULL;
}

static const char *variable_obstacle(const Parser *parser, const Specifiers *specifiers,
                                     const Type *type)
{
    IrSpace space = type->qualifiers.space;
    TypeKind kind = type_without_arrays(type)->kind;
    if (parser->checker->in_library || kind == TYPE_ERROR) {
        return NULL;
    }
    if (specifiers->is_kernel || specifiers->is_inline) {
        return "only a function can be a kernel, or inline";
    }
    if (space == IR_GENERIC) {
        return "only what a pointer points to can be generic";
    }
    if (kind == TYPE_EVENT && space != IR_PRIVATE) {
        return "an event must be private";
    }
    if (kind == TYPE_SAMPLER && (space == IR_LOCAL || space == IR_GLOBAL)) {
        return "a sampler cannot be local or global";
    }
    return is_static(parser, specifiers) ? static_obstacle(parser, specifiers, type)
                                         : block_scope_obstacle(parser, space);
}

// The variable that every declaration of this name in the program means.
static Symbol *linked_variable(Parser *parser, const Specifiers *specifiers, Symbol *declared)
{
    Name *name = declared->name;
    Symbol *earlier = map_get(&parser->linked_names, &name, sizeof name);
    if (!earlier) {
        declared->is_external = specifiers->storage != KEYWORD_STATIC;
        map_put(parser->arena, &parser->linked_names, &name, sizeof name, declared);
        return declared;
    }
    if (earlier->kind != SYMBOL_VARIABLE || !type_equal(earlier->type, declared->type) ||
        earlier->type->qualifiers.space != declared->type->qualifiers.space) {
        check_error(parser->checker, declared->location,
                    "'%s' was declared before with another type", name->text);
        return declared;
    }
    if (earlier->type->is_unsized) {
        earlier->type = declared->type;
    }
    earlier->alignment = MAX(earlier->alignment, declared->alignment);
    return earlier;
}

static Symbol *bind_variable(Parser *parser, const Specifiers *specifiers,
                             const Declarator *declarator)
{
    const Type *type = declarator->type;
    bool is_program_scope = !parser->reading.function || specifiers->storage == KEYWORD_EXTERN;
    if (is_static(parser, specifiers) && type->kind == TYPE_SAMPLER && type->qualifiers.is_const) {
        type = type_in_space(parser->arena, type, IR_CONSTANT_SPACE);
    } else if (is_static(parser, specifiers) && parser->checker->has_global_variables &&
               !type->qualifiers.has_space) {
        type = type_in_space(parser->arena, type, IR_GLOBAL);
    }
    // What another program defines need not have a complete type here.
    bool is_opaque =
        specifiers->storage == KEYWORD_EXTERN && type_is_record(type) && !parser_at(parser, '=');
    const char *obstacle = variable_obstacle(parser, specifiers, type);
    if (obstacle) {
        type = check_error(parser->checker, declarator->location, "%s", obstacle)->type;
    } else if (!is_opaque && !parser_allows_object(parser, declarator->location, type)) {
        type = type_basic(TYPE_ERROR);
    }
    Symbol *variable =
        symbol_create(parser, SYMBOL_VARIABLE, declarator->name, declarator->location, type);
    variable->alignment = declarator->attributes.alignment;
    bool is_linked = is_program_scope && !parser->checker->in_library;
    const Symbol *earlier = scope_find_here(parser, variable->name, false);
    if (is_linked) {
        variable = linked_variable(parser, specifiers, variable);
    }
    if (earlier && earlier != variable && !(is_linked && earlier->kind == SYMBOL_VARIABLE)) {
        report_redeclaration(parser, declarator->location, earlier);
    }
    if (earlier != variable) {
        scope_bind(parser, variable->name, variable, false);
    }
    return variable;
}

static void check_uninitialized(Parser *parser, Symbol *variable)
{
    if (variable->type->qualifiers.space == IR_CONSTANT_SPACE) {
        check_error(parser->checker, variable->location,
                    "a variable in the constant address space must be initialized");
    } else if (variable->type->is_unsized) {
        variable->type = check_error(parser->checker, variable->location,
                                     "this array needs a length or an initializer")
                             ->type;
    }
}

static void note_definition(Parser *parser, Symbol *variable)
{
    if (variable->is_external && !variable->is_defined) {
        ARRAY_PUSH(parser->arena, &parser->definitions, variable);
    }
    variable->is_defined = true;
}

// Reads the value of a block or an __auto_type variable, and gives the variable that value's type.
static Expr *parse_deducing_value(Parser *parser, const Specifiers *specifiers,
                                  Declarator *declarator)
{
    Checker *checker = parser->checker;
    const Type *declared = declarator->type;
    Qualifiers qualifiers = declared->qualifiers;
    parser_expect(parser, '=');
    Expr *value = check_value(checker, parse_assignment(parser));
    const Type *block_type = type_is_record(value->type) ? value->type->record->block_type : NULL;
    bool fits = declared->kind == TYPE_BLOCK ? block_type && type_equal(block_type, declared)
                                             : declared->kind == TYPE_VOID;
    if (!fits && !expr_failed(value)) {
        value =
            check_error(checker, value->location, "cannot convert '%s' to '%s' in an initializer",
                        check_spell(checker, value->type), check_spell(checker, declared));
    }
    if (block_type) {
        qualifiers = (Qualifiers){.is_const = true};
        qualifiers.has_space = is_static(parser, specifiers);
        qualifiers.space = qualifiers.has_space ? IR_CONSTANT_SPACE : IR_PRIVATE;
    }
    declarator->type =
        type_qualified(parser->arena, type_unqualified(parser->arena, value->type), qualifiers);
    return value;
}

static void declare_variable(Parser *parser, const Specifiers *specifiers, Declarator *declarator,
                             StmtList *initializations)
{
    bool is_deduced = specifiers->is_deduced || declarator->type->kind == TYPE_BLOCK;
    Expr *value = is_deduced ? parse_deducing_value(parser, specifiers, declarator) : NULL;
    Symbol *variable = bind_variable(parser, specifiers, declarator);
    IrSpace space = variable->type->qualifiers.space;
    if (!value && !parser_accept(parser, '=')) {
        if (specifiers->storage != KEYWORD_EXTERN && !variable->is_defined) {
            check_uninitialized(parser, variable);
            if (space == IR_GLOBAL) {
                note_definition(parser, variable); // as zeros, unless an initializer follows
            }
        }
        return;
    }
    if (space == IR_LOCAL) {
        check_error(parser->checker, declarator->location,
                    "a local variable cannot be initialized");
    } else if (variable->initializer) {
        check_error(parser->checker, declarator->location, "'%s' is defined twice",
                    variable->name->text);
    }
    note_definition(parser, variable);
    if (value) {
        initialize_with(parser, variable, value);
    } else {
        parse_initializer(parser, variable);
    }
    if (initializations && space == IR_PRIVATE) {
        statement_append(parser, initializations, STMT_INITIALIZE, declarator->location)->variable =
            variable;
    }
}

static void define_function(Parser *parser, const Specifiers *specifiers,
                            const Declarator *declarator)
{
    Symbol *symbol = function_declare(parser, specifiers, declarator);
    if (symbol->is_defined) {
        check_error(parser->checker, declarator->location, "'%s' is defined twice",
                    symbol->name->text);
    }
    symbol->type = declarator->type; // for the names of its parameters
    symbol->location = declarator->location;
    symbol->is_defined = true;
    ARRAY_PUSH(parser->arena, &parser->definitions, symbol);
    parse_function_body(parser, symbol, NULL);
}

// Without fp64, a function's double variable is an error only once it is given or asked for a
// value.
static void check_deferred_double(Parser *parser, const Specifiers *specifiers,
                                  Declarator *declarator)
{
    if (!parser_lacks_double(parser, specifiers->type)) {
        return;
    }
    if (parser_lacks_double(parser, declarator->type) && specifiers->storage == KEYWORD_NONE &&
        !parser_at(parser, '=')) {
        check_warning(parser->checker, declarator->location,
                      "this variable cannot be used without cl_khr_fp64");
    } else if (!parser_allows_type(parser, specifiers->location, specifiers->type)) {
        declarator->type = type_basic(TYPE_ERROR);
    }
}

void parse_declaration(Parser *parser, const Attributes *leading, StmtList *initializations)
{
    if (parser_keyword(parser) == KEYWORD_STATIC_ASSERT) {
        parse_static_assertion(parser);
        return;
    }
    if (parser_at_assembly(parser)) {
        parse_assembly(parser);
        parser_expect(parser, ';');
        return;
    }
    bool is_emulated = parser->target->opencl_version != 0;
    Specifiers specifiers = parse_declaration_specifiers(
        parser, leading ? *leading : (Attributes){0}, parser->reading.function && !is_emulated);
    if (parser_accept(parser, ';')) {
        return;
    }
    bool may_define = !parser->reading.function;
    do {
        Declarator declarator = parse_declarator(parser, &specifiers);
        check_deferred_double(parser, &specifiers, &declarator);
        if (declarator.untyped_parameters) {
            parse_parameter_declarations(parser, &declarator);
        }
        if (!declarator.name) {
            parser_syntax_error(parser, "a name");
        } else if (specifiers.storage == KEYWORD_TYPEDEF) {
            declare_type(parser, &declarator);
        } else if (declarator.type->kind != TYPE_FUNCTION) {
            declare_variable(parser, &specifiers, &declarator, initializations);
        } else if (may_define && parser_at(parser, '{') && !declarator.type->spelling) {
            define_function(parser, &specifiers, &declarator);
            return;
        } else {
            function_declare(parser, &specifiers, &declarator);
        }
        may_define = false;
    } while (parser_accept(parser, ','));
    parser_expect(parser, ';');
}
