// The emulated device: it looks like a profile, and checks every kernel that it runs.
#pragma once

#include "emulator/device/finding.h"
#include "emulator/profile/profile.h"
#include "runtime/build.h"

// Sets the ops of a device whose `info` is filled in. The profile must outlive it.
void emulator_attach(Device *device, const Profile *profile, bool host_has_fma);

// Makes a finding of a launch that the API turned down. Any thread may call it at any time.
void emulator_note_refusal(const BuiltKernel *built, cl_int status, const size_t *local_size,
                           unsigned dimensions);

bool emulator_ignores(FindingKind kind);
bool emulator_writes_statistics(void); // for a report

// For the device's owner. The second gives the estimate for the launches since the first, or 0 if
// it was not wanted.
void emulator_begin_timing(bool is_wanted);
double emulator_launch_seconds(void);
