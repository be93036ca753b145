// Groups a launch's stores into families, and inverts each: from an address back to a work-item.
#pragma once

#include "compiler/fragment/pass_shape.h"

typedef struct Family {
    ARRAY(const AddressForm *) stores;
    AddressForm joint; // the parts over all the stores, and their lowest constant
    int64_t end;       // the highest constant, plus that store's size
} Family;

typedef struct Digit {
    const FormVariable *variable;
    int64_t stride; // positive, in bytes
    int64_t count;
    int64_t first;     // the variable's value where the digit is 0
    int64_t direction; // 1, or -1 if the variable falls as the address rises
    uint32_t role;
} Digit;

typedef struct Inversion {
    int64_t granule;
    int64_t base; // in bytes, as are the next two
    int64_t extent;
    int64_t end;
    int64_t shift; // from a store's constant to its distance from the rest 0
    int64_t origin[3];
    unsigned digit_count;
    Digit digits[ADDRESS_PART_LIMIT]; // the smallest stride first
    double repeats;                   // granules that each repeat one work-item's whole work
    bool has_fixed_offsets;           // the digits leave nothing of an address open
} Inversion;

typedef ARRAY(Family *) Families;

// Refuses the launch if a store cannot be inverted.
Families group_stores(Arena *arena, const FragmentKernel *kernel, const AddressForms *forms);

// Returns NULL, or why there is no inverse. `has_independent_iterations` may be NULL, to have whole
// loops run.
const char *invert_family(const Family *family, const bool *has_independent_iterations,
                          Inversion *inversion);
