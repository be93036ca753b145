// The entry points that make kernels, set their arguments and describe them.
#include "api/kernel.h"

#include <CL/cl_ext.h>
#include <string.h>

#include "api/emulation.h"
#include "api/image.h"
#include "api/query.h"
#include "api/sub_group.h"
#include "api/usm.h"
#include "api/version.h"
#include "runtime/svm.h"
#include "support/heap.h"

static cl_int create_kernel(Program *program, const char *name, Kernel **kernel)
{
    cl_int status = kernel_create(program, name, kernel);
    switch (status) {
    case CL_INVALID_PROGRAM_EXECUTABLE:
        return REFUSE(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
    case CL_INVALID_KERNEL_NAME:
        return REFUSE(CL_INVALID_KERNEL_NAME, "the program has no kernel '%s'", name);
    case CL_INVALID_KERNEL_DEFINITION:
        return REFUSE(CL_INVALID_KERNEL_DEFINITION, "kernel '%s' differs between devices", name);
    default:
        return status;
    }
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    Kernel *kernel = NULL;
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, program, OBJECT_PROGRAM) &&
        REQUIRE(&status, kernel_name, CL_INVALID_VALUE, "the kernel's name is null")) {
        status = create_kernel(program, kernel_name, &kernel);
    }
    return conclude(kernel, status, errcode_ret);
}

// A kernel that differs between devices is left out. Without `kernels` they are only counted.
static cl_int create_all_kernels(Program *program, const Build *build, cl_uint capacity,
                                 cl_kernel *kernels, cl_uint *count)
{
    for (size_t i = 0; i < build->kernel_count; i++) {
        if (build->kernels[i].ir->is_block) {
            continue;
        }
        Kernel *kernel = NULL;
        cl_int status = create_kernel(program, build->kernels[i].ir->name, &kernel);
        if (status == CL_INVALID_KERNEL_DEFINITION) {
            continue;
        }
        if (status != CL_SUCCESS) {
            return status;
        }
        if (kernels && *count < capacity) {
            kernels[(*count)++] = kernel;
            continue;
        }
        kernel_release(kernel);
        if (kernels) {
            return REFUSE(CL_INVALID_VALUE, "the program has more than %u kernels", capacity);
        }
        ++*count;
    }
    return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
                                cl_uint *num_kernels_ret)
{
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, program, OBJECT_PROGRAM)) {
        return status;
    }
    Build *build = program_get_any_executable(program);
    if (!build) {
        return REFUSE(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
    }
    cl_uint count = 0;
    status = create_all_kernels(program, build, num_kernels, kernels, &count);
    build_release(build);
    for (cl_uint i = 0; status != CL_SUCCESS && kernels && i < count; i++) {
        kernel_release(kernels[i]);
    }
    if (status == CL_SUCCESS && num_kernels_ret) {
        *num_kernels_ret = count;
    }
    return status;
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
    Kernel *kernel = NULL;
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, source_kernel, OBJECT_KERNEL)) {
        status = kernel_clone(source_kernel, &kernel);
    }
    return conclude(kernel, status, errcode_ret);
}

cl_int clRetainKernel(cl_kernel kernel)
{
    return retain_handle(kernel, OBJECT_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, kernel, OBJECT_KERNEL)) {
        kernel_release(kernel);
    }
    return status;
}

static bool check_argument_index(cl_int *status, cl_kernel kernel, cl_uint index)
{
    return check_handle(status, kernel, OBJECT_KERNEL) &&
           REQUIRE(status, index < kernel->argument_count, CL_INVALID_ARG_INDEX,
                   "kernel '%s' has no argument %u", kernel->signature->name, index);
}

static bool check_argument_size(cl_int *status, const IrArgument *argument, size_t size,
                                size_t expected)
{
    return REQUIRE(status, size == expected, CL_INVALID_ARG_SIZE,
                   "argument '%s' takes %zu bytes, not %zu", argument->name, expected, size);
}

