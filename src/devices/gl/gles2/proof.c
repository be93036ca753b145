// All four bytes of a texel are data, so a shader has nowhere to sign its work. Instead the texels
// are first filled with a random word, the poison, and a draw has run where that is gone.
//
// A GPU finishes tiles in any order, so a small shader looks for poison in every tile. It writes
// its verdicts to the next rows of the ledger, which is read back when the program waits for
// results.
#include "devices/gl/gles2/proof.h"

#include <string.h>

#include "support/heap.h"

enum {
    SMALLEST_TILE_SIDE = 16,
    LEDGER_WIDTH = LARGEST_SIDE / SMALLEST_TILE_SIDE + 1, // samples in the longest row
    LEDGER_HEIGHT = 2 * LEDGER_WIDTH,
};

// Data may equal the poison by chance, so a sample is two neighbours in one tile.
// words[0]: the rectangle's first and last texels. words[1]: the texture's inverse width and
// height, the first row in the ledger, and the side of a tile. words[2]: the poison. words[3]: the
// seal.
static const char inspector_code[] =
    "uniform sampler2D memory0;\n"
    "uniform vec4 words[4];\n"
    "bool is_poison(vec2 texel) {\n"
    "    vec2 place = (clamp(texel, words[0].xy, words[0].zw) + 0.5) * words[1].xy;\n"
    "    return to_bytes(texture2D(memory0, place)) == words[2];\n"
    "}\n"
    "void main() {\n"
    "    vec2 cell = floor(position) - vec2(0.0, words[1].z);\n"
    "    vec2 texel = min(words[0].xy + cell * words[1].w, words[0].zw);\n"
    "    texel.x = 2.0 * floor(texel.x * 0.5);\n"
    "    bool is_left = is_poison(texel) && is_poison(texel + vec2(1.0, 0.0));\n"
    "    gl_FragColor = to_colour(is_left ? 255.0 - words[3] : words[3]);\n"
    "}\n";

static uint32_t random_word(Canvas *canvas)
{
    uint64_t count = ++canvas->proofs.random_count;
    return (uint32_t)hash_bytes(&count, sizeof count);
}

static void bytes_as_floats(float floats[4], uint32_t word)
{
    uint8_t bytes[4];
    memcpy(bytes, &word, sizeof bytes);
    for (unsigned k = 0; k < 4; k++) {
        floats[k] = bytes[k];
    }
}

// Making a surface binds it, in place of the texture that the brush is to read.
static cl_int make_scratch(Canvas *canvas, unsigned count, DeviceError *error)
{
    Surface bound = {.texture = canvas->textures[0]};
    cl_int status = CL_SUCCESS;
    for (unsigned k = 0; k < count && status == CL_SUCCESS; k++) {
        if (!canvas->proofs.scratch[k].texture) {
            status = surface_create(canvas, &canvas->proofs.scratch[k], 1, 1, error);
        }
    }
    canvas_bind_texture(canvas, 0, &bound);
    return status;
}

static cl_int draw_over_poison(Canvas *canvas, Brush *brush, unsigned output_count, Rectangle texel,
                               bool *has_drawn, DeviceError *error)
{
    const Surface *outputs[FRAGMENT_OUTPUT_LIMIT] = {0};
    for (unsigned k = 0; k < output_count; k++) {
        outputs[k] = &canvas->proofs.scratch[k];
    }
    Span corner = {1, {{0, 0, 1, 1}}};
    uint32_t poison = random_word(canvas);
    surface_fill(canvas, outputs[0], corner.parts[0], (const uint8_t *)&poison, ALL_BYTES);
    canvas_draw_elsewhere(canvas, brush, outputs, output_count, texel);
    uint32_t found = poison;
    surface_read(canvas, &found, outputs[0], corner);
    *has_drawn = found != poison;
    return gl_check_results(canvas->driver, "trying a new shader", error);
}

