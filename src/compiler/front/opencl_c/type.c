// Makes, compares, measures and spells types. Scalars and vectors are shared constants.
#include "compiler/front/opencl_c/type.h"

#include "compiler/front/opencl_c/tree.h"

enum {
    IMAGE_SIZE = 64, // the language wants a power of two
};

_Static_assert(IR_IMAGE_HEADER_OFFSET + sizeof(IrImageHeader) <= IMAGE_SIZE, "an image fits");

#define BASIC(type_kind, name, bytes)                                                              \
    [type_kind] = {.kind = (type_kind), .size = (bytes), .alignment = (bytes), .spelling = (name)}

static const Type basic_types[] = {
    BASIC(TYPE_ERROR, "<error>", 1),
    BASIC(TYPE_VOID, "void", 1),
    BASIC(TYPE_BOOL, "bool", 1),
    BASIC(TYPE_CHAR, "char", 1),
    BASIC(TYPE_UCHAR, "uchar", 1),
    BASIC(TYPE_SHORT, "short", 2),
    BASIC(TYPE_USHORT, "ushort", 2),
    BASIC(TYPE_INT, "int", 4),
    BASIC(TYPE_UINT, "uint", 4),
    BASIC(TYPE_LONG, "long", 8),
    BASIC(TYPE_ULONG, "ulong", 8),
    BASIC(TYPE_INT128, "long long", 16),
    BASIC(TYPE_UINT128, "unsigned long long", 16),
    BASIC(TYPE_HALF, "half", 2),
    BASIC(TYPE_FLOAT, "float", 4),
    BASIC(TYPE_DOUBLE, "double", 8),
    BASIC(TYPE_SAMPLER, "sampler_t", 4),
    BASIC(TYPE_EVENT, "event_t", 4),
    BASIC(TYPE_QUEUE, "queue_t", 8),
    BASIC(TYPE_DEVICE_EVENT, "clk_event_t", 8),
    BASIC(TYPE_RESERVATION, "reserve_id_t", 8),
};

#define VECTOR(lane, name, bytes, width)                                                           \
    {                                                                                              \
        .kind = TYPE_VECTOR, .size = (bytes), .alignment = (bytes), .length = (width),             \
        .element = &basic_types[lane], .spelling = #name #width                                    \
    }
#define VECTORS(lane, name, bytes)                                                                 \
    [lane] = {VECTOR(lane, name, 2 * (bytes), 2), VECTOR(lane, name, 4 * (bytes), 3),              \
              VECTOR(lane, name, 4 * (bytes), 4), VECTOR(lane, name, 8 * (bytes), 8),              \
              VECTOR(lane, name, 16 * (bytes), 16)}

static const Type vector_types[][5] = {
    VECTORS(TYPE_CHAR, char, 1),     VECTORS(TYPE_UCHAR, uchar, 1),   VECTORS(TYPE_SHORT, short, 2),
    VECTORS(TYPE_USHORT, ushort, 2), VECTORS(TYPE_INT, int, 4),       VECTORS(TYPE_UINT, uint, 4),
    VECTORS(TYPE_LONG, long, 8),     VECTORS(TYPE_ULONG, ulong, 8),   VECTORS(TYPE_HALF, half, 2),
    VECTORS(TYPE_FLOAT, float, 4),   VECTORS(TYPE_DOUBLE, double, 8),
};

const Type *type_basic(TypeKind kind)
{
    return &basic_types[kind];
}

const Type *type_integer(unsigned size, bool is_signed)
{
    return &basic_types[TYPE_CHAR + 2 * floor_log2(size) + !is_signed];
}

const Type *type_vector(const Type *element, unsigned width)
{
    if (width == 1) {
        return element;
    }
    if (element->kind >= COUNT_OF(vector_types)) {
        return NULL;
    }
    const Type *row = vector_types[element->kind];
    for (size_t i = 0; i < COUNT_OF(vector_types[0]); i++) {
        if (row[i].length == width && width > 0) {
            return &row[i];
        }
    }
    return NULL;
}

Type *type_copy(Arena *arena, const Type *type)
{
    return arena_copy(arena, type, sizeof *type);
}

const Type *type_image(Arena *arena, IrImageKind kind, IrImageAccess access)
{
    static const char *const names[] = {"image1d_t", "image1d_array_t", "image1d_buffer_t",
                                        "image2d_t", "image2d_array_t", "image3d_t"};
    return type_copy(arena, &(Type){.kind = TYPE_IMAGE,
                                    .image_kind = kind,
                                    .access = access,
                                    .size = IMAGE_SIZE,
                                    .alignment = IR_POINTER_SLOT_SIZE,
                                    .spelling = names[kind]});
}

