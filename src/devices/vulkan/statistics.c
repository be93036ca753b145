#include "devices/vulkan/statistics.h"

#include <strings.h>

#include "devices/vulkan/claims.h"
#include "devices/vulkan/pipelines.h"
#include "support/heap.h"

enum {
    STATISTIC_LIMIT = 64,
};

// As Mesa's drivers name them: V3DV, PanVK and Honeykrisp, Turnip, ANV and RADV.
static const char *const spill_names[] = {"Spill Size", "Spills", "STP Count", "Spill Count",
                                          "Spilled VGPRs"};
static const char *const occupancy_names[] = {"Thread Count", "Threads", "Max Waves Per Core"};

bool wants_statistics(const Vulkan *vulkan)
{
    return vulkan->adapter.features.statistics.pipelineExecutableInfo &&
           is_mesa(&vulkan->adapter.properties);
}

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(name, names[i]) == 0) {
            return true;
        }
    }
    return false;
}

static void add_statistic(RegisterUse *use, const VkPipelineExecutableStatisticKHR *statistic)
{
    if (statistic->format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR &&
        statistic->format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR) {
        return;
    }
    if (is_among(statistic->name, spill_names, COUNT_OF(spill_names))) {
        use->spills |= statistic->value.u64 > 0;
    } else if (is_among(statistic->name, occupancy_names, COUNT_OF(occupancy_names))) {
        use->occupancy = (uint32_t)statistic->value.u64;
    }
}

RegisterUse vulkan_register_use(GpuDriver *driver, const DriverPipeline *pipeline)
{
    const Vulkan *vulkan = as_vulkan(driver);
    RegisterUse use = {0};
    uint32_t count = STATISTIC_LIMIT;
    VkPipelineExecutableStatisticKHR *statistics =
        wants_statistics(vulkan) ? heap_alloc(count * sizeof *statistics) : NULL;
    if (!statistics) {
        return use;
    }
    for (uint32_t i = 0; i < count; i++) {
        statistics[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
    }
    VkPipelineInfoKHR whole = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                               .pipeline = pipeline->handle};
    VkPipelineExecutableInfoKHR first = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                         .pipeline = pipeline->handle};
    const VulkanApi *vk = &vulkan->vk;
    uint32_t executables = 0;
    if (vk->GetPipelineExecutablePropertiesKHR(vulkan->device, &whole, &executables, NULL) < 0 ||
        executables == 0 ||
        vk->GetPipelineExecutableStatisticsKHR(vulkan->device, &first, &count, statistics) < 0) {
        count = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        add_statistic(&use, &statistics[i]);
    }
    heap_free(statistics);
    return use;
}
