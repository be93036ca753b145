// options: -cl-std=CL3.0
int first[4];
int second[4];
int flag;

// test past_a_variable: global 5
kernel void past_a_variable(void)
{
    first[get_global_id(0)] = second[0]; // fault: out-of-bounds
}

// test racing_for_a_variable: global 4
kernel void racing_for_a_variable(void)
{
    flag = get_global_id(0) + 1; // fault: race
}

// test past_either: global 2, local 2
kernel void past_either(void)
{
    local int shared[2];
    int own[2];
    int *p = get_local_id(0) ? (int *)shared : own;
    p[2] = 1; // fault: out-of-bounds
}

// test racing_through_either: global 4, local 4
//   out int ?
kernel void racing_through_either(global int *y)
{
    local int shared;
    int *p = get_local_id(0) ? (int *)&shared : y;
    *p = get_local_id(0) + 1; // fault: race
}

// test unset_through_either: global 2, local 2
//   out int ? ?
kernel void unset_through_either(global int *y)
{
    int own;
    int *p = get_local_id(0) ? (int *)&own : &second[1];
    y[get_local_id(0)] = *p; // fault: uninitialised
}
