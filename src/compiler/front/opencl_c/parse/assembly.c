// GNU C's asm statement. No device has an assembler, so the text must be empty, as it is where a
// program only wants to hinder the optimiser. The operands still have their effects.
#include <string.h>

#include "compiler/front/opencl_c/literal.h"
#include "compiler/front/opencl_c/parse/parser.h"

enum {
    OPERAND_LIMIT = 30, // as in GCC
};

bool parser_at_assembly(const Parser *parser)
{
    return parser_keyword(parser) == KEYWORD_ASM ||
           parser_is_gnu_keyword(parser, parser->reading.token, "asm");
}

const char *parse_text(Parser *parser)
{
    Text text = {.arena = parser->arena};
    if (!parser_at(parser, TOKEN_STRING)) {
        parser_syntax_error(parser, "a string");
    }
    while (parser_at(parser, TOKEN_STRING)) {
        literal_append_string(parser->checker->sources, parser_advance(parser), &text);
    }
    return text_string(&text);
}

typedef struct Operand {
    const char *name; // in brackets, as a constraint would refer to it; or ""
    const char *constraint;
    Expr *value;
} Operand;

typedef ARRAY(Operand) OperandList;

static bool opens_list(Parser *parser)
{
    return parser_accept(parser, ':') && !parser_at(parser, ':') && !parser_at(parser, ')');
}

static OperandList parse_operands(Parser *parser)
{
    OperandList operands = {0};
    for (bool has_more = opens_list(parser); has_more; has_more = parser_accept(parser, ',')) {
        Operand operand = {.name = ""};
        if (parser_accept(parser, '[')) {
            const Name *name = parser_expect_name(parser);
            operand.name = text_format(parser->arena, "[%s]", name ? name->text : "");
            parser_expect(parser, ']');
        }
        operand.constraint = parse_text(parser);
        parser_expect(parser, '(');
        operand.value = parse_expression(parser);
        parser_expect(parser, ')');
        if (operands.count == OPERAND_LIMIT) {
            parser_syntax_error(parser, "fewer operands");
        }
        ARRAY_PUSH(parser->arena, &operands, operand);
    }
    return operands;
}

static bool clobbers_memory(Parser *parser)
{
    bool has_memory = false;
    for (bool has_more = opens_list(parser); has_more; has_more = parser_accept(parser, ',')) {
        has_memory |= strcmp(parse_text(parser), "memory") == 0;
    }
    return has_memory;
}

// An output gets the value of the input whose constraint names it, and otherwise keeps its own.
static Expr *produce_output(Sequence *sequence, const OperandList *inputs, const Operand *output,
                            size_t index)
{
    const char *number = text_format(sequence->checker->arena, "%zu", index);
    for (size_t i = 0; i < inputs->count; i++) {
        const Operand *input = &inputs->items[i];
        if (strcmp(input->constraint, number) == 0 ||
            strcmp(input->constraint, output->name) == 0) {
            Expr *value = input->value;
            if (type_size(value->type) == type_size(output->value->type) &&
                !type_equal(value->type, output->value->type)) {
                value = check_reinterpret(sequence->checker, sequence->location,
                                          output->value->type, value);
            }
            return check_assignment(sequence->checker, sequence->location, '=', output->value,
                                    value);
        }
    }
    return output->value;
}

Expr *parse_assembly(Parser *parser)
{
    Checker *checker = parser->checker;
    Location location = parser_advance(parser)->location;
    while (parser_accept_keyword(parser, KEYWORD_VOLATILE) ||
           parser_accept_keyword(parser, KEYWORD_INLINE)) {
    }
    parser_expect(parser, '(');
    const char *text = parse_text(parser);
    if (text[strspn(text, " \t\n")] != '\0') {
        check_error(checker, location,
                    "this device has no assembly language, so 'asm' must be empty");
        check_note_unemulated(checker, location, "asm/");
    }
    OperandList outputs = parse_operands(parser);
    OperandList inputs = parse_operands(parser);
    Sequence sequence = {checker, location, NULL};
    for (size_t i = 0; i < inputs.count; i++) {
        inputs.items[i].value = sequence_keep(&sequence, inputs.items[i].value);
    }
    if (clobbers_memory(parser)) {
        Expr *flags = check_constant(checker, location, type_basic(TYPE_UINT),
                                     IR_FENCE_LOCAL | IR_FENCE_GLOBAL);
        sequence_add(&sequence, parser_call_library(parser, location, "mem_fence",
                                                    check_list(checker, &flags, 1)));
    }
    for (size_t i = 0; i < outputs.count; i++) {
        sequence_add(&sequence, produce_output(&sequence, &inputs, &outputs.items[i], i));
    }
    parser_expect(parser, ')');
    return sequence_then(&sequence, check_nothing(checker, location));
}
