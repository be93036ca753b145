// Stands between a canvas and its GL driver, to watch it and to make it as sloppy as a phone's.
#pragma once

#include "devices/gl/gles2/canvas.h"

typedef struct Sloppiness {
    int ulps;             // by which exp2 and log2 are off
    int sample_tenths;    // of 1/255, by which sampled bytes are off
    bool truncates;       // colours to bytes
    bool has_half_floats; // whatever precision a shader asks for
} Sloppiness;

typedef struct Spy {
    Sloppiness sloppiness; // of shaders compiled from now on
    const char *folder;    // where each fragment shader is saved, as N.frag; may be NULL
    unsigned shader_count;
    unsigned read_count; // transfers to the host
    unsigned draw_count;
} Spy;

extern Spy spy;

void spy_on(Canvas *canvas);
