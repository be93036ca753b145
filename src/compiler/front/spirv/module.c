// Translates a module: first what it declares, in order, and then the functions and variables that
// its kernels and exports reach.
#include <string.h>

#include "compiler/front/spirv/translator.h"
#include "compiler/ir/validate.h"

enum {
    ADDRESSING_32 = 1,
    ADDRESSING_64 = 2,
    MEMORY_MODEL_OPENCL = 2,
};

static void check_memory_model(Translator *translator)
{
    uint32_t addressing = literal_operand(translator, 0);
    reject_unless(translator,
                  (addressing == ADDRESSING_32 || addressing == ADDRESSING_64) &&
                      literal_operand(translator, 1) == MEMORY_MODEL_OPENCL,
                  "the module is not for OpenCL");
    unsigned bits = addressing == ADDRESSING_32 ? 32 : 64;
    if (bits != translator->request->target->pointer_bits) {
        reject_op(translator, "the module has %u-bit pointers, and the device %u-bit ones", bits,
                  translator->request->target->pointer_bits);
    }
}

Value translate_op_requirement(Translator *translator)
{
    if (current_op(translator) == OpCapability) {
        require_capability(translator, literal_operand(translator, 0));
    } else if (current_op(translator) == OpMemoryModel) {
        check_memory_model(translator);
    } else {
        const char *name = reader_string(&translator->reader, translator->reader.at, 0);
        if (!spirv_has_extension(translator->request->target, name)) {
            reject_op(translator, "this device does not support %s", name);
        }
    }
    return (Value){0};
}

static void read_declaration(Translator *translator, const Instruction *instruction)
{
    begin_instruction(translator, instruction);
    if (instruction->op == OpString) {
        note_argument_type_names(translator, instruction);
    } else if (instruction->op != OpVariable && !has_no_effect(translator, instruction)) {
        bool may_stand_here = is_module_level(instruction) || instruction->op == OpUndef;
        reject_unless(translator, may_stand_here || !reader_op_name(instruction->op),
                      "it cannot stand outside a function");
        run_handler(translator, instruction);
    }
}

static void read_declarations(Translator *translator)
{
    Reader *reader = &translator->reader;
    bool has_memory_model = false;
    const Instruction *function = NULL; // whose body this is
    for (size_t i = 0; i < reader->instructions.count; i++) {
        const Instruction *instruction = &reader->instructions.items[i];
        reader->at = instruction;
        has_memory_model |= instruction->op == OpMemoryModel;
        if (instruction->op == OpFunction) {
            reject_unless(translator, !function, "the function before it has no end");
            function = instruction;
        } else if (function) {
            reject_unless(translator, reader_op_name(instruction->op),
                          "AnyCL does not support this instruction");
            function = instruction->op == OpFunctionEnd ? NULL : function;
        } else {
            read_declaration(translator, instruction);
        }
    }
    reader->at = function;
    reject_unless(translator, !function, "the module ends within the function");
    reject_unless(translator, has_memory_model, "has no OpMemoryModel");
}

static bool is_export(Translator *translator, const Instruction *instruction)
{
    if (instruction->op != OpFunction && instruction->op != OpVariable) {
        return false;
    }
    const Decorations *decorations = decorations_of(translator, instruction->result);
    return decorations->linkage_name && decorations->linkage != LINKAGE_IMPORT;
}

static void reach_roots(Translator *translator)
{
    Reader *reader = &translator->reader;
    for (size_t i = 0; i < reader->instructions.count; i++) {
        const Instruction *instruction = &reader->instructions.items[i];
        reader->at = instruction;
        if (instruction->op == OpEntryPoint) {
            define_kernel(translator, instruction);
        } else if (translator->request->is_whole_program || !is_export(translator, instruction)) {
            continue;
        } else if (instruction->op == OpFunction) {
            reach_function(translator, instruction->result);
        } else {
            constant_of_id(translator, instruction->result);
        }
    }
}

static void begin(Translator *translator, Arena *arena)
{
    const SpirvRequest *request = translator->request;
    Arena *scratch = translator->scratch;
    IrModule *module = ir_module_create(arena, ir_integer_type(request->target->pointer_bits));
    module->allows_non_uniform_groups = !request->options->uniform_work_group_size;
    translator->module = module;
    translator->meanings = ARENA_ARRAY(scratch, Meaning *, translator->reader.id_bound);
    translator->routines = routines_for_module(scratch, module, request->options, request->target);

    Text *log = arena_copy(scratch, &(Text){.arena = scratch}, sizeof *log);
    Sources *sources = sources_create(scratch, request->options, log);
    translator->lowering = lowering_create(scratch, module, NULL, sources, request->target);
    translator->builder = &translator->lowering->builder;
    IrFunction *folding = ir_function_create(scratch, "constants", module->pointer_int);
    *translator->builder = ir_builder_at_end(folding, &folding->body);

    const Type *word = type_basic(TYPE_UINT);
    SpirvType word_type = {.op = OpTypeInt, .c = word, .dense = word};
    translator->word_type = arena_copy(scratch, &word_type, sizeof word_type);
    for (size_t i = 0; i < request->source.specialization_count; i++) {
        const SpirvSpecialization *given = &request->source.specializations[i];
        if (given->is_set) {
            map_put(scratch, &translator->specializations, &given->id, sizeof given->id,
                    (void *)given);
        }
    }
}

// The handlers check types, but the module comes from outside, so a second look is worth its time.
static void validate(Translator *translator)
{
    const IrModule *module = translator->module;
    for (size_t i = 0; i < module->functions.count; i++) {
        const IrFunction *function = module->functions.items[i];
        const char *fault =
            function->is_library ? NULL : ir_validate(translator->scratch, function);
        if (fault) {
            arena_fail(translator->scratch, "internal error after reading SPIR-V: %s", fault);
        }
    }
}

IrModule *spirv_translate(Arena *arena, const SpirvRequest *request)
{
    Translator translator = {.scratch = arena_create_scratch(arena), .request = request};
    translator.reader =
        reader_open(translator.scratch, request->source.bytes, request->source.size);
    begin(&translator, arena);
    find_lines(&translator);
    read_declarations(&translator);
    reach_roots(&translator);
    for (size_t i = 0; i < translator.pending.count; i++) {
        const Instruction *definition = translator.pending.items[i];
        if (definition->op == OpFunction) {
            define_function(&translator, definition);
        } else {
            define_variable(&translator, definition);
        }
    }
    place_local_variables(&translator);
    validate(&translator);
    arena_destroy(translator.scratch);
    return translator.module;
}
