#include "lender.h"

#include <EGL/eglext.h>
#include <string.h>

bool lender_open(Lender *lender)
{
    const EGLint attributes[] = {EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
    lender->display =
        eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    if (eglInitialize(lender->display, NULL, NULL)) {
        lender->context =
            eglCreateContext(lender->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    }
    return lender->context != EGL_NO_CONTEXT;
}

static void *acquire(cl_uint version, void *user_data)
{
    Lender *lender = user_data;
    lender->version_asked = version;
    EGLContext current = lender->forgets_to_make_current ? EGL_NO_CONTEXT : lender->context;
    if (lender->refuses ||
        !eglMakeCurrent(lender->display, EGL_NO_SURFACE, EGL_NO_SURFACE, current)) {
        return NULL;
    }
    lender->loans++;
    return lender->context;
}

static void release(void *context, void *user_data)
{
    Lender *lender = user_data;
    if (context == (lender->forgets_to_make_current ? lender->context : eglGetCurrentContext())) {
        lender->returns++;
    }
    eglReleaseThread();
}

static void *get_proc_address(const char *name, void *user_data)
{
    const Lender *lender = user_data;
    bool is_hidden = lender->hidden_function && strcmp(name, lender->hidden_function) == 0;
    return is_hidden ? NULL : (void *)eglGetProcAddress(name);
}

cl_gl_source_anycl lender_source(Lender *lender)
{
    return (cl_gl_source_anycl){acquire, release, get_proc_address, lender};
}
