// Initial values: bytes and relocations for program-scope variables, and stores for private ones.
#include <string.h>

#include "compiler/front/opencl_c/check/check.h"
#include "compiler/front/opencl_c/lower/lowering.h"

enum {
    SMALLEST_TABLE = 16, // values; a smaller array may well end up in registers
    TABLE_SIZE_LIMIT = 1 << 20,
};

static void write_item(Lowering *lowering, IrVariable *variable, uint8_t *bytes, bool *is_settled,
                       const InitializerItem *item)
{
    uint8_t own[VECTOR_WIDTH_LIMIT * sizeof(uint64_t)] = {0};
    ConstantAddress address;
    if (item->value && item->value->kind == EXPR_CONSTANT) {
        constant_write(item->value, own);
    } else if (item->value && constant_address(item->value, &address)) {
        if (!address.base) {
            constant_write(&(Expr){.type = item->type, .bits = (uint64_t)address.offset}, own);
        } else if (!is_settled[item->offset]) {
            IrRelocation relocation = {
                item->offset, lower_variable_reference(lowering, address.base), address.offset};
            ARRAY_PUSH(lowering->module->arena, &variable->relocations, relocation);
        }
    }
    for (uint32_t i = 0; i < type_size(item->type); i++) {
        if (item->value && !is_settled[item->offset + i]) {
            bytes[item->offset + i] = own[i];
        }
        is_settled[item->offset + i] = true;
    }
}

void lower_variable_contents(Lowering *lowering, const Symbol *symbol)
{
    IrVariable *variable = symbol->variable;
    if (!symbol->bytes && !symbol->initializer) {
        variable->contents = (const uint8_t *)"";
        variable->zero_tail = variable->size;
        return;
    }
    uint8_t *bytes = arena_alloc(lowering->module->arena, variable->size);
    variable->contents = bytes;
    if (symbol->bytes) {
        memcpy(bytes, symbol->bytes, variable->size);
        return;
    }
    // The last item to cover a byte decides it, so they are taken from the end.
    bool *is_settled = ARENA_ARRAY(lowering->scratch, bool, variable->size);
    for (size_t i = symbol->initializer->items.count; i-- > 0;) {
        write_item(lowering, variable, bytes, is_settled, &symbol->initializer->items.items[i]);
    }
    while (variable->space == IR_GLOBAL && variable->zero_tail < variable->size &&
           bytes[variable->size - variable->zero_tail - 1] == 0) {
        variable->zero_tail++;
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
