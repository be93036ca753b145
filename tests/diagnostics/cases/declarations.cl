// Types and declarations.
typedef int Number;
typedef int Number;
typedef float Number;           // error: already declared
struct pair { int a, b; };
struct pair { int c; };         // error: defined twice
union pair *other(void);        // error: already the tag
struct twice { int a; float a; }; // error: two members are named 'a'
struct self { struct self s; }; // error: must have a complete type
struct bits { int a : 3; };     // error: no bit-fields
enum { ONE, ONE };              // error: already declared
int varied(int, ...);           // error: no variadic functions
void takes(int (*f)(int));      // error: no function pointers
int changed(int);
int changed(float);             // error: declared before with another type
void again(void) {}
void again(void) {}             // error: defined twice
flaot misspelt(void);           // error: unknown type name 'flaot'
unsigned float odd(void);       // error: do not make a type
_Static_assert(sizeof(int) == 8, "wide"); // error: static assertion failed: wide
__attribute__((reqd_work_group_size(0, 1, 1))) kernel void none(void); // error: must be positive
__attribute__((reqd_work_group_size(1, 1, 1))) void plain(void); // error: only a kernel
__attribute__((sparkle)) void shiny(void); // warning: unknown attribute 'sparkle'
#pragma OPENCL EXTENSION cl_unheard_of : enable // warning: no extension 'cl_unheard_of'
