// A kernel rewritten for checking, and translated for the interpreter.
//
// Its pointers are addresses in the emulated device, and mean nothing on the host. Every access,
// barrier and fault is a call to the host, which knows the call by its Site. Each value that may be
// uninitialised has a shadow: 0 if it is set, else the number of the site that it came from.
#pragma once

#include "devices/cpu/interpreter/interpreter.h"
#include "emulator/device/finding.h"
#include "emulator/device/region.h"

enum {
    UNKNOWN_OBJECT = -1,
    FIRST_ARGUMENT_ADDRESS = 1 << 29, // variables lie below, and their buffer, if any, here
};

typedef enum SiteKind {
    SITE_UNSET,       // no call: the origin of a variable's value before it is stored
    SITE_LOAD,        // (address) gives the value
    SITE_LOAD_SHADOW, // () gives the shadow of the last load
    SITE_STORE,       // (address, value, shadow)
    SITE_ATOMIC,      // (address, operand, last operand) gives the old value
    SITE_MEETING,     // that all of the group's items must reach
    SITE_UNIFORM,     // (value) that they must agree on
    SITE_BARRIER,     // (CLK_ flags), as the next two
    SITE_SUB_GROUP_BARRIER,
    SITE_FENCE,
    SITE_COPY,  // (event) gives the event of an asynchronous copy
    SITE_WAIT,  // begins a list of events
    SITE_EVENT, // (event) that is waited for
    SITE_INDEX, // (array's address, offset, array's size) of an element outside its array
    SITE_SPACE, // (address) gives its IrSpace
    SITE_USE,   // (shadow) of an uninitialised value that matters
    SITE_ZERO_DIVISOR,
    SITE_COUNT, // of the work-items that run a stretch of code
    SITE_KIND_COUNT,
} SiteKind;

typedef enum OperationClass {
    OPERATION_FLOAT,
    OPERATION_DOUBLE,
    OPERATION_INTEGER,
    OPERATION_WIDENING, // of a float to a double
    OPERATION_CLASS_COUNT,
} OperationClass;

// What a work-item does for one line, in one stretch of code.
typedef struct LineWork {
    IrLocation location;
    uint32_t operations[OPERATION_CLASS_COUNT];
} LineWork;

typedef struct Site {
    SiteKind kind;
    IrLocation location;
    const char *name; // of an unset variable, a meeting, or what a use does with the value
    IrAtomic atomic;

    // Of an access.
    int object; // that its pointer comes from
    IrSpace space;
    uint32_t size;
    uint32_t alignment;
    uint32_t span; // of a vector, in its first part, and 0 in the others
    AccessClass access_class;

    ARRAY(LineWork) work; // of a count
} Site;

// Objects are numbered: the kernel's arguments, and then its variables.
typedef struct CheckedKernel {
    Arena *arena;
    uint32_t local_size[3];
    bool counts_work;
    uint32_t sub_group_size;
    ARRAY(Site) sites;        // number 0 is none
    IrVariableList variables; // each `offset` is an address
    const InterpreterProgram *program;
} CheckedKernel;

typedef struct CheckOptions {
    unsigned ignored_kinds;
    bool keeps_float_denormals;
    bool host_has_fma;
    bool counts_work;
} CheckOptions;

// Fills in a kernel that has its arena and local size, under that arena's guard.
void checked_kernel_build(CheckedKernel *checked, const DeviceKernel *kernel,
                          const CheckOptions *options);
