#include "parse.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/ir/evaluate.h"

// It reads the text twice: first to make the blocks and the values, and then to connect them.
typedef struct Parser {
    VirFunction *function;
    Map values; // by name
    Map blocks;
    VirBlock *block;
    VirInstr *instr; // of the line before, in the second reading
    const char *line;
    char *word; // the one to look at; "" at the line's end
    char *rest;
} Parser;

static _Noreturn void refuse(const Parser *parser, const char *word)
{
    arena_fail(parser->function->arena, "cannot read '%s' in '%s'", word, parser->line);
}

static char *take(Parser *parser)
{
    static char end[] = "";
    char *word = parser->word;
    parser->word = strtok_r(parser->rest, " ,=\r", &parser->rest);
    parser->word = parser->word ? parser->word : end;
    return word;
}

static bool takes(Parser *parser, const char *word)
{
    return strcmp(parser->word, word) == 0 && take(parser);
}

static void *look_up(const Parser *parser, const Map *map, const char *name)
{
    void *found = map_get(map, name, strcspn(name, ":"));
    if (!found) {
        refuse(parser, name);
    }
    return found;
}

static unsigned find_name(const Parser *parser, const char *word, const char *(*name_of)(unsigned),
                          unsigned count)
{
    for (unsigned i = count; i-- > 0;) { // the vector IR's `phi` and `return` come after the IR's
        if (strcmp(word, name_of(i)) == 0) {
            return i;
        }
    }
    refuse(parser, word);
}

static const char *type_name(unsigned type)
{
    return ir_type_name(type);
}

static const char *libm_name(unsigned function)
{
    return ir_libm_functions[function].name;
}

static const char *atomic_name(unsigned kind)
{
    return ir_atomic_names[kind];
}

static const char *fence_name(unsigned fence)
{
    return (const char *[]){"compiler", "full", "streaming"}[fence];
}

static void read_shape(const Parser *parser, char *word, VirInstr *value)
{
    value->type = find_name(parser, strsep(&word, "x"), type_name, IR_TYPE_COUNT);
    value->lanes = word ? (uint8_t)strtoul(word, NULL, 10) : 1;
    if (value->lanes < 1 || value->lanes > VIR_LANE_LIMIT) {
        refuse(parser, word);
    }
}

static void read_suffix(const Parser *parser, const char *suffix, VirInstr *instr)
{
    if (instr->op == IR_LIBM) {
        instr->fields.libm = find_name(parser, suffix, libm_name, IR_LIBM_COUNT);
    } else if (instr->op == IR_ATOMIC) {
        instr->fields.atomic = find_name(parser, suffix, atomic_name, IR_ATOMIC_COUNT);
    } else if (instr->op == IR_FENCE) {
        instr->fields.fence = find_name(parser, suffix, fence_name, VIR_FENCE_STREAMING + 1);
    } else { // which shares its place with `stack_size` and `first_lane`
        instr->fields.parameter = (uint32_t)strtoul(suffix, NULL, 10);
    }
}

// Up to the operands. Returns the value's name, or NULL.
static const char *read_head(Parser *parser, VirInstr *model)
{
    const char *name = parser->word[0] == '%' ? take(parser) : NULL;
    char *suffix = take(parser);
    *model = (VirInstr){.op = find_name(parser, strsep(&suffix, "."), vir_op_name, VIR_OP_COUNT),
                        .lanes = 1};
    if (suffix) {
        read_suffix(parser, suffix, model);
    }
    if (name) {
        read_shape(parser, take(parser), model);
    }
    return name;
}

static VirInstr *read_constant(Parser *parser)
{
    char *word = take(parser);
    VirInstr shape;
    read_shape(parser, strsep(&word, "("), &shape);
    uint64_t elements[VIR_LANE_LIMIT];
    for (unsigned lane = 0; lane < shape.lanes; lane++) {
        elements[lane] = strtoull(word, NULL, 0);
        word = strchr(word, ')') ? word : take(parser);
    }
    return vir_constant_of(parser->function, shape.type, shape.lanes, elements);
}

static void read_attributes(Parser *parser, VirFields *fields)
{
    fields->alignment = takes(parser, "align") ? (uint8_t)strtoul(take(parser), NULL, 10) : 0;
    fields->narrow_type =
        takes(parser, "as") ? find_name(parser, take(parser), type_name, IR_TYPE_COUNT) : IR_VOID;
    fields->is_signed = takes(parser, "signed");
    fields->is_invariant = takes(parser, "invariant");
    fields->is_input = takes(parser, "input");
    fields->is_streaming = takes(parser, "streaming");
    fields->is_in_range = takes(parser, "in_range");
    if (takes(parser, "likely")) {
        fields->likelihood = VIR_USUALLY_TRUE;
    } else if (takes(parser, "unlikely")) {
        fields->likelihood = VIR_USUALLY_FALSE;
    }
    if (*parser->word) {
        refuse(parser, parser->word);
    }
}

static bool is_label(const char *word)
{
    return strchr(word, ':') != NULL;
}

static void declare(Parser *parser)
{
    Arena *arena = parser->function->arena;
    if (is_label(parser->word)) {
        parser->block = ARENA_NEW(arena, VirBlock);
        vir_append_block(parser->function, parser->block);
        map_put(arena, &parser->blocks, parser->word, strlen(parser->word) - 1, parser->block);
        return;
    }
    if (!parser->block) {
        refuse(parser, parser->word);
    }
    VirInstr model;
    const char *name = read_head(parser, &model);
    VirInstr *instr = vir_instr_create(parser->function, &model);
    vir_insert(parser->block, NULL, instr);
    if (name) {
        map_put(arena, &parser->values, name, strlen(name), instr);
    }
}

// A block's predecessors are in the order of the function, and its phis must list them so.
static void define(Parser *parser)
{
    if (is_label(parser->word)) {
        return;
    }
    VirInstr *instr = parser->instr = vir_walk(parser->function, parser->instr);
    read_head(parser, &(VirInstr){0});
    VirInstrList operands = {0};
    while (parser->word[0] == '%' || strchr(parser->word, '(') || is_label(parser->word)) {
        if (is_label(parser->word)) {
            look_up(parser, &parser->blocks, take(parser));
        }
        VirInstr *operand = parser->word[0] == '%' ? look_up(parser, &parser->values, take(parser))
                                                   : read_constant(parser);
        ARRAY_PUSH(parser->function->arena, &operands, operand);
    }
    instr->operands = operands.items;
    instr->operand_count = (uint32_t)operands.count;
    for (int left = instr->op == VIR_BRANCH ? 2 : instr->op == VIR_JUMP; left > 0; left--) {
        vir_add_edge(parser->function, instr->block,
                     look_up(parser, &parser->blocks, take(parser)));
    }
    read_attributes(parser, &instr->fields);
    instr->effect = instr->fields.is_invariant ? VIR_PURE : vir_effect(instr->op);
}

static void read_lines(Parser *parser, const char *text, void (*read_line)(Parser *parser))
{
    Arena *arena = parser->function->arena;
    for (char *rest = arena_copy_string(arena, text); rest;) {
        parser->line = strsep(&rest, "\n");
        parser->rest = arena_copy_text(arena, parser->line, strcspn(parser->line, ";"));
        take(parser);
        if (*parser->word) {
            read_line(parser);
        }
    }
}

VirFunction *parse_function(Arena *arena, const char *text)
{
    Parser parser = {.function = vir_function_create(arena, IR_I64, 1 << 20)};
    read_lines(&parser, text, declare);
    read_lines(&parser, text, define);
    return parser.function;
}
