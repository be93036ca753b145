// Generic pointers that pass through memory.
// requires: __opencl_c_generic_address_space
// options: -cl-std=CL3.0

int space_of(const void *p)
{
    return (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL);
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
