// Program binaries. All numbers are little-endian.
//
//     "AnyCLbin"  u32 format version  u32 cl_program_binary_type
//     sections, each: u32 tag  u32 size  bytes
//     the 128-bit XXH3 hash of all that
//
// A reader skips the sections that it does not know, so adding one needs no new version.
#pragma once

#include <CL/cl.h>

#include "compiler/front/opencl_c/options.h"
#include "compiler/ir/module.h"
#include "support/hash.h"

// The build options that still matter once the source has become IR.
typedef uint32_t BuildFlags;

BuildFlags build_flags_of(const BuildOptions *options);
void build_flags_apply(BuildFlags flags, BuildOptions *options); // only turns options on
// For code made of two parts: it takes only liberties that both allow, and meets either's demands.
BuildFlags build_flags_merge(BuildFlags a, BuildFlags b);

typedef struct BinaryContents {
    cl_program_binary_type type;
    BuildFlags flags;
    IrModule *module; // not finished
    // Made ahead of time from that module; see devices/cpu/native/precompiled.h. May be empty.
    const uint8_t *native_code; // binary_read leaves it in the bytes that it reads
    size_t native_code_size;
} BinaryContents;

void binary_write(const BinaryContents *contents, Text *bytes);

// Under arena_guard. Returns NULL, or a sentence about why these bytes are no binary.
const char *binary_read(Arena *arena, const uint8_t *bytes, size_t size, BinaryContents *contents);

Hash128 binary_checksum(const uint8_t *bytes, size_t size); // of a sound binary, as stored in it
