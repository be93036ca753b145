// Faults that the host has a part in: flags, mappings, unwritten buffers, images and launches.
#include <stdlib.h>

#include "api/emulation.h"
#include "api/fixture.h"
#include "emulator/device/finding.h"

static FILE *journal;

static const char doubling[] = "kernel void k(global int *x, global int *y) {\n"
                               "    int value = x[get_global_id(0)];\n"
                               "    y[get_global_id(0)] = 2 * value;\n"
                               "}\n";

// NULL at the journal's end.
static json_t *next_finding(void)
{
    char text[2048];
    json_t *finding = NULL;
    clearerr(journal);
    while (!finding && fgets(text, sizeof text, journal)) {
        json_t *entry = json_loads(text, 0, NULL);
        assert_non_null(entry);
        finding = json_incref(json_object_get(entry, "finding"));
        json_decref(entry);
    }
    return finding;
}

static void expect_no_finding(void)
{
    assert_null(next_finding());
}

static void expect_finding(const char *kind, int line, const char *buffer, int count)
{
    json_t *finding = next_finding();
    assert_non_null(finding);
    assert_string_equal(string_field(finding, "kind"), kind);
    assert_string_equal(string_field(finding, "kernel"), "k");
    assert_string_equal(string_field(finding, "buffer"), buffer);
    assert_int_equal(number_field(finding, "line"), line);
    assert_int_equal(number_field(finding, "count"), count);
    json_decref(finding);
    expect_no_finding();
}

static cl_mem make_buffer(const Fixture *fixture, cl_mem_flags flags)
{
    int zeros[ITEMS] = {0};
    return clCreateBuffer(fixture->context, flags | CL_MEM_COPY_HOST_PTR, BYTES, zeros, NULL);
}

static void run(const Fixture *fixture, const char *source, cl_mem x, cl_mem y)
{
    const size_t items = ITEMS;
    cl_kernel kernel = make_kernel(fixture->context, source);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &x));
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), &y));
    assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    assert_ok(clFinish(fixture->queue));
    clReleaseKernel(kernel);
}

static void release_both(cl_mem x, cl_mem y)
{
    clReleaseMemObject(x);
    clReleaseMemObject(y);
}

static void access_flags_are_held_to(void **state)
{
    cl_mem input = make_buffer(*state, CL_MEM_READ_ONLY);
    cl_mem output = make_buffer(*state, CL_MEM_WRITE_ONLY);
    run(*state, doubling, input, output);
    expect_no_finding();
    run(*state, doubling, input, input);
    expect_finding("api", 3, "y", ITEMS);
    run(*state, doubling, output, output);
    expect_finding("api", 2, "x", ITEMS);
    release_both(input, output);
}

static void a_mapped_buffer_may_only_be_read_by_both(void **state)
{
    const Fixture *fixture = *state;
    cl_mem mapped = make_buffer(fixture, 0);
    cl_mem other = make_buffer(fixture, 0);
    for (cl_map_flags flags = CL_MAP_READ; flags <= CL_MAP_WRITE; flags++) {
        void *view =
            clEnqueueMapBuffer(fixture->queue, mapped, true, flags, 0, BYTES, 0, NULL, NULL, NULL);
        run(fixture, doubling, other, mapped);
        expect_finding("api", 3, "y", ITEMS);
        run(fixture, doubling, mapped, other);
        if (flags == CL_MAP_WRITE) {
            expect_finding("api", 2, "x", ITEMS);
        }
        assert_ok(clEnqueueUnmapMemObject(fixture->queue, mapped, view, 0, NULL, NULL));
        run(fixture, doubling, other, mapped);
        expect_no_finding();
    }
    release_both(mapped, other);
}

