// Initial values: bytes and relocations for the constant space, and stores for private variables.
#include <string.h>

#include "compiler/front/check/check.h"
#include "compiler/front/lower/lowering.h"

enum {
    SMALLEST_TABLE = 16, // values; a smaller array may well end up in registers
    TABLE_SIZE_LIMIT = 1 << 20,
};

static void write_constant(uint8_t *bytes, const Expr *constant)
{
    uint32_t size = type_lane(constant->type)->size;
    for (uint32_t i = 0; i < size * type_width(constant->type); i++) {
        bytes[i] = (uint8_t)(expr_lane(constant, i / size) >> (8 * (i % size)));
    }
}

// A later item overrides the pointers that earlier ones put in its bytes.
static void drop_relocations(IrVariable *variable, uint32_t offset, uint32_t size)
{
    size_t kept = 0;
    for (size_t i = 0; i < variable->relocations.count; i++) {
        if (variable->relocations.items[i].offset - offset >= size) {
            variable->relocations.items[kept++] = variable->relocations.items[i];
        }
    }
    variable->relocations.count = kept;
}

static void write_address(Lowering *lowering, IrVariable *variable, uint8_t *bytes,
                          const InitializerItem *item)
{
    ConstantAddress address;
    constant_address(item->value, &address);
    if (!address.base) {
        write_constant(bytes + item->offset,
                       &(Expr){.type = item->type, .bits = (uint64_t)address.offset});
        return;
    }
    IrRelocation relocation = {item->offset, lower_constant_reference(lowering, address.base),
                               address.offset};
    ARRAY_PUSH(lowering->module->arena, &variable->relocations, relocation);
}

void lower_constant_contents(Lowering *lowering, const Symbol *symbol)
{
    IrVariable *variable = symbol->variable;
    uint8_t *bytes = arena_alloc(lowering->module->arena, variable->size);
    variable->contents = bytes;
    if (symbol->bytes) {
        memcpy(bytes, symbol->bytes, variable->size);
        return;
    }
    uint32_t written_end = 0;
    for (size_t i = 0; i < symbol->initializer->items.count; i++) {
        const InitializerItem *item = &symbol->initializer->items.items[i];
        uint32_t size = type_size(item->type);
        if (item->offset < written_end) {
            drop_relocations(variable, item->offset, size);
            memset(bytes + item->offset, 0, size);
        }
        written_end = MAX(written_end, item->offset + size);
        if (item->value && item->value->kind == EXPR_CONSTANT) {
            write_constant(bytes + item->offset, item->value);
        } else if (item->value) {
            write_address(lowering, variable, bytes, item);
        }
    }
}

bool lower_is_table(const Symbol *variable)
{
    const Initializer *initializer = variable->initializer;
    if (variable->may_change || !initializer || initializer->items.count < SMALLEST_TABLE ||
        variable->type->qualifiers.is_volatile || type_size(variable->type) > TABLE_SIZE_LIMIT) {
        return false;
    }
    for (size_t i = 0; i < initializer->items.count; i++) {
        const Expr *value = initializer->items.items[i].value;
        if (value && value->kind != EXPR_CONSTANT) {
            return false;
        }
    }
    return true;
}

void lower_initializer(Lowering *lowering, Symbol *variable)
{
    Site site = lower_variable(lowering, variable);
    const Initializer *initializer = variable->initializer;
    if (site.space == IR_CONSTANT_SPACE) {
        return;
    }
    if (!initializer->covers_all) {
        lower_copy(lowering, site, NULL, variable->type);
    }
    for (size_t i = 0; i < initializer->items.count; i++) {
        const InitializerItem *item = &initializer->items.items[i];
        if (item->value) {
            lower_into(lowering, site_at(site, item->offset), item->value);
        } else {
            lower_copy(lowering, site_at(site, item->offset), NULL, item->type);
        }
    }
}
