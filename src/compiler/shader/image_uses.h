// How a kernel uses each of its images, by which a device decides whether to give it a texture.
#pragma once

#include "compiler/analysis/work.h"
#include "compiler/ir/module.h"
#include "compiler/shader/target.h"

typedef struct ImageUse {
    bool suits_texture; // it is only read or only written, as one `texel`, and by no other means
    bool is_written;
    IrTexel texel;

    // Of the most deeply nested read: an i32 that is a constant or an `argument`. Else NULL.
    const IrInstr *sampler;
    WorkModel accesses; // each step but the first is a pixel that is read or written
} ImageUse;

// The kernel's code with all calls inlined and the image ops kept, so that each names its argument.
IrFunction *expose_images(Arena *arena, const IrKernel *kernel, const ShaderTarget *target);

// The index of the argument that an op of such code uses, or SIZE_MAX if that varies.
size_t image_of_op(const IrKernel *kernel, const IrInstr *op);

// By argument index. NULL if the kernel has no image.
ImageUse *find_image_uses(Arena *arena, const IrKernel *kernel, const ShaderTarget *target);

// The IrSamplerFlag bits of the use's sampler, in a launch with this argument block.
uint32_t sampler_of_use(const ImageUse *use, const uint8_t *arguments);
