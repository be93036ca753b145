// Entry points. Each is described as the kernel of OpenCL C that it stands for, which lowering then
// gives its arguments and its entry function.
#include <string.h>

#include "compiler/front/spirv/translator.h"

enum {
    MODEL_KERNEL = 6,
    MODE_LOCAL_SIZE = 17,
    MODE_INITIALIZER = 33,
    MODE_FINALIZER = 34,
    MODE_SUB_GROUP_SIZE = 35,
    MODE_LOCAL_SIZE_ID = 38,
    ARGUMENTS_SIZE_LIMIT = 1 << 16, // far above what any device takes
};

// Clang's translator keeps the source's spellings in a string: "kernel_arg_type.NAME.int*,float,".
void note_argument_type_names(Translator *translator, const Instruction *string)
{
    static const char prefix[] = "kernel_arg_type.";
    const char *text = reader_string(&translator->reader, string, 0);
    if (strncmp(text, prefix, strlen(prefix)) != 0) {
        return;
    }
    const char *name = text + strlen(prefix);
    size_t length = strcspn(name, ".");
    if (name[length]) {
        map_put(translator->scratch, &translator->argument_type_names, name, length,
                (void *)(name + length + 1));
    }
}

static void respell_types(Translator *translator, IrKernel *kernel)
{
    const char *names =
        map_get(&translator->argument_type_names, kernel->name, strlen(kernel->name));
    for (size_t i = 0; names && i < kernel->arguments.count && strchr(names, ','); i++) {
        size_t length = strcspn(names, ",");
        kernel->arguments.items[i].type_name =
            arena_copy_text(translator->module->arena, names, length);
        names += length + 1;
    }
}

static const Type *pointer_argument(Translator *translator, const SpirvType *pointer,
                                    const Decorations *decorations)
{
    Arena *arena = translator->scratch;
    const SpirvType *pointee = pointee_of(translator, pointer);
    if (decorations->is_by_value) {
        reject_unless(translator, pointer->space == IR_PRIVATE || pointer->space == IR_GENERIC,
                      "only private memory can be passed by value");
        Type *object =
            type_copy(arena, wrap_in_struct(translator, sized_type(translator, pointee)->dense));
        object->alignment = type_alignment(pointee->c);
        object->spelling = pointee->c->spelling ? pointee->c->spelling : object->spelling;
        return object;
    }
    reject_unless(translator, pointer->space != IR_PRIVATE && pointer->space != IR_GENERIC,
                  "a kernel's pointers must be to global, constant or local memory");
    Qualifiers target = {.is_const = decorations->is_const,
                         .is_volatile = decorations->is_volatile,
                         .has_space = true,
                         .space = pointer->space};
    const Type *type = type_pointer(arena, type_qualified(arena, signed_if(true, pointee), target),
                                    pointer->c->size);
    return type_qualified(arena, type, (Qualifiers){.is_restrict = decorations->is_restrict});
}

// Whether the host can give the bytes of such a value.
static bool is_plain_data(const SpirvType *type)
{
    return type->op == OpTypePointer || type->op == OpTypeStruct || type->op == OpTypeArray ||
           has_lanes_of(type, OpTypeInt) || has_lanes_of(type, OpTypeFloat);
}

static Symbol *describe_parameter(Translator *translator, const Instruction *parameter,
                                  size_t index)
{
    translator->reader.at = parameter;
    const SpirvType *type = outside_type(result_type(translator));
    const Decorations *decorations = decorations_of(translator, parameter->result);
    reject_unless(translator,
                  is_plain_data(type) || type_is_memory_object(type->c) ||
                      type->op == OpTypeSampler || type->op == OpTypeQueue,
                  "a kernel cannot take an argument of this type");
    Symbol *symbol = ARENA_NEW(translator->scratch, Symbol);
    symbol->name = ARENA_NEW(translator->scratch, Name);
    symbol->name->text =
        decorations->name ? decorations->name : text_format(translator->scratch, "arg%zu", index);
    symbol->type = type->op == OpTypePointer ? pointer_argument(translator, type, decorations)
                   : type->op == OpTypeArray ? wrap_in_struct(translator, type->c)
                                             : signed_if(true, type);
    return symbol;
}

