// Statements. Break, continue and return become jumps to labels, and runs of labels and of
// `else if` are read in loops, so that their length is not limited.
#include "compiler/front/opencl_c/parse/parser.h"

static void parse_statement(Parser *parser, StmtList *list, bool allows_declaration);

Stmt *statement_append(Parser *parser, StmtList *list, StmtKind kind, Location location)
{
    Stmt *statement = ARENA_NEW(parser->arena, Stmt);
    statement->kind = kind;
    statement->location = location;
    *(list->last ? &list->last->next : &list->first) = statement;
    list->last = statement;
    return statement;
}

static Stmt *as_block(Parser *parser, StmtList contents, Location location)
{
    Stmt *block = statement_append(parser, &(StmtList){0}, STMT_BLOCK, location);
    block->body = contents.first;
    block->last = contents.last;
    return block;
}

static void append_existing(StmtList *list, Stmt *statement)
{
    *(list->last ? &list->last->next : &list->first) = statement;
    list->last = statement;
}

Stmt *parse_block_contents(Parser *parser)
{
    Location location = parser_location(parser);
    parse_pragmas(parser);
    bool may_contract = parser->checker->may_contract;
    StmtList contents = {0};
    parser_expect(parser, '{');
    while (!parser_at(parser, '}') && !parser_at(parser, TOKEN_END)) {
        const Token *start = parser->reading.token;
        parse_statement(parser, &contents, true);
        parser_recover(parser, start);
    }
    parse_pragmas(parser);
    parser->checker->may_contract = may_contract;
    parser_expect(parser, '}');
    return as_block(parser, contents, location);
}

// The body of an if, a loop or a switch.
static Stmt *parse_substatement(Parser *parser)
{
    Location location = parser_location(parser);
    StmtList contents = {0};
    scope_open(parser);
    parse_statement(parser, &contents, false);
    scope_close(parser);
    bool is_one_block =
        contents.first && !contents.first->next && contents.first->kind == STMT_BLOCK;
    return is_one_block ? contents.first : as_block(parser, contents, location);
}

static Expr *parse_parenthesized_condition(Parser *parser)
{
    parser_expect(parser, '(');
    Expr *condition = check_condition(parser->checker, parse_expression(parser));
    parser_expect(parser, ')');
    return condition;
}

static void parse_if(Parser *parser, StmtList *list)
{
    FunctionState *function = parser->reading.function;
    size_t labels_before = function->label_count;
    Stmt *first = statement_append(parser, list, STMT_IF, parser_advance(parser)->location);
    for (Stmt *link = first;; link = link->otherwise) {
        link->value = parse_parenthesized_condition(parser);
        link->body = parse_substatement(parser);
        if (!parser_accept_keyword(parser, KEYWORD_ELSE)) {
            break;
        }
        if (parser_keyword(parser) != KEYWORD_IF) {
            link->otherwise = parse_substatement(parser);
            break;
        }
        link->otherwise =
            statement_append(parser, &(StmtList){0}, STMT_IF, parser_advance(parser)->location);
    }
    first->has_labels = function->label_count != labels_before;
}

static void parse_loop_body(Parser *parser, Stmt *loop)
{
    FunctionState *function = parser->reading.function;
    Label *outer_break = function->break_label;
    Label *outer_continue = function->continue_label;
    function->break_label = loop->label = ARENA_NEW(parser->arena, Label);
    function->continue_label = loop->continue_label = ARENA_NEW(parser->arena, Label);
    loop->body = parse_substatement(parser);
    function->break_label = outer_break;
    function->continue_label = outer_continue;
}

static bool at_declaration(Parser *parser)
{
    const Token *token = parser->reading.token;
    if (token_keyword(token) == KEYWORD_STATIC_ASSERT || parser_starts_type(parser, token)) {
        return true;
    }
    // A name before a name or a type can only be a declaration with a misspelt word.
    const Token *next = parser_peek_next(parser);
    return token_is_name(token) && !parser_at_assembly(parser) &&
           (token_is_name(next) || parser_starts_type(parser, next)) &&
           !scope_find(parser, token->name);
}

