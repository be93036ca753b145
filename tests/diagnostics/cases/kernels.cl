// What a kernel may take and give.
kernel int result(void);                  // error: must return void
kernel void to_private(int *p);           // error: it must point to the global
kernel void to_pointer(global int *global *p); // error: it points to a pointer
kernel void flag(bool b);                 // error: the host cannot know its size
kernel void count(size_t n);              // error: the host cannot know its size
typedef struct { global int *p; } Holder;
kernel void holder(Holder h);             // error: it contains a pointer
kernel void placed(global int x);         // error: a parameter cannot be in the global
static kernel void hidden(void);          // error: cannot be static
