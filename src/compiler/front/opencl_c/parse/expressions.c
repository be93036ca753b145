// Expressions, by precedence climbing. The checker builds and types each node.
#include "compiler/front/opencl_c/literal.h"
#include "compiler/front/opencl_c/parse/parser.h"

static Expr *parse_cast(Parser *parser);

ExprList parse_arguments(Parser *parser)
{
    ExprList arguments = {0};
    if (!parser_at(parser, ')')) {
        do {
            Expr *argument = parse_assignment(parser);
            ARRAY_PUSH(parser->arena, &arguments, argument);
        } while (parser_accept(parser, ','));
    }
    parser_expect(parser, ')');
    return arguments;
}

static Expr *parse_string(Parser *parser)
{
    Location location = parser_location(parser);
    bool is_wide = false;
    for (const Token *token = parser->reading.token; token->kind == TOKEN_STRING; token++) {
        is_wide |= token_is_wide(token);
    }
    Text bytes = {.arena = parser->arena};
    while (parser_at(parser, TOKEN_STRING)) {
        (is_wide ? literal_append_wide_string
                 : literal_append_string)(parser->checker->sources, parser_advance(parser), &bytes);
    }
    return check_string(parser->checker, location, &bytes, is_wide);
}

static Expr *function_name(Parser *parser, const Token *token, Symbol *overloads)
{
    Expr *expr = check_node(parser->checker, EXPR_FUNCTION, type_basic(TYPE_VOID), token->location,
                            NULL, NULL);
    expr->callee = arena_copy(parser->arena, &(Callee){token->name, overloads}, sizeof(Callee));
    return expr;
}

static Expr *undeclared(Parser *parser, const Token *token)
{
    Checker *checker = parser->checker;
    // One report serves for the rest of the scope.
    Symbol *stand_in = symbol_create(parser, SYMBOL_VARIABLE, token->name, token->location,
                                     type_basic(TYPE_ERROR));
    if (parser->reading.function) {
        scope_bind(parser, token->name, stand_in, false);
    }
    return check_unknown_name(checker, token,
                              parser_at(parser, '(') ? "use of the undeclared function"
                                                     : "use of the undeclared identifier");
}

static Expr *parse_name(Parser *parser)
{
    const Token *token = parser->reading.token;
    if (!scope_binding(parser, token->name, false) && parser_provides(parser, token->name)) {
        return function_name(parser, parser_advance(parser), NULL);
    }
    Symbol *symbol = scope_find(parser, token->name);
    if (symbol && symbol->kind == SYMBOL_TYPE) {
        parser_syntax_error(parser, "an expression");
        return check_failure(parser->checker, token->location);
    }
    parser_advance(parser);
    if (!symbol) {
        return undeclared(parser, token);
    }
    if (symbol->kind == SYMBOL_FUNCTION) {
        return function_name(parser, token, symbol);
    }
    if (!parser_allows_type(parser, token->location, symbol->type)) {
        return check_failure(parser->checker, token->location);
    }
    const Binding *binding = scope_binding(parser, token->name, false);
    return block_capture(parser, token->location, symbol, binding ? binding->scope : 0);
}

static Expr *parse_generic_selection(Parser *parser)
{
    Location location = parser_advance(parser)->location;
    parser_expect(parser, '(');
    const Type *type = check_value(parser->checker, parse_assignment(parser))->type;
    Expr *chosen = NULL;
    Expr *fallback = NULL;
    while (parser_accept(parser, ',')) {
        bool is_default = parser_accept_keyword(parser, KEYWORD_DEFAULT);
        bool matches = !is_default && type_equal(parse_type_name(parser), type);
        parser_expect(parser, ':');
        Expr *value = parse_assignment(parser);
        chosen = matches ? value : chosen;
        fallback = is_default ? value : fallback;
    }
    parser_expect(parser, ')');
    if (!chosen && !fallback) {
        return check_error(parser->checker, location, "_Generic has no case for '%s'",
                           check_spell(parser->checker, type));
    }
    return chosen ? chosen : fallback;
}

static Expr *parse_keyword_primary(Parser *parser)
{
    Keyword keyword = parser_keyword(parser);
    Location location = parser_location(parser);
    if (keyword == KEYWORD_TRUE || keyword == KEYWORD_FALSE) {
        parser_advance(parser);
        return check_constant(parser->checker, location, type_basic(TYPE_BOOL),
                              keyword == KEYWORD_TRUE);
    }
    if (keyword == KEYWORD_GENERIC) {
        return parse_generic_selection(parser);
    }
    if (keyword == KEYWORD_FUNCTION_NAME && parser->reading.function) {
        parser_advance(parser);
        Text name = {.arena = parser->arena};
        text_append(&name, parser->reading.function->symbol->name->text);
        return check_string(parser->checker, location, &name, false);
    }
    parser_syntax_error(parser, "an expression");
    return check_failure(parser->checker, location);
}

