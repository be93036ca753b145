// Totals what each kernel needs over its call graph, and checks that against the limits. Calls are
// inlined only at a launch, but a kernel that would grow too much is refused here, in linear time.
#include "compiler/ir/link.h"
#include "compiler/ir/program_variables.h"

enum {
    DEEPEST_CALL = 200,
    MOST_OPERATIONS = 2000000,
    OPERATION_WEIGHT = 8, // against 1 for an access to a plain variable, which the passes remove
    IMAGE_WEIGHT = 200 * OPERATION_WEIGHT, // of one channel, once it is lowered
    HALF_WEIGHT = 20 * OPERATION_WEIGHT,
    PRIVATE_SIZE_LIMIT = 32 << 20,
    LOCAL_SIZE_LIMIT = 1 << 30,
};

// What a function needs once its calls are inlined. The sums stop growing far above their limits.
typedef struct FunctionSummary {
    bool is_begun;
    bool is_made;
    uint32_t weight;
    uint32_t variable_size[IR_SPACE_COUNT];
    unsigned call_depth;
    unsigned nesting;
    bool has_printf;
    bool has_enqueue;
    bool has_range_rest;
    bool has_generic_pointers;
    const IrFunction *last_caller;
} FunctionSummary;

typedef struct Finisher {
    Arena *scratch;
    Text *log;
    FunctionSummary *summaries; // by id
    bool *is_variable_checked;  // by id
    ARRAY(const IrVariable *) variables;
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

static void add_to(uint32_t *sum, uint64_t amount)
{
    *sum = (uint32_t)MIN(*sum + amount, UINT32_MAX);
}

static unsigned weight_of(const IrInstr *instr)
{
    if (ir_ops[instr->op].field == IR_FIELD_IMAGE) {
        return IMAGE_WEIGHT;
    }
    if (instr->op != IR_BITCAST && ir_uses_type(instr, IR_F16)) {
        return HALF_WEIGHT;
    }
    const IrInstr *value =
        instr->op == IR_LOAD || instr->op == IR_STORE ? instr->operands[0] : instr;
    if (value->op == IR_OFFSET && ir_is_constant(value->operands[1])) {
        value = value->operands[0];
    }
    bool is_of_variable = value->op == IR_ADDRESS && value->variable->space == IR_PRIVATE;
    return is_of_variable || instr->op == IR_PARAMETER ? 1 : OPERATION_WEIGHT;
}

static void add_call(Finisher *finisher, const IrFunction *caller, const IrInstr *call,
                     unsigned nesting)
{
    FunctionSummary *summary = &finisher->summaries[caller->id];
    FunctionSummary *callee = &finisher->summaries[call->callee->id];
    add_to(&summary->weight, callee->weight);
    summary->call_depth = MAX(summary->call_depth, callee->call_depth + 1);
    summary->nesting = MAX(summary->nesting, nesting + callee->nesting);
    summary->has_printf |= callee->has_printf;
    summary->has_enqueue |= callee->has_enqueue;
    summary->has_range_rest |= callee->has_range_rest;
    summary->has_generic_pointers |= callee->has_generic_pointers;
    // One function's calls of another share its variables.
    for (int space = 0; callee->last_caller != caller && space < IR_SPACE_COUNT; space++) {
        add_to(&summary->variable_size[space], callee->variable_size[space]);
    }
    callee->last_caller = caller;
}

static void add_block(Finisher *finisher, const IrFunction *function, const IrBlock *block,
                      unsigned nesting)
{
    FunctionSummary *summary = &finisher->summaries[function->id];
    summary->nesting = MAX(summary->nesting, nesting);
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        add_to(&summary->weight, weight_of(instr));
        summary->has_printf |= instr->op == IR_PRINTF_BUFFER;
        summary->has_enqueue |= instr->op == IR_ENQUEUE_BUFFER;
        summary->has_range_rest |= instr->op == IR_RANGE_REST;
        summary->has_generic_pointers |= instr->op == IR_SPACE_OF || instr->space == IR_GENERIC;
        if (instr->op == IR_CALL) {
            add_call(finisher, function, instr, nesting);
        } else if (instr->op == IR_ADDRESS && ir_is_program_scope(instr->variable)) {
            check_variable(finisher, instr->variable);
        }
        for (int i = 0; instr->blocks && i < IR_BLOCK_COUNT; i++) {
            add_block(finisher, function, &instr->blocks[i], nesting + 1);
        }
    }
}

