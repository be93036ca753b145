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
