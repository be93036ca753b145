#include "compiler/ir/layout.h"

#include <string.h>

enum {
    LARGEST_SPACE = 1 << 30,
};

IrLayout ir_lay_out_variables(IrFunction *function)
{
    IrLayout layout = {.alignment = {1, 1, 1, 1}};
    for (size_t i = 0; i < function->variables.count; i++) {
        IrVariable *variable = function->variables.items[i];
        uint64_t offset = align_up(layout.size[variable->space], variable->alignment);
        if (offset + variable->size > LARGEST_SPACE) {
            arena_fail(function->arena, "the variables of '%s' take more than 1 GiB",
                       function->name);
        }
        variable->offset = (uint32_t)offset;
        layout.size[variable->space] = variable->offset + variable->size;
        layout.alignment[variable->space] =
            MAX(layout.alignment[variable->space], variable->alignment);
    }
    for (int space = 0; space < IR_SPACE_COUNT; space++) {
        layout.size[space] = (uint32_t)align_up(layout.size[space], layout.alignment[space]);
    }
    return layout;
}

void ir_write_constants(const IrFunction *function, uint8_t *memory, uint64_t base)
{
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        if (variable->space != IR_CONSTANT_SPACE || !variable->contents) {
            continue;
        }
        uint8_t *bytes = memory + variable->offset;
        memcpy(bytes, variable->contents, variable->size);
        for (size_t k = 0; k < variable->relocations.count; k++) {
            const IrRelocation *relocation = &variable->relocations.items[k];
            uint64_t address = base + relocation->target->offset + (uint64_t)relocation->addend;
            // Every target is little-endian, so a narrow pointer is the first bytes.
            memcpy(bytes + relocation->offset, &address, ir_type_size(function, IR_POINTER));
        }
    }
}
