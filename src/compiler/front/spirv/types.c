// Declares types, each with the type of OpenCL C that has its layout.
#include "compiler/front/spirv/translator.h"

enum {
    STORAGE_CONSTANT = 0,
    STORAGE_INPUT = 1,
    STORAGE_LOCAL = 4,
    STORAGE_GLOBAL = 5,
    STORAGE_FUNCTION = 7,
    STORAGE_GENERIC = 8,

    DIMENSION_1D = 0,
    DIMENSION_2D = 1,
    DIMENSION_3D = 2,
    DIMENSION_BUFFER = 5,

    WIDEST_INTEGER = 128,
};

const SpirvType *sized_type(Translator *translator, const SpirvType *type)
{
    if (!has_values(type)) {
        reject_op(translator, "an %s has no size or values", reader_op_name(type->op));
    }
    return type;
}

// LLVM packs such a vector's bits in memory, which its containers do not.
static const SpirvType *stored_type(Translator *translator, const SpirvType *type)
{
    reject_unless(translator, type->op != OpTypeVector || !type->container,
                  "a vector in memory has integers of 8, 16, 32 or 64 bits");
    return type;
}

const SpirvType *pointee_of(Translator *translator, const SpirvType *pointer)
{
    reject_unless(translator, pointer->op == OpTypePointer && pointer->element,
                  "a pointer type is expected");
    return pointer->element;
}

bool types_match(const SpirvType *a, const SpirvType *b)
{
    if (a->op != b->op || a->c->kind != b->c->kind || type_size(a->c) != type_size(b->c)) {
        return false;
    }
    switch (a->op) {
    case OpTypeVector:
        return a->c->length == b->c->length && types_match(a->element, b->element);
    case OpTypePointer:
        return a->space == b->space;
    case OpTypeImage:
        return outside_type(a)->c->image_kind == outside_type(b)->c->image_kind;
    case OpTypeOddInt:
        return a->odd_bits == b->odd_bits;
    default:
        return true;
    }
}

const Type *signed_if(bool is_signed, const SpirvType *type)
{
    if (!is_signed || !has_lanes_of(type, OpTypeInt)) {
        return type->c;
    }
    return type_vector(type_integer(lane_type(type)->c->size, true), lane_count(type));
}

uint32_t member_count(const SpirvType *type)
{
    if (type->op == OpTypeVector || type->op == OpTypeArray) {
        return type->c->length;
    }
    return is_aggregate(type) ? (uint32_t)type->members.count : 0;
}

Member member_of(Translator *translator, const SpirvType *type, uint64_t index)
{
    if (index >= member_count(type)) {
        reject_op(translator, "the index %llu is beyond an %s of %u members",
                  (unsigned long long)index, reader_op_name(type->op), member_count(type));
    }
    if (type_is_record(type->c)) {
        return (Member){type->members.items[index], type->offsets[index]};
    }
    return (Member){type->element, (uint32_t)index * type_size(type->element->c)};
}

static Type *create_struct(Arena *arena)
{
    Record *record = ARENA_NEW(arena, Record);
    record->alignment = 1;
    record->is_complete = true;
    return type_copy(arena, &(Type){.kind = TYPE_STRUCT, .record = record, .spelling = "struct"});
}

// Returns its offset. An empty one is not listed, so that a copy takes time only for its bytes.
static uint32_t add_field(Translator *translator, Record *record, const Type *type,
                          uint32_t alignment)
{
    uint64_t offset = align_up(record->size, alignment);
    reject_unless(translator, offset + type_size(type) + IR_LARGEST_ALIGNMENT <= TYPE_SIZE_LIMIT,
                  "the type is too large");
    Field field = {.type = type, .offset = (uint32_t)offset, .alignment = alignment};
    if (type_size(type) > 0) {
        ARRAY_PUSH(translator->scratch, &record->fields, field);
    }
    record->size = field.offset + type_size(type);
    record->alignment = MAX(record->alignment, alignment);
    record->depth = (uint16_t)MAX(record->depth, type_depth(type) + 1);
    return field.offset;
}

const Type *wrap_in_struct(Translator *translator, const Type *type)
{
    Type *wrapper = create_struct(translator->scratch);
    add_field(translator, wrapper->record, type, type_alignment(type));
    return wrapper;
}

static void pad_to(Translator *translator, Record *record, uint32_t size)
{
    while (record->size < size) {
        bool fits_word = record->size % sizeof(uint32_t) == 0 && size - record->size >= 4;
        add_field(translator, record, type_basic(fits_word ? TYPE_UINT : TYPE_UCHAR), 1);
    }
}

