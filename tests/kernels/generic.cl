// Generic pointers, whose space the compiler sees or which must be told apart at run time.
// requires: __opencl_c_generic_address_space
// options: -cl-std=CL3.0

int sum(const int *values, int count)
{
    int total = 0;
    for (const int *end = values + count; values < end; values++) {
        total += *values;
    }
    return total;
}

// 1 for global, 2 for local, 4 for private.
int space_of(const void *p)
{
    return (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL);
}

// test one_function_for_every_space: global 8, local 4
//   in  int 1..8
//   out int {36 + (i < 4 ? 10 : 26) + 2 * i + 1}*8
kernel void one_function_for_every_space(global const int *x, global int *y)
{
    local int shared[4];
    int i = get_global_id(0);
    int own[2] = {i, i + 1};
    shared[i % 4] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[i] = sum(x, 8) + sum(shared, 4) + sum(own, 2);
}

// test chosen_at_run_time: global 40, local 20
//   inout int 0*40 -> {i % 4 == 0 ? 7 + i : 0}*40
//   local 80
//   out   int {i % 4 == 0 ? 1 : i % 4 == 3 ? 4 : 2}*40
//   out   int {i % 4 == 0 ? 2 : i % 4 == 3 ? 0 : 1}*40
//   out   int {(7 + i) * (i % 4 == 0 ? 1 : i % 4 == 1 ? 100 : i % 4 == 2 ? 10000 : 1000000)}*40
kernel void chosen_at_run_time(global int *x, local int *passed, global int *spaces,
                               global int *fences, global int *y)
{
    local int declared[20];
    int i = get_global_id(0);
    int l = get_local_id(0);
    int own = 0;
    passed[l] = declared[l] = 0;
    int *choices[] = {x + i, passed + l, declared + l, &own};
    int *p = choices[i % 4];
    *p += 7 + i;
    spaces[i] = space_of(p);
    fences[i] = get_fence(p);
    y[i] = x[i] + 100 * passed[l] + 10000 * declared[l] + 1000000 * own;
}

// test ends_and_null: global 4, local 4
//   in    int 0*3
//   local 12
//   out   int 1 2 4 0
kernel void ends_and_null(global int *x, local int *passed, global int *y)
{
    int own[3];
    int *ends[] = {x + 3, passed + 3, own + 3, NULL};
    y[get_global_id(0)] = space_of(ends[get_global_id(0)]);
}

typedef struct Node {
    struct Node *next;
    char value;
} Node;

// test list_through_all_spaces: global 6, local 3
//   inout long 0*12 -> ?*12
//   out   int {111 * i + 12}*6
kernel void list_through_all_spaces(global Node *far, global int *y)
{
    local Node near[3];
    int i = get_global_id(0);
    Node own = {&far[i], i};
    far[i] = (Node){&near[i % 3], i + 1};
    near[i % 3] = (Node){NULL, i + 2};
    int digits = 0;
    for (Node *node = &own; node; node = node->next) {
        digits = 10 * digits + node->value;
    }
    y[i] = digits;
}

// test casts_back: global 4, local 4
//   inout int 0*4 -> 5 0 5 0
//   out   int 0 6 0 6
kernel void casts_back(global int *x, global int *y)
{
    local int shared[4];
    int i = get_global_id(0);
    shared[i] = 0;
    void *p = i % 2 ? (void *)&shared[i] : (void *)&x[i];
    if (p == &x[i]) {
        *(global int *)p = 5;
    } else {
        *(local int *)(int *)(uintptr_t)p = 6;
    }
    y[i] = shared[i];
}

// test built_in_functions: global 3, local 3
//   inout float 0*4 -> 2 0.5 2 0.5
//   out   float (2 0.5 2 0.5 1.5)*3
kernel void built_in_functions(global float *x, global float *y)
{
    local float shared[4];
    float own[4];
    int i = get_global_id(0);
    float *p = i == 0 ? (float *)x : i == 1 ? (float *)shared : own;
    vstore_half(1.5f, 0, (half *)p);
    y[5 * i + 4] = vload_half(0, (const half *)p);
    p[1] = modf(2.5f, p);
    vstore2(vload2(0, p), 1, p);
    vstore4(vload4(0, p), 0, y + 5 * i);
}

// test large_objects: global 4, local 2
//   out int {(i % 2 ? 4 : 2) * 100 + i}*4
kernel void large_objects(global int *y)
{
    local int shared[6000];
    int own[5000];
    int i = get_global_id(0);
    int *p = i % 2 ? (int *)&own[4000 + i] : &shared[5000 + i];
    *p = i;
    y[i] = 100 * space_of(p) + (i % 2 ? own[4000 + i] : shared[5000 + i]);
}
