// Textures are images in the general layout, each with an allocation of its own.
#pragma once

#include "devices/vulkan/state.h"

extern const TextureOps vulkan_texture_ops;

VkDescriptorType descriptor_type_of_unit(unsigned unit);
void destroy_samplers(Vulkan *vulkan);
