// The least application that carries the driver with it.
#define CL_TARGET_OPENCL_VERSION 300
#include <anycl/embed.h>
#include <stdio.h>

static void log_line(cl_log_level_anycl level, const char *message, void *file)
{
    fprintf(file, "level %u: %s\n", level, message);
}

int main(void)
{
    clSetLogCallbackANYCL(CL_LOG_WARN_ANYCL, log_line, stdout);

    const char *source =
        "kernel void square(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }";
    int values[] = {2, 3, 4};
    size_t count = 3;
    cl_device_id device = NULL;
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "square", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    cl_int status =
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    printf("squares: %d %d %d\n", values[0], values[1], values[2]);

    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return status != CL_SUCCESS;
}
