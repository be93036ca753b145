// Translates a kernel's control flow, and sizes its batches.
//
// A uniform condition is a jump. A varying one narrows the mask, and jumps only if no lane is left.
#include "compiler/analysis/origin.h"
#include "devices/cpu/interpreter/translator.h"

enum {
    // What registers and private memory may take of a first-level cache of 32 KiB.
    WORKING_SET_BUDGET = 20 << 10,
    SMALLEST_BATCH = 2 * BLOCK_LANES,
    PRIVATE_SIZE_BUDGET = 64 << 20, // for a batch,
    PRIVATE_SIZE_LIMIT = 1 << 30,   // unless it must hold a whole group
    MEMORY_ALIGNMENT = 128,
};

// A `phi` or a `result`.
typedef struct Phi {
    const IrInstr *instr;
    Register *reg; // if a scalar, lane 0's value
    int64_t stride;
} Phi;

typedef ARRAY(Phi) PhiList;

typedef struct Loop {
    bool is_uniform;
    PhiList results;
    unsigned exits_seen;
    Operation *end;
} Loop;

typedef struct Condition {
    Register *reg;
    bool is_inverted;
} Condition;

static void translate_block(Translator *translator, const IrBlock *block, Loop *loop);

static PhiList create_phis(Translator *translator, const IrBlock *block, bool is_divergent)
{
    Code *code = &translator->code;
    PhiList phis = {0};
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        Shape shape = translator->shapes[instr->id];
        bool is_strided =
            shape.kind == SHAPE_STRIDED && can_keep_strided(translator, instr->type, shape.stride);
        bool fits_scalar = !is_divergent && (shape.kind == SHAPE_UNIFORM || is_strided);
        RegisterClass kind = vector_class(lane_type(translator, instr->type));
        Phi phi = {instr, code_register(code, fits_scalar ? CLASS_SCALAR : kind), shape.stride};
        phi.reg->is_variable = true;
        ARRAY_PUSH(code->arena, &phis, phi);
    }
    return phis;
}

static void define(Translator *translator, const IrInstr *instr, RegisterValue value)
{
    // The analysis may know more than the registers show, and jumps rely on what it knows.
    if (value.whole && translator->shapes[instr->id].kind == SHAPE_UNIFORM) {
        value = (RegisterValue){.whole = first_lane_of(translator, instr->type, value, 0)};
    }
    translator->values[instr->id] = value;
}

static void define_phis(Translator *translator, const PhiList *phis)
{
    for (size_t i = 0; i < phis->count; i++) {
        const Phi *phi = &phis->items[i];
        IrType type = phi->instr->type;
        define(translator, phi->instr,
               is_scalar(phi->reg) ? strided_value(translator, type, phi->reg, phi->stride)
                                   : plain_value(translator, type, phi->reg));
    }
}

static Register *phi_source(Translator *translator, const Phi *phi, unsigned operand)
{
    RegisterValue value = registers_of(translator, phi->instr->operands[operand]);
    if (is_scalar(phi->reg)) {
        return first_lane_of(translator, phi->instr->type, value, phi->stride);
    }
    return value.whole;
}

static void set_phis(Translator *translator, const PhiList *phis, unsigned operand, bool blends)
{
    for (size_t i = 0; i < phis->count; i++) {
        const Phi *phi = &phis->items[i];
        IrType type = lane_type(translator, phi->instr->type);
        Register *source = phi_source(translator, phi, operand);
        if (blends) {
            code_blend(&translator->code, type, phi->reg, source);
        } else {
            code_copy(&translator->code, type, phi->reg, source);
        }
    }
}

// One phi may be another's next, so any source that is a variable is set aside first.
static void advance_phis(Translator *translator, const PhiList *phis)
{
    Code *code = &translator->code;
    Register **sources = ARENA_ARRAY(code->arena, Register *, phis->count);
    for (size_t i = 0; i < phis->count; i++) {
        sources[i] = phi_source(translator, &phis->items[i], 1);
        if (sources[i]->is_variable && sources[i] != phis->items[i].reg) {
            Register *aside = code_register(code, sources[i]->kind);
            code_copy(code, lane_type(translator, phis->items[i].instr->type), aside, sources[i]);
            sources[i] = aside;
        }
    }
    for (size_t i = 0; i < phis->count; i++) {
        const Phi *phi = &phis->items[i];
        code_copy(code, lane_type(translator, phi->instr->type), phi->reg, sources[i]);
    }
}

