// options: -cl-std=CL2.0
int __attribute__((overloadable)) pick(global int *p);
float __attribute__((overloadable)) pick(int *p);

void convert(global int *g, local int *l, private int *p, constant int *c, int *any, int array[])
{
    any = g;
    any = l;
    any = p;
    any = c;                    // error: changes the address space
    any = (int *)c;             // error: changes the address space
    g = any;                    // error: changes the address space
    p = array;                  // error: changes the address space (not Clang)
    g = (global int *)any;
    l = (local int *)g;         // error: changes the address space
    c = (constant int *)any;    // error: changes the address space
    c = NULL;
    any = any == g ? l : any;
    any = any ? g : l;          // error: cannot choose between
    any += any - p;
    any += g == l;              // error: different address spaces
    g = to_global(any);
    l = to_global(any);         // error: changes the address space
    to_local(c);                // error: 'to_local' cannot take
    to_private(1);              // error: 'to_private' cannot take
    _Static_assert(_Generic(pick(g), int: 1) && _Generic(pick(l), float: 1), "");
}

kernel void takes(int *p) {}    // error: must point to the global, constant or local

kernel void images(read_write image2d_t both, sampler_t sampler)
{
    write_imagef(both, (int2)0, read_imagef(both, (int2)1));
    read_imagef(both, sampler, (int2)1); // error: no overload matches
}
