// How long the profile's device would take, from its peak rates.
#pragma once

#include "emulator/profile/profile.h"

// The profile's behaviour with every rate filled in: from its ALU lanes and its clock where it has
// those, and otherwise as of a small GPU.
ProfileBehaviour assume_rates(const Profile *profile);
// Whether the two rates that matter most, of arithmetic and of memory, are the profile's own.
bool has_known_rates(const Profile *profile);

static inline double seconds_for(double amount, double billions_a_second)
{
    return amount / (billions_a_second * 1e9);
}

double estimate_transfer(const Profile *profile, size_t bytes, bool stays_on_device);
