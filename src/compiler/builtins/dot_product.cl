// cl_khr_integer_dot_product. Four products of bytes always fit 32 bits, so only the addition of an
// accumulator can saturate.

// By the signedness of the two operands.
#define DOT_SIGNS uu ss us su
#define DOT_LEFT_uu uchar4
#define DOT_LEFT_ss char4
#define DOT_LEFT_us uchar4
#define DOT_LEFT_su char4
#define DOT_RIGHT_uu uchar4
#define DOT_RIGHT_ss char4
#define DOT_RIGHT_us char4
#define DOT_RIGHT_su uchar4
#define DOT_SUM_uu uint
#define DOT_SUM_ss int
#define DOT_SUM_us int
#define DOT_SUM_su int

#pragma each S in DOT_SIGNS
DOT_SUM_$S dot(DOT_LEFT_$S a, DOT_RIGHT_$S b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

#pragma each S in DOT_SIGNS
DOT_SUM_$S dot_acc_sat(DOT_LEFT_$S a, DOT_RIGHT_$S b, DOT_SUM_$S accumulator)
{
    return add_sat(dot(a, b), accumulator);
}

uint dot_4x8packed_uu_uint(uint a, uint b)
{
    return dot(as_uchar4(a), as_uchar4(b));
}

#pragma each S in ss us su
int dot_4x8packed_$S_int(uint a, uint b)
{
    return dot(__builtin_astype(a, DOT_LEFT_$S), __builtin_astype(b, DOT_RIGHT_$S));
}

uint dot_acc_sat_4x8packed_uu_uint(uint a, uint b, uint accumulator)
{
    return add_sat(dot_4x8packed_uu_uint(a, b), accumulator);
}

#pragma each S in ss us su
int dot_acc_sat_4x8packed_$S_int(uint a, uint b, int accumulator)
{
    return add_sat(dot_4x8packed_$S_int(a, b), accumulator);
}
