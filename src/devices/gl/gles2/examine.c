// Small shaders measure what a driver does, whatever it claims: the precision of highp, the codec
// on every exponent, a cap on loops, and whether float textures and draw buffers work.
#include "devices/gl/gles2/examine.h"

#include <string.h>

#include "devices/gl/gles2/proof.h"
#include "devices/gl/gles2/texture_storage.h"
#include "runtime/settings.h"
#include "support/log.h"

enum {
    SMALLEST_SIDE = 2048,
    LARGEST_UNIFORM_COUNT = 128,
    FLOAT_BITS = 24,
    SAMPLE_COUNT = 2048,
    LOOP_ROUNDS = 1 << 18,
    LOOP_SIDE = 8, // pixels that are shaded together may share a cap
};

// Its own numbers suit a GPU with only half precision. words[0]: 0.5, 0.75 and 2^64.
static const char precision_code[] =
    "uniform vec4 words[1];\n"
    "void main() {\n"
    "    float small = opaque.x;\n"
    "    float bits = 0.0;\n"
    "    for (int i = 0; i < 24; i++) {\n"
    "        bits += max(opaque.x + small, opaque.y) > opaque.x ? 1.0 : 0.0;\n"
    "        small *= words[0].x;\n"
    "    }\n"
    "    bool rounds = max(opaque.x + 2.0 * small * words[0].y, opaque.y) > opaque.x;\n"
    "    float none = opaque.z * opaque.y;\n"
    "    bool overflows = max(words[0].z * words[0].z, opaque.y) == opaque.z;\n"
    "    bool has_specials = overflows && (abs(none) <= opaque.z) != (opaque.x > 0.5);\n"
    "    gl_FragColor = to_colour(vec4(bits, rounds, has_specials, 0.0));\n"
    "}\n";

// words[0]: the texture's inverse width and height, and a factor.
#define SAMPLE_HEAD                                                                                \
    "uniform sampler2D memory0;\n"                                                                 \
    "uniform vec4 words[1];\n"                                                                     \
    "void main() {\n"                                                                              \
    "    vec4 texel = texture2D(memory0, (floor(position) + 0.5) * words[0].xy);\n"

static const char codec_code[] =
    SAMPLE_HEAD "    gl_FragColor = to_colour(encode(decode(to_bytes(texel)) * words[0].z));\n}\n";

static const char float_code[] = SAMPLE_HEAD "    gl_FragColor = to_colour(encode(texel.x));\n}\n";

static const char several_outputs_code[] =
    SAMPLE_HEAD "    gl_FragData[0] = to_colour(255.0 - to_bytes(texel));\n"
                "    gl_FragData[1] = to_colour(to_bytes(texel));\n}\n";

static const char loop_code[] = "uniform vec4 words[1];\n"
                                "void main() {\n"
                                "    float count = 0.0;\n"
                                "    for (int i = 0; i < 16777216; i++) {\n"
                                "        if (count >= words[0].x) { break; }\n"
                                "        count += opaque.x;\n"
                                "    }\n"
                                "    gl_FragColor = to_colour(encode(count));\n"
                                "}\n";

typedef struct Examiner {
    Canvas *canvas;
    DeviceError *error;
    DeviceStorage *input;
    DeviceStorage *output;
    float samples[SAMPLE_COUNT];
    uint32_t results[SAMPLE_COUNT];
} Examiner;

void read_canvas_limits(Canvas *canvas)
{
    const Gl *gl = canvas->gl;
    CanvasFacts *facts = &canvas->facts;
    *facts = (CanvasFacts){.target = minimum_fragment_target};
    facts->target.proves_completion = !canvas->driver->base.reports_resets;
    GLint viewport[2] = {0};
    gl->GetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport);
    GLint side = MIN(gl_integer(gl, GL_MAX_TEXTURE_SIZE), MIN(viewport[0], viewport[1]));
    side = MIN(side, settings()->minimum_gles_limits ? SMALLEST_SIDE : LARGEST_SIDE);
    facts->largest_side = 1U << floor_log2((uint64_t)MAX(side, 1));
    if (!settings()->minimum_gles_limits) {
        facts->target.sampler_count =
            (uint32_t)MIN(gl_integer(gl, GL_MAX_TEXTURE_IMAGE_UNITS), FRAGMENT_SAMPLER_LIMIT);
        facts->target.uniform_vectors =
            (uint32_t)MIN(gl_integer(gl, GL_MAX_FRAGMENT_UNIFORM_VECTORS), LARGEST_UNIFORM_COUNT);
    }
}

