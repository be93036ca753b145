// Makes the runner of kernel tests take the machine's Vulkan driver for MoltenVK, which gets
// shaders of another form.
#include "mock_vulkan.h"

__attribute__((constructor)) static void lend_moltenvk(void)
{
    mock_vulkan.driver = VK_DRIVER_ID_MOLTENVK;
    lend_mock_vulkan();
}
