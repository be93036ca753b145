// The one interface between the driver and the emulator.
//
// libanycl-emulator.so is the whole driver, linked with src/emulator, which supplies an Emulation.
// The entry points ask the emulation_ functions below wherever an emulated device may depart from
// AnyCL's own. In the other libraries there is no Emulation, and those give the usual answers.
#pragma once

#include "api/query.h"
#include "runtime/kernel.h"

// A file to which `anycl run --as` has its program append records; see emulator/device/journal.h.
#define JOURNAL_VARIABLE "ANYCL_JOURNAL"

// Each but the first does the work of the emulation_ function that has its name.
typedef struct Emulation {
    // Fills in the only device that is offered. It is called once, and logs why it fails.
    bool (*describe)(Device *device);

    bool (*answers)(const Query *query, ObjectKind asked, cl_int *status);
    uint64_t (*number)(cl_uint query, uint64_t usual);
    const cl_image_format *(*image_formats)(size_t *count);
    bool (*has_image_format)(cl_image_format format);
    size_t (*group_limit)(BuiltKernel *kernel, size_t usual);
    bool (*check_launch)(cl_int *status, const Kernel *kernel, const Launch *range);
    void (*note_refusal)(const BuiltKernel *kernel, cl_int status, const size_t *local_size,
                         unsigned dimensions);
    void (*lacks)(cl_device_info query, const char *feature);
    void (*lacks_extension)(const char *extension, const char *feature);
    void (*lacks_entry_point)(const char *name);
    bool (*ignores)(cl_ulong token, bool is_memory_flag);
} Emulation;

// NULL, unless the library has the emulator.
const Emulation *linked_emulation(void);

// AnyCL's own devices are about to be offered. Under `anycl run --as`, this tells the command that
// kernels may run unchecked.
void emulation_note_bypass(void);

// Whether a query of the platform or the device has been answered, or refused.
bool emulation_answers(const Query *query, ObjectKind asked, cl_int *status);

// The number that such a query gives.
uint64_t emulation_number(cl_uint query, uint64_t usual);

// The image formats that the device lists, or NULL if they are AnyCL's own.
const cl_image_format *emulation_image_formats(size_t *count);

// False if the device is known to lack the format.
bool emulation_has_image_format(cl_image_format format);

// The largest group of this kernel.
size_t emulation_group_limit(BuiltKernel *kernel, size_t usual);

// The limits of a real device that AnyCL's own do not have.
bool emulation_check_launch(cl_int *status, const Kernel *kernel, const Launch *range);

// Tells of a launch that was turned down. `local_size` is the program's, and may be NULL.
void emulation_note_refusal(const BuiltKernel *kernel, cl_int status, const size_t *local_size,
                            unsigned dimensions);

// A call needs something that AnyCL lacks. If the device has it, which the query's answer shows by
// not being zero or empty, this tells the user that it is not emulated.
void emulation_lacks(cl_device_info query, const char *feature);
void emulation_lacks_extension(const char *extension, const char *feature);
void emulation_lacks_entry_point(const char *name);

// AnyCL does not know a property of a context or a queue, or a memory flag. True if it is a hint of
// the device's, and may be passed over. The device's others are said not to be emulated.
bool emulation_ignores(cl_ulong token, bool is_memory_flag);
