// Walks the call graph from each kernel, on a stack of its own, to check it and to total its needs.
#include "compiler/ir/link.h"
#include "compiler/ir/program_variables.h"

// What one function uses by itself.
typedef struct FunctionSummary {
    bool is_made;
    ARRAY(const IrFunction *) callees;
    uint64_t variable_size[IR_SPACE_COUNT];
    bool has_barrier;
    bool has_printf;
    bool has_range_rest;
    bool has_generic_pointers;
    const IrKernel *visitor; // the last kernel to reach it
    bool is_on_stack;
} FunctionSummary;

typedef struct CallFrame {
    const IrFunction *function;
    size_t next_callee;
} CallFrame;

typedef struct Finisher {
    Arena *scratch;
    Text *log;
    FunctionSummary *summaries; // by id
    bool *is_variable_checked;  // by id
    ARRAY(const IrVariable *) variables;
    ARRAY(CallFrame) stack;
    FunctionSummary total; // of the kernel at hand
    bool has_failed;
} Finisher;

static void complain(Finisher *finisher, const char *kind, const char *name, const char *problem)
{
    text_printf(finisher->log, "error: %s '%s' %s\n", kind, name, problem);
    finisher->has_failed = true;
}

static void check_variable(Finisher *finisher, const IrVariable *first)
{
    ARRAY_PUSH(finisher->scratch, &finisher->variables, first);
    while (finisher->variables.count > 0) {
        const IrVariable *variable = finisher->variables.items[--finisher->variables.count];
        if (finisher->is_variable_checked[variable->id]) {
            continue;
        }
        finisher->is_variable_checked[variable->id] = true;
        if (!variable->contents) {
            complain(finisher, "variable", variable->name, "is used but never defined");
        }
        for (size_t i = 0; i < variable->relocations.count; i++) {
            ARRAY_PUSH(finisher->scratch, &finisher->variables,
                       variable->relocations.items[i].target);
        }
    }
}

static void summarize(Finisher *finisher, const IrFunction *function, FunctionSummary *summary)
{
    summary->is_made = true;
    if (!function->is_defined) {
        complain(finisher, "function", function->name, "is called but never defined");
    }
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        uint64_t *size = &summary->variable_size[variable->space];
        *size = align_up(*size, variable->alignment) + variable->size;
    }
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        summary->has_barrier |= instr->op == IR_BARRIER;
        summary->has_printf |= instr->op == IR_PRINTF_BUFFER;
        summary->has_range_rest |= instr->op == IR_RANGE_REST;
        summary->has_generic_pointers |= instr->op == IR_SPACE_OF || instr->space == IR_GENERIC;
        if (instr->op == IR_CALL) {
            ARRAY_PUSH(finisher->scratch, &summary->callees, instr->callee);
        } else if (instr->op == IR_ADDRESS && ir_is_program_scope(instr->variable)) {
            check_variable(finisher, instr->variable);
        }
    }
}

static void visit(Finisher *finisher, const IrKernel *kernel, const IrFunction *function)
{
    FunctionSummary *summary = &finisher->summaries[function->id];
    if (summary->is_on_stack && !finisher->has_failed) {
        complain(finisher, "function", function->name, "is recursive, which OpenCL C forbids");
    }
    if (summary->visitor == kernel) {
        return;
    }
    if (!summary->is_made) {
        summarize(finisher, function, summary);
    }
    summary->visitor = kernel;
    summary->is_on_stack = true;
    ARRAY_PUSH(finisher->scratch, &finisher->stack, (CallFrame){.function = function});

    finisher->total.has_barrier |= summary->has_barrier;
    finisher->total.has_printf |= summary->has_printf;
    finisher->total.has_range_rest |= summary->has_range_rest;
    finisher->total.has_generic_pointers |= summary->has_generic_pointers;
    for (int space = 0; space < IR_SPACE_COUNT; space++) {
        finisher->total.variable_size[space] += summary->variable_size[space];
    }
}

static void add_printf_argument(Arena *arena, IrKernel *kernel)
{
    size_t count = kernel->arguments.count;
    if (count > 0 && kernel->arguments.items[count - 1].kind == IR_ARGUMENT_PRINTF) {
        return;
    }
    IrArgument argument = {
        .kind = IR_ARGUMENT_PRINTF,
        .offset = (uint32_t)align_up(kernel->argument_block_size, IR_POINTER_SLOT_SIZE),
        .size = IR_POINTER_SLOT_SIZE,
        .space = IR_GLOBAL,
        .name = "printf_buffer",
        .type_name = "uchar*",
    };
    ARRAY_PUSH(arena, &kernel->arguments, argument);
    kernel->argument_block_size = argument.offset + argument.size;
}

static void add_range_rest(IrKernel *kernel)
{
    kernel->reads_range_rest = true;
    kernel->range_rest_offset = (uint32_t)align_up(kernel->argument_block_size, sizeof(uint64_t));
    kernel->argument_block_size = kernel->range_rest_offset + sizeof(IrRangeRest);
}

static void add_local_sizes(IrKernel *kernel)
{
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        IrArgument *argument = &kernel->arguments.items[i];
        if (argument->kind == IR_ARGUMENT_LOCAL) {
            argument->size_offset =
                (uint32_t)align_up(kernel->argument_block_size, sizeof(uint32_t));
            kernel->argument_block_size = argument->size_offset + sizeof(uint32_t);
        }
    }
}

static void finish_kernel(Finisher *finisher, IrModule *module, IrKernel *kernel)
{
    finisher->total = (FunctionSummary){0};
    visit(finisher, kernel, kernel->entry);
    while (finisher->stack.count > 0) {
        CallFrame *frame = &finisher->stack.items[finisher->stack.count - 1];
        FunctionSummary *summary = &finisher->summaries[frame->function->id];
        if (frame->next_callee < summary->callees.count) {
            visit(finisher, kernel, summary->callees.items[frame->next_callee++]);
        } else {
            summary->is_on_stack = false;
            finisher->stack.count--;
        }
    }
    const uint64_t *sizes = finisher->total.variable_size;
    if (sizes[IR_LOCAL] > INT32_MAX || sizes[IR_PRIVATE] > INT32_MAX) {
        complain(finisher, "kernel", kernel->name, "has 2 GiB of variables or more");
    }
    kernel->local_size = (uint32_t)sizes[IR_LOCAL];
    kernel->private_size = (uint32_t)sizes[IR_PRIVATE];
    kernel->has_barrier = finisher->total.has_barrier;
    kernel->has_generic_pointers = finisher->total.has_generic_pointers;
    if (kernel->has_generic_pointers) {
        add_local_sizes(kernel);
    }
    if (finisher->total.has_printf) {
        add_printf_argument(module->arena, kernel);
    }
    if (finisher->total.has_range_rest && module->allows_non_uniform_groups) {
        add_range_rest(kernel);
    }
}

bool ir_finish_module(IrModule *module, Text *log)
{
    Arena *scratch = arena_create_scratch(module->arena);
    Finisher finisher = {
        .scratch = scratch,
        .log = log,
        .summaries = ARENA_ARRAY(scratch, FunctionSummary, module->functions.count),
        .is_variable_checked = ARENA_ARRAY(scratch, bool, module->variables.count),
    };
    finisher.has_failed = !ir_place_program_variables(module, log);
    for (size_t i = 0; i < module->kernels.count; i++) {
        finish_kernel(&finisher, module, module->kernels.items[i]);
    }
    arena_destroy(scratch);
    return !finisher.has_failed;
}
