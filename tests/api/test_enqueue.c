// Kernels that enqueue kernels.
#include "fixture.h"

static const char standard[] = "-cl-std=CL2.0";

#define PRELUDE                                                                                    \
    "#define Q get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT\n"                                   \
    "#define ONE ndrange_1D(1)\n"

static cl_command_queue make_device_queue(const Fixture *f, cl_queue_properties more)
{
    const cl_queue_properties properties[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | more, 0};
    cl_int status = CL_SUCCESS;
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(f->context, f->device, properties, &status);
    assert_ok(status);
    return queue;
}

// One item of the kernel gets 0, 1, 2... as its first argument. Returns the launch's status.
static cl_int run_kernel(const Fixture *f, cl_kernel kernel, int values[ITEMS])
{
    cl_command_queue on_device = make_device_queue(f, CL_QUEUE_ON_DEVICE_DEFAULT);
    cl_mem buffer = make_counting_buffer(f->context);
    cl_event event = NULL;
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    assert_ok(clEnqueueTask(f->queue, kernel, 0, NULL, &event));
    clFinish(f->queue);
    cl_int status = event_status(event);
    assert_ok(clEnqueueReadBuffer(f->queue, buffer, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
    assert_ok(clReleaseEvent(event));
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseCommandQueue(on_device));
    assert_ok(clReleaseKernel(kernel));
    return status;
}

static cl_int run(const Fixture *f, const char *source, int values[ITEMS])
{
    return run_kernel(f, make_kernel_with(f->context, source, standard), values);
}

static void a_kernel_may_enqueue_itself(void **state)
{
    int values[ITEMS];
    assert_ok(run(*state,
                  PRELUDE "void halve(global int *v, int n) {"
                          "    if (n == 1) { *v *= 2; return; }"
                          "    enqueue_kernel(Q, ndrange_1D(2), ^{"
                          "        halve(v + get_global_id(0) * (n / 2), n / 2); }); }"
                          "kernel void k(global int *v) {"
                          "    if (--v[255] > 250) enqueue_kernel(Q, ONE, ^{ k(v); });"
                          "    else halve(v, 256); }",
                  values));
    for (int i = 0; i < ITEMS; i++) {
        assert_int_equal(values[i], 2 * (i == 255 ? 250 : i));
    }
}

static void a_block_brings_its_captures(void **state)
{
    const Fixture *f = *state;
    cl_kernel kernel = make_kernel_with(
        f->context,
        PRELUDE
        "constant int table[] = {5, 6, 7};"
        "kernel void k(global int *v, write_only pipe int p, queue_t q) "
        "{"
        "    struct { char c; double d; bool b; } s = {v[1], v[2], v[3]};"
        "    constant int *entry = table + v[1];"
        "    int *any = v + 10;"
        "    size_t offset[] = {3, 4}, size[] = {5, 2}, group[] = {4, 2};"
        "    enqueue_kernel(q, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_2D(offset, size, group),"
        "        ^(local void *scratch) {"
        "            local int *ids = scratch;"
        "            ids[get_local_linear_id()] = get_global_id(0) * 10 + get_global_id(1);"
        "            barrier(CLK_LOCAL_MEM_FENCE);"
        "            if (get_local_linear_id() == 0 && get_group_id(0) == 1) {"
        "                v[0] = s.c + s.d + s.b + *entry + *any; v[1] = ids[1];"
        "                v[3] = write_pipe(p, any) + get_pipe_num_packets(p);"
        "                v[4] = q == get_default_queue(); }"
        "        }, 8 * sizeof(int)); }",
        standard);
    cl_mem pipe = clCreatePipe(f->context, 0, sizeof(int), 1, NULL, NULL);
    cl_command_queue other = make_device_queue(f, 0);
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), &pipe));
    assert_int_equal(clSetKernelArg(kernel, 2, sizeof(cl_command_queue), &f->queue),
                     CL_INVALID_DEVICE_QUEUE);
    assert_ok(clSetKernelArg(kernel, 2, sizeof(cl_command_queue), &other));
    assert_int_equal(clFinish(other), CL_INVALID_COMMAND_QUEUE);
    int values[ITEMS];
    assert_ok(run_kernel(f, kernel, values));
    const int expected[] = {20, 75, 2, 1, 0};
    assert_memory_equal(values, expected, sizeof expected);
    assert_ok(clReleaseCommandQueue(other));
    assert_ok(clReleaseMemObject(pipe));
}

