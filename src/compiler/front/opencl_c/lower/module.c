// Lowers functions and program-scope variables from a work list, so that only what is reached is
// made.
#include <string.h>

#include "compiler/front/opencl_c/lower/lowering.h"
#include "compiler/ir/structurize.h"
#include "compiler/ir/validate.h"

enum {
    PROGRAM_INSTR_LIMIT = 2000000,
};

Lowering *lowering_create(Arena *scratch, IrModule *module, Parser *parser, Sources *sources,
                          const CompileTarget *target)
{
    Lowering *lowering = ARENA_NEW(scratch, Lowering);
    *lowering = (Lowering){.scratch = scratch,
                           .module = module,
                           .parser = parser,
                           .sources = sources,
                           .target = target};
    return lowering;
}

static uint32_t file_number(Lowering *lowering, const char *file)
{
    uint32_t *number = map_get(&lowering->files, &file, sizeof file);
    if (!number) {
        IrModule *module = lowering->module;
        number = ARENA_NEW(lowering->scratch, uint32_t);
        *number = (uint32_t)module->files.count;
        map_put(lowering->scratch, &lowering->files, &file, sizeof file, number);
        ARRAY_PUSH(module->arena, &module->files, arena_copy_string(module->arena, file));
    }
    return *number;
}

void lower_locate(Lowering *lowering, Location location)
{
    // A few tokens can make thousands of instructions, as by copying a struct.
    if (lowering->finished_instr_count + lowering->builder.function->id_count >
        PROGRAM_INSTR_LIMIT) {
        report_fatal(lowering->sources, location, "the program has more than %d instructions",
                     PROGRAM_INSTR_LIMIT);
    }
    if (location == 0 || location == lowering->location || lowering->function->function->entry) {
        return;
    }
    lowering->location = location;
    Place place = sources_place(lowering->sources, location);
    if (!place.is_library) {
        uint32_t file = is_in_noted_scope(lowering) ? noted_file(lowering, place.file)
                                                    : file_number(lowering, place.file);
        lowering->builder.location = (IrLocation){place.line, file};
    }
}

bool lower_returns_in_memory(const Type *result)
{
    return type_part_count(result) > 1 || type_is_record(result);
}

// Spells a type without its typedef names, which may differ from one program to the next.
static void append_signature(Text *name, const Type *type)
{
    for (; type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY; type = type->element) {
        Qualifiers target = type->element->qualifiers;
        text_printf(name, "%s%s%s%u_", target.is_const ? "const_" : "",
                    target.is_volatile ? "volatile_" : "", type_space_name(target.space),
                    type->length);
    }
    if (type_is_record(type)) {
        text_append(name, type->record->name ? type->record->name->text : "");
    } else if (type_is_int128(type)) {
        text_append(name, type_is_signed(type) ? "int128" : "uint128");
    } else if (type->kind == TYPE_PIPE) {
        text_printf(name, "pipe%u_", type->access);
        append_signature(name, type->element);
    } else if (type->kind == TYPE_IMAGE) {
        text_printf(name, "image%u_%u%s", type->image_kind, type->access,
                    type->is_depth ? "_depth" : "");
    } else {
        text_append(name,
                    type_vector(type_basic(type_lane(type)->kind), type_width(type))->spelling);
    }
}

// Overloads that other programs can see are told apart by their parameters.
static const char *function_name(Lowering *lowering, const Symbol *symbol)
{
    Text name = {.arena = lowering->module->arena};
    text_append(&name, symbol->name->text);
    const SymbolList *parameters = symbol->type->parameters;
    bool is_overload = symbol->function->is_overloadable && symbol->is_external;
    for (size_t i = 0; is_overload && i < parameters->count; i++) {
        text_append(&name, ".");
        append_signature(&name, parameters->items[i]->type);
    }
    return text_string(&name);
}

static void add_parameter(IrFunction *function, IrType type)
{
    ARRAY_PUSH(function->arena, &function->parameters, type);
}

IrFunction *lower_function_reference(Lowering *lowering, Symbol *symbol)
{
    Function *source = symbol->function;
    if (source->lowered) {
        return source->lowered;
    }
    IrFunction *function =
        ir_module_add_function(lowering->module, function_name(lowering, symbol));
    source->lowered = function;
    function->is_library = source->entry != NULL;
    function->is_defined = symbol->is_defined || source->entry;
    function->is_external = symbol->is_external && !(symbol->is_defined && source->is_inline_only);
    const Type *result = symbol->type->element;
    if (lower_returns_in_memory(result)) {
        add_parameter(function, IR_POINTER);
    } else {
        function->return_type = type_part(result, 0);
    }
    const SymbolList *parameters = symbol->type->parameters;
    for (size_t i = 0; i < parameters->count; i++) {
        const Type *type = parameters->items[i]->type;
        if (type_is_record(type)) {
            add_parameter(function, IR_POINTER);
        }
        for (unsigned part = 0; part < type_part_count(type); part++) {
            add_parameter(function, type_part(type, part));
        }
    }
    if (function->is_defined) {
        ARRAY_PUSH(lowering->scratch, &lowering->pending, symbol);
    }
    return function;
}

