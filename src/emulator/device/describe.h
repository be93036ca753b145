// The device that a profile describes.
#pragma once

#include "emulator/profile/profile.h"
#include "runtime/device.h"

// Overwrites what the profile knows. False if memory runs out.
bool describe_from_profile(DeviceInfo *info, const Profile *profile);

// False, with the causes in the log, if some kernel could never be launched on the device.
bool kernels_fit_device(const IrModule *module, const DeviceInfo *info, const Profile *profile,
                        Text *log);
