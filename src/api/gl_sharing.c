// The entry points of cl_khr_gl_sharing, for contexts of EGL.
#include "api/gl_sharing.h"

#include "api/emulation.h"
#include "api/image.h"
#include "api/platform.h"
#include "devices/gl/sharing.h"
#include "support/heap.h"

// Of OpenGL, whose headers the driver does not need.
enum {
    TEXTURE_1D = 0x0DE0,
    TEXTURE_1D_ARRAY = 0x8C18,
    TEXTURE_BUFFER = 0x8C2A,
    TEXTURE_RECTANGLE = 0x84F5,
};

static bool is_window_system_property(cl_context_properties name)
{
    return name == CL_EGL_DISPLAY_KHR || name == CL_GLX_DISPLAY_KHR || name == CL_WGL_HDC_KHR ||
           name == CL_CGL_SHAREGROUP_KHR;
}

bool is_gl_property(cl_context_properties name)
{
    return !linked_emulation() && (name == CL_GL_CONTEXT_KHR || is_window_system_property(name));
}

static bool check_not_emulated(cl_int *status)
{
    emulation_lacks_extension("gl_", "sharing with OpenGL and EGL");
    return REQUIRE(status, !linked_emulation(), CL_INVALID_OPERATION,
                   "an emulated device shares no objects with OpenGL");
}

// The peer stays empty if the list names no GL context.
static bool read_peer(cl_int *status, const cl_context_properties *list, GlPeer *peer)
{
    bool has_other_system = false;
    bool has_user_sync = false;
    for (; list && list[0]; list += 2) {
        if (list[0] == CL_GL_CONTEXT_KHR) {
            peer->context = (EGLContext)list[1];
        } else if (list[0] == CL_EGL_DISPLAY_KHR) {
            peer->display = (EGLDisplay)list[1];
        } else {
            has_other_system |= is_window_system_property(list[0]) && list[1] != 0;
            has_user_sync |= list[0] == CL_CONTEXT_INTEROP_USER_SYNC;
        }
    }
    return REQUIRE(status, !has_other_system, CL_INVALID_OPERATION,
                   "AnyCL shares only with contexts of EGL, not of GLX, WGL or CGL") &&
           REQUIRE(status, !peer->context || !has_user_sync, CL_INVALID_PROPERTY,
                   "CL_CONTEXT_INTEROP_USER_SYNC does not go with a GL context");
}

static GlBridge *open_bridge(cl_int *status, GlPeer peer)
{
    DeviceError error = {0};
    GlBridge *bridge = gl_bridge_open(peer, &error);
    if (!bridge) {
        *status = error.lacked_memory
                      ? CL_OUT_OF_HOST_MEMORY
                      : REFUSE(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "%s", error.reason);
    }
    return bridge;
}

cl_int create_context_with_gl(const ContextRequest *request, Context **created)
{
    cl_int status = CL_SUCCESS;
    GlPeer peer = {0};
    if (!read_peer(&status, request->properties, &peer)) {
        return status;
    }
    GlBridge *bridge = peer.context ? open_bridge(&status, peer) : NULL;
    status = status == CL_SUCCESS ? context_create(request, created) : status;
    if (bridge && status == CL_SUCCESS && !gl_bridge_attach(bridge, *created)) {
        context_release(*created);
        *created = NULL;
        status = CL_OUT_OF_HOST_MEMORY;
    }
    if (bridge && status != CL_SUCCESS) {
        gl_bridge_close(bridge);
    }
    return status;
}

static bool check_query_properties(cl_int *status, const cl_context_properties *list)
{
    bool is_sound = true;
    for (; is_sound && list && list[0]; list += 2) {
        is_sound = list[0] == CL_CONTEXT_PLATFORM
                       ? check_platform(status, (cl_platform_id)list[1])
                       : REQUIRE(status, is_gl_property(list[0]), CL_INVALID_VALUE,
                                 "0x%lx does not describe a GL context", (unsigned long)list[0]);
    }
    return is_sound;
}

// Every device can share. The current one is the first that needs no copy through the host.
cl_int clGetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info param_name,
                             size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    GlPeer peer = {0};
    if (!check_not_emulated(&status) || !check_query_properties(&status, properties) ||
        !read_peer(&status, properties, &peer)) {
        return status;
    }
    GlBridge *bridge = open_bridge(&status, peer);
    if (!bridge) {
        return status;
    }
    DeviceList devices = {0};
    find_devices(&status, CL_DEVICE_TYPE_ALL, false, &devices);
    unsigned current = 0;
    for (unsigned i = devices.count; i-- > 0;) {
        current = gl_bridge_matches(bridge, devices.items[i]) ? i : current;
    }
    gl_bridge_close(bridge);
    switch (param_name) {
    case CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR:
        return answer_bytes(&query, devices.items + current,
                            MIN(devices.count, 1) * sizeof(cl_device_id));
    case CL_DEVICES_FOR_GL_CONTEXT_KHR:
        return answer_bytes(&query, devices.items, devices.count * sizeof(cl_device_id));
    default:
        return answer_unknown(&query);
    }
}

