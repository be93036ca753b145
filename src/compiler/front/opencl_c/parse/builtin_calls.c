// Calls, and the functions that the front end itself provides because they take a type, or have one
// in their name, or are variadic: as_, convert_, to_global and its kin, printf and the library's
// primitives.

#include <string.h>

#include "compiler/front/opencl_c/parse/parser.h"

typedef struct Conversion {
    const Type *type;
    bool saturates;
    unsigned rounding; // as library.h numbers them
} Conversion;

static bool skip_prefix(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    bool has_it = strncmp(*text, prefix, length) == 0;
    *text += has_it ? length : 0;
    return has_it;
}

static const Type *reinterpretation_type(Parser *parser, const char *name)
{
    const Type *type =
        skip_prefix(&name, "as_") ? parser_named_type(parser, name, strlen(name)) : NULL;
    return type && !type_is_handle(type) && type->kind != TYPE_IMAGE ? type : NULL;
}

static bool read_conversion(Parser *parser, const char *name, Conversion *conversion)
{
    static const char *const roundings[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
    if (!skip_prefix(&name, "convert_")) {
        return false;
    }
    size_t length = strcspn(name, "_");
    conversion->type = parser_named_type(parser, name, length);
    name += length;
    conversion->saturates = skip_prefix(&name, "_sat");
    if (!conversion->type ||
        (conversion->saturates && !type_is_integer(type_lane(conversion->type)))) {
        return false;
    }
    for (conversion->rounding = 0; conversion->rounding < COUNT_OF(roundings);
         conversion->rounding++) {
        if (strcmp(name, roundings[conversion->rounding]) == 0) {
            return true;
        }
    }
    return false;
}

// The space of to_global, to_local or to_private, and IR_GENERIC for any other name.
static IrSpace space_converted_to(const Parser *parser, const char *name)
{
    if (parser->checker->has_generic_space && skip_prefix(&name, "to_")) {
        for (IrSpace space = 0; space < IR_GENERIC; space++) {
            if (space != IR_CONSTANT_SPACE && strcmp(name, type_space_name(space)) == 0) {
                return space;
            }
        }
    }
    return IR_GENERIC;
}

bool parser_provides(Parser *parser, const Name *name)
{
    const char *text = name->text;
    if (parser->checker->in_library &&
        (skip_prefix(&text, "__ir_") || strcmp(text, "__image_pixels") == 0 ||
         strcmp(text, "__image_header") == 0 || strcmp(text, "__sampler_bits") == 0)) {
        return true;
    }
    return strcmp(text, "printf") == 0 || skip_prefix(&text, "__builtin_") ||
           space_converted_to(parser, text) != IR_GENERIC || reinterpretation_type(parser, text) ||
           read_conversion(parser, text, &(Conversion){0}) ||
           parser_is_pipe_function(parser, text) || parser_is_enqueue_function(parser, text);
}

static Expr *only_argument(Parser *parser, const Expr *callee)
{
    ExprList arguments = parse_arguments(parser);
    if (arguments.count != 1) {
        return check_error(parser->checker, callee->location, "'%s' takes 1 argument, not %zu",
                           callee->callee->name->text, arguments.count);
    }
    return check_value(parser->checker, arguments.items[0]);
}

Expr *parser_call_library(Parser *parser, Location location, const char *name, ExprList arguments)
{
    Symbol *overloads = parse_library_function(parser, name);
    if (!overloads) {
        return check_error(parser->checker, location, "use of the undeclared function '%s'", name);
    }
    return check_call(parser->checker, location, NULL, overloads, arguments);
}

static Expr *parse_conversion(Parser *parser, const Expr *callee, Conversion conversion)
{
    Checker *checker = parser->checker;
    Location location = callee->location;
    const Type *type = conversion.type;
    Expr *value = only_argument(parser, callee);
    if (expr_failed(value) || !parser_allows_type(parser, location, type)) {
        return check_failure(checker, location);
    }
    if (check_lacks_half(checker, type)) {
        return check_error(checker, location,
                           "converting to 'half' needs cl_khr_fp16; use vstore_half");
    }
    if (!type_is_arithmetic(type_lane(value->type)) ||
        type_width(value->type) != type_width(type)) {
        return check_error(checker, location, "'%s' cannot take '%s'", callee->callee->name->text,
                           check_spell(checker, type_unqualified(parser->arena, value->type)));
    }
    if (!conversion.saturates && conversion.rounding == 0) {
        return value->type->kind == TYPE_VECTOR && !type_equal(value->type, type)
                   ? check_convert(checker, value, type)
                   : check_cast(checker, location, type, value);
    }
    const Type *flag = type_basic(TYPE_INT);
    value = check_widen_half(checker, value);
    Expr *operands[] = {value, check_constant(checker, location, flag, conversion.saturates),
                        check_constant(checker, location, flag, conversion.rounding)};
    ExprList arguments = check_list(checker, operands, COUNT_OF(operands));
    const char *name = text_format(parser->arena, "__convert_%s", type_lane(type)->spelling);
    return parser_call_library(parser, location, name, arguments);
}

static Expr *parse_space_conversion(Parser *parser, const Expr *callee, IrSpace space)
{
    Checker *checker = parser->checker;
    const char *name = callee->callee->name->text;
    Expr *pointer = only_argument(parser, callee);
    const Type *type = pointer->type;
    if (expr_failed(pointer)) {
        return pointer;
    }
    if (type->kind != TYPE_POINTER || type->element->qualifiers.space == IR_CONSTANT_SPACE) {
        return check_error(checker, callee->location, "'%s' cannot take '%s'", name,
                           check_spell(checker, type));
    }
    ExprList arguments = check_list(checker, &pointer, 1);
    Expr *call = parser_call_library(parser, callee->location,
                                     text_format(parser->arena, "__%s", name), arguments);
    const Type *target = type_in_space(parser->arena, type->element, space);
    return check_convert(checker, call, check_pointer_to(checker, target));
}

static Expr *parse_primitive(Parser *parser, const Expr *callee)
{
    const char *name = callee->callee->name->text;
    const Type *type = NULL;
    if (parser_starts_type(parser, parser->reading.token)) {
        type = parse_type_name(parser);
        parser_expect(parser, ',');
    }
    Expr *call =
        check_intrinsic(parser->checker, callee->location, name, type, parse_arguments(parser));
    return call
               ? call
               : check_error(parser->checker, callee->location, "there is no primitive '%s'", name);
}

static Expr *parse_printf(Parser *parser, Location location)
{
    PrintfHelpers helpers = {
        .reserve = parse_library_function(parser, "__printf_reserve"),
        .put = parse_library_function(parser, "__printf_put"),
        .string_size = parse_library_function(parser, "__printf_string_size"),
        .put_string = parse_library_function(parser, "__printf_put_string"),
    };
    return check_printf(parser->checker, location, &helpers, parse_arguments(parser));
}

static Expr *parse_provided_call(Parser *parser, const Expr *callee)
{
    const char *name = callee->callee->name->text;
    if (strcmp(name, "printf") == 0) {
        return parse_printf(parser, callee->location);
    }
    if (parser_is_pipe_function(parser, name)) {
        return parse_pipe_call(parser, callee->location, name);
    }
    if (parser_is_enqueue_function(parser, name)) {
        return parse_enqueue_call(parser, callee->location, name);
    }
    const Type *type = reinterpretation_type(parser, name);
    if (type) {
        Expr *value = only_argument(parser, callee);
        return parser_allows_type(parser, callee->location, type)
                   ? check_reinterpret(parser->checker, callee->location, type, value)
                   : check_failure(parser->checker, callee->location);
    }
    Conversion conversion;
    if (read_conversion(parser, name, &conversion)) {
        return parse_conversion(parser, callee, conversion);
    }
    if (space_converted_to(parser, name) != IR_GENERIC) {
        return parse_space_conversion(parser, callee, space_converted_to(parser, name));
    }
    if (skip_prefix(&name, "__builtin_")) {
        return parse_clang_builtin(parser, callee->location, callee->callee->name->text);
    }
    return parse_primitive(parser, callee);
}

Expr *parse_call(Parser *parser, Expr *callee)
{
    Location location = parser_advance(parser)->location;
    if (type_is_record(callee->type) && callee->type->record->block) {
        return parse_block_call(parser, location, callee);
    }
    if (callee->kind != EXPR_FUNCTION) {
        parse_arguments(parser);
        if (expr_failed(callee)) {
            return check_failure(parser->checker, location);
        }
        return check_error(parser->checker, location, "a '%s' is not a function",
                           check_spell(parser->checker, callee->type));
    }
    Symbol *own = callee->callee->overloads;
    if (!own) {
        return parse_provided_call(parser, callee);
    }
    Symbol *library = NULL;
    if (own->function->entry) {
        library = own;
        own = NULL;
    } else if (own->function->is_overloadable) {
        library = scope_find_in_library(parser, own->name);
        library = library && library->function ? library : NULL;
    }
    return check_call(parser->checker, callee->location, own, library, parse_arguments(parser));
}
