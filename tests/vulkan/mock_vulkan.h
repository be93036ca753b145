// A layer between the driver and the machine's Vulkan, lent to it as an application's loader. It
// passes calls on, counts them, can make one fail, and can make the GPU look like another.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

typedef struct MockVulkan {
    // Set these before the device is first asked for.
    bool is_hardware;
    VkPhysicalDeviceType type;   // if so
    bool is_portable;            // like MoltenVK: Vulkan 1.1, hidden, with the portability subset
    VkDriverId driver;           // or 0; MoltenVK refuses the shaders that would be slow on Metal
    unsigned refused_capability; // of SPIR-V, or 0; a module that has it fails to compile

    _Atomic VkResult fault;     // a lost device stays lost until another is made
    atomic_long calls_to_fault; // of those that may give it; 0 for none
    atomic_bool has_faulted;
    atomic_bool drops_next_dispatch;
    atomic_bool has_white_borders;
    atomic_bool swaps_channels; // of the textures that are made meanwhile
    atomic_bool refuses_textures;
    atomic_bool lacks_images; // though their formats have every feature

    atomic_long submissions;
    atomic_long waits;
    atomic_long barriers; // other than those for the host
    atomic_long copies;
    atomic_long compilations; // that brought no cached data
    atomic_long allocations;  // that are live
    atomic_bool has_enabled_subset;
} MockVulkan;

enum {
    MOCK_COMPUTE_UNITS = 7, // that a portable GPU reports, through NVIDIA's extension
};

extern MockVulkan mock_vulkan;

// False if the machine has no Vulkan.
bool lend_mock_vulkan(void);