static Expr *parse_primary(Parser *parser)
{
    Checker *checker = parser->checker;
    const Token *token = parser->reading.token;
    if (token_is_name(token)) {
        return parse_name(parser);
    }
    switch (token->kind) {
    case TOKEN_NUMBER:
        return check_number(checker, parser_advance(parser));
    case TOKEN_CHARACTER:
        return check_constant(
            checker, token->location, type_basic(TYPE_INT),
            (uint32_t)literal_character(checker->sources, parser_advance(parser)));
    case TOKEN_STRING:
        return parse_string(parser);
    case '(': {
        parser_advance(parser);
        Expr *expr =
            parser_at(parser, '{') ? parse_statement_expression(parser) : parse_expression(parser);
        parser_expect(parser, ')');
        return expr;
    }
    case '^':
        return parse_block_literal(parser);
    default:
        return parse_keyword_primary(parser);
    }
}

static Expr *parse_member(Parser *parser, Expr *base)
{
    const Token *op = parser_advance(parser);
    Location location = parser_location(parser);
    const Name *name = parser_expect_name(parser);
    if (op->kind == TOKEN_ARROW) {
        base = check_dereference(parser->checker, op->location, base);
    }
    return name ? check_member(parser->checker, location, base, name)
                : check_failure(parser->checker, location);
}

static Expr *parse_suffixes(Parser *parser, Expr *expr)
{
    for (;;) {
        const Token *token = parser->reading.token;
        if (parser_accept(parser, '[')) {
            Expr *index = parse_expression(parser);
            parser_expect(parser, ']');
            expr = check_subscript(parser->checker, token->location, expr, index);
        } else if (token->kind == '(') {
            expr = parse_call(parser, expr);
        } else if (token->kind == '.' || token->kind == TOKEN_ARROW) {
            expr = parse_member(parser, expr);
        } else if (parser_accept(parser, TOKEN_INCREMENT) ||
                   parser_accept(parser, TOKEN_DECREMENT)) {
            expr = check_increment(parser->checker, token->location, token->kind, expr, true);
        } else {
            return expr;
        }
    }
}

static Expr *parse_compound_literal(Parser *parser, Location location, const Type *type)
{
    Checker *checker = parser->checker;
    if (!parser->reading.function && !type->qualifiers.has_space) {
        type = type_in_space(parser->arena, type,
                             checker->has_global_variables ? IR_GLOBAL : IR_CONSTANT_SPACE);
    }
    IrSpace space = type->qualifiers.space;
    bool may_be_global = checker->has_global_variables && !parser->reading.function;
    if (space == IR_LOCAL || space == IR_GENERIC || (space == IR_GLOBAL && !may_be_global)) {
        type = check_error(checker, location, "a compound literal cannot be %s",
                           type_space_name(space))
                   ->type;
    } else if (!parser_allows_object(parser, location, type)) {
        type = type_basic(TYPE_ERROR);
    }
    Symbol *symbol = symbol_create(parser, SYMBOL_VARIABLE, NULL, location, type);
    symbol->is_defined = true;
    parse_initializer(parser, symbol);
    Expr *expr = check_symbol(checker, location, symbol);
    if (space == IR_PRIVATE) {
        expr->kind = EXPR_LITERAL;
    }
    for (size_t i = 0; i < symbol->initializer->items.count; i++) {
        if (symbol->initializer->items.items[i].value) {
            check_depth(checker, expr, symbol->initializer->items.items[i].value);
        }
    }
    return parse_suffixes(parser, expr);
}

static bool at_parenthesized_type(Parser *parser)
{
    return parser_at(parser, '(') && parser_starts_type(parser, parser_peek_next(parser));
}

static const Type *parse_parenthesized_type(Parser *parser)
{
    parser_advance(parser);
    const Type *type = parse_type_name(parser);
    parser_expect(parser, ')');
    return type;
}

// A variable or a member may be aligned otherwise than its type.
static const Type *type_as_placed(Parser *parser, const Expr *expr)
{
    uint32_t alignment = expr->kind == EXPR_MEMBER ? expr->alignment : 0;
    alignment = expr->kind == EXPR_VARIABLE ? expr->symbol->alignment : alignment;
    return alignment ? type_aligned(parser->arena, expr->type, alignment) : expr->type;
}

