// Variables, loads, stores and copies. Memory is accessed one scalar at a time, each with the
// alignment that it is known to have.
#include "compiler/front/opencl_c/lower/lowering.h"

enum {
    LONGEST_UNROLLED_COPY = 64,    // scalars of an array
    LARGEST_COPY_BY_FIELDS = 4096, // bytes of a struct
};

ValueParts value_create(Lowering *lowering, unsigned count)
{
    return (ValueParts){arena_alloc(lowering->scratch, count * sizeof(IrInstr *)), count};
}

ValueParts value_of(Lowering *lowering, IrInstr *part)
{
    ValueParts value = value_create(lowering, 1);
    value.parts[0] = part;
    return value;
}

static uint32_t alignment_after(uint32_t alignment, int64_t step)
{
    uint64_t bits = (uint64_t)step | alignment;
    return (uint32_t)(bits & -bits);
}

Site site_at(Site site, int64_t offset)
{
    site.offset = (int64_t)((uint64_t)site.offset + (uint64_t)offset);
    site.alignment = alignment_after(site.alignment, offset);
    return site;
}

Site site_indexed(Lowering *lowering, Site site, IrInstr *bytes, uint32_t stride)
{
    site.base = ir_binary(&lowering->builder, IR_OFFSET, site.base, bytes);
    site.alignment = alignment_after(site.alignment, stride);
    return site;
}

IrInstr *site_address(Lowering *lowering, Site site)
{
    return site.offset ? ir_offset_by(&lowering->builder, site.base, site.offset) : site.base;
}

// At the top of the function, where it is in scope for every use.
static IrInstr *address_on_entry(Lowering *lowering, IrVariable *variable)
{
    IrBuilder top = lowering->builder;
    top.block = &top.function->body;
    top.before = top.block->first;
    return ir_address(&top, variable);
}

Site lower_temporary(Lowering *lowering, const Type *type)
{
    IrVariable *variable = ir_variable_create(lowering->builder.function, "temporary", IR_PRIVATE,
                                              type_size(type), type_alignment(type));
    return (Site){.base = address_on_entry(lowering, variable), .alignment = variable->alignment};
}

Site lower_pointee(IrInstr *pointer, const Type *type)
{
    return (Site){
        .base = pointer,
        .alignment = type_alignment(type),
        .space = type->qualifiers.space,
        .is_volatile = type->qualifiers.is_volatile,
    };
}

Site lower_variable(Lowering *lowering, Symbol *variable)
{
    const Type *type = variable->type;
    Site site = lower_pointee(variable->address, type);
    site.alignment = MAX(site.alignment, variable->alignment);
    if (site.base) {
        return site;
    }
    if (type_is_static(type) || variable->variable || lower_is_table(variable)) {
        site.base = ir_address(&lowering->builder, lower_variable_reference(lowering, variable));
        site.space = variable->variable->space;
        return site;
    }
    IrFunction *function = lowering->builder.function;
    const char *name =
        variable->name ? arena_copy_string(function->arena, variable->name->text) : "literal";
    variable->address = address_on_entry(
        lowering, ir_variable_create(function, name, site.space, type_size(type), site.alignment));
    note_variable(lowering, variable);
    site.base = variable->address;
    return site;
}

static Site part_site(Site site, const Type *type, unsigned index)
{
    return site_at(site, type_part_offset(type, site.components ? site.components[index] : index));
}

ValueParts lower_load(Lowering *lowering, Site site, const Type *type)
{
    IrBuilder *builder = &lowering->builder;
    ValueParts value = value_create(lowering, type_part_count(type));
    for (unsigned i = 0; i < value.count; i++) {
        Site part = part_site(site, type, i);
        bool is_bool = type_lane(type)->kind == TYPE_BOOL;
        IrInstr *load =
            ir_load(builder, is_bool ? IR_I8 : type_part(type, i), site.space,
                    site_address(lowering, part), MIN(part.alignment, IR_LARGEST_ALIGNMENT));
        load->is_volatile = site.is_volatile;
        value.parts[i] = is_bool ? ir_binary_int(builder, IR_NE, load, 0) : load;
    }
    return value;
}

