// Nothing here relies on exp2 or log2 being exact, on how a sum rounds, or on whether a colour is
// truncated or rounded to a byte. A maximum with the opaque zero stops a driver from rearranging
// the arithmetic around it.
#include "compiler/emit/essl100/library.h"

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
    // The top byte holds half the exponent, whose power is applied twice.
    {"decode(",
     "float decode(vec4 bytes) {\n"
     "    bool is_negative = bytes.w > 127.5;\n"
     "    bool is_odd = bytes.z > 127.5;\n"
     "    float pairs = is_negative ? bytes.w - 128.0 : bytes.w;\n"
     "    float leading = is_odd ? bytes.z : bytes.z + 128.0;\n"
     "    float significand = (leading * 256.0 + bytes.y) * 256.0 + bytes.x;\n"
     "    float root = power_of_two(pairs - 75.0);\n"
     "    float special = significand == 8388608.0 ? opaque.z : opaque.w;\n"
     "    float if_odd = pairs == 127.0 ? special : 2.0 * significand;\n"
     "    float if_even = pairs == 0.0 ? opaque.y : significand;\n"
     "    return abs((is_odd ? if_odd : if_even) * root) * (is_negative ? -root : root);\n"
     "}\n"},
    // log2 may be 0.02 off: it only picks a scale that leaves the number between 0.5 and 2.06.
    {"encode(",
     "vec4 encode(float number) {\n"
     "    float size = abs(number);\n"
     "    bool is_tiny = size < 1.17549435e-38;\n"
     "    bool is_normal = !is_tiny && size < opaque.z;\n"
     "    float normal = is_normal ? size : 1.0;\n"
     "    float pairs = floor(log2(normal) * 0.5 + 63.49);\n"
     "    float root = power_of_two(63.0 - pairs);\n"
     "    float scaled = max(normal * root, opaque.y) * root;\n"
     "    float exponent = 2.0 * pairs + (scaled < 1.0 ? 0.0 : scaled < 2.0 ? 1.0 : 2.0);\n"
     "    float unit = scaled < 1.0 ? 16777216.0 : scaled < 2.0 ? 8388608.0 : 4194304.0;\n"
     "    float fraction = scaled * unit - 8388608.0;\n"
     "    exponent = is_normal ? exponent : is_tiny ? 0.0 : 255.0;\n"
     "    fraction = size <= opaque.z ? fraction : 4194304.0;\n"
     "    vec3 upper = floor(vec3(fraction / 256.0, fraction / 65536.0, exponent / 2.0));\n"
     "    bool is_negative = (is_tiny ? 1.0 / number : number) < 0.0;\n"
     "    return vec4(fraction - 256.0 * upper.x, upper.x - 256.0 * upper.y,\n"
     "                upper.y + 128.0 * exponent - 256.0 * upper.z,\n"
     "                is_negative ? upper.z + 128.0 : upper.z);\n"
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
