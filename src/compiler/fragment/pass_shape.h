// What planning tells translation about a pass. Numbers that depend on the launch are not here but
// in the pass's words, so that launches of other sizes can share the shader.
#pragma once

#include "compiler/fragment/address_form.h"
#include "compiler/fragment/fragment.h"

enum {
    FAMILY_LIMIT = 16,

    // The pixel function's results are stores to these bindings: its outputs' four bytes each, and
    // a byte that is 0 if the texel is to be left alone.
    FIRST_OUTPUT_BINDING = FRAGMENT_BINDING_LIMIT,
    IS_WRITTEN_BINDING = FIRST_OUTPUT_BINDING + FRAGMENT_OUTPUT_LIMIT,
};

// The first words of a pass, after the kernel's.
enum {
    WORD_FIRST_TEXEL,
    WORD_LAST_TEXEL,
};

// A family is a set of stores that one work-item makes close together. Its place in the output is
// a mixed-radix number: base + digit * stride + ... + a rest below the extent, in granules.
enum {
    FAMILY_BASE,
    FAMILY_EXTENT,
    FAMILY_ORIGIN, // three ids, where every digit is 0
    FAMILY_DIGITS = FAMILY_ORIGIN + 3,
};

// For each digit, the largest stride first.
enum {
    DIGIT_STRIDE,
    DIGIT_COUNT,
    DIGIT_WEIGHT, // what the digit adds to an id or to a loop's round
    DIGIT_ORIGIN, // of a round
    DIGIT_WORD_COUNT,
};

// What a digit says. Below 3 it is part of the global id in that dimension.
enum {
    ROLE_NOTHING = 3,
    ROLE_ROUND, // plus a loop's id: the one round of it that is needed
};

// These have no padding, so they can be hashed as bytes.
typedef struct FamilyShape {
    uint32_t granule; // 1, 2 or 4 bytes, which no two work-items share
    uint32_t first_word;
    uint32_t digit_count;
    uint32_t roles[ADDRESS_PART_LIMIT];
} FamilyShape;

typedef struct StoreShape {
    uint32_t access; // its id
    uint32_t output;
    uint32_t family;
    uint32_t offset_word; // has its distance in bytes from the family's rest 0; 0 if that varies
} StoreShape;

typedef struct PassShape {
    uint32_t slot_sizes[FRAGMENT_OUTPUT_LIMIT]; // all stores fill whole slots of so many bytes
    uint32_t keeps_old;                         // unwritten texels are copied rather than discarded
    uint32_t family_count;
    FamilyShape families[FAMILY_LIMIT];
    ARRAY(StoreShape) stores;
    // By id, or 0. A load finds what its work-item stored in the cell that they share.
    const uint32_t *cells;
} PassShape;

_Noreturn void fragment_refuse(Arena *arena, const FragmentKernel *kernel, const IrInstr *instr,
                               const char *reason);

// The cells by id. Refuses a launch in which a load may otherwise meet its own work-item's store.
uint32_t *assign_cells(Arena *arena, const FragmentKernel *kernel, const AddressForms *forms);

// The program of one texel, whose index is `global_id 0`. Its only stores are its results.
IrFunction *build_pixel_function(Arena *arena, const FragmentKernel *kernel,
                                 const FragmentPass *pass, const Range *ranges);
