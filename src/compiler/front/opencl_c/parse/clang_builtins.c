// Calls of Clang's __builtin_ functions; builtin_names.h says where each is defined.
#include <stdlib.h>
#include <string.h>

#include "compiler/front/opencl_c/builtin_names.h"
#include "compiler/front/opencl_c/parse/clang_builtins.h"

static Expr *parse_offsetof(Parser *parser, Location location)
{
    Checker *checker = parser->checker;
    const Type *type = parse_type_name(parser);
    parser_expect(parser, ',');
    Expr *null = check_constant(checker, location, check_pointer_to(checker, type), 0);
    Expr *place = check_dereference(checker, location, null);
    do {
        Name *name = parser_expect_name(parser);
        place =
            name ? check_member(checker, location, place, name) : check_failure(checker, location);
        while (parser_accept(parser, '[')) {
            place = check_subscript(checker, location, place, parse_expression(parser));
            parser_expect(parser, ']');
        }
    } while (parser_accept(parser, '.'));
    parser_expect(parser, ')');
    return check_convert(checker, check_address(checker, location, place),
                         check_size_type(checker));
}

// astype or convertvector.
static Expr *parse_retyping(Parser *parser, Location location, bool keeps_bits)
{
    Checker *checker = parser->checker;
    Expr *value = check_value(checker, parse_assignment(parser));
    parser_expect(parser, ',');
    const Type *type = parse_type_name(parser);
    parser_expect(parser, ')');
    if (keeps_bits || expr_failed(value) || type->kind == TYPE_ERROR) {
        return check_reinterpret(checker, location, type, value);
    }
    if (type->kind != TYPE_VECTOR || type_width(value->type) != type->length ||
        check_lacks_half(checker, type)) {
        return check_error(checker, location, "cannot convert '%s' to '%s' lane by lane",
                           check_spell(checker, value->type), check_spell(checker, type));
    }
    return check_convert(checker, value, type);
}

static Expr *parse_types_compatible(Parser *parser, Location location)
{
    const Type *first = parse_type_name(parser);
    parser_expect(parser, ',');
    bool are_equal = type_equal(first, parse_type_name(parser));
    parser_expect(parser, ')');
    return check_constant(parser->checker, location, type_basic(TYPE_INT), are_equal);
}

Expr *builtin_misused(const BuiltinCall *call, const char *needs)
{
    return check_error(call->checker, call->location, "'%s' needs %s", call->name, needs);
}

static Expr *choose(const BuiltinCall *call)
{
    Expr *const *arguments = call->arguments.items;
    Expr *condition = check_integer_constant(call->checker, arguments[0], "what chooses");
    return expr_failed(condition) ? condition
                                  : arguments[constant_is_null_pointer(condition) ? 2 : 1];
}

// A hint gives `result`, and evaluates its arguments from `first` on only for their effects.
static Expr *hint(BuiltinCall *call, size_t first, Expr *result)
{
    for (size_t i = first; i < call->arguments.count; i++) {
        sequence_keep(&call->steps, call->arguments.items[i]);
    }
    return sequence_then(&call->steps, result);
}

static Expr *assume_aligned(BuiltinCall *call)
{
    Expr *pointer = call->arguments.items[0];
    if (pointer->type->kind != TYPE_POINTER) {
        return builtin_misused(call, "a pointer");
    }
    return hint(call, 1, builtin_pointer_as(call, pointer, type_basic(TYPE_VOID)));
}

