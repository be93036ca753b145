// The application's side of a GL source: one EGL context, which it makes itself and lends out.
#pragma once

#define EGL_NO_X11
#include <EGL/egl.h>
#include <anycl/embed.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct Lender {
    EGLDisplay display;
    EGLContext context;
    atomic_uint loans;
    atomic_uint returns; // those of the right handle, on the thread where it was current
    atomic_uint version_asked;

    // Ways to be a bad source.
    bool refuses;
    bool forgets_to_make_current;
    const char *hidden_function;
} Lender;

// False if the machine has no GL driver. The lender must last until the process has ended.
bool lender_open(Lender *lender);
cl_gl_source_anycl lender_source(Lender *lender);
