// Runs the launches that its command line describes, for a harness that cannot load a driver of
// this architecture. Each of these takes effect in its turn:
//
//   buffer FILE            the next buffer, which is the file itself
//   program FILE OPTIONS
//   kernel NAME            of the last program; its arguments follow:
//   memory NUMBER          a buffer
//   value HEXADECIMAL
//   local SIZE
//   launch GLOBAL LOCAL    sizes with commas between; LOCAL may be empty
#include <CL/cl.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    BUFFER_LIMIT = 256,
    VALUE_LIMIT = 1024,
    LOG_LIMIT = 1 << 16,
};

typedef struct Launcher {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffers[BUFFER_LIMIT];
    size_t buffer_count;
    cl_program program;
    cl_kernel kernel;
    cl_uint argument_count;
} Launcher;

static void *map_file(const char *path, size_t *size)
{
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0) {
        return NULL;
    }
    *size = (size_t)lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return bytes == MAP_FAILED ? NULL : bytes;
}

static cl_int add_buffer(Launcher *launcher, char **words)
{
    cl_int status = CL_OUT_OF_RESOURCES;
    size_t size = 0;
    void *bytes = map_file(words[0], &size);
    if (launcher->buffer_count < BUFFER_LIMIT) {
        launcher->buffers[launcher->buffer_count++] =
            clCreateBuffer(launcher->context, CL_MEM_USE_HOST_PTR, size, bytes, &status);
    }
    return status;
}

static cl_int build_program(Launcher *launcher, char **words)
{
    size_t size = 0;
    const char *source = map_file(words[0], &size);
    launcher->program = clCreateProgramWithSource(launcher->context, 1, &source, &size, NULL);
    cl_int status = clBuildProgram(launcher->program, 0, NULL, words[1], NULL, NULL);
    if (status != CL_SUCCESS) {
        static char log[LOG_LIMIT];
        clGetProgramBuildInfo(launcher->program, launcher->device, CL_PROGRAM_BUILD_LOG, sizeof log,
                              log, NULL);
        fputs(log, stderr);
    }
    return status;
}

static cl_int choose_kernel(Launcher *launcher, char **words)
{
    cl_int status = CL_SUCCESS;
    launcher->kernel = clCreateKernel(launcher->program, words[0], &status);
    launcher->argument_count = 0;
    return status;
}

static cl_int pass_memory(Launcher *launcher, char **words)
{
    const cl_mem *buffer = &launcher->buffers[strtoul(words[0], NULL, 10) % BUFFER_LIMIT];
    return clSetKernelArg(launcher->kernel, launcher->argument_count++, sizeof(cl_mem), buffer);
}

static cl_int pass_value(Launcher *launcher, char **words)
{
    unsigned char bytes[VALUE_LIMIT];
    size_t size = strnlen(words[0], 2 * sizeof bytes) / 2;
    for (size_t i = 0; i < size; i++) {
        char digits[] = {words[0][2 * i], words[0][2 * i + 1], 0};
        bytes[i] = (unsigned char)strtoul(digits, NULL, 16);
    }
    return clSetKernelArg(launcher->kernel, launcher->argument_count++, size, bytes);
}

static cl_int pass_local(Launcher *launcher, char **words)
{
    size_t size = strtoul(words[0], NULL, 10);
    return clSetKernelArg(launcher->kernel, launcher->argument_count++, size, NULL);
}

static cl_uint read_sizes(char *text, size_t sizes[3])
{
    cl_uint count = 0;
    while (text && *text && count < 3) {
        sizes[count++] = strtoul(strsep(&text, ","), NULL, 10);
    }
    return count;
}

static cl_int launch(Launcher *launcher, char **words)
{
    size_t global[3];
    size_t local[3];
    cl_uint dimensions = read_sizes(words[0], global);
    cl_event event = NULL;
    cl_int status =
        clEnqueueNDRangeKernel(launcher->queue, launcher->kernel, dimensions, NULL, global,
                               read_sizes(words[1], local) ? local : NULL, 0, NULL, &event);
    return status == CL_SUCCESS ? clWaitForEvents(1, &event) : status;
}

static const struct {
    const char *name;
    int word_count;
    cl_int (*run)(Launcher *launcher, char **words);
} commands[] = {
    {"buffer", 1, add_buffer},  {"program", 2, build_program}, {"kernel", 1, choose_kernel},
    {"memory", 1, pass_memory}, {"value", 1, pass_value},      {"local", 1, pass_local},
    {"launch", 2, launch},
};

int main(int count, char **words)
{
    cl_device_id device = NULL;
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    Launcher launcher = {device, .context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)};
    launcher.queue = clCreateCommandQueueWithProperties(launcher.context, device, NULL, NULL);
    for (int i = 1; i < count; i++) {
        const char *name = words[i];
        cl_int status = CL_INVALID_OPERATION;
        for (size_t k = 0; k < sizeof commands / sizeof *commands; k++) {
            if (strcmp(name, commands[k].name) == 0 && i + commands[k].word_count < count) {
                status = commands[k].run(&launcher, words + i + 1);
                i += commands[k].word_count;
            }
        }
        if (status != CL_SUCCESS) {
            fprintf(stderr, "'%s' failed with status %d\n", name, status);
            return 1;
        }
    }
    return 0;
}
