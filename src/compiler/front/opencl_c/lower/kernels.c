// Describes each kernel's arguments for the host, and makes the entry function that reads them.
#include <string.h>

#include "compiler/front/opencl_c/lower/lowering.h"

static const char *argument_type_name(Arena *arena, const Type *type)
{
    if (type->kind == TYPE_POINTER) {
        return text_format(arena, "%s*", argument_type_name(arena, type->element));
    }
    if (type->kind == TYPE_PIPE) {
        return argument_type_name(arena, type->element);
    }
    return type->spelling ? arena_copy_string(arena, type->spelling)
                          : type_name(arena, type_unqualified(arena, type));
}

static IrArgument describe_argument(Arena *arena, const Symbol *parameter, uint32_t offset)
{
    const Type *type = parameter->type;
    IrArgument argument = {
        .kind = type->kind == TYPE_SAMPLER ? IR_ARGUMENT_SAMPLER : IR_ARGUMENT_VALUE,
        .offset = offset,
        .size = type_size(type),
        .name = arena_copy_string(arena, parameter->name ? parameter->name->text : ""),
        .type_name = argument_type_name(arena, type),
        .is_queue = type->kind == TYPE_QUEUE,
    };
    if (type->kind == TYPE_IMAGE) {
        argument.kind = IR_ARGUMENT_IMAGE;
        argument.size = IR_IMAGE_HEADER_OFFSET + sizeof(IrImageHeader);
        argument.space = IR_GLOBAL;
        argument.image_kind = type->image_kind;
        argument.access = type->access;
    } else if (type->kind == TYPE_PIPE) {
        argument.kind = IR_ARGUMENT_BUFFER;
        argument.size = IR_POINTER_SLOT_SIZE;
        argument.space = IR_GLOBAL;
        argument.access = type->access;
    } else if (type->kind == TYPE_POINTER) {
        Qualifiers target = type->element->qualifiers;
        argument.kind = target.space == IR_LOCAL ? IR_ARGUMENT_LOCAL : IR_ARGUMENT_BUFFER;
        argument.size = IR_POINTER_SLOT_SIZE;
        argument.space = target.space;
        argument.is_const = target.is_const || target.space == IR_CONSTANT_SPACE;
        argument.is_volatile = target.is_volatile;
        argument.is_restrict = type->qualifiers.is_restrict;
    }
    return argument;
}

static ValueParts read_value(Lowering *lowering, const Type *type, uint32_t offset)
{
    ValueParts value = value_create(lowering, type_part_count(type));
    for (unsigned i = 0; i < value.count; i++) {
        value.parts[i] =
            ir_argument(&lowering->builder, type_part(type, i), offset + type_part_offset(type, i));
    }
    return value;
}

static void read_object(Lowering *lowering, Site target, const Type *type, uint32_t offset);

static void read_run(Lowering *lowering, Site target, const Type *element, uint32_t size,
                     uint32_t offset)
{
    for (uint32_t done = 0; done < size; done += type_size(element)) {
        read_object(lowering, site_at(target, done), element, offset + done);
    }
}

// An `argument` is always aligned to its size, so what a packed struct misaligns comes in bytes.
static void read_object(Lowering *lowering, Site target, const Type *type, uint32_t offset)
{
    uint32_t size = type_size(type);
    if (type->kind == TYPE_STRUCT) {
        for (size_t i = 0; size > 0 && i < type->record->fields.count; i++) {
            const Field *field = &type->record->fields.items[i];
            read_object(lowering, site_at(target, field->offset), field->type,
                        offset + field->offset);
        }
    } else if (type->kind == TYPE_ARRAY) {
        read_run(lowering, target, type->element, size, offset);
    } else if (type->kind == TYPE_UNION || type->kind == TYPE_BOOL || type->kind == TYPE_IMAGE) {
        read_run(lowering, target, type_basic(size % 4 ? TYPE_UCHAR : TYPE_UINT), size, offset);
    } else if (offset % type_part_size(type) != 0) {
        read_run(lowering, target, type_basic(TYPE_UCHAR), size, offset);
    } else if (type->kind == TYPE_POINTER || type->kind == TYPE_PIPE) {
        // As an integer, since a pointer `argument` counts as an object of its own.
        read_run(lowering, target, type_basic(size == 8 ? TYPE_ULONG : TYPE_UINT), size, offset);
    } else {
        lower_store(lowering, target, type, read_value(lowering, type, offset));
    }
}

static ValueParts read_argument(Lowering *lowering, const Type *type, uint32_t offset)
{
    if (!type_is_record(type)) {
        return read_value(lowering, type, offset);
    }
    Site copy = lower_temporary(lowering, type);
    read_object(lowering, copy, type, offset);
    return value_of(lowering, copy.base);
}

void lower_kernel(Lowering *lowering, Symbol *symbol)
{
    IrModule *module = lowering->module;
    Arena *arena = module->arena;
    const Function *source = symbol->function;
    IrFunction *body = lower_function_reference(lowering, symbol);
    IrKernel *kernel = ARENA_NEW(arena, IrKernel);
    ARRAY_PUSH(arena, &module->kernels, kernel);
    kernel->name = body->name;
    kernel->attributes = arena_copy_string(arena, source->attributes ? source->attributes : "");
    memcpy(kernel->required_size, source->required_size, sizeof kernel->required_size);
    kernel->required_sub_group_size = source->required_sub_group_size;
    kernel->entry = ir_module_add_function(module, text_format(arena, "%s.entry", body->name));
    kernel->entry->is_defined = true;

    lowering->function = symbol;
    lowering->builder = ir_builder_at_end(kernel->entry, &kernel->entry->body);
    lower_locate(lowering, symbol->location);
    IrInstrList operands = {0};
    const SymbolList *parameters = symbol->type->parameters;
    for (size_t i = 0; i < parameters->count; i++) {
        IrArgument argument =
            describe_argument(arena, parameters->items[i], kernel->argument_block_size);
        ARRAY_PUSH(arena, &kernel->arguments, argument);
        kernel->argument_block_size +=
            (uint32_t)align_up(MAX(argument.size, 1), IR_POINTER_SLOT_SIZE);
        ValueParts value = read_argument(lowering, parameters->items[i]->type, argument.offset);
        for (unsigned part = 0; part < value.count; part++) {
            ARRAY_PUSH(lowering->scratch, &operands, value.parts[part]);
        }
    }
    ir_call(&lowering->builder, body, operands.items);
}

uint32_t lower_block_kernel(Lowering *lowering, Symbol *block)
{
    IrModule *module = lowering->module;
    if (!block->function->kernel_number) {
        const Symbol *function = lowering->function;
        IrBuilder builder = lowering->builder;
        Location location = lowering->location;
        lower_kernel(lowering, block);
        block->function->kernel_number = (uint32_t)module->kernels.count;
        IrKernel *kernel = module->kernels.items[module->kernels.count - 1];
        kernel->is_block = true;
        kernel->name = text_format(module->arena, "%s.block%zu", builder.function->name,
                                   module->kernels.count);
        lowering->function = function;
        lowering->builder = builder;
        lowering->location = location;
    }
    return block->function->kernel_number - 1;
}
