// Saves a launch's range, arguments and memory, as harness/fieldwork/recordings.py reads them.
#include "recorder.h"

#include <stdlib.h>
#include <string.h>

#include <jansson.h>

// The images and whole buffers that a launch's arguments refer to, each once.
typedef struct Objects {
    cl_mem handles[MOST_ARGUMENTS];
    size_t count;
} Objects;

// These return a number of any width up to 64 bits, since the host is little-endian.

static json_int_t memory_number(cl_mem memory, cl_mem_info name)
{
    json_int_t answer = 0;
    below->clGetMemObjectInfo(memory, name, sizeof answer, &answer, NULL);
    return answer;
}

static json_int_t sampler_number(cl_sampler sampler, cl_sampler_info name)
{
    json_int_t answer = 0;
    below->clGetSamplerInfo(sampler, name, sizeof answer, &answer, NULL);
    return answer;
}

static json_int_t argument_number(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name)
{
    json_int_t answer = 0;
    below->clGetKernelArgInfo(kernel, index, name, sizeof answer, &answer, NULL);
    return answer;
}

// A size that does not apply to the image counts as 1.
static size_t image_size(cl_mem image, cl_image_info name)
{
    size_t answer = 0;
    below->clGetImageInfo(image, name, sizeof answer, &answer, NULL);
    return answer ? answer : 1;
}

static json_t *size_list(cl_uint count, const size_t *sizes)
{
    json_t *list = json_array();
    for (cl_uint i = 0; sizes && i < count; i++) {
        json_array_append_new(list, json_integer((json_int_t)sizes[i]));
    }
    return list;
}

// Adds an image's format and region to its description. Returns its size without padding.
static size_t describe_image(json_t *description, cl_mem image, size_t region[3])
{
    json_int_t type = memory_number(image, CL_MEM_TYPE);
    cl_image_format format = {0};
    below->clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    region[0] = image_size(image, CL_IMAGE_WIDTH);
    region[1] = image_size(image, CL_IMAGE_HEIGHT);
    region[2] = image_size(image, CL_IMAGE_DEPTH);
    region[type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2] *= image_size(image, CL_IMAGE_ARRAY_SIZE);
    json_object_set_new(description, "image",
                        json_pack("[Iii]", type, (int)format.image_channel_order,
                                  (int)format.image_channel_data_type));
    json_object_set_new(description, "region", size_list(3, region));
    return image_size(image, CL_IMAGE_ELEMENT_SIZE) * region[0] * region[1] * region[2];
}

// The contents are read from a copy, since the host may have no access to the object itself.
static json_t *save_memory(cl_command_queue queue, cl_mem memory, FILE *contents)
{
    const cl_mem_flags access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
    json_t *description =
        json_pack("{sI}", "access", memory_number(memory, CL_MEM_FLAGS) & (json_int_t)access);
    bool is_image = memory_number(memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER;
    size_t region[3] = {0};
    size_t size = is_image ? describe_image(description, memory, region)
                           : (size_t)memory_number(memory, CL_MEM_SIZE);
    json_object_set_new(description, "size", json_integer((json_int_t)size));

    cl_context context = NULL;
    below->clGetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    cl_mem copy = below->clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL);
    require(copy, "allocate a buffer");
    const size_t origin[3] = {0};
    cl_int status =
        is_image ? below->clEnqueueCopyImageToBuffer(queue, memory, copy, origin, region, 0, 0,
                                                     NULL, NULL)
                 : below->clEnqueueCopyBuffer(queue, memory, copy, 0, 0, size, 0, NULL, NULL);
    void *data =
        below->clEnqueueMapBuffer(queue, copy, CL_TRUE, CL_MAP_READ, 0, size, 0, NULL, NULL, NULL);
    require(status == CL_SUCCESS && data, "read a memory object");
    write_and_close(contents, data, size);
    below->clEnqueueUnmapMemObject(queue, copy, data, 0, NULL, NULL);
    below->clReleaseMemObject(copy);
    return description;
}

