// Global variables at program scope and in functions. Each test sees what those before it left.
// requires: __opencl_c_program_scope_global_variables
// options: -cl-std=CL3.0

typedef struct Entry {
    char tag;
    global int *target;
    constant char *name;
} Entry;

extern int later[];
int zeros[1000];
int tentative;
int tentative = 5;
global short3 vector = (short3)(1, 2, 3);
static const float scale = 2.5f;
int later[] = {10, 20, 30};
constant int table[] = {7, 8, 9};
Entry entries[2] = {{'a', &later[1], "first"}, [1].target = &tentative};
global int *constant fixed = later + 2;
global int *literal = (int[]){40, 41};
int *chosen;

// test initial_values: global 1
//   out int 0 5 6 5 20 5 102 30 41 1
kernel void initial_values(global int *y)
{
    y[0] = zeros[0] + zeros[999];
    y[1] = tentative;
    y[2] = vector.x + vector.y + vector.z;
    y[3] = 2 * scale;
    y[4] = *entries[0].target;
    y[5] = *entries[1].target;
    y[6] = entries[0].name[0];
    y[7] = *fixed;
    y[8] = literal[1];
    y[9] = !chosen && !entries[1].name;
}

int next_ticket(void)
{
    static int ticket = 100;
    return ticket++;
}

// test tickets: global 1
//   out int 100 101
// test tickets: global 1
//   out int 102 103
kernel void tickets(global int *y)
{
    y[0] = next_ticket();
    y[1] = next_ticket();
}

// test change: global 500
//   value int 1
kernel void change(int which)
{
    int i = get_global_id(0);
    zeros[2 * i] = i;
    atomic_inc(&tentative);
    if (i == 0) {
        chosen = which ? &later[0] : &zeros[6];
        entries[1].name = which ? "second" : "other";
        entries[0].name = (constant char *)&table[which];
    }
}

// Other buffers come first here, so the variables get another binding on a GPU.
// test changes_last: global 4
//   in  int 1 1 1 1
//   in  int 2 2 2 2
//   out int {2 + 100 + i}*4
//   out int 505 10 99 8
kernel void changes_last(global const int *a, global const int *b, global int *y, global int *z)
{
    int i = get_global_id(0);
    y[i] = a[i] * b[i] + zeros[200 + 2 * i];
    int values[] = {tentative, *chosen, entries[1].name[2], *(constant int *)entries[0].name};
    z[i] = values[i];
}

// test variable_or_buffer: global 4
//   inout int 1..4 -> 2 2 4 4
//   out   int 2 11 4 21
kernel void variable_or_buffer(global int *x, global int *y)
{
    int i = get_global_id(0);
    int *p = i % 2 ? &later[i / 2] : &x[i];
    y[i] = ++*p * (to_global(p) != NULL);
}
