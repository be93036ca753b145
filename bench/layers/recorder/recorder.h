// A layer for the ICD loader (OPENCL_LAYERS) that saves kernel launches in FIELDWORK_FOLDER:
//
//   PROGRAM.cl, PROGRAM.options   each program that is built from source
//   N.json, N.M.bin               snapshot N of a launch, and its memory object M beforehand
//   launches                      a line for each launch: program, kernel, items, seconds, N or -1
//
// Launches run one at a time. With FIELDWORK_GUISE=gpu, the device passes for a plain GPU.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <CL/cl_layer.h>

enum {
    MOST_ARGUMENTS = 128,
};

typedef struct Argument {
    size_t size;
    void *value; // NULL for local memory
} Argument;

// What is known of a program's or a kernel's handle, or of a kernel's name within a program.
typedef struct Note {
    struct Note *next;
    uint64_t key;
    uint64_t source;    // of a program: the hash of its source and options, or 0 if unknown
    bool is_exported;   // of a program: the application has asked for its binary
    size_t most_items;  // of a name: in any launch so far
    int snapshot_count; // of a name: taken at that size
    Argument arguments[MOST_ARGUMENTS]; // of a kernel
} Note;

typedef struct Range {
    cl_uint dimensions;
    const size_t *offset;
    const size_t *global_size;
    const size_t *local_size;
} Range;

// The layer or the driver below this one.
extern const cl_icd_dispatch *below;

// Ends the process if the condition fails, since a recording with a hole would mislead.
void require(bool condition, const char *what);

void *allocate(size_t size); // zeroed
uint64_t hash(uint64_t seed, const void *data, size_t size);
Note *note_by_key(uint64_t key); // made at first use
Note *note_of(const void *handle);

// Answers a query as OpenCL's clGet...Info functions do.
cl_int reply(const void *answer, size_t length, size_t size, void *value, size_t *size_out);

// Opens a file of FIELDWORK_FOLDER. `write_and_close` takes what this returns.
__attribute__((format(printf, 2, 3))) FILE *open_file(const char *mode, const char *format, ...);
void write_and_close(FILE *file, const void *data, size_t size);

// Returns the snapshot's number.
int save_snapshot(cl_command_queue queue, cl_kernel kernel, const Range *range);

void intercept_programs(cl_icd_dispatch *layer);
void intercept_launches(cl_icd_dispatch *layer);
void disguise_as_gpu(cl_icd_dispatch *layer);
