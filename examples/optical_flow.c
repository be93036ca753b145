// Dense optical flow, for a pair of frames or for a sequence. Without frames it makes up a sequence
// whose flow it knows.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "flow/files.h"
#include "flow/flow.h"

static const char usage[] =
    "optical_flow [--fast] [FIRST.png SECOND.png [OUT.flo [OUT.png [TRUTH.flo]]]]\n"
    "       optical_flow [--fast] --sequence PREFIX FRAME.png FRAME.png...";

enum {
    MADE_UP_WIDTH = 75,
    MADE_UP_HEIGHT = 50,
    MADE_UP_FRAMES = 3,
};

static const double acceptable_error = 0.22; // pixels

typedef struct Sequence {
    Example example;
    const FlowPreset *preset;
    Flow *flow;
    Motion motion;   // from the frame before to the latest
    Picture drawing; // of that
    double seconds;  // for the frames, without the set-up
} Sequence;

// False for the first frame, which gives no motion yet.
static bool add_frame(Sequence *sequence, const Picture *frame, const char *name)
{
    Example *example = &sequence->example;
    Motion *motion = &sequence->motion;
    if (!sequence->flow) {
        sequence->flow = flow_create(example, frame->width, frame->height, sequence->preset);
        *motion = make_motion(example, frame->width, frame->height);
        sequence->drawing = make_picture(example, frame->width, frame->height, 3);
    }
    require(frame->width == motion->width && frame->height == motion->height, name,
            "its size is not the first picture's");
    double start = seconds_now();
    cl_mem result = flow_add_frame(sequence->flow, frame->bytes);
    if (result) {
        read_buffer(example, result, (size_t)frame->width * frame->height * sizeof(cl_float2),
                    motion->pixels);
    }
    sequence->seconds += seconds_now() - start;
    return result != NULL;
}

static void save(const Sequence *sequence, const char *flo_path, const char *png_path)
{
    write_flo(&sequence->motion, flo_path);
    draw_motion(&sequence->motion, &sequence->drawing);
    write_picture(&sequence->drawing, png_path);
}

// From one frame to the next, the scene drifts and grows about the origin.
static bool follow_made_up_frames(Sequence *sequence)
{
    const float growth = 1.03F;
    const float drift[2] = {1.5F, -1};
    Picture frame = make_picture(&sequence->example, MADE_UP_WIDTH, MADE_UP_HEIGHT, 1);
    Motion truth = make_motion(&sequence->example, frame.width, frame.height);
    bool is_right = true;
    for (int time = 0; time < MADE_UP_FRAMES; time++) {
        for (int i = 0; i < frame.width * frame.height; i++) {
            int row = i / frame.width;
            float x = (float)(i % frame.width);
            float y = (float)row;
            truth.pixels[i] =
                (cl_float2){{(growth - 1) * x + drift[0], (growth - 1) * y + drift[1]}};
            for (int back = 0; back < time; back++) {
                x = (x - drift[0]) / growth;
                y = (y - drift[1]) / growth;
            }
            frame.bytes[i] = (uint8_t)(128.5F + 40 * sinf(x / 3 + 2 * sinf(y / 7)) +
                                       40 * sinf(y / 4 + 2 * cosf(x / 9)));
        }
        if (add_frame(sequence, &frame, "")) {
            is_right &= mean_endpoint_error(&sequence->motion, &truth) <= acceptable_error;
        }
    }
    save(sequence, "flow.flo", "flow.png");
    return is_right;
}

// Without the truth, all that can be checked is that the flow brings the frames closer. It looks
// only at pixels that it moves by half a pixel or more.
static bool explains_frames(const Motion *motion, const Picture *first, const Picture *second)
{
    int64_t gain = 0;
    for (int i = 0; i < motion->width * motion->height; i++) {
        const float *step = motion->pixels[i].s;
        if (!(fabsf(step[0]) + fabsf(step[1]) < 1e6F)) {
            return false;
        }
        int x = clamp(i % motion->width + (int)lroundf(step[0]), motion->width - 1);
        int y = clamp(i / motion->width + (int)lroundf(step[1]), motion->height - 1);
        gain += abs(second->bytes[i] - first->bytes[i]) -
                abs(second->bytes[y * motion->width + x] - first->bytes[i]);
    }
    return gain >= 0;
}

// Each frame's bytes are freed when the frame after the next replaces them.
static bool take_frame(Sequence *sequence, Picture frames[2], const char *path, bool *is_right)
{
    free(frames[0].bytes);
    frames[0] = frames[1];
    frames[1] = load_picture(path, 1);
    bool has_motion = add_frame(sequence, &frames[1], path);
    *is_right &= !has_motion || explains_frames(&sequence->motion, &frames[0], &frames[1]);
    return has_motion;
}

static bool follow_sequence(Sequence *sequence, const char *prefix, char **paths, int count)
{
    Picture frames[2] = {0};
    bool is_right = true;
    for (int i = 0; i < count; i++) {
        if (take_frame(sequence, frames, paths[i], &is_right)) {
            char *flo_path = numbered_path(prefix, i - 1, "flo");
            char *png_path = numbered_path(prefix, i - 1, "png");
            save(sequence, flo_path, png_path);
            free(flo_path);
            free(png_path);
        }
    }
    free(frames[0].bytes);
    free(frames[1].bytes);
    return is_right;
}

static bool follow_pair(Sequence *sequence, char **paths, int count)
{
    Picture frames[2] = {0};
    bool is_right = true;
    take_frame(sequence, frames, paths[0], &is_right);
    take_frame(sequence, frames, paths[1], &is_right);
    free(frames[0].bytes);
    free(frames[1].bytes);
    save(sequence, count > 2 ? paths[2] : "flow.flo", count > 3 ? paths[3] : "flow.png");
    if (count > 4) {
        const Motion *motion = &sequence->motion;
        Motion truth = read_flo(&sequence->example, paths[4], motion->width, motion->height);
        printf("mean endpoint error %.3f pixels, %.2f frames a second\n",
               mean_endpoint_error(motion, &truth), 1 / sequence->seconds);
    }
    return is_right;
}

int main(int argc, char **argv)
{
    bool is_fast = argc > 1 && strcmp(argv[1], "--fast") == 0;
    char **words = argv + 1 + is_fast;
    int count = argc - 1 - is_fast;
    bool is_sequence = count > 0 && strcmp(words[0], "--sequence") == 0;
    require(is_sequence ? count >= 4 : count == 0 || (count >= 2 && count <= 5 && *words[0] != '-'),
            "usage", usage);
    Sequence sequence = {example_start("optical_flow", NULL),
                         .preset = is_fast ? &fast_flow : &accurate_flow};
    bool is_right = is_sequence  ? follow_sequence(&sequence, words[1], words + 2, count - 2)
                    : count == 0 ? follow_made_up_frames(&sequence)
                                 : follow_pair(&sequence, words, count);
    return example_finish(&sequence.example, is_right, sequence.seconds);
}
