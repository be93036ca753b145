// A device that has the features of OpenCL C 2.0, and a program in OpenCL C 1.2.
// target: full
int counter;                            // error: global variables, and so -cl-std=CL2.0 or CL3.0
void take(__generic int *p);            // error: the generic address space, and so -cl-std
void image(read_write image2d_t image); // error: read-write images, and so -cl-std

void use(global int *p)
{
    static int calls;                   // error: global variables, and so -cl-std
    generic int *any;                   // error: 'generic' needs the generic address space
    to_global(p);                       // error: 'to_global' needs the generic address space
    get_fence(p);                       // error: 'get_fence' needs the generic address space
    void (^block)(void);                // error: a block needs -cl-std=CL2.0
}

// The names are still the program's to use.
int to_local(int generic, int pipe) { return generic + pipe; }
