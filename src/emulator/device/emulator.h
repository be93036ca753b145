// The emulated device: it looks like a profile, and checks every kernel that it runs.
#pragma once

#include "emulator/profile/profile.h"
#include "runtime/device.h"

// Sets the ops of a device whose `info` is filled in. The profile must outlive it.
void emulator_attach(Device *device, const Profile *profile);
