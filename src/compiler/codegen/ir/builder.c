#include "compiler/codegen/ir/builder.h"

#include <assert.h>

VirBuilder vir_builder_create(VirFunction *function)
{
    VirBuilder builder = {.function = function, .arena = function->arena};
    builder.block = vir_block(&builder);
    vir_append_block(function, builder.block);
    return builder;
}

VirBuilder vir_builder_before(VirFunction *function, VirInstr *instr)
{
    return (VirBuilder){function, function->arena, instr->block, instr};
}

VirInstr *vir_build(VirBuilder *builder, VirInstr model)
{
    model.effect = model.fields.is_invariant ? VIR_PURE : vir_effect(model.op);
    VirInstr *instr = vir_fold(builder, &model);
    if (!instr) {
        instr = vir_instr_create(builder->function, &model);
        vir_insert(builder->block, builder->before, instr);
    }
    return instr;
}

static VirInstr *build(VirBuilder *builder, unsigned op, IrType type, unsigned lanes,
                       uint32_t count, VirInstr **operands)
{
    VirInstr model = {.op = op, .type = type, .lanes = lanes};
    model.operand_count = count;
    model.operands = operands;
    return vir_build(builder, model);
}

// Constants

VirInstr *vir_series(VirBuilder *builder, IrType type, unsigned lanes, uint64_t first,
                     uint64_t step)
{
    uint64_t elements[VIR_LANE_LIMIT] = {first};
    for (unsigned lane = 1; lane < lanes; lane++) {
        elements[lane] = first + lane * step;
    }
    return vir_constant_of(builder->function, type, lanes, elements);
}

VirInstr *vir_constant(VirBuilder *builder, IrType type, unsigned lanes, uint64_t bits)
{
    return vir_series(builder, type, lanes, bits, 0);
}

VirInstr *vir_like(VirBuilder *builder, const VirInstr *model, uint64_t bits)
{
    return vir_constant(builder, model->type, model->lanes, bits);
}

VirInstr *vir_float_like(VirBuilder *builder, const VirInstr *model, double number)
{
    return vir_like(builder, model, ir_float_bits(model->type, number));
}

// Arithmetic

VirInstr *vir_lanewise(VirBuilder *builder, unsigned op, IrType type, uint32_t count,
                       VirInstr **operands)
{
    unsigned lanes = 1;
    for (uint32_t i = 0; i < count; i++) {
        lanes = MAX(lanes, operands[i]->lanes);
    }
    return build(builder, op, type, lanes, count, operands);
}

VirInstr *vir_unary(VirBuilder *builder, unsigned op, VirInstr *a)
{
    return vir_convert(builder, op, a->type, a);
}

VirInstr *vir_binary(VirBuilder *builder, unsigned op, VirInstr *a, VirInstr *b)
{
    bool is_test = vir_is_test(&(VirInstr){.op = op});
    return vir_lanewise(builder, op, is_test ? IR_BOOL : a->type, 2, (VirInstr *[]){a, b});
}

VirInstr *vir_binary_int(VirBuilder *builder, unsigned op, VirInstr *a, uint64_t b)
{
    return vir_binary(builder, op, a, vir_like(builder, a, b));
}

VirInstr *vir_not(VirBuilder *builder, VirInstr *a)
{
    return vir_binary_int(builder, IR_XOR, a, UINT64_MAX);
}

VirInstr *vir_select(VirBuilder *builder, VirInstr *condition, VirInstr *a, VirInstr *b)
{
    return vir_lanewise(builder, IR_SELECT, a->type, 3, (VirInstr *[]){condition, a, b});
}

VirInstr *vir_convert(VirBuilder *builder, unsigned op, IrType type, VirInstr *a)
{
    return vir_lanewise(builder, op, type, 1, &a);
}

VirInstr *vir_resize(VirBuilder *builder, VirInstr *a, IrType type, bool is_signed)
{
    if (a->type == type) {
        return a;
    }
    IrOp extension = is_signed ? IR_SEXT : IR_ZEXT;
    bool is_narrower = ir_type_bits(type) < ir_type_bits(a->type);
    return vir_convert(builder, is_narrower ? IR_TRUNC : extension, type, a);
}

