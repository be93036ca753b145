// Writes a scheduled graph as GLSL ES 1.00 within the limits of its Appendix A: a loop counts an
// int that nothing else uses up to a constant, and is left by `break`.
#include <math.h>
#include <stdio.h>

#include "compiler/fragment/library.h"
#include "compiler/fragment/translator.h"

enum {
    LONGEST_LOOP = 1 << 24, // an int may be a float. Two loops nested serve for more
};

typedef struct Printer {
    Arena *arena;
    Text code;
    unsigned depth;
    unsigned loop_count;
    uint32_t loop_cap;
    bool has_checking_flag;
    uint32_t *uniform_slots; // by id
    FragmentShader shader;
} Printer;

static const char *const patterns[NODE_OP_COUNT] = {
#define NODE(enumerator, type, pattern) pattern,
#include "compiler/fragment/nodes.def"
#undef NODE
};

static const char *const type_names[] = {"float", "bool", "vec4"};
static const char components[] = "xyzw";

// Nine digits name a float exactly. Only the point between them follows the locale.
static const char *float_literal(Arena *arena, double value)
{
    const char *open = value < 0 ? "(-" : "";
    const char *close = value < 0 ? ")" : "";
    double size = fabs(value);
    if (size <= WHOLE_LIMIT && size == floor(size)) {
        return text_format(arena, "%s%ld.0%s", open, (long)size, close);
    }
    // The nearest nine digits of the least and the greatest float lie outside the range of floats,
    // where ANGLE reads 0 or infinity. These still round to the same floats.
    size = MIN(MAX(size, 1.17549436e-38), 3.40282346e+38);
    char digits[32];
    snprintf(digits, sizeof digits, "%.8e", size);
    const char *fraction = digits + 1;
    while (*fraction < '0' || *fraction > '9') {
        fraction++;
    }
    return text_format(arena, "%s%c.%s%s", open, digits[0], fraction, close);
}

static const char *uniform_name(Arena *arena, size_t slot)
{
    return text_format(arena, "words[%zu].%c", slot / 4, components[slot % 4]);
}

static bool needs_statement(const Node *node)
{
    return node->op > NODE_HIDDEN_NAN;
}

static const char *name_of(const Printer *printer, const Node *node)
{
    switch (node->op) {
    case NODE_CONSTANT:
        if (node->type == TYPE_BOOL) {
            return node->low != 0 ? "true" : "false";
        }
        return float_literal(printer->arena, node->low);
    case NODE_UNIFORM:
        return uniform_name(printer->arena, printer->uniform_slots[node->id]);
    case NODE_ALIAS:
        return name_of(printer, node->operands[0]);
    case NODE_COMPONENT:
        return text_format(printer->arena, "v%u.%c", node->operands[0]->id,
                           components[node->index]);
    default:
        return node->op == NODE_VARIABLE || needs_statement(node)
                   ? text_format(printer->arena, "v%u", node->id)
                   : patterns[node->op];
    }
}

static void indent(Printer *printer)
{
    text_printf(&printer->code, "%*s", 4 * (int)MIN(printer->depth, 16), "");
}

PRINTF_LIKE(2, 3) static void print_line(Printer *printer, const char *format, ...)
{
    indent(printer);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&printer->code, format, arguments);
    va_end(arguments);
    text_append(&printer->code, "\n");
}

static void close_brace(Printer *printer)
{
    printer->depth--;
    print_line(printer, "}");
}

static void print_node(Printer *printer, const Node *node)
{
    static const uint8_t extra_steps[NODE_OP_COUNT] = {
        [NODE_FETCH_BYTES] = 40, [NODE_FETCH_FLOAT] = 20,  [NODE_DECODE] = 30,
        [NODE_ENCODE] = 50,      [NODE_POWER_OF_TWO] = 10, [NODE_BYTE_AND] = 55,
        [NODE_BYTE_LENGTH] = 15,
    };
    printer->shader.step_count += 1 + extra_steps[node->op];
    Text *code = &printer->code;
    indent(printer);
    text_printf(code, "%s v%u = ", type_names[node->type], node->id);
    for (const char *at = patterns[node->op]; *at; at++) {
        if (*at == '$') {
            text_append(code, name_of(printer, node->operands[*++at - '0']));
        } else if (*at == '#') {
            text_printf(code, "%u", node->index);
        } else {
            text_append_bytes(code, at, 1);
        }
    }
    text_append(code, ";\n");
}

static void print_nodes_before(Printer *printer, const Statement *statement)
{
    for (size_t i = statement->nodes.count; i-- > 0;) {
        if (needs_statement(statement->nodes.items[i])) {
            print_node(printer, statement->nodes.items[i]);
        }
    }
}

