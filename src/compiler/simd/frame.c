// Scratch memory holds the sink, the local variables, and then arrays with an element for each
// item. It has a margin at each end, so a vector that overlaps any of them can be accessed whole.
#include "compiler/simd/frame.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/group_function.h"
#include "compiler/ir/layout.h"

enum {
    SCRATCH_ALIGNMENT = 128,
    // Keeps each array aligned, and a last vector out of the next array.
    CAPACITY_UNIT = LANE_LIMIT,
};

// The parameters of a GroupFunction.
enum {
    CONTEXT_PARAMETER,
    FIRST_GROUP_PARAMETER,
    COUNT_PARAMETER = FIRST_GROUP_PARAMETER + 3,
    PARAMETER_COUNT,
};

VirInstr *build_pure(VirBuilder *builder, const IrInstr *instr, VirInstr **operands)
{
    VirInstr *value = vir_lanewise(builder, instr->op, instr->type, instr->operand_count, operands);
    if (instr->op == IR_LIBM) {
        value->fields.libm = instr->libm;
    }
    return value;
}

VirInstr *frame_count(const Frame *frame, uint64_t count)
{
    return vir_constant(frame->builder, frame->builder->function->pointer_int, 1, count);
}

static VirInstr *load_invariant(const Frame *frame, IrType type, VirInstr *base, size_t offset)
{
    VirInstr *address = vir_offset_by(frame->builder, base, (int64_t)offset);
    return vir_build(frame->builder, (VirInstr){.op = IR_LOAD,
                                                .type = type,
                                                .lanes = 1,
                                                .operand_count = 1,
                                                .operands = &address,
                                                .fields = {.is_invariant = true, .alignment = 1}});
}

// Every target is little-endian, so a narrower type is the first bytes of a field.
static VirInstr *load_field(const Frame *frame, IrType type, size_t offset, unsigned dimension)
{
    return load_invariant(frame, type, frame->context, offset + dimension * sizeof(uint64_t));
}

static void read_parameters(Frame *frame, VirInstr **parameters)
{
    VirBuilder *builder = frame->builder;
    for (uint32_t i = 0; i < PARAMETER_COUNT; i++) {
        IrType type = i == CONTEXT_PARAMETER ? IR_POINTER : IR_I64;
        parameters[i] = vir_build(
            builder,
            (VirInstr){.op = IR_PARAMETER, .type = type, .lanes = 1, .fields.parameter = i});
    }
    frame->context = parameters[CONTEXT_PARAMETER];
    for (uint32_t i = FIRST_GROUP_PARAMETER; i < PARAMETER_COUNT; i++) {
        parameters[i] = vir_resize(builder, parameters[i], builder->function->pointer_int, false);
    }
}

static VirInstr *local_size(const Frame *frame, unsigned dimension)
{
    uint32_t known = frame->plan->launch->local_size[dimension];
    if (known) {
        return frame_count(frame, known);
    }
    return load_field(frame, frame->builder->function->pointer_int,
                      offsetof(GroupContext, local_size), dimension);
}

static uint64_t known_items(const Frame *frame)
{
    const uint32_t *size = frame->plan->launch->local_size;
    return (uint64_t)size[0] * size[1] * size[2];
}

static uint64_t local_bytes(const Frame *frame)
{
    return align_up(ir_lay_out_variables(frame->plan->function).size[IR_LOCAL], SCRATCH_ALIGNMENT);
}

static void lay_out_scratch(Frame *frame)
{
    VirBuilder *builder = frame->builder;
    frame->scratch = load_field(frame, IR_POINTER, offsetof(GroupContext, scratch), 0);
    frame->sink = frame->scratch;
    frame->local_memory = vir_offset_by(builder, frame->scratch, GROUP_LOCAL_MARGIN);
    frame->item_memory = vir_offset_by(builder, frame->local_memory, (int64_t)local_bytes(frame));
    VirInstr *items = vir_binary(builder, IR_MUL, frame->extent[0], frame->extent[1]);
    items = vir_binary(builder, IR_MUL, items, frame->extent[2]);
    items = vir_binary_int(builder, IR_ADD, items, 2 * CAPACITY_UNIT - 1);
    frame->capacity = vir_binary_int(builder, IR_AND, items, (uint64_t)-CAPACITY_UNIT);
}

static void enter_group(Frame *frame, unsigned dimension, VirInstr *id)
{
    VirBuilder *builder = frame->builder;
    VirInstr *first = vir_binary(builder, IR_MUL, id, local_size(frame, dimension));
    if (!frame->plan->launch->zero_offset) {
        VirInstr *offset =
            load_field(frame, first->type, offsetof(GroupContext, global_offset), dimension);
        first = vir_binary(builder, IR_ADD, first, offset);
    }
    frame->group_id[dimension] = id;
    frame->first_global_id[dimension] = first;
}