static void summarize(Finisher *finisher, const IrFunction *function, unsigned call_depth)
{
    FunctionSummary *summary = &finisher->summaries[function->id];
    if (summary->is_begun && !summary->is_made && !finisher->has_failed) {
        complain(finisher, "function", function->name, "is recursive, which OpenCL C forbids");
    }
    // Past the limit the walk stops, and the kernel's depth shows it.
    if (summary->is_begun || call_depth > DEEPEST_CALL) {
        return;
    }
    summary->is_begun = true;
    if (!function->is_defined) {
        complain(finisher, "function", function->name, "is called but never defined");
    }
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_CALL) {
            summarize(finisher, instr->callee, call_depth + 1);
        }
    }
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        uint32_t *size = &summary->variable_size[variable->space];
        add_to(size, align_up(*size, variable->alignment) - *size + variable->size);
    }
    add_block(finisher, function, &function->body, 0);
    summary->is_made = true;
}

// NULL, or the limit that a kernel passes.
static const char *find_excess(Arena *arena, const FunctionSummary *total)
{
    if (total->call_depth > DEEPEST_CALL) {
        return text_format(arena, "has calls nested more than %d deep", DEEPEST_CALL);
    }
    if (total->nesting >= IR_DEEPEST_NESTING) {
        return text_format(arena, "has blocks nested more than %d deep once its calls are inlined",
                           IR_DEEPEST_NESTING - 1);
    }
    if (total->weight / OPERATION_WEIGHT > MOST_OPERATIONS) {
        return text_format(arena, "has more than %d operations once its calls are inlined",
                           MOST_OPERATIONS);
    }
    if (total->variable_size[IR_PRIVATE] > PRIVATE_SIZE_LIMIT) {
        return text_format(arena, "needs more than %d MiB of private memory for each work-item",
                           PRIVATE_SIZE_LIMIT >> 20);
    }
    if (total->variable_size[IR_LOCAL] > LOCAL_SIZE_LIMIT) {
        return text_format(arena, "needs more than %d MiB of local memory", LOCAL_SIZE_LIMIT >> 20);
    }
    return NULL;
}

static bool has_local_argument(const IrKernel *kernel)
{
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        if (kernel->arguments.items[i].kind == IR_ARGUMENT_LOCAL) {
            return true;
        }
    }
    return false;
}

static void finish_kernel(Finisher *finisher, IrModule *module, IrKernel *kernel)
{
    summarize(finisher, kernel->entry, 0);
    const FunctionSummary *total = &finisher->summaries[kernel->entry->id];
    const char *excess = finisher->has_failed ? NULL : find_excess(finisher->scratch, total);
    if (excess) {
        complain(finisher, "kernel", kernel->name, excess);
    }
    kernel->local_size = total->variable_size[IR_LOCAL];
    kernel->private_size = total->variable_size[IR_PRIVATE];
    kernel->has_generic_pointers = total->has_generic_pointers;
    kernel->variables_size = module->variables_size;
    const bool needs[IR_HIDDEN_COUNT] = {
        [IR_HIDDEN_VARIABLES] = module->variables_size > 0,
        [IR_HIDDEN_LOCAL_SIZES] = total->has_generic_pointers && has_local_argument(kernel),
        [IR_HIDDEN_PRINTF] = total->has_printf,
        [IR_HIDDEN_ENQUEUE] = total->has_enqueue,
        [IR_HIDDEN_RANGE_REST] = total->has_range_rest && module->allows_non_uniform_groups,
    };
    for (IrHidden which = 0; which < IR_HIDDEN_COUNT; which++) {
        if (needs[which]) {
            ir_add_hidden_argument(module->arena, kernel, which);
        }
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
