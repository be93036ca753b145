// A new value goes at the end of its list. Nothing is ever moved or removed: if the IR drops a
// value, its place stays, and migrate.c says what the reader makes of it.
#include "compiler/ir/format/numbering.h"

static const uint8_t ops[] = {
    IR_CONSTANT,
    IR_PARAMETER,
    IR_ARGUMENT,
    IR_ADDRESS,
    IR_PRINTF_BUFFER,
    IR_TRAIT,
    IR_GLOBAL_ID,
    IR_LOCAL_ID,
    IR_GROUP_ID,
    IR_GLOBAL_SIZE,
    IR_LOCAL_SIZE,
    IR_GROUP_COUNT,
    IR_GLOBAL_OFFSET,
    IR_DIMENSIONS,
    IR_ADD,
    IR_SUB,
    IR_MUL,
    IR_SMULHI,
    IR_UMULHI,
    IR_SDIV,
    IR_UDIV,
    IR_SREM,
    IR_UREM,
    IR_AND,
    IR_OR,
    IR_XOR,
    IR_SHL,
    IR_LSHR,
    IR_ASHR,
    IR_SMIN,
    IR_SMAX,
    IR_UMIN,
    IR_UMAX,
    IR_CLZ,
    IR_POPCOUNT,
    IR_EQ,
    IR_NE,
    IR_SLT,
    IR_SLE,
    IR_ULT,
    IR_ULE,
    IR_FADD,
    IR_FSUB,
    IR_FMUL,
    IR_FDIV,
    IR_FSQRT,
    IR_FNEG,
    IR_FABS,
    IR_FMA,
    IR_FMAD,
    IR_FMIN,
    IR_FMAX,
    IR_FLOOR,
    IR_CEIL,
    IR_FTRUNC,
    IR_RINT,
    IR_FEQ,
    IR_FNE,
    IR_FLT,
    IR_FLE,
    IR_LIBM,
    IR_GPU_RSQRT,
    IR_GPU_EXP2,
    IR_GPU_LOG2,
    IR_GPU_SIN,
    IR_GPU_COS,
    IR_TRUNC,
    IR_ZEXT,
    IR_SEXT,
    IR_FLOAT_TO_SINT,
    IR_FLOAT_TO_UINT,
    IR_SINT_TO_FLOAT,
    IR_UINT_TO_FLOAT,
    IR_FLOAT_RESIZE,
    IR_BITCAST,
    IR_POINTER_TO_INT,
    IR_INT_TO_POINTER,
    IR_SELECT,
    IR_OFFSET,
    IR_LOAD,
    IR_STORE,
    IR_ATOMIC,
    IR_FENCE,
    IR_BARRIER,
    IR_IF,
    IR_LOOP,
    IR_EXIT,
    IR_PHI,
    IR_RESULT,
    IR_CALL,
    IR_RETURN,
    IR_LABEL,
    IR_GOTO,
    IR_SUB_GROUP_SIZE,
    IR_SHUFFLE,
    IR_RANGE_REST,
    IR_SPACE_OF,
    IR_BALLOT,
    IR_SUB_GROUP_BARRIER,
    IR_GROUP_SCRATCH,
    IR_CHECK,
    IR_IMAGE_QUERY,
    IR_IMAGE_READ,
    IR_IMAGE_SAMPLE,
    IR_IMAGE_WRITE,
    IR_ENQUEUE_BUFFER,
    IR_KERNEL_NUMBER,
    IR_HALF_TO_FLOAT,
    IR_FLOAT_TO_HALF,
};
const Numbering stored_ops = {"op", ops, sizeof ops};

static const uint8_t types[] = {
    IR_VOID, IR_BOOL, IR_I8, IR_I16, IR_I32, IR_I64, IR_F32, IR_F64, IR_POINTER, IR_F16,
};
const Numbering stored_types = {"type", types, sizeof types};
_Static_assert(sizeof types <= FIRST_DISTANCE_CODE, "an operand's code can name every type");

static const uint8_t spaces[] = {
    IR_PRIVATE, IR_GLOBAL, IR_CONSTANT_SPACE, IR_LOCAL, IR_GENERIC,
};
const Numbering stored_spaces = {"address space", spaces, sizeof spaces};

static const uint8_t traits[] = {
    IR_TRAIT_FMA,       IR_TRAIT_GPU_MATH,   IR_TRAIT_DENORMALS,
    IR_TRAIT_FP64,      IR_TRAIT_CHECKED,    IR_TRAIT_RELAXED_ATOMICS,
    IR_TRAIT_TRUNCATES, IR_TRAIT_CLOSE_EXP2, IR_TRAIT_HALF_CONVERSIONS,
};
const Numbering stored_traits = {"trait", traits, sizeof traits};

