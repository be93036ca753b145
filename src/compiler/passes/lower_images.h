// Replaces image ops with the routines of builtins/sampler.cl.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/passes/variant.h"

// Says where the op's image is, as the routines' names do: "memory" or "texture". NULL keeps the
// op. It may change the `operands` that the routine is given, which start as a copy of the op's.
typedef const char *ImageFinder(IrBuilder *builder, const IrInstr *op, IrInstr **operands,
                                const void *context);

// Every `image_query` becomes its word of the header.
bool replace_image_ops(IrFunction *function, const Variant *variant, ImageFinder *find,
                       const void *context);

// Whether two reads differ at most in their channel.
bool reads_same_pixel(const IrInstr *a, const IrInstr *b);