static void declare_variables(Printer *printer, const Statement *statement)
{
    for (size_t i = 0; i < statement->variables.count; i++) {
        const Node *variable = statement->variables.items[i];
        const Node *first = variable->is_carried ? variable->sources[0] : NULL;
        const char *zero = variable->type == TYPE_BOOL ? "false" : "0.0";
        if (variable->before) {
            print_line(printer, "%s v%u = %s;", type_names[variable->type], variable->id,
                       first ? name_of(printer, first) : zero);
        }
    }
}

static void assign_results(Printer *printer, const Statement *statement, size_t way)
{
    for (size_t i = 0; i < statement->variables.count; i++) {
        const Node *variable = statement->variables.items[i];
        if (variable->before && !variable->is_carried && variable->sources[way]) {
            print_line(printer, "v%u = %s;", variable->id,
                       name_of(printer, variable->sources[way]));
        }
    }
}

// They change all at once, and one may be another's source.
static void assign_carried(Printer *printer, const Statement *loop)
{
    for (int step = 0; step < 2; step++) {
        for (size_t i = 0; i < loop->variables.count; i++) {
            const Node *variable = loop->variables.items[i];
            if (!variable->before || !variable->is_carried || !variable->sources[1]) {
                continue;
            }
            if (step == 0) {
                print_line(printer, "%s next%u = %s;", type_names[variable->type], variable->id,
                           name_of(printer, variable->sources[1]));
            } else {
                print_line(printer, "v%u = next%u;", variable->id, variable->id);
            }
        }
    }
}

static void print_scope(Printer *printer, const Scope *scope, const char *on_exit);

static void print_if(Printer *printer, const Statement *branch)
{
    print_line(printer, "if (%s) {", name_of(printer, branch->condition));
    for (size_t arm = 0; arm < 2; arm++) {
        printer->depth++;
        print_scope(printer, branch->inner[arm], NULL);
        assign_results(printer, branch, arm);
        printer->depth--;
        print_line(printer, arm == 0 ? "} else {" : "}");
    }
}

static void open_loop(Printer *printer, uint64_t rounds)
{
    unsigned number = printer->loop_count++;
    print_line(printer, "for (int i%u = 0; i%u < %u; i%u++) {", number, number,
               (unsigned)MIN(rounds, LONGEST_LOOP), number);
    printer->depth++;
}

// A compiler may take it that a loop ends by its own exits, so only a count can show a cut.
static void print_loop(Printer *printer, const Statement *loop)
{
    bool checks = printer->shader.checks_loops;
    bool is_nested = loop->rounds > LONGEST_LOOP && !checks;
    unsigned number = printer->loop_count;
    const char *has_left = is_nested ? text_format(printer->arena, "has_left%u", number) : NULL;
    if (checks) {
        print_line(printer, "float rounds%u = 0.0;", number);
    } else if (is_nested) {
        print_line(printer, "bool %s = false;", has_left);
        open_loop(printer, LONGEST_LOOP);
    }
    open_loop(printer, loop->rounds);
    print_scope(printer, loop->inner[0], has_left);
    assign_carried(printer, loop);
    if (checks) {
        print_line(printer, "rounds%u += opaque.x;", number);
    }
    close_brace(printer);
    if (checks) {
        print_line(printer, "is_cut = is_cut || rounds%u >= %u.0;", number, printer->loop_cap - 1);
    } else if (is_nested) {
        print_line(printer, "if (%s) { break; }", has_left);
        close_brace(printer);
    }
}

// Where all loops and neighbouring pixels share the cap, a last loop finds whether any is left.
static void print_last_loop(Printer *printer)
{
    print_line(printer, "float spare = 0.0;");
    open_loop(printer, LONGEST_LOOP);
    print_line(printer, "if (spare >= 2.0 || !is_checking) { break; }");
    print_line(printer, "spare += opaque.x;");
    close_brace(printer);
    print_line(printer, "is_cut = is_cut || spare < 1.5;");
}

// `on_exit` names a bool that the scope's exits set, or is NULL.
static void print_scope(Printer *printer, const Scope *scope, const char *on_exit)
{
    size_t exit_count = 0;
    for (size_t i = 0; i < scope->statements.count; i++) {
        const Statement *statement = scope->statements.items[i];
        if (!statement->is_live) {
            continue;
        }
        print_nodes_before(printer, statement);
        declare_variables(printer, statement);
        if (statement->kind == STATEMENT_IF) {
            print_if(printer, statement);
        } else if (statement->kind == STATEMENT_LOOP) {
            print_loop(printer, statement);
        } else {
            print_line(printer, "if (%s) {", name_of(printer, statement->condition));
            printer->depth++;
            assign_results(printer, scope->owner, exit_count++);
            if (on_exit) {
                print_line(printer, "%s = true;", on_exit);
            }
            print_line(printer, "break;");
            close_brace(printer);
        }
    }
    print_nodes_before(printer, &scope->end);
}