static void unwritten_bytes_are_followed_through_copies(void **state)
{
    const Fixture *fixture = *state;
    const int some[10] = {0};
    cl_mem blank = clCreateBuffer(fixture->context, 0, BYTES, NULL, NULL);
    cl_mem copy = make_buffer(fixture, 0);
    assert_ok(
        clEnqueueWriteBuffer(fixture->queue, blank, true, 8, sizeof some, some, 0, NULL, NULL));
    assert_ok(clEnqueueCopyBuffer(fixture->queue, blank, copy, 0, 0, BYTES, 0, NULL, NULL));
    run(fixture, doubling, copy, blank);
    expect_finding("uninitialised", 3, "y", ITEMS - 10);
    run(fixture, doubling, blank, copy);
    expect_no_finding();
    release_both(blank, copy);
}

static void a_sub_buffer_ends_before_its_parent(void **state)
{
    const Fixture *fixture = *state;
    cl_mem parent = make_counting_buffer(fixture->context);
    cl_mem part = make_sub_buffer(parent, 0, ITEMS - 3);
    cl_mem other = make_buffer(fixture, 0);
    run(fixture, doubling, part, other);
    expect_finding("out-of-bounds", 2, "x", 3);
    clReleaseMemObject(other);
    release_both(part, parent);
}

static void pixels_lie_inside_unless_the_sampler_allows(void **state)
{
    const Fixture *fixture = *state;
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = ITEMS, .image_height = 2};
    static float pixels[ITEMS * 2 * 4];
    cl_mem x = clCreateImage(fixture->context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, NULL);
    cl_mem y = clCreateImage(fixture->context, 0, &format, &shape, NULL, NULL);
    static const struct {
        const char *sampler;
        int read_shift;
        int write_shift;
        int line;
    } cases[] = {
        {"clamping,", 1, 0, 0}, {"bare,", 0, 0, 0}, {"bare,", 1, 0, 3},
        {"", -1, 0, 3},         {"", 0, 1, 4},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char source[512];
        snprintf(source, sizeof source,
                 "constant sampler_t clamping = CLK_ADDRESS_CLAMP, bare = CLK_ADDRESS_NONE;\n"
                 "kernel void k(read_only image2d_t x, write_only image2d_t y) {\n"
                 "    float4 colour = read_imagef(x, %s (int2)(get_global_id(0) + %d, 0));\n"
                 "    write_imagef(y, (int2)(get_global_id(0) + %d, 0), colour);\n"
                 "}\n",
                 cases[i].sampler, cases[i].read_shift, cases[i].write_shift);
        run(fixture, source, x, y);
        if (cases[i].line) {
            expect_finding("out-of-bounds", cases[i].line, cases[i].line == 3 ? "x" : "y", 1);
        }
        expect_no_finding();
    }
    release_both(x, y);
}

static void only_the_image_fence_orders_pixels(void **state)
{
    const Fixture *fixture = *state;
    const cl_image_format format = {CL_R, CL_FLOAT};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 1};
    const size_t items = 8;
    cl_mem x = clCreateImage(fixture->context, 0, &format, &shape, NULL, NULL);
    static const struct {
        const char *between;
        const char *pixel;
        bool races;
    } cases[] = {
        {"work_group_barrier(CLK_IMAGE_MEM_FENCE)", "7 - i", false},
        {"barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)", "7 - i", true},
        {"sub_group_barrier(CLK_IMAGE_MEM_FENCE)", "7 - i", false},
        {"sub_group_barrier(CLK_GLOBAL_MEM_FENCE)", "7 - i", true},
        {"atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, ORDER)", "i", false},
        {"atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, ORDER)", "i", true},
        {"atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, ORDER)", "7 - i", true},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char source[512];
        snprintf(source, sizeof source,
                 "#define ORDER memory_order_acq_rel, memory_scope_work_item\n"
                 "kernel void k(read_write image2d_t x) { int i = get_global_id(0);\n"
                 "    write_imagef(x, (int2)(i, 0), 1); %s;\n"
                 "    read_imagef(x, (int2)(%s, 0)); }\n",
                 cases[i].between, cases[i].pixel);
        cl_kernel kernel = make_kernel_with(fixture->context, source, "-cl-std=CL3.0");
        assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &x));
        assert_ok(
            clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
        assert_ok(clFinish(fixture->queue));
        if (cases[i].races) {
            expect_finding("race", 4, "x", 8);
        }
        expect_no_finding();
        clReleaseKernel(kernel);
    }
    clReleaseMemObject(x);
}

