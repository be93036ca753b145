// Where each access of one launch goes, as a linear form of the work-item's ids.
#pragma once

#include "compiler/fragment/linear_form.h"

enum {
    ADDRESS_PART_LIMIT = 24,
};

// A term of an address, with the values that its variable takes when the access happens.
typedef struct AddressPart {
    const FormVariable *variable;
    int64_t stride;
    int64_t low;
    int64_t high;
} AddressPart;

// The parts include digits that make up each global id whole, if need be with a stride of 0.
typedef struct AddressForm {
    const IrInstr *access;
    uint32_t binding;
    uint32_t size;
    Range bytes; // at which the access may start
    int64_t constant;
    unsigned part_count;
    AddressPart parts[ADDRESS_PART_LIMIT];
} AddressForm;

typedef struct AddressForms {
    ARRAY(AddressForm *) accesses; // in text order, without those that cannot happen
    // By a loop's id: any one iteration can be run without those before it.
    bool *has_independent_iterations;
} AddressForms;

// For a function as analyze_launch_ranges takes it, after pass_lower_pointers. Only accesses to
// bindings in the mask are listed.
AddressForms analyze_address_forms(Arena *arena, const IrFunction *function, const Range *words,
                                   const Range ids[3], uint32_t bindings);

// The index of the pointer `argument` that a lowered access goes through.
uint32_t access_binding(const IrInstr *access);
