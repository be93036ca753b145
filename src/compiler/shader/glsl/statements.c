// Control flow, barriers, and the shader around them. Each value is a variable that is declared
// where it is made; results and carried values are declared ahead of their `if` or loop.
#include "compiler/analysis/loop_bound.h"
#include "compiler/shader/glsl/printer.h"

enum {
    INDENT_LIMIT = 32, // keeps the text linear in the kernel's size
};

static void print_block(Printer *printer, const IrBlock *block);

void print_line(Printer *printer, const char *format, ...)
{
    text_printf(&printer->body, "%*s", (int)MIN(printer->depth, INDENT_LIMIT) * 2, "");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&printer->body, format, arguments);
    va_end(arguments);
    text_append(&printer->body, "\n");
}

static bool is_carried_by(const IrInstr *value, const IrInstr *loop)
{
    return value->op == IR_PHI && value->parent->owner == loop;
}

// A result that is one carried value at every exit can be read after the loop.
static bool outlives_loop(const IrInstr *result)
{
    bool is_same = result->operand_count > 0;
    for (uint32_t i = 0; i < result->operand_count; i++) {
        is_same &= result->operands[i] == result->operands[0];
    }
    return is_same && is_carried_by(result->operands[0], result->parent->owner);
}

static void declare_results(Printer *printer, const IrInstr *control)
{
    for (const IrInstr *result = control->blocks[IR_RESULTS].first; result; result = result->next) {
        print_line(printer, "%s v%u;", glsl_type(result->type), result->id);
    }
}

static void assign_results(Printer *printer, const IrInstr *control, unsigned way)
{
    for (const IrInstr *result = control->blocks[IR_RESULTS].first; result; result = result->next) {
        if (!outlives_loop(result)) {
            print_line(printer, "  v%u = %s;", result->id,
                       glsl_value(printer, result->operands[way]));
        }
    }
}

static void print_if(Printer *printer, const IrInstr *instr)
{
    declare_results(printer, instr);
    print_line(printer, "if (%s) {", glsl_value(printer, instr->operands[0]));
    print_block(printer, &instr->blocks[IR_THEN]);
    assign_results(printer, instr, IR_THEN);
    if (instr->blocks[IR_ELSE].first || instr->blocks[IR_RESULTS].first) {
        print_line(printer, "} else {");
        print_block(printer, &instr->blocks[IR_ELSE]);
        assign_results(printer, instr, IR_ELSE);
    }
    print_line(printer, "}");
}

static void print_next_round(Printer *printer, const IrInstr *loop)
{
    const IrInstr *first = loop->blocks[IR_PHIS].first;
    for (const IrInstr *carried = first; carried; carried = carried->next) {
        if (is_carried_by(carried->operands[1], loop)) {
            print_line(printer, "  %s next%u = %s;", glsl_type(carried->type), carried->id,
                       glsl_value(printer, carried->operands[1]));
        }
    }
    for (const IrInstr *carried = first; carried; carried = carried->next) {
        if (is_carried_by(carried->operands[1], loop)) {
            print_line(printer, "  v%u = next%u;", carried->id, carried->id);
        } else {
            print_line(printer, "  v%u = %s;", carried->id,
                       glsl_value(printer, carried->operands[1]));
        }
    }
}

static void print_loop(Printer *printer, const IrInstr *loop)
{
    declare_results(printer, loop);
    const IrInstr *carried = loop->blocks[IR_PHIS].first;
    for (; carried; carried = carried->next) {
        print_line(printer, "%s v%u = %s;", glsl_type(carried->type), carried->id,
                   glsl_value(printer, carried->operands[0]));
    }
    print_line(printer, "for (;;) {");
    print_block(printer, &loop->blocks[IR_BODY]);
    print_next_round(printer, loop);
    print_line(printer, "}");
    for (const IrInstr *result = loop->blocks[IR_RESULTS].first; result; result = result->next) {
        if (outlives_loop(result)) {
            print_line(printer, "v%u = %s;", result->id, glsl_value(printer, result->operands[0]));
        }
    }
}

static void print_exit(Printer *printer, const IrInstr *exit, unsigned number)
{
    print_line(printer, "if (%s) {", glsl_value(printer, exit->operands[0]));
    assign_results(printer, exit->parent->owner, number);
    print_line(printer, "  break;");
    print_line(printer, "}");
}

static void print_barrier(Printer *printer, const IrInstr *barrier)
{
    if (barrier->fences & IR_FENCE_GLOBAL) {
        print_line(printer, "groupMemoryBarrier();");
    } else if (!has_feature(printer, SHADER_BARRIER_ORDERS_SHARED)) {
        print_line(printer, "memoryBarrierShared();");
    }
    print_line(printer, "barrier();");
    for (size_t i = 0; i < printer->array_count && !barrier->parent->owner; i++) {
        printer->arrays[i].has_stored = false;
    }
}

