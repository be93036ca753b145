// Decides where each variable lives: in an array of the shader's own, or in the service binding.
#include "compiler/analysis/origin.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/layout.h"
#include "compiler/shader/lowering.h"

enum {
    WIDEST_ACCESS = 16,
    LOCAL_ARGUMENT_ALIGNMENT = 128, // that of the largest type
};

static const uint64_t largest_spill = (uint64_t)1 << 27; // the least that a binding may hold

typedef struct Placement {
    IrFunction *function;
    const LaunchFacts *launch;
    const MemoryPlan *plan;
    bool *is_spilled;               // by variable id
    uint64_t spill[IR_SPACE_COUNT]; // bytes for a group, or for an item
    uint32_t spill_alignment;
    uint32_t constants_offset;
    ServiceLayout service;
} Placement;

void pass_fix_local_arguments(IrFunction *function, const MemoryPlan *plan)
{
    const IrKernel *kernel = plan->kernel;
    IrVariable **variables = ARENA_ARRAY(function->arena, IrVariable *, kernel->arguments.count);
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op != IR_ARGUMENT || instr->type != IR_POINTER) {
            continue;
        }
        const IrArgument *argument = ir_argument_at(kernel, instr->argument_offset);
        if (argument->kind != IR_ARGUMENT_LOCAL) {
            continue;
        }
        size_t index = (size_t)(argument - kernel->arguments.items);
        if (!variables[index]) {
            variables[index] =
                ir_variable_create(function, argument->name, IR_LOCAL,
                                   plan->places[index].local_size, LOCAL_ARGUMENT_ALIGNMENT);
        }
        instr->op = IR_ADDRESS;
        instr->variable = variables[index];
    }
}

static bool has_open_access(IrFunction *function, IrSpace space)
{
    IrInstr **origins = analyze_origins(function->arena, function);
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_is_access(instr) && instr->space == space && !origins[instr->operands[0]->id]) {
            return true;
        }
    }
    return false;
}

static void pool_variables(IrFunction *function, IrSpace space)
{
    const IrVariable *pool = ir_pool_variables(function, space, NULL);
    bool *is_pooled = ARENA_ARRAY(function->arena, bool, function->variables.count);
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        is_pooled[i] = variable->space == space && variable != pool;
    }
    ir_remove_variables(function, is_pooled);
}

static void place_constants(Placement *placement)
{
    IrFunction *function = placement->function;
    IrLayout layout = ir_lay_out_variables(function);
    uint32_t offset = (uint32_t)align_up(sizeof(ShaderStatus),
                                         MAX(layout.alignment[IR_CONSTANT_SPACE], WIDEST_ACCESS));
    placement->constants_offset = offset;
    placement->service.size = offset + layout.size[IR_CONSTANT_SPACE];
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        placement->is_spilled[i] = variable->space == IR_CONSTANT_SPACE;
        placement->spill_alignment = MAX(placement->spill_alignment, variable->alignment);
    }
    placement->service.size =
        (uint32_t)align_up(placement->service.size, placement->spill_alignment);
    uint8_t *contents = arena_alloc(function->arena, placement->service.size);
    ir_write_constants(function, contents + offset,
                       binding_address(function->pointer_int, SERVICE_BINDING) + offset);
    placement->service.contents = contents;
}

// A variable is an array of words or less, so 64-bit atomics need a buffer.
static void spill_long_atomics(Placement *placement)
{
    IrFunction *function = placement->function;
    IrInstr **origins = analyze_origins(function->arena, function);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op != IR_ATOMIC || instr->type != IR_I64 || instr->space != IR_LOCAL) {
            continue;
        }
        const IrInstr *origin = origins[instr->operands[0]->id];
        for (size_t i = 0; i < function->variables.count; i++) {
            const IrVariable *variable = function->variables.items[i];
            placement->is_spilled[i] |=
                origin ? variable == origin->variable : variable->space == IR_LOCAL;
        }
    }
}

