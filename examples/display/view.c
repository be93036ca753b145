#include "display/view.h"

#include <EGL/eglext.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <stdlib.h>
#include <string.h>

struct View {
    int width;
    int height;
    Display *x_display; // NULL without a window
    EGLDisplay display;
    EGLSurface surface;
    EGLContext context;
    GLuint texture;
};

static const char vertex_shader[] = "attribute vec2 corner;\n"
                                    "varying vec2 place;\n"
                                    "void main() {\n"
                                    "    place = vec2(corner.x, 1.0 - corner.y);\n"
                                    "    gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0);\n"
                                    "}\n";

static const char fragment_shader[] = "precision mediump float;\n"
                                      "uniform sampler2D picture;\n"
                                      "varying vec2 place;\n"
                                      "void main() { gl_FragColor = texture2D(picture, place); }\n";

static EGLDisplay display_without_window(void)
{
    const char *extensions = eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    PFNEGLQUERYDEVICESEXTPROC query_devices =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT device = NULL;
    EGLint count = 0;
    if (extensions && strstr(extensions, "EGL_EXT_platform_device") &&
        query_devices(1, &device, &count) && count > 0) {
        return eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    }
    return eglGetDisplay(EGL_DEFAULT_DISPLAY);
}

static EGLSurface open_window(const View *view, EGLConfig config)
{
    Display *x_display = view->x_display;
    Window window = XCreateSimpleWindow(x_display, DefaultRootWindow(x_display), 0, 0,
                                        (unsigned)view->width, (unsigned)view->height, 0, 0, 0);
    XSizeHints fixed = {PMinSize | PMaxSize, .min_width = view->width, .min_height = view->height,
                        .max_width = view->width, .max_height = view->height};
    XSetWMNormalHints(x_display, window, &fixed);
    Atom closing = XInternAtom(x_display, "WM_DELETE_WINDOW", False);
    XSetWMProtocols(x_display, window, &closing, 1);
    XStoreName(x_display, window, "AnyCL");
    XMapWindow(x_display, window);
    XSync(x_display, False);
    return eglCreatePlatformWindowSurface(view->display, config, &window, NULL);
}

static void make_context(View *view)
{
    require(eglInitialize(view->display, NULL, NULL), "EGL", "there is no driver");
    const EGLint wishes[] = {
        EGL_SURFACE_TYPE,
        view->x_display ? EGL_WINDOW_BIT : EGL_PBUFFER_BIT,
        EGL_RENDERABLE_TYPE,
        EGL_OPENGL_ES2_BIT,
        EGL_RED_SIZE,
        8,
        EGL_NONE,
    };
    EGLConfig config = NULL;
    EGLint count = 0;
    require(eglChooseConfig(view->display, wishes, &config, 1, &count) && count > 0, "EGL",
            "there is no configuration for OpenGL ES 2");
    const EGLint size[] = {EGL_WIDTH, view->width, EGL_HEIGHT, view->height, EGL_NONE};
    view->surface = view->x_display ? open_window(view, config)
                                    : eglCreatePbufferSurface(view->display, config, size);
    view->context = eglCreateContext(view->display, config, EGL_NO_CONTEXT,
                                     (const EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE});
    require(view->surface && view->context &&
                eglMakeCurrent(view->display, view->surface, view->surface, view->context),
            "EGL", "it gives no context");
}

static void attach_shader(GLuint program, GLenum stage, const char *text)
{
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static void prepare_drawing(View *view)
{
    static const GLfloat corners[] = {0, 0, 1, 0, 0, 1, 1, 1};
    GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, vertex_shader);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment_shader);
    glBindAttribLocation(program, 0, "corner");
    glLinkProgram(program);
    glUseProgram(program);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, corners);
    glEnableVertexAttribArray(0);
    glDisable(GL_DITHER);

    glGenTextures(1, &view->texture);
    glBindTexture(GL_TEXTURE_2D, view->texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, view->width, view->height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 NULL);
    require(glGetError() == GL_NO_ERROR, "GL", "it cannot draw a texture");
}

View *view_open(int width, int height, bool has_window)
{
    View *view = calloc(1, sizeof *view);
    check(view ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "calloc");
    view->width = width;
    view->height = height;
    if (has_window) {
        view->x_display = XOpenDisplay(NULL);
        require(view->x_display, "--window", "no X11 display can be opened");
        view->display = eglGetPlatformDisplay(EGL_PLATFORM_X11_KHR, view->x_display, NULL);
    } else {
        view->display = display_without_window();
    }
    make_context(view);
    prepare_drawing(view);
    return view;
}

// The display may also be the OpenCL driver's, so it is not terminated.
void view_close(View *view)
{
    eglMakeCurrent(view->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(view->display, view->context);
    eglDestroySurface(view->display, view->surface);
    free(view);
}

GLuint view_texture(const View *view)
{
    return view->texture;
}

void view_upload(const View *view, const Picture *picture)
{
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, view->width, view->height, GL_RGBA, GL_UNSIGNED_BYTE,
                    picture->bytes);
}

// GL is sure to see another context's changes only in a texture that it binds anew.
void view_draw(const View *view)
{
    glBindTexture(GL_TEXTURE_2D, view->texture);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

// GL counts rows from the bottom.
void view_read(const View *view, const Picture *picture)
{
    for (int row = 0; row < view->height; row++) {
        glReadPixels(0, view->height - 1 - row, view->width, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                     picture->bytes + (size_t)4 * row * view->width);
    }
}

void view_show(const View *view)
{
    eglSwapBuffers(view->display, view->surface);
}

bool view_is_closed(const View *view)
{
    XEvent event;
    return view->x_display && XCheckTypedEvent(view->x_display, ClientMessage, &event);
}
