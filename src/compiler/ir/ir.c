// The op table, and the editing of blocks.
#include "compiler/ir/ir.h"

#include <assert.h>

enum {
    NONE = 0,
    PURE = IR_PURE,
    COMMUTES = IR_COMMUTES,
    COSTLY = IR_COSTLY,
    READS = IR_READS,
    WRITES = IR_WRITES,
    MEETS = IR_MEETS,
    SIGNED = IR_SIGNED,
};

const IrOpInfo ir_ops[IR_OP_COUNT] = {
#define OP(enumerator, name, operands, rule, properties, field)                                    \
    {name, operands, IR_RULE_##rule, properties, IR_FIELD_##field},
#include "compiler/ir/ops.def"
#undef OP
};

const char *const ir_atomic_names[IR_ATOMIC_COUNT] = {
    "add",  "and", "or", "xor", "smin", "smax", "umin", "umax", "exchange", "compare_exchange",
    "load",
};

const char *const ir_trait_names[IR_TRAIT_COUNT] = {
    "fma",       "gpu_math",   "denormals",        "fp64", "checked", "relaxed_atomics",
    "truncates", "close_exp2", "half_conversions",
};

const char *const ir_image_kind_names[IR_IMAGE_KIND_COUNT] = {
    "1d", "1d_array", "1d_buffer", "2d", "2d_array", "3d",
};

const char *const ir_image_query_names[IR_QUERY_COUNT] = {
    "channel_order", "channel_type", "width", "height", "depth",
};

const char *const ir_texel_names[IR_TEXEL_COUNT] = {"float", "int", "uint"};

// Every field is 32 bits at the start of one union, so any of them reads and writes the others.
_Static_assert(sizeof(IrTrait) == 4 && sizeof(IrLibm) == 4 && sizeof(IrAtomic) == 4, "one size");

uint32_t ir_field(const IrInstr *instr)
{
    return ir_ops[instr->op].field == IR_FIELD_NONE ? 0 : instr->parameter;
}

void ir_set_field(IrInstr *instr, uint32_t value)
{
    if (ir_ops[instr->op].field != IR_FIELD_NONE) {
        instr->parameter = value;
    }
}

bool ir_uses_type(const IrInstr *instr, IrType type)
{
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        if (instr->operands[i]->type == type) {
            return true;
        }
    }
    return instr->type == type;
}

IrType ir_access_type(const IrInstr *access)
{
    return access->op == IR_STORE ? access->operands[1]->type : access->type;
}

static IrInstr *first_in_blocks(const IrInstr *control, int from_index)
{
    for (int i = from_index; i < IR_BLOCK_COUNT; i++) {
        if (control->blocks[i].first) {
            return control->blocks[i].first;
        }
    }
    return NULL;
}

IrInstr *ir_walk_past(const IrInstr *instr)
{
    while (!instr->next) {
        const IrInstr *owner = instr->parent->owner;
        if (!owner) {
            return NULL;
        }
        IrInstr *sibling = first_in_blocks(owner, (int)(instr->parent - owner->blocks) + 1);
        if (sibling) {
            return sibling;
        }
        instr = owner;
    }
    return instr->next;
}

IrInstr *ir_walk(const IrInstr *instr)
{
    IrInstr *inner = instr->blocks ? first_in_blocks(instr, 0) : NULL;
    return inner ? inner : ir_walk_past(instr);
}

IrInstr *ir_walk_end(const IrBlock *block)
{
    return block->last ? ir_walk_past(block->last) : NULL;
}

bool ir_keeps_low_bits(const IrInstr *instr)
{
    switch (instr->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return true;
    case IR_SHL:
        return ir_is_constant(instr->operands[1]) && instr->operands[1]->bits < 32;
    default:
        return false;
    }
}

bool ir_contains(const IrBlock *block, IrOp op)
{
    const IrInstr *end = ir_walk_end(block);
    for (const IrInstr *instr = block->first; instr != end; instr = ir_walk(instr)) {
        if (instr->op == op) {
            return true;
        }
    }
    return false;
}

size_t ir_count_instrs(const IrBlock *block)
{
    size_t count = 0;
    const IrInstr *end = ir_walk_end(block);
    for (const IrInstr *instr = block->first; instr != end; instr = ir_walk(instr)) {
        count++;
    }
    return count;
}

