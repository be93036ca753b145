// A compiled program: functions, program-scope variables, and what the host must know of each
// kernel. A finished module is never changed, so any number of threads may read it.
#pragma once

#include "compiler/ir/ir.h"
#include "support/text.h"

typedef enum IrArgumentKind {
    IR_ARGUMENT_VALUE,
    IR_ARGUMENT_BUFFER, // a global or constant pointer, or a pipe if it has an `access`
    IR_ARGUMENT_LOCAL,
    IR_ARGUMENT_IMAGE,   // a pointer to the pixels, and an IrImageHeader at IR_IMAGE_HEADER_OFFSET
    IR_ARGUMENT_SAMPLER, // 32 bits of CLK_ flags
} IrArgumentKind;

typedef enum IrImageAccess {
    IR_ACCESS_NONE,
    IR_ACCESS_READ_ONLY,
    IR_ACCESS_WRITE_ONLY,
    IR_ACCESS_READ_WRITE,
} IrImageAccess;

// Images are linear memory. A layer of an array is a slice; unused sizes are 1.
typedef struct IrImageHeader {
    uint32_t channel_order; // the host's CL_ values, which the CLK_ macros equal
    uint32_t channel_type;
    uint32_t width;
    uint32_t height;
    uint32_t depth; // or layers
    uint32_t row_pitch;
    uint32_t slice_pitch;
    uint32_t pixel_size;
} IrImageHeader;

enum {
    IR_POINTER_SLOT_SIZE = 8, // in the argument block, whatever a pointer's width
    IR_IMAGE_HEADER_OFFSET = IR_POINTER_SLOT_SIZE,
    IR_VARIABLES_ADDRESS_OFFSET = IR_POINTER_SLOT_SIZE, // see IR_HIDDEN_VARIABLES
    PRINTF_BUFFER_SIZE = 1 << 20,                       // behind IR_HIDDEN_PRINTF
};

// The CLK_ macros of a sampler, which are Clang's.
typedef enum IrSamplerFlag {
    IR_SAMPLER_NORMALIZED = 1,
    IR_SAMPLER_CLAMP_TO_EDGE = 2,
    IR_SAMPLER_CLAMP = 4,
    IR_SAMPLER_REPEAT = 6,
    IR_SAMPLER_MIRRORED_REPEAT = 8,
    IR_SAMPLER_NEAREST = 0x10,
    IR_SAMPLER_LINEAR = 0x20,
} IrSamplerFlag;

typedef struct IrArgument {
    IrArgumentKind kind;
    uint32_t offset; // in the argument block; a multiple of 8
    uint32_t size;   // there
    IrSpace space;
    IrImageKind image_kind;
    IrImageAccess access;
    const char *name;
    const char *type_name; // as clGetKernelArgInfo spells it
    bool is_const;
    bool is_restrict;
    bool is_volatile;
    bool is_queue; // a value of 64 bits
} IrArgument;

static inline bool ir_is_pipe(const IrArgument *argument)
{
    return argument->kind == IR_ARGUMENT_BUFFER && argument->access != IR_ACCESS_NONE;
}

// A range whose last groups are smaller runs as several launches, each with groups of one size.
// This is what such a part lacks of the whole, by dimension; for any other launch it is all zero.
typedef struct IrRangeRest {
    uint64_t items_before[3];
    uint64_t groups_before[3];
    uint64_t other_items[3];
    uint64_t other_groups[3];
    uint64_t group_shortfall[3]; // from the enqueued size
} IrRangeRest;