static const Type *parse_measured_type(Parser *parser)
{
    Location location = parser_location(parser);
    if (at_parenthesized_type(parser)) {
        const Type *type = parse_parenthesized_type(parser);
        return parser_at(parser, '{') ? parse_compound_literal(parser, location, type)->type : type;
    }
    Expr *operand = parse_cast(parser);
    return operand->kind == EXPR_FUNCTION ? check_value(parser->checker, operand)->type
                                          : type_as_placed(parser, operand);
}

// sizeof, _Alignof and vec_step.
static Expr *parse_measure(Parser *parser)
{
    Checker *checker = parser->checker;
    const Token *token = parser_advance(parser);
    const Type *type = parse_measured_type(parser);
    if (type->kind == TYPE_ERROR) {
        return check_failure(checker, token->location);
    }
    Keyword keyword = token_keyword(token);
    bool is_measurable =
        keyword == KEYWORD_VEC_STEP ? type_is_scalar(type_lane(type)) : type_is_complete(type);
    if (!is_measurable || (type_is_record(type) && type->record->block)) {
        return check_error(checker, token->location, "'%s' cannot take '%s'", token->name->text,
                           check_spell(checker, type));
    }
    if (keyword == KEYWORD_VEC_STEP) {
        return check_constant(checker, token->location, type_basic(TYPE_INT),
                              type->size / type_lane(type)->size);
    }
    return check_constant(checker, token->location, check_size_type(checker),
                          keyword == KEYWORD_SIZEOF ? type_size(type) : type_alignment(type));
}

static Expr *parse_unary(Parser *parser)
{
    Checker *checker = parser->checker;
    const Token *token = parser->reading.token;
    switch (token->kind) {
    case '+':
    case '-':
    case '~':
    case '!':
        parser_advance(parser);
        return check_unary(checker, token->location, token->kind, parse_cast(parser));
    case '*':
        parser_advance(parser);
        return check_dereference(checker, token->location, parse_cast(parser));
    case '&':
        parser_advance(parser);
        return check_address(checker, token->location, parse_cast(parser));
    case TOKEN_INCREMENT:
    case TOKEN_DECREMENT:
        parser_advance(parser);
        return check_increment(checker, token->location, token->kind, parse_cast(parser), false);
    default:
        break;
    }
    if (token_keyword(token) >= KEYWORD_SIZEOF && token_keyword(token) <= KEYWORD_VEC_STEP) {
        return parse_measure(parser);
    }
    if (parser_accept_keyword(parser, KEYWORD_EXTENSION)) {
        return parse_cast(parser);
    }
    return parse_suffixes(parser, parse_primary(parser));
}

// With one operand it is a cast, which gives every lane that value.
static Expr *parse_vector_literal(Parser *parser, Location location, const Type *type)
{
    parser_advance(parser);
    ExprList parts = parse_arguments(parser);
    if (parts.count == 1 && !type_is_arithmetic(parts.items[0]->type) &&
        !type_equal(parts.items[0]->type, type)) {
        // As in `(float4)(p)[0]`, the suffixes can only belong to the operand.
        return check_cast(parser->checker, location, type, parse_suffixes(parser, parts.items[0]));
    }
    Expr *expr = parts.count == 1 ? check_cast(parser->checker, location, type, parts.items[0])
                                  : check_vector_literal(parser->checker, location, type, parts);
    return parse_suffixes(parser, expr);
}

static Expr *parse_after_type(Parser *parser)
{
    Location location = parser_location(parser);
    const Type *type = parse_parenthesized_type(parser);
    if (parser_at(parser, '{')) {
        return parse_compound_literal(parser, location, type);
    }
    if (type->kind == TYPE_VECTOR && parser_at(parser, '(') && !at_parenthesized_type(parser) &&
        parser_peek_next(parser)->kind != '{') {
        return parse_vector_literal(parser, location, type);
    }
    return check_cast(parser->checker, location, type, parse_cast(parser));
}

static Expr *parse_cast(Parser *parser)
{
    parser_enter(parser);
    Expr *expr = at_parenthesized_type(parser) ? parse_after_type(parser) : parse_unary(parser);
    parser_leave(parser);
    return expr;
}