static void parse_expression_statement(Parser *parser, StmtList *list)
{
    if (parser_accept(parser, ';')) {
        return;
    }
    Stmt *statement = statement_append(parser, list, STMT_EXPRESSION, parser_location(parser));
    statement->value = parser_at_assembly(parser)
                           ? parse_assembly(parser)
                           : check_discarded(parser->checker, parse_expression(parser));
    parser_expect(parser, ';');
}

static Stmt *parse_for(Parser *parser, StmtList *list)
{
    Location location = parser_advance(parser)->location;
    scope_open(parser);
    parser_expect(parser, '(');
    if (at_declaration(parser)) {
        parse_declaration(parser, NULL, list);
    } else {
        parse_expression_statement(parser, list);
    }
    Stmt *loop = statement_append(parser, list, STMT_LOOP, location);
    if (!parser_at(parser, ';')) {
        loop->value = check_condition(parser->checker, parse_expression(parser));
    }
    parser_expect(parser, ';');
    if (!parser_at(parser, ')')) {
        loop->step = check_discarded(parser->checker, parse_expression(parser));
    }
    parser_expect(parser, ')');
    parse_loop_body(parser, loop);
    scope_close(parser);
    return loop;
}

static Stmt *parse_while(Parser *parser, StmtList *list)
{
    Stmt *loop = statement_append(parser, list, STMT_LOOP, parser_advance(parser)->location);
    loop->value = parse_parenthesized_condition(parser);
    parse_loop_body(parser, loop);
    return loop;
}

static Stmt *parse_do(Parser *parser, StmtList *list)
{
    Stmt *loop = statement_append(parser, list, STMT_LOOP, parser_advance(parser)->location);
    loop->tests_last = true;
    parse_loop_body(parser, loop);
    if (!parser_accept_keyword(parser, KEYWORD_WHILE)) {
        parser_syntax_error(parser, "'while'");
    }
    loop->value = parse_parenthesized_condition(parser);
    parser_expect(parser, ';');
    return loop;
}

static Expr *parse_selector(Parser *parser)
{
    Checker *checker = parser->checker;
    parser_expect(parser, '(');
    Expr *value = check_promote(checker, check_value(checker, parse_expression(parser)));
    parser_expect(parser, ')');
    if (!expr_failed(value) && !type_is_integer(value->type)) {
        return check_error(checker, value->location, "a switch needs an integer, not '%s'",
                           check_spell(checker, value->type));
    }
    return value;
}

static void parse_switch(Parser *parser, StmtList *list)
{
    FunctionState *function = parser->reading.function;
    Stmt *statement = statement_append(parser, list, STMT_SWITCH, parser_advance(parser)->location);
    statement->value = parse_selector(parser);
    Switch state = {.statement = statement};
    Switch *outer_switch = function->innermost_switch;
    Label *outer_break = function->break_label;
    size_t labels_before = function->label_count;
    function->innermost_switch = &state;
    function->break_label = statement->label = ARENA_NEW(parser->arena, Label);
    statement->body = parse_substatement(parser);
    function->innermost_switch = outer_switch;
    function->break_label = outer_break;

    size_t top_level_cases = 0;
    for (const Stmt *inner = statement->body->body; inner; inner = inner->next) {
        top_level_cases += inner->kind == STMT_CASE;
    }
    statement->has_labels = function->label_count - labels_before != top_level_cases;
    function->label_count -= state.case_count;
}

static const Expr *parse_case_value(Parser *parser, const Switch *state)
{
    Expr *value = parse_integer_constant(parser, "a case");
    return state ? check_convert(parser->checker, value, state->statement->value->type) : value;
}

