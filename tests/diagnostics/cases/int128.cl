_Static_assert(sizeof(long long) == 16 && sizeof(unsigned __int128) == 16, "");
_Static_assert(0xffffffffffffffffULL * 2 >> 64 == 1 && -1LL >> 100 == -1, "");
_Static_assert((1ULL << 100) / 3 % 1000 == 125 && (-7LL << 70) / (1LL << 71) == -3, "");
_Static_assert(1ULL << 64, "");

constant unsigned long long huge = 0x100000000000000000000000000000000; // error: too large

void f(global unsigned long long *p, ulong2 v, long long wide)
{
    long long long three;               // error: do not make a type
    long __int128 both;                 // error: do not make a type
    atom_add(p, 1UL);                   // error: points to a 128-bit integer (not Clang)
    atomic_inc(p);                      // error: points to a 128-bit integer
    v = v & wide;                       // error: outranks
    v = v & 0xffULL;                    // (not Clang)
    v.x = rotate(1ULL, 3ULL);           // (not Clang)
    v.x = as_ulong(1ULL);               // (not Clang)
    v.x = clz(wide);                    // error: ambiguous
    v = as_ulong2(wide);
    switch (wide) {
    case 1:
    case (1LL << 64) + 1:
    case 1ULL:                          // error: already has this case
        break;
    }
}
