// A description of a real device, for the emulator to stand in for it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Holds the path of the profile's file. Without it, the emulator is a device of its own.
#define PROFILE_VARIABLE "ANYCL_PROFILE"

// What the device does, as opposed to what it says. A rate or a limit is 0 if it is not known.
typedef struct ProfileBehaviour {
    unsigned address_bits;
    bool keeps_float_denormals;
    unsigned simd_width;
    unsigned compute_units;
    unsigned true_max_group_size; // larger groups are accepted, but do not work
    uint64_t true_local_memory_size;
    unsigned local_memory_banks; // of 4 bytes each
    unsigned cache_line_size;    // what one request to global memory fetches
    double float_gflops;         // a multiply-add counts as two
    double double_gflops;
    double integer_gops;
    double gigabytes_per_second;
    double launch_microseconds;
} ProfileBehaviour;

typedef struct Profile {
    const char *name;
    ProfileBehaviour behaviour;
} Profile;