void lower_store(Lowering *lowering, Site site, const Type *type, ValueParts value)
{
    IrBuilder *builder = &lowering->builder;
    for (unsigned i = 0; i < value.count; i++) {
        Site part = part_site(site, type, i);
        IrInstr *stored = value.parts[i];
        if (stored->type == IR_BOOL) {
            stored = ir_is_constant(stored) ? ir_int(builder, IR_I8, (int64_t)stored->bits)
                                            : ir_convert(builder, IR_ZEXT, IR_I8, stored);
        }
        IrInstr *store = ir_store(builder, site.space, site_address(lowering, part), stored,
                                  MIN(part.alignment, IR_LARGEST_ALIGNMENT));
        store->is_volatile = site.is_volatile;
    }
}

static void copy_in_loop(Lowering *lowering, Site target, const Site *source, const Type *element,
                         uint32_t size)
{
    IrBuilder *builder = &lowering->builder;
    const Type *counter_type = type_basic(TYPE_INT);
    uint32_t stride = type_size(element);
    Site counter = lower_temporary(lowering, counter_type);
    lower_copy(lowering, counter, NULL, counter_type);
    IrBuilder outside = lower_enter(lowering, ir_loop(builder), IR_BODY);
    IrInstr *index = lower_load(lowering, counter, counter_type).parts[0];
    ir_exit(builder, ir_binary_int(builder, IR_EQ, index, size / stride));
    IrInstr *bytes = ir_binary_int(
        builder, IR_MUL, ir_resize(builder, builder->function->pointer_int, index, true), stride);
    Site from = source ? site_indexed(lowering, *source, bytes, stride) : (Site){0};
    lower_copy(lowering, site_indexed(lowering, target, bytes, stride), source ? &from : NULL,
               element);
    lower_store(lowering, counter, counter_type,
                value_of(lowering, ir_binary_int(builder, IR_ADD, index, 1)));
    lower_leave(lowering, outside);
}

static void copy_at(Lowering *lowering, Site target, const Site *source, const Type *type,
                    uint32_t offset)
{
    Site from = source ? site_at(*source, offset) : (Site){0};
    lower_copy(lowering, site_at(target, offset), source ? &from : NULL, type);
}

static void copy_run(Lowering *lowering, Site target, const Site *source, const Type *element,
                     uint32_t size)
{
    const Type *innermost = type_lane(type_without_arrays(element));
    uint32_t scalar_size = type_is_record(innermost) ? sizeof(uint32_t) : innermost->size;
    if (size / scalar_size > LONGEST_UNROLLED_COPY && size > type_size(element)) {
        copy_in_loop(lowering, target, source, element, size);
        return;
    }
    for (uint32_t done = 0; done < size; done += type_size(element)) {
        copy_at(lowering, target, source, element, done);
    }
}

static ValueParts zero_value(Lowering *lowering, const Type *type)
{
    ValueParts value = value_create(lowering, type_part_count(type));
    for (unsigned i = 0; i < value.count; i++) {
        value.parts[i] = ir_constant(lowering->builder.function, type_part(type, i), 0);
    }
    return value;
}

// A field that fills the union and has no padding, so that pointers are copied as pointers.
static const Type *filling_field(const Type *type)
{
    const Type *found = NULL;
    for (size_t i = 0; i < type->record->fields.count; i++) {
        const Type *field = type->record->fields.items[i].type;
        if (type_size(field) == type_size(type) && type_is_scalar(field) &&
            field->kind != TYPE_BOOL && (!found || field->kind == TYPE_POINTER)) {
            found = field;
        }
    }
    return found;
}

void lower_copy(Lowering *lowering, Site target, const Site *source, const Type *type)
{
    uint32_t size = type_size(type);
    if (size == 0) {
        return;
    }
    if (type->kind == TYPE_ARRAY) {
        copy_run(lowering, target, source, type->element, size);
    } else if (type->kind == TYPE_STRUCT && size <= LARGEST_COPY_BY_FIELDS) {
        for (size_t i = 0; i < type->record->fields.count; i++) {
            const Field *field = &type->record->fields.items[i];
            copy_at(lowering, target, source, field->type, field->offset);
        }
    } else if (type_is_record(type)) {
        const Type *unit = filling_field(type);
        unit = unit ? unit : type_integer(alignment_after(sizeof(uint32_t), size), false);
        copy_run(lowering, target, source, unit, size);
    } else {
        lower_store(lowering, target, type,
                    source ? lower_load(lowering, *source, type) : zero_value(lowering, type));
    }
}
