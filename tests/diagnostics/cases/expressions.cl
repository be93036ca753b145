// Operators on scalars, pointers and structs.
struct pair { int a, b; };

void expressions(const int *fixed, float *real, struct pair p, int x)
{
    *fixed = 1;                 // error: something that is const
    struct { const int a; } s = {1}, t = s;
    s = t;                      // error: a const member
    x + 1 = 2;                  // error: a temporary value
    x = p;                      // error: cannot convert 'struct pair' to 'int'
    x = p.c;                    // error: has no member 'c'
    x = p->a;                   // error: is not a pointer
    x = x[0];                   // error: is not an array
    x = real[1.0f];             // error: a subscript must be an integer
    x = real - fixed;           // error: '-' cannot take
    x = unknown + unknown;      // error: undeclared identifier 'unknown'
    x = x / 0;                  // warning: division by zero
    fixed = real;               // warning: changes the type pointed to
    int *loose = fixed;         // warning: discards qualifiers
}