static const char *qualifier(cl_kernel kernel, cl_uint index)
{
    json_int_t access = argument_number(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    json_int_t type = argument_number(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
    if (access == CL_KERNEL_ARG_ACCESS_READ_ONLY || type & CL_KERNEL_ARG_TYPE_CONST) {
        return "const ";
    }
    return access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? "write_only " : "";
}

static json_t *describe_sampler(cl_sampler sampler)
{
    return json_pack("{s[III]}", "sampler", sampler_number(sampler, CL_SAMPLER_NORMALIZED_COORDS),
                     sampler_number(sampler, CL_SAMPLER_ADDRESSING_MODE),
                     sampler_number(sampler, CL_SAMPLER_FILTER_MODE));
}

static json_t *describe_value(const Argument *argument)
{
    const unsigned char *bytes = argument->value;
    char *digits = allocate(2 * argument->size + 1);
    for (size_t i = 0; i < argument->size; i++) {
        snprintf(&digits[2 * i], 3, "%02x", bytes[i]);
    }
    json_t *description = json_pack("{ss}", "value", digits);
    free(digits);
    return description;
}

static json_int_t index_of(Objects *objects, cl_mem memory)
{
    for (size_t i = 0; i < objects->count; i++) {
        if (objects->handles[i] == memory) {
            return (json_int_t)i;
        }
    }
    objects->handles[objects->count] = memory;
    return (json_int_t)objects->count++;
}

// A sub-buffer is saved as a window on its parent, so that overlapping arguments still overlap.
static json_t *describe_reference(Objects *objects, cl_mem memory)
{
    cl_mem parent = NULL;
    below->clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof parent, &parent, NULL);
    if (!parent || memory_number(memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
        return json_pack("{sI}", "memory", index_of(objects, memory));
    }
    return json_pack("{sIs[II]}", "memory", index_of(objects, parent), "window",
                     memory_number(memory, CL_MEM_OFFSET), memory_number(memory, CL_MEM_SIZE));
}

static json_t *describe_argument(Objects *objects, cl_kernel kernel, cl_uint index)
{
    const Argument *argument = &note_of(kernel)->arguments[index];
    json_int_t space = argument_number(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    require(space, "learn the kinds of a kernel's arguments from this driver");
    char type[256] = "";
    below->clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);

    json_t *description = NULL;
    if (!argument->value) {
        description = json_pack("{sI}", "size", (json_int_t)argument->size);
    } else if (strcmp(type, "sampler_t") == 0) {
        description = describe_sampler(*(cl_sampler *)argument->value);
    } else if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE || !*(cl_mem *)argument->value) {
        description = describe_value(argument);
    } else {
        description = describe_reference(objects, *(cl_mem *)argument->value);
    }
    json_object_set_new(description, "type", json_sprintf("%s%s", qualifier(kernel, index), type));
    return description;
}

int save_snapshot(cl_command_queue queue, cl_kernel kernel, const Range *range)
{
    static int taken;
    cl_uint argument_count = 0;
    below->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof argument_count, &argument_count,
                           NULL);
    require(argument_count <= MOST_ARGUMENTS, "keep so many arguments");
    Objects objects = {0};
    json_t *arguments = json_array();
    for (cl_uint i = 0; i < argument_count; i++) {
        json_array_append_new(arguments, describe_argument(&objects, kernel, i));
    }
    json_t *memory = json_array();
    for (size_t i = 0; i < objects.count; i++) {
        FILE *contents = open_file("w", "%d.%zu.bin", taken, i);
        json_array_append_new(memory, save_memory(queue, objects.handles[i], contents));
    }
    json_t *snapshot = json_pack("{soso}", "arguments", arguments, "memory", memory);
    json_object_set_new(snapshot, "offset", size_list(range->dimensions, range->offset));
    json_object_set_new(snapshot, "global_size", size_list(range->dimensions, range->global_size));
    json_object_set_new(snapshot, "local_size", size_list(range->dimensions, range->local_size));
    FILE *file = open_file("w", "%d.json", taken);
    require(json_dumpf(snapshot, file, 0) == 0 && fclose(file) == 0, "write a file");
    json_decref(snapshot);
    return taken++;
}
