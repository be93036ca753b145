// Statements. Jumps become labels and gotos for ir_structurize, except where none is needed: at the
// end of the body that they leave, and between the cases of a plain switch.
#include "compiler/front/opencl_c/lower/lowering.h"

static void emit_jump_op(Lowering *lowering, IrOp op, Label *label)
{
    if (label->number == 0) {
        label->number = ++lowering->label_count;
    }
    ir_label(&lowering->builder, op, label->number - 1);
}

static void place_label(Lowering *lowering, Label *label)
{
    if (label->is_used || label->number != 0) {
        emit_jump_op(lowering, IR_LABEL, label);
    }
}

static bool is_jump(const Stmt *statement)
{
    return statement->kind == STMT_GOTO || statement->kind == STMT_RETURN;
}

// Marks the jumps to `end` after which the statement would have ended anyway.
static void drop_final_jumps(Stmt *statement, const Label *end)
{
    while (statement && !is_jump(statement)) {
        if (statement->kind == STMT_IF) {
            drop_final_jumps(statement->body, end);
            statement = statement->otherwise;
        } else {
            statement = statement->kind == STMT_BLOCK ? statement->last : NULL;
        }
    }
    if (statement && statement->label == end) {
        statement->is_redundant = true;
    }
}

static bool always_jumps(const Stmt *statement)
{
    while (statement && !is_jump(statement)) {
        if (statement->kind == STMT_IF) {
            statement = always_jumps(statement->body) ? statement->otherwise : NULL;
        } else {
            statement = statement->kind == STMT_BLOCK ? statement->last : NULL;
        }
    }
    return statement != NULL;
}

void lower_body(Lowering *lowering, Stmt *body, Label *end)
{
    drop_final_jumps(body, end);
    lower_statement(lowering, body);
    place_label(lowering, end);
}

static void lower_if(Lowering *lowering, Stmt *statement)
{
    size_t count = 0;
    for (const Stmt *link = statement; link && link->kind == STMT_IF; link = link->otherwise) {
        count++;
    }
    bool keeps_dead_code = statement->has_labels;
    Ladder ladder = ladder_begin(lowering, count);
    while (statement && statement->kind == STMT_IF) {
        if (statement->value->kind == EXPR_CONSTANT && !keeps_dead_code) {
            statement = statement->value->bits ? statement->body : statement->otherwise;
            continue;
        }
        lower_locate(lowering, statement->location);
        ladder_branch(lowering, &ladder, lower_scalar(lowering, statement->value));
        lower_statement(lowering, statement->body);
        ladder_otherwise(lowering, &ladder);
        statement = statement->otherwise;
    }
    if (statement) {
        lower_statement(lowering, statement);
    }
    ladder_end(lowering, &ladder);
}

static bool is_constant(const Expr *condition, bool value)
{
    return condition->kind == EXPR_CONSTANT && condition->bits == value;
}

static void lower_loop_test(Lowering *lowering, const Expr *condition)
{
    if (condition && !is_constant(condition, true)) {
        lower_locate(lowering, condition->location);
        IrInstr *holds = lower_scalar(lowering, condition);
        ir_exit(&lowering->builder, ir_not(&lowering->builder, holds));
    }
}

static void lower_loop(Lowering *lowering, Stmt *statement)
{
    if (statement->tests_last && is_constant(statement->value, false)) {
        drop_final_jumps(statement->body, statement->label);
        lower_body(lowering, statement->body, statement->continue_label);
        place_label(lowering, statement->label);
        return;
    }
    IrInstr *loop = ir_loop(&lowering->builder);
    loop->unroll_count = statement->unroll;
    IrBuilder outside = lower_enter(lowering, loop, IR_BODY);
    if (!statement->tests_last) {
        lower_loop_test(lowering, statement->value);
    }
    lower_body(lowering, statement->body, statement->continue_label);
    if (statement->step) {
        lower_locate(lowering, statement->step->location);
        lower_value(lowering, statement->step);
    }
    if (statement->tests_last) {
        lower_loop_test(lowering, statement->value);
    }
    lower_leave(lowering, outside);
    place_label(lowering, statement->label);
}

// NULL stands for false.
static IrInstr *either(Lowering *lowering, IrInstr *a, IrInstr *b)
{
    return a ? ir_binary(&lowering->builder, IR_OR, a, b) : b;
}

// Whether the selector stands in this relation to the constant.
static IrInstr *compare(Lowering *lowering, ValueParts selector, unsigned op, const Expr *constant)
{
    Expr operand = {.type = constant->type};
    Expr test = {.kind = EXPR_BINARY, .op = op, .type = type_basic(TYPE_BOOL), .left = &operand};
    return lower_binary(lowering, &test, selector, lower_constant(lowering, constant)).parts[0];
}