static void register_case(Parser *parser, Switch *state, Stmt *statement)
{
    bool is_repeated = statement->is_default && state->has_default;
    if (!statement->is_default && !expr_failed(statement->low)) {
        Int128 value = constant_as_int128(statement->low);
        is_repeated = map_get(&state->values, &value, sizeof value) != NULL;
        map_put(parser->arena, &state->values, &value, sizeof value, statement);
    }
    if (is_repeated) {
        check_error(parser->checker, statement->location, "the switch already has this case");
    }
    state->has_default |= statement->is_default;
    state->case_count++;
    statement->next_case = state->statement->cases;
    state->statement->cases = statement;
    parser->reading.function->label_count++;
}

static void parse_case(Parser *parser, StmtList *list)
{
    Switch *state = parser->reading.function->innermost_switch;
    const Token *keyword = parser_advance(parser);
    Stmt *statement = statement_append(parser, list, STMT_CASE, keyword->location);
    statement->label = ARENA_NEW(parser->arena, Label);
    statement->is_default = token_keyword(keyword) == KEYWORD_DEFAULT;
    if (!statement->is_default) {
        statement->low = parse_case_value(parser, state);
        bool is_range = parser_accept(parser, TOKEN_ELLIPSIS);
        statement->high = is_range ? parse_case_value(parser, state) : statement->low;
    }
    parser_expect(parser, ':');
    if (state) {
        register_case(parser, state, statement);
    } else {
        check_error(parser->checker, keyword->location, "'%s' is outside a switch",
                    keyword->name->text);
    }
}

static Label *named_label(Parser *parser, Name *name)
{
    Map *labels = &parser->reading.function->labels;
    Label *label = map_get(labels, &name, sizeof name);
    if (!label) {
        label = ARENA_NEW(parser->arena, Label);
        label->name = name;
        map_put(parser->arena, labels, &name, sizeof name, label);
    }
    return label;
}

static bool parse_label(Parser *parser, StmtList *list)
{
    const Token *token = parser->reading.token;
    if (token_keyword(token) == KEYWORD_CASE || token_keyword(token) == KEYWORD_DEFAULT) {
        parse_case(parser, list);
        return true;
    }
    if (!token_is_name(token) || parser_peek_next(parser)->kind != ':') {
        return false;
    }
    Label *label = named_label(parser, parser_advance(parser)->name);
    parser_advance(parser);
    if (label->is_defined) {
        check_error(parser->checker, token->location, "the label '%s' is defined twice",
                    token->name->text);
    }
    label->is_defined = true;
    label->region = parser->reading.function->region;
    parser->reading.function->label_count++;
    statement_append(parser, list, STMT_LABEL, token->location)->label = label;
    return true;
}

static void parse_jump(Parser *parser, StmtList *list)
{
    FunctionState *function = parser->reading.function;
    const Token *keyword = parser_advance(parser);
    Stmt *statement = statement_append(parser, list, STMT_GOTO, keyword->location);
    if (token_keyword(keyword) == KEYWORD_GOTO) {
        Name *name = parser_expect_name(parser);
        if (name) {
            statement->label = named_label(parser, name);
            statement->label->is_used = true;
            Jump jump = {statement->label, keyword->location, function->region};
            ARRAY_PUSH(parser->arena, &function->jumps, jump);
        }
    } else {
        bool is_break = token_keyword(keyword) == KEYWORD_BREAK;
        statement->label = is_break ? function->break_label : function->continue_label;
        if (!statement->label) {
            check_error(parser->checker, keyword->location, "'%s' is outside a loop%s",
                        keyword->name->text, is_break ? " or a switch" : "");
        }
    }
    parser_expect(parser, ';');
}

