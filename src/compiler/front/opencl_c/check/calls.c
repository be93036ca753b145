// Checks calls, and chooses among overloads as Clang does: the winner converts no argument worse
// than any other candidate, and at least one better.
#include <string.h>

#include "compiler/front/opencl_c/check/check.h"

typedef enum Rank {
    RANK_EXACT,
    RANK_QUALIFIED, // a pointer gains const or volatile, or an image loses its access qualifier
    RANK_PROMOTION,
    RANK_CONVERSION,
    RANK_WIDENING, // of a scalar to a vector
    RANK_LOOSE,    // a pointer conversion that C allows with a warning
    RANK_NONE,
} Rank;

typedef struct Resolution {
    Checker *checker;
    ExprList arguments;
    unsigned width; // above 1: apply an elementwise function to vectors of this width
    bool has_halves;
    ARRAY(Symbol *) viable;
} Resolution;

static Rank rank_pointer(const Type *from, const Type *to)
{
    Qualifiers had = from->qualifiers;
    Qualifiers has = to->qualifiers;
    if (!type_space_includes(has.space, had.space)) {
        return RANK_NONE;
    }
    if (!type_equal(from, to)) {
        return to->kind == TYPE_VOID || from->kind == TYPE_VOID ? RANK_CONVERSION : RANK_LOOSE;
    }
    if ((had.is_const && !has.is_const) || (had.is_volatile && !has.is_volatile)) {
        return RANK_WIDENING;
    }
    return had.is_const == has.is_const && had.is_volatile == has.is_volatile ? RANK_EXACT
                                                                              : RANK_QUALIFIED;
}

static Rank rank_arithmetic(const Type *from, const Type *to)
{
    if (to->kind == TYPE_VECTOR) {
        return RANK_WIDENING;
    }
    if ((to->kind == TYPE_INT && from->kind < TYPE_INT) ||
        (to->kind == TYPE_DOUBLE && from->kind == TYPE_FLOAT)) {
        return RANK_PROMOTION;
    }
    return type_is_arithmetic(to) ? RANK_CONVERSION : RANK_NONE;
}

static Rank rank_argument(const Resolution *resolution, const Expr *argument, const Type *to)
{
    const Type *from = argument->type;
    if (resolution->width > 1 && from->kind == TYPE_VECTOR) {
        bool fits = from->length == resolution->width && from->element->kind == to->kind;
        return fits ? RANK_EXACT : RANK_NONE;
    }
    if (type_equal(from, to)) {
        return RANK_EXACT;
    }
    if ((to->kind == TYPE_POINTER || to->kind == TYPE_EVENT || type_is_handle(to)) &&
        constant_is_null_pointer(argument)) {
        return RANK_CONVERSION;
    }
    if (to->kind == TYPE_IMAGE) {
        return check_image_fits(resolution->checker, from, to) ? RANK_QUALIFIED : RANK_NONE;
    }
    if (from->kind == TYPE_POINTER) {
        if (to->kind == TYPE_POINTER) {
            return rank_pointer(from->element, to->element);
        }
        return to->kind == TYPE_BOOL ? RANK_CONVERSION : RANK_NONE;
    }
    if (to->kind == TYPE_SAMPLER) {
        return type_is_integer(from) && argument->kind == EXPR_CONSTANT ? RANK_CONVERSION
                                                                        : RANK_NONE;
    }
    return type_is_arithmetic(from) ? rank_arithmetic(from, to) : RANK_NONE;
}

static Rank rank(const Resolution *resolution, const Symbol *candidate, size_t index)
{
    return rank_argument(resolution, resolution->arguments.items[index],
                         candidate->type->parameters->items[index]->type);
}

static bool uses_double(const Type *type)
{
    return type_lane(type->kind == TYPE_POINTER ? type->element : type)->kind == TYPE_DOUBLE;
}

static bool takes_half(const Type *function)
{
    bool has_half = false;
    for (size_t i = 0; i < function->parameters->count; i++) {
        has_half |= type_has_half_lanes(function->parameters->items[i]->type);
    }
    return has_half;
}

static bool is_viable(const Resolution *resolution, const Symbol *candidate)
{
    const SymbolList *parameters = candidate->type->parameters;
    if (parameters->count != resolution->arguments.count ||
        (resolution->width > 1 && !candidate->function->is_elementwise)) {
        return false;
    }
    bool hides_double = !resolution->checker->has_fp64 && !resolution->checker->in_library;
    for (size_t i = 0; i < parameters->count; i++) {
        if (rank(resolution, candidate, i) == RANK_NONE ||
            (hides_double && uses_double(parameters->items[i]->type))) {
            return false;
        }
    }
    // The library's halves must not make a call with other types ambiguous.
    if (candidate->function->entry &&
        ((takes_half(candidate->type) && !resolution->has_halves) ||
         check_lacks_half(resolution->checker, candidate->type->element))) {
        return false;
    }
    return !hides_double || !uses_double(candidate->type->element);
}

