// y = Ax for one linearised step of the flow. A vector is the plane of horizontal motion and then
// that of vertical motion. Each unknown is tied to its pixel's other one, and to its four
// neighbours by weights that are zero at the border.
kernel void apply(global const float *x, global float *y, global const float *diagonal,
                  global const float *coupling, global const float *right, global const float *down)
{
    int column = get_global_id(0), row = get_global_id(1), plane = get_global_id(2);
    int width = get_global_size(0), height = get_global_size(1);
    int pixel = row * width + column;
    int i = plane * width * height + pixel;
    float sum = diagonal[i] * x[i] + coupling[pixel] * x[(1 - plane) * width * height + pixel];
    if (column > 0) {
        sum -= right[pixel - 1] * x[i - 1];
    }
    if (column < width - 1) {
        sum -= right[pixel] * x[i + 1];
    }
    if (row > 0) {
        sum -= down[pixel - width] * x[i - width];
    }
    if (row < height - 1) {
        sum -= down[pixel] * x[i + width];
    }
    y[i] = sum;
}
