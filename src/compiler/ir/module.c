#include "compiler/ir/module.h"

#include <string.h>

IrModule *ir_module_create(Arena *arena, IrType pointer_int)
{
    IrModule *module = ARENA_NEW(arena, IrModule);
    module->arena = arena;
    module->pointer_int = pointer_int;
    return module;
}

IrFunction *ir_module_add_function(IrModule *module, const char *name)
{
    IrFunction *function = ir_function_create(module->arena, name, module->pointer_int);
    function->id = (uint32_t)module->functions.count;
    ARRAY_PUSH(module->arena, &module->functions, function);
    return function;
}

IrVariable *ir_module_add_variable(IrModule *module, const char *name, IrSpace space, uint32_t size,
                                   uint32_t alignment)
{
    return ir_variable_append(module->arena, &module->variables, name, space, size, alignment);
}

const IrKernel *ir_module_find_kernel(const IrModule *module, const char *name)
{
    for (size_t i = 0; i < module->kernels.count; i++) {
        if (strcmp(module->kernels.items[i]->name, name) == 0) {
            return module->kernels.items[i];
        }
    }
    return NULL;
}

const IrArgument *ir_argument_at(const IrKernel *kernel, uint32_t offset)
{
    size_t low = 0;
    for (size_t high = kernel->arguments.count; low < high;) { // they lie in order
        size_t middle = (low + high) / 2;
        const IrArgument *argument = &kernel->arguments.items[middle];
        if (offset < argument->offset) {
            high = middle;
        } else if (offset - argument->offset < argument->size) {
            return argument;
        } else {
            low = middle + 1;
        }
    }
    return NULL;
}
