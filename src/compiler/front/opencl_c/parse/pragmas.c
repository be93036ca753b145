// The pragmas that the preprocessor leaves to the parser. As in Clang, one that is unknown is
// ignored. One that could change a layout or a result is either obeyed or refused.
#include <string.h>

#include "compiler/front/opencl_c/parse/parser.h"

enum {
    LARGEST_PACKING = 16,
    PRAGMA_STACK_LIMIT = 1024,
};

static bool accept_word(Parser *parser, const char *words)
{
    const Token *token = parser->reading.token;
    return token->kind == TOKEN_IDENTIFIER && text_has_word(words, token->text, token->length) &&
           parser_advance(parser);
}

static const Name *accept_name(Parser *parser)
{
    return parser_at(parser, TOKEN_IDENTIFIER) ? parser_advance(parser)->name : NULL;
}

static void refuse(Parser *parser, const char *what)
{
    check_error(parser->checker, parser->reading.previous->location, "%s is not supported", what);
}

static void warn(Parser *parser, const char *message)
{
    check_warning(parser->checker, parser->reading.previous->location, "%s", message);
}

static void push(Parser *parser, PragmaStack *stack, const Name *label, uint32_t value)
{
    if (stack->count == PRAGMA_STACK_LIMIT) {
        check_error(parser->checker, parser_location(parser), "more than %d pushes are open",
                    PRAGMA_STACK_LIMIT);
        return;
    }
    ARRAY_PUSH(parser->arena, stack, ((PushedValue){label, value}));
}

// How many entries there are up to the newest with this label; 0 if none has it.
static size_t depth_of_label(const PragmaStack *stack, const Name *label)
{
    size_t depth = stack->count;
    while (depth > 0 && stack->items[depth - 1].label != label) {
        depth--;
    }
    return depth;
}

// Layout

static bool pop_packing(Pragmas *pragmas, const Name *label)
{
    size_t depth = label ? depth_of_label(&pragmas->packings, label) : pragmas->packings.count;
    if (depth > 0) {
        pragmas->packings.count = depth - 1;
        pragmas->packing = pragmas->packings.items[depth - 1].value;
    }
    return depth > 0;
}

typedef struct PackRequest {
    bool pushes;
    bool pops;
    bool shows;
    const Name *label;
    const Expr *packing; // NULL if none is given
} PackRequest;

// (), (N), (show), or (push) or (pop) with a label, a number or both.
static bool read_pack_request(Parser *parser, PackRequest *request)
{
    if (!parser_accept(parser, '(')) {
        return false;
    }
    request->shows = accept_word(parser, "show");
    request->pushes = !request->shows && accept_word(parser, "push");
    request->pops = !request->shows && !request->pushes && accept_word(parser, "pop");
    bool wants_number = !request->shows && parser_at(parser, TOKEN_NUMBER);
    if (request->pushes || request->pops) {
        bool has_more = parser_accept(parser, ',');
        request->label = has_more ? accept_name(parser) : NULL;
        wants_number = request->label ? parser_accept(parser, ',') : has_more;
    }
    if (wants_number) {
        if (!parser_at(parser, TOKEN_NUMBER)) {
            return false;
        }
        request->packing = check_number(parser->checker, parser_advance(parser));
    }
    return parser_accept(parser, ')') && parser_at(parser, TOKEN_PRAGMA_END);
}

static bool is_packing(const Expr *number)
{
    return type_is_integer(number->type) && number->high_bits == 0 &&
           number->bits <= LARGEST_PACKING && (number->bits == 0 || is_power_of_two(number->bits));
}

