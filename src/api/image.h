// What the types of image have in common, and how they differ.
#pragma once

#include "api/memory.h"

// A 1D array's layers are slices in memory, though calls give them as a second coordinate.
typedef struct ImageType {
    cl_mem_object_type name;
    IrImageKind kind;
    bool has_height;
    bool has_depth;
    bool has_layers;
} ImageType;

const ImageType *find_image_type(cl_mem_object_type name); // NULL if there is none

static inline bool image_type_has_slices(const ImageType *type)
{
    return type->has_depth || type->has_layers;
}

bool check_context_has_images(cl_int *status, const Context *context);