static void choose_spills(Placement *placement, IrSpace space, uint64_t room)
{
    const IrVariableList *variables = &placement->function->variables;
    uint64_t *spill = &placement->spill[space];
    for (size_t i = 0; i < variables->count; i++) {
        IrVariable *variable = variables->items[i];
        uint64_t size = align_up(variable->size, WIDEST_ACCESS);
        if (variable->space != space) {
            continue;
        }
        if (size <= room && !placement->is_spilled[i]) {
            room -= size;
            continue;
        }
        placement->is_spilled[i] = true;
        variable->offset = (uint32_t)*spill;
        *spill += align_up(size, placement->spill_alignment);
    }
}

// The place of this group in its dispatch, or of this item in its group.
static IrInstr *linear_id(Placement *placement, IrBuilder *builder, IrOp id)
{
    IrInstr *index = ir_launch_value(builder, id, IR_I32, 2);
    for (unsigned d = 2; d-- > 0;) {
        IrInstr *size = id == IR_GROUP_ID
                            ? ir_launch_value(builder, IR_GROUP_COUNT, IR_I32, d)
                            : ir_int(builder, IR_I32, placement->launch->local_size[d]);
        IrInstr *row = ir_binary(builder, IR_MUL, index, size);
        index = ir_binary(builder, IR_ADD, row, ir_launch_value(builder, id, IR_I32, d));
    }
    return index;
}

static IrInstr *step_by(IrBuilder *builder, IrInstr *pointer, IrInstr *index, uint64_t stride)
{
    IrInstr *bytes = ir_binary_int(builder, IR_MUL, index, (int64_t)stride);
    return ir_binary(builder, IR_OFFSET, pointer, bytes);
}

static IrInstr *service_address(Placement *placement, IrBuilder *builder,
                                const IrVariable *variable)
{
    IrInstr *pointer =
        ir_argument(builder, IR_POINTER, launch_words_offset(placement->plan->kernel));
    if (variable->space == IR_CONSTANT_SPACE) {
        return ir_offset_by(builder, pointer, placement->constants_offset + variable->offset);
    }
    uint64_t start = placement->service.size;
    pointer = step_by(builder, pointer, linear_id(placement, builder, IR_GROUP_ID),
                      placement->service.group_size);
    if (variable->space == IR_PRIVATE) {
        start += placement->spill[IR_LOCAL];
        pointer = step_by(builder, pointer, linear_id(placement, builder, IR_LOCAL_ID),
                          placement->spill[IR_PRIVATE]);
    }
    return ir_offset_by(builder, pointer, (int64_t)(start + variable->offset));
}

static void move_to_service(Placement *placement)
{
    IrFunction *function = placement->function;
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        bool orders_memory = instr->op == IR_BARRIER || instr->op == IR_FENCE;
        if (orders_memory && placement->spill[IR_LOCAL] > 0) {
            instr->fences |= IR_FENCE_GLOBAL;
        } else if (instr->op == IR_ADDRESS && placement->is_spilled[instr->variable->id]) {
            IrBuilder builder = ir_builder_before(function, instr);
            ir_replace(instr, service_address(placement, &builder, instr->variable));
        }
    }
    ir_resolve_all(function);
    ir_remove_variables(function, placement->is_spilled);
}

ServiceLayout pass_place_variables(IrFunction *function, const LaunchFacts *launch,
                                   const MemoryPlan *plan)
{
    if (has_open_access(function, IR_LOCAL)) {
        pool_variables(function, IR_LOCAL);
    }
    if (has_open_access(function, IR_PRIVATE)) {
        pool_variables(function, IR_PRIVATE);
    }
    Placement placement = {
        .function = function,
        .launch = launch,
        .plan = plan,
        .is_spilled = ARENA_ARRAY(function->arena, bool, function->variables.count),
        .spill_alignment = WIDEST_ACCESS,
    };
    place_constants(&placement);
    spill_long_atomics(&placement);
    choose_spills(&placement, IR_LOCAL, plan->local_limit);
    choose_spills(&placement, IR_PRIVATE, plan->private_limit);

    const uint32_t *size = launch->local_size;
    uint64_t group_size =
        placement.spill[IR_LOCAL] + placement.spill[IR_PRIVATE] * size[0] * size[1] * size[2];
    if (placement.service.size + group_size > largest_spill) {
        arena_fail(function->arena, "the variables of one work-group take more than %u MiB",
                   (unsigned)(largest_spill >> 20));
    }
    placement.service.group_size = (uint32_t)group_size;
    move_to_service(&placement);
    return placement.service;
}
