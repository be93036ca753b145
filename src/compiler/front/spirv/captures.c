// What an enqueued block captures. The runtime copies those bytes for the block's kernel, but the
// descriptor of an image (see opaque.c) ends with the launch that made it. So the descriptors
// travel after the block's own bytes, and its kernel first points its images to them.
#include "compiler/enqueue_format.h"
#include "compiler/front/spirv/translator.h"

static void add_images(Translator *translator, Captures *captures, Member object)
{
    if (object.type->op == OpTypeImage) {
        CapturedImage image = {object, (uint32_t)align_up(captures->size, sizeof(uint64_t))};
        captures->size = image.descriptor + type_size(object.type->outside->c);
        ARRAY_PUSH(translator->scratch, &captures->images, image);
    }
    for (uint32_t i = 0; object.type->holds_image && i < member_count(object.type); i++) {
        Member member = member_of(translator, object.type, i);
        add_images(translator, captures, (Member){member.type, object.offset + member.offset});
    }
}

Captures describe_captures(Translator *translator, Value literal, uint64_t size, uint64_t alignment)
{
    reject_unless(
        translator, !translator->has_wide_handles,
        "with 32-bit pointers, a block cannot capture a queue, an event or a reservation");
    reject_unless(translator,
                  size <= CAPTURES_SIZE_LIMIT && is_power_of_two(alignment) &&
                      alignment <= IR_LARGEST_ALIGNMENT,
                  "the block's size or alignment is too large");
    Captures captures = {.size = (uint32_t)size};
    const SpirvType *object = object_of(translator, literal);
    if (has_values(object) && type_size(object->c) == size) {
        add_images(translator, &captures, (Member){object, 0});
    } else {
        reject_unless(translator, !translator->has_image_members,
                      "its block may hold an image, and so must be given by a pointer to its type");
    }
    reject_unless(translator, captures.size <= CAPTURES_SIZE_LIMIT,
                  "the block captures too many images");
    const Type *unit = type_integer(1U << __builtin_ctzll(captures.size | sizeof(uint64_t)), false);
    const Type *words = type_array(translator->scratch, unit, captures.size / unit->size, false);
    captures.type = type_aligned(translator->scratch, wrap_in_struct(translator, words),
                                 MAX((uint32_t)alignment, unit->size));
    return captures;
}

Value pack_captures(Translator *translator, const Captures *captures, Value literal)
{
    if (captures->images.count == 0) {
        return literal;
    }
    Site source = site_of(translator, literal);
    Site packed = lower_temporary(translator->lowering, captures->type);
    lower_copy(translator->lowering, packed, NULL, captures->type);
    lower_copy(translator->lowering, packed, &source, object_of(translator, literal)->dense);
    for (size_t i = 0; i < captures->images.count; i++) {
        const CapturedImage *image = &captures->images.items[i];
        const SpirvType *type = image->member.type;
        Value handle = load_value(translator, site_at(source, image->member.offset), type);
        store_value(translator, site_at(packed, image->descriptor),
                    change_form(translator, handle, type->outside));
    }
    return scalar_value(translator, literal.type, packed.base);
}

IrFunction *unpack_captures(Translator *translator, const Captures *captures, IrFunction *block)
{
    if (captures->images.count == 0) {
        return block;
    }
    IrBuilder *builder = translator->builder;
    IrBuilder caller = *builder;
    IrFunction *function = ir_module_add_function(translator->module, block->name);
    function->is_defined = true;
    *builder = ir_builder_at_end(function, &function->body);
    IrInstr **arguments = ARENA_ARRAY(translator->scratch, IrInstr *, block->parameters.count);
    for (uint32_t i = 0; i < block->parameters.count; i++) {
        ARRAY_PUSH(function->arena, &function->parameters, IR_POINTER);
        arguments[i] = ir_parameter(builder, IR_POINTER, i);
    }
    Site packed = lower_pointee(arguments[0], captures->type);
    for (size_t i = 0; i < captures->images.count; i++) {
        const CapturedImage *image = &captures->images.items[i];
        IrInstr *descriptor = ir_offset_by(builder, packed.base, image->descriptor);
        store_value(translator, site_at(packed, image->member.offset),
                    scalar_value(translator, image->member.type, descriptor));
    }
    ir_call(builder, block, arguments);
    translator->finished_instr_count += function->id_count;
    *builder = caller;
    return function;
}