static void gather(Resolution *resolution, Symbol *overloads)
{
    for (Symbol *symbol = overloads; symbol; symbol = symbol->function->next_overload) {
        if (is_viable(resolution, symbol)) {
            ARRAY_PUSH(resolution->checker->arena, &resolution->viable, symbol);
        }
    }
}

static bool is_last_resort(const Resolution *resolution, const Symbol *candidate)
{
    for (size_t i = 0; i < resolution->arguments.count; i++) {
        if (rank(resolution, candidate, i) == RANK_LOOSE) {
            return true;
        }
    }
    return false;
}

// Of two conversions of one rank, that which keeps a pointer's space is better.
static unsigned cost(const Resolution *resolution, const Symbol *candidate, size_t index)
{
    const Type *from = resolution->arguments.items[index]->type;
    const Type *to = candidate->type->parameters->items[index]->type;
    bool changes_space = from->kind == TYPE_POINTER && to->kind == TYPE_POINTER &&
                         from->element->qualifiers.space != to->element->qualifiers.space;
    return 2 * rank(resolution, candidate, index) + changes_space;
}

static bool is_better(const Resolution *resolution, const Symbol *a, const Symbol *b)
{
    if (is_last_resort(resolution, a) != is_last_resort(resolution, b)) {
        return is_last_resort(resolution, b);
    }
    bool wins_somewhere = false;
    for (size_t i = 0; i < resolution->arguments.count; i++) {
        unsigned cost_a = cost(resolution, a, i);
        unsigned cost_b = cost(resolution, b, i);
        if (cost_a > cost_b) {
            return false;
        }
        wins_somewhere |= cost_a < cost_b;
    }
    return wins_somewhere || (!a->function->entry && b->function->entry);
}

// NULL if the call is ambiguous.
static Symbol *best_candidate(const Resolution *resolution)
{
    Symbol *best = resolution->viable.items[0];
    for (size_t i = 1; i < resolution->viable.count; i++) {
        if (is_better(resolution, resolution->viable.items[i], best)) {
            best = resolution->viable.items[i];
        }
    }
    for (size_t i = 0; i < resolution->viable.count; i++) {
        Symbol *other = resolution->viable.items[i];
        if (other != best && !is_better(resolution, best, other)) {
            return NULL;
        }
    }
    return best;
}

static const char *describe_call(const Resolution *resolution, const char *name)
{
    Arena *arena = resolution->checker->arena;
    Text text = {.arena = arena};
    text_printf(&text, "%s(", name);
    for (size_t i = 0; i < resolution->arguments.count; i++) {
        const Type *type = type_unqualified(arena, resolution->arguments.items[i]->type);
        text_printf(&text, "%s%s", i ? ", " : "", type_name(arena, type));
    }
    text_append(&text, ")");
    return text_string(&text);
}

static Expr *build_call(Checker *checker, Location location, Symbol *function, ExprList arguments,
                        unsigned width)
{
    const SymbolList *parameters = function->type->parameters;
    if (parameters->count != arguments.count) {
        return check_error(checker, location, "'%s' takes %zu argument%s, not %zu",
                           function->name->text, parameters->count,
                           parameters->count == 1 ? "" : "s", arguments.count);
    }
    for (size_t i = 0; i < arguments.count; i++) {
        if (width == 1 || arguments.items[i]->type->kind != TYPE_VECTOR) {
            arguments.items[i] = check_assignable(checker, arguments.items[i],
                                                  parameters->items[i]->type, "in a call");
        }
    }
    const Type *result = type_vector(function->type->element, width);
    if (!result || (result->kind != TYPE_VOID && !type_is_complete(result))) {
        return check_error(checker, location, "'%s' returns an incomplete type",
                           function->name->text);
    }
    Call call = {.function = function, .arguments = arguments};
    return check_list_node(checker, EXPR_CALL, result, location, call);
}

Expr *check_direct_call(Checker *checker, Location location, Symbol *function, ExprList arguments)
{
    return build_call(checker, location, function, arguments, 1);
}

static bool has_lanes(ExprList arguments, TypeKind kind)
{
    for (size_t i = 0; i < arguments.count; i++) {
        if (type_lane(arguments.items[i]->type)->kind == kind) {
            return true;
        }
    }
    return false;
}