static bool check_argument_value(cl_int *status, const IrArgument *argument, const void *value)
{
    return REQUIRE(status, value, CL_INVALID_ARG_VALUE, "argument '%s' needs a value",
                   argument->name);
}

static void *handle_at(const void *value)
{
    void *handle = NULL;
    if (value) {
        memcpy(&handle, value, sizeof handle);
    }
    return handle;
}

static bool check_memory_argument(cl_int *status, const Kernel *kernel, const IrArgument *argument,
                                  cl_mem memory)
{
    bool wants_image = argument->kind == IR_ARGUMENT_IMAGE;
    if (!check_handle(status, memory, OBJECT_MEMORY) ||
        !REQUIRE(status, memory->context == kernel->program->context, CL_INVALID_MEM_OBJECT,
                 "the object for argument '%s' belongs to another context", argument->name)) {
        return false;
    }
    const ImageType *type = find_image_type(memory->type);
    bool suits_pointer = ir_is_pipe(argument) ? memory_is_pipe(memory) : memory_is_buffer(memory);
    cl_mem_flags forbidden = (argument->access != IR_ACCESS_WRITE_ONLY ? CL_MEM_WRITE_ONLY : 0) |
                             (argument->access != IR_ACCESS_READ_ONLY ? CL_MEM_READ_ONLY : 0);
    return REQUIRE(status, wants_image ? type && type->kind == argument->image_kind : suits_pointer,
                   CL_INVALID_MEM_OBJECT, "the object does not suit argument '%s', a %s",
                   argument->name, argument->type_name) &&
           REQUIRE(status, !wants_image || !(memory->flags & forbidden), CL_INVALID_ARG_VALUE,
                   "the image's flags forbid the access that argument '%s' has", argument->name);
}

static cl_int set_queue_argument(Kernel *kernel, cl_uint index, size_t size, const void *value)
{
    const IrArgument *argument = &kernel->signature->arguments.items[index];
    cl_int status = CL_SUCCESS;
    if (!check_argument_size(&status, argument, size, sizeof(cl_command_queue)) ||
        !check_argument_value(&status, argument, value)) {
        return status;
    }
    const Queue *queue = handle_at(value);
    if (REQUIRE(&status,
                object_is(queue, OBJECT_QUEUE) && queue->size > 0 &&
                    queue->context == kernel->program->context,
                CL_INVALID_DEVICE_QUEUE,
                "argument '%s' takes one of the context's queues on a device", argument->name)) {
        kernel_set_value(kernel, index, &(uint64_t){(uintptr_t)queue});
    }
    return status;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    cl_int status = CL_SUCCESS;
    if (!check_argument_index(&status, kernel, arg_index)) {
        return status;
    }
    const IrArgument *argument = &kernel->signature->arguments.items[arg_index];
    if (argument->is_queue) {
        return set_queue_argument(kernel, arg_index, arg_size, arg_value);
    }
    switch (argument->kind) {
    case IR_ARGUMENT_LOCAL:
        if (REQUIRE(&status, !arg_value, CL_INVALID_ARG_VALUE,
                    "argument '%s' is local, and takes only a size", argument->name) &&
            REQUIRE(&status, arg_size > 0 || platform_version() >= CL_MAKE_VERSION(3, 1, 0),
                    CL_INVALID_ARG_SIZE, "before OpenCL 3.1, local argument '%s' needs a size",
                    argument->name)) {
            kernel_set_local(kernel, arg_index, arg_size);
        }
        break;
    case IR_ARGUMENT_BUFFER:
        if (check_argument_size(&status, argument, arg_size, sizeof(cl_mem)) &&
            (!ir_is_pipe(argument) || check_argument_value(&status, argument, arg_value)) &&
            ((!handle_at(arg_value) && !ir_is_pipe(argument)) ||
             check_memory_argument(&status, kernel, argument, handle_at(arg_value)))) {
            kernel_set_memory(kernel, arg_index, handle_at(arg_value));
        }
        break;
    case IR_ARGUMENT_IMAGE:
        if (check_argument_size(&status, argument, arg_size, sizeof(cl_mem)) &&
            check_argument_value(&status, argument, arg_value) &&
            check_memory_argument(&status, kernel, argument, handle_at(arg_value))) {
            kernel_set_memory(kernel, arg_index, handle_at(arg_value));
        }
        break;
    case IR_ARGUMENT_SAMPLER:
        if (check_argument_size(&status, argument, arg_size, sizeof(cl_sampler)) &&
            check_handle(&status, handle_at(arg_value), OBJECT_SAMPLER)) {
            kernel_set_sampler(kernel, arg_index, handle_at(arg_value));
        }
        break;
    default:
        if (check_argument_value(&status, argument, arg_value) &&
            check_argument_size(&status, argument, arg_size, argument->size)) {
            kernel_set_value(kernel, arg_index, arg_value);
        }
        break;
    }
    return status;
}