static void lay_out_struct(Translator *translator, SpirvType *type, bool is_packed)
{
    Type *c = create_struct(translator->scratch);
    Type *dense = create_struct(translator->scratch);
    type->offsets = ARENA_ARRAY(translator->scratch, uint32_t, type->members.count);
    for (size_t i = 0; i < type->members.count; i++) {
        const SpirvType *member = sized_type(translator, type->members.items[i]);
        type->holds_image |= member->holds_image;
        type->offsets[i] =
            add_field(translator, c->record, member->c, is_packed ? 1 : type_alignment(member->c));
        pad_to(translator, dense->record, type->offsets[i]);
        add_field(translator, dense->record, member->dense, 1);
    }
    c->record->size = (uint32_t)align_up(c->record->size, c->record->alignment);
    pad_to(translator, dense->record, c->record->size);
    type->c = c;
    type->dense = dense;
}

static void read_members(Translator *translator, SpirvType *type, uint32_t first)
{
    for (uint32_t i = first; i < operand_count(translator); i++) {
        const SpirvType *member = type_of_id(translator, literal_operand(translator, i));
        ARRAY_PUSH(translator->scratch, &type->members, sized_type(translator, member));
    }
}

static void declare_struct(Translator *translator, SpirvType *type)
{
    const Decorations *decorations = decorations_of(translator, translator->reader.at->result);
    read_members(translator, type, 0);
    lay_out_struct(translator, type, decorations->is_packed);
    for (size_t i = 0; i < type->members.count; i++) {
        const Type *member =
            type_without_arrays(stored_type(translator, type->members.items[i])->c);
        translator->has_wide_handles |=
            type_is_handle(member) && member->size * 8 > translator->request->target->pointer_bits;
    }
    translator->has_image_members |= type->holds_image;
    Type *named = type_copy(translator->scratch, type->c);
    named->spelling = decorations->name ? decorations->name : named->spelling;
    type->c = named;
}

static void declare_sampled_image(Translator *translator, SpirvType *type)
{
    SpirvType *sampler = ARENA_NEW(translator->scratch, SpirvType);
    sampler->op = OpTypeSampler;
    make_opaque(translator, sampler, type_basic(TYPE_SAMPLER));
    const SpirvType *image = type_of_id(translator, literal_operand(translator, 0));
    reject_unless(translator, image->op == OpTypeImage, "its operand is not an image type");
    ARRAY_PUSH(translator->scratch, &type->members, image);
    ARRAY_PUSH(translator->scratch, &type->members, sampler);
    lay_out_struct(translator, type, false);
}

static const Type *float_type(Translator *translator)
{
    uint32_t bits = literal_operand(translator, 0);
    if (bits != 16 && bits != 32 && bits != 64) {
        reject_op(translator, "a width of %u bits is not supported", bits);
    }
    reject_unless(translator, operand_count(translator) == 1, "only IEEE 754 floats are supported");
    if (bits == 64) {
        require_capability(translator, CAPABILITY_FLOAT64);
    }
    return type_basic(bits == 16 ? TYPE_HALF : bits == 32 ? TYPE_FLOAT : TYPE_DOUBLE);
}

static void declare_integer(Translator *translator, SpirvType *type)
{
    uint32_t bits = literal_operand(translator, 0);
    if (bits == 0 || bits > WIDEST_INTEGER) {
        reject_op(translator, "a width of %u bits is not supported", bits);
    }
    uint32_t size = 1;
    while (8 * size < bits) {
        size *= 2;
    }
    type->c = type->dense = type_integer(size, false);
    if (8 * size == bits && size <= sizeof(uint64_t)) {
        return;
    }
    type->container = arena_copy(translator->scratch, type, sizeof *type);
    Type *odd = type_copy(translator->scratch, type->c);
    odd->alignment = MIN(size, sizeof(uint64_t)); // as LLVM aligns it
    odd->spelling = text_format(translator->scratch, "i%u", bits);
    type->op = OpTypeOddInt;
    type->odd_bits = bits;
    type->c = odd;
    translator->has_odd_integers = true;
}

