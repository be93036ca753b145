// Walks a pixel function once, giving each value its nodes. The range analysis says which integers
// fit one float; the graph's own intervals decide the rest.
#include "compiler/fragment/translator.h"

enum {
    MOST_STEPS = 40000, // drivers take minutes to compile much more, if they do not fail
};

typedef struct Walker {
    Translator translator;
    bool *may_be_copy; // by id of a float
    Results results;
    const IrInstr *longest_loop;
} Walker;

ShaderValue nodes_of(Translator *translator, const IrInstr *value)
{
    Graph *graph = translator->graph;
    if (!ir_is_constant(value)) {
        return translator->values[value->id];
    }
    if (value->type == IR_BOOL) {
        return (ShaderValue){1, {graph_truth(graph, value->bits)}};
    }
    return value->type == IR_F32
               ? real_constant(graph, (uint32_t)value->bits)
               : integer_constant(graph, ir_type_bits(value->type) / 8, value->bits);
}

// Narrower types always fit, and are best left in the form that they came in.
static bool fits_one_float(const Translator *translator, const IrInstr *value, Range *range)
{
    *range = launch_range_of(&translator->ranges, value);
    return (value->type == IR_I32 || value->type == IR_I64) && range->low >= -WHOLE_LIMIT &&
           range->high <= WHOLE_LIMIT;
}

static Node *narrow(Graph *graph, Integer a, Range range)
{
    return integer_narrow(graph, a, (double)range.low, (double)range.high);
}

static void define(Translator *translator, const IrInstr *instr, ShaderValue value)
{
    Range range;
    if (fits_one_float(translator, instr, &range)) {
        value = integer_of(translator->graph, value.size, narrow(translator->graph, value, range));
    }
    translator->values[instr->id] = value;
}

// Conditions may keep a result small whose operands' intervals do not show it.
static Integer add_or_multiply(Translator *translator, const IrInstr *instr, Integer a, Integer b)
{
    Graph *graph = translator->graph;
    Node *x = integer_column(a);
    Node *y = integer_column(b);
    Range range;
    if (x && y && fits_one_float(translator, instr, &range) && range.low < range.high) {
        Node *result = instr->op == IR_ADD   ? whole_add(graph, x, y)
                       : instr->op == IR_SUB ? whole_subtract(graph, x, y)
                                             : whole_multiply(graph, x, y);
        if (result->high >= (double)range.low && result->low <= (double)range.high) {
            return integer_of(graph, a.size,
                              whole_within(graph, result, (double)range.low, (double)range.high));
        }
    }
    return instr->op == IR_ADD   ? integer_add(graph, a, b)
           : instr->op == IR_SUB ? integer_subtract(graph, a, b)
                                 : integer_multiply(graph, a, b);
}

static Integer translate_arithmetic(Translator *translator, const IrInstr *instr, Integer a,
                                    Integer b)
{
    Graph *graph = translator->graph;
    IrOp op = instr->op;
    switch (op) {
    case IR_SMULHI:
    case IR_UMULHI:
        return integer_multiply_high(graph, a, b, op == IR_SMULHI);
    case IR_SDIV:
    case IR_UDIV:
        return integer_divide(graph, a, b, op == IR_SDIV).quotient;
    case IR_SREM:
    case IR_UREM:
        return integer_divide(graph, a, b, op == IR_SREM).remainder;
    case IR_SHL:
        return integer_shift_left(graph, a, b);
    case IR_LSHR:
    case IR_ASHR:
        return integer_shift_right(graph, a, b, op == IR_ASHR);
    case IR_SMIN:
    case IR_UMIN:
        return integer_extreme(graph, NODE_MIN, a, b, op == IR_SMIN);
    case IR_SMAX:
    case IR_UMAX:
        return integer_extreme(graph, NODE_MAX, a, b, op == IR_SMAX);
    case IR_CLZ:
        return integer_leading_zeros(graph, a);
    case IR_POPCOUNT:
        return integer_population(graph, a);
    default:
        return add_or_multiply(translator, instr, a, b);
    }
}

