// Dense optical flow: optical_flow [FIRST.png SECOND.png [OUT.flo [OUT.png [TRUTH.flo]]]]
//
// It writes the flow in Middlebury's format and as a picture, where hue is direction. With the true
// flow it prints the mean endpoint error. Without arguments it makes a pair whose flow it knows.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "flow/variational.h"
#include "picture.h"

static const char source[] = {
#include "optical_flow.inc"
};

// A .flo file has this, then each pixel's motion; all little-endian, like the hosts of OpenCL.
typedef struct FloHeader {
    float tag;
    int32_t width;
    int32_t height;
} FloHeader;

static const float flo_tag = 202021.25F;
static const float unknown_motion = 1e9F;
static const double acceptable_error = 0.22; // pixels

static Plane read_plane(Example *example, const char *path)
{
    Picture picture = read_picture(example, path, 1);
    Plane plane = plane_create(picture.width, picture.height);
    for (int i = 0; i < picture.width * picture.height; i++) {
        plane.values[i] = picture.bytes[i];
    }
    return plane;
}

static float texture(float x, float y)
{
    return 128 + 40 * sinf(x / 3 + 2 * sinf(y / 7)) + 40 * sinf(y / 4 + 2 * cosf(x / 9));
}

// The texture turns a little about the middle, and drifts.
static float *make_pair(Example *example, Plane *frames)
{
    enum {
        SIDE = 128
    };
    frames[0] = plane_create(SIDE, SIDE);
    frames[1] = plane_create(SIDE, SIDE);
    float *truth = make_array(example, 2 * SIDE * SIDE, sizeof *truth);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int x = i % SIDE;
        int y = i / SIDE;
        truth[2 * i] = 1 - 0.03F * (y - SIDE / 2.0F);
        truth[2 * i + 1] = 0.03F * (x - SIDE / 2.0F);
        frames[0].values[i] = texture(x + truth[2 * i], y + truth[2 * i + 1]);
        frames[1].values[i] = texture(x, y);
    }
    return truth;
}

static float *read_flo(Example *example, const char *path, const Plane *frame)
{
    FILE *file = fopen(path, "rb");
    FloHeader header;
    require(file && fread(&header, sizeof header, 1, file) == 1 && header.tag == flo_tag, path,
            "cannot read it as a .flo file");
    require(header.width == frame->width && header.height == frame->height, path,
            "its size is not the pictures'");
    size_t count = 2 * (size_t)header.width * header.height;
    float *motion = make_array(example, count, sizeof *motion);
    require(fread(motion, sizeof *motion, count, file) == count, path, "it is truncated");
    fclose(file);
    return motion;
}

static void write_flo(const Flow *flow, const char *path)
{
    FILE *file = fopen(path, "wb");
    require(file, path, "cannot write it");
    const FloHeader header = {flo_tag, flow->motion[0].width, flow->motion[0].height};
    fwrite(&header, sizeof header, 1, file);
    for (int i = 0; i < 2 * header.width * header.height; i++) {
        fwrite(&flow->motion[i % 2].values[i / 2], sizeof(float), 1, file);
    }
    require(!ferror(file) && fclose(file) == 0, path, "cannot write it");
}

static void draw_flow(Example *example, const Flow *flow, const char *path)
{
    const float *across = flow->motion[0].values;
    const float *down = flow->motion[1].values;
    Picture picture = make_picture(example, flow->motion[0].width, flow->motion[0].height, 3);
    float fastest = 1e-6F;
    for (int i = 0; i < picture.width * picture.height; i++) {
        fastest = fmaxf(fastest, hypotf(across[i], down[i]));
    }
    for (int i = 0; i < 3 * picture.width * picture.height; i++) {
        float speed = hypotf(across[i / 3], down[i / 3]) / fastest;
        float tint =
            cosf(atan2f(down[i / 3], across[i / 3]) - (float)(2 * M_PI / 3) * (float)(i % 3));
        picture.bytes[i] = (uint8_t)clamp((int)(255 - 200 * speed * (1 - tint)), 255);
    }
    write_picture(&picture, path);
}

static double mean_endpoint_error(const Flow *flow, const float *truth)
{
    double sum = 0;
    int known = 0;
    for (int i = 0; i < flow->motion[0].width * flow->motion[0].height; i++) {
        if (fabsf(truth[2 * i]) < unknown_motion && fabsf(truth[2 * i + 1]) < unknown_motion) {
            sum += hypotf(flow->motion[0].values[i] - truth[2 * i],
                          flow->motion[1].values[i] - truth[2 * i + 1]);
            known++;
        }
    }
    return sum / known;
}

// Without the truth, all that can be checked is that the flow brings the frames closer.
static bool explains_frames(const Flow *flow, const Plane *frames)
{
    double before = 0;
    double after = 0;
    for (int i = 0; i < frames[0].width * frames[0].height; i++) {
        int row = i / frames[0].width;
        float x = (float)(i % frames[0].width) + flow->motion[0].values[i];
        before += fabsf(frames[1].values[i] - frames[0].values[i]);
        after += fabsf(plane_sample(&frames[1], x, (float)row + flow->motion[1].values[i]) -
                       frames[0].values[i]);
    }
    return after <= before;
}

int main(int argc, char **argv)
{
    require(argc != 2 && argc <= 6, "usage",
            "optical_flow [FIRST.png SECOND.png [OUT.flo [OUT.png [TRUTH.flo]]]]");
    Example example = example_start("optical_flow", source);
    Plane frames[2];
    const float *truth = NULL;
    if (argc == 1) {
        truth = make_pair(&example, frames);
    } else {
        frames[0] = read_plane(&example, argv[1]);
        frames[1] = read_plane(&example, argv[2]);
        require(frames[0].width == frames[1].width && frames[0].height == frames[1].height, argv[2],
                "its size is not the first picture's");
        truth = argc > 5 ? read_flo(&example, argv[5], &frames[0]) : NULL;
    }

    double start = seconds_now();
    Flow flow = estimate_flow(&example, make_kernel(&example, "apply"), &frames[0], &frames[1]);
    double seconds = seconds_now() - start;

    write_flo(&flow, argc > 3 ? argv[3] : "flow.flo");
    draw_flow(&example, &flow, argc > 4 ? argv[4] : "flow.png");
    double error = truth ? mean_endpoint_error(&flow, truth) : 0;
    if (argc > 5) {
        printf("mean endpoint error %.3f pixels, %.2f frames a second\n", error, 1 / seconds);
    }
    bool is_right = explains_frames(&flow, frames) && error <= acceptable_error;
    free_flow(&flow);
    free(frames[0].values);
    free(frames[1].values);
    return example_finish(&example, is_right, seconds);
}
