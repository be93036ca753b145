// The numbers by which program binaries know ops, types and the rest. They are fixed for ever,
// whereas the IR's own enumerations may change with any commit.
#pragma once

#include "compiler/ir/module.h"

// The place of a value in the list is its stored number.
typedef struct Numbering {
    const char *subject;
    const uint8_t *values;
    size_t count;
} Numbering;

extern const Numbering stored_ops;
extern const Numbering stored_types;
extern const Numbering stored_spaces;
extern const Numbering stored_traits;
extern const Numbering stored_libm_functions;
extern const Numbering stored_atomics;
extern const Numbering stored_fences;
extern const Numbering stored_argument_kinds;
extern const Numbering stored_image_kinds;
extern const Numbering stored_image_accesses;
extern const Numbering stored_image_queries;
extern const Numbering stored_texels;

// NULL for a field that is stored as the plain number that it is.
const Numbering *numbering_of_field(IrField field);

enum {
    // An operand's code is the type of a constant if it is below this, and otherwise a distance.
    FIRST_DISTANCE_CODE = 16,
};
