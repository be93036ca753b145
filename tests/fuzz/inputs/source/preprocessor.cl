#define CAT(a, b) a##b
#define STR(x) #x
#define V(f, ...) f(0, ##__VA_ARGS__)
#pragma OPENCL EXTENSION all : enable
#pragma push_macro("V")
#if defined(CAT) && (1 << 3) / 2 > 'a' || __has_include("x.h")
#error no
#elif __LINE__ ? 1u : -1
#line 7 "f.cl"
kernel void CAT(k, 1)(global int *p) {
_Pragma("unroll 2")
for (int i = 0; i < 4; i++) p[i] = V(max, i) + sizeof STR(a "b" \n) + __COUNTER__;
printf("%v2hld %s %5.2f\n", (int2)(1), "x", 0x1p3f);
}
#endif
#undef V