cl_int prove_brush(Canvas *canvas, Brush *brush, unsigned output_count, Rectangle texel,
                   DeviceError *error)
{
    cl_int status = brush->is_proven ? CL_SUCCESS : make_scratch(canvas, output_count, error);
    // The right result may be the first poison, but cannot be the second too.
    for (unsigned tries = 0; tries < 2 && status == CL_SUCCESS && !brush->is_proven; tries++) {
        status = draw_over_poison(canvas, brush, output_count, texel, &brush->is_proven, error);
    }
    return status == CL_SUCCESS && !brush->is_proven ? fail_as_skipped(&canvas->driver->base, error)
                                                     : status;
}

static cl_int make_ledger(Canvas *canvas, DeviceError *error)
{
    Proofs *proofs = &canvas->proofs;
    cl_int status = CL_SUCCESS;
    if (!proofs->inspector.program) {
        status = brush_create_from_code(canvas, &proofs->inspector, inspector_code, 1, error);
    }
    if (status == CL_SUCCESS && !proofs->ledger.texture) {
        status = surface_create(canvas, &proofs->ledger, LEDGER_WIDTH, LEDGER_HEIGHT, error);
    }
    return status;
}

// The flush makes the poison a job of its own, which is not undone with a job that is killed.
cl_int expect_draws(Canvas *canvas, const Surface *output, Span span, DeviceError *error)
{
    cl_int status = make_ledger(canvas, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    canvas->proofs.poison = random_word(canvas);
    for (unsigned i = 0; i < span.count; i++) {
        surface_fill(canvas, output, span.parts[i], (const uint8_t *)&canvas->proofs.poison,
                     ALL_BYTES);
    }
    canvas->gl->Flush();
    return CL_SUCCESS;
}

static uint32_t count_samples(GLsizei length)
{
    return (uint32_t)divide_up((uint64_t)length - 1, SMALLEST_TILE_SIDE) + 1;
}

static void inspect(Canvas *canvas, const Surface *output, Rectangle part)
{
    Proofs *proofs = &canvas->proofs;
    if (proofs->used_rows == 0) {
        proofs->seal = random_word(canvas);
    }
    float words[16] = {(float)part.x,
                       (float)part.y,
                       (float)(part.x + part.width - 1),
                       (float)(part.y + part.height - 1),
                       1.0F / (float)output->width,
                       1.0F / (float)output->height,
                       (float)proofs->used_rows,
                       SMALLEST_TILE_SIDE};
    bytes_as_floats(words + 8, proofs->poison);
    bytes_as_floats(words + 12, proofs->seal);
    Rectangle rows = {0, (GLint)proofs->used_rows, LEDGER_WIDTH,
                      (GLsizei)count_samples(part.height)};
    canvas_use_brush(canvas, &proofs->inspector, words, 4);
    canvas_bind_texture(canvas, 0, output);
    canvas_draw(canvas, &proofs->inspector, &(const Surface *){&proofs->ledger}, 1,
                (Span){1, {rows}});
    proofs->used_rows += (uint32_t)rows.height;
}

cl_int record_draws(Canvas *canvas, const Surface *output, Span span, DeviceError *error)
{
    canvas->gl->Flush();
    for (unsigned i = 0; i < span.count; i++) {
        if (canvas->proofs.used_rows + count_samples(span.parts[i].height) > LEDGER_HEIGHT) {
            cl_int status = confirm_draws(canvas, error);
            if (status != CL_SUCCESS) {
                return status;
            }
        }
        inspect(canvas, output, span.parts[i]);
    }
    return CL_SUCCESS;
}

cl_int confirm_draws(Canvas *canvas, DeviceError *error)
{
    Proofs *proofs = &canvas->proofs;
    size_t count = (size_t)proofs->used_rows * LEDGER_WIDTH;
    if (count == 0) {
        return CL_SUCCESS;
    }
    uint32_t *verdicts = heap_alloc(count * sizeof *verdicts);
    if (!verdicts) {
        return fail_on_host(error);
    }
    surface_read(canvas, verdicts, &proofs->ledger, span_of(&proofs->ledger, 0, count));
    proofs->used_rows = 0;
    size_t sealed = 0;
    while (sealed < count && verdicts[sealed] == proofs->seal) {
        sealed++;
    }
    heap_free(verdicts);
    return sealed == count ? CL_SUCCESS : fail_as_cut_short(&canvas->driver->base, error);
}
