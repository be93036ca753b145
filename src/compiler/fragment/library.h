// The GLSL that every shader of the device shares: its opening lines, the float codec and a few
// helpers for integers.
#pragma once

#include "support/text.h"

// Takes `attribute vec2 corner`, from (0, 0) to (1, 1) across the viewport, and `uniform vec4
// area`, the viewport's origin and size.
extern const char essl_vertex_shader[];

// What a program must put in `uniform vec4 opaque`, as bits: 1, 0, infinity and NaN.
extern const uint32_t essl_opaque_bits[4];

// Appends a whole fragment shader: the opening lines, the functions that `code` calls, and `code`.
// It may read `varying vec2 position`, the centre of its pixel.
void essl_write_shader(Text *out, const char *code, unsigned output_count);