static bool check_kernel_with_svm(cl_int *status, cl_kernel kernel)
{
    return check_handle(status, kernel, OBJECT_KERNEL) &&
           check_svm(status, kernel->program->context->svm_of_any_device);
}

static bool is_svm_pointer(Context *context, const void *pointer)
{
    Area area = svm_find_area(context, pointer);
    svm_release_area(&area);
    return area.memory != NULL;
}

bool check_pointer_argument(cl_int *status, cl_kernel kernel, cl_uint index)
{
    if (!check_argument_index(status, kernel, index)) {
        return false;
    }
    const IrArgument *argument = &kernel->signature->arguments.items[index];
    return REQUIRE(status, argument->kind == IR_ARGUMENT_BUFFER && !ir_is_pipe(argument),
                   CL_INVALID_ARG_VALUE, "argument '%s' is no pointer to global or constant memory",
                   argument->name);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
    cl_int status = CL_SUCCESS;
    if (check_kernel_with_svm(&status, kernel) &&
        check_pointer_argument(&status, kernel, arg_index) &&
        REQUIRE(&status, !arg_value || is_svm_pointer(kernel->program->context, arg_value),
                CL_INVALID_ARG_VALUE,
                "the pointer for argument %u is in no SVM allocation of the context", arg_index)) {
        kernel_set_svm_pointer(kernel, arg_index, arg_value);
    }
    return status;
}

