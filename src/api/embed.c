// The entry points of anycl/embed.h.
#include <anycl/embed.h>

#include <limits.h>
#include <string.h>

#include "api/check.h"
#include "runtime/log_callback.h"
#include "runtime/settings.h"

_Static_assert(CL_LOG_ERROR_ANYCL == LOG_ERROR && CL_LOG_WARN_ANYCL == LOG_WARN &&
                   CL_LOG_INFO_ANYCL == LOG_INFO && CL_LOG_DEBUG_ANYCL == LOG_DEBUG,
               "levels pass between the application and the log as they are");

cl_int clSetLogCallbackANYCL(cl_log_level_anycl level, cl_log_callback_anycl callback,
                             void *user_data)
{
    if (level > CL_LOG_DEBUG_ANYCL) {
        return REFUSE(CL_INVALID_VALUE, "%u is not a level of the log", level);
    }
    log_callback_set((LogLevel)level, callback, user_data);
    return CL_SUCCESS;
}

static cl_int refuse_as_late(const char *what)
{
    return REFUSE(CL_INVALID_OPERATION, "%s must be set before anything asks for AnyCL's devices",
                  what);
}

cl_int clSetCacheFolderANYCL(const char *folder)
{
    if (folder && (!*folder || strlen(folder) >= PATH_MAX)) {
        return REFUSE(CL_INVALID_VALUE, "the cache folder's path must have 1 to %d bytes",
                      PATH_MAX - 1);
    }
    return settings_choose_cache_folder(folder) ? CL_SUCCESS : refuse_as_late("the cache folder");
}

cl_int clSetGLSourceANYCL(const cl_gl_source_anycl *source)
{
    GlSource chosen = {0};
    if (source) {
        if (!source->acquire || !source->release || !source->get_proc_address) {
            return REFUSE(CL_INVALID_VALUE, "a GL source needs all three of its functions");
        }
        chosen = (GlSource){source->acquire, source->release, source->get_proc_address,
                            source->user_data};
    }
    return settings_choose_gl_source(&chosen) ? CL_SUCCESS : refuse_as_late("the GL source");
}

cl_int clSetVulkanLoaderANYCL(cl_vulkan_function_anycl get_instance_proc_addr)
{
    return settings_choose_vulkan_loader(get_instance_proc_addr)
               ? CL_SUCCESS
               : refuse_as_late("the Vulkan loader");
}
