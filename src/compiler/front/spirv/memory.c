// Loads, stores, copies, and what is done with pointers.
#include "compiler/front/spirv/translator.h"

enum {
    ACCESS_VOLATILE = 0x1,
    ACCESS_ALIGNED = 0x2,
    ACCESS_WITH_OPERANDS = 0x3001a, // the flags that add a word each
};

Site site_of(Translator *translator, Value pointer)
{
    return (Site){
        .base = pointer.parts.parts[0],
        .alignment = type_alignment(pointee_of(translator, pointer.type)->c),
        .space = pointer.is_built_in ? IR_PRIVATE : pointer.type->space,
    };
}

// Applies the memory operands at `index`, if there are any, and returns the index after them.
static uint32_t apply_access(Translator *translator, Site *site, uint32_t index)
{
    if (index >= operand_count(translator)) {
        return index;
    }
    uint32_t flags = literal_operand(translator, index);
    site->is_volatile = flags & ACCESS_VOLATILE;
    if (flags & ACCESS_ALIGNED) {
        site->alignment = literal_operand(translator, index + 1);
        reject_unless(translator, is_power_of_two(site->alignment),
                      "its alignment is no power of two");
    }
    return index + 1 + (uint32_t)__builtin_popcount(flags & ACCESS_WITH_OPERANDS);
}

static Site writable_site(Translator *translator, Value pointer)
{
    reject_unless(translator, pointer.type->space != IR_CONSTANT_SPACE && !pointer.is_built_in,
                  "it writes to memory that can only be read");
    return site_of(translator, pointer);
}

Value translate_op_load(Translator *translator)
{
    Value pointer = pointer_operand(translator, 0);
    Site site = site_of(translator, pointer);
    apply_access(translator, &site, 1);
    Value value = load_value(translator, site, pointee_of(translator, pointer.type));
    value.beyond = pointer.beyond;
    return value;
}

Value translate_op_store(Translator *translator)
{
    Value pointer = pointer_operand(translator, 0);
    Site site = writable_site(translator, pointer);
    apply_access(translator, &site, 2);
    store_value(translator, site,
                operand_like(translator, 1, pointee_of(translator, pointer.type)));
    return (Value){0};
}

const SpirvType *object_of(Translator *translator, Value pointer)
{
    return pointer.object ? pointer.object : pointee_of(translator, pointer.type);
}

// A copy is best made in the pieces in which the memory is accessed elsewhere: then variables can
// stay in registers, and pointers keep their origins. NULL if the object says nothing of that.
static const Type *unit_within(const SpirvType *object, uint32_t size)
{
    while (has_values(object) && type_size(object->c) > size && member_count(object) > 0) {
        object = object->op == OpTypeStruct ? object->members.items[0] : object->element;
        if (!object) {
            return NULL;
        }
    }
    const Type *innermost = type_lane(type_without_arrays(object->dense));
    uint32_t unit = type_size(object->dense);
    bool is_telling = has_values(object) && type_size(innermost) > 1;
    return is_telling && unit > 0 && size % unit == 0 ? object->dense : NULL;
}

static const Type *copied_type(Translator *translator, Value to, Value from, uint32_t size,
                               uint32_t alignment)
{
    const Type *unit = unit_within(object_of(translator, to), size);
    unit = unit ? unit : unit_within(object_of(translator, from), size);
    if (!unit) {
        bool are_words = (size | alignment) % sizeof(uint32_t) == 0;
        unit = type_basic(are_words ? TYPE_UINT : TYPE_UCHAR);
    }
    return type_array(translator->scratch, unit, size / type_size(unit), false);
}

static void copy_bytes(Translator *translator, Value to, Value from, uint32_t alignment)
{
    const char *expression = text_format(
        translator->scratch, "__copy_bytes((%s uchar *)a0, (const %s uchar *)a1, a2, %d)",
        spell_space(to.type->space), spell_space(from.type->space),
        alignment % sizeof(uint32_t) == 0);
    Value arguments[] = {to, value_operand(translator, 1), value_operand(translator, 2)};
    call_library(translator, NULL, (Formula){expression, "u"}, arguments, COUNT_OF(arguments));
}

Value translate_op_memory_copy(Translator *translator)
{
    bool is_sized = current_op(translator) == OpCopyMemorySized;
    Value to = pointer_operand(translator, 0);
    Value from = pointer_operand(translator, 1);
    Site target = writable_site(translator, to);
    Site source = site_of(translator, from);
    uint32_t first = is_sized ? 3 : 2;
    uint32_t second = apply_access(translator, &target, first);
    apply_access(translator, &source, second < operand_count(translator) ? second : first);
    uint32_t alignment = MIN(target.alignment, source.alignment);
    const IrInstr *size = is_sized ? integer_operand(translator, 2) : NULL;
    if (!size) {
        const SpirvType *object = sized_type(translator, pointee_of(translator, to.type));
        lower_copy(translator->lowering, target, &source, object->dense);
    } else if (ir_is_constant(size) && size->bits < TYPE_SIZE_LIMIT / 2) {
        lower_copy(translator->lowering, target, &source,
                   copied_type(translator, to, from, (uint32_t)size->bits, alignment));
    } else {
        copy_bytes(translator, to, from, alignment);
    }
    return (Value){0};
}