VirInstr *vir_bitcast(VirBuilder *builder, IrType type, VirInstr *a)
{
    unsigned lanes = a->lanes * ir_type_bits(a->type) / ir_type_bits(type);
    return build(builder, IR_BITCAST, type, lanes, 1, &a);
}

// Moving lanes

VirInstr *vir_splat(VirBuilder *builder, VirInstr *scalar, unsigned lanes)
{
    return lanes == 1 ? scalar : build(builder, VIR_SPLAT, scalar->type, lanes, 1, &scalar);
}

VirInstr *vir_extract_at(VirBuilder *builder, VirInstr *vector, VirInstr *lane)
{
    if (vector->lanes == 1) {
        return vector;
    }
    return build(builder, VIR_EXTRACT, vector->type, 1, 2, (VirInstr *[]){vector, lane});
}

VirInstr *vir_extract(VirBuilder *builder, VirInstr *vector, unsigned lane)
{
    return vir_extract_at(builder, vector, vir_constant(builder, IR_I32, 1, lane));
}

VirInstr *vir_shuffle(VirBuilder *builder, VirInstr *a, VirInstr *b, unsigned lanes,
                      const unsigned *places)
{
    assert(lanes > 1 && lanes <= VIR_LANE_LIMIT);
    uint64_t elements[VIR_LANE_LIMIT];
    for (unsigned lane = 0; lane < lanes; lane++) {
        elements[lane] = places[lane];
    }
    VirInstr *pattern = vir_constant_of(builder->function, IR_I8, lanes, elements);
    return build(builder, VIR_SHUFFLE, a->type, lanes, 3, (VirInstr *[]){a, b, pattern});
}

VirInstr *vir_pick(VirBuilder *builder, VirInstr *a, unsigned lanes, int first, int step)
{
    if (lanes == 1) {
        return vir_extract(builder, a, (unsigned)first);
    }
    if (step == 1) {
        return vir_build(builder, (VirInstr){.op = VIR_SLICE,
                                             .type = a->type,
                                             .lanes = lanes,
                                             .operand_count = 1,
                                             .operands = &a,
                                             .fields.first_lane = (uint32_t)first});
    }
    unsigned places[VIR_LANE_LIMIT];
    for (unsigned lane = 0; lane < lanes; lane++) {
        places[lane] = (unsigned)(first + (int)lane * step);
    }
    return vir_shuffle(builder, a, a, lanes, places);
}

VirInstr *vir_join(VirBuilder *builder, VirInstr **pieces, unsigned count)
{
    if (count == 1) {
        return pieces[0];
    }
    return build(builder, VIR_JOIN, pieces[0]->type, count * pieces[0]->lanes, count, pieces);
}

VirInstr *vir_ask_mask(VirBuilder *builder, unsigned op, VirInstr *mask)
{
    if (mask->lanes == 1) {
        return op == VIR_MASK_BITS ? vir_convert(builder, IR_ZEXT, IR_I32, mask) : mask;
    }
    return build(builder, op, op == VIR_MASK_BITS ? IR_I32 : IR_BOOL, 1, 1, &mask);
}

// Memory

VirInstr *vir_offset(VirBuilder *builder, VirInstr *pointer, VirInstr *bytes)
{
    return vir_binary(builder, pointer->type == IR_POINTER ? IR_OFFSET : IR_ADD, pointer, bytes);
}

VirInstr *vir_offset_by(VirBuilder *builder, VirInstr *pointer, int64_t bytes)
{
    VirInstr *distance = vir_constant(builder, builder->function->pointer_int, 1, (uint64_t)bytes);
    return vir_offset(builder, pointer, distance);
}

VirInstr *vir_stack(VirBuilder *builder, unsigned size)
{
    VirInstr model = {.op = VIR_STACK, .type = IR_POINTER, .lanes = 1, .fields.stack_size = size};
    return vir_build(builder, model);
}

VirInstr *vir_load(VirBuilder *builder, IrType type, unsigned lanes, VirInstr *pointer,
                   unsigned alignment)
{
    VirInstr *load = build(builder, IR_LOAD, type, lanes, 1, &pointer);
    load->fields.alignment = (uint8_t)alignment;
    return load;
}