static void a_block_captures_images_and_samplers(void **state)
{
    const Fixture *f = *state;
    cl_kernel kernel = make_kernel_with(
        f->context,
        PRELUDE "kernel void k(global int *v, image2d_t wide, sampler_t edge, image2d_t dot) {"
                "    char x = v[5];"
                "    enqueue_kernel(Q, ONE, ^{"
                "        v[0] = read_imagei(wide, edge, (int2)(x, 0)).x;"
                "        enqueue_kernel(Q, ONE, ^{"
                "            v[1] = read_imagei(dot, (int2)0).x + get_image_width(wide); }); }); }",
        standard);
    int values[ITEMS] = {7, 42, 100};
    const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_mem wide = clCreateImage2D(f->context, CL_MEM_COPY_HOST_PTR, &format, 2, 1, 0, values, NULL);
    cl_mem dot =
        clCreateImage2D(f->context, CL_MEM_COPY_HOST_PTR, &format, 1, 1, 0, values + 2, NULL);
    cl_sampler edge =
        clCreateSampler(f->context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), &wide));
    assert_ok(clSetKernelArg(kernel, 2, sizeof(cl_sampler), &edge));
    assert_ok(clSetKernelArg(kernel, 3, sizeof(cl_mem), &dot));
    assert_ok(run_kernel(f, kernel, values));
    assert_int_equal(values[0], 42);
    assert_int_equal(values[1], 102);
    assert_ok(clReleaseSampler(edge));
    assert_ok(clReleaseMemObject(dot));
    assert_ok(clReleaseMemObject(wide));
}

static void events_order_whole_families(void **state)
{
    int values[ITEMS];
    assert_ok(run(
        *state,
        PRELUDE
        "#define LOG(digit) *v = *v * 10 + digit\n"
        "kernel void k(global int *v) {"
        "    clk_event_t gate = create_user_event(), first, marker;"
        "    global ulong *times = (global ulong *)(v + 2);"
        "    enqueue_kernel(Q, ONE, 1, &gate, &first, ^{"
        "        LOG(2); enqueue_kernel(Q, ONE, ^{ LOG(3); }); });"
        "    enqueue_marker(get_default_queue(), 1, &first, &marker);"
        "    enqueue_kernel(Q, ONE, 1, &marker, NULL, ^{"
        "        LOG(4);"
        "        capture_event_profiling_info(first, CLK_PROFILING_COMMAND_EXEC_TIME, times + 2);"
        "        v[1] = times[0] < times[1] && times[0] == times[2] && times[1] == times[3]; });"
        "    capture_event_profiling_info(first, CLK_PROFILING_COMMAND_EXEC_TIME, times);"
        "    enqueue_kernel(Q, ONE, ^{ LOG(1); set_user_event_status(gate, CL_COMPLETE); });"
        "    v[1] = 0; }",
        values));
    assert_int_equal(values[0], 1234);
    assert_int_equal(values[1], 1);
}

static void a_launch_fails_if_a_child_never_runs(void **state)
{
    static const char *const sources[] = {
        PRELUDE "kernel void k(global int *v) { clk_event_t gate = create_user_event();"
                "    enqueue_kernel(Q, ONE, 1, &gate, NULL, ^{ *v = 1; }); }",
        PRELUDE "kernel void k(global int *v) { clk_event_t gate = create_user_event();"
                "    enqueue_kernel(Q, ONE, 1, &gate, NULL, ^{ *v = 1; });"
                "    set_user_event_status(gate, -1); }",
    };
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        int values[ITEMS];
        assert_true(run(*state, sources[i], values) < 0);
        assert_int_equal(values[0], 0);
    }
}

