// The device that a profile describes.
#pragma once

#include "emulator/profile/profile.h"
#include "runtime/device.h"

// Overwrites what the profile knows. False if memory runs out.
bool describe_from_profile(DeviceInfo *info, const Profile *profile);