static IrInstr *matches_values(Lowering *lowering, const Stmt *label, ValueParts selector)
{
    if (label->low == label->high) {
        return compare(lowering, selector, TOKEN_EQUAL, label->low);
    }
    IrInstr *is_above = compare(lowering, selector, TOKEN_GREATER_EQUAL, label->low);
    IrInstr *is_below = compare(lowering, selector, TOKEN_LESS_EQUAL, label->high);
    return ir_binary(&lowering->builder, IR_AND, is_above, is_below);
}

static IrInstr *matches_case(Lowering *lowering, const Stmt *owner, const Stmt *label,
                             ValueParts selector)
{
    if (!label->is_default) {
        return matches_values(lowering, label, selector);
    }
    IrInstr *any = NULL;
    for (const Stmt *other = owner->cases; other; other = other->next_case) {
        if (!other->is_default) {
            any = either(lowering, any, matches_values(lowering, other, selector));
        }
    }
    return any ? ir_not(&lowering->builder, any) : ir_bool(&lowering->builder, true);
}

// Each run of statements goes in an `if` of its own, entered by its cases or by falling through.
static void lower_plain_switch(Lowering *lowering, Stmt *owner, ValueParts selector)
{
    Stmt *statement = owner->body->body;
    while (statement && statement->kind != STMT_CASE) {
        statement = statement->next;
    }
    IrInstr *enters = NULL;
    while (statement) {
        for (; statement && statement->kind == STMT_CASE; statement = statement->next) {
            enters = either(lowering, enters, matches_case(lowering, owner, statement, selector));
        }
        IrBuilder outside = lower_enter(lowering, ir_if(&lowering->builder, enters), IR_THEN);
        for (; statement && statement->kind != STMT_CASE; statement = statement->next) {
            bool ends_run = !statement->next || statement->next->kind == STMT_CASE;
            if (ends_run && (!statement->next || always_jumps(statement))) {
                drop_final_jumps(statement, owner->label);
                enters = NULL;
            }
            lower_statement(lowering, statement);
        }
        lower_leave(lowering, outside);
    }
}

static void lower_jumping_switch(Lowering *lowering, Stmt *owner, ValueParts selector)
{
    Label *otherwise = owner->label;
    for (const Stmt *label = owner->cases; label; label = label->next_case) {
        if (label->is_default) {
            otherwise = label->label;
            continue;
        }
        IrInstr *matches = matches_values(lowering, label, selector);
        IrBuilder outside = lower_enter(lowering, ir_if(&lowering->builder, matches), IR_THEN);
        emit_jump_op(lowering, IR_GOTO, label->label);
        lower_leave(lowering, outside);
    }
    emit_jump_op(lowering, IR_GOTO, otherwise);
    lower_statement(lowering, owner->body);
}

static void lower_switch(Lowering *lowering, Stmt *statement)
{
    ValueParts selector = lower_value(lowering, statement->value);
    if (statement->has_labels) {
        lower_jumping_switch(lowering, statement, selector);
    } else {
        lower_plain_switch(lowering, statement, selector);
    }
    place_label(lowering, statement->label);
}

static void lower_jump(Lowering *lowering, const Stmt *statement)
{
    if (statement->value) {
        lower_into(lowering, lowering->result, statement->value);
    }
    if (!statement->is_redundant) {
        emit_jump_op(lowering, IR_GOTO, statement->label);
    }
}

static void lower_block(Lowering *lowering, const Stmt *block)
{
    bool is_scope = note_block(lowering, block);
    for (Stmt *inner = block->body; inner; inner = inner->next) {
        lower_statement(lowering, inner);
    }
    if (is_scope) {
        note_block_end(lowering);
    }
}

void lower_statement(Lowering *lowering, Stmt *statement)
{
    lower_locate(lowering, statement->location);
    switch (statement->kind) {
    case STMT_EXPRESSION:
        lower_value(lowering, statement->value);
        break;
    case STMT_INITIALIZE:
        lower_initializer(lowering, statement->variable);
        break;
    case STMT_BLOCK:
        lower_block(lowering, statement);
        break;
    case STMT_IF:
        lower_if(lowering, statement);
        break;
    case STMT_LOOP:
        lower_loop(lowering, statement);
        break;
    case STMT_SWITCH:
        lower_switch(lowering, statement);
        break;
    case STMT_CASE:
    case STMT_LABEL:
        place_label(lowering, statement->label);
        break;
    case STMT_GOTO:
    case STMT_RETURN:
        lower_jump(lowering, statement);
        break;
    }
}
