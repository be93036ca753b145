// Reads what serialize.c writes, and trusts none of it. Every number is read against a limit, and
// no count may exceed the bytes that are left. After the first fault all reads give 0.
#include "compiler/ir/format/serialize.h"

#include "compiler/ir/builder.h"
#include "compiler/ir/format/migrate.h"
#include "compiler/ir/format/numbering.h"
#include "compiler/ir/validate.h"

enum {
    ARGUMENT_BLOCK_LIMIT = 1 << 30,
};

// An operand, filled in once all of the function's instructions exist.
typedef struct OperandLink {
    IrInstr **operand;
    uint64_t number;
} OperandLink;

typedef struct Reader {
    Arena *arena;
    Arena *scratch;
    const uint8_t *at;
    size_t left;
    unsigned version;
    bool has_failed;
    IrModule *module;
    IrInstrList instrs; // of the function at hand, in text order
    ARRAY(OperandLink) links;
} Reader;

static bool require(Reader *reader, bool holds)
{
    if (!holds) {
        reader->has_failed = true;
        reader->left = 0;
    }
    return !reader->has_failed;
}

static uint64_t read_number(Reader *reader, uint64_t largest)
{
    uint64_t value = 0;
    for (unsigned shift = 0; require(reader, reader->left > 0 && shift < 64); shift += 7) {
        uint8_t byte = *reader->at++;
        reader->left--;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return require(reader, value <= largest) ? value : 0;
        }
    }
    return 0;
}

static bool read_bool(Reader *reader)
{
    return read_number(reader, 1);
}

static uint32_t read_word(Reader *reader)
{
    return (uint32_t)read_number(reader, UINT32_MAX);
}

static size_t read_count(Reader *reader)
{
    size_t count = read_word(reader);
    return require(reader, count <= reader->left) ? count : 0;
}

// Whether an index below `count` was read.
static bool read_index(Reader *reader, size_t count, uint32_t *index)
{
    *index = read_word(reader);
    return require(reader, *index < count);
}

static char *read_bytes(Reader *reader, size_t size)
{
    if (!require(reader, size <= reader->left)) {
        size = 0;
    }
    char *bytes = arena_copy_text(reader->arena, (const char *)reader->at, size);
    reader->at += size;
    reader->left -= size;
    return bytes;
}

static const char *read_string(Reader *reader)
{
    return read_bytes(reader, read_count(reader));
}

static unsigned choose(Reader *reader, const Numbering *numbering, uint64_t number)
{
    return numbering->values[require(reader, number < numbering->count) ? number : 0];
}

static unsigned read_choice(Reader *reader, const Numbering *numbering)
{
    return choose(reader, numbering, read_word(reader));
}

static IrType read_type(Reader *reader)
{
    return (IrType)read_choice(reader, &stored_types);
}

static IrVariable read_variable(Reader *reader)
{
    IrVariable variable = {.name = read_string(reader)};
    variable.size = read_word(reader);
    variable.alignment = read_word(reader);
    require(reader, is_power_of_two(variable.alignment));
    return variable;
}

static void read_contents(Reader *reader, IrVariable *variable)
{
    const IrVariableList *variables = &reader->module->variables;
    variable->is_external = read_bool(reader);
    variable->is_weak = reader->version >= 3 && read_bool(reader);
    if (reader->version >= 2) {
        bool is_global = read_bool(reader);
        variable->space = is_global ? IR_GLOBAL : IR_CONSTANT_SPACE;
        variable->zero_tail = (uint32_t)read_number(reader, is_global ? variable->size : 0);
    }
    if (!read_bool(reader)) {
        return;
    }
    variable->contents = (const uint8_t *)read_bytes(reader, variable->size - variable->zero_tail);
    unsigned pointer_size = ir_type_bits(reader->module->pointer_int) / 8;
    for (size_t count = read_count(reader); count > 0; count--) {
        IrRelocation relocation = {.offset = read_word(reader)};
        require(reader, (uint64_t)relocation.offset + pointer_size <= variable->size);
        uint32_t target = 0;
        if (!read_index(reader, variables->count, &target)) {
            return;
        }
        relocation.target = variables->items[target];
        relocation.addend = (int64_t)read_number(reader, UINT64_MAX);
        ARRAY_PUSH(reader->arena, &variable->relocations, relocation);
    }
}