// Indices are signed.
static Site step_by(Translator *translator, Site site, IrInstr *index, const SpirvType *element)
{
    IrBuilder *builder = translator->builder;
    uint32_t stride = has_values(element) ? type_size(element->c) : 1;
    if (ir_is_constant(index)) {
        return site_at(site,
                       (int64_t)((uint64_t)ir_sign_extend(index->type, index->bits) * stride));
    }
    index = ir_resize(builder, builder->function->pointer_int, index, true);
    return site_indexed(translator->lowering, site, ir_binary_int(builder, IR_MUL, index, stride),
                        stride);
}

static Value derive_pointer(Translator *translator, Value base, IrInstr *address)
{
    const SpirvType *type = result_type(translator);
    reject_unless(translator, type->op == OpTypePointer, "its result is not a pointer");
    Value pointer = scalar_value(translator, type, address);
    pointer.is_built_in = base.is_built_in && type->space != IR_GENERIC;
    return pointer;
}

Value translate_op_access_chain(Translator *translator)
{
    SpirvOp op = current_op(translator);
    Value base = pointer_operand(translator, 0);
    const SpirvType *type = pointee_of(translator, base.type);
    Site site = site_of(translator, base);
    uint32_t next = 1;
    if (op == OpPtrAccessChain || op == OpInBoundsPtrAccessChain) {
        site = step_by(translator, site, integer_operand(translator, next++), type);
    }
    for (; next < operand_count(translator); next++) {
        if (type->op == OpTypeArray || type->op == OpTypeVector) {
            type = type->element;
            site = step_by(translator, site, integer_operand(translator, next), type);
        } else {
            Member member = member_of(translator, type, constant_operand(translator, next));
            type = member.type;
            site = site_at(site, member.offset);
        }
    }
    Value pointer = derive_pointer(translator, base, site_address(translator->lowering, site));
    reject_unless(translator, pointer.type->space == base.type->space,
                  "it changes the storage class");
    return pointer;
}

// A pointer has the same bits in every space that it is valid in.
Value translate_op_pointer_cast(Translator *translator)
{
    if (type_is_handle(result_type(translator)->c)) { // as Clang's translator makes a null one
        return value_operand(translator, 0);
    }
    Value base = pointer_operand(translator, 0);
    Value pointer = derive_pointer(translator, base, base.parts.parts[0]);
    IrSpace from = base.type->space;
    IrSpace to = pointer.type->space;
    reject_unless(translator, type_spaces_overlap(from, to),
                  "a pointer cannot be cast between these storage classes");
    pointer.object = object_of(translator, base);
    return pointer;
}

Value translate_op_space_query(Translator *translator)
{
    const SpirvType *type = result_type(translator);
    Value pointer = value_operand(translator, 0);
    const char *expression =
        current_op(translator) == OpGenericPtrMemSemantics
            ? "get_fence(a0) << 8"
            : text_format(translator->scratch, "__to_%s(a0)", type_space_name(type->space));
    return call_library(translator, type, (Formula){expression, "u"}, &pointer, 1);
}

Value translate_op_pointer_comparison(Translator *translator)
{
    IrBuilder *builder = translator->builder;
    IrType address_type = builder->function->pointer_int;
    const SpirvType *type = result_type(translator);
    Value left = pointer_operand(translator, 0);
    IrInstr *a = ir_reinterpret(builder, address_type, left.parts.parts[0]);
    IrInstr *b =
        ir_reinterpret(builder, address_type, pointer_operand(translator, 1).parts.parts[0]);
    if (current_op(translator) != OpPtrDiff) {
        reject_unless(translator, type->op == OpTypeBool, "its result is not a bool");
        IrOp test = current_op(translator) == OpPtrEqual ? IR_EQ : IR_NE;
        return scalar_value(translator, type, ir_binary(builder, test, a, b));
    }
    reject_unless(translator, type->op == OpTypeInt, "its result is not an integer");
    IrInstr *count = ir_binary_int(builder, IR_SDIV, ir_binary(builder, IR_SUB, a, b),
                                   type_size(pointee_of(translator, left.type)->c));
    return scalar_value(translator, type, ir_resize(builder, type_part(type->c, 0), count, true));
}

Value translate_op_size_of(Translator *translator)
{
    const SpirvType *object = pointee_of(translator, pointer_operand(translator, 0).type);
    return word_value(translator, type_size(sized_type(translator, object)->c));
}