static void parse_pack(Parser *parser)
{
    Pragmas *pragmas = &parser->pragmas;
    PackRequest request = {0};
    if (!read_pack_request(parser, &request)) {
        warn(parser, "ignoring a '#pragma pack' that is not (N), (push, LABEL, N), (pop, LABEL) or "
                     "a shorter form");
        return;
    }
    if (request.packing && !is_packing(request.packing)) {
        warn(parser, "ignoring a '#pragma pack' whose number is not 1, 2, 4, 8 or 16");
        return;
    }
    if (request.shows) {
        warn(parser, pragmas->packing
                         ? text_format(parser->arena, "members are packed to %u", pragmas->packing)
                         : "members are not packed");
        return;
    }
    if (request.pushes) {
        push(parser, &pragmas->packings, request.label, pragmas->packing);
    } else if (request.pops && !pop_packing(pragmas, request.label) && !request.label) {
        warn(parser, "this '#pragma pack' has nothing to pop");
    }
    if (request.packing || (!request.pushes && !request.pops)) {
        pragmas->packing = request.packing ? (uint32_t)request.packing->bits : 0;
    }
}

// Darwin's `options align=KIND` shares the stack of `pack`.
static void parse_align(Parser *parser)
{
    Pragmas *pragmas = &parser->pragmas;
    bool has_equals = parser_accept(parser, '=');
    bool is_packed = has_equals && accept_word(parser, "packed");
    if (is_packed || (has_equals && accept_word(parser, "natural native power"))) {
        push(parser, &pragmas->packings, NULL, pragmas->packing);
        pragmas->packing = is_packed;
    } else if (has_equals && accept_word(parser, "reset")) {
        pragmas->packing = pop_packing(pragmas, NULL) ? pragmas->packing : 0;
    } else {
        refuse(parser, "an alignment other than packed, natural, native, power and reset");
    }
}

static void parse_ms_struct(Parser *parser)
{
    bool is_on = accept_word(parser, "on");
    if (is_on || accept_word(parser, "off reset")) {
        parser->pragmas.is_ms_struct = is_on;
    } else {
        warn(parser, "ignoring a '#pragma ms_struct' that is not 'on' or 'off'");
    }
}

// Floating point. The optimiser never regroups floats, so a pragma that only allows or forbids
// that needs nothing.

static void parse_standard_pragma(Parser *parser)
{
    if (accept_word(parser, "FP_CONTRACT")) {
        bool is_on = accept_word(parser, "ON DEFAULT");
        if (!is_on && !accept_word(parser, "OFF")) {
            warn(parser, "ignoring an FP_CONTRACT that is not ON, OFF or DEFAULT");
        } else if (!parser->checker->in_library) {
            parser->checker->may_contract = is_on;
        }
    } else if (accept_word(parser, "FENV_ROUND SELECT_ROUNDING_MODE") &&
               !accept_word(parser, "FE_TONEAREST FE_DYNAMIC rte")) {
        refuse(parser, "rounding other than to nearest");
    }
}

static void parse_clang_fp(Parser *parser)
{
    while (!parser_at(parser, TOKEN_PRAGMA_END) && !parser_at(parser, TOKEN_END)) {
        bool is_contract = accept_word(parser, "contract");
        bool is_method = !is_contract && accept_word(parser, "eval_method");
        if (!is_contract && !is_method &&
            !accept_word(parser, "reassociate reciprocal exceptions")) {
            parser_syntax_error(parser, "an option of '#pragma clang fp'");
        }
        parser_expect(parser, '(');
        if (is_contract) {
            parser->checker->may_contract = !accept_word(parser, "off");
            accept_word(parser, "on fast");
        } else if (is_method && !accept_word(parser, "source")) {
            refuse(parser, "evaluating floats in a wider type");
            return;
        } else {
            accept_word(parser, "on off ignore maytrap strict");
        }
        parser_expect(parser, ')');
    }
}

// Attributes

// (ATTRIBUTE, apply_to = WHAT). Returns whether it makes functions overloadable.
static bool parse_applied_attribute(Parser *parser)
{
    Attributes attributes = {0};
    parser_expect(parser, '(');
    parse_attributes(parser, &attributes);
    parser_expect(parser, ',');
    if (attributes.alignment || attributes.is_packed || attributes.is_ms_struct ||
        attributes.mode || attributes.vector_size || attributes.vector_width ||
        attributes.for_kernel) {
        refuse(parser, "applying this attribute by a pragma");
    }
    return attributes.is_overloadable;
}

