// What the tests of textures share. The first device is a GPU, and the second the CPU.
#pragma once

#include "../api/fixture.h"

// What the GPU has logged since it was last asked.
typedef struct TextureEvents {
    unsigned copies_to;
    unsigned copies_from;
    unsigned failed_tests;
} TextureEvents;

// False if there is no GPU.
bool start_watching_textures(void);
TextureEvents take_texture_events(void);

cl_device_id cpu_device(void);
uint32_t next_random(uint32_t *seed);

// One image, and how a kernel reads and writes it.
typedef struct ImageCase {
    cl_mem_object_type kind;
    cl_image_format format;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    const char *options;
} ImageCase;

// The GPU must read and write the image as the CPU does.
void assert_same_as_cpu(const Fixture *fixture, const ImageCase *image);
