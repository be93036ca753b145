// The code between pauses is cut into stretches, each under `if (mode == MODE_RUNNING)`. An item
// that is not running passes through the control flow around them: once through each loop, and at
// each `if` the way that it last went. What one stretch takes from another goes through a private
// variable, which is later promoted again.
#include "compiler/passes/resumable.h"

#include "compiler/analysis/origin.h"
#include "compiler/ir/clone.h"

typedef struct Converter {
    Arena *arena;
    IrFunction *function;
    const Resumption *resumption;
    const bool *pauses; // by id
    IrInstr **origins;
    IrCloner cloner;
    IrInstr **stretches;    // by id: the `if` that it is in
    IrVariable **variables; // by id
    IrBuilder prologue;
    IrInstr *stretch; // the open one, if any
    uint32_t next_pause;
} Converter;

bool *find_pausing_instrs(Arena *arena, const IrFunction *function)
{
    bool *pauses = ARENA_ARRAY(arena, bool, function->id_count);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        const IrInstr *holder = is_pause(instr) ? instr : NULL;
        for (; holder && !pauses[holder->id]; holder = holder->parent->owner) {
            pauses[holder->id] = true;
        }
    }
    return pauses;
}

// Variables

IrVariable *create_private(IrFunction *function, const char *name, IrType type)
{
    uint32_t size = ir_type_size(function, type == IR_BOOL ? IR_I32 : type);
    return ir_variable_create(function, name, IR_PRIVATE, size, size);
}

IrInstr *read_private(IrBuilder *builder, IrVariable *variable, IrType type)
{
    IrInstr *value = ir_load(builder, type == IR_BOOL ? IR_I32 : type, IR_PRIVATE,
                             ir_address(builder, variable), variable->alignment);
    return type == IR_BOOL ? ir_binary_int(builder, IR_NE, value, 0) : value;
}

void write_private(IrBuilder *builder, IrVariable *variable, IrInstr *value)
{
    if (value->type == IR_BOOL) {
        value = ir_convert(builder, IR_ZEXT, IR_I32, value);
    }
    ir_store(builder, IR_PRIVATE, ir_address(builder, variable), value, variable->alignment);
}

static IrVariable *variable_of(Converter *converter, IrInstr *value)
{
    IrVariable **variable = &converter->variables[value->id];
    if (*variable) {
        return *variable;
    }
    *variable = create_private(converter->function, "kept", value->type);
    const IrInstr *origin = converter->origins[value->id];
    if (origin) { // a null first value would hide which object the pointer names
        write_private(&converter->prologue, *variable,
                      ir_clone_shallow(&converter->cloner, &converter->prologue, origin));
    }
    IrInstr *stretch = converter->stretches[value->id];
    if (stretch) {
        IrBuilder end = ir_builder_at_end(converter->function, &stretch->blocks[IR_THEN]);
        write_private(&end, *variable, value);
    }
    return *variable;
}

static IrInstr *fetch(Converter *converter, IrBuilder *builder, IrInstr *value)
{
    bool is_at_hand = converter->stretch && converter->stretches[value->id] == converter->stretch;
    if (ir_is_constant(value) || is_at_hand) {
        return value;
    }
    if (value->operand_count == 0 && ir_has(value, IR_PURE)) {
        return ir_clone_shallow(&converter->cloner, builder, value);
    }
    return read_private(builder, variable_of(converter, value), value->type);
}

// Stretches

static IrInstr *read_mode(const Converter *converter, IrBuilder *builder)
{
    return read_private(builder, converter->resumption->mode, IR_I32);
}

static IrInstr *has_mode(const Converter *converter, IrBuilder *builder, uint32_t mode)
{
    return ir_binary_int(builder, IR_EQ, read_mode(converter, builder), mode);
}

static IrBuilder in_stretch(Converter *converter, IrBuilder *builder)
{
    if (!converter->stretch) {
        converter->stretch = ir_if(builder, has_mode(converter, builder, MODE_RUNNING));
    }
    return ir_builder_in(builder, converter->stretch, IR_THEN);
}

static void convert_plain(Converter *converter, IrBuilder *builder, IrInstr *outermost)
{
    IrBuilder inside = in_stretch(converter, builder);
    ir_move(inside.block, NULL, outermost);
    inside.before = outermost;
    const IrInstr *end = ir_walk_past(outermost);
    for (const IrInstr *instr = outermost; instr != end; instr = ir_walk(instr)) {
        converter->stretches[instr->id] = converter->stretch;
    }
    for (IrInstr *instr = outermost; instr != end; instr = ir_walk(instr)) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            instr->operands[i] = fetch(converter, &inside, instr->operands[i]);
        }
    }
}

