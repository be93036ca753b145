// What random_function.c, with its statements, and random_values.c share.
#pragma once

#include "compiler/codegen/ir/builder.h"
#include "random_function.h"

typedef struct Shape {
    IrType type;
    unsigned lanes;
} Shape;

typedef enum Window {
    WINDOW_LOW,
    WINDOW_HIGH,
    WINDOW_STACK,
    WINDOW_CONSTANT, // the only one that cannot be written
    WINDOW_COUNT,
} Window;

typedef struct Generator {
    VirBuilder builder;
    const VectorTarget *target;
    uint64_t state;
    unsigned width;      // the lanes of masks, and of vectors that are computed with
    IrType favourite;    // so that one class of register runs out
    unsigned reuse_odds; // one operand in so many is an old value
    VirInstrList values; // those that dominate the open block
    ARRAY(VirVariable *) variables;
    VirInstr *windows[WINDOW_COUNT];
    VirInstr *log;
    VirInstr *zero;
    unsigned log_length;
} Generator;

uint64_t random_bits(Generator *generator);
unsigned below(Generator *generator, unsigned limit);
bool one_in(Generator *generator, unsigned odds);
#define PICK(generator, array) ((array)[below(generator, COUNT_OF(array))])

IrType random_type(Generator *generator); // no bool
uint64_t random_number(Generator *generator, IrType type);

// Adds an instruction without folding it, so that folding is tested too. Its operands end at the
// first NULL.
VirInstr *add_instr(Generator *generator, unsigned op, Shape shape, VirInstr *a, VirInstr *b,
                    VirInstr *c);

// An expression of about so many levels.
VirInstr *random_value(Generator *generator, Shape shape, int depth);

// The same value, unless it is a NaN whose bits depend on the processor.
VirInstr *with_certain_bits(Generator *generator, VirInstr *value);

// Of so many bytes within the window.
VirInstr *random_address(Generator *generator, Window window, unsigned size, unsigned alignment);

// For a masked access, whose lanes that are off may lie outside the window.
typedef struct MaskedPlace {
    VirInstr *address;
    VirInstr *mask;
} MaskedPlace;

bool can_mask(const Generator *generator, Shape shape);
MaskedPlace random_masked_place(Generator *generator, IrType type, int depth);
