// Writes the IR as text:
//
//     function sum {
//         @0 = local 64 align 4
//         %0 = argument.8 i32
//         %1 = load f32 global align 4 %p
//         %2 = fadd f32 %1, f32:0x3f800000
//     }
//
// Values are numbered in text order, so that equal functions give equal text.
#include "compiler/ir/text_form.h"

#include <inttypes.h>

#include "compiler/ir/evaluate.h"
#include "compiler/ir/text_names.h"

const char *const ir_space_names[IR_SPACE_COUNT] = {"private", "global", "constant", "local",
                                                    "generic"};

const char *ir_block_keyword(IrOp op, int block_index)
{
    static const char *const of_if[] = {"", "else", "results"};
    static const char *const of_loop[] = {"", "body", "results"};
    return op == IR_IF ? of_if[block_index] : of_loop[block_index];
}

typedef struct Printer {
    const IrFunction *function;
    Text *out;
    uint32_t *numbers; // by id
    int indent;
} Printer;

static void print_operand(const Printer *printer, const IrInstr *value)
{
    if (!value || value->id >= printer->function->id_count) {
        text_append(printer->out, "?");
    } else if (!ir_is_constant(value)) {
        text_printf(printer->out, "%%%u", printer->numbers[value->id]);
    } else if (ir_type_is_integer(value->type)) {
        text_printf(printer->out, "%s:%" PRId64, ir_type_name(value->type),
                    ir_sign_extend(value->type, value->bits));
    } else {
        text_printf(printer->out, "%s:%#" PRIx64, ir_type_name(value->type), value->bits);
    }
}

// A module's constants are numbered apart from a function's own variables.
static char variable_sigil(const IrFunction *function, const IrVariable *variable)
{
    return function && ir_owns_variable(function, variable) ? '@' : '$';
}

static void print_op(const Printer *printer, const IrInstr *instr)
{
    Text *out = printer->out;
    text_append(out, ir_ops[instr->op].name);
    if (instr->op == IR_ATOMIC) {
        text_printf(out, ".%s", ir_atomic_names[instr->atomic]);
    } else if (instr->op == IR_TRAIT) {
        text_printf(out, ".%s", ir_trait_names[instr->trait]);
    } else if (instr->op == IR_IMAGE_QUERY) {
        text_printf(out, ".%s", ir_image_query_names[instr->image_query]);
    } else if (ir_ops[instr->op].field == IR_FIELD_IMAGE) {
        text_printf(out, ".%s.%s", ir_image_kind_names[instr->image.kind],
                    ir_texel_names[instr->image.texel]);
        if (instr->op != IR_IMAGE_WRITE) {
            text_printf(out, ".%u", instr->image.channel);
        }
    } else if (instr->op == IR_LIBM) {
        text_printf(out, ".%s", ir_libm_functions[instr->libm].name);
    } else if (instr->op == IR_LOOP ? instr->unroll_count
                                    : ir_ops[instr->op].field != IR_FIELD_NONE) {
        text_printf(out, ".%u", ir_field(instr));
    }
    if (instr->op == IR_LOOP && instr->may_stop_early) {
        text_append(out, " may_stop_early");
    } else if (instr->op == IR_SUB_GROUP_BARRIER && instr->pauses) {
        text_append(out, " pauses");
    }
    if (instr->type != IR_VOID) {
        text_printf(out, " %s", ir_type_name(instr->type));
    }
    if (ir_is_access(instr)) {
        text_printf(out, " %s%s align %u", instr->is_volatile ? "volatile " : "",
                    ir_space_names[instr->space], instr->alignment);
    } else if (instr->op == IR_ADDRESS) {
        text_printf(out, " %c%u", variable_sigil(printer->function, instr->variable),
                    instr->variable->id);
    } else if (instr->op == IR_CALL) {
        text_printf(out, " %s#%u", instr->callee->name, instr->callee->id);
    }
}

static void print_block(Printer *printer, const IrBlock *block);

static void print_blocks(Printer *printer, const IrInstr *control)
{
    for (int i = 0; i < IR_BLOCK_COUNT; i++) {
        const char *keyword = ir_block_keyword(control->op, i);
        if (control->blocks[i].first || i == 0) {
            text_printf(printer->out, " %s%s{\n", keyword, *keyword ? " " : "");
            print_block(printer, &control->blocks[i]);
            text_printf(printer->out, "%*s}", printer->indent, "");
        }
    }
}

static void print_block(Printer *printer, const IrBlock *block)
{
    printer->indent += 4;
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        text_printf(printer->out, "%*s", printer->indent, "");
        if (instr->type != IR_VOID) {
            text_printf(printer->out, "%%%u = ", printer->numbers[instr->id]);
        }
        print_op(printer, instr);
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            text_append(printer->out, i ? ", " : " ");
            print_operand(printer, instr->operands[i]);
        }
        if (instr->blocks) {
            print_blocks(printer, instr);
        }
        text_append(printer->out, "\n");
    }
    printer->indent -= 4;
}

static void print_variable(const IrFunction *owner, const IrVariable *variable, Text *out)
{
    text_printf(out, "%s%c%u = %s %u align %u", owner ? "    " : "",
                variable_sigil(owner, variable), variable->id, ir_space_names[variable->space],
                variable->size, variable->alignment);
    if (variable->contents) {
        text_append(out, " bytes ");
        for (uint32_t i = 0; i < variable->size - variable->zero_tail; i++) {
            text_printf(out, "%02x", variable->contents[i]);
        }
    }
    if (*variable->name) {
        text_printf(out, " ; %s", variable->name);
    }
    text_append(out, "\n");
}

void ir_print_function(const IrFunction *function, Text *out)
{
    Arena *scratch = arena_create_scratch(out->arena);
    Printer printer = {function, out, ARENA_ARRAY(scratch, uint32_t, function->id_count), 0};
    uint32_t count = 0;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->type != IR_VOID) {
            printer.numbers[instr->id] = count++;
        }
    }
    text_printf(out, "function %s {\n", function->name);
    for (size_t i = 0; i < function->variables.count; i++) {
        print_variable(function, function->variables.items[i], out);
    }
    print_block(&printer, &function->body);
    text_append(out, "}\n");
    arena_destroy(scratch);
}

void ir_print_module(const IrModule *module, Text *out)
{
    for (size_t i = 0; i < module->variables.count; i++) {
        print_variable(NULL, module->variables.items[i], out);
    }
    for (size_t i = 0; i < module->functions.count; i++) {
        text_printf(out, "\n; #%zu\n", i);
        ir_print_function(module->functions.items[i], out);
    }
}
