// Rewrites ids and sizes in terms of what one dispatch of a compute shader knows (its local and
// group ids) and of the LaunchWords that the device passes.
#include "compiler/ir/builder.h"
#include "compiler/shader/lowering.h"

typedef struct Lowering {
    IrBuilder builder;
    uint32_t words; // where the LaunchWords start
    LaunchFacts launch;
    IdForm form;
} Lowering;

static IrInstr *launch_word(Lowering *lowering, IrType type, size_t field, unsigned dimension)
{
    size_t offset = lowering->words + field + dimension * sizeof(uint64_t);
    return ir_argument(&lowering->builder, type, (uint32_t)offset);
}

static IrInstr *local_id(Lowering *lowering, IrType type, unsigned dimension)
{
    IrBuilder *builder = &lowering->builder;
    const uint32_t *size = lowering->launch.local_size;
    if (size[dimension] == 1) {
        return ir_int(builder, type, 0);
    }
    bool is_flat = lowering->form == IDS_FLAT;
    IrInstr *id = ir_launch_value(builder, IR_LOCAL_ID, IR_I32, is_flat ? 0 : dimension);
    if (is_flat) {
        for (unsigned d = 0; d < dimension; d++) {
            id = ir_binary_int(builder, IR_UDIV, id, size[d]);
        }
        id = ir_binary_int(builder, IR_UREM, id, size[dimension]);
    }
    return ir_resize(builder, type, id, false);
}

static IrInstr *group_id(Lowering *lowering, IrType type, unsigned dimension)
{
    IrBuilder *builder = &lowering->builder;
    IrInstr *id = ir_launch_value(builder, IR_GROUP_ID, IR_I32, dimension);
    IrInstr *first = launch_word(lowering, type, offsetof(LaunchWords, first_group), dimension);
    return ir_binary(builder, IR_ADD, ir_resize(builder, type, id, false), first);
}

// The global id, less the global offset.
static IrInstr *item_index(Lowering *lowering, IrType type, unsigned dimension)
{
    IrBuilder *builder = &lowering->builder;
    if (lowering->form == IDS_GLOBAL) {
        IrInstr *id = ir_launch_value(builder, IR_GLOBAL_ID, IR_I32, dimension);
        return ir_resize(builder, type, id, false);
    }
    IrInstr *start = ir_binary_int(builder, IR_MUL, group_id(lowering, type, dimension),
                                   lowering->launch.local_size[dimension]);
    return ir_binary(builder, IR_ADD, start, local_id(lowering, type, dimension));
}

static IrInstr *global_offset(Lowering *lowering, IrType type, unsigned dimension)
{
    if (lowering->launch.zero_offset) {
        return ir_int(&lowering->builder, type, 0);
    }
    return launch_word(lowering, type, offsetof(LaunchWords, global_offset), dimension);
}

// NULL for an instruction that stays.
static IrInstr *lower(Lowering *lowering, const IrInstr *instr)
{
    IrType type = instr->type;
    unsigned dimension = instr->dimension;
    switch (instr->op) {
    case IR_GLOBAL_ID: {
        IrInstr *index = item_index(lowering, type, dimension);
        IrInstr *offset = global_offset(lowering, type, dimension);
        return ir_binary(&lowering->builder, IR_ADD, index, offset);
    }
    case IR_LOCAL_ID:
        return local_id(lowering, type, dimension);
    case IR_GROUP_ID:
        return group_id(lowering, type, dimension);
    case IR_GLOBAL_SIZE:
        return launch_word(lowering, type, offsetof(LaunchWords, global_size), dimension);
    case IR_LOCAL_SIZE:
        return ir_int(&lowering->builder, type, lowering->launch.local_size[dimension]);
    case IR_GROUP_COUNT:
        return launch_word(lowering, type, offsetof(LaunchWords, group_count), dimension);
    case IR_GLOBAL_OFFSET:
        return global_offset(lowering, type, dimension);
    case IR_DIMENSIONS:
        return launch_word(lowering, type, offsetof(LaunchWords, dimensions), 0);
    default:
        return NULL;
    }
}

void pass_lower_launch(IrFunction *function, const IrKernel *kernel, LaunchFacts *launch,
                       IdForm form)
{
    Lowering lowering = {.words = launch_words_offset(kernel), .launch = *launch, .form = form};
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        lowering.builder = ir_builder_before(function, instr);
        IrInstr *value = lower(&lowering, instr);
        if (value) {
            ir_replace(instr, value);
        }
    }
    ir_resolve_all(function);
    if (form == IDS_FLAT) {
        uint32_t *size = launch->local_size;
        size[0] *= size[1] * size[2];
        size[1] = size[2] = 1;
    }
}

