// Reads words from uniforms, and memory from textures.
#include "compiler/emit/essl100/translator.h"

enum {
    DEEPEST_INDEX = 6,
};

static Node *uniform(Graph *graph, UniformForm form, uint32_t word)
{
    return graph_leaf(graph, NODE_UNIFORM, uniform_code(form, word));
}

Integer read_integer_word(Translator *translator, uint32_t word)
{
    Graph *graph = translator->graph;
    Range range = translator->words[word];
    if (range.low == range.high) {
        return integer_constant(graph, 4, (uint32_t)range.low);
    }
    if (range.low >= -WHOLE_LIMIT && range.high <= WHOLE_LIMIT) {
        Node *whole = uniform(graph, UNIFORM_WHOLE, word);
        return integer_of(graph, 4,
                          whole_within(graph, whole, (double)range.low, (double)range.high));
    }
    Node *low = whole_within(graph, uniform(graph, UNIFORM_LOW_HALF, word), 0, 0xffff);
    Integer halves = integer_of(graph, 4, low);
    halves.columns[2] = whole_within(graph, uniform(graph, UNIFORM_HIGH_HALF, word), 0, 0xffff);
    return halves;
}

Value read_float_word(Translator *translator, uint32_t word)
{
    Graph *graph = translator->graph;
    Range range = translator->words[word];
    if (range.low == range.high) {
        return real_constant(graph, (uint32_t)range.low);
    }
    return real_copied(graph, uniform(graph, UNIFORM_FLOAT, word),
                       read_integer_word(translator, word));
}

static Integer constant_word(Graph *graph, uint32_t value)
{
    return integer_constant(graph, 4, value);
}

// A byte offset divided by 4, right in its low 30 bits. Dividing each term of a sum keeps the
// numbers small enough for one float.
static Integer quarter_of(Translator *translator, const IrInstr *offset, unsigned depth)
{
    Graph *graph = translator->graph;
    Integer value = nodes_of(translator, offset);
    if (depth == DEEPEST_INDEX || offset->operand_count != 2) {
        return integer_shift_right(graph, value, constant_word(graph, 2), true);
    }
    const IrInstr *a = offset->operands[0];
    const IrInstr *b = offset->operands[1];
    if (offset->op == IR_SHL && ir_is_constant(b) && b->bits >= 2 && b->bits < 32) {
        return integer_shift_left(graph, nodes_of(translator, a),
                                  constant_word(graph, (uint32_t)b->bits - 2));
    }
    bool is_product = offset->op == IR_MUL;
    bool is_sum = offset->op == IR_ADD || offset->op == IR_SUB;
    if ((!is_product && !is_sum) || range_of(translator->alignments, b).low_zeros < 2) {
        return integer_shift_right(graph, value, constant_word(graph, 2), true);
    }
    Integer second = quarter_of(translator, b, depth + 1);
    if (is_product) {
        return integer_multiply(graph, nodes_of(translator, a), second);
    }
    Integer first = quarter_of(translator, a, depth + 1);
    return offset->op == IR_ADD ? integer_add(graph, first, second)
                                : integer_subtract(graph, first, second);
}

// Where a load goes, or one byte of it.
typedef struct Place {
    Integer texel;
    Node *byte; // within the texel
} Place;

static Place locate(Translator *translator, const IrInstr *load, uint32_t extra)
{
    Graph *graph = translator->graph;
    Integer texel = constant_word(graph, 0);
    Node *bytes = graph_constant(graph, extra);
    for (const IrInstr *step = load->operands[0]; step->op == IR_OFFSET; step = step->operands[0]) {
        const IrInstr *offset = step->operands[1];
        texel = integer_add(graph, texel, quarter_of(translator, offset, 0));
        if (range_of(translator->alignments, offset).low_zeros < 2) {
            Node *low_bits = whole_low_bits(graph, nodes_of(translator, offset).columns[0], 2);
            bytes = whole_add(graph, bytes, low_bits);
        }
    }
    texel = integer_add(graph, texel, integer_of(graph, 4, whole_shift_right(graph, bytes, 2)));
    return (Place){texel, whole_low_bits(graph, bytes, 2)};
}

// Only the low 24 bits of an index count, since no texture has more texels. Its width is a power
// of two, so the column and the row come out exactly.
static Node *fetch(Translator *translator, NodeOp op, uint32_t binding, Integer texel)
{
    Graph *graph = translator->graph;
    texel.size = 3;
    Node *index = integer_column(texel);
    index = index ? index : integer_whole(graph, texel, false);

    uint32_t words = translator->kernel->binding_word + binding * sizeof(BindingWords) / 4;
    uint32_t width_word = words + offsetof(BindingWords, inverse_width) / 4;
    uint32_t height_word = words + offsetof(BindingWords, inverse_height) / 4;
    Node *across = read_float_word(translator, width_word).columns[REAL_NUMBER];
    Node *down = read_float_word(translator, height_word).columns[REAL_NUMBER];
    Node *half = graph_constant(graph, 0.5);
    Node *rows = graph_binary(graph, NODE_MULTIPLY, index, across);
    Node *row = graph_unary(graph, NODE_FLOOR, rows);
    Node *x = graph_binary(graph, NODE_ADD, graph_binary(graph, NODE_SUBTRACT, rows, row),
                           graph_binary(graph, NODE_MULTIPLY, across, half));
    Node *y = graph_binary(graph, NODE_MULTIPLY, graph_binary(graph, NODE_ADD, row, half), down);
    return graph_node(graph, op, 2 * binding + (op == NODE_FETCH_FLOAT),
                      (Node *[NODE_OPERAND_LIMIT]){x, y});
}

// So many bytes, which are aligned to their number.
static void fetch_bytes(Translator *translator, uint32_t binding, Place place, unsigned count,
                        Node **bytes)
{
    Graph *graph = translator->graph;
    Integer texel =
        integer_of_vector(graph, fetch(translator, NODE_FETCH_BYTES, binding, place.texel));
    for (unsigned k = 0; k < count; k++) {
        bytes[k] = texel.columns[k];
        for (unsigned start = count; start < 4; start += count) {
            Node *is_reached =
                whole_compare(graph, NODE_LESS_OR_EQUAL, graph_constant(graph, start), place.byte);
            bytes[k] = logic_select(graph, is_reached, texel.columns[start + k], bytes[k]);
        }
    }
}

Value translate_load(Translator *translator, const IrInstr *load)
{
    uint32_t binding = access_binding(load);
    Integer bytes = {.size = ir_type_bits(load->type) / 8};
    unsigned step = MIN(MIN(bytes.size, 4), MAX(load->alignment, 1U));
    for (unsigned at = 0; at < bytes.size; at += step) {
        fetch_bytes(translator, binding, locate(translator, load, at), step, &bytes.columns[at]);
    }
    if (load->type != IR_F32) {
        return bytes;
    }
    Node *number = NULL;
    if (step == 4 && (translator->float_bindings >> binding & 1)) {
        number = fetch(translator, NODE_FETCH_FLOAT, binding, locate(translator, load, 0).texel);
    }
    return real_copied(translator->graph, number, bytes);
}
