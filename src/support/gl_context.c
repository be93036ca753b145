// Tries EGL's devices, then the surfaceless platform, then the default display.
#include "support/gl_context.h"

#include <EGL/eglext.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    X(GetCurrentContext)                                                                           \
    X(GetDisplay)                                                                                  \
    X(GetProcAddress)                                                                              \
    X(Initialize)                                                                                  \
    X(MakeCurrent)                                                                                 \
    X(QueryContext)                                                                                \
    X(QueryString)                                                                                 \
    X(ReleaseThread)                                                                               \
    X(Terminate)

enum {
    DISPLAY_LIMIT = 18,
};

typedef struct Egl {
#define DECLARE(name) __typeof__(egl##name) *(name);
    EGL_FUNCTIONS(DECLARE)
#undef DECLARE
    EGLDisplay display;
    EGLContext context;
    EGLSurface surface;
    EGLenum api;
    EGLContext shared_with;
} Egl;

static _Atomic pid_t starting_process;
static atomic_bool has_loaded_egl; // before anything else in the process did

// Returns false.
PRINTF_LIKE(2, 3) static bool fail(Gl *gl, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(gl->failure, sizeof gl->failure, format, arguments);
    va_end(arguments);
    return false;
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
static bool load_egl(Egl *egl)
{
    void *library = dlopen(EGL_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
    if (!library) {
        library = dlopen(EGL_LIBRARY, RTLD_NOW | RTLD_LOCAL);
        has_loaded_egl = library != NULL;
    }
    bool is_whole = library != NULL;
#define LOAD(name) is_whole = is_whole && (egl->name = dlsym(library, "egl" #name)) != NULL;
    EGL_FUNCTIONS(LOAD)
#undef LOAD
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
        displays[count++] = get_display(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    }
    // The default display may be a window system's, which is worth waking only as a last resort.
    if (count == 0) {
        displays[count++] = egl->GetDisplay(EGL_DEFAULT_DISPLAY);
    }
    return count;
}

// A display is shared with the application, so it is left initialised.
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

// Only a context that asks to be lost in a reset hears of one.
static EGLContext create_context(const Egl *egl, EGLConfig config, unsigned version)
{
    EGLint attributes[] = {EGL_CONTEXT_CLIENT_VERSION, (EGLint)version / 10,
                           EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT,
                           EGL_LOSE_CONTEXT_ON_RESET_EXT, EGL_NONE};
    EGLContext context = egl->CreateContext(egl->display, config, egl->shared_with, attributes);
    attributes[2] = EGL_NONE;
    return context ? context
                   : egl->CreateContext(egl->display, config, egl->shared_with, attributes);
}

// A 1x1 pbuffer is used wherever there is one, since some drivers crash without a surface.
static bool make_context(Egl *egl, EGLDisplay display, unsigned version)
{
    if (display == EGL_NO_DISPLAY || !egl->Initialize(display, NULL, NULL) ||
        !egl->BindAPI(egl->api)) {
        return false;
    }
    egl->display = display;
    EGLint kind = egl->api == EGL_OPENGL_API ? EGL_OPENGL_BIT
                  : version >= 30            ? EGL_OPENGL_ES3_BIT
                                             : EGL_OPENGL_ES2_BIT;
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
    egl->context = create_context(egl, config, version);
    return egl->context && egl->MakeCurrent(display, egl->surface, egl->surface, egl->context);
}

static void *find_in_egl(const char *name, void *egl)
{
    return (void *)((const Egl *)egl)->GetProcAddress(name);
}

// Returns the name of a function that this version must have and the driver lacks, or NULL.
static const char *load_functions(Gl *gl, unsigned version, GlFunctionFinder *find, void *user_data)
{
    const char *missing = NULL;
#define GL_FUNCTION(name, since)                                                                   \
    gl->name = (__typeof__(gl->name))find("gl" #name, user_data);                                  \
    missing = gl->name || (since) == 0 || (since) > (int)version ? missing : "gl" #name;
#include "support/gl_functions.def"
#undef GL_FUNCTION
    return missing;
}

static void copy_string(const Gl *gl, GLenum name, char *to, size_t size)
{
    const char *string = gl->GetString ? (const char *)gl->GetString(name) : NULL;
    snprintf(to, size, "%s", string ? string : "");
}

// A layer such as ANGLE or zink quotes the name of the renderer under it.
static bool is_software(const char *renderer)
{
    static const char *const names[] = {"llvmpipe", "softpipe", "SwiftShader", "Software R",
                                        "Microsoft Basic Render"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strstr(renderer, names[i])) {
            return true;
        }
    }
    return false;
}

static void identify(Gl *gl)
{
    GlIdentity *identity = &gl->identity;
    *identity = (GlIdentity){0};
    copy_string(gl, GL_VENDOR, identity->vendor, sizeof identity->vendor);
    copy_string(gl, GL_RENDERER, identity->renderer, sizeof identity->renderer);
    copy_string(gl, GL_VERSION, identity->version_text, sizeof identity->version_text);
    const char *number = strpbrk(identity->version_text, "23456789");
    if (has_word(identity->version_text, "ES") && number && number[1] == '.') {
        identity->version = (unsigned)((number[0] - '0') * 10 + (number[2] - '0'));
    }
    identity->is_software = is_software(identity->renderer);
}

// A driver may give an address for any name, so its version and extensions decide.
static const char *reset_query_name(const Gl *gl)
{
    if (gl->identity.version >= 32) {
        return "glGetGraphicsResetStatus";
    }
    if (gl_has_extension(gl, "GL_KHR_robustness")) {
        return "glGetGraphicsResetStatusKHR";
    }
    return gl_has_extension(gl, "GL_EXT_robustness") ? "glGetGraphicsResetStatusEXT" : NULL;
}

bool gl_adopt(Gl *gl, unsigned version, GlFunctionFinder *find, void *user_data)
{
    const char *missing = load_functions(gl, version, find, user_data);
    identify(gl);
    const GlIdentity *identity = &gl->identity;
    log_message(LOG_DEBUG, "the context is %s, %s", identity->renderer, identity->version_text);
    if (gl->GetString && !*identity->version_text) {
        return fail(gl, "the GL context is not current");
    }
    if (gl->GetString && identity->version < version) {
        return fail(gl, "%s has %s, but OpenGL ES %u.%u is needed", identity->renderer,
                    identity->version_text, version / 10, version % 10);
    }
    if (missing) {
        return fail(gl, "the GL function %s cannot be found", missing);
    }
    const char *query = reset_query_name(gl);
    gl->GetGraphicsResetStatus =
        query ? (PFNGLGETGRAPHICSRESETSTATUSKHRPROC)find(query, user_data) : NULL;
    return true;
}

// Mesa unloads its driver with the last display, and a leak checker then reports all that the
// driver kept. One of its constant strings tells which library it is.
static void keep_driver_loaded(const Gl *gl)
{
    Dl_info driver;
    if (gl->GetString && dladdr(gl->GetString(GL_SHADING_LANGUAGE_VERSION), &driver)) {
        dlopen(driver.dli_fname, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
    }
}

static bool try_display(Gl *gl, EGLDisplay display, unsigned version)
{
    if (make_context(gl->egl, display, version)) {
        bool will_do = gl_adopt(gl, version, find_in_egl, gl->egl);
        keep_driver_loaded(gl);
        if (will_do) {
            return true;
        }
    }
    drop_context(gl->egl);
    return false;
}

static bool choose_display(Gl *gl, unsigned version)
{
    fail(gl, "no EGL driver gives an OpenGL ES %u.%u context", version / 10, version % 10);
    EGLDisplay displays[DISPLAY_LIMIT];
    size_t count = list_displays(gl->egl, displays);
    EGLDisplay software = EGL_NO_DISPLAY;
    for (size_t i = 0; i < count; i++) {
        if (!try_display(gl, displays[i], version)) {
            continue;
        }
        if (!gl->identity.is_software || i + 1 == count) {
            return true;
        }
        software = displays[i];
        drop_context(gl->egl);
    }
    return try_display(gl, software, version);
}

static bool join_peer(Gl *gl, unsigned version, const GlPeer *peer)
{
    Egl *egl = gl->egl;
    EGLint api = 0;
    if (!egl->QueryContext(peer->display, peer->context, EGL_CONTEXT_CLIENT_TYPE, &api)) {
        return fail(gl, "the handles are not those of an EGL display and one of its contexts");
    }
    egl->shared_with = peer->context;
    fail(gl, "EGL gives no context that shares with the application's");
    if (version != GL_AS_PEER) {
        return try_display(gl, peer->display, version);
    }
    egl->api = (EGLenum)api;
    for (unsigned sought = 30; sought >= 20; sought -= 10) {
        if (make_context(egl, peer->display, sought)) {
            return gl_adopt(gl, api == EGL_OPENGL_API ? 0 : sought, find_in_egl, egl);
        }
        drop_context(egl);
    }
    return false;
}

bool gl_open(Gl *gl, unsigned version)
{
    return gl_open_sharing(gl, version, NULL);
}

bool gl_open_sharing(Gl *gl, unsigned version, const GlPeer *peer)
{
    *gl = (Gl){0};
    if (starting_process != 0 && starting_process != getpid()) {
        return fail(gl, "the GL driver was started before a fork, and stays with the parent");
    }
    starting_process = getpid();
    gl->egl = heap_alloc(sizeof(Egl));
    if (!gl->egl) {
        gl->lacked_memory = true;
        return fail(gl, "out of host memory");
    }
    gl->egl->api = EGL_OPENGL_ES_API;
    bool is_open = (load_egl(gl->egl) || fail(gl, "EGL cannot be loaded: %s", dlerror())) &&
                   (peer ? join_peer(gl, version, peer) : choose_display(gl, version));
    if (!is_open) {
        gl_close(gl);
    }
    return is_open;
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

void gl_leave(const Gl *gl)
{
    gl->egl->MakeCurrent(gl->egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    gl->egl->ReleaseThread();
}

bool gl_enter(const Gl *gl)
{
    const Egl *egl = gl->egl;
    return egl->BindAPI(egl->api) &&
           egl->MakeCurrent(egl->display, egl->surface, egl->surface, egl->context);
}

// The functions that EGL gives serve any context.
void gl_finish_callers_context(const Gl *gl)
{
    if (gl->egl->GetCurrentContext() != EGL_NO_CONTEXT) {
        gl->Finish();
    }
}

void gl_dismiss_drivers(void)
{
    Egl egl = {0};
    if (!has_loaded_egl || starting_process != getpid() || !load_egl(&egl)) {
        return;
    }
    EGLDisplay displays[DISPLAY_LIMIT];
    for (size_t count = list_displays(&egl, displays); count > 0; count--) {
        egl.Terminate(displays[count - 1]);
    }
    egl.ReleaseThread();
    starting_process = 0;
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