static void read_function_head(Reader *reader)
{
    IrFunction *function = ir_module_add_function(reader->module, read_string(reader));
    function->is_defined = read_bool(reader);
    function->is_external = read_bool(reader);
    function->is_weak = reader->version >= 3 && read_bool(reader);
    function->is_library = reader->version >= 3 && read_bool(reader);
    function->return_type = read_type(reader);
    for (size_t count = read_count(reader); count > 0; count--) {
        ARRAY_PUSH(reader->arena, &function->parameters, read_type(reader));
    }
}

static void read_operand(Reader *reader, IrFunction *function, IrInstr **operand)
{
    uint64_t code = read_number(reader, UINT64_MAX);
    unsigned first_distance = reader->version >= 3 ? FIRST_DISTANCE_CODE : OLD_FIRST_DISTANCE_CODE;
    if (code < first_distance) {
        IrType type = (IrType)choose(reader, &stored_types, code);
        if (require(reader, type != IR_VOID)) {
            *operand = ir_constant(function, type, read_number(reader, UINT64_MAX));
        }
        return;
    }
    code -= first_distance;
    uint64_t user = reader->instrs.count - 1;
    OperandLink link = {operand, code % 2 ? user + code / 2 : user - code / 2};
    ARRAY_PUSH(reader->scratch, &reader->links, link);
}

// Formats 1 and 2 have a number even where the op has no field.
static void read_plain_field(Reader *reader, IrInstr *instr)
{
    IrField field = ir_ops[instr->op].field;
    bool is_old = reader->version < 3;
    uint32_t number = is_old || field != IR_FIELD_NONE ? read_word(reader) : 0;
    if (is_old && migrate_field(instr, number)) {
        return;
    }
    const Numbering *numbering = numbering_of_field(field);
    ir_set_field(instr, numbering ? choose(reader, numbering, number) : number);
}

static void read_fields(Reader *reader, const IrFunction *function, IrInstr *instr)
{
    const IrModule *module = reader->module;
    uint32_t index = 0;
    if (instr->op == IR_ADDRESS) {
        const IrVariableList *list = read_bool(reader) ? &module->variables : &function->variables;
        instr->variable = read_index(reader, list->count, &index) ? list->items[index] : NULL;
    } else if (instr->op == IR_CALL) {
        bool exists = read_index(reader, module->functions.count, &index);
        instr->callee = exists ? module->functions.items[index] : NULL;
    } else if (ir_ops[instr->op].field == IR_FIELD_IMAGE) {
        instr->image.kind = (uint8_t)read_choice(reader, &stored_image_kinds);
        instr->image.texel = (uint8_t)read_choice(reader, &stored_texels);
        instr->image.channel = (uint8_t)read_number(reader, IR_CHANNEL_COUNT - 1);
    } else {
        read_plain_field(reader, instr);
    }
    if (ir_is_access(instr)) {
        instr->space = (IrSpace)read_choice(reader, &stored_spaces);
        instr->is_volatile = read_bool(reader);
        instr->alignment = (uint8_t)read_number(reader, IR_LARGEST_ALIGNMENT);
    }
}

static void read_block(Reader *reader, IrFunction *function, IrBlock *block, unsigned depth)
{
    require(reader, depth <= IR_DEEPEST_NESTING);
    IrBuilder builder = ir_builder_at_end(function, block);
    for (;;) {
        IrOp op = (IrOp)read_choice(reader, &stored_ops);
        if (op == IR_CONSTANT) {
            return;
        }
        IrType type = read_type(reader);
        builder.location = (IrLocation){.line = read_word(reader)};
        if (builder.location.line != 0) {
            builder.location.file = read_word(reader);
            require(reader, builder.location.file < MAX(reader->module->files.count, 1));
        }
        int fixed_count = ir_ops[op].operand_count;
        size_t operand_count = fixed_count < 0 ? read_count(reader) : (size_t)fixed_count;
        IrInstr *instr = ir_build(&builder, op, type, operand_count, NULL);
        ARRAY_PUSH(reader->scratch, &reader->instrs, instr);
        for (size_t i = 0; i < operand_count; i++) {
            read_operand(reader, function, &instr->operands[i]);
        }
        read_fields(reader, function, instr);
        for (int i = 0; instr->blocks && i < IR_BLOCK_COUNT; i++) {
            read_block(reader, function, &instr->blocks[i], depth + 1);
        }
    }
}

