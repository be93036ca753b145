// Decides which of a launch's images are used in textures, and which in their storage.
#pragma once

#include "compiler/shader/image_uses.h"
#include "devices/gpu/textures.h"

typedef struct PlannedTexture {
    size_t argument;
    Texture *texture;
    TexturePlace place;
} PlannedTexture;

typedef struct TexturePlan {
    PlannedTexture textures[TEXTURE_UNIT_LIMIT];
    unsigned count;
    unsigned store_count; // among those
} TexturePlan;

// `uses` are the kernel's. This may run a self-test, and makes textures, but moves no pixel.
cl_int plan_textures(Gpu *gpu, const Launch *launch, const ImageUse *uses, TexturePlan *plan,
                     DeviceError *error);

// For the self-test: the plan in which only this argument has a texture. Fails if there is no room.
cl_int plan_one_texture(Gpu *gpu, const Launch *launch, size_t argument, TextureAccess access,
                        TexturePlan *plan, DeviceError *error);

// This goes before the launch's shader is looked for, since a dry run needs textures too.
void bind_planned_textures(Gpu *gpu, const TexturePlan *plan);
// This goes right before the launch.
cl_int fill_planned_textures(Gpu *gpu, const Launch *launch, const TexturePlan *plan,
                             DeviceError *error);
