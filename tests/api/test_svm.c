// Shared virtual memory. These run on the emulator too, where they must give no finding.
#include <sched.h>
#include <stdatomic.h>

#include "fixture.h"

enum {
    FINE = CL_MEM_SVM_FINE_GRAIN_BUFFER,
};

typedef struct Node {
    struct Node *next;
    int value;
} Node;

static cl_kernel make_svm_kernel(const Fixture *fixture, const char *source)
{
    return make_kernel_with(fixture->context, source, "-cl-std=CL3.0");
}

static void *allocate(const Fixture *fixture, cl_svm_mem_flags flags, size_t size)
{
    void *pointer = clSVMAlloc(fixture->context, flags, size, 0);
    assert_non_null(pointer);
    return pointer;
}

static void run(const Fixture *fixture, cl_kernel kernel, size_t items)
{
    assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    assert_ok(clFinish(fixture->queue));
}

static void map(const Fixture *fixture, void *pointer, size_t size, cl_map_flags flags)
{
    assert_ok(clEnqueueSVMMap(fixture->queue, true, flags, pointer, size, 0, NULL, NULL));
}

static void unmap(const Fixture *fixture, void *pointer)
{
    assert_ok(clEnqueueSVMUnmap(fixture->queue, pointer, 0, NULL, NULL));
}

static void follow_a_list(const Fixture *fixture, cl_svm_mem_flags flags)
{
    Node *nodes[5];
    for (int i = 4; i >= 0; i--) {
        nodes[i] = allocate(fixture, flags, sizeof(Node));
        map(fixture, nodes[i], sizeof(Node), CL_MAP_WRITE);
        *nodes[i] = (Node){i < 4 ? nodes[i + 1] : NULL, i + 1};
        unmap(fixture, nodes[i]);
    }
    cl_kernel first = make_svm_kernel(
        fixture, "typedef struct Node { global struct Node *next; int value; } Node;"
                 "kernel void k(global Node *node) {"
                 "  for (; node->next; node = node->next) node->next->value += node->value; }");
    assert_ok(clSetKernelArgSVMPointer(first, 0, nodes[0]));
    assert_ok(clSetKernelExecInfo(first, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof nodes, nodes));
    cl_kernel clone = clCloneKernel(first, NULL);
    assert_ok(clReleaseKernel(first));
    run(fixture, clone, 1);
    for (int i = 0; i < 5; i++) {
        map(fixture, nodes[i], sizeof(Node), CL_MAP_READ);
        assert_int_equal(nodes[i]->value, (i + 1) * (i + 2) / 2);
        unmap(fixture, nodes[i]);
    }
    assert_ok(clEnqueueSVMFree(fixture->queue, 5, (void **)nodes, NULL, NULL, 0, NULL, NULL));
    assert_ok(clReleaseKernel(clone));
}

static void pointers_in_memory_lead_to_other_allocations(void **state)
{
    follow_a_list(*state, 0);
    follow_a_list(*state, FINE);
}

// Each kernel stores through `a`, then through another name for the same int, and reads `a` again.
static void every_way_to_one_place_is_an_alias(void **state)
{
    const Fixture *fixture = *state;
    int *ints = allocate(fixture, FINE, BYTES);
    int **holder = allocate(fixture, FINE, sizeof(int *));
    *holder = ints;
    const struct {
        const char *source;
        const void *svm_pointer; // or else the pointer by value
    } cases[] = {
        {"kernel void k(global int *a, global int *b) { *a = 1; b[-100] = 2; a[1] = *a; }",
         ints + 100},
        {"kernel void k(global int *a, global int *global *b) { *a = 1; **b = 2; a[1] = *a; }",
         holder},
        {"typedef struct { global int *p; } S;"
         "kernel void k(global int *a, S b) { *a = 1; *b.p = 2; a[1] = *a; }",
         NULL},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cl_kernel kernel = make_svm_kernel(fixture, cases[i].source);
        assert_ok(clSetKernelArgSVMPointer(kernel, 0, ints));
        assert_ok(cases[i].svm_pointer ? clSetKernelArgSVMPointer(kernel, 1, cases[i].svm_pointer)
                                       : clSetKernelArg(kernel, 1, sizeof ints, &ints));
        ints[1] = 0;
        run(fixture, kernel, 1);
        assert_int_equal(ints[1], 2);
        assert_ok(clReleaseKernel(kernel));
    }
    clSVMFree(fixture->context, holder);
    clSVMFree(fixture->context, ints);
}

