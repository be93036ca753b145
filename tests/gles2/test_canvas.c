// The codec, the self-test and transfers, on the GL driver as it is and made sloppy.
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "devices/gl/gles2/examine.h"
#include "devices/gl/gles2/texture_storage.h"
#include "spy.h"

enum {
    VALUE_COUNT = 1 << 21,
    EXIT_NO_DEVICE = 77,
};

static const Sloppiness drivers[] = {
    {0},
    {.ulps = 4, .sample_tenths = 1, .truncates = true},
    {.ulps = -4, .sample_tenths = -1, .truncates = true},
    {.ulps = 4, .sample_tenths = -1},
    {.ulps = -4, .sample_tenths = 1},
};

// Scaling shows that the number between decoding and encoding is the right one.
static const char codec_code[] =
    "uniform sampler2D memory0;\n"
    "uniform vec4 words[1];\n"
    "void main() {\n"
    "    vec4 bytes = to_bytes(texture2D(memory0, position * words[0].xy));\n"
    "    gl_FragColor = to_colour(encode(decode(bytes) * words[0].z));\n"
    "}\n";

static Canvas canvas;
static DeviceError error;

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

static DeviceStorage *storage_of(const void *bytes, size_t size)
{
    DeviceStorage *storage = NULL;
    assert_int_equal(texture_allocate(&canvas, size, &storage, &error), CL_SUCCESS);
    assert_int_equal(texture_upload(&canvas, storage, 0, bytes, size, &error), CL_SUCCESS);
    return storage;
}

// Denormals become zeros of their sign, and NaNs stay NaNs.
static uint32_t expected_bits(uint32_t bits, float factor)
{
    bits = bits & 0x7f800000 ? bits : bits & 0x80000000;
    bits = (uint32_t)ir_float_bits(IR_F32, (float)ir_float_value(IR_F32, bits) * factor);
    return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

static void check_codec(const uint32_t *values, float factor)
{
    size_t size = VALUE_COUNT * sizeof *values;
    DeviceStorage *input = storage_of(values, size);
    assert_int_equal(texture_need_spare(&canvas, input, &error), CL_SUCCESS);
    Brush brush;
    assert_int_equal(brush_create_from_code(&canvas, &brush, codec_code, 1, &error), CL_SUCCESS);
    const float words[4] = {input->words.inverse_width, input->words.inverse_height, factor};
    Span span = span_of(&input->bytes, 0, VALUE_COUNT);
    canvas_use_brush(&canvas, &brush, words, 1);
    canvas_bind_texture(&canvas, 0, &input->bytes);
    canvas_draw(&canvas, &brush, &(const Surface *){&input->spare}, 1, span);
    uint32_t *results = malloc(size);
    surface_read(&canvas, results, &input->spare, span);
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        bool is_nan = (values[i] & 0x7fffffff) > 0x7f800000;
        if (is_nan ? (results[i] & 0x7fffffff) <= 0x7f800000
                   : results[i] != expected_bits(values[i], factor)) {
            fail_msg("0x%08x times %g gave 0x%08x", values[i], factor, results[i]);
        }
    }
    free(results);
    brush_destroy(&canvas, &brush);
    texture_release(&canvas, input);
}

static void codec_is_exact(void **state)
{
    (void)state;
    uint32_t *values = malloc(VALUE_COUNT * sizeof *values);
    uint64_t seed = 1;
    for (size_t driver = 0; driver < COUNT_OF(drivers); driver++) {
        // Each power of two of both signs, with four neighbours on each side; then random bits.
        for (uint32_t i = 0; i < VALUE_COUNT; i++) {
            values[i] = i < 512 * 9 ? (i / 9 << 23) + i % 9 - 4 : next_random(&seed);
        }
        spy.sloppiness = drivers[driver];
        check_codec(values, 1);
        check_codec(values, -3);
    }
    free(values);
}

static void sloppy_drivers_pass_the_self_test(void **state)
{
    (void)state;
    for (size_t driver = 0; driver < 3; driver++) {
        spy.sloppiness = drivers[driver];
        assert_true(examine_canvas(&canvas, &error));
    }
}

static void half_precision_fails_the_self_test(void **state)
{
    (void)state;
    spy.sloppiness = (Sloppiness){.has_half_floats = true};
    if (examine_canvas(&canvas, &error)) {
        assert_null(strstr(canvas.gl->identity.renderer, "llvmpipe"));
        skip(); // this driver computes mediump in full precision
    }
    assert_non_null(strstr(error.reason, "with 11 bits of precision"));
}

static void wrong_samples_fail_the_self_test(void **state)
{
    (void)state;
    spy.sloppiness = (Sloppiness){.sample_tenths = 7};
    assert_false(examine_canvas(&canvas, &error));
    assert_non_null(strstr(error.reason, "does not compute exactly"));
}

static void transfers_move_any_run_of_bytes(void **state)
{
    (void)state;
    enum {
        SIZE = 1003
    };
    spy.sloppiness = drivers[1];
    uint8_t models[2][SIZE] = {0};
    uint8_t bytes[SIZE];
    DeviceStorage *storages[] = {storage_of(models[0], SIZE), storage_of(models[1], SIZE)};
    uint64_t seed = 2;
    for (int step = 0; step < 300; step++) {
        size_t size = 1 + next_random(&seed) % (step % 2 ? 7 : 400);
        size_t to = next_random(&seed) % (SIZE - size + 1);
        size_t from = next_random(&seed) % (SIZE - size + 1);
        uint32_t target = next_random(&seed) % 2;
        uint32_t source = next_random(&seed) % 3;
        // The shader that copies is tried once, before its first use.
        unsigned reads = spy.read_count + (source != 2 && !canvas.copier.is_proven);
        for (size_t i = 0; i < size; i++) {
            bytes[i] = source == 2 ? (uint8_t)next_random(&seed) : models[source][from + i];
        }
        memcpy(&models[target][to], bytes, size);
        assert_int_equal(
            source == 2
                ? texture_upload(&canvas, storages[target], to, bytes, size, &error)
                : texture_copy(&canvas, storages[target], to, storages[source], from, size, &error),
            CL_SUCCESS);
        assert_int_equal(spy.read_count, reads);
        from %= 5;
        assert_int_equal(
            texture_download(&canvas, bytes, storages[target], from, SIZE - from, &error),
            CL_SUCCESS);
        assert_memory_equal(bytes, &models[target][from], SIZE - from);
    }
    texture_release(&canvas, storages[0]);
    texture_release(&canvas, storages[1]);
}

int main(void)
{
    GpuDriver *driver = gl_driver_ops.open(sizeof(GlDriver), 20, NULL, &error);
    if (!driver) {
        return EXIT_NO_DEVICE;
    }
    canvas_begin(&canvas, NULL, driver);
    read_canvas_limits(&canvas);
    spy_on(&canvas);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(codec_is_exact),
        cmocka_unit_test(sloppy_drivers_pass_the_self_test),
        cmocka_unit_test(half_precision_fails_the_self_test),
        cmocka_unit_test(wrong_samples_fail_the_self_test),
        cmocka_unit_test(transfers_move_any_run_of_bytes),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    canvas_end(&canvas);
    gl_driver_ops.close(driver);
    return failures;
}
