// Tries EGL's devices, then the surfaceless platform, then the default display.
#include "devices/gl/context.h"

#include <EGL/eglext.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "devices/gl/quirks.h"
#include "support/heap.h"
#include "support/log.h"

#ifdef __ANDROID__
#define EGL_LIBRARY "libEGL.so"
#else
#define EGL_LIBRARY "libEGL.so.1"
#endif

#define EGL_FUNCTIONS(X)                                                                           \
    X(BindAPI)                                                                                     \
    X(ChooseConfig)                                                                                \
    X(CreateContext)                                                                               \
    X(CreatePbufferSurface)                                                                        \
    X(DestroyContext)                                                                              \
    X(DestroySurface)                                                                              \
    X(GetDisplay)                                                                                  \
    X(GetProcAddress)                                                                              \
    X(Initialize)                                                                                  \
    X(MakeCurrent)                                                                                 \
    X(QueryString)                                                                                 \
    X(ReleaseThread)

enum {
    DISPLAY_LIMIT = 18,
    PENDING_ERROR_LIMIT = 8, // a lost context may report errors for ever
};

typedef struct Egl {
#define DECLARE(name) __typeof__(egl##name) *(name);
    EGL_FUNCTIONS(DECLARE)
#undef DECLARE
    EGLDisplay display;
    EGLContext context;
    EGLSurface surface;
} Egl;

cl_int gl_fail(DeviceError *error, cl_int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->reason, sizeof error->reason, format, arguments);
    va_end(arguments);
    return code;
}

static bool has_word(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; at && (at = strstr(at, word)); at += length) {
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) {
            return true;
        }
    }
    return false;
}