static void parse_clang_attribute(Parser *parser)
{
    PragmaStack *stack = &parser->pragmas.overloading;
    const Name *label = parser_peek_next(parser)->kind == '.' ? accept_name(parser) : NULL;
    parser_accept(parser, '.');
    bool pops = accept_word(parser, "pop");
    if (!pops && accept_word(parser, "push")) {
        push(parser, stack, label, false);
    }
    size_t depth = pops ? depth_of_label(stack, label) : stack->count;
    if (depth == 0) {
        check_error(parser->checker, parser_location(parser),
                    "this '#pragma clang attribute' has no matching push");
    } else if (pops) {
        memmove(&stack->items[depth - 1], &stack->items[depth],
                (stack->count-- - depth) * sizeof *stack->items);
    } else if (!parser_at(parser, TOKEN_PRAGMA_END)) {
        stack->items[depth - 1].value |= parse_applied_attribute(parser);
    }
}

bool pragmas_make_overloadable(const Parser *parser)
{
    const PragmaStack *stack = &parser->pragmas.overloading;
    for (size_t i = 0; i < stack->count; i++) {
        if (stack->items[i].value) {
            return true;
        }
    }
    return false;
}

// The rest

static void parse_extension(Parser *parser)
{
    const Name *name = accept_name(parser);
    if (!name || !parser_accept(parser, ':')) {
        warn(parser, "expected 'EXTENSION name : behavior'");
    } else if (accept_word(parser, "enable") && !compile_target_has(parser->target, name->text)) {
        warn(parser, text_format(parser->arena, "this device has no extension '%s'", name->text));
    }
}

static uint32_t parse_unroll(Parser *parser)
{
    if (parser_at(parser, TOKEN_PRAGMA_END)) {
        return UINT32_MAX;
    }
    int64_t count = 0;
    parse_int64(parser, "an unroll count", &count);
    return (uint32_t)MIN(MAX(count, 1), INT32_MAX);
}

static void parse_compiler_pragma(Parser *parser)
{
    if (accept_word(parser, "fp")) {
        parse_clang_fp(parser);
    } else if (accept_word(parser, "attribute")) {
        parse_clang_attribute(parser);
    } else if (accept_word(parser, "error")) {
        parser_accept(parser, '(');
        const Token *message = parser->reading.token;
        check_error(parser->checker, message->location, "%.*s", (int)message->length,
                    message->text);
    }
}

static void parse_pragma(Parser *parser, uint32_t *unroll)
{
    if (accept_word(parser, "unroll")) {
        *unroll = parse_unroll(parser);
    } else if (accept_word(parser, "nounroll")) {
        *unroll = 1;
    } else if (accept_word(parser, "OPENCL STDC")) {
        if (accept_word(parser, "EXTENSION")) {
            parse_extension(parser);
        } else {
            parse_standard_pragma(parser);
        }
    } else if (accept_word(parser, "clang GCC")) {
        parse_compiler_pragma(parser);
    } else if (accept_word(parser, "pack")) {
        parse_pack(parser);
    } else if (accept_word(parser, "align") ||
               (accept_word(parser, "options") && accept_word(parser, "align"))) {
        parse_align(parser);
    } else if (accept_word(parser, "ms_struct")) {
        parse_ms_struct(parser);
    } else if (accept_word(parser, "redefine_extname") ||
               (accept_word(parser, "weak") && accept_name(parser) && parser_at(parser, '='))) {
        refuse(parser, "giving a function or a variable another name");
    } else if (accept_word(parser, "scalar_storage_order") &&
               !accept_word(parser, "little default")) {
        refuse(parser, "big-endian storage");
    }
}

uint32_t parse_pragmas(Parser *parser)
{
    uint32_t unroll = 0;
    if (parser->reading.pragmas.count == 0 || parser->reading.error_token) {
        return unroll;
    }
    Reading outer = parser->reading;
    for (size_t i = 0; i < outer.pragmas.count; i++) {
        parser->reading =
            (Reading){.token = outer.pragmas.items[i] + 1, .file_scope = outer.file_scope};
        parse_pragma(parser, &unroll);
        parser->checker->is_muted = false;
    }
    parser->reading = outer;
    parser->reading.pragmas.count = 0;
    return unroll;
}
