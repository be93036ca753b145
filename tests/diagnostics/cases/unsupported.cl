// What would change a result if it were ignored is refused.
int original(int x) { return x; }
int other(int) __attribute__((alias("original")));          // error: not supported (not Clang)
int labelled(int) __asm__("original");                      // error: another name (not Clang)
#pragma redefine_extname before after                       // error: another name (not Clang)
#pragma weak second = original                              // error: another name (not Clang)
#pragma scalar_storage_order big-endian                     // error: big-endian (not Clang)
#pragma STDC FENV_ROUND FE_UPWARD                           // error: rounding (not Clang)
#pragma GCC error "stop"                                    // error: stop
#pragma clang attribute push(__attribute__((reqd_work_group_size(1, 1, 1))), apply_to = function) // error: by a pragma (not Clang)
#pragma clang attribute pop
#pragma clang attribute pop                                 // error: no matching push
typedef __attribute__((opencl_global)) int global_int;      // error: not supported (not Clang)
union __attribute__((transparent_union)) either { int i; }; // error: not supported (not Clang)
int chosen(int x) __attribute__((enable_if(x > 0, "")));    // error: not supported (not Clang)
constant int odd __attribute__((unheard_of)) = 1;           // warning: unknown attribute
constant double quadruple = 1.0L;                           // warning: suffix L is ignored

void finish(int *p);

void f(void)
{
#pragma clang fp eval_method(double)                        // error: wider type (not Clang)
    int guarded __attribute__((cleanup(finish)));           // error: not supported
    __asm__("nop");                                         // error: must be empty (not Clang)
    int empty[4] = {[3 ... 1] = 0};                         // error: range is empty
    int many[1 << 21] = {[0 ... 1 << 20] = 1};              // error: at most 1048576 (not Clang)
}