void frame_begin(Frame *frame, VirCounter *groups)
{
    VirBuilder *builder = frame->builder;
    frame->shared = ARENA_ARRAY(builder->arena, VirInstr *, frame->plan->function->id_count);
    frame->variables = ARENA_ARRAY(builder->arena, VirVariable *, frame->plan->function->id_count);
    VirInstr *parameters[PARAMETER_COUNT];
    read_parameters(frame, parameters);
    frame->arguments = load_field(frame, IR_POINTER, offsetof(GroupContext, arguments), 0);
    frame->launch_items = vir_constant(builder, IR_I64, 1, 1);
    for (unsigned dimension = 0; dimension < 3; dimension++) {
        VirInstr *size = load_field(frame, IR_I64, offsetof(GroupContext, global_size), dimension);
        frame->launch_items = vir_binary(builder, IR_MUL, frame->launch_items, size);
        frame->extent[dimension] = local_size(frame, dimension);
        enter_group(frame, dimension, parameters[FIRST_GROUP_PARAMETER + dimension]);
    }
    for (unsigned dimension = 1; dimension < 3 && frame->plan->is_one_row; dimension++) {
        frame->extent[0] = vir_binary(builder, IR_MUL, frame->extent[0], frame->extent[dimension]);
        frame->extent[dimension] = frame_count(frame, 1);
    }
    lay_out_scratch(frame);

    VirInstr *count = parameters[COUNT_PARAMETER];
    if (frame->plan->joins_groups) {
        frame->extent[0] = vir_binary(builder, IR_MUL, count, frame->extent[0]);
        return;
    }
    VirInstr *first = frame->group_id[0];
    *groups = vir_begin_counter(builder, first, vir_binary(builder, IR_ADD, first, count), 1);
    enter_group(frame, 0, groups->index);
}

static int compare_pointers(const void *a, const void *b)
{
    uint32_t first = ((const VirDataPointer *)a)->offset;
    uint32_t second = ((const VirDataPointer *)b)->offset;
    return (first > second) - (first < second);
}

static VirData collect_constants(IrFunction *function, Arena *arena)
{
    IrLayout layout = ir_lay_out_variables(function);
    VirData data = {.size = layout.size[IR_CONSTANT_SPACE],
                    .alignment = layout.alignment[IR_CONSTANT_SPACE]};
    data.bytes = arena_alloc(arena, data.size);
    ir_write_constants(function, data.bytes, 0);
    bool *is_taken = ARENA_ARRAY(arena, bool, data.size);
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        for (size_t k = variable->relocations.count; k-- > 0;) {
            const IrRelocation *relocation = &variable->relocations.items[k];
            VirDataPointer pointer = {variable->offset + relocation->offset,
                                      relocation->target->offset + relocation->addend};
            // A later initialiser overrides an earlier one.
            if (!is_taken[pointer.offset] &&
                !is_taken[pointer.offset + ir_type_size(function, IR_POINTER) - 1]) {
                memset(is_taken + pointer.offset, true, ir_type_size(function, IR_POINTER));
                ARRAY_PUSH(arena, &data.pointers, pointer);
            }
        }
    }
    if (data.pointers.count > 0) {
        qsort(data.pointers.items, data.pointers.count, sizeof(VirDataPointer), compare_pointers);
    }
    return data;
}

void frame_end(Frame *frame, const VirCounter *groups, VectorProgram *program)
{
    const Plan *plan = frame->plan;
    if (!plan->joins_groups) {
        vir_end_counter(frame->builder, groups);
    }
    if (frame->has_streamed) {
        vir_fence(frame->builder, VIR_FENCE_STREAMING);
    }
    vir_finish(frame->builder);
    program->function = frame->builder->function;
    program->function->data = collect_constants(plan->function, plan->arena);

    uint64_t capacity = frame->tile_limit;
    if (plan->keeps_privates) {
        capacity = known_items(frame) + 2 * CAPACITY_UNIT;
        program->scratch_per_item = known_items(frame) ? 0 : plan->bytes_per_item;
    }
    program->scratch_size =
        2 * GROUP_LOCAL_MARGIN + local_bytes(frame) + plan->bytes_per_item * capacity;
}

// Shared values

VirInstr *frame_shared(const Frame *frame, const IrInstr *value)
{
    return ir_is_constant(value) ? vir_constant(frame->builder, value->type, 1, value->bits)
                                 : frame->shared[value->id];
}

static VirInstr *compute_shared(const Frame *frame, const IrInstr *instr)
{
    VirBuilder *builder = frame->builder;
    IrType type = instr->type;
    VirInstr *operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = frame_shared(frame, instr->operands[i]);
    }
    switch (instr->op) {
    case IR_ARGUMENT:
        return load_invariant(frame, type, frame->arguments, instr->argument_offset);
    case IR_ADDRESS: {
        VirInstr data = {.op = VIR_CONSTANT_DATA, .type = IR_POINTER, .lanes = 1};
        VirInstr *space =
            instr->variable->space == IR_LOCAL ? frame->local_memory : vir_build(builder, data);
        return vir_offset_by(builder, space, instr->variable->offset);
    }
    case IR_GROUP_ID:
        return vir_resize(builder, frame->group_id[instr->dimension], type, false);
    case IR_GLOBAL_SIZE:
        return load_field(frame, type, offsetof(GroupContext, global_size), instr->dimension);
    case IR_LOCAL_SIZE:
        return load_field(frame, type, offsetof(GroupContext, local_size), instr->dimension);
    case IR_GROUP_COUNT:
        return load_field(frame, type, offsetof(GroupContext, group_count), instr->dimension);
    case IR_GLOBAL_OFFSET:
        return load_field(frame, type, offsetof(GroupContext, global_offset), instr->dimension);
    case IR_DIMENSIONS:
        return load_field(frame, type, offsetof(GroupContext, dimensions), 0);
    case IR_LOAD:
        return vir_load(builder, type, 1, operands[0], 1);
    default:
        return build_pure(builder, instr, operands);
    }
}

void frame_emit_shared(Frame *frame, const IrInstr *instr)
{
    frame->shared[instr->id] = compute_shared(frame, instr);
}

VirInstr *frame_item_address(const Frame *frame, uint64_t offset, VirInstr *capacity,
                             VirInstr *item, uint64_t size)
{
    VirBuilder *builder = frame->builder;
    VirInstr *array =
        vir_offset(builder, frame->item_memory, vir_binary_int(builder, IR_MUL, capacity, offset));
    return vir_offset(builder, array, vir_binary_int(builder, IR_MUL, item, size));
}
