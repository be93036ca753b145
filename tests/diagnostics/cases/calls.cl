// Calls and the choice among overloads.
int two(int a, int b);
__attribute__((overloadable)) int pick(int x);
__attribute__((overloadable)) int pick(float x);
float rotate(float angle) { return angle; }

void calls(float f, float4 v, uint u, short s, global float *g, constant int *c, image2d_t image)
{
    f = pow(f, 2) + rotate(f) + (min)(f, f) + max(s, s) + mad(f, 2, 1);
    v = max(v, 0) + clamp(v, 0.0f, 1.0f) + mix(v, v, f) + step(f, v) + pow(v, 2) + vload4(0, g);
    v = ldexp(v, 2) + select(v, v, (int4)0) + fract(v, &v) + smoothstep(0, 1, v);
    u = pick(s) + pick(f) + get_image_width(image) + abs(s) + mul24(u, u);
    u = min(u, 1);              // error: 'min(uint, int)' is ambiguous
    f = sqrt(2);                // error: is ambiguous
    f = fmax(f, 0.0);           // error: is ambiguous
    u = pick(u);                // error: is ambiguous
    v = max(v, (int4)0);        // error: no overload matches 'max(float4, int4)'
    v = max(v, v.xy);           // error: no overload matches
    atomic_add(c, 1);           // error: no overload matches
    write_imagef(image, (int2)0, v); // error: no overload matches
    two(1);                     // error: 'two' takes 2 arguments, not 1
    two(1, v);                  // error: cannot convert 'float4' to 'int' in a call
    missing(1);                 // error: undeclared function 'missing'
    __ir_fabs(f);               // error: undeclared function
    f(1);                       // error: is not a function
    u = (size_t)two;            // error: no function pointers
}

void printing(float4 v, global int *p, char *format)
{
    printf("%d %s %v4hlf %p %%\n", 1, "two", v, p);
    printf("%d\n", 1.0f);       // warning: 'd' does not suit a 'float'
    printf("%d %d\n", 1);       // warning: needs more arguments
    printf("\n", 1);            // warning: does not use this argument
    printf("%y\n");             // warning: invalid specifier
    printf(format);             // error: must be a constant string
}