static ShaderValue translate_conversion(Graph *graph, const IrInstr *instr, ShaderValue a)
{
    IrOp op = instr->op;
    if (instr->type == IR_F32) {
        return op == IR_BITCAST
                   ? real_copied(graph, NULL, a)
                   : real_computed(graph, integer_to_float(graph, a, op == IR_SINT_TO_FLOAT));
    }
    unsigned size = ir_type_bits(instr->type) / 8;
    if (instr->operands[0]->type != IR_BOOL) {
        return integer_resize(graph, a, size, op == IR_SEXT);
    }
    Node *set = graph_constant(graph, op == IR_SEXT ? -1 : 1);
    return integer_of(graph, size,
                      logic_select(graph, a.columns[0], set, graph_constant(graph, 0)));
}

static ShaderValue translate_pure(Translator *translator, const IrInstr *instr)
{
    Graph *graph = translator->graph;
    IrOp op = instr->op;
    ShaderValue a = nodes_of(translator, instr->operands[0]);
    ShaderValue b = nodes_of(translator, instr->operands[instr->operand_count - 1]);
    switch (ir_ops[op].rule) {
    case IR_RULE_SELECT:
        return integer_select(graph, a.columns[0], nodes_of(translator, instr->operands[1]), b);
    case IR_RULE_CONVERSION:
        return translate_conversion(graph, instr, a);
    case IR_RULE_INTEGER_TEST: {
        NodeOp test = op == IR_EQ                    ? NODE_EQUAL
                      : op == IR_NE                  ? NODE_NOT_EQUAL
                      : op == IR_SLT || op == IR_ULT ? NODE_LESS
                                                     : NODE_LESS_OR_EQUAL;
        return (ShaderValue){1, {integer_compare(graph, test, a, b, op == IR_SLT || op == IR_SLE)}};
    }
    case IR_RULE_BITWISE: {
        NodeOp logic = op == IR_AND ? NODE_AND : op == IR_OR ? NODE_OR : NODE_XOR;
        return instr->type == IR_BOOL
                   ? (ShaderValue){1, {logic_binary(graph, logic, a.columns[0], b.columns[0])}}
                   : integer_bitwise(graph, logic, a, b);
    }
    default:
        return translate_arithmetic(translator, instr, a, b);
    }
}

static void translate_result_store(Walker *walker, const IrInstr *store)
{
    Graph *graph = walker->translator.graph;
    const IrInstr *address = store->operands[0];
    ShaderValue value = nodes_of(&walker->translator, store->operands[1]);
    Integer bytes =
        store->operands[1]->type == IR_F32 ? real_bytes(graph, value) : integer_bytes(graph, value);
    uint32_t binding = access_binding(store);
    if (binding == IS_WRITTEN_BINDING) {
        walker->results.is_written =
            whole_compare(graph, NODE_LESS, graph_constant(graph, 0), bytes.columns[0]);
        return;
    }
    size_t offset = address->op == IR_OFFSET ? address->operands[1]->bits : 0;
    for (unsigned k = 0; k < bytes.size; k++) {
        walker->results.bytes[binding - FIRST_OUTPUT_BINDING][offset + k] = bytes.columns[k];
    }
}

static void translate_block(Walker *walker, const IrBlock *block, Scope *scope);

static void translate_results(Translator *translator, const IrInstr *control, Statement *statement)
{
    Graph *graph = translator->graph;
    size_t count = statement->ways.count;
    ShaderValue *ways = ARENA_ARRAY(graph->arena, ShaderValue, count);
    Node **sources = ARENA_ARRAY(graph->arena, Node *, count);
    for (const IrInstr *result = control->blocks[IR_RESULTS].first; result; result = result->next) {
        Range range;
        bool is_whole = fits_one_float(translator, result, &range);
        for (size_t i = 0; i < count; i++) {
            ways[i] = nodes_of(translator, result->operands[i]);
            ways[i] =
                is_whole ? integer_of(graph, ways[i].size, narrow(graph, ways[i], range)) : ways[i];
        }
        ShaderValue value = {.size = ways[0].size};
        for (unsigned part = 0; part < value.size; part++) {
            for (size_t i = 0; i < count; i++) {
                sources[i] = ways[i].columns[part];
            }
            value.columns[part] = graph_result(graph, statement, sources);
        }
        define(translator, result, value);
    }
}