// The library stays loaded: drivers leave threads and exit handlers behind.
static bool load_egl(Egl *egl, DeviceError *error)
{
    void *library = dlopen(EGL_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    bool is_whole = library != NULL;
#define LOAD(name) is_whole = is_whole && (egl->name = dlsym(library, "egl" #name)) != NULL;
    EGL_FUNCTIONS(LOAD)
#undef LOAD
    if (!is_whole) {
        gl_fail(error, 0, "EGL cannot be loaded: %s", dlerror());
    }
    return is_whole;
}

static size_t list_displays(const Egl *egl, EGLDisplay displays[DISPLAY_LIMIT])
{
    const char *extensions = egl->QueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    PFNEGLGETPLATFORMDISPLAYEXTPROC get_display =
        (PFNEGLGETPLATFORMDISPLAYEXTPROC)egl->GetProcAddress("eglGetPlatformDisplayEXT");
    PFNEGLQUERYDEVICESEXTPROC query_devices =
        (PFNEGLQUERYDEVICESEXTPROC)egl->GetProcAddress("eglQueryDevicesEXT");
    size_t count = 0;
    EGLDeviceEXT devices[DISPLAY_LIMIT - 2];
    EGLint device_count = 0;
    if (has_word(extensions, "EGL_EXT_platform_device") && query_devices &&
        query_devices(COUNT_OF(devices), devices, &device_count)) {
        for (EGLint i = 0; i < device_count; i++) {
            displays[count++] = get_display(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        }
    }
    if (has_word(extensions, "EGL_MESA_platform_surfaceless")) {
        displays[count++] = get_display(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    }
    // The default display may be a window system's, which is worth waking only as a last resort.
    if (count == 0) {
        displays[count++] = egl->GetDisplay(EGL_DEFAULT_DISPLAY);
    }
    return count;
}

// A display is shared with the application, so it is never terminated.
static void drop_context(Egl *egl)
{
    if (egl->context) {
        egl->MakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        egl->DestroyContext(egl->display, egl->context);
    }
    if (egl->surface) {
        egl->DestroySurface(egl->display, egl->surface);
    }
    egl->context = EGL_NO_CONTEXT;
    egl->surface = EGL_NO_SURFACE;
}

// A 1x1 pbuffer is used wherever there is one, since some drivers crash without a surface.
static bool make_context(Egl *egl, EGLDisplay display, unsigned version)
{
    if (display == EGL_NO_DISPLAY || !egl->Initialize(display, NULL, NULL) ||
        !egl->BindAPI(EGL_OPENGL_ES_API)) {
        return false;
    }
    egl->display = display;
    EGLint kind = version >= 30 ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_ES2_BIT;
    EGLint wishes[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, kind, EGL_NONE};
    EGLConfig config = NULL;
    EGLint count = 0;
    if (egl->ChooseConfig(display, wishes, &config, 1, &count) && count > 0) {
        const EGLint size[] = {EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE};
        egl->surface = egl->CreatePbufferSurface(display, config, size);
    } else {
        wishes[1] = 0;
        if (!egl->ChooseConfig(display, wishes, &config, 1, &count) || count == 0) {
            return false;
        }
    }
    const EGLint attributes[] = {EGL_CONTEXT_CLIENT_VERSION, (EGLint)version / 10, EGL_NONE};
    egl->context = egl->CreateContext(display, config, EGL_NO_CONTEXT, attributes);
    return egl->context && egl->MakeCurrent(display, egl->surface, egl->surface, egl->context);
}

static bool load_functions(Gl *gl, unsigned version)
{
    bool is_whole = true;
#define GL_FUNCTION(name, since)                                                                   \
    gl->name = (__typeof__(gl->name))gl->egl->GetProcAddress("gl" #name);                          \
    is_whole &= gl->name || (since) == 0 || (since) > (int)version;
#include "devices/gl/functions.def"
#undef GL_FUNCTION
    return is_whole;
}

static void copy_string(const Gl *gl, GLenum name, char *to, size_t size)
{
    const char *string = (const char *)gl->GetString(name);
    snprintf(to, size, "%s", string ? string : "");
}

static void identify(Gl *gl)
{
    GlIdentity *identity = &gl->identity;
    *identity = (GlIdentity){0};
    copy_string(gl, GL_VENDOR, identity->vendor, sizeof identity->vendor);
    copy_string(gl, GL_RENDERER, identity->renderer, sizeof identity->renderer);
    copy_string(gl, GL_VERSION, identity->version_text, sizeof identity->version_text);
    const char *number = strpbrk(identity->version_text, "23456789");
    if (number && number[1] == '.') {
        identity->version = (uint32_t)((number[0] - '0') * 10 + (number[2] - '0'));
    }
    identity->is_software = (gl_find_quirks(identity).flags & GL_QUIRK_SOFTWARE) != 0;
}

static bool try_display(Gl *gl, EGLDisplay display, unsigned version, DeviceError *error)
{
    if (make_context(gl->egl, display, version) && load_functions(gl, version)) {
        identify(gl);
        log_message(LOG_DEBUG, "EGL offers %s, %s", gl->identity.renderer,
                    gl->identity.version_text);
        if (gl->identity.version >= version) {
            return true;
        }
        gl_fail(error, 0, "%s has %s, but %u.%u is needed", gl->identity.renderer,
                gl->identity.version_text, version / 10, version % 10);
    }
    drop_context(gl->egl);
    return false;
}

static bool choose_display(Gl *gl, unsigned version, DeviceError *error)
{
    gl_fail(error, 0, "no EGL driver gives an OpenGL ES %u.%u context", version / 10, version % 10);
    EGLDisplay displays[DISPLAY_LIMIT];
    size_t count = list_displays(gl->egl, displays);
    EGLDisplay software = EGL_NO_DISPLAY;
    for (size_t i = 0; i < count; i++) {
        if (!try_display(gl, displays[i], version, error)) {
            continue;
        }
        if (!gl->identity.is_software || i + 1 == count) {
            return true;
        }
        software = displays[i];
        drop_context(gl->egl);
    }
    return try_display(gl, software, version, error);
}

bool gl_open(Gl *gl, unsigned version, DeviceError *error)
{
    *gl = (Gl){.egl = heap_alloc(sizeof(Egl))};
    if (!gl->egl) {
        gl_fail(error, 0, "out of host memory");
        return false;
    }
    if (load_egl(gl->egl, error) && choose_display(gl, version, error)) {
        return true;
    }
    gl_close(gl);
    return false;
}

void gl_close(Gl *gl)
{
    if (gl->egl && gl->egl->ReleaseThread) {
        drop_context(gl->egl);
        gl->egl->ReleaseThread();
    }
    heap_free(gl->egl);
    gl->egl = NULL;
}

bool gl_has_extension(const Gl *gl, const char *name)
{
    return has_word((const char *)gl->GetString(GL_EXTENSIONS), name);
}

GLint gl_integer(const Gl *gl, GLenum name)
{
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return value;
}

cl_int gl_check(const Gl *gl, const char *doing, DeviceError *error)
{
    GLenum first = gl->GetError();
    if (first == GL_NO_ERROR) {
        return CL_SUCCESS;
    }
    for (unsigned i = 0; i < PENDING_ERROR_LIMIT && gl->GetError() != GL_NO_ERROR; i++) {
    }
    if (first == GL_OUT_OF_MEMORY) {
        return gl_fail(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                       "the GL driver ran out of memory while %s", doing);
    }
    return gl_fail(error, CL_OUT_OF_RESOURCES, "the GL driver reported error 0x%04x while %s",
                   first, doing);
}
