// Writes a module, in the order that deserialize.c reads it: files, variables, function heads,
// function bodies, kernels. A number takes seven bits a byte, low bits first, and a list or a
// string starts with its length. Equal modules give equal bytes, whatever ids their values have.
#include "compiler/ir/format/serialize.h"

#include <string.h>

#include "compiler/ir/format/numbering.h"

typedef struct Writer {
    Text *bytes;
    uint32_t *numbers; // by id: each instruction's place in text order
} Writer;

static void write_number(Writer *writer, uint64_t value)
{
    uint8_t bytes[10];
    size_t count = 0;
    for (; value >= 0x80; value >>= 7) {
        bytes[count++] = (uint8_t)(value | 0x80);
    }
    bytes[count++] = (uint8_t)value;
    text_append_bytes(writer->bytes, bytes, count);
}

static size_t number_of(const Writer *writer, const Numbering *numbering, unsigned value)
{
    const uint8_t *found = memchr(numbering->values, (int)value, numbering->count);
    if (!found) {
        arena_fail(writer->bytes->arena, "internal error: %s %u has no number in program binaries",
                   numbering->subject, value);
    }
    return (size_t)(found - numbering->values);
}

static void write_choice(Writer *writer, const Numbering *numbering, unsigned value)
{
    write_number(writer, number_of(writer, numbering, value));
}

static void write_string(Writer *writer, const char *string)
{
    string = string ? string : "";
    write_number(writer, strlen(string));
    text_append(writer->bytes, string);
}

static void write_variable(Writer *writer, const IrVariable *variable)
{
    write_string(writer, variable->name);
    write_number(writer, variable->size);
    write_number(writer, variable->alignment);
}

static void write_contents(Writer *writer, const IrVariable *variable)
{
    write_number(writer, variable->is_external);
    write_number(writer, variable->is_weak);
    write_number(writer, variable->space == IR_GLOBAL);
    write_number(writer, variable->zero_tail);
    write_number(writer, variable->contents != NULL);
    if (!variable->contents) {
        return;
    }
    text_append_bytes(writer->bytes, variable->contents, variable->size - variable->zero_tail);
    write_number(writer, variable->relocations.count);
    for (size_t i = 0; i < variable->relocations.count; i++) {
        const IrRelocation *relocation = &variable->relocations.items[i];
        write_number(writer, relocation->offset);
        write_number(writer, relocation->target->id);
        write_number(writer, (uint64_t)relocation->addend);
    }
}

static void write_function_head(Writer *writer, const IrFunction *function)
{
    write_string(writer, function->name);
    write_number(writer, function->is_defined);
    write_number(writer, function->is_external);
    write_number(writer, function->is_weak);
    write_number(writer, function->is_library);
    write_choice(writer, &stored_types, function->return_type);
    write_number(writer, function->parameters.count);
    for (size_t i = 0; i < function->parameters.count; i++) {
        write_choice(writer, &stored_types, function->parameters.items[i]);
    }
}

// A constant is its type and its bits. Any other value is its distance from the user, in text
// order, above the types: doubled if it lies behind, and doubled and one if it lies ahead.
static void write_operand(Writer *writer, const IrInstr *user, const IrInstr *value)
{
    if (ir_is_constant(value)) {
        write_choice(writer, &stored_types, value->type);
        write_number(writer, value->bits);
        return;
    }
    uint64_t from = writer->numbers[user->id];
    uint64_t to = writer->numbers[value->id];
    write_number(writer,
                 FIRST_DISTANCE_CODE + (to <= from ? 2 * (from - to) : 2 * (to - from) + 1));
}

static void write_fields(Writer *writer, const IrInstr *instr)
{
    IrField field = ir_ops[instr->op].field;
    if (instr->op == IR_ADDRESS) {
        write_number(writer, ir_is_program_scope(instr->variable));
        write_number(writer, instr->variable->id);
    } else if (instr->op == IR_CALL) {
        write_number(writer, instr->callee->id);
    } else if (field == IR_FIELD_IMAGE) {
        write_choice(writer, &stored_image_kinds, instr->image.kind);
        write_choice(writer, &stored_texels, instr->image.texel);
        write_number(writer, instr->image.channel);
    } else if (numbering_of_field(field)) {
        write_choice(writer, numbering_of_field(field), ir_field(instr));
    } else if (field != IR_FIELD_NONE) {
        write_number(writer, ir_field(instr));
    }
    if (ir_is_access(instr)) {
        write_choice(writer, &stored_spaces, instr->space);
        write_number(writer, instr->is_volatile);
        write_number(writer, instr->alignment);
    }
}

