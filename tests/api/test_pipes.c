// Pipes, from the host's side and the kernel's.
#include "fixture.h"

static const char source[] =
    "typedef struct { char tag; int value; } Packet;"
    "kernel void put(write_only pipe Packet p, global int *v) {"
    "    Packet packet = {1, v[get_global_id(0)]};"
    "    v[get_global_id(0)] = write_pipe(p, &packet); }"
    "kernel void take(pipe Packet p, global int *v) {"
    "    Packet packet;"
    "    v[get_global_id(0)] = read_pipe(p, &packet) == 0 ? packet.value : -1; }"
    "kernel void put_in_order(write_only pipe Packet p, global int *v) {"
    "    reserve_id_t id = work_group_reserve_write_pipe(p, get_local_size(0));"
    "    Packet packet = {1, v[get_global_id(0)]};"
    "    v[get_global_id(0)] = write_pipe(p, id, get_local_id(0), &packet);"
    "    if (is_valid_reserve_id(id)) work_group_commit_write_pipe(p, id); }"
    "kernel void take_in_order(pipe Packet p, global int *v) {"
    "    uint count = get_pipe_num_packets(p);"
    "    v[count] = is_valid_reserve_id(reserve_read_pipe(p, count + 1)) ? -1 : "
    "get_pipe_max_packets(p);"
    "    reserve_id_t id = reserve_read_pipe(p, count);"
    "    for (uint i = 0; i < count; i++) {"
    "        Packet packet; read_pipe(p, id, i, &packet); v[i] = packet.value; }"
    "    commit_read_pipe(p, id); }";

enum {
    PACKET_SIZE = 8,
    CAPACITY = 100,
};

typedef struct Plumbing {
    const Fixture *fixture;
    cl_program program;
    cl_mem pipe;
    int values[ITEMS];
} Plumbing;

static Plumbing plumb(const Fixture *f)
{
    Plumbing p = {.fixture = f, .program = make_program(f->context, source)};
    assert_ok(clBuildProgram(p.program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
    p.pipe = clCreatePipe(f->context, 0, PACKET_SIZE, CAPACITY, NULL, NULL);
    return p;
}

static void dismantle(const Plumbing *p)
{
    assert_ok(clReleaseMemObject(p->pipe));
    assert_ok(clReleaseProgram(p->program));
}

// The kernel gets 0, 1, 2..., and `values` what it leaves.
static void run(Plumbing *p, const char *name, size_t items, size_t group_size)
{
    cl_command_queue queue = p->fixture->queue;
    cl_kernel kernel = clCreateKernel(p->program, name, NULL);
    cl_mem buffer = make_counting_buffer(p->fixture->context);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &p->pipe));
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffer));
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group_size, 0, NULL, NULL));
    assert_ok(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, p->values, 0, NULL, NULL));
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseKernel(kernel));
}

static void each_packet_that_fits_comes_out_once(void **state)
{
    Plumbing p = plumb(*state);
    for (int turn = 0; turn < 3; turn++) { // the ring wraps
        run(&p, "put", ITEMS, 32);
        bool is_inside[ITEMS];
        int count = 0;
        for (int i = 0; i < ITEMS; i++) {
            is_inside[i] = p.values[i] == 0;
            count += is_inside[i];
        }
        assert_int_equal(count, CAPACITY);
        run(&p, "take", ITEMS, 32);
        for (int i = 0; i < ITEMS; i++) {
            if (p.values[i] >= 0) {
                assert_true(is_inside[p.values[i]]);
                is_inside[p.values[i]] = false;
                count--;
            }
        }
        assert_int_equal(count, 0);
    }
    dismantle(&p);
}

static void a_reservation_is_whole_and_in_order(void **state)
{
    enum {
        GROUP = 64
    };
    Plumbing p = plumb(*state);
    run(&p, "put_in_order", (size_t)2 * GROUP, GROUP);
    assert_int_equal(p.values[0] + p.values[GROUP], -1);
    int first = p.values[0] == 0 ? 0 : GROUP;
    run(&p, "take_in_order", 1, 1);
    for (int i = 0; i < GROUP; i++) {
        assert_int_equal(p.values[i], first + i);
    }
    assert_int_equal(p.values[GROUP], CAPACITY);
    dismantle(&p);
}

static void a_pipe_is_no_buffer(void **state)
{
    const Fixture *f = *state;
    Plumbing p = plumb(f);
    cl_kernel kernel = clCreateKernel(p.program, "put", NULL);
    cl_mem buffer = make_counting_buffer(f->context);
    assert_int_equal(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clSetKernelArg(kernel, 1, sizeof(cl_mem), &p.pipe), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clEnqueueCopyBuffer(f->queue, buffer, p.pipe, 0, 0, 4, 0, NULL, NULL),
                     CL_INVALID_MEM_OBJECT);
    assert_int_equal(clGetPipeInfo(buffer, CL_PIPE_MAX_PACKETS, 0, NULL, NULL),
                     CL_INVALID_MEM_OBJECT);
    assert_refused(clCreatePipe(f->context, 0, 0, 4, NULL, &status), CL_INVALID_PIPE_SIZE);
    assert_refused(clCreatePipe(f->context, CL_MEM_READ_ONLY, 4, 4, NULL, &status),
                   CL_INVALID_VALUE);
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseKernel(kernel));
    dismantle(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_packet_that_fits_comes_out_once),
        FIXTURE_TEST(a_reservation_is_whole_and_in_order),
        FIXTURE_TEST(a_pipe_is_no_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
