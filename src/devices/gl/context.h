// A GLES context without a display: from the application's GL source if it gave one, and else from
// an EGL that is opened at run time. It is current on the thread that opens it, which must be one
// of the driver's own: the application's other contexts are then never touched.
#pragma once

#define GL_GLEXT_PROTOTYPES // only for their types
#define EGL_NO_X11
#include <EGL/egl.h>
#include <GLES3/gl31.h>

#include <GLES2/gl2ext.h>

#include "runtime/device.h"

// Which driver a context belongs to.
typedef struct GlIdentity {
    char vendor[64];
    char renderer[112];
    char version_text[112];
    uint32_t version; // of GLES, times ten
    uint32_t is_software;
} GlIdentity;

typedef struct Gl {
#define GL_FUNCTION(name, version) __typeof__(gl##name) *(name);
#include "devices/gl/functions.def"
#undef GL_FUNCTION
    PFNGLGETGRAPHICSRESETSTATUSKHRPROC GetGraphicsResetStatus; // NULL if the driver cannot tell
    bool is_lost;                                              // with all that was in it
    GlIdentity identity;
    struct Egl *egl;    // NULL for a lent context
    void *lent_context; // the handle that the application's GL source gave
} Gl;

bool gl_contexts_are_lent(void);

// Finds a driver with at least this version, preferring hardware.
bool gl_open(Gl *gl, unsigned version, DeviceError *error);
void gl_close(Gl *gl);
// When no context is open, and none will be. Ends the drivers' threads, which Mesa would try to
// join at the exit of a forked child. It does nothing if the application had loaded EGL for itself.
void gl_dismiss_drivers(void);

bool gl_has_extension(const Gl *gl, const char *name);
GLint gl_integer(const Gl *gl, GLenum name);

// Turns GL's pending errors, which arose while `doing` something, into OpenCL's.
cl_int gl_check(Gl *gl, const char *doing, DeviceError *error);
// The same after waiting for the GPU or reading from it. It also asks whether the GPU was reset,
// which may take a system call.
cl_int gl_check_results(Gl *gl, const char *doing, DeviceError *error);
cl_int gl_finish(Gl *gl, DeviceError *error);

// Writes the reason, and returns `code`.
cl_int gl_fail(DeviceError *error, cl_int code, const char *format, ...) PRINTF_LIKE(3, 4);
cl_int gl_fail_on_host(DeviceError *error); // its memory has run out
