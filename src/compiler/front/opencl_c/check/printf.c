// Checks a call of printf against its format, and rewrites it as calls of the library's helpers,
// which copy the format and the arguments into a record for the host to print.
#include <string.h>

#include "compiler/front/opencl_c/check/check.h"
#include "compiler/printf_format.h"

enum {
    LONGEST_INLINE_STRING = 255, // a longer one is copied by a loop
    BATCH_SIZE = 16,             // the words that __printf_put takes
};

typedef struct Printing {
    Checker *checker;
    const PrintfHelpers *helpers;
    Location location;
    Expr *preparation;       // evaluates the arguments
    Expr *writing;           // fills the record
    Expr *size;              // of the items, in words
    Expr *position;          // a variable
    Expr *batch[BATCH_SIZE]; // words that are still to be put
    uint32_t batch_count;
} Printing;

static Expr *number(Printing *printing, uint32_t value)
{
    return check_constant(printing->checker, printing->location, type_basic(TYPE_UINT), value);
}

static void append(Printing *printing, Expr **sequence, Expr *step)
{
    *sequence = check_binary(printing->checker, printing->location, ',', *sequence, step);
}

static Expr *call(Printing *printing, Symbol *helper, size_t count, Expr *const *operands)
{
    Checker *checker = printing->checker;
    return check_call(checker, printing->location, NULL, helper,
                      check_list(checker, operands, count));
}

static Expr *assign(Printing *printing, Expr *variable, Expr *value)
{
    return check_assignment(printing->checker, printing->location, '=', variable, value);
}

// A variable that holds the value before the record is reserved.
static Expr *keep(Printing *printing, Expr *value)
{
    Expr *variable = check_temporary(printing->checker, printing->location, value->type);
    append(printing, &printing->preparation, assign(printing, variable, value));
    return variable;
}

static void put(Printing *printing, Expr *size, Expr *helper_call)
{
    printing->size = check_binary(printing->checker, printing->location, '+', printing->size, size);
    append(printing, &printing->writing, assign(printing, printing->position, helper_call));
}

static void put_batch(Printing *printing)
{
    Checker *checker = printing->checker;
    if (printing->batch_count == 0) {
        return;
    }
    for (uint32_t i = printing->batch_count; i < BATCH_SIZE; i++) {
        printing->batch[i] = number(printing, 0);
    }
    Expr *words = check_vector_literal(checker, printing->location,
                                       type_vector(type_basic(TYPE_UINT), BATCH_SIZE),
                                       check_list(checker, printing->batch, BATCH_SIZE));
    Expr *count = number(printing, printing->batch_count);
    put(printing, count,
        call(printing, printing->helpers->put, 3, (Expr *[]){printing->position, words, count}));
    printing->batch_count = 0;
}

static void put_word(Printing *printing, Expr *word)
{
    printing->batch[printing->batch_count++] = word;
    if (printing->batch_count == BATCH_SIZE) {
        put_batch(printing);
    }
}

static void put_literal(Printing *printing, const char *text)
{
    size_t length = strlen(text);
    for (size_t done = 0; done <= length; done += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, text + done, MIN(length - done, sizeof word));
        put_word(printing, number(printing, word));
    }
}

static void put_string(Printing *printing, Expr *pointer)
{
    Checker *checker = printing->checker;
    const char *text = constant_string(pointer);
    put_word(printing, number(printing, printf_tag(PRINTF_STRING, 1, 1)));
    if (text && strlen(text) <= LONGEST_INLINE_STRING) {
        put_literal(printing, text);
        return;
    }
    Qualifiers qualifiers = {.has_space = true, .space = pointer->type->element->qualifiers.space};
    const Type *character = type_qualified(checker->arena, type_basic(TYPE_CHAR), qualifiers);
    Expr *string =
        keep(printing, check_convert(checker, pointer, check_pointer_to(checker, character)));
    Expr *size = text ? number(printing, (uint32_t)strlen(text) / 4 + 1)
                      : keep(printing, call(printing, printing->helpers->string_size, 1, &string));
    put_batch(printing);
    put(printing, size,
        call(printing, printing->helpers->put_string, 3,
             (Expr *[]){printing->position, string, size}));
}

static Expr *lane_of(Printing *printing, Expr *value, unsigned lane)
{
    return value->type->kind == TYPE_VECTOR ? check_subscript(printing->checker, printing->location,
                                                              value, number(printing, lane))
                                            : value;
}

static void put_number(Printing *printing, Expr *value)
{
    Checker *checker = printing->checker;
    if (value->type->kind == TYPE_POINTER) {
        value = check_convert(checker, value, check_size_type(checker));
    }
    value = keep(printing, check_promote(checker, value));
    const Type *type = type_lane(value->type);
    PrintfKind kind = type_is_signed(type) ? PRINTF_SIGNED : PRINTF_UNSIGNED;
    put_word(printing, number(printing, printf_tag(type_is_float(type) ? PRINTF_FLOAT : kind,
                                                   type->size, type_width(value->type))));
    const Type *words = type_vector(type_basic(TYPE_UINT), MAX(type->size / 4, 1));
    for (unsigned lane = 0; lane < type_width(value->type); lane++) {
        Expr *bits = check_reinterpret(checker, printing->location, words,
                                       check_promote(checker, lane_of(printing, value, lane)));
        for (unsigned word = 0; word < type_width(words); word++) {
            put_word(printing, lane_of(printing, bits, word));
        }
    }
}

