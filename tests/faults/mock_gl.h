// A layer between the driver and the machine's GL, put there by linking with --wrap=dlsym. It
// passes calls on, and can make one run out of memory, reset the GPU, or make the GPU seem slow.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum GlFault {
    GL_FAULT_MEMORY,       // that one call has no effect
    GL_FAULT_RESET,        // nor has any later one, and each is an error
    GL_FAULT_SILENT_RESET, // the same, but only the reset status tells
    GL_FAULT_COUNT,
} GlFault;

typedef struct MockGl {
    _Atomic GlFault fault;
    atomic_long calls_to_fault; // of those that allocate, transfer or run; 0 for none
    atomic_bool has_faulted;
    atomic_bool was_asked_to_tell_of_resets;

    // What Mesa's drivers for the Raspberry Pi and Mali do without reporting an error.
    atomic_bool refuses_to_tell_of_resets;
    atomic_bool skips_next_program; // it links, but nothing runs with it
    atomic_bool cuts_next_job;      // only half of the next dispatch or draw runs

    // Each group or texel then moves the driver's clock on by so much, and nothing else moves it.
    _Atomic uint64_t nanoseconds_a_cell;
    _Atomic uint64_t longest_job; // between flushes, in nanoseconds
    atomic_ulong job_count;       // dispatches and draws
    atomic_ulong wait_count;
} MockGl;

extern MockGl mock_gl;
