// cl_khr_gl_sharing on the first device. GL fills each object and reads it back itself, and OpenCL
// reads nothing, so the pixels can only have come by way of the sharing.
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <CL/cl_gl.h>
#include <cmocka.h>

enum {
    WIDTH = 37, // no power of two, and its rows of bytes are not aligned
    HEIGHT = 5,
    PIXELS = WIDTH * HEIGHT,
};

static const char source[] =
    "kernel void paint(write_only image2d_t image) {"
    "    int x = get_global_id(0), y = get_global_id(1);"
    "    if (x > 0) write_imagef(image, (int2)(x, y), (float4)(x, y, x + y, 255) / 255); }"
    "kernel void add_one(global uint *words) { words[get_global_id(0)]++; }";

static EGLDisplay display;
static EGLContext gl_context;
static bool is_es2;
static cl_context_properties sharing[7];
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static uint8_t pattern[2 * 16 * PIXELS];

static void acquire(cl_mem object)
{
    assert_int_equal(clEnqueueAcquireGLObjects(queue, 1, &object, 0, NULL, NULL), CL_SUCCESS);
}

static void release(cl_mem object)
{
    cl_event event = NULL;
    cl_command_type type = 0;
    assert_int_equal(clEnqueueReleaseGLObjects(queue, 1, &object, 0, NULL, &event), CL_SUCCESS);
    assert_int_equal(clWaitForEvents(1, &event), CL_SUCCESS);
    clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    assert_int_equal(type, CL_COMMAND_RELEASE_GL_OBJECTS);
    clReleaseEvent(event);
}

static void run_on(cl_mem object, const char *name, size_t width, size_t height)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    clSetKernelArg(kernel, 0, sizeof object, &object);
    acquire(object);
    assert_int_equal(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){width, height}, NULL,
                                            0, NULL, NULL),
                     CL_SUCCESS);
    release(object);
    clReleaseKernel(kernel);
}

static GLuint new_texture(GLenum target)
{
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    return texture;
}

static cl_mem share_texture(GLenum target, GLint level, GLuint texture)
{
    cl_int status = CL_SUCCESS;
    cl_mem image =
        clCreateFromGLTexture(context, CL_MEM_READ_WRITE, target, level, texture, &status);
    assert_int_equal(status, CL_SUCCESS);
    return image;
}

// Of what is attached to the framebuffer. The first column keeps what GL had put there.
static void assert_painted(const uint8_t *before, size_t pixel_step)
{
    uint8_t pixels[PIXELS][4];
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (int i = 0; i < PIXELS; i++) {
        int x = i % WIDTH;
        int y = i / WIDTH;
        const uint8_t painted[4] = {(uint8_t)x, (uint8_t)y, (uint8_t)(x + y), 255};
        assert_memory_equal(pixels[i], x > 0 ? painted : before + i * pixel_step, 4);
    }
}

static void a_kernel_paints_a_texture(void **state)
{
    (void)state;
    GLuint texture = new_texture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    cl_mem image = share_texture(GL_TEXTURE_2D, 0, texture);
    for (size_t frame = 0; frame < 2; frame++) {
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE,
                        pattern + frame);
        run_on(image, "paint", WIDTH, HEIGHT);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
        assert_painted(pattern + frame, 4);
    }
    cl_gl_object_type kind = 0;
    cl_GLuint name = 0;
    cl_GLenum target = 0;
    assert_int_equal(clGetGLObjectInfo(image, &kind, &name), CL_SUCCESS);
    clGetGLTextureInfo(image, CL_GL_TEXTURE_TARGET, sizeof target, &target, NULL);
    assert_true(kind == CL_GL_OBJECT_TEXTURE2D && name == texture && target == GL_TEXTURE_2D);
    clReleaseMemObject(image);
}

static void a_kernel_paints_a_renderbuffer(void **state)
{
    (void)state;
    GLuint renderbuffer = 0;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, WIDTH, HEIGHT);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
    glClearColor(0, 1, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    cl_int status = CL_SUCCESS;
    cl_mem image = clCreateFromGLRenderbuffer(context, CL_MEM_WRITE_ONLY, renderbuffer, &status);
    assert_int_equal(status, is_es2 ? CL_INVALID_OPERATION : CL_SUCCESS);
    if (image) {
        run_on(image, "paint", WIDTH, HEIGHT);
        assert_painted((const uint8_t[]){0, 255, 0, 255}, 0);
        clReleaseMemObject(image);
    }
}

