// Where each address space may be used.
int unplaced = 1;               // error: outside the constant address space
global int shared = 1;          // error: outside the constant address space
constant int empty;             // error: must be initialized
constant int known = 1;
extern constant int elsewhere;
int value(void);
constant int late = value();    // error: must be known when compiling
const sampler_t sampler = CLK_FILTER_NEAREST;
global local int *both(void);   // error: cannot be both global and local
struct placed { global int x; }; // error: a member cannot have an address space

void helper(global int *g, local int *l, constant int *c)
{
    local int a;                // error: only a kernel can declare
    constant int b = 1;         // error: only a kernel can declare
    int *p = g;                 // error: changes the address space
    p = (int *)l;               // error: changes the address space
    *c = 1;                     // error: cannot assign to the constant address space
    g = 0, l = NULL, c = (void *)0;
    g = (global int *)(size_t)l;
    *g = g == l;                // error: different address spaces
    *g = *(*g ? g : l);         // error: cannot choose between
    char *text = "text";        // error: changes the address space
}

kernel void variables(global int *out)
{
    local int fine[4];
    local int *local pointer;
    constant int table[] = {1, 2};
    local int set = 1;          // error: cannot be initialized (not Clang)
    global int g;               // error: cannot be global
    static int s;               // error: a static variable outside the constant
    local event_t event;        // error: an event must be private
    if (*out) {
        local int inner;        // error: outermost scope
    }
}
