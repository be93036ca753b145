#include "runtime/kernel.h"

#include <string.h>

#include "runtime/memory.h"
#include "support/heap.h"

static bool has_same_arguments(const Kernel *kernel, const BuiltKernel *built)
{
    bool same = kernel->argument_count == ir_visible_argument_count(built->ir);
    for (unsigned i = 0; same && i < kernel->argument_count; i++) {
        const IrArgument *left = &kernel->signature->arguments.items[i];
        const IrArgument *right = &built->ir->arguments.items[i];
        same = left->kind == right->kind && left->offset == right->offset &&
               left->size == right->size && left->space == right->space &&
               strcmp(left->type_name, right->type_name) == 0;
    }
    return same;
}

static cl_int find_definitions(Kernel *kernel, const char *name)
{
    bool has_executable = false;
    bool is_missing_somewhere = false;
    for (unsigned i = 0; i < kernel->program->context->made_with.devices.count; i++) {
        const Build *build = program_part_build(&kernel->program->parts[i]);
        if (!build_is_executable(build)) {
            continue;
        }
        has_executable = true;
        BuiltKernel *built = build_find_kernel(build, name);
        if (!built) {
            is_missing_somewhere = true;
            continue;
        }
        if (kernel->signature && !has_same_arguments(kernel, built)) {
            return CL_INVALID_KERNEL_DEFINITION;
        }
        kernel->built[i] = built;
        kernel->signature = built->ir;
        kernel->describes_arguments |= build->options.kernel_arg_info;
        kernel->argument_count = (unsigned)ir_visible_argument_count(built->ir);
        kernel->block_size = MAX(kernel->block_size, built->ir->argument_block_size);
    }
    if (!kernel->signature) {
        return has_executable ? CL_INVALID_KERNEL_NAME : CL_INVALID_PROGRAM_EXECUTABLE;
    }
    return is_missing_somewhere ? CL_INVALID_KERNEL_DEFINITION : CL_SUCCESS;
}

cl_int kernel_create(Program *program, const char *name, Kernel **created)
{
    if (!program_attach_kernel(program)) {
        return CL_INVALID_PROGRAM_EXECUTABLE;
    }
    unsigned device_count = program->context->made_with.devices.count;
    Kernel *kernel = heap_alloc(sizeof *kernel + device_count * sizeof(BuiltKernel *));
    if (!kernel) {
        program_detach_kernel(program);
        return CL_OUT_OF_HOST_MEMORY;
    }
    object_init(&kernel->object, OBJECT_KERNEL, &program->object);
    kernel->program = object_retain(program);
    cl_int status = find_definitions(kernel, name);
    if (status == CL_SUCCESS) {
        kernel->arguments = heap_alloc(kernel->argument_count * sizeof *kernel->arguments);
        kernel->block = heap_alloc(kernel->block_size);
        status = kernel->arguments && kernel->block ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    }
    if (status == CL_SUCCESS) {
        *created = kernel;
    } else {
        kernel_release(kernel);
    }
    return status;
}

cl_int kernel_clone(const Kernel *source, Kernel **created)
{
    Kernel *clone = NULL;
    cl_int status = kernel_create(source->program, source->signature->name, &clone);
    if (status != CL_SUCCESS) {
        return status;
    }
    const PointerList *svm = &source->indirect_svm;
    const PointerList *usm = &source->indirect_usm;
    if (!pointer_list_append(&clone->indirect_svm, svm->items, svm->count) ||
        !pointer_list_append(&clone->indirect_usm, usm->items, usm->count)) {
        kernel_release(clone);
        return CL_OUT_OF_HOST_MEMORY;
    }
    memcpy(clone->arguments, source->arguments, source->argument_count * sizeof *source->arguments);
    memcpy(clone->block, source->block, source->block_size);
    clone->indirect_kinds = source->indirect_kinds;
    *created = clone;
    return CL_SUCCESS;
}

void kernel_release(Kernel *kernel)
{
    if (!object_drop(&kernel->object)) {
        return;
    }
    program_detach_kernel(kernel->program);
    program_release(kernel->program);
    heap_free(kernel->arguments);
    heap_free(kernel->block);
    heap_free(kernel->indirect_svm.items);
    heap_free(kernel->indirect_usm.items);
    heap_free(kernel);
}

void kernel_set_value(Kernel *kernel, unsigned index, const void *value)
{
    const IrArgument *argument = &kernel->signature->arguments.items[index];
    memcpy(kernel->block + argument->offset, value, argument->size);
    kernel->arguments[index].is_set = true;
}

void kernel_set_local(Kernel *kernel, unsigned index, size_t size)
{
    kernel->arguments[index] = (KernelArgument){.is_set = true, .local_size = size};
}

void kernel_set_memory(Kernel *kernel, unsigned index, Memory *memory)
{
    const IrArgument *argument = &kernel->signature->arguments.items[index];
    kernel->arguments[index] = (KernelArgument){.is_set = true, .memory = memory};
    if (argument->kind != IR_ARGUMENT_IMAGE) {
        return;
    }
    const ImageLayout *image = &memory->image;
    IrImageHeader header = {
        .channel_order = image->format.image_channel_order,
        .channel_type = image->format.image_channel_data_type,
        .width = (uint32_t)image->extent[0],
        .height = (uint32_t)image->extent[1],
        .depth = (uint32_t)image->extent[2],
        .row_pitch = (uint32_t)image->row_pitch,
        .slice_pitch = (uint32_t)image->slice_pitch,
        .pixel_size = (uint32_t)image->pixel_size,
    };
    memcpy(kernel->block + argument->offset + IR_IMAGE_HEADER_OFFSET, &header, sizeof header);
}

void kernel_set_svm_pointer(Kernel *kernel, unsigned index, const void *pointer)
{
    kernel->arguments[index] = (KernelArgument){.is_set = true, .svm_pointer = pointer};
}

void kernel_set_usm_pointer(Kernel *kernel, unsigned index, const void *pointer)
{
    kernel_set_svm_pointer(kernel, index, pointer);
    kernel->arguments[index].may_stray = true;
}

static uint32_t addressing_flag(cl_addressing_mode addressing)
{
    switch (addressing) {
    case CL_ADDRESS_CLAMP_TO_EDGE:
        return IR_SAMPLER_CLAMP_TO_EDGE;
    case CL_ADDRESS_CLAMP:
        return IR_SAMPLER_CLAMP;
    case CL_ADDRESS_REPEAT:
        return IR_SAMPLER_REPEAT;
    case CL_ADDRESS_MIRRORED_REPEAT:
        return IR_SAMPLER_MIRRORED_REPEAT;
    default:
        return 0;
    }
}

void kernel_set_sampler(Kernel *kernel, unsigned index, const Sampler *sampler)
{
    uint32_t flags = addressing_flag(sampler->addressing) |
                     (sampler->normalized ? IR_SAMPLER_NORMALIZED : 0) |
                     (sampler->filter == CL_FILTER_LINEAR ? IR_SAMPLER_LINEAR : IR_SAMPLER_NEAREST);
    memcpy(kernel->block + kernel->signature->arguments.items[index].offset, &flags, sizeof flags);
    kernel->arguments[index].is_set = true;
}

cl_ulong kernel_local_memory_size(const Kernel *kernel, const BuiltKernel *built)
{
    cl_ulong total = built->ir->local_size;
    for (unsigned i = 0; i < kernel->argument_count; i++) {
        if (__builtin_add_overflow(total, kernel->arguments[i].local_size, &total)) {
            return CL_ULONG_MAX;
        }
    }
    return total;
}
