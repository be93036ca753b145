// An OpenGL ES context without a display, from an EGL that is opened at run time. It is current on
// the thread that opens it. The GL devices and the probe both use this.
#pragma once

#define GL_GLEXT_PROTOTYPES // only for their types
#define EGL_NO_X11
#include <EGL/egl.h>
#include <GLES3/gl31.h>

#include <GLES2/gl2ext.h>

#include "support/util.h"

// Which driver a context belongs to.
typedef struct GlIdentity {
    char vendor[64];
    char renderer[192];
    char version_text[112];
    unsigned version; // of GLES, times ten; 0 for desktop OpenGL
    bool is_software;
} GlIdentity;

// A context of the application's.
typedef struct GlPeer {
    EGLDisplay display;
    EGLContext context;
    unsigned serial; // tells it from an earlier one that had the same handles
} GlPeer;

enum {
    GL_AS_PEER = 0, // in place of a version: the peer's API, which may be desktop OpenGL
};

typedef void *GlFunctionFinder(const char *name, void *user_data);

typedef struct Gl {
#define GL_FUNCTION(name, version) __typeof__(gl##name) *(name);
#include "support/gl_functions.def"
#undef GL_FUNCTION
    PFNGLGETGRAPHICSRESETSTATUSKHRPROC GetGraphicsResetStatus; // NULL if the driver has none
    GlIdentity identity;
    struct Egl *egl; // NULL for an adopted context

    char failure[256]; // why it could not be opened
    bool lacked_memory;
} Gl;

// Finds a driver with at least this version, preferring hardware.
bool gl_open(Gl *gl, unsigned version);
// The context shares its objects with the peer, unless that is NULL.
bool gl_open_sharing(Gl *gl, unsigned version, const GlPeer *peer);
// Takes the thread's current context, which stays its maker's.
bool gl_adopt(Gl *gl, unsigned version, GlFunctionFinder *find, void *user_data);
void gl_close(Gl *gl);

// These move a context that was opened here from one thread to another.
void gl_leave(const Gl *gl);
bool gl_enter(const Gl *gl);

// Waits for whichever context is current on this thread, if any is.
void gl_finish_callers_context(const Gl *gl);

// When no context is open. Ends the drivers' threads, which Mesa would try to
// join at the exit of a forked child. It does nothing if the application had loaded EGL for itself.
void gl_dismiss_drivers(void);

bool gl_has_extension(const Gl *gl, const char *name);
GLint gl_integer(const Gl *gl, GLenum name);
