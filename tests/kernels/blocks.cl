// options: -cl-std=CL2.0

typedef int (^Unary)(int);

Unary const doubled = ^(int x) { return 2 * x; };

// test captures: global 2
//   out int 10 20 25 3 7  11 22 27 4 7
kernel void captures(global int (*out)[5])
{
    int i = get_global_id(0);
    int offset = 10 + i;
    struct {
        char c;
        float2 v;
    } record = {1, {2, 2 + i}};
    Unary add = ^int(int x) { return x + offset; };
    offset = 5; // the block has its own copy
    Unary nested = ^(int x) {
        int (^inner)(void) = ^{ return doubled(add(x)) + offset; };
        return inner();
    };
    out[i][0] = add(0);
    out[i][1] = doubled(add(0));
    out[i][2] = nested(0);
    ^{ out[i][3] = record.c + record.v.y; }();
    const int length = 4;
    int array[] = {i, 3};
    out[i][4] = ^{ return (int)sizeof(char[length]) + array[1]; }();
}

// test shared_memory: global 2, local 2
//   out int 1 0
kernel void shared_memory(global int *out)
{
    local int ids[2];
    void (^put)(int) = ^(int i) { ids[i] = i; };
    put(get_local_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = ids[1 - get_local_id(0)];
}