static void a_kernel_updates_a_buffer(void **state)
{
    (void)state;
    GLuint buffer = 0;
    uint32_t words[PIXELS];
    memcpy(words, pattern, sizeof words);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof words, words, GL_DYNAMIC_DRAW);
    cl_mem shared = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, buffer, NULL);
    run_on(shared, "add_one", PIXELS, 1);
    for (int i = 0; i < PIXELS; i++) {
        words[i]++;
    }
    assert_memory_equal(glMapBufferRange(GL_ARRAY_BUFFER, 0, sizeof words, GL_MAP_READ_BIT), words,
                        sizeof words);
    glUnmapBuffer(GL_ARRAY_BUFFER);
    clReleaseMemObject(shared);
}

typedef struct Shape {
    GLenum target;
    GLint level;
    GLenum internal_format, format, type;
    cl_image_format expected;
} Shape;

// The bytes go from GL to an image, from there to a second texture, and back from that.
static void assert_carried(const Shape *shape)
{
    bool has_layers = shape->target == GL_TEXTURE_3D || shape->target == GL_TEXTURE_2D_ARRAY;
    bool is_face = shape->target == GL_TEXTURE_CUBE_MAP_NEGATIVE_Y;
    const size_t region[3] = {is_face ? HEIGHT : WIDTH, HEIGHT, has_layers ? 2 : 1};
    GLsizei width = (GLsizei)region[0];
    GLenum binding = is_face ? GL_TEXTURE_CUBE_MAP : shape->target;
    cl_mem images[2];
    for (size_t i = 0; i < 2; i++) {
        GLuint texture = new_texture(binding);
        if (has_layers) {
            glTexStorage3D(binding, 1, shape->internal_format, width, HEIGHT, 2);
            glTexSubImage3D(binding, 0, 0, 0, 0, width, HEIGHT, 2, shape->format, shape->type,
                            pattern + 4 * i);
        } else {
            glTexStorage2D(binding, shape->level + 1, shape->internal_format, width << shape->level,
                           HEIGHT << shape->level);
            glTexSubImage2D(shape->target, shape->level, 0, 0, width, HEIGHT, shape->format,
                            shape->type, pattern + 4 * i);
        }
        images[i] = share_texture(shape->target, shape->level, texture);
        acquire(images[i]);
    }
    const size_t origin[3] = {0};
    cl_image_format format;
    size_t pixel_size = 0;
    uint8_t bytes[sizeof pattern] = {0};
    clGetImageInfo(images[0], CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    clGetImageInfo(images[0], CL_IMAGE_ELEMENT_SIZE, sizeof pixel_size, &pixel_size, NULL);
    assert_memory_equal(&format, &shape->expected, sizeof format);
    clEnqueueCopyImage(queue, images[0], images[1], origin, origin, region, 0, NULL, NULL);
    release(images[0]);
    release(images[1]);
    acquire(images[1]);
    clEnqueueReadImage(queue, images[1], CL_TRUE, origin, region, 0, 0, bytes, 0, NULL, NULL);
    assert_memory_equal(bytes, pattern, pixel_size * region[0] * region[1] * region[2]);
    release(images[1]);
    clReleaseMemObject(images[0]);
    clReleaseMemObject(images[1]);
}

static void other_formats_and_targets_keep_their_bytes(void **state)
{
    (void)state;
    static const Shape shapes[] = {
        {GL_TEXTURE_2D, 0, GL_R8, GL_RED, GL_UNSIGNED_BYTE, {CL_R, CL_UNORM_INT8}},
        {GL_TEXTURE_2D, 1, GL_RGBA32F, GL_RGBA, GL_FLOAT, {CL_RGBA, CL_FLOAT}},
        {GL_TEXTURE_2D, 0, GL_RG16F, GL_RG, GL_HALF_FLOAT, {CL_RG, CL_HALF_FLOAT}},
        {GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, {CL_sRGBA, CL_UNORM_INT8}},
        {GL_TEXTURE_3D, 0, GL_RG16I, GL_RG_INTEGER, GL_SHORT, {CL_RG, CL_SIGNED_INT16}},
        {GL_TEXTURE_2D_ARRAY,
         0,
         GL_R32UI,
         GL_RED_INTEGER,
         GL_UNSIGNED_INT,
         {CL_R, CL_UNSIGNED_INT32}},
        {GL_TEXTURE_CUBE_MAP_NEGATIVE_Y,
         0,
         GL_RGBA8,
         GL_RGBA,
         GL_UNSIGNED_BYTE,
         {CL_RGBA, CL_UNORM_INT8}},
    };
    for (size_t i = 0; !is_es2 && i < sizeof shapes / sizeof *shapes; i++) {
        assert_carried(&shapes[i]);
    }
}

static void assert_texture_refused(cl_int expected, GLenum target, GLint level, GLuint texture)
{
    cl_int status = CL_SUCCESS;
    assert_null(clCreateFromGLTexture(context, CL_MEM_READ_ONLY, target, level, texture, &status));
    assert_int_equal(status, expected);
}

static void mistakes_are_refused(void **state)
{
    (void)state;
    GLuint texture = new_texture(GL_TEXTURE_2D);
    assert_texture_refused(CL_INVALID_GL_OBJECT, GL_TEXTURE_2D, 0, texture); // it has no pixels
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 4, 4, 0, GL_RGB, GL_UNSIGNED_BYTE, NULL);
    assert_texture_refused(is_es2 ? CL_INVALID_GL_OBJECT : CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                           GL_TEXTURE_2D, 0, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 4, 4, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    assert_texture_refused(CL_INVALID_GL_OBJECT, GL_TEXTURE_2D, 0, texture + 100);
    assert_texture_refused(CL_INVALID_GL_OBJECT, GL_TEXTURE_CUBE_MAP_POSITIVE_X, 0, texture);
    assert_texture_refused(CL_INVALID_MIP_LEVEL, GL_TEXTURE_2D, 1, texture);
    assert_texture_refused(CL_INVALID_VALUE, GL_RGBA, 0, texture);

    cl_mem plain = clCreateBuffer(context, 0, 4, NULL, NULL);
    assert_int_equal(clEnqueueAcquireGLObjects(queue, 1, &plain, 0, NULL, NULL),
                     CL_INVALID_GL_OBJECT);
    clReleaseMemObject(plain);

    cl_int status = CL_SUCCESS;
    cl_context unshared = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    clCreateFromGLTexture(unshared, 0, GL_TEXTURE_2D, 0, texture, &status);
    assert_int_equal(status, CL_INVALID_CONTEXT);
    clReleaseContext(unshared);

    cl_context_properties wrong[7];
    memcpy(wrong, sharing, sizeof wrong);
    wrong[5] = (cl_context_properties)&wrong;
    assert_null(clCreateContext(wrong, 1, &device, NULL, NULL, &status));
    assert_int_equal(status, CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
    wrong[2] = CL_GLX_DISPLAY_KHR;
    assert_null(clCreateContext(wrong, 1, &device, NULL, NULL, &status));
    assert_int_equal(status, CL_INVALID_OPERATION);

    assert_ptr_equal(eglGetCurrentContext(), gl_context);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void open_cl(void)
{
    const char *text = source;
    context = clCreateContext(sharing, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    assert_int_equal(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_SUCCESS);
}

static int close_cl(void **state)
{
    (void)state;
    return clReleaseProgram(program) || clReleaseCommandQueue(queue) || clReleaseContext(context);
}

static void a_device_that_holds_buffers_keeps_them_and_still_shares(void **state)
{
    close_cl(state);
    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue other_queue = clCreateCommandQueue(other, device, 0, NULL);
    cl_mem held = clCreateBuffer(other, CL_MEM_COPY_HOST_PTR, 64, pattern, NULL);
    open_cl();
    a_kernel_paints_a_texture(state);
    uint8_t bytes[64];
    clEnqueueReadBuffer(other_queue, held, CL_TRUE, 0, sizeof bytes, bytes, 0, NULL, NULL);
    assert_memory_equal(bytes, pattern, sizeof bytes);
    clReleaseMemObject(held);
    clReleaseCommandQueue(other_queue);
    clReleaseContext(other);
}

// The display is not the one that a GL device would choose by itself.
static int open_both(void **state)
{
    (void)state;
    bool is_desktop = getenv("TEST_DESKTOP_GL") != NULL;
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    assert_true(eglInitialize(display, NULL, NULL));
    eglBindAPI(is_desktop ? EGL_OPENGL_API : EGL_OPENGL_ES_API);
    gl_context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                  (const EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE});
    assert_true(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl_context));
    is_es2 = strstr((const char *)glGetString(GL_VERSION), "ES 2") != NULL;
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    for (size_t i = 0; i < sizeof pattern; i++) { // as floats and halves, these are all normal
        pattern[i] = (uint8_t)(i % 2 ? (0x10 + i * 7 % 0x50) | (i & 0x80) : i * 37);
    }

    cl_platform_id platform = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    const cl_context_properties list[] = {
        CL_CONTEXT_PLATFORM,
        (cl_context_properties)platform,
        CL_EGL_DISPLAY_KHR,
        (cl_context_properties)display,
        CL_GL_CONTEXT_KHR,
        (cl_context_properties)gl_context,
        0,
    };
    memcpy(sharing, list, sizeof sharing);
    assert_int_equal(clGetGLContextInfoKHR(sharing, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR,
                                           sizeof device, &device, NULL),
                     CL_SUCCESS);
    open_cl();
    return 0;
}

// An argument names the tests to run, as a pattern.
int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_paints_a_texture),
        cmocka_unit_test(a_kernel_paints_a_renderbuffer),
        cmocka_unit_test(a_kernel_updates_a_buffer),
        cmocka_unit_test(other_formats_and_targets_keep_their_bytes),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(a_device_that_holds_buffers_keeps_them_and_still_shares),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, open_both, close_cl);
}
