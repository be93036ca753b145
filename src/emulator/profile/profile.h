// A description of a real device, for the emulator to stand in for it.
#pragma once

#include <CL/cl.h>
#include <jansson.h>

#include "support/arena.h"

// Holds the path of the profile's file. Without it, the emulator is a device of its own.
#define PROFILE_VARIABLE "ANYCL_PROFILE"

// What the device does, as opposed to what it says. A rate or a limit is 0 if it is not known.
typedef struct ProfileBehaviour {
    unsigned address_bits;
    bool keeps_float_denormals;
    unsigned simd_width;
    unsigned compute_units;
    unsigned lanes_per_unit;      // multiply-adds of floats that a compute unit does in a cycle
    unsigned true_max_group_size; // larger groups are accepted, but do not work
    uint64_t true_local_memory_size;
    unsigned registers_per_group;    // of 32 bits, shared by a group's items
    unsigned max_registers_per_item; // a kernel that needs more spills the rest
    unsigned local_memory_banks;     // of 4 bytes each
    unsigned cache_line_size;        // what one request to global memory fetches
    double float_gflops;             // a multiply-add counts as two
    double double_gflops;
    double integer_gops;
    double gigabytes_per_second;
    double launch_microseconds;
} ProfileBehaviour;

// The bytes that OpenCL gives for a query.
typedef struct ProfileAnswer {
    const void *bytes; // NULL if the profile has no answer
    size_t size;
} ProfileAnswer;

typedef struct Profile {
    const char *name;
    const char *description;
    ProfileBehaviour behaviour;
    unsigned opencl_version;              // 120 for 1.2
    const char *macros;                   // the compiler's own, separated by spaces
    const cl_image_format *image_formats; // NULL if they are not known
    size_t image_format_count;
    ProfileAnswer *answers; // in the order of profile_queries
    Arena *arena;           // holds all of this
} Profile;

typedef struct ProfileError {
    char reason[256]; // names the line or the field at fault
} ProfileError;

enum {
    PROFILE_FORMAT_VERSION = 1,
    PROFILE_FILE_LIMIT = 4 << 20, // in bytes, for clinfo's output too
};

// The text, which ends in NUL, for heap_free; or NULL.
char *profile_read_file(const char *path, size_t *length, ProfileError *error);

// Checks only the syntax. NULL if that is wrong.
json_t *profile_parse_json(const char *text, size_t length, ProfileError *error);

// NULL if the profile is not valid.
Profile *profile_load(const char *path, ProfileError *error);
Profile *profile_parse(const char *text, size_t length, ProfileError *error);
void profile_destroy(Profile *profile);

const ProfileAnswer *profile_answer(const Profile *profile, cl_uint query); // or NULL
// For a query whose answer is one number. Both give `otherwise` if there is no answer.
uint64_t profile_number(const Profile *profile, cl_uint query, uint64_t otherwise);
const char *profile_string(const Profile *profile, cl_uint query, const char *otherwise);