// 0 for a token that is no binary operator.
static unsigned precedence(unsigned kind)
{
    static const uint8_t table[TOKEN_STRAY + 1] = {[TOKEN_OR_OR] = 1,
                                                   [TOKEN_AND_AND] = 2,
                                                   ['|'] = 3,
                                                   ['^'] = 4,
                                                   ['&'] = 5,
                                                   [TOKEN_EQUAL] = 6,
                                                   [TOKEN_NOT_EQUAL] = 6,
                                                   ['<'] = 7,
                                                   ['>'] = 7,
                                                   [TOKEN_LESS_EQUAL] = 7,
                                                   [TOKEN_GREATER_EQUAL] = 7,
                                                   [TOKEN_SHIFT_LEFT] = 8,
                                                   [TOKEN_SHIFT_RIGHT] = 8,
                                                   ['+'] = 9,
                                                   ['-'] = 9,
                                                   ['*'] = 10,
                                                   ['/'] = 10,
                                                   ['%'] = 10};
    return kind < COUNT_OF(table) ? table[kind] : 0;
}

static Expr *parse_binary(Parser *parser, unsigned lowest)
{
    Expr *left = parse_cast(parser);
    while (precedence(parser->reading.token->kind) >= lowest) {
        const Token *op = parser_advance(parser);
        parser_enter(parser);
        Expr *right = parse_binary(parser, precedence(op->kind) + 1);
        parser_leave(parser);
        left = check_binary(parser->checker, op->location, op->kind, left, right);
    }
    return left;
}

typedef struct Choice {
    Location location;
    Expr *condition;
    Expr *value;
} Choice;

// `a ? b : c ? d : e` is read in a loop, and built from its end.
static Expr *parse_choices(Parser *parser, Expr *expr)
{
    ARRAY(Choice) choices = {0};
    parser_enter(parser);
    while (parser_at(parser, '?')) {
        Choice choice = {parser_advance(parser)->location, expr, NULL};
        if (parser_at(parser, ':')) { // GNU C's `a ?: b`
            Sequence sequence = {parser->checker, choice.location, NULL};
            choice.value = sequence_keep(&sequence, expr);
            choice.condition = sequence_then(&sequence, choice.value);
        } else {
            choice.value = parse_expression(parser);
        }
        parser_expect(parser, ':');
        ARRAY_PUSH(parser->arena, &choices, choice);
        expr = parse_binary(parser, 1);
    }
    parser_leave(parser);
    for (size_t i = choices.count; i-- > 0;) {
        const Choice *choice = &choices.items[i];
        expr = check_conditional(parser->checker, choice->location, choice->condition,
                                 choice->value, expr);
    }
    return expr;
}

static Expr *parse_conditional(Parser *parser)
{
    Expr *expr = parse_binary(parser, 1);
    return parser_at(parser, '?') ? parse_choices(parser, expr) : expr;
}

// The binary operator that an assignment applies, '=' for none, or 0 if the token is no assignment.
static unsigned assigned_operator(unsigned kind)
{
    static const uint8_t operators[] = {
        '+', '-', '*', '/', '%', '&', '|', '^', TOKEN_SHIFT_LEFT, TOKEN_SHIFT_RIGHT};
    if (kind >= TOKEN_ADD_ASSIGN && kind <= TOKEN_SHIFT_RIGHT_ASSIGN) {
        return operators[kind - TOKEN_ADD_ASSIGN];
    }
    return kind == '=' ? kind : 0;
}

Expr *parse_assignment(Parser *parser)
{
    Expr *target = parse_conditional(parser);
    unsigned op = assigned_operator(parser->reading.token->kind);
    if (!op) {
        return target;
    }
    Location location = parser_advance(parser)->location;
    parser_enter(parser);
    Expr *value = parse_assignment(parser);
    parser_leave(parser);
    return check_assignment(parser->checker, location, op, target, value);
}

Expr *parse_expression(Parser *parser)
{
    Expr *expr = parse_assignment(parser);
    while (parser_at(parser, ',')) {
        Location location = parser_advance(parser)->location;
        expr = check_binary(parser->checker, location, ',', expr, parse_assignment(parser));
    }
    return expr;
}

Expr *parse_integer_constant(Parser *parser, const char *what)
{
    return check_integer_constant(parser->checker, parse_conditional(parser), what);
}

bool parse_int64(Parser *parser, const char *what, int64_t *value)
{
    const Expr *constant = parse_integer_constant(parser, what);
    *value = 0;
    if (expr_failed(constant)) {
        return false;
    }
    Int128 exact = constant_as_int128(constant);
    bool is_negative = type_is_signed(constant->type) && int128_is_negative(exact);
    bool fits = int128_equal(exact, int128_wrap(exact, 64, true)) &&
                int128_is_negative(exact) == is_negative;
    *value = fits ? (int64_t)exact.low : is_negative ? INT64_MIN : INT64_MAX;
    return true;
}
