#include "devices/gl/driver.h"

#include <stdio.h>

#include "runtime/settings.h"
#include "support/heap.h"

enum {
    PENDING_ERROR_LIMIT = 8, // a lost context may report errors for ever
};

static bool is_lent(void)
{
    return settings()->gl_source.acquire != NULL;
}

static void close_driver(GpuDriver *base)
{
    GlDriver *driver = (GlDriver *)base;
    if (driver->lent_context) {
        const GlSource *source = &settings()->gl_source;
        source->release(driver->lent_context, source->user_data);
    }
    gl_close(&driver->gl);
    heap_free(driver);
}

static bool borrow_context(GlDriver *driver, unsigned version)
{
    const GlSource *source = &settings()->gl_source;
    driver->lent_context = source->acquire(version, source->user_data);
    if (!driver->lent_context) {
        snprintf(driver->gl.failure, sizeof driver->gl.failure,
                 "the application gives no OpenGL ES %u.%u context", version / 10, version % 10);
        return false;
    }
    return gl_adopt(&driver->gl, version, source->get_proc_address, source->user_data);
}

// Some drivers have the query, but refuse to make a context that it would tell anything.
static bool reports_resets(const Gl *gl)
{
    return gl->GetGraphicsResetStatus &&
           gl_integer(gl, GL_RESET_NOTIFICATION_STRATEGY_KHR) == GL_LOSE_CONTEXT_ON_RESET_KHR;
}

static void identify(GlDriver *driver)
{
    const GlIdentity *from = &driver->gl.identity;
    GpuIdentity *identity = &driver->base.identity;
    snprintf(identity->vendor, sizeof identity->vendor, "%s", from->vendor);
    snprintf(identity->name, sizeof identity->name, "%s", from->renderer);
    snprintf(identity->version, sizeof identity->version, "%s", from->version_text);
    identity->is_software = from->is_software;
    driver->quirks = gl_find_quirks(identity);
    driver->base.family = find_gpu_family(identity->name, identity->vendor);
    driver->base.overlaps_dispatches = (driver->quirks.flags & GL_QUIRK_OVERLAPS_DISPATCHES) != 0;
    driver->base.cannot_restart = (driver->quirks.flags & GL_QUIRK_CANNOT_RESTART) != 0;
    driver->base.reports_resets = reports_resets(&driver->gl);
}

static GpuDriver *open_driver(size_t size, unsigned version, const GlPeer *peer, DeviceError *error)
{
    GlDriver *driver = heap_alloc(size);
    if (!driver) {
        fail_on_host(error);
        return NULL;
    }
    if (!(is_lent() ? borrow_context(driver, version)
                    : gl_open_sharing(&driver->gl, version, peer))) {
        error->lacked_memory |= driver->gl.lacked_memory;
        device_fail(error, 0, "%s", driver->gl.failure);
        close_driver(&driver->base);
        return NULL;
    }
    driver->base.ops = &gl_driver_ops;
    driver->peer_serial = peer ? peer->serial : 0;
    identify(driver);
    return &driver->base;
}

static void flush(GpuDriver *driver)
{
    ((GlDriver *)driver)->gl.Flush();
}

static void wait_for_jobs(GpuDriver *driver)
{
    ((GlDriver *)driver)->gl.Finish();
}

static cl_int check(GpuDriver *driver, const char *doing, bool has_waited, DeviceError *error)
{
    const Gl *gl = &((GlDriver *)driver)->gl;
    GLenum first = gl->GetError();
    if ((has_waited || first != GL_NO_ERROR) && gl->GetGraphicsResetStatus) {
        driver->is_lost |= gl->GetGraphicsResetStatus() != GL_NO_ERROR;
    }
    GLenum pending = first;
    for (unsigned i = 0; i < PENDING_ERROR_LIMIT && pending != GL_NO_ERROR; i++) {
        driver->is_lost |= pending == GL_CONTEXT_LOST_KHR;
        pending = gl->GetError();
    }
    if (driver->is_lost) {
        return device_fail(error, CL_OUT_OF_RESOURCES,
                           "the GPU was reset, which lost its buffers; this was found while %s",
                           doing);
    }
    if (first == GL_NO_ERROR) {
        return CL_SUCCESS;
    }
    if (first == GL_OUT_OF_MEMORY) {
        error->lacked_memory = true;
        return device_fail(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                           "the GL driver ran out of memory while %s", doing);
    }
    return device_fail(error, CL_OUT_OF_RESOURCES, "the GL driver reported error 0x%04x while %s",
                       first, doing);
}

cl_int gl_check(GlDriver *driver, const char *doing, DeviceError *error)
{
    return check(&driver->base, doing, false, error);
}

cl_int gl_check_results(GlDriver *driver, const char *doing, DeviceError *error)
{
    return check(&driver->base, doing, true, error);
}

const DriverOps gl_driver_ops = {
    .open = open_driver,
    .close = close_driver,
    .flush = flush,
    .wait = wait_for_jobs,
    .check = check,
    .is_lent = is_lent,
    .dismiss = gl_dismiss_drivers,
};