// Draws a rectangle in the corner, and reads it from the last output.
static bool run(Examiner *examiner, const char *code, const float words[4], const Surface *source,
                unsigned output_count, GLsizei width, GLsizei height)
{
    Canvas *canvas = examiner->canvas;
    const Surface *outputs[] = {&examiner->output->bytes, &examiner->output->spare};
    Brush brush;
    if (brush_create_from_code(canvas, &brush, code, output_count, examiner->error) != CL_SUCCESS) {
        return false;
    }
    Span span = {1, {{0, 0, width, height}}};
    canvas_use_brush(canvas, &brush, words, 1);
    canvas_bind_texture(canvas, 0, source);
    cl_int status =
        prove_brush(canvas, &brush, output_count, (Rectangle){0, 0, 1, 1}, examiner->error);
    canvas_draw(canvas, &brush, outputs, output_count, span);
    surface_read(canvas, examiner->results, outputs[output_count - 1], span);
    brush_destroy(canvas, &brush);
    return status == CL_SUCCESS &&
           gl_check(canvas->driver, "running the self-test", examiner->error) == CL_SUCCESS;
}

static bool measure_precision(Examiner *examiner)
{
    CanvasFacts *facts = &examiner->canvas->facts;
    if (!run(examiner, precision_code, (float[4]){0.5F, 0.75F, 0x1p64F}, &examiner->input->bytes, 1,
             1, 1)) {
        device_fail(examiner->error, 0, "%s cannot run highp fragment shaders: %s",
                    examiner->canvas->gl->identity.renderer, examiner->error->reason);
        return false;
    }
    uint8_t answers[4];
    memcpy(answers, examiner->results, sizeof answers);
    facts->target.rounds_to_nearest = answers[1] != 0;
    facts->has_infinity_and_nan = answers[2] != 0;
    if (answers[0] < FLOAT_BITS) {
        device_fail(
            examiner->error, 0,
            "the fragment shaders of %s compute with %u bits of precision, and %d are needed",
            examiner->canvas->gl->identity.renderer, answers[0], FLOAT_BITS);
    }
    return answers[0] >= FLOAT_BITS;
}

// Each exponent with both signs: the power of two, its neighbours, and a mixed fraction. Three
// quarters of the first and the last are exact.
static void make_samples(float samples[SAMPLE_COUNT])
{
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        const uint32_t fractions[] = {0, 1, 0x7fffff, i * 0x9e3779b1U >> 11 << 2};
        uint32_t bits = (i & 4) << 29 | (1 + i / 8 % 254) << 23 | fractions[i % 4];
        memcpy(&samples[i], &bits, sizeof bits);
    }
}

static bool gives_samples(Examiner *examiner, const char *code, const Surface *source,
                          unsigned output_count, float factor)
{
    const BindingWords *shape = &examiner->input->words;
    const float words[4] = {shape->inverse_width, shape->inverse_height, factor};
    if (!run(examiner, code, words, source, output_count, (GLsizei)shape->width,
             SAMPLE_COUNT / (GLsizei)shape->width)) {
        return false;
    }
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        double wanted = (double)examiner->samples[i] * factor;
        uint64_t bits = ir_float_bits(IR_F32, wanted);
        bool is_exact = ir_float_value(IR_F32, bits) == wanted && (bits & 0x7f800000) != 0;
        if (is_exact && examiner->results[i] != bits) {
            device_fail(
                examiner->error, 0, "%s does not compute exactly: it gives 0x%08x for 0x%08x",
                examiner->canvas->gl->identity.renderer, examiner->results[i], (unsigned)bits);
            return false;
        }
    }
    return true;
}