const Type *type_depth_image(Arena *arena, IrImageKind kind, IrImageAccess access)
{
    Type *type = type_copy(arena, type_image(arena, kind, access));
    type->spelling = kind == IR_IMAGE_2D ? "image2d_depth_t" : "image2d_array_depth_t";
    type->is_depth = true;
    return type;
}

const Type *type_pipe(Arena *arena, const Type *packet, unsigned pointer_size)
{
    Type *pipe = type_copy(arena, type_pointer(arena, packet, pointer_size));
    pipe->kind = TYPE_PIPE;
    pipe->spelling = text_format(arena, "pipe %s", type_name(arena, packet));
    return pipe;
}

const Type *type_pointer(Arena *arena, const Type *target, unsigned pointer_size)
{
    // A record ends the chain that comparing and spelling follow.
    return type_copy(arena, &(Type){.kind = TYPE_POINTER,
                                    .depth = target->depth + 1,
                                    .size = pointer_size,
                                    .alignment = pointer_size,
                                    .element = target});
}

const Type *type_array(Arena *arena, const Type *element, uint32_t length, bool is_unsized)
{
    return type_copy(arena, &(Type){.kind = TYPE_ARRAY,
                                    .is_unsized = is_unsized,
                                    .depth = type_depth(element) + 1,
                                    .qualifiers = element->qualifiers,
                                    .size = (uint32_t)align_up(length * type_size(element),
                                                               type_alignment(element)),
                                    .alignment = type_alignment(element),
                                    .length = length,
                                    .element = element});
}

const Type *type_function(Arena *arena, const Type *result, const SymbolList *parameters)
{
    return type_copy(arena, &(Type){.kind = TYPE_FUNCTION,
                                    .depth = result->depth + 1,
                                    .size = 1,
                                    .alignment = 1,
                                    .element = result,
                                    .parameters = parameters});
}

const Type *type_block(Arena *arena, const Type *function)
{
    return type_copy(arena, &(Type){.kind = TYPE_BLOCK,
                                    .depth = function->depth + 1,
                                    .size = 1,
                                    .alignment = 1,
                                    .element = function});
}

const Type *type_aligned(Arena *arena, const Type *type, uint32_t alignment)
{
    Type *result = type_copy(arena, type);
    result->alignment = alignment;
    return result;
}

static bool qualifiers_are_empty(Qualifiers qualifiers)
{
    return !qualifiers.is_const && !qualifiers.is_volatile && !qualifiers.is_restrict &&
           !qualifiers.has_space;
}

const Type *type_qualified(Arena *arena, const Type *type, Qualifiers qualifiers)
{
    if (qualifiers_are_empty(qualifiers) || type->kind == TYPE_ERROR) {
        return type;
    }
    Type *result = type_copy(arena, type);
    result->qualifiers.is_const |= qualifiers.is_const;
    result->qualifiers.is_volatile |= qualifiers.is_volatile;
    result->qualifiers.is_restrict |= qualifiers.is_restrict;
    if (qualifiers.has_space) {
        result->qualifiers.has_space = true;
        result->qualifiers.space = qualifiers.space;
    }
    if (type->kind == TYPE_ARRAY) {
        result->element = type_qualified(arena, type->element, qualifiers);
    }
    return result;
}

const Type *type_in_space(Arena *arena, const Type *type, IrSpace space)
{
    return type_qualified(arena, type, (Qualifiers){.has_space = true, .space = space});
}

const Type *type_unqualified(Arena *arena, const Type *type)
{
    if (qualifiers_are_empty(type->qualifiers)) {
        return type;
    }
    if (type->kind < TYPE_IMAGE && type->spelling == basic_types[type->kind].spelling) {
        return &basic_types[type->kind];
    }
    Type *result = type_copy(arena, type);
    result->qualifiers = (Qualifiers){0};
    return result;
}

static bool parameters_equal(const SymbolList *a, const SymbolList *b)
{
    if (a->count != b->count) {
        return false;
    }
    for (size_t i = 0; i < a->count; i++) {
        if (!type_equal(a->items[i]->type, b->items[i]->type)) {
            return false;
        }
    }
    return true;
}

static bool qualifiers_equal(Qualifiers a, Qualifiers b)
{
    return a.is_const == b.is_const && a.is_volatile == b.is_volatile && a.space == b.space;
}

bool type_equal(const Type *a, const Type *b)
{
    if (a == b) {
        return true;
    }
    if (a->kind != b->kind) {
        return false;
    }
    switch (a->kind) {
    case TYPE_IMAGE:
        return a->image_kind == b->image_kind && a->is_depth == b->is_depth &&
               a->access == b->access;
    case TYPE_PIPE:
        return a->access == b->access && type_equal(a->element, b->element);
    case TYPE_VECTOR:
        return a->length == b->length && a->element->kind == b->element->kind;
    case TYPE_POINTER:
        return qualifiers_equal(a->element->qualifiers, b->element->qualifiers) &&
               type_equal(a->element, b->element);
    case TYPE_ARRAY:
        return (a->length == b->length || a->is_unsized || b->is_unsized) &&
               type_equal(a->element, b->element);
    case TYPE_STRUCT:
    case TYPE_UNION:
        return a->record == b->record;
    case TYPE_BLOCK:
        return type_equal(a->element, b->element);
    case TYPE_FUNCTION:
        return type_equal(a->element, b->element) && parameters_equal(a->parameters, b->parameters);
    default:
        return true;
    }
}

