_Static_assert(__builtin_popcount(7) == 3 && __builtin_bswap32(1) == 1 << 24, "");
_Static_assert(__builtin_clzll(1) == 127, "");

void f(global int *p, constant int *table, ulong x)
{
    __builtin_trap();                                       // error: not supported (not Clang)
    __builtin_memcpy(p, x, 4);                              // error: two pointers (not Clang)
    __builtin_memset(table, 0, 4);                          // error: writable memory (not Clang)
    __builtin_uaddll_overflow(x, x, &x);                    // error: its name implies (not Clang)
    __builtin_add_overflow(1.0f, 1, p);                     // error: two integers
    __builtin_popcount(1, 2);                               // error: takes 1 argument
    __builtin_expect(1);                                    // error: cannot take 1 argument
    __builtin_shufflevector((int2)0, (int2)0, 0, 4);        // error: indices within
}
