// The types of OpenCL C, their layout and their spelling. A type never changes once it is made, and
// types are compared by structure.
#pragma once

#include "compiler/front/opencl_c/token.h"
#include "compiler/ir/module.h"

// Arithmetic kinds are in order of rank, and each signed kind is followed by its unsigned one.
typedef enum TypeKind {
    TYPE_ERROR, // of something already reported, so that it causes no second message
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_CHAR,
    TYPE_UCHAR,
    TYPE_SHORT,
    TYPE_USHORT,
    TYPE_INT,
    TYPE_UINT,
    TYPE_LONG,
    TYPE_ULONG,
    TYPE_INT128, // long long
    TYPE_UINT128,
    TYPE_HALF,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_SAMPLER,
    TYPE_EVENT,
    TYPE_QUEUE, // the three handles
    TYPE_DEVICE_EVENT,
    TYPE_RESERVATION,
    TYPE_IMAGE,
    TYPE_PIPE,
    TYPE_VECTOR,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_UNION,
    TYPE_FUNCTION,
    TYPE_BLOCK, // as it is declared; a block itself is a struct of what it captures
} TypeKind;

enum {
    VECTOR_WIDTH_LIMIT = 16,
    TYPE_DEPTH_LIMIT = 128,
    TYPE_SIZE_LIMIT = INT32_MAX,
};

typedef struct Qualifiers {
    bool is_const : 1;
    bool is_volatile : 1;
    bool is_restrict : 1;
    bool has_space : 1; // the source names one; otherwise `space` is the default
    IrSpace space : 4;
} Qualifiers;

typedef struct Type Type;
typedef struct Symbol Symbol;
typedef ARRAY(Symbol *) SymbolList;

typedef struct Field {
    Name *name; // NULL for an anonymous struct or union
    Location location;
    const Type *type;
    uint32_t offset;
    uint32_t alignment; // as an attribute asks, or 0; once it is laid out, as it lies
    bool is_packed;
    uint32_t index; // of the record's own field that is, or holds, this one
} Field;

// A struct or union, which is completed in place.
typedef struct Record {
    const Name *name; // its tag, or else its first typedef; may be NULL
    ARRAY(Field) fields;
    Map members; // from Name * to Field *, with the members of anonymous fields
    uint32_t size;
    uint32_t alignment;
    uint16_t depth;
    bool is_complete;
    bool is_being_defined;
    bool is_packed; // as its declarations so far say
    bool has_const;
    bool has_pointer;         // at any depth
    const Type *private_part; // a type in it that a host cannot pass, or NULL
    Symbol *block;            // the function of a block, which takes the record first; else NULL
    const Type *block_type;
} Record;

struct Type {
    TypeKind kind : 8;
    IrImageKind image_kind : 4;
    IrImageAccess access : 4;
    bool is_depth : 1;         // of an image
    bool is_pointer_sized : 1; // size_t or one of its kin
    bool is_unsized : 1;       // an array of unknown length
    bool is_gnu_vector : 1;    // from `vector_size`: a cast keeps its bits
    uint16_t depth;
    Qualifiers qualifiers; // an array has its element's
    uint32_t size;
    uint32_t alignment;   // 0: the record's
    uint32_t length;      // of a vector or an array
    const Type *element;  // of a vector, array or pipe; a pointer's target; a function's result
    const char *spelling; // a keyword, a tag or a typedef's name; NULL if it is derived
    union {
        Record *record;
        const SymbolList *parameters;
    };
};

const Type *type_basic(TypeKind kind); // those before TYPE_IMAGE
const Type *type_integer(unsigned size, bool is_signed);
const Type *type_vector(const Type *element, unsigned width); // NULL if there is none; 1 is scalar
const Type *type_image(Arena *arena, IrImageKind kind, IrImageAccess access);
const Type *type_depth_image(Arena *arena, IrImageKind kind,
                             IrImageAccess access); // 2D, or an array
