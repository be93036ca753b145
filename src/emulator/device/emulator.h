// The emulated device: it looks like a profile, and checks every kernel that it runs.
#pragma once

#include "emulator/profile/profile.h"
#include "runtime/build.h"

// Sets the ops of a device whose `info` is filled in. The profile must outlive it.
void emulator_attach(Device *device, const Profile *profile, bool host_has_fma);

// Makes a finding of a launch that the API turned down. Any thread may call it at any time.
void emulator_note_refusal(const BuiltKernel *built, cl_int status, const size_t *local_size,
                           unsigned dimensions);
