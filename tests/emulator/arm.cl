// options: -cl-arm-non-uniform-work-group-size

// test products: global 3, local 2
//   in int 0xff020304
//   out int (30 65054 0x8000001d 0x7fffffff)*3
kernel void products(global const int *x, global int4 *y)
{
    char4 a = as_char4(x[0]);
    y[get_global_id(0)] = (int4)(arm_dot(a, a), arm_dot(as_uchar4(a), as_uchar4(a)),
                                 arm_dot_acc(a, a, INT_MAX), arm_dot_acc_sat(a, a, INT_MAX));
}
