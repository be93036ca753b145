// Insists on a GPU, as most samples in books do, and runs two kernels on it.
#include <CL/cl.h>
#include <stdio.h>

int main(void)
{
    const char *source = "kernel void once(global int *v) { v[get_global_id(0)] += 1; }"
                         "kernel void often(global int *v) { v[get_global_id(0)] *= 2; }";
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_uint count = 0;
    clGetPlatformIDs(1, &platform, NULL);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, NULL, &count) != CL_SUCCESS) {
        puts("no GPU");
        return 1;
    }
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL);
    char name[256] = "";
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    cl_device_type type = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (type != CL_DEVICE_TYPE_GPU) {
        puts("not just a GPU");
        return 1;
    }
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);

    cl_int values[64] = {0};
    size_t size = sizeof values / sizeof *values;
    cl_mem buffer = clCreateBuffer(context, 0, sizeof values, NULL, NULL);
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, NULL);
    for (int i = 0; i < 4; i++) {
        cl_kernel kernel = clCreateKernel(program, i == 0 ? "once" : "often", NULL);
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL);
        clReleaseKernel(kernel);
    }
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    printf("%d on %s\n", values[63], name);
    clReleaseMemObject(buffer);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