bool ir_is_inside(const IrInstr *instr, const IrInstr *control)
{
    for (const IrBlock *block = instr->parent; block && block->owner;
         block = block->owner->parent) {
        if (block->owner == control) {
            return true;
        }
    }
    return false;
}

IrFunction *ir_function_create(Arena *arena, const char *name, IrType pointer_int)
{
    IrFunction *function = ARENA_NEW(arena, IrFunction);
    function->arena = arena;
    function->name = arena_copy_string(arena, name);
    function->pointer_int = pointer_int;
    return function;
}

IrVariable *ir_variable_append(Arena *arena, IrVariableList *list, const char *name, IrSpace space,
                               uint32_t size, uint32_t alignment)
{
    IrVariable *variable = ARENA_NEW(arena, IrVariable);
    variable->name = arena_copy_string(arena, name ? name : "");
    variable->space = space;
    variable->size = size;
    variable->alignment = MAX(alignment, 1);
    variable->id = (uint32_t)list->count;
    ARRAY_PUSH(arena, list, variable);
    return variable;
}

IrVariable *ir_variable_create(IrFunction *function, const char *name, IrSpace space, uint32_t size,
                               uint32_t alignment)
{
    return ir_variable_append(function->arena, &function->variables, name, space, size, alignment);
}

void ir_remove_variables(IrFunction *function, const bool *is_gone)
{
    IrVariableList *variables = &function->variables;
    size_t count = 0;
    for (size_t i = 0; i < variables->count; i++) {
        if (!is_gone[i]) {
            variables->items[i]->id = (uint32_t)count;
            variables->items[count++] = variables->items[i];
        }
    }
    variables->count = count;
}

void ir_insert(IrBlock *block, IrInstr *before, IrInstr *instr)
{
    assert(!before || before->parent == block);
    instr->parent = block;
    instr->next = before;
    instr->previous = before ? before->previous : block->last;
    *(instr->previous ? &instr->previous->next : &block->first) = instr;
    *(before ? &before->previous : &block->last) = instr;
}

void ir_remove(IrInstr *instr)
{
    IrBlock *block = instr->parent;
    *(instr->previous ? &instr->previous->next : &block->first) = instr->next;
    *(instr->next ? &instr->next->previous : &block->last) = instr->previous;
    instr->parent = NULL;
}

void ir_move(IrBlock *block, IrInstr *before, IrInstr *instr)
{
    ir_remove(instr);
    ir_insert(block, before, instr);
}

void ir_move_all(IrBlock *block, IrInstr *before, IrBlock *source)
{
    while (source->first) {
        ir_move(block, before, source->first);
    }
}

void ir_replace(IrInstr *instr, IrInstr *value)
{
    assert(ir_resolve(value) != instr);
    instr->replacement = value;
    ir_remove(instr);
}

IrInstr *ir_resolve(IrInstr *instr)
{
    IrInstr *value = instr;
    while (value->replacement) {
        value = value->replacement;
    }
    while (instr != value) { // shortens the chain for the next caller
        IrInstr *next = instr->replacement;
        instr->replacement = value;
        instr = next;
    }
    return value;
}

void ir_resolve_operands(IrInstr *instr)
{
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        if (instr->operands[i] && instr->operands[i]->replacement) {
            instr->operands[i] = ir_resolve(instr->operands[i]);
        }
    }
}

void ir_resolve_all(IrFunction *function)
{
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        ir_resolve_operands(instr);
    }
}

void ir_renumber(IrFunction *function)
{
    uint32_t next_id = 0;
    for (size_t i = 0; i < function->constants.capacity; i++) {
        IrInstr *constant = function->constants.entries[i].value;
        if (constant) {
            constant->id = next_id++;
        }
    }
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        instr->id = next_id++;
    }
    function->id_count = next_id;
}

uint32_t *ir_count_uses(Arena *arena, const IrFunction *function)
{
    uint32_t *uses = ARENA_ARRAY(arena, uint32_t, function->id_count);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            uses[instr->operands[i]->id]++;
        }
    }
    return uses;
}