uint32_t type_size(const Type *type)
{
    return type_is_record(type) ? type->record->size : type->size;
}

uint32_t type_alignment(const Type *type)
{
    return type->alignment ? type->alignment : MAX(type->record->alignment, 1);
}

unsigned type_depth(const Type *type)
{
    return type_is_record(type) ? type->record->depth : type->depth;
}

bool type_is_complete(const Type *type)
{
    if (type_is_record(type)) {
        return type->record->is_complete;
    }
    return type->kind != TYPE_VOID && type->kind < TYPE_FUNCTION && !type->is_unsized;
}

const Type *type_without_arrays(const Type *type)
{
    while (type->kind == TYPE_ARRAY) {
        type = type->element;
    }
    return type;
}

const Field *type_member(const Type *record, const Name *name)
{
    return map_get(&record->record->members, &name, sizeof name);
}

const char *type_space_name(IrSpace space)
{
    static const char *const names[] = {"private", "global", "constant", "local", "generic"};
    return names[space];
}

static void spell_qualifiers(Text *text, const Type *type)
{
    static const char *const accesses[] = {"", "read_only ", "write_only ", "read_write "};
    text_append(text, type->qualifiers.is_const ? "const " : "");
    text_append(text, type->qualifiers.is_volatile ? "volatile " : "");
    if (type->qualifiers.has_space) {
        text_printf(text, "%s ", type_space_name(type->qualifiers.space));
    }
    text_append(text, accesses[type->access]);
}

// `declarator` is what has been derived from `type` so far, such as "*[4]".
static void spell(Text *text, const Type *type, const char *declarator)
{
    Arena *arena = text->arena;
    if (type->spelling) {
        spell_qualifiers(text, type);
        text_printf(text, "%s%s%s", type->spelling, *declarator && *declarator != '[' ? " " : "",
                    declarator);
    } else if (type->kind == TYPE_POINTER) {
        bool needs_parentheses = type->element->kind == TYPE_ARRAY && !type->element->spelling;
        const char *inner =
            text_format(arena, "*%s%s", type->qualifiers.is_const ? "const" : "", declarator);
        spell(text, type->element, needs_parentheses ? text_format(arena, "(%s)", inner) : inner);
    } else if (type->kind == TYPE_BLOCK) {
        spell(text, type->element, text_format(arena, "(^%s)", declarator));
    } else if (type->kind == TYPE_FUNCTION) {
        spell(text, type->element, text_format(arena, "%s()", declarator));
    } else if (type->is_unsized) {
        spell(text, type->element, text_format(arena, "%s[]", declarator));
    } else {
        spell(text, type->element, text_format(arena, "%s[%u]", declarator, type->length));
    }
}

const char *type_name(Arena *arena, const Type *type)
{
    Text text = {.arena = arena};
    spell(&text, type, "");
    return text_string(&text);
}

unsigned type_part_count(const Type *type)
{
    if (type->kind == TYPE_IMAGE) {
        return 1 + sizeof(IrImageHeader) / sizeof(uint32_t);
    }
    if (type_is_int128(type)) {
        return 2;
    }
    return type->kind == TYPE_VOID || type_is_aggregate(type) ? 0 : type_width(type);
}

IrType type_part(const Type *type, unsigned index)
{
    const Type *lane = type_lane(type);
    switch (lane->kind) {
    case TYPE_VOID:
        return IR_VOID;
    case TYPE_BOOL:
        return IR_BOOL;
    case TYPE_FLOAT:
        return IR_F32;
    case TYPE_DOUBLE:
        return IR_F64;
    case TYPE_POINTER:
    case TYPE_PIPE:
        return IR_POINTER;
    case TYPE_IMAGE:
        return index == 0 ? IR_POINTER : IR_I32;
    default:
        return ir_integer_type(8 * type_part_size(type));
    }
}

uint32_t type_part_size(const Type *type)
{
    return type_is_int128(type) ? sizeof(uint64_t) : type_lane(type)->size;
}

uint32_t type_part_offset(const Type *type, unsigned index)
{
    if (type->kind == TYPE_IMAGE && index > 0) {
        return IR_IMAGE_HEADER_OFFSET + (index - 1) * (uint32_t)sizeof(uint32_t);
    }
    return index * type_part_size(type);
}
