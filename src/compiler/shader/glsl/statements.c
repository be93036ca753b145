// Control flow, barriers, and the shader around them. Each value is a variable that is declared
// where it is made; results and phis are declared ahead of their `if` or loop.
#include "compiler/shader/glsl/printer.h"

enum {
    INDENT_LIMIT = 32, // keeps the text linear in the kernel's size
};

static void print_block(Printer *printer, const IrBlock *block);

void print_line(Printer *printer, const char *format, ...)
{
    text_printf(&printer->text, "%*s", (int)MIN(printer->depth, INDENT_LIMIT) * 2, "");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&printer->text, format, arguments);
    va_end(arguments);
    text_append(&printer->text, "\n");
}

static bool is_phi_of(const IrInstr *value, const IrInstr *loop)
{
    return value->op == IR_PHI && value->parent->owner == loop;
}

static void declare_results(Printer *printer, const IrInstr *control)
{
    for (const IrInstr *result = control->blocks[IR_RESULTS].first; result; result = result->next) {
        print_line(printer, "%s v%u;", glsl_type(printer, result->type), result->id);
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

// An empty `else` is left out. SwiftShader's time doubles with each `if` in a loop that has one.
static void print_if(Printer *printer, const IrInstr *instr)
{
    bool has_else = instr->blocks[IR_ELSE].first != NULL;
    declare_results(printer, instr);
    if (!has_else) {
        assign_results(printer, instr, IR_ELSE);
    }
    print_line(printer, "if (%s) {", glsl_value(printer, instr->operands[0]));
    print_block(printer, &instr->blocks[IR_THEN]);
    assign_results(printer, instr, IR_THEN);
    if (has_else) {
        print_line(printer, "} else {");
        print_block(printer, &instr->blocks[IR_ELSE]);
        assign_results(printer, instr, IR_ELSE);
    }
    print_line(printer, "}");
}

static void advance_phis(Printer *printer, const IrInstr *loop)
{
    const IrInstr *first = loop->blocks[IR_PHIS].first;
    for (const IrInstr *phi = first; phi; phi = phi->next) {
        if (is_phi_of(phi->operands[1], loop)) {
            print_line(printer, "  %s next%u = %s;", glsl_type(printer, phi->type), phi->id,
                       glsl_value(printer, phi->operands[1]));
        }
    }
    for (const IrInstr *phi = first; phi; phi = phi->next) {
        if (is_phi_of(phi->operands[1], loop)) {
            print_line(printer, "  v%u = next%u;", phi->id, phi->id);
        } else {
            print_line(printer, "  v%u = %s;", phi->id, glsl_value(printer, phi->operands[1]));
        }
    }
}

static void print_loop(Printer *printer, const IrInstr *loop)
{
    declare_results(printer, loop);
    const IrInstr *phi = loop->blocks[IR_PHIS].first;
    for (; phi; phi = phi->next) {
        print_line(printer, "%s v%u = %s;", glsl_type(printer, phi->type), phi->id,
                   glsl_value(printer, phi->operands[0]));
    }
    print_line(printer, "for (;;) {");
    print_block(printer, &loop->blocks[IR_BODY]);
    advance_phis(printer, loop);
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

static void print_barrier(Printer *printer, const IrInstr *instr)
{
    if (instr->op == IR_SUB_GROUP_BARRIER) {
        print_line(printer, "subgroupMemoryBarrier();");
        print_line(printer, "subgroupBarrier();");
        return;
    }
    if (instr->fences & IR_FENCE_GLOBAL) {
        print_line(printer, instr->op == IR_FENCE ? "memoryBarrier();" : "groupMemoryBarrier();");
    } else if (instr->fences & IR_FENCE_LOCAL) {
        print_line(printer, "memoryBarrierShared();");
    }
    if (instr->op == IR_BARRIER) {
        print_line(printer, "barrier();");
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
        } else if (instr->op == IR_BARRIER || instr->op == IR_SUB_GROUP_BARRIER ||
                   instr->op == IR_FENCE) {
            print_barrier(printer, instr);
        } else if (ir_is_access(instr)) {
            print_access(printer, instr);
        } else if (ir_ops[instr->op].rule == IR_RULE_TEXTURE) {
            print_texture_op(printer, instr);
        } else if (instr->type != IR_POINTER) {
            print_expression(printer, instr);
        }
    }
    printer->depth--;
}

static void print_preamble(Printer *printer)
{
    const Shader *shader = printer->shader;
    print_line(printer, "#version %u es", shader->target->language_version);
    if (shader->target->language_version < 320 && shader->target->guarantees & SHADER_PRECISE) {
        print_line(printer, "#extension GL_EXT_gpu_shader5 : require");
    }
    if (shader->function->sub_group_size) {
        print_line(printer, "#extension GL_KHR_shader_subgroup_basic : require");
        print_line(printer, "#extension GL_KHR_shader_subgroup_shuffle : require");
    }
    if (ir_contains(&shader->function->body, IR_BALLOT)) {
        print_line(printer, "#extension GL_KHR_shader_subgroup_ballot : require");
    }
    print_texture_extensions(printer);
    print_line(printer, "precision highp float;");
    print_line(printer, "precision highp int;");
    print_line(printer, "layout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;",
               shader->group_size[0], shader->group_size[1], shader->group_size[2]);
    if (shader->interface.word_count > 0) {
        print_line(printer, "layout(location = 0) uniform uvec4 words[%u];",
                   (unsigned)divide_up(shader->interface.word_count, 4));
    }
}

const char *print_glsl(Arena *arena, const Shader *shader)
{
    Printer printer = {.arena = arena, .shader = shader, .text = {.arena = arena}};
    print_preamble(&printer);
    print_array_declarations(&printer);
    print_texture_declarations(&printer);
    print_line(&printer, "void main() {");
    print_block(&printer, &shader->function->body);
    print_line(&printer, "}");
    return text_string(&printer.text);
}
