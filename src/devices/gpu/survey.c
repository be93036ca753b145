#include "devices/gpu/survey.h"

#include "compiler/analysis/observations.h"
#include "compiler/analysis/origin.h"
#include "compiler/analysis/shape.h"

enum {
    WORD_SIZE = 4,
    LARGEST_PIXEL = 3,  // values, that do not fill words
    IMAGE_OP_SIZE = 12, // instructions for one channel of a read, once its format is known
};

static void count_loop_loads(Survey *survey, const IrBlock *block, const Shape *shapes,
                             unsigned axis, bool is_in_loop)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        bool is_uniform = shapes[instr->id].kind == SHAPE_UNIFORM;
        if (instr->op == IR_LOAD && instr->space != IR_PRIVATE && instr->space != IR_LOCAL &&
            is_in_loop) {
            survey->shared_loop_loads[axis] += is_uniform;
        } else if (instr->op == IR_LOOP && is_uniform) {
            count_loop_loads(survey, &instr->blocks[IR_BODY], shapes, axis, true);
        } else if (instr->op == IR_IF) {
            count_loop_loads(survey, &instr->blocks[IR_THEN], shapes, axis, is_in_loop);
            count_loop_loads(survey, &instr->blocks[IR_ELSE], shapes, axis, is_in_loop);
        }
    }
}

static void find_packed_stores(Survey *survey, const IrFunction *function, const Shape *shapes)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op != IR_STORE || instr->space != IR_GLOBAL) {
            continue;
        }
        uint32_t size = ir_type_size(function, ir_access_type(instr));
        Shape address = shapes[instr->operands[0]->id];
        if (size < WORD_SIZE && address.kind == SHAPE_STRIDED && address.stride >= size &&
            address.stride <= LARGEST_PIXEL * size && address.stride % WORD_SIZE != 0) {
            survey->packed_store_size =
                survey->packed_items ? MIN(survey->packed_store_size, size) : size;
            survey->packed_items = MAX(survey->packed_items, address.stride % 2 ? 4U : 2U);
        }
    }
}

static bool barriers_are_uniform(const IrFunction *function, const Shape *shapes)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_BARRIER && !is_reached_by_all(instr, shapes)) {
            return false;
        }
    }
    return true;
}

static const bool *find_idle_buffers(Arena *arena, const IrFunction *function,
                                     const IrKernel *kernel)
{
    const IrArgument *arguments = kernel->arguments.items;
    const ArgumentUse *uses = analyze_argument_uses(arena, function, kernel);
    bool *is_idle = ARENA_ARRAY(arena, bool, kernel->arguments.count);
    size_t count = 0;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        is_idle[i] = arguments[i].kind == IR_ARGUMENT_BUFFER && !uses[i].read && !uses[i].written;
        count += is_idle[i];
    }
    // A pointer that is only compared or stored must keep its value.
    for (const IrInstr *instr = function->body.first; instr && count > 0; instr = ir_walk(instr)) {
        bool is_pointer = instr->op == IR_ARGUMENT && instr->type == IR_POINTER;
        const IrArgument *argument =
            is_pointer ? ir_argument_at(kernel, instr->argument_offset) : NULL;
        if (argument && is_idle[argument - arguments]) {
            is_idle[argument - arguments] = false;
            count--;
        }
    }
    return count > 0 ? is_idle : NULL;
}

static void count_instr(Survey *survey, const IrInstr *instr)
{
    bool is_image_op = ir_ops[instr->op].rule == IR_RULE_IMAGE && !ir_has(instr, IR_PURE);
    bool is_access = ir_is_access(instr) && instr->space != IR_PRIVATE;
    survey->size += is_image_op ? IMAGE_OP_SIZE : 1;
    survey->access_count += is_image_op || (is_access && instr->space != IR_LOCAL);
    survey->load_count += (is_image_op || is_access) && !ir_has(instr, IR_WRITES);
}

Survey survey_kernel(Arena *arena, const IrKernel *kernel, const Variant *variant)
{
    const IrFunction *function = prepare_kernel(arena, kernel, variant);
    Survey survey = {.work = model_work(arena, function)};
    survey.is_idle = find_idle_buffers(arena, function, kernel);
    Observations seen = observe_kernel(arena, function);
    survey.sees_groups = observes_groups(seen);
    survey.has_loop = seen.has_loop;
    survey.may_wait = survey.work.may_wait || seen.has_volatile_access;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        count_instr(&survey, instr);
        survey.has_plain_loop |=
            instr->op == IR_LOOP && !ir_contains(&instr->blocks[IR_BODY], IR_BARRIER);
    }
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        survey.private_size += variable->space == IR_PRIVATE ? variable->size : 0;
    }
    for (unsigned axis = 0; axis < 2; axis++) {
        const Shape *shapes = analyze_shapes(arena, function, 1U << axis);
        count_loop_loads(&survey, &function->body, shapes, axis, false);
        if (axis == 0) {
            find_packed_stores(&survey, function, shapes);
        }
    }
    survey.groups_run_alike =
        barriers_are_uniform(function, analyze_shapes(arena, function, SHAPE_LAUNCH));
    return survey;
}