// All are read before any is written. This ends the stretch.
static void assign_phis(Converter *converter, IrBuilder *builder, const IrBlock *phis,
                        uint32_t operand)
{
    IrInstrList values = {0};
    for (const IrInstr *phi = phis->first; phi; phi = phi->next) {
        IrBuilder inside = in_stretch(converter, builder);
        ARRAY_PUSH(converter->arena, &values, fetch(converter, &inside, phi->operands[operand]));
    }
    IrInstr *phi = phis->first;
    for (size_t i = 0; i < values.count; i++, phi = phi->next) {
        IrBuilder inside = in_stretch(converter, builder);
        write_private(&inside, variable_of(converter, phi), values.items[i]);
    }
    converter->stretch = NULL;
}

// Control flow that holds a pause

static void convert_block(Converter *converter, IrBuilder *builder, IrBlock *block);

static void convert_pause(Converter *converter, IrBuilder *builder, const IrInstr *barrier)
{
    converter->next_pause += 2;
    uint32_t number = converter->next_pause + (barrier->op == IR_BARRIER ? PAUSE_OF_GROUP : 0);
    IrBuilder inside = in_stretch(converter, builder);
    write_private(&inside, converter->resumption->pause, ir_int(builder, IR_I32, number));
    write_private(&inside, converter->resumption->mode, ir_int(builder, IR_I32, MODE_STOPPED));
    converter->stretch = NULL;
    IrInstr *arrival = ir_if(builder, has_mode(converter, builder, number));
    inside = ir_builder_in(builder, arrival, IR_THEN);
    write_private(&inside, converter->resumption->mode, ir_int(builder, IR_I32, MODE_RUNNING));
}

static void convert_if(Converter *converter, IrBuilder *builder, IrInstr *branch)
{
    converter->stretch = NULL;
    IrInstr *condition = fetch(converter, builder, branch->operands[0]);
    IrInstr *copy = ir_if(builder, condition);
    for (uint32_t arm = IR_THEN; arm <= IR_ELSE; arm++) {
        IrBuilder inside = ir_builder_in(builder, copy, (int)arm);
        convert_block(converter, &inside, &branch->blocks[arm]);
        assign_phis(converter, &inside, &branch->blocks[IR_RESULTS], arm);
    }
}

static void convert_loop(Converter *converter, IrBuilder *builder, IrInstr *loop)
{
    assign_phis(converter, builder, &loop->blocks[IR_PHIS], 0);
    IrBuilder body = ir_builder_in(builder, ir_loop(builder), IR_BODY);
    convert_block(converter, &body, &loop->blocks[IR_BODY]);
    assign_phis(converter, &body, &loop->blocks[IR_PHIS], 1);
    ir_exit(&body, ir_not(&body, has_mode(converter, &body, MODE_RUNNING)));
}

static void convert_exit(Converter *converter, IrBuilder *builder, const IrInstr *exit,
                         uint32_t number)
{
    assign_phis(converter, builder, &exit->parent->owner->blocks[IR_RESULTS], number);
    IrInstr *condition = fetch(converter, builder, exit->operands[0]);
    IrInstr *is_running = has_mode(converter, builder, MODE_RUNNING);
    ir_exit(builder, ir_binary(builder, IR_AND, is_running, condition));
}

static void convert_block(Converter *converter, IrBuilder *builder, IrBlock *block)
{
    uint32_t exit_count = 0;
    for (IrInstr *instr = block->first, *next; instr; instr = next) {
        next = instr->next;
        builder->location = instr->location;
        if (instr->op == IR_EXIT) {
            convert_exit(converter, builder, instr, exit_count++);
        } else if (!converter->pauses[instr->id]) {
            convert_plain(converter, builder, instr);
        } else if (instr->op == IR_IF) {
            convert_if(converter, builder, instr);
        } else if (instr->op == IR_LOOP) {
            convert_loop(converter, builder, instr);
        } else {
            convert_pause(converter, builder, instr);
        }
    }
}

IrInstr *make_resumable(IrFunction *function, Resumption *resumption)
{
    Arena *arena = arena_create_scratch(function->arena);
    Converter converter = {
        .arena = arena,
        .function = function,
        .resumption = resumption,
        .pauses = find_pausing_instrs(arena, function),
        .origins = analyze_origins(arena, function),
        .cloner = ir_cloner(arena, function, function),
        .stretches = ARENA_ARRAY(arena, IrInstr *, function->id_count),
        .variables = ARENA_ARRAY(arena, IrVariable *, function->id_count),
    };
    resumption->mode = create_private(function, "mode", IR_I32);
    resumption->pause = create_private(function, "pause", IR_I32);
    IrBlock old_body = {0};
    ir_move_all(&old_body, NULL, &function->body);
    IrBuilder builder = ir_builder_at_end(function, &function->body);
    write_private(&builder, resumption->mode, ir_int(&builder, IR_I32, MODE_RUNNING));
    IrInstr *rounds = ir_loop(&builder);
    converter.prologue = ir_builder_before(function, rounds);
    IrBuilder body = ir_builder_in(&builder, rounds, IR_BODY);
    convert_block(&converter, &body, &old_body);
    arena_destroy(arena);
    return rounds;
}
