// Variables and their initializers.
struct pair { int a, b; };

void variables(int n, global half *h, image2d_t image, sampler_t sampler)
{
    int n;                      // error: already declared
    int x = 1;
    register int r;             // error: no 'register' storage class
    int sized[x];               // error: must be an integer constant
    int negative[-1];           // error: cannot be negative
    int huge[1 << 30];          // error: smaller than 2 GiB (not Clang)
    int unsized[];              // error: needs a length
    void nothing;               // error: incomplete type
    half small;                 // error: needs cl_khr_fp16
    x = *h;                     // error: use vload_half
    *h = 1.0f;                  // error: use vstore_half
    image2d_t copy;             // error: can only be a function's parameter
    sampler = sampler;          // error: cannot assign to an image or a sampler
    read_only int access;       // error: only an image or a pipe takes an access qualifier
    int more[2] = {1, 2, 3};    // warning: more values than
    int beyond[2] = {[2] = 1};  // error: has no element 2
    struct pair p = {.z = 1};   // error: has no member 'z'
    int bare[2] = 1;            // error: must be a list in braces
    char text[2] = "long";      // warning: longer than its array
}
