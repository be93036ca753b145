// Follows the host program's commands: it checks how they use memory and wait for each other, and
// gives their events the times that the emulated device would.
#pragma once

#include "emulator/profile/profile.h"

// Once, before the first context. The profile must last.
void watch_host(const Profile *profile);
