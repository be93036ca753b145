// A load rolls over an elastic plate: elastic_bridge [--window] [--frames N] [PREFIX]
//
// Each frame is a step in time. The solver takes the plate as an operator, a kernel paints it into
// a texture of GL's through cl_khr_gl_sharing, and GL draws that. So only the solver's norms reach
// the host. With --window it runs until that is closed. With a PREFIX it writes each frame as PNG,
// and otherwise only the last, as bridge.png.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <CL/cl_gl.h>
#include <anycl/solver.h>

#include "display/view.h"
#include "element.h"

static const char source[] = {
#include "elastic_bridge.inc"
};

enum {
    LENGTH = 64, // in elements, whose side is 1
    DEPTH = 10,
    UNKNOWNS = 2 * (LENGTH + 1) * (DEPTH + 1),
    ZOOM = 8, // pixels to an element
    MARGIN = 4,
    MOST_SAG = 6,
    WIDTH = ZOOM * (LENGTH + 2 * MARGIN),
    HEIGHT = ZOOM * (DEPTH + MOST_SAG + 2 * MARGIN),
    FRAMES_TO_CROSS = 90,
    DEFAULT_FRAMES = 6,
};

static const char usage[] = "elastic_bridge [--window] [--frames N] [PREFIX]";
static const double inertia = 0.01; // Young's modulus is 1
static const double load = 0.1;

typedef struct Bridge {
    Example example;
    View *view;
    bool shares_texture;
    cl_kernel apply, coast, paint;
    cl_mem element;
    cl_mem motion, older, force;
    cl_mem picture;
    anycl_solver *solver;
} Bridge;

static cl_int launch_over_unknowns(cl_command_queue queue, cl_kernel kernel)
{
    const size_t size[] = {2, LENGTH + 1, DEPTH + 1};
    return clEnqueueNDRangeKernel(queue, kernel, 3, NULL, size, NULL, 0, NULL, NULL);
}

static cl_int apply_plate(void *context, cl_command_queue queue, cl_mem x, cl_mem y)
{
    const Bridge *bridge = context;
    set_arguments(bridge->apply, 0, ARGUMENTS(ARG(x), ARG(y), ARG(bridge->element)));
    return launch_over_unknowns(queue, bridge->apply);
}

// Where a driver cannot share with this context, the pictures go through the host.
static void open_device(Bridge *bridge)
{
    cl_device_id device = pick_device(0);
    cl_platform_id platform = NULL;
    cl_bool has_images = CL_FALSE;
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof has_images, &has_images, NULL);
    require(has_images, "elastic_bridge",
            "it needs CL_DEVICE_IMAGE_SUPPORT, which the device lacks");
    const cl_context_properties sharing[] = {
        CL_CONTEXT_PLATFORM,
        (cl_context_properties)platform,
        CL_EGL_DISPLAY_KHR,
        (cl_context_properties)eglGetCurrentDisplay(),
        CL_GL_CONTEXT_KHR,
        (cl_context_properties)eglGetCurrentContext(),
        0,
    };
    clGetGLContextInfoKHR_fn ask =
        (clGetGLContextInfoKHR_fn)clGetExtensionFunctionAddressForPlatform(platform,
                                                                           "clGetGLContextInfoKHR");
    cl_device_id nearest = NULL;
    if (ask) {
        ask(sharing, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, sizeof nearest, &nearest, NULL);
    }
    bridge->shares_texture = nearest != NULL;
    bridge->example =
        example_open("elastic_bridge", nearest ? nearest : device, nearest ? sharing : NULL);
}

static void make_picture_object(Bridge *bridge)
{
    cl_context context = bridge->example.context;
    cl_int status = CL_SUCCESS;
    if (bridge->shares_texture) {
        bridge->picture = clCreateFromGLTexture(context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0,
                                                view_texture(bridge->view), &status);
    } else {
        fputs("elastic_bridge: the device does not share with GL, so frames are copied\n", stderr);
        bridge->picture =
            clCreateImage2D(context, CL_MEM_WRITE_ONLY, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
                            WIDTH, HEIGHT, 0, NULL, &status);
    }
    check(status, "making the picture");
}

static void set_up_plate(Bridge *bridge)
{
    Example *example = &bridge->example;
    char options[160];
    snprintf(options, sizeof options,
             "-DLENGTH=%d -DDEPTH=%d -DZOOM=%d -DMARGIN=%d -DINERTIA=%ff -DLOAD=%ff", LENGTH, DEPTH,
             ZOOM, MARGIN, inertia, load);
    example_build(example, source, options);
    bridge->apply = make_kernel(example, "apply");
    bridge->coast = make_kernel(example, "coast");
    bridge->paint = make_kernel(example, "paint");

    float element[ELEMENT_UNKNOWNS * ELEMENT_UNKNOWNS];
    for (int i = 0; i < ELEMENT_UNKNOWNS * ELEMENT_UNKNOWNS; i++) {
        element[i] = (float)element_stiffness(i / ELEMENT_UNKNOWNS, i % ELEMENT_UNKNOWNS);
    }
    bridge->element = make_buffer(example, sizeof element, element);
    static const float at_rest[UNKNOWNS];
    bridge->motion = make_buffer(example, sizeof at_rest, at_rest);
    bridge->older = make_buffer(example, sizeof at_rest, at_rest);
    bridge->force = make_buffer(example, sizeof at_rest, at_rest);

    const anycl_operator plate = {.rows = UNKNOWNS, .enqueue = apply_plate, .user_data = bridge};
    anycl_solver_report report;
    bridge->solver = anycl_solver_for_operator(
        &plate, &(anycl_solver_options){.queue = example->queue}, &report);
    require(bridge->solver, "the solver", report.message);
}