static bool points_to_missing_half(const Checker *checker, ExprList arguments)
{
    for (size_t i = 0; i < arguments.count; i++) {
        const Type *type = arguments.items[i]->type;
        if (type->kind == TYPE_POINTER && check_lacks_half(checker, type->element)) {
            return true;
        }
    }
    return false;
}

static bool points_to_int128(ExprList arguments)
{
    for (size_t i = 0; i < arguments.count; i++) {
        const Type *type = arguments.items[i]->type;
        if (type->kind == TYPE_POINTER && type_is_int128(type->element)) {
            return true;
        }
    }
    return false;
}

// Whether any argument was a constant such as 1ULL.
static bool shorten_constants(Checker *checker, ExprList arguments)
{
    bool has_changed = false;
    for (size_t i = 0; i < arguments.count; i++) {
        Expr *shorter = check_shorten_constant(checker, arguments.items[i]);
        has_changed |= shorter != arguments.items[i];
        arguments.items[i] = shorter;
    }
    return has_changed;
}

static bool has_half_overload(const Symbol *symbol)
{
    while (symbol && !takes_half(symbol->type)) {
        symbol = symbol->function->next_overload;
    }
    return symbol != NULL;
}

// Calls a built-in function of floats for halves, and narrows its result to suit them.
static Expr *call_as_float(Checker *checker, Location location, Symbol *library, ExprList arguments)
{
    const char *name = library->name->text;
    bool stays_wide = has_lanes(arguments, TYPE_FLOAT);
    for (size_t i = 0; i < arguments.count; i++) {
        arguments.items[i] = check_widen_half(checker, arguments.items[i]);
    }
    Expr *call = check_call(checker, location, NULL, library, arguments);
    unsigned width = type_width(call->type);
    bool is_test = strncmp(name, "is", 2) == 0 || strcmp(name, "signbit") == 0;
    if (is_test && width > 1) {
        return check_convert(checker, call, type_vector(type_basic(TYPE_SHORT), width));
    }
    if (type_lane(call->type)->kind == TYPE_FLOAT && !stays_wide) {
        return check_convert(checker, call, type_vector(type_basic(TYPE_HALF), width));
    }
    return call;
}

Expr *check_call(Checker *checker, Location location, Symbol *overloads, Symbol *library,
                 ExprList arguments)
{
    unsigned widest = 1;
    for (size_t i = 0; i < arguments.count; i++) {
        arguments.items[i] = check_value(checker, arguments.items[i]);
        if (expr_failed(arguments.items[i])) {
            return arguments.items[i];
        }
        widest = MAX(widest, type_width(arguments.items[i]->type));
    }
    if (overloads && !overloads->function->is_overloadable) {
        return check_direct_call(checker, location, overloads, arguments);
    }
    bool has_halves = has_lanes(arguments, TYPE_HALF);
    if (has_halves && !overloads && !has_half_overload(library)) {
        return call_as_float(checker, location, library, arguments);
    }
    Resolution resolution = {
        .checker = checker, .arguments = arguments, .width = 1, .has_halves = has_halves};
    gather(&resolution, overloads);
    gather(&resolution, library);
    if (resolution.viable.count == 0 && widest > 1) {
        resolution.width = widest;
        gather(&resolution, library);
    }
    const char *name = (overloads ? overloads : library)->name->text;
    if (resolution.viable.count == 0) {
        Expr *error = check_error(checker, location, "no overload matches '%s'",
                                  describe_call(&resolution, name));
        check_note_unemulated(checker, location,
                              text_format(checker->arena, "%s/%zu", name, arguments.count));
        return error;
    }
    Symbol *best = best_candidate(&resolution);
    if ((!best || best->function->entry) && points_to_int128(arguments) && !checker->in_library) {
        return check_error(checker, location,
                           "'%s' points to a 128-bit integer; for 64 bits, write 'long' or 'ulong'",
                           describe_call(&resolution, name));
    }
    if (!best && !overloads && shorten_constants(checker, arguments)) {
        return check_call(checker, location, NULL, library, arguments);
    }
    if (!best && points_to_missing_half(checker, arguments)) {
        return check_error(checker, location, "'%s' needs cl_khr_fp16",
                           describe_call(&resolution, name));
    }
    if (!best) {
        return check_error(checker, location, "'%s' is ambiguous; cast the arguments to one type",
                           describe_call(&resolution, name));
    }
    return build_call(checker, location, best, arguments, resolution.width);
}