static void svm_must_be_declared_written_and_unmapped(void **state)
{
    const Fixture *fixture = *state;
    int *value = clSVMAlloc(fixture->context, 0, sizeof *value, 0);
    int **holder = clSVMAlloc(fixture->context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *holder, 0);
    *holder = value;
    cl_kernel kernel = make_kernel_with(fixture->context,
                                        "kernel void k(global int *global *x) { if (**x) *x = 0; }",
                                        "-cl-std=CL3.0");
    assert_ok(clSetKernelArgSVMPointer(kernel, 0, holder));
    assert_ok(clEnqueueTask(fixture->queue, kernel, 0, NULL, NULL));
    assert_ok(clFinish(fixture->queue));
    expect_finding("out-of-bounds", 1, "x", 1);

    assert_ok(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof value, &value));
    assert_ok(clEnqueueTask(fixture->queue, kernel, 0, NULL, NULL));
    assert_ok(
        clEnqueueSVMMap(fixture->queue, true, CL_MAP_WRITE, value, sizeof *value, 0, NULL, NULL));
    expect_finding("uninitialised", 1, "SVM", 1);

    *value = 0;
    assert_ok(clEnqueueSVMUnmap(fixture->queue, value, 0, NULL, NULL));
    assert_ok(
        clEnqueueSVMMap(fixture->queue, true, CL_MAP_WRITE, value, sizeof *value, 0, NULL, NULL));
    assert_ok(clEnqueueTask(fixture->queue, kernel, 0, NULL, NULL));
    assert_ok(clFinish(fixture->queue));
    expect_finding("api", 1, "SVM", 1);
    clReleaseKernel(kernel);
    clSVMFree(fixture->context, holder);
    clSVMFree(fixture->context, value);
}

static void refused_launches_are_findings(void **state)
{
    const Fixture *fixture = *state;
    const size_t large[2] = {64, 64};
    cl_kernel kernel = make_kernel(fixture->context, "kernel void k(local int *x) {}");
    assert_int_equal(
        clEnqueueNDRangeKernel(fixture->queue, kernel, 2, NULL, large, NULL, 0, NULL, NULL),
        CL_INVALID_KERNEL_ARGS);
    expect_finding("api", 0, "", 1);
    assert_ok(clSetKernelArg(kernel, 0, 4, NULL));
    assert_int_equal(
        clEnqueueNDRangeKernel(fixture->queue, kernel, 2, NULL, large, large, 0, NULL, NULL),
        CL_INVALID_WORK_GROUP_SIZE);
    expect_finding("limit", 0, "", 1);
    assert_ok(clSetKernelArg(kernel, 0, 1 << 24, NULL));
    assert_int_equal(
        clEnqueueNDRangeKernel(fixture->queue, kernel, 2, NULL, large, NULL, 0, NULL, NULL),
        CL_OUT_OF_RESOURCES);
    expect_finding("limit", 0, "", 1);
    clReleaseKernel(kernel);
}

int main(void)
{
    char path[64];
    journal = tmpfile();
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(journal));
    setenv(JOURNAL_VARIABLE, path, true);
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(access_flags_are_held_to),
        FIXTURE_TEST(a_mapped_buffer_may_only_be_read_by_both),
        FIXTURE_TEST(unwritten_bytes_are_followed_through_copies),
        FIXTURE_TEST(a_sub_buffer_ends_before_its_parent),
        FIXTURE_TEST(pixels_lie_inside_unless_the_sampler_allows),
        FIXTURE_TEST(only_the_image_fence_orders_pixels),
        FIXTURE_TEST(svm_must_be_declared_written_and_unmapped),
        FIXTURE_TEST(refused_launches_are_findings),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fclose(journal);
    return failures;
}