// A driver that cannot compile this loop will refuse those of kernels too, or else cut them short.
static void measure_loop_cap(Examiner *examiner)
{
    float rounds = 0;
    if (run(examiner, loop_code, (float[4]){LOOP_ROUNDS}, &examiner->input->bytes, 1, LOOP_SIDE,
            LOOP_SIDE)) {
        rounds = LOOP_ROUNDS;
        for (size_t i = 0; i < LOOP_SIDE * LOOP_SIDE; i++) {
            rounds = MIN(rounds, (float)ir_float_value(IR_F32, examiner->results[i]));
        }
    }
    uint32_t cap = rounds >= 1 && rounds < LOOP_ROUNDS ? (uint32_t)rounds : 1;
    examiner->canvas->facts.target.loop_cap = rounds == LOOP_ROUNDS ? 0 : cap;
}

static void try_float_textures(Examiner *examiner)
{
    static const GLenum formats[][2] = {{GL_R32F, GL_RED}, {GL_RED, GL_RED}, {GL_RGBA, GL_RGBA}};
    Canvas *canvas = examiner->canvas;
    CanvasFacts *facts = &canvas->facts;
    DeviceStorage *input = examiner->input;
    for (size_t i = 0; i < COUNT_OF(formats) && !facts->target.reads_floats; i++) {
        facts->float_internal_format = formats[i][0];
        facts->float_format = formats[i][1];
        surface_destroy(canvas, &input->floats);
        texture_mark_changed(canvas, input);
        facts->target.reads_floats =
            texture_need_floats(canvas, input, examiner->error) == CL_SUCCESS &&
            gives_samples(examiner, float_code, &input->floats, 1, 1);
    }
}

static void try_extensions(Examiner *examiner)
{
    const Gl *gl = examiner->canvas->gl;
    if (gl_has_extension(gl, "GL_OES_texture_float")) {
        try_float_textures(examiner);
    }
    if (gl_has_extension(gl, "GL_EXT_draw_buffers") && gl->DrawBuffersEXT &&
        texture_need_spare(examiner->canvas, examiner->output, examiner->error) == CL_SUCCESS &&
        gives_samples(examiner, several_outputs_code, &examiner->input->bytes, 2, 1)) {
        GLint count = MIN(gl_integer(gl, GL_MAX_DRAW_BUFFERS_EXT), FRAGMENT_OUTPUT_LIMIT);
        examiner->canvas->facts.target.output_count = (uint32_t)MAX(count, 1);
    }
}

static bool examine(Examiner *examiner)
{
    Canvas *canvas = examiner->canvas;
    size_t size = sizeof examiner->samples;
    make_samples(examiner->samples);
    if (texture_allocate(canvas, size, &examiner->input, examiner->error) != CL_SUCCESS ||
        texture_allocate(canvas, size, &examiner->output, examiner->error) != CL_SUCCESS ||
        texture_upload(canvas, examiner->input, 0, examiner->samples, size, examiner->error) !=
            CL_SUCCESS ||
        !measure_precision(examiner) ||
        !gives_samples(examiner, codec_code, &examiner->input->bytes, 1, 1) ||
        !gives_samples(examiner, codec_code, &examiner->input->bytes, 1, 0.75F)) {
        return false;
    }
    measure_loop_cap(examiner);
    if (!settings()->minimum_gles_limits) {
        try_extensions(examiner);
    }
    const FragmentTarget *target = &canvas->facts.target;
    log_message(LOG_INFO, "gles2: loop cap %u, draw buffers %u, float textures %s",
                target->loop_cap, target->output_count, target->reads_floats ? "used" : "not used");
    return true;
}

bool examine_canvas(Canvas *canvas, DeviceError *error)
{
    Examiner examiner = {.canvas = canvas, .error = error};
    bool has_passed = examine(&examiner);
    texture_release(canvas, examiner.input);
    texture_release(canvas, examiner.output);
    return has_passed;
}