static void parse_return(Parser *parser, StmtList *list)
{
    Checker *checker = parser->checker;
    const Symbol *symbol = parser->reading.function->symbol;
    Stmt *statement = statement_append(parser, list, STMT_RETURN, parser_advance(parser)->location);
    statement->label = symbol->function->end;
    Expr *value = parser_at(parser, ';') ? NULL : check_value(checker, parse_expression(parser));
    block_note_return(parser, value ? value->type : type_basic(TYPE_VOID));
    const Type *result = symbol->type->element;
    if (!value) {
        if (result->kind != TYPE_VOID && result->kind != TYPE_ERROR) {
            check_error(checker, statement->location, "'%s' must return a value",
                        symbol->name->text);
        }
    } else if (result->kind != TYPE_VOID) {
        value = check_assignable(checker, value, result, "in a return");
    } else if (value->type->kind != TYPE_VOID && !expr_failed(value)) {
        check_error(checker, statement->location, "'%s' is void, so it cannot return a value",
                    symbol->name->text);
    }
    statement->value = value;
    parser_expect(parser, ';');
}

static void parse_unlabeled(Parser *parser, StmtList *list, uint32_t unroll)
{
    switch (parser_keyword(parser)) {
    case KEYWORD_IF:
        parse_if(parser, list);
        break;
    case KEYWORD_FOR:
        parse_for(parser, list)->unroll = unroll;
        break;
    case KEYWORD_WHILE:
        parse_while(parser, list)->unroll = unroll;
        break;
    case KEYWORD_DO:
        parse_do(parser, list)->unroll = unroll;
        break;
    case KEYWORD_SWITCH:
        parse_switch(parser, list);
        break;
    case KEYWORD_GOTO:
    case KEYWORD_BREAK:
    case KEYWORD_CONTINUE:
        parse_jump(parser, list);
        break;
    case KEYWORD_RETURN:
        parse_return(parser, list);
        break;
    default:
        if (parser_at(parser, '{')) {
            scope_open(parser);
            append_existing(list, parse_block_contents(parser));
            scope_close(parser);
        } else {
            parse_expression_statement(parser, list);
        }
    }
}

static void parse_statement(Parser *parser, StmtList *list, bool allows_declaration)
{
    parser_enter(parser);
    bool has_label = false;
    while (parse_label(parser, list)) {
        has_label = true;
    }
    Attributes attributes = {.unroll = parse_pragmas(parser)};
    parse_attributes(parser, &attributes);
    if (at_declaration(parser)) {
        if (!allows_declaration) {
            check_error(parser->checker, parser_location(parser),
                        "a declaration here needs braces around it");
        }
        parse_declaration(parser, &attributes, list);
    } else if (!has_label || !parser_at(parser, '}')) {
        parse_unlabeled(parser, list, attributes.unroll);
    }
    parser_leave(parser);
}

Expr *parse_statement_expression(Parser *parser)
{
    Checker *checker = parser->checker;
    FunctionState *function = parser->reading.function;
    if (!function) {
        parser_syntax_error(parser, "an expression");
        return check_failure(checker, 0);
    }
    Switch *outer_switch = function->innermost_switch;
    JumpRegion *region = ARENA_NEW(parser->arena, JumpRegion);
    region->outer = function->region;
    function->region = region;
    function->innermost_switch = NULL;
    unsigned outer_depth = checker->deepest;
    checker->deepest = 0;
    scope_open(parser);
    Stmt *block = parse_block_contents(parser);
    scope_close(parser);
    function->region = region->outer;
    function->innermost_switch = outer_switch;

    // The last statement gives the value, and so leaves the block.
    Expr *value = NULL;
    if (block->last && block->last->kind == STMT_EXPRESSION) {
        value = block->last->value;
        *block->last = (Stmt){.kind = STMT_BLOCK};
    }
    const Type *type = value ? type_unqualified(parser->arena, value->type) : type_basic(TYPE_VOID);
    Expr *expr = check_node(checker, EXPR_STATEMENTS, type, block->location, value, NULL);
    expr->statements = block;
    check_depth(checker, expr, &(Expr){.depth = checker->deepest});
    checker->deepest = MAX(checker->deepest, outer_depth);
    return expr;
}
