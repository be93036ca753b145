// Many programs ask only for a GPU. Where there is none, the CPU may stand in for one.
#pragma once

#include "runtime/context.h"

// An ICD loader has loaded the driver, so other drivers may be there too.
void stand_in_note_loader(void);

// Whether the CPU is to be offered a second time, as a GPU. It is a device of its own, because
// programs compare a device's type with ==.
bool stand_in_is_wanted(const DeviceList *offered);
// Turns the description of the CPU into that of the stand-in.
void stand_in_describe(DeviceInfo *info);
// Whether only a request for a GPU finds it, because the user has listed the devices.
bool stand_in_is_unlisted(void);

// Tells the user of the setting, once, if a request found nothing because it was for a GPU.
void stand_in_note_request(cl_device_type type, bool was_refused, bool only_counts);
