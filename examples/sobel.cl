int pixel(global const uchar *image, int x, int y)
{
    int width = get_global_size(0), height = get_global_size(1);
    return image[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

kernel void sobel(global const uchar *image, global uchar *edges)
{
    int x = get_global_id(0), y = get_global_id(1);
    int across = 0, down = 0;
    for (int i = -1; i <= 1; i++) {
        int weight = i == 0 ? 2 : 1;
        across += weight * (pixel(image, x + 1, y + i) - pixel(image, x - 1, y + i));
        down += weight * (pixel(image, x + i, y + 1) - pixel(image, x + i, y - 1));
    }
    edges[y * get_global_size(0) + x] = convert_uchar_sat(abs(across) + abs(down));
}
