// Specialising a kernel for its launches, within bounds. A device derives a variant for each
// launch, looks it up in the kernel's table, and compiles what the table asks for on a miss.
#pragma once

#include "runtime/device.h"

typedef struct VariantPolicy {
    uint32_t traits;       // of the device, as in TargetTraits
    bool low_zero_bits;    // know up to four low zeros of 32-bit integer arguments and of pitches
    bool needs_local_size; // the device's code always serves one group size
} VariantPolicy;

// All that holds for this launch. `local_size` is the launch's, or what the device chose for it.
void variant_for_launch(Variant *variant, const Launch *launch, const size_t local_size[3],
                        const VariantPolicy *policy);

// Whether code for `general` is right for every launch that has `variant`.
bool variant_serves(const Variant *general, const Variant *variant);

// A cache key for the kernel's code in this variant. Extend it with what else the code depends on.
Hash128 variant_cache_key(const DeviceKernel *kernel, const Variant *variant);

enum {
    VARIANT_TABLE_CAPACITY = 32,
};

typedef struct VariantEntry {
    Variant variant;
    void *code;
} VariantEntry;

// A zeroed one is empty. It has no lock.
typedef struct VariantTable {
    VariantEntry *entries[VARIANT_TABLE_CAPACITY]; // the most recently used first
    unsigned count;
    Variant common; // what all launches so far have had in common
} VariantTable;

// The code for a launch of this variant. On a miss, NULL, and `variant` becomes the one to compile
// and add: once the kernel has several, it leaves out whatever has differed between launches.
void *variant_table_find(VariantTable *table, Variant *variant, const VariantPolicy *policy);

// False if memory runs out. `evicted` gets the code that had to make room, or NULL.
bool variant_table_add(VariantTable *table, const Variant *variant, void *code, void **evicted);

// Empties the table, passing each code to `release`.
void variant_table_clear(VariantTable *table, void (*release)(void *context, void *code),
                         void *context);
