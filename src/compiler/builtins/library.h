// The built-in functions, written in OpenCL C and handed to the parser one name at a time.
//
// Library text is OpenCL C with `double` always known, and with these additions:
//
// - Functions overload freely. A name that starts with two underscores is hidden from programs.
// - `__elementwise` before a function of scalars makes it take vectors too. It is applied to each
//   component, a scalar argument serving for all, and the results form a vector.
// - `__ir_NAME(...)` is the op NAME of ops.def, on scalars whose types are already right. The
//   result has the first operand's type (select: the second's), or bool for a test. A conversion
//   takes a type first: `__ir_float_to_sint(int, x)`. An op's index comes first, as a constant:
//   `__ir_global_id(0)` gives size_t, `__ir_dimensions()` uint, `__ir_barrier(3)` nothing, and
//   `__ir_printf_buffer()` and `__ir_enqueue_buffer()` a global uchar pointer, as
//   `__ir_group_scratch(4)` does a local one.
//   These have it in their names instead:
//   `__ir_atomic_smin(p, v)`, `__ir_libm_pow(x, y)`, `__ir_trait_gpu_math()`.
// - The image ops take the colour's type first, then an image and a vector of three coordinates:
//   `__ir_image_read(float4, image, at)`. A sample adds `__sampler_bits(sampler)`, a uint, and a
//   write the colour. A query is spelled `__ir_image_query_width(image)`.
// - The texture ops take and give uints.
// - For what needs an image's raw bytes, `__image_pixels(image)` is a global uchar pointer, and
//   `__image_header(image, word)` a uint of its IrImageHeader.
// - `__option_NAME` is 1 or 0 for each flag of BuildOptions, such as `__option_fast_relaxed_math`.
// - A pointer without an address space is private. A function with `__generic` in its head exists
//   only for programs that have that space.
// - A queue_t, clk_event_t or reserve_id_t can be cast to and from ulong.
// - Vectors take subscripts, `v[i]`, as they do in programs.
// - Multiplies and adds are never contracted: write `__ir_fmad`.
//
// The front end itself does `as_TYPE`, `vec_step` and `printf`, and turns
// `convert_TYPEn_sat_MODE(x)` into the elementwise `__convert_TYPE(x, saturate, mode)`, with mode 0
// for the default, then 1 to 4 for rte, rtz, rtp and rtn.
#pragma once

#include "support/array.h"

// One overload of a function, or one typedef or enumerator.
typedef struct LibraryEntry {
    const char *head; // a function up to its opening brace; anything else whole
    bool is_function;
    const void *instance; // for library_body
    const char *body;     // instead, of a function that a front end has written
} LibraryEntry;

typedef ARRAY(LibraryEntry) LibraryEntries;

// Empty if the library has no such name. Safe on any thread.
LibraryEntries library_find(Arena *arena, const char *name);

// Every overload of every name.
LibraryEntries library_list(Arena *arena);

// A function's body, with its braces.
const char *library_body(Arena *arena, const LibraryEntry *entry);
