// Images, samplers and events. Compilers lay memory out as if each were a pointer, and copy and
// index it by those sizes. So here each is as wide as a pointer: an image is the address of a
// private descriptor, which holds what OpenCL C's image does.
//
// OpenCL C's form is the *outside* one. The host, the library and other modules use it.
#include "compiler/front/spirv/translator.h"

void make_opaque(Translator *translator, SpirvType *type, const Type *c)
{
    Arena *arena = translator->scratch;
    SpirvType outside = {.op = type->op, .c = c, .dense = c};
    type->outside = arena_copy(arena, &outside, sizeof outside);
    type->holds_image = c->kind == TYPE_IMAGE;
    Type *inside = type_copy(arena, type->holds_image ? pointer_in(translator, IR_PRIVATE) : c);
    inside->size = inside->alignment = translator->request->target->pointer_bits / 8;
    inside->spelling = c->spelling;
    type->c = type->dense = inside;
}

Value change_form(Translator *translator, Value value, const SpirvType *type)
{
    if (value.type == type) {
        return value;
    }
    IrInstr *handle = value.parts.parts[0];
    if (type->op != OpTypeImage) {
        return scalar_value(translator, type,
                            ir_resize(translator->builder, type_part(type->c, 0), handle, false));
    }
    if (!type->outside) {
        return load_value(translator, lower_pointee(handle, type->c), type);
    }
    Site descriptor = lower_temporary(translator->lowering, value.type->c);
    store_value(translator, descriptor, value);
    return scalar_value(translator, type, descriptor.base);
}
