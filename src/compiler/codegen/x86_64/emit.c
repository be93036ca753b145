// Making machine instructions, and their memory operands.
#include <string.h>

#include "compiler/codegen/x86_64/back_end.h"

Emitted x86_like(unsigned op, const VirInstr *value)
{
    Emitted emitted = {op, value->type, value->lanes, .effect = VIR_PURE};
    unsigned general_size = is_long(value->type) ? 8 : 4;
    return with_size(emitted, class_of(value) == CLASS_VECTOR ? moved_size(value) : general_size);
}

Emitted x86_giving(unsigned op, IrType type, unsigned lanes)
{
    return x86_like(op, &(VirInstr){.type = type, .lanes = (uint8_t)lanes});
}

Emitted x86_at(Selector *selector, Emitted emitted, VirInstr *pointer)
{
    Address address = match_address(selector, pointer);
    emitted.fields.displacement = address.displacement;
    if (address.base->op == VIR_STACK) {
        emitted.fields.form |= FORM_FRAME;
        emitted.fields.displacement += address.base->fields.displacement;
    } else {
        emitted.fields.form |= FORM_BASE;
        emitted = with_operand(emitted, selected(selector, address.base));
    }
    if (address.index) {
        emitted.fields.form |= FORM_INDEX;
        emitted.fields.shift = (uint8_t)address.shift;
        emitted = with_operand(emitted, selected(selector, address.index));
    }
    return emitted;
}

Emitted x86_reading(Selector *selector, Emitted emitted, const VirInstr *load)
{
    emitted.effect = load->effect;
    return x86_at(selector, emitted, load->operands[0]);
}

Emitted x86_masked(Emitted emitted, VirInstr *mask, X86Form form)
{
    emitted.fields.form |= FORM_MASK | form;
    return with_operand(emitted, mask);
}

bool x86_takes_load(const Selector *selector, const Emitted *emitted, const VirInstr *source)
{
    return !(x86_row(emitted->op)->traits & NO_MEMORY) && can_absorb_load(selector, source) &&
           source->fields.narrow_type == IR_VOID &&
           bytes_in_memory(source) == x86_memory_size(emitted->op, emitted->fields.size);
}

VirInstr *x86_apply(Selector *selector, Emitted emitted, VirInstr *a, VirInstr *b)
{
    const X86Row *row = x86_row(emitted.op);
    if (b && row->traits & COMMUTES && x86_takes_load(selector, &emitted, a)) {
        VirInstr *load = a;
        a = b;
        b = load;
    }
    VirInstr *last = b ? b : a;
    emitted = with_operand(emitted, b ? selected(selector, a) : NULL);
    if (row->roles[strlen(row->roles) - 1] == 'M' && x86_takes_load(selector, &emitted, last)) {
        return emit(selector, x86_reading(selector, emitted, last));
    }
    return emit(selector, with_operand(emitted, selected(selector, last)));
}
