// The binary form of a SPIR-V module: its sections, and the things that it may declare only once.
#pragma once

#include <spirv/unified1/spirv.h>

#include "compiler/ir/ir.h"
#include "compiler/shader/spirv/spirv.h"

// In the order that the specification demands.
typedef enum SpirvSection {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINTS,
    SECTION_MODES,
    SECTION_DECORATIONS,
    SECTION_GLOBALS,
    SECTION_CODE,
    SECTION_COUNT,
} SpirvSection;

typedef ARRAY(uint32_t) SpirvWords;

typedef struct SpirvModule {
    Arena *arena;
    SpirvWords sections[SECTION_COUNT];
    uint32_t last_id;
    Map declared; // ids, by the words of their declarations
} SpirvModule;

typedef struct Operands {
    const uint32_t *words;
    size_t count;
} Operands;

#define OPERANDS(...)                                                                              \
    ((Operands){(const uint32_t[]){__VA_ARGS__},                                                   \
                sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)})
#define NO_OPERANDS ((Operands){0})

uint32_t spirv_new_id(SpirvModule *module);

// An instruction is begun with its first operands, and may get more until the next one is begun.
size_t spirv_emit(SpirvModule *module, SpirvSection section, SpvOp op, Operands operands);
void spirv_append(SpirvModule *module, SpirvSection section, size_t start, Operands operands);
void spirv_append_string(SpirvModule *module, SpirvSection section, size_t start, const char *text);

// The id that is kept under this key, which is 0 until the caller sets it.
uint32_t *spirv_known_id(SpirvModule *module, SpvOp op, Operands key);

// These do nothing the second time. `extension` is NULL for a capability of SPIR-V 1.3 itself.
void spirv_require(SpirvModule *module, SpvCapability capability, const char *extension);
uint32_t spirv_glsl_instructions(SpirvModule *module);
uint32_t spirv_declare_type(SpirvModule *module, SpvOp op, Operands operands);

// Integers are all unsigned. The caller requires whatever capability the type needs.
uint32_t spirv_scalar_type(SpirvModule *module, IrType type);
uint32_t spirv_words_type(SpirvModule *module, unsigned count); // one i32, or a vector of them
uint32_t spirv_pointer_type(SpirvModule *module, SpvStorageClass storage, uint32_t pointee);
uint32_t spirv_constant(SpirvModule *module, IrType type, uint64_t bits);
uint32_t spirv_word(SpirvModule *module, uint32_t value);

uint32_t spirv_variable(SpirvModule *module, SpvStorageClass storage, uint32_t type);

SpirvCode spirv_finish(SpirvModule *module);
