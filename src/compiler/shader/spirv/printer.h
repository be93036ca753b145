// The parts of the printer: entry_points.c has the module around the shaders, control.c their
// blocks and barriers, values.c their pure ops, memory.c their arrays and parameter blocks, and
// textures.c their textures.
#pragma once

#include "compiler/shader/spirv/module.h"

typedef struct SpirvPrinter {
    SpirvModule *module;
    const Shader *shader;
    uint32_t function;
    uint32_t *ids;       // by the id of an instruction; 0 until it is first named
    uint32_t label;      // of the block that is being printed
    uint32_t block;      // the variable of the parameter block
    uint32_t *variables; // by id
    SpirvWords inputs;   // the built-in variables that the shader reads
} SpirvPrinter;

// values.c

// The type of a value that is computed with, for which this requires the capability.
uint32_t spirv_type(SpirvPrinter *printer, IrType type);
uint32_t spirv_value(SpirvPrinter *printer, const IrInstr *value);

// Prints an instruction that has a result. The first gives a new id, the second that of `instr`.
uint32_t spirv_compute(SpirvPrinter *printer, SpvOp op, uint32_t type, Operands operands);
void spirv_define(SpirvPrinter *printer, const IrInstr *instr, SpvOp op, uint32_t type,
                  Operands operands);
void spirv_print_value(SpirvPrinter *printer, const IrInstr *instr);

// memory.c

// These two are for the start of the function, in this order.
void spirv_declare_memory(SpirvPrinter *printer);
void spirv_cast_addresses(SpirvPrinter *printer);
void spirv_print_argument(SpirvPrinter *printer, const IrInstr *argument);
void spirv_print_access(SpirvPrinter *printer, const IrInstr *access);
void spirv_bind(SpirvModule *module, uint32_t variable, uint32_t binding);

// textures.c

void spirv_print_texture_op(SpirvPrinter *printer, const IrInstr *instr);

// control.c

void spirv_begin_block(SpirvPrinter *printer, uint32_t label);
void spirv_print_body(SpirvPrinter *printer);