static Condition condition_of(Translator *translator, const IrInstr *control)
{
    const IrInstr *tested = control->operands[0];
    Register *whole = registers_of(translator, tested).whole;
    if (tested->op == IR_XOR && ir_is_constant(tested->operands[1])) {
        Register *inner = registers_of(translator, tested->operands[0]).whole;
        if (inner->kind == whole->kind) {
            return (Condition){inner, tested->operands[1]->bits != 0};
        }
    }
    return (Condition){whole, false};
}

static Operation *emit_jump(Code *code, Handler *handler, Register *operand, Operation *target)
{
    Operation jump = {.handler = handler, .operands = {operand}, .target = target};
    jump.has_effect = true;
    return code_emit(code, jump);
}

static void jump_when(Code *code, Condition condition, bool value, Operation *target)
{
    Handler *handler = value != condition.is_inverted ? step_jump_if : step_jump_unless;
    emit_jump(code, handler, condition.reg, target);
}

// Makes the mask those of its lanes that the handler chooses, or jumps if there are none.
static void narrow_mask(Code *code, Handler *handler, Register *condition, Operation *if_none)
{
    Operation split = {
        .handler = handler,
        .result = code_register(code, CLASS_LANE_SET),
        .mask = code->mask,
        .operands = {condition},
        .target = if_none,
        .has_effect = true,
    };
    code->mask = code_emit(code, split)->result;
}

static void translate_uniform_if(Translator *translator, const IrInstr *instr, Condition condition,
                                 const PhiList *results)
{
    Code *code = &translator->code;
    Operation *otherwise = code_new_label(code);
    Operation *end = code_new_label(code);
    jump_when(code, condition, false, otherwise);
    translate_block(translator, &instr->blocks[IR_THEN], NULL);
    set_phis(translator, results, IR_THEN, false);
    if (instr->blocks[IR_ELSE].first || results->count > 0) {
        emit_jump(code, step_jump, NULL, end);
    }
    code_place_label(code, otherwise);
    translate_block(translator, &instr->blocks[IR_ELSE], NULL);
    set_phis(translator, results, IR_ELSE, false);
    code_place_label(code, end);
}

static void translate_divergent_if(Translator *translator, const IrInstr *instr,
                                   Condition condition, const PhiList *results)
{
    Code *code = &translator->code;
    Register *outer_mask = code->mask;
    for (unsigned side = IR_THEN; side <= IR_ELSE; side++) {
        if (!instr->blocks[side].first && results->count == 0) {
            continue;
        }
        bool wants_true = (side == IR_THEN) != condition.is_inverted;
        Operation *end = code_new_label(code);
        narrow_mask(code, wants_true ? step_enter_if : step_enter_unless, condition.reg, end);
        translate_block(translator, &instr->blocks[side], NULL);
        set_phis(translator, results, side, side == IR_ELSE);
        code_place_label(code, end);
        code->mask = outer_mask;
    }
}

static void translate_if(Translator *translator, const IrInstr *instr)
{
    Condition condition = condition_of(translator, instr);
    bool is_divergent = !is_scalar(condition.reg);
    PhiList results = create_phis(translator, &instr->blocks[IR_RESULTS], is_divergent);
    if (is_divergent) {
        translate_divergent_if(translator, instr, condition, &results);
    } else {
        translate_uniform_if(translator, instr, condition, &results);
    }
    define_phis(translator, &results);
}

static void translate_exit(Translator *translator, const IrInstr *instr, Loop *loop)
{
    Code *code = &translator->code;
    Condition condition = condition_of(translator, instr);
    unsigned exit = loop->exits_seen++;
    if (is_scalar(condition.reg) && loop->results.count == 0) {
        jump_when(code, condition, true, loop->end);
        return;
    }
    Operation *onward = code_new_label(code);
    if (is_scalar(condition.reg)) {
        jump_when(code, condition, false, onward);
        set_phis(translator, &loop->results, exit, !loop->is_uniform);
        emit_jump(code, step_jump, NULL, loop->end);
    } else {
        Register *staying = code->mask;
        Handler *leave = condition.is_inverted ? step_leave_unless : step_leave_if;
        narrow_mask(code, leave, condition.reg, onward);
        set_phis(translator, &loop->results, exit, true);
        code->mask = staying;
        emit_jump(code, step_jump_if_no_lanes, NULL, loop->end)->mask = staying;
    }
    code_place_label(code, onward);
}