static bool ends_with(const char *text, const char *ending)
{
    return strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

// An infinity, or a NaN with the payload that the argument spells.
static Expr *special_float(const BuiltinCall *call)
{
    Checker *checker = call->checker;
    bool is_single = (ends_with(call->name, "f") && !ends_with(call->name, "_inf")) ||
                     (!checker->has_fp64 && !checker->in_library);
    TypeKind kind = ends_with(call->name, "f16") ? TYPE_HALF : is_single ? TYPE_FLOAT : TYPE_DOUBLE;
    const Type *type = type_basic(kind);
    uint64_t quiet_bit = (uint64_t)1 << (kind == TYPE_HALF ? 9 : kind == TYPE_FLOAT ? 22 : 51);
    uint64_t bits = ((uint64_t)1 << (8 * type->size - 1)) - 2 * quiet_bit;
    if (call->arguments.count > 0) {
        const char *text = constant_string(call->arguments.items[0]);
        if (!text) {
            return builtin_misused(call, "a string literal");
        }
        uint64_t payload = strtoull(text, NULL, 0) % quiet_bit;
        bool is_quiet = strstr(call->name, "nans") == NULL;
        bits |= is_quiet ? quiet_bit | payload : payload ? payload : quiet_bit / 2;
    }
    return check_constant(checker, call->location, type, bits);
}

// With two arguments the second is a vector of indices. Otherwise constants follow two vectors.
static Expr *shuffle(BuiltinCall *call)
{
    Checker *checker = call->checker;
    Expr **arguments = call->arguments.items;
    const Type *type = arguments[0]->type;
    if (type->kind != TYPE_VECTOR || type_width(arguments[1]->type) != type->length) {
        return builtin_misused(call, "two vectors of one width");
    }
    if (call->arguments.count == 2) {
        arguments[1] =
            check_convert(checker, arguments[1],
                          type_vector(type_integer(type->element->size, false), type->length));
        return parser_call_library(call->parser, call->location, "shuffle", call->arguments);
    }
    const Type *result = type_vector(type->element, (unsigned)call->arguments.count - 2);
    if (!type_equal(type, arguments[1]->type) || !result || result->kind != TYPE_VECTOR) {
        return builtin_misused(call, "two vectors of one type, and 2, 3, 4, 8 or 16 indices");
    }
    Expr *vectors[2];
    for (size_t i = 0; i < 2; i++) {
        vectors[i] = sequence_keep(&call->steps, arguments[i]);
    }
    ExprList lanes = check_list(checker, arguments + 2, result->length);
    for (size_t i = 0; i < lanes.count; i++) {
        const Expr *constant = check_integer_constant(checker, lanes.items[i], "an index");
        int64_t index = expr_failed(constant) ? 0 : constant_as_int64(constant);
        if (index < -1 || index >= 2 * (int64_t)type->length) {
            return builtin_misused(call, "indices within its two vectors, or -1");
        }
        index = MAX(index, 0); // -1 leaves the lane undefined
        Expr *lane = check_constant(checker, call->location, type_basic(TYPE_INT),
                                    (uint64_t)index % type->length);
        lanes.items[i] =
            check_subscript(checker, call->location, vectors[index / type->length], lane);
    }
    return sequence_then(&call->steps,
                         check_vector_literal(checker, call->location, result, lanes));
}

static bool converts_exactly(const Expr *value, const Type *type)
{
    if (value->kind == EXPR_CONSTANT && !type_is_int128(value->type)) {
        Int128 number = constant_as_int128(value);
        return int128_equal(number, int128_wrap(number, 8 * type->size, type_is_signed(type)));
    }
    const Type *from = value->type;
    return from->kind == type->kind ||
           (from->size < type->size && (type_is_signed(type) || !type_is_signed(from)));
}

// Whether `result` differs from the exact result of `operation` on the operands.
static Expr *overflow_test(const BuiltinCall *call, const char *operation, Expr *x, Expr *y,
                           Expr *result)
{
    Checker *checker = call->checker;
    const Type *type = result->type;
    ExprList arguments = {0};
    bool is_plain = !type_is_int128(type) && converts_exactly(x, type) && converts_exactly(y, type);
    if (is_plain) {
        ARRAY_PUSH(checker->arena, &arguments, check_convert(checker, x, type));
        ARRAY_PUSH(checker->arena, &arguments, check_convert(checker, y, type));
    } else {
        Expr *zero = check_constant(checker, call->location, type_basic(TYPE_INT), 0);
        Expr *numbers[] = {x, y, result};
        for (size_t i = 0; i < COUNT_OF(numbers); i++) {
            Expr *sign = check_binary(checker, call->location, '<', numbers[i], zero);
            ARRAY_PUSH(checker->arena, &arguments, numbers[i]);
            ARRAY_PUSH(checker->arena, &arguments, sign);
        }
    }
    const char *name =
        text_format(checker->arena, "__%.3s_%s", operation, is_plain ? "overflows" : "differs");
    return parser_call_library(call->parser, call->location, name, arguments);
}

static Expr *checked_arithmetic(BuiltinCall *call)
{
    Checker *checker = call->checker;
    Expr **arguments = call->arguments.items;
    const Type *type =
        arguments[2]->type->kind == TYPE_POINTER ? arguments[2]->type->element : NULL;
    if (!type_is_integer(arguments[0]->type) || !type_is_integer(arguments[1]->type) || !type ||
        !type_is_integer(type) || type->kind == TYPE_BOOL) {
        return builtin_misused(call, "two integers and a pointer to one");
    }
    const char *operation = call->name + strlen(BUILTIN_PREFIX);
    unsigned op = operation[0] == 'a' ? '+' : operation[0] == 's' ? '-' : '*';
    const Type *bits = type_integer(type->size, false);
    Expr *x = sequence_keep(&call->steps, arguments[0]);
    Expr *y = sequence_keep(&call->steps, arguments[1]);
    Expr *wrapped = check_binary(checker, call->location, op, check_convert(checker, x, bits),
                                 check_convert(checker, y, bits));
    Expr *result = sequence_keep(&call->steps, check_convert(checker, wrapped, type));
    Expr *place = check_dereference(checker, call->location, arguments[2]);
    sequence_add(&call->steps, check_assignment(checker, call->location, '=', place, result));
    return sequence_then(&call->steps, overflow_test(call, operation, x, y, result));
}

// No device has a way to pass its caches by, so these are ordinary accesses.
static Expr *nontemporal_access(const BuiltinCall *call)
{
    Checker *checker = call->checker;
    Expr *const *arguments = call->arguments.items;
    Expr *place = check_dereference(checker, call->location, arguments[call->arguments.count - 1]);
    if (call->arguments.count == 1) {
        return check_cast(checker, call->location, place->type, place);
    }
    Expr *store = check_assignment(checker, call->location, '=', place, arguments[0]);
    return check_cast(checker, call->location, type_basic(TYPE_VOID), store);
}

// Functions of the library

static const Type *parameter_type(const Symbol *function, size_t index)
{
    return function->type->parameters->items[index]->type;
}

// Whether the overloads take different numbers at this position.
static bool is_generic(const Symbol *first, size_t index)
{
    const Symbol *second = first->function->next_overload;
    return second && parameter_type(first, index)->kind != TYPE_POINTER &&
           !type_equal(parameter_type(first, index), parameter_type(second, index));
}

static Expr *call_generic(const BuiltinCall *call, Symbol *overloads)
{
    Expr **arguments = call->arguments.items;
    const Type *common = type_basic(TYPE_INT);
    for (size_t i = 0; i < call->arguments.count; i++) {
        if (is_generic(overloads, i) && type_is_arithmetic(arguments[i]->type)) {
            common = check_common_type(common, arguments[i]->type);
        }
    }
    for (size_t i = 0; i < call->arguments.count; i++) {
        if (is_generic(overloads, i) && type_is_arithmetic(arguments[i]->type)) {
            arguments[i] = check_convert(call->checker, arguments[i], common);
        }
    }
    return check_call(call->checker, call->location, NULL, overloads, call->arguments);
}

// A pointer to something smaller would be overrun, which is easy to ask for with a name in `ll`.
static bool takes_pointers(const Symbol *function, ExprList arguments)
{
    for (size_t i = 0; i < arguments.count; i++) {
        const Type *wanted = parameter_type(function, i);
        const Type *given = arguments.items[i]->type;
        if (wanted->kind == TYPE_POINTER &&
            (given->kind != TYPE_POINTER ||
             given->element->qualifiers.space != wanted->element->qualifiers.space ||
             (wanted->element->kind != TYPE_VOID && given->element->kind != TYPE_VOID &&
              type_size(given->element) != type_size(wanted->element)))) {
            return false;
        }
    }
    return true;
}

static bool uses_double(const Symbol *function)
{
    return function->type->element->kind == TYPE_DOUBLE ||
           parameter_type(function, 0)->kind == TYPE_DOUBLE;
}

static Expr *call_library_builtin(const BuiltinCall *call)
{
    Checker *checker = call->checker;
    Symbol *function = parse_library_function(call->parser, call->name);
    size_t count = function->type->parameters->count;
    if (call->arguments.count != count) {
        return check_direct_call(checker, call->location, function, call->arguments);
    }
    if (is_generic(function, count - 1)) {
        return call_generic(call, function);
    }
    if (uses_double(function) && !checker->has_fp64 && !checker->in_library) {
        // Like a constant without a suffix, it works in float.
        function =
            parse_library_function(call->parser, text_format(checker->arena, "%sf", call->name));
    }
    while (function && !takes_pointers(function, call->arguments)) {
        function = function->function->next_overload;
    }
    if (!function) {
        return builtin_misused(call, "pointers to the types that its name implies");
    }
    return check_fold_builtin(
        checker, call->name + strlen(BUILTIN_PREFIX),
        check_direct_call(checker, call->location, function, call->arguments));
}

static Expr *call_with_values(BuiltinCall *call, BuiltinForm form)
{
    Checker *checker = call->checker;
    Expr **arguments = call->arguments.items;
    for (size_t i = 0; i < call->arguments.count; i++) {
        arguments[i] = check_value(checker, arguments[i]);
        if (expr_failed(arguments[i])) {
            return arguments[i];
        }
    }
    switch (form) {
    case BUILTIN_CONSTANT_P:
        return check_constant(checker, call->location, type_basic(TYPE_INT),
                              arguments[0]->kind == EXPR_CONSTANT || constant_string(arguments[0]));
    case BUILTIN_EXPECT:
        return hint(call, 1,
                    check_cast(checker, call->location, type_basic(TYPE_LONG), arguments[0]));
    case BUILTIN_ASSUME:
        return check_nothing(checker, call->location);
    case BUILTIN_ASSUME_ALIGNED:
        return assume_aligned(call);
    case BUILTIN_PREFETCH:
        return hint(call, 0, check_nothing(checker, call->location));
    case BUILTIN_INFINITY:
    case BUILTIN_NAN:
        return special_float(call);
    case BUILTIN_SHUFFLEVECTOR:
        return shuffle(call);
    case BUILTIN_OVERFLOW:
        return checked_arithmetic(call);
    case BUILTIN_MEMCPY:
    case BUILTIN_MEMMOVE:
        return builtin_copy(call, form == BUILTIN_MEMMOVE);
    case BUILTIN_MEMSET:
        return builtin_fill(call);
    case BUILTIN_LOAD:
    case BUILTIN_STORE:
        return nontemporal_access(call);
    default:
        return call_library_builtin(call);
    }
}

static Expr *parse_ordinary_call(Parser *parser, Location location, const char *name,
                                 Builtin builtin)
{
    Checker *checker = parser->checker;
    BuiltinCall call = {
        parser, checker, location, name, parse_arguments(parser), {checker, location, NULL}};
    size_t count = call.arguments.count;
    if (builtin.form != BUILTIN_IN_LIBRARY &&
        (count < builtin.least_arguments || count > builtin.most_arguments)) {
        return check_error(checker, location, "'%s' cannot take %zu argument%s", name, count,
                           count == 1 ? "" : "s");
    }
    if (builtin.form == BUILTIN_CHOOSE) {
        return choose(&call);
    }
    if (builtin.form == BUILTIN_ADDRESSOF) {
        return check_address(checker, location, call.arguments.items[0]);
    }
    return call_with_values(&call, builtin.form);
}

Expr *parse_clang_builtin(Parser *parser, Location location, const char *name)
{
    Checker *checker = parser->checker;
    Builtin builtin = builtin_find(name);
    bool lacks_half = strstr(name, "f16") && check_lacks_half(checker, type_basic(TYPE_HALF));
    if (lacks_half ||
        (builtin.form == BUILTIN_IN_LIBRARY && !parse_library_function(parser, name))) {
        parse_arguments(parser);
        return check_error(checker, location, "'%s' %s", name,
                           lacks_half ? "needs cl_khr_fp16" : "is not supported");
    }
    switch (builtin.form) {
    case BUILTIN_OFFSETOF:
        return parse_offsetof(parser, location);
    case BUILTIN_ASTYPE:
    case BUILTIN_CONVERTVECTOR:
        return parse_retyping(parser, location, builtin.form == BUILTIN_ASTYPE);
    case BUILTIN_TYPES_COMPATIBLE:
        return parse_types_compatible(parser, location);
    default:
        return parse_ordinary_call(parser, location, name, builtin);
    }
}
