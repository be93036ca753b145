// Arm's and Qualcomm's extensions, which only emulated devices list.

// cl_arm_integer_dot_product

#pragma each S in ss uu
DOT_SUM_$S arm_dot(DOT_LEFT_$S a, DOT_RIGHT_$S b)
{
    return dot(a, b);
}

#pragma each S in ss uu
DOT_SUM_$S arm_dot_acc(DOT_LEFT_$S a, DOT_RIGHT_$S b, DOT_SUM_$S accumulator)
{
    return (uint)dot(a, b) + (uint)accumulator;
}

#pragma each T in short ushort
$widerT arm_dot_acc($T2 a, $T2 b, $widerT accumulator)
{
    return (uint)a.x * (uint)b.x + (uint)a.y * (uint)b.y + (uint)accumulator;
}

#pragma each S in ss uu
DOT_SUM_$S arm_dot_acc_sat(DOT_LEFT_$S a, DOT_RIGHT_$S b, DOT_SUM_$S accumulator)
{
    return dot_acc_sat(a, b, accumulator);
}

// cl_arm_core_id. The emulator runs one group at a time, so one core has them all.
uint arm_get_core_id(void)
{
    return 0;
}

// cl_qcom_dot_product8 and cl_qcom_bitreverse

int qcom_dot8_acc(uint signed_bytes, uint unsigned_bytes, int accumulator)
{
    return dot_acc_sat_4x8packed_su_int(signed_bytes, unsigned_bytes, accumulator);
}

int qcom_udot8_acc(uint a, uint b, int accumulator)
{
    return add_sat((int)dot_4x8packed_uu_uint(a, b), accumulator);
}

uint qcom_bitreverse(uint bits)
{
    return bit_reverse(bits);
}

// cl_qcom_subgroup_shuffle, across the whole sub-group. An item whose partner is absent or inactive
// gets `otherwise`.

enum { CLK_SUB_GROUP_SHUFFLE_WIDTH_WAVE_SIZE_QCOM = 0 };

#pragma each F in xor up down, T in ELEMENT
__elementwise $T qcom_sub_group_shuffle_$F($T x, uint operand, uint width, $T otherwise)
{
    uint partner = PARTNER_$F;
    uint4 active = sub_group_ballot(1);
    $T shuffled = sub_group_shuffle(x, partner);
    bool exists = max(operand, partner) < get_max_sub_group_size();
    return exists && sub_group_ballot_bit_extract(active, partner) ? shuffled : otherwise;
}