// A block ends with the op of a constant, which stands in none.
static void write_block(Writer *writer, const IrBlock *block)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        write_choice(writer, &stored_ops, instr->op);
        write_choice(writer, &stored_types, instr->type);
        write_number(writer, instr->location.line);
        if (instr->location.line != 0) {
            write_number(writer, instr->location.file);
        }
        if (ir_ops[instr->op].operand_count < 0) {
            write_number(writer, instr->operand_count);
        }
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            write_operand(writer, instr, instr->operands[i]);
        }
        write_fields(writer, instr);
        for (int i = 0; instr->blocks && i < IR_BLOCK_COUNT; i++) {
            write_block(writer, &instr->blocks[i]);
        }
    }
    write_choice(writer, &stored_ops, IR_CONSTANT);
}

static void write_function_body(Writer *writer, const IrFunction *function)
{
    write_number(writer, function->variables.count);
    for (size_t i = 0; i < function->variables.count; i++) {
        write_variable(writer, function->variables.items[i]);
        write_number(writer, function->variables.items[i]->space == IR_LOCAL);
    }
    Arena *scratch = arena_create_scratch(writer->bytes->arena);
    writer->numbers = ARENA_ARRAY(scratch, uint32_t, function->id_count);
    uint32_t count = 0;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        writer->numbers[instr->id] = count++;
    }
    write_block(writer, &function->body);
    arena_destroy(scratch);
}

static void write_argument(Writer *writer, const IrArgument *argument)
{
    write_choice(writer, &stored_argument_kinds, argument->kind);
    write_number(writer, argument->offset);
    write_number(writer, argument->size);
    write_choice(writer, &stored_spaces, argument->space);
    write_choice(writer, &stored_image_kinds, argument->image_kind);
    write_choice(writer, &stored_image_accesses, argument->access);
    write_string(writer, argument->name);
    write_string(writer, argument->type_name);
    write_number(writer, argument->is_const);
    write_number(writer, argument->is_restrict);
    write_number(writer, argument->is_volatile);
    write_number(writer, argument->is_queue);
}

// What ir_finish_module adds is left out, since it runs again after reading.
static void write_kernel(Writer *writer, const IrKernel *kernel)
{
    write_string(writer, kernel->name);
    write_string(writer, kernel->attributes);
    write_number(writer, kernel->entry->id);
    size_t count = ir_visible_argument_count(kernel);
    write_number(writer, count < kernel->arguments.count ? kernel->arguments.items[count].offset
                                                         : kernel->argument_block_size);
    for (size_t i = 0; i < COUNT_OF(kernel->required_size); i++) {
        write_number(writer, kernel->required_size[i]);
    }
    write_number(writer, kernel->required_sub_group_size);
    write_number(writer, kernel->is_block);
    write_number(writer, count);
    for (size_t i = 0; i < count; i++) {
        write_argument(writer, &kernel->arguments.items[i]);
    }
}

void ir_serialize(const IrModule *module, Text *bytes)
{
    Writer writer = {.bytes = bytes};
    write_number(&writer, module->pointer_int == IR_I64);
    write_number(&writer, module->allows_non_uniform_groups);
    write_number(&writer, module->files.count);
    for (size_t i = 0; i < module->files.count; i++) {
        write_string(&writer, module->files.items[i]);
    }
    write_number(&writer, module->variables.count);
    for (size_t i = 0; i < module->variables.count; i++) {
        write_variable(&writer, module->variables.items[i]);
    }
    for (size_t i = 0; i < module->variables.count; i++) {
        write_contents(&writer, module->variables.items[i]);
    }
    write_number(&writer, module->functions.count);
    for (size_t i = 0; i < module->functions.count; i++) {
        write_function_head(&writer, module->functions.items[i]);
    }
    for (size_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->is_defined) {
            write_function_body(&writer, module->functions.items[i]);
        }
    }
    write_number(&writer, module->kernels.count);
    for (size_t i = 0; i < module->kernels.count; i++) {
        write_kernel(&writer, module->kernels.items[i]);
    }
}