static void refusals_name_their_cause_under_g(void **state)
{
    static const char source[] =
        PRELUDE "kernel void k(global int *v) {"
                "    clk_event_t none = CLK_NULL_EVENT;"
                "    v[1] = enqueue_kernel(Q, ndrange_1D(1 << 20, 1 << 20), ^{});"
                "    v[2] = enqueue_kernel(Q, ONE, 1, &none, NULL, ^{});"
                "    v[3] = enqueue_kernel(Q, ONE, ^(local void *p) {}, 0);"
                "    v[4] = enqueue_kernel(Q, ONE, ^(local void *p) {}, 1UL << 40);"
                "    struct { long words[512]; } big = {0};"
                "    do v[5] = enqueue_kernel(Q, ndrange_1D(0), ^{ v[6] = big.words[*v]; });"
                "    while (v[5] == CLK_SUCCESS); }";
    const Fixture *f = *state;
    int values[ITEMS];
    assert_ok(run_kernel(f, make_kernel_with(f->context, source, "-cl-std=CL3.0 -g"), values));
    const int causes[] = {0, -160, -57, -51, -5, -161, 6};
    assert_memory_equal(values, causes, sizeof causes);
}

static void without_a_default_queue_enqueuing_fails(void **state)
{
    const Fixture *f = *state;
    cl_kernel kernel =
        make_kernel_with(f->context,
                         PRELUDE "kernel void k(global int *v) { v[get_global_id(0)] = "
                                 "enqueue_kernel(Q, ONE, ^{ *v = 1; }); }",
                         standard);
    cl_mem buffer = make_counting_buffer(f->context);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    assert_ok(
        clEnqueueNDRangeKernel(f->queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
    assert_affine(f->queue, buffer, 0, -101);
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseKernel(kernel));
}

static void blocks_survive_linking_and_stay_hidden(void **state)
{
    const Fixture *f = *state;
    cl_program parts[] = {
        make_program(f->context, PRELUDE "void add(global int *v);"
                                         "kernel void k(global int *v) {"
                                         "    enqueue_kernel(Q, ONE, ^{ v[2] *= 10; add(v); }); }"),
        make_program(f->context, PRELUDE
                     "void add(global int *v) { enqueue_kernel(Q, ONE, ^{ v[2] += 3; }); }"),
    };
    for (int i = 0; i < 2; i++) {
        assert_ok(clCompileProgram(parts[i], 0, NULL, standard, 0, NULL, NULL, NULL, NULL));
    }
    cl_program linked = clLinkProgram(f->context, 0, NULL, NULL, 2, parts, NULL, NULL, NULL);
    char names[16];
    assert_ok(clGetProgramInfo(linked, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    assert_string_equal(names, "k");
    cl_kernel kernel = NULL;
    assert_ok(clCreateKernelsInProgram(linked, 1, &kernel, NULL));
    int values[ITEMS];
    assert_ok(run_kernel(f, kernel, values));
    assert_int_equal(values[2], 23);
    assert_ok(clReleaseProgram(linked));
    assert_ok(clReleaseProgram(parts[0]));
    assert_ok(clReleaseProgram(parts[1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_kernel_may_enqueue_itself),
        FIXTURE_TEST(a_block_brings_its_captures),
        FIXTURE_TEST(a_block_captures_images_and_samplers),
        FIXTURE_TEST(events_order_whole_families),
        FIXTURE_TEST(a_launch_fails_if_a_child_never_runs),
        FIXTURE_TEST(refusals_name_their_cause_under_g),
        FIXTURE_TEST(without_a_default_queue_enqueuing_fails),
        FIXTURE_TEST(blocks_survive_linking_and_stay_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