const Type *type_pipe(Arena *arena, const Type *packet, unsigned pointer_size);
const Type *type_pointer(Arena *arena, const Type *target, unsigned pointer_size);
const Type *type_array(Arena *arena, const Type *element, uint32_t length, bool is_unsized);
const Type *type_function(Arena *arena, const Type *result, const SymbolList *parameters);
const Type *type_block(Arena *arena, const Type *function);
Type *type_copy(Arena *arena, const Type *type);
const Type *type_aligned(Arena *arena, const Type *type, uint32_t alignment);

// Adds to the qualifiers that the type has. A space replaces the type's own.
const Type *type_qualified(Arena *arena, const Type *type, Qualifiers qualifiers);
const Type *type_in_space(Arena *arena, const Type *type, IrSpace space);
const Type *type_unqualified(Arena *arena, const Type *type);

// Ignores the outermost qualifiers.
bool type_equal(const Type *a, const Type *b);

uint32_t type_size(const Type *type);
uint32_t type_alignment(const Type *type);
unsigned type_depth(const Type *type);
bool type_is_complete(const Type *type);
const Type *type_without_arrays(const Type *type);
const Field *type_member(const Type *record, const Name *name);

const char *type_name(Arena *arena, const Type *type);
const char *type_space_name(IrSpace space);

// Whether a variable of the type lasts as long as its program.
static inline bool type_is_static(const Type *type)
{
    return type->qualifiers.space == IR_CONSTANT_SPACE || type->qualifiers.space == IR_GLOBAL;
}

// Whether every pointer to the space `inner` is also one to `outer`.
static inline bool type_space_includes(IrSpace outer, IrSpace inner)
{
    return outer == inner || (outer == IR_GENERIC && inner != IR_CONSTANT_SPACE);
}

static inline bool type_spaces_overlap(IrSpace a, IrSpace b)
{
    return type_space_includes(a, b) || type_space_includes(b, a);
}

// A value that is no aggregate is a few IR scalars, its parts.
unsigned type_part_count(const Type *type);
IrType type_part(const Type *type, unsigned index);
uint32_t type_part_size(const Type *type); // not of an image, whose parts differ
uint32_t type_part_offset(const Type *type, unsigned index);

static inline bool type_is_integer(const Type *type)
{
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_UINT128;
}

static inline bool type_is_int128(const Type *type)
{
    return type->kind == TYPE_INT128 || type->kind == TYPE_UINT128;
}

static inline bool type_has_half_lanes(const Type *type)
{
    return (type->kind == TYPE_VECTOR ? type->element : type)->kind == TYPE_HALF;
}

static inline bool type_is_float(const Type *type)
{
    return type->kind >= TYPE_HALF && type->kind <= TYPE_DOUBLE;
}

static inline bool type_is_signed(const Type *type)
{
    return type->kind == TYPE_CHAR || type->kind == TYPE_SHORT || type->kind == TYPE_INT ||
           type->kind == TYPE_LONG || type->kind == TYPE_INT128;
}

static inline bool type_is_arithmetic(const Type *type)
{
    return type_is_integer(type) || type_is_float(type);
}

static inline bool type_is_scalar(const Type *type)
{
    return type_is_arithmetic(type) || type->kind == TYPE_POINTER;
}

// A number that only the built-in functions understand, and that is 0 if it names nothing.
static inline bool type_is_handle(const Type *type)
{
    return type->kind >= TYPE_QUEUE && type->kind <= TYPE_RESERVATION;
}

// Only a parameter can have such a type, and it has no address.
static inline bool type_is_memory_object(const Type *type)
{
    return type->kind == TYPE_IMAGE || type->kind == TYPE_PIPE;
}

static inline bool type_is_record(const Type *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

static inline bool type_is_aggregate(const Type *type)
{
    return type_is_record(type) || type->kind == TYPE_ARRAY;
}

// A vector's element; any other type is its own only lane.
static inline const Type *type_lane(const Type *type)
{
    return type->kind == TYPE_VECTOR ? type->element : type;
}

static inline unsigned type_width(const Type *type)
{
    return type->kind == TYPE_VECTOR ? type->length : 1;
}