static const SymbolList *describe_parameters(Translator *translator, const Instruction *function)
{
    const SpirvType *signature = signature_of(translator, function);
    reject_unless(translator, signature->element->op == OpTypeVoid, "a kernel must return void");
    SymbolList *parameters = ARENA_NEW(translator->scratch, SymbolList);
    const Instruction *parameter = function;
    uint64_t size = 0;
    for (size_t i = 0; i < signature->members.count; i++) {
        parameter = next_parameter(translator, parameter, signature->members.items[i]);
        Symbol *symbol = describe_parameter(translator, parameter, i);
        size += type_size(symbol->type);
        reject_unless(translator, size <= ARGUMENTS_SIZE_LIMIT,
                      "the kernel's arguments are too large");
        ARRAY_PUSH(translator->scratch, parameters, symbol);
    }
    return parameters;
}

static void require_local_size(Translator *translator, Function *kernel, bool is_by_id)
{
    for (uint32_t i = 0; i < COUNT_OF(kernel->required_size); i++) {
        uint64_t size =
            is_by_id ? constant_operand(translator, 2 + i) : literal_operand(translator, 2 + i);
        reject_unless(translator, size > 0 && size <= INT32_MAX,
                      "a work-group cannot have that size");
        kernel->required_size[i] = (uint32_t)size;
    }
}

// The other modes are hints, or ask for what holds anyway.
static void apply_mode(Translator *translator, Function *kernel)
{
    uint32_t mode = literal_operand(translator, 1);
    reject_unless(translator, mode != MODE_INITIALIZER && mode != MODE_FINALIZER,
                  "program-scope constructors and destructors are not supported");
    if (mode == MODE_LOCAL_SIZE || mode == MODE_LOCAL_SIZE_ID) {
        require_local_size(translator, kernel, mode == MODE_LOCAL_SIZE_ID);
    } else if (mode == MODE_SUB_GROUP_SIZE) {
        kernel->required_sub_group_size = literal_operand(translator, 2);
        reject_unless(translator, is_requirable_sub_group_size(kernel->required_sub_group_size),
                      "a sub-group can be required to have 8, 16 or 32 items");
    }
}

void define_kernel(Translator *translator, const Instruction *entry_point)
{
    translator->reader.at = entry_point;
    reject_unless(translator, literal_operand(translator, 0) == MODEL_KERNEL,
                  "it is a graphics or compute shader, and not an OpenCL kernel");
    SpirvId id = literal_operand(translator, 1);
    if (is_block_function(translator, id)) {
        return; // Clang lists these as entry points, though only kernels can launch them
    }
    const char *name = reader_string(&translator->reader, entry_point, 2);
    if (map_get_string(&translator->kernel_names, name)) {
        reject_op(translator, "'%s' names more than one kernel", name);
    }
    map_put_string(translator->scratch, &translator->kernel_names, name, (void *)entry_point);

    reach_function(translator, id);
    Function function = {.is_kernel = true, .lowered = meaning_of(translator, id)->outside};
    const SymbolList *parameters =
        describe_parameters(translator, reader_definition(&translator->reader, id));
    const Decorations *decorations = decorations_of(translator, id);
    for (size_t i = 0; i < decorations->execution_modes.count; i++) {
        translator->reader.at = decorations->execution_modes.items[i];
        apply_mode(translator, &function);
    }
    Symbol symbol = {
        .kind = SYMBOL_FUNCTION,
        .type = type_function(translator->scratch, type_basic(TYPE_VOID), parameters),
        .function = &function,
    };
    lower_kernel(translator->lowering, &symbol);
    translator->lowering->function = NULL;

    IrModule *module = translator->module;
    IrKernel *kernel = module->kernels.items[module->kernels.count - 1];
    kernel->name = arena_copy_string(module->arena, name);
    kernel->entry->name = text_format(module->arena, "%s.entry", name);
    respell_types(translator, kernel);
    translator->finished_instr_count += kernel->entry->id_count;
    begin_instruction(translator, entry_point);
}
