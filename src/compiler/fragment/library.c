// Nothing here relies on exp2 or log2 being exact, on how a sum rounds, or on whether a colour is
// truncated or rounded to a byte. A maximum with the opaque zero stops a driver from rearranging
// the arithmetic around it.
#include "compiler/fragment/library.h"

#include <string.h>

typedef struct LibraryFunction {
    const char *call; // what a use of it looks like
    const char *text;
} LibraryFunction;

const uint32_t essl_opaque_bits[4] = {0x3f800000, 0, 0x7f800000, 0x7fc00000};

// gl_FragCoord is only mediump.
const char essl_vertex_shader[] = "#version 100\n"
                                  "attribute vec2 corner;\n"
                                  "uniform vec4 area;\n"
                                  "varying highp vec2 position;\n"
                                  "void main() {\n"
                                  "    position = area.xy + corner * area.zw;\n"
                                  "    gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0);\n"
                                  "}\n";

// Each comes after those that it calls.
static const LibraryFunction functions[] = {
    {"to_bytes(", "vec4 to_bytes(vec4 colour) {\n"
                  "    return floor(colour * 255.0 + 0.5);\n"
                  "}\n"},
    {"to_colour(", "vec4 to_colour(vec4 bytes) {\n"
                   "    return (bytes + 0.25) * (1.0 / 255.0);\n"
                   "}\n"},
    // For whole exponents from -126 to 103. The last place of `large` is the power wanted, so
    // adding a little more than that to it adds exactly that. exp2 may be 15% off.
    {"power_of_two(", "float power_of_two(float exponent) {\n"
                      "    float near = exp2(exponent + 0.25);\n"
                      "    float large = near * 8388608.0;\n"
                      "    return max(large + near, opaque.y) - large;\n"
                      "}\n"},
    // The top byte holds the sign and half the exponent, whose power is applied twice. The others
    // hold the fraction and the exponent's last bit, which doubles the significand. Infinity comes
    // of the last product's overflow.
    {"decode(", "float decode(vec4 bytes) {\n"
                "    bool is_negative = bytes.w > 127.5;\n"
                "    float root = power_of_two(bytes.w - (is_negative ? 203.0 : 75.0));\n"
                "    float low = (bytes.z * 256.0 + bytes.y) * 256.0 + bytes.x;\n"
                "    float part = max(2.0 * low, low + 8388608.0) * root;\n"
                "    part = part < 4.44089210e-16 ? opaque.y : part; // 2^-51\n"
                "    part = part > 7.55578637e22 ? opaque.w : part; // 2^76\n"
                "    return part * (is_negative ? -root : root);\n"
                "}\n"},
    // log2 may be 0.02 off: it only picks a scale that leaves the number from 2^22 to just over
    // 2^24.
    {"encode(", "vec4 encode(float number) {\n"
                "    float size = abs(number);\n"
                "    float high = floor(log2(size) * 0.5 + 63.49);\n"
                "    float root = power_of_two(74.0 - high);\n"
                "    float scaled = 2.0 * root * max(size * root, opaque.y);\n"
                "    bool is_over = scaled >= 16777216.0;\n"
                "    float low = scaled * (is_over ? 0.5 : 2.0) - 8388608.0;\n"
                "    vec2 bits = vec2(min(low, scaled), is_over ? high + 1.0 : high);\n"
                "    vec2 special = vec2(size <= opaque.z ? 8388608.0 : 12582912.0, 127.0);\n"
                "    bits = size < 1.17549436e-38 ? vec2(0.0) : size < opaque.z ? bits : special;\n"
                "    bool is_negative = number < 0.0 || 1.0 / number < 0.0;\n"
                "    vec2 upper = floor(bits.x / vec2(256.0, 65536.0));\n"
                "    return vec4(bits.x - 256.0 * upper.x, upper.x - 256.0 * upper.y, upper.y,\n"
                "                is_negative ? bits.y + 128.0 : bits.y);\n"
                "}\n"},
    {"byte_and(", "float byte_and(float a, float b) {\n"
                  "    const vec4 low = vec4(0.5, 0.25, 0.125, 0.0625);\n"
                  "    const vec4 high = low / 16.0;\n"
                  "    vec4 bits = step(0.5, min(fract(a * low), fract(b * low))) +\n"
                  "                step(0.5, min(fract(a * high), fract(b * high))) * 16.0;\n"
                  "    return dot(bits, vec4(1.0, 2.0, 4.0, 8.0));\n"
                  "}\n"},
    {"byte_length(", "float byte_length(float a) {\n"
                     "    const vec4 low = vec4(1.0, 2.0, 4.0, 8.0);\n"
                     "    return dot(step(low, vec4(a)) + step(16.0 * low, vec4(a)), vec4(1.0));\n"
                     "}\n"},
};

void essl_write_shader(Text *out, const char *code, unsigned output_count)
{
    text_append(out, "#version 100\n");
    if (output_count > 1) {
        text_append(out, "#extension GL_EXT_draw_buffers : require\n");
    }
    text_append(out, "precision highp float;\n"
                     "precision highp int;\n"
                     "precision highp sampler2D;\n"
                     "uniform vec4 opaque;\n"
                     "varying highp vec2 position;\n");
    // On some drivers this forbids every inexact optimisation.
    text_printf(out, "invariant %s;\n", output_count > 1 ? "gl_FragData" : "gl_FragColor");

    bool is_called[COUNT_OF(functions)];
    for (size_t i = COUNT_OF(functions); i-- > 0;) {
        is_called[i] = strstr(code, functions[i].call) != NULL;
        for (size_t caller = i + 1; caller < COUNT_OF(functions); caller++) {
            is_called[i] |= is_called[caller] && strstr(functions[caller].text, functions[i].call);
        }
    }
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        text_append(out, is_called[i] ? functions[i].text : "");
    }
    text_append(out, code);
}