// The most rounds that all loops begin together, if every arm runs.
static double count_rounds(const Scope *scope)
{
    double total = 0;
    for (size_t i = 0; scope && i < scope->statements.count; i++) {
        const Statement *statement = scope->statements.items[i];
        if (statement->is_live) {
            double inner = count_rounds(statement->inner[0]) + count_rounds(statement->inner[1]);
            bool is_loop = statement->kind == STATEMENT_LOOP;
            total += is_loop ? ((double)statement->rounds + 1) * (1 + inner) : inner;
        }
    }
    return total;
}

static void add_sampler(Printer *printer, const Node *fetch)
{
    FragmentSampler added = {fetch->index / 2, fetch->index % 2, fetch->decides_loops};
    for (size_t i = 0; i < printer->shader.samplers.count; i++) {
        FragmentSampler *sampler = &printer->shader.samplers.items[i];
        if (sampler->binding == added.binding && sampler->is_float == added.is_float) {
            sampler->decides_loops |= added.decides_loops;
            return;
        }
    }
    ARRAY_PUSH(printer->arena, &printer->shader.samplers, added);
    print_line(printer, "uniform sampler2D memory%u;", fetch->index);
}

static void declare_inputs(Printer *printer, const Graph *graph)
{
    FragmentShader *shader = &printer->shader;
    for (size_t id = 0; id < graph->nodes.count; id++) {
        const Node *node = graph->nodes.items[id];
        if (node->before && node->op == NODE_UNIFORM) {
            FragmentUniform uniform = {node->index % UNIFORM_FORM_COUNT,
                                       node->index / UNIFORM_FORM_COUNT, node->decides_loops};
            printer->uniform_slots[id] = (uint32_t)shader->uniforms.count;
            ARRAY_PUSH(printer->arena, &shader->uniforms, uniform);
        } else if (node->before && (node->op == NODE_FETCH_BYTES || node->op == NODE_FETCH_FLOAT)) {
            add_sampler(printer, node);
        }
    }
    if (printer->has_checking_flag) {
        ARRAY_PUSH(printer->arena, &shader->uniforms,
                   (FragmentUniform){.form = UNIFORM_IS_CHECKING});
    }
    if (shader->uniforms.count > 0) {
        print_line(printer, "uniform vec4 words[%u];",
                   (unsigned)divide_up(shader->uniforms.count, 4));
    }
}

static void print_outputs(Printer *printer, const Results *results)
{
    const char *report = "";
    if (printer->has_checking_flag) {
        const char *flag = uniform_name(printer->arena, printer->shader.uniforms.count - 1);
        print_line(printer, "bool is_checking = %s > 0.5;", flag);
    }
    if (printer->shader.checks_loops) {
        print_last_loop(printer);
        report = "is_checking ? vec4(is_cut ? 255.0 : 0.0) : ";
    }
    if (!node_is(results->is_written, true)) {
        print_line(printer, "if (!%s && !is_checking) { discard; }",
                   name_of(printer, results->is_written));
    }
    for (unsigned k = 0; k < results->output_count; k++) {
        Node *const *bytes = results->bytes[k];
        const char *output = results->output_count == 1
                                 ? "gl_FragColor"
                                 : text_format(printer->arena, "gl_FragData[%u]", k);
        print_line(printer, "%s = to_colour(%svec4(%s, %s, %s, %s));", output, report,
                   name_of(printer, bytes[0]), name_of(printer, bytes[1]),
                   name_of(printer, bytes[2]), name_of(printer, bytes[3]));
    }
}

FragmentShader print_fragment_shader(Graph *graph, const Results *results, uint32_t loop_cap)
{
    Node *outputs[4 * FRAGMENT_OUTPUT_LIMIT + 1] = {results->is_written};
    for (unsigned i = 0; i < 4 * results->output_count; i++) {
        outputs[1 + i] = results->bytes[i / 4][i % 4];
    }
    graph_schedule(graph, outputs, 1 + 4 * results->output_count);

    Arena *arena = graph->arena;
    Printer printer = {.arena = arena,
                       .code = {.arena = arena},
                       .loop_cap = loop_cap,
                       .uniform_slots = ARENA_ARRAY(arena, uint32_t, graph->nodes.count)};
    printer.shader.checks_loops = loop_cap != 0 && count_rounds(graph->body) >= loop_cap;
    printer.has_checking_flag = printer.shader.checks_loops || !node_is(results->is_written, true);
    declare_inputs(&printer, graph);
    print_line(&printer, "void main() {");
    printer.depth++;
    if (printer.shader.checks_loops) {
        print_line(&printer, "bool is_cut = false;");
    }
    print_scope(&printer, graph->body, NULL);
    print_outputs(&printer, results);
    close_brace(&printer);

    Text text = {.arena = arena};
    essl_write_shader(&text, text_string(&printer.code), results->output_count);
    printer.shader.text = text_string(&text);
    return printer.shader;
}