static void declare_vector(Translator *translator, SpirvType *type)
{
    const SpirvType *lane = type_of_id(translator, literal_operand(translator, 0));
    uint32_t width = literal_operand(translator, 1);
    bool is_bool = lane->op == OpTypeBool;
    reject_unless(translator, lane->odd_bits <= 64, "a vector's integers have up to 64 bits");
    const Type *stored = is_bool ? type_basic(TYPE_UCHAR) : lane->c;
    type->element = lane;
    type->c = width > 1 ? type_vector(stored, width) : NULL;
    reject_unless(translator, type->c, "a vector has 2, 3, 4, 8 or 16 numbers or bools");
    type->dense = type_vector(stored, width == 3 ? 4 : width);
    if (is_bool) {
        Type *bools = type_copy(translator->scratch, type->c);
        bools->element = lane->c;
        bools->spelling = text_format(translator->scratch, "bool%u", width);
        type->c = bools;
    } else if (lane->container) {
        SpirvType *container = arena_copy(translator->scratch, type, sizeof *type);
        container->element = lane->container;
        type->container = container;
    }
}

static void declare_array(Translator *translator, SpirvType *type)
{
    type->element = sized_type(translator, type_of_id(translator, literal_operand(translator, 0)));
    stored_type(translator, type->element);
    uint64_t length = constant_operand(translator, 1);
    reject_unless(translator, length < TYPE_SIZE_LIMIT / MAX(type_size(type->element->c), 1),
                  "the type is too large");
    type->holds_image = type->element->holds_image && length > 0;
    type->c = type_array(translator->scratch, type->element->c, (uint32_t)length, false);
    type->dense = type_array(translator->scratch, type->element->dense, (uint32_t)length, false);
}

// Built-in variables are private copies.
static IrSpace space_of_storage(Translator *translator, uint32_t storage)
{
    switch (storage) {
    case STORAGE_CONSTANT:
        return IR_CONSTANT_SPACE;
    case STORAGE_INPUT:
    case STORAGE_FUNCTION:
        return IR_PRIVATE;
    case STORAGE_LOCAL:
        return IR_LOCAL;
    case STORAGE_GLOBAL:
        return IR_GLOBAL;
    case STORAGE_GENERIC:
        require_capability(translator, CAPABILITY_GENERIC_POINTER);
        return IR_GENERIC;
    default:
        reject_op(translator, "OpenCL has no storage class %u", storage);
    }
}

// OpenCL C's type keeps only the space, so it has no cycles and no depth.
const Type *pointer_in(Translator *translator, IrSpace space)
{
    const Type *target = type_in_space(translator->scratch, type_basic(TYPE_VOID), space);
    return type_pointer(translator->scratch, target, translator->request->target->pointer_bits / 8);
}

static IrImageKind image_kind(Translator *translator)
{
    uint32_t dimension = literal_operand(translator, 1);
    bool is_array = literal_operand(translator, 3);
    if (dimension == DIMENSION_1D) {
        return is_array ? IR_IMAGE_1D_ARRAY : IR_IMAGE_1D;
    }
    if (dimension == DIMENSION_2D) {
        return is_array ? IR_IMAGE_2D_ARRAY : IR_IMAGE_2D;
    }
    reject_unless(translator,
                  !is_array && (dimension == DIMENSION_3D || dimension == DIMENSION_BUFFER),
                  "OpenCL has no images of this shape");
    return dimension == DIMENSION_3D ? IR_IMAGE_3D : IR_IMAGE_1D_BUFFER;
}

static const Type *image_type(Translator *translator)
{
    static const IrImageAccess accesses[] = {IR_ACCESS_READ_ONLY, IR_ACCESS_WRITE_ONLY,
                                             IR_ACCESS_READ_WRITE};
    require_capability(translator, CAPABILITY_IMAGE_BASIC);
    reject_unless(translator, !literal_operand(translator, 4),
                  "multi-sample images are not supported");
    uint32_t access = operand_count(translator) > 7 ? literal_operand(translator, 7) : 0;
    reject_unless(translator, access < COUNT_OF(accesses), "there is no such access qualifier");
    if (accesses[access] == IR_ACCESS_READ_WRITE) {
        require_capability(translator, CAPABILITY_IMAGE_READ_WRITE);
    }
    IrImageKind kind = image_kind(translator);
    if (literal_operand(translator, 2) != 1) {
        return type_image(translator->scratch, kind, accesses[access]);
    }
    reject_unless(translator,
                  (kind == IR_IMAGE_2D || kind == IR_IMAGE_2D_ARRAY) &&
                      compile_target_has(translator->request->target, "cl_khr_depth_images"),
                  "the device has no depth images of this shape");
    return type_depth_image(translator->scratch, kind, accesses[access]);
}