static void read_function_body(Reader *reader, IrFunction *function)
{
    for (size_t count = read_count(reader); count > 0 && !reader->has_failed; count--) {
        IrVariable head = read_variable(reader);
        IrSpace space = read_bool(reader) ? IR_LOCAL : IR_PRIVATE;
        ir_variable_create(function, head.name, space, head.size, head.alignment);
    }
    reader->instrs.count = 0;
    reader->links.count = 0;
    read_block(reader, function, &function->body, 0);
    for (size_t i = 0; i < reader->links.count; i++) {
        OperandLink link = reader->links.items[i];
        if (require(reader, link.number < reader->instrs.count)) {
            *link.operand = reader->instrs.items[link.number];
        }
    }
    require(reader, !reader->has_failed && !ir_validate(reader->scratch, function));
}

// Whether the runtime can write such an argument into its slot.
static bool has_room_for_kind(const IrArgument *argument)
{
    switch (argument->kind) {
    case IR_ARGUMENT_VALUE:
        return true;
    case IR_ARGUMENT_SAMPLER:
        return argument->size >= sizeof(uint32_t);
    case IR_ARGUMENT_IMAGE:
        return argument->size >= IR_IMAGE_HEADER_OFFSET + sizeof(IrImageHeader);
    default:
        return argument->size >= IR_POINTER_SLOT_SIZE;
    }
}

static IrArgument read_argument(Reader *reader, IrArgumentKind kind, uint32_t block_size)
{
    IrArgument argument = {.kind = kind};
    argument.offset = (uint32_t)read_number(reader, block_size);
    argument.size = (uint32_t)read_number(reader, block_size - argument.offset);
    argument.space = (IrSpace)read_choice(reader, &stored_spaces);
    argument.image_kind = (IrImageKind)read_choice(reader, &stored_image_kinds);
    argument.access = (IrImageAccess)read_choice(reader, &stored_image_accesses);
    argument.name = read_string(reader);
    argument.type_name = read_string(reader);
    argument.is_const = read_bool(reader);
    argument.is_restrict = read_bool(reader);
    argument.is_volatile = read_bool(reader);
    argument.is_queue = reader->version >= 3 && read_bool(reader);
    require(reader,
            !argument.is_queue || (kind == IR_ARGUMENT_VALUE && argument.size == sizeof(uint64_t)));
    require(reader, argument.offset % IR_POINTER_SLOT_SIZE == 0 && argument.space != IR_GENERIC &&
                        has_room_for_kind(&argument));
    return argument;
}

// A pointer is read whole from its slot, and any other value from the bytes that are no pointer.
static bool reads_an_argument(const IrKernel *kernel, const IrInstr *instr)
{
    const IrArgument *argument = ir_argument_at(kernel, instr->argument_offset);
    if (!argument) {
        return false;
    }
    uint32_t start = instr->argument_offset - argument->offset;
    uint32_t size = ir_type_size(kernel->entry, instr->type);
    bool has_pointer = argument->kind != IR_ARGUMENT_VALUE && argument->kind != IR_ARGUMENT_SAMPLER;
    if (instr->type == IR_POINTER) {
        return has_pointer && start == 0;
    }
    return (!has_pointer || start >= IR_POINTER_SLOT_SIZE) && start % size == 0 &&
           size <= argument->size - start;
}

// A kernel's entry is its own, nothing calls it, and no other function reads arguments.
static void check_entries(Reader *reader)
{
    const IrModule *module = reader->module;
    const IrKernel **owners =
        ARENA_ARRAY(reader->scratch, const IrKernel *, module->functions.count);
    for (size_t i = 0; i < module->kernels.count; i++) {
        const IrFunction *entry = module->kernels.items[i]->entry;
        require(reader, !owners[entry->id] && entry->is_defined && !entry->is_external &&
                            entry->parameters.count == 0 && entry->return_type == IR_VOID);
        owners[entry->id] = module->kernels.items[i];
    }
    for (size_t i = 0; i < module->functions.count && !reader->has_failed; i++) {
        for (const IrInstr *instr = module->functions.items[i]->body.first; instr;
             instr = ir_walk(instr)) {
            if (instr->op == IR_ARGUMENT) {
                require(reader, owners[i] && reads_an_argument(owners[i], instr));
            } else if (instr->op == IR_CALL) {
                require(reader, !owners[instr->callee->id]);
            }
        }
    }
}

