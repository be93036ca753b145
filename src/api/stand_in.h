// Many programs ask only for a GPU. Where there is none, the CPU may stand in for one.
#pragma once

#include "runtime/context.h"

// An ICD loader has loaded the driver, so other drivers may be there too.
void stand_in_note_loader(void);

// Makes the first device a GPU as well, if none is one and the settings allow it.
void stand_in_offer(const DeviceList *offered);

// Tells the user of the setting, once, if a request found nothing because it was for a GPU.
void stand_in_note_request(cl_device_type type, bool was_refused, bool only_counts);