// SPIR-V has no type for the packets.
static const Type *pipe_type(Translator *translator)
{
    uint32_t access = literal_operand(translator, 0);
    reject_unless(translator, access <= 1, "a pipe is either read or written");
    Arena *arena = translator->scratch;
    Type *pipe = type_copy(arena, type_pipe(arena, type_basic(TYPE_UCHAR),
                                            translator->request->target->pointer_bits / 8));
    pipe->access = access == 0 ? IR_ACCESS_READ_ONLY : IR_ACCESS_WRITE_ONLY;
    return pipe;
}

static void declare_function(Translator *translator, SpirvType *type)
{
    type->element = type_of_id(translator, literal_operand(translator, 0));
    reject_unless(translator, type->element->op != OpTypeFunction, "it returns a function");
    read_members(translator, type, 1);
    SpirvType outside = {.op = type->op, .c = type->c, .element = outside_type(type->element)};
    bool differs = type->element->outside;
    for (size_t i = 0; i < type->members.count; i++) {
        differs |= type->members.items[i]->outside != NULL;
        ARRAY_PUSH(translator->scratch, &outside.members, outside_type(type->members.items[i]));
    }
    type->outside = differs ? arena_copy(translator->scratch, &outside, sizeof outside) : NULL;
}

static void describe(Translator *translator, SpirvType *type)
{
    switch (type->op) {
    case OpTypeBool:
        type->c = type_basic(TYPE_BOOL);
        type->dense = type_basic(TYPE_UCHAR);
        break;
    case OpTypeInt:
        declare_integer(translator, type);
        break;
    case OpTypeFloat:
        type->c = float_type(translator);
        break;
    case OpTypeVector:
        declare_vector(translator, type);
        break;
    case OpTypeArray:
        declare_array(translator, type);
        break;
    case OpTypeStruct:
        declare_struct(translator, type);
        break;
    case OpTypeImage:
        make_opaque(translator, type, image_type(translator));
        break;
    case OpTypeSampledImage:
        declare_sampled_image(translator, type);
        break;
    case OpTypeSampler:
        make_opaque(translator, type, type_basic(TYPE_SAMPLER));
        break;
    case OpTypeEvent:
        make_opaque(translator, type, type_basic(TYPE_EVENT));
        break;
    case OpTypePipe:
        type->c = pipe_type(translator);
        break;
    case OpTypeReserveId:
        type->c = type_basic(TYPE_RESERVATION);
        break;
    case OpTypeQueue:
        type->c = type_basic(TYPE_QUEUE);
        break;
    case OpTypeDeviceEvent:
        type->c = type_basic(TYPE_DEVICE_EVENT);
        break;
    case OpTypeFunction:
        declare_function(translator, type);
        break;
    default:
        break;
    }
}

// A struct may point to itself, so a pointer type can be announced before its target is known.
static void declare_pointer(Translator *translator)
{
    bool is_announcement = current_op(translator) == OpTypeForwardPointer;
    SpirvId id = is_announcement ? literal_operand(translator, 0) : translator->reader.at->result;
    reject_unless(translator, reader_definition(&translator->reader, id)->op == OpTypePointer,
                  "it does not announce a pointer type");
    IrSpace space = space_of_storage(translator, literal_operand(translator, is_announcement));
    const SpirvType *target =
        is_announcement ? NULL : type_of_id(translator, literal_operand(translator, 1));
    Meaning *meaning = meaning_of(translator, id);
    if (!meaning->type) {
        const Type *c = pointer_in(translator, space);
        SpirvType type = {.op = OpTypePointer, .c = c, .dense = c, .space = space};
        meaning->type = arena_copy(translator->scratch, &type, sizeof type);
    }
    reject_unless(translator, meaning->type->space == space,
                  "it was announced with another storage class");
    meaning->type->element = target ? stored_type(translator, target) : meaning->type->element;
}

Value translate_op_type(Translator *translator)
{
    SpirvOp op = current_op(translator);
    if (op == OpTypePointer || op == OpTypeForwardPointer) {
        declare_pointer(translator);
        return (Value){0};
    }
    SpirvType *type = ARENA_NEW(translator->scratch, SpirvType);
    *type = (SpirvType){.op = op, .c = type_basic(TYPE_VOID)};
    describe(translator, type);
    type->dense = type->dense ? type->dense : type->c;
    if (type_depth(type->c) > TYPE_DEPTH_LIMIT) {
        reject_op(translator, "types are nested more than %d deep", TYPE_DEPTH_LIMIT);
    }
    meaning_of(translator, translator->reader.at->result)->type = type;
    return (Value){0};
}