cl_int set_pointer_list(PointerList *list, size_t size, const void *value)
{
    PointerList given = {0};
    cl_int status = CL_SUCCESS;
    if (REQUIRE(&status, size % sizeof(void *) == 0, CL_INVALID_VALUE,
                "%zu bytes are no list of pointers", size) &&
        REQUIRE(&status, pointer_list_append(&given, value, size / sizeof(void *)),
                CL_OUT_OF_HOST_MEMORY, "there is no memory for the list")) {
        heap_free(list->items);
        *list = given;
    }
    return status;
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name,
                           size_t param_value_size, const void *param_value)
{
    cl_int status = CL_SUCCESS;
    if (!check_kernel_with_svm(&status, kernel) ||
        !REQUIRE(&status, param_value || param_value_size == 0, CL_INVALID_VALUE,
                 "the value is null")) {
        return status;
    }
    switch (param_name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
        return set_pointer_list(&kernel->indirect_svm, param_value_size, param_value);
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        return set_usm_exec_info(kernel, param_name, param_value_size, param_value);
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
        if (param_value_size != sizeof(cl_bool)) {
            return REFUSE(CL_INVALID_VALUE, "the value is not of a cl_bool's size");
        }
        return *(const cl_bool *)param_value
                   ? REFUSE(CL_INVALID_OPERATION, "no device has fine-grained system SVM")
                   : CL_SUCCESS;
    default:
        return REFUSE(CL_INVALID_VALUE, "0x%x names no execution information", param_name);
    }
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, kernel, OBJECT_KERNEL)) {
        return status;
    }
    const char *attributes = kernel->signature->attributes;
    switch (param_name) {
    case CL_KERNEL_FUNCTION_NAME:
        return answer_string(&query, kernel->signature->name);
    case CL_KERNEL_NUM_ARGS:
        return answer_uint(&query, kernel->argument_count);
    case CL_KERNEL_REFERENCE_COUNT:
        return answer_references(&query, &kernel->object);
    case CL_KERNEL_CONTEXT:
        return answer_pointer(&query, kernel->program->context);
    case CL_KERNEL_PROGRAM:
        return answer_pointer(&query, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        return answer_string(&query, attributes && kernel->program->source ? attributes : "");
    default:
        return answer_unknown(&query);
    }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_kernel_on_device(&status, kernel, &device)) {
        return status;
    }
    BuiltKernel *built = kernel_built_for(kernel, device);
    const uint32_t *required = built->ir->required_size;
    const size_t required_size[3] = {required[0], required[1], required[2]};
    switch (param_name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return answer_size(&query,
                           emulation_group_limit(built, device->device.info.max_group_size));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return answer_bytes(&query, required_size, sizeof required_size);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return answer_size(&query, device->device.info.preferred_group_multiple);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return answer_ulong(&query, kernel_local_memory_size(kernel, built));
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: // code is made at the launch; this is what may not fit
        return has_required_sub_group_sizes(&device->device.info)
                   ? answer_ulong(&query, built->ir->private_size)
                   : answer_unknown(&query);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return answer_ulong(&query, built->ir->private_size);
    default:
        return answer_unknown(&query);
    }
}

static cl_kernel_arg_address_qualifier address_qualifier(const IrArgument *argument)
{
    if (ir_is_pipe(argument)) {
        return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    }
    switch (argument->kind) {
    case IR_ARGUMENT_BUFFER:
        return argument->space == IR_CONSTANT_SPACE ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                                                    : CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case IR_ARGUMENT_IMAGE:
        return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case IR_ARGUMENT_LOCAL:
        return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default:
        return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    }
}

static cl_kernel_arg_type_qualifier type_qualifier(const IrArgument *argument)
{
    if (ir_is_pipe(argument)) {
        return CL_KERNEL_ARG_TYPE_PIPE;
    }
    if (argument->kind != IR_ARGUMENT_BUFFER && argument->kind != IR_ARGUMENT_LOCAL) {
        return CL_KERNEL_ARG_TYPE_NONE;
    }
    bool is_const = argument->is_const || argument->space == IR_CONSTANT_SPACE;
    return (is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (argument->is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (argument->is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name,
                          size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    static const cl_kernel_arg_access_qualifier access_qualifiers[] = {
        [IR_ACCESS_NONE] = CL_KERNEL_ARG_ACCESS_NONE,
        [IR_ACCESS_READ_ONLY] = CL_KERNEL_ARG_ACCESS_READ_ONLY,
        [IR_ACCESS_WRITE_ONLY] = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        [IR_ACCESS_READ_WRITE] = CL_KERNEL_ARG_ACCESS_READ_WRITE,
    };
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_argument_index(&status, kernel, arg_indx) ||
        !REQUIRE(&status, kernel->describes_arguments, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
                 "the program was built without -cl-kernel-arg-info")) {
        return status;
    }
    const IrArgument *argument = &kernel->signature->arguments.items[arg_indx];
    switch (param_name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return answer_uint(&query, address_qualifier(argument));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return answer_uint(&query, access_qualifiers[argument->access]);
    case CL_KERNEL_ARG_TYPE_NAME:
        return answer_string(&query, argument->type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return answer_ulong(&query, type_qualifier(argument));
    case CL_KERNEL_ARG_NAME:
        return answer_string(&query, argument->name);
    default:
        return answer_unknown(&query);
    }
}
