// Which devices this machine offers, found once. This is the only place that names them.
#pragma once

#include "runtime/context.h"

typedef struct AbsentDevice {
    char name[32];
    DeviceError why;
} AbsentDevice;

enum {
    ABSENT_DEVICE_LIMIT = 8,
};

typedef struct Discovery {
    DeviceList offered;
    Executor *unlisted; // one of those that only a request for its very type finds, or NULL
    AbsentDevice absent[ABSENT_DEVICE_LIMIT];
    unsigned absent_count;
    bool lacked_memory; // and so a device is absent
} Discovery;

const Discovery *discover_devices(void);