// The next specifier that takes an argument. Its conversion is 0 at the end of the format.
static PrintfSpecifier next_specifier(Printing *printing, const char **format)
{
    for (const char *start; (start = strchr(*format, '%'));) {
        PrintfSpecifier specifier = printf_read_specifier(start);
        *format = specifier.end;
        if (!specifier.conversion) {
            check_warning(printing->checker, printing->location,
                          "the format has an invalid specifier at '%.8s'", start);
        } else if (specifier.conversion != '%') {
            return specifier;
        }
    }
    *format = "";
    return (PrintfSpecifier){0};
}

static bool is_character_pointer(const Type *type)
{
    return type->kind == TYPE_POINTER &&
           (type->element->kind == TYPE_CHAR || type->element->kind == TYPE_UCHAR);
}

static bool suits(const PrintfSpecifier *specifier, const Type *type)
{
    if (specifier->conversion == 's') {
        return is_character_pointer(type);
    }
    if (specifier->conversion == 'p') {
        return type->kind == TYPE_POINTER;
    }
    return type_width(type) == specifier->lane_count &&
           (printf_converts_float(specifier) ? type_is_float(type_lane(type))
                                             : type_is_integer(type_lane(type)));
}

// `format` is NULL if it is not known yet.
static void put_argument(Printing *printing, const char **format, Expr *value)
{
    Checker *checker = printing->checker;
    const Type *type = value->type;
    bool is_string =
        is_character_pointer(type) && type->element->qualifiers.space == IR_CONSTANT_SPACE;
    if (*format) {
        PrintfSpecifier specifier = next_specifier(printing, format);
        is_string = specifier.conversion == 's' && is_character_pointer(type);
        if (!specifier.conversion) {
            check_warning(checker, value->location, "the format does not use this argument");
        } else if (!suits(&specifier, type)) {
            check_warning(checker, value->location, "the format's '%c' does not suit a '%s'",
                          specifier.conversion,
                          check_spell(checker, type_unqualified(checker->arena, type)));
        }
    }
    if (is_string) {
        put_string(printing, value);
    } else {
        put_number(printing, value);
    }
}

static Expr *check_arguments(Checker *checker, Location location, ExprList arguments)
{
    for (size_t i = 0; i < arguments.count; i++) {
        Expr *value = check_widen_half(checker, check_value(checker, arguments.items[i]));
        arguments.items[i] = value;
        if (expr_failed(value)) {
            return value;
        }
        if (!type_is_scalar(type_lane(value->type))) {
            return check_error(checker, value->location, "printf cannot print a '%s'",
                               check_spell(checker, value->type));
        }
    }
    // SPIR-V's format may be in any space, and its calls count as the library's.
    if (arguments.count == 0 || !is_character_pointer(arguments.items[0]->type) ||
        (arguments.items[0]->type->element->qualifiers.space != IR_CONSTANT_SPACE &&
         !sources_place(checker->sources, location).is_library)) {
        return check_error(checker, location, "printf's format must be a constant string");
    }
    return NULL;
}

Expr *check_printf(Checker *checker, Location location, const PrintfHelpers *helpers,
                   ExprList arguments)
{
    Expr *failure = check_arguments(checker, location, arguments);
    if (failure) {
        return failure;
    }
    Printing state = {.checker = checker, .helpers = helpers, .location = location};
    Printing *printing = &state;
    printing->preparation = printing->writing = printing->size = number(printing, 0);
    printing->position = check_temporary(checker, location, type_basic(TYPE_UINT));
    const char *format = constant_string(arguments.items[0]);
    put_string(printing, arguments.items[0]);
    for (size_t i = 1; i < arguments.count; i++) {
        put_argument(printing, &format, arguments.items[i]);
    }
    if (format && next_specifier(printing, &format).conversion) {
        check_warning(checker, location, "the format needs more arguments");
    }
    put_batch(printing);

    uint32_t capacity = PRINTF_BUFFER_SIZE / sizeof(uint32_t) - PRINTF_FIRST_RECORD;
    Expr *reserved = call(printing, helpers->reserve, 3,
                          (Expr *[]){printing->size, number(printing, PRINTF_FIRST_RECORD),
                                     number(printing, capacity)});
    append(printing, &printing->preparation, assign(printing, printing->position, reserved));
    append(printing, &printing->preparation, printing->writing);
    append(printing, &printing->preparation, printing->position);
    const Type *status = type_basic(TYPE_INT);
    return check_conditional(checker, location, printing->preparation,
                             check_constant(checker, location, status, 0),
                             check_constant(checker, location, status, UINT64_MAX));
}
