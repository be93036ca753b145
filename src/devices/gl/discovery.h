// Remembers what a GL device found out about its driver, because starting EGL only to list devices
// costs tens of megabytes and milliseconds.
#pragma once

#include "devices/gl/context.h"

// `kind` names the device. Facts are plain bytes, and are forgotten when the machine's GPUs, its
// libraries or the variables that steer GL drivers change.
bool gl_recall_facts(const char *kind, void *facts, size_t size);
void gl_remember_facts(const char *kind, const void *facts, size_t size);

// False, with the reason, if a self-test met a shortage or a reset, which may have swayed it.
bool gl_test_was_fair(Gl *gl, DeviceError *error);

// How to learn a device's facts. The two pointers are into them.
typedef struct GlSearch {
    const char *kind;
    void *facts;
    size_t size;
    const GlIdentity *identity;
    const uint32_t *is_tested;
    // Opens a driver, fills in the facts, and closes it. It runs on a thread without a context.
    bool (*look)(void *facts, bool tests_software, DeviceError *error);
} GlSearch;

// Recalls the facts or looks for them. False, with the reason, if the device is not to be offered.
bool gl_find_device(const GlSearch *search, bool allow_software, DeviceError *why_not);
