// Linking takes the modules in turn. It declares all that one names in the new module, where equal
// external names meet, and then copies its definitions.
#include "compiler/ir/link.h"

#include "compiler/ir/clone.h"

typedef struct Linker {
    Arena *arena;
    Arena *scratch;
    IrModule *linked;
    Text *log;
    Map external_functions; // by name
    Map external_variables;
    Map kernel_names;
    Map copies;   // of functions and variables, by the original's address
    Map definers; // from a copy to the original that defines it
    bool has_failed;
} Linker;

static void complain(Linker *linker, const char *name, const char *problem)
{
    text_printf(linker->log, "error: '%s' %s\n", name, problem);
    linker->has_failed = true;
}

static void note_copy(Linker *linker, const void *original, void *copy)
{
    map_put(linker->scratch, &linker->copies, &original, sizeof original, copy);
}

static void *copy_of(const Linker *linker, const void *original)
{
    return map_get(&linker->copies, &original, sizeof original);
}

// Of several definitions that are all weak, the first serves.
static bool claim_definition(Linker *linker, const void *copy, const void *original,
                             const char *name, bool may_repeat)
{
    if (!map_get(&linker->definers, &copy, sizeof copy)) {
        map_put(linker->scratch, &linker->definers, &copy, sizeof copy, (void *)original);
        return true;
    }
    if (!may_repeat) {
        complain(linker, name, "is defined more than once");
    }
    return false;
}

static bool is_definer(const Linker *linker, const void *original)
{
    const void *copy = copy_of(linker, original);
    return map_get(&linker->definers, &copy, sizeof copy) == original;
}

static bool same_signature(const IrFunction *a, const IrFunction *b)
{
    if (a->return_type != b->return_type || a->parameters.count != b->parameters.count) {
        return false;
    }
    for (size_t i = 0; i < a->parameters.count; i++) {
        if (a->parameters.items[i] != b->parameters.items[i]) {
            return false;
        }
    }
    return true;
}

static void declare_function(Linker *linker, const IrFunction *function)
{
    IrFunction *copy =
        function->is_external ? map_get_string(&linker->external_functions, function->name) : NULL;
    if (!copy) {
        copy = ir_module_add_function(linker->linked, function->name);
        copy->is_external = function->is_external;
        copy->is_library = function->is_library;
        copy->return_type = function->return_type;
        for (size_t i = 0; i < function->parameters.count; i++) {
            ARRAY_PUSH(linker->arena, &copy->parameters, function->parameters.items[i]);
        }
        if (function->is_external) {
            map_put_string(linker->scratch, &linker->external_functions, function->name, copy);
        }
    } else if (!same_signature(copy, function)) {
        complain(linker, function->name, "is declared with two different types");
    }
    if (function->is_defined && claim_definition(linker, copy, function, function->name,
                                                 copy->is_weak && function->is_weak)) {
        copy->is_defined = true;
        copy->is_weak = function->is_weak;
    }
    note_copy(linker, function, copy);
}

static void declare_variable(Linker *linker, const IrVariable *variable)
{
    IrVariable *copy =
        variable->is_external ? map_get_string(&linker->external_variables, variable->name) : NULL;
    if (!copy) {
        copy = ir_module_add_variable(linker->linked, variable->name, variable->space,
                                      variable->size, 1);
        copy->is_external = variable->is_external;
        if (variable->is_external) {
            map_put_string(linker->scratch, &linker->external_variables, variable->name, copy);
        }
    } else if (copy->space != variable->space) {
        complain(linker, variable->name, "is declared in two different address spaces");
    }
    copy->alignment = MAX(copy->alignment, variable->alignment);
    // A declaration may leave an array's length open, so the definition has the last word.
    if (variable->contents && claim_definition(linker, copy, variable, variable->name,
                                               copy->is_weak && variable->is_weak)) {
        copy->is_weak = variable->is_weak;
        copy->size = variable->size;
        copy->zero_tail = variable->zero_tail;
        copy->contents =
            arena_copy(linker->arena, variable->contents, variable->size - variable->zero_tail);
    }
    note_copy(linker, variable, copy);
}

static void copy_relocations(Linker *linker, const IrVariable *variable)
{
    IrVariable *copy = copy_of(linker, variable);
    for (size_t i = 0; i < variable->relocations.count; i++) {
        IrRelocation relocation = variable->relocations.items[i];
        relocation.target = copy_of(linker, relocation.target);
        ARRAY_PUSH(linker->arena, &copy->relocations, relocation);
    }
}

static IrVariable *map_variable(void *linker, IrVariable *variable)
{
    return copy_of(linker, variable);
}

