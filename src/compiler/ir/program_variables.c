#include "compiler/ir/program_variables.h"

#include <string.h>

#include "compiler/ir/builder.h"
#include "compiler/ir/layout.h"

enum {
    BUFFER_SIZE_LIMIT = 1 << 30,
};

static void add_argument(IrModule *module, IrKernel *kernel)
{
    IrArgument argument = {
        .kind = IR_ARGUMENT_BUFFER,
        .offset = (uint32_t)align_up(kernel->argument_block_size, IR_POINTER_SLOT_SIZE),
        .size = IR_VARIABLES_ADDRESS_OFFSET + sizeof(uint64_t),
        .space = IR_GLOBAL,
        .name = "program-scope variables",
        .type_name = "uchar*",
    };
    kernel->variables_size = module->variables_size;
    kernel->variables_argument = (uint32_t)kernel->arguments.count;
    ARRAY_PUSH(module->arena, &kernel->arguments, argument);
    kernel->argument_block_size = argument.offset + argument.size;
}

bool ir_place_program_variables(IrModule *module, Text *log)
{
    bool has_global = false;
    uint64_t global_size = 0;
    uint64_t end = 0;
    uint32_t alignment = 1;
    for (size_t i = 0; i < module->variables.count; i++) {
        IrVariable *variable = module->variables.items[i];
        if (variable->contents) {
            has_global |= variable->space == IR_GLOBAL;
            global_size += variable->space == IR_GLOBAL ? variable->size : 0;
            alignment = MAX(alignment, variable->alignment);
            end = align_up(end, variable->alignment);
            variable->offset = (uint32_t)end;
            end += variable->size;
        }
    }
    if (!has_global) {
        return true;
    }
    if (global_size > GLOBAL_VARIABLES_TOTAL_LIMIT || end > BUFFER_SIZE_LIMIT ||
        alignment > IR_LARGEST_ALIGNMENT) {
        text_printf(log,
                    "error: global variables can take at most %d MiB, or %d MiB with the "
                    "constants, and none of those can be aligned to more than %d bytes\n",
                    GLOBAL_VARIABLES_TOTAL_LIMIT >> 20, BUFFER_SIZE_LIMIT >> 20,
                    IR_LARGEST_ALIGNMENT);
        return false;
    }
    module->global_size = (uint32_t)global_size;
    module->variables_size = (uint32_t)MAX(end, 1);
    for (size_t i = 0; i < module->kernels.count; i++) {
        add_argument(module, module->kernels.items[i]);
    }
    return true;
}

void ir_write_program_variables(const IrModule *module, uint8_t *memory, uint64_t address)
{
    memset(memory, 0, module->variables_size);
    for (size_t i = 0; i < module->variables.count; i++) {
        if (module->variables.items[i]->contents) {
            ir_write_variable(module->variables.items[i], module->pointer_int, memory, address);
        }
    }
}

void ir_bind_program_variables(IrFunction *function, const IrKernel *kernel)
{
    uint32_t slot = kernel->arguments.items[kernel->variables_argument].offset;
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->op == IR_ADDRESS && ir_is_program_scope(instr->variable)) {
            IrBuilder builder = ir_builder_before(function, instr);
            IrInstr *buffer = ir_argument(&builder, IR_POINTER, slot);
            ir_replace(instr, ir_offset_by(&builder, buffer, instr->variable->offset));
        }
    }
    ir_resolve_all(function);
    bool *is_gone = ARENA_ARRAY(function->arena, bool, function->variables.count);
    for (size_t i = 0; i < function->variables.count; i++) {
        is_gone[i] = ir_is_program_scope(function->variables.items[i]);
    }
    ir_remove_variables(function, is_gone);
}
