// Reads what print.c writes. Values may have any names, and `;` starts a comment.
#include "compiler/ir/text_form.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/ir/builder.h"
#include "compiler/ir/evaluate.h"
#include "compiler/ir/text_names.h"

typedef struct Use {
    IrInstr **operand;
    const char *name;
} Use;

typedef struct Parser {
    Arena *arena;
    const char *cursor;
    const char *word; // the next one: "\n" at the end of a line, "" at the end of the text
    IrFunction *function;
    Map functions; // those before it, which it may call
    Map names;
    ARRAY(Use) uses; // resolved last, since a phi names a later one
} Parser;

static const char *advance(Parser *parser)
{
    const char *taken = parser->word;
    parser->cursor += strspn(parser->cursor, " \t\r,");
    if (*parser->cursor == ';') {
        parser->cursor += strcspn(parser->cursor, "\n");
    }
    size_t length = strcspn(parser->cursor, " \t\r\n,.;{}");
    if (length == 0 && *parser->cursor) {
        length = 1;
    }
    parser->word = arena_copy_text(parser->arena, parser->cursor, length);
    parser->cursor += length;
    return taken;
}

static _Noreturn void fail(const Parser *parser, const char *wanted)
{
    arena_fail(parser->arena, "IR text: expected %s at '%s%.30s'", wanted, parser->word,
               parser->cursor);
}

static bool accept(Parser *parser, const char *word)
{
    if (strcmp(parser->word, word) != 0) {
        return false;
    }
    advance(parser);
    return true;
}

static void expect(Parser *parser, const char *word)
{
    if (!accept(parser, word)) {
        fail(parser, word);
    }
}

static uint32_t parse_number(Parser *parser)
{
    return (uint32_t)strtoul(advance(parser), NULL, 0);
}

static uint32_t parse_choice(Parser *parser, const char *const *names, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (accept(parser, names[i])) {
            return i;
        }
    }
    fail(parser, names[0]);
}

static IrOp parse_op(Parser *parser)
{
    for (int op = 0; op < IR_OP_COUNT; op++) {
        if (accept(parser, ir_ops[op].name)) {
            return (IrOp)op;
        }
    }
    fail(parser, "an op");
}

static IrType parse_type(Parser *parser, const char *name, size_t length)
{
    for (int type = 0; type < IR_TYPE_COUNT; type++) {
        const char *candidate = ir_type_name((IrType)type);
        if (strlen(candidate) == length && memcmp(candidate, name, length) == 0) {
            return (IrType)type;
        }
    }
    fail(parser, "a type");
}

static uint32_t parse_field(Parser *parser, IrOp op)
{
    if (op == IR_ATOMIC) {
        return parse_choice(parser, ir_atomic_names, IR_ATOMIC_COUNT);
    }
    if (op == IR_TRAIT) {
        return parse_choice(parser, ir_trait_names, IR_TRAIT_COUNT);
    }
    if (op == IR_IMAGE_QUERY) {
        return parse_choice(parser, ir_image_query_names, IR_QUERY_COUNT);
    }
    for (uint32_t i = 0; op == IR_LIBM && i < IR_LIBM_COUNT; i++) {
        if (accept(parser, ir_libm_functions[i].name)) {
            return i;
        }
    }
    return parse_number(parser);
}

static void parse_image_fields(Parser *parser, IrInstr *instr)
{
    expect(parser, ".");
    instr->image.kind = (uint8_t)parse_choice(parser, ir_image_kind_names, IR_IMAGE_KIND_COUNT);
    expect(parser, ".");
    instr->image.texel = (uint8_t)parse_choice(parser, ir_texel_names, IR_TEXEL_COUNT);
    instr->image.channel = accept(parser, ".") ? (uint8_t)parse_number(parser) : 0;
}

static void parse_variable(Parser *parser)
{
    const char *name = advance(parser);
    expect(parser, "=");
    IrSpace space = (IrSpace)parse_choice(parser, ir_space_names, IR_SPACE_COUNT);
    uint32_t size = parse_number(parser);
    expect(parser, "align");
    IrVariable *variable =
        ir_variable_create(parser->function, "", space, size, parse_number(parser));
    map_put_string(parser->arena, &parser->names, name, variable);
    if (!accept(parser, "bytes")) {
        return;
    }
    if (strlen(parser->word) != 2 * (size_t)size) {
        fail(parser, "two digits for each byte");
    }
    const char *digits = advance(parser);
    uint8_t *contents = arena_alloc(parser->arena, size);
    for (uint32_t i = 0; i < size; i++) {
        const char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};
        contents[i] = (uint8_t)strtoul(pair, NULL, 16);
    }
    variable->contents = contents;
}