static void translate_if(Walker *walker, const IrInstr *branch)
{
    Translator *translator = &walker->translator;
    Node *condition = nodes_of(translator, branch->operands[0]).columns[0];
    if (!node_is_constant(condition)) {
        Statement *statement = graph_add_if(translator->graph, condition);
        translate_block(walker, &branch->blocks[IR_THEN], statement->inner[0]);
        translate_block(walker, &branch->blocks[IR_ELSE], statement->inner[1]);
        translate_results(translator, branch, statement);
        return;
    }
    int arm = node_is(condition, true) ? IR_THEN : IR_ELSE;
    translate_block(walker, &branch->blocks[arm], translator->graph->scope);
    for (const IrInstr *result = branch->blocks[IR_RESULTS].first; result; result = result->next) {
        define(translator, result, nodes_of(translator, result->operands[arm]));
    }
}

// What a carried value is handed, in the one form that all its rounds have: NULL for a part that
// it does not carry. An integer is one float or else bytes.
static ShaderValue carried_form(Walker *walker, const IrInstr *carried, unsigned operand)
{
    Translator *translator = &walker->translator;
    Graph *graph = translator->graph;
    ShaderValue value = nodes_of(translator, carried->operands[operand]);
    Range range;
    if (fits_one_float(translator, carried, &range)) {
        return (ShaderValue){value.size, {narrow(graph, value, range)}};
    }
    return ir_type_is_integer(carried->type) ? integer_bytes(graph, value) : value;
}

static void begin_carried(Walker *walker, const IrInstr *carried, Statement *loop,
                          ShaderValue *variables)
{
    Translator *translator = &walker->translator;
    Graph *graph = translator->graph;
    ShaderValue first = carried_form(walker, carried, 0);
    *variables = (ShaderValue){.size = first.size};
    Range range;
    bool is_whole = fits_one_float(translator, carried, &range);
    bool is_number = carried->type == IR_F32 && !walker->may_be_copy[carried->id];
    for (unsigned part = 0; part < (is_whole || is_number ? 1 : first.size); part++) {
        bool is_bool =
            carried->type == IR_BOOL || (carried->type == IR_F32 && part == REAL_IS_COPY);
        variables->columns[part] =
            graph_carried(graph, loop, is_bool ? TYPE_BOOL : TYPE_FLOAT, first.columns[part]);
    }
    ShaderValue value = is_number ? real_computed(graph, variables->columns[0]) : *variables;
    if (is_whole) {
        Node *whole = whole_within(graph, value.columns[0], (double)range.low, (double)range.high);
        value = integer_of(graph, value.size, whole);
    }
    for (unsigned k = 0; !is_whole && ir_type_is_integer(carried->type) && k < value.size; k++) {
        value.columns[k] = whole_within(graph, value.columns[k], 0, 255);
    }
    translator->values[carried->id] = value;
}

static void translate_loop(Walker *walker, const IrInstr *loop)
{
    Translator *translator = &walker->translator;
    const uint64_t *rounds = translator->ranges.iterations;
    if (!walker->longest_loop || rounds[loop->id] > rounds[walker->longest_loop->id]) {
        walker->longest_loop = loop;
    }
    Statement *statement = graph_add_loop(translator->graph, rounds[loop->id]);
    const IrBlock *carried = &loop->blocks[IR_PHIS];
    ShaderValue *variables =
        ARENA_ARRAY(translator->graph->arena, ShaderValue, ir_count_instrs(carried));
    size_t count = 0;
    for (const IrInstr *value = carried->first; value; value = value->next) {
        begin_carried(walker, value, statement, &variables[count++]);
    }
    translate_block(walker, &loop->blocks[IR_BODY], statement->inner[0]);
    count = 0;
    for (const IrInstr *value = carried->first; value; value = value->next, count++) {
        ShaderValue next = carried_form(walker, value, 1);
        for (unsigned part = 0; part < next.size && variables[count].columns[part]; part++) {
            variables[count].columns[part]->sources[1] = next.columns[part];
        }
    }
    translate_results(translator, loop, statement);
}

