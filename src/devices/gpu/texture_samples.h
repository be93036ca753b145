// What the self-test of textures gives its kernels, and what it accepts of them.
#pragma once

#include "compiler/shader/textures.h"

// One work-item's.
typedef struct SampleInput {
    float at[4];
    uint32_t colour[4];
} SampleInput;

// Of an image with padded rows and slices.
IrImageHeader sample_header(TexturePlace use, const uint32_t extent[3]);
uint32_t sample_sampler(TextureAccess access);

// There is an input for each pixel, and for a ring of places outside the image, near and far.
size_t count_sample_inputs(TexturePlace use, const IrImageHeader *header);
void make_sample_inputs(TexturePlace use, const IrImageHeader *header, SampleInput *inputs);

// Channels of 8 bits take every value.
void make_sample_pixels(TexturePlace use, uint8_t *bytes, size_t size);

// Each compares a channel from a texture with the same from an image in its storage.
bool reads_agree(TexturePlace use, uint32_t found, uint32_t expected);
bool stores_agree(TexturePlace use, const uint8_t *found, const uint8_t *expected);