// ---- Making objects

static bool check_shares(cl_int *status, const Context *context)
{
    return REQUIRE(status, context->gl_bridge, CL_INVALID_CONTEXT,
                   "the context was not made from a GL context");
}

static bool check_request(cl_int *status, cl_context context, cl_mem_flags flags)
{
    return check_not_emulated(status) && check_handle(status, context, OBJECT_CONTEXT) &&
           check_shares(status, context) &&
           REQUIRE(status,
                   flags == 0 || flags == CL_MEM_READ_WRITE || flags == CL_MEM_READ_ONLY ||
                       flags == CL_MEM_WRITE_ONLY,
                   CL_INVALID_VALUE, "a shared object's flags can only say how kernels use it");
}

static Memory *create_own_bytes(Context *context, cl_mem_flags flags, const GlObject *object,
                                cl_int *status)
{
    flags = flags ? flags : CL_MEM_READ_WRITE;
    if (object->kind == CL_GL_OBJECT_BUFFER) {
        return clCreateBuffer(context, flags, object->size, NULL, status);
    }
    const size_t *extent = object->image.extent;
    const cl_image_desc description = {
        .image_type = object->kind == CL_GL_OBJECT_TEXTURE3D         ? CL_MEM_OBJECT_IMAGE3D
                      : object->kind == CL_GL_OBJECT_TEXTURE2D_ARRAY ? CL_MEM_OBJECT_IMAGE2D_ARRAY
                                                                     : CL_MEM_OBJECT_IMAGE2D,
        .image_width = extent[0],
        .image_height = extent[1],
        .image_depth = extent[2],
        .image_array_size = extent[2],
    };
    return clCreateImage(context, flags, &object->image.format, &description, NULL, status);
}

static Memory *create_shared(Context *context, cl_mem_flags flags, GlObject wanted, cl_int *status)
{
    GlObject *object = heap_alloc(sizeof *object);
    if (!check_allocated(status, object)) {
        return NULL;
    }
    *object = wanted;
    DeviceError error = {0};
    Memory *memory = NULL;
    *status = gl_bridge_inspect(context->gl_bridge, object, &error);
    if (*status == CL_SUCCESS) {
        memory = create_own_bytes(context, flags, object, status);
    } else {
        refuse(*status, "sharing a GL object", "%s", error.reason);
    }
    if (memory) {
        memory->gl_object = object;
    } else {
        heap_free(object);
    }
    return memory;
}

static cl_mem share_whole(cl_context context, cl_mem_flags flags, cl_gl_object_type kind,
                          cl_GLuint name, cl_int *errcode_ret)
{
    cl_int status = CL_SUCCESS;
    Memory *memory = NULL;
    if (check_request(&status, context, flags)) {
        memory = create_shared(context, flags, (GlObject){.kind = kind, .name = name}, &status);
    }
    return conclude(memory, status, errcode_ret);
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint bufobj,
                            cl_int *errcode_ret)
{
    return share_whole(context, flags, CL_GL_OBJECT_BUFFER, bufobj, errcode_ret);
}

cl_mem clCreateFromGLRenderbuffer(cl_context context, cl_mem_flags flags, cl_GLuint renderbuffer,
                                  cl_int *errcode_ret)
{
    return share_whole(context, flags, CL_GL_OBJECT_RENDERBUFFER, renderbuffer, errcode_ret);
}

// 0 for a target that is not shared.
static cl_gl_object_type kind_of_target(cl_GLenum target)
{
    bool is_face =
        target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;
    if (target == GL_TEXTURE_2D || target == TEXTURE_RECTANGLE || is_face) {
        return CL_GL_OBJECT_TEXTURE2D;
    }
    if (target == GL_TEXTURE_2D_ARRAY) {
        return CL_GL_OBJECT_TEXTURE2D_ARRAY;
    }
    return target == GL_TEXTURE_3D ? CL_GL_OBJECT_TEXTURE3D : 0;
}