IrVariable *lower_variable_reference(Lowering *lowering, Symbol *symbol)
{
    if (!symbol->variable) {
        IrModule *module = lowering->module;
        const char *name =
            arena_copy_string(module->arena, symbol->name ? symbol->name->text : "literal");
        IrSpace space = symbol->type->qualifiers.space == IR_GLOBAL ? IR_GLOBAL : IR_CONSTANT_SPACE;
        symbol->variable =
            ir_module_add_variable(module, name, space, type_size(symbol->type),
                                   MAX(type_alignment(symbol->type), symbol->alignment));
        symbol->variable->is_external = symbol->is_external;
        if (symbol->is_defined) {
            ARRAY_PUSH(lowering->scratch, &lowering->pending, symbol);
        }
    }
    return symbol->variable;
}

void lowering_request(Lowering *lowering, Symbol *symbol)
{
    if (!symbol->function) {
        lower_variable_reference(lowering, symbol);
    } else if (symbol->function->is_kernel) {
        lower_kernel(lowering, symbol);
    } else {
        lower_function_reference(lowering, symbol);
    }
}

static IrInstr *next_parameter(Lowering *lowering, uint32_t *index)
{
    IrType type = lowering->builder.function->parameters.items[*index];
    return ir_parameter(&lowering->builder, type, (*index)++);
}

static void lower_parameters(Lowering *lowering, const Type *signature)
{
    uint32_t index = 0;
    if (lower_returns_in_memory(signature->element)) {
        lowering->result = lower_pointee(next_parameter(lowering, &index), signature->element);
    } else if (signature->element->kind != TYPE_VOID) {
        lowering->result = lower_temporary(lowering, signature->element);
    }
    for (size_t i = 0; i < signature->parameters->count; i++) {
        Symbol *parameter = signature->parameters->items[i];
        if (type_is_record(parameter->type) && is_in_noted_scope(lowering)) {
            Site argument = lower_pointee(next_parameter(lowering, &index), parameter->type);
            lower_copy(lowering, lower_variable(lowering, parameter), &argument, parameter->type);
            continue;
        }
        if (type_is_record(parameter->type)) {
            // The caller has made a copy, which is this function's to change.
            parameter->address = next_parameter(lowering, &index);
            continue;
        }
        ValueParts value = value_create(lowering, type_part_count(parameter->type));
        for (unsigned part = 0; part < value.count; part++) {
            value.parts[part] = next_parameter(lowering, &index);
        }
        lower_store(lowering, lower_variable(lowering, parameter), parameter->type, value);
    }
}

static void check_soundness(Lowering *lowering, const IrFunction *function)
{
#ifdef NDEBUG
    (void)lowering;
    (void)function;
#else
    const char *fault = ir_validate(lowering->scratch, function);
    if (fault) {
        arena_fail(lowering->scratch, "lowering left '%s' unsound: %s", function->name, fault);
    }
#endif
}

static void lower_function(Lowering *lowering, Symbol *symbol)
{
    Function *source = symbol->function;
    if (source->entry) {
        parse_library_body(lowering->parser, symbol);
        if (sources_error_count(lowering->sources) > 0) {
            return;
        }
    }
    IrFunction *function = source->lowered;
    lowering->function = symbol;
    lowering->builder = ir_builder_at_end(function, &function->body);
    lowering->label_count = 0;
    lowering->location = 0;
    note_function(lowering, symbol);
    // To a debugger, storing the parameters belongs to the call, so that they are there on entry.
    if (!is_in_noted_scope(lowering)) {
        lower_locate(lowering, symbol->location);
    }
    lower_parameters(lowering, symbol->type);
    lower_body(lowering, source->body, source->end);
    if (function->return_type != IR_VOID) {
        ValueParts result = lower_load(lowering, lowering->result, symbol->type->element);
        ir_build(&lowering->builder, IR_RETURN, IR_VOID, 1, result.parts);
    }
    if (lowering->label_count > 0) {
        ir_structurize(function);
    }
    note_function_end(lowering);
    check_soundness(lowering, function);
    lowering->finished_instr_count += function->id_count;
}

bool lowering_finish(Lowering *lowering)
{
    for (size_t i = 0; i < lowering->pending.count; i++) {
        Symbol *symbol = lowering->pending.items[i];
        if (symbol->function) {
            lower_function(lowering, symbol);
        } else {
            lower_variable_contents(lowering, symbol);
        }
        if (sources_error_count(lowering->sources) > 0) {
            return false;
        }
    }
    lowering->pending.count = 0;
    return true;
}
