// Program-scope variables and writable images, as the host sees them.
#include <stdlib.h>

#include "fixture.h"

static const char standard[] = "-cl-std=CL3.0";

static cl_program build(const Fixture *f, const char *source)
{
    cl_program program = make_program(f->context, source);
    assert_ok(clBuildProgram(program, 0, NULL, standard, NULL, NULL));
    return program;
}

// Runs kernel(global int *result, int argument) as one item.
static int run(const Fixture *f, cl_program program, const char *name, int argument)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    cl_mem buffer = make_counting_buffer(f->context);
    cl_uint count = 0;
    assert_ok(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    assert_int_equal(count, 2);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    assert_ok(clSetKernelArg(kernel, 1, sizeof argument, &argument));
    assert_ok(clEnqueueTask(f->queue, kernel, 0, NULL, NULL));
    int result = 0;
    assert_ok(
        clEnqueueReadBuffer(f->queue, buffer, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL));
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseKernel(kernel));
    return result;
}

static size_t total_size(const Fixture *f, cl_program program)
{
    size_t size = 0;
    assert_ok(clGetProgramBuildInfo(program, f->device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                                    sizeof size, &size, NULL));
    return size;
}

static void each_build_starts_from_the_initial_values(void **state)
{
    const Fixture *f = *state;
    cl_program program = build(f, "int totals[100000] = {7}; int *total = totals;"
                                  "kernel void add(global int *y, int x) { *y = *total += x; }");
    assert_int_equal(run(f, program, "add", 1), 8);
    assert_int_equal(run(f, program, "add", 2), 10);
    assert_in_range(total_size(f, program), 400004, 400008);

    size_t size = 0;
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    assert_in_range(size, 1, 100000); // zeros take no room
    unsigned char *binary = malloc(size);
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program loaded = clCreateProgramWithBinary(f->context, 1, &f->device, &size,
                                                  (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    assert_ok(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(run(f, loaded, "add", 3), 10);
    assert_int_equal(run(f, program, "add", 3), 13);

    assert_ok(clBuildProgram(program, 0, NULL, standard, NULL, NULL));
    assert_int_equal(run(f, program, "add", 0), 7);
    assert_ok(clReleaseProgram(loaded));
    assert_ok(clReleaseProgram(program));
}

static cl_program link_two(const Fixture *f, const char *first, const char *second, cl_int outcome)
{
    cl_program parts[] = {make_program(f->context, first), make_program(f->context, second)};
    for (int i = 0; i < 2; i++) {
        assert_ok(clCompileProgram(parts[i], 0, NULL, standard, 0, NULL, NULL, NULL, NULL));
    }
    cl_int status = CL_SUCCESS;
    cl_program linked = clLinkProgram(f->context, 0, NULL, NULL, 2, parts, NULL, NULL, &status);
    assert_int_equal(status, outcome);
    assert_ok(clReleaseProgram(parts[0]));
    assert_ok(clReleaseProgram(parts[1]));
    return linked;
}

static void variables_link_by_name(void **state)
{
    const Fixture *f = *state;
    static const char user[] = "extern int shared[]; static int own = 100; int *last = shared + 2;"
                               "int bump(void);"
                               "kernel void k(global int *y, int x) { *y = bump() + own + *last; }";
    cl_program linked = link_two(
        f, user,
        "int shared[] = {1, 2, 3}; static int own; int bump() { return ++shared[2] + own; }",
        CL_SUCCESS);
    assert_int_equal(run(f, linked, "k", 0), 108);
    assert_int_equal(run(f, linked, "k", 0), 110);
    assert_ok(clReleaseProgram(linked));

    static const char *const faulty[] = {
        "int bump() { return 0; }",
        "int shared[3]; int *last; int bump() { return 0; }",
        "constant int shared[] = {1, 2, 3}; int bump() { return 0; }",
    };
    for (size_t i = 0; i < sizeof faulty / sizeof *faulty; i++) {
        linked = link_two(f, user, faulty[i], CL_LINK_PROGRAM_FAILURE);
        if (linked) {
            assert_ok(clReleaseProgram(linked));
        }
    }
}

// llvmpipe cannot finish so long a loop, so there `walk` moves to the CPU between the others.
static void pointers_in_variables_survive_a_move_to_the_cpu(void **state)
{
    const Fixture *f = *state;
    cl_program program =
        build(f, "int counts[3]; int *at;"
                 "kernel void point(global int *y, int i) { at = counts + i; *at = 5; }"
                 "kernel void walk(global int *y, int n) {"
                 "    for (int i = 0; i < n; i++) { *(volatile int *)at += 1; }"
                 "    *y = *at; at = counts + 2; }"
                 "kernel void look(global int *y, int i) { *y = ++*at + counts[i]; }");
    run(f, program, "point", 1);
    assert_int_equal(run(f, program, "walk", 100000), 100005);
    assert_int_equal(run(f, program, "look", 1), 100006);
    assert_int_equal(run(f, program, "walk", 100000), 100001);
    assert_ok(clReleaseProgram(program));
}

static void a_volume_is_read_and_written_by_one_kernel(void **state)
{
    const Fixture *f = *state;
    cl_program program = build(f, "kernel void k(read_write image3d_t image) {"
                                  "    int4 at = (int4)(get_local_id(0), get_local_id(1),"
                                  "                     get_local_id(2), 0);"
                                  "    write_imageui(image, at, read_imageui(image, at) + 1);"
                                  "    work_group_barrier(CLK_IMAGE_MEM_FENCE);"
                                  "    uint4 opposite = read_imageui(image, 3 - at);"
                                  "    work_group_barrier(CLK_IMAGE_MEM_FENCE);"
                                  "    write_imageui(image, at, opposite);"
                                  "    write_imageui(image, at, read_imageui(image, at) * 2); }");
    uint8_t pixels[64];
    for (size_t i = 0; i < sizeof pixels; i++) {
        pixels[i] = (uint8_t)i;
    }
    const size_t origin[3] = {0};
    const size_t size[] = {4, 4, 4};
    const cl_image_format format = {CL_R, CL_UNSIGNED_INT8};
    cl_mem image = clCreateImage3D(f->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &format, 4,
                                   4, 4, 0, 0, pixels, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &image));
    assert_ok(clEnqueueNDRangeKernel(f->queue, kernel, 3, NULL, size, size, 0, NULL, NULL));
    assert_ok(
        clEnqueueReadImage(f->queue, image, CL_TRUE, origin, size, 0, 0, pixels, 0, NULL, NULL));
    for (size_t i = 0; i < sizeof pixels; i++) {
        assert_int_equal(pixels[i], 2 * (64 - i));
    }
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clReleaseMemObject(image));
    assert_ok(clReleaseProgram(program));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_build_starts_from_the_initial_values),
        FIXTURE_TEST(variables_link_by_name),
        FIXTURE_TEST(pointers_in_variables_survive_a_move_to_the_cpu),
        FIXTURE_TEST(a_volume_is_read_and_written_by_one_kernel),
    };
    return has_device() ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED_STATUS;
}