static void translate_loop(Translator *translator, const IrInstr *instr)
{
    Code *code = &translator->code;
    Register *outer_mask = code->mask;
    bool is_uniform = translator->shapes[instr->id].kind == SHAPE_UNIFORM;
    Loop loop = {.is_uniform = is_uniform, .end = code_new_label(code)};
    loop.results = create_phis(translator, &instr->blocks[IR_RESULTS], !loop.is_uniform);
    PhiList phis = create_phis(translator, &instr->blocks[IR_PHIS], false);
    set_phis(translator, &phis, 0, false);
    if (!loop.is_uniform) {
        // Lanes leave in different iterations, so results are live throughout.
        for (size_t i = 0; i < loop.results.count; i++) {
            Register *result = loop.results.items[i].reg;
            code_emit(code, (Operation){.kind = OPERATION_DECLARATION, .result = result});
        }
        code->mask = code_register(code, CLASS_LANE_SET);
        code_emit(code,
                  (Operation){.handler = step_copy_mask, .result = code->mask, .mask = outer_mask});
    }

    Operation *head = code_new_label(code);
    code_place_label(code, head);
    define_phis(translator, &phis);
    translate_block(translator, &instr->blocks[IR_BODY], &loop);
    advance_phis(translator, &phis);
    head->loop_end = emit_jump(code, step_jump, NULL, head);
    code_place_label(code, loop.end);
    code->mask = outer_mask;
    define_phis(translator, &loop.results);
}

static void translate_block(Translator *translator, const IrBlock *block, Loop *loop)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->op == IR_IF) {
            translate_if(translator, instr);
        } else if (instr->op == IR_LOOP) {
            translate_loop(translator, instr);
        } else if (instr->op == IR_EXIT && loop) {
            translate_exit(translator, instr, loop);
        } else if (instr->op == IR_CALL) {
            define(translator, instr, translate_call(translator, instr));
        } else if (ir_is_access(instr)) {
            define(translator, instr, translate_access(translator, instr));
        } else if (instr->op == IR_FENCE && (instr->fences & IR_FENCE_GLOBAL)) {
            code_emit(&translator->code, (Operation){.handler = step_fence, .has_effect = true});
        } else if (instr->op == IR_SHUFFLE || instr->op == IR_BALLOT) {
            define(translator, instr, translate_meeting(translator, instr));
        } else if (ir_has(instr, IR_PURE)) {
            define(translator, instr, translate_pure(translator, instr));
        }
    }
}

static Register *emit_lane_vector(Code *code, Handler *handler, unsigned dimension)
{
    Register *vector = code_register(code, CLASS_VECTOR_32);
    vector->is_invariant = true;
    code_emit(code,
              (Operation){.handler = handler, .result = vector, .immediate = (int32_t)dimension});
    return vector;
}

// Returns the dimensions in which the lanes of a batch differ.
static unsigned describe_lanes(Translator *translator)
{
    const InterpreterOptions *options = translator->options;
    unsigned dimensions = 0;
    for (unsigned d = 0; d < (options->spans_rows ? 3U : 1U); d++) {
        bool joins_groups = translator->group_use == GROUPS_UNSEEN && !options->spans_rows;
        dimensions |= (unsigned)(options->local_size[d] != 1 || joins_groups) << d;
    }
    if (dimensions == 0) {
        return 0;
    }
    translator->lane_numbers = emit_lane_vector(&translator->code, step_lane_numbers, 0);
    for (unsigned d = 0; d < 3; d++) {
        if (dimensions == 1U << d) {
            translator->coordinates[d] = translator->lane_numbers;
        } else if (dimensions & (1U << d)) {
            translator->coordinates[d] =
                emit_lane_vector(&translator->code, step_lane_coordinates, d);
        }
    }
    return dimensions;
}

static bool retries_exchanges(const IrFunction *function)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_ATOMIC && instr->atomic == IR_ATOMIC_COMPARE_EXCHANGE) {
            return ir_contains(&function->body, IR_LOOP);
        }
    }
    return false;
}