// What the runtime passes without the program's knowledge. ir_finish_module gives a kernel those
// that it needs, after its own arguments, and devices treat them like any other.
typedef enum IrHidden {
    // The buffer of program_variables.h. After the pointer, 64 bits hold the address by which
    // kernels know it. That is the same on a GPU as on the CPU, to which any launch may move.
    IR_HIDDEN_VARIABLES,
    // 32 bits for each visible argument, with the size of a local one. They tell whether a generic
    // pointer is local.
    IR_HIDDEN_LOCAL_SIZES,
    IR_HIDDEN_PRINTF,     // a buffer
    IR_HIDDEN_RANGE_REST, // an IrRangeRest
    IR_HIDDEN_ENQUEUE,    // the buffer of enqueue_format.h
    IR_HIDDEN_COUNT,
} IrHidden;

typedef struct IrKernel {
    const char *name;
    IrFunction *entry; // has no parameters: it reads `argument`s, and calls the kernel's function
    ARRAY(IrArgument) arguments;
    uint32_t argument_block_size;
    uint32_t required_size[3];        // zeros if the source requires none
    uint32_t required_sub_group_size; // likewise
    const char *attributes;           // as CL_KERNEL_ATTRIBUTES spells them
    bool is_block; // only kernels launch it. It takes one value, and then local arguments

    // Set by ir_finish_module, from every function that the kernel reaches.
    uint32_t local_size;   // bytes of local variables
    uint32_t private_size; // bytes of private variables, before any are kept in registers
    bool has_generic_pointers;
    uint32_t variables_size;          // as in the module
    uint32_t hidden[IR_HIDDEN_COUNT]; // places in `arguments`, counted from 1; 0 if it is absent
} IrKernel;

typedef struct IrModule {
    Arena *arena;
    IrType pointer_int;
    bool allows_non_uniform_groups;
    ARRAY(IrFunction *) functions;
    IrVariableList variables; // constant and global
    ARRAY(IrKernel *) kernels;
    ARRAY(const char *) files;

    // Set by ir_finish_module, and 0 without global variables; see program_variables.h.
    uint32_t global_size;    // of the global variables
    uint32_t variables_size; // of their buffer
} IrModule;

IrModule *ir_module_create(Arena *arena, IrType pointer_int);
IrFunction *ir_module_add_function(IrModule *module, const char *name);
IrVariable *ir_module_add_variable(IrModule *module, const char *name, IrSpace space, uint32_t size,
                                   uint32_t alignment);
const IrKernel *ir_module_find_kernel(const IrModule *module, const char *name);

// The argument whose bytes include this offset of the argument block, or NULL.
const IrArgument *ir_argument_at(const IrKernel *kernel, uint32_t offset);

// Does nothing if the kernel has it already.
void ir_add_hidden_argument(Arena *arena, IrKernel *kernel, IrHidden which);
size_t ir_visible_argument_count(const IrKernel *kernel);

// The index in `arguments` of one that the kernel has.
static inline uint32_t ir_hidden_index(const IrKernel *kernel, IrHidden which)
{
    return kernel->hidden[which] - 1;
}

// NULL if the kernel does not have it.
static inline const IrArgument *ir_hidden_argument(const IrKernel *kernel, IrHidden which)
{
    return kernel->hidden[which] ? &kernel->arguments.items[ir_hidden_index(kernel, which)] : NULL;
}

enum {
    USUAL_SUB_GROUP_SIZE = 16,
    SMALLEST_REQUIRED_SUB_GROUP = 8,
    LARGEST_REQUIRED_SUB_GROUP = 32,
    HALF_SUB_GROUP = 1, // as a required size: half of the device's own
};

static inline bool is_requirable_sub_group_size(uint64_t size)
{
    return is_power_of_two(size) && size >= SMALLEST_REQUIRED_SUB_GROUP &&
           size <= LARGEST_REQUIRED_SUB_GROUP;
}

// The size of sub-groups that the kernel's attribute requires, or else `otherwise`.
static inline uint32_t ir_sub_group_size(const IrKernel *kernel, uint32_t otherwise)
{
    if (kernel->required_sub_group_size == HALF_SUB_GROUP) {
        return (otherwise + 1) / 2;
    }
    return kernel->required_sub_group_size ? kernel->required_sub_group_size : otherwise;
}
