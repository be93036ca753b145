// The profile that $ANYCL_PROFILE names, and the device that it describes.
#pragma once

#include "emulator/profile/profile.h"
#include "runtime/device.h"

// Overwrites what the profile knows. False if memory runs out.
bool describe_from_profile(DeviceInfo *info, const Profile *profile);

// Never NULL. Without a valid file, it is one that has no answers.
const Profile *active_profile(void);