static void *look_up(const Parser *parser, const char *name, char sigil)
{
    void *found = name[0] == sigil ? map_get_string(&parser->names, name) : NULL;
    if (!found) {
        arena_fail(parser->arena, "IR text: '%s' is not defined", name);
    }
    return found;
}

static IrFunction *parse_callee(Parser *parser)
{
    const char *name = arena_copy_text(parser->arena, parser->word, strcspn(parser->word, "#"));
    IrFunction *callee = map_get_string(&parser->functions, name);
    if (!callee) {
        fail(parser, "an earlier function");
    }
    advance(parser);
    return callee;
}

static void parse_operands(Parser *parser, IrInstr *instr)
{
    ARRAY(const char *) words = {0};
    while (parser->word[0] == '%' || strchr(parser->word, ':')) {
        ARRAY_PUSH(parser->arena, &words, advance(parser));
    }
    instr->operand_count = (uint32_t)words.count;
    instr->operands = ARENA_ARRAY(parser->arena, IrInstr *, words.count);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *colon = strchr(word, ':');
        if (colon) {
            IrType type = parse_type(parser, word, (size_t)(colon - word));
            instr->operands[i] = ir_constant(parser->function, type, strtoull(colon + 1, NULL, 0));
        } else {
            ARRAY_PUSH(parser->arena, &parser->uses, ((Use){&instr->operands[i], word}));
        }
    }
}

static void parse_block(Parser *parser, IrBlock *block);

static void parse_instr(Parser *parser, IrBlock *block)
{
    const char *name = NULL;
    if (parser->word[0] == '%') {
        name = advance(parser);
        expect(parser, "=");
    }
    IrBuilder builder = ir_builder_at_end(parser->function, block);
    IrInstr *instr = ir_build(&builder, parse_op(parser), IR_VOID, 0, NULL);
    if (ir_ops[instr->op].field == IR_FIELD_IMAGE) {
        parse_image_fields(parser, instr);
    } else if (accept(parser, ".")) {
        ir_set_field(instr, parse_field(parser, instr->op));
    }
    if (instr->op == IR_LOOP) {
        instr->may_stop_early = accept(parser, "may_stop_early");
    } else if (instr->op == IR_SUB_GROUP_BARRIER) {
        instr->pauses = accept(parser, "pauses");
    }
    if (name) {
        const char *type = advance(parser);
        instr->type = parse_type(parser, type, strlen(type));
        map_put_string(parser->arena, &parser->names, name, instr);
    }
    if (ir_is_access(instr)) {
        instr->is_volatile = accept(parser, "volatile");
        instr->space = (IrSpace)parse_choice(parser, ir_space_names, IR_SPACE_COUNT);
        expect(parser, "align");
        instr->alignment = (uint8_t)parse_number(parser);
    } else if (instr->op == IR_ADDRESS) {
        instr->variable = look_up(parser, advance(parser), '@');
    } else if (instr->op == IR_CALL) {
        instr->callee = parse_callee(parser);
    }
    parse_operands(parser, instr);
    for (int i = 0; instr->blocks && i < IR_BLOCK_COUNT; i++) {
        if (i == 0 || accept(parser, ir_block_keyword(instr->op, i))) {
            parse_block(parser, &instr->blocks[i]);
        }
    }
}

static void parse_block(Parser *parser, IrBlock *block)
{
    expect(parser, "{");
    while (!accept(parser, "}")) {
        if (parser->word[0] == '@') {
            parse_variable(parser);
        } else if (!accept(parser, "\n")) {
            parse_instr(parser, block);
        }
    }
}

// The text has no list of parameters, so the body must name them in order.
static void infer_signature(IrFunction *function)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_PARAMETER && instr->parameter == function->parameters.count) {
            ARRAY_PUSH(function->arena, &function->parameters, instr->type);
        } else if (instr->op == IR_RETURN && instr->operand_count == 1) {
            function->return_type = instr->operands[0]->type;
        }
    }
}

static void parse_function(Parser *parser)
{
    IrFunction *function = ir_function_create(parser->arena, advance(parser), IR_I64);
    function->is_defined = true;
    parser->function = function;
    parser->names = (Map){0};
    parser->uses.count = 0;
    parse_block(parser, &function->body);
    for (size_t i = 0; i < parser->uses.count; i++) {
        *parser->uses.items[i].operand = look_up(parser, parser->uses.items[i].name, '%');
    }
    infer_signature(function);
    map_put_string(parser->arena, &parser->functions, function->name, function);
}

IrFunction *ir_parse_function(Arena *arena, const char *text)
{
    Parser parser = {.arena = arena, .cursor = text};
    advance(&parser);
    while (!parser.function || *parser.word) {
        if (!accept(&parser, "\n")) {
            expect(&parser, "function");
            parse_function(&parser);
        }
    }
    return parser.function;
}
