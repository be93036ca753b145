// Pixels below the last row run too. If they read past the bounds, they would loop to the cap.
// test short_rows: global 4992
//   in  int {100000 + 2 * i}*4993
//   out int {200001 + 4 * i}*4992
kernel void short_rows(global const int *starts, global int *out)
{
    int sum = 0;
    for (int k = starts[get_global_id(0)]; k < starts[get_global_id(0) + 1]; k++) {
        sum += k;
    }
    out[get_global_id(0)] = sum;
}