static void a_buffer_over_an_allocation_shares_its_bytes(void **state)
{
    const Fixture *fixture = *state;
    const int seven = 7;
    int *ints = allocate(fixture, 0, 2 * BYTES);
    int *half = ints + ITEMS;
    assert_refused(clCreateBuffer(fixture->context, CL_MEM_USE_HOST_PTR, BYTES + 1, half, &status),
                   CL_INVALID_BUFFER_SIZE);
    cl_mem buffer = clCreateBuffer(fixture->context, CL_MEM_USE_HOST_PTR, BYTES, half, NULL);
    cl_mem part = make_sub_buffer(buffer, 32, 32);
    cl_bool uses_svm = false;
    size_t offset = 0;
    assert_ok(clGetMemObjectInfo(part, CL_MEM_USES_SVM_POINTER, sizeof uses_svm, &uses_svm, NULL));
    assert_ok(clGetMemObjectInfo(part, CL_MEM_OFFSET, sizeof offset, &offset, NULL));
    assert_true(uses_svm);
    assert_int_equal(offset, 32 * sizeof(int));

    int copy[ITEMS];
    cl_kernel kernel = make_affine_kernel(fixture->context);
    assert_ok(
        clEnqueueSVMMemFill(fixture->queue, half, &seven, sizeof seven, BYTES, 0, NULL, NULL));
    enqueue_affine(fixture->queue, kernel, part, 2, 1, NULL, NULL);
    assert_ok(clEnqueueSVMMemcpy(fixture->queue, false, ints, half, BYTES, 0, NULL, NULL));
    assert_ok(
        clEnqueueSVMMigrateMem(fixture->queue, 1, (const void **)&half, NULL, 0, 0, NULL, NULL));
    assert_ok(clEnqueueSVMMemcpy(fixture->queue, true, copy, ints, BYTES, 0, NULL, NULL));
    for (int i = 0; i < ITEMS; i++) {
        assert_int_equal(copy[i], i / 32 == 1 ? 15 : 7);
    }
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clReleaseMemObject(part));
    assert_ok(clReleaseMemObject(buffer));
    clSVMFree(fixture->context, ints);
}

static void the_host_and_a_running_kernel_share_atomics(void **state)
{
    const Fixture *fixture = *state;
    atomic_int *turn = allocate(fixture, FINE | CL_MEM_SVM_ATOMICS, sizeof *turn);
    atomic_init(turn, 0);
    cl_kernel kernel = make_svm_kernel(
        fixture, "kernel void k(global int *turn) {"
                 "  for (int i = 0; i < 6; i += 2) while (atomic_cmpxchg(turn, i, i + 1) != i); }");
    assert_ok(clSetKernelArgSVMPointer(kernel, 0, turn));
    assert_ok(clEnqueueTask(fixture->queue, kernel, 0, NULL, NULL));
    assert_ok(clFlush(fixture->queue));
    for (int i = 1; i < 6; i += 2) {
        while (atomic_load(turn) != i) {
            sched_yield();
        }
        atomic_store(turn, i + 1);
    }
    assert_ok(clFinish(fixture->queue));
    assert_ok(clReleaseKernel(kernel));
    clSVMFree(fixture->context, turn);
}

