// What buffer addresses give: any number of buffers, and coarse-grained shared virtual memory.
#include "../api/fixture.h"

#include <stdio.h>

typedef struct Node {
    struct Node *next;
    int value;
} Node;

static cl_int run(const Fixture *fixture, cl_kernel kernel, size_t items)
{
    assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    return clFinish(fixture->queue);
}

static void put(const Fixture *fixture, void *to, const void *from, size_t size)
{
    assert_ok(clEnqueueSVMMemcpy(fixture->queue, true, to, from, size, 0, NULL, NULL));
}

static void a_kernel_takes_more_buffers_than_there_are_bindings(void **state)
{
    const Fixture *fixture = *state;
    enum {
        COUNT = 70
    };
    static char source[COUNT * 64];
    int length = sprintf(source, "kernel void k(global int *b0");
    for (int i = 1; i < COUNT; i++) {
        length += sprintf(source + length, ", global int *b%d", i);
    }
    length += sprintf(source + length, ") { int i = get_global_id(0);");
    for (int i = 1; i < COUNT; i++) {
        length += sprintf(source + length, "b%d[i] += b%d[i];", i, i - 1);
    }
    sprintf(source + length, "}");
    cl_kernel kernel = make_kernel(fixture->context, source);
    cl_mem buffers[COUNT];
    for (cl_uint i = 0; i < COUNT; i++) {
        buffers[i] = make_counting_buffer(fixture->context);
        assert_ok(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    }
    assert_ok(run(fixture, kernel, ITEMS));
    for (int i = 0; i < COUNT; i++) {
        assert_affine(fixture->queue, buffers[i], i + 1, 0);
        clReleaseMemObject(buffers[i]);
    }
    clReleaseKernel(kernel);
}

// The kernel reverses the list, so the host sees the pointers that it stored. As in many programs,
// the allocations are not declared.
static void a_list_may_span_allocations(void **state)
{
    const Fixture *fixture = *state;
    enum {
        COUNT = 9
    };
    Node *nodes[COUNT + 1] = {0};
    for (int i = COUNT - 1; i >= 0; i--) {
        nodes[i] = clSVMAlloc(fixture->context, 0, sizeof(Node), 0);
        put(fixture, nodes[i], &(Node){nodes[i + 1], i}, sizeof(Node));
    }
    cl_kernel kernel =
        make_kernel_with(fixture->context,
                         "typedef struct Node { global struct Node *next; int value; } Node;"
                         "kernel void k(global Node *node) {"
                         "  for (global Node *last = 0, *next; node; last = node, node = next) {"
                         "    next = node->next; node->next = last; node->value *= 3; } }",
                         "-cl-std=CL3.0");
    assert_ok(clSetKernelArgSVMPointer(kernel, 0, nodes[0]));
    assert_ok(run(fixture, kernel, 1));
    for (int i = 0; i < COUNT; i++) {
        Node node;
        put(fixture, &node, nodes[i], sizeof node);
        assert_ptr_equal(node.next, i > 0 ? nodes[i - 1] : NULL);
        assert_int_equal(node.value, 3 * i);
    }

    // A pointer into the program's own memory is reported, and not followed.
    Node outside = {0};
    put(fixture, nodes[0], &(Node){&outside, 0}, sizeof(Node));
    assert_int_equal(run(fixture, kernel, 1), CL_OUT_OF_RESOURCES);
    for (int i = 0; i < COUNT; i++) {
        clSVMFree(fixture->context, nodes[i]);
    }
    clReleaseKernel(kernel);
}

static void an_argument_may_point_anywhere_in_its_allocation(void **state)
{
    const Fixture *fixture = *state;
    char *bytes = clSVMAlloc(fixture->context, 0, 64, 0);
    char **slot = clSVMAlloc(fixture->context, 0, 2 * sizeof *slot, 0);
    cl_kernel kernel = make_kernel_with(fixture->context,
                                        "kernel void k(global char *p, global char *global *slot) {"
                                        "  p[-2] = 1; vstore4((char4)(2, 3, 4, 5), 0, p);"
                                        "  *slot[0] = 6; slot[1] = p - 1; }",
                                        "-cl-std=CL3.0");
    for (int offset = 3; offset < 9; offset += 5) {
        put(fixture, bytes, (char[64]){0}, 64);
        put(fixture, slot, &bytes, sizeof bytes);
        assert_ok(clSetKernelArgSVMPointer(kernel, 0, bytes + offset));
        assert_ok(clSetKernelArgSVMPointer(kernel, 1, slot));
        assert_ok(run(fixture, kernel, 1));
        char got[64];
        char *stored = NULL;
        put(fixture, got, bytes, sizeof got);
        put(fixture, &stored, slot + 1, sizeof stored);
        assert_int_equal(got[0], 6);
        assert_memory_equal(got + offset - 2, "\1\0\2\3\4\5", 7);
        assert_ptr_equal(stored, bytes + offset - 1);
    }
    clSVMFree(fixture->context, bytes);
    clSVMFree(fixture->context, slot);
    clReleaseKernel(kernel);
}

// A program may pass a pointer as a number, and compare it with an argument.
static void an_argument_has_the_hosts_address(void **state)
{
    const Fixture *fixture = *state;
    int *ints = clSVMAlloc(fixture->context, 0, BYTES, 0);
    cl_kernel kernel = make_kernel_with(
        fixture->context,
        "kernel void k(global int *p, ulong start) { *p = (ulong)p == start + 20; }",
        "-cl-std=CL3.0");
    assert_ok(clSetKernelArgSVMPointer(kernel, 0, ints + 5));
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_ulong), &(cl_ulong){(uintptr_t)ints}));
    assert_ok(run(fixture, kernel, 1));
    int is_equal = 0;
    put(fixture, &is_equal, ints + 5, sizeof is_equal);
    assert_int_equal(is_equal, 1);
    clSVMFree(fixture->context, ints);
    clReleaseKernel(kernel);
}

int main(void)
{
    if (!has_device()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_kernel_takes_more_buffers_than_there_are_bindings),
        FIXTURE_TEST(a_list_may_span_allocations),
        FIXTURE_TEST(an_argument_may_point_anywhere_in_its_allocation),
        FIXTURE_TEST(an_argument_has_the_hosts_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
