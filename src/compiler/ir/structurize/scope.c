// Mends uses of values that are out of scope, as after a jump inside a statement expression. A
// value without operands is made again; any other passes through a private variable.
#include "compiler/ir/structurize/jumps.h"

typedef enum Visibility {
    VALUE_UNREACHED, // not met yet, so it was removed with code that never runs
    VALUE_IN_SCOPE,
    VALUE_OUT_OF_SCOPE,
} Visibility;

typedef struct ScopeRepair {
    IrFunction *function;
    uint32_t id_count;
    uint8_t *visibility;      // by id
    IrVariable **temporaries; // by id
} ScopeRepair;

static IrType stored_type(IrType type)
{
    return type == IR_BOOL ? IR_I32 : type;
}

static IrVariable *save_value(IrFunction *function, IrInstr *value)
{
    IrType type = stored_type(value->type);
    unsigned size = ir_type_size(function, type);
    IrVariable *temporary = ir_variable_create(function, "saved", IR_PRIVATE, size, size);
    IrBuilder builder = {function, value->parent, value->next, value->location};
    IrInstr *stored = type == value->type ? value : ir_convert(&builder, IR_ZEXT, type, value);
    ir_store(&builder, IR_PRIVATE, ir_address(&builder, temporary), stored, size);
    return temporary;
}

static IrInstr *bring_into_scope(ScopeRepair *repair, IrInstr *user, IrInstr *value)
{
    IrBuilder builder = ir_builder_before(repair->function, user);
    if (value->operand_count == 0 && ir_has(value, IR_PURE)) {
        IrInstr *copy = ir_build(&builder, value->op, value->type, 0, NULL);
        copy->fields = value->fields;
        return copy;
    }
    if (repair->visibility[value->id] == VALUE_UNREACHED) {
        return ir_int(&builder, value->type, 0);
    }
    IrVariable **temporary = &repair->temporaries[value->id];
    if (!*temporary) {
        *temporary = save_value(repair->function, value);
    }
    IrInstr *loaded = ir_load(&builder, stored_type(value->type), IR_PRIVATE,
                              ir_address(&builder, *temporary), (*temporary)->alignment);
    return value->type == IR_BOOL ? ir_binary_int(&builder, IR_NE, loaded, 0) : loaded;
}

static void repair_block(ScopeRepair *repair, IrBlock *block, unsigned depth)
{
    if (block->first && depth >= IR_DEEPEST_NESTING) {
        arena_fail(repair->function->arena, "the control flow of '%s' is nested more than %d deep",
                   repair->function->name, IR_DEEPEST_NESTING);
    }
    for (IrInstr *instr = block->first; instr; instr = instr->next) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            IrInstr *value = instr->operands[i];
            if (!ir_is_constant(value) && repair->visibility[value->id] != VALUE_IN_SCOPE) {
                instr->operands[i] = bring_into_scope(repair, instr, value);
            }
        }
        repair->visibility[instr->id] = VALUE_IN_SCOPE;
        for (int i = 0; instr->blocks && i < IR_BLOCK_COUNT; i++) {
            repair_block(repair, &instr->blocks[i], depth + 1);
        }
    }
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->id < repair->id_count) {
            repair->visibility[instr->id] = VALUE_OUT_OF_SCOPE;
        }
    }
}

void repair_scopes(Jumps *jumps)
{
    IrFunction *function = jumps->function;
    ScopeRepair repair = {
        .function = function,
        .id_count = function->id_count,
        .visibility = ARENA_ARRAY(jumps->scratch, uint8_t, function->id_count),
        .temporaries = ARENA_ARRAY(jumps->scratch, IrVariable *, function->id_count),
    };
    repair_block(&repair, &function->body, 0);
}
