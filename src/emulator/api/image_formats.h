// An emulated device's image formats. Where its profile does not know them, it lists only those
// that OpenCL requires, accepts any other, and says so once for each of the two.
#pragma once

#include "emulator/profile/profile.h"

const cl_image_format *list_image_formats(const Profile *profile, size_t *count);
bool may_have_image_format(const Profile *profile, cl_image_format format);