static void read_arguments(Reader *reader, IrKernel *kernel)
{
    uint32_t end = 0;
    for (size_t count = read_count(reader); count > 0 && !reader->has_failed; count--) {
        uint32_t number = read_word(reader);
        // The earlier formats could end with printf's buffer, which ir_finish_module adds again.
        bool is_hidden = reader->version < 3 && number == OLD_PRINTF_ARGUMENT && count == 1;
        IrArgumentKind kind = is_hidden
                                  ? IR_ARGUMENT_BUFFER
                                  : (IrArgumentKind)choose(reader, &stored_argument_kinds, number);
        IrArgument argument = read_argument(reader, kind, kernel->argument_block_size);
        require(reader, argument.offset >= end);
        end = argument.offset + argument.size;
        if (!is_hidden) {
            ARRAY_PUSH(reader->arena, &kernel->arguments, argument);
        }
    }
}

static bool has_arguments_of_block(const IrKernel *kernel)
{
    bool has_them = kernel->arguments.count > 0;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        has_them &=
            kernel->arguments.items[i].kind == (i == 0 ? IR_ARGUMENT_VALUE : IR_ARGUMENT_LOCAL);
    }
    return has_them;
}

static void read_kernel(Reader *reader)
{
    IrModule *module = reader->module;
    IrKernel *kernel = ARENA_NEW(reader->arena, IrKernel);
    kernel->name = read_string(reader);
    kernel->attributes = read_string(reader);
    uint32_t entry = 0;
    if (!read_index(reader, module->functions.count, &entry)) {
        return;
    }
    kernel->entry = module->functions.items[entry];
    kernel->argument_block_size = (uint32_t)read_number(reader, ARGUMENT_BLOCK_LIMIT);
    for (size_t i = 0; i < COUNT_OF(kernel->required_size); i++) {
        kernel->required_size[i] = read_word(reader);
    }
    if (reader->version >= 3) {
        uint32_t size = read_word(reader);
        require(reader, size == 0 || size == HALF_SUB_GROUP || is_requirable_sub_group_size(size));
        kernel->required_sub_group_size = size;
        kernel->is_block = read_bool(reader);
    } else {
        read_word(reader); // the local size, the private size, and whether it has a barrier
        read_word(reader);
        read_bool(reader);
    }
    read_arguments(reader, kernel);
    require(reader, !kernel->is_block || has_arguments_of_block(kernel));
    ARRAY_PUSH(reader->arena, &module->kernels, kernel);
}

static void read_module(Reader *reader)
{
    IrModule *module = ir_module_create(reader->arena, read_bool(reader) ? IR_I64 : IR_I32);
    reader->module = module;
    module->allows_non_uniform_groups = reader->version >= 2 && read_bool(reader);
    for (size_t count = read_count(reader); count > 0 && !reader->has_failed; count--) {
        ARRAY_PUSH(reader->arena, &module->files, read_string(reader));
    }
    for (size_t count = read_count(reader); count > 0 && !reader->has_failed; count--) {
        IrVariable head = read_variable(reader);
        ir_module_add_variable(module, head.name, IR_CONSTANT_SPACE, head.size, head.alignment);
    }
    for (size_t i = 0; i < module->variables.count; i++) {
        read_contents(reader, module->variables.items[i]);
    }
    for (size_t count = read_count(reader); count > 0 && !reader->has_failed; count--) {
        read_function_head(reader);
    }
    for (size_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->is_defined) {
            read_function_body(reader, module->functions.items[i]);
        }
    }
    for (size_t count = read_count(reader); count > 0 && !reader->has_failed; count--) {
        read_kernel(reader);
    }
    check_entries(reader);
    if (reader->version < 3 && !reader->has_failed) {
        migrate_module(module);
    }
}

IrModule *ir_deserialize(Arena *arena, const void *bytes, size_t size, unsigned version)
{
    if (size == 0) {
        return NULL;
    }
    Reader reader = {.arena = arena,
                     .scratch = arena_create_scratch(arena),
                     .at = bytes,
                     .left = size,
                     .version = version};
    read_module(&reader);
    arena_destroy(reader.scratch);
    return require(&reader, reader.left == 0) ? reader.module : NULL;
}