static void a_load_stays_ahead_of_the_atomic_that_hands_its_memory_back(void **state)
{
    const Fixture *fixture = *state;
    atomic_int *turn = allocate(fixture, FINE | CL_MEM_SVM_ATOMICS, sizeof *turn);
    float *message = allocate(fixture, FINE | CL_MEM_SVM_ATOMICS, sizeof *message);
    float *copy = allocate(fixture, FINE, sizeof *copy);
    atomic_init(turn, 0);
    *message = 1;
    cl_kernel kernel = make_svm_kernel(
        fixture,
        "kernel void k(global atomic_int *turn, global float *message, global float *copy) {"
        "  float before = message[get_global_id(0)];"
        "  atomic_store(turn, 1);"
        "  while (atomic_load(turn) != 2);"
        "  copy[get_global_id(0)] = before; }");
    assert_ok(clSetKernelArgSVMPointer(kernel, 0, turn));
    assert_ok(clSetKernelArgSVMPointer(kernel, 1, message));
    assert_ok(clSetKernelArgSVMPointer(kernel, 2, copy));
    assert_ok(clEnqueueTask(fixture->queue, kernel, 0, NULL, NULL));
    assert_ok(clFlush(fixture->queue));
    while (atomic_load(turn) != 1) {
        sched_yield();
    }
    *message = 2;
    atomic_store(turn, 2);
    assert_ok(clFinish(fixture->queue));
    assert_true(*copy == 1);
    assert_ok(clReleaseKernel(kernel));
    clSVMFree(fixture->context, turn);
    clSVMFree(fixture->context, message);
    clSVMFree(fixture->context, copy);
}

static void CL_CALLBACK free_and_count(cl_command_queue queue, cl_uint count, void *pointers[],
                                       void *total)
{
    cl_context context = NULL;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    clSVMFree(context, pointers[0]);
    *(cl_uint *)total += count;
}

static void wrong_calls_are_refused(void **state)
{
    const Fixture *fixture = *state;
    cl_command_queue queue = fixture->queue;
    assert_null(clSVMAlloc(fixture->context, 0, 0, 0));
    assert_null(clSVMAlloc(fixture->context, 0, 8, 3));
    assert_null(clSVMAlloc(fixture->context, CL_MEM_SVM_ATOMICS, 8, 0));
    assert_null(clSVMAlloc(fixture->context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, 0));
    char *bytes = clSVMAlloc(fixture->context, 0, 16, 4096);
    assert_int_equal((uintptr_t)bytes % 4096, 0);
    int own = 0;
    assert_int_equal(clEnqueueSVMMemcpy(queue, true, bytes, bytes + 4, 8, 0, NULL, NULL),
                     CL_MEM_COPY_OVERLAP);
    assert_int_equal(clEnqueueSVMMemFill(queue, bytes + 2, &own, 4, 4, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_int_equal(clEnqueueSVMMap(queue, true, CL_MAP_READ, bytes, 17, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    cl_kernel kernel = make_affine_kernel(fixture->context);
    assert_int_equal(clSetKernelArgSVMPointer(kernel, 0, &own), CL_INVALID_ARG_VALUE);
    assert_int_equal(clSetKernelArgSVMPointer(kernel, 1, bytes), CL_INVALID_ARG_VALUE);
    assert_ok(clSetKernelArgSVMPointer(kernel, 0, bytes + 16));

    cl_uint total = 0;
    assert_ok(clEnqueueSVMFree(queue, 1, (void **)&bytes, free_and_count, &total, 0, NULL, NULL));
    assert_ok(clFinish(queue));
    assert_int_equal(total, 1);
    assert_int_equal(clSetKernelArgSVMPointer(kernel, 0, bytes), CL_INVALID_ARG_VALUE);
    assert_ok(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(pointers_in_memory_lead_to_other_allocations),
        FIXTURE_TEST(every_way_to_one_place_is_an_alias),
        FIXTURE_TEST(a_buffer_over_an_allocation_shares_its_bytes),
        FIXTURE_TEST(the_host_and_a_running_kernel_share_atomics),
        FIXTURE_TEST(a_load_stays_ahead_of_the_atomic_that_hands_its_memory_back),
        FIXTURE_TEST(wrong_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
