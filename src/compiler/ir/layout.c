#include "compiler/ir/layout.h"

#include <string.h>

#include "compiler/ir/builder.h"

enum {
    LARGEST_SPACE = 1 << 30,
};

// Puts a variable after the first `end` bytes, and returns the new end.
static uint32_t place_after(const IrFunction *function, IrVariable *variable, uint32_t end)
{
    uint64_t offset = align_up(end, variable->alignment);
    if (offset + variable->size > LARGEST_SPACE) {
        arena_fail(function->arena, "the variables of '%s' take more than 1 GiB", function->name);
    }
    variable->offset = (uint32_t)offset;
    return variable->offset + variable->size;
}

IrLayout ir_lay_out_variables(IrFunction *function)
{
    IrLayout layout = {.alignment = {1, 1, 1, 1, 1}};
    for (size_t i = 0; i < function->variables.count; i++) {
        IrVariable *variable = function->variables.items[i];
        layout.size[variable->space] =
            place_after(function, variable, layout.size[variable->space]);
        layout.alignment[variable->space] =
            MAX(layout.alignment[variable->space], variable->alignment);
    }
    for (int space = 0; space < IR_SPACE_COUNT; space++) {
        layout.size[space] = (uint32_t)align_up(layout.size[space], layout.alignment[space]);
    }
    return layout;
}

IrVariable *ir_pool_variables(IrFunction *function, IrSpace space, const bool *is_chosen)
{
    size_t count = function->variables.count;
    bool *is_pooled = ARENA_ARRAY(function->arena, bool, count);
    IrVariable *pool = NULL;
    for (size_t i = 0; i < count; i++) {
        IrVariable *variable = function->variables.items[i];
        is_pooled[i] = variable->space == space && (!is_chosen || is_chosen[i]);
        if (is_pooled[i]) {
            pool = pool ? pool : ir_variable_create(function, "pool", space, 0, 1);
            pool->size = MAX(place_after(function, variable, pool->size), 1);
            pool->alignment = MAX(pool->alignment, variable->alignment);
        }
    }
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->op == IR_ADDRESS && is_pooled[instr->variable->id]) {
            IrBuilder builder = ir_builder_before(function, instr);
            IrInstr *start = ir_address(&builder, pool);
            ir_replace(instr, ir_offset_by(&builder, start, instr->variable->offset));
        }
    }
    ir_resolve_all(function);
    return pool;
}

void ir_write_variable(const IrVariable *variable, IrType pointer_int, uint8_t *memory,
                       uint64_t base)
{
    uint8_t *bytes = memory + variable->offset;
    memcpy(bytes, variable->contents, variable->size - variable->zero_tail);
    for (size_t i = 0; i < variable->relocations.count; i++) {
        const IrRelocation *relocation = &variable->relocations.items[i];
        uint64_t address = base + relocation->target->offset + (uint64_t)relocation->addend;
        // Every target is little-endian, so a narrow pointer is the first bytes.
        memcpy(bytes + relocation->offset, &address, ir_type_bits(pointer_int) / 8);
    }
}

void ir_write_constants(const IrFunction *function, uint8_t *memory, uint64_t base)
{
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        if (variable->space == IR_CONSTANT_SPACE && variable->contents) {
            ir_write_variable(variable, function->pointer_int, memory, base);
        }
    }
}