// `only_kind` is 0 if any will do.
static cl_mem share_texture(cl_context context, cl_mem_flags flags, GlObject texture,
                            cl_gl_object_type only_kind, cl_int *errcode_ret)
{
    GLenum target = texture.target;
    texture.kind = kind_of_target(target);
    cl_int status = CL_SUCCESS;
    Memory *memory = NULL;
    if (check_request(&status, context, flags) &&
        REQUIRE(&status,
                target != TEXTURE_1D && target != TEXTURE_1D_ARRAY && target != TEXTURE_BUFFER,
                CL_INVALID_OPERATION, "AnyCL shares no textures of one dimension") &&
        REQUIRE(&status, texture.kind && (!only_kind || texture.kind == only_kind),
                CL_INVALID_VALUE, "0x%x is not a target that this call takes", target) &&
        REQUIRE(&status, texture.level >= 0, CL_INVALID_MIP_LEVEL, "the level is negative")) {
        memory = create_shared(context, flags, texture, &status);
    }
    return conclude(memory, status, errcode_ret);
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target,
                             cl_GLint miplevel, cl_GLuint texture, cl_int *errcode_ret)
{
    return share_texture(context, flags,
                         (GlObject){.name = texture, .target = target, .level = miplevel}, 0,
                         errcode_ret);
}

cl_mem clCreateFromGLTexture2D(cl_context context, cl_mem_flags flags, cl_GLenum target,
                               cl_GLint miplevel, cl_GLuint texture, cl_int *errcode_ret)
{
    return share_texture(context, flags,
                         (GlObject){.name = texture, .target = target, .level = miplevel},
                         CL_GL_OBJECT_TEXTURE2D, errcode_ret);
}

cl_mem clCreateFromGLTexture3D(cl_context context, cl_mem_flags flags, cl_GLenum target,
                               cl_GLint miplevel, cl_GLuint texture, cl_int *errcode_ret)
{
    return share_texture(context, flags,
                         (GlObject){.name = texture, .target = target, .level = miplevel},
                         CL_GL_OBJECT_TEXTURE3D, errcode_ret);
}

// ---- Using them

static bool check_shared(cl_int *status, cl_mem memory)
{
    return check_not_emulated(status) && check_handle(status, memory, OBJECT_MEMORY) &&
           REQUIRE(status, memory->gl_object, CL_INVALID_GL_OBJECT,
                   "the object was not made from one of GL's");
}

cl_int clGetGLObjectInfo(cl_mem memobj, cl_gl_object_type *gl_object_type,
                         cl_GLuint *gl_object_name)
{
    cl_int status = CL_SUCCESS;
    if (check_shared(&status, memobj) && gl_object_type) {
        *gl_object_type = memobj->gl_object->kind;
    }
    if (status == CL_SUCCESS && gl_object_name) {
        *gl_object_name = memobj->gl_object->name;
    }
    return status;
}

cl_int clGetGLTextureInfo(cl_mem memobj, cl_gl_texture_info param_name, size_t param_value_size,
                          void *param_value, size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_shared(&status, memobj) ||
        !REQUIRE(&status, memobj->gl_object->target, CL_INVALID_GL_OBJECT,
                 "the object is not a texture") ||
        !REQUIRE(&status, param_value || param_value_size_ret, CL_INVALID_VALUE,
                 "the call has nowhere to put its answer")) {
        return status;
    }
    switch (param_name) {
    case CL_GL_TEXTURE_TARGET:
        return answer_uint(&query, memobj->gl_object->target);
    case CL_GL_MIPMAP_LEVEL:
        return answer_int(&query, memobj->gl_object->level);
    default:
        return answer_unknown(&query);
    }
}

static cl_int submit_exchange(const Submission *submission, const cl_mem *objects, cl_uint count,
                              GlDirection direction)
{
    cl_int status = CL_SUCCESS;
    bool is_sound = check_not_emulated(&status) && check_submission(&status, submission) &&
                    check_shares(&status, submission->queue->context) &&
                    REQUIRE(&status, (count == 0) == (objects == NULL), CL_INVALID_VALUE,
                            "the list of objects does not match its count");
    for (cl_uint i = 0; is_sound && i < count; i++) {
        is_sound = check_memory_on_queue(&status, objects[i], submission->queue) &&
                   check_shared(&status, objects[i]);
    }
    return is_sound ? gl_exchange_submit(submission, objects, count, direction) : status;
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue command_queue, cl_uint num_objects,
                                 const cl_mem *mem_objects, cl_uint num_events_in_wait_list,
                                 const cl_event *event_wait_list, cl_event *event)
{
    const Submission submission = {command_queue,
                                   CL_COMMAND_ACQUIRE_GL_OBJECTS,
                                   {num_events_in_wait_list, event_wait_list},
                                   false,
                                   event};
    return submit_exchange(&submission, mem_objects, num_objects, FROM_GL);
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue command_queue, cl_uint num_objects,
                                 const cl_mem *mem_objects, cl_uint num_events_in_wait_list,
                                 const cl_event *event_wait_list, cl_event *event)
{
    const Submission submission = {command_queue,
                                   CL_COMMAND_RELEASE_GL_OBJECTS,
                                   {num_events_in_wait_list, event_wait_list},
                                   false,
                                   event};
    return submit_exchange(&submission, mem_objects, num_objects, TO_GL);
}