static void translate_instr(Walker *walker, const IrInstr *instr)
{
    Translator *translator = &walker->translator;
    switch (instr->op) {
    case IR_IF:
        translate_if(walker, instr);
        break;
    case IR_LOOP:
        translate_loop(walker, instr);
        break;
    case IR_EXIT:
        graph_add_exit(translator->graph, nodes_of(translator, instr->operands[0]).columns[0]);
        break;
    case IR_STORE:
        translate_result_store(walker, instr);
        break;
    case IR_LOAD:
        define(translator, instr, translate_load(translator, instr));
        break;
    case IR_GLOBAL_ID:
        define(translator, instr, integer_of(translator->graph, 4, translator->texel));
        break;
    case IR_ARGUMENT:
        define(translator, instr,
               instr->type == IR_F32 ? read_float_word(translator, instr->argument_offset / 4)
                                     : read_integer_word(translator, instr->argument_offset / 4));
        break;
    default:
        define(translator, instr,
               instr->operands[0]->type == IR_F32 ? translate_float_op(translator, instr)
                                                  : translate_pure(translator, instr));
    }
}

// Pointers have no nodes: a load reads their offsets.
static void translate_block(Walker *walker, const IrBlock *block, Scope *scope)
{
    Graph *graph = walker->translator.graph;
    Scope *outer = graph->scope;
    graph->scope = scope;
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->type != IR_POINTER) {
            translate_instr(walker, instr);
        }
    }
    graph->scope = outer;
}

static bool is_copy(Walker *walker, const IrInstr *value)
{
    if (!ir_is_constant(value)) {
        return walker->may_be_copy[value->id];
    }
    return value->type == IR_F32 &&
           node_is(nodes_of(&walker->translator, value).columns[REAL_IS_COPY], true);
}

static void find_copies(Walker *walker, const IrFunction *function)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
            IrOp op = instr->op;
            bool may_be = op == IR_LOAD || op == IR_ARGUMENT || op == IR_BITCAST;
            bool is_choice = op == IR_SELECT || ir_ops[op].rule == IR_RULE_PHI;
            for (uint32_t i = 0; is_choice && i < instr->operand_count; i++) {
                may_be |= is_copy(walker, instr->operands[i]);
            }
            may_be &= instr->type == IR_F32;
            has_changed |= may_be != walker->may_be_copy[instr->id];
            walker->may_be_copy[instr->id] = may_be;
        }
    }
}

// Pixels beside those that are drawn run too, in the same block. Their results are dropped, but
// they must not loop on values that no work-item has.
static Node *find_texel(Translator *translator)
{
    Graph *graph = translator->graph;
    const FragmentKernel *kernel = translator->kernel;
    uint32_t width_word = binding_word(kernel, translator->output, offsetof(BindingWords, width));
    Node *width = integer_narrow(graph, read_integer_word(translator, width_word), 1, WHOLE_LIMIT);
    Node *ends[2];
    for (uint32_t end = WORD_FIRST_TEXEL; end <= WORD_LAST_TEXEL; end++) {
        Integer word = read_integer_word(translator, kernel->word_count + end);
        ends[end] = integer_narrow(graph, word, 0, WHOLE_LIMIT - 1);
    }
    double last = ends[WORD_LAST_TEXEL]->high;
    Node *row = graph_binary(graph, NODE_MULTIPLY, graph_leaf(graph, NODE_ROW, 0), width);
    Node *column = graph_leaf(graph, NODE_COLUMN, 0);
    Node *texel = NULL;
    if (translator->is_clamped) { // no range may be claimed before the clamp, or it would fold away
        texel = graph_binary(graph, NODE_ADD, row, column);
        texel = graph_binary(graph, NODE_MAX, texel, ends[WORD_FIRST_TEXEL]);
        texel = graph_binary(graph, NODE_MIN, texel, ends[WORD_LAST_TEXEL]);
    } else {
        texel = graph_binary(graph, NODE_ADD, whole_within(graph, row, 0, MAX(last, 1)),
                             whole_within(graph, column, 0, width->high - 1));
    }
    return whole_within(graph, texel, ends[WORD_FIRST_TEXEL]->low, last);
}

