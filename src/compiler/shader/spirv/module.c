#include "compiler/shader/spirv/module.h"

#include <string.h>

enum {
    VERSION_1_3 = 0x10300,
    LONGEST_INSTRUCTION = 0xffff, // in words
    LARGEST_ID_BOUND = 0x3fffff,
    LONGEST_KEY = 8,
};

uint32_t spirv_new_id(SpirvModule *module)
{
    if (module->last_id + 1 == LARGEST_ID_BOUND) {
        arena_fail(module->arena, "the shader has too many values for SPIR-V");
    }
    return ++module->last_id;
}

void spirv_append(SpirvModule *module, SpirvSection section, size_t start, Operands operands)
{
    SpirvWords *words = &module->sections[section];
    if (words->count - start + operands.count > LONGEST_INSTRUCTION) {
        arena_fail(module->arena, "an instruction has too many operands for SPIR-V");
    }
    for (size_t i = 0; i < operands.count; i++) {
        ARRAY_PUSH(module->arena, words, operands.words[i]);
    }
    words->items[start] += (uint32_t)operands.count << SpvWordCountShift;
}

size_t spirv_emit(SpirvModule *module, SpirvSection section, SpvOp op, Operands operands)
{
    size_t start = module->sections[section].count;
    ARRAY_PUSH(module->arena, &module->sections[section], 1U << SpvWordCountShift | op);
    spirv_append(module, section, start, operands);
    return start;
}

void spirv_append_string(SpirvModule *module, SpirvSection section, size_t start, const char *text)
{
    size_t length = strlen(text);
    for (size_t done = 0; done <= length; done += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, text + done, MIN(length - done, sizeof word));
        spirv_append(module, section, start, OPERANDS(word));
    }
}

uint32_t *spirv_known_id(SpirvModule *module, SpvOp op, Operands key)
{
    uint32_t words[LONGEST_KEY] = {op};
    for (size_t i = 0; i < key.count; i++) {
        words[1 + i] = key.words[i];
    }
    size_t size = (1 + key.count) * sizeof(uint32_t);
    uint32_t *id = map_get(&module->declared, words, size);
    if (!id) {
        id = ARENA_NEW(module->arena, uint32_t);
        map_put(module->arena, &module->declared, words, size, id);
    }
    return id;
}

void spirv_require(SpirvModule *module, SpvCapability capability, const char *extension)
{
    uint32_t *is_required = spirv_known_id(module, SpvOpCapability, OPERANDS(capability));
    if (!*is_required) {
        *is_required = true;
        spirv_emit(module, SECTION_CAPABILITIES, SpvOpCapability, OPERANDS(capability));
    }
    if (extension && !map_get_string(&module->declared, extension)) {
        map_put_string(module->arena, &module->declared, extension, is_required);
        size_t start = spirv_emit(module, SECTION_EXTENSIONS, SpvOpExtension, NO_OPERANDS);
        spirv_append_string(module, SECTION_EXTENSIONS, start, extension);
    }
}

uint32_t spirv_glsl_instructions(SpirvModule *module)
{
    uint32_t *id = spirv_known_id(module, SpvOpExtInstImport, NO_OPERANDS);
    if (!*id) {
        *id = spirv_new_id(module);
        size_t start = spirv_emit(module, SECTION_IMPORTS, SpvOpExtInstImport, OPERANDS(*id));
        spirv_append_string(module, SECTION_IMPORTS, start, "GLSL.std.450");
    }
    return *id;
}

uint32_t spirv_declare_type(SpirvModule *module, SpvOp op, Operands operands)
{
    uint32_t *id = spirv_known_id(module, op, operands);
    if (!*id) {
        *id = spirv_new_id(module);
        size_t start = spirv_emit(module, SECTION_GLOBALS, op, OPERANDS(*id));
        spirv_append(module, SECTION_GLOBALS, start, operands);
    }
    return *id;
}

uint32_t spirv_scalar_type(SpirvModule *module, IrType type)
{
    if (type == IR_VOID || type == IR_BOOL) {
        return spirv_declare_type(module, type == IR_VOID ? SpvOpTypeVoid : SpvOpTypeBool,
                                  NO_OPERANDS);
    }
    if (ir_type_is_float(type)) {
        return spirv_declare_type(module, SpvOpTypeFloat, OPERANDS(ir_type_bits(type)));
    }
    return spirv_declare_type(module, SpvOpTypeInt, OPERANDS(ir_type_bits(type), false));
}

uint32_t spirv_words_type(SpirvModule *module, unsigned count)
{
    uint32_t word = spirv_scalar_type(module, IR_I32);
    return count == 1 ? word : spirv_declare_type(module, SpvOpTypeVector, OPERANDS(word, count));
}

uint32_t spirv_pointer_type(SpirvModule *module, SpvStorageClass storage, uint32_t pointee)
{
    return spirv_declare_type(module, SpvOpTypePointer, OPERANDS(storage, pointee));
}

uint32_t spirv_constant(SpirvModule *module, IrType type, uint64_t bits)
{
    const uint32_t halves[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    uint32_t *id = spirv_known_id(module, SpvOpConstant, OPERANDS(type, halves[0], halves[1]));
    if (*id) {
        return *id;
    }
    uint32_t type_id = spirv_scalar_type(module, type);
    *id = spirv_new_id(module);
    if (type == IR_BOOL) {
        spirv_emit(module, SECTION_GLOBALS, bits ? SpvOpConstantTrue : SpvOpConstantFalse,
                   OPERANDS(type_id, *id));
    } else {
        size_t start = spirv_emit(module, SECTION_GLOBALS, SpvOpConstant, OPERANDS(type_id, *id));
        spirv_append(module, SECTION_GLOBALS, start,
                     (Operands){halves, ir_type_bits(type) > 32 ? 2 : 1});
    }
    return *id;
}

uint32_t spirv_word(SpirvModule *module, uint32_t value)
{
    return spirv_constant(module, IR_I32, value);
}

uint32_t spirv_variable(SpirvModule *module, SpvStorageClass storage, uint32_t type)
{
    uint32_t pointer = spirv_pointer_type(module, storage, type);
    uint32_t id = spirv_new_id(module);
    spirv_emit(module, storage == SpvStorageClassFunction ? SECTION_CODE : SECTION_GLOBALS,
               SpvOpVariable, OPERANDS(pointer, id, storage));
    return id;
}

SpirvCode spirv_finish(SpirvModule *module)
{
    const uint32_t header[] = {SpvMagicNumber, VERSION_1_3, 0, module->last_id + 1, 0};
    size_t count = COUNT_OF(header);
    for (SpirvSection section = 0; section < SECTION_COUNT; section++) {
        count += module->sections[section].count;
    }
    uint32_t *words = ARENA_ARRAY(module->arena, uint32_t, count);
    memcpy(words, header, sizeof header);
    uint32_t *end = words + COUNT_OF(header);
    for (SpirvSection section = 0; section < SECTION_COUNT; section++) {
        const SpirvWords *part = &module->sections[section];
        if (part->count > 0) {
            memcpy(end, part->items, part->count * sizeof *end);
            end += part->count;
        }
    }
    return (SpirvCode){words, count};
}
