#include "compiler/ir/format/migrate.h"

#include <stdlib.h>
#include <string.h>

enum {
    OLD_SUB_GROUP_FENCE = 4, // alone, on a barrier: how format 1 spelled `sub_group_barrier`
};

bool migrate_field(IrInstr *instr, uint32_t number)
{
    if (instr->op != IR_BARRIER || number != OLD_SUB_GROUP_FENCE) {
        return false;
    }
    instr->op = IR_SUB_GROUP_BARRIER;
    instr->fences = IR_FENCE_LOCAL | IR_FENCE_GLOBAL;
    return true;
}

static bool has_line_numbers(const IrFunction *function)
{
    const IrInstr *instr = function->body.first;
    while (instr && instr->location.line == 0) {
        instr = ir_walk(instr);
    }
    return instr != NULL;
}

static uint32_t sub_group_size_in(const char *attributes)
{
    static const char attribute[] = "intel_reqd_sub_group_size(";
    const char *found = strstr(attributes, attribute);
    unsigned long size = found ? strtoul(found + strlen(attribute), NULL, 10) : 0;
    return is_requirable_sub_group_size(size) ? (uint32_t)size : 0;
}

void migrate_module(IrModule *module)
{
    for (size_t i = 0; i < module->functions.count; i++) {
        IrFunction *function = module->functions.items[i];
        function->is_library = function->is_defined && !has_line_numbers(function);
    }
    for (size_t i = 0; i < module->kernels.count; i++) {
        IrKernel *kernel = module->kernels.items[i];
        kernel->required_sub_group_size = sub_group_size_in(kernel->attributes);
    }
}
