// libanycl.so emulates nothing.
#include "api/emulation.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter): the emulator uses them

bool emulation_answers(const Query *query, ObjectKind asked, cl_int *status)
{
    return false;
}

uint64_t emulation_number(cl_uint query, uint64_t usual)
{
    return usual;
}

const cl_image_format *emulation_image_formats(size_t *count)
{
    return NULL;
}

size_t emulation_group_limit(BuiltKernel *kernel, size_t usual)
{
    return usual;
}

bool emulation_check_launch(cl_int *status, const Kernel *kernel, const Launch *range)
{
    return true;
}

void emulation_lacks(cl_device_info query, const char *feature)
{
}

void emulation_lacks_extension(const char *extension, const char *feature)
{
}

// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)