static uint32_t choose_lane_count(const Translator *translator, const Allocation *allocation)
{
    const uint32_t *size = translator->options->local_size;
    uint32_t group = size[0] ? size[0] * size[1] * size[2] : INTERPRETER_MAX_GROUP_SIZE;
    if (!translator->lane_numbers) {
        return 1;
    }
    if (translator->group_use == GROUPS_SYNCHRONIZED) {
        return group;
    }
    // Of the lanes that compete for one address, only one succeeds in an iteration.
    if (retries_exchanges(translator->function)) {
        return BLOCK_LANES / 4;
    }
    uint64_t lane_bytes = allocation->slot_count[CLASS_VECTOR_32] * sizeof(uint32_t) +
                          allocation->slot_count[CLASS_VECTOR_64] * sizeof(uint64_t) +
                          translator->privates.size;
    if (translator->walks_many_lines) {
        lane_bytes += CACHE_LINE_SIZE / 2;
    }
    uint32_t lanes = INTERPRETER_MAX_GROUP_SIZE;
    while (lanes > SMALLEST_BATCH && lanes * lane_bytes > WORKING_SET_BUDGET) {
        lanes /= 2;
    }
    while (lanes > 1 && lanes * translator->privates.size > PRIVATE_SIZE_BUDGET) {
        lanes /= 2;
    }
    return translator->group_use == GROUPS_UNSEEN ? lanes : MIN(lanes, group);
}

static const uint8_t *write_constant_memory(Arena *arena, const Translator *translator)
{
    size_t alignment = translator->layout.alignment[IR_CONSTANT_SPACE];
    uint8_t *memory = arena_alloc(arena, translator->layout.size[IR_CONSTANT_SPACE] + alignment);
    memory += align_up((uintptr_t)memory, alignment) - (uintptr_t)memory;
    ir_write_constants(translator->function, memory, (uintptr_t)memory);
    return memory;
}

static void lay_out_frame(Arena *arena, InterpreterProgram *program, const Translator *translator,
                          uint32_t registers_size)
{
    const IrLayout *layout = &translator->layout;
    uint64_t private_size = translator->privates.size * program->lane_count;
    if (private_size > PRIVATE_SIZE_LIMIT) {
        arena_fail(arena, "%u work-items with %u bytes of private memory each need too much",
                   program->lane_count, layout->size[IR_PRIVATE]);
    }
    program->memory_alignment =
        MAX(MEMORY_ALIGNMENT, MAX(layout->alignment[IR_LOCAL], layout->alignment[IR_PRIVATE]));
    program->registers_size = registers_size;
    program->local_size = align_up(layout->size[IR_LOCAL], program->memory_alignment);
    program->frame_size =
        registers_size + program->memory_alignment + program->local_size + private_size;
}

static void choose_steps(Code *code, bool baseline_only)
{
    code->pure_steps = pure_steps_baseline;
    code->memory_steps = memory_steps_baseline;
#ifdef __x86_64__
    if (!baseline_only && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
        code->pure_steps = pure_steps_avx2;
        code->memory_steps = memory_steps_avx2;
    }
#else
    (void)baseline_only;
#endif
}

const InterpreterProgram *interpreter_translate(Arena *arena, IrFunction *function,
                                                const InterpreterOptions *options)
{
    Arena *scratch = arena_create_scratch(arena);
    Translator translator = {
        .code = {.arena = scratch},
        .function = function,
        .options = options,
        .group_use = options->whole_groups ? GROUPS_SYNCHRONIZED : interpreter_group_use(function),
        .values = ARENA_ARRAY(scratch, RegisterValue, function->id_count),
        .layout = ir_lay_out_variables(function),
    };
    Code *code = &translator.code;
    choose_steps(code, options->baseline_only);
    code->mask = code_batch_field(code, CLASS_LANE_SET, offsetof(FrameHeader, batch));

    InterpreterProgram *program = ARENA_NEW(arena, InterpreterProgram);
    program->group_use = translator.group_use;
    program->spans_rows = options->spans_rows;
    translator.constant_memory = write_constant_memory(arena, &translator);
    translator.shapes = analyze_shapes(scratch, function, describe_lanes(&translator));
    translator.privates = lay_out_privates(scratch, function, analyze_origins(scratch, function),
                                           translator.lane_numbers ? UINT32_MAX : 0);
    translate_block(&translator, &function->body, NULL);

    Allocation allocation = code_allocate(code);
    program->lane_count = choose_lane_count(&translator, &allocation);
    lay_out_frame(arena, program, &translator, code_assemble(code, &allocation, arena, program));
    arena_destroy(scratch);
    return program;
}
