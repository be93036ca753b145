#include "emulator/device/estimate.h"

#include <math.h>

enum {
    SMALL_GPU_GFLOPS = 500,
    SMALL_GPU_GIGABYTES_PER_SECOND = 20,
    USUAL_LAUNCH_MICROSECONDS = 20,
    USUAL_FLOATS_PER_DOUBLE = 16,
    BUS_GIGABYTES_PER_SECOND = 12, // between the host and a discrete GPU
    SLOWEST_TRUE_CLOCK = 50,       // in MHz; Qualcomm's drivers say 1
};

static double or_else(double rate, double usual)
{
    return rate > 0 ? rate : usual;
}

static double known_gflops(const Profile *profile)
{
    const ProfileBehaviour *known = &profile->behaviour;
    double clock = (double)profile_number(profile, CL_DEVICE_MAX_CLOCK_FREQUENCY, 0);
    double lanes = (double)known->lanes_per_unit * known->compute_units;
    return or_else(known->float_gflops, clock >= SLOWEST_TRUE_CLOCK ? 2 * lanes * clock / 1e3 : 0);
}

ProfileBehaviour assume_rates(const Profile *profile)
{
    ProfileBehaviour rates = profile->behaviour;
    rates.float_gflops = or_else(known_gflops(profile), SMALL_GPU_GFLOPS);
    rates.double_gflops =
        or_else(rates.double_gflops, rates.float_gflops / USUAL_FLOATS_PER_DOUBLE);
    rates.integer_gops = or_else(rates.integer_gops, rates.float_gflops / 2);
    rates.gigabytes_per_second =
        or_else(rates.gigabytes_per_second, SMALL_GPU_GIGABYTES_PER_SECOND);
    rates.launch_microseconds = or_else(rates.launch_microseconds, USUAL_LAUNCH_MICROSECONDS);
    return rates;
}

bool has_known_rates(const Profile *profile)
{
    return known_gflops(profile) > 0 && profile->behaviour.gigabytes_per_second > 0;
}

// Each byte is read and written.
double estimate_transfer(const Profile *profile, size_t bytes, bool stays_on_device)
{
    ProfileBehaviour rates = assume_rates(profile);
    double rate = rates.gigabytes_per_second / 2;
    if (!stays_on_device && !profile_number(profile, CL_DEVICE_HOST_UNIFIED_MEMORY, CL_TRUE)) {
        rate = fmin(rate, BUS_GIGABYTES_PER_SECOND);
    }
    return rates.launch_microseconds * 1e-6 + seconds_for((double)bytes, rate);
}