VirInstr *vir_store(VirBuilder *builder, VirInstr *pointer, VirInstr *value, unsigned alignment)
{
    VirInstr *store = build(builder, IR_STORE, IR_VOID, 1, 2, (VirInstr *[]){pointer, value});
    store->fields.alignment = (uint8_t)alignment;
    return store;
}

void vir_fence(VirBuilder *builder, VirFence fence)
{
    build(builder, IR_FENCE, IR_VOID, 1, 0, NULL)->fields.fence = fence;
}

// Variables

VirVariable *vir_variable(VirBuilder *builder, IrType type, unsigned lanes)
{
    VirVariable *variable = ARENA_NEW(builder->arena, VirVariable);
    *variable = (VirVariable){type, lanes, builder->function->id_count++};
    return variable;
}

VirVariable *vir_variable_with(VirBuilder *builder, VirInstr *first)
{
    VirVariable *variable = vir_variable(builder, first->type, first->lanes);
    vir_set(builder, variable, first);
    return variable;
}

VirInstr *vir_get(VirBuilder *builder, VirVariable *variable)
{
    VirInstr *get = build(builder, VIR_GET, variable->type, variable->lanes, 0, NULL);
    get->fields.variable = variable;
    return get;
}

void vir_set(VirBuilder *builder, VirVariable *variable, VirInstr *value)
{
    assert(variable->type == value->type && variable->lanes == value->lanes);
    build(builder, VIR_SET, IR_VOID, 1, 1, &value)->fields.variable = variable;
}

// Control flow

VirBlock *vir_block(VirBuilder *builder)
{
    return ARENA_NEW(builder->arena, VirBlock);
}

static void open_block(VirBuilder *builder, VirBlock *block)
{
    vir_append_block(builder->function, block);
    builder->block = block;
}

void vir_jump(VirBuilder *builder, VirBlock *target, VirBlock *next)
{
    build(builder, VIR_JUMP, IR_VOID, 1, 0, NULL);
    vir_add_edge(builder->function, builder->block, target);
    open_block(builder, next);
}

void vir_begin(VirBuilder *builder, VirBlock *block)
{
    vir_jump(builder, block, block);
}

static void branch(VirBuilder *builder, VirInstr *condition, bool jumps_if, VirBlock *target,
                   VirLikelihood likelihood)
{
    VirBlock *next = vir_block(builder);
    build(builder, VIR_BRANCH, IR_VOID, 1, 1, &condition)->fields.likelihood = likelihood;
    vir_add_edge(builder->function, builder->block, jumps_if ? target : next);
    vir_add_edge(builder->function, builder->block, jumps_if ? next : target);
    open_block(builder, next);
}

void vir_jump_if(VirBuilder *builder, VirInstr *condition, VirBlock *target)
{
    branch(builder, condition, true, target, VIR_EITHER_WAY);
}

void vir_jump_unless(VirBuilder *builder, VirInstr *condition, VirBlock *target)
{
    branch(builder, condition, false, target, VIR_EITHER_WAY);
}

// Two branches that are never taken cost less than making one bool of two comparisons.
void vir_expect(VirBuilder *builder, VirInstr *condition, VirBlock *otherwise)
{
    if (condition->op == IR_AND) {
        branch(builder, condition->operands[0], false, otherwise, VIR_USUALLY_TRUE);
        condition = condition->operands[1];
    }
    branch(builder, condition, false, otherwise, VIR_USUALLY_TRUE);
}

VirCounter vir_begin_counter(VirBuilder *builder, VirInstr *first, VirInstr *end, unsigned step)
{
    VirCounter counter = {.variable = vir_variable_with(builder, first), .end = end, .step = step};
    counter.header = vir_block(builder);
    counter.next = vir_block(builder);
    vir_begin(builder, counter.header);
    counter.index = vir_get(builder, counter.variable);
    return counter;
}

void vir_end_counter(VirBuilder *builder, const VirCounter *counter)
{
    vir_begin(builder, counter->next);
    if (counter->runs_once) {
        return;
    }
    VirInstr *following = vir_binary_int(builder, IR_ADD, counter->index, counter->step);
    vir_set(builder, counter->variable, following);
    vir_jump_if(builder, vir_binary(builder, IR_ULT, following, counter->end), counter->header);
}
