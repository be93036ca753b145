// launch_kernel FILE KERNEL OPTIONS: runs 16 items on the numbers 0 to 15, and prints one result.
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 16,
    GROUP_SIZE = 8,
    SOURCE_LIMIT = 1 << 16,
};

static cl_program build(cl_context context, const char *path, const char *options)
{
    static char source[SOURCE_LIMIT];
    FILE *file = fopen(path, "r");
    if (!file) {
        return NULL;
    }
    size_t length = fread(source, 1, sizeof source, file);
    fclose(file);
    cl_program program =
        clCreateProgramWithSource(context, 1, &(const char *){source}, &length, NULL);
    return clBuildProgram(program, 0, NULL, options, NULL, NULL) == CL_SUCCESS ? program : NULL;
}

int main(int count, char **arguments)
{
    if (count != 4) {
        return EXIT_FAILURE;
    }
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = build(context, arguments[1], arguments[3]);
    cl_kernel kernel = clCreateKernel(program, arguments[2], NULL);

    float numbers[WIDTH];
    for (int i = 0; i < WIDTH; i++) {
        numbers[i] = (float)i;
    }
    cl_mem buffers[2];
    for (cl_uint i = 0; i < 2; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
        clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
    }
    clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){WIDTH});
    cl_int status = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){WIDTH},
                                           &(size_t){GROUP_SIZE}, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL);
    printf("first result %g\n", (double)numbers[0]);

    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return status == CL_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