static void take_step(Bridge *bridge, cl_float place)
{
    set_arguments(
        bridge->coast, 0,
        ARGUMENTS(ARG(bridge->older), ARG(bridge->motion), ARG(bridge->force), ARG(place)));
    check(launch_over_unknowns(bridge->example.queue, bridge->coast), "clEnqueueNDRangeKernel");
    cl_mem newest = bridge->older;
    const anycl_solve_options options = {.tolerance = 1e-3, .warm_start = true};
    anycl_solver_report report =
        anycl_solve_buffers(bridge->solver, bridge->force, newest, &options);
    require(report.status == ANYCL_SOLVER_CONVERGED, "the solver", report.message);
    bridge->older = bridge->motion;
    bridge->motion = newest;
}

static void paint(const Bridge *bridge, cl_float place, const Picture *staging)
{
    cl_command_queue queue = bridge->example.queue;
    set_arguments(bridge->paint, 0,
                  ARGUMENTS(ARG(bridge->picture), ARG(bridge->motion), ARG(place)));
    if (bridge->shares_texture) {
        glFinish();
        check(clEnqueueAcquireGLObjects(queue, 1, &bridge->picture, 0, NULL, NULL), "acquiring");
        launch_2d(&bridge->example, bridge->paint, WIDTH, HEIGHT, 0);
        check(clEnqueueReleaseGLObjects(queue, 1, &bridge->picture, 0, NULL, NULL), "releasing");
        check(clFinish(queue), "clFinish");
        return;
    }
    launch_2d(&bridge->example, bridge->paint, WIDTH, HEIGHT, 0);
    check(clEnqueueReadImage(queue, bridge->picture, CL_TRUE, (size_t[3]){0},
                             (size_t[3]){WIDTH, HEIGHT, 1}, 0, 0, staging->bytes, 0, NULL, NULL),
          "clEnqueueReadImage");
    view_upload(bridge->view, staging);
}

// The plate gives way under the load, and GL has drawn the load's disc just there.
static bool shows_load(const Bridge *bridge, const Picture *drawn, float place)
{
    float motion[UNKNOWNS];
    read_buffer(&bridge->example, bridge->motion, sizeof motion, motion);
    const float *under = motion + 2 * lroundf(place);
    int x = clamp((int)(ZOOM * (MARGIN + place + under[0])), WIDTH - 1);
    int y = clamp((int)(ZOOM * (MARGIN - 1.5F + under[1])), HEIGHT - 1);
    static const uint8_t yellow[] = {255, 204, 51};
    return under[1] > 0 && memcmp(drawn->bytes + 4 * (y * WIDTH + x), yellow, sizeof yellow) == 0;
}

// To and fro, clear of the ends.
static float place_of_load(long frame)
{
    return LENGTH * (0.5F - 0.45F * cosf((float)(M_PI * (double)frame / FRAMES_TO_CROSS)));
}

int main(int argc, char **argv)
{
    bool has_window = false;
    long frames = 0;
    const char *prefix = NULL;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--window") == 0) {
            has_window = true;
        } else if (strcmp(argv[i], "--frames") == 0) {
            frames = ++i < argc ? strtol(argv[i], NULL, 10) : 0;
            require(frames > 0 && frames <= INT32_MAX, "usage", usage);
        } else {
            require(!prefix && *argv[i] != '-', "usage", usage);
            prefix = argv[i];
        }
    }
    frames = frames       ? frames
             : has_window ? INT32_MAX
             : prefix     ? 2 * FRAMES_TO_CROSS
                          : DEFAULT_FRAMES;

    Bridge bridge = {.view = view_open(WIDTH, HEIGHT, has_window)};
    open_device(&bridge);
    make_picture_object(&bridge);
    set_up_plate(&bridge);
    Picture drawn = make_picture(&bridge.example, WIDTH, HEIGHT, 4);
    double start = seconds_now();
    float place = 0;
    bool is_last = false;
    for (int frame = 0; !is_last; frame++) {
        place = place_of_load(frame);
        take_step(&bridge, place);
        paint(&bridge, place, &drawn);
        view_draw(bridge.view);
        is_last = frame + 1 == frames || view_is_closed(bridge.view);
        if (prefix || is_last) {
            char *path = prefix ? numbered_path(prefix, frame, "png") : NULL;
            view_read(bridge.view, &drawn);
            write_picture(&drawn, path ? path : "bridge.png");
            free(path);
        }
        view_show(bridge.view);
    }
    double seconds = seconds_now() - start;

    bool is_right = shows_load(&bridge, &drawn, place);
    anycl_solver_destroy(bridge.solver);
    clReleaseMemObject(bridge.picture);
    int status = example_finish(&bridge.example, is_right, seconds);
    view_close(bridge.view);
    return status;
}