static FragmentShader translate_function(const IrFunction *function, Translator translator,
                                         const FragmentPass *pass)
{
    Arena *arena = function->arena;
    translator.graph = graph_create(arena);
    translator.values = ARENA_ARRAY(arena, ShaderValue, function->id_count);
    translator.alignments = range_analysis_create(arena, (const uint32_t[3]){0});
    Walker walker = {
        .translator = translator,
        .may_be_copy = ARENA_ARRAY(arena, bool, function->id_count),
        .results = {pass->output_count, .is_written = graph_truth(translator.graph, true)},
    };
    walker.translator.is_clamped = ir_contains(&function->body, IR_LOOP);
    walker.translator.texel = find_texel(&walker.translator);
    const Range ids[3] = {
        {(int64_t)walker.translator.texel->low, (int64_t)walker.translator.texel->high, 0}};
    walker.translator.ranges = analyze_launch_ranges(arena, function, translator.words, ids);
    find_copies(&walker, function);
    translate_block(&walker, &function->body, translator.graph->body);

    FragmentShader shader =
        print_fragment_shader(translator.graph, &walker.results, translator.target->loop_cap);
    shader.longest_loop = walker.longest_loop ? walker.longest_loop->location : (IrLocation){0};
    return shader;
}

static const IrInstr *last_access(const IrFunction *function, IrOp op)
{
    const IrInstr *last = NULL;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        last = instr->op == op && instr->location.line != 0 ? instr : last;
    }
    return last;
}

FragmentShader translate_fragment_pass(Arena *arena, const FragmentKernel *kernel,
                                       const FragmentPass *pass, const Range *ranges,
                                       const FragmentTarget *target)
{
    IrFunction *function = build_pixel_function(arena, kernel, pass, ranges);
    Translator translator = {
        .kernel = kernel, .target = target, .words = ranges, .output = pass->outputs[0]};
    // A float texture of something that the launch changes would have to be made anew each time.
    translator.float_bindings =
        target->reads_floats ? kernel->looped_float_bindings & ~kernel->written_bindings : 0;
    FragmentShader shader = translate_function(function, translator, pass);
    if (shader.samplers.count > target->sampler_count && translator.float_bindings != 0) {
        translator.float_bindings = 0;
        shader = translate_function(function, translator, pass);
    }
    if (shader.step_count > MOST_STEPS) {
        fragment_refuse(arena, kernel, last_access(kernel->function, IR_STORE),
                        text_format(arena,
                                    "one output takes about %u shader instructions, and the "
                                    "limit is %d",
                                    shader.step_count, MOST_STEPS));
    }
    if (shader.samplers.count > target->sampler_count) {
        fragment_refuse(arena, kernel, last_access(function, IR_LOAD),
                        text_format(arena,
                                    "one output depends on %zu buffers, and a shader has "
                                    "only %u textures",
                                    shader.samplers.count, target->sampler_count));
    }
    // One vector is the opaque one.
    if (divide_up(shader.uniforms.count, 4) >= target->uniform_vectors) {
        fragment_refuse(arena, kernel, last_access(kernel->function, IR_STORE),
                        "one output depends on more arguments than a shader has uniforms");
    }
    return shader;
}
