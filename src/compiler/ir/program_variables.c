#include "compiler/ir/program_variables.h"

#include <string.h>

#include "compiler/ir/layout.h"

enum {
    BUFFER_SIZE_LIMIT = 1 << 30,
};

// A block may capture a constant's address, which must then hold in another kernel.
static bool has_block(const IrModule *module)
{
    for (size_t i = 0; i < module->kernels.count; i++) {
        if (module->kernels.items[i]->is_block) {
            return true;
        }
    }
    return false;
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
    if (!has_global && !(end > 0 && has_block(module))) {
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
