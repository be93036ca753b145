// options: -cl-std=CL2.0
typedef int (^Unary)(int);
void take(Unary f);                         // error: a parameter cannot be
Unary table[2];                             // error: only a variable can be a block

void f(int n)
{
    int array[2];
    Unary add = ^(int x) { return x + n; };
    Unary unset;                            // error: expected '='
    Unary other = ^(float x) { return 1; }; // error: cannot convert
    add = ^(int x) { return x; };           // error: cannot assign
    add(1, 2);                              // error: takes 1 argument
    ^{ n = 1; }();                          // error: cannot assign
    ^{ array[0] = 1; }();                   // error: cannot assign
}
