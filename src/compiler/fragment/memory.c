// Reads words from uniforms, and memory from textures.
#include "compiler/fragment/translator.h"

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

ShaderValue read_float_word(Translator *translator, uint32_t word)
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

// In texels, from the texture's corner.
typedef struct Position {
    Node *column;
    Node *row;
} Position;

// For an index at a fixed distance from the texel being drawn, in a texture as wide as that one.
static bool find_near_position(Translator *translator, uint32_t binding, Node *index,
                               Position *position)
{
    Graph *graph = translator->graph;
    const size_t field = offsetof(BindingWords, width);
    Range width = translator->words[binding_word(translator->kernel, binding, field)];
    Range own = translator->words[binding_word(translator->kernel, translator->output, field)];
    int64_t distance = 0;
    index = node_behind_alias(index);
    while (index->op == NODE_ADD &&
           (node_is_constant(index->operands[0]) || node_is_constant(index->operands[1]))) {
        bool is_second = node_is_constant(index->operands[1]);
        distance += (int64_t)index->operands[is_second]->low;
        index = node_behind_alias(index->operands[!is_second]);
    }
    if (translator->is_clamped || index != node_behind_alias(translator->texel) ||
        width.low != width.high || own.low != width.low || own.high != width.low) {
        return false;
    }
    int64_t across = distance & (width.low - 1);
    int64_t down = (distance - across) / width.low;
    Node *column = whole_within(graph, graph_leaf(graph, NODE_COLUMN, 0), 0, (double)width.low - 1);
    Node *wraps = whole_compare(graph, NODE_LESS_OR_EQUAL,
                                graph_constant(graph, (double)(width.low - across)), column);
    Node *right =
        logic_select(graph, wraps, graph_constant(graph, (double)(across - width.low) + 0.5),
                     graph_constant(graph, (double)across + 0.5));
    Node *below = logic_select(graph, wraps, graph_constant(graph, (double)down + 1.5),
                               graph_constant(graph, (double)down + 0.5));
    *position = (Position){graph_binary(graph, NODE_ADD, column, right),
                           graph_binary(graph, NODE_ADD, graph_leaf(graph, NODE_ROW, 0), below)};
    return true;
}

static Node *binding_float(Translator *translator, uint32_t binding, size_t field)
{
    uint32_t word = binding_word(translator->kernel, binding, field);
    return read_float_word(translator, word).columns[REAL_NUMBER];
}

// Only the low 24 bits of an index count, since no texture has more texels. Its width is a power
// of two, so the column and the row come out exactly.
static Node *fetch(Translator *translator, NodeOp op, uint32_t binding, Integer texel)
{
    Graph *graph = translator->graph;
    texel.size = 3;
    Node *index = integer_column(texel);
    index = index ? index : integer_whole(graph, texel, false);

    Node *across = binding_float(translator, binding, offsetof(BindingWords, inverse_width));
    Node *down = binding_float(translator, binding, offsetof(BindingWords, inverse_height));
    Position centre;
    Node *x = NULL;
    if (find_near_position(translator, binding, index, &centre)) {
        x = graph_binary(graph, NODE_MULTIPLY, centre.column, across);
    } else {
        Node *half = graph_constant(graph, 0.5);
        Node *rows = graph_binary(graph, NODE_MULTIPLY, index, across);
        Node *row = graph_unary(graph, NODE_FLOOR, rows);
        x = graph_binary(graph, NODE_ADD, graph_binary(graph, NODE_SUBTRACT, rows, row),
                         graph_binary(graph, NODE_MULTIPLY, across, half));
        centre.row = graph_binary(graph, NODE_ADD, row, half);
    }
    Node *y = graph_binary(graph, NODE_MULTIPLY, centre.row, down);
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

ShaderValue translate_load(Translator *translator, const IrInstr *load)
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
