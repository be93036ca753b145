// options: -cl-std=CL2.0
int counter;
int counter = 1;
global int *global pointer = &counter;
constant int fixed = 2;
local int shared;               // error: must be in the constant or global address space
private int own;                // error: must be in the constant or global address space
generic int anywhere;           // error: only what a pointer points to can be generic (not Clang)
int copy = counter;             // error: must be known when compiling
int *stray = &fixed;            // error: changes the address space
char huge[17 << 20];            // error: at most 16 MiB (not Clang)

void statics(int n)
{
    static int calls = 1;
    static global int *where = &calls;
    static int late = n;        // error: must be known when compiling
    static local int near;      // error: must be in the constant or global address space
    global int far;             // error: cannot be global unless it is static
}