static const uint8_t libm_functions[] = {
    IR_LIBM_ACOS,  IR_LIBM_ACOSH, IR_LIBM_ASIN,  IR_LIBM_ASINH, IR_LIBM_ATAN,   IR_LIBM_ATAN2,
    IR_LIBM_ATANH, IR_LIBM_CBRT,  IR_LIBM_COS,   IR_LIBM_COSH,  IR_LIBM_ERF,    IR_LIBM_ERFC,
    IR_LIBM_EXP,   IR_LIBM_EXP2,  IR_LIBM_EXPM1, IR_LIBM_FMOD,  IR_LIBM_HYPOT,  IR_LIBM_LGAMMA,
    IR_LIBM_LOG,   IR_LIBM_LOG10, IR_LIBM_LOG1P, IR_LIBM_LOG2,  IR_LIBM_POW,    IR_LIBM_REMAINDER,
    IR_LIBM_SIN,   IR_LIBM_SINH,  IR_LIBM_TAN,   IR_LIBM_TANH,  IR_LIBM_TGAMMA,
};
const Numbering stored_libm_functions = {"libm function", libm_functions, sizeof libm_functions};

static const uint8_t atomics[] = {
    IR_ATOMIC_ADD,  IR_ATOMIC_AND,  IR_ATOMIC_OR,   IR_ATOMIC_XOR,      IR_ATOMIC_SMIN,
    IR_ATOMIC_SMAX, IR_ATOMIC_UMIN, IR_ATOMIC_UMAX, IR_ATOMIC_EXCHANGE, IR_ATOMIC_COMPARE_EXCHANGE,
    IR_ATOMIC_LOAD,
};
const Numbering stored_atomics = {"atomic", atomics, sizeof atomics};

static const uint8_t fences[] = {
    0,
    IR_FENCE_LOCAL,
    IR_FENCE_GLOBAL,
    IR_FENCE_LOCAL | IR_FENCE_GLOBAL,
};
const Numbering stored_fences = {"set of fences", fences, sizeof fences};

static const uint8_t argument_kinds[] = {
    IR_ARGUMENT_VALUE, IR_ARGUMENT_BUFFER,  IR_ARGUMENT_LOCAL,
    IR_ARGUMENT_IMAGE, IR_ARGUMENT_SAMPLER,
};
const Numbering stored_argument_kinds = {"kind of argument", argument_kinds, sizeof argument_kinds};

static const uint8_t image_kinds[] = {
    IR_IMAGE_1D, IR_IMAGE_1D_ARRAY, IR_IMAGE_1D_BUFFER, IR_IMAGE_2D, IR_IMAGE_2D_ARRAY, IR_IMAGE_3D,
};
const Numbering stored_image_kinds = {"kind of image", image_kinds, sizeof image_kinds};

static const uint8_t image_accesses[] = {
    IR_ACCESS_NONE,
    IR_ACCESS_READ_ONLY,
    IR_ACCESS_WRITE_ONLY,
    IR_ACCESS_READ_WRITE,
};
const Numbering stored_image_accesses = {"image access", image_accesses, sizeof image_accesses};

static const uint8_t image_queries[] = {
    IR_QUERY_CHANNEL_ORDER, IR_QUERY_CHANNEL_TYPE, IR_QUERY_WIDTH, IR_QUERY_HEIGHT, IR_QUERY_DEPTH,
};
const Numbering stored_image_queries = {"image query", image_queries, sizeof image_queries};

static const uint8_t texels[] = {
    IR_TEXEL_FLOAT,
    IR_TEXEL_SINT,
    IR_TEXEL_UINT,
};
const Numbering stored_texels = {"kind of texel", texels, sizeof texels};

// Stored code computes with these numbers, so no list can translate them.
_Static_assert(IR_PRIVATE == 0 && IR_GLOBAL == 1 && IR_LOCAL == 3, "what `space_of` gives");
_Static_assert(offsetof(IrRangeRest, group_shortfall) == 96, "the words of `range_rest`");
_Static_assert(IR_IMAGE_HEADER_OFFSET + offsetof(IrImageHeader, pixel_size) == 36, "an image");

const Numbering *numbering_of_field(IrField field)
{
    switch (field) {
    case IR_FIELD_TRAIT:
        return &stored_traits;
    case IR_FIELD_LIBM:
        return &stored_libm_functions;
    case IR_FIELD_ATOMIC:
        return &stored_atomics;
    case IR_FIELD_FENCES:
        return &stored_fences;
    case IR_FIELD_IMAGE_QUERY:
        return &stored_image_queries;
    default:
        return NULL;
    }
}
