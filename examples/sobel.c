// Finds the edges in a picture: sobel [IN.png [OUT.png]]. Without one, it draws its own.
#include <math.h>
#include <stdlib.h>

#include "picture.h"

static const char source[] = {
#include "sobel.inc"
};

static Picture draw_rings(Example *example)
{
    Picture picture = make_picture(example, 1000, 750, 1);
    for (int y = 0; y < picture.height; y++) {
        for (int x = 0; x < picture.width; x++) {
            int ring = (int)hypot(x - 500, y - 375) / 40;
            picture.bytes[y * picture.width + x] = (uint8_t)(ring % 2 * 40 + x / 5);
        }
    }
    return picture;
}

static int edge_at(const Picture *picture, int x, int y)
{
    int across = 0;
    int down = 0;
    for (int j = -1; j <= 1; j++) {
        for (int i = -1; i <= 1; i++) {
            int row = clamp(y + j, picture->height - 1);
            int value = picture->bytes[row * picture->width + clamp(x + i, picture->width - 1)];
            across += i * (2 - abs(j)) * value;
            down += j * (2 - abs(i)) * value;
        }
    }
    return clamp(abs(across) + abs(down), 255);
}

int main(int argc, char **argv)
{
    Example example = example_start("sobel", source);
    Picture picture = argc > 1 ? read_picture(&example, argv[1], 1) : draw_rings(&example);
    Picture edges = make_picture(&example, picture.width, picture.height, 1);
    const int count = picture.width * picture.height;
    cl_mem picture_buffer = make_buffer(&example, count, picture.bytes);
    cl_mem edges_buffer = make_buffer(&example, count, NULL);

    double start = seconds_now();
    cl_kernel kernel = make_kernel(&example, "sobel");
    SET_ARGUMENT(kernel, 0, picture_buffer);
    SET_ARGUMENT(kernel, 1, edges_buffer);
    launch_2d(&example, kernel, picture.width, picture.height, 0);
    read_buffer(&example, edges_buffer, count, edges.bytes);
    double seconds = seconds_now() - start;

    write_picture(&edges, argc > 2 ? argv[2] : "edges.png");
    bool is_right = true;
    for (int i = 0; i < count; i++) {
        is_right &= edges.bytes[i] == edge_at(&picture, i % picture.width, i / picture.width);
    }
    return example_finish(&example, is_right, seconds);
}
