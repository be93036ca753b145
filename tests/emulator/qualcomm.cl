// For a device whose full sub-group has 128 items.

// test halved: global 128, local 128
//   out int 64*128
//   out float 2016*64 6112*64
//   out int {i % 64 < 61 ? i + 3 : -1}*128
//   out int {i % 64 >= 2 ? i - 2 : -1}*128
__attribute__((qcom_reqd_sub_group_size("half"))) kernel void
halved(global int *sizes, global float *sums, global int *later, global int *earlier)
{
    const int whole = CLK_SUB_GROUP_SHUFFLE_WIDTH_WAVE_SIZE_QCOM;
    int i = get_local_id(0);
    float sum = i;
    for (uint distance = 32; distance > 0; distance /= 2) {
        sum += qcom_sub_group_shuffle_xor(sum, distance, whole, 0.0f);
    }
    sizes[i] = get_sub_group_size();
    sums[i] = sum;
    later[i] = qcom_sub_group_shuffle_down(i, 3, whole, -1);
    earlier[i] = qcom_sub_group_shuffle_up(i, 2, whole, -1);
}

// test full: global 128, local 128
//   out int 8128*128
__attribute__((qcom_reqd_sub_group_size("full"))) kernel void full(global int *sums)
{
    sums[get_local_id(0)] = sub_group_reduce_add((int)get_local_id(0));
}

// test bytes: global 1
//   in uint 0xff020304 0xff010101
//   out int -236 65044 0x7fffffff 0x20c040ff
kernel void bytes(global const uint *x, global int *y)
{
    y[0] = qcom_dot8_acc(x[0], x[1], 10);
    y[1] = qcom_udot8_acc(x[0], x[1], 10);
    y[2] = qcom_udot8_acc(x[0], x[1], INT_MAX - 1);
    y[3] = qcom_bitreverse(x[0]);
}
