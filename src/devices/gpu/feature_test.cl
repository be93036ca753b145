// Each kernel gives 0x8000, and a bit for each kind of check that failed. Bit 0 means that the feature
// is of no use. OpenCL allows no doubles that flush denormals.
//
// The word comes in as zero, which hides the numbers from both compilers. SAME compares
// an expression on the GPU with its value as our own compiler folds it. The word is read by an
// atomic, since drivers have other code for values that all invocations share.
#define SAME(bit, e) { ulong got, wanted; { uint z = zero; got = e; } \
  { uint z = 0; wanted = e; } faults |= got == wanted ? 0 : 1 << bit; }
#define CHECK(bit, holds) faults |= (holds) ? 0 : 1 << bit
#define BEGIN uint zero = atomic_or(word, 0), faults = 0x8000
#define C(bits) (char)(bits ^ z)
#define S(bits) (short)(bits ^ z)
#define L(bits) (long)(bits ^ z)
#define D(bits) as_double(bits##ul ^ z)
#define H(bits) as_half((ushort)(bits ^ z))
#define DOT(a, b) (a.s0 * b.s0 + a.s1 * b.s1 + a.s2 * b.s2 + a.s3 * b.s3)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void integers(global uint *word) {
  BEGIN;
  word[2 + zero] = word[3 + zero] = 0x11223344;
  ((global uchar *)word)[9 + zero] = 0xab;
  ((global ushort *)word)[7 + zero] = 0xcdef;
  uint again = zero * zero;
  CHECK(0, word[2 + again] == 0x1122ab44 & word[3 + again] == 0xcdef3344);
  CHECK(0, ((global char *)word)[9 + again] == -85);
  CHECK(0, ((global short *)word)[7 + again] == -12817);
  SAME(0, as_ushort((char2)(C(0x85), C(0x7f)) / C(3) * C(0x35) >> C(1)));
  SAME(0, as_uint((short2)(S(0x8123), S(0x7fff)) % S(0x321) * S(0x567) >> S(3)));
  SAME(0, L(0x8123456789abcdef) / L(0x12345678) * L(0x1fedcba987) >> (33 + z));
  SAME(0, mul_hi(L(0x8123456789abcdef), L(0x7edcba9876543210)) + clz(L(0x123456789)));
  SAME(0, as_uint((float)L(0x4000004000000001)));
  SAME(0, DOT(as_char4(0x80ff7f03 ^ z), as_char4(0x807f81fe ^ z)));
  SAME(0, DOT(as_uchar4(0x80ff7f03 ^ z), as_uchar4(0x80ff81fe ^ z)));
  *word = faults;
}
kernel void long_atomics(global uint *word) {
  BEGIN;
  global long *at = (global long *)word + 1;
  atom_xchg(at, 0xffffffffl + zero);
  CHECK(0, atom_add(at, 1) == 0xffffffffl & atom_min(at, -2l) == 0x100000000l);
  CHECK(0, atom_cmpxchg(at, -2l, 1l << 40) == -2 & atom_or(at, 0) == 1l << 40);
  *word = faults;
}
kernel void halves(global uint *word) {
  BEGIN;
  SAME(0, as_ushort(H(0x3c00) + H(0x1000)) | as_ushort(H(0x3c01) + H(0x1000)) << 16);
  SAME(0, as_ushort(H(0x0003) * H(0x3800)) | as_ushort(H(0x0401) - H(0x0400)) << 16);
  SAME(0, as_ushort(H(0x7bff) * H(0x4000)) | isnan(H(0x7c00) * H(0x0000)) << 16);
  SAME(0, as_ushort((half)as_float(0x3f803000 ^ z)));
  SAME(0, as_ushort((half)as_float(0x33c00000 ^ z)));
  SAME(0, as_uint((float)H(0x8001)));
  SAME(1, as_ushort(fma(H(0x3c01), H(0x3c01), H(0xbc02))));
  SAME(1, as_ushort(fma(H(0x3e00), H(0x3c01), H(0x8001))));
  SAME(1, as_ushort(fma(H(0x5e00), H(0x3c01), H(0x8001))));
  *word = faults;
}
bool is_nearest(double result, double residual, double slope) {
  return fabs(residual) <= slope * as_double(as_ulong(result) & 0x7ff0000000000000) * 0x1p-53;
}
kernel void doubles(global uint *word) {
  BEGIN;
  SAME(0, as_ulong(D(0x3ff0000000000001) + D(0x3ca0000000000000)));
  SAME(0, as_ulong(D(0x0000000000000003) * D(0x3fe0000000000000)));
  SAME(0, as_ulong(D(0x7fe0000000000000) * D(0x4000000000000000)));
  SAME(0, isnan(D(0x7ff0000000000000) * D(0x0)) + (long)D(0xc3d123456789abcd));
  SAME(0, as_uint((float)D(0x3ff0000030000000)) ^ as_ulong((double)L(0x4000000000000601)));
  SAME(1, as_ulong(fma(D(0x3ff0000000000001), D(0x3ff0000000000001), D(0xbff0000000000002))));
  SAME(0, as_ulong(D(0x0010000000000001) - D(0x0010000000000000)) + (D(0x1) > D(0x0)));
  SAME(1, as_ulong(fma(D(0x0000000000000003), D(0x3ff8000000000000), D(0x8000000000000001))));
  SAME(2, as_ulong(D(0x0010000000000001) / D(0x4008000000000000)));
  SAME(2, as_ulong(sqrt(D(0x0000000000000005))) ^ as_ulong(ceil(D(0x0000000000000001))));
  SAME(2, as_ulong(D(0x7fe1000000000000) / D(0x7fe8000000000000)));
  SAME(2, as_ulong(sqrt(D(0x8000000000000000))));
  SAME(2, as_ulong(trunc(D(0x41739a777d735900))) ^ as_ulong(rint(D(0xbfe000000000006a))));
  SAME(2, as_ulong(floor(D(0xc2739a777d735901))) + as_ulong(ceil(D(0x42739a777d735901))) / 2);
  ulong bits = zero;
  for (uint i = zero; i < 200; i++) {
    bits = bits * 0x5851f42d4c957f2d + 1;
    double a = as_double(bits >> 11 | 0x3fe0000000000000);
    double b = as_double(bits * bits >> 11 | 0x3fe0000000000000);
    double quotient = a / b, root = sqrt(a);
    CHECK(2, is_nearest(quotient, fma(-quotient, b, a), b));
    CHECK(2, is_nearest(root, fma(-root, root, a), 2 * root));
  }
  *word = faults;
}