// The factor divides the global size, which is at most INT32_MAX.
static uint32_t last_merged_id(uint32_t factor)
{
    return INT32_MAX / factor - 1;
}

typedef struct Merge {
    unsigned dimension;
    uint32_t factor;
} Merge;

static IrInstr *bound_global_id(IrBuilder *builder, IrInstr *instr, const void *context)
{
    const Merge *merge = context;
    if (instr->op != IR_GLOBAL_ID || instr->dimension != merge->dimension) {
        return NULL;
    }
    IrInstr *id = ir_launch_value(builder, IR_GLOBAL_ID, IR_I32, merge->dimension);
    return ir_binary_int(builder, IR_UMIN, id, last_merged_id(merge->factor));
}

void pass_bound_global_ids(IrFunction *function, unsigned dimension, uint32_t factor)
{
    ir_rewrite(function, bound_global_id, &(Merge){dimension, factor});
}

static IrInstr *drop_bound(IrBuilder *builder, IrInstr *instr, const void *context)
{
    (void)builder;
    const uint32_t *merged = context;
    if (instr->op != IR_UMIN) {
        return NULL;
    }
    IrInstr *id = ir_resolve(instr->operands[0]);
    const IrInstr *bound = instr->operands[1];
    bool is_bound = id->op == IR_GLOBAL_ID && ir_is_constant(bound) &&
                    bound->bits == last_merged_id(merged[id->dimension]);
    return is_bound ? id : NULL;
}

static IrInstr *offset_global_id(IrBuilder *builder, IrInstr *instr, const void *kernel)
{
    if (instr->op != IR_GLOBAL_ID) {
        return NULL;
    }
    Lowering lowering = {.builder = *builder, .words = launch_words_offset(kernel)};
    IrInstr *id = ir_launch_value(builder, IR_GLOBAL_ID, IR_I32, instr->dimension);
    IrInstr *first =
        launch_word(&lowering, IR_I32, offsetof(LaunchWords, first_invocation), instr->dimension);
    return ir_binary(builder, IR_ADD, id, first);
}

void pass_offset_global_ids(IrFunction *function, const IrKernel *kernel, const uint32_t merged[3])
{
    ir_rewrite(function, drop_bound, merged);
    ir_rewrite(function, offset_global_id, kernel);
}

// Moves all that follows the builder's cursor, at the top level, under a condition.
static void guard_the_rest(IrBuilder *builder, IrInstr *condition)
{
    IrInstr *guard = ir_if(builder, condition);
    while (guard->next) {
        ir_move(&guard->blocks[IR_THEN], NULL, guard->next);
    }
}

static IrBuilder builder_at_start(IrFunction *function)
{
    return (IrBuilder){
        .function = function, .block = &function->body, .before = function->body.first};
}

void pass_pad_group(IrFunction *function, LaunchFacts *launch, uint32_t size)
{
    if (size > launch->local_size[0]) {
        IrBuilder builder = builder_at_start(function);
        IrInstr *id = ir_launch_value(&builder, IR_LOCAL_ID, IR_I32, 0);
        guard_the_rest(&builder, ir_binary_int(&builder, IR_ULT, id, launch->local_size[0]));
        launch->local_size[0] = size;
    }
}

void pass_guard_range(IrFunction *function, const IrKernel *kernel, const LaunchFacts *launch,
                      IdForm form, const uint32_t merged[3])
{
    Lowering lowering = {.builder = builder_at_start(function),
                         .words = launch_words_offset(kernel),
                         .launch = *launch,
                         .form = form};
    IrBuilder *builder = &lowering.builder;
    IrType type = launch->narrow_ids ? IR_I32 : IR_I64;
    IrInstr *inside = ir_bool(builder, true);
    for (unsigned d = 0; d < 3; d++) {
        if (launch->local_size[d] > 1) {
            IrInstr *item =
                ir_binary_int(builder, IR_MUL, item_index(&lowering, type, d), merged[d]);
            IrInstr *size = launch_word(&lowering, type, offsetof(LaunchWords, global_size), d);
            inside = ir_binary(builder, IR_AND, inside, ir_binary(builder, IR_ULT, item, size));
        }
    }
    guard_the_rest(builder, inside);
}