static void print_meeting(Printer *printer, const IrInstr *instr)
{
    uint32_t within = printer->function->sub_group_size - 1;
    if (instr->op == IR_SUB_GROUP_BARRIER) {
        print_line(printer, "subgroupMemoryBarrier();");
        print_line(printer, "subgroupBarrier();");
    } else if (instr->op == IR_SHUFFLE) {
        bool is_whole = within + 1 == printer->request->target->sub_group_size;
        print_line(printer, "uint v%u = subgroupShuffle(%s, %s & %uu%s);", instr->id,
                   glsl_value(printer, instr->operands[0]), glsl_value(printer, instr->operands[1]),
                   within,
                   is_whole
                       ? ""
                       : text_format(printer->arena, " | gl_SubgroupInvocationID & ~%uu", within));
    } else {
        arena_fail(printer->arena, "the device has no ballots");
    }
}

static void print_block(Printer *printer, const IrBlock *block)
{
    unsigned exit_count = 0;
    printer->depth++;
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->op == IR_IF) {
            print_if(printer, instr);
        } else if (instr->op == IR_LOOP) {
            print_loop(printer, instr);
        } else if (instr->op == IR_EXIT) {
            print_exit(printer, instr, exit_count++);
        } else if (instr->op == IR_BARRIER) {
            print_barrier(printer, instr);
        } else if (ir_has(instr, IR_MEETS)) {
            print_meeting(printer, instr);
        } else if (instr->op == IR_FENCE) {
            print_line(printer, "memoryBarrier%s();",
                       instr->fences & IR_FENCE_GLOBAL ? "" : "Shared");
        } else if (ir_is_access(instr)) {
            print_access(printer, instr);
        } else if (instr->type != IR_POINTER) {
            print_pure_op(printer, instr);
        }
    }
    printer->depth--;
}

// All of a shader's loops draw on one budget of rounds. If it has run out, this last loop, which
// needs three, is cut short too. Its steps are nothing that an optimiser could sum up.
static void print_loop_check(Printer *printer)
{
    print_line(printer, "  uint canary = 2u + ZERO, rounds = 0u;");
    print_line(printer, "  do { canary *= canary; rounds++; } while (canary < 256u);");
    print_line(printer, "  if (rounds != 3u) { %s[0] = 1u; }",
               use_binding(printer, SERVICE_BINDING)->name);
}

static bool may_meet_loop_cap(const Printer *printer)
{
    uint32_t cap = printer->request->target->loop_cap;
    return cap != 0 && bound_iterations(printer->ranges, printer->function) >= cap / 2;
}

static const char *assemble(Printer *printer, const uint32_t group_size[3])
{
    Text helpers = {.arena = printer->arena};
    print_helpers(printer, &helpers);

    Text text = {.arena = printer->arena};
    bool is_320 = has_feature(printer, SHADER_VERSION_320);
    text_printf(&text, "#version %s es\n", is_320 ? "320" : "310");
    if (!is_320 && has_feature(printer, SHADER_PRECISE)) {
        text_append(&text, "#extension GL_EXT_gpu_shader5 : require\n");
    }
    if (printer->function->sub_group_size) {
        text_append(&text, "#extension GL_KHR_shader_subgroup_basic : require\n"
                           "#extension GL_KHR_shader_subgroup_shuffle : require\n");
    }
    text_append(&text, "precision highp float;\nprecision highp int;\n");
    text_printf(&text, "layout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;\n",
                group_size[0], group_size[1], group_size[2]);
    if (printer->word_offsets.count > 0) {
        text_printf(&text, "layout(location = 0) uniform uvec4 words[%u];\n",
                    (unsigned)divide_up(printer->word_offsets.count, 4));
    }
    print_array_declarations(printer, &text);
    text_printf(&text, "%svoid main() {\n%s}\n", text_string(&helpers),
                text_string(&printer->body));
    return text_string(&text);
}

static ShaderInterface describe_interface(const Printer *printer)
{
    ShaderInterface interface = {.word_count = (uint32_t)printer->word_offsets.count};
    for (unsigned i = 0; i < SHADER_BINDING_LIMIT; i++) {
        interface.used_bindings |= (uint32_t)(printer->arrays[i].name != NULL) << i;
        interface.written_bindings |= (uint32_t)printer->arrays[i].is_written << i;
    }
    if (interface.word_count > printer->request->target->uniform_words) {
        arena_fail(printer->arena, "its arguments need %u uniform words, and the driver has %u",
                   interface.word_count, printer->request->target->uniform_words);
    }
    return interface;
}

Shader print_compute_shader(IrFunction *function, const LaunchFacts *launch,
                            const ShaderRequest *request)
{
    Arena *arena = function->arena;
    ir_renumber(function);
    Printer printer = {
        .arena = arena,
        .function = function,
        .request = request,
        .ranges = range_analysis_create(arena, launch->local_size),
        .body = {.arena = arena},
        .array_count = SHADER_BINDING_LIMIT + function->variables.count,
    };
    printer.arrays = ARENA_ARRAY(arena, ShaderArray, printer.array_count);
    bool checks_loops = may_meet_loop_cap(&printer);
    if (checks_loops) {
        ShaderArray *service = use_binding(&printer, SERVICE_BINDING);
        service->is_written = service->has_words = true;
    }
    find_arrays(&printer);
    find_negations(&printer);
    print_block(&printer, &function->body);
    if (checks_loops) {
        print_loop_check(&printer);
    }
    Shader shader = {.text = assemble(&printer, launch->local_size)};
    shader.interface = describe_interface(&printer);
    shader.interface.checks_loops = checks_loops;
    shader.word_offsets = printer.word_offsets.items;
    return shader;
}