static IrFunction *map_callee(void *linker, IrFunction *callee)
{
    return copy_of(linker, callee);
}

static void copy_body(Linker *linker, const IrFunction *function, uint32_t first_file)
{
    uint32_t first_kernel = (uint32_t)linker->linked->kernels.count;
    IrFunction *copy = copy_of(linker, function);
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        note_copy(linker, variable,
                  ir_variable_create(copy, variable->name, variable->space, variable->size,
                                     variable->alignment));
    }
    IrCloner cloner = ir_cloner(linker->scratch, copy, function);
    cloner.map_variable = map_variable;
    cloner.map_callee = map_callee;
    cloner.context = linker;
    IrBuilder builder = ir_builder_at_end(copy, &copy->body);
    ir_clone_block(&cloner, &builder, &function->body);
    for (IrInstr *instr = copy->body.first; instr; instr = ir_walk(instr)) {
        instr->location.file += instr->location.line ? first_file : 0;
        if (instr->op == IR_KERNEL_NUMBER) {
            instr->kernel += first_kernel;
        }
    }
}

static const char *copy_optional_string(Arena *arena, const char *string)
{
    return string ? arena_copy_string(arena, string) : NULL;
}

static void copy_kernel(Linker *linker, const IrKernel *kernel)
{
    Arena *arena = linker->arena;
    IrKernel *copy = arena_copy(arena, kernel, sizeof *kernel);
    copy->name = kernel->is_block
                     ? text_format(arena, "%s.%zu", kernel->name, linker->linked->kernels.count)
                     : arena_copy_string(arena, kernel->name);
    if (map_get_string(&linker->kernel_names, copy->name)) {
        complain(linker, copy->name, "names more than one kernel");
    }
    map_put_string(linker->scratch, &linker->kernel_names, copy->name, copy);
    copy->attributes = copy_optional_string(arena, kernel->attributes);
    copy->entry = copy_of(linker, kernel->entry);
    copy->arguments.items =
        arena_copy(arena, kernel->arguments.items, kernel->arguments.count * sizeof(IrArgument));
    copy->arguments.capacity = kernel->arguments.count;
    for (size_t i = 0; i < copy->arguments.count; i++) {
        IrArgument *argument = &copy->arguments.items[i];
        argument->name = copy_optional_string(arena, argument->name);
        argument->type_name = copy_optional_string(arena, argument->type_name);
    }
    ARRAY_PUSH(arena, &linker->linked->kernels, copy);
}

static void declare_module(Linker *linker, const IrModule *module)
{
    if (module->pointer_int != linker->linked->pointer_int) {
        text_append(linker->log,
                    "error: the programs were compiled for different pointer widths\n");
        linker->has_failed = true;
    }
    for (size_t i = 0; i < module->functions.count; i++) {
        declare_function(linker, module->functions.items[i]);
    }
    for (size_t i = 0; i < module->variables.count; i++) {
        declare_variable(linker, module->variables.items[i]);
    }
}

static void define_module(Linker *linker, const IrModule *module)
{
    uint32_t first_file = (uint32_t)linker->linked->files.count;
    for (size_t i = 0; i < module->files.count; i++) {
        ARRAY_PUSH(linker->arena, &linker->linked->files,
                   arena_copy_string(linker->arena, module->files.items[i]));
    }
    for (size_t i = 0; i < module->variables.count; i++) {
        if (is_definer(linker, module->variables.items[i])) {
            copy_relocations(linker, module->variables.items[i]);
        }
    }
    for (size_t i = 0; i < module->functions.count; i++) {
        if (is_definer(linker, module->functions.items[i])) {
            copy_body(linker, module->functions.items[i], first_file);
        }
    }
    for (size_t i = 0; i < module->kernels.count; i++) {
        copy_kernel(linker, module->kernels.items[i]);
    }
}

IrModule *ir_link(Arena *arena, const IrModule *const *modules, size_t count, Text *log)
{
    Linker linker = {
        .arena = arena,
        .scratch = arena_create_scratch(arena),
        .linked = ir_module_create(arena, count ? modules[0]->pointer_int : IR_I64),
        .log = log,
    };
    linker.linked->allows_non_uniform_groups = true;
    for (size_t i = 0; i < count && !linker.has_failed; i++) {
        linker.linked->allows_non_uniform_groups &= modules[i]->allows_non_uniform_groups;
        declare_module(&linker, modules[i]);
        if (!linker.has_failed) {
            define_module(&linker, modules[i]);
        }
    }
    arena_destroy(linker.scratch);
    return linker.has_failed ? NULL : linker.linked;
}
