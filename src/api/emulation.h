// Where an emulated device departs from AnyCL's own. In libanycl.so none does, and these give the
// usual answers; libanycl-emulator.so takes them from emulator/emulation.c.
#pragma once

#include "api/query.h"
#include "runtime/kernel.h"

// Whether a query of the platform or the device has been answered, or refused.
bool emulation_answers(const Query *query, ObjectKind asked, cl_int *status);

// The number that such a query gives.
uint64_t emulation_number(cl_uint query, uint64_t usual);

// The device's image formats, or NULL if they are AnyCL's own.
const cl_image_format *emulation_image_formats(size_t *count);

// The largest group of this kernel.
size_t emulation_group_limit(BuiltKernel *kernel, size_t usual);

// The limits of a real device that AnyCL's own do not have.
bool emulation_check_launch(cl_int *status, const Kernel *kernel, const Launch *range);

// A call needs something that AnyCL lacks. If the device has it, which the query's answer shows by
// not being zero or empty, this tells the user that it is not emulated.
void emulation_lacks(cl_device_info query, const char *feature);
void emulation_lacks_extension(const char *extension, const char *feature);
