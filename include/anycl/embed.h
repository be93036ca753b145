// For an application that carries AnyCL with it, as libanycl.a, libanycl.so or the stand-alone
// libOpenCL.so. Each function may be called on any thread.
#pragma once

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

// The most detailed messages that a log callback is to get, and the level of each.
typedef cl_uint cl_log_level_anycl;
#define CL_LOG_ERROR_ANYCL 0
#define CL_LOG_WARN_ANYCL 1
#define CL_LOG_INFO_ANYCL 2
#define CL_LOG_DEBUG_ANYCL 3

// Called on any thread, one call at a time. It must not call OpenCL. The message has no final
// newline, and lasts until the callback returns.
typedef void(CL_CALLBACK *cl_log_callback_anycl)(cl_log_level_anycl level, const char *message,
                                                 void *user_data);

// Sends the log to `callback`, in place of standard error and of what ANYCL_LOG says; NULL undoes
// that. It may be called at any time, and once it returns the earlier callback is no longer in use.
CL_API_ENTRY cl_int CL_API_CALL clSetLogCallbackANYCL(cl_log_level_anycl level,
                                                      cl_log_callback_anycl callback,
                                                      void *user_data);

// Where the GPU devices get their OpenGL ES contexts. All three are called on AnyCL's own threads,
// and must not call OpenCL.
typedef struct cl_gl_source_anycl {
    // Makes a context current on the calling thread, and returns any handle for it; or NULL.
    // `version` is the least that will do, times ten: 20 or 31. The context needs no surface. It is
    // new, or as AnyCL last released it unless a reset has lost it, and is AnyCL's alone until it
    // is released.
    void *(CL_CALLBACK *acquire)(cl_uint version, void *user_data);
    // Called on the thread that acquired it, where it is still current. The last call comes while
    // the process exits.
    void(CL_CALLBACK *release)(void *context, void *user_data);
    // The address of a GL function, core or extension, or NULL. The context is current.
    void *(CL_CALLBACK *get_proc_address)(const char *name, void *user_data);
    void *user_data;
} cl_gl_source_anycl;

// Any Vulkan function, as PFN_vkVoidFunction is.
typedef void (*cl_vulkan_function_anycl)(void);

// These three copy their arguments. They return CL_INVALID_OPERATION once anything has asked for
// AnyCL's devices, which an ICD loader may do as soon as it starts.

// Keeps the cache in `folder`, whatever ANYCL_CACHE says. NULL turns the cache off.
CL_API_ENTRY cl_int CL_API_CALL clSetCacheFolderANYCL(const char *folder);

// AnyCL then never opens libEGL. NULL undoes that.
CL_API_ENTRY cl_int CL_API_CALL clSetGLSourceANYCL(const cl_gl_source_anycl *source);

// Takes the application's vkGetInstanceProcAddr, such as that of a MoltenVK linked into it. AnyCL
// then never opens libvulkan. It still makes an instance and a device of its own. NULL undoes that.
CL_API_ENTRY cl_int CL_API_CALL
clSetVulkanLoaderANYCL(cl_vulkan_function_anycl get_instance_proc_addr);

#ifdef __cplusplus
}
#endif
